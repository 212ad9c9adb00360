"""Finds the pairs of steps in a run that could have come the other way round, and would then differ."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import attrgetter
from typing import NamedTuple

from queuescope.analysis.explore.steps import WRITE, Step
from queuescope.columns import NONE
from queuescope.progress import Progress
from queuescope.sim.clocks import Clock, Clocks, axes_ahead, tick_of
from queuescope.sim.latest import Latest, Tick

_REPORT_EVERY = 1024
"""In steps and joins."""
_TICK = attrgetter("tick")


class Race(NamedTuple):
    earlier: int
    later: int


class Races:
    """A thread *opens* a race if it can go in place of the earlier step, in a run in which the later overtakes that."""

    def __init__(self, steps: Sequence[Step], clocks: Clocks, progress: Progress) -> None:
        self._steps, self._clocks = steps, clocks
        self._axes = {step.thread: step.axis for step in steps}
        self._by_axis: defaultdict[int, list[int]] = defaultdict(list)
        self._before: list[Clock] = []
        """Per step, itself and all that must come before it."""
        self._joins = 0
        self._needs: list[int] = []
        """Per step, the last step that must come before it, other than by the order of its own thread."""
        self._stand_ins: dict[int, int] = {}
        """Per step, the first later one that could have been taken in its place."""
        self.found: list[Race] = []
        self._find(progress)
        lacking: list[int] = []
        for row in range(len(steps)):
            while lacking and self._can_replace(row, lacking[-1]):
                self._stand_ins[lacking.pop()] = row
            lacking.append(row)

    def opener(self, race: Race) -> int:
        """A thread that opens it, or NONE. The later step's own is preferred."""
        if self._is_direct(race):
            return self._steps[race.later].thread
        row = self._stand_ins.get(race.earlier, race.later + 1)
        return self._steps[row].thread if row <= race.later else NONE

    def _is_direct(self, race: Race) -> bool:
        """Whether the later step's own thread opens it."""
        row = self._next_of(self._steps[race.later].thread, race.earlier)
        ready = self._steps[row].since <= race.earlier
        return ready and self._needs[row] < race.earlier + (row == race.later)

    def opened_from(self, earlier: int, threads: Iterable[int]) -> int:
        """One of these threads opens each race of `earlier` with the step that this gives, or with a later one."""
        rows = (self._next_of(thread, earlier) for thread in threads)
        return min((row for row in rows if row != NONE and self._can_replace(row, earlier)), default=len(self._steps))

    def _next_of(self, thread: int, row: int) -> int:
        own = self._by_axis.get(self._axes.get(thread, NONE), [])
        return own[at] if (at := bisect_right(own, row)) < len(own) else NONE

    def _can_replace(self, row: int, earlier: int) -> bool:
        return self._steps[row].since <= earlier and self._needs[row] < earlier

    def _find(self, progress: Progress) -> None:
        steps, clocks, before = self._steps, self._clocks, self._before
        users: defaultdict[int, dict[int, Latest[Tick]]] = defaultdict(lambda: defaultdict(Latest))
        past: Clock = 0  # All the steps before the last one that is `after_all`.
        barrier = reported = 0
        for row, step in enumerate(steps):
            if step.after_all:
                past, barrier = reduce(clocks.join, before[barrier:], past), row
            own = self._by_axis[step.axis]
            alone = not own or own[-1] < barrier
            before.append(past if alone else before[own[-1]])
            self._needs.append(barrier - 1 if alone else self._needs[own[-1]])
            if step.woken_by != NONE:
                self._follow(step.woken_by)
            if not own or step.proved is not steps[own[-1]].proved:
                self._follow_proof(step)
            for use in sorted(_rivals(users, step, before[row]), key=_TICK, reverse=True):
                if use.in_flight(before[row]):
                    self.found.append(Race(rival := self._step_at(use), row))
                    self._follow(rival)
            if step.count:
                before[row] = clocks.advance(before[row], step.axis, step.seq)
            own.append(row)
            if row + self._joins >= reported + _REPORT_EVERY:
                reported = row + self._joins
                progress("Finding races", row, len(steps))

    def _follow(self, cause: int) -> None:
        """The step at hand comes after this one."""
        self._before[-1] = self._clocks.join(self._before[-1], self._before[cause])
        self._needs[-1] = max(self._needs[-1], cause)
        self._joins += 1

    def _follow_proof(self, step: Step) -> None:
        """Whatever a thread has proved to be done, it has waited for."""
        before, likely = self._before, [self._steps[row].axis for row in step.informers]
        while (axis := likely.pop() if likely else next(axes_ahead(step.proved, before[-1]), None)) is not None:
            if (use := Tick(axis, tick_of(step.proved, axis))).in_flight(before[-1]):
                if axis != step.axis and axis in self._by_axis:
                    self._follow(self._step_at(use))
                before[-1] = self._clocks.advance(before[-1], *use)

    def _step_at(self, use: Tick) -> int:
        rows = self._by_axis[use.axis]
        return rows[bisect_right(rows, use.tick, key=lambda row: self._steps[row].seq) - 1]


def _rivals(users: dict[int, dict[int, Latest[Tick]]], step: Step, clock: Clock) -> set[Tick]:
    """The other threads' last steps that conflict with this one, which joins `users`: by key and mode."""
    rivals: set[Tick] = set()
    for key, mode in step.footprint.items():
        used = users[key]
        for how, latest in used.items():
            if how | mode == WRITE:
                rivals.update(latest.unproved(clock))
        if mode == WRITE:
            used.clear()
        used[mode].note(step.axis, Tick(step.axis, step.seq))
    return rivals
