"""`queuescope events`."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path

import click

from queuescope.capture.enums import Status
from queuescope.capture.model import Capture
from queuescope.capture.words import time_basis
from queuescope.columns import NONE
from queuescope.export.bulk import batches
from queuescope.export.events import executed, scope_paths, write_events
from queuescope.loading import Options
from queuescope.progress import Progress, silent
from queuescope_app.cli.options import input_argument, json_option, load_input, loading_options
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import binary_output, emit, output_is_file, printable


@click.command("events")
@input_argument
@json_option
@loading_options
def command(path: Path, as_json: bool, options: Options) -> None:
    """List what the GPU ran, each queue's commands in its order."""
    capture = load_input(path, options)
    # A bar would be drawn across rows that reach the terminal, through a pager too.
    with progress_bar("Writing") if output_is_file() else nullcontext(silent) as progress:
        if as_json:
            with binary_output() as stream:
                write_events(capture, stream, progress)
        else:
            emit(text.encode("utf-8") for text in _table(capture, progress))


def _table(capture: Capture, progress: Progress) -> Iterator[str]:
    nodes, strings, ran = capture.nodes, capture.calls.strings, executed(capture)
    if not len(ran):
        yield "The GPU ran no command.\n"
        return
    queues = [printable(lane.name) for lane in capture.lanes]
    width = min(24, max([len("queue"), *(len(lane.name) for lane in capture.lanes if lane.queue != NONE)]))
    path_of, paths = scope_paths(capture)

    @cache
    def inside(path: int) -> str:
        return "".join(f"{printable(name)} > " for name in paths[path])

    @cache
    def title(form: int, name: int, status: int) -> str:
        call, shown = capture.calls.forms[form].call, strings[name]
        text = call if shown == call else f'{call} "{shown}"'
        return printable(text if status == Status.RAN else f"{text} ({Status(status).text})")

    yield f"{time_basis(capture)}.\n{'queue':{width}} {'event':>9} {'start, µs':>14} {'took, µs':>10}  command\n"
    columns = nodes.lane, nodes.call, nodes.start, nodes.end, path_of, nodes.form, nodes.name, nodes.status
    for batch in batches(ran, progress):
        rows = zip(*(column[batch].tolist() for column in columns), strict=True)
        yield "".join(
            f"{queues[lane]:{width}} {call + 1:9} {start / 1000:14.3f} {(end - start) / 1000:10.3f}  "
            f"{inside(path)}{title(form, name, status)}\n"
            for lane, call, start, end, path, form, name, status in rows
        )
