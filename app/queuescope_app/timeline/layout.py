"""How lanes and their rows stack."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from queuescope.columns import NONE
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
        """Of thousands of lanes, only those in view ever need them."""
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
        self.bands: list[Band] = []
        self.height = self.pinned_height = 0
        no_notes = NoteRoom()
        shown = (lane for lane in scene.index.lanes if lane not in scene.hidden)
        for lane in sorted(shown, key=lambda lane: lane not in scene.pinned):
            self.bands.append(_band(scene, lane, self.height, note_rows.get(lane, no_notes)))
            self.height += self.bands[-1].height
            if lane in scene.pinned:
                self.pinned_height = self.height
        self.by_lane = {band.lane: band for band in self.bands}
        self._tops = [band.top for band in self.bands]

    @staticmethod
    def key_of(scene: Scene, note_rows: Mapping[int, NoteRoom]) -> object:
        return scene.index, scene.collapsed, scene.hidden, scene.pinned, scene.row_height, note_rows

    def between(self, top: float, bottom: float) -> list[Band]:
        if top >= self.height:
            return []
        return self.bands[max(bisect_right(self._tops, top) - 1, 0) : bisect_left(self._tops, bottom)]


def _band(scene: Scene, lane: int, top: int, notes: NoteRoom) -> Band:
    index, height = scene.index, scene.row_height
    band = Band(lane, top, lane in scene.collapsed)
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
    tracks, holds = index.tracks.get(band.lane, []), index.holds.rows.get(band.lane, [])
    main = -1 if index.is_thread(band.lane) else 0
    if band.collapsed:
        over = [index.holds.flat[band.lane]] if len(holds) > 1 else holds
    else:
        over = [row for row in holds[:1] if index.covers_bars(row)]
        band.stack(RowKind.QUEUED, index.queued.rows.get(band.lane, []), _QUEUED_HEIGHT)
        band.stack(RowKind.HOLDS, holds[len(over) :], height)
    top = band.height
    band.stack(RowKind.BARS, [tracks[main]] if band.collapsed and tracks else tracks, height)
    if over:
        band.stacks.insert(0, (RowKind.HOLDS, over, band.height - height if main and tracks else top, height))
