"""Virtual threads: greenlets that take turns, so that a scenario can make ordinary blocking calls."""

from bisect import bisect_left, insort
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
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
        self._stepping = isinstance(chooser, Stepper)
        self._progress = progress
        self._unstick = unstick
        self._hub = getcurrent()
        self._ready: dict[Task, None] = {}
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
                del self._ready[task], self._by_clock[bisect_left(self._by_clock, _CLOCK_ORDER(task), key=_CLOCK_ORDER)]
                self._now = task.clock = max(task.clock, self._now)
                task.body.switch()

    def stop(self) -> None:
        """Unwind the threads that have not ended."""
        self.stopped = self.unwinding = True
        for task in (*self._ready, *self.blocked.values()):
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
        if self._ready or self._stepping:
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
        self._ready[task] = None
        insort(self._by_clock, task, key=_CLOCK_ORDER)

    def _choose(self) -> Task:
        # A thread that has polled in vain steps back until something happens. If all have, they go round.
        progress = self._progress()
        tasks = self._candidates(progress) or [next(iter(self._ready))]
        task = tasks[0]
        if len(tasks) > 1 or self._stepping:
            offers = [Ready(each.thread, each.clock, each.form, each.on) for each in tasks]
            task = tasks[offers.index(self._chooser.thread(offers, self.current.thread))]
        return task

    def _candidates(self, progress: int) -> list[Task]:
        """Thousands may be ready, and the default chooser only ever takes the earliest or the current one."""
        if self._choosy:
            return [task for task in self._ready if task.spun_at != progress]
        tasks = list(islice((task for task in self._by_clock if task.spun_at != progress), 1))
        if self.current in self._ready and self.current.spun_at != progress and self.current not in tasks:
            tasks.append(self.current)
        return tasks
