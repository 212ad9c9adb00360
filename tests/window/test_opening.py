import multiprocessing
import tempfile
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from queuescope.capture.file.reader import open_capture
from queuescope.examples import examples
from queuescope_app.background.jobs import Job
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.window import reading
from support.logs import call, run, write_log
from support.story import STORY

SCENARIO = """
from pathlib import Path
from queuescope.scenario import scenario

@scenario("pc")
def main(device):
    Path(__file__).with_suffix(".ran").touch()
    {body}
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def write_scenario(folder, body):
    path = folder / "play.py"
    path.write_text(SCENARIO.format(body=body), encoding="utf-8")
    return path


def click_first(files):
    QTest.mouseClick(files.viewport(), Qt.MouseButton.LeftButton, pos=files.visualItemRect(files.item(0)).center())


def test_the_start_page_opens_an_example(user):
    page = user.window.start_page
    assert page.isVisible()
    assert page.examples.count() == len(examples())
    click_first(page.examples)
    user.settle()
    assert user.window.windowTitle() == "showcase.qscope - queuescope"
    assert user.window.preferences.recent == []


def test_a_log_is_read_in_another_process_and_its_temporary_file_goes(user, log_file, temporary):
    with user.answering(log_file):
        user.press("Ctrl+O")
    user.settle()
    assert user.window.windowTitle() == "story.jsonl - queuescope"
    assert "barrel" in user.titles()
    assert len(list(temporary.iterdir())) == 1
    user.press("Ctrl+W")
    user.wait(lambda: not list(temporary.iterdir()))
    assert user.window.start_page.isVisible()


def test_a_capture_shows_its_timeline_before_the_rest_is_read(user, capture_file):
    document = user.window.open(capture_file)
    assert not document.findChildren(Job)
    assert document.workspace.timeline is not None
    assert not user.window.commands["step_over"].isEnabled()
    user.settle()
    assert user.window.commands["step_over"].isEnabled()


def test_dropped_files_open_in_tabs_once_each(user, capture_file):
    user.drop(capture_file, examples()[0].capture, capture_file)
    user.settle()
    assert [each.path.name for each in user.window.documents] == ["story.qscope", "showcase.qscope"]
    assert user.window.document.path == capture_file
    user.press("Ctrl+Tab")
    assert user.window.windowTitle() == "showcase.qscope - queuescope"


def test_a_recent_file_opens_from_the_start_page_and_the_menu(reader, capture_file):
    reader.press("Ctrl+W")
    click_first(reader.window.start_page.recent)
    reader.settle()
    assert reader.window.document.path == capture_file
    reader.press("Ctrl+W", "Alt+F", "R", "Return")
    reader.settle()
    assert reader.window.document.path == capture_file


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.jsonl", None, "cannot read"),
        ("empty.jsonl", b"", "is empty"),
        ("cut.qscope", 500, "is damaged"),
        ("typo.jsonl", b'{"call": "Close", "on": "nobody"}\n', "nobody"),
    ],
)
def test_a_bad_file_gets_a_message_and_no_tab(user, tmp_path, temporary, story_bytes, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(story_bytes[:content] if isinstance(content, int) else content)
    user.window.open(tmp_path / name)
    message = user.read_message()
    assert f"{name} could not be opened" in message
    assert words in message
    assert "Traceback" not in message
    assert not user.window.documents
    user.wait(lambda: not list(temporary.iterdir()))


def test_a_scenario_is_not_run_without_consent(user, tmp_path):
    path = write_scenario(tmp_path, "pass")
    with user.answering("Cancel") as asked:
        user.drop(path)
    assert "Run play.py?" in asked[0]
    assert not user.window.documents
    assert not path.with_suffix(".ran").exists()


def test_a_scenario_that_raises_shows_why(user, tmp_path):
    with user.answering("Run"):
        user.window.open(write_scenario(tmp_path, "raise ValueError('out of cheese')"))
    user.settle()
    assert "out of cheese" in user.window.document.banner.label.text()


@pytest.mark.parametrize("by_key", [False, True])
def test_cancel_stops_a_scenario_that_never_ends(user, tmp_path, temporary, by_key):
    path = write_scenario(
        tmp_path, "while True:\n        try:\n            while True: pass\n        except BaseException: pass"
    )
    with user.answering("Run"):
        user.window.open(path)
    user.wait(path.with_suffix(".ran").exists)
    if by_key:
        user.press("Esc")
    else:
        user.click(user.window.findChild(ProgressStrip).cancel)
    user.wait(lambda: not multiprocessing.active_children())
    assert not user.window.documents
    user.wait(lambda: not list(temporary.iterdir()))


def test_a_scenario_can_be_stopped_and_its_calls_kept(user, tmp_path):
    looping = 'device.CreateFence("done"); Path(__file__).with_suffix(".looping").touch()\n    while True: pass'
    path = write_scenario(tmp_path, looping)
    with user.answering("Run"):
        user.window.open(path)
    user.wait(path.with_suffix(".looping").exists)
    user.click(user.window.findChild(ProgressStrip).stop)
    user.settle()
    assert len(user.session.capture.calls) == 1
    assert "you stopped it" in user.window.document.banner.label.text()


def test_closing_during_a_load_leaves_nothing_behind(user, log_file, temporary):
    user.window.open(log_file)
    assert user.window.close()
    user.wait(lambda: not multiprocessing.active_children())
    user.wait(lambda: not list(temporary.iterdir()))


def test_a_changed_log_is_read_again_and_the_view_kept(user, log_file):
    user.open(log_file)
    user.click_row("sky")
    user.press("Ctrl+B", "F9", "W", "W")
    user.click_row("shadows")
    user.press("Left")
    old = user.session
    write_log(log_file, *STORY, call("Signal", "gfx", fence="uploaded", value=2, label="encore"))
    user.wait(lambda: user.session is not old)
    user.settle()
    assert "encore" in user.titles()
    assert "caster" not in user.titles()
    assert user.selected == "shadows"
    assert (user.session.view.start, user.session.view.end) == (old.view.start, old.view.end)
    assert len(user.session.bookmarks) == len(user.session.breakpoints) == 1
    assert user.window.windowTitle() == "story.jsonl* - queuescope"


def test_a_file_that_is_spoilt_or_removed_leaves_the_capture_open(reader, capture_file, tmp_path):
    banner = reader.window.document.banner
    capture_file.write_bytes(capture_file.read_bytes()[:900])
    reader.wait(lambda: "last version that could be read" in banner.label.text())
    capture_file.unlink()
    reader.wait(lambda: "no longer on disk" in banner.label.text())
    reader.press("F10", "F8", "Ctrl+S")
    reader.settle()
    assert len(open_capture(capture_file).calls) == len(STORY)
    assert not banner.isVisible()


def test_reloading_can_be_left_to_the_user(reader, capture_file):
    reader.window.commands["reload_on_change"].trigger()
    old = reader.session
    capture_file.write_bytes(examples()[0].capture.read_bytes())
    reader.wait(reader.window.document.banner.isVisible)
    assert reader.session is old
    reader.press("Ctrl+R")
    reader.settle()
    assert reader.session.capture.calls.origin.name == "showcase.py"


def test_a_large_timeline_is_indexed_before_it_is_shown(user, log_file, monkeypatch):
    monkeypatch.setattr("queuescope_app.window.loader._PAINTED_AT_ONCE", 0)
    read, read_ahead = [], TimelineIndex.read_ahead

    def spy(index):
        read.append((index, threading.current_thread()))
        read_ahead(index)

    monkeypatch.setattr(TimelineIndex, "read_ahead", spy)
    user.open(log_file)
    ((index, thread),) = read
    assert user.window.workspace.timeline.canvas.index is index
    assert thread is not threading.main_thread()
    assert "sky" in user.titles()


def test_cancelled_work_has_time_to_tidy_up_while_the_window_goes_on(user, tmp_path):
    slow_to_end = (
        "try:\n        Path(__file__).with_suffix('.looping').touch()\n        while True: pass\n"
        "    finally:\n        while not Path(__file__).with_suffix('.go').exists(): pass\n"
        "        Path(__file__).with_suffix('.tidied').touch()"
    )
    path = write_scenario(tmp_path, slow_to_end)
    with user.answering("Run"):
        user.window.open(path)
    user.wait(path.with_suffix(".looping").exists)
    user.press("Esc")
    assert not user.window.documents
    path.with_suffix(".go").touch()
    user.wait(path.with_suffix(".tidied").exists)


def test_a_capture_that_is_replaced_while_it_opens_is_opened_again(user, capture_file, monkeypatch):
    def replace_first(capture, tree, progress):
        if not versions:
            run(call("CreateFence", name="new")).save(capture_file)
        versions.append(capture)
        return prepare(capture, tree, progress)

    versions, prepare = [], reading.prepare
    monkeypatch.setattr(reading, "prepare", replace_first)
    monkeypatch.setattr("queuescope_app.window.loader._PAINTED_AT_ONCE", 0)
    user.open(capture_file)
    assert (len(versions), len(user.session.capture.calls)) == (2, 1)
