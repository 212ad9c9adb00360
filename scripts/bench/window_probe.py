"""`python -m bench.window_probe CAPTURE [ACTION ...]`: opens a capture in the real window, and acts on it.

An action's time includes any search on another thread, and painting everything that it changed. With the one action
`start`, the process ends at the first paint. For work that goes on in the background, such as the one action `opening`,
the samples are the gaps between the ticks of a 1 ms timer. So are those of `menus`, which ends by closing the capture.
"""

from __future__ import annotations

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QCoreApplication, QEventLoop, QPoint, Qt, QTimer, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

from bench.samples import timed
from queuescope_app import cli
from queuescope_app.background.trickle import Trickle
from queuescope_app.qt import application

if TYPE_CHECKING:  # Importing the window is the command's work.
    from queuescope_app.screenshot.dialog import ExportDialog
    from queuescope_app.window.main_window import MainWindow

Steps = Iterator[Callable[[], object]]

_STEPS = (
    ("step_into", "back_into"),
    ("step_over", "back_over"),
    ("step_out", "back_out"),
    ("next_action", "previous_action"),
)
_FILTERS = ("Draw", "Pass -Draw", "$action()", "$queue(gfx) +Signal", "$parent(props)", "$object(tex7)", "nowhere")


def jump(window: MainWindow) -> Steps:
    """The views that Perfetto is given."""
    view = window.session.view
    for step in range(24):
        span = view.extent // 3 ** ((step + 1) % 8)
        start = int((view.extent - span) * _spread(step))
        yield partial(view.show, start, start + span)


def frame(window: MainWindow) -> Steps:
    """With the docks closed, zoom from the whole run down to single calls, panning on the way."""
    workspace, view = window.workspace, window.session.view
    for dock in workspace.docks.values():
        dock.hide()
    view.fit()
    _settle()
    while view.span > 20_000:
        yield workspace.timeline.zoom_in
        yield from [workspace.timeline.pan_right, workspace.timeline.pan_left] * 2
    workspace.reset_layout()


