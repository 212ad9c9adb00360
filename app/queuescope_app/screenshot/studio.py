"""Pictures for the window. They are painted in another process: Qt keeps Python's lock while it fills or encodes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QBuffer, QByteArray, QMimeData, QObject, QSize
from PySide6.QtGui import QGuiApplication, QImage, QImageReader

from queuescope.capture.model import Capture
from queuescope.errors import OutputError
from queuescope.output import replacing
from queuescope.progress import Progress
from queuescope_app.background.borrower import Borrower
from queuescope_app.background.jobs import Task
from queuescope_app.screenshot.order import Order
from queuescope_app.screenshot.request import MAX_PIXELS, Format, format_of


class Studio:
    """Its tasks belong to `owner`, and are done one at a time."""

    def __init__(self, owner: QObject, capture: Capture) -> None:
        self._owner, self._process = owner, Borrower(capture)

    def preview(self, order: Order, kind: Format, room: QSize, most_zoom: float) -> Task:
        """Its result is an image that fits in `room`, and the size of the picture itself."""

        def work(progress: Progress) -> tuple[QImage, tuple[int, int]]:
            png, size = self._process.run(_preview, order, kind, room, most_zoom, progress=progress)
            return _decoded(QByteArray(png)), size

        return Task(self._owner, work)

    def save(self, order: Order, path: Path) -> Task:
        kind = format_of(path)

        def work(progress: Progress) -> None:
            content = self._process.run(_draw, order, kind, progress=progress)
            progress("Writing", 0, 0)
            with replacing(path) as stream:
                stream.write(content.data)

        return Task(self._owner, work)

    def copy(self, order: Order) -> Task:
        """As a bitmap, and as PNG for the programs that take that, which keeps the embedded view."""

        def work(progress: Progress) -> tuple[QImage, QByteArray]:
            png = QByteArray(self._process.run(_draw, order, "png", progress=progress).tobytes())
            return _decoded(png), png

        task = Task(self._owner, work)
        task.succeeded.connect(lambda result: _offer(*result))
        return task

    def close(self) -> None:
        """Give back the process's memory. Cancel any task first."""
        self._process.dismiss()


def _draw(capture: Capture, order: Order, kind: Format, progress: Progress) -> NDArray[np.uint8]:
    from queuescope_app.screenshot.drawing import draw  # The window itself never needs to import the painters.

    return np.frombuffer(draw(capture, order, kind, progress), np.uint8)


def _preview(
    capture: Capture, order: Order, kind: Format, room: QSize, most_zoom: float, progress: Progress
) -> tuple[bytes, tuple[int, int]]:
    from queuescope_app.screenshot.drawing import preview

    return preview(capture, order, kind, room, most_zoom, progress)


def _decoded(png: QByteArray) -> QImage:
    QImageReader.setAllocationLimit(MAX_PIXELS * 4 // 2**20 + 1)
    buffer = QBuffer(png)
    image = QImageReader(buffer, b"png").read()
    if image.isNull():
        raise OutputError("there is not enough memory for a picture of that size")
    return image


def _offer(image: QImage, png: QByteArray) -> None:
    data = QMimeData()
    data.setImageData(image)
    data.setData("image/png", png)
    QGuiApplication.clipboard().setMimeData(data)
