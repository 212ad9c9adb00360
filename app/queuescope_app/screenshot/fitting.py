"""Making a timeline's lanes fit a picture, which cannot scroll."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QRectF

from queuescope.columns import NONE
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.scene import Scene

ROW_HEIGHT = 20
_ROW_HEIGHTS = (28, 24, ROW_HEIGHT, 17, 14)


def full_height(scene: Scene, width: float) -> int:
    return Plan(scene, QRectF(0, 0, width, 0)).full_height


def fitted(scene: Scene, width: float, height: float, *, grow: bool) -> Scene:
    """Thin the rows, then collapse lanes, then hide them, sparing those that the picture is about.

    With `grow`, rows may be taller than usual. The result is still too tall if those lanes alone are.
    """
    for each in _ever_smaller(scene, width, height, grow):
        scene = each
        if full_height(scene, width) <= height:
            break
    return scene


def _ever_smaller(scene: Scene, width: float, height: float, grow: bool) -> Iterator[Scene]:
    index = scene.index
    for row_height in _ROW_HEIGHTS:
        if grow or row_height <= ROW_HEIGHT:
            yield replace(scene, row_height=row_height)
    scene = replace(scene, row_height=_ROW_HEIGHTS[-2])
    needed = {index.place_of(note.event, note.wait).lane for note in scene.notes}
    if scene.selection != NONE:
        needed.add(index.place(scene.selection).lane)
    spare = [lane for lane in index.lanes if lane not in needed and lane not in scene.hidden]
    fences = [lane for lane in spare if index.fence_of(lane) != NONE]
    threads = [lane for lane in spare if index.is_thread(lane)]
    queues = [lane for lane in spare if index.fence_of(lane) == NONE and not index.is_thread(lane)]
    for lanes in (fences + threads, queues):
        yield (scene := replace(scene, collapsed=scene.collapsed | set(lanes)))

    plan = Plan(scene, QRectF(0, 0, width, 0))
    excess, hidden = plan.full_height - height, set(scene.hidden)
    heights = dict(zip(plan.layout.lanes.tolist(), plan.layout.heights.tolist(), strict=True))
    expendable = sorted([*fences[::-1], *threads[::-1], *queues[::-1]], key=lambda lane: lane in scene.pinned)
    for lane in expendable if needed else expendable[:-1]:
        if excess > 0:
            excess -= heights[lane]
            hidden.add(lane)
    yield (scene := replace(scene, hidden=frozenset(hidden)))
    yield replace(scene, collapsed=scene.collapsed | needed)
