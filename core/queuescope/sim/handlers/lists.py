"""Direct3D 12 lists, bundles and allocators."""

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Trait
from queuescope.calls.form import Form
from queuescope.capture.enums import Status
from queuescope.columns import NONE
from queuescope.sim import hooks
from queuescope.sim.checks import Stop, Then
from queuescope.sim.handlers.registry import handles
from queuescope.sim.objects import CommandList, Moment, Recording, Thread
from queuescope.sim.world import World


def start(w: World, made: CommandList, allocator_id: int, initial_state: int, thread: Thread) -> None:
    allocator = None if allocator_id == NONE else w.allocators[allocator_id]
    if stop := w.judge(hooks.START, w, thread, made, allocator):
        w.reject(stop.result)
        w.make_void(made.id)
        return
    recording = _replace(w, made, w.now)
    recording.initial_state = initial_state
    if allocator:
        recording.allocator, recording.resets = allocator, allocator.resets
        allocator.open = recording if recording.open else None
    w.void.discard(made.id)


def abandon(made: CommandList) -> None:
    """The list lets go of its recording, which lives on in whatever already calls or runs it."""
    if recording := made.recording:
        for bundle in recording.bundles:
            bundle.callers.pop(recording, None)
        if recording.allocator and recording.allocator.open is recording:
            recording.allocator.open = None
        if recording.latest:
            recording.forms.clear()


def to_execute(w: World, made: CommandList) -> Recording:
    """The recording that a submission or `ExecuteBundle` runs. In a partial log it may be one that is not shown."""
    recording = made.recording
    if recording is None or (w.facts.no_list_resets and recording.latest and not recording.open):
        recording = _replace(w, made, NONE)
        recording.open = False
    return recording


def to_record(w: World, made: CommandList) -> Recording:
    """The recording that a command or `Close` goes to, which a partial log may have started unseen."""
    recording, facts = made.recording, w.facts
    if recording is None:
        return _replace(w, made, NONE)
    ended = bool(recording.latest) if facts.no_closes else facts.no_list_resets and not recording.open
    return _replace(w, made, NONE) if ended else recording


@handles(v.ResetAllocator)
def reset_allocator(w: World, form: v.ResetAllocator, on: int, thread: Thread) -> None:
    allocator = w.allocators[on]
    if stop := w.judge(hooks.RESET_ALLOCATOR, w, thread, allocator):
        w.reject(stop.result)
        return
    allocator.resets += 1
    allocator.last_reset, allocator.finished = w.now, 0
    allocator.submitted.clear()
    while allocator.bundles:
        w.recheck(allocator.bundles.pop())


@handles(v.ResetList)
def reset_list(w: World, form: v.ResetList, on: int, thread: Thread) -> None:
    made = w.lists[on]
    if stop := w.judge(hooks.RESET_LIST, w, made):
        w.reject(stop.result)
        if stop.then is Then.VOID:
            w.make_void(on)
    else:
        start(w, made, form.allocator, form.initial_state, thread)


@handles(v.Close, v.CloseBundleX)
def close(w: World, form: v.Close | v.CloseBundleX, on: int, thread: Thread) -> None:
    made = w.lists[on]
    recording = to_record(w, made)
    if recording.failed != NONE:
        w.reject(recording.error, Status.RAN if recording.open else Status.DROPPED)
    elif stop := w.judge(hooks.CLOSE, w, made):
        w.reject(stop.result)
    elif isinstance(form, v.CloseBundleX):
        recording.used = True
        w.cpu_accesses.append((w.now, thread, w.stamp(thread)))
    if not recording.open:
        return
    recording.open, recording.closed = False, w.now
    w.recheck(on)
    if recording.allocator and recording.allocator.open is recording:
        recording.allocator.open = None
    if execution := recording.pending:
        assert execution.hold
        recording.pending = None
        recording.clock = w.clocks.join(recording.clock, w.stamp(thread))
        del execution.op.queue.pending[execution.owner][execution], w.pending[execution]
        w.end_wait(execution.hold, releaser=w.now)


