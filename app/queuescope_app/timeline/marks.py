"""What the debugger adds: the selection, the Why? chain, breakpoints, bookmarks, the range and the playhead."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QRegion

from queuescope.capture import words
from queuescope.columns import NONE
from queuescope_app.theme import translucent
from queuescope_app.timeline import shapes
from queuescope_app.timeline.axis import instant_text
from queuescope_app.timeline.index import Place
from queuescope_app.timeline.legend import FUTURE_DIMMING, Key
from queuescope_app.timeline.notes import link
from queuescope_app.timeline.plan import Plan, Spot, SpotKind
from queuescope_app.timeline.text import face

_MAX_CHAIN = 12


def paint_future(painter: QPainter, plan: Plan) -> None:
    """Dim all that follows the playhead, except the selected bar, which usually starts there."""
    scene, lanes = plan.scene, plan.lanes
    if scene.playhead is None:
        return
    left = round(max(plan.axis.near_x(scene.playhead), lanes.left()))
    future = QRegion(QRect(QPoint(left, round(lanes.top())), lanes.bottomRight().toPoint()))
    if scene.selection != NONE and (selected := _box(plan, scene.index.place(scene.selection))):
        future -= QRegion(selected.toRect())
    if left < lanes.right():
        for part in future:  # type: ignore[attr-defined]  # PySide's stubs leave out its rectangles.
            painter.fillRect(part, translucent(scene.theme.background, FUTURE_DIMMING))
        plan.keys.add(Key.FUTURE)


def paint_chain(painter: QPainter, plan: Plan) -> None:
    """Each wait of the Why? chain, with an arrow to what it waits for."""
    index, accent = plan.scene.index, plan.scene.theme.accent
    for hop in plan.scene.chain[:_MAX_CHAIN]:
        places = [index.place_of_wait(hop.wait), *([index.place(hop.releaser)] if hop.releaser != NONE else [])]
        boxes = [box for place in places if (box := _box(plan, place, clamp=True))]
        for box in boxes:
            shapes.outline(painter, box, accent)
        if len(boxes) == 2 and boxes[0].united(boxes[1]).intersects(plan.lanes):
            link(painter, plan, boxes[0], boxes[1], accent)
            plan.keys.add(Key.CHAIN)


def paint_selection(painter: QPainter, plan: Plan) -> None:
    scene = plan.scene
    if scene.selection in (NONE, *(note.event for note in scene.notes)):
        return
    if not (box := _box(plan, scene.index.place(scene.selection))):
        return
    if scene.index.place(scene.selection).depth != NONE:
        shapes.outline(painter, box.adjusted(-1.5, -1.5, 1.5, 1.5), scene.theme.background, 1)
        shapes.outline(painter, box, scene.theme.text)
    elif plan.lanes.intersects(box):
        text = f"{words.event_title(scene.capture, scene.selection)}: {scene.capture.status_of(scene.selection).text}"
        box.setWidth(min(face().width(face().fit(text, 400)) + 12, plan.axis.width))
        box.moveRight(min(box.right(), plan.axis.right - 1))
        painter.setPen(QPen(scene.theme.text, 1.5, Qt.PenStyle.DashLine))
        painter.setBrush(scene.theme.background)
        painter.drawRect(box)
        face().draw(painter, box.adjusted(5, 0, -4, 0), text, scene.theme.text)
        plan.keys.add(Key.GHOST)


def flags(plan: Plan) -> Iterator[tuple[SpotKind, int, Place, float]]:
    """The bookmarks and breakpoints whose times are on show, each with its event and its x."""
    scene = plan.scene
    bookmarked = [mark.event for mark in scene.bookmarks]
    for kind, events in ((SpotKind.BOOKMARK, bookmarked), (SpotKind.BREAKPOINT, scene.breakpoints)):
        for event in events:
            if plan.axis.shows((place := scene.index.place(event)).start):
                beside_dot = kind == SpotKind.BOOKMARK and event in scene.breakpoints
                yield kind, event, place, plan.axis.x(place.start) + 11 * beside_dot


def time_tag(plan: Plan) -> QRectF | None:
    """Where the playhead's time is written in the ruler. Nothing else may be."""
    time = plan.scene.playhead
    if time is None or not plan.axis.shows(time):
        return None
    return shapes.tag_box(plan.axis.x(time), plan.ruler, instant_text(time))


def paint_flags(painter: QPainter, plan: Plan) -> None:
    """On their bars, and in the ruler, where they show whatever lanes do."""
    scene, tag = plan.scene, time_tag(plan)
    for kind, event, place, x in flags(plan):
        draw = shapes.bookmark_mark if kind == SpotKind.BOOKMARK else shapes.breakpoint_mark
        box = _box(plan, place)
        covers = tag is not None and tag.left() - 6 < x < tag.right() + 6
        for y in (*[plan.ruler.bottom() - 6] * (not covers), *([box.top() + 1] if box else [])):
            draw(painter, scene.theme, QPointF(x, y))
            plan.spots.append(Spot(kind, QRectF(x - 6, y - 6, 12, 12), event))
        plan.keys.add(Key[kind.name])


def paint_range(painter: QPainter, plan: Plan) -> None:
    if plan.scene.range is None:
        return
    (start, end), axis, theme = plan.scene.range, plan.axis, plan.scene.theme
    if start <= axis.end and end >= axis.start:
        left, right, top, bottom = axis.near_x(start), axis.near_x(end), plan.ruler.bottom(), plan.lanes.bottom()
        painter.fillRect(QRectF(left, top, right - left, bottom - top), translucent(theme.accent, 0.16))
        for x in (left, right):
            shapes.vertical(painter, x, top, bottom, theme.accent)
        room = QRectF(axis.left, bottom - 21, axis.width, 17)
        shapes.tag(painter, (left + right) / 2, room, f"↔ {words.duration_text(end - start)}", theme.accent)


def paint_playhead(painter: QPainter, plan: Plan) -> None:
    time, axis = plan.scene.playhead, plan.axis
    if time is not None and axis.shows(time):
        x, accent = axis.x(time), plan.scene.theme.accent
        shapes.vertical(painter, x, plan.ruler.bottom() - 3, plan.lanes.bottom(), accent)
        shapes.tag(painter, x, plan.ruler.adjusted(0, 2, 0, -3), instant_text(time), accent)


def _box(plan: Plan, place: Place, *, clamp: bool = False) -> QRectF | None:
    """That bar. If it is scrolled away: None, or with `clamp` a line at the edge behind which it is."""
    box = plan.place_box(place)
    if box is None or plan.shows(place.lane, box):
        return box
    return QRectF(box.left(), plan.in_sight(place.lane, box.center().y()), box.width(), 1) if clamp else None
