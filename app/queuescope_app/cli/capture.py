"""`queuescope capture`."""

from pathlib import Path

import click

from queuescope.capture.file import save
from queuescope.export.caveats import tally
from queuescope.export.sharing import for_sharing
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


@click.command("capture")
@input_argument
@output_option("The capture to write, OUT.qscope.")
@click.option("--compress", is_flag=True, help="Make it smaller, and a little slower to open.")
@frames_option
@anonymize_option
@loading_options
def command(
    path: Path, output: Path, compress: bool, frames: tuple[int, int | None] | None, anonymize: bool, options: Options
) -> None:
    """Simulate an input and save it as a capture."""
    capture = load_input(path, options)
    with progress_bar() as progress:
        capture = for_sharing(capture, frames=frames, anonymize=anonymize, limits=options.limits, progress=progress)
        save(capture, output, compress=compress, progress=progress)
    say(printable(f"Wrote {output}: {tally(capture.findings)}"))
    if frames:
        say(*(printable(note) for note in capture.calls.origin.notes if note != capture.calls.origin.stopped))
