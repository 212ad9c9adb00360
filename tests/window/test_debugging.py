import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from queuescope.columns import NONE
from support.story import STORY


def test_steps_go_over_into_out_and_back(reader):
    reader.click_row("caster")
    reader.press("Ctrl+L", "F10")
    assert reader.selected == "props"
    reader.press("F10")
    assert reader.selected == "sky"
    reader.press("Shift+F10")
    assert reader.selected == "shadows"
    reader.press("F11")
    assert reader.selected == "caster"
    assert reader.tree.tree[reader.tree.currentIndex().row()].title == "caster"
    assert "caster" in reader.status
    reader.press("Ctrl+Shift+F11")
    assert reader.selected == "shadows"
    reader.press("F11", "Shift+F11")
    assert reader.selected == "sky"


def test_the_scope_box_limits_stepping_to_a_lane(reader):
    scope = reader.window.toolbar.scope
    scope.setFocus()
    while scope.currentText() != "Queue dma":
        reader.press("Down")
    lanes = set()
    for _ in range(3):
        reader.press("F11")
        lanes.add(reader.session.capture.lane_of(reader.session.selected))
    assert [reader.session.capture.lanes[lane].name for lane in lanes] == ["dma"]


def test_run_stops_at_the_finding_then_at_a_breakpoint(reader):
    reader.click_row("score")
    reader.press("F9", "Ctrl+Shift+F5", "F5")
    assert "allocator-in-flight" in reader.status
    reader.press("F5")
    assert reader.selected == "score"
    assert "breakpoint" in reader.status
    reader.press("Ctrl+Shift+F9", "Shift+F5")
    assert reader.session.finding == 0


def test_a_breakpoint_is_entered_by_name(reader):
    reader.press("Ctrl+F9")
    reader.type("CopyResource")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)  # The list of suggestions.
    reader.press("Return", "F5")
    assert reader.selected == "stream"


def test_play_moves_the_playhead_until_paused_or_a_step(reader):
    playback = reader.window.workspace.playback
    reader.press("Space")
    reader.wait(lambda: 0 < reader.session.time < reader.session.capture.meta.duration)
    reader.press("Space")
    assert not playback.playing
    reader.press("Space", "F10")
    assert not playback.playing


def test_space_presses_a_focused_button(reader):
    banner = reader.window.document.banner
    banner.say("Hello")
    banner.dismiss.setFocus()
    reader.press("Space")
    assert not banner.isVisible()
    assert not reader.window.workspace.playback.playing


def test_find_goes_from_match_to_match(reader):
    reader.press("Ctrl+F")
    span = reader.session.view.span
    reader.type("caster sky")
    assert reader.session.view.span == span  # S and A are letters here, not keys for the timeline.
    reader.press("Return")
    assert reader.selected == "caster"
    reader.press("Esc", "F3")
    assert reader.selected == "sky"
    reader.press("Shift+F3")
    assert reader.selected == "caster"
    reader.press("Ctrl+F")
    reader.type("unicorn")
    reader.press("Return")
    assert reader.status == "Nothing matches unicorn"


@pytest.mark.parametrize("in_background", [False, True])
def test_the_filter_applies_as_it_is_typed_and_explains_itself(reader, monkeypatch, in_background):
    if in_background:
        monkeypatch.setattr("queuescope_app.background.searching._SEARCHED_AT_ONCE", 0)
    pane = reader.window.workspace.tree
    reader.press("Ctrl+Shift+F")
    reader.type("barrel")
    reader.wait(lambda: "sky" not in reader.titles())
    reader.type(" $nonsense()")
    reader.press("Return")
    reader.wait(lambda: "nonsense" in pane.problem.text())
    reader.press("Ctrl+A")
    reader.type("unicorn")
    reader.press("Return")
    reader.wait(pane.empty.isVisible)
    assert "matches the filter" in pane.empty.text()
    reader.press("Esc")
    reader.wait(lambda: "sky" in reader.titles())
    assert reader.tree.hasFocus()


def test_go_to_event_takes_an_id(reader):
    reader.press("Ctrl+G")
    reader.fill_in("9999")
    assert f"1 to {len(STORY)}" in reader.dialog().problem.text()
    reader.press("Ctrl+A")
    reader.fill_in(str(1 + [each.get("label") for each in STORY].index("sky")))
    assert reader.selected == "sky"


def test_history_bookmarks_and_escape(reader):
    reader.click_row("sky")
    reader.press("Ctrl+B")
    reader.click_row("score")
    reader.press("Alt+Left")
    assert reader.selected == "sky"
    reader.press("Alt+Right")
    assert reader.selected == "score"
    reader.press("Ctrl+1")
    assert reader.selected == "sky"
    reader.press("Esc")
    assert reader.session.selected == NONE


def test_keys_follow_actions_lanes_and_arrows(reader):
    reader.click_row("caster")
    reader.press("Ctrl+Right")
    assert reader.selected == "barrel"
    reader.click_row("stream")
    reader.press(".")
    assert "Signal" in reader.selected
    reader.press("]")
    assert "Wait" in reader.selected
    reader.press("[")
    assert reader.session.selected != NONE
    assert "Wait" not in reader.selected or reader.session.capture.node_of(reader.session.selected) == NONE


def test_the_timeline_keys_work_from_the_tree(reader):
    view = reader.session.view
    reader.click_row("sky")
    reader.press("W", "W")
    start = view.start
    assert view.span < view.extent
    reader.press("A")
    assert view.start < start
    reader.press("H")
    assert view.span == view.extent


def test_the_toolbar_goes_to_a_finding(reader):
    toolbar = reader.window.toolbar
    assert toolbar.tally.text().startswith("1 error")
    QTest.mouseClick(toolbar.widgetForAction(reader.window.commands["next_finding"]), Qt.MouseButton.LeftButton)
    assert reader.session.finding == 0
