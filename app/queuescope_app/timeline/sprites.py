"""Keeping the pixels of things that are painted alike in frame after frame."""

import math
from collections.abc import Callable, Hashable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from queuescope_app.timeline import shapes


class Sprites:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._images: dict[Hashable, QImage] = {}

    def paint(
        self,
        painter: QPainter,
        key: Hashable,
        box: QRectF,
        draw: Callable[[QPainter], object],
        ground: QColor | None = None,
    ) -> None:
        """`draw` starts from (0, 0), and gives the same for the same key and size. A vector device gets its shapes.

        With a `ground` the sprite is opaque, and so its text is smoothed as it would be on the screen itself.
        """
        if shapes.is_vector(painter):
            with shapes.saved(painter):
                painter.translate(box.topLeft())
                draw(painter)
            return
        density = painter.deviceTransform().m11()
        width, height = (max(1, math.ceil(side * density)) for side in (box.width(), box.height()))
        if (image := self._images.get(key := (key, density, width, height))) is None:
            if len(self._images) == self._capacity:
                del self._images[next(iter(self._images))]
            pixels = QImage.Format.Format_RGB32 if ground else QImage.Format.Format_ARGB32_Premultiplied
            image = self._images[key] = QImage(width, height, pixels)
            image.fill(ground or QColor(0, 0, 0, 0))
            with QPainter(image) as inner:
                inner.scale(density, density)
                draw(inner)
        x, y = (round(each * density) / density for each in (box.left(), box.top()))
        painter.drawImage(QRectF(x, y, width / density, height / density), image)


class Still:
    """Keeps the pixels of a large opaque thing from the second time on that it is shown alike.

    So what changes at every frame pays for no copy.
    """

    def __init__(self) -> None:
        self._shown: object = None
        self._pixels = Sprites(1)

    def paint(self, painter: QPainter, shown: object, box: QRectF, draw: Callable[[QPainter], object]) -> None:
        """`draw` fills `box`, and gives the same for the same `shown`."""
        with shapes.saved(painter, clip=box):
            if (shown, box) != self._shown:
                self._shown, self._pixels = (shown, QRectF(box)), Sprites(1)
                draw(painter)
            else:
                self._pixels.paint(painter, None, QRectF(QPointF(), box.bottomRight()), draw, QColor(0, 0, 0))
