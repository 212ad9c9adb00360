"""Uses every command of the window's menus, for `window_probe`. A script goes on to its next `yield` at each tick."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, cast
from unittest.mock import patch

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from queuescope_app.background.jobs import Background

if TYPE_CHECKING:
    from queuescope_app.panels.breakpoints import BreakpointsPanel
    from queuescope_app.window.main_window import MainWindow
    from queuescope_app.window.prompts import Prompt

_LEFT_OUT = ("open", "save", "save_as", "quit", "close", "export_image", "copy_image")
_PATIENCE = 3
"""In seconds. Work that is done in another process is then cancelled, unless its result is shown in this one."""
_AWAITED = ("reload", "by_execution", "by_recording", "compare", "minimize")
_TICKS = 20
"""For whatever a command leaves to timers."""


def scripts(window: MainWindow, folder: Path) -> Iterator[tuple[str, Iterator[None]]]:
    document, count = window.document, len(window.session.capture.places)
    for name in (name for name in window.commands.commands if name not in _LEFT_OUT):
        if name in ("find_fix", "minimize", "next_occurrence"):
            window.session.next_finding()
        else:
            window.session.select(count * 3 // 4)
        yield "prepare", _rest()
        if window.commands[name].isEnabled():
            yield name, _use(window, name, folder)
        window.tabs.setCurrentWidget(document)
        window.workspace.playback.pause()
    yield "breakpoints", _never_met(window, folder)
    del document
    yield "close", _close(window)


def _use(window: MainWindow, name: str, folder: Path) -> Iterator[None]:
    dismiss = QTimer(singleShot=True)
    dismiss.timeout.connect(lambda: _dismiss(window))
    dismiss.start()
    with patch.object(QFileDialog, "getOpenFileName", return_value=(str(window.document.path), "")):
        window.commands[name].trigger()
    dismiss.stop()  # It was for a dialog that waits for its answer.
    if name.startswith("export_"):
        yield
        prompt = cast("Prompt", QApplication.activeModalWidget())
        prompt.field.setText(str(folder / name))
        prompt.accept()
    yield from _finish(window, math.inf if name in _AWAITED else _PATIENCE)
    _dismiss(window)
    yield from _rest()


def _never_met(window: MainWindow, folder: Path) -> Iterator[None]:
    """Searches that go through the whole run, and a reload that has them to carry over."""
    window.workspace.go_to("breakpoints")
    panel = cast("BreakpointsPanel", window.workspace.docks["breakpoints"].widget())
    panel.kind.setCurrentText("Filter")
    for text in ("+Draw +$parent(nowhere)", "CreateFence", "+Create +$event(1:50)"):
        panel.target.setText(text)
        panel.add_button.click()
        yield from _finish(window, math.inf)
    del panel  # Or the capture that is reloaded would be freed here, on the window's thread.
    window.session.breakpoints.set_stop_at_findings(False)
    window.session.seek(len(window.session.capture.steps) // 9)
    window.toolbar.find_field.setText("+Draw +$parent(nowhere)")
    window.workspace.tree.filter_by("+1 -77")
    yield from _finish(window, math.inf)
    for name in ("run", "run_back", "find_next", "by_recording", "reload", "by_execution"):
        yield from _use(window, name, folder)


def _finish(window: MainWindow, patience: float) -> Iterator[None]:
    began = time.monotonic()
    while running := [each for each in window.findChildren(Background) if each.running]:
        if time.monotonic() > began + patience:
            running[0].cancel()
        yield from _rest()
    yield from _rest()


def _close(window: MainWindow) -> Iterator[None]:
    window.session.bookmarks.mark_saved()
    window.commands["close"].trigger()
    began = time.monotonic()
    while time.monotonic() < began + _PATIENCE:
        yield from _rest()


def _dismiss(window: MainWindow) -> None:
    for dialog in window.findChildren(QDialog):
        dialog.reject()


def _rest() -> Iterator[None]:
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # The probe never returns to the loop that would.
    yield from [None] * _TICKS
