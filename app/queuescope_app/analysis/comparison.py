"""A window that compares two runs."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from queuescope.capture.model import Capture
from queuescope_app.analysis.comparison_work import Compared, compare
from queuescope_app.background.collecting import collect_after
from queuescope_app.background.jobs import Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.worker import Failed
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import tell

if TYPE_CHECKING:
    from queuescope_app.analysis.diff_view import DiffView


class Comparison(QDialog):
    """It works out the difference in the background, and deletes itself when it is closed."""

    def __init__(self, parent: QWidget, before: Capture, after: Capture, names: tuple[str, str]) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        collect_after(self, before, after)
        room = parent.screen().availableGeometry()
        place = QRect(room.topLeft(), (room.size() * 0.9).boundedTo(QSize(1400, 1000)))
        place.moveCenter(room.center())
        self.setGeometry(place)  # Qt would put a tall dialog's title bar above the screen.
        self._owner, self._runs, self._names = parent, (before, after), names
        self.view: DiffView | None = None
        self._text = ""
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
        task = Task(self, compare, *self._runs)
        task.succeeded.connect(self._show)
        task.failed.connect(self._fail)
        strip = ProgressStrip(task, "Comparing")
        strip.cancel.clicked.connect(self.reject)
        task.ended.connect(strip.hide)
        self.finished.connect(task.cancel)
        self._layout.insertWidget(0, strip, 1, Qt.AlignmentFlag.AlignCenter)

    def _show(self, result: Compared) -> None:
        from queuescope_app.analysis.diff_view import DiffView  # The task has by now imported most of what it needs.

        self._text, self.view = result.text, DiffView(result.changes, self._names, result.listed)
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
        QApplication.clipboard().setText(self._text)

    def _copy_image(self) -> None:
        assert self.view
        QApplication.clipboard().setPixmap(self.view.grab())
