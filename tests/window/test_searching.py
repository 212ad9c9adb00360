"""A large capture is searched on another thread. Here every capture counts as large."""

import threading

import pytest

from queuescope.columns import NONE
from queuescope.debug import breakpoints, filter
from queuescope.debug.breakpoints import Breakpoint
from queuescope.debug.order import SEARCH_PROGRESS, first_where
from queuescope.debug.tree.flat import FlatTree
from queuescope_app.background import searching
from queuescope_app.background.progress import ProgressStrip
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


def test_a_long_run_shows_progress_is_not_repeated_by_a_held_key_and_can_be_gone_back_from(reader, gate):
    reader.press("F5", "F5", "F5")
    assert (len(strips(reader)), reader.session.at_end) == (1, True)
    gate.set()
    reader.wait(lambda: not strips(reader))
    assert "Stopped at allocator-in-flight" in reader.status
    assert reader.session.finding == 0
    reader.press("Alt+Left")
    assert reader.session.at_end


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
    reader.press("Return", "F5")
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


def test_the_windows_thread_tests_no_filter_for_a_reload_or_the_other_tree(user, log_file, monkeypatch):
    def noting(function):
        return lambda *arguments: threads.add(threading.current_thread()) or function(*arguments)

    user.open(log_file)
    user.session.breakpoints.add(Breakpoint("filter", "sky"))
    threads = set()
    for owner, name in ((filter, "_compile"), (breakpoints, "_compile"), (FlatTree, "matching")):
        monkeypatch.setattr(owner, name, noting(getattr(owner, name)))
    user.window.workspace.tree.filter_by("barrel")
    user.wait(lambda: user.session.filter)
    user.press("Ctrl+R")
    user.settle()
    user.press("Ctrl+Shift+E")
    user.settle()
    user.window.workspace.tree.filter_by("caster")
    user.wait(lambda: user.session.filter.text == "caster")
    user.press("Ctrl+E")
    assert "caster" in user.titles()
    assert "sky" not in user.titles()
    assert list(user.session.breakpoints) == [Breakpoint("filter", "sky")]
    assert threads
    assert threading.main_thread() not in threads
