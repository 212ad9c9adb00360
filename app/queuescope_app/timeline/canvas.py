"""The surface on which a session's timeline is shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope_app import theme
from queuescope_app.qt import observe
from queuescope_app.timeline import legend, overview, preload, shapes
from queuescope_app.timeline.ground import LiveGround
from queuescope_app.timeline.index import Place, index_of
from queuescope_app.timeline.layout import Layout, RowKind
from queuescope_app.timeline.observing import scene_of
from queuescope_app.timeline.painter import paint_timeline
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.sprites import Sprites
from queuescope_app.timeline.story import Story, story_of

if TYPE_CHECKING:
    from queuescope_app.timeline.host import Host

_PRELOAD_MS = 5
_LEGEND_MARGIN = 6

Scrolling = tuple[int, tuple[int, frozenset[int]]]
"""How far down the lanes are, and the occurrence for which some are pinned, with those."""


class Canvas(QWidget):
    """The overview, the timeline and the legend.

    Importing pyqtgraph takes longer than all the rest of opening a capture, so the canvas paints the first frames
    itself, and hands its painter to the `Host` when the import is done.
    """

    scrolled = Signal()
    """The scroll position, or its range, may have changed."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.session = session
        self.index = index_of(session.capture)
        self.overview = overview.Overview(session.view)
        self.host: Host | None = None
        self.painted: Plan | None = None
        """The last frame."""
        self._scroll = 0
        self._layout: Layout | None = None
        self._story = NONE, Story()
        self._gathered: tuple[int, frozenset[int]] = NONE, frozenset()
        self._keys: set[legend.Key] = set()
        self._legend = Sprites(1)
        self._legend_open = False
        self._ground = LiveGround()
        self._preloading = QTimer(self, singleShot=True, interval=_PRELOAD_MS)
        self._preloading.timeout.connect(self._hand_over)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Timeline lanes")
        view = session.view
        observe(self, view.lanes_changed, self._keep_top_lane)
        for notifier in (view.range_changed, view.lanes_changed):
            observe(self, notifier, self.point_nowhere)
        for notifier in (
            *(session.moved, session.selection_changed, session.filter_changed, theme.changed),
            *(session.breakpoints.changed, session.bookmarks.changed),
            *(view.range_changed, view.marked_changed, view.lanes_changed, view.arrows_changed),
        ):
            observe(self, notifier, self.redraw)

    @property
    def story(self) -> Story:
        if self._story[0] != self.session.occurrence:
            self._story = self.session.occurrence, story_of(self.session.capture, self.session.occurrence)
        return self._story[1]

    @property
    def scrolling(self) -> Scrolling:
        return self._scroll, self._gathered

    @scrolling.setter
    def scrolling(self, scrolling: Scrolling) -> None:
        self._scroll, self._gathered = scrolling

    @property
    def overview_box(self) -> QRectF:
        return QRectF(0, 0, self.width(), overview.HEIGHT)

    @property
    def legend_box(self) -> QRectF:
        height = 2 + max(self._legend_lines_height() * self._legend_open, legend.LINE_HEIGHT)
        return QRectF(0, self.height() - height, self.width(), height)

    def open_legend(self, whole: bool) -> None:
        """Show all of the legend, over the lanes, or only its first line."""
        before = self.legend_box
        self._legend_open = whole
        if self.legend_box != before:
            self.redraw()

    def plan(self) -> Plan:
        """The geometry of the next frame."""
        scene = scene_of(self.session, self.index, theme.current(), self.story)
        gathered = self._gathered[1] if self._gathered[0] == self.session.occurrence else frozenset()
        scene = replace(scene, scroll=self._scroll, pinned=scene.pinned | gathered)
        box = QRectF(self.rect()).adjusted(0, overview.HEIGHT, 0, -legend.LINE_HEIGHT - 2)
        plan = Plan(scene, box, self._layout)
        self._layout = plan.layout
        return plan

    def scroll_to(self, pixels: float) -> None:
        if (scroll := max(0, min(round(pixels), self.plan().max_scroll))) != self._scroll:
            self._scroll = scroll
            self.point_nowhere()
            self.redraw()

    def start_at(self, pixels: int) -> None:
        """Scroll without regard to the canvas's size, which it may not have yet."""
        self._scroll = pixels
        self.redraw()

    def scroll_by(self, pixels: float) -> None:
        self.scroll_to(self.plan().scroll + pixels)

    def scroll_to_show(self, place: Place) -> None:
        plan = self.plan()
        box, band = plan.place_box(place), plan.layout.band(place.lane)
        if box and band and band.top >= plan.fixed_height:
            room, whole = plan.sections[1].box, plan.band_box(band)
            wanted = whole if whole.height() <= room.height() else box.adjusted(0, -4, 0, 4)
            self.scroll_by(min(wanted.top() - room.top(), 0) or max(wanted.bottom() - room.bottom(), 0))

    def show_finding(self) -> None:
        """Scroll to the selected finding. If its lanes are too far apart, pin them for as long as it is selected."""
        places = [self.index.place_of(note.event, note.wait) for note in self.story.notes]
        plan = self.plan()
        bands = [band for place in places if (band := plan.layout.band(place.lane))]
        loose = [plan.band_box(band) for band in bands if band.top >= plan.fixed_height]
        needed = max((box.bottom() for box in loose), default=0) - min((box.top() for box in loose), default=0)
        if needed > plan.sections[1].box.height():
            self._gathered = self.session.occurrence, frozenset(band.lane for band in bands)
            self.redraw()
        for place in places:
            self.scroll_to_show(place)

    @contextmanager
    def steady(self, y: float) -> Iterator[None]:
        """Keep the lane at `y` where it is, though notes above it come or go."""
        band = self.plan().band_at(y)
        before = band and self.plan().row_box(band.lane, RowKind.BARS, 0)
        yield
        if band and before and (after := self.plan().row_box(band.lane, RowKind.BARS, 0)):
            self.scroll_by(after.top() - before.top())

    def _keep_top_lane(self) -> None:
        """However the lanes above it grow or shrink."""
        old = self.painted
        if old and old.scroll and old.scroll == self._scroll:
            new = self.plan()
            for was in old.sections[1].bands:
                if (band := new.layout.band(was.lane)) and band.top >= new.fixed_height:
                    into = min(old.scroll + old.fixed_height - was.top, band.height - 1)
                    self._scroll = max(band.top - new.fixed_height + into, 0)
                    return

    def redraw(self) -> None:
        if self.host:
            self.host.redraw()
        else:
            self.update()
        self.scrolled.emit()

    def point_at(self, target: QRectF, cursor: QRectF) -> None:
        if self.host:
            self.host.point_at(target, cursor, theme.current().text)

    def point_nowhere(self) -> None:
        self.point_at(QRectF(), QRectF())

    def paint(self, painter: QPainter) -> None:
        plan = self.painted = self.plan()
        colours = plan.scene.theme
        self.overview.paint(painter, self.overview_box, plan.scene)
        paint_timeline(painter, plan, self._ground)
        # Keys stay for as long as there is room, or the legend would flicker during a pan.
        self._keys |= plan.keys
        if self._legend_lines_height() > legend.LINE_HEIGHT:
            self._keys = set(plan.keys)
        box = self.legend_box
        painter.fillRect(box, colours.surface)
        shapes.horizontal(painter, 0, box.right(), box.top(), colours.border)
        box.adjust(_LEGEND_MARGIN, 2, -_LEGEND_MARGIN, 0)
        draw = partial(legend.paint_legend, box=QRectF(QPointF(), box.size()), theme=colours, keys=self._keys)
        self._legend.paint(painter, (colours, frozenset(self._keys)), box, draw)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.host:
            with QPainter(self) as painter:
                self.paint(painter)
            if not self._preloading.isActive():
                self._preloading.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.host:
            self.host.setGeometry(self.rect())
        self.scrolled.emit()

    def _legend_lines_height(self) -> int:
        return legend.legend_height(self._keys, self.width() - 2 * _LEGEND_MARGIN)

    def _hand_over(self) -> None:
        if not preload.advance():
            self._preloading.start()
            return
        from queuescope_app.timeline.host import Host

        self.host = Host(self, self.paint)
        self.host.setGeometry(self.rect())
        self.host.show()
