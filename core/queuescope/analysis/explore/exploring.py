"""Runs the schedules, first systematically and then at random, and unites their findings."""

import os
import time
from collections.abc import Generator, Hashable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from queuescope.analysis.explore.marks import Marks, marks_of
from queuescope.analysis.explore.programs import Program, program_of
from queuescope.analysis.explore.sampling import Sample, Sampler
from queuescope.analysis.explore.search import Search
from queuescope.analysis.explore.steps import plan_of
from queuescope.analysis.explore.witness import Found, Witness, Witnesses
from queuescope.calls.tables import Calls
from queuescope.capture.meta import Severity
from queuescope.capture.model import Capture
from queuescope.limits import MOST_JOBS
from queuescope.loading import DEFAULT_OPTIONS, Options
from queuescope.progress import Progress, silent
from queuescope.text import counted

if TYPE_CHECKING:
    from queuescope.scenario import Scenario

_PROBES = 8
"""Random runs after a scenario's last schedule, in case its threads share Python data behind the simulator's back."""

_RECORDED = 'The calls have a recorded order, so there is one schedule; "order": "free" lets threads be reordered.'
_ONE_RUN = "This is one run of a scenario, reordered. Explore its .py file to follow its other branches too."
_ERRATIC = "The scenario does not make the same calls when it is run the same way, so its schedules cannot be covered."
_SHARES_DATA = "The scenario's threads seem to share Python data without a mutex or an event, which hides schedules."
_STOPPED = "The scenario stopped early, so what its other threads would have done is not covered."


@dataclass(frozen=True)
class Budget:
    schedules: int = 2000
    """Runs of the systematic search."""
    samples: int = 1000
    """Random schedules after that, if the search did not finish."""
    seconds: float = 20
    """For both, of which the search may take half. Results are reproducible unless this is what ends them."""
    seed: int = 0
    jobs: int = 1
    """Processes for the random schedules of a file; 0 is one for each core."""


DEFAULT_BUDGET = Budget()


@dataclass(frozen=True)
class Exploration:
    given: Capture
    """The input's own schedule."""
    findings: tuple[Found, ...]
    """Worst first."""
    schedules: int
    complete: bool
    """Whether the schedules cover all that can differ."""
    notes: tuple[str, ...]
    stopped: Witness | None
    """A schedule in which a scenario raised, or used up its calls."""

    @property
    def errors(self) -> tuple[Found, ...]:
        return tuple(found for found in self.findings if found.finding.severity == "error")

    @property
    def coverage(self) -> str:
        return f"{counted(self.schedules, 'schedule')}, {'all that can differ' if self.complete else 'not complete'}"


def explore(
    source: "Path | str | Calls | Scenario",
    options: Options = DEFAULT_OPTIONS,
    budget: Budget = DEFAULT_BUDGET,
    progress: Progress = silent,
) -> Exploration:
    """The findings of every schedule. A `.py` file is run as a scenario, once for each."""
    source = Path(source) if isinstance(source, str) else source
    program = program_of(source, options, progress)
    return _Explorer(program, source if isinstance(source, Path) else None, budget, progress).run()


class _OutOfTime(Exception):
    pass


