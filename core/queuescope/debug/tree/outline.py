"""A whole tree as columns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from queuescope.capture.enums import Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.order import first_where

T = TypeVar("T", bound=np.generic)

_NEARBY = 4096
CHUNK = 1 << 16
"""Few enough items for numpy's temporaries to stay in the cache."""


@dataclass(frozen=True)
class Heading:
    """An item that is no event: a frame, a lane or a recording."""

    title: str
    detail: str
    lane: int
    start: int
    end: int
    status: Status = Status.RAN


@dataclass(frozen=True, eq=False)
class Outline(ABC):
    """Every *item* of a tree, numbered from the top with everything expanded, so a subtree is a range of items."""

    LISTS_NODES: ClassVar[bool]
    """Whether its events are GPU nodes, not calls."""

    capture: Capture
    event: NDArray[np.int32]
    """NONE for a heading."""
    depth: NDArray[np.int16]
    sets_state: Mask
    """Whether the item does nothing but set pipeline state."""
    groups: NDArray[np.int32]
    """The items that have children, in order."""
    stops: NDArray[np.int32]
    """Per group, the item after its last descendant."""

    @classmethod
    @abstractmethod
    def of(cls, capture: Capture) -> Self: ...

    @abstractmethod
    def heading(self, item: int) -> Heading: ...

    @abstractmethod
    def counterpart(self, event: int, near: int) -> int:
        """The item for an event of the other kind (a node's call, or where a call ran), or NONE."""

    def holds(self, event: int) -> bool:
        """Whether the event is of the kind that this tree lists."""
        return (self.capture.node_of(event) != NONE) == self.LISTS_NODES

    def per_item(self, values: NDArray[T], for_headings: int) -> NDArray[T]:
        """Values per node, or per call, in the order of the items."""
        padded: NDArray[T] = np.append(values.dtype.type(for_headings), values)
        first, found = len(self.capture.calls) * self.LISTS_NODES, np.empty(len(self), values.dtype)
        for start in range(0, len(self), CHUNK):
            items = slice(start, start + CHUNK)
            padded.take(np.subtract(self.event[items], first - 1, dtype=np.intp), mode="clip", out=found[items])
        return found

    def __len__(self) -> int:
        return len(self.event)

    def item_of(self, event: int, near: int = 0) -> int:
        """The item of an event or of its counterpart, or NONE. It is found fastest close to the item `near`."""
        return self.own_item(event, near) if self.holds(event) else self.counterpart(event, near)

    def own_item(self, event: int, near: int) -> int:
        """The item of an event of the kind that this tree lists, or NONE."""
        item = find_near(self.event, event, near)
        return item if item != NONE else first_where(0, len(self), lambda items: self.event[items] == event)

    def group_of(self, item: int) -> int:
        """The item's row of `groups`, or NONE if it has no children."""
        group = position(self.groups, item)
        return group if group < len(self.groups) and self.groups[group] == item else NONE

    def stop(self, item: int) -> int:
        group = self.group_of(item)
        return item + 1 if group == NONE else int(self.stops[group])

    def groups_around(self, item: int) -> NDArray[np.intp]:
        """The rows of `groups` that are the item's ancestors, outermost first."""
        return np.flatnonzero(self.stops[: position(self.groups, item)] > item)


def position(items: Ints, item: int) -> int:
    """How many of the sorted `items` are less than `item`."""
    # Given a Python integer, numpy would first convert the whole array to 64 bits.
    return int(items.searchsorted(items.dtype.type(item)))


def find_near(values: Ints, value: int, near: int) -> int:
    """The place of `value` that is close to `near`, or NONE."""
    first = max(near - _NEARBY, 0)
    close = first + np.flatnonzero(values[first : near + _NEARBY] == value)
    return int(close[np.abs(close - near).argmin()]) if len(close) else NONE


def items_where(mask: Mask) -> NDArray[np.int32]:
    """`np.flatnonzero(mask)`, with no 64-bit copy of the whole."""
    items, count = np.empty(np.count_nonzero(mask), np.int32), 0
    for start in range(0, len(mask), CHUNK):
        found = np.flatnonzero(mask[start : start + CHUNK])
        np.add(found, start, out=items[count : count + len(found)], casting="unsafe")
        count += len(found)
    return items


def ranges(firsts: Ints, stops: Ints) -> NDArray[np.int32]:
    """The integers of each range, end to end. It takes a quarter of the memory of `arrays.ranges`."""
    firsts, stops = firsts[stops > firsts], stops[stops > firsts]
    sizes = stops - firsts
    steps = np.ones(sizes.sum(), np.int32)  # `np.repeat` would stop other threads while the system finds it memory.
    steps[np.cumsum(sizes) - sizes] = firsts - np.append(0, stops[:-1] - 1)
    return np.cumsum(steps, out=steps)
