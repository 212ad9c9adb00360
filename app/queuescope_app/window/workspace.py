"""One capture's views: the timeline, with the tree and the panels docked around it."""

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QWidget

from queuescope.capture.file.spill import spill_of
from queuescope.debug.session import Session
from queuescope.debug.tree.model import Arrangement
from queuescope_app.background.collecting import collect_after, give_back_after
from queuescope_app.background.searching import Searcher
from queuescope_app.background.trickle import Trickle
from queuescope_app.panels.catalogue import PANELS
from queuescope_app.qt import observe
from queuescope_app.timeline.widget import TimelineWidget
from queuescope_app.window.dock import Dock
from queuescope_app.window.playback import Playback
from queuescope_app.window.preferences import Preferences
from queuescope_app.window.spot import Spot, Typing
from queuescope_app.window.tree_pane import TreePane

TREE = "events"
_AREAS = {"left": 30, "centre": 35, "right": 35}
"""The groups of panels below the timeline, with their shares of the width."""
_ANSWERS = ("why", "bytes")
"""Panels that come up by themselves for a finding, and have nothing to say about a capture that has just opened."""
_FIRST_PAINT_MS = 30
_BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea
_LEFT = Qt.DockWidgetArea.LeftDockWidgetArea


class Workspace(QMainWindow):
    """It shows the timeline at once. The rest waits for `complete`, when the capture has all been read."""

    panel_built = Signal(str, QWidget)
    working = Signal(QWidget)

    def __init__(self, session: Session, preferences: Preferences, before: "Workspace | None" = None) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        collect_after(self, session.capture)
        self.session = session
        self.ready = False
        self._new = before is None
        self._window_size = QSize()
        self._preferences = preferences
        self.playback = Playback(self, session)
        self.searcher = Searcher(self, session)
        self.searcher.working.connect(self.working)
        self.searcher.working.connect(self.playback.pause)
        give_back_after(self, self.searcher.rested)
        for notifier in (session.moved, session.selection_changed, session.filter_changed):
            observe(self, notifier, self._take_in)
        self.timeline = TimelineWidget(session)
        self.timeline.pointer.set_reading(True)
        self.setCentralWidget(self.timeline)
        self.setFocusProxy(self.timeline)
        self.tree = TreePane(session, self.searcher, show_state=preferences.show_state)
        self.tree.working.connect(self.working)
        self.docks: dict[str, QDockWidget] = {}
        self._add_dock(TREE, "Events").setWidget(self.tree)
        self._unbuilt = {spec.key: spec for spec in PANELS}
        for spec in PANELS:
            self._add_dock(spec.key, spec.title).setWidget(_Placeholder())
        self._builder = QTimer(self, interval=0)
        self._builder.timeout.connect(self._build_next)
        self._place_docks()
        self.apply_preferences()
        if before:
            self.tree.kind = before.tree.kind
            before.remember_layout()

    def complete(self, arrangement: Arrangement) -> None:
        self.ready = True
        self.tree.add(arrangement)
        self.tree.arrange(self.tree.kind)
        self.timeline.pointer.set_reading(False)
        # One panel at a time, and after the tree's first paint, so that the window answers between them.
        QTimer.singleShot(_FIRST_PAINT_MS, self, self._builder.start)

    def build_panels(self) -> None:
        while self._unbuilt:
            self._build_next()

    def spot(self) -> Spot:
        focus, view = self.window().focusWidget(), self.tree.view
        typing = None
        for key, dock in self.docks.items():
            if focus and (pane := dock.widget()) and pane.isAncestorOf(focus):
                typing = key, Typing.of(pane, focus)
        return Spot(self.timeline.canvas.plan().scroll, view.verticalScrollBar().value() if view else 0, typing)

    def return_to(self, spot: Spot) -> None:
        """Take up where the workspace that this one replaces was, or the user's next letters would be commands."""
        self.timeline.keep_scroll(spot.lanes)
        if self.tree.view:
            self.tree.view.keep_top_row(spot.top_row)
        if spot.focus:
            key, typing = spot.focus
            self.go_to(key)
            if pane := self.docks[key].widget():
                typing.resume(pane)

    def apply_preferences(self) -> None:
        self.timeline.pointer.wheel_zooms = self._preferences.wheel_zooms
        self.tree.show_state(self._preferences.show_state)

    def go_to(self, key: str) -> None:
        """Show a dock, and put the keyboard in it."""
        dock = self.docks[key]
        self._build(key)
        dock.show()
        dock.raise_()
        if dock.isFloating():
            dock.activateWindow()
        _focus(dock.widget())

    def begin_filter(self) -> None:
        self.go_to(TREE)
        self.tree.filter.begin()

    def focus_next_pane(self, backwards: bool = False) -> None:
        on_top = [dock for dock in self.docks.values() if not dock.visibleRegion().isEmpty()]
        panes = [self.timeline, *(dock.widget() for dock in on_top)][:: -1 if backwards else 1]
        focus = self.window().focusWidget()
        at = next((row for row, pane in enumerate(panes) if focus and pane and pane.isAncestorOf(focus)), -1)
        _focus(panes[(at + 1) % len(panes)])

    def remember_layout(self) -> None:
        if self.isVisible():
            self._store_layout()

    def reset_layout(self) -> None:
        self._place_docks()
        self._size_docks()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            for tabs in self._tab_bars():
                tabs.hide()  # Restoring a layout makes new ones, and would leave these on show.
            if self._preferences.layout and self.restoreState(QByteArray(self._preferences.layout)):
                self._window_size = QSize(*self._preferences.layout_size)
                self._leave_room()
            else:
                self._size_docks()
            if self._new and self.session.capture.findings:  # Whichever tabs were last on top must not hide them.
                self.docks["findings"].raise_()
                self.docks["details"].raise_()
            if self._new and any(self._on_top(key) for key in _ANSWERS):
                self.docks["state"].raise_()
            self._new = False
            for tabs in self._tab_bars():
                tabs.setAccessibleName("Panels")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.isVisible():
            self._leave_room()

    def hideEvent(self, event: QHideEvent) -> None:
        """Tabs share one layout, and a floating dock must not outstay its tab."""
        if not event.spontaneous():
            self._store_layout()
            self.playback.pause()
            for dock in self.docks.values():
                if dock.isFloating():
                    dock.hide()
        super().hideEvent(event)

    def _take_in(self) -> None:
        """Once the user does more than look, no step should have to wait for the disk."""
        if (spill := spill_of(self.session.capture)).active:
            Trickle(self, spill.take_in(), lambda: self.searcher.busy)

    def _on_top(self, key: str) -> bool:
        return any(tabs.tabText(tabs.currentIndex()) == self.docks[key].windowTitle() for tabs in self._tab_bars())

    def _tab_bars(self) -> list[QTabBar]:
        return list(self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly))

    def _store_layout(self) -> None:
        self._preferences.layout = bytes(self.saveState().data())
        self._preferences.layout_size = self.window().width(), self.window().height()

    def _leave_room(self) -> None:
        """Docks keep their sizes when the window shrinks, so the timeline would lose all of the difference."""
        before, now = self._window_size, self.window().size()
        self._window_size = now
        narrow = now.width() < before.width() and self.timeline.width() < 0.6 * self.width()
        low = now.height() < before.height() and self.timeline.height() < 0.5 * self.height()
        if narrow or low:
            self._size_docks()

    def _add_dock(self, key: str, title: str) -> QDockWidget:
        dock = self.docks[key] = Dock(key, title, self)
        return dock

    def _place_docks(self) -> None:
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self.addDockWidget(_LEFT, self.docks[TREE])
        groups = [[self.docks[spec.key] for spec in PANELS if spec.area == area] for area in _AREAS]
        for first, *_ in groups:
            self.addDockWidget(_BOTTOM, first, Qt.Orientation.Horizontal)
        for first, *rest in groups:
            for dock in rest:
                self.tabifyDockWidget(first, dock)
        for dock in self.docks.values():
            dock.show()
        for first, *_ in groups:
            first.raise_()

    def _size_docks(self) -> None:
        size = self._window_size = self.window().size()
        firsts = [next(self.docks[spec.key] for spec in PANELS if spec.area == area) for area in _AREAS]
        self.resizeDocks([self.docks[TREE]], [size.width() * _AREAS["left"] // 100], Qt.Orientation.Horizontal)
        self.resizeDocks(firsts, [size.width() * share // 100 for share in _AREAS.values()], Qt.Orientation.Horizontal)
        self.resizeDocks(firsts, [size.height() * 32 // 100] * len(firsts), Qt.Orientation.Vertical)

    def _build_next(self) -> None:
        if self._unbuilt:
            self._build(min(self._unbuilt, key=lambda key: self.docks[key].visibleRegion().isEmpty()))
        else:
            self._builder.stop()

    def _build(self, key: str) -> None:
        if spec := self._unbuilt.pop(key, None):
            dock, panel = self.docks[key], spec.create(self.session, self.searcher)
            if placeholder := dock.widget():
                placeholder.deleteLater()
            dock.setWidget(panel)
            panel.show()
            panel.wanted.connect(partial(self._offer, dock))
            if panel.answers():  # Something was picked before the panel was there.
                self._offer(dock)
            self.panel_built.emit(key, panel)

    def _offer(self, dock: QDockWidget) -> None:
        """Bring a panel to the front, unless that would cover the one that the user is working in."""
        focus = self.window().focusWidget()
        if not (focus and any(other.isAncestorOf(focus) for other in self.tabifiedDockWidgets(dock))):
            dock.raise_()


class _Placeholder(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(300, 200)


def _focus(pane: QWidget | None) -> None:
    """Focus the pane or, if it takes no focus itself, the first thing in it that does."""
    if pane:
        for widget in (pane, *pane.findChildren(QWidget)):
            takes_focus = widget.focusProxy() or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if takes_focus and widget.isEnabled() and widget.isVisibleTo(pane):
                widget.setFocus(Qt.FocusReason.ShortcutFocusReason)
                return
