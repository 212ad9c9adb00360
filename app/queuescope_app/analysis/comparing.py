"""The command Compare with."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from queuescope.debug.tree.execution import ByExecution
from queuescope_app.analysis.comparison import Comparison
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.window.loader import Loader, Opened
from queuescope_app.window.messages import ask, tell
from queuescope_app.window.reading import is_scenario

if TYPE_CHECKING:
    from queuescope_app.window.main_window import MainWindow


def compare_with(window: "MainWindow") -> None:
    document, capture = window.document, window.session.capture
    own_name = document.path.name
    name, _ = QFileDialog.getOpenFileName(window, f"Compare {own_name} with", str(window.folder_for(document)))
    path = Path(name)
    warning = f"{path} is a Python program. It can do anything that you can, so run it only if you trust it."
    if not name or (is_scenario(path) and not ask(window, f"Run {path.name}?", warning, "Run")):
        return

    def show(opened: Opened) -> None:
        opened.discard()  # Everything has been read.
        names = (own_name, path.name) if own_name != path.name else (str(document.path), str(path))
        Comparison(window, capture, opened.capture, names).show()

    loader = Loader(window, path, document.options, ByExecution)
    loader.working.connect(lambda work: window.status.show_work(ProgressStrip(work, f"Opening {path.name}")))
    loader.prepared.connect(lambda opened, _: show(opened))
    loader.failed.connect(lambda failure: tell(window, f"{path.name} could not be opened", failure))
    loader.start()
