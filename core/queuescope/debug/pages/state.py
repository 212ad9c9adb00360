"""Queues, threads, fences and queries at the current step."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from queuescope.calls import vocabulary as v
from queuescope.capture.caching import recent_per_capture
from queuescope.capture.enums import WaitKind
from queuescope.capture.model import Capture
from queuescope.capture.words import duration_text, event_title
from queuescope.columns import NONE
from queuescope.debug.order import Moment
from queuescope.debug.pages.links import event_link, id_link, lane_link, object_link, some, wait_link
from queuescope.debug.pages.page import MOST_ROWS, Link, Page, Row, Styled, Table, Text, joined, note
from queuescope.debug.session import Session
from queuescope.debug.state.fences import FenceState, fence_count, fence_value, fences_at
from queuescope.debug.state.lanes import (
    QueueState,
    ThreadState,
    liveliest_queues,
    liveliest_threads,
    queues_at,
    threads_at,
)
from queuescope.debug.state.lives import queue_lanes
from queuescope.debug.state.queries import open_queries
from queuescope.text import counted, shorten

T = TypeVar("T")


def state_page(session: Session) -> Page:
    capture = session.capture
    where = "At the end of the run" if session.at_end else f"Step {session.step + 1:,} of {len(capture.steps):,}"
    page: Page = [note(f"{where}, {duration_text(session.time)}")]
    totals = {"queue": len(queue_lanes(capture)), "thread": len(capture.calls.threads), "fence": fence_count(capture)}

    def section(
        noun: str,
        columns: tuple[str, ...],
        at: Callable[[Capture, Moment], Sequence[T]],
        cells: Callable[[Session, T], Sequence[Text]],
    ) -> None:
        now, before = at(capture, session.moment), set(at(capture, session.previous))
        rows = [Row(cells(session, each), "" if each in before else "changed") for each in now[:MOST_ROWS]]
        if rows:
            page.append(Table(rows, (noun.capitalize(), *columns)))
        if (more := totals.get(noun, len(now)) - len(rows)) > 0:
            page.append(note(f"And {counted(more, f'other {noun}')}."))

    threads = liveliest_threads(capture, session.moment, MOST_ROWS)
    section("queue", ("Now", "Queued behind"), _queues, _queue)
    section("thread", ("Now",), partial(threads_at, lanes=threads), _thread)
    section("fence", ("Value", "Pending signals", "Waiters"), _fences, _fence)
    section("open query", ("On", "Since"), open_queries, _query)
    return page


def _liveliest_queues(capture: Capture, moment: Moment) -> list[QueueState]:
    return queues_at(capture, moment, liveliest_queues(capture, moment.time, moment.time, MOST_ROWS))


# A page compares two moments, of which the last page had one.
_queues = recent_per_capture(_liveliest_queues)
_fences = recent_per_capture(partial(fences_at, most=MOST_ROWS))


def _title_link(capture: Capture, event: int) -> Link:
    """A submission goes by its lists, since all submissions have the same title."""
    form = capture.form_of(event)
    submits = isinstance(form, v.ExecuteCommandLists) and capture.nodes.parent[capture.node_of(event)] == NONE
    lists = " + ".join(map(capture.calls.name, form.named()[:20])) if submits else ""
    return Link(shorten(lists or event_title(capture, event), 40), "event", event)


def _awaited(session: Session, row: int) -> Text:
    capture, waits = session.capture, session.capture.waits
    if int(waits.kind[row]) != WaitKind.FENCE:
        return wait_link(capture, row)
    name, now = capture.calls.name(waits.cause[row]), fence_value(capture, waits.cause[row], session.moment)
    return Link(f"{name} ≥ {waits.value[row]}, now {now}", "event", int(waits.event[row]))


def _queue(session: Session, queue: QueueState) -> Sequence[Text]:
    capture = session.capture
    now: list[Text] = []
    if queue.activity == "running":
        scope = int(capture.nodes.scope[capture.node_of(queue.event)])
        inside = () if scope == NONE else (" in ", _title_link(capture, capture.node_event(scope)))
        now.append(("running ", (id_link if inside else event_link)(capture, queue.event), inside))
    if queue.holds:
        now.append((Styled("held: ", "warning"), some((_awaited(session, r) for r in queue.holds), len(queue.holds))))
    queued = some([_title_link(capture, event) for event in queue.queued], queue.queued_count)
    return lane_link(capture, queue.lane), joined(now, "\n") or Styled("idle", "muted"), queued


def _thread(session: Session, thread: ThreadState) -> Sequence[Text]:
    capture = session.capture
    now: Text = Styled(thread.activity, "muted")
    if thread.activity == "blocked":
        now = Styled("blocked: ", "warning"), _awaited(session, thread.wait)
    elif thread.activity == "running":
        now = "running ", event_link(capture, thread.event)
    return lane_link(capture, thread.lane), now


def _fence(session: Session, fence: FenceState) -> Sequence[Text]:
    capture = session.capture
    signals, waits = capture.signals, capture.waits
    pending: list[Text] = [Link(str(signals.value[row]), "event", int(signals.event[row])) for row in fence.pending]
    waiters = (
        Link(f"{capture.lanes[waits.lane[row]].name} for {waits.value[row]}", "event", int(waits.event[row]))
        for row in fence.waiters
    )
    value = str(fence.value) if fence.event == NONE else Link(str(fence.value), "event", fence.event)
    return (
        object_link(capture, fence.fence),
        value,
        some(pending, fence.pending_count),
        some(waiters, len(fence.waiters)),
    )


def _query(session: Session, begin: int) -> Sequence[Text]:
    capture = session.capture
    form = capture.form_of(begin)
    assert isinstance(form, v.BeginQuery)
    on = "the GPU" if capture.node_of(begin) != NONE else object_link(capture, int(capture.calls.rows.on[begin]))
    return object_link(capture, form.query), on, id_link(capture, begin)
