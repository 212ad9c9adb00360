"""Painting sampled rows: as stretched lines of one image, or as rectangles on a vector device."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from queuescope.columns import NONE, Ints, Mask
from queuescope_app.timeline.looks import Looks, Pattern
from queuescope_app.timeline.sampling import Runs
from queuescope_app.timeline.text import face

_OUTLINED = 4
_LABELLED = 28
"""The least widths, in logical pixels, of a bar with an outline and of one with a label."""
_ZIGZAG_HEIGHT = 6


class Strips:
    """Rows of runs, each in its box and with the look of its code."""

    def __init__(self, runs: Runs, boxes: Sequence[QRectF], codes: Ints, looks: Looks) -> None:
        self.runs = runs
        self.boxes = boxes
        self.codes = codes
        self.labels: list[tuple[float, float, str]] = []
        """The left, middle and text of each label that was painted."""
        self._looks = looks
        self._outlined = ~runs.merged & (runs.right - runs.left >= _OUTLINED * runs.density)
        patterns = looks.patterns[codes]
        zigzag = runs.merged & (patterns == 0) & (codes < Looks.QUEUED)
        self._patterns = np.where(zigzag, np.uint8(Pattern.ZIGZAG.value), patterns)

    @property
    def has_zigzag(self) -> bool:
        return bool((self._patterns == Pattern.ZIGZAG.value).any())

    def box(self, run: int) -> QRectF:
        runs = self.runs
        return self._part(int(runs.row[run]), int(runs.left[run]), int(runs.right[run]))

    def paint_raster(self, painter: QPainter, outline: bool) -> None:
        runs, looks = self.runs, self._looks
        if not len(runs.row):
            return
        columns = runs.owner.shape[1]
        edge = looks.edges[self.codes]
        fills = np.append(looks.fills[self.codes], np.uint32(0))[runs.owner]
        wide = np.flatnonzero(self._outlined)
        fills[runs.row[wide], runs.right[wide] - 1] = edge[wide]
        if outline:
            fills[runs.row[wide], runs.left[wide]] = edge[wide]
        edges, outlined_rows = np.append(edge, np.uint32(0)), set(runs.row[wide].tolist() if outline else ())
        fill_image, hair = _image(fills), 1 / runs.density
        for row in np.flatnonzero(np.bincount(runs.row)).tolist():
            box, line = self.boxes[row], QRectF(0, row, columns, 1)
            painter.drawImage(box, fill_image, line)
            if row in outlined_rows:
                pixels = edges[runs.owner[row : row + 1]]
                for y in (box.top(), box.bottom() - hair):
                    painter.drawImage(QRectF(box.left(), y, box.width(), hair), _image(pixels))
        for pattern in Pattern:
            marked = self._patterns == pattern.value
            if marked.any():
                self._stamp(painter, pattern, marked)

    def paint_vector(self, painter: QPainter) -> None:
        runs = self.runs
        # Neighbours that look alike and have no outline become one rectangle.
        shape = np.where(self._outlined, Looks.NOTHING + np.arange(len(self.codes)), self.codes)
        rectangles: dict[tuple[int, bool], list[QRectF]] = {}
        for row, left, right in _stretches(np.append(shape, NONE)[runs.owner], NONE):
            run = runs.owner[row, left]
            key = int(self.codes[run]), bool(self._outlined[run])
            rectangles.setdefault(key, []).append(self._part(row, left, right))
        for (code, outlined), boxes in rectangles.items():
            painter.setPen(QPen(self._looks[code].edge, 0.6) if outlined else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(self._looks[code].fill)
            painter.drawRects(boxes)
        patterns = np.append(self._patterns, np.uint8(0))[runs.owner]
        for row, left, right in _stretches(patterns, 0):
            if right - left >= 2 * _OUTLINED * runs.density:
                Pattern(patterns[row, left]).paint(painter, self._part(row, left, right))

    def paint_labels(
        self, painter: QPainter, label: Callable[[int, int], Sequence[str]], limit: int | None, over: "Strips | None"
    ) -> None:
        """Label single intervals, given their row and index: all that have room, or the `limit` widest.

        A label ends before whatever of `over` will cover it.
        """
        runs, font = self.runs, face()
        widths = ((self._ends_under(over) if over else runs.right) - runs.left) / runs.density
        chosen = np.flatnonzero(~runs.merged & (widths >= _LABELLED))
        if limit is not None and len(chosen) > limit:
            chosen = chosen[widths[chosen] > np.sort(widths[chosen])[-limit] + 1]
        chosen = chosen[np.argsort(self.codes[chosen], kind="stable")]
        places = [(box.left() + 4, box.center().y(), box.height()) for box in self.boxes]
        columns = (runs.row, runs.first, runs.left / runs.density, widths, self.codes)
        in_use = NONE
        for row, item, left, width, code in zip(*(column[chosen].tolist() for column in columns), strict=True):
            x, middle, height = places[row]
            if code != in_use:
                in_use, look = code, self._looks[code]
                font.use(painter, look.ink)
            if height >= 12 and (text := font.choose(label(row, item), width - 7)):
                if look.pattern:
                    painter.fillRect(QRectF(x + left - 2, middle - 6.5, font.width(text) + 4, 13), look.fill)
                font.put(painter, x + left, middle, text)
                self.labels.append((x + left, middle, text))

    def _ends_under(self, over: "Strips") -> Ints:
        """Per run, the first column that is not its own or is covered."""
        runs, covers, columns = self.runs, over.runs, self.runs.owner.shape[1]
        rows = {box.top(): row for row, box in enumerate(self.boxes)}
        row = np.array([rows.get(box.top(), NONE) for box in over.boxes])[covers.row]
        shared, origin = row != NONE, runs.row * columns
        lefts, rights = (np.sort((row * columns + edge)[shared]) for edge in (covers.left, covers.right))
        following = np.append(lefts, runs.owner.size)[rights.searchsorted(origin + runs.left, "right")]
        ends: Ints = np.minimum(runs.right, following - origin)
        return ends

    def _part(self, row: int, left: int, right: int) -> QRectF:
        box, density = self.boxes[row], self.runs.density
        return QRectF(box.left() + left / density, box.top(), (right - left) / density, box.height())

    def _stamp(self, painter: QPainter, pattern: Pattern, marked: Mask) -> None:
        """Draw a row-wide image of the pattern, with all but the marked runs cut out."""
        runs = self.runs
        keep = np.append(np.where(marked, np.uint32(0xFFFFFFFF), np.uint32(0)), np.uint32(0))
        for row in np.flatnonzero(np.bincount(runs.row[marked])).tolist():
            box = QRectF(self.boxes[row])
            if pattern is Pattern.ZIGZAG:
                inset = (box.height() - _ZIGZAG_HEIGHT) // 2
                box = QRectF(box.left(), box.top() + inset, box.width(), _ZIGZAG_HEIGHT)
            pixels = _tile(pattern, runs.owner.shape[1], box.height(), runs.density) & keep[runs.owner[row]]
            box.setHeight(len(pixels) / runs.density)
            painter.drawImage(box, _image(pixels))


def _image(pixels: NDArray[np.uint32]) -> QImage:
    """An image that shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32_Premultiplied)


@lru_cache(12)
def _tile(pattern: Pattern, columns: int, height: float, density: float) -> NDArray[np.uint32]:
    image = QImage(columns, max(1, round(height * density)), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.scale(density, density)
        pattern.paint(painter, QRectF(0, 0, columns / density, height))
    return np.frombuffer(image.constBits(), np.uint32).reshape(-1, columns).copy()


def _stretches(values: Ints, blank: int) -> list[tuple[int, int, int]]:
    """The row, left and right of each stretch of equal values that are not `blank`."""
    found = []
    for row, line in enumerate(values):
        lefts = np.flatnonzero(np.append(True, line[1:] != line[:-1]))
        rights, shown = np.append(lefts[1:], len(line)), line[lefts] != blank
        found += [(row, *pair) for pair in zip(lefts[shown].tolist(), rights[shown].tolist(), strict=True)]
    return found
