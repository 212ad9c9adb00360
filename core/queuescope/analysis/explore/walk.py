"""One run of a program, taken step by step as a guide directs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from queuescope.analysis.explore.footprints import Footprints
from queuescope.analysis.explore.races import Races
from queuescope.analysis.explore.steps import Caution, Plan, Step, merge
from queuescope.analysis.explore.uses import Uses
from queuescope.calls.tables import Calls
from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, axes_ahead, tick_of
from queuescope.sim.objects import Wait
from queuescope.sim.world import World


class Abandoned(BaseException):
    """A guide ends the run. It passes through a scenario's own `except Exception`."""


class Guide(Protocol):
    def thread(self, steps: Sequence[Step], offered: Sequence[int]) -> int:
        """Which thread takes the step after `steps`."""

    def answer(self, steps: Sequence[Step]) -> int:
        """Which of the last step's `answers` it gets."""


@dataclass(frozen=True)
class Replay:
    """The guide that follows a plan."""

    plan: Plan

    def thread(self, steps: Sequence[Step], offered: Sequence[int]) -> int:
        thread, _ = self.plan.get(len(steps), (NONE, 0))
        return thread if thread in offered else offered[0]

    def answer(self, steps: Sequence[Step]) -> int:
        return min(self.plan.get(len(steps) - 1, (NONE, 0))[1], len(steps[-1].answers) - 1)


class Walk:
    """For each step call `pick`, then `before` and `after` around its calls."""

    def __init__(
        self, guide: Guide, caution: Caution, world: World, name: Callable[[int], str], known: dict[int, Uses]
    ) -> None:
        self.steps: list[Step] = []
        self.calls: Calls | None = None
        """The calls in the order of the steps, once the run has ended. None if it was abandoned."""
        self._guide, self._caution, self._world, self._name = guide, caution, world, name
        self._footprints = Footprints(world, name, caution, known)
        self._made = 0
        self._seq = world.seq
        self._starts: list[int] = []
        """Per step, the `World.seq` of its first call."""
        self._by_axis: defaultdict[int, list[int]] = defaultdict(list)
        """Each thread's steps."""
        self._learnt: list[Clock] = []
        """Per step, what its thread had proved when its last call began."""
        self._waits: dict[int, Wait | None] = {}
        self._owed: dict[int, tuple[int, ...]] = {}

    def pick(self, offered: Sequence[int]) -> int:
        w = self._world
        if w.seq != self._seq:  # A wait gave up, which it does only after all else has happened.
            self._footprints.gpu.catch_up()
            self._owed = dict.fromkeys(w.threads, tuple(rows[-1] for rows in self._by_axis.values()))
            self._seq = w.seq
        thread = self._guide.thread(self.steps, offered)
        after = [*self._owed.pop(thread, ())]
        if wait := self._waits.pop(thread, None):
            after.append(bisect_right(self._starts, wait.ended_seq) - 1)
        rows = self._by_axis[w.threads[thread].strand.axis]
        self._learnt.append(self._learnt[rows[-1]] if rows else 0)
        rows.append(len(self.steps))
        self._starts.append(w.seq + 1)
        self.steps.append(Step(thread, offered, self._made, after))
        self._follow_proof()
        return thread

    def choose(self, answers: Sequence[int]) -> int:
        step = self.steps[-1]
        step.answers = answers
        step.answer = self._guide.answer(self.steps)
        return answers[step.answer]

    def notice_poll(self) -> None:
        """The program looks at how far the GPU has got."""
        self._footprints.gpu.timing_matters = True

    def before(self, forms: Collection[int], on: int, count: int = 1) -> None:
        step = self.steps[-1]
        self._follow_proof()
        step.on, step.count, self._made = on, step.count + count, self._made + count
        self._footprints.before(forms, on, self._world.threads[step.thread])

    def after(self) -> None:
        step = self.steps[-1]
        merge(step.footprint, self._footprints.after().items())
        self._waits[step.thread], self._seq = self._world.threads[step.thread].blocked, self._world.seq

    @cached_property
    def races(self) -> Races:
        return Races(self.steps)

    def caution_needed(self) -> Caution:
        """The caution that it was run with, and whatever more this run shows to be needed."""
        seen, used = self._footprints, self._caution
        racing = (self.steps[row] for race in self.races.found for row in race)
        objects = [step.on for step in racing if step.count > 1] + (seen.rounds.contested() if self.calls else [])
        partial = self._world.settings.partial  # There, what a wait proves depends on when it is made.

        return Caution(
            gpu=used.gpu or partial or seen.gpu.timing_matters,
            mutexes=used.mutexes or partial or seen.stray_unlock,
            objects=used.objects | set(map(self._name, objects)),
        )

    def _follow_proof(self) -> None:
        """Whatever a thread has proved to be done, it has waited for."""
        step, clocks = self.steps[-1], self._world.clocks
        strand, known = self._world.threads[step.thread].strand, self._learnt[-1]
        self._learnt[-1] = strand.clock
        while known is not strand.clock and (axis := next(axes_ahead(strand.clock, known), None)) is not None:
            known = clocks.advance(known, axis, tick := tick_of(strand.clock, axis))
            if axis != strand.axis and (rows := self._by_axis.get(axis)):
                step.after.append(cause := rows[bisect_right(rows, tick, key=self._starts.__getitem__) - 1])
                known = clocks.join(known, self._learnt[cause])  # That step already comes after all that it knew.
