"""For waits that never end.

A run stops at its first deadlock, so it shows only one occurrence of a mistake that every frame makes. Each strategy
therefore also treats the later calls that look like the stuck one.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from queuescope.analysis.editing import Patch, after, before
from queuescope.analysis.evidence import STUCK
from queuescope.analysis.fix.case import Case, Proposal
from queuescope.analysis.fix.strategies.hangs import Hang, Stuck, mends
from queuescope.analysis.fix.strategies.open_lists import closing
from queuescope.analysis.lookup import SIGNALS
from queuescope.arrays import groups, longs
from queuescope.calls import vocabulary as v
from queuescope.capture.enums import WaitKind
from queuescope.columns import NONE

_MOST_SIGNALLERS = 3
_RECENT = 1000


@mends(*STUCK)
def close_what_holds_the_queue(case: Case, hang: Hang) -> Iterator[Proposal]:
    stuck = hang.stuck
    for held in (wait for wait in stuck if wait.kind is WaitKind.OPEN_LIST):
        for blocked in (wait for wait in stuck if wait.lane < len(case.calls.threads)):
            calls = [call for call in case.alike(blocked.call) if _is_open(case, held.cause, call)]
            needs = [(_first_use_of_queue(case, held.cause, call), held.cause) for call in calls]
            yield from closing(case, needs, hang.patch)
        if held.releaser == NONE:
            patch = hang.patch()
            patch.add(after(case.about(held.cause)[-1]), v.Close(), held.cause)
            yield Proposal("close the list", patch)


@mends(*STUCK)
def add_the_signal(case: Case, hang: Hang) -> Iterator[Proposal]:
    fenced = [wait for wait in hang.stuck if wait.kind is WaitKind.FENCE]
    for wait, queue in [(each, queue) for each in fenced for queue in _signallers(case, each)]:
        patch = hang.patch()
        values = set[int]()
        for call, value in _unmet(case, wait):
            if call == wait.call or (value not in values and (wait.cause, value) not in case.signalled):
                values.add(value)
                patch.add(before(call), v.QueueSignal(fence=wait.cause, value=value), queue)
        # If the program has such a signal, it is only in the wrong place.
        yield Proposal("signal the value that is waited for", patch, fallback=wait.releaser != NONE)


@mends(*STUCK)
def wait_after_signalling(case: Case, hang: Hang) -> Iterator[Proposal]:
    """A wait holds up a signal that it needs, itself or through others. So let that signal go first."""
    stuck = hang.stuck
    for wait in (each for each in stuck if each.kind is WaitKind.FENCE):
        for releaser in dict.fromkeys(each.releaser for each in stuck if each.releaser != NONE):
            signal = case.capture.call_of(releaser)
            if case.capture.lane_of(releaser) != wait.lane or signal < wait.call:
                continue
            patch, gap = hang.patch(), case.value(signal) - case.value(wait.call)
            signals = iter(case.alike(signal))
            for call in case.alike(wait.call):
                while signal != NONE and signal < call:
                    signal = next(signals, NONE)
                if signal != NONE and case.value(signal) - case.value(call) == gap:
                    patch.move([call], after(signal))
            yield Proposal("wait only after the signal", patch)


@mends("deadlock")
def add_the_notify(case: Case, hang: Hang) -> Iterator[Proposal]:
    """It goes after the other thread's last line before the wait, which is when the wait is known to have ended."""
    stuck = hang.stuck
    if case.calls.origin.format == "scenario" and sum(each.lane < len(case.calls.threads) for each in stuck) > 1:
        return  # The `Notify` may be among the calls that another blocked thread never came to make.
    for wait in (each for each in stuck if each.kind is WaitKind.EVENT and each.releaser == NONE):
        patch, unanswered = hang.patch(), 0
        notifiers = {case.thread(call) for call in case.about(wait.cause, v.Notify)}
        for call in case.about(wait.cause, v.Notify, v.WaitFor):
            unanswered += 1 if isinstance(case.calls.form(call), v.WaitFor) else -1
            lines = [own[at - 1] for own in map(case.thread_calls, notifiers) if (at := bisect_left(own, call))]
            if not notifiers and (line := case.last_elsewhere(call, wait.lane)) != NONE:
                lines = [line]
            if unanswered > 0 and lines:
                patch.add(after(max(lines)), v.Notify(event=wait.cause))
                unanswered -= 1
        yield Proposal("wake the waiting thread", patch, fallback=True)


@mends("deadlock")
def notify_before_waiting(case: Case, hang: Hang) -> Iterator[Proposal]:
    """The other thread's `WaitFor` guards its work, so that stays where it is."""
    stuck = hang.stuck
    for wait in (each for each in stuck if each.lane < len(case.calls.threads)):
        for notify in (each.releaser for each in stuck if each.kind is WaitKind.EVENT and each.releaser != NONE):
            if case.calls.origin.format == "scenario" and case.neighbour(notify, 1) == NONE:
                continue  # It stands for the thread's return.
            if case.thread(notify) == wait.lane and isinstance(case.calls.form(notify), v.Notify):
                patch, notifies = hang.patch(), case.alike(notify)
                for call, late in zip(case.alike(wait.call), notifies, strict=False):
                    patch.move([late] if late > call else [], before(call))
                yield Proposal("wake the other thread before waiting", patch)


