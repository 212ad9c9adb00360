"""One tab: an input, its capture, and keeping the two in step."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from queuescope.capture.file import save
from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.model import Arrangement
from queuescope.loading import Options
from queuescope.readers import CALL_LOG
from queuescope.text import counted
from queuescope_app.background.jobs import Background, Job, Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.worker import Failed
from queuescope_app.qt import observe
from queuescope_app.window.banner import Banner
from queuescope_app.window.file_watch import FileWatch
from queuescope_app.window.loader import Loader, Opened
from queuescope_app.window.messages import tell
from queuescope_app.window.preferences import Preferences
from queuescope_app.window.reading import is_scenario
from queuescope_app.window.succession import Succession, Work
from queuescope_app.window.workspace import Workspace


class Document(QWidget):
    changed = Signal()
    """Its workspace, its name, or whether it is ready, busy or saved."""
    workspace_made = Signal(Workspace)
    abandoned = Signal()
    """Its first load failed or was cancelled, so it has nothing to show."""
    working = Signal(ProgressStrip)
    saved = Signal(Path)
    said = Signal(str)

    def __init__(self, path: Path, options: Options, preferences: Preferences) -> None:
        super().__init__()
        self.path, self.options = path, options
        self.temporary = False
        """Whether its input is a file of ours, in a folder that goes with the tab."""
        self._preferences = preferences
        self.workspace: Workspace | None = None
        self.opened: Opened | None = None
        """None until everything has been read."""
        self.writing: Background | None = None
        self._loader: Loader | None = None
        self._succession: Succession | None = None
        self._on_ready: list[Callable[[], None]] = []
        self.banner = Banner()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(self.banner)
        self._watch = FileWatch(self, self._is_call_log)
        self._watch.changed.connect(self._input_changed)
        self._watch.removed.connect(self._input_removed)

    @property
    def title(self) -> str:
        return self.path.name + "*" * self.unsaved

    @property
    def ready(self) -> bool:
        return self.workspace is not None and self.workspace.ready

    @property
    def loading(self) -> bool:
        return self._loader is not None

    @property
    def unsaved(self) -> bool:
        return self.workspace is not None and self.workspace.session.bookmarks.unsaved

    @property
    def is_capture_file(self) -> bool:
        """Whether what is shown is the file itself, not something made from it."""
        return self.opened is not None and self.opened.file == self.path

    def load(self) -> None:
        """Read the input. If it was read before, the old capture stays until the new one is whole."""
        self._watch.accept(self.path)
        tree = self.workspace.tree.kind if self.workspace else ByExecution
        if self.opened and self.workspace:
            self._succession = Succession(self.workspace.session, self.workspace.tree.hand_folding_to)
        loader = self._loader = Loader(
            self, self.path, self.options, tree, self._may_replace, self._more_work, spill=not self.opened
        )
        loader.working.connect(self._show_loading)
        loader.opened.connect(self._opened)
        loader.prepared.connect(self._prepared)
        loader.failed.connect(self._load_failed)
        loader.cancelled.connect(self._load_over)
        self._update()
        loader.start()

    def when_ready(self, action: Callable[[], None]) -> None:
        if self.ready:
            action()
        else:
            self._on_ready.append(action)

    def show_session(self, session: Session) -> Workspace:
        old, workspace = self.workspace, Workspace(session, self._preferences, self.workspace)
        self.workspace = workspace
        self.workspace_made.emit(workspace)
        observe(workspace, session.bookmarks.changed, self.changed.emit)
        had_focus = self.isAncestorOf(self.window().focusWidget() or self)
        self._layout.addWidget(workspace, 1)
        self.setFocusProxy(workspace)
        if old:
            old.hide()
            old.deleteLater()
            workspace.show()  # Now, so that its layout is restored before the user's place in it.
        if had_focus:
            workspace.setFocus()
        self._show_notes(session)
        self.changed.emit()
        return workspace

    def save(self, target: Path, then: Callable[[], object] | None = None) -> None:
        """Write the capture with its bookmarks. From then on, the tab is that file."""
        self._stop_work()
        assert self.workspace
        session = self.workspace.session
        marks = session.capture.bookmarks

        def saved() -> None:
            assert self.opened
            self.opened.discard()
            self.path, self.options = target, Options(limits=self.options.limits)
            self.opened, self.temporary = Opened(session.capture, target, None), False
            self._watch.accept(target)
            self._show_notes(session)
            if session.capture.bookmarks == marks:
                session.bookmarks.mark_saved()
            self.saved.emit(target)

        task = Task(self, save, session.capture, target)
        task.succeeded.connect(lambda _: saved())
        self.write(task, target)
        if then:
            task.succeeded.connect(lambda _: then())

    def write(self, work: Background, target: Path) -> None:
        """Show the progress and the outcome of work that writes a file."""
        self.writing = work
        for outcome in (work.succeeded, work.failed, work.cancelled):
            outcome.connect(self._written)
        work.succeeded.connect(lambda _: self.said.emit(f"Saved {target}"))
        work.failed.connect(lambda failure: tell(self.window(), f"{target.name} was not saved", failure))
        self.working.emit(ProgressStrip(work, f"Saving {target.name}"))
        self._update()

    def discard(self) -> None:
        """Stop all work, and remove the temporary files."""
        self.blockSignals(True)
        self._stop_work()
        self._watch.set_active(False)
        if self.opened:
            self.opened.discard()
        if self.workspace:
            self.workspace.remember_layout()
            self.workspace.playback.pause()
        self.deleteLater()

    def _show_notes(self, session: Session) -> None:
        """In place of any notice about the file."""
        origin = session.capture.calls.origin
        if origin.stopped:
            self.banner.say("The scenario stopped early; this is what it did until then.", origin.stopped)
        elif origin.notes:
            self.banner.say("", " ".join(origin.notes))
        else:
            self.banner.hide()

    def _stop_work(self) -> None:
        for work in (self._loader, self.writing):
            if work:
                work.cancel()

    def _update(self) -> None:
        self._watch.set_active(not self.loading and not self.writing)
        self.changed.emit()

    def _written(self) -> None:
        self.writing = None
        self._update()

    def _show_loading(self, work: Background) -> None:
        strip = ProgressStrip(work, f"{'Reloading' if self.opened else 'Opening'} {self.path.name}")
        if isinstance(work, Job) and is_scenario(self.path):
            strip.offer_to_stop(work)
        if self.workspace:
            self.working.emit(strip)
        else:
            self._layout.addWidget(strip, 1, Qt.AlignmentFlag.AlignCenter)
            work.succeeded.connect(strip.hide)
            QShortcut(QKeySequence.StandardKey.Cancel, strip).activated.connect(work.cancel)

    def _is_call_log(self) -> bool:
        opened = self.opened
        return opened is not None and not self.is_capture_file and opened.capture.calls.origin.format == CALL_LOG.name

    def _may_replace(self) -> bool:
        """A dialog, a menu or a search acts on the session that it began with, so a note would go to the old one."""
        in_use = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return not (self.opened and self.workspace and (in_use or self.workspace.searcher.busy))

    def _opened(self, opened: Opened) -> None:
        if not self.opened:
            self.show_session(Session(opened.capture))

    def _more_work(self, arrangement: Arrangement) -> Work | None:
        if not (self._succession and self.workspace):
            return None
        self.workspace.playback.pause()  # Or there would always be a new place to look for.
        return self._succession.work(arrangement)

    def _prepared(self, opened: Opened, arrangement: Arrangement) -> None:
        workspace = self.workspace
        assert workspace
        spot = workspace.spot() if self.opened else None
        if self.opened and self._succession:
            session = self._succession.finish()
            self.opened.discard()
            workspace = self.show_session(session)
            lost = len(session.missing_events())
            warning = f". It lacks {counted(lost, 'event')} that you marked" if lost else ""
            self.said.emit(f"Reloaded {self.path.name}{warning}")
        self.opened = opened
        workspace.complete(arrangement)
        if spot:
            workspace.return_to(spot)
        self._load_over()
        while self._on_ready:
            self._on_ready.pop(0)()

    def _load_failed(self, failure: Failed) -> None:
        if self.opened:
            self.banner.say("This is the last version that could be read.", failure.details or failure.message)
        elif self.workspace and self._watch.outdated:  # It was replaced before all of it had been read.
            self.load()
            return
        else:
            tell(self.window(), f"{self.path.name} could not be opened", failure)
        self._load_over()

    def _load_over(self) -> None:
        self._loader = self._succession = None
        self._update()
        if not self.opened:
            self.abandoned.emit()

    def _input_changed(self) -> None:
        if self._preferences.reload_on_change:
            self.load()
        else:
            self.banner.say(f"{self.path.name} has changed on disk. File > Reload reads it again.")

    def _input_removed(self) -> None:
        self.banner.say(f"{self.path.name} is no longer on disk. Save As keeps what is shown here.")
