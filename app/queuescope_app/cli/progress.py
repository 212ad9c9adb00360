"""Progress, drawn on standard error if that is a terminal. It leaves no trace."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import TYPE_CHECKING, NoReturn, TypeVar

from queuescope.progress import Progress, silent
from queuescope_app.cli.terminal import printable

if TYPE_CHECKING:
    from tqdm import tqdm

_T = TypeVar("_T")
_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.2
_BRIEF_TURN = 1e-5
"""In seconds. An import gives up Python's lock hundreds of times, and busy work keeps it for a whole turn each time."""


class _Bar:
    """One bar at a time, for the current stage. A thread draws it, so its clock runs between reports too."""

    def __init__(self, stage: str) -> None:
        self._report = stage, 0, 0
        self._shown: tqdm[NoReturn] | None = None
        self._screen = threading.Lock()
        self._closed = threading.Event()
        self._drawing = threading.Thread(target=self._draw, daemon=True)
        self._drawing.start()

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._report = stage, done, total

    def close(self) -> None:
        self._closed.set()
        self._drawing.join()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        with self._screen:
            if self._shown is not None:
                self._shown.clear()
            yield
            if self._shown is not None:
                self._shown.refresh()

    def _draw(self) -> None:
        """Work that is soon over shows nothing."""
        if self._closed.wait(_QUIET_SECONDS):
            return
        turn = sys.getswitchinterval()
        sys.setswitchinterval(_BRIEF_TURN)
        from tqdm import tqdm

        tqdm(disable=True)  # The first bar imports more.
        sys.setswitchinterval(turn)
        while not self._closed.is_set():
            stage, done, total = self._report
            with self._screen:
                layout = _layout(done, total)
                bar = self._shown = tqdm(
                    desc=printable(stage), initial=done, total=total, leave=False, bar_format=layout
                )
            while not self._closed.wait(_REDRAW_SECONDS) and (report := self._report)[0] == stage:
                with self._screen:
                    bar.n, bar.total, bar.bar_format = *report[1:], _layout(*report[1:])
                    bar.refresh()
            with self._screen:
                bar.close()


def _layout(done: int, total: int) -> str:
    if total:
        return "{l_bar}{bar}| {elapsed}<{remaining}"
    return "{desc}: {n:,} [{elapsed}]" if done else "{desc} [{elapsed}]"


@contextmanager
def progress_bar(stage: str = "Working") -> Iterator[Progress]:
    """It starts at `stage`."""
    if not sys.stderr.isatty():
        yield silent
        return
    with closing(_Bar(stage)) as bar:
        yield bar


def under_one_bar(stage: str, work: Callable[[Progress], Iterator[_T]]) -> Iterator[_T]:
    """The results of `work`. The bar makes way while the caller has each, so that it can be printed."""
    with progress_bar(stage) as progress:
        for result in work(progress):
            with progress.hidden() if isinstance(progress, _Bar) else nullcontext():
                yield result
