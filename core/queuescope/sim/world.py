"""Everything that the machine knows and has logged. The modules in `handlers` change it, and rules read it."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from queuescope.calls.enums import HResult, Kind, ListType
from queuescope.calls.form import Form
from queuescope.calls.settings import Settings
from queuescope.capture.enums import Status
from queuescope.columns import NONE
from queuescope.sim.checks import Judge
from queuescope.sim.clocks import Clock, Clocks
from queuescope.sim.facts import Facts
from queuescope.sim.objects import (
    Allocator,
    CommandList,
    Context,
    Death,
    Event,
    Execution,
    Mutex,
    Op,
    Place,
    Queue,
    Recording,
    Strand,
    SwapChain,
    Thread,
    Wait,
)
from queuescope.sim.signals import Fence

T = TypeVar("T")


class _Made(dict[int, T], Generic[T]):
    """Makes an entry on first use, since a partial log creates nothing."""

    def __init__(self, make: Callable[[int], T]) -> None:
        self._make = make

    def __missing__(self, key: int) -> T:
        made = self[key] = self._make(key)
        return made


class Creation(NamedTuple):
    call: int
    form: Form
    stamp: Clock


class World:
    def __init__(
        self, forms: Sequence[Form], kinds: Sequence[int], settings: Settings, facts: Facts, judge: Judge
    ) -> None:
        self.forms = forms
        self.kinds = kinds
        self.settings = settings
        self.free = settings.order == "free"
        self.facts = facts
        self.judge = judge
        self.clocks = Clocks()
        self.now = NONE
        """The call that was taken last."""
        self.seq = 0
        """Counts calls and queue operations, in logical order."""

        self._all_threads = Strand(self.clocks.new_axis())
        self.cleared: defaultdict[ListType | str | None, set[int]] = defaultdict(set)
        """`Recorder.cleared`, per kind of recorder."""
        self.threads = _Made(self._new_thread)
        self.queues = _Made(lambda obj: Queue(obj, self.clocks.new_axis()))
        self.allocators = _Made(Allocator)
        self.lists = _Made(self._new_list)
        self.contexts = _Made(self._new_context)
        self.fences = _Made(lambda obj: Fence(obj, start := facts.fence_start(obj), start))
        self.events = _Made(Event)
        self.mutexes = _Made(Mutex)
        self.chains = _Made(SwapChain)
        self.finished: dict[int, Recording] = {}
        self.back_buffers: dict[int, SwapChain] = {}
        self.issued_queries: set[int] = set()
        self.suspended: dict[Queue, None] = {}
        self.pending: OrderedDict[Execution, None] = OrderedDict()
        """The lists that were executed open and still are."""
        self.frame_interval = 1

        self.created: dict[int, Creation] = {}
        self.dead: dict[int, Death] = {}
        self.void: set[int] = set()
        self.named = _Made(self._index_form)
        """Per form, the objects that it names."""
        self.naming: defaultdict[int, list[int]] = defaultdict(list)
        """Per object, the commands in `named` that name it."""
        self.dead_forms: set[int] = set()
        self.noted_forms: set[int] = set()
        """The forms that a recording has to take note of, even when it takes them in bulk."""

        self.runnable: deque[Queue] = deque()
        self.stirred: dict[Queue, None] = {}
        """The queues that may have gone on since `explore` last looked."""
        self.woken: list[Thread] = []
        self.blocked: dict[Thread, Wait] = {}
        self.holds: dict[Queue, Wait] = {}
        """Those for a fence."""
        self.disorderly_fences: list[int] = []
        self.impatient: list[tuple[int, int, Wait]] = []
        """A heap of the event waits that end when all is stuck, by timeout and call. Some may have ended since."""
        self.creation_waits: defaultdict[int, list[Wait]] = defaultdict(list)
        self.presenting: dict[Queue, list[Op]] = {}
        self.frames_awaited: dict[Thread, tuple[int, list[Op]]] = {}
        """How many presents each thread has waited for already, and the last of them if there is one."""
        self.frame_waits: list[tuple[Wait, list[Op]]] = []

        self.outcomes: dict[int, tuple[Status, int]] = {}
        """The status and result of each call that did not simply succeed."""
        self.recordings: list[Recording] = []
        self.recorded: list[tuple[int, int]] = []
        """The commands that were taken one by one, each with its recording."""
        self.merges: dict[int, int] = {}
        """The recording that each `ExecuteCommandList` runs."""
        self.presents: list[int | Op] = []
        self.waits: list[Wait] = []
        self.links: list[tuple[int, int]] = []
        """Creations, each with a call on another thread that it is proved to precede."""
        self.cpu_accesses: list[tuple[int, Thread, Clock]] = []

    def stamp(self, thread: Thread) -> Clock:
        """All that precedes the end of the thread's current call."""
        strand = thread.strand
        return self.clocks.advance(strand.clock, strand.axis, self.seq)

    def learn(self, waiter: Thread | Queue, proof: Clock) -> None:
        knower = waiter.strand if isinstance(waiter, Thread) else waiter
        knower.clock = self.clocks.join(knower.clock, proof)

    def reject(self, result: int = HResult.S_OK, status: Status = Status.DROPPED) -> None:
        self.outcomes[self.now] = status, result

    def recheck(self, obj: int) -> None:
        """The object changed, so commands that name it can no longer be taken on trust."""
        if forms := self.naming.get(obj):
            for cleared in self.cleared.values():
                cleared.difference_update(forms)

    def make_void(self, obj: int) -> None:
        self.void.add(obj)
        self.recheck(obj)

    def kill(self, obj: int, thread: Thread) -> None:
        self.dead[obj] = Death(self.now, thread.strand.clock)
        self.dead_forms.update(self.naming.get(obj, ()))
        self.recheck(obj)

    def new_recording(self, owner: int, opened: int = NONE) -> Recording:
        recording = Recording(len(self.recordings), owner, owner, self.now, opened)
        self.recordings.append(recording)
        return recording

    def begin_wait(self, wait: Wait) -> Wait:
        self.waits.append(wait)
        if isinstance(wait.waiter, Thread):
            wait.waiter.blocked = self.blocked[wait.waiter] = wait
            wait.waiter.waits += 1
        else:
            wait.waiter.held = self.holds[wait.waiter] = wait
        return wait

    def end_wait(self, wait: Wait, proof: Clock = 0, releaser: Place = NONE) -> None:
        waiter = wait.waiter
        wait.releaser, wait.ended_at, wait.ended_seq = releaser, self.now, self.seq
        self.learn(waiter, proof)
        if isinstance(waiter, Thread):
            waiter.blocked = None
            del self.blocked[waiter]
            self.woken.append(waiter)
        elif waiter.held is wait:
            waiter.held = None
            self.holds.pop(waiter, None)
            self.runnable.append(waiter)

    def passes_unmet(self, wait: Wait, target: int, value: int) -> bool:
        """Whether a partial log lets this wait through because whatever meets it lies outside the log."""
        waiter = wait.waiter
        thread, call = (waiter.id, wait.place) if isinstance(waiter, Thread) else (NONE, NONE)
        assert isinstance(call, int)
        if not self.settings.partial or self.facts.has_signaller(target, value, thread, call):
            return False
        return self.settings.ended != "hung" or (thread != NONE and not self.facts.is_last_line(thread, call))

    def _new_thread(self, thread: int) -> Thread:
        return Thread(thread, Strand(self.clocks.new_axis()) if self.free else self._all_threads)

    def _new_list(self, obj: int) -> CommandList:
        kind = ListType.BUNDLE if self.facts.is_called(obj) else None
        return CommandList(obj, self.cleared[kind], type=kind)

    def _new_context(self, obj: int) -> Context:
        immediate = self.kinds[obj] == Kind.IMMEDIATE
        return Context(obj, self.cleared["immediate" if immediate else "deferred"], immediate=immediate)

    def _index_form(self, form: int) -> list[int]:
        named = self.forms[form].named()
        for obj in named if self.forms[form].traits else ():
            self.naming[obj].append(form)
            if obj in self.dead:
                self.dead_forms.add(form)
        return named
