"""Operations on columns that numpy has no single call for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from queuescope.columns import NONE, Ints, Mask

Longs = NDArray[np.int64]


def longs(values: Iterable[int]) -> Longs:
    return np.fromiter(values, np.int64)


def stable_order(keys: Ints) -> Longs:
    """A stable argsort of keys from 0 to 2**32, in linear time: numpy uses a radix sort only for 16 bits."""
    order = np.argsort(keys.astype(np.uint16), kind="stable")
    if len(keys) and keys.max() > 0xFFFF:
        order = order[np.argsort((keys >> 16).astype(np.uint16)[order], kind="stable")]
    return order


def changes(*columns: NDArray[Any]) -> Mask:
    """The rows that start a stretch in which every column is constant."""
    starts = np.zeros(len(columns[0]), np.bool_)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def stretches(*columns: NDArray[Any]) -> tuple[Longs, Longs]:
    """The first and the stop row of each such stretch."""
    first = np.flatnonzero(changes(*columns))
    return first, np.append(first[1:], len(columns[0]))[: len(first)]


def groups(keys: Ints) -> Iterator[tuple[int, Longs]]:
    """Each key, with its rows in order."""
    order = stable_order(keys)
    first, stop = stretches(keys[order])
    for key, lo, hi in zip(keys[order[first]].tolist(), first.tolist(), stop.tolist(), strict=True):
        yield key, order[lo:hi]


def previous_alike(keys: Ints) -> Longs:
    """Per row, the last one before it with the same key, or NONE."""
    order, previous = stable_order(keys), np.empty(len(keys), np.int64)
    previous[order] = np.where(changes(keys[order]), NONE, np.roll(order, 1))
    return previous


def unique(values: Ints) -> Ints:
    """In order. Called this plainly, `np.unique` is slower, and first spends 30 ms importing masked arrays."""
    values = np.sort(values)
    return values[changes(values)]


def prefix_sums(values: Ints | Mask) -> Longs:
    """Starts with 0, so it is one longer than `values`."""
    sums = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=sums[1:])
    return sums


def ranges(first: Ints, counts: Ints) -> tuple[Longs, Longs]:
    """The ranges `first[i]` to `first[i] + counts[i]`, end to end: for each value its `i`, and the value."""
    owner = np.repeat(np.arange(len(counts)), counts)
    values = (first - prefix_sums(counts)[:-1])[owner]
    values += np.arange(len(owner))
    return owner, values


def pick(values: Ints | Mask, rows: Ints, missing: int = NONE) -> Longs:
    """`values[rows]`, with `missing` where a row is negative."""
    if not len(values):
        return np.full(len(rows), missing, np.int64)
    # `take` would first copy all of a constant column.
    found = values[0] if values.strides == (0,) else values.take(rows, mode="clip")
    return np.where(rows < 0, np.int64(missing), found)


def last_before(rows: Ints, targets: Ints) -> Longs:
    """For each target, the greatest of the sorted `rows` that is less than it, or NONE."""
    return pick(rows, np.searchsorted(rows, targets) - 1)


def first_failing(first: Ints, stop: Ints, passes: Callable[[Ints], Mask]) -> Ints:
    """In each range of rows, where those that pass come first, the first that does not. All are searched at once."""
    found = first.copy()
    for power in reversed(range(int((stop - first).max(initial=0)).bit_length())):
        further = np.minimum(found + (1 << power), stop)
        np.copyto(found, further, where=passes(further - 1))
    return found


def first_of_each(keys: Ints) -> Longs:
    """The row at which each distinct key, from 0 up, first appears. Sorted by key."""
    size = int(keys.max(initial=-1)) + 1
    if size > 4 * len(keys):
        return np.unique(keys, return_index=True)[1]
    first = np.full(size, len(keys), np.int64)
    np.minimum.at(first, keys, np.arange(len(keys)))
    return first[first < len(keys)]


def mapped(ids: Ints, change: Callable[[int], int]) -> Ints:
    """A column of ids with each replaced. `change` sees each id but NONE once, in the order of their first rows."""
    table = np.full(int(ids.max(initial=0)) + 2, NONE, np.int32)
    for old in ids[np.sort(first_of_each(ids + 1))].tolist():
        table[old] = NONE if old == NONE else change(old)
    return table[ids]


class Ragged:
    """A list of integers for each row of a small table, such as the forms, to be gathered for many rows at once."""

    def __init__(self, lists: Sequence[Sequence[int]]) -> None:
        self.counts = longs(map(len, lists))
        self.first = prefix_sums(self.counts)[:-1]
        self.values = longs(chain.from_iterable(lists))

    def gather(self, rows: Ints) -> tuple[Longs, Longs]:
        """Every value of every row: its position in `rows`, and the value."""
        owner, at = ranges(self.first[rows], self.counts[rows])
        return owner, self.values[at]

    def any(self, wanted: Mask) -> Mask:
        """Per row, whether one of its values is wanted."""
        hits = prefix_sums(wanted[self.values])
        found: Mask = hits[self.first + self.counts] > hits[self.first]
        return found
