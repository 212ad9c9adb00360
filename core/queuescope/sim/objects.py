"""The runtime's objects, as the machine tracks them from one synchronisation call to the next."""

from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from queuescope.calls.enums import HResult, ListType
from queuescope.capture.enums import NodeKind, WaitKind
from queuescope.columns import NONE
from queuescope.sim.clocks import Clock, tick_of
from queuescope.sim.latest import Latest
from queuescope.sim.registrations import Registrations


class Moment(NamedTuple):
    """When the GPU began something, in logical order."""

    call: int
    """The call that was taken last."""
    seq: int
    clock: Clock


Moments = tuple[()] | list[Moment]


@dataclass(slots=True, eq=False)
class Strand:
    """CPU calls that follow each other: a thread's or, with `order: recorded`, all. Ticks are `World.seq`."""

    axis: int
    clock: Clock = 0


@dataclass(slots=True, eq=False)
class Thread:
    id: int
    strand: Strand
    blocked: "Wait | None" = None
    waits: int = 0


class Touch(NamedTuple):
    """A call, with what is needed to tell whether it is ordered before another."""

    call: int
    thread: Thread
    seq: int

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.thread.strand.axis) < self.seq

    def races(self, thread: Thread) -> bool:
        """Whether it is unordered with the call that `thread` is making."""
        return self.thread.strand is not thread.strand and self.in_flight(thread.strand.clock)


@dataclass(slots=True, eq=False)
class Allocator:
    id: int
    type: ListType | None = None
    touched: Touch | None = None
    open: "Recording | None" = None
    last_reset: int = NONE
    resets: int = 0
    latest: "Latest[Execution]" = field(default_factory=Latest)
    """Per queue, the last execution of anything stored in it."""
    submitted: "deque[Recording]" = field(default_factory=deque)
    """Since its last reset, the submitted recordings that are not yet counted as `finished`."""
    finished: int = 0
    bundles: set[int] = field(default_factory=set)
    """Those stored in it that have been called."""


@dataclass(slots=True, eq=False)
class Recording:
    id: int
    owner: int
    list: int
    since: int
    """The call at which it began, or was first seen."""
    opened: int = NONE
    """NONE if its start is not in the log."""
    allocator: Allocator | None = None
    resets: int = 0
    """Its allocator's, when it began."""
    initial_state: int = NONE
    open: bool = True
    closed: int = NONE
    failed: int = NONE
    error: int = HResult.S_OK
    forms: set[int] = field(default_factory=set)
    """Of its commands. Emptied once nothing can submit it again."""
    bundles: "dict[Recording, None]" = field(default_factory=dict)
    callers: "dict[Recording, None]" = field(default_factory=dict)
    """For a bundle, the current recordings that call it and were never submitted."""
    latest: "Latest[Execution]" = field(default_factory=Latest)
    pending: "Execution | None" = None
    """Its execution, from being executed open until it is closed."""
    clock: Clock = 0
    """What its recording calls had proved, where its submission may not have: while pending, or with `order: free`."""
    used: bool = False
    """Whether anything submitted, called, merged or copied it."""
    height: int = 0
    """How deep bundles or merged lists are nested in it."""
    queries: dict[int, int] | None = None
    """The queries that it or a merged list begins or ends, each with such a call."""
    discarded: set[int] | None = None


@dataclass(slots=True, eq=False)
class Recorder:
    id: int
    cleared: set[int]
    """The forms that recorders of its kind are known to accept with no finding."""
    recording: Recording | None = None
    touched: Touch | None = None


@dataclass(slots=True, eq=False)
class CommandList(Recorder):
    type: ListType | None = None
    node: int | None = None
    touches: Latest[Touch] = field(default_factory=Latest)
    submits: Latest[Touch] = field(default_factory=Latest)
    """Each thread's last call on it, and last submission of it."""
    reached: dict[int, int] = field(default_factory=dict)
    """The calls of `touches`, by thread."""
    closers: list[tuple[int, int]] | None = None
    """A heap of each thread's next `Close` of it, and that thread. Some may have been made since."""


@dataclass(slots=True, eq=False)
class Context(Recorder):
    immediate: bool = False
    finished: bool = False
    """Whether it has finished a list."""
    open_queries: dict[int, int] = field(default_factory=dict)
    """Each with its `Begin`."""
    failed_maps: set[int] = field(default_factory=set)


