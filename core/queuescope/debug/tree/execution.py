"""The tree by execution: frames > queues > submissions > lists > markers, bundles and merged lists > commands."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from queuescope.calls.enums import Trait
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.order import first_execution
from queuescope.debug.tree.outline import Heading, Outline, T, find_near, position, ranges

_LONG_BRANCH = 400
"""Branches of this many items are copied sooner than they are gathered."""


@dataclass(frozen=True, eq=False)
class ByExecution(Outline):
    LISTS_NODES = True

    frame_items: NDArray[np.int32]
    branch_items: NDArray[np.int32]

    @classmethod
    def of(cls, capture: Capture) -> Self:
        nodes, branches = capture.nodes, capture.branches
        sizes = branches.stop - branches.first
        before = np.concatenate(([0], np.cumsum(sizes + 1)))
        frames = np.arange(len(capture.frames))
        frame_items = (before[branches.frame.searchsorted(frames)] + frames).astype(np.int32)
        branch_items = (before[:-1] + branches.frame + 1).astype(np.int32)
        count = int(before[-1]) + len(frames)

        is_node = np.ones(count, np.bool_)
        is_node[frame_items] = is_node[branch_items] = False
        node = ranges(branches.first, branches.stop)
        event = np.full(count, NONE, np.int32)
        event[is_node] = node + np.int32(len(capture.calls))
        depth = np.zeros(count, np.int16)
        depth[branch_items] = 1
        depth[is_node] = nodes.depth[node] + 2
        sets_state = np.zeros(count, np.bool_)
        sets_state[is_node] = capture.calls.forms.have(Trait.STATE)[nodes.form][node]

        size = np.zeros(count, np.int32)
        size[is_node] = nodes.stop[node] - node
        size[branch_items] = sizes + 1
        size[frame_items] = np.diff(frame_items, append=count)
        groups = np.flatnonzero(size > 1).astype(np.int32)
        return cls(capture, event, depth, sets_state, groups, groups + size[groups], frame_items, branch_items)

    def per_item(self, values: NDArray[T], for_headings: int) -> NDArray[T]:
        branches = self.capture.branches
        if len(branches) * _LONG_BRANCH > len(self):
            return super().per_item(values, for_headings)
        found = np.full(len(self), for_headings, values.dtype)
        source, target = values.data, found.data  # These are sliced several times faster than arrays.
        columns = (column.tolist() for column in (self.branch_items + 1, branches.first, branches.stop))
        for item, first, stop in zip(*columns, strict=True):
            target[item : item + stop - first] = source[first:stop]
        return found

    def own_item(self, event: int, near: int) -> int:
        node, branches = self.capture.node_of(event), self.capture.branches
        holding = np.flatnonzero((branches.first <= node) & (node < branches.stop))
        return int(self.branch_items[holding[0]] + 1 + node - branches.first[holding[0]]) if len(holding) else NONE

    def counterpart(self, event: int, near: int) -> int:
        nearby_node = max(self.capture.node_of(self.event[near]), 0)
        node = find_near(self.capture.nodes.call, event, nearby_node)
        execution = first_execution(self.capture, event) if node == NONE else self.capture.node_event(node)
        return NONE if execution == NONE else self.own_item(execution, near)

    def heading(self, item: int) -> Heading:
        if self.depth[item] == 0:
            return self._frame(position(self.frame_items, item))
        return self._branch(position(self.branch_items, item))

    def _frame(self, frame: int) -> Heading:
        frames = self.capture.frames
        detail = "no present" if frames.present[frame] == NONE else ""
        return Heading(f"Frame {frame + 1}", detail, NONE, int(frames.start[frame]), int(frames.end[frame]))

    def _branch(self, branch: int) -> Heading:
        nodes, branches = self.capture.nodes, self.capture.branches
        lane, first, stop = int(branches.lane[branch]), int(branches.first[branch]), int(branches.stop[branch])
        if lane == NONE:
            return Heading("Never submitted", "", NONE, NONE, NONE)
        # What never ran has no times, and may come first or last.
        starts, ends = nodes.start[first:stop], nodes.end[first:stop]
        start = int(starts[0] if starts[0] != NONE else starts[(starts != NONE).argmax()])
        last = stop - 1
        while nodes.parent[last] != NONE:
            last = int(nodes.parent[last])
        end = int(nodes.end[last] if nodes.end[last] != NONE else ends.max())
        described = self.capture.lanes[lane]
        return Heading(described.name, f"{described.kind.name.lower()} queue", lane, start, end)
