"""Making a timeline's lanes fit a picture, which cannot scroll."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from queuescope.arrays import prefix_sums
from queuescope.columns import NONE, Ints
from queuescope.debug.lane_sets import Lanes
from queuescope.debug.state.lives import lanes_in_use, queue_lanes, thread_lanes
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.scene import Scene

ROW_HEIGHT = 20
_FIRST_QUEUES = 4
"""These outlast even the first thread."""
_ROW_HEIGHTS = (28, 24, ROW_HEIGHT, 17, 14)


def full_height(scene: Scene, width: float) -> int:
    return Plan(scene, QRectF(0, 0, width, 0)).full_height


def fitted(scene: Scene, width: float, height: float, *, grow: bool, favoured: Sequence[int] = ()) -> Scene:
    """Thin the rows, then collapse lanes, then hide them, sparing those that the picture is about.

    Lanes that are not in use in its range are hidden first, and the `favoured` and the pinned last.
    With `grow`, rows may be taller than usual. The result is still too tall if those lanes alone are.
    """
    for each in _ever_smaller(scene, width, height, grow, favoured):
        scene = each
        if full_height(scene, width) <= height:
            break
    return scene


def _ever_smaller(scene: Scene, width: float, height: float, grow: bool, favoured: Sequence[int]) -> Iterator[Scene]:
    index = scene.index
    for row_height in _ROW_HEIGHTS:
        if grow or row_height <= ROW_HEIGHT:
            yield replace(scene, row_height=row_height)
    scene = replace(scene, row_height=_ROW_HEIGHTS[-2])
    needed = {index.place_of(note.event, note.wait).lane for note in scene.notes}
    if scene.selection != NONE:
        needed.add(index.place(scene.selection).lane)
    spare = index.lanes[~(scene.hidden | needed).holds(index.lanes)]
    kinds = len(index.capture.calls.threads), len(index.capture.lanes)
    threads, queues, fences = np.split(spare, spare.searchsorted(kinds))
    for lanes in (np.append(fences, threads), queues):
        yield (scene := replace(scene, collapsed=scene.collapsed | lanes))

    plan = Plan(scene, QRectF(0, 0, width, 0))
    dearest = np.concatenate((queues[:_FIRST_QUEUES], threads[:1], queues[_FIRST_QUEUES:], threads[1:], fences))
    expendable = _by_worth(scene, dearest[::-1], favoured)[: None if needed else -1]
    count = prefix_sums(plan.layout.heights_of(expendable)).searchsorted(plan.full_height - height)
    yield (scene := replace(scene, hidden=scene.hidden | expendable[:count]))
    yield replace(scene, collapsed=scene.collapsed | needed)


def _by_worth(scene: Scene, lanes: Ints, favoured: Sequence[int]) -> Ints:
    """In their order, but with those in use later, then the favoured, and the pinned last."""
    capture = scene.capture
    kinds = thread_lanes(capture), queue_lanes(capture)
    used = np.concatenate([lanes_in_use(capture, kind, scene.start, scene.end, 0) for kind in kinds])
    return lanes.take(np.lexsort([each.holds(lanes) for each in (Lanes(used), Lanes(favoured), scene.pinned)]))
