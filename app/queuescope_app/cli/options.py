"""The arguments and options that commands share."""

import gc
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from queuescope.calls.settings import Platform
from queuescope.capture.model import Capture
from queuescope.limits import DEFAULT_LIMITS, Limits
from queuescope.loading import Options, load
from queuescope.readers import SCENARIO
from queuescope.sim.cost import CostModel
from queuescope_app.cli.group import fail_when_done
from queuescope_app.cli.paths import INPUT, OUTPUT
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import complain

_LARGE = 10_000
"""In calls."""

Callback = Callable[..., Any]

_LIMIT_HELP = {
    "max_calls": "The most calls, or commands once bundles and merges are expanded.",
    "max_depth": "The deepest nesting of markers, bundles and merged lists.",
    "max_line_bytes": "The longest line of a call log.",
    "max_scenario_calls": "The most calls that a scenario makes before it is stopped.",
}


def _month(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", value):
        raise click.BadParameter(f"{value!r} is not a year and a month, such as 2024-03.")
    return value


def _frames(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int | None] | None:
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", value if ":" in value else f"{value}:{value}")
    if match and value:
        first, last = int(match[1] or 1), int(match[2]) if match[2] else None
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise click.BadParameter(f"{value!r} is not a range of frames, counted from 1, such as 3:5, 3: or 4.")


_LOADING = (
    click.option("--platform", type=click.Choice(get_args(Platform), False), help="Override the input's platform."),
    click.option("--gdk", metavar="YYYY-MM", callback=_month, help="Override the input's GDK edition."),
    click.option("--pix-capture/--no-pix-capture", default=None, help="Override whether PIX is capturing."),
    click.option("--cost-model", type=INPUT, metavar="TOML", help="Durations to use over the default ones."),
    *(
        click.option(
            f"--{limit.name.replace('_', '-')}",
            type=click.IntRange(min=1),
            metavar="N",
            default=getattr(DEFAULT_LIMITS, limit.name),
            show_default=True,
            help=_LIMIT_HELP[limit.name],
        )
        for limit in fields(Limits)
    ),
)

input_argument = click.argument("path", metavar="INPUT", type=INPUT)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
frames_option = click.option(
    "--frames", metavar="A:B", callback=_frames, help="Keep only frames A to B. Frames count from 1."
)
anonymize_option = click.option("--anonymize", is_flag=True, help="Replace object, marker, thread and file names.")


def output_option(help: str) -> Callable[[Callback], Callback]:
    """A required `-o`, passed as `output`."""
    return click.option("-o", "--output", type=OUTPUT, required=True, help=help)


def loading_options(callback: Callback) -> Callback:
    """The options that say how to load an input, passed as one `options`. Put it directly above the function."""

    @wraps(callback)
    def gathered(
        platform: Platform | None, gdk: str | None, pix_capture: bool | None, cost_model: Path | None, **others: Any
    ) -> Any:
        limits = Limits(**{limit.name: others.pop(limit.name) for limit in fields(Limits)})
        cost = CostModel.load(cost_model) if cost_model else None
        options = Options(platform=platform, gdk=gdk, pix_capture=pix_capture, cost=cost, limits=limits)
        return callback(options=options, **others)

    for option in reversed(_LOADING):
        option(gathered)
    return gathered


def load_input(path: Path, options: Options) -> Capture:
    """Load with a progress bar. What a scenario prints goes to standard error, clear of the command's own output."""
    with progress_bar("Reading") as progress, redirect_stdout(sys.stderr):
        capture = load(path, options, progress)
    if len(capture.calls) > _LARGE:
        gc.freeze()  # It lasts as long as the command, and searching it for garbage would take a fifth of the time.
    if capture.calls.origin.stopped and path.suffix.lower() in SCENARIO.suffixes:
        complain(*capture.calls.origin.stopped.splitlines())
        fail_when_done()
    return capture
