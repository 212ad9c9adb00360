"""Places at which a run stops."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Literal

import numpy as np

from queuescope.calls.enums import Kind, Trait
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug import terms
from queuescope.debug.describe import event_name, lane_name
from queuescope.debug.filter import Filter, passing
from queuescope.debug.following import Missing, missing, same_event
from queuescope.debug.language import Term, typed_id
from queuescope.debug.order import EventTest, event_with_id, next_step, step_of
from queuescope.errors import InputError
from queuescope.notifier import Notifier

BreakKind = Literal["event", "call", "object", "hold", "fence", "rule", "filter"]

KINDS: dict[BreakKind, str] = {
    "event": "An event id: 120",
    "call": "A method: ExecuteBundle",
    "object": "An object's name",
    "hold": "Any, or a queue, fence or list",
    "fence": "A fence's value: upload >= 7",
    "rule": "Any, a rule, or error",
    "filter": "A filter: +Draw +$parent(shadow)",
}
"""Each with an example of its target."""

_MOST_SUGGESTIONS = 2000


@dataclass(frozen=True)
class Breakpoint:
    kind: BreakKind
    target: int | str = ""
    """An event; a method's name; an object's name; what is held or awaited (empty: any hold); `name >= value`;
    a rule's id or a severity (empty: any finding); or a filter expression."""
    enabled: bool = True


class Breakpoints:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._points: list[Breakpoint] = []
        self._tests: dict[tuple[BreakKind, int | str], EventTest] = {}
        self._prepared: dict[tuple[BreakKind, int | str], EventTest] = {}
        self.set_aside: dict[Missing, bool] = {}
        """The lost events that will have a breakpoint again if they come back, and whether it is enabled."""
        self.stop_at_findings = True
        """Whether a run also stops at every error and warning."""
        self.changed = Notifier()

    def __len__(self) -> int:
        return len(self._points)

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(tuple(self._points))

    @property
    def events(self) -> set[int]:
        """The events that have an enabled breakpoint of their own."""
        return {int(point.target) for point in self if point.kind == "event" and point.enabled}

    def add(self, point: Breakpoint) -> None:
        """Raises InputError if its target cannot be understood."""
        key = point.kind, point.target
        if key not in self._tests:
            self._tests[key] = self._prepared.pop(key) if key in self._prepared else _compile(self._capture, point)
            self._points.append(point)
            self.changed.emit()

    def prepare(self, point: Breakpoint) -> None:
        """The costly part of `add`, which another thread can do beforehand."""
        self._prepared[point.kind, point.target] = _compile(self._capture, point)

    def typed(self, kind: BreakKind, text: str) -> Breakpoint:
        """One as a person asks for it, prepared. Raises InputError if it would never be met, as after a slip."""
        capture, point = self._capture, Breakpoint(kind, text.strip())
        if kind == "event":
            event = event_with_id(capture, typed_id(text.strip()))
            if event == NONE:
                raise InputError(f"event ids go from 1 to {len(capture.calls):,}")
            point = Breakpoint(kind, event)
        test = _compile(capture, point)
        if next_step(capture, NONE, test) == NONE:
            raise InputError(f"nothing in this run would stop at {breakpoint_text(capture, point)}")
        self._prepared[kind, point.target] = test
        return point

    def remove(self, point: Breakpoint) -> None:
        key = point.kind, point.target
        if self._tests.pop(key, None):
            self._points = [each for each in self if (each.kind, each.target) != key]
            self.changed.emit()

    def enable(self, point: Breakpoint, on: bool) -> None:
        self._points = [
            replace(each, enabled=on) if each == replace(point, enabled=each.enabled) else each for each in self
        ]
        self.changed.emit()

    def set_stop_at_findings(self, on: bool) -> None:
        self.stop_at_findings = on
        self.changed.emit()

    def toggle_event(self, event: int) -> None:
        point = Breakpoint("event", int(event))
        if (point.kind, point.target) in self._tests:
            self.remove(point)
        elif event != NONE:
            self.add(point)

    def clear(self) -> None:
        self.set_aside.clear()
        for point in self:
            self.remove(point)

    def carry_over(self, old: "Breakpoints") -> None:
        """Add those of an earlier version of the input."""
        self.set_stop_at_findings(old.stop_at_findings)
        for point in old:
            if point.kind != "event":
                self.add(point)
            elif gone := missing(int(point.target), old._capture, self._capture):
                self.set_aside[gone] = point.enabled
            else:
                self.add(replace(point, target=same_event(int(point.target), old._capture, self._capture)))
        for gone, enabled in old.set_aside.items():
            if (event := gone.event_in(self._capture)) == NONE:
                self.set_aside[gone] = enabled
            else:
                self.add(Breakpoint("event", event, enabled))

    def next_hit(self, step: int, backwards: bool = False, limit: int = NONE) -> tuple[int, Breakpoint | None]:
        """The nearest step beyond this one, and not beyond `limit`, at which an enabled breakpoint is met."""
        tests = {point: self._tests[point.kind, point.target] for point in self if point.enabled}
        if not tests:
            return NONE, None

        def any_met(events: Ints) -> Mask:
            return reduce(or_, (test(events) for test in tests.values()))

        hit = next_step(self._capture, step, any_met, backwards, limit)
        if hit == NONE:
            return NONE, None
        return hit, next(point for point, test in tests.items() if test(self._capture.steps.event[hit : hit + 1])[0])


