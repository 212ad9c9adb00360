"""Text that fits its space, and measures the same on screen, in PNG, in SVG and in PDF."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QGuiApplication, QPainter, QStaticText, QTextLayout

from queuescope.text import cut


def one_line(text: str, limit: int = 300) -> str:
    """Users' text without line breaks, or characters that XML forbids or that reorder their neighbours."""
    text = cut(text, limit)
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cf", "Cs", "Cn", "Zl", "Zp") else c for c in text)


class Face:
    """One size and weight of the application's font."""

    def __init__(self, pixels: int, bold: bool) -> None:
        self.font = QFont(QFontInfo(QGuiApplication.font()).family())
        self.font.setPixelSize(pixels)
        self.font.setBold(bold)
        # Hinted advances differ with the scale, and text measured at one scale would overflow at another.
        self.font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self._metrics = QFontMetricsF(self.font)
        self._ascent = self._metrics.ascent()
        self._rise = self._ascent - self._metrics.capHeight() / 2
        self.line_height = round(pixels * 1.4)
        self.width = lru_cache(4096)(self._width)
        self._fitted = lru_cache(8192)(self._fit)
        self._shaped = lru_cache(4096)(self._shape)

    def fit(self, text: str, width: float) -> str:
        """`text`, shortened if need be; nothing if too little of it would be left."""
        text = one_line(text)
        return text if self.width(text) <= width else self._fitted(text, int(width) // 4 * 4)

    def choose(self, wordings: Sequence[str], width: float) -> str:
        """The first that fits whole, or else the last, shortened."""
        for text in wordings[:-1]:
            if self.width(text := one_line(text)) <= width:
                return text
        return self.fit(wordings[-1], width)

    def wrap(self, text: str, width: float, limit: int) -> list[str]:
        """At most `limit` lines, of which the last is shortened if there is more."""
        text = one_line(text, 400 * limit)
        units = text.encode("utf-16-le")  # Qt counts in these.
        layout = QTextLayout(text, self.font)
        option = layout.textOption()
        option.setWrapMode(option.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        lines: list[str] = []
        while len(lines) < limit and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            rest = units[2 * line.textStart() :]
            last = len(lines) == limit - 1
            part = (rest if last else rest[: 2 * line.textLength()]).decode("utf-16-le", "ignore").rstrip()
            lines.append(self.fit(part, width) if last else part)
        layout.endLayout()
        return lines

    def use(self, painter: QPainter, colour: QColor) -> None:
        painter.setFont(self.font)
        painter.setPen(colour)

    def put(self, painter: QPainter, x: float, middle: float, text: str) -> None:
        """After `use`, draw text that is known to fit, with its capitals centred on `middle`.

        Its shape is kept for the next frame, which doubles the cost of the first.
        """
        if text:
            painter.drawStaticText(QPointF(round(x), round(middle - self._rise)), self._shaped(text))

    def draw(self, painter: QPainter, box: QRectF, text: str, colour: QColor, align: float = 0) -> float:
        """Draw as much as fits in `box`, at its left (`align` 0), centre (0.5) or right (1). Returns the width."""
        room = box.width()
        text = self.fit(text, room)
        self.use(painter, colour)
        if not text:
            return 0
        width = self.width(text)
        x, top = round(box.left() + (room - width) * align), round(box.center().y() - self._rise)
        painter.drawText(QPointF(x, top + self._ascent), text)
        return width

    def _width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def _fit(self, text: str, width: int) -> str:
        short = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        return short if len(short) > 3 else ""

    def _shape(self, text: str) -> QStaticText:
        shaped = QStaticText(text)
        shaped.setTextFormat(Qt.TextFormat.PlainText)
        return shaped


@cache
def face(pixels: int = 11, *, bold: bool = False) -> Face:
    return Face(pixels, bold)
