"""What `Capture` says of one event, for many at once."""

import numpy as np

from queuescope.arrays import Longs, pick
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.capture.tables import Branches
from queuescope.columns import Ints


def calls_of_events(capture: Capture, events: Ints) -> Longs:
    nodes = events - len(capture.calls)
    return np.where(nodes < 0, events, pick(capture.nodes.call, np.maximum(nodes, -1)))


def spans_of_events(capture: Capture, events: Ints) -> tuple[Longs, Longs]:
    nodes = np.maximum(events - len(capture.calls), -1)
    calls = np.where(nodes < 0, events, -1)

    def times(of_calls: Ints, of_nodes: Ints) -> Longs:
        return np.where(nodes < 0, pick(of_calls, calls), pick(of_nodes, nodes))

    return times(capture.cpu.start, capture.nodes.start), times(capture.cpu.end, capture.nodes.end)


def frames_of_nodes(capture: Capture, nodes: Ints) -> Longs:
    branches = _branches_by_node(capture)
    return pick(branches.frame, branches.first.searchsorted(nodes, "right") - 1)


@per_capture
def _branches_by_node(capture: Capture) -> Branches:
    return capture.branches.take(np.argsort(capture.branches.first))
