"""The pyqtgraph view that holds the painted timeline, under the marks that follow the pointer."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QWidget

from queuescope_app.theme import translucent
from queuescope_app.timeline.sprites import Still


class _Painted(pg.GraphicsWidget):  # type: ignore[misc]
    """Its coordinates are pixels. A `ViewBox` would make them floats of time, too coarse for ns in a long run."""

    def __init__(self, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._paint = paint
        self._pixels = Still()
        self.version = 0

    def paint(self, painter: QPainter, *_: object) -> None:
        self._pixels.paint(painter, self.version, self.rect(), self._paint)


class Host(pg.GraphicsView):  # type: ignore[misc]
    """It keeps a still frame, so that moving the pointer paints no lane again. Input passes through to its parent."""

    def __init__(self, parent: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__(parent, background=None)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName(parent.accessibleName())
        self._painted = _Painted(paint)
        self.setCentralItem(self._painted)
        self._outline, self._cursor = QGraphicsRectItem(), QGraphicsRectItem()
        self._cursor.setPen(pg.mkPen(None))
        for item in (self._cursor, self._outline):
            self.addItem(item)

    def redraw(self) -> None:
        self._painted.version += 1
        self._painted.update()

    def point_at(self, target: QRectF, cursor: QRectF, colour: QColor) -> None:
        """Outline what is under the pointer, and draw a line down through the lanes. Either may be empty."""
        self._outline.setPen(pg.mkPen(colour))
        self._cursor.setBrush(translucent(colour, 0.3))
        for item, box in ((self._outline, target), (self._cursor, cursor)):
            item.setRect(box)
            item.setVisible(not box.isEmpty())
