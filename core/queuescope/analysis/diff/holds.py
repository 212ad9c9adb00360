"""How long each queue was held, and each thread blocked, by each cause."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import xxhash
from msgspec import msgpack

from queuescope.arrays import longs, pick, prefix_sums, stretches
from queuescope.capture.enums import WaitKind
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.debug.index import lane_queues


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


_NEVER = 2**62


class _Waits:
    """A run's waits, grouped by cause and then in order. A last group, NONE, is empty."""

    def __init__(self, capture: Capture) -> None:
        waits, self._capture = capture.waits, capture
        waits = waits.take(~are_idle(capture, np.arange(len(waits))))
        name = pick(capture.calls.objects.name, waits.cause)  # Objects may share a name.
        lane = _namesakes(capture)[waits.lane]
        order = np.lexsort((waits.start, name, waits.kind, lane))
        waits, name, lane = waits.take(order), name[order], lane[order]
        self._event, self._weight = waits.event, np.where(waits.ended, waits.end - waits.start + 1, _NEVER)
        first, stop = stretches(lane, waits.kind, name)
        self._causes = lane[first], waits.kind[first], name[first]
        self._first, self._stop = np.append(first, 0), np.append(stop, 0)
        sums = prefix_sums(waits.end - waits.start), prefix_sums(~waits.ended)
        total, endless = (each[self._stop] - each[self._first] for each in sums)
        self.held = np.column_stack((self._stop - self._first, total, endless > 0))
        self.digests = np.fromiter((_digest(self.cause(group)) for group in range(len(first))), "S16")
        """They stand for the causes, of which there can be as many as waits."""

    def cause(self, group: int) -> Cause:
        (lane, kind, name), calls = (column.item(group) for column in self._causes), self._capture.calls
        return Cause(self._capture.lanes[lane].name, lane >= len(calls.threads), WaitKind(kind), calls.strings[name])

    def held_by(self, group: int) -> Held:
        count, total, endless = self.held[group].tolist()
        return Held(count, total, bool(endless))

    def weights(self, group: int) -> list[int]:
        return list(self._weight[self._first[group] : self._stop[group]].tolist())

    def event(self, group: int, nth: int) -> int:
        row = self._first[group] + nth
        return int(self._event[row]) if row < self._stop[group] else NONE


def _namesakes(capture: Capture) -> Ints:
    """For each lane, the first that has its name. Only queues can share one."""
    threads = len(capture.calls.threads)
    names = capture.calls.objects.name[lane_queues(capture)[threads:]]
    _, first, which = np.unique(names, return_index=True, return_inverse=True)
    return np.append(np.arange(threads), threads + first[which])


def _digest(cause: Cause) -> bytes:
    return xxhash.xxh3_128_digest(msgpack.encode(cause))


def hold_changes(before: Capture, after: Capture) -> list[HoldChange]:
    """Those that never end in one of the runs come first; then queues before threads, the largest change first."""
    old, new = _Waits(before), _Waits(after)
    shared_old, shared_new = np.intersect1d(old.digests, new.digests, return_indices=True)[1:]
    partners, fresh = np.full(len(old.digests), NONE), np.ones(len(new.digests), np.bool_)
    partners[shared_old], fresh[shared_new] = shared_new, False
    olds = np.append(np.arange(len(partners)), np.full(np.count_nonzero(fresh), NONE))
    news = np.append(partners, np.flatnonzero(fresh))
    changed = (old.held[olds] != new.held[news]).any(axis=1)
    found = []
    for a, b in zip(olds[changed], news[changed], strict=True):
        changes = [abs(x - y) for x, y in zip_longest(old.weights(a), new.weights(b), fillvalue=0)]
        nth, cause = changes.index(max(changes)), new.cause(b) if a == NONE else old.cause(a)
        found.append(HoldChange(cause, old.held_by(a), new.held_by(b), (old.event(a, nth), new.event(b, nth))))
    gains = longs(-abs(change.gain_ns) for change in found)
    ranks = longs(2 * (each.before.endless == each.after.endless) + (not each.cause.is_queue) for each in found)
    return [found[row] for row in np.lexsort((gains, ranks))]
