"""An event's `SetEventOnCompletion` calls, from being made until a wait takes them. Thousands may pile up."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T", bound=tuple[int, Any])


class Registration(NamedTuple):
    fence: int
    value: int


Rank = Callable[[Registration], tuple[int, int]]
"""Puts a fired registration in a series, in which each proves all that a lower one does."""


def _heads(heaps: OrderedDict[int, list[T]], is_stale: Callable[[int, T], bool]) -> Iterator[tuple[int, T]]:
    """Each heap's key and first entry that is not stale. A search that stops early is taken up there by the next."""
    for _ in range(len(heaps)):
        key, heap = heaps.popitem(last=False)
        while heap and is_stale(key, heap[0]):
            heappop(heap)
        if heap:
            heaps[key] = heap
            yield key, heap[0]


class _Claims:
    """The fired registrations that can wake only one thread. The heaps keep stale entries until they surface."""

    def __init__(self, reranked: int) -> None:
        self.reranked = reranked
        """How many of the fences whose ranks changed it has caught up with."""
        self.held: dict[int, tuple[Registration, int]] = {}
        """By turn, each with its series."""
        self.by_fence: defaultdict[int, list[int]] = defaultdict(list)
        self._by_turn: list[int] = []
        self._by_rank: OrderedDict[int, list[tuple[int, int]]] = OrderedDict()

    def add(self, turn: int, registration: Registration, series: int, rank: int) -> None:
        self.held[turn] = registration, series
        self.by_fence[registration.fence].append(turn)
        heappush(self._by_turn, turn)
        heappush(self._by_rank.setdefault(series, []), (rank, turn))

    def lowest(self) -> Iterator[Registration]:
        """Per series."""
        held = self.held
        heads = _heads(self._by_rank, lambda series, entry: entry[1] not in held or held[entry[1]][1] != series)
        return (held[turn][0] for _, (_, turn) in heads)

    def pop_oldest(self) -> Registration:
        while (turn := heappop(self._by_turn)) not in self.held:
            pass
        return self.held.pop(turn)[0]


class Registrations:
    def __init__(self) -> None:
        self.unfired: OrderedDict[Registration, None] = OrderedDict()
        self._turns: dict[Registration, int] = {}
        """The fired ones, numbered in the order in which they fired."""
        self._fired = 0
        self._unclaimed: list[Registration] = []
        self._claims: dict[int, _Claims] = {}
        self._claimants: dict[int, int] = {}
        """By turn."""
        self._expected: OrderedDict[int, list[tuple[int, Registration]]] = OrderedDict()
        """By the thread that signals them, a heap by its call. It may keep those that have fired."""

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
        if self._claimants.get(turn, thread) != thread:
            del self._claims[self._claimants.pop(turn)].held[turn]
            self._unclaimed.append(registration)
        return False

    def expect(self, registration: Registration, thread: int, call: int) -> None:
        """Notes the line that will fire it. `thread` is NONE if several threads have one."""
        heappush(self._expected.setdefault(thread, []), (call, registration))

    def may_fire_for(self, thread: int, call: int) -> bool:
        """Whether one is expected from another thread, or from an earlier call of this one."""
        heads = _heads(self._expected, lambda _, entry: entry[1] not in self.unfired)
        return any(signaller != thread or first < call for signaller, (first, _) in heads)

    def fire(self, registration: Registration) -> None:
        if registration in self.unfired:
            del self.unfired[registration]
            self._fired += 1
            self._turns[registration] = self._fired
            self._unclaimed.append(registration)

    def take(self, thread: int, rank: Rank, changed: list[int]) -> tuple[Registration, Iterator[Registration]] | None:
        """The oldest that can wake the thread, and the lowest of each series of the rest, which are now the thread's.

        `changed` grows by each fence for which `rank` may give other answers than before.
        """
        claims = self._claims.pop(thread, None) or _Claims(len(changed))
        turns = {turn for fence in changed[claims.reranked :] for turn in claims.by_fence.pop(fence, ())}
        self._unclaimed += [claims.held[turn][0] for turn in turns if turn in claims.held]
        claims.reranked = len(changed)
        while self._unclaimed:
            registration = self._unclaimed.pop()
            claims.add(turn := self._turns[registration], registration, *rank(registration))
            self._claimants[turn] = thread
        if not claims.held:
            return None
        taken = claims.pop_oldest()
        del self._claimants[self._turns.pop(taken)]
        if claims.held:
            self._claims[thread] = claims
        return taken, claims.lowest()

    def forget_fired(self) -> None:
        self._turns.clear()
        self._unclaimed.clear()
        self._claims.clear()
        self._claimants.clear()
