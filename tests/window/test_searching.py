"""A large capture is searched on another thread. Here every capture counts as large."""

import threading
import time

import pytest

from queuescope.capture.file.reader import open_capture
from queuescope.columns import NONE
from queuescope.debug import breakpoints, filter, following
from queuescope.debug.breakpoints import Breakpoint
from queuescope.debug.order import SEARCH_PROGRESS, first_where
from queuescope.debug.session import Session
from queuescope.debug.tree.flat import FlatTree
from queuescope_app.background import searching
from queuescope_app.background.jobs import Until
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.window import reading
from support.window import flush


@pytest.fixture(autouse=True)
def gate(monkeypatch):
    """Searches wait while it is clear."""

    def gated(function, progress):
        assert gate.wait(60)
        return reporting(function, progress)

    gate, reporting = threading.Event(), searching._reporting
    monkeypatch.setattr(searching, "_SEARCHED_AT_ONCE", 0)
    monkeypatch.setattr(searching, "_reporting", gated)
    yield gate
    gate.set()


def strips(user):
    flush()
    return user.window.status.findChildren(ProgressStrip)


def test_a_long_run_shows_progress_is_not_repeated_by_a_held_key_and_can_be_gone_back_from(reader, gate, monkeypatch):
    monkeypatch.setattr(searching, "_KEY_REPEAT", 60)
    reader.press("F5", "F5", "F5")
    assert (len(strips(reader)), reader.session.at_end) == (1, True)
    gate.set()
    reader.wait(lambda: not strips(reader))
    assert "Stopped at allocator-in-flight" in reader.status
    assert reader.session.finding == 0
    reader.press("Alt+Left")
    assert reader.session.at_end


def test_commands_given_during_a_search_take_effect_in_turn(reader, gate, monkeypatch):
    monkeypatch.setattr(searching, "_KEY_REPEAT", 0)
    reader.press("Ctrl+F9")
    reader.type("CreateCommandList")
    reader.press("Return", "F5", "F5", "F11")
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    session = Session(reader.session.capture)
    session.breakpoints.add(Breakpoint("call", "CreateCommandList"))
    assert session.run() and session.run() and session.step_into()
    assert reader.session.place == session.place


def test_marks_go_where_a_run_stops_and_going_to_the_start_ends_a_run_from_there(reader, gate):
    reader.press("Ctrl+Shift+F5", "F5", "Ctrl+Shift+F5")
    assert not reader.window.workspace.searcher.busy
    reader.press("F5", "F9", "Ctrl+B")
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    session = reader.session
    assert session.finding == 0
    assert session.breakpoints.events == {mark.event for mark in session.bookmarks} == {session.selected}
    session.bookmarks.mark_saved()


@pytest.mark.parametrize(
    "keys",
    [
        ("F5", "Ctrl+L", "F11", "F11"),
        ("Ctrl+Right", "Ctrl+Right", "F5", "Alt+Left"),
        ("F5", "Ctrl+B", ".", "M"),
        ("Ctrl+Shift+T", "F5", "Down", "Down"),
        ("F11", "F8", "F11", "Ctrl+F8"),
        ("Ctrl+Shift+F", "D", "R", "Return", "Down", "Down", "Down", "Ctrl+Right"),
        ("Ctrl+Shift+F", "S", "K", "Y", "Return", "Ctrl+T", "Ctrl+Right"),
    ],
    ids=" ".join,
)
def test_keys_pressed_ahead_do_what_they_would_have_done_slowly(user, log_file, gate, keys, monkeypatch):
    def outcome():
        gate.set()
        user.wait(lambda: not user.window.workspace.searcher.busy)
        session = user.session
        session.bookmarks.mark_saved()
        return session.place, session.lane, list(session.bookmarks), session.view.marked

    monkeypatch.setattr(searching, "_KEY_REPEAT", 0)
    user.open(log_file)
    user.press(*keys)
    ahead = outcome()
    user.press("Ctrl+W")
    user.open(log_file)
    for key in keys:
        user.press(key)
        slowly = outcome()
    assert ahead == slowly
    assert user.session.selected != NONE


