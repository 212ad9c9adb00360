"""Vector clocks, packed into integers.

Every thread and queue has an *axis*. A clock says, per axis, the latest tick that is proved to have happened. Clocks
are immutable.

One integer holds a *page* of 128 axes, 32 bits each, and is joined in a few operations. A run with more axes, such as
one that starts a thread for every job, has trees of pages. Clocks share the branches that they agree on, so an
operation costs what its clocks differ in, however many axes there are.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

Clock = int | tuple["Clock", ...]
"""A page, or a page followed by its branches. Page n > 0 is page (n - 1) // 8 of branch (n - 1) % 8."""

_BITS = 32
_TICK = (1 << _BITS - 1) - 1
_PAGE = 128 * _BITS
_BRANCHES = 8
_REMEMBERED = 4096
_BARE = (0,) * _BRANCHES
_GUARDS = sum(1 << bit for bit in range(_BITS - 1, _PAGE, _BITS))
"""The top bit of each axis, which stops a subtraction from borrowing across axes."""


def tick_of(clock: Clock, axis: int) -> int:
    while isinstance(clock, tuple):
        branch, axis = _route(axis)
        clock = clock[branch]
    return clock >> axis & _TICK


def axes_ahead(a: Clock, b: Clock) -> Iterator[int]:
    """Those on which `a` proves more than `b`."""
    if isinstance(a, int) and isinstance(b, int):
        ahead = ~((b | _GUARDS) - a) & _GUARDS
        while ahead:
            yield (axis := ahead.bit_length() - _BITS)
            ahead ^= 1 << axis + _BITS - 1
        return
    for branch, (x, y) in enumerate(zip(_branches(a), _branches(b), strict=True)):
        for axis in axes_ahead(x, y) if x and x is not y else ():
            yield axis + (axis // _PAGE * (_BRANCHES - 1) + branch) * _PAGE if branch else axis


class Clocks:
    def __init__(self) -> None:
        self._axes = 0
        self._guards = 0  # Only those in use, which keeps the integers short.
        self._joined: dict[tuple[int, int], tuple[Clock, Clock, Clock]] = {}
        """Recent joins of branches, by their ids. A thread that hears from many in a row repeats most of them."""

    def new_axis(self) -> int:
        """The position of its bits, with the pages laid end to end."""
        axis, self._axes = self._axes, self._axes + _BITS
        self._guards = _GUARDS & (1 << min(self._axes, _PAGE)) - 1
        return axis

    def advance(self, clock: Clock, axis: int, tick: int) -> Clock:
        """The clock once it also proves this tick."""
        if axis < _PAGE and isinstance(clock, int):
            gain = tick - (clock >> axis & _TICK)
            return clock + (gain << axis) if gain > 0 else clock
        branches, (branch, axis) = list(_branches(clock)), _route(axis)
        branches[branch] = self.advance(branches[branch], axis, tick)
        return tuple(branches)

    def join(self, a: Clock, b: Clock) -> Clock:
        """What either proves."""
        if isinstance(a, int) and isinstance(b, int):
            ahead = ((a | self._guards) - b) & self._guards
            return b ^ (a ^ b) & ahead - (ahead >> _BITS - 1)
        if not a or not b:
            return a or b
        if (key := (id(a), id(b))) not in self._joined:
            made = _combine(self.join, a, b)
            if len(self._joined) > _REMEMBERED:
                self._joined.clear()
            self._joined[key] = made, a, b
        return self._joined[key][0]

    def meet(self, a: Clock, b: Clock) -> Clock:
        """What both prove."""
        if isinstance(a, int) and isinstance(b, int):
            ahead = ((a | self._guards) - b) & self._guards
            return a ^ (a ^ b) & ahead - (ahead >> _BITS - 1)
        return _combine(self.meet, a, b) if a and b else 0


class Fold(Generic[T]):
    """Unites a value for each tick of a clock. It remembers branches, so a clock costs only what is new in it."""

    def __init__(self, value: Callable[[int, int], T], unite: Callable[[list[T]], T], nothing: T) -> None:
        """`value` takes an axis and a tick. Only the axes that `change` has named count."""
        self._value, self._unite, self._nothing = value, unite, nothing
        self._axes: defaultdict[int, set[int]] = defaultdict(set)
        """By page."""
        self._made: dict[tuple[int, int, int], tuple[T, Clock]] = {}

    def of(self, clock: Clock, page: int = 0, stride: int = 1) -> T:
        """The pages of a branch are `page`, and every `stride`th one after it."""
        if not clock:
            return self._nothing
        if (key := (id(clock), page, stride)) not in self._made:
            if isinstance(clock, int):
                parts = [self._value(axis, tick_of(clock, axis % _PAGE)) for axis in self._axes[page]]
            else:
                parts = [self.of(each, page + n * stride, stride * _BRANCHES) for n, each in enumerate(clock)]
            self._made[key] = self._unite([self._nothing, *parts]), clock
        return self._made[key][0]

    def change(self, clock: Clock, axis: int) -> None:
        """The value of this clock's tick on the axis is new. No other clock has that tick yet."""
        self._axes[axis // _PAGE].add(axis)
        page, stride = 0, 1
        while self._made.pop((id(clock), page, stride), None) and isinstance(clock, tuple):
            branch, axis = _route(axis)
            clock, page, stride = clock[branch], page + branch * stride, stride * _BRANCHES


def _route(axis: int) -> tuple[int, int]:
    """Which member of a tree holds the axis, and as which of its own."""
    if axis < _PAGE:
        return 0, axis
    page, branch = divmod(axis // _PAGE - 1, _BRANCHES)
    return branch + 1, page * _PAGE + axis % _PAGE


def _branches(clock: Clock) -> tuple[Clock, ...]:
    return (clock, *_BARE) if isinstance(clock, int) else clock


def _combine(operation: Callable[[Clock, Clock], Clock], a: Clock, b: Clock) -> Clock:
    """Where the result equals `b` or `a`, it is that very object, so that later operations can skip it."""
    return tuple(
        [
            y if x is y or (made := operation(x, y)) == y else x if made == x else made
            for x, y in zip(_branches(a), _branches(b), strict=True)
        ]
    )
