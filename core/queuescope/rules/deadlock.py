"""Runs that cannot finish."""

from collections.abc import Sequence

from queuescope.capture.enums import WaitKind
from queuescope.columns import NONE
from queuescope.rules.registry import rule
from queuescope.sim.checks import Verdicts, Violation
from queuescope.sim.objects import Execution, Queue, Wait
from queuescope.sim.phrases import Phrases
from queuescope.sim.review import FINISHED, Review
from queuescope.sim.stuck import Stuck

_MOST_NAMED = 3
_TOLD_AT_EACH_END = 4
_VERBS = {WaitKind.OPEN_LIST: "close", WaitKind.MUTEX: "unlock", WaitKind.CREATION: "create", WaitKind.FRAME: "reach"}


@rule("error", FINISHED, platform="all", sources="XE ME", on_top=True)
def deadlock(review: Review) -> Verdicts:
    """Nothing can advance, and a thread is blocked or queues wait for each other.

    Why it matters: The program hangs. Each thread or queue in the chain waits for something that only the next one
    could do, or that nothing will.

    In the simulation: The run ends there. Work behind the waits is shown as never reached.

    Fix: Break one link: issue the signal before the wait that blocks it, close the open list first, or take locks in
    one order. If nothing is left to end the wait, check the value that it asks for.

    Wrong:

        submit(gfx, scene)
        done.WaitForValue(1)
        gfx.Signal(done, 1)

    Right:

        submit(gfx, scene)
        gfx.Signal(done, 1)
        done.WaitForValue(1)
    """
    stuck = review.stuck
    stories: list[tuple[list[Wait], list[Wait]]] = []
    behind: dict[Wait, list[Wait]] = {}  # For each wait so far, those stuck behind the chain that it leads to.
    told = set[Wait]()
    for wait in (*stuck.blocked, *filter(None, [stuck.queue_cycle])):
        chain = stuck.chain(wait, behind)
        if chain[-1] not in behind:
            stories.append((chain, behind.setdefault(chain[-1], [])))
            told.update(chain)
        behind.update(dict.fromkeys(chain, behind[chain[-1]]))
        if wait not in told and wait is not stuck.queue_cycle:
            behind[wait].append(wait)
    return [_tell(stuck, chain, "Deadlock: ", others) for chain, others in stories]


@rule("warning", FINISHED, sources="XE ME")
def queue_left_blocked(review: Review) -> Verdicts:
    """The run ends with a queue held by an open list or by a wait that is never met.

    Why it matters: The work behind the hold never runs, and the next wait for this queue would hang. It is harmless
    only if the input was cut short.

    In the simulation: The held work is shown as never reached.

    Fix: Signal the value that the queue waits for, or close the list that holds it.

    Wrong:

        gfx.Wait(done, 1)
        submit(gfx, scene)

    Right:

        gfx.Wait(done, 1)
        submit(gfx, scene)
        compute.Signal(done, 1)
    """
    stuck = review.stuck
    if stuck.blocked or stuck.queue_cycle:
        return []
    held = [wait for wait in stuck.waits if isinstance(wait.waiter, Queue) and wait.waiter.held is wait]
    return [_tell(stuck, [wait], "The run ends with work that can never finish: ") for wait in held]


def _tell(stuck: Stuck, chain: list[Wait], lead: str, behind: Sequence[Wait] = ()) -> Violation:
    first = chain[0]
    other = chain[-1].place if len(chain) > 1 else stuck.need[first].place

    def text(say: Phrases) -> str:
        skipped = len(chain) - 2 * _TOLD_AT_EACH_END
        shown = chain if skipped < 2 else chain[:_TOLD_AT_EACH_END] + chain[-_TOLD_AT_EACH_END:]
        links = [_link(say, stuck, wait) for wait in shown]
        if shown is not chain:
            links.insert(_TOLD_AT_EACH_END, f"so it goes on through {skipped:,} more waits")
        told = lead + "; ".join(links)
        named = [f"{say.who(wait.waiter)} at {say.where(wait.place)}" for wait in behind[:_MOST_NAMED]]
        more = f" and {len(behind) - _MOST_NAMED:,} more" * (len(behind) > _MOST_NAMED)
        return f"{told}. Stuck behind it: {', '.join(named)}{more}" if behind else told

    return Violation(text, first.cause, other, first.place)


def _link(say: Phrases, stuck: Stuck, wait: Wait) -> str:
    need = stuck.need[wait]
    if isinstance(wait.place, Execution):
        what = f"is held by open {say.thing(wait.cause)}"
    elif wait.fence != NONE:
        what = f"waits for {say.name(wait.fence)} >= {wait.value}"
    elif wait.kind is WaitKind.FRAME:
        what = "waits for a present"
    else:
        what = f"waits for {say.thing(wait.cause)}"
    verb = _VERBS.get(wait.kind, "signal")
    if need.by is None:
        then = f"nothing is left to {verb}"
        if wait.fence != NONE:
            then += f": the fence stays at {stuck.fence_value(wait)}"
    elif need.place == NONE:
        then = f"{say.who(need.by)} never goes on to {verb}"
    elif need.by is wait.waiter:
        then = f"it would itself {verb} only after that wait, at {say.where(need.place)}"
    else:
        then = f"{say.who(need.by)} has yet to {verb} at {say.where(need.place)}"
    return f"{say.who(wait.waiter)} {what}, which {then}"
