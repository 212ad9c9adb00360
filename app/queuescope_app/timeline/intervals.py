"""Stretches and points of time, arranged for search."""

from dataclasses import dataclass, field

import numpy as np

from queuescope.arrays import stretches
from queuescope.columns import Ints

Range = tuple[int, int]


@dataclass(frozen=True)
class LaneRows:
    """Ranges of some table, sorted by lane and then from the top."""

    lane: Ints
    first: Ints
    stop: Ints

    @classmethod
    def of(cls, lanes: Ints, depths: Ints) -> "LaneRows":
        first, stop = stretches(lanes, depths)
        return cls(lanes[first], first, stop)

    def __getitem__(self, lane: int) -> list[Range]:
        own = slice(*self.lane.searchsorted(np.array([lane, lane + 1], self.lane.dtype)))
        return list(zip(self.first[own].tolist(), self.stop[own].tolist(), strict=True))

    def counts(self, lanes: int) -> Ints:
        return np.bincount(self.lane, minlength=lanes)


@dataclass(frozen=True)
class Intervals:
    """Rows of intervals that never overlap, from a table whose row each names in `source`."""

    start: Ints
    end: Ints
    source: Ints
    rows: LaneRows
    flat: dict[int, Range] = field(default_factory=dict)
    """For a lane of several rows, a further one that stands for them all: each interval less what earlier ones hide."""

    def flattened(self) -> "Intervals":
        parts, flat, count = [(self.start, self.end, self.source)], {}, len(self.start)
        for lane in np.flatnonzero(self.rows.counts(0) > 1).tolist():
            items = Moments.of(self.start, self.items_of(lane)).source
            start, end = trimmed(self.start[items], self.end[items])
            kept = end > start
            parts.append((start[kept], end[kept], self.source[items][kept]))
            flat[lane] = count, (count := count + int(np.count_nonzero(kept)))
        start, end, source = map(np.concatenate, zip(*parts, strict=True))
        return Intervals(start, end, source, self.rows, flat)

    def items_of(self, lane: int) -> Ints:
        """Those of all its rows."""
        rows = self.rows[lane]
        return np.arange(rows[0][0], rows[-1][1])

    def depth_of(self, lane: int, item: int) -> int:
        rows = self.rows
        return int(rows.first.searchsorted(item, "right") - 1 - rows.lane.searchsorted(rows.lane.dtype.type(lane)))


@dataclass(frozen=True)
class Moments:
    """Some rows of a table, in order of time."""

    time: Ints
    source: Ints

    @classmethod
    def of(cls, times: Ints, rows: Ints) -> "Moments":
        rows = rows[np.argsort(times[rows], kind="stable")]
        return cls(times[rows], rows)

    def between(self, start: int, end: int) -> slice:
        return slice(int(self.time.searchsorted(start)), int(self.time.searchsorted(end, "right")))


def trimmed(start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Intervals, each cut down to what comes after all those before it. One that is wholly covered is left empty."""
    end = np.maximum.accumulate(end)
    return np.maximum(start, np.append(start[:1], end[:-1])), end


def alike(*keys: Ints) -> list[Range]:
    """The ranges over which no key changes."""
    firsts, stops = stretches(*keys)
    return list(zip(firsts.tolist(), stops.tolist(), strict=True))
