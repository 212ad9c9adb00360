"""What a `Studio` has done in its process."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QSize, Qt

from queuescope.capture.model import Capture
from queuescope.debug.session import Session
from queuescope.debug.tree.model import EventTree
from queuescope.export.sharing import for_sharing
from queuescope.progress import Progress
from queuescope_app import qt, theme
from queuescope_app.screenshot import devices, framing
from queuescope_app.screenshot.files import page_for, painted
from queuescope_app.screenshot.order import Order
from queuescope_app.screenshot.request import Format, pixel_size
from queuescope_app.timeline.index import TimelineIndex, index_of
from queuescope_app.tree.picture import picture_from

_anonymous: WeakKeyDictionary[Capture, Capture] = WeakKeyDictionary()
_indexes: set[TimelineIndex] = set()
"""Kept for the next picture."""
_trees: list[EventTree] = []
"""The last one, which `picture_from` does not keep alive."""


def draw(capture: Capture, order: Order, kind: Format, progress: Progress) -> bytes:
    return painted(_staged(capture, order, progress), order.picture, kind, order.shot)


def preview(
    capture: Capture, order: Order, kind: Format, room: QSize, most_zoom: float, progress: Progress
) -> tuple[bytes, tuple[int, int]]:
    """A PNG that fits in `room`, and the size of the picture itself."""
    page = page_for(_staged(capture, order, progress), order.picture, order.shot)
    size = pixel_size(page.width, page.height, order.picture.scale) if kind == "png" else (page.width, page.height)
    zoom = min(room.width() / page.width, room.height() / page.height, most_zoom)
    # Painted large and then shrunk, as small text painted directly would not be what gets saved.
    image = devices.image_of(page, min(max(2 * zoom, 0.1), 2))
    width = max(round(page.width * zoom), 1)
    return devices.png_of(image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)), size


def _staged(capture: Capture, order: Order, progress: Progress) -> Session:
    qt.application()  # On the window's own platform, so that it has the same fonts.
    if order.shot:
        theme.choose(order.shot.theme)
    session = order.pose.session_on(capture)
    if order.anonymize and capture not in _anonymous:
        progress("Replacing names", 0, 0)
        _anonymous[capture] = for_sharing(capture, anonymize=True, progress=progress)
    progress("Drawing", 0, 0)
    _indexes.add(index_of(_anonymous[capture] if order.anonymize else capture))
    if order.framing:
        session = order.framing(session)
    if order.anonymize:
        session = framing.renamed_session(session, _anonymous[capture])
    elif order.folding:
        _trees[:] = [EventTree.folded(session, order.folding)]
        picture_from(_trees[0])
    return session
