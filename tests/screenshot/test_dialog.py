import multiprocessing
import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog

from queuescope.debug.session import Session
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.screenshot import devices
from queuescope_app.screenshot.dialog import ExportDialog
from queuescope_app.screenshot.embedded import read_view
from queuescope_app.timeline.widget import TimelineWidget
from support.runs import node_named, upload
from support.window import PATIENCE_MS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def timeline(qtbot):
    widget = TimelineWidget(Session(upload(reset_early=True)))
    qtbot.addWidget(widget)
    widget.resize(1000, 500)
    widget.show()
    qtbot.waitUntil(lambda: widget.canvas.host is not None)
    yield widget
    QGuiApplication.clipboard().clear()


def open_dialog(qtbot, timeline, source=Path("run.jsonl")):
    dialog = ExportDialog(timeline.session, timeline, timeline, source, source.parent)
    dialog.show()
    qtbot.waitUntil(lambda: not dialog.preview.pixmap().isNull(), timeout=PATIENCE_MS)
    return dialog


def test_it_offers_the_selected_finding_first_and_previews_each_change(qtbot, timeline):
    timeline.session.select_finding(0)
    dialog = open_dialog(qtbot, timeline)
    assert dialog.what.currentText() == "Finding 1: allocator-in-flight"
    qtbot.keyClick(dialog.theme, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: dialog.preview.pixmap().toImage().pixelColor(2, 2).name() == "#1e1e1e")


def test_save_writes_the_chosen_format_with_the_callout(qtbot, timeline, tmp_path):
    timeline.session.select(node_named(timeline.session.capture, "terrain"))
    dialog = open_dialog(qtbot, timeline, tmp_path / "game.jsonl")
    qtbot.keyClick(dialog.format, Qt.Key.Key_Down)
    qtbot.keyClicks(dialog.callout, "too slow")
    qtbot.mouseClick(dialog.save_button, LEFT)
    dialog.findChild(QFileDialog).accept()
    qtbot.waitUntil(lambda: not dialog.isVisible())
    assert ">too slow<" in (tmp_path / "game.svg").read_text(encoding="utf-8")


def test_names_can_be_replaced_in_everything_but_the_whole_window(qtbot, timeline, tmp_path):
    timeline.session.select_finding(0)
    timeline.session.set_filter("terrain")
    dialog = open_dialog(qtbot, timeline)
    dialog.anonymize.setChecked(True)
    for choice in range(dialog.what.count()):
        dialog.what.setCurrentIndex(choice)
        dialog.save(path := tmp_path / f"{choice}.svg")
        if dialog.what.currentText() == "The whole window":
            assert not path.exists()
            assert "cannot be replaced" in dialog.status.text()
        else:
            qtbot.waitUntil(lambda: not dialog.isVisible())
            dialog.show()
            assert not re.search("gfx|dma|scene|terrain|uploaded|log.jsonl", path.read_text(encoding="utf-8"))
    assert "Allocator B1 was reset" in (tmp_path / "0.svg").read_text(encoding="utf-8")


def test_replacing_names_shows_progress_and_its_cancel_clears_the_box(qtbot, timeline):
    dialog = open_dialog(qtbot, timeline)
    qtbot.waitUntil(lambda: not dialog.findChild(ProgressStrip))
    dialog.anonymize.setChecked(True)
    qtbot.waitUntil(lambda: dialog.findChild(ProgressStrip) is not None)
    dialog.findChild(ProgressStrip).cancel.click()
    assert not dialog.anonymize.isChecked()
    assert dialog.isVisible()
    qtbot.waitUntil(lambda: "×" in dialog.status.text())


def test_nothing_is_painted_in_the_windows_process_and_the_other_ends(qtbot, timeline, tmp_path, monkeypatch):
    monkeypatch.delattr(devices, "image_of")
    others = set(multiprocessing.active_children())
    dialog = open_dialog(qtbot, timeline)
    [process] = set(multiprocessing.active_children()) - others
    dialog.save(tmp_path / "out.png")
    qtbot.waitUntil(lambda: not process.is_alive())
    assert QImage(str(tmp_path / "out.png")).width() == 2000


