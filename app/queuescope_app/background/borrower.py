"""A process that works on a capture of ours, and stays for the next piece of work."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from queuescope.capture.model import Capture
from queuescope.progress import Progress
from queuescope_app.background.channel import Pipe, receive, send
from queuescope_app.background.loan import Lent, Loan, Wanted
from queuescope_app.background.worker import Failed, FailedElsewhere, Progressed, Succeeded, reporter

T = TypeVar("T")

_POLL = 0.05
"""How often the work is checked for having been cancelled, in seconds."""


class Borrower:
    """The process starts on first use, and again after work was cancelled, which ends it."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._busy = threading.Lock()
        self._running: tuple[BaseProcess, Pipe] | None = None

    def run(self, function: Callable[..., T], *arguments: Any, progress: Progress) -> T:
        """`function(capture, *arguments, progress=...)` there, after any earlier work. Call it in a `Task`."""
        with self._busy:
            progress("Starting", 0, 0)
            try:
                outcome = self._converse(function, arguments, progress)
            except BaseException as error:
                self._end()
                if not isinstance(error, EOFError | ConnectionError):
                    raise
                outcome = Failed("the background process ended unexpectedly")
        if isinstance(outcome, Failed):
            raise FailedElsewhere(outcome)
        result: T = outcome.result
        return result

    def dismiss(self) -> None:
        """End the process, unless it is at work."""
        if self._busy.acquire(blocking=False):
            self._end()
            self._busy.release()

    def _converse(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], progress: Progress
    ) -> Succeeded | Failed:
        pipe, stage = self._running[1] if self._running else self._start(), Progressed("Starting", 0, 0)
        send(pipe, (function, arguments))
        while True:
            message = receive(pipe) if pipe.poll(_POLL) else stage
            if isinstance(message, Progressed):
                stage = message
            progress(stage.stage, stage.done, stage.total)
            if isinstance(message, Wanted):
                send(pipe, message.taken_from(self._capture))
            elif isinstance(message, Succeeded | Failed):
                return message

    def _start(self) -> Pipe:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            process.start()
        self._running = process, ours
        send(ours, Loan.of(self._capture))
        return ours

    def _end(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            pipe.close()


def _serve(pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is for the window to answer.

    def ask(wanted: Wanted) -> Lent:
        send(pipe, wanted)
        lent: Lent = receive(pipe)
        return lent

    with suppress(EOFError, ConnectionError):
        capture = receive(pipe).capture(ask)
        while True:
            function, arguments = receive(pipe)
            try:
                send(pipe, Succeeded(function(capture, *arguments, progress=reporter(partial(send, pipe)))))
            except Exception as error:
                send(pipe, Failed.of(error))
