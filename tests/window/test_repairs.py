from queuescope.loading import load
from queuescope_app.analysis.comparison import Comparison
from queuescope_app.analysis.repair_bar import bar_of
from queuescope_app.background.progress import ProgressStrip
from support.frame_loop import frame_loop
from support.logs import call, write_log
from support.window import flush


def details(user):
    return user.window.workspace.docks["details"].widget().browser.toPlainText()


def test_a_fix_is_shown_previewed_and_saved(reader, tmp_path):
    reader.press("F8", "Alt+Return")
    reader.wait(lambda: "Verified repair" in details(reader))
    assert "gfx_fence->SetEventOnCompletion(1, nullptr);" in details(reader)
    bar = bar_of(reader.window)
    with reader.answering(tmp_path / "mended.jsonl"):
        reader.click(bar.save_button)
    reader.settle()
    assert not load(tmp_path / "mended.jsonl").errors
    reader.click(bar.preview_button)
    assert reader.window.findChild(Comparison).isVisible()


def test_no_repair_is_said_too(user, tmp_path):
    user.open(write_log(tmp_path / "pc.jsonl", *frame_loop(), call("Suspend", "gfx")))
    user.press("F8", "Alt+Return")
    user.wait(lambda: "No verified repair" in details(user))
    assert not bar_of(user.window).save_button.isVisible()


def test_the_minimized_log_opens_in_a_tab_and_goes_with_it(reader):
    reader.press("F8", "Ctrl+Shift+M")
    reader.wait(lambda: len(reader.window.documents) == 2)
    reader.settle()
    session, path = reader.session, reader.window.document.path
    assert session.capture.findings[session.finding].rule == "allocator-in-flight"
    assert len(session.capture.calls) < 10
    assert reader.window.folder_for(reader.window.document) != path.parent
    reader.press("Ctrl+W")
    reader.wait(lambda: not path.exists())


def test_the_search_can_be_cancelled_and_ends_with_its_tab(reader):
    reader.press("F8", "Alt+Return")
    bar = bar_of(reader.window)
    assert not bar.find_button.isEnabled()
    reader.click(reader.window.status.findChild(ProgressStrip).cancel)
    assert bar.find_button.isEnabled()
    reader.press("Alt+Return", "Ctrl+W")
    flush()
    assert reader.window.status.findChild(ProgressStrip) is None
