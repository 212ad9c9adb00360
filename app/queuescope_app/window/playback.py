"""Play and pause."""

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from queuescope.debug.session import Session
from queuescope_app.qt import observe

_TICK_MS = 30
_CROSSING_MS = 8000
"""How long the playhead takes to cross the timeline, so zooming in slows it down."""
_LONGEST_STRIDE_MS = 250


class Playback(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._ticking = False
        self._stride = _TICK_MS
        """The most that one tick plays. It shrinks while testing the breakpoints takes longer than a tick."""
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        observe(self, session.moved, self._moved)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
            return
        if self._session.at_end:
            self._session.restart()
        self._stride = _TICK_MS
        self._clock.start()
        self._timer.start()
        self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.changed.emit()

    def _tick(self) -> None:
        session, view = self._session, self._session.view
        self._ticking, more = True, False
        try:
            more = session.advance(view.span * min(self._clock.restart(), self._stride) // _CROSSING_MS)
        finally:
            self._ticking = False
            if not more:
                self.pause()
        is_slow = self._clock.elapsed() > _TICK_MS
        self._stride = max(self._stride // 2, 1) if is_slow else min(self._stride + 2, _LONGEST_STRIDE_MS)
        if not view.start <= session.time <= view.end:
            view.show(session.time, session.time + view.span)

    def _moved(self) -> None:
        if not self._ticking:
            self.pause()
