"""How lanes and their rows stack."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import numpy as np

from queuescope.arrays import prefix_sums
from queuescope.columns import NONE, Ints
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.intervals import Range
from queuescope_app.timeline.scene import Scene

NOTE_HEIGHT = 26
_PADDING = 3
_QUEUED_HEIGHT = 7


class RowKind(Enum):
    QUEUED = auto()
    BARS = auto()
    HOLDS = auto()


@dataclass(frozen=True)
class Row:
    kind: RowKind
    lane: int
    items: Range
    top: int
    """Below the top of its band."""
    height: int


@dataclass(frozen=True)
class NoteRoom:
    """The rows that a lane keeps for notes."""

    rows: int = 0
    above: bool = False


_NO_NOTES = NoteRoom()


@dataclass
class Band:
    """A lane. Waiting work is stacked above running work."""

    lane: int
    top: int
    collapsed: bool
    height: int = _PADDING
    stacks: list[tuple[RowKind, list[Range], int, int]] = field(default_factory=list)
    """Some rows of one kind, with the top of the first and the distance to the next."""
    notes_edge: int = 0
    """Where its bars end and its notes begin."""

    @cached_property
    def rows(self) -> dict[RowKind, list[Row]]:
        rows: dict[RowKind, list[Row]] = {kind: [] for kind in RowKind}
        for kind, ranges, top, pitch in self.stacks:
            rows[kind] += [Row(kind, self.lane, items, top + at * pitch, pitch - 1) for at, items in enumerate(ranges)]
        return rows

    def row(self, kind: RowKind, depth: int) -> Row | None:
        """That row, or the nearest that is shown."""
        rows = self.rows[kind]
        return rows[min(depth, len(rows) - 1)] if rows else None

    def stack(self, kind: RowKind, ranges: list[Range], height: int) -> None:
        self.stacks.append((kind, ranges, self.height, height))
        self.height += len(ranges) * height


class Layout:
    """Pinned lanes first. It depends on neither the time shown nor the scrolling, so it can be kept between frames."""

    def __init__(self, scene: Scene, note_rows: Mapping[int, NoteRoom]) -> None:
        self.key = self.key_of(scene, note_rows)
        self._scene, self._note_rows, index = scene, note_rows, scene.index
        self._bands: dict[int, Band] = {}
        lanes, (kinds, examples) = index.lanes, index.lane_shapes
        # Lanes of one shape are equally tall, so of thousands only a few are measured.
        sizes = [[_band(scene, lane, 0, _NO_NOTES, folded).height for folded in (False, True)] for lane in examples]
        heights = np.array(sizes, np.int64).reshape(-1, 2)[kinds, scene.collapsed.holds(lanes).astype(np.intp)]
        for lane, room in note_rows.items():
            heights[lanes == lane] = _band(scene, lane, 0, room, lane in scene.collapsed).height
        pinned, shown = scene.pinned.holds(lanes), ~scene.hidden.holds(lanes)
        order = np.concatenate([np.flatnonzero(shown & pinned), np.flatnonzero(shown & ~pinned)])
        self.lanes = lanes[order]
        """Those that are shown, from the top."""
        self.heights = heights[order]
        self._tops = prefix_sums(self.heights)
        self.height, self.pinned_height = int(self._tops[-1]), int(self._tops[np.count_nonzero(shown & pinned)])
        self._places = np.full(lanes.max(initial=0) + 1, NONE)
        self._places[self.lanes] = np.arange(len(order))

    @staticmethod
    def key_of(scene: Scene, note_rows: Mapping[int, NoteRoom]) -> object:
        return scene.index, scene.collapsed, scene.hidden, scene.pinned, scene.row_height, note_rows

    def heights_of(self, lanes: Ints) -> Ints:
        """They must be shown."""
        heights: Ints = self.heights[self._places[lanes]]
        return heights

    def band(self, lane: int) -> Band | None:
        """None if the lane is not shown."""
        place = self._places.item(lane) if 0 <= lane < len(self._places) else NONE
        return None if place == NONE else self._band_at(place)

    def between(self, top: float, bottom: float) -> list[Band]:
        past, stop = self._tops.searchsorted([math.floor(top) + 1, math.ceil(bottom)]).tolist()
        return [self._band_at(place) for place in range(max(past - 1, 0), min(stop, len(self.lanes)))]

    def _band_at(self, place: int) -> Band:
        if place not in self._bands:
            scene, lane = self._scene, self.lanes.item(place)
            room = self._note_rows.get(lane, _NO_NOTES)
            self._bands[place] = _band(scene, lane, self._tops.item(place), room, lane in scene.collapsed)
        return self._bands[place]


def _band(scene: Scene, lane: int, top: int, notes: NoteRoom, collapsed: bool) -> Band:
    """Its height may depend only on what `TimelineIndex.lane_shapes` tells apart."""
    index, height = scene.index, scene.row_height
    band = Band(lane, top, collapsed)
    notes_height = notes.rows * NOTE_HEIGHT + 2 * bool(notes.rows)
    band.height += notes_height * notes.above
    bars_top = band.height
    if index.fence_of(lane) != NONE:
        band.height += height if band.collapsed else height + 10
    else:
        _stack_rows(band, index, height)
    band.height = max(band.height, bars_top + height)
    band.notes_edge = bars_top if notes.above else band.height
    band.height += notes_height * (not notes.above) + _PADDING
    return band


def _stack_rows(band: Band, index: TimelineIndex, height: int) -> None:
    """A lane's main row, the one that stays when it collapses, is a thread's calls or a queue's submissions."""
    tracks, holds = index.tracks[band.lane], index.holds.rows[band.lane]
    main = -1 if index.is_thread(band.lane) else 0
    if band.collapsed:
        over = [index.holds.flat[band.lane]] if len(holds) > 1 else holds
    else:
        over = [row for row in holds[:1] if index.covers_bars(row)]
        band.stack(RowKind.QUEUED, index.queued.rows[band.lane], _QUEUED_HEIGHT)
        band.stack(RowKind.HOLDS, holds[len(over) :], height)
    top = band.height
    band.stack(RowKind.BARS, [tracks[main]] if band.collapsed and tracks else tracks, height)
    if over:
        band.stacks.insert(0, (RowKind.HOLDS, over, band.height - height if main and tracks else top, height))