@mends(*STUCK)
def wait_for_what_was_signalled(case: Case, hang: Hang) -> Iterator[Proposal]:
    for wait in hang.stuck:
        # What a poll saw is no argument, and so cannot be changed.
        if wait.kind is not WaitKind.FENCE or isinstance(case.calls.form(wait.call), v.GetCompletedValue):
            continue
        patch = hang.patch()
        for call, _ in _unmet(case, wait):
            signal = case.previous(call, wait.cause, *SIGNALS)
            value = getattr(case.creation(wait.cause), "initial", 0) if signal == NONE else case.value(signal)
            patch.change(call, replace(case.calls.form(call), value=value))
        # Signalling a wild value instead would make the fence useless for all that follow.
        later = case.next(wait.call, wait.cause, *SIGNALS)
        is_wild = wait.releaser == NONE and later != NONE
        yield Proposal(
            "wait for the value that was last signalled", patch, fallback=not (is_wild or _is_ahead(case, wait))
        )


@mends("deadlock")
def mend_the_locking(case: Case, hang: Hang) -> Iterator[Proposal]:
    for wait in (each for each in hang.stuck if each.kind is WaitKind.MUTEX):
        unlocking, ordering = hang.patch(), hang.patch()
        uses = longs(case.about(wait.cause, v.Lock, v.Unlock))
        for thread, rows in groups(case.calls.rows.thread[uses]):
            own = uses[rows].tolist()
            for call, then in pairwise([*own, NONE]):
                if isinstance(case.calls.form(call), v.Lock) and (then == NONE or case.calls.form(then).call == "Lock"):
                    place = after(case.thread_calls(thread)[-1]) if then == NONE else before(then)
                    unlocking.add(place, v.Unlock(mutex=wait.cause))
        yield Proposal("unlock the mutex", unlocking)
        for call in case.alike(wait.call):
            if (outer := _outer_lock(case, call)) != NONE:
                ordering.move([call], before(outer))
        is_cut_short = bool(ordering.edits) and case.calls.origin.format == "scenario"
        if is_cut_short:
            _unlock_after_the_hang(case, hang, ordering)
        yield Proposal("take the locks in the same order on every thread", ordering, adds_unsaid=is_cut_short)


def _outer_lock(case: Case, call: int) -> int:
    """Its thread's last `Lock` before it, unless an `Unlock` is later; or NONE."""
    while (call := case.neighbour(call, -1)) != NONE and not isinstance(form := case.calls.form(call), v.Unlock):
        if isinstance(form, v.Lock):
            return call
    return NONE


def _unlock_after_the_hang(case: Case, hang: Hang, patch: Patch) -> None:
    """A scenario's calls stop where it is blocked, before the ends of its `with` blocks."""
    for wait in (each for each in hang.stuck if each.kind is WaitKind.MUTEX):
        forms = map(case.calls.form, case.thread_calls(wait.lane))
        last = {form.mutex: form for form in forms if isinstance(form, v.Lock | v.Unlock)}
        for mutex in sorted(last):
            if isinstance(last[mutex], v.Lock):
                patch.add(after(wait.call), v.Unlock(mutex=mutex))


def _unmet(case: Case, wait: Stuck) -> list[tuple[int, int]]:
    """The stuck wait, and those like it that ask for more than was last signalled. Each with its value."""
    first = wait.call
    if isinstance(case.calls.form(first), v.WaitForSingleObject):
        first = case.previous(first, wait.cause, v.SetEventOnCompletion)
    if first == NONE:
        return []
    return [
        (call, case.value(call))
        for call in case.alike(first)
        if call == first
        or (signal := case.previous(call, wait.cause, *SIGNALS)) == NONE
        or case.value(signal) < case.value(call)
    ]


def _is_ahead(case: Case, wait: Stuck) -> bool:
    """Whether a thread waits for more than the signal that it has just queued, which covers all that it submitted."""
    last = case.previous(wait.call, wait.cause, v.QueueSignal, v.WaitForValue, v.WaitForSingleObject)
    if last == NONE or not isinstance(case.calls.form(last), v.QueueSignal) or case.thread(last) != wait.lane:
        return False
    return not case.between(last, wait.call, case.on(last), v.ExecuteCommandLists)


def _signallers(case: Case, wait: Stuck) -> list[int]:
    """The queue that signals this fence elsewhere, or else the last other queues to be given work."""
    if signals := case.about(wait.cause, v.QueueSignal):
        return [case.on(signals[0])]
    stop = bisect_left(case.queue_turns, wait.call)
    queues = dict.fromkeys(case.calls.rows.on[case.queue_turns[max(stop - _RECENT, 0) : stop][::-1]].tolist())
    return [queue for queue in queues if queue != case.on(wait.call)][:_MOST_SIGNALLERS]


def _is_open(case: Case, made: int, call: int) -> bool:
    bound = case.previous(call, made, v.CreateList, v.ResetList, v.Close)
    return bound == NONE or not isinstance(case.calls.form(bound), v.Close)


def _first_use_of_queue(case: Case, made: int, blocked: int) -> int:
    """The blocked thread's first call on the queue since the list was submitted, or else the blocking call."""
    submit = case.previous(blocked, made, v.ExecuteCommandLists)
    uses = [] if submit == NONE else case.between(submit + 1, blocked, case.on(submit))
    return next((call for call in uses if case.thread(call) == case.thread(blocked)), blocked)
