"""Notices whether it matters in which order threads notify an event, or wait for it.

A thread that waits four times in a row for four workers does not care which is done first; nor do four workers care
which of four notifications in a row starts them. Such a row of calls is a *round*. Calls that meet the same round
commute, and those that meet different rounds must be proved to come in the order that they did.
"""

from collections import defaultdict
from functools import reduce
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from queuescope.sim.clocks import Clock, Clocks, tick_of


class _Call(NamedTuple):
    round: int
    axis: int
    tick: int
    clock: Clock


class Rounds:
    def __init__(self) -> None:
        self._calls: defaultdict[int, tuple[list[_Call], list[_Call]]] = defaultdict(lambda: ([], []))
        """By event: its notifications and its waits. The nth of each meet."""

    def add(self, event: int, waits: bool, number: int, axis: int, tick: int, clock: Clock) -> None:
        """`number` is the same for all the calls of one round."""
        self._calls[event][waits].append(_Call(number, axis, tick, clock))

    def contested(self, clocks: Clocks) -> list[int]:
        return [
            event
            for event, (notifications, waits) in self._calls.items()
            if not (_settled(notifications, waits, clocks) and _settled(waits, notifications, clocks))
        ]


def _settled(calls: list[_Call], partners: list[_Call], clocks: Clocks) -> bool:
    met = zip_longest(calls, (each.round for each in partners[: len(calls)]))
    groups = [[call for call, _ in group] for _, group in groupby(met, key=lambda pair: pair[1])]
    for earlier, later in pairwise(groups):
        known = reduce(clocks.meet, (clocks.advance(call.clock, call.axis, call.tick) for call in later))
        if any(tick_of(known, call.axis) < call.tick for call in earlier):
            return False
    return True
