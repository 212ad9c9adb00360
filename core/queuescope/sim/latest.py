"""Each thread's or queue's latest use of one object, and which of those uses a clock does not prove to be over."""

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, axes_ahead, tick_of

FEW = 16
"""Up to this many are simply all looked at."""
_MOST_VIEWS = 8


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


@dataclass(slots=True)
class _View:
    """What the clock that last asked left unproved, and what has been noted since."""

    doubtful: OrderedDict[int, None]
    asked: Clock = 0


class Latest(dict[int, T]):
    """By axis. Change it through `note`.

    A program that starts a thread or queue for each job leaves thousands of uses here. What the last clock proved is
    then looked at again only where the next clock is behind that one. An asker that is always far behind the others
    gets a view of its own.
    """

    __slots__ = ("_lagged", "_views")
    _views: dict[int, _View]
    """By the asker's axis. All others share that of NONE."""
    _lagged: Counter[int]

    def note(self, axis: int, use: T) -> None:
        self[axis] = use
        if len(self) > FEW:
            if not hasattr(self, "_views"):
                self._views, self._lagged = {NONE: _View(OrderedDict.fromkeys(self))}, Counter()
            for view in self._views.values():
                view.doubtful[axis] = None

    def first_unproved(self, clock: Clock, but: T | None = None) -> T | None:
        for use in self.values() if len(self) <= FEW else self.unproved(clock):
            if use is not but and use.in_flight(clock):
                return use
        return None

    def unproved(self, clock: Clock, asker: int = NONE) -> Iterable[T]:
        if len(self) <= FEW:
            return [use for use in self.values() if use.in_flight(clock)]
        if self._lagged[asker] > 2 * len(self) and asker not in self._views and len(self._views) < _MOST_VIEWS:
            self._views[asker] = _View(OrderedDict.fromkeys(self))
        view = self._views.get(asker) or self._views[NONE]
        behind = list(islice(axes_ahead(view.asked, clock), len(self)))
        if len(behind) > FEW:
            self._lagged[asker] += len(behind)
        view.doubtful.update(dict.fromkeys(self.keys() & behind if len(behind) < len(self) else self))
        view.asked = clock
        return self._sift(view.doubtful, clock)

    def _sift(self, doubtful: OrderedDict[int, None], clock: Clock) -> Iterator[T]:
        for _ in range(len(doubtful)):
            axis = next(reversed(doubtful))
            if self[axis].in_flight(clock):
                doubtful.move_to_end(axis, last=False)
                yield self[axis]
            else:
                del doubtful[axis]
