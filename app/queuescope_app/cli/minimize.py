"""`queuescope minimize`."""

from pathlib import Path

import click

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.errors import InputError
from queuescope.loading import Options
from queuescope.output import replacing
from queuescope.text import counted
from queuescope_app.cli.findings import finding_lines
from queuescope_app.cli.options import input_argument, load_input, loading_options, output_option
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import printable, say

_MOST_LISTED = 60


@click.command("minimize")
@input_argument
@click.option("--rule", metavar="RULE", help="Keep the first finding of this rule.")
@click.option(
    "--finding",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="Keep this finding, counting from 1 as `check` lists them. The default is the first.",
)
@click.option(
    "--occurrence",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Keep the Nth time that it happened. The default is the first.",
)
@click.option(
    "--seconds", type=click.FloatRange(min=0), metavar="S", help="Stop after this long, and write the best so far."
)
@output_option("The call log to write.")
@loading_options
def command(
    path: Path,
    rule: str | None,
    number: int | None,
    occurrence: int,
    seconds: float | None,
    output: Path,
    options: Options,
) -> None:
    """Cut an input down to the few calls that show a finding."""
    from queuescope.analysis.minimize import minimize
    from queuescope.export.calls import write_calls

    if rule and number:
        raise click.UsageError("Give --rule or --finding, not both.")
    capture = load_input(path, options)
    finding = _choose(capture, path, rule, number)
    found = capture.findings[finding]
    if occurrence > found.count:
        raise InputError(f"there is no occurrence {occurrence:,}: that finding has {found.count:,}")
    with progress_bar() as progress:
        result = minimize(capture, finding, occurrence - 1, seconds=seconds, limits=options.limits, progress=progress)
    small, original = result.capture, capture.calls
    with replacing(output) as stream:
        write_calls(small.calls, stream)
    if len(small.calls) <= _MOST_LISTED:
        places = [f"{original.origin.place} {line}" for line in original.rows.line[result.source].tolist()]
        width = max(map(len, places))
        say(*(printable(f"{place:<{width}}  {text}") for place, text in zip(places, result.listing(), strict=True)))
    say(*finding_lines(str(output), small.findings[result.finding]))
    short = capture.occurrences.short_wait[found.first : found.first + found.count] != NONE
    if short.any() and not short[occurrence - 1]:
        say(f"No wait fell short that time. For a time when one did, add --occurrence {short.argmax() + 1}.")
    early = "" if result.complete else "; time ran out, so more may be removable"
    say(printable(f"Wrote {output}: {len(small.calls):,} of {counted(len(original), 'call')}{early}"))


def _choose(capture: Capture, path: Path, rule: str | None, number: int | None) -> int:
    rules = [finding.rule for finding in capture.findings]
    if not rules:
        raise InputError(f"{path} has no findings, so there is nothing to minimize")
    if rule:
        if rule.lower() not in rules:
            raise InputError(f"{path} has no {rule} finding; it has {', '.join(dict.fromkeys(rules))}")
        return rules.index(rule.lower())
    if number and number > len(rules):
        raise InputError(f"there is no finding {number:,}: {path} has {len(rules):,}")
    return (number or 1) - 1
