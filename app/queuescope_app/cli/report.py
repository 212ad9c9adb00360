"""`queuescope report`."""

from pathlib import Path

import click

from queuescope.loading import Options
from queuescope_app.cli.options import (
    anonymize_option,
    frames_option,
    input_argument,
    load_input,
    loading_options,
    output_option,
)
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import printable, say


@click.command("report")
@input_argument
@output_option("A folder, or a file ending in .zip.")
@frames_option
@anonymize_option
@loading_options
def command(path: Path, output: Path, frames: tuple[int, int | None] | None, anonymize: bool, options: Options) -> None:
    """Write a report for a bug tracker.

    It holds Markdown to paste, one HTML page, a picture of each finding, and the compressed capture.
    """
    from queuescope_app.report.writer import write_report

    capture = load_input(path, options)
    with progress_bar() as progress:
        write_report(
            capture, output, frames=frames, anonymize=anonymize, source=path, limits=options.limits, progress=progress
        )
    say(printable(f"Wrote {output}"))
