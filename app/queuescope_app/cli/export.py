"""`queuescope export`."""

from pathlib import Path

import click

from queuescope.loading import Options, load_calls
from queuescope.output import replacing
from queuescope.readers import SCENARIO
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


@click.command("export")
@input_argument
@click.option(
    "--to",
    type=click.Choice(("perfetto", "calls", "csv"), case_sensitive=False),
    required=True,
    help="Chrome trace JSON for Perfetto, a call log, or a table of what the GPU ran.",
)
@output_option("The file to write.")
@frames_option
@anonymize_option
@loading_options
def command(
    path: Path, to: str, output: Path, frames: tuple[int, int | None] | None, anonymize: bool, options: Options
) -> None:
    """Write an input in another tool's format."""
    from queuescope.export.calls import write_calls
    from queuescope.export.perfetto import write_perfetto
    from queuescope.export.sharing import for_sharing
    from queuescope.export.table import write_csv

    if to == "calls" and not (frames or anonymize or path.suffix.lower() in SCENARIO.suffixes):
        with progress_bar() as progress:
            calls = load_calls(path, options, progress)
    else:
        capture = load_input(path, options)
        with progress_bar() as progress:
            capture = for_sharing(capture, frames=frames, anonymize=anonymize, limits=options.limits, progress=progress)
        calls = capture.calls
    with progress_bar("Writing") as progress, replacing(output) as stream:
        if to == "calls":
            write_calls(calls, stream, progress)
        else:
            (write_perfetto if to == "perfetto" else write_csv)(capture, stream, progress)
    say(printable(f"Wrote {output}"), *(printable(x) for x in calls.origin.notes if x != calls.origin.stopped))
