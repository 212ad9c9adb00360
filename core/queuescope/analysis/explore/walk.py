"""One run of a program, taken step by step as a guide directs."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Protocol

from queuescope.analysis.explore.footprints import Footprints
from queuescope.analysis.explore.offers import Offer
from queuescope.analysis.explore.races import Races
from queuescope.analysis.explore.steps import Caution, Plan, Step, merge
from queuescope.analysis.explore.uses import Uses
from queuescope.calls.form import Packet
from queuescope.calls.tables import Calls
from queuescope.columns import NONE
from queuescope.progress import Progress
from queuescope.sim.objects import Op, Place, Wait
from queuescope.sim.world import World

_SEQ = attrgetter("seq")


class Abandoned(BaseException):
    """A guide ends the run. It passes through a scenario's own `except Exception`."""


class Guide(Protocol):
    def thread(self, steps: Sequence[Step], offer: Offer) -> int:
        """Which thread takes the step after `steps`."""

    def answer(self, steps: Sequence[Step]) -> int:
        """Which of the last step's `answers` it gets."""


@dataclass(frozen=True)
class Replay:
    """The guide that follows a plan."""

    plan: Plan

    def thread(self, steps: Sequence[Step], offer: Offer) -> int:
        thread, _ = self.plan.get(len(steps), (NONE, 0))
        return thread if thread in offer else offer.usual

    def answer(self, steps: Sequence[Step]) -> int:
        return min(self.plan.get(len(steps) - 1, (NONE, 0))[1], len(steps[-1].answers) - 1)


class Walk:
    """For each step add to `offer` and call `pick`, then `before` and `after` around its calls."""

    def __init__(
        self, guide: Guide, caution: Caution, world: World, name: Callable[[int], str], known: dict[int, Uses]
    ) -> None:
        self.steps: list[Step] = []
        self.offer = Offer()
        self.calls: Calls | None = None
        """The calls in the order of the steps, once the run has ended. None if it was abandoned."""
        self._guide, self._caution, self._world, self._name = guide, caution, world, name
        self._footprints = Footprints(world, name, caution, known)
        self._made = 0
        self._seq = world.seq
        self._waited = self._linked = 0
        self._waits: dict[int, list[Wait]] = {}
        """By thread, the one that its last step began, if any."""
        self._blocked: dict[int, Wait | None] = {}
        self._rows: dict[Place, int] = {}
        """By call, the step that it ended."""

    def pick(self) -> int:
        w, offer = self._world, self.offer
        if gave_up := w.seq != self._seq:
            self._footprints.gpu.catch_up()
            self._seq = w.seq
        thread, usual = self._guide.thread(self.steps, offer), offer.usual
        strand, wait = w.threads[thread].strand, self._blocked.pop(thread, None)
        woken_by = bisect_right(self.steps, wait.ended_seq, key=_SEQ) - 1 if wait else NONE
        step = Step(
            thread, usual, offer.take(thread), self._made, strand.axis, w.seq + 1, woken_by, gave_up, strand.clock
        )
        self._hear(step, (each.releaser for each in self._waits.pop(thread, ())))
        self.steps.append(step)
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
        step, w = self.steps[-1], self._world
        step.proved = w.threads[step.thread].strand.clock
        self._hear(step, (creation for creation, _ in w.links[self._linked :]))
        self._waited, self._linked = len(w.waits), len(w.links)
        step.on, step.count, self._made = on, step.count + count, self._made + count
        self._footprints.before(forms, on, w.threads[step.thread])

    def after(self, made: Iterable[tuple[int, Packet]]) -> None:
        step, w = self.steps[-1], self._world
        merge(step.footprint, self._footprints.after(made).items())
        self._blocked[step.thread], self._seq = w.threads[step.thread].blocked, w.seq
        self._waits[step.thread], self._rows[w.now] = w.waits[self._waited : self._waited + 1], len(self.steps) - 1

    def races(self, progress: Progress) -> Races:
        return Races(self.steps, self._world.clocks, progress)

    def caution_needed(self, races: Races) -> Caution:
        """The caution that it was run with, and whatever more this run shows to be needed."""
        seen, used = self._footprints, self._caution
        racing = (self.steps[row] for race in races.found for row in race)
        objects = [step.on for step in racing if step.count > 1]
        objects += seen.rounds.contested(self._world.clocks) if self.calls else []
        partial = self._world.settings.partial  # There, what a wait proves depends on when it is made.

        return Caution(
            gpu=used.gpu or partial or seen.gpu.timing_matters,
            mutexes=used.mutexes or partial or seen.stray_unlock,
            objects=used.objects | set(map(self._name, objects)),
        )

    def _hear(self, step: Step, places: Iterable[Place]) -> None:
        calls = (place.call if isinstance(place, Op) else place for place in places)
        step.informers += [self._rows[call] for call in calls if call in self._rows]
