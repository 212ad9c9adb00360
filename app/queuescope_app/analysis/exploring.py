"""The command Explore schedules."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QPushButton

from queuescope.capture.file.reader import open_capture
from queuescope_app.analysis.comparison import Comparison
from queuescope_app.analysis.explore_results import ExploreResults
from queuescope_app.analysis.explore_work import Entry, Explored, explore_into
from queuescope_app.background.jobs import Job
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.tidying import remove, scratch_folder
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import ask, tell, without_mnemonic
from queuescope_app.window.reading import is_scenario

if TYPE_CHECKING:
    from queuescope_app.window.main_window import MainWindow
    from queuescope_app.window.workspace import Workspace

_LONGER = 10
_LONGEST_BUTTON = 40


def explore_schedules(window: "MainWindow") -> None:
    path = window.document.path
    if any(each.is_busy_with(window.workspace) for each in window.findChildren(_Exploring)):
        window.say(f"{path.name} is being explored already")
        return
    warning = f"Exploring runs {path} once for each schedule. Whatever else it does, it will do each time."
    if not is_scenario(path) or ask(window, f"Run {path.name} many times?", warning, "Run"):
        _Exploring(window).start(1)


class _Exploring(QObject):
    """It lives as long as the window, which may be showing the captures in its folders."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        document = window.document
        self._window, self._document, self._workspace = window, document, window.workspace
        self._path, self._options, self._capture = document.path, document.options, window.session.capture
        self._folders: list[TemporaryDirectory[str]] = []

    def is_busy_with(self, workspace: "Workspace") -> bool:
        return workspace is self._workspace and any(job.running for job in self.findChildren(Job))

    def start(self, effort: int) -> None:
        """It ends with the capture that it reads, when that is closed or reloaded."""
        window, name, folder = self._window, self._path.name, scratch_folder()
        assert self._document.opened
        source = self._path if is_scenario(self._path) else self._document.opened.file
        job = Job(self, explore_into, Path(folder.name), source, self._path.stem, self._options, effort)
        job.succeeded.connect(lambda _: self._folders.append(folder))
        for outcome in (job.failed, job.cancelled):
            outcome.connect(lambda *_: remove(folder))
        job.succeeded.connect(lambda explored: self._show(explored, effort))
        job.failed.connect(lambda failure: tell(window, f"{name} could not be explored", failure))
        self._workspace.destroyed.connect(job.cancel)
        strip = ProgressStrip(job, f"Schedules of {name}")
        strip.cancel.clicked.connect(lambda: window.say("Exploring was cancelled"))
        window.status.show_work(strip)

    def _show(self, explored: Explored, effort: int) -> None:
        for earlier in self._window.findChildren(ExploreResults):
            earlier.reject()  # Their buttons, side by side, would push the window off the screen.
        results = ExploreResults(self._window, self._path.name, explored)
        self._workspace.destroyed.connect(results.more_button.hide)
        results.open_wanted.connect(self._open)
        results.compare_wanted.connect(self._compare)
        results.more_wanted.connect(lambda: self.start(effort * _LONGER))
        # The dialog would cover what it opens, so it waits behind a button.
        button = QPushButton(without_mnemonic(one_line(results.windowTitle(), _LONGEST_BUTTON)))
        button.clicked.connect(results.show)
        button.clicked.connect(results.activateWindow)
        results.open_wanted.connect(results.hide)
        results.finished.connect(button.deleteLater)
        self._window.status.addPermanentWidget(button)
        results.show()

    def _open(self, entry: Entry) -> None:
        window = self._window
        document = next((each for each in window.documents if each.path == entry.file), None)
        if document is None:
            document = window.add_document(entry.file)
            document.temporary = True
            document.load()
        window.tabs.setCurrentWidget(document)

        def select() -> None:
            if document and document.workspace and entry.index is not None:
                document.workspace.session.select_finding(entry.index)

        document.when_ready(select)
        window.activateWindow()

    def _compare(self, entry: Entry) -> None:
        other = open_capture(entry.file, self._options.limits)
        Comparison(self._window, self._capture, other, (self._path.name, entry.file.name)).show()
