"""Which items of a tree are on show."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from queuescope.arrays import prefix_sums
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.tree.outline import CHUNK, Outline, items_where, position

_SCREENFULS = 400
"""A tree with no more rows than this opens fully expanded."""
_SCREENFUL = 40
_GROUPS_AT_ONCE = CHUNK // 4


@dataclass(frozen=True)
class Matching:
    """What a filter leaves of a tree."""

    matches: Mask
    listed: Mask
    """The matches and their ancestors."""
    items: NDArray[np.int32]


@dataclass(frozen=True)
class Folds:
    """All that decides the rows of an outline under a filter."""

    expanded: Mask
    show_state: bool
    guest: int


class _Counts:
    """How many items before any one are set. Only every 64th count is worked out in advance."""

    def __init__(self, mask: Mask) -> None:
        packed = np.packbits(mask, bitorder="little")
        self._words = np.append(packed, np.zeros(8 - len(packed) % 8, np.uint8)).view("<u8")
        self._sums = prefix_sums(np.bitwise_count(self._words))

    def before(self, items: Ints) -> Ints:
        word, earlier = (items >> 6).astype(np.intp), (np.uint64(1) << (items & 63).astype(np.uint64)) - np.uint64(1)
        counts: Ints = self._sums[word] + np.bitwise_count(self._words[word] & earlier)
        return counts


class FlatTree:
    """The visible *rows* of an outline. `items` holds each row's item, and is sorted."""

    def __init__(self, outline: Outline, flagged: Ints) -> None:
        """The `flagged` items are listed even if they only set state."""
        self.outline = outline
        self._flagged = flagged
        self._show_state = False
        self._matches: Mask | None = None
        self._listed = self._unfiltered()
        self._expanded = np.zeros(len(outline.groups), np.bool_)
        self._unfiltered_expanded = self._expanded
        self._guest = NONE
        self.items: NDArray[np.int32]
        self._room = np.empty(len(outline), np.int32)
        """What `items` is the start of. It is paid for when first written, so enough for any one group is now."""
        self._room[: (outline.stops - outline.groups).max(initial=0)] = 0
        self._open_the_start()

    def __len__(self) -> int:
        return len(self.items)

    def row_of(self, item: int) -> int:
        row = position(self.items, item)
        return row if row < len(self) and self.items[row] == item else NONE

    def nearest_row(self, item: int) -> int:
        """The item's row, else the one above where it would be."""
        return max(position(self.items, item + 1) - 1, 0)

    def parent_row(self, row: int) -> int:
        around = self.outline.groups_around(int(self.items[row]))
        return self.row_of(int(self.outline.groups[around[-1]])) if len(around) else NONE

    def can_expand(self, row: int) -> bool:
        item = int(self.items[row])
        stop = self.outline.stop(item)
        inside = self._listed[item + 1 : stop]
        # Unlike `any`, `argmax` stops at the first.
        return (len(inside) > 0 and bool(inside[inside.argmax()])) or item < self._guest < stop

    def is_expanded(self, row: int) -> bool:
        group = self.outline.group_of(int(self.items[row]))
        return group != NONE and bool(self._expanded[group])

    def is_match(self, row: int) -> bool:
        """False for a row that the filter would hide, but that is there to hold a match or is selected."""
        return self._matches is None or bool(self._matches[self.items[row]])

    def set_expanded(self, row: int, expanded: bool, *, deep: bool = False) -> None:
        """With `deep`, do the same to all the row's descendants."""
        item = int(self.items[row])
        group = self.outline.group_of(item)
        if group != NONE:
            last = position(self.outline.groups, self.outline.stop(item)) if deep else group + 1
            self._expanded[group:last] = expanded
            self._refresh(item, self.outline.stop(item))

    def set_all_expanded(self, expanded: bool) -> None:
        self._expanded[:] = expanded
        self._refresh_all()

    def folds(self) -> Folds:
        return Folds(self._expanded.copy(), self._show_state, self._guest)

    def refold(self, folds: Folds) -> None:
        self._expanded[:], self._guest = folds.expanded, folds.guest
        self.show_state(folds.show_state)
        self._refresh_all()

    def fold_like(self, other: "FlatTree") -> None:
        """Copy the folding of another version of the same tree, as far as the two agree."""
        shared = min(len(self.outline.groups), len(other.outline.groups))
        same = np.logical_and.accumulate(self.outline.groups[:shared] == other.outline.groups[:shared])
        self._unfiltered_expanded[:shared][same] = other._unfiltered_expanded[:shared][same]
        self._refresh_all()

    def reveal(self, item: int) -> int:
        """Give the item a row, and return it. One that is hidden or filtered out stays until the next is revealed."""
        if self.row_of(item) != NONE and self._guest in (NONE, item):
            return self.row_of(item)
        around = self.outline.groups_around(item)
        closed = around[~self._expanded[around]]
        departing, self._guest = self._guest, NONE if self._listed[item] else item
        for each in (departing, self._guest):
            if each != NONE:
                self._refresh_guest(each)
        if len(closed):
            self._expanded[closed] = True
            self._refresh_if_reachable(int(self.outline.groups[closed[0]]))
        return self.row_of(item)

    def show_state(self, show: bool) -> None:
        """List the calls that only set state. A filter lists those that it matches in any case."""
        self._show_state = show
        if self._matches is None:
            self._listed = self._unfiltered()
            self._refresh_all()

    def matching(self, matches: Mask) -> Matching:
        """It changes nothing, so another thread may ask."""
        listed, counts = matches.copy(), _Counts(matches)
        for start in range(0, len(self.outline.groups), _GROUPS_AT_ONCE):
            groups, stops = (
                each[start : start + _GROUPS_AT_ONCE] for each in (self.outline.groups, self.outline.stops)
            )
            listed[groups.astype(np.intp)] = counts.before(groups) < counts.before(stops)
        return Matching(matches, listed, items_where(listed))

    def filter(self, found: Matching | None) -> None:
        """With None, go back to the rows as they were before."""
        self._guest = NONE
        if found:
            self._matches, self._listed, self.items = found.matches, found.listed, found.items
            self._expanded = np.ones(len(self.outline.groups), np.bool_)
        else:
            self._matches, self._listed, self._expanded = None, self._unfiltered(), self._unfiltered_expanded
            self._refresh_all()

    def _unfiltered(self) -> Mask:
        listed = np.ones(len(self.outline), np.bool_) if self._show_state else ~self.outline.sets_state
        listed[self._flagged] = True
        return listed

    def _open_the_start(self) -> None:
        """Expand all of a small tree. Of a large one, expand the first root level by level, to fill a screen."""
        outline = self.outline
        self._expanded[:] = np.count_nonzero(self._listed) <= _SCREENFULS
        if len(outline.groups) and not self._expanded[0]:
            first, stop = int(outline.groups[0]), int(outline.stops[0])
            rows_by_depth = np.cumsum(np.bincount(outline.depth[first:stop][self._listed[first:stop]]))
            inside = outline.groups[: position(outline.groups, stop)]
            self._expanded[: len(inside)] = outline.depth[inside] < max(1, int(np.sum(rows_by_depth[1:] <= _SCREENFUL)))
        self._refresh_all()

    def _refresh_all(self) -> None:
        self.items = np.empty(0, np.int32)
        self._refresh(0, len(self.outline))

    def _refresh_guest(self, guest: int) -> None:
        """Refresh the guest, with those of its ancestors that are on show only for its sake."""
        ancestors = self.outline.groups[self.outline.groups_around(guest)]
        unlisted = ancestors[~self._listed[ancestors]]
        self._refresh_if_reachable(int(unlisted[0]) if len(unlisted) else guest)

    def _refresh_if_reachable(self, item: int) -> None:
        if self._expanded[self.outline.groups_around(item)].all():
            self._refresh(item, self.outline.stop(item))

    def _refresh(self, first: int, stop: int) -> None:
        """Find the rows again for a range of whole subtrees whose ancestors are all expanded."""
        count, below = position(self.items, first), self.items[position(self.items, stop) :]
        room, parts = self._room, self._visible(first, stop)
        if self.items.base is not room:
            room[:count] = self.items[:count]
        if stop - first <= CHUNK:
            own = np.concatenate([below[:0], *parts])
            room[count + len(own) : count + len(own) + len(below)] = below
            room[count : count + len(own)] = own
            count += len(own) + len(below)
        else:
            for part in chain(parts, [below.copy()]):
                room[count : count + len(part)] = part
                count += len(part)
        self.items = room[:count]

    def _visible(self, first: int, stop: int) -> Iterator[Ints]:
        """The items on show in such a range, a chunk at a time. What a large closed group holds is never looked at."""
        outline, guest = self.outline, self._guest
        visitors = [*outline.groups[outline.groups_around(guest)].tolist(), guest] if first <= guest < stop else []
        while first < stop:
            end = min(first + CHUNK, stop)
            reachable, following = self._reachable(first, end)
            shown = reachable & self._listed[first:end]
            for visitor in (each - first for each in visitors if first <= each < end):
                shown[visitor] = reachable[visitor]
            yield np.arange(first, end, dtype=np.int32) if shown.all() else first + np.flatnonzero(shown)
            first = following

    def _reachable(self, first: int, stop: int) -> tuple[Mask, int]:
        """Per item of a range whose first is in no closed group, whether it is in none; and the next such item."""
        outline, depth = self.outline, self.outline.depth[first:stop]
        inside = slice(position(outline.groups, first), position(outline.groups, stop))
        closed, heads, ends = ~self._expanded[inside], outline.groups[inside], outline.stops[inside]
        if not closed.any():
            return np.ones(stop - first, np.bool_), stop
        if closed.all() and depth.min() == depth[0]:
            return depth == depth[0], int(ends.max(initial=stop))
        heads, ends = heads[closed], ends[closed]
        outermost = heads >= np.concatenate(([first], np.maximum.accumulate(ends)))[:-1]
        edges = np.column_stack((heads[outermost] + 1, np.minimum(ends[outermost], stop))).ravel()
        reachable = np.repeat(np.arange(len(edges) + 1) & 1 == 0, np.diff(edges, prepend=first, append=stop))
        return reachable, int(ends.max(initial=stop))
