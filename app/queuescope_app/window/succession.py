"""Getting a reloaded capture ready to take over the user's place, marks, filter and folding at once."""

from collections.abc import Callable
from functools import partial

from queuescope.capture.model import Capture
from queuescope.debug.breakpoints import Breakpoint
from queuescope.debug.following import Missing, same_event
from queuescope.debug.session import Session
from queuescope.debug.tree.model import Arrangement
from queuescope.progress import Progress

Work = Callable[[Progress], object]


class Succession:
    """The user goes on meanwhile, so `work` is asked again until it has no more."""

    def __init__(self, old: Session, fold: Callable[[Arrangement], None]) -> None:
        """`fold` copies the old tree's folding, on another thread."""
        self._old, self._fold = old, fold
        self._new: Session | None = None
        self._filter = ""
        self._events: set[int | Missing] = set()
        self._points: set[Breakpoint] = set()

    def work(self, arrangement: Arrangement) -> Work | None:
        old, is_first = self._old, self._new is None
        new = self._new = self._new or Session(arrangement.outline.capture)
        if is_first:
            return lambda progress: self._fold(arrangement)
        if events := old.missing_events().union(old.kept_events()) - self._events:
            self._events |= events
            return partial(_find_events, events, old.capture, new.capture)
        text = old.filter.text if old.filter else ""
        points = {Breakpoint(each.kind, each.target) for each in old.breakpoints if each.kind != "event"} - self._points
        if text == self._filter and not points:
            return None
        self._filter, self._points = text, self._points | points
        return partial(_compile, new, text, points, arrangement)

    def finish(self) -> Session:
        assert self._new
        self._new.carry_over(self._old)
        return self._new


def _find_events(events: set[int | Missing], old: Capture, new: Capture, progress: Progress) -> None:
    for done, event in enumerate(events):
        progress("Finding your marks", done, len(events))
        if isinstance(event, Missing):
            event.event_in(new)
        else:
            same_event(event, old, new)


def _compile(new: Session, text: str, points: set[Breakpoint], arrangement: Arrangement, progress: Progress) -> None:
    for done, point in enumerate(points):
        progress("Setting your breakpoints", done, len(points))
        new.breakpoints.prepare(point)
    new.set_filter(text)
    if new.filter:
        arrangement.matching(new.filter)
