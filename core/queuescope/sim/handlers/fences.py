"""Signals, waits for a fence value, and fence events."""

from functools import partial
from heapq import heappop, heappush

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import HResult
from queuescope.capture.enums import Status, WaitKind
from queuescope.columns import NONE
from queuescope.sim import hooks
from queuescope.sim.clocks import Clock, axes_ahead
from queuescope.sim.handlers.registry import handles
from queuescope.sim.objects import Event, Place, Signal, Thread, Wait
from queuescope.sim.registrations import Registration
from queuescope.sim.signals import Fence
from queuescope.sim.world import World

_DEVICE_REMOVED = 2**64 - 1
"""What `GetCompletedValue` returns once the device is lost."""


def signal(w: World, fence_id: int, made: Signal) -> None:
    fence = w.fences[fence_id]
    w.judge(hooks.SIGNAL, fence, made)
    was_orderly = fence.orderly
    fence.add(made, w.clocks)
    if was_orderly and not fence.orderly:
        w.disorderly_fences.append(fence_id)
    events: dict[Event, None] = {}
    while fence.waiting and fence.waiting[0][0] <= made.value:
        value, _, waiting = heappop(fence.waiting)
        if isinstance(waiting, Event):
            waiting.untaken.fire(Registration(fence_id, value))
            events[waiting] = None
        elif waiting.ended_at == NONE:
            w.end_wait(waiting, *_proof(w, fence, waiting.value, waiting))
    for event in events:
        _wake(w, event)


def wait_for(w: World, wait: Wait) -> None:
    fence = w.fences[wait.cause]
    wait.fence = fence.id
    w.begin_wait(wait)
    if fence.value >= wait.value:
        w.end_wait(wait, *_proof(w, fence, wait.value, wait))
    elif w.passes_unmet(wait, fence.id, wait.value):
        let_through(w, wait)
    else:
        heappush(fence.waiting, (wait.value, w.seq, wait))


def let_through(w: World, wait: Wait) -> None:
    """End a wait that nothing in a partial log meets. It proves as much as its fence's latest signal."""
    latest = w.fences[wait.fence].latest if wait.fence != NONE else None
    w.end_wait(wait, latest.clock if latest else 0, latest.place if latest else NONE)


def give_up(w: World) -> bool:
    """End a wait on an event that no fence was ever to set, or else the one with the shortest timeout, if any."""
    while w.impatient:
        timeout, call, wait = heappop(w.impatient)
        event = w.events[wait.cause]
        if wait.ended_at == NONE and (timeout != NONE or not event.ever_registered):
            event.waiters.remove(wait)
            if timeout != NONE:
                w.outcomes[call], wait.timed_out = (Status.RAN, HResult.WAIT_TIMEOUT), True
                w.judge(hooks.TIME_OUT, wait)
            w.end_wait(wait)
            return True
    return False


@handles(v.FenceSignal)
def signal_from_cpu(w: World, form: v.FenceSignal, on: int, thread: Thread) -> None:
    signal(w, on, Signal(w.now, form.value, thread.strand.axis, w.seq, w.stamp(thread), w.seq))


@handles(v.WaitForValue)
def wait_for_value(w: World, form: v.WaitForValue | v.SetEventOnCompletion, on: int, thread: Thread) -> None:
    w.judge(hooks.AWAIT_VALUE, form, on, form.value)
    wait_for(w, Wait(WaitKind.FENCE, w.now, thread, on, form.value))


@handles(v.GetCompletedValue)
def poll(w: World, form: v.GetCompletedValue, on: int, thread: Thread) -> None:
    if form.result is not None and (form.result != _DEVICE_REMOVED or w.fences[on].value == form.result):
        wait_for(w, Wait(WaitKind.FENCE, w.now, thread, on, form.result))


