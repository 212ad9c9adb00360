"""The status bar: where the playhead is, what the times mean, and work in progress."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QStackedWidget, QStatusBar, QWidget

from queuescope.capture.words import duration_text, event_title, time_basis
from queuescope.debug.session import Session
from queuescope.text import counted
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import plain_label

_MESSAGE_MS = 8000


class _Elided(QLabel):
    """Work in progress takes its room."""

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect().adjusted(self.indent(), 0, 0, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


class Status(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.position = _Elided(textFormat=Qt.TextFormat.PlainText)
        self.position.setAccessibleName("Position")
        self.position.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.position.setIndent(4)
        self.facts = plain_label()
        self.facts.setAccessibleName("About the capture")
        self.facts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.facts.setIndent(4)
        self.addWidget(self.position, 1)
        self.addPermanentWidget(self.facts)
        self._strips = QStackedWidget()
        self._strips.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        height = self.fontMetrics().height() + 5  # Or the whole window would shift at every reload.
        self._strips.setFixedHeight(height)
        self.position.setMinimumHeight(height)
        self._strips.widgetRemoved.connect(self._show_newest_work)
        self.addPermanentWidget(self._strips)
        self._strips.hide()
        self.more = plain_label()
        self.more.setAccessibleName("Other work")
        self.more.setContentsMargins(0, 0, 4, 0)
        self.addPermanentWidget(self.more)
        self.more.hide()
        self._standing = ""
        self._message = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._message.timeout.connect(lambda: self.position.setText(self._standing))

    def say(self, text: str) -> None:
        """Show a message until the position changes, or for a few seconds."""
        self.position.setText(one_line(text))
        self._message.start()

    def show_work(self, strip: QWidget) -> None:
        """It covers earlier work until it ends: side by side, a few would push the window off the screen."""
        self._strips.addWidget(strip)
        self._show_newest_work()

    def cancel_work(self) -> None:
        if isinstance(strip := self._strips.currentWidget(), ProgressStrip):
            strip.cancel.click()

    def _show_newest_work(self) -> None:
        count = self._strips.count()
        self._strips.setCurrentIndex(count - 1)
        self.facts.setVisible(not count)
        self._strips.setVisible(count > 0)
        self.more.setText(f"and {count - 1} more")
        self.more.setVisible(count > 1)

    def show_session(self, session: Session | None) -> None:
        standing = _position(session) if session else ""
        if standing != self._standing:
            self._standing = standing
            self.position.setText(standing)
        self.facts.setText(_facts(session) if session else "")


def _position(session: Session) -> str:
    capture = session.capture
    if session.at_end:
        return _joined("End of the run", duration_text(session.time))
    event = session.current
    return _joined(
        session.stop_reason,
        f"Step {session.step + 1:,} of {len(capture.steps):,}",
        duration_text(session.time),
        one_line(capture.lanes[capture.lane_of(event)].name, 40),
        f"event {capture.call_of(event) + 1}: {one_line(event_title(capture, event), 80)}",
    )


def _facts(session: Session) -> str:
    capture = session.capture
    unchecked = len(capture.meta.not_checked)
    return _joined(
        capture.calls.settings.platform,
        counted(len(capture.calls), "call"),
        f"{counted(unchecked, 'rule')} not checked" if unchecked else "",
        time_basis(capture),
    )


def _joined(*parts: str) -> str:
    return "  ·  ".join(filter(None, parts))
