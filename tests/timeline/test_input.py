import subprocess
import sys
from itertools import pairwise

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QScrollBar, QToolTip

from queuescope.capture.file.reader import open_capture
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.resources import data_path
from queuescope_app import theme
from queuescope_app.timeline.cycle import WaitCycleWidget
from queuescope_app.timeline.ground import LiveGround
from queuescope_app.timeline.legend import legend_height
from queuescope_app.timeline.text import face
from support.logs import run
from support.runs import crowd_calls, deadlock_calls, lane_named, node_named, upload, upload_calls

Key, Modifier, RIGHT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.RightButton


def tooltip_at(timeline, point):
    timeline.image()
    QApplication.sendEvent(timeline.canvas, QHelpEvent(QEvent.Type.ToolTip, point, timeline.canvas.mapToGlobal(point)))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def hold_point(timeline, lane):
    index = timeline.canvas.index
    wait = int(index.holds.source[index.holds.rows[lane_named(timeline.capture, lane)][0][0]])
    return wait, timeline.plan.place_box(index.place_of_wait(wait)).center().toPoint()


def test_a_click_selects_the_bar_and_a_click_on_nothing_deselects(show):
    timeline = show(upload())
    terrain = node_named(timeline.capture, "terrain")
    timeline.click(timeline.bar(terrain))
    assert timeline.session.selected == terrain
    timeline.click(QPoint(600, round(timeline.plan.lanes.bottom()) - 4))
    assert timeline.session.selected == NONE


def test_a_click_on_a_hold_selects_it_and_draws_its_chain(show):
    timeline = show(upload())
    wait, point = hold_point(timeline, "gfx")
    assert "uploaded ≥ 1" in tooltip_at(timeline, point)
    timeline.click(point)
    assert timeline.session.selected == timeline.capture.waits.event[wait]
    assert "CHAIN" in {key.name for key in timeline.plan.keys}


def test_a_tooltip_shows_markup_as_text(show):
    timeline = show(upload(scene="<img src=x><b>&amp;"))
    assert "<img src=x><b>&amp;" in tooltip_at(timeline, timeline.bar(node_named(timeline.capture, "terrain")))


