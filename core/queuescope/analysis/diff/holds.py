"""How long each queue was held, and each thread blocked, by each cause."""

from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from queuescope.arrays import pick, stretches
from queuescope.capture.enums import WaitKind
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import NONE


class Held(NamedTuple):
    """All the waits of one lane for one cause, even those that were met at once."""

    waits: int
    total_ns: int
    endless: bool


class Cause(NamedTuple):
    lane: str
    is_queue: bool
    kind: WaitKind
    name: str


class HoldChange(NamedTuple):
    cause: Cause
    before: Held
    after: Held
    events: tuple[int, int]
    """In each run, the wait that changed most, or NONE."""

    @property
    def gain_ns(self) -> int:
        return self.after.total_ns - self.before.total_ns


_Key = tuple[str, bool, int, str]
"""A `Cause`, as a plain tuple."""
_NEVER = 2**64


class _Waits:
    """A run's waits, by cause and then in order. They are lists, since there can be as many causes as waits."""

    def __init__(self, capture: Capture) -> None:
        waits, calls = capture.waits, capture.calls
        waits = waits.take(~are_idle(capture, np.arange(len(waits))))
        name = pick(calls.objects.name, waits.cause)  # Objects may share a name.
        order = np.lexsort((waits.start, name, waits.kind, waits.lane))
        waits, name = waits.take(order), name[order]
        self._event: list[int] = waits.event.tolist()
        self._length: list[int] = (waits.end - waits.start).tolist()
        self._ended: list[bool] = waits.ended.tolist()
        first, stop = stretches(waits.lane, waits.kind, name)
        columns = (column.tolist() for column in (waits.lane[first], waits.kind[first], name[first], first, stop))
        lanes, threads, text = capture.lanes, len(calls.threads), cache(calls.strings.__getitem__)
        self.rows: dict[_Key, range] = {
            (lanes[lane].name, lane >= threads, kind, text(string)): range(lo, hi)
            for lane, kind, string, lo, hi in zip(*columns, strict=True)
        }

    def held(self, rows: range) -> Held:
        own = slice(rows.start, rows.stop)
        return Held(len(rows), sum(self._length[own]), not all(self._ended[own]))

    def weights(self, rows: range) -> Iterator[int]:
        return (self._length[row] + 1 if self._ended[row] else _NEVER for row in rows)

    def event(self, rows: range, nth: int) -> int:
        return self._event[rows[nth]] if nth < len(rows) else NONE


def hold_changes(before: Capture, after: Capture) -> list[HoldChange]:
    """Those that never end in one of the runs come first; then queues before threads, the largest change first."""
    old, new, found = _Waits(before), _Waits(after), []
    for key in old.rows | new.rows:
        a, b = old.rows.get(key, range(0)), new.rows.get(key, range(0))
        if (was := old.held(a)) != (now := new.held(b)):
            changes = [abs(x - y) for x, y in zip_longest(old.weights(a), new.weights(b), fillvalue=0)]
            nth, (lane, is_queue, kind, name) = changes.index(max(changes)), key
            cause = Cause(lane, is_queue, WaitKind(kind), name)
            found.append(HoldChange(cause, was, now, (old.event(a, nth), new.event(b, nth))))
    found.sort(key=lambda change: -abs(change.gain_ns))
    found.sort(key=lambda change: 2 * (change.before.endless == change.after.endless) + (not change.cause.is_queue))
    return found