def test_a_cancelled_picture_leaves_no_file(qtbot, timeline, tmp_path):
    others = set(multiprocessing.active_children())
    dialog = open_dialog(qtbot, timeline)
    [process] = set(multiprocessing.active_children()) - others
    dialog.scale.setValue(8)
    dialog.save(tmp_path / "out.png")
    dialog.reject()
    qtbot.waitUntil(lambda: not dialog.findChild(ProgressStrip))
    qtbot.waitUntil(lambda: not process.is_alive())
    assert not list(tmp_path.iterdir())


def test_cancelling_a_save_keeps_the_names_replaced(qtbot, timeline, tmp_path):
    dialog = open_dialog(qtbot, timeline)
    dialog.anonymize.setChecked(True)
    dialog.save(tmp_path / "out.png")
    dialog.findChildren(ProgressStrip)[-1].cancel.click()
    assert (dialog.status.text(), dialog.anonymize.isChecked(), dialog.isVisible()) == ("Cancelled", True, True)


def test_a_process_that_dies_is_reported_and_replaced(qtbot, timeline):
    others = set(multiprocessing.active_children())
    dialog = open_dialog(qtbot, timeline)
    [process] = set(multiprocessing.active_children()) - others
    process.kill()
    dialog.scale.setValue(1)
    qtbot.waitUntil(lambda: "ended unexpectedly" in dialog.status.text())
    dialog.scale.setValue(3)
    qtbot.waitUntil(lambda: "3000 ×" in dialog.status.text())


def test_enter_in_a_field_saves_rather_than_cancels(qtbot, timeline):
    dialog = open_dialog(qtbot, timeline)
    qtbot.keyClick(dialog.picture_width, Qt.Key.Key_Return)
    assert dialog.isVisible()
    assert dialog.findChild(QFileDialog).isVisible()
    dialog.findChild(QFileDialog).reject()


def test_every_choice_can_be_saved(qtbot, timeline, tmp_path):
    timeline.session.view.mark(1000, 900_000)
    dialog, pictures = open_dialog(qtbot, timeline), {}
    for row in range(dialog.what.count()):
        dialog.what.setCurrentIndex(row)
        dialog.save(tmp_path / f"{row}.png")
        pictures[dialog.what.currentText()] = tmp_path / f"{row}.png"
        qtbot.waitUntil(lambda: not dialog.isVisible())
        dialog.show()
    assert read_view(pictures["The selected range"]).snapshot.shown == (1000, 900_000)
    assert QImage(str(pictures["The whole window"])).size() == timeline.size() * 2
    assert timeline.session.view.span == timeline.session.view.extent


def test_a_failure_is_explained_and_the_dialog_stays_open(qtbot, timeline, tmp_path):
    source = tmp_path / "log.png"
    source.write_bytes(b"input")
    dialog = open_dialog(qtbot, timeline, source)
    dialog.save(source)
    assert "it is the input" in dialog.status.text()
    assert (dialog.isVisible(), source.read_bytes()) == (True, b"input")
    dialog.save(tmp_path / "missing" / "out.png")
    qtbot.waitUntil(lambda: "no folder" in dialog.status.text())
    assert dialog.isVisible()
    dialog.picture_height.setValue(5)
    qtbot.waitUntil(lambda: not dialog.save_button.isEnabled())
    assert "sizes go from" in dialog.status.text()


def test_copying_puts_the_picture_and_its_view_on_the_clipboard(qtbot, timeline, tmp_path):
    timeline.session.view.show(500, 90_000)
    qtbot.mouseClick(open_dialog(qtbot, timeline).copy_button, LEFT)
    clipboard = QGuiApplication.clipboard()
    qtbot.waitUntil(lambda: not clipboard.image().isNull())
    assert clipboard.image().width() == 2000
    (tmp_path / "pasted.png").write_bytes(clipboard.mimeData().data("image/png").data())
    assert read_view(tmp_path / "pasted.png").snapshot.shown == (500, 90_000)

    dialog = open_dialog(qtbot, timeline)
    dialog.scale.setValue(1)
    qtbot.mouseClick(dialog.copy_button, LEFT)
    qtbot.waitUntil(lambda: clipboard.image().width() == 1000)
