"""From a session and a request to a finished picture. Call these on the main thread."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from queuescope.capture.model import Capture
from queuescope.debug.session import Session
from queuescope.output import replacing
from queuescope_app import qt
from queuescope_app.screenshot import captions, devices, framing, pages
from queuescope_app.screenshot.blocks import Page
from queuescope_app.screenshot.embedded import embed_view
from queuescope_app.screenshot.request import Format, Picture, format_of
from queuescope_app.screenshot.window_shot import WindowShot


def painted(session: Session, picture: Picture, kind: Format, shot: WindowShot | None = None) -> bytes:
    """The file's content. A PNG has its view embedded."""
    page = page_for(session, picture, shot)
    if kind != "png":
        return devices.svg_of(page) if kind == "svg" else devices.pdf_of(page)
    image = devices.image_of(page, picture.scale)
    embed_view(image, session)
    return devices.png_of(image)


def save_picture(session: Session, picture: Picture, path: Path, window: QWidget | None = None) -> None:
    """In the format that the name's suffix says. `window` is the one to show, if that is the subject."""
    content = painted(session, picture, format_of(path), WindowShot.of(window) if window else None)
    with replacing(path) as stream:
        stream.write(content)


def finding_png(capture: Capture, index: int | None, *, theme: str = "light") -> bytes:
    """A finding, counted from 0, or with None the whole run."""
    session = Session(capture) if index is None else framing.finding_session(capture, capture.findings[index].first)
    return painted(session, Picture(theme=theme), "png")


def page_for(session: Session, picture: Picture, shot: WindowShot | None = None) -> Page:
    qt.application(headless=True)
    if picture.subject != "window":
        return pages.session_page(session, picture)
    if shot is None:
        raise ValueError("a picture of the window needs the window")
    return shot.page(session, captions.title_of(session))
