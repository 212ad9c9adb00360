"""Finding rows of a table by search, where a scan would cost a step more than it has."""

import numpy as np
from numpy.typing import NDArray

from queuescope.columns import Ints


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
