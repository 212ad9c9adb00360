"""Turns an input into a capture without holding up the window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QObject, Signal

from queuescope.capture.file import SUFFIX
from queuescope.capture.model import Capture
from queuescope.debug.tree.model import Arrangement
from queuescope.debug.tree.outline import Outline
from queuescope.errors import QueuescopeError
from queuescope.loading import Options
from queuescope_app.background.jobs import Background, Job, Task, Until
from queuescope_app.background.tidying import remove, scratch_folder
from queuescope_app.background.worker import Failed
from queuescope_app.timeline.index import TimelineIndex, index_of
from queuescope_app.window import reading
from queuescope_app.window.succession import Work

_OPENED_AT_ONCE = 4 * 10**6
"""In bytes. A larger file may keep the disk busy, or list so many threads that its manifest takes a while."""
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
            remove(self.folder)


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
        more_work: Callable[[Arrangement], Work | None] = lambda _: None,
        *,
        spill: bool = False,
    ) -> None:
        """`more_work` is asked for something to do on another thread, until it has nothing."""
        super().__init__(parent)
        self._path, self._options, self._tree, self._may_finish = path, options, tree, may_finish
        self._more_work, self._spill = more_work, spill
        self._folder: TemporaryDirectory[str] | None = None
        self._work: Background | None = None
        self._index: TimelineIndex | None = None
        """Kept until the timeline has taken it up."""

    def start(self) -> None:
        self._open(self._path, self._options)

    def cancel(self) -> None:
        if self._work:
            self._work.cancel()

    def _open(self, file: Path, options: Options) -> None:
        def go_on(capture: Capture | None) -> None:
            if capture is None:
                self._convert()
            else:
                self._read_ahead(Opened(capture, file, self._folder))

        open_directly = partial(reading.open_directly, file, options, spill=self._spill)
        if _is_large(file):
            task = Task(self, lambda progress: open_directly())
            task.succeeded.connect(go_on)
            self._watch(task)
            return
        try:
            capture = open_directly()
        except QueuescopeError as error:
            self._fail(Failed.of(error))
        else:
            go_on(capture)

    def _convert(self) -> None:
        try:
            self._folder = scratch_folder()
            file = Path(self._folder.name, f"capture{SUFFIX}")
            job = Job(self, reading.convert, self._path, self._options, file)
        except OSError as error:
            self._fail(Failed(f"cannot start reading {self._path.name}: {error.strerror or error}"))
        else:
            job.succeeded.connect(lambda _: self._open(file, Options(limits=self._options.limits)))
            self._watch(job)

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
        task = Task(self, reading.prepare, opened.capture, self._tree)
        task.succeeded.connect(lambda arrangement: self._finish(opened, arrangement))
        self._watch(task)

    def _finish(self, opened: Opened, arrangement: Arrangement) -> None:
        work = self._more_work(arrangement)
        if not work and self._may_finish():
            self.prepared.emit(opened, arrangement)
            self.deleteLater()
        else:
            waiting = Task(self, work) if work else Until(self, self._may_finish)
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
            remove(self._folder)
        self.deleteLater()


def _is_large(file: Path) -> bool:
    try:
        return file.stat().st_size > _OPENED_AT_ONCE
    except OSError:
        return False  # Opening it will say why.
