"""Notices when a file changes."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

_POLL_MS = 300
_MOST_BUSY_POLLS = 6


class FileWatch(QObject):
    """It polls, since editors save by replacing a file, and network drives send no notices."""

    changed = Signal()
    """The file differs from the one that was accepted, and its writer has paused or is being followed."""
    removed = Signal()

    def __init__(self, parent: QObject, follows: Callable[[], bool]) -> None:
        """`follows` says if the file can be read while it is written, so that its writer need not pause."""
        super().__init__(parent)
        self._follows = follows
        self._path = Path()
        self._busy_polls = 0
        self._accepted = self._seen = self._stamp()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def accept(self, path: Path) -> None:
        """Take the file as it is now to be the one that is open."""
        self._path = path
        self._accepted = self._seen = self._stamp()

    @property
    def outdated(self) -> bool:
        """Whether there is now another version than the accepted one."""
        return self._stamp() not in (self._accepted, None)

    def set_active(self, active: bool) -> None:
        if not active:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def _poll(self) -> None:
        before, self._seen = self._seen, self._stamp()
        self._busy_polls = 0 if before == self._seen else self._busy_polls + 1
        overdue = self._busy_polls > _MOST_BUSY_POLLS and self._follows()
        if self._seen != self._accepted and (not self._busy_polls or overdue):
            self._busy_polls = 0
            self._accepted = self._seen
            (self.changed if self._seen else self.removed).emit()

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
