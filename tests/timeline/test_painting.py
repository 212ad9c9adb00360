from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from queuescope.capture.enums import LaneKind
from queuescope.capture.model import Capture
from queuescope.debug.session import Session
from queuescope_app import theme
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.legend import Key
from queuescope_app.timeline.painter import paint_timeline
from queuescope_app.timeline.plan import Plan, SpotKind
from queuescope_app.timeline.scene import Note, Scene
from queuescope_app.timeline.text import face
from queuescope_app.timeline.widget import TimelineWidget
from support.logs import call, run
from support.runs import deadlock_calls, lane_named, node_named, upload, upload_calls

DIRECT, COPY, ERROR = QColor("#56B4E9"), QColor("#CC79A7"), QColor("#D55E00")


@pytest.mark.parametrize("name", ["light", "dark"])
def test_work_has_its_queues_colour_on_the_themes_background(show, name):
    timeline = show(upload())
    theme.choose(name)
    assert timeline.colour(timeline.bar(node_named(timeline.capture, "terrain"))) == DIRECT
    assert timeline.colour(timeline.bar(node_named(timeline.capture, "sky"))) == COPY
    assert timeline.colour(QPoint(200, round(timeline.plan.lanes.bottom()) - 3)) == theme.THEMES[name].background


def test_a_hold_is_hatched(show):
    timeline = show(upload(1))
    index = timeline.canvas.index
    wait = int(index.holds.source[index.holds.rows[lane_named(timeline.capture, "gfx")][0][0]])
    box, image = timeline.plan.place_box(index.place_of_wait(wait)).toRect(), timeline.image()
    greys = {image.pixelColor(x, box.center().y()).name() for x in range(box.right() - 40, box.right() - 20)}
    assert "#999999" in greys
    assert min(greys) < "#888888"


def test_a_badge_survives_zooming_out_to_less_than_a_pixel(show):
    timeline = show(run(*upload_calls(reset_early=True), call("Work", ns=10**11)))
    (badge,) = (spot.box for spot in timeline.plan.spots if timeline.plan.badges.contains(spot.box))
    assert timeline.colour(badge.center().toPoint() + QPoint(-6, 0)) == ERROR


def test_badges_in_every_frame_never_overlap_and_leave_none_out(show):
    timeline = show(run(call("CreateFence", name="f"), *[call("WaitForValue", "f", value=0)] * 500))
    spots = [spot for spot in timeline.plan.spots if timeline.plan.badges.contains(spot.box.center())]
    assert sum(spot.stop - spot.first for spot in spots) == 500
    assert all(a.box.right() <= b.box.left() for a, b in pairwise(spots))


def test_the_future_and_what_is_filtered_out_are_dimmed(show):
    timeline = show(upload(1))
    sky, terrain = (timeline.bar(node_named(timeline.capture, name)) for name in ("sky", "terrain"))
    timeline.session.seek_time(timeline.plan.axis.time(sky.x() + 8))
    assert timeline.colour(sky) == COPY
    assert timeline.colour(terrain).lightness() > DIRECT.lightness()
    timeline.session.finish()
    timeline.session.set_filter("terrain")
    assert timeline.colour(terrain) == DIRECT
    assert timeline.colour(sky).lightness() > COPY.lightness()


def test_a_bookmark_stands_beside_a_breakpoint_on_the_same_event(show):
    timeline = show(upload())
    sky = node_named(timeline.capture, "sky")
    timeline.session.breakpoints.toggle_event(sky)
    timeline.session.bookmarks.toggle(sky)
    spots = {spot.kind: spot.box for spot in timeline.plan.spots}
    assert spots[SpotKind.BOOKMARK].center().x() > spots[SpotKind.BREAKPOINT].right()


def test_breakpoints_and_bookmarks_are_marked(show):
    timeline = show(upload())
    sky, terrain = (node_named(timeline.capture, name) for name in ("sky", "terrain"))
    timeline.session.breakpoints.toggle_event(sky)
    timeline.session.bookmarks.toggle(terrain)
    spots = {spot.kind: spot for spot in timeline.plan.spots}
    assert (spots[SpotKind.BREAKPOINT].first, spots[SpotKind.BOOKMARK].first) == (sky, terrain)
    assert timeline.colour(spots[SpotKind.BREAKPOINT].box.center().toPoint()) == QColor("#E51400")


