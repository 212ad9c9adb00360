"""An index of a fence's signals, for when so many of them race that looking at each would make a run quadratic."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, Clocks, Fold
from queuescope.sim.objects import Signal

_SEQ = attrgetter("seq")


class Known(NamedTuple):
    """Of some signals: the last one's place in the order of all, and the highest value that one set or took back."""

    latest: int = NONE
    highest: int = 0
    undone: int = 0


def _unite(parts: list[Known]) -> Known:
    return Known(*map(max, zip(*parts, strict=True)))


class Crowd:
    def __init__(self, initial: int, clocks: Clocks) -> None:
        self._initial, self._clocks = initial, clocks
        self._signals: list[Signal] = []
        self._by_axis: defaultdict[int, tuple[list[int], list[Known]]] = defaultdict(lambda: ([], [Known()]))
        """Its signals' ticks, and what is known of none, one, two and so on of them."""
        self._known = Fold(self._known_on, _unite, Known())
        self._reaching: dict[int, tuple[Clock, Signal]] = {}
        """A Fenwick tree. Key n has what precedes all signals from value n to before n + (n & -n), and the first."""

    def add(self, signal: Signal) -> None:
        had = max(self._known.of(signal.clock).highest, self._initial)
        ticks, known = self._by_axis[signal.axis]
        ticks.append(signal.tick)
        known.append(_unite([known[-1], Known(len(self._signals), signal.value, had if had > signal.value else 0)]))
        self._known.change(signal.clock, signal.axis)
        self._signals.append(signal)
        key = signal.value
        while key:
            proved, first = self._reaching.get(key, (signal.clock, signal))
            self._reaching[key] = self._clocks.meet(proved, signal.clock), first
            key &= key - 1

    def last_ordered_before(self, clock: Clock) -> Signal | None:
        latest = self._known.of(clock).latest
        return None if latest == NONE else self._signals[latest]

    def may_be_undone(self, value: int, clock: Clock) -> bool:
        """Whether the clock proves that the fence was taken down from this value or a higher one."""
        return self._known.of(clock).undone >= value > 0

    def reaching(self, value: int, highest: int) -> tuple[Clock, Signal]:
        """What precedes every signal of this value or more, and the first of them. There must be one."""
        parts = []
        while value <= highest:
            if part := self._reaching.get(value):
                parts.append(part)
            value += value & -value
        proofs, firsts = zip(*parts, strict=True)
        return reduce(self._clocks.meet, proofs), min(firsts, key=_SEQ)

    def first_standing(self, value: int, highest: int, undone: Clock, tries: int) -> Signal | None:
        """The first signal of this value or more that `undone` does not prove, unless it takes too long to find."""
        if not 0 < value <= highest:
            return None
        start = bisect_left(self._signals, self.reaching(value, highest)[1].seq, key=_SEQ)
        tried = map(self._signals.__getitem__, range(start, len(self._signals))[:tries])
        return next((signal for signal in tried if signal.value >= value and signal.in_flight(undone)), None)

    def _known_on(self, axis: int, tick: int) -> Known:
        ticks, known = self._by_axis[axis]
        return known[bisect_right(ticks, tick)]
