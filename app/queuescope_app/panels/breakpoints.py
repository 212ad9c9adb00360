"""The list of breakpoints, and the way to add one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidgetItem,
)

from queuescope.debug.breakpoints import KINDS, BreakKind, Breakpoint, breakpoint_text, suggestions
from queuescope.debug.session import Session
from queuescope_app import theme
from queuescope_app.background.searching import Searcher
from queuescope_app.panels.base import Panel, button, named
from queuescope_app.panels.item_list import ItemList


class BreakpointsPanel(Panel):
    def __init__(self, session: Session, searcher: Searcher) -> None:
        super().__init__(session, "Breakpoints", session.breakpoints.changed)
        self._searcher = searcher
        self._points: list[Breakpoint] = []
        self.kind = named(QComboBox(), "Kind of breakpoint")
        self.kind.addItems([kind.title() for kind in KINDS])
        self.kind.setCurrentText("Call")
        self.target = named(QLineEdit(), "What to stop at")
        self.add_button = button("Add", "Add breakpoint")
        self.problem = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=2)
        self.problem.hide()
        self.list = ItemList("Breakpoints", "Add a breakpoint above, or press F9 on an event. F5 runs to it.")
        self.findings = named(QCheckBox("Stop at errors and warnings"), "Stop at errors and warnings")
        self.remove_button = button("Remove", "Remove breakpoint")
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.kind)
        top.addWidget(self.target, 1)
        top.addWidget(self.add_button)
        bottom.addWidget(self.findings, 1)
        bottom.addWidget(self.remove_button)
        self.column.addLayout(top)
        self.column.addWidget(self.problem)
        self.column.addWidget(self.list, 1)
        self.column.addLayout(bottom)
        self.setFocusProxy(self.target)
        self._completer = QCompleter(QStringListModel(self), self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.target.setCompleter(self._completer)
        self._suggested: BreakKind | None = None
        self.kind.currentIndexChanged.connect(self.invalidate)
        self.target.textEdited.connect(self.problem.hide)
        self.target.returnPressed.connect(self._add)
        self.add_button.clicked.connect(self._add)
        self.remove_button.clicked.connect(self._remove)
        self.list.removal_asked.connect(self._remove)
        self.list.itemChanged.connect(self._ticked)
        self.list.itemActivated.connect(self._visit)
        self.findings.clicked.connect(session.breakpoints.set_stop_at_findings)

    def refresh(self) -> None:
        capture, kind = self.session.capture, self._kind()
        self._points = list(self.session.breakpoints)
        with QSignalBlocker(self.list):
            items = self.list.show_texts([breakpoint_text(capture, point) for point in self._points])
            for item, point in zip(items, self._points, strict=True):
                item.setCheckState(Qt.CheckState.Checked if point.enabled else Qt.CheckState.Unchecked)
        self.remove_button.setEnabled(bool(self._points))
        self.findings.setChecked(self.session.breakpoints.stop_at_findings)
        self.problem.setStyleSheet(f"color: {theme.current().error_text.name()}")
        self.target.setPlaceholderText(KINDS[kind])
        if kind != self._suggested:
            self._suggested = kind
            self._completer.setModel(QStringListModel(suggestions(capture).get(kind, []), self._completer))

    def _kind(self) -> BreakKind:
        return list(KINDS)[self.kind.currentIndex()]

    def _add(self) -> None:
        session, kind, text = self.session, self._kind(), self.target.text()

        def add(point: Breakpoint) -> None:
            session.breakpoints.add(point)
            self.problem.hide()
            if self.target.text() == text:
                self.target.clear()

        prepare = partial(session.breakpoints.typed, kind, text)
        self._searcher.search(f"Breakpoint on {kind} {text}", prepare, add, self._refuse)

    def _refuse(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.show()

    def _remove(self) -> None:
        if self._points:
            self.session.breakpoints.remove(self._points[self.list.currentRow()])

    def _ticked(self, item: QListWidgetItem) -> None:
        self.session.breakpoints.enable(self._points[self.list.row(item)], item.checkState() == Qt.CheckState.Checked)

    def _visit(self, item: QListWidgetItem) -> None:
        point = self._points[self.list.row(item)]
        if point.kind == "event":
            self.session.select(int(point.target))
