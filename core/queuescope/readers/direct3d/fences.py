"""Works out, from a capture's fence calls, the waits and signals that it could not record.

The calls are played through once with every queue running as far as it can, as the simulator will. That shows the
first place at which each wait can end, so that no inferred call blocks a program that really went on.
"""

import heapq
from bisect import bisect_right
from collections import defaultdict, deque
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from queuescope.arrays import previous_alike
from queuescope.calls import vocabulary as v
from queuescope.columns import NONE, Ints
from queuescope.readers.direct3d.transcript import INFERRED, Place, Transcript

_LOOK_AHEAD = 64
"""How many fence calls of other threads may return while one `Signal` is under way.

Any number may if it gives exactly the value that was seen.
"""


class Act(Enum):
    SIGNAL = auto()
    QUEUE_WAIT = auto()
    SEEN = auto()
    """A thread saw the value, or waited for it inside the call."""
    EXPECTED = auto()
    """A thread asked for an event at the value, and presumably waited for it."""


class FenceCall(NamedTuple):
    act: Act
    fence: int
    value: int
    queue: int
    row: int
    place: Place


class Fences:
    def __init__(self, out: Transcript) -> None:
        self.values: defaultdict[int, int] = defaultdict(int)
        """Each fence's first value, until `settle`."""
        self.open_to_others: set[int] = set()
        """Fences that can be signalled without the capture showing it."""
        self.inferred_signals = 0
        self.inferred_waits = 0
        self.unprovable: list[int] = []
        """Rows that saw a value which the fence, run ahead, has already gone back from."""
        self._out = out
        self._calls: list[FenceCall] = []
        self._signals: dict[tuple[int, int], list[int]] = {}
        """By fence and value, their places in `_calls`."""
        self._hoisted: set[int] = set()
        self._peaks: defaultdict[int, int] = defaultdict(int)
        self._backlogs: defaultdict[int, deque[FenceCall]] = defaultdict(deque)
        self._blocked: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """Per fence, a heap of the value that each queue waits for, and that queue."""
        self._queued: defaultdict[int, dict[int, FenceCall]] = defaultdict(dict)
        self._highest: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """Per fence, a heap of the negated value and the row of its queued signals. It may keep those that ran."""
        self._trail: dict[int, None] = {}
        """The queues that hold up the value being accounted for, each held by the next."""
        self._expected: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def note(self, act: Act, fence: int, value: int, queue: int, row: int, place: Place) -> None:
        if act is Act.SIGNAL:
            self._signals.setdefault((fence, value), []).append(len(self._calls))
        self._calls.append(FenceCall(act, fence, value, queue, row, place))

    def submit(self, name: str, queue: int, fence: int, value: int, place: Place) -> None:
        """Add a queue's `Signal` or `Wait`."""
        form, act = (v.QueueSignal, Act.SIGNAL) if name == "Signal" else (v.QueueWait, Act.QUEUE_WAIT)
        self.note(act, fence, value, queue, self._out.add(form(fence, value), queue, place), place)

    def settle(self, *, finished: bool) -> None:
        """Add and move rows. `finished` says that all the work is known to have run."""
        self._recorded = len(self._out.builder)
        self._peaks.update(self.values)
        for index, call in enumerate(self._calls):
            if call.act is Act.SEEN:
                self._account_for(index)
            elif call.act is Act.EXPECTED:
                heapq.heappush(self._expected[call.fence], (call.value, index))
                self._set(call.fence, self.values[call.fence], call.row + 1)
            elif index not in self._hoisted:
                outside = call.fence in self.open_to_others and (call.fence, call.value) not in self._signals
                if outside and self.values[call.fence] < call.value and self._queued_signal(call) is None:
                    self._assume_signal(call, call)
                self._issue(call, call.row + 1)
        if not finished:
            self._wait_at_end()
            return
        for backlog in list(self._backlogs.values()):
            while backlog:
                self._assume_signal(backlog[0], backlog[0])

    def _issue(self, call: FenceCall, before: int) -> None:
        if call.queue == NONE:
            self._set(call.fence, call.value, before)
            return
        self._backlogs[call.queue].append(call)
        if call.act is Act.SIGNAL:
            self._queued[call.fence][call.row] = call
            heapq.heappush(self._highest[call.fence], (-call.value, call.row))
        self._run({call.queue}, before)

    def _set(self, fence: int, value: int, before: int) -> None:
        self._run(self._reach(fence, value, before), before)

    def _reach(self, fence: int, value: int, before: int) -> set[int]:
        """Give the fence a value, and return the queues that may now go on."""
        self.values[fence] = value
        self._peaks[fence] = max(self._peaks[fence], value)
        expected = self._expected[fence]
        while expected and expected[0][0] <= value:
            self._assume_wait(self._calls[heapq.heappop(expected)[1]], before)
        blocked, freed = self._blocked[fence], set[int]()
        while blocked and blocked[0][0] <= value:
            freed.add(heapq.heappop(blocked)[1])
        return freed

    def _run(self, queues: set[int], before: int) -> None:
        while queues:
            backlog = self._backlogs[queue := queues.pop()]
            while queue in self._trail:
                self._trail.popitem()
            while backlog:
                call = backlog[0]
                if call.act is Act.SIGNAL:
                    del self._queued[call.fence][call.row]
                    queues |= self._reach(call.fence, call.value, before)
                elif self.values[call.fence] < call.value:
                    heapq.heappush(self._blocked[call.fence], (call.value, queue))
                    break
                backlog.popleft()

    def _account_for(self, index: int) -> None:
        """Make sure that the fence can have the value that a thread saw."""
        seen = self._calls[index]
        peak = self._peaks[seen.fence]
        self._peaks[seen.fence] = self.values[seen.fence]
        while self._peaks[seen.fence] < seen.value:
            cause = self._first_cause(seen)
            if self._hoist_signal(cause, index):
                self._trail.clear()  # There may now be another way.
                continue
            if cause is seen and peak >= seen.value:
                break
            self._assume_signal(cause, seen)
        self._trail.clear()
        self._peaks[seen.fence] = max(peak, self._peaks[seen.fence])
        if self.values[seen.fence] < seen.value:
            self.unprovable.append(seen.row)

    def _first_cause(self, wait: FenceCall) -> FenceCall:
        """The wait, maybe this one, that holds this one up and that no call so far signals."""
        if self._trail:
            wait = self._backlogs[next(reversed(self._trail))][0]
        while (signal := self._queued_signal(wait)) and signal.queue not in self._trail:
            self._trail[signal.queue] = None
            wait = self._backlogs[signal.queue][0]
        return wait

    def _queued_signal(self, wait: FenceCall) -> FenceCall | None:
        queued, highest = self._queued[wait.fence], self._highest[wait.fence]
        while highest and highest[0][1] not in queued:
            heapq.heappop(highest)
        if not highest or -highest[0][0] < wait.value:
            return None
        return next(call for call in reversed(queued.values()) if call.value >= wait.value)

    def _hoist_signal(self, wait: FenceCall, index: int) -> bool:
        """Calls are written when they return, so another thread can see a signal's effect before the signal."""
        seen = self._calls[index]
        exact = self._signals.get((wait.fence, wait.value), [])
        at = bisect_right(exact, index)
        for later in (*range(index + 1, min(index + _LOOK_AHEAD, len(self._calls))), *exact[at : at + 1]):
            call = self._calls[later]
            satisfies = call.act is Act.SIGNAL and call.fence == wait.fence and call.value >= wait.value
            if satisfies and later not in self._hoisted and self._before_on_thread[call.row] < seen.row:
                self._hoisted.add(later)
                self._out.move(call.row, seen.row)
                self._issue(call, seen.row)
                return True
        return False

    def _wait_at_end(self) -> None:
        """A capture whose last act is to expect a value that never comes is of a program that hung there."""
        last = self._calls[-1] if self._calls else None
        unmet = last and last.act is Act.EXPECTED and self._peaks[last.fence] < last.value
        if last and unmet and last.fence not in self.open_to_others and last.row + 1 == self._recorded:
            self._assume_wait(last, self._recorded)

    def _assume_signal(self, wait: FenceCall, ahead_of: FenceCall) -> None:
        self.inferred_signals += 1
        self._out.move(self._out.add(v.FenceSignal(wait.value), wait.fence, ahead_of.place, INFERRED), ahead_of.row)
        self._set(wait.fence, wait.value, ahead_of.row)

    def _assume_wait(self, call: FenceCall, before: int) -> None:
        self.inferred_waits += 1
        self._out.move(self._out.add(v.WaitForValue(call.value), call.fence, call.place, INFERRED), before)

    @cached_property
    def _before_on_thread(self) -> Ints:
        """Per row, its thread's row before it, or NONE."""
        return previous_alike(self._out.so_far().thread)
