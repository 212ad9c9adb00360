"""What a strategy is given, and what it gives back."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from queuescope.analysis.editing import Patch, after, before
from queuescope.analysis.evidence import issuers, occurrences_of
from queuescope.analysis.lookup import SIGNALS, Lookup
from queuescope.arrays import changes, groups, stretches
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, Trait
from queuescope.calls.form import Form
from queuescope.capture.model import Capture
from queuescope.columns import NONE


class Proposal(NamedTuple):
    title: str
    patch: Patch
    fallback: bool = False
    """It guesses more at what was meant, so it is chosen only if no other does as well."""
    adds_unsaid: bool = False
    """The calls that it adds are ones which the program has, but never reached. Nobody has to write them."""


class Case(Lookup):
    """One finding of one run, or several of one rule."""

    def __init__(self, capture: Capture, findings: Sequence[int]) -> None:
        super().__init__(capture.calls)
        self.capture = capture
        self.rule = capture.findings[findings[0]].rule
        self.occurrences = [each for finding in findings for each in occurrences_of(capture, finding)]
        self._indexed: set[type[Form]] = set()
        self._alike: dict[tuple[object, ...], list[int]] = {}

    def patch(self) -> Patch:
        return Patch(self.calls)

    def issuer(self, event: int) -> int:
        """The call itself, or the one that queued this GPU work."""
        return issuers(self.capture, event)[-1]

    def queue(self, event: int) -> int:
        """The queue that runs it, or NONE for a call."""
        lane = self.capture.lane_of(event)
        return NONE if lane == NONE else self.capture.lanes[lane].queue

    def order(self, call: int) -> int:
        return int(self.capture.cpu.order[call])

    def list_of(self, event: int) -> int:
        """The list that this node executes, or that this call creates or is made on."""
        if (node := self.capture.node_of(event)) != NONE:
            return int(self.capture.recordings.list[self.capture.nodes.recording[node]])
        return getattr(self.calls.form(event), "name", self.on(event))

    def recorded(self, made: int, first: int, stop: int) -> list[int]:
        """The commands that a list is given between these calls."""
        calls = self.between(first, stop, made)
        return [call for call in calls if self.on(call) == made and self.calls.form(call).traits & Trait.COMMAND]

    def create(self, patch: Patch, beside: int, form: Form) -> None:
        """Adds a creation where the program sets things up: after that of the object `beside`, or at the start."""
        creator = NONE if beside == NONE else int(self.creators[beside])
        patch.add(before(0) if creator == NONE else after(creator), form)

    def thread_calls(self, thread: int) -> list[int]:
        return self._by_thread.get(thread, [])

    def alike(self, call: int) -> list[int]:
        """This call, and the later ones of its thread that differ only in a value."""

        def key(call: int) -> tuple[object, ...]:
            form = self.calls.form(call)
            return type(form), self.thread(call), self.on(call), *form.named()

        if (declared := type(self.calls.form(call))) not in self._indexed:
            self._indexed.add(declared)
            for each in self.calls.where(declared).tolist():
                self._alike.setdefault(key(each), []).append(each)
        calls = self._alike[key(call)]
        return calls[bisect_left(calls, call) :]

    @cached_property
    def signalled(self) -> set[tuple[int, int]]:
        """Each fence with each value that a call signals."""
        return {(self.fence(call), self.value(call)) for call in self.calls.where(*SIGNALS).tolist()}

    @cached_property
    def queue_turns(self) -> list[int]:
        """The submissions that go to another queue than the one before."""
        calls = self.calls.where(v.ExecuteCommandLists)
        return list(calls[changes(self.calls.rows.on[calls])].tolist())

    def neighbour(self, call: int, step: int) -> int:
        """The call that its thread makes that many calls later, or NONE."""
        own = self.thread_calls(self.thread(call))
        at = bisect_left(own, call) + step
        return own[at] if 0 <= at < len(own) else NONE

    def last_elsewhere(self, call: int, thread: int) -> int:
        """The last call before this one that is not that thread's, or NONE."""
        if not call or self.thread(call - 1) != thread:
            return call - 1
        return self._turns[bisect_left(self._turns, call) - 1] - 1

    @cached_property
    def _turns(self) -> list[int]:
        """The calls at which the input goes over to another thread."""
        return list(stretches(self.calls.rows.thread)[0].tolist())

    @cached_property
    def _by_thread(self) -> dict[int, list[int]]:
        return {thread: calls.tolist() for thread, calls in groups(self.calls.rows.thread)}


class Handshakes:
    """Orders calls of two threads: one notifies after its call, and the other waits for that before its own."""

    def __init__(self, case: Case, patch: Patch) -> None:
        self._case, self._patch = case, patch
        self._latest: dict[tuple[int, int], int] = {}

    def order(self, first: int, then: int) -> None:
        case = self._case
        threads = case.thread(first), case.thread(then)
        if threads[0] != threads[1] and first > self._latest.get(threads, NONE):
            self._latest[threads] = first
            if (late := self._late_wait(first, then)) != NONE:
                self._patch.move([late], before(then))
                return
            event = self._patch.new_object(Kind.EVENT, "_to_".join(case.calls.threads[each] for each in threads))
            self._patch.add(after(first), v.Notify(event=event))
            self._patch.add(before(then), v.WaitFor(event=event))

    def _late_wait(self, first: int, then: int) -> int:
        """The program's own `WaitFor`, if it has the handshake but waits only after `then`."""
        case, notify = self._case, self._case.neighbour(first, 1)
        if notify == NONE or not isinstance(form := case.calls.form(notify), v.Notify):
            return NONE
        turn = bisect_left(case.about(form.event, v.Notify), notify)
        waits = case.about(form.event, v.WaitFor)[turn : turn + 1]
        return next((wait for wait in waits if wait > then and case.thread(wait) == case.thread(then)), NONE)


Strategy = Callable[[Case], Iterator[Proposal]]
STRATEGIES: dict[str, list[Strategy]] = {}


def repairs(*rules: str) -> Callable[[Strategy], Strategy]:
    """Registers a strategy. Each of its proposals covers all the occurrences, and need not be right."""

    def register(strategy: Strategy) -> Strategy:
        for rule in rules:
            STRATEGIES.setdefault(rule, []).append(strategy)
        return strategy

    return register
