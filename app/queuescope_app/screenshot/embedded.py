"""The view that an exported PNG carries."""

from pathlib import Path

import msgspec
from PySide6.QtGui import QImage, QImageReader

from queuescope.debug.session import Session
from queuescope.debug.snapshot import Snapshot
from queuescope.errors import InputError

_KEY = "queuescope-view"


class SavedView(msgspec.Struct, frozen=True):
    name: str
    digest: str
    """Of the input, as its `Origin` has them. The name is only ever shown, never opened."""
    snapshot: Snapshot


def embed_view(image: QImage, session: Session) -> None:
    origin = session.capture.calls.origin
    image.setText(_KEY, msgspec.json.encode(SavedView(origin.name, origin.digest, session.snapshot())).hex())


def read_view(png: Path) -> SavedView | None:
    """None if the file is not a PNG with a view in it. No pixel is decoded."""
    text = QImageReader(str(png), b"png").text(_KEY)
    if not text:
        return None
    try:
        # Hexadecimal, because Qt's reader tidies the white space in a text.
        return msgspec.json.decode(bytes.fromhex(text), type=SavedView)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{png.name}: its saved view cannot be read: {error}") from None
