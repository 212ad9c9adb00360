"""`queuescope screenshot`."""

import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from queuescope.capture.meta import Bookmark
from queuescope.capture.model import Capture
from queuescope.loading import Options
from queuescope.text import counted
from queuescope_app.cli.options import anonymize_option, input_argument, load_input, loading_options, output_option
from queuescope_app.cli.progress import progress_bar
from queuescope_app.cli.terminal import printable, say
from queuescope_app.screenshot.request import DEFAULT_WIDTH, Picture, Subject, format_of, pixel_size

if TYPE_CHECKING:
    from queuescope.debug.session import Session

Range = tuple[int, int | None]

_UNITS = {"": 1, "ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": 10**9}
_TIME = rf"\s*(?:([0-9]{{1,19}}(?:\.[0-9]{{1,9}})?)\s*({'|'.join(_UNITS)}))?\s*"


def _range(ctx: click.Context, param: click.Parameter, value: str | None) -> Range | None:
    if value is None:
        return None
    if match := re.fullmatch(f"{_TIME}:{_TIME}", ":" if value.lower() == "all" else value.lower()):
        # "1:2ms" means 1 ms to 2 ms.
        start = int(Decimal(match[1] or 0) * _UNITS[match[2] or match[4] or ""])
        end = int(Decimal(match[3]) * _UNITS[match[4]]) if match[3] else None
        if end is None or end > start:
            return start, end
    raise click.BadParameter(f"{value!r} is neither 'all' nor a range of time, such as 1200:5600 (ns) or 1.5ms:4ms.")


def _size(ctx: click.Context, param: click.Parameter, value: str) -> tuple[int, int | None]:
    if match := re.fullmatch(r"([0-9]{1,9})(?:[x×]([0-9]{1,9}))?", value.lower()):
        return int(match[1]), int(match[2]) if match[2] else None
    raise click.BadParameter(f"{value!r} is not a size, such as 1920x1080, or a width alone.")


def _callouts(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[tuple[int, str]]:
    matches = [re.fullmatch(r"#?([0-9]{1,18}):(.*)", value, re.DOTALL) for value in values]
    if None in matches:
        raise click.BadParameter(
            f"{values[matches.index(None)]!r} is not an event id and a text, such as '42:too late'."
        )
    return [(int(match[1]), match[2].strip()) for match in matches if match]


@click.command("screenshot", short_help="Save a picture, with no need of a display.")
@input_argument
@output_option("The picture to write: OUT.png, OUT.svg or OUT.pdf.")
@click.option("--finding", type=int, metavar="N", help="Frame the Nth finding that `check` prints.")
@click.option("--event", type=int, metavar="N", help="Frame this event.")
@click.option(
    "--range", "times", metavar="START:END", callback=_range, help="Show these times (ns, us, ms, s), or `all`."
)
@click.option(
    "--size",
    metavar="WxH",
    default=str(DEFAULT_WIDTH),
    callback=_size,
    help=f"[default: {DEFAULT_WIDTH} wide, as tall as needed]",
)
@click.option("--scale", type=float, default=Picture.scale, show_default=True, help="A PNG's pixels per unit of size.")
@click.option("--theme", type=click.Choice(["light", "dark"], False), default=Picture.theme, show_default=True)
@click.option("--window", is_flag=True, help="Show the whole window.")
@click.option("--tree", is_flag=True, help="Show the event tree.")
@click.option("--cycle", is_flag=True, help="Show a deadlock's wait cycle.")
@click.option(
    "--callout", "callouts", metavar="N:TEXT", multiple=True, callback=_callouts, help="Label event N. Repeatable."
)
@anonymize_option
@loading_options
def command(
    path: Path,
    output: Path,
    finding: int | None,
    event: int | None,
    times: Range | None,
    size: tuple[int, int | None],
    scale: float,
    theme: str,
    window: bool,
    tree: bool,
    cycle: bool,
    callouts: list[tuple[int, str]],
    anonymize: bool,
    options: Options,
) -> None:
    """Save a picture of the worst finding, or of the whole run if there is none. It needs no display."""
    if window + tree + cycle > 1:
        raise click.UsageError("Give only one of --window, --tree and --cycle.")
    if (finding is not None) + (event is not None) + cycle > 1:
        raise click.UsageError("Give only one of --finding, --event and --cycle.")
    if callouts and (window or tree or cycle):
        raise click.UsageError("Only a picture of the timeline can have a --callout.")
    subject: Subject = "window" if window else "tree" if tree else "cycle" if cycle else "timeline"
    picture = Picture(subject, *size, scale, theme)
    if format_of(output) == "png":
        pixel_size(picture.width, picture.height or 1, scale)

    capture = load_input(path, options)
    if anonymize:
        from queuescope.export.sharing import for_sharing

        with progress_bar() as progress:
            capture = for_sharing(capture, anonymize=True, limits=options.limits, progress=progress)

    from queuescope_app.screenshot.files import save_picture
    from queuescope_app.timeline.story import deadlock_of

    if cycle and (finding := deadlock_of(capture) + 1) == 0:
        raise click.UsageError("There is no wait cycle to draw: this run has no deadlock.")
    session = _session(capture, finding, event, times)
    marks = [Bookmark(_event(capture, number, "--callout"), text) for number, text in callouts]
    _include(session, marks, may_widen=times is None)
    saved = [mark for mark in capture.bookmarks if mark.note]
    if window:
        from queuescope_app.window.unseen import unseen_window

        session.view.show_all_lanes()
        with unseen_window(session, picture) as widget:
            save_picture(session, picture, output, widget)
    else:
        with progress_bar("Drawing"):
            save_picture(session, replace(picture, callouts=(*saved, *marks)), output)
    say(printable(f"Wrote {output}"))


def _session(capture: Capture, finding: int | None, event: int | None, times: Range | None) -> "Session":
    from queuescope.debug.session import Session
    from queuescope_app.screenshot import framing

    if finding is not None:
        if not 1 <= finding <= len(capture.findings):
            count = counted(len(capture.findings), "finding")
            raise click.BadParameter(f"there is no finding {finding}: the input has {count}.", param_hint="--finding")
        session = framing.finding_session(capture, capture.findings[finding - 1].first)
    elif event is not None:
        session = framing.event_session(capture, _event(capture, event, "--event"))
    else:
        session = Session(capture) if times else framing.default_session(capture)
    if times:
        if times[0] >= session.view.extent:
            raise click.BadParameter(f"the run ends at {capture.meta.duration} ns.", param_hint="--range")
        session.view.show(times[0], min(times[1] or session.view.extent, session.view.extent))
    return session


def _event(capture: Capture, number: int, option: str) -> int:
    from queuescope.debug.session import Session

    finder = Session(capture)
    finder.follow_selection = False
    if not finder.go_to(number):
        count = counted(len(capture.calls), "event")
        raise click.BadParameter(f"there is no event {number}: the input has {count}.", param_hint=option)
    return finder.selected


def _include(session: "Session", callouts: list[Bookmark], *, may_widen: bool) -> None:
    """See that every callout that was asked for is in the picture."""
    from queuescope_app.timeline.index import index_of

    view, index = session.view, index_of(session.capture)
    for mark in callouts:
        place = index.place(mark.event)
        if place.end < view.start or place.start > view.end:
            if not may_widen:
                number = session.capture.call_of(mark.event) + 1
                raise click.BadParameter(f"event {number} is outside the --range.", param_hint="--callout")
            view.show(min(view.start, place.start), max(view.end, place.end))
