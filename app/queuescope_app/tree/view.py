"""The tree's rows as a flat table. QTreeView takes seconds to expand a million children; this takes milliseconds."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from queuescope.columns import NONE
from queuescope.debug.describe import tooltip as event_tooltip
from queuescope.debug.tree.model import EventTree
from queuescope_app import theme
from queuescope_app.qt import observe, tooltip
from queuescope_app.timeline.sprites import Sprites
from queuescope_app.tree.painter import GUTTER, ROW_HEIGHT, RowPainter

Index = QModelIndex | QPersistentModelIndex
T = TypeVar("T")
_ROOT = QModelIndex()
_KEPT_ROWS = 128
"""A step changes the look of only a few rows, so the pixels of a tall screen's worth are kept."""


class _Model(QAbstractTableModel):
    def __init__(self, tree: EventTree, parent: QWidget) -> None:
        super().__init__(parent)
        self._tree = tree
        self.count = len(tree)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not 0 <= index.row() < len(self._tree):
            return None
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self._tree[index.row()].text
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            marks = self._tree.marks(index.row())
            fold = ("expanded" if marks.expanded else "collapsed") if marks.expandable else ""
            return f"level {self._tree[index.row()].depth + 1} {fold}".strip()
        return self._tooltip(index.row()) if role == Qt.ItemDataRole.ToolTipRole else None

    def _tooltip(self, index: int) -> str:
        capture, row, marks = self._tree.session.capture, self._tree[index], self._tree.marks(index)
        lines = [row.text if row.event == NONE else event_tooltip(capture, row.event)]
        if marks.finding != NONE:
            finding = capture.findings[marks.finding]
            where = "Holds finding" if marks.finding_inside else "Finding"
            lines.append(f"{where} {marks.finding + 1}, {finding.rule}: {finding.message}")
        return tooltip(*lines, f"Note: {marks.note}" if marks.note else "")


