"""The latest accesses to one resource, kept so that an access finds those that it may race with."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, tick_of
from queuescope.sim.latest import FEW, Latest

Extent = tuple[int, int]
"""Bytes, descriptors or subresources: the first, and the one after the last."""

_MOST_CELLS = 64


class Record:
    """One thread's or queue's latest accesses: of any part, and of each stretch that its extents mark off."""

    __slots__ = ("_extent", "_latest", "_log", "_stretches", "_tick", "axis", "bounds")

    def __init__(self, axis: int, bounds: list[int]) -> None:
        self.axis, self.bounds, self._stretches = axis, bounds, [NONE] * len(bounds)
        self._log: list[tuple[int, int, Extent]] | None = [] if len(bounds) > _MOST_CELLS else None

    def add(self, row: int, tick: int, extent: Extent | None) -> None:
        self._latest, self._tick, self._extent = row, tick, extent
        if extent:
            first, stop = bisect_left(self.bounds, extent[0]), bisect_left(self.bounds, extent[1])
            self._stretches[first:stop] = [row] * (stop - first)
            if self._log is not None:
                self._log.append((row, tick, extent))

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.axis) < self._tick

    def last_within(self, extent: Extent | None, proved: int) -> int:
        """It may be NONE instead of an access whose tick is `proved` or less."""
        if not extent or not self._extent or max(extent[0], self._extent[0]) < min(extent[1], self._extent[1]):
            return self._latest
        first, stop = max(bisect_right(self.bounds, extent[0]) - 1, 0), bisect_left(self.bounds, extent[1])
        # A few accesses in flight are sooner looked at than the thousands of stretches of a ring buffer.
        for row, tick, own in islice(reversed(self._log), max(stop - first, 0) // FEW) if self._log else ():
            if tick <= proved:
                return NONE
            if max(extent[0], own[0]) < min(extent[1], own[1]):
                return row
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

    def unproved(self, clock: Clock, extent: Extent | None, asker: int) -> Iterable[Record]:
        """At least those that the clock does not prove, and that overlap the extent."""
        if not extent or not self._cells:
            return self.by_axis.unproved(clock, asker)
        near: list[Latest[Record]] = []
        for bits, cells in self._cells.items():
            low, high = (extent[0] >> bits) - 1, extent[1] >> bits
            if min(high - low, len(cells)) > _MOST_CELLS:
                return self.by_axis.unproved(clock, asker)
            tried = range(low, high + 1) if high - low <= _MOST_CELLS else sorted(cells)
            near += [cells[cell] for cell in tried if cell in cells and low <= cell <= high]
        return (record for cell in near for record in cell.unproved(clock, asker))
