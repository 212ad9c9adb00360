"""A run as a sequence of steps, each with the parts of the simulator's state that it depends on or changes.

Two steps of different threads commute unless their footprints conflict, so one order of them stands for both.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from queuescope.columns import NONE
from queuescope.sim.clocks import Clock

READ, ADD, WRITE = 1, 2, 3
"""Reads commute with reads, and additions with additions. Modes combine with `|`; two conflict if that gives WRITE."""

Footprint = dict[int, int]
"""The mode in which each key is used."""

SUSPENDED, PENDING, PRESENTS, CHAINS, LATE_REFERENCES, ALL_STATES = range(-6, 0)
"""The keys that belong to no object."""


def itself(obj: int) -> int:
    """Whether it exists, and all the state of a list, allocator, context, queue, swap chain or fence event."""
    return 3 * obj


def objects_in(footprint: Footprint) -> list[int]:
    """Those whose `itself` it has."""
    return [key // 3 for key in footprint if key >= 0 and not key % 3]


def value_of(obj: int) -> int:
    """A fence's value, a resource's state, a mutex's holder, or the order of an event's notifications."""
    return 3 * obj + 1


def contents_of(obj: int) -> int:
    """The packets in a buffer, or the order of an event's waiters."""
    return 3 * obj + 2


def merge(into: Footprint, uses: Iterable[tuple[int, int]]) -> None:
    for key, mode in uses:
        into[key] = into.get(key, 0) | mode


def conflict(a: Footprint, b: Footprint) -> bool:
    return any(a[key] | b[key] == WRITE for key in a.keys() & b.keys())


@dataclass(slots=True, eq=False)
class Step:
    """One synchronisation call with all that the GPU then does, or one thread's commands in a row on one list."""

    thread: int
    usual: int
    """The thread that the input's own schedule prefers here."""
    since: int
    """The first step in whose place its thread was offered."""
    first: int
    """How many calls were made before it."""
    axis: int
    seq: int
    """Its thread's axis, and the `World.seq` of its first call."""
    woken_by: int
    """The step that ended its thread's wait, or NONE."""
    after_all: bool
    """It follows a wait that gave up, which happens only once all else has. So does every later step."""
    proved: Clock
    """What its thread had proved when its last call began."""
    informers: list[int] = field(default_factory=list)
    """Steps that its thread has just heard from. They tend to account for all that is new in `proved`."""
    count: int = 0
    """Its calls. A scenario's thread can take a step with none, to get to its next call."""
    on: int = NONE
    footprint: Footprint = field(default_factory=dict)
    answers: Sequence[int] = ()
    """What a scenario's `GetCompletedValue` could return, if there is a choice."""
    answer: int = 0
    """A position in `answers`."""


Plan = Mapping[int, tuple[int, int]]
"""A schedule, as its departures from the input's own: by the number of a step, its thread and its answer."""


def plan_of(steps: Sequence[Step]) -> Plan:
    return {
        row: (step.thread, step.answer) for row, step in enumerate(steps) if step.answer or step.thread != step.usual
    }


@dataclass(frozen=True)
class Caution:
    """The shortcuts that a program has been seen not to allow. Exploring starts again whenever this grows.

    A shortcut treats some calls as commuting, under a condition that every run checks.
    """

    gpu: bool = False
    """It matters when the GPU does its work, so signals do not commute with waits."""
    mutexes: bool = False
    """A thread unlocks what it does not hold, so `Unlock` does not commute with `Lock`."""
    objects: frozenset[str] = frozenset()
    """Lists and contexts whose commands are each a step, and events at which it matters who comes first."""
