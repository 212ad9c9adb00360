"""Finding an event again in a later version of its input."""

from collections.abc import Callable
from typing import Annotated, Self
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from queuescope.calls.plain import call_text
from queuescope.calls.tables import Calls
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.index import gather, strings_named

Number = Annotated[int, msgspec.Meta(ge=NONE, lt=2**62)]
_Finder = Callable[[int, Capture, Capture], int]
_MOST_COMPARED = 2000


def _remembered(find: _Finder) -> _Finder:
    """Each answer takes a pass over both runs, so a window asks ahead on another thread."""
    answers = per_capture(lambda _: WeakKeyDictionary[Capture, dict[int, int]]())

    def cached(key: int, old: Capture, new: Capture) -> int:
        known = answers(new).setdefault(old, {})
        if key not in known:
            known[key] = find(key, old, new)
        return known[key]

    return cached


class Address(msgspec.Struct, frozen=True, array_like=True):
    """An event, in terms that still hold when its log has grown. Event numbers do not: nodes follow the calls."""

    call: Number
    node: Number = NONE
    """Which of that call's nodes, or NONE for the call itself."""

    @classmethod
    def of(cls, capture: Capture, event: int) -> Self | None:
        if event == NONE:
            return None
        call, node, ranks = capture.call_of(event), capture.node_of(event), _ranks(capture)
        if node != NONE and node not in ranks:
            ranks[node] = int(np.count_nonzero(capture.nodes.call[:node] == call))
        return cls(call, ranks.get(node, NONE))

    def event_in(self, capture: Capture) -> int:
        """The event; its call, if that node is gone; NONE, if the call is."""
        if not 0 <= self.call < len(capture.calls):
            return NONE
        if self.node == NONE:
            return self.call
        if self not in (events := _events(capture)):
            nodes = np.flatnonzero(capture.nodes.call == self.call)
            events[self] = capture.node_event(nodes[self.node]) if self.node < len(nodes) else self.call
        return events[self]


# These take a pass over the nodes, and are kept for the same reason.
_ranks = per_capture(lambda _: dict[int, int]())
_events = per_capture(lambda _: dict[Address, int]())


@_remembered
def same_event(event: int, old: Capture, new: Capture) -> int:
    """What an event has become in a later version of its input, or NONE."""
    return event_at(moved(Address.of(old, event), old, new), new)


def moved(address: Address | None, old: Capture, new: Capture) -> Address | None:
    return address and Address(_same_call(address.call, old, new), address.node)


@_remembered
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
        return gather(found, strings)

    rows = among.calls.rows
    forms = same(calls.form(call).title, among.calls.forms.title)
    receivers = same(calls.name(calls.rows.on[call]), np.append(among.calls.objects.name, NONE))
    alike = np.flatnonzero(gather(forms, rows.form) & gather(receivers, rows.on))
    return alike.compress(same(calls.strings[calls.rows.label[call]], rows.label[alike]))


def event_at(address: Address | None, capture: Capture) -> int:
    return address.event_in(capture) if address else NONE
