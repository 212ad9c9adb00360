"""Long work, kept off the thread that paints."""

import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from queuescope_app.background import tidying
from queuescope_app.background.worker import Failed, Progressed, Succeeded, work

_POLL_MS = 15
_EXIT_WAIT = 0.06
"""In seconds, from the closing of a process's pipes until it has a status."""


class Background(QObject):
    """Runs `function(*arguments, progress=...)`. It ends in `succeeded`, `failed` or `cancelled`."""

    progressed = Signal(Progressed)
    succeeded = Signal(object)
    failed = Signal(Failed)
    cancelled = Signal()
    ended = Signal()
    """Emitted last, however the work ended."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, interval=1)
        self._began = time.monotonic()
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def cancel(self) -> None:
        if self.running:
            self._end(None)

    def _receive(self) -> Progressed | Succeeded | Failed | None:
        raise NotImplementedError

    def _stop(self, *, finished: bool) -> None:
        raise NotImplementedError

    def _poll(self) -> None:
        # Short work is noticed at once, and long work is not slowed by being asked.
        self._timer.setInterval(min(1 + int(30 * (time.monotonic() - self._began)), _POLL_MS))
        while self.running and (report := self._receive()):
            if isinstance(report, Progressed):
                self.progressed.emit(report)
            else:
                self._end(report)

    def _end(self, outcome: Succeeded | Failed | None) -> None:
        self._timer.stop()
        self._stop(finished=outcome is not None)
        if isinstance(outcome, Succeeded):
            self.succeeded.emit(outcome.result)
        elif outcome:
            self.failed.emit(outcome)
        else:
            self.cancelled.emit()
        self.ended.emit()
        self.deleteLater()


class Job(Background):
    """Works in a spawned process, so it can always be cancelled. The function, arguments and result are pickled."""

    def __init__(self, parent: QObject, function: Callable[..., Any], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        reports, reporting = context.Pipe(duplex=False)
        obeying, orders = context.Pipe(duplex=False)
        process = context.Process(target=work, args=(function, arguments, reporting, obeying), daemon=True)
        with reporting, obeying:
            process.start()
        super().__init__(parent)
        self._process, self._reports, self._orders = process, reports, orders

    def stop_early(self) -> None:
        """Raise `Stopped` in the function, which may catch it and return what it has so far."""
        with suppress(OSError):
            self._orders.send(signal.SIGTERM)

    def _receive(self) -> Progressed | Succeeded | Failed | None:
        try:
            return self._reports.recv() if self._reports.poll() else None
        except (EOFError, OSError):
            self._process.join(_EXIT_WAIT)
            if self._process.exitcode == 0:
                return Failed("the work was stopped before it had a result")
            return Failed(f"the background process ended unexpectedly, with status {self._process.exitcode}")

    def _stop(self, *, finished: bool) -> None:
        if finished:
            self._process.kill()
        self._orders.close()  # This interrupts the work.
        tidying.end(self._process, self._reports)


class _Cancelled(Exception):
    pass


class Task(Background):
    """Works in a thread, on data that is already in memory. Cancelling stops it at its next report of progress."""

    def __init__(self, parent: QObject, function: Callable[..., Any], *arguments: Any) -> None:
        super().__init__(parent)
        self._reports: SimpleQueue[Progressed | Succeeded | Failed] = SimpleQueue()
        cancelled = self._cancelled = threading.Event()
        self.destroyed.connect(lambda: cancelled.set())
        self._thread = threading.Thread(target=_run, args=(function, arguments, self._reports, self._cancelled))
        self._thread.start()

    def wait(self, seconds: float) -> None:
        """If it ends within this time, its signals are emitted before this returns."""
        self._thread.join(seconds)
        self._poll()

    def _receive(self) -> Progressed | Succeeded | Failed | None:
        return None if self._reports.empty() else self._reports.get()

    def _stop(self, *, finished: bool) -> None:
        self._cancelled.set()


def _run(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    reports: SimpleQueue[Progressed | Succeeded | Failed],
    cancelled: threading.Event,
) -> None:
    def progress(stage: str, done: int, total: int) -> None:
        if cancelled.is_set():
            raise _Cancelled
        reports.put(Progressed(stage, done, total))

    try:
        reports.put(Succeeded(function(*arguments, progress=progress)))
    except _Cancelled:
        pass
    except Exception as error:
        reports.put(Failed.of(error))


class Until(Background):
    """Does nothing but wait for a condition, and can be cancelled like any other work."""

    def __init__(self, parent: QObject, condition: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._condition = condition

    def _receive(self) -> Succeeded | None:
        return Succeeded(None) if self._condition() else None

    def _stop(self, *, finished: bool) -> None:
        pass
