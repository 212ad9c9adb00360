"""Xbox: lists that are executed before `Close`, and suspending. *Pending* means executed while open, and still open."""

from queuescope.calls import vocabulary as v
from queuescope.calls.form import Form
from queuescope.columns import NONE
from queuescope.rules.registry import rule
from queuescope.rules.submission import about
from queuescope.sim import hooks
from queuescope.sim.checks import Report, Then, Verdict, Verdicts, Violation
from queuescope.sim.objects import CommandList, Execution, Op, Queue, Recording, Thread
from queuescope.sim.resource_states import Problem, Trouble
from queuescope.sim.review import FINISHED, Review
from queuescope.sim.world import World


@rule("error", hooks.SUBMIT, Then.DROPPED, platform="xbox", sources="XE")
def async_list_reexecuted(w: World, thread: Thread, op: Op) -> Verdict:
    """A list that was executed open is submitted again before it is closed.

    Why it matters: The GPU follows an open list as it is written. It can do so in only one place, so the list must be
    closed before it is executed again.

    In the simulation: The whole `ExecuteCommandLists` is dropped.

    Fix: Close the list and wait for its first execution to finish. It is then an ordinary list.

    Wrong:

        gfx.ExecuteCommandLists([scene])
        gfx.ExecuteCommandLists([scene])
        scene.Close()

    Right:

        gfx.ExecuteCommandLists([scene])
        scene.Close()
        flush(gfx)
        gfx.ExecuteCommandLists([scene])
    """
    seen = set()
    for execution in op.executions:
        recording = execution.recording
        if recording and recording.open:
            if recording.pending:
                return _while_pending(recording.pending, "it is submitted again", "the second call is dropped")
            if recording in seen:
                return about(execution.list, op, "twice in one call while it is open, so the call is dropped")
            seen.add(recording)
    return None


@rule("error", hooks.QUEUE_CALL, platform="xbox", sources="XE")
def async_open_at_suspend(w: World, thread: Thread, queue: Queue, form: Form) -> Verdict:
    """A queue is suspended while a list that was executed open has not been closed.

    Why it matters: Suspending needs the GPU to go idle, and a queue that is held by an open list never does.

    In the simulation: The run goes on.

    Fix: In the suspend handler, have every executed list closed, on every queue, before `SuspendX`.

    Wrong:

        gfx.ExecuteCommandLists([scene])
        compute.SuspendX()
        compute.ResumeX()
        scene.Close()

    Right:

        gfx.ExecuteCommandLists([scene])
        scene.Close()
        compute.SuspendX()
        compute.ResumeX()
    """
    if isinstance(form, v.Suspend) and (pending := _any_pending(w)):
        return _while_pending(pending, "Suspend is called", "every such list must be closed first")
    return None


@rule("error", hooks.QUEUE_CALL, platform="xbox", sources="XE")
def async_open_at_present(w: World, thread: Thread, queue: Queue, form: Form) -> Verdict:
    """During a PIX capture, a frame is presented while a list that was executed open has not been closed.

    Why it matters: While PIX is capturing, every executed list must be closed by the time of `Present`. A title that
    works otherwise then fails just when someone tries to debug it.

    In the simulation: The run goes on.

    Fix: Close executed lists, on every queue, before presenting.

    Wrong:

        # @scenario("xbox-series", pix_capture=True)
        physics = new_list("physics", COMPUTE)
        compute.ExecuteCommandLists([physics])
        gfx.PresentX()
        physics.Close()

    Right:

        # @scenario("xbox-series", pix_capture=True)
        physics = new_list("physics", COMPUTE)
        compute.ExecuteCommandLists([physics])
        physics.Close()
        gfx.PresentX()
    """
    if w.settings.pix_capture and isinstance(form, v.Present) and (pending := _any_pending(w)):
        return _while_pending(pending, "Present is called", "a PIX capture needs every such list closed first")
    return None


@rule("error", hooks.QUEUE_CALL, platform="xbox", sources="XE")
def async_owner_uses_queue(w: World, thread: Thread, queue: Queue, form: Form) -> Verdict:
    """The thread that has yet to close a list that was executed open makes another call on that list's queue.

    Why it matters: A call on a queue can block when the queue is backed up. If the caller is the thread that has to
    close the list that holds the queue, nothing will ever move.

    In the simulation: The run goes on, and reports a deadlock as well if there is one.

    Fix: Close the list before the next call on that queue, or let another thread record and close it.

    Wrong:

        gfx.ExecuteCommandLists([scene])
        gfx.Signal(done, 1)
        scene.Close()

    Right:

        gfx.ExecuteCommandLists([scene])
        worker = device.CreateThread("worker", scene.Close)
        gfx.Signal(done, 1)
        worker.join()
    """
    if not (owed := queue.pending.get(thread.id)):
        return None
    return _while_pending(
        next(iter(owed)),
        f"the thread that has to close it calls {form.call} on that queue",
        "the queue is held until that Close, so the thread can end up waiting for itself",
    )


def _any_pending(w: World) -> Execution | None:
    return next(iter(w.pending), None)


def _while_pending(pending: Execution, what: str, why: str) -> Violation:
    return Violation(
        lambda say: f"{say.work(pending)} was executed open, and is still open when {what}: {why}",
        pending.list.id,
        pending,
    )


