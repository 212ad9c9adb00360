"""`queuescope fix`."""

from pathlib import Path

import click

from queuescope.export.caveats import tally
from queuescope.loading import Options
from queuescope.output import replacing
from queuescope.text import counted
from queuescope_app.cli.findings import finding_lines
from queuescope_app.cli.options import input_argument, load_input, loading_options, output_option
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import printable, say


@click.command("fix")
@input_argument
@output_option("The call log to write.")
@loading_options
def command(path: Path, output: Path, options: Options) -> int:
    """Find repairs, verify them by simulation, and write the repaired log.

    Exits with 0 only if no error is left. The lines that it prints are those of INPUT.
    """
    from queuescope.analysis.fix import fix_all, why_unrepaired
    from queuescope.export.calls import write_calls

    capture = load_input(path, options)
    with progress_bar() as progress:
        fixed = fix_all(capture, limits=options.limits, progress=progress)
        with replacing(output) as stream:
            write_calls(fixed.capture.calls, stream, progress)
    place = capture.calls.origin.place
    for repair in fixed.repairs:
        say(*finding_lines(str(path), repair.finding, place))
        say(f"  {click.style('Repair:', fg='green', bold=True)} {repair.title}.")
        for step in repair.steps:
            say(printable(f"    {step.text}:"), *(printable(f"        {line}") for line in step.code))
        say(f"  Verified: {repair.evidence}.", f"  Simulated cost: {repair.cost.text}.")
    for index, finding in enumerate(fixed.capture.findings):
        if finding.severity != "hint":
            why = "not tried, since many others of its rule had none" if index in fixed.untried else ""
            why = why or why_unrepaired(finding.rule)
            say(*finding_lines(str(path), finding, place), f"  No verified repair: {why}.")
    say(printable(f"Wrote {output}: {counted(len(fixed.repairs), 'repair')}; {tally(fixed.capture.findings)} left"))
    return int(bool(fixed.capture.errors))
