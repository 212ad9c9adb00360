"""Virtual threads: greenlets that take turns, so that a scenario can make ordinary blocking calls."""

from bisect import bisect_left, insort
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from greenlet import GreenletExit, getcurrent, greenlet

from queuescope.calls.enums import HResult
from queuescope.calls.form import Form
from queuescope.columns import NONE
from queuescope.scenario.choosing import Chooser, Ready, Stepper

_PATIENCE = 100
"""A thread that takes this many turns to no effect is polling, perhaps a Python variable under a mutex."""
_CLOCK_ORDER = attrgetter("clock", "thread")


@dataclass(eq=False)
class Task:
    thread: int
    body: greenlet
    clock: int
    form: Form | None = None
    on: int = NONE
    result: HResult = HResult.S_OK
    """What its blocking call returns."""
    spun_at: int = NONE
    """The run's progress when it last polled in vain."""
    standing: tuple[int, int] = (NONE, NONE)
    """The run's progress and its own clock at its last turn."""
    idle_turns: int = 0


class Scheduler:
    """`progress` counts the calls that could end a polling loop. `unstick` may wake a thread when all are blocked."""

    def __init__(self, chooser: Chooser, progress: Callable[[], int], unstick: Callable[[], bool]) -> None:
        self._chooser = chooser
        self._stepper = chooser if isinstance(chooser, Stepper) else None
        self._progress = progress
        self._unstick = unstick
        self._hub = getcurrent()
        self._ready: dict[int, Task] = {}
        """By thread. Each has just arrived, or is spinning, or is in `_by_clock` and may be chosen."""
        self._arrived: list[Task] = []
        self._spinning: OrderedDict[Task, None] = OrderedDict()
        self._by_clock: list[Task] = []
        self._choosy = type(chooser).thread is not Chooser.thread
        self._now = 0
        self.blocked: dict[int, Task] = {}
        self.current = Task(NONE, self._hub, 0)
        self.stopped = False
        self.unwinding = False

    def spawn(self, thread: int, body: Callable[[], object]) -> None:
        self._make_ready(Task(thread, greenlet(body, self._hub), self.current.clock))

    def run(self) -> None:
        """Run the threads until all have ended or are stuck. An exception in one of them comes out of here."""
        while self._ready or (self.blocked and self._unstick()):
            if self._ready:
                task = self.current = self._choose()
                del self._ready[task.thread]
                del self._by_clock[bisect_left(self._by_clock, _CLOCK_ORDER(task), key=_CLOCK_ORDER)]
                self._now = task.clock = max(task.clock, self._now)
                task.body.switch()

    def stop(self) -> None:
        """Unwind the threads that have not ended."""
        self.stopped = self.unwinding = True
        for task in (*self._ready.values(), *self.blocked.values()):
            with suppress(Exception):  # The run is over: what a `finally` block makes of that is no part of it.
                task.body.throw(GreenletExit)
        self.unwinding = False

    def take_turns(self, form: Form | None = None, on: int = NONE) -> None:
        """Let any thread go before the current one makes this call."""
        if self._ready:
            task = self.current
            standing = self._progress(), task.clock
            task.idle_turns = task.idle_turns + 1 if standing == task.standing else 0
            task.standing = standing
            if task.idle_turns >= _PATIENCE:
                task.spun_at = standing[0]
        if self._ready or self._stepper:
            self._step_aside(form, on)

    def pause(self, form: Form, on: int) -> None:
        """A turn that only a `Stepper` asks for. It is no sign of polling."""
        self.current.spun_at = NONE if on != NONE else self.current.spun_at
        self._step_aside(form, on)

    def block(self) -> HResult:
        """Return once the current thread has been woken and chosen."""
        task = self.blocked[self.current.thread] = self.current
        self._hub.switch()
        return task.result

    def wake(self, thread: int, result: HResult) -> None:
        task = self.blocked.pop(thread)
        task.form, task.on, task.result = None, NONE, result
        task.clock = max(task.clock, self.current.clock)
        self._make_ready(task)

    def _step_aside(self, form: Form | None, on: int) -> None:
        self.current.form, self.current.on = form, on
        self._make_ready(self.current)
        self._hub.switch()

    def _make_ready(self, task: Task) -> None:
        self._ready[task.thread] = task
        self._arrived.append(task)

    def _choose(self) -> Task:
        admitted, current = self._admit(), self.current.thread
        offers = [Ready(each.thread, each.clock, each.form, each.on) for each in self._candidates()]
        thread = offers[offers.index(self._chooser.thread(offers, current)) if len(offers) > 1 else 0].thread
        if self._stepper:
            thread = self._stepper.step([task.thread for task in admitted], thread, current)
        return self._ready[thread]

    def _admit(self) -> list[Task]:
        """A thread that has polled in vain steps back until something happens. If all have, they go round."""
        progress, spinning = self._progress(), self._spinning
        if spinning and next(iter(spinning)).spun_at != progress:
            self._arrived += spinning
            spinning.clear()
        admitted = []
        for task in self._arrived:
            if task.spun_at == progress:
                spinning[task] = None
            else:
                admitted.append(task)
        self._arrived.clear()
        if not admitted and not self._by_clock:
            admitted.append(spinning.popitem(last=False)[0])
        for task in admitted:
            insort(self._by_clock, task, key=_CLOCK_ORDER)
        return admitted

    def _candidates(self) -> list[Task]:
        """Thousands may be ready, and the default chooser only ever takes the earliest or the current one."""
        if self._choosy:
            return [task for task in self._ready.values() if task not in self._spinning]
        earliest, current = self._by_clock[0], self.current
        also = current is not earliest and current.thread in self._ready and current not in self._spinning
        return [earliest, current] if also else [earliest]
