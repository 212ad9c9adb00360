"""Searching the one order in which events happen."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from queuescope.capture.caching import per_capture
from queuescope.capture.file.spill import spill_of
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.progress import Progress, silent

END = 2**31 - 1
"""The step after all others: the run is over."""
NEVER = END + 1
"""Later than the end: where `steps_of` puts what never happened."""

EventTest = Callable[[Ints], Mask]

SEARCH_PROGRESS = ContextVar[Progress]("search progress", default=silent)
"""Where this thread's searches report, and so can be cancelled."""

_FIRST_CHUNK = 1 << 8
_LARGEST_CHUNK = 1 << 17


class Moment(NamedTuple):
    """A position in the run. Many steps can share a time, and the playhead can stand between two steps."""

    step: int
    time: int


def first_where(start: int, stop: int, test: Callable[[slice], Mask], backwards: bool = False) -> int:
    """The first (or last) row in [start, stop) that passes, or NONE. It costs in proportion to the distance."""
    size, total = _FIRST_CHUNK, stop - start
    while start < stop:
        SEARCH_PROGRESS.get()("Searching", int(total - (stop - start)), int(total))
        rows = slice(max(start, stop - size), stop) if backwards else slice(start, min(stop, start + size))
        hits = np.flatnonzero(test(rows))
        if len(hits):
            return int(rows.start + hits[-1 if backwards else 0])
        start, stop = (start, rows.start) if backwards else (rows.stop, stop)
        size = min(size * 4, _LARGEST_CHUNK)
    return NONE


def all_where(length: int, test: Callable[[slice], Mask]) -> Mask:
    """Per row, whether it passes. Few enough are tested at a time for numpy's temporaries to stay in the cache."""
    found = np.empty(length, np.bool_)
    for start in range(0, length, _LARGEST_CHUNK):
        rows = slice(start, min(start + _LARGEST_CHUNK, length))
        found[rows] = test(rows)
    return found


def next_step(capture: Capture, step: int, test: EventTest, backwards: bool = False, limit: int = NONE) -> int:
    """The nearest step beyond `step`, and not beyond `limit`, whose event passes; or NONE."""
    events = capture.steps.event
    if backwards:
        start, stop = max(limit, 0), min(step, len(events))
    else:
        start, stop = step + 1, len(events) if limit == NONE else min(limit + 1, len(events))
    return first_where(start, stop, lambda rows: test(events[rows]), backwards)


def step_of(capture: Capture, event: int | np.integer) -> int:
    """NONE for an event that never happened."""
    return NONE if event == NONE else int(capture.places.step[event])


def step_at(capture: Capture, time: int) -> int:
    """The last step that has begun by this time, or NONE."""
    return int(np.searchsorted(capture.steps.time, time, side="right")) - 1


def last_step_in(capture: Capture, node: int) -> int:
    """The step of the last thing that ran inside a node, which may be the node itself."""
    first = capture.node_event(node)
    steps = capture.places.step
    last = first_where(first, capture.node_event(capture.nodes.stop[node]), lambda rows: steps[rows] != NONE, True)
    return step_of(capture, last)


def lane_nodes(capture: Capture, lane: int) -> range:
    first, stop = lane_node_bounds(capture)
    return range(first[lane], stop[lane])


@per_capture
def lane_node_bounds(capture: Capture) -> tuple[Ints, Ints]:
    """Each lane's first node, and the one after its last."""
    branches = capture.branches.take(capture.branches.lane != NONE)
    first, stop = np.full(len(capture.lanes), len(capture.nodes)), np.zeros(len(capture.lanes), np.int64)
    np.minimum.at(first, branches.lane, branches.first)
    np.maximum.at(stop, branches.lane, branches.stop)
    return np.minimum(first, stop), stop


def ancestors(capture: Capture, node: int) -> list[int]:
    """The groups around a node, innermost first."""
    found = []
    while (node := int(capture.nodes.parent[node])) != NONE and node not in found:
        found.append(node)
    return found


def steps_of(capture: Capture, events: Ints) -> Ints:
    """The steps of many events, in a form that can be compared and sorted."""
    steps = capture.places.step[events].astype(np.int64)
    steps[(steps == NONE) | (events == NONE)] = NEVER
    return steps


def first_execution(capture: Capture, call: int) -> int:
    """The first node of a call, as an event, or NONE."""
    node = int(_first_nodes(capture)[call])
    return NONE if node == NONE else capture.node_event(node)


def event_with_id(capture: Capture, event_id: int) -> int:
    """By the id that people see: a command's first execution, or else the call; NONE if there is none."""
    call = event_id - 1
    return max(call, first_execution(capture, call)) if 0 <= call < len(capture.calls) else NONE


@per_capture
def _first_nodes(capture: Capture) -> Ints:
    first = np.full(len(capture.calls), NONE, np.int32)
    first[capture.nodes.call[::-1]] = np.arange(len(capture.nodes), dtype=np.int32)[::-1]
    return spill_of(capture).keep(first)
