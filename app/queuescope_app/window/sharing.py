"""Pictures and files going out of the window, and a picture coming back to it.

What pictures need is imported on first use, to keep it out of the time to start.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Qt

from queuescope.capture.file import SUFFIX
from queuescope.capture.file.reader import open_capture
from queuescope.errors import QueuescopeError
from queuescope.examples import examples
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.background.worker import Failed
from queuescope_app.window.export_dialog import ExportFileDialog
from queuescope_app.window.messages import ask, tell

if TYPE_CHECKING:
    from queuescope_app.screenshot.embedded import SavedView
    from queuescope_app.window.document import Document
    from queuescope_app.window.main_window import MainWindow


def export_image(window: "MainWindow") -> None:
    from queuescope_app.screenshot.dialog import ExportDialog

    window.workspace.playback.pause()
    source, folder = window.document.path, window.folder_for(window.document)
    dialog = ExportDialog(window.session, window, window.workspace.timeline, source, folder)
    dialog.done_with.connect(window.say)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def copy_image(window: "MainWindow") -> None:
    from queuescope_app.screenshot.choices import picture_of_view
    from queuescope_app.screenshot.order import Order
    from queuescope_app.screenshot.studio import Studio

    session = window.session
    studio = Studio(window, session.capture)
    task = studio.copy(Order.of(session, picture_of_view(session, window.workspace.timeline), window))
    task.succeeded.connect(lambda _: window.say("Copied the timeline as an image"))
    task.failed.connect(lambda failure: tell(window, "The image was not copied", failure))
    task.ended.connect(lambda: studio.close())
    window.status.show_work(ProgressStrip(task, "Copying the image"))


def export_file(kind: str, window: "MainWindow") -> None:
    ExportFileDialog(window, window.document, kind, window.folder_for(window.document)).open()


def return_to_picture(window: "MainWindow", picture: Path) -> None:
    """Show the view that an exported PNG carries, in the capture that it was made from."""
    from queuescope_app.screenshot.embedded import read_view

    headline = f"{picture.name} does not lead back to a view"
    try:
        view = read_view(picture)
    except QueuescopeError as error:
        tell(window, headline, Failed.of(error))
        return
    if view is None:
        tell(window, headline, Failed("It was not exported by queuescope, or a site has removed what it carried"))
        return

    def restore(document: "Document") -> None:
        assert document.workspace
        session = document.workspace.session
        session.restore(replace(view.snapshot, filter=""))
        document.workspace.tree.filter_by(view.snapshot.filter)
        if session.capture.calls.origin.digest != view.digest:
            document.banner.say(f"{document.path.name} has changed since {picture.name} was made from it.")

    for document in window.documents:
        if document.opened and document.opened.capture.calls.origin.digest == view.digest:
            window.tabs.setCurrentWidget(document)
            restore(document)
            return
    path = next(_inputs_of(view, picture.parent, [Path(each) for each in window.preferences.recent]), None)
    if path is None:
        tell(window, headline, Failed(f"It shows {view.name or 'another capture'}. Open that, then the picture again"))
    elif ask(window, f"Open {path.name}?", f"{picture.name} is a picture of {path}.", "Open", default="Open"):
        opened = window.open(path)
        if opened:
            opened.when_ready(lambda: restore(opened))


def _inputs_of(view: "SavedView", folder: Path, recent: list[Path]) -> Iterator[Path]:
    """The user's files that the picture may show: captures of the same input first, then files of its name."""
    nearby = sorted(folder.iterdir())
    known = [*nearby, *recent, *(example.capture for example in examples())]
    for path in known:
        with suppress(QueuescopeError):
            if path.suffix == SUFFIX and path.is_file() and open_capture(path).calls.origin.digest == view.digest:
                yield path
    yield from (path for path in known if path.name == view.name and path.is_file())
