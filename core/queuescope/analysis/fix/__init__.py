"""Proposes repairs for findings, and offers only those that a simulation bears out."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from queuescope.analysis.evidence import STUCK
from queuescope.analysis.fix.case import STRATEGIES
from queuescope.analysis.fix.repair import Cost, Repair, Step
from queuescope.analysis.fix.search import Search
from queuescope.analysis.fix.strategies.hangs import kinds_of_hang
from queuescope.analysis.fix.verdict import Baseline
from queuescope.capture.model import Capture
from queuescope.limits import DEFAULT_LIMITS, Limits
from queuescope.loading import Options
from queuescope.progress import Progress, silent

__all__ = ["Cost", "Fixed", "Repair", "Step", "find_repair", "fix_all", "why_unrepaired"]

_MOST_SINGLY = 10
"""More findings of one rule than this are tried together, since each repair simulates the whole run several times."""
_CALLS_IN_VAIN = 1_000_000
"""A rule is given up once the findings that fail in a row, ten at least, have had this many calls simulated."""
_LEAST_CALLS = 2000
"""Simulating fewer takes as long."""


@dataclass(frozen=True)
class Fixed:
    capture: Capture
    """The run with every repair made. Its findings are those that have no verified repair."""
    repairs: tuple[Repair, ...]
    """Each was found with those before it already made."""
    untried: frozenset[int]
    """The findings of `capture` that were passed over, after too many others of their rule had no repair."""


def find_repair(
    capture: Capture, finding: int, *, limits: Limits = DEFAULT_LIMITS, progress: Progress = silent
) -> tuple[Repair, Capture] | None:
    """The best verified repair of every occurrence of `capture.findings[finding]`, and the run with it made."""
    return Search(Baseline(capture, [finding]), Options(limits=limits), progress).run()


def fix_all(capture: Capture, *, limits: Limits = DEFAULT_LIMITS, progress: Progress = silent) -> Fixed:
    """Repairs one finding after another, worst first, until none that is left has a verified repair."""
    repairs: list[Repair] = []
    failed: dict[tuple[str, str], int] = {}
    """How many repairs had been made when each finding was last tried: a later one may have cleared its way."""
    together: dict[Hashable, int] = {}
    """How many findings of each kind to try at once. Halving it when that fails finds those that stand in the way."""
    misses, wasted = Counter[str](), Counter[str]()

    def is_hopeful(rule: str) -> bool:
        return misses[rule] < _MOST_SINGLY or wasted[rule] < _CALLS_IN_VAIN

    def untried() -> list[int]:
        """Those that were never tried come first."""
        tried = {index: failed.get((each.rule, each.message), -1) for index, each in enumerate(capture.findings)}
        left = (index for index in tried if tried[index] != len(repairs) and capture.findings[index].rule in STRATEGIES)
        return sorted(left, key=tried.__getitem__)

    while hopeful := [index for index in untried() if is_hopeful(capture.findings[index].rule)]:
        first = capture.findings[hopeful[0]]
        hangs = kinds_of_hang(capture) if first.rule in STUCK else {}
        kind = first.rule, hangs.get(hopeful[0])
        alike = [each for each in hopeful if (capture.findings[each].rule, hangs.get(each)) == kind][
            : together.get(kind)
        ]
        targets = alike if len(alike) > _MOST_SINGLY else alike[:1]
        search = Search(Baseline(capture, targets), Options(limits=limits), progress)
        found = search.run()
        wasted[first.rule] += max(search.tried, 1) * max(len(capture.calls), _LEAST_CALLS)
        if found:
            repair, capture = found
            repairs.append(repair)
            together[kind] = 2 * together.get(kind, len(alike))
            misses.clear()
            wasted.clear()
        elif len(targets) > 1:
            together[kind] = len(targets) // 2
        else:
            failed[first.rule, first.message] = len(repairs)
            misses[first.rule] += 1
    return Fixed(capture, tuple(repairs), frozenset(untried()))


def why_unrepaired(rule: str) -> str:
    """For a finding of this rule that has no verified repair."""
    if rule in STRATEGIES:
        return "no candidate removed the finding without a new error or lost work"
    return "queuescope proposes none for this rule"
