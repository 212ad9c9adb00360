"""Starting the window."""

import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMainWindow

from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.model import Arrangement
from queuescope.loading import Options
from queuescope_app import theme
from queuescope_app.background.collecting import collect_only_on_request
from queuescope_app.qt import application
from queuescope_app.window.icons import application_icon
from queuescope_app.window.main_window import MainWindow
from queuescope_app.window.messages import report_uncaught
from queuescope_app.window.preferences import Preferences

_SIGNAL_POLL_MS = 200
_SMALL_HEIGHT = 800


def run(paths: Sequence[Path], options: Options) -> int:
    """Open these inputs in a window, and return when it is closed."""
    app = application()
    collect_only_on_request(app)
    preferences = Preferences.load()
    theme.choose(preferences.theme)
    app.setWindowIcon(application_icon())
    window = MainWindow(preferences, options)
    stop_reporting = report_uncaught(window)
    # Ctrl+C in the terminal closes the window in the usual way, so that notes are asked about.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window, window.close))
    wake_python = QTimer(window, interval=_SIGNAL_POLL_MS)
    wake_python.timeout.connect(lambda: None)
    wake_python.start()
    if preferences.geometry or window.height() >= _SMALL_HEIGHT:
        window.show()
    else:
        window.showMaximized()
    window.open_all(paths)
    try:
        return app.exec()
    finally:
        stop_reporting()
        preferences.save()


def window_for(session: Session) -> QMainWindow:
    """A whole window on this session, to be resized and rendered. It neither reads nor saves preferences."""
    window = MainWindow(Preferences(theme=theme.chosen()))
    document = window.add_document(Path(session.capture.calls.origin.name or "capture"))
    workspace = document.show_session(session)
    workspace.complete(Arrangement(ByExecution, session.capture))
    workspace.build_panels()
    window.refresh()
    return window
