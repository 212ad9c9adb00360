"""The bytes of a buffer that packets are written to. Only what was written takes memory."""

from bisect import bisect_left, bisect_right
from typing import Generic, NamedTuple, TypeVar

from queuescope.columns import NONE

D = TypeVar("D", bytes, range)
_MOST_ZEROS = 2**16
"""Zeros never decode, so a longer stretch of them shows nothing more."""


class Extent(NamedTuple, Generic[D]):
    start: int
    data: D
    writer: int


class Extents(Generic[D]):
    """Who last wrote each byte. With ranges for data, that is all it keeps."""

    def __init__(self) -> None:
        self._extents: list[Extent[D]] = []

    def write(self, start: int, data: D, writer: int) -> None:
        if not data:
            return
        stop, rows = start + len(data), self._overlapping(start, start + len(data))
        replaced = [Extent(start, data, writer)]
        if old := self._extents[rows]:
            if old[0].start < start:
                replaced.insert(0, old[0]._replace(data=old[0].data[: start - old[0].start]))
            if tail := old[-1].data[stop - old[-1].start :]:
                replaced.append(Extent(stop, tail, old[-1].writer))
        self._extents[rows] = replaced

    def touching(self, start: int, length: int) -> list[Extent[D]]:
        return self._extents[self._overlapping(start, start + length)]

    def writers(self, start: int, length: int) -> set[int]:
        return {extent.writer for extent in self.touching(start, length)} - {NONE}

    def _overlapping(self, start: int, stop: int) -> slice:
        first = bisect_right(self._extents, start, key=lambda extent: extent.start + len(extent.data))
        return slice(first, max(first, bisect_left(self._extents, stop, key=lambda extent: extent.start)))


class Memory(Extents[bytes]):
    """A writer is a CPU call, or NONE for the GPU."""

    def __init__(self) -> None:
        super().__init__()
        self.opaque = False
        """Whether a shader, a copy or `CpuWrite` wrote bytes that the input does not describe."""
        self.bundle_sizes: dict[int, int] = {}
        """The size of the packets last written at each offset."""

    def read(self, start: int, length: int) -> tuple[bytes, bool]:
        """The bytes, and whether they are known. If not, they end at the first that is unknown."""
        data, stop = bytearray(), start + length
        for extent in (*self.touching(start, length), Extent(stop, b"", NONE)):
            gap = extent.start - start - len(data)
            if gap > 0 and self.opaque:
                return bytes(data), False
            data += bytes(min(max(gap, 0), _MOST_ZEROS))
            if gap > _MOST_ZEROS:
                break
            data += extent.data[max(start - extent.start, 0) : stop - extent.start]
        return bytes(data), True
