"""Finding an event again in a later version of its input.

Each answer takes a pass over both runs. They are kept, so that a window can ask ahead on another thread.
"""

from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from queuescope.arrays import unique
from queuescope.calls.plain import form_text
from queuescope.calls.tables import Calls
from queuescope.capture.caching import per_capture, per_key
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.addresses import Address, event_at
from queuescope.debug.index import gather, strings_named

_MOST_COMPARED = 2000


class _Wording(NamedTuple):
    """A call, with no ids in it."""

    method: str
    receiver: str
    label: str
    arguments: str
    extra: str

    @classmethod
    def of(cls, calls: Calls, call: int) -> Self:
        form, rows, strings = calls.form(call), calls.rows, calls.strings
        receiver = calls.name(rows.on[call])
        return cls(form.title, receiver, strings[rows.label[call]], form_text(calls, form), strings[rows.extra[call]])

    def alike_in(self, capture: Capture) -> Ints:
        """The calls of the same method and label, on an object of the same name."""
        calls, rows = capture.calls, capture.calls.rows
        forms = _same(capture, self.method, calls.forms.title)
        receivers = _same(capture, self.receiver, np.append(calls.objects.name, NONE))
        alike = np.flatnonzero(gather(forms, rows.form) & gather(receivers, rows.on))
        return alike.compress(_same(capture, self.label, rows.label[alike]))

    def equal_among(self, capture: Capture, alike: Ints, *near: int) -> Ints:
        """Where the arguments take very many values, only those of the calls `near` these places are compared."""
        calls, rows = capture.calls, capture.calls.rows
        alike = alike.compress(_same(capture, self.extra, rows.extra[alike]))
        forms, equal = rows.form[alike], np.zeros(len(calls.forms), np.bool_)
        compared: Ints = np.flatnonzero(np.bincount(forms))
        if len(compared) > _MOST_COMPARED:
            firsts = np.maximum(np.searchsorted(alike, near) - _MOST_COMPARED // 2, 0)
            compared = unique(np.concatenate([forms[first : first + _MOST_COMPARED] for first in firsts]))
        equal[compared] = [form_text(calls, calls.forms[row]) == self.arguments for row in compared]
        return alike.compress(equal[forms])


class _Sought(NamedTuple):
    wording: _Wording
    call: int
    rank: int
    """Among equal calls. NONE if it was taken out from between them, so that only its number will do."""


class Missing(NamedTuple):
    """An event that an input has lost. It may come back, as when a program is run again and rewrites its log."""

    call: _Sought
    node: int

    def event_in(self, capture: Capture) -> int:
        """NONE while it is still missing."""
        event = Address(_returned(capture, self.call), self.node).event_in(capture)
        return event if self.node == NONE or event >= len(capture.calls) else NONE


@per_key
def _returned(capture: Capture, sought: _Sought) -> int:
    wording, call, rank = sought
    equal = wording.equal_among(capture, wording.alike_in(capture), call)
    return int(next(iter(equal[equal == call] if rank == NONE else equal[rank:]), NONE))


_followed = per_capture(lambda _: WeakKeyDictionary[Capture, dict[int, tuple[int, _Sought]]]())


def moved(address: Address | None, old: Capture, new: Capture) -> Address | None:
    """A call that is gone keeps its number."""
    if address is None or (call := _follow(address.call, old, new)[0]) == NONE:
        return address
    return Address(call, address.node)


def same_event(event: int, old: Capture, new: Capture) -> int:
    """What an event has become, or else what is in its place, or NONE."""
    return event_at(moved(Address.of(old, event), old, new), new)


def missing(event: int, old: Capture, new: Capture) -> Missing | None:
    """None if the event is still there."""
    address = Address.of(old, event)
    assert address
    call, sought = _follow(address.call, old, new)
    is_there = call != NONE and (address.node == NONE or same_event(event, old, new) != call)
    return None if is_there else Missing(sought, address.node)


def _follow(call: int, old: Capture, new: Capture) -> tuple[int, _Sought]:
    if call not in (known := _followed(new).setdefault(old, {})):
        known[call] = _same_call(call, old, new)
    return known[call]


def _same_call(call: int, old: Capture, new: Capture) -> tuple[int, _Sought]:
    """Of several equal calls the third stays the third, unless it is plain where one of them came or went."""
    wording, shift = _Wording.of(old.calls, call), len(new.calls) - len(old.calls)
    were_alike, are_alike = wording.alike_in(old), wording.alike_in(new)
    before, after = wording.equal_among(old, were_alike, call), wording.equal_among(new, are_alike, call, call + shift)
    rank, more = int(np.searchsorted(before, call)), len(after) - len(before)
    sought = _Sought(wording, call, rank)

    def unmoved(stop: int) -> bool:
        return np.array_equal(before[:stop], after[:stop])

    def shifted(start: int) -> bool:
        return start + more >= 0 and np.array_equal(before[start:] + shift, after[start + more :])

    if not more or unmoved(rank + 1):
        return int(after[rank]), sought
    if len(were_alike) == len(are_alike):  # Only arguments were edited.
        return int(are_alike[np.searchsorted(were_alike, call)]), sought
    if call >= len(new.calls) and unmoved(len(after)):  # The input was cut short.
        return NONE, sought
    if shifted(rank):
        return call + shift, sought
    if more < 0 and len(after) and unmoved(rank) and shifted(rank + 1):
        return NONE, sought._replace(rank=NONE)
    return int(after[rank]) if rank < len(after) else NONE, sought


def _same(capture: Capture, text: str, strings: Ints) -> Mask:
    found = strings_named(capture, text)
    found[NONE] = not text
    return gather(found, strings)
