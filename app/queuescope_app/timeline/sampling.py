"""From millions of intervals to what each pixel shows, by one search per bucket of pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from queuescope.columns import NONE, Ints, Mask
from queuescope_app.timeline.axis import Axis

_BUCKET = 2
"""Intervals that start within this many logical pixels are drawn as one run."""
_CANDIDATES = 3
"""How many intervals at the end of a bucket compete to be its longest. The last lies under the bucket's edge, so even
among thousands the odds of being shown follow the length."""


@dataclass(frozen=True)
class Runs:
    """What is visible of several rows. A run is one interval, or the consecutive ones `first` to `stop`."""

    row: Ints
    first: Ints
    stop: Ints
    longest: Ints
    left: Ints
    right: Ints
    """In columns of `owner`."""
    merged: Mask
    """Whether it cannot be told from its neighbours, or holds several intervals."""
    owner: NDArray[np.intp]
    """Per row and column of pixels, the run that it shows, or NONE."""
    density: float
    """Columns per logical pixel."""

    def at(self, row: int, x: float, reach: float = 3) -> int:
        """The run nearest to `x` logical pixels from the left, or NONE."""
        column, radius = int(x * self.density), int(reach * self.density)
        start = max(column - radius, 0)
        near = start + np.flatnonzero(self.owner[row, start : max(column + radius + 1, 0)] != NONE)
        return int(self.owner[row, near[np.abs(near - column).argmin()]]) if len(near) else NONE


def sample(starts: Ints, ends: Ints, rows: Sequence[tuple[int, int]], axis: Axis, density: float) -> Runs:
    """Each of `rows` is a range of intervals that never overlap, so that both columns are sorted within it."""
    grid = axis.grid(_BUCKET)
    row, first, stop = _buckets(starts, ends, rows, axis, grid)

    # An interval that is wide enough to see is the last to start in its bucket, and becomes a run of its own.
    last = stop - 1
    end = ends[last]
    length = end - starts[last]
    split = np.flatnonzero((last > first) & (length > grid[1] - grid[0]))
    if len(split):
        row, first, stop = (
            np.insert(row, split, row[split]),
            np.insert(first, split + 1, last[split]),
            np.insert(stop, split, last[split]),
        )
        last = stop - 1
        end = ends[last]
        length = end - starts[last]

    longest, several = last, last > first
    for back in range(1, _CANDIDATES if several.any() else 0):
        rival = np.maximum(last - back, first)
        rival_length = ends[rival] - starts[rival]
        longest, length = np.where(rival_length > length, rival, longest), np.maximum(rival_length, length)

    columns = max(1, round(axis.width * density))
    scale = columns / axis.span
    exact_left, exact_right = (starts[first] - axis.start) * scale, (end - axis.start) * scale
    left = exact_left.clip(0, columns - 1).astype(np.intp)
    right = exact_right.clip(0, columns).astype(np.intp)
    # Rounding must not open a gap between intervals that all but touch, nor buckets beat against a rhythm.
    same_row = row[1:] == row[:-1]
    least_gap = np.where(several[1:] & several[:-1], _BUCKET * density, 0.5)
    np.copyto(right[:-1], left[1:], where=same_row & (exact_left[1:] - exact_right[:-1] < least_gap))
    unseen = right <= left
    right = np.maximum(right, np.minimum(left + max(int(density), 1), columns))

    tiny = right - left <= _BUCKET * density
    touching = tiny[1:] & tiny[:-1] & (left[1:] <= right[:-1]) & same_row
    several[1:] |= touching
    several[:-1] |= touching
    owner = _owners(row * columns + left, row * columns + right, unseen, len(rows) * columns)
    return Runs(row, first, stop, longest, left, right, several, owner.reshape(-1, columns), columns / axis.width)


def _buckets(
    starts: Ints, ends: Ints, rows: Sequence[tuple[int, int]], axis: Axis, grid: Ints
) -> tuple[Ints, Ints, Ints]:
    """The row, first interval and stop of each bucket that holds any. In a sparse row each interval has its own."""
    edges = np.concatenate(([np.iinfo(np.int64).min], grid[1:]))
    cuts = [np.zeros(1, np.intp)]
    for first, stop in rows:
        low = first + int(ends[first:stop].searchsorted(axis.start))
        high = max(low, first + int(starts[first:stop].searchsorted(axis.end, "right")))
        dense = high - low > axis.width / 8
        cuts.append(low + starts[low:high].searchsorted(edges) if dense else np.arange(low, high + 1))
    row = np.repeat(np.arange(-1, len(rows)), [len(each) - 1 for each in cuts])
    firsts = np.concatenate([each[:-1] for each in cuts])
    stops = np.concatenate([each[1:] for each in cuts])
    filled = np.flatnonzero(stops > firsts)
    return row[filled], firsts[filled], stops[filled]


def _owners(left: Ints, right: Ints, on_top: Mask, pixels: int) -> NDArray[np.intp]:
    """Lay sorted runs along one line of pixels. Those `on_top` keep their one pixel, even from the next run."""
    lengths = np.empty(2 * len(left) + 1, np.intp)
    left = np.maximum.accumulate(left)  # A damaged capture's bars may be out of order.
    following = np.append(left, pixels)
    right = right.clip(left, following[1:])
    lengths[0], lengths[1::2], lengths[2::2] = following[0], right - left, following[1:] - right
    values = np.full(len(lengths), NONE, np.intp)
    values[1::2] = np.arange(len(left))
    owner = np.repeat(values, lengths)
    owner[left[on_top]] = np.flatnonzero(on_top)
    return owner
