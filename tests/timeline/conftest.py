import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu

from queuescope.debug.session import Session
from queuescope_app import qt, theme
from queuescope_app.timeline.widget import TimelineWidget

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Timeline:
    """A timeline on screen, operated as a person would."""

    def __init__(self, qtbot, capture):
        self.qtbot, self.capture, self.session = qtbot, capture, Session(capture)
        self.view, self.widget = self.session.view, TimelineWidget(self.session)
        self.canvas = self.widget.canvas
        qtbot.addWidget(self.widget)
        self.widget.resize(1000, 520)
        self.widget.show()
        qtbot.waitUntil(lambda: self.canvas.host is not None)

    @property
    def plan(self):
        self.image()
        return self.canvas.painted

    def image(self):
        QApplication.processEvents()
        return self.canvas.grab().toImage()

    def colour(self, point):
        return self.image().pixelColor(point)

    def bar(self, event):
        """A point on the event's bar, clear of its label."""
        box = self.plan.place_box(self.canvas.index.place(event))
        return QPointF(box.left() + box.width() * 0.85, box.center().y()).toPoint()

    def header(self, lane):
        plan = self.plan
        return QPoint(60, round(plan.band_box(plan.layout.band(lane)).top()) + 10)

    def click(self, point, button=LEFT):
        self.image()
        self.qtbot.mouseClick(self.canvas, button, PLAIN, point)

    def drag(self, start, end, button=LEFT, modifier=PLAIN):
        self.image()
        self.qtbot.mousePress(self.canvas, button, modifier, start)
        self.qtbot.mouseMove(self.canvas, (start + end) / 2)
        self.qtbot.mouseMove(self.canvas, end)
        self.qtbot.mouseRelease(self.canvas, button, modifier, end)

    def wheel(self, point, notches, modifier=PLAIN):
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            point, self.canvas.mapToGlobal(point), QPoint(), turn, Qt.MouseButton.NoButton, modifier, phase, False
        )
        QApplication.sendEvent(self.canvas, event)

    def keys(self, *keys):
        for key in keys:
            self.qtbot.keyClick(self.widget, key)

    def choose(self, text):
        """From the open context menu, or one of its submenus."""
        menu = QApplication.activePopupWidget()
        actions = [action for each in (menu, *menu.findChildren(QMenu)) for action in each.actions()]
        next(action for action in actions if action.text().replace("&", "") == text).trigger()
        menu.close()


@pytest.fixture
def show(qtbot):
    qt.application()
    theme.choose("light")
    yield lambda capture: Timeline(qtbot, capture)
    theme.choose("system")
