"""A session's position, zoom and selection as plain data, which outlives the capture that it was taken from."""

from typing import Self

import msgspec
import numpy as np

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.addresses import Address, Number, event_at
from queuescope.debug.following import moved
from queuescope.debug.index import objects_named
from queuescope.debug.lane_sets import NamedLanes
from queuescope.debug.order import END, step_at, step_of
from queuescope.debug.place import Place, Selection
from queuescope.debug.view import View
from queuescope.errors import InputError

_LANE_SETS = "hidden", "collapsed", "pinned"


class Snapshot(msgspec.Struct, frozen=True, omit_defaults=True):
    """Lanes and objects go by name."""

    shown: tuple[Number, Number] | None = None
    """None for the whole run, however long."""
    marked: tuple[Number, Number] | None = None
    hidden: tuple[str, ...] = ()
    collapsed: tuple[str, ...] = ()
    pinned: tuple[str, ...] = ()
    inverted: tuple[str, ...] = ()
    """Which of those three name the lanes that are not so."""
    arrow_depth: Number = 1
    current: Address | None = None
    """None at the end of the run."""
    time: Number = 0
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
            self, current=moved(self.current, old, new), selected=moved(self.selected, old, new)
        )

    def place_in(self, capture: Capture) -> Place:
        event, table = event_at(self.selected, capture), capture.occurrences
        rows = np.flatnonzero((table.event == event) | (table.other == event)).tolist() if event != NONE else []
        rows.sort(key=lambda row: table.event[row] != event)
        occurrence = next((row for row in rows if capture.findings[table.finding[row]].rule == self.rule), NONE)
        objects = np.flatnonzero(objects_named(capture, self.object)).tolist() if self.object else []
        selection = Selection(event, occurrence, next(iter(objects), NONE))
        step = step_of(capture, event_at(self.current, capture))
        place = Place.of_step(capture, END if step == NONE else step)
        between_steps = step != NONE and step_at(capture, self.time) == step
        return Place(place.step, min(self.time, capture.meta.duration) if between_steps else place.time, selection)

    def lane_in(self, capture: Capture) -> int:
        named = () if self.lane is None else NamedLanes((self.lane,), inverted=False).found_in(capture)
        return next((lane for lane in named if lane < len(capture.lanes)), NONE)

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
