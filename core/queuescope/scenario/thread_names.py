"""Threads share a name, and so a lane, only where that adds no order: the starter joined the one before."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count


class ThreadNames:
    def __init__(self) -> None:
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(1))
        self._given: dict[str, tuple[str, int]] = {}
        """Each with the name that was asked for, and its number among those."""
        self._joined: defaultdict[tuple[str, int], list[tuple[int, str]]] = defaultdict(list)
        """By the name that was asked for and the joiner, a heap."""

    def claim(self, wanted: str, starter: int) -> str:
        if not isinstance(wanted, str) or not wanted:
            raise TypeError(f"the first argument is the new thread's name, not {wanted!r}")
        if joined := self._joined.get((wanted, starter)):
            return heappop(joined)[1]
        names = ((f"{wanted} ({number})" if number > 1 else wanted, number) for number in self._numbers[wanted])
        name, number = next(each for each in names if each[0] not in self._given)
        self._given[name] = wanted, number
        return name

    def release(self, name: str, joiner: int) -> None:
        wanted, number = self._given[name]
        heappush(self._joined[wanted, joiner], (number, name))