def test_a_note_is_asked_for_where_the_run_stops(reader, gate):
    reader.press("F5", "Ctrl+Shift+B")
    dialog = reader.dialog()
    reader.type("he")
    reader.press("Return")
    assert dialog.problem.text() == "The search has not ended yet."
    gate.set()
    reader.wait(lambda: not dialog.problem.text())
    reader.fill_in("re")
    assert (reader.session.bookmarks.get(reader.session.selected).note, reader.session.finding) == ("here", 0)
    reader.session.bookmarks.mark_saved()


def test_commands_that_need_a_selection_are_greyed_again_after_a_cancelled_run(reader):
    reader.press("F5")
    assert reader.window.commands["bookmark"].isEnabled()
    reader.press("Shift+Esc")
    reader.wait(lambda: not reader.window.commands["bookmark"].isEnabled())


def test_the_keyboard_comes_back_to_a_filter_that_is_refused(reader, gate):
    pane = reader.window.workspace.tree
    reader.press("Ctrl+Shift+F")
    reader.type("$nope()")
    reader.press("Return")
    assert not pane.filter.hasFocus()
    gate.set()
    reader.wait(pane.filter.hasFocus)
    assert "nope" in pane.problem.text()


def test_a_cancelled_filter_leaves_the_one_before_it(reader, gate):
    pane = reader.window.workspace.tree
    gate.set()
    pane.filter_by("barrel")
    reader.wait(lambda: not pane.filtering)
    gate.clear()
    reader.press("Ctrl+Shift+F")
    reader.type("sky")
    reader.press("Return", "Shift+Esc")
    assert (pane.filter.text(), reader.session.filter.text, pane.filtering) == ("barrel", "barrel", False)


def test_a_mark_made_late_in_a_reload_is_still_looked_for_on_another_thread(reader, gate, monkeypatch):
    threads, same_call = set(), following._same_call
    monkeypatch.setattr(
        following, "_same_call", lambda *given: threads.add(threading.current_thread()) or same_call(*given)
    )
    reader.press("F5", "Ctrl+R")
    reader.wait(lambda: reader.window.findChild(Until))
    reader.session.breakpoints.toggle_event(3)
    gate.set()
    reader.settle()
    assert reader.session.breakpoints.events == {3}
    assert threads
    assert threading.main_thread() not in threads


def test_a_run_sees_a_breakpoint_that_is_set_while_it_searches(reader, gate):
    reader.press("F5")
    reader.session.breakpoints.toggle_event(3)
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    assert reader.session.current == 3


def test_a_reload_waits_for_a_run_and_closing_ends_one(reader, gate):
    old = reader.session
    reader.press("F5", "Ctrl+R")
    reader.wait(lambda: reader.window.findChild(Until))
    gate.set()
    reader.settle()
    assert (reader.session is old, reader.session.step) == (False, old.step)
    assert not old.at_end
    gate.clear()
    reader.press("F5", "Ctrl+W")
    reader.wait(lambda: not strips(reader))


def test_escape_in_the_find_field_gives_its_search_up(reader):
    reader.press("Ctrl+F")
    reader.type("sky")
    reader.press("Return")
    assert strips(reader)
    reader.press("Esc")
    assert not strips(reader)


def test_building_the_other_tree_can_be_cancelled_and_asked_for_again(reader, gate, monkeypatch):
    prepare = reading.prepare
    monkeypatch.setattr(reading, "prepare", lambda *given, **more: gate.wait(60) and prepare(*given, **more))
    shown = reader.tree
    reader.press("Ctrl+Shift+E", "Shift+Esc")
    assert reader.tree is shown
    gate.set()
    reader.press("Ctrl+Shift+E")
    reader.wait(lambda: reader.tree not in (None, shown))


def test_play_takes_shorter_strides_while_its_ticks_are_slow(reader, monkeypatch):
    strides = []
    monkeypatch.setattr(
        reader.session, "advance", lambda ns: time.sleep(0.04) or strides.append(ns) or len(strides) < 4
    )
    reader.press("Space")
    reader.wait(lambda: len(strides) == 4)
    assert strides[3] < strides[1]


def test_a_quick_move_is_made_at_once(reader, gate, monkeypatch):
    monkeypatch.setattr(searching, "_PATIENCE", 60)
    gate.set()
    reader.press("F11", "F11")
    assert reader.session.step == 1