@handles(v.SetEventOnCompletion)
def register(w: World, form: v.SetEventOnCompletion, on: int, thread: Thread) -> None:
    if form.event == NONE:
        wait_for_value(w, form, on, thread)
        return
    w.judge(hooks.AWAIT_VALUE, form, on, form.value)
    event, fence = w.events[form.event], w.fences[on]
    event.registered[thread], event.ever_registered = (w.now, w.stamp(thread)), True
    if event.untaken.add(registration := Registration(on, form.value), thread.id):
        if fence.value >= form.value:
            event.untaken.fire(registration)
        else:
            heappush(fence.waiting, (form.value, w.seq, event))
            if w.settings.partial and w.facts.has_signaller(on, form.value, NONE, NONE):
                event.untaken.expect(registration, *w.facts.sole_signal(on, form.value))
    _wake(w, event)


@handles(v.WaitForSingleObject)
def wait_for_event(w: World, form: v.WaitForSingleObject, on: int, thread: Thread) -> None:
    if form.timed_out:
        w.reject(HResult.WAIT_TIMEOUT, Status.RAN)
    if form.timed_out or not w.facts.is_registered(form.event):
        return
    event = w.events[form.event]
    wait = w.begin_wait(Wait(WaitKind.EVENT, w.now, thread, event.id, timeout_ms=form.timeout_ms))
    if thread in event.registered:
        w.judge(hooks.AWAIT_EVENT, thread, event)
        _, known = event.registered.pop(thread)
        event.waited.pop(thread, None)
        while event.waited and next(iter(event.waited.values())).precedes(known):
            event.waited.popitem(last=False)
        event.waited[thread] = wait
    event.waiters.append(wait)
    _wake(w, event)
    if thread.blocked:
        _wait_unmet(w, event, wait, thread)
    if thread.blocked and not event.ever_registered and not w.facts.whole:
        heappush(w.impatient, (NONE, w.now, wait))
    if thread.blocked and wait.timeout_ms != NONE:
        heappush(w.impatient, (wait.timeout_ms, w.now, wait))


@handles(v.ResetEvent)
def reset_event(w: World, form: v.ResetEvent, on: int, thread: Thread) -> None:
    w.events[form.event].untaken.forget_fired()


def _wait_unmet(w: World, event: Event, wait: Wait, thread: Thread) -> None:
    unfired = event.untaken.unfired
    first = next(iter(unfired), (event.id, 0))
    if unfired:
        wait.fence, wait.value = first
    if w.passes_unmet(wait, *first) and not event.untaken.may_fire_for(thread.id, w.now):
        if unfired:
            unfired.popitem(last=False)
        event.waiters.remove(wait)
        let_through(w, wait)


def _wake(w: World, event: Event) -> None:
    """Let each waiter take the oldest fired registration that can wake it. It proves what all such would."""
    for wait in list(event.waiters) if event.untaken.any_fired else ():
        assert isinstance(wait.waiter, Thread)
        found = event.untaken.take(wait.waiter.id, partial(_rank, w), w.disorderly_fences)
        if found is None:
            continue
        taken, lowest = found
        proved, releaser = _proof(w, w.fences[taken.fence], taken.value, wait)
        for fence, value in lowest:
            if next(axes_ahead(proved, w.stamp(wait.waiter)), None) is None:
                break  # It is down to what the thread knows anyway.
            proved = w.clocks.meet(proved, _proof(w, w.fences[fence], value, wait)[0])
        event.waiters.remove(wait)
        wait.fence, wait.value = taken.fence, taken.value
        w.end_wait(wait, proved, releaser)
        if not event.untaken.any_fired:
            return


def _rank(w: World, registration: Registration) -> tuple[int, int]:
    """By the queue or thread that signalled where that is enough, since there may be a fence for every upload."""
    fence = w.fences[registration.fence]
    if not fence.orderly:
        return NONE - 1 - fence.id, registration.value
    first = fence.proof(registration.value, 0, w.clocks)[1]
    return (first.axis, first.tick) if first else (NONE, 0)


def _proof(w: World, fence: Fence, value: int, wait: Wait) -> tuple[Clock, Place]:
    known: Clock = 0
    if fence.rewound:
        known = w.stamp(wait.waiter) if isinstance(wait.waiter, Thread) else wait.waiter.clock
    proved, first = fence.proof(value, known, w.clocks)
    return proved, first.place if first else NONE
