"""The background half of Explore schedules. It does not import Qt."""

import multiprocessing
from dataclasses import dataclass
from pathlib import Path

from queuescope.capture.meta import Severity
from queuescope.export.caveats import tally
from queuescope.loading import Options
from queuescope.progress import Progress


@dataclass(frozen=True)
class Entry:
    """A finding, or the exception of a scenario, with the schedule that shows it."""

    title: str
    severity: Severity
    message: str
    reordering: str
    file: Path
    index: int | None
    """Its place among that capture's findings."""


@dataclass(frozen=True)
class Explored:
    entries: list[Entry]
    verdict: str
    complete: bool
    notes: tuple[str, ...]


def explore_into(folder: Path, path: Path, stem: str, options: Options, effort: int, progress: Progress) -> Explored:
    """The captures go in `folder`. `effort` multiplies the default budget."""
    # The window imports this module, and would stand still while these bring in the simulator.
    from queuescope.analysis.explore import Budget, explore
    from queuescope.analysis.explore.saving import save_schedules

    usual = Budget()
    budget = Budget(usual.schedules * effort, usual.samples * effort, usual.seconds * effort, jobs=0)
    multiprocessing.current_process().daemon = False  # Or it could start no workers. They end when it does.
    result = explore(path, options, budget, progress)
    files = save_schedules(result, folder, stem, progress)
    entries = [
        Entry(f.rule, f.severity, f.message, each.witness.reordering, files[each.witness], each.index)
        for each, f in ((each, each.finding) for each in result.findings)
    ]
    if stopped := result.stopped:
        why = stopped.capture.calls.origin.stopped
        entries.insert(0, Entry("the scenario stopped", "error", why, stopped.reordering, files[stopped], None))
    verdict = f"{tally(each.finding for each in result.findings).capitalize()} in {result.coverage}."
    return Explored(entries, verdict, result.complete, result.notes)
