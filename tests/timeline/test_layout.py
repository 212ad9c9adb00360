"""Only a few lanes are measured, and the rest must still stack without gap or overlap."""

import random
from dataclasses import replace

import pytest

from queuescope.debug.lane_sets import Lanes
from queuescope_app import theme
from queuescope_app.timeline.index import index_of
from queuescope_app.timeline.layout import Layout, NoteRoom
from queuescope_app.timeline.scene import Scene
from support.logs import run
from support.programs import random_program


@pytest.mark.parametrize("seed", range(30))
def test_each_band_begins_where_the_one_above_ends(qapp, seed):
    rng, (settings, calls) = random.Random(seed), random_program(seed)
    scene = Scene(index_of(run(*calls, **settings)), theme.current(), 0, 1)
    hidden, collapsed, pinned, noted = (Lanes(x for x in scene.index.lanes if rng.random() < 0.3) for _ in range(4))
    layout = Layout(
        replace(scene, hidden=hidden, collapsed=collapsed, pinned=pinned), dict.fromkeys(noted, NoteRoom(2))
    )
    bands = layout.between(0, layout.height)
    shown = [lane for lane in scene.index.lanes if lane not in hidden]
    assert [band.lane for band in bands] == sorted(shown, key=lambda lane: lane not in pinned)
    assert [band.top for band in bands] + [layout.height] == [0] + [band.top + band.height for band in bands]
    assert layout.pinned_height == sum(band.height for band in bands if band.lane in pinned)
