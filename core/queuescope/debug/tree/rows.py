"""What an item of the tree says."""

from dataclasses import dataclass

import numpy as np

from queuescope.calls.enums import Trait
from queuescope.calls.plain import form_text
from queuescope.capture.enums import LaneKind, NodeKind, Status
from queuescope.capture.model import Capture
from queuescope.capture.words import duration_text, event_title, reason, wait_label
from queuescope.columns import NONE
from queuescope.debug.index import waits_by_event
from queuescope.debug.tree.outline import Outline, position

_GROUP_WORDS = {
    NodeKind.LIST: "list",
    NodeKind.MERGED: "merged list",
    NodeKind.BUNDLE: "bundle",
    NodeKind.INDIRECT: "indirect bundle",
    NodeKind.MARKER: "",
}
_NO_FINDING = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Row:
    event: int
    """NONE for a heading."""
    event_id: str
    depth: int
    title: str
    detail: str
    """Its arguments, or what kind of group it is."""
    start: int
    end: int
    status: Status
    reason: str = ""
    """Why it did not run."""
    wait: str = ""
    """What it waited for, if it had to."""
    lane: LaneKind | None = None
    """For the heading of a queue or thread."""
    minor: bool = False
    """Whether it only sets state."""

    @property
    def duration(self) -> str:
        return "" if NONE in (self.start, self.end) else duration_text(self.end - self.start)

    @property
    def fate(self) -> str:
        return "" if self.status == Status.RAN else self.status.text

    @property
    def text(self) -> str:
        """All of it on a line, for a screen reader or the clipboard."""
        parts = (self.event_id, self.title, self.detail, self.fate, self.reason, self.wait, self.duration)
        return "  ".join(filter(None, parts))


def row_title(capture: Capture, event: int) -> str:
    """The user's own name for the event if there is one, since rows are narrow and methods repeat."""
    node, calls = capture.node_of(event), capture.calls
    if node == NONE:
        name = calls.rows.label[event]
    else:
        name = (capture.nodes.name if capture.nodes.kind[node] in _GROUP_WORDS else capture.nodes.label)[node]
    return calls.strings[name] or event_title(capture, event)


class Rows:
    """Describes an outline's items, and knows where its findings are."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        capture = self._capture = outline.capture
        self._waits = waits_by_event(capture)
        findings = self._findings_by_item() if capture.findings else np.empty(0, np.int32)
        self.flagged = np.flatnonzero(findings != _NO_FINDING)
        """The items that have a finding."""
        self._findings = findings[self.flagged]

    def __getitem__(self, item: int) -> Row:
        outline, capture = self._outline, self._capture
        event, depth = int(outline.event[item]), int(outline.depth[item])
        if event == NONE:
            head = outline.heading(item)
            lane = None if head.lane == NONE else capture.lanes[head.lane].kind
            return Row(NONE, "", depth, head.title, head.detail, head.start, head.end, head.status, lane=lane)
        title, status = row_title(capture, event), capture.status_of(event)
        return Row(
            event,
            str(capture.call_of(event) + 1),
            depth,
            title,
            self._detail(event, title),
            *capture.span_of(event),
            status,
            reason=reason(capture, event).partition(": ")[2],  # What comes before is the status again.
            wait=self._wait(event, title),
            minor=bool(outline.sets_state[item]),
        )

    def worst_finding(self, first: int, stop: int) -> int:
        """The worst finding on any of these items, or NONE."""
        if not len(self.flagged):
            return NONE
        found = self._findings[position(self.flagged, first) : position(self.flagged, stop)]
        return int(found.min()) if len(found) else NONE

    def _findings_by_item(self) -> np.typing.NDArray[np.int32]:
        """A finding on a call shows on its nodes too, and one on a node shows on its call."""
        capture, table = self._capture, self._capture.occurrences
        on_node = table.event >= len(capture.calls)
        on_call = ~on_node & (table.event != NONE)
        nodes = table.event[on_node] - len(capture.calls)
        worst = np.full(len(capture.calls), _NO_FINDING, np.int32)
        np.minimum.at(worst, table.event[on_call], table.finding[on_call])
        if self._outline.LISTS_NODES:
            worst = worst[capture.nodes.call]
            # Lists and packets share the call of the submission or indirect bundle that holds them.
            shared = np.flatnonzero(worst != _NO_FINDING)
            parents = capture.nodes.parent[shared]
            inner = (parents != NONE) & (capture.nodes.call[parents] == capture.nodes.call[shared])
            worst[shared[inner]] = _NO_FINDING
        np.minimum.at(worst, nodes if self._outline.LISTS_NODES else capture.nodes.call[nodes], table.finding[on_node])
        return self._outline.per_item(worst, _NO_FINDING)

    def _detail(self, event: int, title: str) -> str:
        capture, calls = self._capture, self._capture.calls
        node, form = capture.node_of(event), capture.form_of(event)
        kind = None if node == NONE else NodeKind(capture.nodes.kind[node])
        if kind in _GROUP_WORDS:
            return _GROUP_WORDS[kind]
        if Trait.MARKER in form.traits and title == form.title:
            return "" if title == form.call else form.call
        extra = NONE if kind == NodeKind.PACKET else calls.rows.extra[capture.call_of(event)]
        text = form_text(calls, form, extra, brief=True)
        if title.startswith(form.call):
            text = text[len(form.call) + 1 : -1] if title == form.call else ""
        receiver = calls.name(calls.rows.on[event]) if node == NONE and capture.cpu.recording[event] == NONE else ""
        text = text.removesuffix("()")
        return f"on {receiver}  {text}".rstrip() if receiver and receiver not in title else text

    def _wait(self, event: int, title: str) -> str:
        rows = self._waits[event]
        if not len(rows):
            return ""
        label = wait_label(self._capture, int(rows[0]))
        awaited, _, value = label.rpartition(", ")
        return f"waited; {value}" if awaited and title.endswith(awaited) else label
