"""Where each kind of step leads. Every function returns a step, or NONE if there is nowhere to go."""

import numpy as np

from queuescope.arrays import pick
from queuescope.calls.enums import Trait
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import LaneKind, NodeKind
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.index import arrows_by_end
from queuescope.debug.order import (
    END,
    EventTest,
    all_where,
    ancestors,
    first_execution,
    first_where,
    lane_nodes,
    last_step_in,
    next_step,
    step_of,
)

ACTION = Trait.DRAW | Trait.DISPATCH | Trait.COPY | Trait.CLEAR


def into(capture: Capture, step: int, lane: int = NONE, backwards: bool = False) -> int:
    """The very next event of the run, or of one lane."""
    if lane == NONE:
        count = len(capture.steps)
        target = min(step, count) - 1 if backwards else step + 1
        return target if 0 <= target < count else NONE
    if capture.lanes[lane].kind != LaneKind.THREAD:
        nodes = lane_nodes(capture, lane)
        first, stop = capture.node_event(nodes.start), capture.node_event(nodes.stop)
        return next_step(capture, step, lambda events: (events >= first) & (events < stop), backwards)
    threads = capture.calls.rows.thread
    return next_step(capture, step, lambda events: (events < len(threads)) & (pick(threads, events) == lane), backwards)


def over(capture: Capture, step: int, lane: int = NONE, backwards: bool = False) -> int:
    """Like `into`, but a group and all that it holds count as one step."""
    if not backwards:
        node = _node_at(capture, step, lane)
        return into(capture, step if node == NONE else last_step_in(capture, node), lane)
    target = last = into(capture, step, lane, backwards=True)
    node = _node_at(capture, target, lane)
    for group in ancestors(capture, node) if node != NONE else ():
        if last_step_in(capture, group) != last:
            break
        target = step_of(capture, capture.node_event(group))
    return target


def out(capture: Capture, step: int, lane: int = NONE, backwards: bool = False) -> int:
    """Leave the group around the current event; on a thread, its run of calls on one object."""
    if lane != NONE and step != END:
        step = into(capture, step + 1, lane, backwards=True)
    if step in (NONE, END):
        return NONE
    event = int(capture.steps.event[step])
    node = capture.node_of(event)
    if node == NONE:
        return _out_of_calls(capture, event, backwards)
    parent = int(capture.nodes.parent[node])
    if parent == NONE:
        return over(capture, step, lane, backwards)
    if backwards:
        return step_of(capture, capture.node_event(parent))
    return into(capture, last_step_in(capture, parent), lane)


def are_actions(capture: Capture, events: Ints) -> Mask:
    """Which of these are draws, dispatches, copies, clears or presents on the GPU."""
    found = events >= len(capture.calls)
    nodes = events[found] - len(capture.calls)
    works = (capture.calls.forms.traits[capture.nodes.form[nodes]] & int(ACTION)) != 0
    found[found] = works | (capture.nodes.kind[nodes] == NodeKind.PRESENT)
    return found


def next_action(capture: Capture, step: int, test: EventTest, backwards: bool = False) -> int:
    """The nearest action beyond `step` whose event passes."""
    actions, events = action_steps(capture), capture.steps.event

    def passes(rows: slice) -> Mask:
        found = actions[rows].copy()
        if found.any():
            found[found] = test(events[rows][found])
        return found

    start, stop = (0, min(step, len(events))) if backwards else (step + 1, len(events))
    return first_where(start, stop, passes, backwards)


@per_capture
def action_steps(capture: Capture) -> Mask:
    """Per step, whether it is an action."""
    return all_where(len(capture.steps), lambda rows: are_actions(capture, capture.steps.event[rows]))


def along_arrow(capture: Capture, event: int, backwards: bool = False) -> int:
    """The *event* at the other end of an arrow from (or to) this one.

    A recorded command counts as having an arrow to its first execution.
    """
    arrows, node = capture.arrows, capture.node_of(event)
    rows, far = arrows_by_end(capture)[backwards][event], arrows.source if backwards else arrows.target
    if len(rows):
        # A wait is reached both by its call and, later, by the signal that ends it. The signal is what is asked for.
        return int(far[rows[np.argmax(arrows.kind[rows])]])
    if backwards:
        return NONE if node == NONE else capture.call_of(event)
    return first_execution(capture, event) if node == NONE else NONE


def _node_at(capture: Capture, step: int, lane: int) -> int:
    if step in (NONE, END):
        return NONE
    node = capture.node_of(capture.steps.event[step])
    return node if node != NONE and lane in (NONE, capture.nodes.lane[node]) else NONE


def _out_of_calls(capture: Capture, call: int, backwards: bool) -> int:
    threads, receivers = capture.calls.rows.thread, capture.calls.rows.on
    start, stop = (0, call) if backwards else (call, len(threads))
    other = first_where(
        start, stop, lambda rows: (threads[rows] == threads[call]) & (receivers[rows] != receivers[call]), backwards
    )
    return step_of(capture, other)
