"""The window at one moment, as data that any process can paint at any scale."""

from dataclasses import dataclass
from typing import Self, cast

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter, QPicture, QRegion
from PySide6.QtWidgets import QWidget

from queuescope.debug.session import Session
from queuescope_app import theme
from queuescope_app.screenshot.blocks import Page
from queuescope_app.timeline import shapes
from queuescope_app.timeline.canvas import Canvas, Scrolling


@dataclass(frozen=True)
class WindowShot:
    """The widgets are recorded. The timeline is left to be painted afresh, as what it shows depends on the scale."""

    width: int
    height: int
    theme: theme.Choice
    widgets: bytes
    timelines: tuple[tuple[QRect, Scrolling], ...]

    @classmethod
    def of(cls, window: QWidget) -> Self:
        canvases = [canvas for canvas in window.findChildren(Canvas) if canvas.isVisibleTo(window)]
        timelines = tuple((QRect(each.mapTo(window, QPoint()), each.size()), each.scrolling) for each in canvases)
        region = QRegion(window.rect())
        for box, _ in timelines:
            region -= QRegion(box)
        recording = QPicture()
        with QPainter(recording) as painter:
            window.render(painter, region.boundingRect().topLeft(), region)
        look: theme.Choice = "dark" if theme.current().dark else "light"
        return cls(window.width(), window.height(), look, bytes(cast(memoryview, recording.data())), timelines)

    def page(self, session: Session, title: str) -> Page:
        def paint(painter: QPainter) -> None:
            recording, holder = QPicture(), QWidget()
            recording.setData(self.widgets)
            painter.drawPicture(0, 0, recording)
            for box, scrolling in self.timelines:
                canvas = Canvas(session, holder)
                canvas.resize(box.size())
                canvas.scrolling = scrolling
                with shapes.saved(painter, clip=box.toRectF()):
                    painter.translate(box.topLeft())
                    canvas.paint(painter)

        return Page(self.width, self.height, title, paint)
