"""One frame's geometry, and a record of what was painted where."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from PySide6.QtCore import QRectF

from queuescope.columns import NONE
from queuescope_app.timeline.axis import Axis
from queuescope_app.timeline.index import Place
from queuescope_app.timeline.layout import NOTE_HEIGHT, Band, Layout, Row, RowKind
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.note_layout import PlacedNote, note_rooms, place_notes
from queuescope_app.timeline.scene import Scene
from queuescope_app.timeline.strips import Strips
from queuescope_app.timeline.text import face

_RULER_HEIGHT = 22
_FRAMES_HEIGHT = 17
_BADGES_HEIGHT = 24


class SpotKind(Enum):
    BADGE = auto()
    BOOKMARK = auto()
    BREAKPOINT = auto()


@dataclass(frozen=True)
class Spot:
    """A small mark that can be pointed at."""

    kind: SpotKind
    box: QRectF
    first: int
    """An event, or for a badge the start of its range of the index's occurrences."""
    stop: int = NONE


@dataclass(frozen=True)
class Section:
    """The pinned or the scrolling part of the lanes. Adding `offset` to a layout's y gives the device's."""

    box: QRectF
    offset: float
    bands: list[Band]


def gutter_width(width: float) -> int:
    """The width of the lanes' headers. A multiple of 4 is a whole number of pixels at 125% and 150% too."""
    return min(148, int(width / 3) // 4 * 4)


class Plan:
    """From the top: the ruler, the frames, the badges, the pinned lanes, and the lanes that scroll."""

    def __init__(self, scene: Scene, box: QRectF, layout: Layout | None = None) -> None:
        """`layout` is an earlier frame's, to be used again if it still applies."""
        self.scene = scene
        self.box = box
        gutter = gutter_width(box.width())
        self.axis = Axis(scene.start, scene.end, box.left() + gutter, max(box.width() - gutter, 1))
        capture = scene.capture
        self.ruler = QRectF(self.axis.left, box.top(), self.axis.width, _RULER_HEIGHT)
        self.frames = self._below(self.ruler, _FRAMES_HEIGHT if capture.frames.present[0] != NONE else 0)
        self.badges = self._below(self.frames, _BADGES_HEIGHT if scene.badges and capture.findings else 0)
        self.lanes = self._below(self.badges, max(box.bottom() - self.badges.bottom(), 0))

        self.notes = place_notes(scene, self.axis)
        note_rows = self._note_rooms = note_rooms(scene, self.notes)
        self.layout = layout if layout and layout.key == Layout.key_of(scene, note_rows) else Layout(scene, note_rows)
        # Pinned lanes that would leave too little for the others scroll with them.
        fits = self.layout.pinned_height <= self.lanes.height() * 0.7
        self.fixed_height = self.layout.pinned_height if fits else 0
        self.max_scroll = max(0, round(self.layout.height - self.lanes.height()))
        self.scroll = min(scene.scroll, self.max_scroll)

        self.strips: list[tuple[list[Row], Strips]] = []
        self.spots: list[Spot] = []
        self.keys: set[Key] = set()
        """What the legend has to explain."""

    @property
    def full_height(self) -> int:
        """The height at which nothing scrolls."""
        return round(self.lanes.top() - self.box.top()) + self.layout.height

    @cached_property
    def sections(self) -> tuple[Section, Section]:
        top, fixed = self.lanes.top(), self.fixed_height
        pinned = QRectF(self.box.left(), top, self.box.width(), fixed)
        rest = QRectF(self.box.left(), top + fixed, self.box.width(), self.lanes.height() - fixed)
        return (
            Section(pinned, top, self.layout.between(0, fixed)),
            Section(
                rest, top - self.scroll, self.layout.between(fixed + self.scroll, self.lanes.height() + self.scroll)
            ),
        )

    def section_of(self, band: Band) -> Section:
        return self.sections[band.top >= self.fixed_height]

    def band_box(self, band: Band) -> QRectF:
        return QRectF(self.axis.left, band.top + self.section_of(band).offset, self.axis.width, band.height)

    def band_at(self, y: float) -> Band | None:
        for section in self.sections:
            if section.box.top() <= y < section.box.bottom():
                return next((band for band in section.bands if y - section.offset < band.top + band.height), None)
        return None

    def row_box(self, lane: int, kind: RowKind, depth: int) -> QRectF | None:
        """That row, or the nearest that the lane shows. None if the lane is hidden."""
        band = self.layout.band(lane)
        if band is None:
            return None
        row = band.row(kind, depth) or band.row(RowKind.BARS, 0)
        top, height = (row.top, row.height) if row else (3, self.scene.row_height - 1)
        return QRectF(self.axis.left, band.top + top + self.section_of(band).offset, self.axis.width, height)

    def place_box(self, place: Place) -> QRectF | None:
        """Where that bar is, or would be. It is at least 3 pixels wide."""
        box = self.row_box(place.lane, RowKind.HOLDS if place.hold else RowKind.BARS, max(place.depth, 0))
        if box is not None:
            left, right = self.axis.near_x(place.start), self.axis.near_x(place.end)
            spare = max(0.0, 3 - (right - left)) / 2
            box.setLeft(left - spare)
            box.setRight(right + spare)
        return box

    def note_box(self, note: PlacedNote) -> QRectF:
        band = self._shown(note.place.lane)
        edge, away = self.band_box(band).top() + band.notes_edge, note.row * NOTE_HEIGHT + 6
        top = edge - away - (NOTE_HEIGHT - 5) if self._note_rooms[band.lane].above else edge + away
        return QRectF(note.left, top, note.right - note.left, NOTE_HEIGHT - 5)

    def label_boxes(self, top: float, bottom: float) -> list[QRectF]:
        """Around the bars' labels that have been painted between these heights."""
        labels = (label for _, strips in self.strips for label in strips.labels if top < label[1] < bottom)
        return [QRectF(x - 4, middle - 8, face().width(text) + 8, 16) for x, middle, text in labels]

    def in_sight(self, lane: int, y: float) -> float:
        """`y`, or if that part of the lane is scrolled away, just beyond the edge behind which it is."""
        box = self.section_of(self._shown(lane)).box
        return min(max(y, box.top() - 2), box.bottom() + 8)

    def shows(self, lane: int, box: QRectF) -> bool:
        visible = self.section_of(self._shown(lane)).box
        return visible.top() <= box.center().y() <= visible.bottom()

    def _shown(self, lane: int) -> Band:
        band = self.layout.band(lane)
        assert band
        return band

    @staticmethod
    def _below(above: QRectF, height: float) -> QRectF:
        return QRectF(above.left(), above.bottom(), above.width(), height)
