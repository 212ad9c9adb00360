import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from queuescope.debug.session import Session
from queuescope.examples import examples
from queuescope.loading import load
from queuescope_app import theme
from queuescope_app.screenshot.request import Picture
from queuescope_app.window.messages import report_uncaught
from queuescope_app.window.preferences import Preferences
from queuescope_app.window.unseen import unseen_window
from support.window import User


def on_top(user):
    return {key for key, dock in user.window.workspace.docks.items() if not dock.visibleRegion().isEmpty()}


def test_the_layout_is_shared_remembered_and_reset(reader, qtbot, capture_file):
    default = on_top(reader)
    assert {"events", "findings", "details", "state"} == default
    reader.window.workspace.docks["events"].close()
    reader.press("Alt+9")
    changed = on_top(reader)
    assert changed == {"findings", "details", "pipeline"}
    reader.open(examples()[0].capture)
    assert on_top(reader) == changed
    reader.window.close()
    reader.window.preferences.save()

    later = User(qtbot, Preferences.load())
    later.open(capture_file)
    assert on_top(later) == changed
    later.window.commands["reset_layout"].trigger()
    later.wait(lambda: on_top(later) == default)
    later.leave()


def test_a_floating_dock_goes_with_its_tab(reader):
    dock = reader.window.workspace.docks["details"]
    dock.setFloating(True)
    reader.open(examples()[0].capture)
    assert not dock.isVisible()
    assert reader.window.workspace.docks["details"].isFloating()
    reader.window.turn_tab(1)
    assert dock.isVisible()


def test_spoilt_preferences_give_the_defaults(qapp):
    QSettings().setValue("preferences", '{"theme": 7')
    assert Preferences.load() == Preferences()


def test_the_theme_changes_every_part(reader):
    def lightness():
        image = reader.window.grab().toImage()
        field = reader.window.toolbar.find_field
        places = (
            QPoint(900, 8),
            QPoint(3, 300),
            QPoint(500, 712),
            field.mapTo(reader.window, QPoint(field.width() - 6, 6)),
        )
        return [image.pixelColor(place).lightness() for place in places]

    reader.press("Alt+V", "T", "D")
    assert theme.current() is theme.DARK
    assert max(lightness()) < 90
    reader.press("Alt+V", "T", "L")
    assert min(lightness()) > 200


def test_a_docks_buttons_are_light_in_the_dark_theme(reader):
    reader.press("Alt+V", "T", "D")
    dock = reader.window.workspace.docks["events"]
    for floating in (False, True, False):
        dock.setFloating(floating)
        dock.grab()
        icon = dock.findChild(QAbstractButton, "qt_dockwidget_closebutton").icon().pixmap(32).toImage()
        assert icon.pixelColor(icon.rect().center()).lightness() > 200


def test_the_window_fits_a_small_screen(reader):
    reader.open(examples()[0].capture)
    assert reader.window.minimumSizeHint().width() <= 1000
    assert reader.window.minimumSizeHint().height() <= 600
    assert reader.window.toolbar.find_field.isVisible()
    assert reader.window.workspace.timeline.height() >= 330


def test_every_pane_is_reached_by_keyboard(reader):
    workspace, reached = reader.window.workspace, set()
    reader.press("F8")
    for _ in range(5):
        reader.press("F6")
        focus = reader.window.focusWidget()
        reached |= {key for key, dock in workspace.docks.items() if dock.isAncestorOf(focus)} or {focus}
    assert reached == {*on_top(reader), workspace.timeline}
    for key, dock in workspace.docks.items():
        reader.press(reader.window.commands.keys(f"panel_{key}")[0])
        assert dock.isAncestorOf(reader.window.focusWidget()), key


def test_every_control_has_a_name_for_a_screen_reader(reader):
    def is_nameless(widget):
        control = isinstance(widget, QAbstractButton | QAbstractItemView | QComboBox | QLineEdit)
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is reader.window
        labelled = widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())
        ours = not isinstance(widget, QHeaderView) and "Corner" not in widget.metaObject().className()
        return control and takes_focus and ours and not labelled

    assert not [widget for widget in reader.window.findChildren(QWidget) if is_nameless(widget)]


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("where", ["slot", "paint"])
def test_an_exception_is_told_to_the_user_once(reader, monkeypatch, where):
    def fail(*_):
        raise ZeroDivisionError("a bug")

    printed = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: printed.append(kind))
    undo = report_uncaught(reader.window)
    if where == "slot":
        monkeypatch.setattr(reader.session, "next_finding", fail)
        reader.press("F8", "F8")
    else:
        monkeypatch.setattr(reader.tree.tree, "marks", fail)
        reader.tree.viewport().update()
    assert "ZeroDivisionError: a bug" in reader.read_message()
    assert printed == [ZeroDivisionError]
    reader.window.hide()
    undo()


def export_picture(user, path):
    user.press("F12")
    with user.answering(path):
        user.click(user.dialog().save_button)
    user.wait(lambda: path.exists() and not QApplication.activeModalWidget())
    user.activate()


def test_an_exported_picture_leads_back_to_its_view(reader, tmp_path):
    reader.click_row("sky")
    reader.press("W", "W")
    view = reader.session.snapshot()
    export_picture(reader, tmp_path / "bug.png")
    reader.press("Esc", "H", "Ctrl+End")
    assert reader.session.snapshot() != view
    reader.drop(tmp_path / "bug.png")
    assert reader.session.snapshot() == view

    reader.press("Ctrl+W")
    with reader.answering("Open") as asked:
        reader.drop(tmp_path / "bug.png")
    reader.settle()
    assert "Open story.qscope?" in asked[0]
    assert reader.session.snapshot() == view


def test_a_picture_without_its_capture_or_view_says_so(reader, tmp_path, capture_file):
    export_picture(reader, tmp_path / "bug.png")
    reader.press("Ctrl+W")
    capture_file.unlink()
    reader.drop(tmp_path / "bug.png")
    assert "It shows log.jsonl" in reader.read_message()
    QImage(4, 4, QImage.Format.Format_RGB32).save(str(tmp_path / "cat.png"))
    reader.drop(tmp_path / "cat.png")
    assert "not exported by queuescope" in reader.read_message()


def test_a_window_for_a_picture_is_laid_out_without_being_shown(user, capture_file):
    with unseen_window(Session(load(capture_file)), Picture(subject="window", width=1400, height=800)) as window:
        assert 350 < window.workspace.tree.width() < 500
        assert window.workspace.timeline.height() > 380
    assert not QSettings().contains("preferences")


def test_the_program_starts_and_remembers_its_file(capture_file, tmp_path):
    script = f"""
import sys
from PySide6.QtCore import QPoint, QSettings, QTimer
from queuescope_app import cli
from queuescope_app.qt import application
from queuescope_app.window.preferences import Preferences

app = application()
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})

def close_when_ready():
    for window in app.topLevelWidgets():
        if getattr(window, "documents", None) and window.document.ready:
            print(window.windowTitle())
            window.close()

timer = QTimer(interval=10)
timer.timeout.connect(close_when_ready)
timer.start()
status = cli.main([{str(capture_file)!r}])
print(Preferences.load().recent[0])
sys.exit(status)
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    assert (done.returncode, done.stdout.splitlines()) == (0, ["story.qscope - queuescope", str(capture_file)])
    assert "Traceback" not in done.stderr
