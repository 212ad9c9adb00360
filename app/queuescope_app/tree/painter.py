"""Paints the tree's header and rows, on a screen or in a picture."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from queuescope.capture.enums import Status
from queuescope.columns import NONE
from queuescope.debug.tree.model import EventTree, Marks
from queuescope.debug.tree.rows import Row
from queuescope_app.theme import Theme, mix
from queuescope_app.timeline import shapes
from queuescope_app.timeline.text import face

ROW_HEIGHT = 21
GUTTER = 22
_INDENT = 12
_TOGGLE = 15
_GAP = 6
_DURATION = 62
_FAULTS = (Status.DROPPED, Status.REFUSED, Status.SKIPPED)
_BREAKPOINT = QColor("#E51400")
_PLAYHEAD = QColor("#FFCC00")


@dataclass(frozen=True)
class RowPainter:
    tree: EventTree
    theme: Theme

    def toggle_span(self, box: QRectF, depth: int) -> tuple[float, float]:
        """Where a row's fold arrow is. Indentation stops growing while there is still room for a name."""
        start = box.left() + GUTTER + self._id_width + _GAP
        left = start + min(depth * _INDENT, max(box.right() - _DURATION - start - 130, 4 * _INDENT))
        return left, left + _TOGGLE

    def paint_header(self, painter: QPainter, box: QRectF) -> None:
        theme, font = self.theme, face(11)
        painter.fillRect(box, theme.surface)
        painter.fillRect(QRectF(box.left(), box.bottom() - 1, box.width(), 1), theme.border)
        font.draw(painter, _between(box, box.left(), box.left() + GUTTER + self._id_width), "Event", theme.muted, 1)
        font.draw(painter, _between(box, self.toggle_span(box, 0)[1], box.right() - _DURATION), "Name", theme.muted)
        font.draw(painter, _between(box, box.right() - _DURATION, box.right() - _GAP), "Duration", theme.muted, 1)

    def paint_row(self, painter: QPainter, box: QRectF, row: Row, marks: Marks, *, focused: bool = False) -> None:
        theme = self.theme
        ground = theme.alternate if row.depth == 0 else theme.background
        if marks.selected or marks.related:
            ground = mix(theme.background, theme.selection, 1 if marks.selected else 0.45)
        painter.save()
        painter.fillRect(box, ground)
        left, right = self.toggle_span(box, row.depth)
        ids = QRectF(box.left() + GUTTER, top := box.top(), self._id_width, height := box.height())
        guide = self._guide if ground is theme.background else mix(ground, theme.border, 0.55)
        for x in range(int(ids.right() + _GAP + _TOGGLE // 2), int(left), _INDENT):
            painter.fillRect(QRectF(x, top, 1, height), guide)
        if focused or marks.related:
            painter.setPen(QPen(theme.accent, 1, Qt.PenStyle.DashLine if marks.related else Qt.PenStyle.SolidLine))
            painter.drawRect(box.adjusted(0.5, 0.5, -1, -1))
        face(11).draw(painter, ids, row.event_id, theme.muted, 1)
        duration = row.duration
        if duration:
            face(11).draw(painter, _between(box, box.right() - _DURATION, box.right() - _GAP), duration, theme.muted, 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_gutter(painter, QPointF(box.left(), box.center().y()), marks)
        if marks.expandable:
            self._paint_toggle(painter, QPointF((left + right) / 2, box.center().y()), marks.expanded)
        self._paint_name(painter, _between(box, right, box.right() - (_DURATION if duration else _GAP)), row, marks)
        painter.restore()

    @cached_property
    def _id_width(self) -> float:
        return face(11).width("0") * max(len(str(len(self.tree.session.capture.calls))), 3) + 1

    @cached_property
    def _guide(self) -> QColor:
        return mix(self.theme.background, self.theme.border, 0.55)

    def _paint_gutter(self, painter: QPainter, at: QPointF, marks: Marks) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        if marks.note is not None:
            painter.setBrush(self.theme.accent)
            painter.drawPolygon(_shape(at, (15, -6), (22, -6), (22, 6), (18.5, 3), (15, 6)))
        if marks.breakpoint:
            painter.setBrush(_BREAKPOINT)
            painter.drawEllipse(at + QPointF(8, 0), 5.5, 5.5)
        if marks.current:
            painter.setPen(QPen(mix(_PLAYHEAD, QColor("black"), 0.55), 1))
            painter.setBrush(_PLAYHEAD)
            painter.drawPolygon(_shape(at, (3, -2), (8, -2), (8, -5), (13, 0), (8, 5), (8, 2), (3, 2)))

    def _paint_toggle(self, painter: QPainter, at: QPointF, expanded: bool) -> None:
        painter.setPen(QPen(self.theme.muted, 1.3))
        a, tip, b = _shape(at, *(((-3.5, -2), (0, 1.5), (3.5, -2)) if expanded else ((-2, -3.5), (1.5, 0), (-2, 3.5))))
        painter.drawLines([QLineF(a, tip), QLineF(tip, b)])

    def _paint_name(self, painter: QPainter, box: QRectF, row: Row, marks: Marks) -> None:
        """From the left: swatch, badge, title, fate, then the most telling detail. `box` shrinks as it fills."""
        theme = self.theme
        if row.lane is not None:
            painter.fillRect(QRectF(box.left(), box.center().y() - 5, 10, 10), theme.lane(row.lane))
            box.setLeft(box.left() + 10 + _GAP)
        if marks.finding != NONE:
            self._paint_finding(painter, box, marks)
        faint = row.minor or marks.future or row.status >= Status.DROPPED or (marks.context and row.event != NONE)
        reserved = face(10, bold=True).width(row.fate) + 2 * _GAP + 8 if row.fate else 0
        title = face(12, bold=row.event == NONE)
        width = title.draw(painter, box.adjusted(0, 0, -reserved, 0), row.title, theme.muted if faint else theme.text)
        if row.status in _FAULTS and row.event != NONE:
            painter.drawLine(QLineF(box.left(), box.center().y() + 1, box.left() + width, box.center().y() + 1))
        box.setLeft(box.left() + width + _GAP)
        alarm = theme.error_text if row.status in _FAULTS else theme.warning_text
        if row.fate:
            self._paint_pill(painter, box, row.fate, alarm if row.status <= Status.REFUSED else theme.muted)
        if marks.note:
            face(11).draw(painter, box, marks.note, theme.accent)
        else:
            face(11).draw(painter, box, row.wait or row.reason or row.detail, theme.muted)

    def _paint_finding(self, painter: QPainter, box: QRectF, marks: Marks) -> None:
        severity, text = self.tree.session.capture.findings[marks.finding].severity, str(marks.finding + 1)
        width = shapes.badge_width(text) + 2
        if width <= box.width():
            centre = QPointF(box.left() + width / 2, box.center().y())
            shapes.badge(painter, self.theme, centre, text, severity, hollow=marks.finding_inside)
            box.setLeft(box.left() + width + _GAP - 2)

    def _paint_pill(self, painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
        font = face(10, bold=True)
        pill = QRectF(box.left(), box.center().y() - 7, max(font.width(text) + 9, 14), 14)
        if pill.right() <= box.right():
            painter.setPen(QPen(mix(colour, self.theme.text, 0.25), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(pill, 7, 7)
            font.draw(painter, pill, text, colour, 0.5)
            box.setLeft(pill.right() + _GAP - 2)


def _between(box: QRectF, left: float, right: float) -> QRectF:
    return QRectF(left, box.top(), right - left, box.height())


def _shape(origin: QPointF, *points: tuple[float, float]) -> list[QPointF]:
    return [origin + QPointF(x, y) for x, y in points]
