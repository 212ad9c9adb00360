"""Pictures are painted in another process, and must show what this one does."""

import pytest
from PySide6.QtGui import QGuiApplication

from queuescope_app.background.progress import ProgressStrip
from queuescope_app.screenshot.choices import picture_of_view
from queuescope_app.screenshot.files import painted
from queuescope_app.screenshot.request import Picture


def test_a_copy_shows_the_moment_of_the_key_though_the_file_has_gone(reader, capture_file):
    session = reader.session
    session.find("caster")
    session.bookmarks.set_note(session.selected, "look here")
    session.set_filter("-barrel")
    session.view.set_collapsed(0, True)
    session.view.mark(1000, 9000)
    session.view.zoom(2)
    expected = painted(session, picture_of_view(session, reader.window.workspace.timeline), "png")
    capture_file.unlink()
    reader.press("Ctrl+Shift+C")
    session.view.fit()
    session.restart()
    reader.wait(lambda: "Copied" in reader.status)
    assert QGuiApplication.clipboard().mimeData().data("image/png").data() == expected


def test_a_copy_can_be_cancelled(reader):
    QGuiApplication.clipboard().setText("kept")
    reader.press("Ctrl+Shift+C")
    reader.click(reader.window.status.findChild(ProgressStrip).cancel)
    reader.wait(lambda: not reader.window.status.findChild(ProgressStrip))
    assert QGuiApplication.clipboard().text() == "kept"


@pytest.mark.parametrize("filter_text", ["", "-caster"])
def test_the_tree_is_pictured_as_it_is_folded(reader, tmp_path, filter_text):
    reader.session.set_filter(filter_text)
    reader.click_row("props")
    reader.press("Left", "F9", "F12")
    dialog = reader.dialog()
    dialog.what.setCurrentText("The tree")
    picture = Picture("tree", dialog.picture_width.value())
    dialog.save(path := tmp_path / "tree.svg")
    reader.wait(lambda: "Wrote" in reader.status)
    assert path.read_bytes() == painted(reader.session, picture, "svg")
    assert b">props<" in path.read_bytes()
    assert b">barrel<" not in path.read_bytes()
