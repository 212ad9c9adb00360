"""Searches of a capture, which mostly end at once but may have to go through every event."""

import time
from collections import deque
from collections.abc import Callable
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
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
_KEY_REPEAT = 0.07
"""In seconds. The same search asked for again this soon comes from a key that is held down, and does not queue."""


def is_large(capture: Capture) -> bool:
    return len(capture.places) > _SEARCHED_AT_ONCE


class _Search(NamedTuple):
    title: str
    begin: Callable[[], Callable[[], Any]] | None
    """Gives the work, when its turn has come. Without any, it only waits for its turn."""
    then: Callable[[Any], object]
    refused: Callable[[str], object]
    moves: bool


class Searcher(QObject):
    """Makes a session's searches one after another, so that they end as they would have if each were made at once."""

    working = Signal(QWidget)
    refused = Signal(str)
    """Why a move could not be made."""
    cancelled = Signal(str)
    """The title of the search."""
    rested = Signal()
    """It has been seen to be busy, and no longer is."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._task: Task | None = None
        self._searches: deque[_Search] = deque()
        """The first is under way."""
        self._asked = 0.0
        self._seen_busy = False
        for notifier in (session.moved, session.selection_changed):
            observe(self, notifier, self.give_up_moves)
        for notifier in (session.lane_changed, session.filter_changed, session.breakpoints.changed):
            observe(self, notifier, self._move_again)

    @property
    def busy(self) -> bool:
        """Whether something that the user asked for has yet to take effect."""
        return bool(self._searches)

    def cancel(self) -> None:
        """The search under way, with the moves that were to go on from it."""
        if self._searches:
            first = self._searches[0]
            self._give_up(lambda search: search is first or search.moves)
            self.cancelled.emit(first.title)

    def give_up_moves(self) -> None:
        if self._task:
            self._give_up(lambda search: search.moves)

    def withdraw(self, title: str) -> None:
        self._give_up(lambda search: search.title == title)

    def search(
        self, title: str, work: Callable[[], _T], then: Callable[[_T], object], refused: Callable[[str], object]
    ) -> None:
        """`refused` is given the message of an InputError."""
        self._add(_Search(title, lambda: work, then, refused, moves=False))

    def move(self, title: str, move: Callable[[Session], bool], in_vain: Callable[[], object]) -> None:
        """It is given up if the user goes elsewhere first."""

        def begin() -> Callable[[], tuple[Session, bool]]:
            twin = self._session.twin()
            return lambda: (twin, move(twin))

        def follow(outcome: tuple[Session, bool]) -> None:
            self._session.follow(outcome[0])
            if not outcome[1]:
                in_vain()

        self._add(_Search(title, begin, follow, self.refused.emit, moves=True))

    def after_moves(self, title: str, action: Callable[[], object]) -> None:
        """For what depends on where they lead."""
        if self._searches:
            self._add(_Search(title, None, lambda _: action(), self.refused.emit, moves=True))
        else:
            action()

    def after_keys(self, title: str, action: Callable[[], object]) -> None:
        """For what must follow the actions that wait for moves, but is wanted even if they are given up."""
        if any(not search.begin for search in self._searches):
            self._add(_Search(title, None, lambda _: action(), self.refused.emit, moves=False))
        else:
            action()

    def _give_up(self, unwanted: Callable[[_Search], bool]) -> None:
        if self._searches:
            if unwanted(self._searches[0]):
                self._drop_task()
            self._searches = deque(filterfalse(unwanted, self._searches))
            QTimer.singleShot(0, self, self._start)

    def _add(self, search: _Search) -> None:
        before, self._asked = self._asked, time.monotonic()
        if not (self._searches and self._searches[-1].title == search.title and self._asked - before < _KEY_REPEAT):
            self._searches.append(search)
            self._start()

    def _start(self) -> None:
        if self._seen_busy and not self._searches:
            self._seen_busy = False
            self.rested.emit()
        if self._task or not self._searches:
            return
        search = self._searches[0]
        if not search.begin:
            self._end(search.then, None)
            return
        if not is_large(self._session.capture):
            self._searches.popleft()
            try:
                result = search.begin()()
            except InputError as error:
                search.refused(str(error))
            else:
                search.then(result)
            return
        task = self._task = Task(self, _reporting, search.begin())
        task.succeeded.connect(lambda result: self._end(search.then, result))
        task.failed.connect(lambda failure: self._end(search.refused, failure.message))
        task.cancelled.connect(self._cancelled)
        task.wait(_PATIENCE)
        if task.running:
            self._seen_busy = True
            self.working.emit(ProgressStrip(task, search.title))

    def _end(self, tell: Callable[[_T], object], outcome: _T) -> None:
        self._task = None
        self._searches.popleft()
        tell(outcome)
        if self._searches or self._seen_busy:
            QTimer.singleShot(0, self, self._start)

    def _cancelled(self) -> None:
        if self._task:  # By its strip.
            self.cancel()

    def _drop_task(self) -> None:
        task, self._task = self._task, None
        if task:
            task.cancel()

    def _move_again(self) -> None:
        if self._task and self._searches[0].moves:
            self._drop_task()
            QTimer.singleShot(0, self, self._start)


def _reporting(function: Callable[[], _T], progress: Progress) -> _T:
    SEARCH_PROGRESS.set(progress)
    return function()
