"""The threads that could take a run's next step. Thousands may, so a step deals only in those that have arrived."""

from bisect import bisect_left, insort
from collections.abc import Iterator

from queuescope.columns import NONE


class Offer:
    """A thread stays on offer until it is taken. Iterating gives them as the input's own schedule prefers them."""

    def __init__(self) -> None:
        self.arrived: list[int] = []
        """Those that were not on offer at the last step, or took it."""
        self.favourite = NONE
        """One that comes first whatever its rank."""
        self._steps = 0
        self._places: dict[int, tuple[int, int]] = {}
        """By thread, its rank and the step since which it is on offer."""
        self._order: list[tuple[int, int]] = []
        """Ranks, negated so that most changes are at the end, and their threads."""

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, thread: int) -> bool:
        return thread in self._places

    def __iter__(self) -> Iterator[int]:
        if self.favourite in self._places:
            yield self.favourite
        yield from (thread for _, thread in reversed(self._order) if thread != self.favourite)

    @property
    def usual(self) -> int:
        return self.favourite if self.favourite in self._places else self._order[-1][1]

    def add(self, thread: int, rank: int) -> None:
        self._places[thread] = rank, self._steps
        insort(self._order, (-rank, thread))
        self.arrived.append(thread)

    def take(self, thread: int) -> int:
        """Gives the step since which it has been on offer."""
        rank, since = self._places.pop(thread)
        del self._order[bisect_left(self._order, (-rank, thread))]
        self.arrived, self._steps = [], self._steps + 1
        return since
