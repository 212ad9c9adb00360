"""Ends processes and removes their files, in the order asked for, while the window goes on. Quitting waits for it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

from queuescope_app.background.channel import Pipe
from queuescope_app.background.worker import GRACE

_tidier = ThreadPoolExecutor(1, "tidying")


def scratch_folder() -> TemporaryDirectory[str]:
    """Where a `Job` leaves its files."""
    return TemporaryDirectory(prefix="queuescope-", ignore_cleanup_errors=True)


def remove(folder: TemporaryDirectory[str]) -> None:
    with suppress(RuntimeError):  # Python is exiting, and removes the folder itself.
        _tidier.submit(folder.cleanup)


def end(process: BaseProcess, reports: Pipe) -> None:
    """Kill the process, unless it ends within its time of grace."""
    deadline = time.monotonic() + GRACE

    def reap() -> None:
        process.join(max(deadline - time.monotonic(), 0))
        process.kill()
        process.join()
        reports.close()

    try:
        _tidier.submit(reap)
    except RuntimeError:  # Python is exiting.
        reap()
