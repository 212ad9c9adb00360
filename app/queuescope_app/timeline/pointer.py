"""The timeline's mouse."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from queuescope.columns import NONE
from queuescope_app.timeline.canvas import Canvas
from queuescope_app.timeline.picking import Target, pick
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.tooltips import tooltip

_DRAG_DISTANCE = 4
_NOTCH = 120
_ZOOM_PER_NOTCH = 1.35
_PIXELS_PER_NOTCH = 60


@dataclass
class _Press:
    point: QPointF
    button: Qt.MouseButton
    drag: Callable[[QPointF], None]
    dragging: bool = False


class Pointer(QObject):
    menu_wanted = Signal(QPoint, int)
    """Where on the screen, and for which lane."""
    said = Signal(str)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.wheel_zooms = False
        """Whether the bare wheel zooms and Ctrl+wheel scrolls, rather than the reverse."""
        self.busy = False
        """Whether a change of selection or position is the pointer's doing, and so already in view."""
        self.x: float | None = None
        """Where it is, while it is over the lanes."""
        self._canvas = canvas
        self._session = canvas.session
        self._press: _Press | None = None
        self._reading = False
        self._last_click: Callable[[], object] | None = None
        canvas.setMouseTracking(True)
        canvas.installEventFilter(self)

    def set_reading(self, reading: bool) -> None:
        """While the events are being read, asking about one would hold up the window."""
        self._reading = reading
        self._canvas.unsetCursor()
        if click := self._last_click:
            self._last_click = None
            self.said.emit("")
            self._do(click)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._do(partial(self._mouse, event))
        elif isinstance(event, QWheelEvent):
            self._wheel(event)
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self._explain(event)
        elif isinstance(event, QContextMenuEvent):
            pass  # Some platforms send this on the press, which may yet become a pan. The release opens the menu.
        else:
            if event.type() == QEvent.Type.Leave:
                self._canvas.open_legend(False)
                self._rest()
            return False
        event.accept()
        return True

    def _do(self, action: Callable[[], object]) -> None:
        self.busy = True
        try:
            action()
        finally:
            self.busy = False

    def _target(self, point: QPointF, plan: Plan | None = None) -> Target | None:
        plan = plan or self._canvas.painted
        if not plan or self._canvas.legend_box.contains(point) or self._is_unread(point):
            return None
        return pick(plan, point)

    def _is_unread(self, point: QPointF) -> bool:
        plan = self._canvas.painted
        if not (self._reading and plan) or plan.frames.contains(point):
            return False
        return plan.box.contains(point) and point.x() >= plan.axis.left

    def _once_read(self, click: Callable[[], object]) -> None:
        if self._reading:
            self._last_click = click
            self.said.emit("Going there once the events have been read…")
        else:
            click()

    def _seek(self, time: int) -> None:
        self._once_read(partial(self._session.seek_time, time))

    def _mouse(self, event: QMouseEvent) -> None:
        point, press = event.position(), self._press
        match event.type():
            case QEvent.Type.MouseButtonDblClick if event.button() == Qt.MouseButton.LeftButton:
                self._double_click(point)
            case QEvent.Type.MouseButtonPress | QEvent.Type.MouseButtonDblClick:
                self._press = _Press(point, event.button(), self._gesture(event))
            case QEvent.Type.MouseMove if press and event.buttons():
                press.dragging |= (point - press.point).manhattanLength() >= _DRAG_DISTANCE
                if press.dragging:
                    self._rest()
                    press.drag(point)
            case QEvent.Type.MouseMove:
                self._hover(point)
            case QEvent.Type.MouseButtonRelease if press:
                self._press = None
                if press.dragging:
                    press.drag(point)
                elif press.button == Qt.MouseButton.LeftButton:
                    self._click(point)
                elif press.button == Qt.MouseButton.RightButton:
                    self._right_click(point, event.globalPosition().toPoint())

    def _gesture(self, event: QMouseEvent) -> Callable[[QPointF], None]:
        """What dragging from this press would do."""
        canvas, view, origin = self._canvas, self._session.view, event.position()
        plan = canvas.plan()
        axis, start, span = plan.axis, view.start, view.span

        def pan(point: QPointF) -> None:
            moved = start - axis.duration(point.x() - origin.x())
            view.show(moved, moved + span)
            canvas.scroll_to(plan.scroll - point.y() + origin.y())

        if canvas.overview_box.contains(origin):
            whole = canvas.overview.axis(canvas.overview_box)
            if span < view.extent and canvas.overview.window(canvas.overview_box).adjusted(-3, 0, 3, 0).contains(
                origin
            ):
                return lambda point: view.centre(start + span // 2 + whole.duration(point.x() - origin.x()))
            return lambda point: view.show(*sorted(whole.time(each.x()) for each in (origin, point)))
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return pan
        if origin.x() < axis.left:
            return lambda point: canvas.scroll_to(plan.scroll - point.y() + origin.y())
        on_playhead = plan.scene.playhead is not None and abs(axis.x(plan.scene.playhead) - origin.x()) <= 3
        if plan.ruler.contains(origin) or on_playhead:
            return lambda point: self._seek(axis.time(min(max(point.x(), axis.left), axis.right)))
        self._last_click = None
        return lambda point: view.mark(axis.time(origin.x()), axis.time(point.x()))

    def _click(self, point: QPointF, shown: Plan | None = None) -> None:
        canvas, session, target = self._canvas, self._session, self._target(point, shown)
        plan, view = shown or canvas.plan(), session.view
        if self._is_unread(point):
            self._once_read(partial(self._click, point, canvas.painted))
        elif canvas.overview_box.contains(point):
            view.centre(canvas.overview.axis(canvas.overview_box).time(point.x()))
        elif target and target.occurrence != NONE:
            finding = int(session.capture.occurrences.finding[target.occurrence])
            session.select_finding(finding, target.occurrence - session.capture.findings[finding].first)
        elif target and target.event != NONE:
            with canvas.steady(point.y()):
                session.select(target.event)
        elif target and target.header != NONE:
            view.set_collapsed(target.header, target.header not in view.collapsed)
        elif target and target.span:
            view.mark(*target.span)
        elif plan.ruler.contains(point):
            session.seek_time(plan.axis.time(point.x()))
        elif not canvas.legend_box.contains(point):
            view.unmark()
            session.deselect()
        self._rest()

    def _double_click(self, point: QPointF) -> None:
        target = self._target(point)
        if target and target.span:
            margin = (target.span[1] - target.span[0]) // 20
            self._session.view.show(target.span[0] - margin, target.span[1] + margin)
        elif self._canvas.overview_box.contains(point):
            self._session.view.fit()
        elif target and target.header != NONE:
            self._click(point)

    def _right_click(self, point: QPointF, on_screen: QPoint) -> None:
        target, band = self._target(point), self._canvas.plan().band_at(point.y())
        if target and target.event != NONE:
            with self._canvas.steady(point.y()):
                self._session.select(target.event, move=False)
        self.menu_wanted.emit(on_screen, band.lane if band else NONE)

    def _wheel(self, event: QWheelEvent) -> None:
        axis, view = self._canvas.plan().axis, self._session.view
        across, up = event.angleDelta().x() / _NOTCH, event.angleDelta().y() / _NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(up):
            view.pan(axis.duration(-(across or up) * 2 * _PIXELS_PER_NOTCH))
        elif bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) != self.wheel_zooms:
            view.zoom(_ZOOM_PER_NOTCH ** min(max(up, -20), 20), axis.time(max(event.position().x(), axis.left)))
        else:
            self._canvas.scroll_by(-up * _PIXELS_PER_NOTCH)
        QToolTip.hideText()

    def _hover(self, point: QPointF) -> None:
        plan, target = self._canvas.painted, self._target(point)
        if plan is None:
            return
        over_legend = self._canvas.legend_box.contains(point)
        self._canvas.open_legend(over_legend)
        over_lanes = point.x() >= plan.axis.left and plan.box.contains(point) and not over_legend
        self.x = point.x() if over_lanes else None
        cursor = QRectF(int(point.x()), plan.box.top(), 1, plan.box.height()) if over_lanes else QRectF()
        self._canvas.point_at(target.box.intersected(plan.box) if target else QRectF(), cursor)
        on_playhead = plan.scene.playhead is not None and abs(plan.axis.x(plan.scene.playhead) - point.x()) <= 3
        if self._is_unread(point):
            self._canvas.setCursor(Qt.CursorShape.BusyCursor)
        elif over_lanes and (on_playhead or plan.ruler.contains(point)):
            self._canvas.setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self._canvas.unsetCursor()

    def _rest(self) -> None:
        self.x = None
        self._canvas.point_nowhere()

    def _explain(self, event: QHelpEvent) -> None:
        plan, target = self._canvas.painted, self._target(QPointF(event.pos()))
        if plan and target:
            area = target.box.adjusted(-4, 0, 4, 1).toAlignedRect()
            QToolTip.showText(event.globalPos(), tooltip(plan.scene, target), self._canvas, area)
        else:
            QToolTip.hideText()
