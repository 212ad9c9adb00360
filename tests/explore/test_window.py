import multiprocessing

from PySide6.QtWidgets import QApplication, QPushButton

from queuescope_app.analysis.comparison import Comparison
from queuescope_app.analysis.explore_results import ExploreResults
from queuescope_app.background.jobs import Job
from queuescope_app.background.progress import ProgressStrip
from support.data import CASES
from support.logs import call, write_log
from support.window import flush, user

__all__ = ["user"]

SCENARIO = """
from pathlib import Path
from queuescope.scenario import scenario

@scenario("pc")
def main(device):
    with Path(__file__).with_suffix(".runs").open("a") as runs:
        runs.write("x")
    device.Work(1)
"""


def comparison_of(user):
    user.wait(lambda: (found := user.window.findChild(Comparison)) and found.view)
    return user.window.findChild(Comparison)


def test_a_schedule_opens_in_a_tab_at_its_finding_and_can_be_saved(user, tmp_path):
    user.open(CASES / "explore" / "lock-order-inverted.jsonl")
    user.press("Ctrl+Shift+X")
    user.wait(lambda: user.window.findChild(ExploreResults))
    results = user.window.findChild(ExploreResults)
    assert results.verdict.text() == "1 error in 3 schedules, all that can differ."
    assert "It happens if Lock(pool) on thread worker" in results.details.toPlainText()

    user.click(results.open_button)
    user.settle()
    assert user.session.capture.findings[user.session.finding].rule == "deadlock"
    user.activate()
    with user.answering(tmp_path / "kept.qscope"):
        user.press("Ctrl+S")
    user.settle()
    assert (tmp_path / "kept.qscope").is_file()

    assert not results.isVisible()
    user.click(next(each for each in user.window.status.findChildren(QPushButton) if "Schedules of" in each.text()))
    assert results.isVisible()
    user.click(results.compare_button)
    assert comparison_of(user).view.summary.text().startswith("1 error came")


def test_cancel_ends_the_exploration(user, tmp_path):
    lines = [call(name, mutex="m", thread=thread) for thread in "abcd" * 6 for name in ("Lock", "Unlock")]
    user.open(write_log(tmp_path / "busy.jsonl", *lines, order="free"))
    user.press("Ctrl+Shift+X")
    strip = user.window.findChild(ProgressStrip)
    user.wait(lambda: "exploring" in strip.label.text())
    user.click(strip.cancel)
    user.wait(lambda: not multiprocessing.active_children())
    assert user.window.findChild(ExploreResults) is None


def test_a_scenario_is_run_only_after_asking(user, tmp_path):
    path, runs = tmp_path / "counted.py", tmp_path / "counted.runs"
    path.write_text(SCENARIO, encoding="utf-8")
    with user.answering("Run"):
        user.open(path)
    with user.answering("Cancel") as asked:
        user.press("Ctrl+Shift+X")
    with user.answering(path, "Cancel") as asked_again:
        user.press("Ctrl+D")
    assert asked[0].startswith("Run counted.py many times?")
    assert asked_again[0].startswith("Run counted.py?")
    assert (user.window.findChild(ProgressStrip), runs.read_text(encoding="utf-8")) == (None, "x")


def test_the_two_timelines_move_together(user):
    user.open(CASES / "reports" / "overlay-one-allocator-bug.jsonl")
    with user.answering(CASES / "reports" / "overlay-one-allocator-fixed.jsonl"):
        user.press("Ctrl+D")
    window = comparison_of(user)
    view = window.view
    before, after = (session.view for session in view.sessions)
    view.timelines[1].zoom_in()
    assert (before.start, before.end) == (after.start, after.end)
    assert before.span < before.extent

    before.set_collapsed(1, True)
    assert after.collapsed == {1}

    user.activate(window)
    user.press(*["Down"] * 20, "Up")
    assert view.changes.currentItem().text(0) == "~ frame 2"
    assert before.span == after.span
    assert before.marked[0] - before.start == after.marked[0] - after.start

    user.click(window.swap)
    assert comparison_of(user).view.summary.text().startswith("1 error came")
    user.click(window.copy)
    assert "+ error allocator-in-flight" in QApplication.clipboard().text()


def test_exploring_again_replaces_the_results_and_their_button(user):
    user.open(CASES / "explore" / "lock-order-inverted.jsonl")
    for _ in range(2):
        user.activate()
        user.press("Ctrl+Shift+X", "Ctrl+Shift+X")
        assert len(user.window.findChildren(ProgressStrip)) == 1
        user.wait(lambda: not user.window.findChild(ProgressStrip))
        results = user.window.findChild(ExploreResults)
        results.hide()
    flush()
    assert len(user.window.findChildren(ExploreResults)) == 1
    assert sum("Schedules of" in each.text() for each in user.window.status.findChildren(QPushButton)) == 1


def test_exploring_ends_with_its_tab(user):
    user.open(CASES / "explore" / "lock-order-inverted.jsonl")
    user.press("Ctrl+Shift+X", "Ctrl+W")
    flush()
    assert not any(job.running for job in user.window.findChildren(Job))
    user.wait(lambda: not multiprocessing.active_children())
    assert user.window.findChild(ExploreResults) is None


def test_a_comparison_closes_from_the_keyboard_while_a_timeline_has_the_focus(user):
    user.open(CASES / "reports" / "overlay-one-allocator-bug.jsonl")
    with user.answering(CASES / "reports" / "overlay-one-allocator-fixed.jsonl"):
        user.press("Ctrl+D")
    window = comparison_of(user)
    user.activate(window)
    window.view.timelines[0].setFocus()
    user.press("Ctrl+W")
    flush()
    assert (user.window.findChild(Comparison), len(user.window.documents)) == (None, 1)
