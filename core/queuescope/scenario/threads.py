"""Threads, and the events and mutexes between them."""

from collections.abc import Callable
from types import TracebackType
from typing import Generic, Literal, TypeVar

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import HResult, Kind
from queuescope.columns import NONE
from queuescope.scenario.objects import Object
from queuescope.scenario.recorder import Recorder

T = TypeVar("T")


class Event(Object):
    """Either threads `Notify` it and `WaitFor` it, or fences set it for `WaitForSingleObject`."""

    KIND = Kind.EVENT
    _purpose = ""

    def Notify(self) -> None:
        """Let one `WaitFor` through, now or later. Notifications are counted."""
        self.use_for("threads")
        self._recorder.call(v.Notify(event=self.id))

    def WaitFor(self, *, idle: bool = False) -> None:
        """With `idle`, the thread is waiting for its next job, and the timeline leaves that time blank."""
        self.use_for("threads")
        self._recorder.call(v.WaitFor(event=self.id, idle=idle))

    def WaitForSingleObject(self, timeout_ms: int | None = None) -> HResult:
        """Returns S_OK, or WAIT_TIMEOUT if there is a timeout and nothing else can advance."""
        self.use_for("fences")
        timeout = NONE if timeout_ms is None else timeout_ms
        return self._recorder.call(v.WaitForSingleObject(event=self.id, timeout_ms=timeout))

    def ResetEvent(self) -> None:
        self.use_for("fences")
        self._recorder.call(v.ResetEvent(event=self.id))

    def use_for(self, purpose: Literal["threads", "fences"]) -> None:
        if self._purpose not in ("", purpose):
            raise TypeError(
                f"event {self.name} is already used by {self._purpose}: "
                "Notify goes with WaitFor, and SetEventOnCompletion with WaitForSingleObject"
            )
        self._purpose = purpose


class Mutex(Object):
    """A `with` block holds it."""

    KIND = Kind.MUTEX

    def Lock(self) -> None:
        self._recorder.call(v.Lock(mutex=self.id))

    def Unlock(self) -> None:
        self._recorder.call(v.Unlock(mutex=self.id))

    def __enter__(self) -> None:
        self.Lock()

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.Unlock()


class Thread(Generic[T]):
    """A running function. In the calls, its start and its end are each a `Notify` and a `WaitFor`."""

    _value: T

    def __init__(self, recorder: Recorder, name: str, function: Callable[[], T]) -> None:
        self._recorder = recorder
        self._joiner = NONE
        self.name = recorder.names.claim(name, recorder.scheduler.current.thread)
        started, self._ended = Event(recorder, f"{self.name} started"), Event(recorder, f"{self.name} ended")

        def body() -> None:
            started.WaitFor(idle=True)
            self._value = function()
            self._ended.Notify()

        recorder.endings[self.name] = v.Notify(event=self._ended.id)
        started.Notify()
        recorder.start(self.name, body, recorder.site())

    def join(self) -> T:
        """Wait for the function to return, and give what it returned. Only one thread may join."""
        joiner = self._recorder.scheduler.current.thread
        if self._joiner == NONE:
            self._joiner = joiner
            self._ended.WaitFor()
            self._recorder.names.release(self.name, joiner)
        elif self._joiner != joiner:
            raise RuntimeError(f"another thread has already joined {self.name}")
        return self._value
