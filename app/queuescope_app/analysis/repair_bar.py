"""The details panel's buttons for shrinking and repairing the selected finding, and the work that they start."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QPushButton, QWidget

from queuescope.capture.file import SUFFIX
from queuescope.capture.file.reader import open_capture
from queuescope.columns import NONE
from queuescope.debug.pages.page import Page
from queuescope.debug.session import Session
from queuescope.errors import QueuescopeError
from queuescope.text import counted
from queuescope_app.analysis.repair_page import repair_page
from queuescope_app.analysis.repair_work import Request, write_minimized, write_repaired
from queuescope_app.background.jobs import Job
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.tidying import remove, scratch_folder
from queuescope_app.background.worker import Failed
from queuescope_app.panels.page_view import PagePanel
from queuescope_app.qt import observe
from queuescope_app.window.exports import Order, write
from queuescope_app.window.messages import tell

if TYPE_CHECKING:
    from queuescope.analysis.fix import Repair
    from queuescope_app.window.document import Document
    from queuescope_app.window.main_window import MainWindow

DETAILS = "details"


def attach(window: "MainWindow", document: "Document", key: str, panel: QWidget) -> None:
    """For each panel that a document's workspace builds."""
    if key == DETAILS and isinstance(panel, PagePanel):
        panel.column.addWidget(RepairBar(window, document, panel))


def bar_of(window: "MainWindow") -> "RepairBar":
    """That of the current tab, brought to the front."""
    window.workspace.go_to(DETAILS)
    bar = window.workspace.docks[DETAILS].findChild(RepairBar)
    assert bar
    return bar


class RepairBar(QWidget):
    """It lasts as long as its capture: a reload forgets the repairs, and cancels the work."""

    def __init__(self, window: "MainWindow", document: "Document", panel: PagePanel) -> None:
        super().__init__(panel)
        self._window, self._document, self._panel, self._session = window, document, panel, panel.session
        self._outcomes: dict[int, Repair | str] = {}
        self._folders: dict[int, TemporaryDirectory[str]] = {}
        self._jobs: dict[tuple[object, int], Job] = {}
        self.destroyed.connect(partial(_abandon, self._jobs, self._folders))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 0, 2, 2)
        self.find_button = self._button("Find a fix", self.find_fix)
        self.preview_button = self._button("Preview this fix", self.preview)
        self.save_button = self._button("Save repaired log…", self.save)
        self.minimize_button = self._button("Minimize this finding", self.minimize)
        layout.addStretch()
        panel.build = partial(self._with_repair, panel.build)
        observe(self, self._session.selection_changed, self._update)
        self._update()

    def find_fix(self) -> None:
        finding = self._session.finding

        def found(request: Request, folder: TemporaryDirectory[str], outcome: "Repair | str") -> None:
            self._outcomes[finding], self._folders[finding] = outcome, folder
            self._panel.invalidate()
            self._panel.browser.verticalScrollBar().setValue(0)
            verdict = "has no verified repair" if isinstance(outcome, str) else "has a verified repair"
            self._window.say(f"Finding {finding + 1} {verdict}")

        if finding not in self._outcomes:
            self._start(write_repaired, f"repaired{SUFFIX}", f"Fixing finding {finding + 1}", found)

    def minimize(self) -> None:
        name, count, number = self._document.path.name, len(self._session.capture.calls), self._session.finding + 1

        def show(document: "Document", finding: int) -> None:
            assert document.workspace
            session = document.workspace.session
            session.select_finding(finding)
            document.banner.say(
                f"Finding {number} of {name}, in {len(session.capture.calls):,} of its {counted(count, 'call')}. "
                "This log is temporary: File > Export > Call log keeps it."
            )

        def made(request: Request, folder: TemporaryDirectory[str], finding: int) -> None:
            document = self._window.add_document(request.target)
            document.temporary = True
            document.destroyed.connect(lambda: remove(folder))
            document.when_ready(partial(show, document, finding))
            document.load()

        self._start(
            write_minimized, f"{self._document.path.stem}-minimal-{number}.jsonl", f"Minimizing finding {number}", made
        )

    def preview(self) -> None:
        from queuescope_app.analysis.comparison import Comparison

        name = f"preview {self._session.finding}"
        if shown := self.findChild(Comparison, name):
            shown.raise_()
            shown.activateWindow()
            return
        try:
            repaired = open_capture(self._repaired_file(), self._document.options.limits)
        except QueuescopeError as error:
            tell(self._window, "The fix cannot be shown", Failed.of(error))
            return
        comparison = Comparison(self, self._session.capture, repaired, (self._document.path.name, "the repaired run"))
        comparison.setObjectName(name)
        comparison.show()

    def save(self) -> None:
        document, repaired = self._document, self._repaired_file()
        suggested = self._window.folder_for(document) / f"{document.path.stem}-repaired.jsonl"
        name, _ = QFileDialog.getSaveFileName(self, "Save repaired log", str(suggested), "Call logs (*.jsonl)")
        if name:
            order = Order("calls", document.path, repaired, (), Path(name), None, False, document.options.limits)
            document.write(Job(document, write, order), order.target)

    def _repaired_file(self) -> Path:
        return Path(self._folders[self._session.finding].name, f"repaired{SUFFIX}")

    def _start(self, work: Callable[..., object], name: str, title: str, then: Callable[..., None]) -> None:
        """Runs `work` on the selected finding. `then` is given the folder of its file, to keep while it needs it."""
        document, key = self._document, (work, self._session.finding)
        if key in self._jobs or document.opened is None:
            return
        try:
            folder = scratch_folder()
            occurrence = self._session.occurrence - self._session.capture.findings[key[1]].first
            target = Path(folder.name, name)
            request = Request(document.opened.file, key[1], occurrence, target, document.options.limits)
            job = Job(self._window, work, request)
        except OSError as error:
            tell(self._window, f"{title} failed", Failed(f"cannot start: {error.strerror or error}"))
            return

        def over() -> None:
            if self._jobs.pop(key, None):
                self._update()

        self._jobs[key] = job
        job.succeeded.connect(partial(then, request, folder))
        job.failed.connect(lambda failure: tell(self._window, f"{title} failed", failure))
        for outcome in (job.failed, job.cancelled):
            outcome.connect(lambda *_: remove(folder))
        job.ended.connect(over)
        document.working.emit(ProgressStrip(job, title))
        self._update()

    def _with_repair(self, build: Callable[[Session], Page], session: Session) -> Page:
        """It goes under the finding's heading and message."""
        page, outcome = build(session), self._outcomes.get(session.finding)
        return page if outcome is None else [*page[:2], *repair_page(outcome), *page[2:]]

    def _button(self, text: str, action: Callable[[], None]) -> QPushButton:
        button = QPushButton(text)
        button.setMinimumWidth(1)
        button.clicked.connect(action)
        layout = self.layout()
        assert layout
        layout.addWidget(button)
        return button

    def _update(self) -> None:
        finding = self._session.finding
        outcome = self._outcomes.get(finding)
        self.setVisible(finding != NONE)
        self.find_button.setVisible(outcome is None)
        self.find_button.setEnabled((write_repaired, finding) not in self._jobs)
        self.minimize_button.setEnabled((write_minimized, finding) not in self._jobs)
        for button in (self.preview_button, self.save_button):
            button.setVisible(outcome is not None and not isinstance(outcome, str))


def _abandon(jobs: dict[tuple[object, int], Job], folders: dict[int, TemporaryDirectory[str]], *_: object) -> None:
    while jobs:
        jobs.popitem()[1].cancel()
    for folder in folders.values():
        remove(folder)
