"""The findings of all schedules, each of which opens as a capture."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from queuescope_app import theme
from queuescope_app.analysis.explore_work import Entry, Explored
from queuescope_app.qt import observe, tooltip
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import plain_label

_OWN = "in the input's own schedule"
_MOST_LISTED = 500


class ExploreResults(QDialog):
    open_wanted = Signal(Entry)
    compare_wanted = Signal(Entry)
    more_wanted = Signal()

    def __init__(self, parent: QWidget, name: str, explored: Explored) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Schedules of {one_line(name, 60)}")
        self._entries, notes = explored.entries, [*explored.notes]
        if len(self._entries) > _MOST_LISTED:
            self._entries = sorted(self._entries, key=lambda entry: not entry.reordering)[:_MOST_LISTED]
            notes.append(
                f"Of {len(explored.entries):,} findings, {_MOST_LISTED} are listed, those of other schedules first."
            )
        self.verdict = plain_label(" ".join([explored.verdict, *notes]), wrap=True)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setAccessibleName("Findings")
        self.list.setHeaderLabels(["Finding", "Happens"])
        for entry in self._entries:
            item = QTreeWidgetItem(self.list, [f"{entry.severity}: {entry.title}", one_line(_when(entry), 300)])
            item.setToolTip(1, tooltip(_when(entry)))
        self.list.setColumnWidth(0, self.list.sizeHintForColumn(0) + 24)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("The selected finding")

        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._buttons.rejected.connect(self.reject)
        self.open_button = self._button("&Open this schedule", bool(self._entries))
        self.open_button.clicked.connect(lambda: self.open_wanted.emit(self._current()))
        self.compare_button = self._button("Co&mpare with the input", bool(self._entries))
        self.compare_button.clicked.connect(lambda: self.compare_wanted.emit(self._current()))
        self.more_button = self._button("Explore ten times as &long", not explored.complete)
        self.more_button.clicked.connect(self.more_wanted)
        self.more_button.clicked.connect(self.accept)
        self.list.itemDoubleClicked.connect(self.open_button.click)
        self.list.currentItemChanged.connect(self._show)

        layout = QVBoxLayout(self)
        layout.addWidget(self.verdict)
        layout.addWidget(self.list, 1)
        layout.addWidget(self.details, 1)
        layout.addWidget(self._buttons)
        if first := self.list.topLevelItem(0):
            self.open_button.setDefault(True)
            self.list.setCurrentItem(first)
            self.resize(900, 380)
        else:
            self.list.hide()
            self.details.hide()
            self.setMinimumWidth(480)
        observe(self, theme.changed, self._colour)
        self._colour()

    def _button(self, text: str, shown: bool) -> QPushButton:
        button = QPushButton(text)
        if shown:
            self._buttons.addButton(button, QDialogButtonBox.ButtonRole.ActionRole)
        return button

    def _current(self) -> Entry:
        return self._entries[self.list.currentIndex().row()]

    def _show(self) -> None:
        entry = self._current()
        self.details.setPlainText(f"{entry.message}\n\nIt happens {_when(entry)}.")
        self.compare_button.setEnabled(bool(entry.reordering))

    def _colour(self) -> None:
        for row, entry in enumerate(self._entries):
            if item := self.list.topLevelItem(row):
                item.setForeground(0, QBrush(theme.current().severity_text(entry.severity)))


def _when(entry: Entry) -> str:
    return f"if {entry.reordering}" if entry.reordering else _OWN
