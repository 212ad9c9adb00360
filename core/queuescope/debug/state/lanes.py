"""What each queue and thread is doing."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from queuescope.arrays import first_failing, longs, pick, prefix_sums, stable_order, unique
from queuescope.capture.caching import per_capture, per_key
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.file.spill import spill_of
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.capture.tables import Cpu, Nodes
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.order import END, Moment, first_where, lane_nodes, steps_of
from queuescope.debug.state.lives import lanes_in_use, queue_lanes, thread_lanes
from queuescope.debug.state.waiting import blocking_waits_at, lane_waits_at

_QUEUED_SHOWN = 3
_THREADS_TRIED = 1024
"""Of those in use, how many are looked at to find some that are running."""
_BLOCK = 1024

ThreadActivity = Literal["blocked", "running", "not started", "idle", "finished"]
_ACTIVITIES: tuple[ThreadActivity, ...] = get_args(ThreadActivity)
_BLOCKED, _RUNNING, _NOT_STARTED, _IDLE, _FINISHED = range(len(_ACTIVITIES))


@dataclass(frozen=True)
class QueueState:
    lane: int
    activity: Literal["running", "held", "idle"]
    event: int
    """The innermost node that it is in, or NONE."""
    holds: tuple[int, ...]
    """Rows of `Waits`. A queue runs the commands of an open list while that list holds it."""
    queued: tuple[int, ...]
    """The first few events that it has been given and has yet to begin."""
    queued_count: int


@dataclass(frozen=True)
class ThreadState:
    lane: int
    activity: ThreadActivity
    event: int
    """Its latest call, or NONE."""
    wait: int
    """A row of `Waits`, or NONE."""


@dataclass(frozen=True)
class Backlog:
    """All that one queue was given, in its order: the top-level nodes that were not rejected."""

    nodes: Ints
    begun: Ints
    """The step at which each begins."""
    given: Ints
    """The step of each one's call."""
    none_given_before: Ints
    """The least of `given` from each on."""


@per_key
def backlog_of(capture: Capture, lane: int) -> Backlog:
    table, rows = capture.nodes, lane_nodes(capture, lane)
    nodes = rows.start + np.flatnonzero(table.parent[rows.start : rows.stop] == NONE)
    status = table.status[nodes]
    nodes = nodes[(status <= int(Status.UNFINISHED)) | (status == int(Status.NEVER_REACHED))]
    given = steps_of(capture, table.call[nodes])
    begun = steps_of(capture, nodes + len(capture.calls))
    return Backlog(nodes, begun, given, np.minimum.accumulate(given[::-1])[::-1].copy())


def queues_at(capture: Capture, moment: Moment, lanes: Ints | None = None) -> list[QueueState]:
    """Those of these lanes, or all."""
    lanes = longs(queue_lanes(capture)) if lanes is None else lanes
    waiting, found = lane_waits_at(capture, moment, lanes), []
    waiting_lanes = capture.waits.lane[waiting]
    for lane in lanes.tolist():
        backlog = backlog_of(capture, lane)
        begun = int(backlog.begun.searchsorted(moment.step, "right"))
        stop = int(backlog.none_given_before.searchsorted(moment.step, "right"))
        queued = begun + np.flatnonzero(backlog.given[begun:stop] <= moment.step)
        node = _innermost(capture, int(backlog.nodes[begun - 1]), moment) if begun else NONE
        holds = tuple(waiting[waiting_lanes == lane].tolist())
        kind = NONE if node == NONE else int(capture.nodes.kind[node])
        working = kind > NodeKind.MARKER and kind != NodeKind.WAIT
        found.append(
            QueueState(
                lane,
                "held" if holds and not working else "idle" if node == NONE else "running",
                NONE if node == NONE else capture.node_event(node),
                holds,
                tuple(map(capture.node_event, backlog.nodes[queued[:_QUEUED_SHOWN]])),
                len(queued),
            )
        )
    return found


def threads_at(capture: Capture, moment: Moment, lanes: Ints | None = None) -> list[ThreadState]:
    """Those of these lanes, or all."""
    lanes = np.arange(len(capture.calls.threads)) if lanes is None else lanes
    columns = (column.tolist() for column in (lanes, *_thread_columns(capture, moment, lanes)))
    return [ThreadState(lane, _ACTIVITIES[code], event, wait) for lane, code, event, wait in zip(*columns, strict=True)]


