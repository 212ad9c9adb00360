"""Finds the pairs of steps in a run that could have come the other way round, and would then differ."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from queuescope.analysis.explore.steps import WRITE, Step
from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, Clocks, tick_of


class Race(NamedTuple):
    earlier: int
    later: int


class Races:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._by_thread: defaultdict[int, list[int]] = defaultdict(list)
        self._needs: list[int] = []
        """Per step, the last step of another thread that must come before it."""
        self.found: list[Race] = []
        clocks = Clocks()
        axes = defaultdict[int, int](clocks.new_axis)
        before: list[Clock] = []  # Per step, itself and all that must come before it. A step's tick is its row plus 1.
        users: defaultdict[int, dict[int, dict[int, int]]] = defaultdict(dict)
        for row, step in enumerate(steps):
            thread, own = step.thread, self._by_thread[step.thread]
            clock, needs = (before[own[-1]], self._needs[own[-1]]) if own else (0, NONE)
            for cause in step.after:
                if steps[cause].thread != thread:
                    clock, needs = clocks.join(clock, before[cause]), max(needs, cause)
            for rival in sorted(_rivals(users, step, row), reverse=True):
                if tick_of(clock, axes[steps[rival].thread]) <= rival:
                    self.found.append(Race(rival, row))
                    clock, needs = clocks.join(clock, before[rival]), max(needs, rival)
            before.append(clocks.advance(clock, axes[thread], row + 1))
            self._needs.append(needs)
            own.append(row)

    def openers(self, race: Race) -> list[int]:
        """The threads that can go in place of the earlier step, in a run in which the later one then overtakes it."""
        found = []
        for thread in self._steps[race.earlier].offered:
            own = self._by_thread[thread]
            at = bisect_right(own, race.earlier)
            if thread != self._steps[race.earlier].thread and at < len(own) and own[at] <= race.later:
                needs = self._needs[own[at]]
                if needs < race.earlier or (own[at] == race.later and needs == race.earlier):
                    found.append(thread)
        return sorted(found, key=lambda thread: thread != self._steps[race.later].thread)


def _rivals(users: dict[int, dict[int, dict[int, int]]], step: Step, row: int) -> set[int]:
    """The other threads' last steps that conflict with this one, which joins `users`: by key, mode and thread."""
    rivals = set()
    for key, mode in step.footprint.items():
        used = users[key]
        for how, rows in used.items():
            if how | mode == WRITE:
                rivals.update([at for who, at in rows.items() if who != step.thread])
        if mode == WRITE:
            used.clear()
        used.setdefault(mode, {})[step.thread] = row
    return rivals