@dataclass(slots=True, eq=False)
class Queue:
    id: int
    axis: int
    type: ListType | None = None
    node: int | None = None
    clock: Clock = 0
    tickets: int = 0
    ops: "list[Op]" = field(default_factory=list)
    """Everything ever queued or dropped."""
    backlog: "deque[Op]" = field(default_factory=deque)
    held: "Wait | None" = None
    pending: "dict[int, OrderedDict[Execution, None]]" = field(default_factory=lambda: defaultdict(OrderedDict))
    """The lists that were executed open and still are, by the thread that is to close them."""
    suspended: int = NONE
    streak: tuple[Thread, int, int] | None = None
    """Who made the last calls if they were plain submissions, after how many waits, and how many in a row."""


@dataclass(slots=True, eq=False)
class Op:
    """A submission, signal, wait or present on a queue. Its `ticket` is its tick on the queue's axis."""

    kind: NodeKind
    call: int
    queue: Queue
    ticket: int = 0
    """0 if it was dropped."""
    stamp: Clock = 0
    executions: "tuple[Execution, ...]" = ()
    target: int = NONE
    """The fence, or the presented resource."""
    value: int = 0
    """The fence value, or the present's number."""
    cursor: int = 0
    begun: Moment | None = None
    proof: Clock | None = None
    """The queue's clock once it is done."""
    node: int = NONE

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.queue.axis) < self.ticket


@dataclass(slots=True, eq=False)
class Execution:
    """One list of a submission."""

    op: Op
    list: CommandList
    recording: Recording | None
    hold: "Wait | None" = None
    """If it was executed open."""
    owner: int = NONE
    """The thread that is then to close it."""
    begun: Moment | None = None
    resumed: Moments = ()
    """Where the GPU, waiting at the list's end, took up newly recorded commands."""
    node: int = NONE

    def in_flight(self, clock: Clock) -> bool:
        return self.op.in_flight(clock)


class Work(Protocol):
    node: int


Place = int | Work
"""A call or an event, or GPU work whose node is not known until the run is expanded."""


@dataclass(slots=True, eq=False)
class Wait:
    kind: WaitKind
    place: Place
    waiter: Thread | Queue
    cause: int
    value: int = 0
    timeout_ms: int = NONE
    fence: int = NONE
    """The fence that `value` belongs to, which for an event is not the cause."""
    releaser: Place = NONE
    ended_at: int = NONE
    """The call that had been taken last when it ended."""
    ended_seq: int = NONE
    timed_out: bool = False

    def precedes(self, clock: Clock) -> bool:
        """Whether the clock proves that the waiting thread has gone on."""
        assert isinstance(self.waiter, Thread)
        return self.ended_at != NONE and tick_of(clock, self.waiter.strand.axis) > self.ended_seq


@dataclass(slots=True, eq=False)
class Signal:
    place: Place
    value: int
    axis: int
    tick: int
    clock: Clock
    seq: int

    def in_flight(self, clock: Clock) -> bool:
        return tick_of(clock, self.axis) < self.tick


@dataclass(slots=True, eq=False)
class Event:
    id: int
    notified: deque[tuple[int, Clock]] = field(default_factory=deque)
    notifications: int = 0
    sleepers: list[Wait] = field(default_factory=list)
    """In `WaitFor`."""
    waiters: list[Wait] = field(default_factory=list)
    """In `WaitForSingleObject`."""
    untaken: Registrations = field(default_factory=Registrations)
    registered: dict[Thread, tuple[int, Clock]] = field(default_factory=dict)
    """Each thread's registration that it has not yet waited after."""
    waited: OrderedDict[Thread, Wait] = field(default_factory=OrderedDict)
    """Each thread's last wait that followed a registration of its own. One that precedes another need not be kept."""
    ever_registered: bool = False


@dataclass(slots=True, eq=False)
class Mutex:
    id: int
    holder: Thread | None = None
    depth: int = 0
    unlocks: int = 0
    unlocked: tuple[int, Clock] = (NONE, 0)
    waiters: list[Wait] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class SwapChain:
    id: int
    queue: int = NONE
    buffers: tuple[int, ...] = ()
    index: int = 0
    history: list[tuple[int, int]] = field(default_factory=list)
    """Each call that changed the current buffer, with that buffer."""


class Death(NamedTuple):
    """A release, or the end of a back buffer."""

    call: int
    clock: Clock


def first_in_flight(latest: Latest[Execution], thread: Thread) -> Execution | None:
    """One of these executions whose end the thread has not proved."""
    return latest.first_unproved(thread.strand.clock)


def first_racing(touches: Latest[Touch], thread: Thread) -> Touch | None:
    """One of these calls that is unordered with the call that `thread` is making."""
    return touches.first_unproved(thread.strand.clock, but=touches.get(thread.strand.axis))
