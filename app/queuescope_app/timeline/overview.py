"""The strip that shows the whole run, and which part of it the lanes show."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from queuescope.capture import words
from queuescope.debug.view import View
from queuescope.text import counted
from queuescope_app.theme import Theme, translucent
from queuescope_app.timeline import shapes
from queuescope_app.timeline.axis import Axis
from queuescope_app.timeline.badges import clusters
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.plan import gutter_width
from queuescope_app.timeline.scene import Scene
from queuescope_app.timeline.sprites import Sprites
from queuescope_app.timeline.text import face

HEIGHT = 30


class Overview:
    def __init__(self, view: View) -> None:
        self._view = view
        self._activity = Sprites(1)

    def axis(self, box: QRectF) -> Axis:
        gutter = gutter_width(box.width())
        return Axis(0, self._view.extent, box.left() + gutter, max(box.width() - gutter - 2, 1))

    def window(self, box: QRectF) -> QRectF:
        """The part that the lanes show, wide enough to be grabbed."""
        axis = self.axis(box)
        left, right = axis.x(self._view.start), axis.x(self._view.end)
        spare = max(0.0, 5 - (right - left)) / 2
        return QRectF(left - spare, box.top() + 1, right - left + 2 * spare, box.height() - 3)

    def paint(self, painter: QPainter, box: QRectF, scene: Scene) -> None:
        theme, axis = scene.theme, self.axis(box)
        painter.fillRect(box, theme.surface)
        draw = partial(_paint_activity, index=scene.index, theme=theme, whole=axis)
        self._activity.paint(painter, theme, QRectF(axis.left, box.top(), axis.width, HEIGHT), draw)
        title = QRectF(box.left() + 8, box.top(), axis.left - box.left() - 10, box.height())
        if scene.hidden:
            title.setHeight(box.height() / 2)
            hidden = f"{counted(len(scene.hidden), 'lane')} hidden"
            face().draw(painter, title.translated(0, title.height() - 2), hidden, theme.warning_text)
        face().draw(painter, title, f"Whole run: {words.duration_text(scene.capture.meta.duration)}", theme.muted)
        window = self.window(box)
        for left, right in ((axis.left, window.left()), (window.right(), axis.right)):
            painter.fillRect(
                QRectF(left, box.top() + 6, max(right - left, 0), HEIGHT - 6), translucent(theme.surface, 0.6)
            )
        if self._view.span < self._view.extent:
            shapes.outline(painter, window, theme.text, 1)
        if scene.playhead is not None:
            shapes.vertical(painter, axis.x(scene.playhead), box.top(), box.bottom(), theme.accent, 2)
        shapes.horizontal(painter, box.left(), box.right(), box.bottom() - 1, theme.border)


def _paint_activity(painter: QPainter, index: TimelineIndex, theme: Theme, whole: Axis) -> None:
    """A line for each kind of lane, filled where one of them is at work, under a tick for each finding."""
    capture, axis = index.capture, Axis(whole.start, whole.end, 0, whole.width)
    painter.fillRect(QRectF(0, 0, axis.width, HEIGHT), theme.background)
    height = min(8, (HEIGHT - 9) // max(len(index.activity), 1))
    for line, (kind, activity) in enumerate(index.activity.items()):
        busy = activity.busy(capture, axis)
        for left, right in np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2).tolist():
            painter.fillRect(QRectF(left, 7 + line * height, right - left, height - 1), theme.lane(kind))
    firsts, _, worsts = clusters(index, axis, 4)
    for x, worst in zip(axis.xs(index.occurrences.time[firsts]).tolist(), worsts.tolist(), strict=True):
        colour = theme.severity_text(capture.findings[worst].severity)
        shapes.vertical(painter, min(max(x, 1), axis.width - 2), 0, 6, colour, 3)
