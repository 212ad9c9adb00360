"""Calls on one object from threads that nothing orders."""

from queuescope.rules.registry import rule
from queuescope.sim import hooks
from queuescope.sim.checks import Verdict, Violation
from queuescope.sim.objects import Allocator, CommandList, Op, Recorder, Thread, first_racing
from queuescope.sim.world import World


@rule("error", hooks.TOUCH, platform="all", sources="CE DC", messages="CORRUPTED_MULTITHREADING", on_top=True)
def concurrent_access(thread: Thread, shared: Recorder | Allocator) -> Verdict:
    """Two threads call one list, allocator or context, and nothing orders their calls.

    Why it matters: Lists, allocators and Direct3D 11 contexts have no lock inside. Two threads in one at once corrupt
    it.

    In the simulation: The run goes on, in this schedule's order.

    Fix: Give each thread its own, or pass the object between them with an event or a mutex.

    Wrong:

        device.CreateThread("worker", scene.DrawInstanced)
        scene.DrawInstanced()

    Right:

        device.CreateThread("worker", new_list("props", DIRECT, opaque).DrawInstanced)
        scene.DrawInstanced()
    """
    last = shared.touched
    if not last or not last.races(thread):
        return None
    return Violation(
        lambda say: (
            f"{say.thread()} calls {say.call()} on {say.thing(shared.id)}, which is not thread-safe, and "
            f"nothing orders that with {say.thread(last.call)}'s {say.call_at(last.call)}"
        ),
        shared.id,
        last.call,
    )


@rule("error", hooks.SUBMIT, sources="XE", messages="CORRUPTED_MULTITHREADING", on_top=True)
def record_execute_race(w: World, thread: Thread, op: Op) -> Verdict:
    """One thread submits a list while another may be recording, closing or resetting it.

    Why it matters: Submitting reads the list that the other thread is changing. Xbox lets a list be recorded before and
    after its submission, but not during it.

    In the simulation: The run goes on, in this schedule's order.

    Fix: Hand the list over with an event or a join, or hold one mutex around both calls.

    Wrong:

        worker = device.CreateThread("worker", scene.Close)
        device.Work(1 * MS)
        gfx.ExecuteCommandLists([scene])

    Right:

        worker = device.CreateThread("worker", scene.Close)
        worker.join()
        gfx.ExecuteCommandLists([scene])
    """
    for execution in op.executions if w.free else ():
        if last := first_racing(execution.list.touches, thread):
            return _record_execute_race(execution.list, op.call, last.call, last.call)
    return None


@record_execute_race.also(hooks.TOUCH)
def _recorded_after_submitting(thread: Thread, shared: Recorder | Allocator) -> Verdict:
    if isinstance(shared, CommandList) and shared.submits and (submit := first_racing(shared.submits, thread)):
        return _record_execute_race(shared, submit.call, None, submit.call)
    return None


def _record_execute_race(made: CommandList, submit: int, record: int | None, other: int) -> Violation:
    return Violation(
        lambda say: (
            f"{say.thread(submit)} submits {say.thing(made.id)} at {say.where(submit)}, and nothing orders "
            f"that with {say.thread(record)}'s {say.call(record)} on it at {say.where(record)}"
        ),
        made.id,
        other,
    )
