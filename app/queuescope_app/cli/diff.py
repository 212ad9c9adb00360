"""`queuescope diff`."""

from pathlib import Path
from typing import Literal

import click
import msgspec

from queuescope.analysis.diff import diff
from queuescope.analysis.diff.facts import diff_facts
from queuescope.analysis.diff.words import ROWS_SHOWN, diff_lines
from queuescope.loading import Options
from queuescope_app.cli.options import json_option, load_input, loading_options
from queuescope_app.cli.paths import INPUT, OUTPUT
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import emit, printable, say

_COLOURS = {"  +": "green", "  -": "red"}


@click.command("diff")
@click.argument("before", metavar="A", type=INPUT)
@click.argument("after", metavar="B", type=INPUT)
@json_option
@click.option("--image", type=OUTPUT, metavar="OUT.png", help="Also draw the changes and the two timelines.")
@click.option("--theme", type=click.Choice(["light", "dark"], False), default="light", help="The image's theme.")
@click.option(
    "--rows",
    type=click.IntRange(min=1),
    metavar="N",
    default=ROWS_SHOWN,
    show_default=True,
    help="The most lists, holds and frames to print. JSON has all.",
)
@loading_options
def command(
    before: Path,
    after: Path,
    as_json: bool,
    image: Path | None,
    theme: Literal["light", "dark"],
    rows: int,
    options: Options,
) -> int:
    """Show what changed from one run to another.

    The exit status is 1 if B has an error that A does not, 0 if not, and 2 if an input cannot be read.
    """
    if image and image.suffix.lower() != ".png":
        raise click.BadParameter(f"{image.name} does not end in .png.", param_hint="'--image'")
    runs = load_input(before, options), load_input(after, options)
    with progress_bar() as progress:
        changes = diff(*runs, progress)
    if image:
        from queuescope_app.analysis.diff_view import save_picture

        save_picture(changes, (before.name, after.name), image, theme)
    if as_json:
        emit([msgspec.json.encode(diff_facts(changes)), b"\n"])
    else:
        say(*(click.style(printable(line), fg=_COLOURS.get(line[:3])) for line in diff_lines(changes, rows)))
    return int(any(finding.severity == "error" for finding in changes.came))
