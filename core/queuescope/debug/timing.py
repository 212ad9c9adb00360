"""Where the time went: each queue's share of work, holds and idleness, and the critical path."""

from dataclasses import dataclass

import numpy as np

from queuescope.arrays import prefix_sums
from queuescope.capture.bulk import spans_of_events
from queuescope.capture.caching import per_capture, per_key
from queuescope.capture.enums import NodeKind, Status, WaitKind
from queuescope.capture.model import Capture
from queuescope.capture.tables import Nodes
from queuescope.columns import NONE, Ints
from queuescope.debug.index import real_waits
from queuescope.debug.order import NEVER, lane_node_bounds, lane_nodes
from queuescope.debug.state.lanes import backlog_of, liveliest_queues
from queuescope.debug.state.lives import queue_lanes
from queuescope.debug.why import WaitEnds, lane_waits

_LONGEST_PATH = 40
_MOST_QUEUES = 256
_MOST_PREPARED = 4000
_CHUNK = 2**17
"""Nodes looked at in one go, which bounds the memory that takes."""


@dataclass(frozen=True)
class Usage:
    """In ns. The three add up to the range. Work done during an open-list hold counts as busy."""

    lane: int
    busy: int
    held: int
    idle: int


@dataclass(frozen=True)
class Stretch:
    """A part of the critical path: one lane works from `start` until `event` lets the next stretch begin."""

    lane: int
    start: int
    end: int
    event: int


def frame_at(capture: Capture, time: int) -> int:
    """The frame, from 0, whose time it is."""
    return min(int(np.searchsorted(capture.frames.end, time, "right")), len(capture.frames) - 1)


def usage(capture: Capture, start: int, end: int, lanes: Ints | None = None) -> list[Usage]:
    """Of these queues, or all."""
    found = []
    for lane in queue_lanes(capture) if lanes is None else lanes.tolist():
        busy, occupied = (cover.by(end) - cover.by(start) for cover in _covers(capture, lane))
        found.append(Usage(lane, busy, occupied - busy, end - start - occupied))
    return found


def critical_path(capture: Capture, frame: int) -> list[Stretch]:
    """What the frame's present had to wait for, back to the frame's start; in time order."""
    first, time = int(capture.frames.start[frame]), int(capture.frames.end[frame])
    event = int(capture.frames.present[frame])
    if event == NONE or capture.span_of(event)[0] == NONE:
        event = _last_to_end(capture, time)
    path: list[Stretch] = []
    while event != NONE and time > first and len(path) < _LONGEST_PATH:
        lane = capture.lane_of(event)
        began, cause = _last_stall(capture, lane, first, time, event)
        path.append(Stretch(lane, began, time, event))
        time, event = began, cause
    return path[::-1]


def prepare_queues(capture: Capture) -> None:
    """Build the look-ups of the longest queues. Any other takes next to no time when it is first asked about."""
    first, stop = lane_node_bounds(capture)
    for lane in np.flatnonzero(stop - first > len(capture.nodes) // _MOST_PREPARED).tolist():
        _covers(capture, lane)
        _starved(capture, lane)


def _last_to_end(capture: Capture, time: int) -> int:
    """Of the latest step, and what each queue began last, the event that ends last."""
    step = int(np.searchsorted(capture.steps.time, time, "right"))
    events = [int(event) for event in capture.steps.event[max(step - 1, 0) : step]]
    for lane in liveliest_queues(capture, time, time, _MOST_QUEUES).tolist():
        nodes, starts, _ = _top_spans(capture, lane)
        events += [capture.node_event(node) for node in nodes[: np.searchsorted(starts, time, "right")][-1:]]
    return max(events, key=lambda event: capture.span_of(event)[1], default=NONE)


def _last_stall(capture: Capture, lane: int, first: int, time: int, event: int) -> tuple[int, int]:
    """When, on its way to `event`, a lane last got going again, and the event that let it."""
    waits, by = capture.waits, min(time, capture.span_of(event)[0])
    rows = _stalls(capture).between(lane, first, by)
    found = (int(waits.end[rows[-1]]), int(waits.releaser[rows[-1]])) if len(rows) else (first, NONE)
    if lane in queue_lanes(capture):
        nodes, starts = _starved(capture, lane)
        at = int(np.searchsorted(starts, by, "right")) - 1
        if at >= 0 and starts[at] > found[0]:
            return int(starts[at]), int(capture.nodes.call[nodes[at]])
    return found


@per_capture
def _stalls(capture: Capture) -> WaitEnds:
    """An open list stalls its queue only if the queue had got to it by the time that it was closed."""
    waits, rows = capture.waits, real_waits(capture)
    stalls = waits.kind[rows] != WaitKind.OPEN_LIST
    holds = rows[~stalls]
    began = spans_of_events(capture, waits.event[holds])[0]
    stalls[~stalls] = (began > NONE) & (began < waits.end[holds])
    return WaitEnds(waits, rows[stalls])


@per_key
def _top_spans(capture: Capture, lane: int) -> tuple[Ints, Ints, Ints]:
    """A queue's top-level nodes that began, with their starts and ends."""
    backlog = backlog_of(capture, lane)
    nodes = backlog.nodes[backlog.begun != NEVER]
    return nodes, capture.nodes.start[nodes], capture.nodes.end[nodes]


@per_key
def _starved(capture: Capture, lane: int) -> tuple[Ints, Ints]:
    """The top-level nodes before which a queue had nothing to do, with their starts."""
    nodes, starts, ends = _top_spans(capture, lane)
    late = starts > np.append(NONE, ends)[:-1]
    return nodes[late], starts[late]


class _Cover:
    """The union of some ranges of time."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        order = np.argsort(starts, kind="stable")
        self._starts, ends = _joined(starts[order], np.maximum.accumulate(ends[order]))
        self._sums = prefix_sums(ends - self._starts)

    def by(self, time: int) -> int:
        """How much of it lies before that time."""
        begun = int(self._starts.searchsorted(time, "right"))
        return int(min(self._sums[begun], self._sums[begun - 1] + time - self._starts[begun - 1])) if begun else 0


@per_key
def _covers(capture: Capture, lane: int) -> tuple[_Cover, _Cover]:
    """When a queue runs commands, and when it does that or is held."""
    waits, nodes, holds = capture.waits, lane_nodes(capture, lane), lane_waits(capture, lane)
    chunks = (slice(at, min(at + _CHUNK, nodes.stop)) for at in range(nodes.start, nodes.stop + 1, _CHUNK))
    starts, ends = map(np.concatenate, zip(*(_busy(capture.nodes, rows) for rows in chunks), strict=True))
    return _Cover(starts, ends), _Cover(np.append(starts, waits.start[holds]), np.append(ends, waits.end[holds]))


def _busy(table: Nodes, rows: slice) -> tuple[Ints, Ints]:
    kind, ran = table.kind[rows], table.status[rows] <= int(Status.UNFINISHED)
    works = ran & (kind > int(NodeKind.MARKER)) & (kind != int(NodeKind.WAIT))
    return _joined(table.start[rows][works], table.end[rows][works])


def _joined(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Sorted ranges, with those that touch made one."""
    gaps = np.flatnonzero(starts[1:] > ends[:-1])
    return np.concatenate((starts[:1], starts[gaps + 1])), np.concatenate((ends[gaps], ends[-1:]))
