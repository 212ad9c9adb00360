"""A session's position, zoom and selection as plain data, which outlives the capture that it was taken from."""

from typing import Annotated, Self

import msgspec
import numpy as np

from queuescope.calls.plain import call_text
from queuescope.calls.tables import Calls
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.index import objects_named, strings_named
from queuescope.debug.lane_sets import NamedLanes
from queuescope.debug.order import END, step_at, step_of
from queuescope.debug.place import Place, Selection
from queuescope.debug.view import View
from queuescope.errors import InputError

_MOST_COMPARED = 2000
_Number = Annotated[int, msgspec.Meta(ge=NONE, lt=2**62)]

_LANE_SETS = "hidden", "collapsed", "pinned"


class Address(msgspec.Struct, frozen=True, array_like=True):
    """An event, in terms that still hold when its log has grown. Event numbers do not: nodes follow the calls."""

    call: _Number
    node: _Number = NONE
    """Which of that call's nodes, or NONE for the call itself."""

    @classmethod
    def of(cls, capture: Capture, event: int) -> Self | None:
        if event == NONE:
            return None
        call, node = capture.call_of(event), capture.node_of(event)
        return cls(call, NONE if node == NONE else int(np.count_nonzero(capture.nodes.call[:node] == call)))

    def event_in(self, capture: Capture) -> int:
        """The event; its call, if that node is gone; NONE, if the call is."""
        if not 0 <= self.call < len(capture.calls):
            return NONE
        if self.node == NONE:
            return self.call
        nodes = np.flatnonzero(capture.nodes.call == self.call)
        return capture.node_event(nodes[self.node]) if self.node < len(nodes) else self.call


def same_event(event: int, old: Capture, new: Capture) -> int:
    """What an event has become in a later version of its input, or NONE."""
    return _event_at(_moved(Address.of(old, event), old, new), new)


def _moved(address: Address | None, old: Capture, new: Capture) -> Address | None:
    return address and Address(_same_call(address.call, old, new), address.node)


def _same_call(call: int, old: Capture, new: Capture) -> int:
    """The third such call stays the third, whatever else came or went. One with no like keeps its number."""
    before, after = _calls_like(call, old.calls, old), _calls_like(call, old.calls, new)
    if len(before) != len(after) and max(len(before), len(after)) <= _MOST_COMPARED:
        text = call_text(old.calls, call)
        if np.array_equal(before, after[: len(before)]) and call_text(new.calls, call) == text:
            return call  # The input has only grown.
        before = before.compress([call_text(old.calls, each) == text for each in before])
        after = after.compress([call_text(new.calls, each) == text for each in after])
    rank = int(np.searchsorted(before, call))
    return int(after[rank]) if rank < len(after) else call


def _calls_like(call: int, calls: Calls, among: Capture) -> Ints:
    """Those of the same method and label, on an object of the same name."""

    def same(text: str, strings: Ints) -> Mask:
        found = strings_named(among, text)
        found[NONE] = not text
        return found[strings]

    rows = among.calls.rows
    forms = same(calls.form(call).title, among.calls.forms.title)
    receivers = same(calls.name(calls.rows.on[call]), np.append(among.calls.objects.name, NONE))
    alike = np.flatnonzero(forms[rows.form] & receivers[rows.on])
    return alike.compress(same(calls.strings[calls.rows.label[call]], rows.label[alike]))


def _event_at(address: Address | None, capture: Capture) -> int:
    return address.event_in(capture) if address else NONE


class Snapshot(msgspec.Struct, frozen=True, omit_defaults=True):
    """Lanes and objects go by name."""

    shown: tuple[_Number, _Number] | None = None
    """None for the whole run, however long."""
    marked: tuple[_Number, _Number] | None = None
    hidden: tuple[str, ...] = ()
    collapsed: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ()
    inverted: tuple[str, ...] = ()
    """Which of those three name the lanes that are not so."""
    arrow_depth: _Number = 1
    current: Address | None = None
    """None at the end of the run."""
    time: _Number = 0
    lane: str | None = None
    selected: Address | None = None
    rule: str = ""
    """Of the finding that is selected, which is the one at `selected`."""
    object: str | None = None
    filter: str = ""

    @classmethod
    def of(cls, capture: Capture, place: Place, view: View, lane: int, filter_text: str) -> Self:
        lanes = {key: NamedLanes.of(capture, getattr(view, key)) for key in _LANE_SETS}
        selection, at_end = place.selection, place.step == END
        finding = NONE if selection.occurrence == NONE else capture.occurrences.finding[selection.occurrence]
        return cls(
            shown=None if view.span == view.extent else (view.start, view.end),
            marked=view.marked,
            hidden=lanes["hidden"].names,
            collapsed=lanes["collapsed"].names,
            pinned=lanes["pinned"].names,
            inverted=tuple(key for key in _LANE_SETS if lanes[key].inverted),
            arrow_depth=view.arrow_depth,
            current=None if at_end else Address.of(capture, int(capture.steps.event[place.step])),
            time=0 if at_end else place.time,
            lane=None if lane == NONE else capture.lanes[lane].name,
            selected=Address.of(capture, selection.event),
            rule="" if finding == NONE else capture.findings[finding].rule,
            object=None if selection.object == NONE else capture.calls.name(selection.object),
            filter=filter_text,
        )

    def carried(self, old: Capture, new: Capture) -> Self:
        """For a later version of the input, in which calls may have come and gone."""
        return msgspec.structs.replace(
            self, current=_moved(self.current, old, new), selected=_moved(self.selected, old, new)
        )

    def place_in(self, capture: Capture) -> Place:
        event, table = _event_at(self.selected, capture), capture.occurrences
        rows = np.flatnonzero((table.event == event) | (table.other == event)).tolist() if event != NONE else []
        rows.sort(key=lambda row: table.event[row] != event)
        occurrence = next((row for row in rows if capture.findings[table.finding[row]].rule == self.rule), NONE)
        objects = np.flatnonzero(objects_named(capture, self.object)).tolist() if self.object else []
        selection = Selection(event, occurrence, next(iter(objects), NONE))
        step = step_of(capture, _event_at(self.current, capture))
        place = Place.of_step(capture, END if step == NONE else step)
        between_steps = step != NONE and step_at(capture, self.time) == step
        return Place(place.step, min(self.time, capture.meta.duration) if between_steps else place.time, selection)

    def arrange(self, capture: Capture, view: View) -> None:
        view.arrange(*(NamedLanes(getattr(self, key), key in self.inverted).found_in(capture) for key in _LANE_SETS))
        view.set_arrow_depth(self.arrow_depth)
        view.mark(*self.marked or (0, 0))
        view.show(*self.shown or (0, view.extent))

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> Self:
        try:
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"the saved view cannot be read: {error}") from None
