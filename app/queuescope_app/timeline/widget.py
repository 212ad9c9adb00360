"""The timeline as a widget: its keys, its scroll bar, and keeping the selection in view."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QScrollBar, QWidget

from queuescope.capture import words
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope_app.qt import observe
from queuescope_app.timeline.canvas import Canvas
from queuescope_app.timeline.index import Place
from queuescope_app.timeline.menu import fill_menu
from queuescope_app.timeline.pointer import Pointer
from queuescope_app.timeline.story import extent_of
from queuescope_app.timeline.text import one_line

_ZOOM_STEP = 1.4
_PAN_STEPS = 8
"""Key presses to pan by the whole width."""
_SCROLL_STEP = 36


class TimelineWidget(QWidget):
    menu_opening = Signal(QMenu)
    """The context menu is about to show; its owner may add to it."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session
        self.canvas = Canvas(session, self)
        self.pointer = Pointer(self.canvas)
        self._bar = QScrollBar(Qt.Orientation.Vertical, self)
        self._bar.setAccessibleName("Scroll lanes")
        self._bar.setSingleStep(_SCROLL_STEP)
        self._framed = session.occurrence
        self._kept_scroll: int | None = None
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self._bar)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 140)
        self._bar.valueChanged.connect(self.canvas.scroll_to)
        self.canvas.scrolled.connect(self._show_scroll)
        self.pointer.menu_wanted.connect(self._open_menu)
        observe(self, session.selection_changed, self._follow_selection)
        observe(self, session.moved, self._follow_playhead)

    def zoom_in(self) -> None:
        self.session.view.zoom(_ZOOM_STEP, self._anchor())

    def zoom_out(self) -> None:
        self.session.view.zoom(1 / _ZOOM_STEP, self._anchor())

    def pan_left(self) -> None:
        self.session.view.pan(-(self.session.view.span // _PAN_STEPS))

    def pan_right(self) -> None:
        self.session.view.pan(self.session.view.span // _PAN_STEPS)

    def fit(self) -> None:
        self.session.view.fit()

    def centre(self) -> None:
        """Centre the selection; if it already is, zoom to it. With no selection, zoom to the marked range."""
        view, place = self.session.view, self._selected_place()
        if place is None:
            view.show(*view.marked or (view.start, view.end))
            return
        before = view.start
        view.centre((place.start + place.end) // 2)
        if view.start == before:
            margin = (place.end - place.start) // 4 or 500
            view.show(place.start - margin, place.end + margin)
        self.canvas.scroll_to_show(place)

    def mark_selection(self) -> None:
        if place := self._selected_place():
            self.session.view.mark(place.start, place.end)

    def show_all_lanes(self) -> None:
        self.session.view.show_all_lanes()

    def keep_scroll(self, pixels: int) -> None:
        """Start this far down, rather than at the selection."""
        self._kept_scroll = pixels
        self.canvas.start_at(pixels)

    def sizeHint(self) -> QSize:
        return QSize(900, 460)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, view, canvas, page = Qt.Key, self.session.view, self.canvas, self._bar.pageStep()
        bindings: dict[tuple[Qt.Key, ...], Callable[[], object]] = {
            (key.Key_W, key.Key_Plus, key.Key_Equal): self.zoom_in,
            (key.Key_S, key.Key_Minus): self.zoom_out,
            (key.Key_A, key.Key_Left): self.pan_left,
            (key.Key_D, key.Key_Right): self.pan_right,
            (key.Key_F,): self.centre,
            (key.Key_H,): self.fit,
            (key.Key_M,): self.mark_selection,
            (key.Key_Home,): lambda: view.centre(0),
            (key.Key_End,): lambda: view.centre(view.extent),
            (key.Key_Up,): lambda: canvas.scroll_by(-_SCROLL_STEP),
            (key.Key_Down,): lambda: canvas.scroll_by(_SCROLL_STEP),
            (key.Key_PageUp,): lambda: canvas.scroll_by(-page),
            (key.Key_PageDown,): lambda: canvas.scroll_by(page),
            (key.Key_Escape,): view.unmark if view.marked else self.session.deselect,
        }
        modifier = Qt.KeyboardModifier
        action = next((action for keys, action in bindings.items() if event.key() in keys), None)
        if action and not event.modifiers() & (modifier.ControlModifier | modifier.AltModifier | modifier.MetaModifier):
            action()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """From the keyboard, the menu is for the selection's lane."""
        place = self._selected_place()
        self._open_menu(event.globalPos(), place.lane if place else NONE)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.canvas.painted and (place := self._selected_place()):
            self.canvas.show_finding()
            self.canvas.scroll_to_show(place)
            if self._kept_scroll is not None:
                self.canvas.start_at(self._kept_scroll)

    def _selected_place(self) -> Place | None:
        return None if self.session.selected == NONE else self.canvas.index.place(self.session.selected)

    def _anchor(self) -> int | None:
        """What a zoom by key keeps still: the pointer, or else the selection if it is in view."""
        axis, place = self.canvas.plan().axis, self._selected_place()
        if self.pointer.x is not None:
            return axis.time(self.pointer.x)
        middle = (place.start + place.end) // 2 if place else None
        return middle if middle is not None and axis.shows(middle) else None

    def _follow_selection(self) -> None:
        session, place = self.session, self._selected_place()
        new_finding = session.picked == "finding" or session.occurrence not in (NONE, self._framed)
        self._framed = session.occurrence
        self.setAccessibleDescription(one_line(words.event_title(session.capture, session.selected)) if place else "")
        if new_finding:
            session.view.show(*extent_of(self.canvas.index, self.canvas.story.notes))
            self.canvas.show_finding()
        if place and (new_finding or not self.pointer.busy):
            session.view.reveal(place.start, place.end)
            self.canvas.scroll_to_show(place)

    def _follow_playhead(self) -> None:
        if not self.session.at_end and not self.pointer.busy:
            self.session.view.reveal(self.session.time, self.session.time)

    def _show_scroll(self) -> None:
        plan = self.canvas.plan()
        with QSignalBlocker(self._bar):
            self._bar.setRange(0, plan.max_scroll)
            self._bar.setPageStep(max(1, round(plan.sections[1].box.height())))
            self._bar.setValue(plan.scroll)
        self._bar.setEnabled(plan.max_scroll > 0)

    def _open_menu(self, on_screen: QPoint, lane: int) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill_menu(menu, self.session.view, self.canvas.index, lane)
        self.menu_opening.emit(menu)
        menu.popup(on_screen)
