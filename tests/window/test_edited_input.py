"""Marks stay on their calls when the input is edited, and the user stays in place."""

import pytest

from queuescope.debug.breakpoints import Breakpoint
from queuescope_app.background.jobs import Until
from support.logs import call, write_log
from support.runs import crowd_calls, upload_calls
from support.story import STORY

EXTRA = call("CreateFence", name="extra")


def grow(user, path, *calls):
    old = user.session
    write_log(path, *calls, EXTRA)
    user.wait(lambda: user.session is not old)
    user.settle()


@pytest.mark.parametrize(("before", "after"), [((), (EXTRA,)), ((EXTRA,), ())], ids=["added", "removed"])
def test_a_note_a_breakpoint_and_the_selection_follow_their_call(user, log_file, before, after):
    user.open(write_log(log_file, *before, *STORY))
    user.click_row("sky")
    user.press("F9", "Ctrl+Shift+B")
    user.fill_in("too bright")
    write_log(log_file, *after, *STORY)
    old = user.session
    user.wait(lambda: user.session is not old)
    user.settle()
    assert user.selected == "sky"
    assert user.session.current == user.session.selected
    assert user.session.bookmarks.get(user.session.selected).note == "too bright"
    user.wait(lambda: "too bright" in user.window.workspace.docks["details"].widget().browser.toPlainText())
    assert user.session.breakpoints.events == {user.session.selected}


def test_a_mark_whose_call_is_removed_is_kept_and_reported(user, log_file):
    user.open(log_file)
    user.click_row("sky")
    user.press("Ctrl+B")
    grow(user, log_file, *STORY)
    assert "lacks" not in user.status
    grow(user, log_file, *(line for line in STORY if line.get("label") != "sky"))
    assert "It lacks 1 event that you marked" in user.status
    user.press("Alt+3")
    listed = user.window.workspace.docks["bookmarks"].widget().list
    user.wait(lambda: listed.count() and "its event is gone" in listed.item(0).text())


def test_a_reload_waits_for_the_note_that_is_being_written(user, log_file):
    user.open(log_file)
    user.click_row("sky")
    user.press("Ctrl+Shift+B")
    user.dialog()
    user.type("too ")
    write_log(log_file, EXTRA, *STORY)
    user.wait(lambda: user.window.document.findChild(Until))
    user.fill_in("bright")
    user.settle()
    assert len(user.session.capture.calls) == len(STORY) + 1
    assert user.session.bookmarks.get(user.session.selected).note == "too bright"


def test_a_note_in_the_panel_can_be_typed_through_a_reload(user, log_file):
    user.open(log_file)
    user.click_row("sky")
    user.press("Alt+3", "Tab")
    user.type("to dark")
    user.press(*["Left"] * 5)
    grow(user, log_file, *STORY)
    user.type("o")
    assert user.session.bookmarks.get(user.session.selected).note == "too dark"


def test_a_breakpoint_can_be_typed_through_a_reload(user, log_file):
    user.open(log_file)
    user.press("Ctrl+F9", "Shift+Tab", "End", "Tab")
    user.type("+Draw ")
    grow(user, log_file, *STORY)
    user.type("-sky")
    user.press("Return")
    assert list(user.session.breakpoints) == [Breakpoint("filter", "+Draw -sky")]


@pytest.mark.parametrize("behind", [False, True], ids=["on top", "behind another tab"])
def test_the_tree_and_the_lanes_stay_where_they_were_scrolled(user, log_file, capture_file, behind):
    def scrolled():
        return user.tree.verticalScrollBar().value(), user.window.workspace.timeline.canvas.plan().scroll

    calls = [*upload_calls(20), *crowd_calls()]
    user.open(write_log(log_file, *calls))
    user.press("Ctrl+]", "Ctrl+Right")
    user.tree.verticalScrollBar().setValue(60)
    user.window.workspace.timeline.canvas.scroll_to(150)
    assert scrolled() == (60, 150)
    document, old = user.window.document, user.session
    if behind:
        user.open(capture_file)
    write_log(log_file, *calls, EXTRA)
    user.wait(lambda: document.workspace.session is not old)
    user.open(log_file)
    assert scrolled() == (60, 150)


def test_a_log_whose_writer_never_pauses_is_followed(user, log_file):
    user.open(write_log(log_file, {"partial": True}, *STORY))
    with log_file.open("a", encoding="utf-8") as stream:
        stream.write('{"call": "Work"')

        def write_on():
            stream.write(', "ns": 1}\n{"call": "Work"')
            stream.flush()
            return len(user.session.capture.calls) > len(STORY)

        user.wait(write_on)
    assert user.session.capture.calls.form(len(STORY)).title == "Work"