@rule("error", hooks.PENDING_FAILURE, platform="xbox", sources="XE")
def async_recording_failure(recording: Recording, failure: Report) -> Verdict:
    """A list fails while it is being recorded, after it was already executed open.

    Why it matters: The GPU may already have run part of the list, and the rest cannot be completed. How far it got
    cannot be known, and a real queue may hang.

    In the simulation: Commands before the failure run, marked uncertain, and none after it. `Close` returns the error
    and ends the hold. Every resource that the recording names becomes indeterminate.

    Fix: Remove the cause, which the message names. If a recording may fail, close it and check the result before
    executing it.

    Wrong:

        gfx.ExecuteCommandLists([scene])
        scene.DrawInstanced(fail="out-of-memory")
        scene.Close()

    Right:

        scene.DrawInstanced()
        if scene.Close() == HResult.S_OK:
            gfx.ExecuteCommandLists([scene])
    """
    pending, cause = recording.pending, failure.found
    assert pending and isinstance(cause, Violation)
    return Violation(
        lambda say: (
            f"{cause.text(say)} ({failure.rule.id}), after the list was executed open on "
            f"{say.who(pending.op.queue)}. How much of it reached the GPU cannot be known, and a real queue may hang"
        ),
        recording.list,
        pending,
    )


@rule("warning", FINISHED, platform="xbox", sources="XE")
def indeterminate_resource(review: Review) -> Verdicts:
    """The GPU uses a resource that was named by a list that failed after it was executed.

    Why it matters: A list that names this resource failed after it was executed. Its writes and barriers may or may not
    have happened, so neither the contents nor the state can be trusted.

    In the simulation: The run goes on. The resource's state is not checked until a barrier sets it.

    Fix: Fix the failure. To recover from one at run time, create the resource again.

    Wrong:

        gfx.ExecuteCommandLists([scene])
        scene.ClearRenderTargetView(image, fail="out-of-memory")
        scene.Close()
        ui = new_list("ui")
        ui.ClearRenderTargetView(image)
        submit(gfx, ui)

    Right:

        gfx.ExecuteCommandLists([scene])
        scene.ClearRenderTargetView(image)
        scene.Close()
        ui = new_list("ui")
        ui.ClearRenderTargetView(image)
        submit(gfx, ui)
    """

    def violation(problem: Problem) -> Violation:
        resource, failed = problem.access.part.resource, review.run.outermost_list(problem.since)
        return Violation(
            lambda say: (
                f"{say.work()} uses {say.thing(resource)}, whose state and contents are indeterminate: "
                f"{say.work(failed)} names it, and failed after it was executed"
            ),
            resource,
            failed,
            problem.event,
        )

    return [violation(each) for each in review.states.problems if each.trouble is Trouble.INDETERMINATE]


@rule("error", hooks.QUEUE_CALL, platform="xbox", sources="XS")
def submit_while_suspended(w: World, thread: Thread, queue: Queue, form: Form) -> Verdict:
    """A queue is given lists or a present between its `Suspend` and `Resume`.

    Why it matters: Between `SuspendX` and `ResumeX` the title has given up the GPU. A render thread that has not been
    told goes on submitting.

    In the simulation: The run goes on.

    Fix: Stop the render thread before `SuspendX`, and start it after `ResumeX`.

    Wrong:

        scene.Close()
        gfx.SuspendX()
        gfx.ExecuteCommandLists([scene])
        gfx.ResumeX()

    Right:

        scene.Close()
        gfx.SuspendX()
        gfx.ResumeX()
        gfx.ExecuteCommandLists([scene])
    """
    suspend = queue.suspended
    if suspend == NONE or not isinstance(form, v.ExecuteCommandLists | v.Present):
        return None
    return Violation(
        lambda say: (
            f"{say.who(thread)} calls {form.call} on {say.who(queue)}, which {say.thread(suspend)} suspended "
            f"at {say.where(suspend)} and which has not been resumed"
        ),
        queue.id,
        suspend,
    )


@rule("warning", hooks.RECORD, platform="xbox", sources="BR")
def record_while_suspended(w: World, made: CommandList) -> Verdict:
    """A list records a command, or is reset, while a queue is suspended.

    Why it matters: Recording writes to memory that belongs to the GPU. A worker that goes on after `SuspendX` has been
    reported to crash titles.

    In the simulation: The run goes on.

    Fix: Park every thread that records before `SuspendX`.

    Wrong:

        gfx.SuspendX()
        scene.DrawInstanced()
        gfx.ResumeX()

    Right:

        gfx.SuspendX()
        gfx.ResumeX()
        scene.DrawInstanced()
    """
    return _while_suspended(w, made)


def _while_suspended(w: World, made: CommandList) -> Verdict:
    if not w.suspended:
        return None
    queue = next(iter(w.suspended))
    suspend = queue.suspended
    return Violation(
        lambda say: (
            f"{say.call()} is called on {say.thing(made.id)} while {say.who(queue)} is suspended, since "
            f"{say.where(suspend)}"
        ),
        made.id,
        suspend,
    )


record_while_suspended.also(hooks.RESET_LIST)(_while_suspended)
