"""Queue calls, and the GPU working through them."""

from bisect import bisect_left
from heapq import nlargest

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind
from queuescope.calls.form import Form
from queuescope.capture.enums import NodeKind, WaitKind
from queuescope.columns import NONE
from queuescope.sim import hooks
from queuescope.sim.handlers import contexts, fences, lifetimes, lists
from queuescope.sim.handlers.registry import handles
from queuescope.sim.objects import Execution, Moment, Op, Queue, Signal, Thread, Touch, Wait
from queuescope.sim.world import World

_SUBMISSION, _SIGNAL, _WAIT, _PRESENT = NodeKind.SUBMISSION, NodeKind.SIGNAL, NodeKind.WAIT, NodeKind.PRESENT


def new_submission(w: World, form: v.ExecuteCommandLists, on: int) -> Op:
    """A submission that is shown as dropped unless it is then queued."""
    op = Op(_SUBMISSION, w.now, w.queues[on])
    op.queue.ops.append(op)
    executions = []
    for obj in form.lists:
        made = w.lists[obj]
        recording = None if obj in w.void else lists.to_execute(w, made)
        if recording:
            recording.used = True
        executions.append(Execution(op, made, recording))
    op.executions = tuple(executions)
    return op


@handles(v.ExecuteCommandLists)
def submit(w: World, form: v.ExecuteCommandLists, on: int, thread: Thread) -> None:
    op = new_submission(w, form, on)
    queue = op.queue
    for execution in op.executions if w.free else ():
        execution.list.submits.note(thread.strand.axis, Touch(w.now, thread, w.seq))
    if w.judge(hooks.SUBMIT, w, thread, op):
        w.reject()
        return
    streak = queue.streak
    queue.streak = thread, thread.waits, streak[2] + 1 if streak and streak[:2] == (thread, thread.waits) else 1
    if any(each.recording and each.recording.open for each in op.executions):
        queue.streak = None
    w.judge(hooks.QUEUE_CALL, w, thread, queue, form)
    for execution in op.executions:
        _put_in_flight(w, execution, thread)
    _enqueue(w, op, thread)


def _put_in_flight(w: World, execution: Execution, thread: Thread) -> None:
    recording, queue = execution.recording, execution.op.queue
    assert recording
    if allocator := recording.allocator:
        allocator.latest.note(queue.axis, execution)
        if not recording.latest:
            allocator.submitted.append(recording)
    recording.latest.note(queue.axis, execution)
    for bundle in recording.bundles:
        bundle.callers.pop(recording, None)
        if bundle.allocator:
            bundle.allocator.latest.note(queue.axis, execution)
    if recording.open and not recording.pending:
        recording.pending, execution.resumed = execution, []
        execution.hold = Wait(WaitKind.OPEN_LIST, execution, queue, recording.list)
        w.waits.append(execution.hold)
        execution.owner = w.facts.owner(execution.list, recording.since)
        queue.pending[execution.owner][execution] = w.pending[execution] = None


def other_call(w: World, form: Form, queue: Queue, thread: Thread) -> None:
    queue.streak = None
    w.judge(hooks.QUEUE_CALL, w, thread, queue, form)


@handles(v.QueueSignal, v.QueueWait)
def signal_or_wait(w: World, form: v.QueueSignal | v.QueueWait, on: int, thread: Thread) -> None:
    waits = isinstance(form, v.QueueWait)
    if waits:
        w.judge(hooks.AWAIT_VALUE, form, form.fence, form.value)
    _queue_op(
        w, form, Op(_WAIT if waits else _SIGNAL, w.now, w.queues[on], target=form.fence, value=form.value), thread
    )


@handles(v.Present)
def present(w: World, form: v.Present, on: int, thread: Thread) -> None:
    resource = form.resource
    if w.kinds[on] == Kind.SWAP_CHAIN:
        chain = w.chains[on]
        on, resource = chain.queue, chain.buffers[chain.index] if chain.buffers else resource
        lifetimes.make_current(w, chain, chain.index + 1)
    if on == NONE:
        w.presents.append(w.now)
    elif w.kinds[on] != Kind.QUEUE:
        contexts.present(w, form, on)
    else:
        op = Op(_PRESENT, w.now, w.queues[on], target=resource, value=len(w.presents))
        w.presents.append(op)
        w.presenting.setdefault(op.queue, []).append(op)
        _queue_op(w, form, op, thread)


