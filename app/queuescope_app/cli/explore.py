"""`queuescope explore`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click
import msgspec

from queuescope.analysis.explore import Budget, Exploration, Witness, explore
from queuescope.analysis.explore.saving import save_schedules
from queuescope.columns import NONE
from queuescope.errors import OutputError
from queuescope.export.caveats import caveats, tally
from queuescope.export.facts import finding_facts
from queuescope.limits import MOST_JOBS
from queuescope.loading import Options
from queuescope_app.cli.findings import diagnostic, finding_lines
from queuescope_app.cli.group import UNUSABLE
from queuescope_app.cli.options import Callback, input_argument, json_option, loading_options
from queuescope_app.cli.paths import OUTPUT
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import complain, emit, printable, say


def _budget_option(name: str, kind: Any, help: str) -> Callback:
    return click.option(
        f"--{name}", type=kind, metavar="N", default=getattr(Budget, name), show_default=True, help=help
    )


@click.command("explore")
@input_argument
@json_option
@click.option("-o", "--output", type=OUTPUT, metavar="FOLDER", help="Save each finding's schedule there, as a capture.")
@_budget_option("schedules", click.IntRange(min=1), "The most runs of the systematic search.")
@_budget_option("samples", click.IntRange(min=0), "The most random schedules after that.")
@_budget_option("seconds", click.FloatRange(min=0, min_open=True), "The time for both.")
@_budget_option("seed", click.INT, "Chooses the random schedules.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, MOST_JOBS), metavar="N", help="Processes to use; by default, all cores."
)
@loading_options
def command(path: Path, as_json: bool, output: Path | None, jobs: int | None, options: Options, **budget: Any) -> int:
    """Check every thread schedule that can differ.

    The exit status is 0 if no finding is an error, 1 if one is, and 2 if the input cannot be read.
    """
    if output and output.exists() and not output.is_dir():
        raise OutputError(f"{output} is a file; --output takes a folder")
    with progress_bar("Reading") as progress, redirect_stdout(sys.stderr):
        result = explore(path, options, Budget(jobs=jobs or 0, **budget), progress)
    saved = save_schedules(result, output, path.stem) if output else {}
    if as_json:
        emit([msgspec.json.encode(_facts(result, saved)), b"\n"])
    else:
        _print(result, str(path), saved)
    if result.stopped:
        reordering = result.stopped.reordering
        complain(
            *result.stopped.capture.calls.origin.stopped.splitlines(), *[f"only if {reordering}"] * bool(reordering)
        )
        return UNUSABLE
    return int(bool(result.errors))


def _facts(result: Exploration, saved: dict[Witness, Path]) -> dict[str, Any]:
    def schedule(witness: Witness) -> dict[str, Any]:
        lines = witness.capture.calls.rows.line
        calls = {"early": witness.early, "overtaken": witness.overtaken}
        ends = {key: {"event": call + 1, "line": int(lines[call])} for key, call in calls.items() if call != NONE}
        reordering = {"text": witness.reordering, **ends} if witness.reordering else None
        return {"reordering": reordering} | ({"capture": printable(str(saved[witness]))} if saved else {})

    facts = {
        "findings": [finding_facts(each.finding) | schedule(each.witness) for each in result.findings],
        "schedules": result.schedules,
        "complete": result.complete,
        "not_checked": sorted(result.given.meta.not_checked),
        "notes": [*result.given.calls.origin.notes, *result.notes],
    }
    if stopped := result.stopped:
        return facts | {"stopped": {"message": stopped.capture.calls.origin.stopped, **schedule(stopped)}}
    return facts


def _print(result: Exploration, name: str, saved: dict[Witness, Path]) -> None:
    origin = result.given.calls.origin
    for each in result.findings:
        reordering = each.witness.reordering
        when = f"it happens if {reordering}" if reordering else "it happens in the input's own schedule"
        say(*finding_lines(name, each.finding, origin.place), diagnostic(name, "note", when))
        if saved:
            say(diagnostic(name, "note", f"it is finding {each.index + 1} in {saved[each.witness]}"))
    notes = [*caveats(result.given), *result.notes]
    say(*(diagnostic(name, "note", note) for note in notes if note != origin.stopped))
    say(printable(f"{name}: {tally(each.finding for each in result.findings)} in {result.coverage}"))
