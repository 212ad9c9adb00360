"""Finding an event again in a later version of its input."""

from collections.abc import Callable
from typing import Annotated, Self
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from queuescope.calls.plain import form_text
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
    """A call that is gone keeps its number."""
    if address is None or (call := _same_call(address.call, old, new)) == NONE:
        return address
    return Address(call, address.node)


def is_gone(event: int, old: Capture, new: Capture) -> bool:
    """Whether its call is."""
    return _same_call(old.call_of(event), old, new) == NONE


@_remembered
def _same_call(call: int, old: Capture, new: Capture) -> int:
    """Of several equal calls the third stays the third, unless it is plain where one of them came or went."""
    shift = len(new.calls) - len(old.calls)
    alike = [_calls_like(call, old.calls, each) for each in (old, new)]
    before = _with_arguments(call, old.calls, old, alike[0], [call])
    after = _with_arguments(call, old.calls, new, alike[1], [call, call + shift])
    rank, more = int(np.searchsorted(before, call)), len(after) - len(before)

    def unmoved(stop: int) -> bool:
        return np.array_equal(before[:stop], after[:stop])

    def shifted(start: int) -> bool:
        return start + more >= 0 and np.array_equal(before[start:] + shift, after[start + more :])

    if not more or unmoved(rank + 1):
        return int(after[rank])
    if len(alike[0]) == len(alike[1]):  # Only arguments were edited.
        return int(alike[1][np.searchsorted(alike[0], call)])
    if shifted(rank):
        return call + shift
    was_removed = more < 0 and unmoved(rank) and shifted(rank + 1)
    return NONE if was_removed or rank >= len(after) else int(after[rank])


def _calls_like(call: int, calls: Calls, among: Capture) -> Ints:
    """Those of the same method and label, on an object of the same name."""
    rows = among.calls.rows
    forms = _same(among, calls.form(call).title, among.calls.forms.title)
    receivers = _same(among, calls.name(calls.rows.on[call]), np.append(among.calls.objects.name, NONE))
    alike = np.flatnonzero(gather(forms, rows.form) & gather(receivers, rows.on))
    return alike.compress(_same(among, calls.strings[calls.rows.label[call]], rows.label[alike]))


def _with_arguments(call: int, calls: Calls, among: Capture, alike: Ints, near: list[int]) -> Ints:
    """Where the arguments take very many values, only those of the calls `near` these places are compared."""
    rows, text = among.calls.rows, form_text(calls, calls.form(call))
    alike = alike.compress(_same(among, calls.strings[calls.rows.extra[call]], rows.extra[alike]))
    forms, equal = rows.form[alike], np.zeros(len(among.calls.forms), np.bool_)
    compared = np.flatnonzero(np.bincount(forms))
    if len(compared) > _MOST_COMPARED:
        firsts = np.maximum(np.searchsorted(alike, near) - _MOST_COMPARED // 2, 0)
        compared = np.unique(np.concatenate([forms[first : first + _MOST_COMPARED] for first in firsts]))
    equal[compared] = [form_text(among.calls, among.calls.forms[row]) == text for row in compared]
    return alike.compress(equal[forms])


def _same(capture: Capture, text: str, strings: Ints) -> Mask:
    found = strings_named(capture, text)
    found[NONE] = not text
    return gather(found, strings)


def event_at(address: Address | None, capture: Capture) -> int:
    return address.event_in(capture) if address else NONE