@handles(v.Suspend, v.Resume)
def suspend_or_resume(w: World, form: v.Suspend | v.Resume, on: int, thread: Thread) -> None:
    queue = w.queues[on]
    other_call(w, form, queue, thread)
    if isinstance(form, v.Suspend):
        queue.suspended, w.suspended[queue] = w.now, None
    else:
        queue.suspended = NONE
        w.suspended.pop(queue, None)


@handles(v.SetFrameIntervalX)
def set_frame_interval(w: World, form: v.SetFrameIntervalX, on: int, thread: Thread) -> None:
    w.frame_interval = form.period


@handles(v.WaitFrameEventX)
def wait_for_frame(w: World, form: v.WaitFrameEventX, on: int, thread: Thread) -> None:
    if w.settings.xbox:
        due, (known, latest) = max(len(w.presents) - w.frame_interval, 0), w.frames_awaited.get(thread, (0, []))
        if 0 <= due - known < len(w.presenting):
            awaited = [*{op.queue: op for op in (*latest, *w.presents[known:due]) if isinstance(op, Op)}.values()]
        else:
            own = w.presenting.values()
            awaited = [ops[count - 1] for ops in own if (count := bisect_left(ops, due, key=lambda op: op.value))]
        w.frames_awaited[thread] = due, nlargest(1, awaited, key=lambda op: op.value)
        w.frame_waits.append((w.begin_wait(Wait(WaitKind.FRAME, w.now, thread, NONE)), awaited))
        _end_frame_waits(w)


def advance(w: World) -> None:
    """Take every queue as far as it can go."""
    while w.runnable:
        queue = w.runnable.popleft()
        w.stirred[queue] = None
        backlog = queue.backlog
        while backlog and not queue.held and _run(w, queue, op := backlog[0]):
            backlog.popleft()
            op.proof = queue.clock = w.clocks.advance(queue.clock, queue.axis, op.ticket)
            if op.kind is _SIGNAL:
                fences.signal(w, op.target, Signal(op, op.value, queue.axis, op.ticket, queue.clock, w.seq))
            elif op.kind is _PRESENT and w.frame_waits:
                _end_frame_waits(w)


def _run(w: World, queue: Queue, op: Op) -> bool:
    """Start or go on with the operation at the head of the queue. True once it is done."""
    w.seq += 1
    moment = None
    if op.begun is None:
        queue.clock = w.clocks.join(queue.clock, op.stamp)
        moment = op.begun = Moment(w.now, w.seq, queue.clock)
        if op.kind is _WAIT:
            fences.wait_for(w, Wait(WaitKind.FENCE, op, queue, op.target, op.value))
            return not queue.held
    while op.cursor < len(op.executions):
        execution = op.executions[op.cursor]
        recording = execution.recording
        assert recording
        if recording.clock:
            queue.clock, moment = w.clocks.join(queue.clock, recording.clock), None
        if execution.begun is None:
            moment = execution.begun = moment or Moment(w.now, w.seq, queue.clock)
        if recording.pending is execution:
            queue.held = execution.hold
            return False
        op.cursor += 1
    return True


def _queue_op(w: World, form: Form, op: Op, thread: Thread) -> None:
    other_call(w, form, op.queue, thread)
    op.queue.ops.append(op)
    _enqueue(w, op, thread)


def _enqueue(w: World, op: Op, thread: Thread) -> None:
    queue = op.queue
    queue.tickets += 1
    op.ticket, op.stamp = queue.tickets, w.stamp(thread)
    queue.backlog.append(op)
    w.runnable.append(queue)


def _end_frame_waits(w: World) -> None:
    for entry in list(w.frame_waits):
        wait, awaited = entry
        if all(op.proof is not None for op in awaited):
            w.frame_waits.remove(entry)
            for op in awaited:
                w.learn(wait.waiter, op.proof or 0)
            w.end_wait(wait, releaser=max(awaited, key=lambda op: op.value) if awaited else NONE)
