"""Findings: numbered badges under the ruler, and marks in the lanes. However far out the view is, none vanishes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from queuescope.arrays import unique
from queuescope.capture.meta import Severity
from queuescope.columns import Ints
from queuescope_app.theme import Theme, translucent
from queuescope_app.timeline import shapes
from queuescope_app.timeline.axis import Axis
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.plan import Plan, Spot, SpotKind
from queuescope_app.timeline.sprites import Sprites

_STEMS = 24
"""With up to this many badges, each has a line down to a mark in its lane."""

_badges = Sprites(200)


def clusters(index: TimelineIndex, axis: Axis, pixels: float) -> tuple[Ints, Ints, Ints]:
    """The visible occurrences in buckets that wide: each bucket's first and stop, and its worst finding."""
    visible = index.occurrences.between(axis.start, axis.end)
    cuts = unique(index.occurrences.time[visible].searchsorted(axis.grid(pixels)))
    worst = np.minimum.reduceat(index.occurrence_findings[visible], cuts[:-1])
    return visible.start + cuts[:-1], visible.start + cuts[1:], worst


def leading(plan: Plan, first: int, stop: int) -> int:
    """The occurrence that a badge stands for: the selected finding's if it has one, or else the worst."""
    among = plan.scene.index.occurrence_findings[first:stop]
    selected = among == plan.scene.finding
    return first + int(selected.argmax() if selected.any() else among.argmin())


def paint_badges(painter: QPainter, plan: Plan) -> None:
    scene, axis = plan.scene, plan.axis
    index, theme, findings = scene.index, scene.theme, scene.capture.findings
    pitch = shapes.badge_width(f"{len(findings)}+") + 5
    firsts, stops, worsts = (each.tolist() for each in clusters(index, axis, pitch))
    times = index.occurrences.time
    # Each badge keeps to its own time as nearly as its neighbours and the edges allow.
    xs = [axis.x(times[first]) for first in firsts]
    for at in range(len(xs)):
        xs[at] = max(xs[at], xs[at - 1] + pitch if at else axis.left + pitch / 2)
    pitch = min(pitch, (axis.width - pitch) / max(len(xs) - 1, 1))
    for at in reversed(range(len(xs))):
        xs[at] = min(xs[at], xs[at + 1] - pitch if at + 1 < len(xs) else axis.right - pitch / 2)

    for x, first, stop, worst in zip(xs, firsts, stops, worsts, strict=True):
        among = index.occurrence_findings[first:stop]
        item = leading(plan, first, stop)
        shown = int(index.occurrence_findings[item])
        severity = findings[shown].severity
        if len(xs) <= _STEMS:
            _paint_lane_mark(painter, plan, item, x)
        text = f"{shown + 1}+" if among.max() != worst else str(shown + 1)
        width = shapes.badge_width(text)
        box = QRectF(x - width / 2, plan.badges.center().y() - shapes.BADGE_HEIGHT / 2, width, shapes.BADGE_HEIGHT)
        room = box.adjusted(-3, -3.5, 3, 3.5)
        _badges.paint(painter, (theme, text, severity), room, partial(_draw, theme, room.size(), text, severity))
        if scene.finding == shown:
            shapes.horizontal(painter, box.left(), box.right(), plan.badges.bottom() - 2, theme.text)
        plan.spots.append(Spot(SpotKind.BADGE, box, first, stop))
        plan.keys.add(Key[severity.upper()])


def _draw(theme: Theme, room: QSizeF, text: str, severity: Severity, painter: QPainter) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    shapes.badge(painter, theme, QPointF(room.width() / 2, room.height() / 2), text, severity)


def _paint_lane_mark(painter: QPainter, plan: Plan, item: int, badge_x: float) -> None:
    scene = plan.scene
    table, row = scene.capture.occurrences, scene.index.occurrences.source[item]
    band = plan.layout.band(int(table.lane[row]))
    if band is None:
        return
    severity = scene.capture.findings[table.finding[row]].severity
    colour, x = scene.theme.severity_text(severity), plan.axis.x(table.time[row])
    lane = plan.band_box(band).intersected(plan.section_of(band).box)
    painter.setPen(translucent(colour, 0.6))
    elbow = QPointF(x, plan.badges.bottom() + 2)
    painter.drawLine(QPointF(badge_x, plan.badges.center().y()), elbow)
    bottom = plan.in_sight(band.lane, plan.band_box(band).top())
    shapes.vertical(painter, x, elbow.y(), max(bottom, elbow.y()), translucent(colour, 0.6))
    if not lane.isEmpty():
        top = lane.top()
        shapes.vertical(painter, x, top, lane.bottom(), colour, 2)
        shapes.polygon(painter, colour, (x - 5, top), (x + 5, top), (x, top + 7))
        plan.spots.append(Spot(SpotKind.BADGE, QRectF(x - 5, top, 10, 7), item, item + 1))
