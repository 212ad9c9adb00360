"""Where the time of a frame, or of the selected range, went."""

from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.capture.words import duration_text, time_basis
from queuescope.columns import NONE
from queuescope.debug.describe import lane_name
from queuescope.debug.pages.links import event_link, lane_link
from queuescope.debug.pages.page import MOST_ROWS, Heading, Link, Page, Row, Styled, Table, Text, joined, note
from queuescope.debug.session import Session
from queuescope.debug.state.lanes import liveliest_queues
from queuescope.debug.state.lives import queue_lanes
from queuescope.debug.timing import critical_path, frame_at, usage
from queuescope.text import counted


def frame_page(session: Session) -> Page:
    capture, frames = session.capture, session.capture.frames
    frame = frame_at(capture, session.time)
    if session.at_end and frame and frames.present[frame] == NONE:
        frame -= 1
    key, kept = (frame, session.view.marked), _last_page(capture)
    if key not in kept:
        kept.clear()
        kept[key] = _range(capture, *session.view.marked) if session.view.marked else _frame(capture, frame)
    return [*kept[key], note(f"{time_basis(capture)}.")]


@per_capture
def _last_page(_: Capture) -> dict[tuple[int, tuple[int, int] | None], Page]:
    return {}


def _range(capture: Capture, start: int, end: int) -> Page:
    return [
        Heading(f"Selected range: {duration_text(end - start)} from {duration_text(start)}"),
        *_usage(capture, start, end),
    ]


def _frame(capture: Capture, frame: int) -> Page:
    count, start, end = len(capture.frames), int(capture.frames.start[frame]), int(capture.frames.end[frame])
    moves = [Link(text, "frame", to) for text, to in (("previous", frame - 1), ("next", frame + 1)) if 0 <= to < count]
    presented = count - int(capture.frames.present[count - 1] == NONE)
    which = f"of {presented:,}" if frame < presented else "(no present)"
    page: Page = [Heading((f"Frame {frame + 1:,} {which}: {duration_text(end - start)} ", joined(moves, " · ")))]
    page += _usage(capture, start, end)
    rows = [
        Row(
            (lane_name(capture, each.lane), _share(each.end - each.start, end - start), event_link(capture, each.event))
        )
        for each in critical_path(capture, frame)
    ]
    return page + [Table(rows, ("Critical path", "For", "Until"))] * bool(rows)


def _usage(capture: Capture, start: int, end: int) -> Page:
    rows = [
        Row((lane_link(capture, each.lane), *(_share(ns, end - start) for ns in (each.busy, each.held, each.idle))))
        for each in usage(capture, start, end, liveliest_queues(capture, start, end, MOST_ROWS))
    ]
    page: Page = [Table(rows, ("Queue", "Busy", "Held", "Idle")) if rows else note("This run has no queue.")]
    more = len(queue_lanes(capture)) - len(rows)
    return page + [note(f"And {counted(more, 'other queue')}.")] * bool(more)


def _share(part: int, whole: int) -> Text:
    return (duration_text(part), Styled(f" {part / whole:.0%}", "muted")) if part and whole else Styled("–", "muted")
