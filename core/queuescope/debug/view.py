"""What part of a run the timeline shows, and how."""

from collections.abc import Iterable

from queuescope.capture.model import Capture
from queuescope.debug.lane_sets import NO_LANES, Lanes
from queuescope.notifier import Notifier

ALL_ARROWS = 1000
"""The arrow depth that follows a chain as far as anyone would."""

_SHORTEST_SPAN = 10
_MANY_THREADS = 8
"""More than this start collapsed, or they would push the queues out of sight."""


class View:
    """Times are whole ns, so that nothing is rounded however long the run."""

    def __init__(self, capture: Capture) -> None:
        self._lane_count = len(capture.lanes)
        self.extent = max(capture.meta.duration, _SHORTEST_SPAN)
        """The end of the widest range."""
        self.start = 0
        self.end = self.extent
        self.marked: tuple[int, int] | None = None
        """The range that the user has selected."""
        self.hidden = NO_LANES
        threads = capture.meta.summary.threads
        self.collapsed = Lanes(range(threads if threads > _MANY_THREADS else 0))
        self.pinned = NO_LANES
        self.arrow_depth = 1
        """How many hops of arrows are drawn from the selection."""
        self.range_changed = Notifier()
        self.marked_changed = Notifier()
        self.lanes_changed = Notifier()
        self.arrows_changed = Notifier()

    @property
    def span(self) -> int:
        return self.end - self.start

    def show(self, start: int, end: int) -> None:
        """Show this range, moved or cut to lie within the run."""
        span = min(max(int(end) - int(start), _SHORTEST_SPAN), self.extent)
        start = min(max(int(start), 0), self.extent - span)
        if (start, start + span) != (self.start, self.end):
            self.start, self.end = start, start + span
            self.range_changed.emit()

    def fit(self) -> None:
        self.show(0, self.extent)

    def zoom(self, factor: float, anchor: int | None = None) -> None:
        """A factor above 1 zooms in. The time `anchor`, by default the middle, stays where it is."""
        anchor = self.start + self.span // 2 if anchor is None else int(anchor)
        span = max(round(self.span / factor), _SHORTEST_SPAN)
        start = anchor - (anchor - self.start) * span // self.span
        self.show(start, start + span)

    def pan(self, ns: int) -> None:
        self.show(self.start + ns, self.end + ns)

    def centre(self, time: int) -> None:
        self.pan(int(time) - self.start - self.span // 2)

    def reveal(self, start: int, end: int) -> None:
        """Pan to a range if none of it is visible."""
        if end < self.start or start > self.end:
            self.centre((start + end) // 2 if end - start < self.span else start)

    def mark(self, start: int, end: int) -> None:
        low, high = sorted(min(max(int(time), 0), self.extent) for time in (start, end))
        self._set_marked((low, high) if low < high else None)

    def unmark(self) -> None:
        self._set_marked(None)

    @property
    def lanes(self) -> list[int]:
        """The lanes that are shown, from the top."""
        shown = Lanes(range(self._lane_count)) - self.hidden
        rest = shown - self.pinned
        return [*shown - rest, *rest]

    def set_hidden(self, lane: int, on: bool) -> None:
        self.arrange(_with(self.hidden, lane, on), self.collapsed, self.pinned)

    def set_collapsed(self, lane: int, on: bool) -> None:
        self.arrange(self.hidden, _with(self.collapsed, lane, on), self.pinned)

    def set_pinned(self, lane: int, on: bool) -> None:
        self.arrange(self.hidden, self.collapsed, _with(self.pinned, lane, on))

    def show_all_lanes(self) -> None:
        self.arrange(NO_LANES, self.collapsed, self.pinned)

    def arrange(self, hidden: Iterable[int], collapsed: Iterable[int], pinned: Iterable[int]) -> None:
        hidden, collapsed, pinned = Lanes(hidden), Lanes(collapsed), Lanes(pinned)
        if (hidden, collapsed, pinned) != (self.hidden, self.collapsed, self.pinned):
            self.hidden, self.collapsed, self.pinned = hidden, collapsed, pinned
            self.lanes_changed.emit()

    def set_arrow_depth(self, depth: int) -> None:
        depth = min(max(depth, 0), ALL_ARROWS)
        if depth != self.arrow_depth:
            self.arrow_depth = depth
            self.arrows_changed.emit()

    def _set_marked(self, marked: tuple[int, int] | None) -> None:
        if marked != self.marked:
            self.marked = marked
            self.marked_changed.emit()


def _with(lanes: Lanes, lane: int, on: bool) -> Lanes:
    return lanes | {lane} if on else lanes - {lane}