def hover(window: MainWindow) -> Steps:
    canvas = window.workspace.timeline.canvas
    for step in range(30):
        point = QPoint(int(canvas.width() * _spread(step)), canvas.height() * step // 30)
        yield partial(QTest.mouseMove, window.windowHandle(), canvas.mapTo(window, point))


def select(window: MainWindow) -> Steps:
    session = window.session
    for step in range(20):
        yield partial(session.select, int(len(session.capture.places) * _spread(step)))


def step(window: MainWindow) -> Steps:
    session = window.session
    for place in range(1, 5):
        yield partial(session.seek, int(len(session.capture.steps) * _spread(place)))
        for forwards, back in _STEPS:
            yield from (window.commands[name].trigger for name in (forwards, forwards, back, back))


def panels(window: MainWindow) -> Steps:
    """Bring each panel to the front, and step."""
    session = window.session
    session.seek(len(session.capture.steps) * 2 // 3)
    for key in window.workspace.docks:
        yield partial(window.workspace.go_to, key)
        yield window.commands["step_into"].trigger


def tree(window: MainWindow) -> Steps:
    view = window.workspace.tree.view
    assert view
    for place in range(10):
        row = int(len(view.tree) * _spread(place))
        yield partial(view.verticalScrollBar().setValue, row)
        yield from (partial(view.fold, row, expanded) for expanded in (True, False, True))
        yield partial(view.tree.choose, row)


def lanes(window: MainWindow) -> Steps:
    view = window.session.view
    for change in (view.set_collapsed, view.set_pinned, view.set_hidden):
        yield from (partial(change, 0, on) for on in (True, False))
    yield from (partial(view.arrange, view.hidden, each, view.pinned) for each in ((), view.collapsed))


def expand_all(window: MainWindow) -> Steps:
    yield from (partial(window.workspace.tree.fold_all, expanded) for expanded in (True, False))


def search(window: MainWindow) -> Steps:
    for text in _FILTERS:
        window.toolbar.find_field.setText(text)
        yield window.commands["find_next"].trigger
        yield partial(window.workspace.tree.filter_by, text)
    window.workspace.tree.filter_by("")


def export(window: MainWindow, folder: Path) -> Iterator[None]:
    """Preview and save each subject, and the timeline at the largest sizes, in each format."""
    largest = (("png", 4000, 2000, 4), ("svg", 16_384, 2000, 1), ("pdf", 16_384, 2000, 1))
    for subject, kind, width, height, scale in (
        *((subject, "png", 1280, 0, 2) for subject in ("The timeline as it is", "The tree", "The whole window")),
        *(("The whole run", *size) for size in largest),
    ):
        window.commands["export_image"].trigger()
        yield
        dialog = cast("ExportDialog", QApplication.activeModalWidget())
        dialog.what.setCurrentText(subject)
        dialog.format.setCurrentText(kind.upper())
        dialog.picture_width.setValue(width)
        dialog.picture_height.setValue(height)
        dialog.scale.setValue(scale)
        while not dialog.status.text():
            yield
        dialog.save(folder / f"picture.{kind}")
        while QApplication.activeModalWidget():
            assert "⚠" not in dialog.status.text(), dialog.status.text()
            yield


def copy(window: MainWindow, _: Path) -> Iterator[None]:
    QApplication.clipboard().clear()
    window.commands["copy_image"].trigger()
    while QApplication.clipboard().image().isNull():
        yield


def take_in(window: MainWindow, _: Path) -> Iterator[None]:
    """Select something, and rest until the whole capture is in memory."""
    window.session.select(len(window.session.capture.places) // 2)
    while any(each.isActive() for each in window.findChildren(Trickle)):
        yield


BACKGROUND = {each.__name__: each for each in (export, copy, take_in)}
ACTIONS = {each.__name__: each for each in (jump, frame, hover, select, step, panels, tree, lanes, expand_all, search)}


def main(path: Path, names: list[str]) -> None:
    """Starts as `queuescope` does, and takes over once its event loop runs."""
    qInstallMessageHandler(lambda *_: None)  # The offscreen platform lists what it does not support.
    QTimer.singleShot(0, application(), partial(_drive_and_exit, path, names))
    cli.main([str(path)] if names == ["start"] else [])


def _drive_and_exit(path: Path, names: list[str]) -> None:
    try:
        _drive(path, names)
    except Exception:
        traceback.print_exc()
        os._exit(2)
    sys.stdout.flush()
    os._exit(0)  # Closing down is not part of any figure.


def _drive(path: Path, names: list[str]) -> None:
    window = cast("MainWindow", next(each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)))
    if names != ["start"]:
        window.showNormal()
        window.resize(1920, 1080)
        _settle()
        assert window.width() == 1920
    if names == ["opening"]:
        _time_gaps("opening", _opening(window, path))
        return
    with timed("open"):
        window.open(path)
        _wait(lambda: window.document.workspace and window.workspace.timeline.canvas.painted)
    if names == ["start"]:
        return
    with timed("ready"):
        _wait(lambda: window.document.ready and window.workspace.timeline.canvas.host)
        window.workspace.build_panels()
        _settle()
    for name in names:
        if name in BACKGROUND:
            with TemporaryDirectory() as folder:
                _time_gaps(name, BACKGROUND[name](window, Path(folder)))
            continue
        if name == "menus":
            from bench.menus import scripts

            with TemporaryDirectory() as folder:
                for command, script in scripts(window, Path(folder)):
                    _time_gaps(f"menu {command}", script)
            continue
        for action in ACTIONS[name](window):
            with timed(name):
                action()
                _wait(lambda: not window.workspace.searcher.busy)
                _settle()
        _settle()
        assert not QApplication.activeModalWidget(), "the window reported a failure"


def _opening(window: MainWindow, path: Path) -> Iterator[None]:
    """The user clicks and zooms in as soon as there is a timeline."""
    document = window.open(path)
    assert document
    while not (document.workspace and (canvas := window.workspace.timeline.canvas).painted):
        yield
    middle = canvas.plan().lanes.center().toPoint()
    QTest.mouseMove(canvas, middle)
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=middle)
    while window.session.view.span > 10**5:
        window.workspace.timeline.zoom_in()
        yield
    while not (document.ready and window.workspace.timeline.canvas.host):
        yield


def _time_gaps(name: str, script: Iterator[None]) -> None:
    """The script goes on to its next `yield` at each tick."""
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start()
    going = True
    while going:
        with timed(name):
            going = next(script, False) is None
            loop.exec()


def _spread(step: int) -> float:
    """Fractions that cover 0 to 1 evenly, in no order."""
    return step * 0.618 % 1


def _settle() -> None:
    for _ in range(3):  # A change starts a panel's timer, which refreshes it, which has it painted.
        QCoreApplication.processEvents()


def _wait(done: Callable[[], object]) -> None:
    while not done():
        assert not QApplication.activeModalWidget(), "the window reported a failure"
        time.sleep(0.001)
        QCoreApplication.processEvents()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
