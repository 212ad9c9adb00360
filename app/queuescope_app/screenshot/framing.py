"""Pointing a session at what a picture is about."""

import msgspec
import numpy as np

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.index import lane_queues
from queuescope.debug.lane_sets import Lanes
from queuescope.debug.pose import Pose
from queuescope.debug.session import Session
from queuescope_app.timeline.index import TimelineIndex, index_of
from queuescope_app.timeline.scene import Note
from queuescope_app.timeline.story import extent_of, story_of


def default_session(capture: Capture) -> Session:
    """On the worst finding, or on the whole run if there is none."""
    return finding_session(capture, capture.findings[0].first) if capture.findings else Session(capture)


def finding_session(capture: Capture, occurrence: int) -> Session:
    """Zoomed to a row of `Occurrences`, with only the lanes that have a part in it."""
    session, index = _still(capture), index_of(capture)
    finding = int(capture.occurrences.finding[occurrence])
    session.select_finding(finding, occurrence - capture.findings[finding].first)
    if notes := story_of(capture, occurrence).notes:
        session.view.show(*extent_of(index, notes))
        hidden = Lanes(index.lanes) - _involved(index, notes, occurrence, session.view.start, session.view.end)
        session.view.arrange(hidden, (), ())
    return session


def event_session(capture: Capture, event: int) -> Session:
    session = _still(capture)
    session.select(event)
    session.view.show(*extent_of(index_of(capture), (Note(event, ""),)))
    return session


def range_session(source: Session, start: int, end: int) -> Session:
    """The same lanes, selection and filter, over another range."""
    session = Pose.of(source).session_on(source.capture)
    session.view.unmark()
    session.view.show(start, end)
    return session


def renamed_session(source: Session, capture: Capture) -> Session:
    """The same view of the same run under other names, without the filter, whose text may hold the old ones."""
    session, view = Session(capture), source.view
    session.restore(msgspec.structs.replace(source.snapshot(), filter="", object=None))
    session.set_lane(source.lane)
    session.view.arrange(view.hidden, view.collapsed, view.pinned)
    return session


def _still(capture: Capture) -> Session:
    """Its playhead stays at the end, so that nothing is dimmed."""
    session = Session(capture)
    session.follow_selection = False
    return session


def _involved(index: TimelineIndex, notes: tuple[Note, ...], occurrence: int, start: int, end: int) -> set[int]:
    """The notes' own lanes, the threads that made their calls, the queues that they name, and those lanes' fences."""
    capture = index.capture
    calls, waits, signals = capture.calls, capture.waits, capture.signals
    lanes, objects = set(), {int(capture.occurrences.subject[occurrence])}
    for note in notes:
        call = capture.call_of(note.event)
        lanes.add(index.place_of(note.event, note.wait).lane)
        if capture.node_of(note.event) == NONE or len(notes) == 1:
            lanes.add(capture.lane_of(call))
        objects |= {int(calls.rows.on[call]), *capture.form_of(note.event).named()}
        if note.wait != NONE:
            objects.add(cause := int(waits.cause[note.wait]))
            first, stop = index.fences.get(cause, (0, 0))
            if stop - first > 1:
                lanes.add(capture.lane_of(signals.event[stop - 1]))
    objects.discard(NONE)
    lanes |= set(np.flatnonzero(np.isin(lane_queues(capture), [*objects])).tolist())
    if len({lane for lane in lanes if not index.is_thread(lane)}) and len(notes) > 1:
        # The order between two ends is made, or not made, by the fences that their queues signal.
        for row in index.signals.source[index.signals.between(start, end)][:200].tolist():
            if capture.lane_of(signals.event[row]) in lanes:
                objects.add(int(signals.fence[row]))
    return lanes | set([index.fence_lane(fence) for fence in index.fences if fence in objects][:4])
