"""Simulates the proposals for one finding, and picks the best.

A proposal can be right and still not enough: moving a `Release` after the submission leaves the work in flight. So the
most promising of those that fail are repaired in their turn, and the steps together are judged against the original.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from queuescope.analysis.editing import Added, Moved
from queuescope.analysis.fix import strategies  # noqa: F401  Importing them registers them.
from queuescope.analysis.fix.case import STRATEGIES, Case, Proposal
from queuescope.analysis.fix.repair import Cost, Repair
from queuescope.analysis.fix.stages import stages_of
from queuescope.analysis.fix.verdict import Baseline, Verdict
from queuescope.analysis.fix.wording import steps_of
from queuescope.arrays import pick
from queuescope.capture.model import Capture
from queuescope.columns import Ints
from queuescope.loading import Options, simulate_like
from queuescope.progress import Progress
from queuescope.simulation import CHECKING
from queuescope.text import capitalized

_MOST_ROUNDS = 5
_FOLLOWED_UP = 3
_PRICE_OF_AN_EDIT = 4_000
"""In ns of stall. Without it, a needless call would win by using up time that its thread would have spent waiting."""


@dataclass(frozen=True)
class _Trial:
    made: tuple[tuple[Proposal, Ints], ...]
    """Each proposal, with the `source` of the calls that it edits."""
    capture: Capture
    source: Ints
    verdict: Verdict

    @property
    def fallback(self) -> bool:
        return any(proposal.fallback for proposal, _ in self.made)

    @property
    def size(self) -> int:
        """A new call counts twice as much as one that is moved or changed."""
        edits = (edit for proposal, _ in self.made for edit in proposal.patch.edits)
        return sum(len(edit.calls) if isinstance(edit, Moved) else 1 + isinstance(edit, Added) for edit in edits)


class Search:
    def __init__(self, baseline: Baseline, options: Options, progress: Progress) -> None:
        self._baseline, self._options, self._progress = baseline, options, progress
        self.tried = self._total = 0

    def run(self) -> tuple[Repair, Capture] | None:
        original = self._baseline.capture
        start = Verdict(list(self._baseline.targets), False, 0, 0, 0)
        unfinished = [_Trial((), original, np.arange(len(original.calls)), start)]
        best: _Trial | None = None
        for _ in range(_MOST_ROUNDS):
            trials, unfinished = (trial for each in unfinished for trial in self._follow_up(each)), []
            for trial in trials:
                if trial.verdict.verified:
                    best = min(best or trial, trial, key=self._rank)
                elif trial.verdict.objections:
                    unfinished = nsmallest(_FOLLOWED_UP, [*unfinished, trial], key=_promise)
            if best:
                unfinished = [each for each in unfinished if best.fallback and not each.fallback]
        return (self._describe(best), best.capture) if best else None

    def _follow_up(self, trial: _Trial) -> Iterator[_Trial]:
        findings = trial.capture.findings
        index = next((each for each in trial.verdict.objections if findings[each].rule in STRATEGIES), None)
        if index is None:
            return
        alike = [
            each for each in dict.fromkeys(trial.verdict.objections) if findings[each].rule == findings[index].rule
        ]
        case = Case(trial.capture, alike if len(self._baseline.targets) > 1 else [index])
        distinct: dict[frozenset[object], Proposal] = {}
        for proposal in (each for strategy in STRATEGIES[case.rule] for each in strategy(case) if each.patch.edits):
            distinct.setdefault(frozenset(proposal.patch.edits), proposal)
        self._total += len(distinct)
        for proposal in distinct.values():
            self._report("", 0, 1)
            calls, rows = proposal.patch.apply()
            capture, source = simulate_like(trial.capture, calls, self._options, self._report), pick(trial.source, rows)
            self.tried += 1
            made = (*trial.made, (proposal, trial.source))
            yield _Trial(made, capture, source, self._baseline.judge(capture, source))

    def _report(self, stage: str, done: int, total: int) -> None:
        """Of a trial, which can take a minute. Checking is about its second half."""
        share = (self.tried + (done / max(total, 1) + (stage == CHECKING)) / 2) / self._total
        title = f"Trying repair {self.tried + 1} of {self._total} for {self._baseline.finding.rule}"
        self._progress(title, int(1000 * share), 1000)

    def _rank(self, trial: _Trial) -> tuple[int, ...]:
        cost = Cost.between(self._baseline.capture, trial.capture)
        stall = cost.length + cost.blocked + trial.size * _PRICE_OF_AN_EDIT
        return trial.verdict.errors, trial.fallback, trial.verdict.warnings, stall, cost.held

    def _describe(self, trial: _Trial) -> Repair:
        stages = stages_of(trial.made)
        first, *rest = dict.fromkeys(stage.title for stage in stages)
        return Repair(
            finding=self._baseline.finding,
            title="; also ".join([capitalized(first), *rest]),
            steps=tuple(steps_of(stages)),
            cost=Cost.between(self._baseline.capture, trial.capture),
            also_repairs=trial.verdict.gone - 1,
            one_schedule=trial.capture.calls.can_be_reordered,
        )


def _promise(trial: _Trial) -> tuple[int, ...]:
    return trial.fallback, len(trial.verdict.objections), trial.verdict.lost, trial.size
