"""The tree, with its filter and its two arrangements."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from queuescope.debug.filter import Filter
from queuescope.debug.order import SEARCH_PROGRESS
from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.model import Arrangement, EventTree
from queuescope.debug.tree.outline import Outline
from queuescope.debug.tree.recording import ByRecording
from queuescope_app import theme
from queuescope_app.background.jobs import Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.searching import Searcher, is_large
from queuescope_app.qt import observe
from queuescope_app.tree.picture import picture_from
from queuescope_app.tree.view import TreeView
from queuescope_app.window import reading
from queuescope_app.window.messages import plain_label, tell
from queuescope_app.window.search_field import SearchField

_KINDS: dict[type[Outline], str] = {ByExecution: "By execution", ByRecording: "By recording"}
_TYPING_MS = 250
_FILTER = "Filter"


class TreePane(QWidget):
    menu_wanted = Signal(QPoint)
    changed = Signal()
    working = Signal(QWidget)

    def __init__(self, session: Session, searcher: Searcher, *, show_state: bool) -> None:
        super().__init__()
        self._session, self._searcher = session, searcher
        self._show_state = show_state
        self._views: dict[type[Outline], TreeView] = {}
        self._asked: set[type[Outline]] = set()
        self.filtering = False
        self.kind: type[Outline] = ByExecution

        self.filter = SearchField("Filter", "Filter, as in Draw -Depth")
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self._apply_filter)
        self.filter.textEdited.connect(lambda _: self._stop_filtering())
        self.filter.textEdited.connect(lambda _: self._typing.start())
        searcher.cancelled.connect(self._filter_cancelled)
        self.filter.entered.connect(self._leave_filter)
        self.filter.escaped.connect(self.filter.clear)
        self.filter.escaped.connect(self._leave_filter)
        self.kinds = QComboBox()
        self.kinds.setAccessibleName("Arrangement of the tree")
        self.kinds.addItems(list(_KINDS.values()))
        self.kinds.activated.connect(lambda row: self.arrange(list(_KINDS)[row]))
        self.problem = plain_label(wrap=True)
        self.problem.setContentsMargins(6, 0, 6, 4)
        self.empty = plain_label(wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setMargin(16)
        self.empty.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)

        self._bar = QWidget(enabled=False)
        bar = QHBoxLayout(self._bar)
        bar.setContentsMargins(4, 3, 4, 3)
        bar.setSpacing(4)
        bar.addWidget(self.filter, 1)
        bar.addWidget(self.kinds)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in (self._bar, self.problem, self._pages):
            layout.addWidget(widget)
        observe(self, session.filter_changed, self._show_filter)
        self._show_filter()

    @property
    def view(self) -> TreeView | None:
        """None while the tree is being built."""
        return self._views.get(self.kind)

    def add(self, arrangement: Arrangement) -> None:
        if self._show_state:
            arrangement.flat.show_state(True)
        view = TreeView(EventTree(self._session, arrangement), self._searcher.after_moves)
        self._views[type(arrangement.outline)] = view
        view.menu_wanted.connect(self.menu_wanted)
        view.rows_changed.connect(self._show_page)
        self._pages.addWidget(view)
        self._bar.setEnabled(True)
        self._show_page()

    def arrange(self, kind: type[Outline]) -> None:
        self.kind = kind
        if kind not in self._views and kind not in self._asked:
            self._asked.add(kind)
            task = self._build(kind, reading.prepare, self._session.capture, kind)
            task.succeeded.connect(partial(self._add_filtered, None))
        self._show_page()

    def filter_by(self, text: str) -> None:
        """As if it were typed."""
        self.filter.setText(text)
        self._apply_filter()

    def hand_folding_to(self, arrangement: Arrangement) -> None:
        if view := self._views.get(type(arrangement.outline)):
            arrangement.flat.fold_like(view.tree.flat)

    def fold_all(self, expanded: bool) -> None:
        if self.view:
            self.view.fold_all(expanded)

    def show_state(self, show: bool) -> None:
        if show != self._show_state:
            self._show_state = show
            for view in self._views.values():
                view.show_state(show)

    def _build(self, kind: type[Outline], function: Callable[..., object], *arguments: object) -> Task:
        def go_back() -> None:
            self._asked.remove(kind)
            self.arrange(next(iter(self._views)))

        task = Task(self, function, *arguments)
        task.failed.connect(lambda failure: tell(self.window(), "The tree could not be built", failure))
        task.cancelled.connect(go_back)
        if is_large(self._session.capture):
            self.working.emit(ProgressStrip(task, f"Tree {_KINDS[kind].lower()}"))
        return task

    def _add_filtered(self, matched: Filter | None, arrangement: Arrangement) -> None:
        """The filter may change while its rows are being found."""
        if (found := self._session.filter) and found is not matched:
            task = self._build(type(arrangement.outline), reading.match, lambda: found, [arrangement])
            task.succeeded.connect(lambda _: self._add_filtered(found, arrangement))
        else:
            self.add(arrangement)

    def _leave_filter(self) -> None:
        """The keyboard leaves at once, for the keys that follow. It comes back if there is nothing to go to."""

        def come_back(refused: bool) -> None:
            if self.hasFocus() and (refused or (self.view and not len(self.view.tree))):
                self.filter.setFocus()

        if self.filter.hasFocus():
            self.setFocus()
        self._apply_filter(come_back)

    def _apply_filter(self, then: Callable[[bool], object] = lambda refused: None) -> None:
        self._stop_filtering()
        session, text = self._session, self.filter.text()
        trees = [view.tree.arrangement for view in self._views.values()]

        def find() -> Filter:
            shown = session.filter
            return shown if shown and shown.text.strip() == text.strip() else Filter(session.capture, text)

        def use(found: Filter | None) -> None:
            if len(self._views) > len(trees):
                self._apply_filter(then)
                return
            self._stop_filtering()
            session.use_filter(found)
            self._show_filter()
            then(False)

        def refuse(message: str) -> None:
            self._stop_filtering()
            self._show_problem(message)
            then(True)

        def work() -> Filter | None:
            return reading.match(find, trees, progress=SEARCH_PROGRESS.get()) if text.strip() else None

        self.filtering = True
        self._searcher.search(_FILTER, work, use, refuse)

    def _stop_filtering(self) -> None:
        self._typing.stop()
        self.filtering = False
        self._searcher.withdraw(_FILTER)

    def _filter_cancelled(self, title: str) -> None:
        if title == _FILTER:
            self._stop_filtering()
            self._show_filter()

    def _show_filter(self) -> None:
        found = self._session.filter
        text = found.text if found else ""
        if text.strip() != self.filter.text().strip():
            self.filter.setText(text)
        self._show_problem(found.warning if found else "")
        if self.view:
            self.view.catch_up()
        self._show_page()

    def _show_problem(self, text: str) -> None:
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, theme.current().error_text)
        self.problem.setPalette(palette)
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _show_page(self) -> None:
        view, page = self.view, self._pages.currentWidget()
        focused = page is not None and page.hasFocus()
        if view:
            view.catch_up()
            picture_from(view.tree)
        self.empty.setText(self._why_empty() if view else "Reading the events…")
        page = view if view and len(view.tree) else self.empty
        page.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(page)
        if focused:
            page.setFocus()
        self.kinds.setCurrentText(_KINDS[self.kind])
        self.changed.emit()

    def _why_empty(self) -> str:
        if not self._session.filter:
            return "This input holds no calls."
        if self.kind is ByExecution:
            return "No GPU work matches the filter. CPU calls are listed by recording."
        return "No call matches the filter. GPU work is listed by execution."
