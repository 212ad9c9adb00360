"""The lanes' names, at the left."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from queuescope.capture.enums import LaneKind
from queuescope.columns import NONE
from queuescope_app.timeline import shapes
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.plan import Plan, Section
from queuescope_app.timeline.text import face

_PIN_WIDTH = 16


def lane_noun(index: TimelineIndex, lane: int) -> str:
    if index.fence_of(lane) != NONE:
        return "fence"
    kind = index.capture.lanes[lane].kind
    return "thread" if kind == LaneKind.THREAD else f"{kind.name.lower()} queue"


def paint_borders(painter: QPainter, plan: Plan, section: Section) -> None:
    """The lines between the lanes, from where their headers end."""
    for box in map(plan.band_box, section.bands):
        shapes.horizontal(painter, plan.axis.left, box.right(), box.bottom() - 1, plan.scene.theme.border)


def paint_headers(painter: QPainter, plan: Plan, section: Section, *, controls: bool) -> None:
    """With `controls`, each lane has the triangle that collapses it."""
    scene = plan.scene
    theme, index = scene.theme, scene.index
    left, right = plan.box.left(), plan.axis.left
    painter.fillRect(QRectF(left, section.box.top(), right - left, section.box.height()), theme.surface)
    for band in section.bands:
        box = plan.band_box(band)
        is_fence = index.fence_of(band.lane) != NONE
        colour = theme.signal if is_fence else theme.lane(scene.capture.lanes[band.lane].kind)
        painter.fillRect(QRectF(left, box.top(), 4, box.height() - 1), colour)
        shapes.horizontal(painter, left, right, box.bottom() - 1, theme.border)
        # A tall lane keeps its name in sight while any of it is.
        top = min(max(box.top(), section.box.top()), box.bottom() - 24)
        line = QRectF(left + (20 if controls else 10), top + 3, 0, 17)
        line.setRight(right - 4 - (_PIN_WIDTH if band.lane in scene.pinned else 0))
        used = face(12, bold=True).draw(painter, line, index.lane_name(band.lane), theme.text)
        noun = lane_noun(index, band.lane)
        if box.bottom() - top >= 38:
            face().draw(painter, line.translated(0, 15), noun, theme.muted)
        elif used + face().width(noun) + 7 <= line.width():
            face().draw(painter, line.adjusted(used + 6, 0, 0, 0), noun, theme.muted)
        with shapes.saved(painter, smooth=True):
            x, y = left + 12, line.center().y()
            if controls and band.collapsed:
                shapes.polygon(painter, theme.muted, (x - 2, y - 4), (x + 3, y), (x - 2, y + 4))
            elif controls:
                shapes.polygon(painter, theme.muted, (x - 4, y - 2), (x + 4, y - 2), (x, y + 3))
            if band.lane in scene.pinned:
                x = right - _PIN_WIDTH / 2 - 2
                shapes.polygon(painter, theme.accent, (x - 1.5, y), (x + 1.5, y), (x, y + 7))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.drawEllipse(QPointF(x, y - 2.5), 3.5, 3.5)
    shapes.vertical(painter, right - 1, section.box.top(), section.box.bottom(), theme.border)