def test_the_legend_explains_only_what_is_drawn(show):
    keys = show(upload()).plan.keys
    assert {Key.THREAD, Key.DIRECT, Key.COPY, Key.HOLD, Key.RELEASE, Key.SUBMIT} <= keys
    assert not {Key.COMPUTE, Key.ERROR, Key.DROPPED} & keys


def test_selecting_what_never_ran_shows_it_as_a_ghost(show):
    timeline = show(run(*deadlock_calls()))
    timeline.session.go_to(6)
    assert Key.GHOST in timeline.plan.keys


def test_a_run_with_no_calls_paints(show):
    timeline = show(run(platform="pc"))
    timeline.click(QPoint(500, 200))
    assert not timeline.plan.strips


def test_the_first_paint_reads_no_table_of_calls_or_nodes(qtbot):
    source, fetched = upload(reset_early=True), set()
    capture = Capture(source.calls, source.meta, lambda name: fetched.add(name) or getattr(source, name))
    widget = TimelineWidget(Session(capture))
    qtbot.addWidget(widget)
    widget.grab()
    assert {"slices", "waits"} <= fetched <= {"tracks", "slices", "waits", "frames", "occurrences", "arrows", "signals"}


@pytest.mark.parametrize("ratio", [1.5, 2])
def test_bars_have_edges_one_device_pixel_wide(qapp, ratio):
    capture = upload(1)
    plan = Plan(Scene(TimelineIndex(capture), theme.LIGHT, 0, capture.meta.duration), QRectF(0, 0, 800, 400))
    image = QImage(int(800 * ratio), int(400 * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        paint_timeline(painter, plan)
    box = plan.place_box(plan.scene.index.place(node_named(capture, "terrain")))
    x, y = int(box.left() * ratio), int((box.top() + 2) * ratio)
    assert [image.pixelColor(at, y) == theme.LIGHT.lane(LaneKind.DIRECT) for at in (x, x + 1)] == [False, True]


def test_notes_on_neighbouring_events_never_overlap(qapp):
    capture = upload(1)
    notes = tuple(Note(event, f"a rather long note about event {event}") for event in range(12))
    plan = Plan(
        Scene(TimelineIndex(capture), theme.LIGHT, 0, capture.meta.duration, notes=notes), QRectF(0, 0, 800, 900)
    )
    boxes = [plan.note_box(note) for note in plan.notes.values()]
    assert len(boxes) == 12
    assert all(plan.lanes.contains(box) for box in boxes)
    assert not any(a.intersects(b) for at, a in enumerate(boxes) for b in boxes[:at])


def test_a_collapsed_lane_shows_overlapping_holds_one_after_another(show):
    calls = [{"platform": "xbox-series"}, call("CreateCommandQueue", name="gfx", type="direct")]
    for name in "abc":
        calls += [
            call("CreateCommandAllocator", name=f"{name}_mem", type="direct"),
            call("CreateCommandList", name=name, type="direct", allocator=f"{name}_mem"),
            call("ExecuteCommandLists", "gfx", lists=[name]),
        ]
    for name in "abc":
        calls += [call("Work", ns=10**6), call("Close", name)]
    timeline = show(run(*calls))
    index, lane = timeline.canvas.index, lane_named(timeline.capture, "gfx")
    places = [index.place_of_wait(wait) for wait in range(3)]
    assert [place.depth for place in places] == [index.hold_depth(lane, place.end) for place in places] == [0, 1, 2]
    timeline.view.set_collapsed(lane, True)
    labels = sorted(label for _, strips in timeline.plan.strips for label in strips.labels if "open" in label[2])
    assert [text[0] for _, _, text in labels] == ["a", "b", "c"]
    assert all(left + face().width(text) < next_left for (left, _, text), (next_left, _, _) in pairwise(labels))