class _Explorer:
    def __init__(self, program: Program, path: Path | None, budget: Budget, progress: Progress) -> None:
        self._program, self._path, self._budget, self._progress = program, path, budget, progress
        self._began = time.monotonic()
        self._allowed = budget.seconds / 2
        self._stage = "Exploring", 0, 0
        self._search = Search(program.runner)
        self._schedules = 1
        self._length = len(program.given.calls)
        self._notes: dict[str, None] = {}
        self._known: set[Hashable] = set()
        self._found: list[Found] = []
        self._stopped: Witness | None = None
        for row, marks in enumerate(marks_of(program.given)):
            self._keep(Witness(program.given), row, marks)

    def run(self) -> Exploration:
        program = self._program
        if program.has_choices:
            complete = self._search_all() and self._probe()
            if not complete:
                self._sample()
        else:
            complete = True
            if program.given.calls.settings.order == "recorded" and len(program.given.calls.threads) > 1:
                self._notes[_RECORDED] = None
        if program.given.calls.origin.format == "scenario" and not program.is_scenario:
            self._notes[_ONE_RUN] = None
        if self._stopped:
            complete, self._notes[_STOPPED] = False, None
        found = sorted(self._found, key=lambda each: get_args(Severity).index(each.finding.severity))
        return Exploration(program.given, tuple(found), self._schedules, complete, tuple(self._notes), self._stopped)

    def _search_all(self) -> bool:
        search = self._search
        with suppress(_OutOfTime):
            for _, walk in zip(range(self._budget.schedules), search.walks(self._tick), strict=False):
                if walk and walk.calls is not None:
                    self._length = len(walk.steps)
                    if plan := plan_of(walk.steps):
                        self._take(Sample(plan, marks_of(self._program.simulate(walk.calls, self._tick))))
                self._stage = "Exploring", self._schedules, 0
                if not search.finished:
                    self._tick()
        if search.erratic:
            self._notes[_ERRATIC] = None
        return search.finished

    def _probe(self) -> bool:
        """False if a random run shows what the search, which saw no need to try it, did not."""
        if not self._program.is_scenario or len(self._program.given.calls.threads) < 2:
            return True
        self._allowed, known, schedules = self._budget.seconds, len(self._known), self._schedules
        with suppress(_OutOfTime):
            for number in range(_PROBES):
                self._take(self._sampler().take(self._program, number, self._tick))
        if len(self._known) > known:
            self._notes[_SHARES_DATA] = None
        elif not self._notes:
            self._schedules = schedules
        return not self._notes

    def _sample(self) -> None:
        self._allowed, searched = self._budget.seconds, self._schedules
        self._stage = "Sampling", 0, self._budget.samples
        with suppress(_OutOfTime), closing(self._samples()) as samples:
            for number, sample in enumerate(samples, 1):
                self._take(sample)
                self._stage = "Sampling", number, self._budget.samples
                self._tick()
        sampled = self._schedules - searched
        lead = "" if self._notes else "There are more schedules than the budget allows. "
        self._notes[f"{lead}Of those run, {sampled:,} came from random choices (seed {self._budget.seed})."] = None

    def _samples(self) -> Generator[Sample, None, None]:
        sampler, count = self._sampler(), self._budget.samples
        jobs = min(self._budget.jobs or os.cpu_count() or 1, count, MOST_JOBS)
        if self._path and jobs > 1:
            yield from sampler.in_processes(self._path, self._program.options, count, jobs, self._tick)
        else:
            yield from (sampler.take(self._program, number, self._tick) for number in range(count))

    def _sampler(self) -> Sampler:
        return Sampler(self._budget.seed, self._search.caution, max(self._length, 1))

    def _take(self, sample: Sample) -> None:
        self._schedules += 1
        witnesses = Witnesses(self._program, sample.plan, self._search.caution, self._report, self._in_time)
        for marks in [marks for marks in sample.marks if self._known.isdisjoint(marks)]:
            if shown := witnesses.of(marks):
                self._keep(*shown, marks)
            else:
                self._notes[_ERRATIC] = None

    def _keep(self, witness: Witness, row: int, marks: Marks) -> None:
        self._known |= marks
        if row < len(witness.capture.findings):
            self._found.append(Found(witness, row))
        else:
            self._stopped = witness

    def _in_time(self) -> bool:
        return time.monotonic() - self._began < self._allowed

    def _report(self, *inner: object) -> None:
        """The `Progress` of a single run, which tells of the whole and so lets it be cancelled."""
        self._progress(*self._stage)

    def _tick(self, *inner: object) -> None:
        self._report()
        if not self._in_time():
            raise _OutOfTime
