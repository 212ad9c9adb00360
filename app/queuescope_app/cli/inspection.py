"""Loading inputs for `check`, in several processes when that is quicker."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from queuescope.errors import QueuescopeError
from queuescope.export.caveats import caveats
from queuescope.export.checked import Checked
from queuescope.export.facts import run_facts
from queuescope.loading import Options, load
from queuescope.progress import Progress, silent
from queuescope_app.cli.progress import under_one_bar

_BYTES_PER_FILE = 100_000
"""What any file costs, however small, as the bytes that could be read in that time."""
_BYTES_WORTH_WORKERS = 10_000_000


@dataclass(frozen=True)
class Inspection:
    """All that `check` says of one input. It is small, and can cross from one process to another."""

    checked: Checked
    calls: int | None = None
    """None if it could not be loaded. A scenario that stopped early has both calls and a failure."""
    caveats: Sequence[str] = ()
    facts: dict[str, Any] = field(default_factory=dict)


def inspect(path: Path, options: Options, with_facts: bool, progress: Progress = silent) -> Inspection:
    try:
        with redirect_stdout(sys.stderr):  # A scenario may print.
            capture = load(path, options, progress)
        facts = run_facts(capture) if with_facts else {}
        return Inspection(Checked.of(str(path), capture), len(capture.calls), caveats(capture), facts)
    except QueuescopeError as error:
        return Inspection(Checked(str(path), (), {}, failure=str(error)))


def inspect_all(paths: Sequence[Path], options: Options, with_facts: bool, jobs: int | None) -> Iterator[Inspection]:
    """In the order of `paths`, each as soon as it is ready. With `jobs` None, their size decides how many at once."""
    if jobs is None:
        jobs = min(os.cpu_count() or 1, 8) if sum(map(_work, paths)) >= _BYTES_WORTH_WORKERS else 1
    if min(jobs, len(paths)) > 1:
        return under_one_bar("Checking", partial(_in_parallel, paths, options, with_facts, min(jobs, len(paths))))
    return under_one_bar("Reading", partial(_in_turn, paths, options, with_facts))


def _work(path: Path) -> int:
    return _BYTES_PER_FILE + (path.stat().st_size if path.is_file() else 0)


def _in_turn(paths: Sequence[Path], options: Options, with_facts: bool, progress: Progress) -> Iterator[Inspection]:
    """A large input shows its own stages. Small ones would go by too fast, so they are counted."""
    for done, path in enumerate(paths):
        if counted := len(paths) > 1 and _work(path) < _BYTES_WORTH_WORKERS:
            progress("Checking", done, len(paths))
        yield inspect(path, options, with_facts, silent if counted else progress)


def _in_parallel(
    paths: Sequence[Path], options: Options, with_facts: bool, jobs: int, progress: Progress
) -> Iterator[Inspection]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait

    # Ctrl+C reaches every process on the terminal. The workers ignore it, and are ended from here.
    deaf = (signal.SIGINT, signal.SIG_IGN)
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), signal.signal, deaf)
    try:
        handler = signal.signal(*deaf)
        try:
            futures = [pool.submit(inspect, path, options, with_facts) for path in paths]
        finally:
            signal.signal(signal.SIGINT, handler)
        for done, future in enumerate(futures):
            progress("Checking", done, len(paths))
            while not wait([future], timeout=0.1).done:  # Not every system lets Ctrl+C end a wait.
                pass
            yield future.result()
    except BrokenExecutor:
        raise QueuescopeError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.shutdown()