class _Header(QHeaderView):
    def __init__(self, view: "TreeView") -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._view = view
        self.setStretchLastSection(True)
        self.setFixedHeight(ROW_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._view.row_painter.paint_header(painter, QRectF(self.viewport().rect()))


class TreeView(QTableView):
    menu_wanted = Signal(QPoint)
    rows_changed = Signal()

    def __init__(self, tree: EventTree, in_turn: Callable[[str, Callable[[], object]], object]) -> None:
        """`in_turn` decides when a key takes effect."""
        super().__init__()
        self.tree, self._in_turn = tree, in_turn
        self._model = _Model(tree, self)
        self._pixels = Sprites(_KEPT_ROWS)
        self._scroll_owed = True
        """Whether the cursor moved while there was no telling how many rows fit."""
        self.setAccessibleName("Events")
        self.setHorizontalHeader(_Header(self))
        rows = self.verticalHeader()
        rows.hide()
        rows.setMinimumSectionSize(ROW_HEIGHT)
        rows.setDefaultSectionSize(ROW_HEIGHT)
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setAutoScroll(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # Or its coming would move every row.
        session = tree.session
        for notifier in (session.selection_changed, session.moved, session.filter_changed):
            observe(self, notifier, self._session_changed)
        for notifier in (session.breakpoints.changed, session.bookmarks.changed, theme.changed):
            observe(self, notifier, self.viewport().update)

    @property
    def row_painter(self) -> RowPainter:
        return RowPainter(self.tree, theme.current())

    def catch_up(self) -> None:
        """Follow the session. A hidden view does so only when it is asked to, or shown."""
        if self._rearrange(self.tree.follow):
            self._scroll_to_cursor()

    def fold(self, row: int, expanded: bool, *, deep: bool = False) -> None:
        self._rearrange(lambda: self.tree.flat.set_expanded(row, expanded, deep=deep))

    def fold_all(self, expanded: bool) -> None:
        self._rearrange(lambda: self.tree.flat.set_all_expanded(expanded))
        self._scroll_to_cursor()

    def show_state(self, show: bool) -> None:
        self._rearrange(lambda: self.tree.flat.show_state(show))

    def keep_top_row(self, row: int) -> None:
        """Start at this row, rather than at the selection."""
        self._scroll_owed = False
        self.updateGeometries()
        self.verticalScrollBar().setValue(row)

    def paintEvent(self, event: QPaintEvent) -> None:
        rows, area, tree = self.row_painter, self.viewport().rect(), self.tree
        first, width = max(self.rowAt(0), 0), area.width()
        current = self.currentIndex().row() if self.hasFocus() else NONE
        tops = range(self.rowViewportPosition(first), area.height(), ROW_HEIGHT)
        box = QRectF(0, 0, width, ROW_HEIGHT)
        with QPainter(self.viewport()) as painter:
            painter.setClipRect(area)  # SVG and PDF do not clip a widget by themselves.
            for row, top in zip(range(first, len(tree)), tops, strict=False):
                shown, marks, focused = tree[row], tree.marks(row), row == current
                draw = partial(rows.paint_row, box=box, row=shown, marks=marks, focused=focused)
                key = shown, marks, focused, rows.theme
                self._pixels.paint(painter, key, box.translated(0, top), draw, rows.theme.background)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.catch_up()
        if self._scroll_owed:
            self._scroll_to_cursor()

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._in_turn(QKeySequence(event.key()).toString(), partial(self._take_key, kept := event.clone()))
        event.setAccepted(kept.isAccepted())

    def _take_key(self, event: QKeyEvent) -> None:
        row, flat, key = self.currentIndex().row(), self.tree.flat, event.key()
        page = max(self.viewport().height() // ROW_HEIGHT - 1, 1)
        targets: dict[int, int] = {
            Qt.Key.Key_Up: row - 1,
            Qt.Key.Key_Down: row + 1 if self.tree.cursor != NONE else row,
            Qt.Key.Key_PageUp: row - page,
            Qt.Key.Key_PageDown: row + page,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(flat),
        }
        if key in targets:
            self._choose(targets[key])
        elif row == NONE:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self.tree[row].text)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(row)
            self.tree.zoom_to_cursor()
        elif key == Qt.Key.Key_Right and flat.is_expanded(row) and flat.can_expand(row):
            self._choose(row + 1)
        elif key in (Qt.Key.Key_Right, Qt.Key.Key_Plus, Qt.Key.Key_Asterisk):
            self.fold(row, True, deep=key == Qt.Key.Key_Asterisk)
        elif key == Qt.Key.Key_Minus or (key == Qt.Key.Key_Left and flat.is_expanded(row) and flat.can_expand(row)):
            self.fold(row, False)
        elif key == Qt.Key.Key_Left:
            parent = flat.parent_row(row)
            self._choose(row if parent == NONE else parent)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row, x = self.rowAt(int(event.position().y())), event.position().x()
        if row == NONE:
            return
        if event.button() != Qt.MouseButton.LeftButton:
            self._choose(row, move=False)
        elif x < GUTTER:
            self.tree.session.breakpoints.toggle_event(self.tree[row].event)
        elif self._on_toggle(row, x):
            deep = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.fold(row, not self.tree.flat.is_expanded(row), deep=deep)
        else:
            self._choose(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row, x = self.rowAt(int(event.position().y())), event.position().x()
        if row == NONE or x < GUTTER or self._on_toggle(row, x) or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        else:
            self._choose(row)
            self.tree.zoom_to_cursor()
            self.fold(self.tree.cursor_row, True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt's own would move its current row away from the selection."""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())

    def _on_toggle(self, row: int, x: float) -> bool:
        left, right = self.row_painter.toggle_span(QRectF(self.viewport().rect()), self.tree[row].depth)
        return left - 4 <= x < right and self.tree.flat.can_expand(row)

    def _session_changed(self) -> None:
        if self.isVisible():
            self.catch_up()

    def _choose(self, row: int, *, move: bool = True) -> None:
        if len(self.tree):
            self._rearrange(lambda: self.tree.choose(min(max(row, 0), len(self.tree) - 1), move=move))
            self.scrollTo(self.currentIndex())

    def _rearrange(self, change: Callable[[], T]) -> T:
        """Make a change to the rows, keeping the view where it is."""
        flat, top = self.tree.flat, self.verticalScrollBar().value()
        top_item = int(flat.items[top]) if top < len(flat) else 0
        outcome = change()
        resized = self._model.count != len(flat)
        if resized:
            self._model.beginResetModel()
            self._model.count = len(flat)
            self._model.endResetModel()
            self.doItemsLayout()
        top = flat.nearest_row(top_item)
        current = self._model.index(top if self.tree.cursor == NONE else flat.nearest_row(self.tree.cursor), 0)
        self.setCurrentIndex(current)
        self.verticalScrollBar().setValue(top)
        self.viewport().update()
        if resized:
            self.rows_changed.emit()
        return outcome

    def _scroll_to_cursor(self) -> None:
        row, self._scroll_owed = self.tree.cursor_row, not self.isVisible()
        if row != NONE:
            top, room = self.verticalScrollBar().value(), self.viewport().height() // ROW_HEIGHT
            far = not top - 2 <= row <= top + room + 1
            hint = QTableView.ScrollHint.PositionAtCenter if far else QTableView.ScrollHint.EnsureVisible
            self.scrollTo(self._model.index(row, 0), hint)
