"""A window that compares two runs."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from queuescope.analysis.diff import Diff, diff
from queuescope.analysis.diff.words import Section, diff_lines, sections
from queuescope.capture.model import Capture
from queuescope.progress import Progress
from queuescope_app.analysis.diff_view import ROWS, DiffView
from queuescope_app.background.collecting import collect_after
from queuescope_app.background.jobs import Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.worker import Failed
from queuescope_app.timeline.index import TimelineIndex, index_of
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import tell


class _Compared(NamedTuple):
    changes: Diff
    listed: list[Section]
    indexes: list[TimelineIndex]
    """Kept until the timelines have taken them up."""


def _compare(before: Capture, after: Capture, progress: Progress) -> _Compared:
    changes, indexes = diff(before, after, progress), [index_of(before), index_of(after)]
    for index in indexes:
        index.read_ahead()
    return _Compared(changes, sections(changes, ROWS), indexes)


class Comparison(QDialog):
    """It works out the difference in the background, and deletes itself when it is closed."""

    def __init__(self, parent: QWidget, before: Capture, after: Capture, names: tuple[str, str]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        collect_after(self)
        room = parent.screen().availableGeometry()
        place = QRect(room.topLeft(), (room.size() * 0.9).boundedTo(QSize(1400, 1000)))
        place.moveCenter(room.center())
        self.setGeometry(place)  # Qt would put a tall dialog's title bar above the screen.
        self._owner, self._runs, self._names = parent, (before, after), names
        self.view: DiffView | None = None
        self._diff: Diff | None = None
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.swap = buttons.addButton("&Swap", QDialogButtonBox.ButtonRole.ActionRole)
        self.swap.clicked.connect(self._swap)
        self.copy = buttons.addButton("Copy as &text", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy_text)
        self.copy_image = buttons.addButton("Copy as &image", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_image.clicked.connect(self._copy_image)
        for button in (self.swap, self.copy, self.copy_image, buttons.button(QDialogButtonBox.StandardButton.Close)):
            button.setAutoDefault(False)
        QShortcut(QKeySequence("Ctrl+W"), self).activated.connect(self.reject)
        self._layout = QVBoxLayout(self)
        self._layout.addWidget(buttons)
        self._start()

    def _start(self) -> None:
        before, after = (one_line(name, 60) for name in self._names)
        self.setWindowTitle(f"{before} compared with {after} - queuescope")
        self._enable(False)
        task = Task(self, _compare, *self._runs)
        task.succeeded.connect(self._show)
        task.failed.connect(self._fail)
        strip = ProgressStrip(task, "Comparing")
        strip.cancel.clicked.connect(self.reject)
        task.ended.connect(strip.hide)
        self.finished.connect(task.cancel)
        self._layout.insertWidget(0, strip, 1, Qt.AlignmentFlag.AlignCenter)

    def _show(self, result: _Compared) -> None:
        self._diff, self.view = result.changes, DiffView(result.changes, self._names, result.listed)
        self._layout.insertWidget(0, self.view, 1)
        self.view.setFocus()
        self._enable(True)

    def _fail(self, failure: Failed) -> None:
        tell(self._owner, "The runs could not be compared", failure)
        self.reject()

    def _enable(self, on: bool) -> None:
        for button in (self.swap, self.copy, self.copy_image):
            button.setEnabled(on)

    def _swap(self) -> None:
        assert self.view
        self.view.hide()
        self.view.deleteLater()
        self.view, self._runs, self._names = None, self._runs[::-1], self._names[::-1]
        self._start()

    def _copy_text(self) -> None:
        assert self._diff
        QApplication.clipboard().setText("\n".join(diff_lines(self._diff)))

    def _copy_image(self) -> None:
        assert self.view
        QApplication.clipboard().setPixmap(self.view.grab())
