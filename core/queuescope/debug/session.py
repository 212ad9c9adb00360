"""The debugger without a window: where we are in a run, and what is selected."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Literal, Self

import numpy as np

from queuescope.capture.caching import per_capture
from queuescope.capture.enums import Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug import stepping
from queuescope.debug.bookmarks import Bookmarks
from queuescope.debug.breakpoints import Breakpoint, Breakpoints, condition_text, stand_ins
from queuescope.debug.filter import Filter, search_for
from queuescope.debug.following import Missing
from queuescope.debug.language import typed_id
from queuescope.debug.order import END, Moment, event_with_id, step_of
from queuescope.debug.place import Place, Selection
from queuescope.debug.snapshot import Snapshot
from queuescope.debug.view import View
from queuescope.debug.why import Hop, chain_from, chain_of_finding
from queuescope.errors import InputError
from queuescope.notifier import Notifier

__all__ = ["END", "Session"]

Picked = Literal["event", "finding", "object", "nothing"]

_HISTORY = 200


class Session:
    """It opens at the end of the run, where everything has happened. The first step forwards starts it again.

    The state at a step includes what that step's event does. Moves return whether there was anywhere to go.
    """

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.view = View(capture)
        self.breakpoints = Breakpoints(capture)
        self.bookmarks = Bookmarks(capture)
        self.filter: Filter | None = None
        self.lane = NONE
        """The one queue or thread that is stepped through, or NONE for the whole run."""
        self.follow_selection = True
        """Whether selecting an event moves the playhead to it."""
        self.stop_reason = ""
        """Why the last move stopped where it did, if that needs saying."""
        self.focus = NONE
        """The event that was selected, or reached by the playhead, most recently."""
        self.picked: Picked | None = None
        """What the selection was last changed to on purpose; None if a step or the history changed it."""
        self.moved = Notifier()
        self.selection_changed = Notifier()
        self.lane_changed = Notifier()
        self.filter_changed = Notifier()
        self._place = Place(END, capture.meta.duration, Selection())
        self._previous = self._place
        self._behind: deque[Place] = deque(maxlen=_HISTORY)
        self._ahead: deque[Place] = deque()
        self._hops: list[Hop] | None = None
        self._search: dict[str, Filter] = {}

    # Position

    @property
    def place(self) -> Place:
        return self._place

    @property
    def step(self) -> int:
        return self._place.step

    @property
    def time(self) -> int:
        """The playhead. It lies between two steps after it was dragged."""
        return self._place.time

    @property
    def at_end(self) -> bool:
        return self.step == END

    @property
    def current(self) -> int:
        """The event at the current step."""
        return NONE if self.at_end else int(self.capture.steps.event[self.step])

    @property
    def moment(self) -> Moment:
        return Moment(self.step, self.time)

    @property
    def previous(self) -> Moment:
        """What has just changed is measured from here: the last position or, coming from the end, the step before."""
        place = self._at(max(self.step - 1, 0)) if self._previous.step == END and not self.at_end else self._previous
        return Moment(place.step, place.time)

    def seek(self, step: int) -> None:
        """Go to a step and select its event."""
        self._go(self._at(max(int(step), 0)))

    def seek_time(self, time: int) -> None:
        """Move the playhead, and leave the selection alone."""
        self._go(Place.of_time(self.capture, time, self._place.selection))

    def stand_at(self, place: Place) -> None:
        self._jump(place)

    def restart(self) -> None:
        self._jump(self._at(0))

    def finish(self) -> None:
        self._jump(self._at(END), "The run is over")

    def set_lane(self, lane: int) -> None:
        if lane != self.lane:
            self.lane = lane
            self.lane_changed.emit()

    def step_into(self, backwards: bool = False) -> bool:
        return self._step(stepping.into, backwards)

    def step_over(self, backwards: bool = False) -> bool:
        return self._step(stepping.over, backwards)

    def step_out(self, backwards: bool = False) -> bool:
        return not self.at_end and self._step(stepping.out, backwards)

    def next_action(self, backwards: bool = False) -> bool:
        """Go to the next draw, dispatch, copy, clear or present that passes the filter."""

        def test(events: Ints) -> Mask:
            found = np.ones(len(events), np.bool_)
            if self.lane != NONE:
                found = self.capture.nodes.lane[events - len(self.capture.calls)] == self.lane
            if self.filter:
                found[found] = self.filter.test(events[found])
            return found

        return self._land(stepping.next_action(self.capture, self._origin(backwards), test, backwards))

    def next_in_lane(self, backwards: bool = False) -> bool:
        """Select the neighbour of the selected event, stepping over what either holds."""
        step = step_of(self.capture, self.selected)
        if step == NONE:
            return False
        return self._land(stepping.over(self.capture, step, self.capture.lane_of(self.selected), backwards))

    def follow_arrow(self, backwards: bool = False) -> bool:
        return self.selected != NONE and self._reach(stepping.along_arrow(self.capture, self.selected, backwards))

    def run(self, backwards: bool = False) -> bool:
        """Run to the next breakpoint, error or warning; failing that, to the end (or the start)."""
        if self._run(self._origin(backwards), backwards):
            return True
        if backwards:
            self._jump(self._at(0), "The start of the run")
        else:
            self.finish()
        return False

    def run_to_selection(self) -> bool:
        """Move the playhead to the selected event, unless a breakpoint lies between."""
        target = step_of(self.capture, self.selected)
        if target == NONE:
            return False
        start = self._origin(backwards=False)
        hit, point = self.breakpoints.next_hit(start, target < start, target)
        if point and hit != target:
            self._jump(replace(self._at(hit), selection=self._place.selection), _stopped_at(point))
        else:
            self._jump(replace(self._at(target), selection=self._place.selection))
        return True

    def advance(self, ns: int) -> bool:
        """Play this much of the run. Returns False once a breakpoint or the end is reached."""
        place = Place.of_time(self.capture, self.time + max(ns, 1), self._place.selection)
        hit, point = self.breakpoints.next_hit(self.step, limit=place.step)
        if point:
            self._jump(self._at(hit), _stopped_at(point))
            return False
        self._go(place)
        return not self.at_end

    # Selection

    @property
    def selected(self) -> int:
        return self._place.selection.event

    @property
    def occurrence(self) -> int:
        """A row of `Occurrences`."""
        return self._place.selection.occurrence

    @property
    def finding(self) -> int:
        return NONE if self.occurrence == NONE else int(self.capture.occurrences.finding[self.occurrence])

    @property
    def object(self) -> int:
        """It stays selected while events come and go, so that it can be watched."""
        return self._place.selection.object

    @property
    def hops(self) -> list[Hop]:
        """Why the selection waits, back to the root cause."""
        if self._hops is None:
            self._hops = chain_of_finding(self.capture, self.occurrence) or chain_from(self.capture, self.selected)
        return self._hops

    @property
    def chain_waits(self) -> tuple[int, ...]:
        return tuple(hop.wait for hop in self.hops)

    @property
    def chain(self) -> tuple[int, ...]:
        """The events that explain the selection: waits and what ends them, or the ends of a finding."""
        events = [event for hop in self.hops for event in (int(self.capture.waits.event[hop.wait]), hop.releaser)]
        if self.occurrence != NONE:
            table = self.capture.occurrences
            events += [
                int(each[self.occurrence]) for each in (table.event, table.other, table.short_wait, table.enough)
            ]
        return tuple(event for event in dict.fromkeys(events) if event != NONE)

    def select(self, event: int, move: bool = True) -> None:
        """Selecting one end of the selected finding keeps the finding."""
        event, table = int(event), self.capture.occurrences
        kept = self.occurrence != NONE and event in (table.event[self.occurrence], table.other[self.occurrence])
        selection = Selection(event, self.occurrence if kept and event != NONE else NONE, self.object)
        self._jump(self._selecting(selection, step_of(self.capture, event) if move else NONE), picked="event")

    def select_finding(self, finding: int, occurrence: int = 0) -> None:
        found = self.capture.findings[finding]
        row = found.first + min(max(occurrence, 0), found.count - 1)
        event = int(self.capture.occurrences.event[row])
        # What never ends is best seen where the run does.
        stuck = event == NONE or self.capture.status_of(event) in (Status.UNFINISHED, Status.NEVER_REACHED)
        step = END if stuck else step_of(self.capture, stand_ins(self.capture, np.array([event]))[0])
        self._jump(self._selecting(Selection(event, row, self.object), step), picked="finding")

    def select_object(self, obj: int) -> None:
        self._jump(replace(self._place, selection=replace(self._place.selection, object=int(obj))), picked="object")

    def deselect(self) -> None:
        self._jump(replace(self._place, selection=Selection()), picked="nothing")

    def next_finding(self, backwards: bool = False) -> bool:
        """In the order of their numbers, and round again."""
        count = len(self.capture.findings)
        if count:
            self.select_finding((max(self.finding, 0) - 1 if backwards else self.finding + 1) % count)
        return count > 0

    def next_occurrence(self, backwards: bool = False) -> bool:
        if self.finding == NONE:
            return False
        found = self.capture.findings[self.finding]
        self.select_finding(self.finding, (self.occurrence - found.first + (-1 if backwards else 1)) % found.count)
        return True

    def next_bookmark(self, backwards: bool = False) -> bool:
        events = [mark.event for mark in self.bookmarks][:: -1 if backwards else 1]
        after = events.index(self.selected) + 1 if self.selected in events else 0
        return bool(events) and self._reach(events[after % len(events)])

    def go_to(self, event_id: int) -> bool:
        """Select by the id that people see: a command's first execution, or else the call."""
        return self._reach(event_with_id(self.capture, event_id))

    # Search and filter

    def set_filter(self, text: str) -> None:
        """Raises InputError, and changes nothing, if the text is not valid."""
        if not self.filter or self.filter.text != text:
            self.use_filter(Filter(self.capture, text) if text.strip() else None)

    def use_filter(self, found: Filter | None) -> None:
        if (found and found.text.strip()) != (self.filter and self.filter.text.strip()):
            self.filter = found
            self.filter_changed.emit()

    def find(self, text: str, backwards: bool = False) -> bool:
        """Select the next match: GPU work in the tree's order, then CPU calls, and round again."""
        if not text.strip() or typed_id(text) != NONE:
            return self.go_to(typed_id(text))
        if text not in self._search:
            self._search = {text: search_for(self.capture, text)}
        return self._reach(self._search[text].next_match(self.selected, backwards))

    # History

    @property
    def can_go_back(self) -> bool:
        return bool(self._behind)

    @property
    def can_go_forward(self) -> bool:
        return bool(self._ahead)

    def back(self) -> bool:
        return self._travel(self._behind, self._ahead)

    def forward(self) -> bool:
        return self._travel(self._ahead, self._behind)

    # Moving on another thread

    def twin(self) -> Self:
        """A session at the same place that nobody observes. It is only for making a move, which `follow` takes over."""
        twin = copy(self)
        twin.moved, twin.selection_changed, twin.picked = Notifier(), Notifier(), None
        twin._behind, twin._ahead = self._behind.copy(), self._ahead.copy()
        return twin

    def follow(self, twin: Self) -> None:
        self._behind, self._ahead, self._search = twin._behind, twin._ahead, twin._search
        self._go(twin._place, twin.stop_reason, twin.picked)

    # Keeping the view

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self.capture, self._place, self.view, self.lane, self.filter.text if self.filter else "")

    def restore(self, snapshot: Snapshot) -> None:
        """Whatever does not fit this capture is left out."""
        self._jump(snapshot.place_in(self.capture))
        self.set_lane(snapshot.lane_in(self.capture))
        with suppress(InputError):
            self.set_filter(snapshot.filter)
        snapshot.arrange(self.capture, self.view)

    def kept_events(self) -> list[int]:
        """Those that `carry_over` looks for in the later version."""
        points = (int(point.target) for point in self.breakpoints if point.kind == "event")
        current = self.capture.steps.event[self.step : self.step + 1].tolist()
        return [self.selected, *current, *points, *(mark.event for mark in (*self.bookmarks, *self.bookmarks.removed))]

    def missing_events(self) -> set[Missing]:
        """Those with a mark that an earlier version had, which it looks for too."""
        return {*self.bookmarks.missing(), *self.breakpoints.set_aside}

    def carry_over(self, old: "Session") -> None:
        """Take up where a session on an earlier version of the same input left off."""
        self.restore(old.snapshot().carried(old.capture, self.capture))
        self._behind.clear()
        self.follow_selection = old.follow_selection
        self.breakpoints.carry_over(old.breakpoints)
        self.bookmarks.carry_over(old.bookmarks)

    def _at(self, step: int) -> Place:
        place = Place.of_step(self.capture, step)
        return replace(place, selection=replace(place.selection, object=self.object))

    def _selecting(self, selection: Selection, step: int) -> Place:
        return replace(self._at(step) if self.follow_selection and step != NONE else self._place, selection=selection)

    def _origin(self, backwards: bool) -> int:
        return NONE if self.at_end and not backwards else self.step

    def _step(self, move: Callable[[Capture, int, int, bool], int], backwards: bool) -> bool:
        target = move(self.capture, self._origin(backwards), self.lane, backwards)
        if target == NONE and not backwards and move is not stepping.out:
            self._go(self._at(END), "The run is over")
        return self._land(target)

    def _land(self, step: int) -> bool:
        if step != NONE:
            self._go(self._at(step))
        return step != NONE

    def _reach(self, event: int) -> bool:
        if event != NONE:
            self.select(event)
        return event != NONE

    def _run(self, start: int, backwards: bool) -> bool:
        steps, rows = _finding_stops(self.capture)
        at = int(np.searchsorted(steps, start, "left" if backwards else "right")) - backwards
        limit = int(steps[at]) if self.breakpoints.stop_at_findings and 0 <= at < len(steps) else NONE
        hit, point = self.breakpoints.next_hit(start, backwards, limit)
        if point and hit != limit:
            self._jump(self._at(hit), _stopped_at(point))
        elif limit != NONE:
            row = int(rows[np.searchsorted(steps, limit)])
            table = self.capture.occurrences
            place = replace(self._at(limit), selection=Selection(int(table.event[row]), row, self.object))
            self._jump(place, f"Stopped at {self.capture.findings[table.finding[row]].rule}", "finding")
        return point is not None or limit != NONE

    def _travel(self, source: deque[Place], target: deque[Place]) -> bool:
        if not source:
            return False
        target.append(self._place)
        self._go(source.pop())
        return True

    def _jump(self, place: Place, reason: str = "", picked: Picked | None = None) -> None:
        """A move that `back` undoes."""
        if place != self._place:
            self._behind.append(self._place)
            self._ahead.clear()
        self._go(place, reason, picked)

    def _go(self, place: Place, reason: str = "", picked: Picked | None = None) -> None:
        before, self._place = self._place, place
        moved = (place.step, place.time) != (before.step, before.time) or reason != self.stop_reason
        # Asking again is answered again: the panel may have been covered since, or the timeline moved.
        selected = place.selection != before.selection or picked in ("finding", "object", "nothing")
        self.stop_reason, self.picked = reason, picked
        if place.step != before.step:
            self._previous, self.focus = before, self.current
        if selected:
            self._hops = None
        if selected and picked != "object":
            self.focus = self.current if self.selected == NONE else self.selected
        if moved:
            self.moved.emit()
        if selected:
            self.selection_changed.emit()


def _stopped_at(point: Breakpoint) -> str:
    return "Stopped at a breakpoint" + f" on {condition_text(point)}" * (point.kind != "event")


@per_capture
def _finding_stops(capture: Capture) -> tuple[Ints, Ints]:
    """The steps at which errors and warnings occur, in order, and their rows of `Occurrences`."""
    table = capture.occurrences
    serious = np.array([finding.severity != "hint" for finding in capture.findings], np.bool_)
    rows = np.flatnonzero(serious[table.finding] & (table.event != NONE))
    steps = capture.places.step[stand_ins(capture, table.event[rows])]
    order = np.argsort(steps, kind="stable")[np.count_nonzero(steps == NONE) :]
    return steps[order], rows[order]
