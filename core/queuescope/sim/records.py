"""The latest accesses to one resource, kept so that an access finds those that it may race with."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, tick_of
from queuescope.sim.latest import FEW, Latest

Extent = tuple[int, int]
"""Bytes, descriptors or subresources: the first, and the one after the last."""

_MOST_CELLS = 64


class Record:
    """One thread's or queue's latest accesses: of any part, and of each stretch that its extents mark off."""

    __slots__ = ("_extent", "_latest", "_stretches", "_tick", "axis", "bounds")

    def __init__(self, axis: int, bounds: list[int]) -> None:
        self.axis, self.bounds, self._stretches = axis, bounds, [NONE] * len(bounds)

    def add(self, row: int, tick: int, extent: Extent | None) -> None:
        self._latest, self._tick, self._extent = row, tick, extent
        if extent:
            first, stop = bisect_left(self.bounds, extent[0]), bisect_left(self.bounds, extent[1])
            self._stretches[first:stop] = [row] * (stop - first)

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.axis) < self._tick

    def last_within(self, extent: Extent | None) -> int:
        if not extent or not self._extent or max(extent[0], self._extent[0]) < min(extent[1], self._extent[1]):
            return self._latest
        first, stop = max(bisect_right(self.bounds, extent[0]) - 1, 0), bisect_left(self.bounds, extent[1])
        return max(self._stretches[first:stop], default=NONE) if extent[0] < extent[1] else NONE


class Records:
    """Those of one kind of access. When there are many, they are also filed by where in the resource they lie."""

    def __init__(self) -> None:
        self.by_axis = Latest[Record]()
        self._cells: dict[int, dict[int, Latest[Record]]] = defaultdict(lambda: defaultdict(Latest))
        """By the number of bits in a record's width, then by its start without that many bits."""

    def note(self, record: Record) -> None:
        self.by_axis.note(record.axis, record)
        if record.bounds and len(self.by_axis) > FEW:
            for each in (record,) if self._cells else self.by_axis.values():
                bits = (each.bounds[-1] - each.bounds[0]).bit_length()
                self._cells[bits][each.bounds[0] >> bits].note(each.axis, each)

    def unproved(self, clock: Clock, extent: Extent | None) -> Iterable[Record]:
        """At least those that the clock does not prove, and that overlap the extent."""
        if not extent or not self._cells or (extent[1] - extent[0]) >> min(self._cells) > _MOST_CELLS:
            return self.by_axis.unproved(clock)
        return (
            record
            for bits, cells in self._cells.items()
            for cell in range((extent[0] >> bits) - 1, (extent[1] >> bits) + 1)
            if cell in cells
            for record in cells[cell].unproved(clock)
        )
