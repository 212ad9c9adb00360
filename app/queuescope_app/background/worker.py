"""The far end of a `Job`: what runs in the spawned process. It does not import Qt."""

import _thread
import os
import re
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from queuescope.errors import QueuescopeError
from queuescope.progress import Progress
from queuescope_app.background.channel import Pipe

GRACE = 2.0
"""How long interrupted work has to remove its unfinished files, in seconds."""
_REPORT_EVERY = 0.05
_QT_PREFIX = re.compile(r"Error calling Python override of \S+ ")
"""PySide adds this to a message for each Qt method that the exception passes through."""


@dataclass(frozen=True)
class Progressed:
    stage: str
    done: int
    total: int


@dataclass(frozen=True)
class Succeeded:
    result: Any


@dataclass(frozen=True)
class Failed:
    message: str
    details: str = ""
    """A traceback, if the fault is ours."""

    @classmethod
    def of(cls, error: BaseException) -> "Failed":
        if isinstance(error, FailedElsewhere):
            return error.failure
        if isinstance(error, QueuescopeError):
            return cls(str(error))
        if isinstance(error, Stopped):
            return cls("it was stopped before it had anything to show")
        if isinstance(error, MemoryError):
            return cls("there is not enough memory")
        summary = _QT_PREFIX.sub("", traceback.format_exception_only(error)[-1].strip())
        return cls(f"queuescope met an error of its own: {summary}", "".join(traceback.format_exception(error)))


class FailedElsewhere(Exception):
    """Passes on a failure in another process."""

    def __init__(self, failure: Failed) -> None:
        self.failure = failure


class Stopped(Exception):
    """The user has had enough. A scenario treats it like any exception of its own, and keeps its calls so far."""

    __module__ = "builtins"  # So that a traceback gives its bare name.


def _stop(*_: object) -> None:
    raise Stopped("you stopped it here")


def reporter(send: Callable[[Progressed], None]) -> Progress:
    """It sends each new stage at once, and the rest now and then."""
    last = ("", 0.0)

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        now = time.monotonic()
        if stage != last[0] or now - last[1] > _REPORT_EVERY:
            last = (stage, now)
            send(Progressed(stage, done, total))

    return progress


def work(function: Callable[..., Any], arguments: tuple[Any, ...], reports: Pipe, orders: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A window started in the background inherits "ignore".
    signal.signal(signal.SIGTERM, _stop)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            threading.Thread(target=_obey, args=(orders,), daemon=True).start()  # An order may be waiting.
            reports.send(Succeeded(function(*arguments, progress=reporter(reports.send))))
        except Exception as error:
            reports.send(Failed.of(error))


def _obey(orders: Pipe) -> None:
    """Interrupt the work as if by the signal that it is sent, which works on Windows too. End it if the pipe closes."""
    try:
        while True:
            _thread.interrupt_main(orders.recv())
    except (EOFError, OSError):
        _thread.interrupt_main()
        time.sleep(GRACE)
        os._exit(1)