def liveliest_threads(capture: Capture, moment: Moment, most: int) -> Ints:
    """Their lanes. If there are too many, the blocked come first, and then the running."""
    threads = thread_lanes(capture)
    if len(threads) <= most:
        return longs(threads)
    blocked = capture.waits.lane[blocking_waits_at(capture, moment, most)]
    lanes: Ints = blocked[blocked < len(threads)]
    if len(lanes) == most:
        return lanes
    used = lanes_in_use(capture, threads, moment.time, moment.time, most)
    lanes = unique(np.append(lanes, used[:_THREADS_TRIED]))
    activity = np.minimum(_thread_columns(capture, moment, lanes)[0], _NOT_STARTED)
    return lanes[np.argsort(activity.astype(np.uint8), kind="stable")[:most]]


def liveliest_queues(capture: Capture, start: int, end: int, most: int) -> Ints:
    """Their lanes. If there are too many, the first of those that are in use at that time."""
    return lanes_in_use(capture, queue_lanes(capture), start, end, most)[:most]


def _thread_columns(capture: Capture, moment: Moment, lanes: Ints) -> tuple[Ints, Ints, Ints]:
    """Per thread, its activity's number, its event and its wait."""
    calls, bounds = _calls_by_thread(capture)
    first, stop, steps = bounds[lanes], bounds[lanes + 1], capture.places.step.view(np.uint32)
    # Seen as unsigned, NONE is later than any step.
    made = first_failing(first, stop, lambda rows: steps[calls[rows]] <= moment.step)
    event = pick(calls, np.where(made > first, made - 1, NONE))
    activity = np.where(made > first, _RUNNING, _NOT_STARTED)
    over, begun = made == stop, event[made > first]
    over[made > first] &= ~_under_way(capture.cpu, begun, steps[begun], moment)
    activity[over] = _FINISHED

    waiting = lane_waits_at(capture, moment, lanes)
    by_lane = dict(zip(capture.waits.lane[waiting].tolist(), waiting.tolist(), strict=True))
    wait = longs(by_lane.get(lane, NONE) for lane in lanes.tolist())
    blocked = wait != NONE
    activity[blocked] = np.where(are_idle(capture, wait[blocked]), _IDLE, _BLOCKED)
    event[blocked] = capture.waits.event[wait[blocked]]
    return activity, event, wait


@per_capture
def _calls_by_thread(capture: Capture) -> tuple[Ints, Ints]:
    """The calls, sorted by thread, and where each thread's begin."""
    threads, count = capture.calls.rows.thread, len(capture.calls.threads)
    order = spill_of(capture).keep(stable_order(threads).astype(np.int32))
    return order, prefix_sums(np.bincount(threads, minlength=count))


def _under_way(table: Cpu | Nodes, rows: Ints | int, steps: Ints, moment: Moment) -> Mask:
    """Which of some calls or nodes, which began at these steps, are not yet over."""
    lasting = (moment.step != END) & ((table.end[rows] > moment.time) | (steps == moment.step))
    found: Mask = lasting | (table.status[rows] == int(Status.UNFINISHED))
    return found


def last_begun(capture: Capture, first: int, stop: int, moment: Moment) -> int:
    """The last of these nodes that has begun, or NONE."""
    steps, earliest = _node_steps(capture), earliest_steps(capture)

    def search(values: Ints, start: int, end: int) -> int:
        return first_where(start, end, lambda rows: values[rows] <= moment.step, backwards=True)

    node = search(steps, max(first, stop - stop % _BLOCK), stop)
    if node != NONE:
        return node
    return search(steps, first, (search(earliest, first // _BLOCK, stop // _BLOCK) + 1) * _BLOCK)


@per_capture
def earliest_steps(capture: Capture) -> Ints:
    """Per block of nodes, the first step at which one begins."""
    return np.minimum.reduceat(_node_steps(capture), np.arange(0, len(capture.nodes), _BLOCK))


def _node_steps(capture: Capture) -> Ints:
    """Seen as unsigned, NONE is later than any step."""
    return capture.places.step[len(capture.calls) :].view(np.uint32)


def _innermost(capture: Capture, top: int, moment: Moment) -> int:
    steps, node = _node_steps(capture), last_begun(capture, top, int(capture.nodes.stop[top]), moment)
    while node >= top and not _under_way(capture.nodes, node, steps[node], moment):
        node = min(int(capture.nodes.parent[node]), node - 1)
    return node if node >= top else NONE
