"""Finding rows of a table by search, where a scan would cost a step more than it has."""

import numpy as np
from numpy.typing import NDArray

from queuescope.arrays import ranges
from queuescope.columns import Ints

_BLOCK = 128


class Lookup:
    """Some rows, by a key that each has."""

    def __init__(self, keys: Ints, rows: Ints) -> None:
        order = np.argsort(keys, kind="stable")
        self._keys, self._rows = keys[order], rows.astype(np.int32)[order]

    def __getitem__(self, key: int) -> NDArray[np.int32]:
        return self.between(key, key + 1)

    def between(self, first: int, stop: int) -> NDArray[np.int32]:
        """In the order of their keys, and then as they were given."""
        # Given Python's integers, numpy would first convert all the keys to 64 bits.
        low, high = self._keys.searchsorted(np.array([first, stop], self._keys.dtype))
        return self._rows[low:high]


class Spans:
    """Some rows that last from `starts` to `ends`, and may overlap. Blocks of them are ruled out at a time."""

    def __init__(self, starts: Ints, ends: Ints, rows: Ints) -> None:
        self._starts, self._ends = starts, ends
        self._rows = rows.astype(np.int32)[np.argsort(starts[rows], kind="stable")]
        self._first_starts = starts[self._rows[::_BLOCK]]
        self._last_ends = np.maximum.reduceat(ends[self._rows], np.arange(0, len(rows), _BLOCK))

    def at(self, time: int) -> Ints:
        """Those that start no later and end no earlier, in order."""
        firsts = _BLOCK * np.flatnonzero(self._last_ends[: self._first_starts.searchsorted(time, "right")] >= time)
        rows = self._rows[ranges(firsts, np.minimum(len(self._rows) - firsts, _BLOCK))[1]]
        return np.sort(rows[(self._starts[rows] <= time) & (self._ends[rows] >= time)])
