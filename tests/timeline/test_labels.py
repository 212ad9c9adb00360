import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from queuescope.examples import examples
from queuescope.loading import load
from queuescope_app import theme
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.layout import RowKind
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.painter import paint_timeline
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.scene import Note, Scene
from queuescope_app.timeline.text import face
from support.logs import call, run
from support.runs import lane_named, node_named, upload

pytestmark = pytest.mark.usefixtures("qapp")


def painted(capture, width=1400, span=None, **choices):
    scene = Scene(TimelineIndex(capture), theme.LIGHT, *(span or (0, capture.meta.duration)), **choices)
    plan, image = Plan(scene, QRectF(0, 0, width, 900)), QImage(width, 900, QImage.Format.Format_RGB32)
    image.fill(0)
    with QPainter(image) as painter:
        paint_timeline(painter, plan)
    return plan, np.frombuffer(image.constBits(), np.uint32).reshape(900, width).copy()


def labels(plan):
    return [text for _, strips in plan.strips for _, _, text in strips.labels]


def two_lists(second="sky"):
    calls = [call("CreateCommandQueue", name="gfx", type="direct")]
    for name in ("map", second):
        calls += [
            call("CreateCommandAllocator", name=f"{name} memory", type="direct"),
            call("CreateCommandList", name=name, type="direct", allocator=f"{name} memory"),
            call("DrawInstanced", name, label=f"draw {len(calls)}"),
            call("Close", name),
        ]
    return run(*calls, call("ExecuteCommandLists", "gfx", lists=["map", second]))


@pytest.fixture(scope="module")
def showcase():
    return load(examples()[0].capture)


def test_a_submission_names_its_lists_and_keeps_them_as_it_shrinks():
    capture = two_lists()
    assert labels(painted(capture)[0]).count("ExecuteCommandLists: map, sky") == 2
    assert "map, sky" in labels(painted(capture, 400)[0])


def test_a_narrow_hold_keeps_the_value_that_it_waits_for(showcase):
    assert "drawn ≥ 2" in labels(painted(showcase, 1500)[0])
    assert "drawn ≥ 2, was 1" in labels(painted(showcase, 3000)[0])


def test_arrows_from_submitting_calls_give_way_when_they_would_cross_too_much(showcase):
    assert Key.SUBMIT not in painted(showcase)[0].keys
    assert Key.SUBMIT in painted(showcase, span=(3_000_000, 6_000_000))[0].keys


def test_a_thread_that_has_yet_to_start_is_blank_but_a_join_is_not(showcase):
    plan, pixels = painted(showcase)
    assert not any("started" in text for text in labels(plan))
    assert "event ui ended" in labels(plan)
    band = plan.band_box(plan.layout.band(lane_named(showcase, "worker 1")))
    column = pixels[int(band.top()) + 1 : int(band.bottom()) - 1, int(plan.axis.x(45_000_000))]
    assert set(column.tolist()) == {theme.LIGHT.background.rgb()}


@pytest.mark.parametrize("ended", [{}, {"ended": "hung"}])
def test_a_worker_that_is_left_waiting_is_stuck_only_in_a_hang(ended):
    capture = run(call("WaitFor", event="job", thread="worker"), call("Work", ns=9000, thread="main"), **ended)
    plan, _ = painted(capture)
    assert ("event job (never ends)" in labels(plan)) == plan.scene.index.stuck == bool(ended)
    assert "WaitFor" not in labels(plan) or ended
    assert (capture.meta.duration > capture.cpu.end[1]) == bool(ended)


def test_a_stem_leaves_the_labels_in_its_way_whole():
    capture = two_lists("W" * 200)
    submission = node_named(capture, "ExecuteCommandLists")
    start, end = capture.span_of(submission)
    span = (start + end) // 2, end
    plan, pixels = painted(capture, span=span, notes=(Note(submission, "here"),))
    x, note = int(plan.notes[0].stem), plan.note_box(plan.notes[0])
    bar = plan.place_box(plan.notes[0].place)
    (label,) = [box for box in plan.label_boxes(bar.bottom(), note.top()) if box.left() < x < box.right()]
    changed = (pixels != painted(capture, span=span)[1])[:, x - 2 : x + 3].any(axis=1)
    assert not changed[int(label.top()) + 3 : int(label.bottom()) - 2].any()
    assert changed[int(label.bottom()) + 8]


def test_two_notes_at_one_time_stand_side_by_side():
    capture = upload(1)
    draw = node_named(capture, "terrain")
    start, end = capture.span_of(draw)
    plan, _ = painted(capture, span=(start, end), notes=(Note(draw, "one"), Note(draw, "another")))
    assert [note.row for note in plan.notes.values()] == [0, 0]


def test_a_label_ends_before_a_hold_that_covers_its_bar(show, showcase):
    timeline = show(showcase)
    timeline.view.set_collapsed(lane_named(timeline.capture, "graphics"), True)
    timeline.view.show(19_000_000, 37_000_000)
    strips = {rows[0].kind: each for rows, each in timeline.plan.strips}
    holds = [strips[RowKind.HOLDS].box(run) for run in range(len(strips[RowKind.HOLDS].codes))]
    labels = [QRectF(x, middle, face().width(text), 1) for x, middle, text in strips[RowKind.BARS].labels]
    assert labels
    assert not [label for label in labels if any(map(label.intersects, holds))]


def test_a_time_in_the_ruler_gives_way_to_a_flag():
    capture = upload(1)
    draw = node_named(capture, "terrain")
    time = capture.span_of(draw)[0]
    tick = time // 1000 * 1000
    span = tick - 3000, tick + 7000
    for end in range(span[1], 10**6, 5000):  # Zoom out until the flag is in the label of the tick before it.
        plan, bare = painted(capture, span=(span[0], end))
        x, rows = int(plan.axis.x(time)), slice(int(plan.ruler.top()) + 4, int(plan.ruler.center().y()))
        if (bare[rows, x - 3 : x + 3] != bare[0, x]).sum() > 8:
            break
    flagged = painted(capture, span=(span[0], end), breakpoints=(draw,))[1]
    beside = slice(x + 8, x + 20)
    assert (bare[rows, beside] != bare[0, x]).any()
    assert (flagged[rows, beside] == bare[0, x]).all()