def test_a_threads_span_is_told_of_as_a_whole(show):
    timeline = show(upload())
    slices = timeline.capture.slices
    timeline.view.show(0, int(slices.end[0]) * 2)
    x = timeline.plan.axis.x((slices.start[0] + slices.end[0]) // 2)
    assert tooltip_at(timeline, QPoint(round(x), timeline.header(0).y())).startswith("Calls on upload")


def test_ctrl_wheel_zooms_about_the_pointer(show):
    timeline = show(upload())
    point = QPoint(600, 200)
    before = timeline.plan.axis.time(point.x())
    timeline.wheel(point, 5, Modifier.ControlModifier)
    assert timeline.view.span < timeline.view.extent / 4
    assert timeline.plan.axis.x(before) == pytest.approx(point.x(), abs=1)


def test_the_wheel_scrolls_lanes_unless_it_is_set_to_zoom(show):
    timeline = show(run(*crowd_calls()))
    timeline.wheel(QPoint(600, 200), -2)
    assert (
        timeline.plan.scroll
        == timeline.widget.findChildren(QScrollBar, options=Qt.FindChildOption.FindDirectChildrenOnly)[0].value()
        > 0
    )
    assert timeline.view.span == timeline.view.extent
    timeline.widget.pointer.wheel_zooms = True
    timeline.wheel(QPoint(600, 200), 2)
    assert timeline.view.span < timeline.view.extent


def test_keys_zoom_pan_and_fit(show):
    timeline = show(upload())
    view = timeline.view
    timeline.keys(Key.Key_W, Key.Key_W, Key.Key_W)
    start, span = view.start, view.span
    timeline.keys(Key.Key_D)
    assert (view.start > start, view.span) == (True, span)
    timeline.keys(Key.Key_A)
    assert view.start == start
    timeline.keys(Key.Key_End)
    assert view.end == view.extent
    timeline.keys(Key.Key_S)
    assert span < view.span < view.extent
    timeline.keys(Key.Key_H)
    assert view.span == view.extent


def test_f_centres_the_selection_and_then_fits_it(show):
    timeline = show(upload())
    view, terrain = timeline.view, node_named(timeline.capture, "terrain")
    start, end = timeline.capture.span_of(terrain)
    timeline.session.select(terrain)
    view.show(start - 100, start + 100)
    timeline.keys(Key.Key_F)
    assert (view.start + 100, view.span) == ((start + end) // 2, 200)
    timeline.keys(Key.Key_F)
    assert view.start < start < end < view.end < end + (end - start)


def test_a_drag_marks_a_range_which_the_menu_zooms_to(show):
    timeline = show(upload())
    axis = timeline.plan.axis
    timeline.drag(QPoint(700, 200), QPoint(400, 200))
    assert timeline.view.marked == (axis.time(400), axis.time(700))
    assert timeline.session.selected == NONE
    timeline.click(QPoint(500, 200), RIGHT)
    timeline.choose("Zoom to range")
    assert (timeline.view.start, timeline.view.end) == timeline.view.marked
    timeline.keys(Key.Key_Escape)
    assert timeline.view.marked is None


@pytest.mark.parametrize("how", [(RIGHT, Modifier.NoModifier), (Qt.MouseButton.LeftButton, Modifier.ShiftModifier)])
def test_a_pan_keeps_the_time_under_the_pointer_and_opens_no_menu(show, how):
    timeline = show(upload())
    timeline.view.zoom(6)
    grabbed = timeline.plan.axis.time(700)
    timeline.drag(QPoint(700, 200), QPoint(400, 200), *how)
    assert timeline.plan.axis.x(grabbed) == pytest.approx(400, abs=1)
    assert (timeline.view.marked, QApplication.activePopupWidget()) == (None, None)


def test_dragging_in_the_ruler_moves_the_playhead(show):
    timeline = show(upload())
    y = round(timeline.plan.ruler.center().y())
    timeline.drag(QPoint(300, y), QPoint(500, y))
    assert timeline.session.time == timeline.plan.axis.time(500)


def test_the_overview_chooses_a_range_and_then_drags_it(show):
    timeline = show(upload())
    view, whole = timeline.view, timeline.canvas.overview.axis(timeline.canvas.overview_box)
    timeline.drag(QPoint(300, 15), QPoint(400, 15))
    assert (view.start, view.end) == (whole.time(300), whole.time(400))
    timeline.drag(QPoint(350, 15), QPoint(550, 15))
    assert (whole.x(view.start), whole.x(view.end)) == pytest.approx((500, 600), abs=1)


def test_a_double_click_zooms_to_the_bar(show, qtbot):
    timeline = show(upload())
    sky = node_named(timeline.capture, "sky")
    qtbot.mouseDClick(timeline.canvas, Qt.MouseButton.LeftButton, pos=timeline.bar(sky))
    start, end = timeline.capture.span_of(sky)
    assert timeline.view.start <= start < end <= timeline.view.end
    assert timeline.view.span < 1.2 * (end - start)


def test_lanes_collapse_pin_and_hide(show):
    timeline = show(upload())
    dma = lane_named(timeline.capture, "dma")
    height = timeline.plan.layout.band(dma).height
    timeline.click(timeline.header(dma))
    assert timeline.plan.layout.band(dma).height < height
    timeline.click(timeline.header(dma), RIGHT)
    timeline.choose("Pin dma")
    assert timeline.plan.layout.lanes[0] == dma
    timeline.click(timeline.header(dma), RIGHT)
    timeline.choose("Hide dma")
    assert dma not in timeline.plan.layout.lanes
    timeline.click(QPoint(500, 200), RIGHT)
    timeline.choose("Show all")
    assert dma in timeline.plan.layout.lanes


def test_a_hidden_fence_plot_survives_a_snapshot(show):
    timeline = show(upload())
    plot = timeline.canvas.index.lanes[-1]
    timeline.click(timeline.header(plot), RIGHT)
    timeline.choose("Hide done")
    other = Session(timeline.capture)
    other.restore(timeline.session.snapshot())
    assert other.view.hidden == {plot}


def test_the_menu_key_offers_the_selections_lane(show):
    timeline = show(upload())
    timeline.session.select(node_named(timeline.capture, "sky"))
    point = QPoint(300, 100)
    QApplication.sendEvent(timeline.widget, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, point, point))
    timeline.choose("Collapse dma")
    assert timeline.view.collapsed == {lane_named(timeline.capture, "dma")}


def test_a_pinned_lane_stays_while_the_rest_scroll(show):
    timeline = show(run(*crowd_calls()))
    timeline.view.set_pinned(7, True)
    before = timeline.header(7)
    timeline.keys(Key.Key_PageDown)
    assert timeline.plan.scroll > 0
    assert timeline.header(7) == before


def test_a_selection_made_elsewhere_is_brought_into_view(show):
    timeline = show(run(*crowd_calls()))
    timeline.session.select(39)
    assert timeline.plan.lanes.contains(timeline.bar(39))
    assert "Work" in timeline.widget.accessibleDescription()


def test_a_click_on_a_badge_frames_its_finding(show):
    timeline = show(upload(6, reset_early=True))
    badge = next(spot.box for spot in timeline.plan.spots if timeline.plan.badges.contains(spot.box.center()))
    assert "allocator-in-flight" in tooltip_at(timeline, badge.center().toPoint())
    timeline.click(badge.center().toPoint())
    assert timeline.session.finding == 0
    assert timeline.view.span < timeline.view.extent / 2
    assert len(timeline.plan.notes) >= 2


def test_the_wait_cycle_is_walked_by_mouse_and_keys(qtbot):
    session = Session(run(*deadlock_calls()))
    cycle = WaitCycleWidget(session)
    qtbot.addWidget(cycle)
    cycle.grab()
    boxes, notes = zip(*cycle.diagram.spots, strict=True)
    assert sorted(session.capture.call_of(note.event) for note in notes) == [4, 5, 6, 7]
    qtbot.mouseClick(cycle, Qt.MouseButton.LeftButton, pos=boxes[1].center().toPoint())
    assert session.selected == notes[1].event
    qtbot.keyClick(cycle, Key.Key_Down)
    assert session.selected == notes[2].event


def test_a_findings_distant_lanes_are_pinned_while_it_is_selected(show):
    timeline = show(run(*upload_calls(reset_early=True), *crowd_calls()))
    timeline.session.select_finding(0)
    plan = timeline.plan
    assert {plan.scene.index.lane_name(note.place.lane) for note in plan.notes.values()} == {"main", "gfx"}
    assert all(plan.lanes.contains(plan.note_box(note)) for note in plan.notes.values())
    timeline.keys(Key.Key_Escape)
    assert not timeline.plan.scene.pinned


def test_a_step_reuses_the_lanes_and_shows_what_painting_afresh_would(show):
    timeline = show(upload())
    terrain = node_named(timeline.capture, "terrain")
    for _ in range(3):
        timeline.session.step_into(backwards=True)
        strips = timeline.plan.strips
    timeline.click(timeline.bar(terrain))
    assert timeline.session.selected == terrain
    assert timeline.plan.strips is strips
    kept, keys = timeline.image(), timeline.plan.keys
    for other in ("dark", "light"):
        theme.choose(other)
        afresh = timeline.image()
    assert timeline.plan.strips is not strips
    assert (afresh, timeline.plan.keys) == (kept, keys)


def test_a_narrow_wait_cycle_grows_rather_than_cut_its_notes(qtbot):
    cycle = WaitCycleWidget(Session(run(*deadlock_calls())))
    qtbot.addWidget(cycle)
    assert cycle.heightForWidth(280) > cycle.heightForWidth(900)
    cycle.resize(280, cycle.heightForWidth(280))
    cycle.grab()
    for box, note in cycle.diagram.spots:
        assert box.height() >= 15 * len(face(12).wrap(note.detail, box.width() - 24, 99))
        assert box.bottom() <= cycle.height()
    assert not any(above.intersects(below) for (above, _), (below, _) in pairwise(cycle.diagram.spots))


def test_a_legend_that_does_not_fit_unfolds_under_the_pointer(show):
    timeline = show(upload(reset_early=True))
    timeline.widget.resize(500, 520)
    timeline.session.select_finding(0)
    selected, canvas = timeline.session.selected, timeline.canvas
    timeline.image()
    line = canvas.legend_box
    timeline.qtbot.mouseMove(canvas, line.center().toPoint())
    assert canvas.legend_box.height() > legend_height(timeline.plan.keys, canvas.width()) > line.height()
    timeline.click(canvas.legend_box.topLeft().toPoint() + QPoint(300, 5))
    assert timeline.session.selected == selected
    timeline.qtbot.mouseMove(canvas, QPoint(300, 100))
    assert canvas.legend_box == line


def test_a_shared_badge_stands_for_the_selected_finding(show):
    timeline = show(open_capture(data_path("captures") / "owner-deadlock.qscope"))
    timeline.session.select_finding(1)
    badge = next(spot for spot in timeline.plan.spots if spot.stop - spot.first == 2)
    timeline.click(badge.box.center().toPoint())
    assert timeline.session.finding == 1


def test_pyqtgraph_is_imported_off_the_thread_that_paints():
    script = """
import sys, threading
from queuescope_app import qt
from queuescope_app.timeline import preload
qt.application(headless=True)
def say(event, arguments):
    if event == "import" and arguments[0] == "pyqtgraph.Qt":
        print(threading.current_thread().name)
sys.addaudithook(say)
while not preload.advance():
    pass
"""
    thread = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert thread.startswith("Thread-")


def test_the_corner_says_that_a_lane_is_hidden(show):
    timeline = show(upload())
    corner = timeline.image().copy(0, 0, 100, 29)
    timeline.view.set_hidden(lane_named(timeline.capture, "dma"), True)
    assert timeline.image().copy(0, 0, 100, 29) != corner
    timeline.view.show_all_lanes()
    assert timeline.image().copy(0, 0, 100, 29) == corner


def test_the_top_lane_stays_when_those_above_it_change(show):
    timeline = show(run(*crowd_calls(200)))
    timeline.session.select(150)
    timeline.image()
    top = timeline.plan.sections[1].bands[0].lane
    timeline.view.arrange(range(50), (), ())
    assert timeline.plan.sections[1].bands[0].lane == top


def test_kept_pixels_follow_every_change(show):
    timeline = show(run(*crowd_calls()))
    view, canvas = timeline.view, timeline.canvas
    for change in (
        timeline.widget.zoom_in,
        lambda: canvas.scroll_by(37),
        lambda: view.set_collapsed(3, 3 not in view.collapsed),
        lambda: view.set_pinned(4, True),
        lambda: view.set_hidden(2, True),
        lambda: timeline.widget.resize(400, 300),
    ):
        for _ in range(3):
            timeline.widget.pan_right()
            timeline.image()
        change()
        kept = timeline.image()
        canvas._ground = LiveGround()
        canvas.redraw()
        assert kept == timeline.image()


def test_a_click_while_the_events_are_read_waits_and_keeps_its_bar(show):
    timeline = show(upload())
    session, sky = timeline.session, node_named(timeline.capture, "sky")
    timeline.widget.pointer.set_reading(True)
    timeline.click(timeline.bar(sky))
    assert session.selected == NONE
    session.view.show(0, 10)
    timeline.image()
    timeline.widget.pointer.set_reading(False)
    assert (session.selected, session.view.start) == (sky, 0)


def test_a_range_marked_while_the_events_are_read_outlasts_an_earlier_click(show):
    timeline = show(upload())
    point = timeline.bar(node_named(timeline.capture, "sky"))
    timeline.widget.pointer.set_reading(True)
    timeline.click(point)
    timeline.drag(point, point - QPoint(60, 0))
    timeline.widget.pointer.set_reading(False)
    assert timeline.session.view.marked
    assert timeline.session.selected == NONE
