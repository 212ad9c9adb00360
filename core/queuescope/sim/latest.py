"""Each thread's or queue's latest use of one object, and which of those uses a clock does not prove to be over."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from queuescope.sim.clocks import Clock, axes_ahead, tick_of

FEW = 16
"""Up to this many are simply all looked at."""


class Timed(Protocol):
    def in_flight(self, clock: Clock) -> bool:
        """Whether the clock does not prove it over. Only the tick on the axis that it is kept under may count."""


class Tick(NamedTuple):
    """The least that a use can be."""

    axis: int
    tick: int

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.axis) < self.tick


T = TypeVar("T", bound=Timed)


class Latest(dict[int, T]):
    """By axis. Change it through `note`.

    A program that starts a thread or queue for each job leaves thousands of uses here. What the last clock proved is
    then looked at again only where the next clock is behind that one.
    """

    __slots__ = ("_asked", "_doubtful")
    _asked: Clock
    _doubtful: OrderedDict[int, None]

    def note(self, axis: int, use: T) -> None:
        self[axis] = use
        if len(self) > FEW:
            if not hasattr(self, "_doubtful"):
                self._asked, self._doubtful = 0, OrderedDict.fromkeys(self)
            self._doubtful[axis] = None

    def first_unproved(self, clock: Clock, but: T | None = None) -> T | None:
        for use in self.values() if len(self) <= FEW else self.unproved(clock):
            if use is not but and use.in_flight(clock):
                return use
        return None

    def unproved(self, clock: Clock) -> Iterable[T]:
        if len(self) <= FEW:
            return [use for use in self.values() if use.in_flight(clock)]
        behind = list(islice(axes_ahead(self._asked, clock), len(self)))
        self._doubtful.update(dict.fromkeys(self.keys() & behind if len(behind) < len(self) else self))
        self._asked = clock
        return self._sift(clock)

    def _sift(self, clock: Clock) -> Iterator[T]:
        doubtful = self._doubtful
        for _ in range(len(doubtful)):
            axis = next(reversed(doubtful))
            if self[axis].in_flight(clock):
                doubtful.move_to_end(axis, last=False)
                yield self[axis]
            else:
                del doubtful[axis]
