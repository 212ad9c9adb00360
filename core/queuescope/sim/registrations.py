"""An event's `SetEventOnCompletion` calls, from being made until a wait takes them. Thousands may pile up."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple


class Registration(NamedTuple):
    fence: int
    value: int


Rank = Callable[[Registration], tuple[int, int]]
"""Puts a fired registration in a series, in which each proves all that a lower one does."""


class _Claims:
    """The fired registrations that can wake only one thread. The heaps keep stale entries until they surface."""

    def __init__(self, ranking: int) -> None:
        self.ranking = ranking
        self.held: dict[int, Registration] = {}
        """By turn."""
        self._by_turn: list[int] = []
        self._by_rank: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, turn: int, registration: Registration, series: int, rank: int) -> None:
        self.held[turn] = registration
        heappush(self._by_turn, turn)
        heappush(self._by_rank[series], (rank, turn))

    def lowest(self) -> list[Registration]:
        """Per series."""
        for series, heap in list(self._by_rank.items()):
            while heap and heap[0][1] not in self.held:
                heappop(heap)
            if not heap:
                del self._by_rank[series]
        return [self.held[heap[0][1]] for heap in self._by_rank.values()]

    def pop_oldest(self) -> Registration:
        while (turn := heappop(self._by_turn)) not in self.held:
            pass
        return self.held.pop(turn)


class Registrations:
    def __init__(self) -> None:
        self.unfired: OrderedDict[Registration, None] = OrderedDict()
        self._turns: dict[Registration, int] = {}
        """The fired ones, numbered in the order in which they fired."""
        self._fired = 0
        self._unclaimed: list[Registration] = []
        self._claims: dict[int, _Claims] = {}

    def __len__(self) -> int:
        return len(self.unfired) + len(self._turns)

    @property
    def any_fired(self) -> bool:
        return bool(self._turns)

    def add(self, registration: Registration, thread: int) -> bool:
        """False if it repeats one that is still here, which can then wake this thread too."""
        turn = self._turns.get(registration)
        if turn is None:
            is_new = registration not in self.unfired
            self.unfired[registration] = None
            return is_new
        for claimant, claims in self._claims.items():
            if claimant != thread and turn in claims.held:
                del claims.held[turn]
                self._unclaimed.append(registration)
        return False

    def fire(self, registration: Registration) -> None:
        if registration in self.unfired:
            del self.unfired[registration]
            self._fired += 1
            self._turns[registration] = self._fired
            self._unclaimed.append(registration)

    def take(self, thread: int, rank: Rank, ranking: int) -> tuple[Registration, list[Registration]] | None:
        """The oldest that can wake the thread, and the lowest such of each series. The rest are now the thread's.

        `ranking` changes whenever `rank` may give other answers than before.
        """
        claims = self._claims.pop(thread, None) or _Claims(ranking)
        if claims.ranking != ranking:
            self._unclaimed += claims.held.values()
            claims = _Claims(ranking)
        while self._unclaimed:
            registration = self._unclaimed.pop()
            claims.add(self._turns[registration], registration, *rank(registration))
        if not claims.held:
            return None
        lowest, taken = claims.lowest(), claims.pop_oldest()
        del self._turns[taken]
        if claims.held:
            self._claims[thread] = claims
        return taken, lowest

    def forget_fired(self) -> None:
        self._turns.clear()
        self._unclaimed.clear()
        self._claims.clear()
