"""Each fence's value, and what is about to change it or waits for it."""

from dataclasses import dataclass

import numpy as np

from queuescope.arrays import unique
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.debug.order import END, Moment, steps_of
from queuescope.debug.state.waiting import fence_waits_at

_PENDING_SHOWN = 4
_NEARBY = 1024
"""Of more fences than this, only those of so many signals before and after a moment compete for a place."""


@dataclass(frozen=True)
class FenceState:
    fence: int
    value: int
    event: int
    """The signal that set the value, or NONE for the initial one."""
    pending: tuple[int, ...]
    """The first few rows of `Signals` that have been called and have yet to happen."""
    pending_count: int
    waiters: tuple[int, ...]
    """Rows of `Waits`."""


@dataclass(frozen=True)
class _SignalSteps:
    """A key has the fence in its upper half, and one more than a step in its lower. Keys are sorted."""

    fences: Ints
    called: Ints
    """Per signal, the step of its call."""
    done_keys: Ints
    """Of the step by which it, and those before it, have happened."""
    called_keys: Ints
    """Of the first step at which it, or one after it, is called."""


def fences_at(capture: Capture, moment: Moment, most: int | None = None) -> list[FenceState]:
    """In the order of their creation. If there are too many, those awaited or signalled last are kept."""
    signals, waits = capture.signals, capture.waits
    steps = _signal_steps(capture)
    waiting = fence_waits_at(capture, moment)
    fences, causes = steps.fences, waits.cause[waiting]
    if most is not None and len(fences) > _NEARBY:
        done, signalled = _in_step_order(capture)
        at = int(done.searchsorted(np.int32(moment.step), "right"))
        fences = unique(np.concatenate((fences[:most], causes, signalled[max(at - _NEARBY, 0) : at + _NEARBY])))
    now = (fences << 32) + moment.step + 1
    latest, stop = steps.done_keys.searchsorted(now, "right") - 1, steps.called_keys.searchsorted(now, "right")
    busy = (stop > latest + 1) | np.isin(fences, causes)
    found = []
    for at in np.sort(np.lexsort(((fences << 32) - steps.done_keys[latest], ~busy))[:most]):
        fence, row = int(fences[at]), latest[at]
        pending = np.flatnonzero(steps.called[row + 1 : stop[at]] <= moment.step)
        waiters = tuple(waiting[causes == fence].tolist())
        event = NONE if signals.call[row] == NONE else int(signals.event[row])
        shown = tuple((row + 1 + pending[:_PENDING_SHOWN]).tolist())
        found.append(FenceState(fence, int(signals.value[row]), event, shown, len(pending), waiters))
    return found


def fence_value(capture: Capture, fence: int, moment: Moment) -> int:
    keys = _signal_steps(capture).done_keys
    return int(capture.signals.value[np.searchsorted(keys, (int(fence) << 32) + moment.step + 1, "right") - 1])


def fence_count(capture: Capture) -> int:
    return len(_signal_steps(capture).fences)


@per_capture
def _in_step_order(capture: Capture) -> tuple[Ints, Ints]:
    """The step and the fence of each signal that is not an initial value."""
    signals = capture.signals
    made = np.flatnonzero(signals.call != NONE)
    steps = np.minimum(steps_of(capture, signals.event[made]), END).astype(np.int32)
    order = np.argsort(steps, kind="stable")
    return steps[order], signals.fence[made[order]]


@per_capture
def _signal_steps(capture: Capture) -> _SignalSteps:
    signals = capture.signals
    initial, fences = signals.call == NONE, signals.fence.astype(np.int64)
    done, called = np.where(initial, NONE, steps_of(capture, signals.event)), steps_of(capture, signals.call)
    done_keys = np.maximum.accumulate((fences << 32) + done + 1)
    called_keys = np.minimum.accumulate(((fences << 32) + called + 1)[::-1])[::-1].copy()
    return _SignalSteps(fences[initial], called.astype(np.uint32), done_keys, called_keys)
