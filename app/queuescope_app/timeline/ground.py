"""The part of a timeline that a step does not change: the lanes, with their bars."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from queuescope.columns import NONE
from queuescope_app.timeline import shapes
from queuescope_app.timeline.fences import paint_fences
from queuescope_app.timeline.headers import paint_borders, paint_headers
from queuescope_app.timeline.lanes import paint_rows
from queuescope_app.timeline.layout import Row
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.ruler import paint_background
from queuescope_app.timeline.scene import Scene
from queuescope_app.timeline.sprites import Still
from queuescope_app.timeline.strips import Strips

Arrows = list[tuple[QLineF, QColor]]

_LIVE_LABELS = 350
"""A frame on screen has time for about this many labels."""


def paint_ground(painter: QPainter, plan: Plan, arrows: Arrows) -> None:
    _paint_lanes(painter, plan, arrows, None)
    _paint_headers(painter, plan, controls=False)


def _paint_headers(painter: QPainter, plan: Plan, *, controls: bool) -> None:
    for section in plan.sections:
        if section.box.height() > 0:
            with shapes.saved(painter, clip=section.box):
                paint_headers(painter, plan, section, controls=controls)


def _paint_lanes(painter: QPainter, plan: Plan, arrows: Arrows, label_limit: int | None) -> None:
    with shapes.saved(painter, clip=plan.lanes):
        paint_background(painter, plan)
    # Their lines pass behind the bars, so that labels stay legible. Only their heads come in front.
    with shapes.saved(painter, clip=plan.lanes, smooth=True):
        for line, colour in arrows:
            painter.setPen(colour)
            painter.drawLine(line)
    for section in plan.sections:
        if section.box.height() > 0:
            with shapes.saved(painter, clip=section.box.intersected(plan.lanes)):
                paint_borders(painter, plan, section)
                paint_rows(painter, plan, section, label_limit)
                paint_fences(painter, plan, section)


class LiveGround:
    """Keeps the pixels while the lanes stay the same, with what was recorded in painting them."""

    def __init__(self) -> None:
        self._pixels, self._headers = Still(), Still()
        self._strips: list[tuple[list[Row], Strips]] = []
        self._keys: set[Key] = set()

    def paint(self, painter: QPainter, plan: Plan, arrows: Arrows) -> None:
        def draw(inner: QPainter) -> None:
            _paint_lanes(inner, plan, arrows, _LIVE_LABELS)
            self._strips, self._keys = plan.strips, set(plan.keys)

        scene, gutter = plan.scene, QRectF(plan.lanes)
        gutter.setCoords(plan.box.left(), gutter.top(), gutter.left(), gutter.bottom())
        self._pixels.paint(painter, _without_marks(scene), plan.lanes, draw)
        names = plan.sections, scene.pinned, scene.theme
        self._headers.paint(painter, names, gutter, partial(_paint_headers, plan=plan, controls=True))
        plan.strips, plan.keys = self._strips, set(self._keys)


def _without_marks(scene: Scene) -> Scene:
    return replace(
        scene, selection=NONE, finding=NONE, playhead=None, range=None, chain=(), breakpoints=(), bookmarks=()
    )
