"""What every panel does: follow a session, and work only while it can be seen."""

from typing import TypeVar

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

from queuescope.debug.session import Session
from queuescope.notifier import Notifier
from queuescope_app import theme
from queuescope_app.qt import observe

W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str) -> W:
    """Give a widget the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def button(text: str, name: str) -> QToolButton:
    made = named(QToolButton(), name)
    made.setText(text)
    return made


class Panel(QWidget):
    wanted = Signal()
    """This panel is the one that answers what was just selected."""

    def __init__(self, session: Session, title: str, *notifiers: Notifier) -> None:
        super().__init__()
        self.session = session
        self.setAccessibleName(title)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(1, 1, 1, 1)  # A pixel of its own, so that it is painted when uncovered.
        self.column.setSpacing(2)
        self._stale = True
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._catch_up)
        for notifier in (theme.changed, *notifiers):
            observe(self, notifier, self.invalidate)

    def refresh(self) -> None:
        """Show the session as it now is."""
        raise NotImplementedError

    def answers(self) -> bool:
        """Whether it is the panel for what was last picked."""
        return False

    def invalidate(self) -> None:
        """Refresh once the changes have all been made. A dock behind another's tab is shown, yet has no region."""
        self._stale = True
        if not self.visibleRegion().isEmpty():
            self._timer.start()

    def sizeHint(self) -> QSize:
        return QSize(400, 220)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.visibleRegion().isEmpty():
            self._catch_up()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.isVisible():
            self._catch_up()  # A picture is being taken of a window that has no event loop.
        elif self._stale:
            self._timer.start()

    def _catch_up(self) -> None:
        if self._stale:
            self._stale = False
            self.refresh()
