"""Fence values and fence events."""

from queuescope.calls.form import Form
from queuescope.columns import NONE
from queuescope.rules.registry import rule
from queuescope.sim import hooks
from queuescope.sim.checks import Verdict, Violation
from queuescope.sim.objects import Event, Op, Signal, Thread, Wait
from queuescope.sim.phrases import Phrases
from queuescope.sim.signals import Fence


def _signaller(say: Phrases, signal: Signal) -> str:
    return say.who(signal.place.queue) if isinstance(signal.place, Op) else say.thread(signal.place)


@rule("warning", hooks.SIGNAL, sources="ME")
def fence_not_advanced(fence: Fence, signal: Signal) -> Verdict:
    """A queue signals a value that the fence has already reached.

    Why it matters: A wait for a value that the fence has already reached returns at once, so it proves nothing about
    the new work.

    In the simulation: The fence takes the value, even if it is lower.

    Fix: Add one to the value before every signal, starting above the fence's initial value.

    Wrong:

        gfx.Signal(done, 1)
        submit(gfx, scene)
        gfx.Signal(done, 1)

    Right:

        gfx.Signal(done, 1)
        submit(gfx, scene)
        gfx.Signal(done, 2)
    """
    if not isinstance(signal.place, Op):
        return None
    last = fence.last_ordered_before(signal.clock)
    if signal.value > (last.value if last else fence.initial):
        return None

    def text(say: Phrases) -> str:
        had = f"was already set to {last.value} at {say.where(last.place)}" if last else f"starts at {fence.initial}"
        return (
            f"{_signaller(say, signal)} signals {say.name(fence.id)} = {signal.value}, but the fence {had}, so a wait "
            "for that value proves nothing about the work before this signal"
        )

    return Violation(
        text,
        fence.id,
        last.place if last else NONE,
        signal.place,
    )


@rule("warning", hooks.SIGNAL, sources="ME")
def fence_signal_race(fence: Fence, signal: Signal) -> Verdict:
    """Two signals on one fence can happen in either order.

    Why it matters: Either signal can land last, so the value can go backwards, and reaching the higher one says nothing
    about the work before the lower.

    In the simulation: The run goes on. A wait proves only what precedes every signal that could have met it.

    Fix: Give each queue its own fence.

    Wrong:

        gfx.Signal(done, 1)
        compute.Signal(done, 2)

    Right:

        gfx.Signal(done, 1)
        compute.Signal(device.CreateFence("computed"), 1)
    """
    if (other := fence.unordered_with(signal.clock)) is None:
        return None
    return Violation(
        lambda say: (
            f"{_signaller(say, signal)} signals {say.name(fence.id)} = {signal.value}, and nothing orders that "
            f"with the {other.value} from {_signaller(say, other)} at {say.where(other.place)}, so the value can go "
            "down and a wait can be met by the wrong signal"
        ),
        fence.id,
        other.place,
        signal.place,
    )


@rule("hint", hooks.AWAIT_VALUE, sources="BR", messages="FENCE_ZERO_WAIT")
def fence_wait_zero(form: Form, fence: int, value: int) -> Verdict:
    """A wait is for the value 0, which every fence has always reached.

    Why it matters: Every fence value is at least 0, so this waits for nothing. It is often a counter that was read
    before its first increment.

    In the simulation: The wait is met at once, and proves nothing.

    Fix: Count from 1, and skip the wait while nothing has been signalled.

    Wrong:

        submit(gfx, scene)
        done.WaitForValue(0)

    Right:

        submit(gfx, scene)
        gfx.Signal(done, 1)
        done.WaitForValue(1)
    """
    if value:
        return None
    return Violation(
        lambda say: f"{form.call} for {say.name(fence)} >= 0 is always met, so it waits for nothing", fence
    )


@rule("warning", hooks.AWAIT_EVENT, sources="BR")
def fence_event_shared(thread: Thread, event: Event) -> Verdict:
    """Two threads wait for fence values on one event at the same time.

    Why it matters: An auto-reset event wakes one waiter, whichever value set it. One thread can wake too early, while
    the other sleeps for ever.

    In the simulation: The run goes on. Each wait proves only what all the registrations that could have woken it prove.

    Fix: Give each thread its own event, or pass a null event to `SetEventOnCompletion`.

    Wrong:

        event = device.CreateEvent("event")
        def wait():
            done.SetEventOnCompletion(1, event)
            event.WaitForSingleObject()
        gfx.Signal(done, 1)
        device.CreateThread("loader", wait)
        wait()

    Right:

        def wait():
            done.SetEventOnCompletion(1, None)
        gfx.Signal(done, 1)
        device.CreateThread("loader", wait)
        wait()
    """
    _, known = event.registered[thread]
    for other, wait in event.waited.items():
        if other is not thread and not wait.precedes(known):
            return _shared(thread, event, wait)
    return None


def _shared(thread: Thread, event: Event, wait: Wait) -> Violation:
    return Violation(
        lambda say: (
            f"{say.who(thread)} and {say.who(wait.waiter)} (at {say.where(wait.place)}) both register and wait "
            f"on {say.thing(event.id)}; it resets when one wakes, so the other can wake early or never"
        ),
        event.id,
        wait.place,
    )


@rule("warning", hooks.TIME_OUT, sources="BR")
def wait_timed_out(wait: Wait) -> Verdict:
    """A wait with a timeout gives up, because nothing will ever wake it.

    Why it matters: The value can never arrive, so the timeout is hiding a hang. The code after it goes on as if the GPU
    had finished.

    In the simulation: The wait gives up once nothing else can advance. It returns `WAIT_TIMEOUT` and proves nothing.

    Fix: Wait for a value that has been signalled, and treat a timeout as a failure.

    Wrong:

        event = device.CreateEvent("event")
        gfx.Signal(done, 1)
        done.SetEventOnCompletion(2, event)
        event.WaitForSingleObject(timeout_ms=1000)

    Right:

        event = device.CreateEvent("event")
        gfx.Signal(done, 1)
        done.SetEventOnCompletion(1, event)
        assert event.WaitForSingleObject(timeout_ms=1000) == HResult.S_OK
    """
    return Violation(
        lambda say: (
            f"{say.who(wait.waiter)} gives up on {say.thing(wait.cause)} after {wait.timeout_ms:,} ms, since "
            "nothing can wake it, and goes on having proved nothing"
        ),
        wait.cause,
        at=wait.place,
    )
