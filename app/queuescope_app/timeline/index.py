"""A capture's tables, rearranged once for look-up by lane and time."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from queuescope.arrays import longs, stable_order
from queuescope.calls.enums import Kind
from queuescope.capture.enums import ArrowKind, LaneKind, Status, WaitKind
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Table
from queuescope.debug.index import arrows_by_end, real_waits
from queuescope_app.timeline.activity import Activity, activity_of
from queuescope_app.timeline.intervals import Intervals, LaneRows, Moments, Range, alike, trimmed

MAX_FENCE_PLOTS = 200
_KEPT_PLACES = 10_000
_MAX_FOLLOWED = 60


@dataclass(frozen=True)
class Place:
    """Where an event is. One that never happened is placed where the run gave up on it."""

    lane: int
    start: int
    end: int
    depth: int
    """Of its bar, or NONE if it has none."""
    hold: bool = False
    """Whether it is a wait, so that `depth` counts the lane's rows of holds."""


class TimelineIndex:
    """Only `place` reads the tables that have a row per call or node, so a first paint need not wait for them."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self._names: dict[int, str] = {}
        self._places: dict[int, Place] = {}
        self._followed: tuple[tuple[int, int], list[int]] = (NONE, 0), []

    def read_ahead(self) -> None:
        """Do on another thread what the first paint would, at any zoom."""
        capture, calls = self.capture, self.capture.calls
        _read(capture.slices, "start", "end", "style", "name", "event")
        _read(calls.rows, "form")
        for table in (calls.strings, calls.objects, calls.forms):
            _read(table)
        for drawn in (capture.frames, capture.signals, capture.waits, capture.arrows):
            _read(drawn)
        for look_up in ("lane_shapes", "activity", "submit_arrows", "release_arrows", "occurrence_findings", "stuck"):
            getattr(self, look_up)
        self.submitter(NONE)

    def warm_up(self) -> None:
        """Do on another thread what the first selection of a wait would."""
        for look_up in ("_hold_items", "_hold_ends"):
            getattr(self, look_up)

    def name(self, string: int) -> str:
        if string not in self._names:
            self._names[string] = self.capture.calls.strings[string]
        return self._names[string]

    @cached_property
    def tracks(self) -> LaneRows:
        """Ranges of `Slices`."""
        table = self.capture.tracks
        return LaneRows(table.lane, table.first, table.stop)

    @cached_property
    def activity(self) -> dict[LaneKind, Activity]:
        return activity_of(self.capture)

    @cached_property
    def holds(self) -> Intervals:
        """The `Waits` that took time, or never end. Those with a bar of their own come first, in one row."""
        waits, rows = self.capture.waits, real_waits(self.capture)
        rows = rows[~are_idle(self.capture, rows)]
        depth = np.where(waits.kind[rows] == WaitKind.OPEN_LIST, waits.row[rows] + 1, 0)
        if waits.row[rows].any() or depth.any():
            order = np.lexsort((waits.start[rows], depth, waits.lane[rows]))
            rows, depth = rows[order], depth[order]
        # An endless one goes on past the end of the run, so that it shows even if it began there.
        end = np.where(waits.ended[rows], waits.end[rows], np.iinfo(np.int64).max // 2)
        return Intervals(waits.start[rows], end, rows, LaneRows.of(waits.lane[rows], depth)).flattened()

    def is_held(self, event: int) -> bool:
        at = int(self._held.searchsorted(event))
        return at < len(self._held) and bool(self._held[at] == event)

    def covers_bars(self, holds: Range) -> bool:
        """Whether a row of `holds` is of blocking calls and queue waits, and so is drawn over their bars."""
        return self.capture.waits.kind.item(self.holds.source.item(holds[0])) != WaitKind.OPEN_LIST

    @cached_property
    def queued(self) -> Intervals:
        """When submitted work is waiting for its turn, each piece up to the start of the submission in `Arrows`."""
        arrows = self.capture.arrows
        rows = self._submissions[stable_order(arrows.target_lane[self._submissions])]
        lane, start, end = arrows.target_lane[rows], arrows.source_time[rows], arrows.target_time[rows]
        for first, stop in alike(lane):
            start[first:stop], end[first:stop] = trimmed(start[first:stop], end[first:stop])
        kept = end > start
        return Intervals(start[kept], end[kept], rows[kept], LaneRows.of(lane[kept], lane[kept]))

    @cached_property
    def submit_arrows(self) -> Moments:
        """Arrows from a call to the work that it submitted."""
        return Moments(self.capture.arrows.source_time[self._submissions], self._submissions)

    def submitter(self, submission: int) -> int:
        """The call that made a queue's submission, found without loading the nodes. NONE if it has no arrow."""
        targets, sources = self._submitters
        at = int(targets.searchsorted(submission))
        return int(sources[at]) if at < len(targets) and targets[at] == submission else NONE

    @cached_property
    def release_arrows(self) -> Moments:
        """Arrows to the end of a wait that took time."""
        arrows = self.capture.arrows
        rows = np.flatnonzero((arrows.kind != ArrowKind.SUBMIT) & np.isin(arrows.target, self._held, kind="table"))
        return Moments(arrows.source_time[rows], rows)

    @cached_property
    def occurrences(self) -> Moments:
        table = self.capture.occurrences
        return Moments.of(table.time, np.arange(len(table)))

    @cached_property
    def occurrence_findings(self) -> Ints:
        """The finding of each of `occurrences`."""
        return self.capture.occurrences.finding[self.occurrences.source]

    @cached_property
    def fences(self) -> dict[int, Range]:
        """The fences that are plotted, each with its `Signals` that happened. Of very many, the busiest."""
        signals = self.capture.signals
        ranges = [each for each in alike(signals.fence) if each[1] - each[0] > 1]
        busiest = sorted(sorted(ranges, key=lambda each: each[0] - each[1])[:MAX_FENCE_PLOTS])
        return {
            int(signals.fence[first]): (first, first + int(np.count_nonzero(signals.time[first:stop] != NONE)))
            for first, stop in busiest
        }

    @cached_property
    def signals(self) -> Moments:
        table = self.capture.signals
        return Moments.of(table.time, np.flatnonzero((table.event != NONE) & (table.time != NONE)))

    def fence_lane(self, fence: int) -> int:
        """Fences' plots are numbered after the capture's lanes, to be collapsed, hidden and pinned like them."""
        return len(self.capture.lanes) + fence

    def fence_of(self, lane: int) -> int:
        return max(lane - len(self.capture.lanes), NONE)

    @cached_property
    def lanes(self) -> Ints:
        return np.append(np.arange(len(self.capture.lanes)), longs(map(self.fence_lane, self.fences)))

    @cached_property
    def lane_shapes(self) -> tuple[Ints, list[int]]:
        """For each of `lanes`, a number that lanes with the same rows share; and one lane for each number."""
        capture, holds, count = self.capture, self.holds.rows, len(self.lanes)
        covered = np.zeros(count, np.bool_)
        covered[holds.lane[capture.waits.kind[self.holds.source[holds.first]] != WaitKind.OPEN_LIST]] = True
        sides = np.searchsorted((len(capture.calls.threads), len(capture.lanes)), self.lanes, "right")
        keys = 2 * sides + covered
        for counts in (rows.counts(count) for rows in (self.tracks, self.queued.rows, holds)):
            keys = keys * (counts.max(initial=0) + 1) + counts
        _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return numbers, self.lanes[examples].tolist()

    def lane_name(self, lane: int) -> str:
        fence = self.fence_of(lane)
        return self.capture.lanes[lane].name if fence == NONE else self.capture.calls.name(fence)

    def is_thread(self, lane: int) -> bool:
        return lane < len(self.capture.calls.threads)

    def is_immediate_context(self, lane: int) -> bool:
        queue = self.capture.lanes[lane].queue
        return queue != NONE and self.capture.calls.kind(queue) == Kind.IMMEDIATE

    def depth_at(self, lane: int, time: int) -> int:
        """The deepest track with a bar at that time; 0 if there is none."""
        slices = self.capture.slices
        for depth, (first, stop) in reversed(list(enumerate(self.tracks[lane]))):
            row = first + int(slices.end[first:stop].searchsorted(time))
            if row < stop and slices.start[row] <= time:
                return depth
        return 0

    def hold_depth(self, lane: int, end: int) -> int:
        """The row of the hold that ends at that time; 0 if there is none."""
        if lane not in self._hold_ends:
            return 0
        ends = self._hold_ends[lane]
        found = ends.source[ends.between(end, end)]
        return self.holds.depth_of(lane, int(found[0])) if len(found) else 0

    def arrows_from(self, event: int, hops: int) -> list[int]:
        """The rows of `Arrows` within so many hops of an event. The answer is kept, as every frame asks again."""
        if (event, hops) != self._followed[0]:
            arrows = self.capture.arrows
            found: list[int] = []
            reached = [event]
            for _ in range(hops if event != NONE else 0):
                touching = (end[each][:_MAX_FOLLOWED] for end in arrows_by_end(self.capture) for each in reached)
                new = sorted({row for rows in touching for row in rows.tolist()} - {*found})
                if not (new := new[: _MAX_FOLLOWED - len(found)]):
                    break
                found += new
                reached = [*arrows.source[new].tolist(), *arrows.target[new].tolist()]
            self._followed = (event, hops), found
        return self._followed[1]

    def place_of(self, event: int, wait: int) -> Place:
        return self.place(event) if wait == NONE else self.place_of_wait(wait)

    def place_of_wait(self, wait: int) -> Place:
        holds, lane, item = self.holds, int(self.capture.waits.lane[wait]), int(self._hold_items[wait])
        if item == NONE:
            return self.place(int(self.capture.waits.event[wait]))
        return Place(lane, int(holds.start[item]), int(holds.end[item]), holds.depth_of(lane, item), hold=True)

    def place(self, event: int) -> Place:
        if event not in self._places:
            if len(self._places) > _KEPT_PLACES:
                self._places.clear()
            self._places[event] = self._find(event)
        return self._places[event]

    @cached_property
    def stuck(self) -> bool:
        """Whether the run ends with something still waiting."""
        return not self.capture.waits.ended[self.holds.source].all()

    def _find(self, event: int) -> Place:
        capture = self.capture
        lane, (start, end) = capture.lane_of(event), capture.span_of(event)
        if NONE in (start, lane):
            call = capture.call_of(event)
            given_up = capture.span_of(call)[1] if capture.status_of(event) != Status.NEVER_REACHED else NONE
            time = capture.meta.duration if given_up == NONE else given_up
            return Place(capture.lane_of(call) if lane == NONE else lane, time, time, NONE)
        slices = capture.slices
        for depth, (first, stop) in reversed(list(enumerate(self.tracks[lane]))):
            starts = slices.start[first:stop]
            if event in slices.event[first + starts.searchsorted(start) : first + starts.searchsorted(start, "right")]:
                return Place(lane, start, end, depth)
        return Place(lane, start, end, self.depth_at(lane, start))

    @cached_property
    def _held(self) -> Ints:
        """The events of `holds`, sorted."""
        return np.sort(self.capture.waits.event[self.holds.source]).astype(np.int64)

    @cached_property
    def _hold_items(self) -> Ints:
        """Per row of `Waits`, its own item of `holds`, or NONE."""
        items = np.full(len(self.capture.waits), NONE, np.int32)
        count = self.holds.rows.stop.max(initial=0)
        items[self.holds.source[:count]] = np.arange(count)
        return items

    @cached_property
    def _hold_ends(self) -> dict[int, Moments]:
        """Of the lanes with several rows of holds."""
        return {lane: Moments.of(self.holds.end, self.holds.items_of(lane)) for lane in self.holds.flat}

    @cached_property
    def _submitters(self) -> tuple[Ints, Ints]:
        arrows = self.capture.arrows
        rows = self._submissions[np.argsort(arrows.target[self._submissions])]
        return arrows.target[rows].astype(np.int64), arrows.source[rows]

    @cached_property
    def _submissions(self) -> Ints:
        """The SUBMIT arrows that do not merely queue a signal, a wait or a present."""
        capture = self.capture
        rows = np.flatnonzero(capture.arrows.kind == ArrowKind.SUBMIT)
        fence_waits = capture.waits.event[capture.waits.kind == WaitKind.FENCE]
        others = np.concatenate((capture.signals.event, fence_waits, capture.frames.present))
        return rows[~np.isin(capture.arrows.target[rows], others, kind="table")]


def _read(table: Table, *columns: str) -> None:
    """These columns, or all."""
    for column in columns or table.columns():
        getattr(table, column)


_in_use: WeakValueDictionary[int, TimelineIndex] = WeakValueDictionary()


def index_of(capture: Capture) -> TimelineIndex:
    """The one that is already in use, if any is. An index keeps its capture alive, and so its id."""
    return _in_use.setdefault(id(capture), TimelineIndex(capture))
