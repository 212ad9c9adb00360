"""Arrows from submitting calls to their work, and from signals to the waits that they end."""

from PySide6.QtCore import QLineF
from PySide6.QtGui import QColor, QPainter

from queuescope.capture.enums import ArrowKind
from queuescope_app.theme import translucent
from queuescope_app.timeline import shapes
from queuescope_app.timeline.intervals import Moments
from queuescope_app.timeline.layout import RowKind
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.plan import Plan

_PIXELS_PER_ARROW = 28
"""With more arrows of a kind than one in this width, they would only hide the bars; the selection's still show."""


def sparse_arrows(plan: Plan) -> list[tuple[QLineF, QColor]]:
    """The arrows that show whatever is selected.

    Those from submitting calls slant across the lanes between, so their heights together may not exceed the width.
    """
    index, theme = plan.scene.index, plan.scene.theme
    found = []
    for arrows, colour, key in (
        (index.submit_arrows, translucent(theme.muted, 0.75), Key.SUBMIT),
        (index.release_arrows, theme.signal, Key.RELEASE),
    ):
        lines = [line for row in _sparse(plan, arrows) if (line := _line(plan, row))] if plan.scene.arrow_depth else []
        if lines and (key is Key.RELEASE or sum(abs(line.dy()) for line in lines) <= plan.axis.width):
            found += [(line, colour) for line in lines]
            plan.keys.add(key)
    return found


def paint_selected_arrows(painter: QPainter, plan: Plan) -> None:
    scene = plan.scene
    if scene.links:
        return  # A finding's own arrows are then the only bold ones.
    for row in scene.index.arrows_from(scene.selection, scene.arrow_depth):
        if line := _line(plan, row):
            submits = scene.capture.arrows.kind[row] == ArrowKind.SUBMIT
            shapes.arrow(painter, line, scene.theme.text if submits else scene.theme.signal, 2)
            plan.keys.add(Key.SUBMIT if submits else Key.RELEASE)


def _sparse(plan: Plan, arrows: Moments) -> list[int]:
    """Those that are wholly in view, if they are few."""
    rows = arrows.source[arrows.between(plan.axis.start, plan.axis.end)]
    if len(rows) > plan.axis.width / _PIXELS_PER_ARROW:
        return []
    return [int(row) for row in rows[plan.scene.capture.arrows.target_time[rows] <= plan.axis.end]]


def _line(plan: Plan, row: int) -> QLineF | None:
    arrows, axis = plan.scene.capture.arrows, plan.axis
    submits = arrows.kind.item(row) == ArrowKind.SUBMIT
    from_lane, from_time = int(arrows.source_lane[row]), int(arrows.source_time[row])
    to_lane, to_time = int(arrows.target_lane[row]), int(arrows.target_time[row])
    index = plan.scene.index
    source = plan.row_box(
        from_lane, RowKind.BARS, index.depth_at(from_lane, from_time) if index.is_thread(from_lane) else 0
    )
    if submits:
        target = plan.row_box(to_lane, RowKind.BARS, 0)
    else:
        target = plan.row_box(to_lane, RowKind.HOLDS, index.hold_depth(to_lane, to_time))
    if source is None or target is None or not (plan.shows(from_lane, source) or plan.shows(to_lane, target)):
        return None
    down = target.top() > source.top()
    x1, y1 = axis.x(from_time), plan.in_sight(from_lane, source.bottom() if down else source.top())
    x2, y2 = axis.x(to_time), plan.in_sight(to_lane, target.top() if down else target.bottom())
    if from_lane == to_lane and source.top() == target.top():
        y2 = y1
    if x1 > axis.right or x2 < axis.left:
        return None
    # Cut it to the view here: deep in a zoom its ends are further off than Qt can draw.
    slope = (y2 - y1) / (x2 - x1) if x2 > x1 else 0
    left, right = max(x1, axis.left - 20), min(x2, axis.right + 20)
    return QLineF(left, y1 + slope * (left - x1), right, y2 - slope * (x2 - right))
