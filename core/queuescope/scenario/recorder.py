"""One run of a scenario: writes each call down, and has the simulator answer it."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

import msgspec
from greenlet import GreenletExit

import queuescope.rules  # noqa: F401 - the rules decide which calls fail
from queuescope.calls import vocabulary as v
from queuescope.calls.builder import CallsBuilder
from queuescope.calls.enums import Fail, HResult, Kind
from queuescope.calls.form import Form, Packet
from queuescope.calls.settings import Settings
from queuescope.columns import NONE
from queuescope.limits import Limits
from queuescope.progress import Progress
from queuescope.scenario.checking import checked
from queuescope.scenario.choosing import Chooser, Stepper
from queuescope.scenario.scheduler import Scheduler
from queuescope.scenario.sites import Site, Sites, have_changed, variables
from queuescope.scenario.thread_names import ThreadNames
from queuescope.sim.live import Live

MAX_POLLS = 10_000
"""A thread that reads one fence value this often, while nothing else happens, is taken to be waiting for the next."""

_REPORT_EVERY = 20_000
_FAILS = {None: Fail.NO, "out-of-memory": Fail.OUT_OF_MEMORY, "validation": Fail.VALIDATION}
_IDLE = {v.GetCompletedValue, v.Work, v.Lock, v.Unlock}
_encode_json = msgspec.json.Encoder(enc_hook=operator.index).encode

Extra = tuple[tuple[str, Any], ...]
"""Arguments that the model does not read. Those that are None are left out."""


class Options(TypedDict, total=False):
    """What any recording call accepts."""

    label: str
    """Shown with the call."""
    gpu_ns: float
    """How long the GPU takes over it."""
    fail: Literal["out-of-memory", "validation"]
    """Makes the call fail."""


NO_OPTIONS = Options()
_POLLED_OUT = Options(label=f"after polling {MAX_POLLS:,} times")


class Interrupted(BaseException):
    """Carries the budget's error, or a cancellation, past the scenario's own `except Exception`."""


class Recorder:
    def __init__(self, settings: Settings, chooser: Chooser, limits: Limits, progress: Progress) -> None:
        self.builder = CallsBuilder()
        self.live = Live(self.builder, settings)
        self.sites = Sites(self.builder.string)
        self.scheduler = Scheduler(chooser, self._progress_made, self._unstick)
        self.settings = settings
        self.names = ThreadNames()
        self.thread_names: dict[int, str] = {}
        self.endings: dict[str, Form] = {}
        """Per thread name, the call that tells its joiner that it has returned."""
        self._chooser = chooser
        self._limits = limits
        self._progress = progress
        self._forms: dict[Form, int] = {}
        self._extras: dict[Extra, int] = {(): NONE}
        self._starts: dict[int, Site] = {}
        self._polls: dict[tuple[int, int], tuple[int, int, int]] = {}
        self._variables: dict[tuple[int, int], list[object]] = {}
        self._idle_calls = 0
        self._newest: dict[tuple[Kind, str], int] = {}
        self._indexed = 0
        self._until_report = 0
        self._stepper = chooser if isinstance(chooser, Stepper) else None
        if self._stepper:
            self._stepper.begin(self.live.world, self.builder.names)

    def start(self, name: str, body: Callable[[], object], site: Site) -> None:
        """`site` is for the calls that the thread makes outside the user's code."""
        thread = self.builder.thread(name)
        self.thread_names[thread] = name
        self._starts[thread] = site
        self.scheduler.spawn(thread, body)

    def note_unreached_endings(self) -> None:
        """A blocked thread would have ended, so a `join` of it is a link in the deadlock and not one of its own."""
        for thread in self.scheduler.blocked:
            if ending := self.endings.get(self.thread_names[thread]):
                line, at = self._starts[thread]
                self.builder.add(self.form(ending), NONE, thread, line, NONE, NONE, at, 0, NONE, NONE)

    def record(self, form: Form, on: int, options: Options = NO_OPTIONS, extra: Extra = ()) -> HResult:
        """Make a call before which no other thread needs a turn."""
        scheduler = self.scheduler
        if scheduler.stopped:
            raise _over(scheduler)
        row, thread, stepper = self.form(form), scheduler.current.thread, self._stepper
        label, fail, gpu_ns = self.options(**options) if options else (NONE, 0, NONE)
        if stepper and stepper.pauses(row, on):
            scheduler.pause(form, on)
        if not self._until_report:
            self._report()
        line, at = self.site()
        arguments = self.extra(extra)
        call = self.builder.add(row, on, thread, line, label, arguments, at, fail, NONE, gpu_ns)
        self._until_report -= 1
        self._idle_calls += type(form) in _IDLE or options is _POLLED_OUT
        if stepper:
            stepper.before(row, on)
        result = self.live.perform(call, row, on, thread, fail)
        if stepper:
            stepper.after(call, Packet(row, label, arguments))
        if result is None:
            self._wake()
            return scheduler.block()
        return result

    def call(self, form: Form, on: int = NONE, options: Options = NO_OPTIONS) -> HResult:
        """Make a synchronisation call."""
        self._take_turns(form, on)
        return self._make(form, on, options)

    def work(self, ns: int, options: Options) -> None:
        self._make(v.Work(ns=ns), NONE, options)
        self.scheduler.current.clock += ns
        self._take_turns(None, NONE)

    def poll(self, fence: int) -> int:
        self._take_turns(v.GetCompletedValue(), fence)
        task, progress = self.scheduler.current, self._progress_made()
        seen, when, repeats = self._polls.get((task.thread, fence), (NONE, NONE, 0))
        # Asking again at once gives the newest value, so that every polling loop ends if it can.
        again = when == progress
        value = self.live.fence_value(fence) if again else self._polled_value(fence, task.thread)
        repeats = repeats + 1 if again and value == seen else 0
        if repeats >= MAX_POLLS - 1 and self._is_counting((task.thread, fence), first=repeats < MAX_POLLS):
            repeats = 1
        self._polls[task.thread, fence] = value, progress, repeats
        if repeats >= MAX_POLLS:
            del self._polls[task.thread, fence]
            self._make(v.WaitForValue(value=value + 1), fence, _POLLED_OUT)
            return self.poll(fence)
        task.spun_at = progress if repeats else NONE
        self._make(v.GetCompletedValue(result=value), fence)
        return value

    def back_buffer_index(self, swap_chain: int) -> int:
        self._take_turns(v.GetCurrentBackBufferIndex(), swap_chain)
        index = self.live.back_buffer_index(swap_chain)
        self._make(v.GetCurrentBackBufferIndex(result=index), swap_chain)
        return index

    def newest_objects(self) -> Mapping[tuple[Kind, str], int]:
        """The last object created of each kind and name."""
        kinds, names = self.builder.kinds, self.builder.names
        self._newest.update(((kinds[obj], names[obj]), obj) for obj in range(self._indexed, len(kinds)))
        self._indexed = len(kinds)
        return self._newest

    def form(self, form: Form) -> int:
        row = self._forms.get(form)
        if row is None:
            row = self._forms[form] = self.builder.form(checked(self.builder, form))
        return row

    def extra(self, extra: Extra) -> int:
        row = self._extras.get(extra)
        if row is None:
            given = {key: value for key, value in extra if value is not None}
            row = self._extras[extra] = self.builder.string(_encode_json(given).decode()) if given else NONE
        return row

    def options(
        self, label: str | None = None, gpu_ns: float | None = None, fail: str | None = None
    ) -> tuple[int, int, int]:
        """The columns `label`, `fail` and `gpu_ns`."""
        if fail not in _FAILS:
            raise ValueError(f'fail is "out-of-memory" or "validation", not {fail!r}')
        if gpu_ns is not None and not 0 <= gpu_ns < 2**62:
            raise ValueError(f"gpu_ns cannot be {gpu_ns}")
        text = NONE if label is None else self.builder.string(str(label))
        return text, _FAILS[fail], NONE if gpu_ns is None else round(gpu_ns)

    def site(self) -> Site:
        return self.sites.here() or self._starts[self.scheduler.current.thread]

    def _is_counting(self, loop: tuple[int, int], *, first: bool) -> bool:
        """Whether a polling loop's variables change, so that it may end by itself. It is given half of the budget."""
        before, self._variables[loop] = self._variables.get(loop, []), variables()
        has_time = 2 * len(self.builder) < self._limits.max_scenario_calls
        return not first and has_time and have_changed(before, self._variables[loop])

    def _polled_value(self, fence: int, thread: int) -> int:
        # The default is the newest value, and the list grows for as long as the thread proves nothing.
        if type(self._chooser).value is Chooser.value:
            return self.live.fence_value(fence)
        values = self.live.possible_values(fence, thread)
        return values[0] if len(values) == 1 else self._chooser.value(values, fence, thread)

    def _take_turns(self, form: Form | None, on: int) -> None:
        if self.scheduler.stopped:
            raise _over(self.scheduler)
        self.scheduler.take_turns(form, on)

    def _make(self, form: Form, on: int, options: Options = NO_OPTIONS) -> HResult:
        result = self.record(form, on, options)
        self._wake()
        return result

    def _wake(self) -> None:
        for thread, result in self.live.take_woken():
            self.scheduler.wake(thread, result)

    def _unstick(self) -> bool:
        moved = self.live.unstick()
        self._wake()
        return moved

    def _progress_made(self) -> int:
        return len(self.builder) - self._idle_calls

    def _report(self) -> None:
        made, budget = len(self.builder), self._limits.max_scenario_calls
        try:
            self._limits.check("max_scenario_calls", made + 1, f"the scenario was stopped at call {made + 1:,}")
            self._progress("Running the scenario", made, 0)
        except Exception as error:
            raise Interrupted from error
        self._until_report = min(_REPORT_EVERY, budget - made)


def _over(scheduler: Scheduler) -> BaseException:
    return GreenletExit() if scheduler.unwinding else RuntimeError("this object belongs to a scenario that has ended")
