"""The bars, holds and queued work of the visible lanes."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from queuescope.capture.enums import LaneKind, Style
from queuescope.columns import Ints
from queuescope_app.timeline import shapes
from queuescope_app.timeline.labels import bar_labels, hold_labels
from queuescope_app.timeline.layout import Row, RowKind
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.looks import GROUP_STYLES, Looks, looks_of
from queuescope_app.timeline.plan import Plan, Section
from queuescope_app.timeline.sampling import Runs, sample
from queuescope_app.timeline.strips import Strips

_MAX_SIGNAL_MARKS = 120
_VECTOR_DENSITY = 2.0
_QUEUE_SIGNALS = np.isin(np.arange(Looks.NOTHING), [kind * Looks.STYLES + Style.SIGNAL for kind in LaneKind if kind])
_STYLE_KEYS = {
    **dict.fromkeys(GROUP_STYLES, Key.GROUP),
    Style.STATE: Key.STATE,
    Style.SIGNAL: Key.SIGNAL,
    Style.UNCERTAIN: Key.UNCERTAIN,
    Style.DROPPED: Key.DROPPED,
}


def paint_rows(painter: QPainter, plan: Plan, section: Section, label_limit: int | None) -> None:
    """Holds are painted last, so that nothing hides them."""
    index = plan.scene.index
    vector = shapes.is_vector(painter)
    density = _VECTOR_DENSITY if vector else painter.deviceTransform().m11()
    slices, sampled = plan.scene.capture.slices, {}
    for kind, starts, ends in (
        (RowKind.QUEUED, index.queued.start, index.queued.end),
        (RowKind.BARS, slices.start, slices.end),
        (RowKind.HOLDS, index.holds.start, index.holds.end),
    ):
        rows, boxes = _visible_rows(plan, section, kind)
        if rows:
            runs = sample(starts, ends, [row.items for row in rows], plan.axis, density)
            sampled[kind] = rows, Strips(runs, boxes, _codes(plan, kind, rows, runs), looks_of(plan.scene.theme))
    holds = sampled[RowKind.HOLDS][1] if RowKind.HOLDS in sampled else None
    for kind, (rows, strips) in sampled.items():
        plan.strips.append((rows, strips))
        if vector:
            strips.paint_vector(painter)
        else:
            strips.paint_raster(painter, outline=not plan.scene.theme.dark)
        if kind is not RowKind.QUEUED:
            strips.paint_labels(
                painter, _labeller(plan, kind, rows), label_limit, holds if kind is RowKind.BARS else None
            )
        if kind is RowKind.BARS:
            _paint_signals(painter, plan, strips)
        _note_keys(plan, strips)


def _visible_rows(plan: Plan, section: Section, kind: RowKind) -> tuple[list[Row], list[QRectF]]:
    rows, boxes = [], []
    top, bottom = section.box.top(), section.box.bottom()
    for band in section.bands:
        for row in band.rows[kind]:
            y = section.offset + band.top + row.top
            if y < bottom and y + row.height > top:
                rows.append(row)
                boxes.append(QRectF(plan.axis.left, y, plan.axis.width, row.height))
    return rows, boxes


def _codes(plan: Plan, kind: RowKind, rows: list[Row], runs: Runs) -> Ints:
    scene = plan.scene
    capture = scene.capture
    lane_kinds = np.array([capture.lanes[row.lane].kind for row in rows], np.intp)[runs.row]
    if kind is RowKind.QUEUED:
        return Looks.QUEUED + lane_kinds
    if kind is RowKind.HOLDS:
        return np.full(len(runs.row), Looks.HOLD)
    codes: Ints = lane_kinds * Looks.STYLES + capture.slices.style[runs.longest]
    if scene.matches:
        passes = scene.matches(capture.slices.event[runs.longest])
        codes = np.where(passes, codes, codes + Looks.DIMMED)
    return codes


def _labeller(plan: Plan, kind: RowKind, rows: list[Row]) -> Callable[[int, int], tuple[str, ...]]:
    index = plan.scene.index
    if kind is RowKind.HOLDS:
        return lambda row, item: hold_labels(index, item)
    return lambda row, item: bar_labels(index, rows[row].lane, item)


def _paint_signals(painter: QPainter, plan: Plan, strips: Strips) -> None:
    """A queue's signal takes next to no time, so it gets a triangle until its bar is wide enough to see."""
    runs = strips.runs
    signals = np.flatnonzero(_QUEUE_SIGNALS[strips.codes])
    narrow = signals[runs.right[signals] - runs.left[signals] < 8 * runs.density]
    if len(narrow) <= _MAX_SIGNAL_MARKS:
        with shapes.saved(painter, smooth=True):
            for box in map(strips.box, narrow.tolist()):
                shapes.signal_mark(painter, plan.scene.theme, box.center().x(), box.top() + 1)


def _note_keys(plan: Plan, strips: Strips) -> None:
    for code in np.flatnonzero(np.bincount(strips.codes)).tolist():
        if code >= Looks.DIMMED:
            plan.keys.add(Key.DIMMED)
        elif code >= Looks.QUEUED:
            plan.keys.add(Key.HOLD if code == Looks.HOLD else Key.QUEUED)
        else:
            kind, style = divmod(code, Looks.STYLES)
            lane_key = Key[LaneKind(kind).name]
            plan.keys |= {lane_key, _STYLE_KEYS.get(Style(style), lane_key)}
            if style == Style.WAIT and kind != LaneKind.THREAD and _any_met_at_once(plan, strips, code):
                plan.keys.add(Key.MET)
    if strips.has_zigzag:
        plan.keys.add(Key.MERGED)


def _any_met_at_once(plan: Plan, strips: Strips, code: int) -> bool:
    """Whether one of these waits is wide enough to see and has no hold over it."""
    runs, index = strips.runs, plan.scene.index
    bars = runs.longest[(strips.codes == code) & (runs.right - runs.left >= 3 * runs.density)]
    return not all(index.is_held(event) for event in index.capture.slices.event[bars].tolist())