def breakpoint_text(capture: Capture, point: Breakpoint) -> str:
    if point.kind == "event":
        event = int(point.target)
        return f"{event_name(capture, event)} on {lane_name(capture, capture.lane_of(event))}"
    return condition_text(point)


def condition_text(point: Breakpoint) -> str:
    return f"{point.kind} {point.target}" if point.target else "any hold" if point.kind == "hold" else "any finding"


@per_capture
def suggestions(capture: Capture) -> dict[BreakKind, list[str]]:
    """Targets that this capture has, for the kinds that take a name."""
    calls, causes = capture.calls, capture.waits.cause

    def texts(strings: Ints) -> list[str]:
        used = np.zeros(len(calls.strings) + 1, np.bool_)
        used[strings] = True
        return sorted(calls.strings[row] for row in np.flatnonzero(used[:-1])[:_MOST_SUGGESTIONS])

    return {
        "rule": sorted({finding.rule for finding in capture.findings}),
        "call": texts(calls.forms.title[~calls.forms.have(Trait.MARKER)]),
        "object": texts(calls.objects.name),
        "fence": texts(calls.objects.name[calls.objects.kind == Kind.FENCE]),
        "hold": texts(calls.objects.name[causes[causes != NONE]]),
    }


def stand_ins(capture: Capture, events: Ints) -> Ints:
    """The events themselves or, for GPU work that never ran, the calls that recorded or queued it."""
    lost = (events >= len(capture.calls)) & (capture.places.step[events] == NONE)
    found = events.copy()
    found[lost] = capture.nodes.call[events[lost] - len(capture.calls)]
    return found


def _compile(capture: Capture, point: Breakpoint) -> EventTest:
    text = str(point.target).strip()
    if point.kind == "event":
        event = int(point.target)
        target = event if step_of(capture, event) != NONE else capture.call_of(event)
        return lambda events: events == target
    if not text and point.kind not in ("hold", "rule"):
        raise InputError(f"say which {point.kind} to stop at")
    if point.kind == "filter":
        return Filter(capture, text).test
    if point.kind == "fence":
        test = terms.among(capture, _reaching(capture, text))
    elif point.kind == "rule":
        test = terms.among(capture, stand_ins(capture, capture.occurrences.event[terms.occurrences_of(capture, text)]))
    else:
        test = terms.compile_term(capture, Term(point.kind, text))
    return lambda events: passing(capture, test, events)


def _reaching(capture: Capture, text: str) -> Ints:
    """The signals that make a condition on a fence true; with only a name, all of its signals."""
    fences, comparison, value = terms.fence_condition(capture, text)
    signals = capture.signals
    met = fences[signals.fence] & terms.compare(signals.value, comparison, value)
    if comparison:
        met &= ~np.roll(met, 1)  # Each fence's first row is its initial value, which has no event.
    return np.compress(met & (signals.call != NONE), signals.event)
