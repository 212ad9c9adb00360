"""The ruler, the frames, and the background that shows both behind the lanes."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from queuescope.capture import words
from queuescope.columns import NONE
from queuescope_app.theme import mix
from queuescope_app.timeline import shapes
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.marks import flags, time_tag
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.text import face

_LEAST_FRAME_WIDTH = 12


def paint_background(painter: QPainter, plan: Plan) -> None:
    theme, axis, lanes = plan.scene.theme, plan.axis, plan.lanes
    painter.fillRect(lanes, theme.background)
    frames = _visible_frames(plan)
    distinct = plan.frames.height() and len(frames) * _LEAST_FRAME_WIDTH <= axis.width
    edges = [(frame, *_frame_edges(plan, frame)) for frame in frames] if distinct else []
    for frame, left, right in edges:
        if frame % 2:
            painter.fillRect(QRectF(left, lanes.top(), right - left, lanes.height()), theme.alternate)
    # Lines along the ruler's ticks would be mistaken for frame boundaries.
    lines = [right for _, _, right in edges] or [axis.x(time) for time in _ticks(plan)[0]]
    colour = theme.border if edges else mix(theme.background, theme.border, 0.3)
    for x in lines:
        shapes.vertical(painter, x, lanes.top(), lanes.bottom(), colour)
    end = axis.near_x(plan.scene.capture.meta.duration)
    if end < axis.right:
        painter.fillRect(QRectF(end, lanes.top(), axis.right - end, lanes.height()), theme.surface)
        shapes.vertical(painter, end, lanes.top(), lanes.bottom(), theme.muted)
        if plan.scene.index.stuck:
            plan.keys.add(Key.AFTER)


def paint_ruler(painter: QPainter, plan: Plan) -> None:
    theme, axis, ruler, font = plan.scene.theme, plan.axis, plan.ruler, face()
    painter.fillRect(QRectF(plan.box.topLeft(), plan.badges.bottomRight()), theme.surface)
    ticks, step = _ticks(plan)
    taken = _taken(plan)
    for time in ticks:
        x = axis.x(time)
        shapes.vertical(painter, x, ruler.top() + 4, ruler.bottom(), theme.muted)
        room = QRectF(x + 4, ruler.top(), font.width(label := axis.label(time, step)) + 2, ruler.height())
        if room.right() <= axis.right and not any(map(room.intersects, taken)):
            font.use(painter, theme.text)
            font.put(painter, x + 4, ruler.center().y() - 1, label)
    small = max(step // 5, 1)
    xs = axis.xs(np.arange(-(-max(axis.start, 0) // small) * small, axis.end + 1, small)).astype(int).tolist()
    top = ruler.bottom() - 4
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.border)
    painter.drawRects([QRectF(x, top, 1, 4) for x in xs])
    if plan.frames.height():
        _paint_frames(painter, plan)
    meta = plan.scene.capture.meta
    basis = "Simulated time" if meta.cpu_times == meta.gpu_times == "simulated" else "Partly simulated time"
    for box, title in ((ruler, basis), (plan.frames, "Frames"), (plan.badges, "Findings")):
        if box.height():
            gutter = QRectF(plan.box.left() + 8, box.top(), axis.left - plan.box.left() - 10, box.height())
            font.draw(painter, gutter, title, theme.muted)
            shapes.horizontal(painter, plan.box.left(), axis.right, box.bottom() - 1, theme.border)


def _taken(plan: Plan) -> list[QRectF]:
    """The parts of the ruler that the flags and the playhead's time will cover."""
    taken = [QRectF(x - 5, plan.ruler.top(), 10, plan.ruler.height()) for *_, x in flags(plan)]
    return [*taken, tag] if (tag := time_tag(plan)) else taken


def _ticks(plan: Plan) -> tuple[range, int]:
    axis = plan.axis
    widest = face().width(axis.label(axis.end, axis.round_step(70)))
    step = axis.round_step(max(widest + 24, 70))
    return range(-(-max(axis.start, 0) // step) * step, axis.end + 1, step), step


def _visible_frames(plan: Plan) -> range:
    frames = plan.scene.capture.frames
    return range(int(frames.end.searchsorted(plan.axis.start, "right")), int(frames.start.searchsorted(plan.axis.end)))


def _frame_edges(plan: Plan, frame: int) -> tuple[float, float]:
    frames = plan.scene.capture.frames
    return plan.axis.near_x(frames.start[frame]), plan.axis.near_x(frames.end[frame])


def _paint_frames(painter: QPainter, plan: Plan) -> None:
    """Each frame with its duration, or with many in view, the number of every tenth or hundredth."""
    theme, axis, box, font = plan.scene.theme, plan.axis, plan.frames, face()
    table, visible = plan.scene.capture.frames, _visible_frames(plan)
    room = axis.width / (font.width(f"{visible.stop:,}") + 16)
    every = 1 if len(visible) <= room else 10 ** int(np.ceil(np.log10(len(visible) / room)))
    for frame in visible[(-visible.start - 1) % every :: every]:
        left, right = _frame_edges(plan, frame)[0], _frame_edges(plan, min(frame + every, len(table)) - 1)[1]
        if left >= axis.left:
            shapes.vertical(painter, left, box.top(), box.bottom(), theme.muted)
        left, number = max(left, axis.left) + 4, f"{frame + 1:,}"
        texts = [number]
        if every == 1:
            duration = words.duration_text(int(table.end[frame] - table.start[frame]))
            detail = "not presented" if table.present[frame] == NONE else duration
            texts = [f"Frame {number} · {detail}", f"Frame {number}", number]
        font.use(painter, theme.muted)
        text = next((text for text in texts if left + font.width(text) + 2 <= min(right, axis.right)), "")
        font.put(painter, left, box.center().y() - 0.5, text)
