"""A fence's history, and what a wait on it proves."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from queuescope.sim.clocks import Clock, Clocks
from queuescope.sim.objects import Event, Signal, Wait


class _Chain:
    """Signals of which each is proved to precede the next, cut into stretches whose values never go down.

    A fence has one chain unless signals race, however many threads and queues take turns at it.
    """

    def __init__(self) -> None:
        self.signals: list[Signal] = []
        self.values: list[int] = []
        self.starts = [0]

    def add(self, signal: Signal) -> None:
        if self.values and signal.value < self.values[-1]:
            self.starts.append(len(self.values))
        self.signals.append(signal)
        self.values.append(signal.value)

    def count_proved(self, clock: Clock) -> int:
        """How many of them the clock proves. It is nearly always all but a few, so the search starts at the end."""
        signals, back = self.signals, 1
        while back <= len(signals) and signals[-back].in_flight(clock):
            back *= 2
        low, high = max(len(signals) - back + 1, 0), len(signals) - back // 2
        return bisect_left(signals, True, low, high, key=lambda signal: signal.in_flight(clock))

    def first_reaching(self, value: int, undone: Clock) -> Signal | None:
        row = self.count_proved(undone) if undone else 0
        for stretch in range(bisect_right(self.starts, row), len(self.starts) + 1):
            stop = self.starts[stretch] if stretch < len(self.starts) else len(self.values)
            row = bisect_left(self.values, value, row, stop)
            if row < stop:
                return self.signals[row]
        return None

    def last_below(self, value: int, known: Clock) -> Signal | None:
        stop = self.count_proved(known)
        for stretch in range(bisect_left(self.starts, stop) - 1, -1, -1):
            start = self.starts[stretch]
            row = bisect_left(self.values, value, start, stop)
            if row > start:
                return self.signals[row - 1]
            stop = start
        return None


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

    def add(self, signal: Signal) -> None:
        self.rewound |= signal.value < self.value
        self.value, self.latest = signal.value, signal
        for chain in self._chains:
            if not chain.signals[-1].in_flight(signal.clock):
                break
        else:
            self._chains.append(chain := _Chain())
        chain.add(signal)

    def last_ordered_before(self, clock: Clock) -> Signal | None:
        if self.latest is None or not self.latest.in_flight(clock):
            return self.latest
        known = (chain.signals[count - 1] for chain in self._chains if (count := chain.count_proved(clock)))
        return max(known, key=lambda signal: signal.seq, default=None)

    def unordered_with(self, clock: Clock) -> Signal | None:
        for chain in self._chains:
            if chain.signals[-1].in_flight(clock):
                return chain.signals[-1]
        return None

    def not_known_to(self, clock: Clock) -> Iterator[Signal]:
        for chain in self._chains:
            yield from chain.signals[chain.count_proved(clock) :]

    def proof(self, value: int, waiter: Clock, clocks: Clocks) -> tuple[Clock, Signal | None]:
        """What a wait for `value` that is met proves, and the first signal that met it.

        That is what precedes every signal so far that reaches the value, other than those that were undone by a lower
        one ordered before the wait. A chain's first such signal precedes its others, so it stands for them.
        """
        undone: Clock = 0
        if self.rewound:
            for chain in self._chains:
                if lower := chain.last_below(value, waiter):
                    undone = clocks.join(undone, lower.clock)
        if self.initial >= value and not undone:
            return 0, None
        proved: Clock = 0
        first = None
        for chain in self._chains:
            if signal := chain.first_reaching(value, undone):
                proved = signal.clock if first is None else clocks.meet(proved, signal.clock)
                if first is None or signal.seq < first.seq:
                    first = signal
        return proved, first
