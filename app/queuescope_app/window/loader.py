"""Turns an input into a capture without holding up the window."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, Signal

from queuescope.capture.file import SUFFIX
from queuescope.capture.file.reader import open_capture
from queuescope.capture.model import Capture
from queuescope.debug.session import Session
from queuescope.debug.tree.model import Arrangement
from queuescope.debug.tree.outline import Outline
from queuescope.errors import QueuescopeError
from queuescope.loading import Options
from queuescope_app.background.jobs import Background, Job, Task, Until, scratch_folder
from queuescope_app.background.worker import Failed
from queuescope_app.timeline.index import TimelineIndex, index_of
from queuescope_app.window import reading

_OPENED_AT_ONCE = 4 * 10**6
"""In bytes. A larger file may list so many threads that its manifest takes a while."""
_PAINTED_AT_ONCE = 2 * 10**6
"""With more slices than this, the timeline's columns are read before it is shown."""
_WAIT_OR_LANE = 1000
"""In slices. Each can take some Python to look up."""


@dataclass(frozen=True)
class Opened:
    capture: Capture
    file: Path
    """The capture file: the input itself, or one in `folder`."""
    folder: TemporaryDirectory[str] | None

    def discard(self) -> None:
        if self.folder:
            threading.Thread(target=self.folder.cleanup).start()  # Removing a large file takes a while.


class Loader(QObject):
    """One load. After `opened` the timeline can be painted; after `prepared`, everything else."""

    working = Signal(Background)
    opened = Signal(Opened)
    prepared = Signal(Opened, object)
    """With the tree's `Arrangement`. The receiver now owns the temporary folder."""
    failed = Signal(Failed)
    cancelled = Signal()

    def __init__(
        self,
        parent: QObject,
        path: Path,
        options: Options,
        tree: type[Outline],
        may_finish: Callable[[], bool] = lambda: True,
        replaced: Session | None = None,
    ) -> None:
        super().__init__(parent)
        self._path, self._options, self._tree, self._may_finish = path, options, tree, may_finish
        self._replaced = replaced
        self._folder: TemporaryDirectory[str] | None = None
        self._work: Background | None = None
        self._index: TimelineIndex | None = None
        """Kept until the timeline has taken it up."""

    def start(self) -> None:
        try:
            if reading.opens_directly(self._path, self._options):
                self._open(self._path)
                return
            self._folder = scratch_folder()
            file = Path(self._folder.name, f"capture{SUFFIX}")
            job = Job(self, reading.convert, self._path, self._options, file)
        except QueuescopeError as error:
            self._fail(Failed.of(error))
        except OSError as error:
            self._fail(Failed(f"cannot start reading {self._path.name}: {error.strerror or error}"))
        else:
            job.succeeded.connect(lambda _: self._open(file))
            self._watch(job)

    def cancel(self) -> None:
        if self._work:
            self._work.cancel()

    def _open(self, file: Path) -> None:
        read = partial(open_capture, file, self._options.limits, spill=True)
        if file.is_file() and file.stat().st_size > _OPENED_AT_ONCE:
            task = Task(self, lambda progress: read())
            task.succeeded.connect(lambda capture: self._read_ahead(Opened(capture, file, self._folder)))
            self._watch(task)
            return
        try:
            opened = Opened(read(), file, self._folder)
        except QueuescopeError as error:
            self._fail(Failed.of(error))
        else:
            self._read_ahead(opened)

    def _read_ahead(self, opened: Opened) -> None:
        capture = opened.capture
        if len(capture.slices) + _WAIT_OR_LANE * (len(capture.waits) + len(capture.lanes)) <= _PAINTED_AT_ONCE:
            self._prepare(opened)
            return
        index = self._index = index_of(capture)
        task = Task(self, lambda progress: index.read_ahead())
        task.succeeded.connect(lambda _: self._prepare(opened))
        self._watch(task)

    def _prepare(self, opened: Opened) -> None:
        self.opened.emit(opened)
        if old := self._replaced:
            task = Task(self, reading.prepare_again, opened.capture, self._tree, old.capture, old.kept_events())
        else:
            task = Task(self, reading.prepare, opened.capture, self._tree)
        task.succeeded.connect(lambda arrangement: self._finish(opened, arrangement))
        self._watch(task)

    def _finish(self, opened: Opened, arrangement: Arrangement) -> None:
        if self._may_finish():
            self.prepared.emit(opened, arrangement)
            self.deleteLater()
        else:
            waiting = Until(self, self._may_finish)
            waiting.succeeded.connect(lambda _: self._finish(opened, arrangement))
            self._watch(waiting)

    def _watch(self, work: Background) -> None:
        self._work = work
        work.failed.connect(self._fail)
        work.cancelled.connect(self._tidy)
        work.cancelled.connect(self.cancelled)
        self.working.emit(work)

    def _fail(self, failure: Failed) -> None:
        self._tidy()
        self.failed.emit(failure)

    def _tidy(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self.deleteLater()