@pytest.mark.parametrize("key", ["Esc", "Shift+Esc", "Ctrl+Shift+F5"])
def test_a_run_is_given_up_when_cancelled_or_overtaken(reader, gate, key):
    reader.press("F5", key)
    place = reader.session.place
    assert not strips(reader)
    gate.set()
    reader.press("Ctrl+F")
    reader.type("unicorn")
    reader.press("Return")
    reader.wait(lambda: reader.status == "Nothing matches unicorn")
    assert (reader.session.place, reader.session.finding) == (place, NONE)


def test_a_breakpoint_is_refused_or_added_later_and_other_work_is_counted(reader, gate):
    reader.press("Ctrl+F9")
    panel = reader.window.workspace.docks["breakpoints"].widget()
    reader.type("Nope")
    reader.press("Return")
    other = Until(reader.window, gate.is_set)
    reader.window.status.show_work(ProgressStrip(other, "Other"))
    assert reader.window.status.more.text() == "and 1 more"
    gate.set()
    reader.wait(lambda: "nothing in this run would stop at call Nope" in panel.problem.text())
    reader.wait(lambda: not strips(reader))
    assert not reader.window.status.more.isVisible()
    panel.target.setText("Present")
    reader.click(panel.add_button)
    reader.wait(lambda: list(reader.session.breakpoints) == [Breakpoint("call", "Present")])


def test_a_search_stops_when_its_progress_raises():
    def cancel(stage, done, total):
        if done:
            raise InterruptedError

    token = SEARCH_PROGRESS.set(cancel)
    with pytest.raises(InterruptedError):
        first_where(0, 10**12, lambda rows: [False])
    SEARCH_PROGRESS.reset(token)


def test_the_windows_thread_tests_no_filter_for_a_reload_or_the_other_tree(user, log_file, gate, monkeypatch):
    def noting(function):
        return lambda *arguments: threads.add(threading.current_thread()) or function(*arguments)

    gate.set()
    user.open(log_file)
    user.session.breakpoints.add(Breakpoint("filter", "sky"))
    threads = set()
    for owner, name in ((filter, "_compile"), (breakpoints, "_compile"), (FlatTree, "matching")):
        monkeypatch.setattr(owner, name, noting(getattr(owner, name)))
    user.window.workspace.tree.filter_by("barrel")
    user.wait(lambda: user.session.filter)
    user.press("Ctrl+R")
    user.window.workspace.tree.filter_by("score")
    user.settle()
    user.wait(lambda: user.session.filter.text == "score")
    user.press("Ctrl+Shift+E")
    user.window.workspace.tree.filter_by("caster")
    user.settle()
    user.wait(lambda: user.session.filter.text == "caster")
    user.press("Ctrl+E")
    assert "caster" in user.titles()
    assert "sky" not in user.titles()
    assert list(user.session.breakpoints) == [Breakpoint("filter", "sky")]
    assert threads
    assert threading.main_thread() not in threads


def test_cancelling_a_run_leaves_a_filter_and_a_breakpoint_that_were_asked_for_meanwhile(reader, gate):
    reader.press("F5", "Ctrl+Shift+F")
    reader.type("sky")
    reader.press("Return", "Ctrl+F9")
    reader.type("Close")
    reader.press("Return", "Shift+Esc")
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    session = reader.session
    assert (session.filter.text, len(session.breakpoints), session.finding) == ("sky", 1, NONE)


def test_a_note_typed_during_a_run_stays_on_one_event(reader, gate):
    reader.click_row("sky")
    sky = reader.session.selected
    reader.press("F5", "Alt+3")
    reader.window.workspace.docks["bookmarks"].widget().note.setFocus()
    reader.type("too ")
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    reader.type("late")
    assert [(mark.event, mark.note) for mark in reader.session.bookmarks] == [(sky, "too late")]
    reader.session.bookmarks.mark_saved()


def test_saving_waits_for_a_bookmark_that_waits(reader, gate, capture_file):
    reader.press("F5", "Ctrl+B", "Ctrl+S")
    gate.set()
    reader.wait(lambda: not reader.window.workspace.searcher.busy)
    reader.settle()
    assert [mark.event for mark in open_capture(capture_file).bookmarks] == [reader.session.selected]
