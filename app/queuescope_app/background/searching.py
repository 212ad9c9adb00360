"""Searches of a capture, which mostly end at once but may have to go through every event."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from queuescope.capture.model import Capture
from queuescope.debug.order import SEARCH_PROGRESS
from queuescope.debug.session import Session
from queuescope.errors import InputError
from queuescope.progress import Progress
from queuescope_app.background.jobs import Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.qt import observe

_T = TypeVar("_T")
_SEARCHED_AT_ONCE = 10**6
"""With more events than this, a search is made on another thread."""
_PATIENCE = 0.025
"""In seconds. The window waits this long for one, so that a quick one is answered in the same frame."""


def is_large(capture: Capture) -> bool:
    return len(capture.places) > _SEARCHED_AT_ONCE


class Searcher(QObject):
    """Makes one search at a time."""

    working = Signal(QWidget)
    refused = Signal(str)

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._task: Task | None = None
        self._title = ""

    @property
    def busy(self) -> bool:
        return self._task is not None

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def search(self, title: str, function: Callable[[], _T], then: Callable[[_T], object]) -> None:
        """It replaces a search under way, unless that has the same title, as it has while a key is held down."""
        if self._task and title == self._title:
            return
        self.cancel()
        if not is_large(self._session.capture):
            try:
                result = function()
            except InputError as error:
                self.refused.emit(str(error))
            else:
                then(result)
            return
        task = self._task = Task(self, _reporting, function)
        self._title = title
        task.succeeded.connect(then)
        task.failed.connect(lambda failure: self.refused.emit(failure.message))
        task.ended.connect(self._forget)
        task.wait(_PATIENCE)
        if task.running:
            self.working.emit(ProgressStrip(task, title))

    def _forget(self) -> None:
        self._task = None


class Mover(Searcher):
    """Makes a session's moves. One that is under way is given up when what it started from changes."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent, session)
        places = session.moved, session.selection_changed
        for notifier in (*places, session.lane_changed, session.filter_changed, session.breakpoints.changed):
            observe(self, notifier, self.cancel)

    def move(self, title: str, move: Callable[[Session], bool], in_vain: Callable[[], object]) -> None:
        def follow(moved: bool) -> None:
            self._session.follow(twin)
            if not moved:
                in_vain()

        twin = self._session.twin()
        self.search(title, lambda: move(twin), follow)


def _reporting(function: Callable[[], _T], progress: Progress) -> _T:
    SEARCH_PROGRESS.set(progress)
    return function()