def fail_to_close(w: World, made: CommandList, form: Form, fail: int) -> None:
    """A real program learns of a failure only from `Close`, so a log may put it there."""
    recording = to_record(w, made)
    if recording.open and recording.failed == NONE and (stop := w.judge(hooks.COMMAND, w, made, form, fail)):
        _poison(w, made, recording, stop)


def command(w: World, made: CommandList, form_id: int, fail: int, thread: Thread) -> None:
    """Record one command, with every check."""
    recording = to_record(w, made)
    if recording.open or w.facts.no_closes:
        w.recorded.append((w.now, recording.id))
    if w.now in w.outcomes:
        return
    if recording.failed != NONE:
        w.reject()
    elif stop := w.judge(hooks.RECORD, w, made) or w.judge(hooks.COMMAND, w, made, w.forms[form_id], fail):
        w.reject()
        if stop.then is Then.POISONED:
            _poison(w, made, recording, stop)
    else:
        _index(w, form_id)
        _take(w, recording, {form_id}, thread)


def commands(w: World, made: CommandList, forms: set[int], thread: Thread) -> Recording | None:
    """Record many commands at once, if none of them can break a rule."""
    recording = to_record(w, made)
    if recording.failed != NONE:
        return None
    if (w.suspended or not recording.open) and w.judge.objects(hooks.RECORD, w, made):
        return None
    if not forms <= made.cleared and not all(_clear(w, made, form) for form in forms - made.cleared):
        return None
    _take(w, recording, forms, thread)
    return recording


def _clear(w: World, made: CommandList, form_id: int) -> bool:
    form = w.forms[form_id]
    if any(obj in w.dead or obj in w.void for obj in _index(w, form_id)):
        return False
    if is_xbox_call(form) and w.judge.objects(hooks.XBOX_CALL, form):
        return False
    if w.judge.objects(hooks.COMMAND, w, made, form, 0):
        return False
    made.cleared.add(form_id)
    return True


def is_xbox_call(form: Form) -> bool:
    return Trait.XBOX in form.TRAITS


def _index(w: World, form_id: int) -> list[int]:
    if isinstance(w.forms[form_id], v.ExecuteBundle):
        w.noted_forms.add(form_id)
    return w.named[form_id]


def _take(w: World, recording: Recording, forms: set[int], thread: Thread) -> None:
    recording.forms |= forms
    for form_id in forms & w.noted_forms:
        bundle = to_execute(w, w.lists[w.named[form_id][0]])
        bundle.used, recording.height = True, 1
        recording.clock = w.clocks.join(recording.clock, bundle.clock)
        if bundle.allocator:
            bundle.allocator.bundles.add(bundle.list)
        recording.bundles[bundle] = None
        if not recording.latest:
            bundle.callers[recording] = None
        elif recording.pending and bundle.allocator:
            bundle.allocator.latest.note(recording.pending.op.queue.axis, recording.pending)
    if recording.pending or w.free:
        recording.clock = w.clocks.join(recording.clock, w.stamp(thread))
    if (execution := recording.pending) and execution.begun:
        assert isinstance(execution.resumed, list)
        execution.resumed.append(Moment(w.now, w.seq, w.clocks.join(execution.begun.clock, recording.clock)))


def _poison(w: World, made: CommandList, recording: Recording, stop: Stop) -> None:
    recording.failed, recording.error = w.now, stop.result
    w.recheck(made.id)
    if recording.pending:
        w.judge(hooks.PENDING_FAILURE, recording, w.judge.reports.pop())


def _replace(w: World, made: CommandList, opened: int) -> Recording:
    abandon(made)
    w.recheck(made.id)
    recording = made.recording = w.new_recording(made.id, opened)
    recording.open = not w.facts.no_closes
    return recording
