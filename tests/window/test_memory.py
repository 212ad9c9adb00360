"""A capture's columns lie in temporary files until the user does more than look."""

import threading

import pytest
from PySide6.QtCore import QObject

from queuescope.capture.file import spill
from queuescope_app.background.trickle import Trickle


@pytest.fixture(autouse=True)
def every_column_is_large(monkeypatch):
    monkeypatch.setattr(spill, "_WORTH_IT", 1)


def spilling(user):
    return spill.spill_of(user.session.capture).active


@pytest.mark.parametrize(
    "use",
    [
        lambda user: user.click_row("sky"),
        lambda user: user.press("F5"),
        lambda user: user.window.workspace.tree.filter_by("Draw"),
    ],
    ids=["select", "run", "filter"],
)
def test_the_first_use_takes_the_capture_in(reader, use):
    assert spilling(reader)
    starts = reader.session.capture.nodes.start.copy()
    use(reader)
    reader.press("F8")
    [trickle] = reader.window.workspace.findChildren(Trickle)
    reader.wait(lambda: not trickle.isActive())
    assert not spilling(reader)
    assert (reader.session.capture.nodes.start == starts).all()


def test_a_reload_makes_no_temporary_files(reader):
    before = reader.session.capture
    reader.window.commands["reload"].trigger()
    reader.wait(lambda: reader.session.capture is not before)
    assert not spilling(reader)


def test_a_trickle_runs_on_another_thread_and_not_while_it_is_held_back(user):
    def steps():
        for _ in range(3):
            threads.append(threading.current_thread())
            yield

    def held_back():
        asked.append(len(threads))
        return len(asked) <= 5

    owner, threads, asked = QObject(), [], []
    trickle = Trickle(owner, steps(), held_back)
    user.wait(lambda: not trickle.isActive())
    assert asked == [1] * 6 + [2, 3, 3]
    assert threading.current_thread() not in threads
