"""A fence's history, and what a wait on it proves."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, Clocks, axes_ahead
from queuescope.sim.crowds import Crowd
from queuescope.sim.latest import FEW, Latest
from queuescope.sim.objects import Event, Signal, Wait

_HIGHEST = attrgetter("highest")
_CROWD = 64
"""More chains than this are not looked at one by one."""


class _Maxima:
    """A growing list of numbers, in which the next that reaches a value is found in few steps."""

    def __init__(self) -> None:
        self._levels: list[list[int]] = [[]]
        """The numbers, the highest of each two, of each four, and so on."""

    def add(self, number: int) -> None:
        for tops in self._levels:
            tops.append(number)
            if len(tops) % 2:
                return
            number = max(tops[-2:])
        self._levels.append([number])

    def first_reaching(self, value: int, row: int) -> int:
        """From this row on. The length of the list if there is none."""
        level = 0
        while level >= 0:
            tops, block = self._levels[level], row >> level
            if block < len(tops) and tops[block] < value:
                row, level = row + (1 << level), level + block % 2
            else:
                level -= 1
        return row


class _Chain:
    """Signals of which each is proved to precede the next, cut into stretches whose values never go down.

    A fence has one chain unless signals race, however many threads and queues take turns at it.
    """

    def __init__(self) -> None:
        self.signals: list[Signal] = []
        self.values: list[int] = []
        self.starts = [0]
        self.tops = _Maxima()
        """The last value of each stretch but the last."""
        self.lower = [NONE]
        """Per stretch, the last one before it that starts lower."""
        self.leaps = [(0, 0)]
        """Per stretch, one further along `lower`, so that any is reached in few steps; and how many lie that way."""
        self.peaks: list[int] = []
        """Per signal, the highest value so far."""
        self.highest = 0

    def add(self, signal: Signal) -> None:
        if self.values and signal.value < self.values[-1]:
            self.lower.append(lower := self._last_starting_below(signal.value, len(self.starts) - 1))
            self.leaps.append((len(self.starts), 0) if lower == NONE else self._leap_after(lower))
            self.starts.append(len(self.values))
            self.tops.add(self.values[-1])
        self.signals.append(signal)
        self.values.append(signal.value)
        self.highest = max(self.highest, signal.value)
        self.peaks.append(self.highest)

    def count_proved(self, clock: Clock) -> int:
        """How many of them the clock proves. It is nearly always all but a few, so the search starts at the end."""
        signals, back = self.signals, 1
        while back <= len(signals) and signals[-back].in_flight(clock):
            back *= 2
        low, high = max(len(signals) - back + 1, 0), len(signals) - back // 2
        return bisect_left(signals, True, low, high, key=lambda signal: signal.in_flight(clock))

    def first_reaching(self, value: int, undone: Clock) -> Signal | None:
        row = max(self.count_proved(undone) if undone else 0, bisect_left(self.peaks, value))
        stretch = self.tops.first_reaching(value, bisect_right(self.starts, row) - 1)
        stop = self.starts[stretch + 1] if stretch + 1 < len(self.starts) else len(self.values)
        row = bisect_left(self.values, value, max(row, self.starts[stretch]), stop)
        return self.signals[row] if row < stop else None

    def proves_reached(self, value: int, clock: Clock) -> bool:
        return value <= self.highest and not self.signals[bisect_left(self.peaks, value)].in_flight(clock)

    def last_below(self, value: int, known: Clock) -> Signal | None:
        stop = self.count_proved(known)
        stretch = self._last_starting_below(value, bisect_left(self.starts, stop) - 1)
        if stretch == NONE:
            return None
        stop = min([stop, *self.starts[stretch + 1 : stretch + 2]])
        return self.signals[bisect_left(self.values, value, self.starts[stretch], stop) - 1]

    def _last_starting_below(self, value: int, stretch: int) -> int:
        while stretch != NONE and self.values[self.starts[stretch]] >= value:
            leap = self.leaps[stretch][0]
            stretch = leap if leap != stretch and self.values[self.starts[leap]] >= value else self.lower[stretch]
        return stretch

    def _leap_after(self, lower: int) -> tuple[int, int]:
        """Two leaps of one length make one of twice that and a step."""
        near, depth = self.leaps[lower]
        far, near_depth = self.leaps[near]
        return far if depth - near_depth == near_depth - self.leaps[far][1] else lower, depth + 1


@dataclass(slots=True, eq=False)
class Fence:
    id: int
    initial: int
    value: int
    rewound: bool = False
    latest: Signal | None = None
    waiting: list[tuple[int, int, Wait | Event]] = field(default_factory=list)
    """A heap, by value. An event is here for its registration of that value."""
    _chains: list[_Chain] = field(default_factory=list)
    """By their highest values."""
    _turns: deque[_Chain] = field(default_factory=deque)
    """The same, with those first that were tried longest ago."""
    _last: Latest[Signal] = field(default_factory=Latest)
    _chain_of: dict[int, _Chain] = field(default_factory=dict)
    """Each axis's last signal, and the chain that it joined."""
    _begun_by: dict[int, list[_Chain]] = field(default_factory=dict)
    _crowd: Crowd | None = None

    @property
    def orderly(self) -> bool:
        """Whether its signals have never raced or gone down, so that the first to reach a value proves the wait."""
        return not self.rewound and len(self._chains) <= 1

    def add(self, signal: Signal, clocks: Clocks) -> None:
        self.rewound |= signal.value < self.value
        self.value, self.latest = signal.value, signal
        chains = self._chains
        chain = self._chain_of[signal.axis] = self._chain_before(signal)
        if chain.signals and chain is chains[-1]:
            chain.add(signal)
        else:
            if chain.signals:
                del chains[chains.index(chain, bisect_left(chains, chain.highest, key=_HIGHEST))]
            chain.add(signal)
            insort(chains, chain, key=_HIGHEST)
        self._last.note(signal.axis, signal)
        if self._crowd:
            self._crowd.add(signal)
        elif len(chains) > _CROWD:
            self._crowd = Crowd(self.initial, clocks)
            for each in sorted(self.not_known_to(0), key=lambda each: each.seq):
                self._crowd.add(each)

    def _chain_before(self, signal: Signal) -> _Chain:
        if (own := self._chain_of.get(signal.axis)) and not own.signals[-1].in_flight(signal.clock):
            return own
        for _ in range(min(len(self._turns), FEW)):
            self._turns.rotate(-1)
            if not self._turns[-1].signals[-1].in_flight(signal.clock):
                return self._turns[-1]
        self._turns.append(chain := _Chain())
        self._begun_by.setdefault(signal.axis, []).append(chain)
        return chain

    def last_ordered_before(self, clock: Clock) -> Signal | None:
        if self.latest is None or not self.latest.in_flight(clock):
            return self.latest
        if self._crowd:
            return self._crowd.last_ordered_before(clock)
        known = (chain.signals[count - 1] for chain in self._chains if (count := chain.count_proved(clock)))
        return max(known, key=lambda signal: signal.seq, default=None)

    def unordered_with(self, clock: Clock) -> Signal | None:
        return self._last.first_unproved(clock)

    def not_known_to(self, clock: Clock) -> Iterator[Signal]:
        for chain in self._chains:
            yield from chain.signals[chain.count_proved(clock) :]

    def proof(self, value: int, waiter: Clock, clocks: Clocks) -> tuple[Clock, Signal | None]:
        """What a wait for `value` that is met proves, and the first signal that met it.

        That is what precedes every signal so far that reaches the value, other than those that were undone by a lower
        one ordered before the wait. A chain's first such signal precedes its others, so it stands for them.
        The clock may hold more than that, but only what `waiter` proves already.
        """
        crowd, chains = self._crowd, self._chains
        undone = self._undone(value, waiter, clocks) if not crowd or crowd.may_be_undone(value, waiter) else 0
        if self.initial >= value and not undone:
            return 0, None
        if crowd and not undone:
            return crowd.reaching(value, chains[-1].highest)
        earliest = crowd and crowd.first_standing(value, chains[-1].highest, undone, len(chains))
        proved, first = (earliest.clock, earliest) if earliest else (0, None)
        for row in range(bisect_left(chains, value, key=_HIGHEST), len(chains)):
            if signal := chains[row].first_reaching(value, undone):
                proved = signal.clock if first is None else clocks.meet(proved, signal.clock)
                if first is None or signal.seq < first.seq:
                    first = signal
                if earliest and next(axes_ahead(proved, waiter), None) is None:
                    break
        return proved, first

    def _undone(self, value: int, waiter: Clock, clocks: Clocks) -> Clock:
        """Only what the waiter has proved can have been undone."""
        undone: Clock = 0
        chains = self._chains if self.rewound else []
        if self._crowd and len(axes := list(islice(axes_ahead(waiter, 0), len(chains)))) < len(chains):
            chains = [chain for axis in axes for chain in self._begun_by.get(axis, ())]
        if self.initial >= value or any(chain.proves_reached(value, waiter) for chain in chains):
            for chain in chains:
                if lower := chain.last_below(value, waiter):
                    undone = clocks.join(undone, lower.clock)
        return undone
