"""The resumable core: it takes the next call and answers it. Stored logs and running scenarios both drive it."""

from collections.abc import Iterable

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, Trait
from queuescope.calls.form import Form, arguments_of
from queuescope.columns import NONE
from queuescope.sim import hooks
from queuescope.sim.handlers import contexts, fences, lifetimes, lists, queues, threads
from queuescope.sim.handlers.registry import HANDLERS
from queuescope.sim.objects import Allocator, Recorder, Recording, Thread, Touch, Wait
from queuescope.sim.world import World

__all__ = [
    "CREATIONS",
    "HANDLERS",
    "SINGLE_COMMANDS",
    "Machine",
    "threads",
]  # Importing `threads` registers its handlers.

CREATIONS = frozenset(each for each in v.FORMS if any(a.ref and a.ref.creates for a in arguments_of(each)))
SINGLE_COMMANDS = (v.ExecuteCommandList, v.BeginQuery, v.EndQuery)
"""The commands that are never taken in bulk."""
_XBOX_CALLS = frozenset(each for each in v.FORMS if Trait.XBOX in each.TRAITS)
_LIST, _ALLOCATOR, _QUEUE = int(Kind.LIST), int(Kind.ALLOCATOR), int(Kind.QUEUE)
_CONTEXTS = (int(Kind.IMMEDIATE), int(Kind.DEFERRED))


class Machine:
    def __init__(self, world: World) -> None:
        self.world = world

    def perform(self, call: int, form_id: int, on: int, thread: Thread, fail: int = 0) -> None:
        """Make one call, then let the GPU go as far as it can. The thread may be left `blocked`."""
        w = self.world
        w.now = w.judge.now = call
        w.seq += 1
        form = w.forms[form_id]
        declared = type(form)
        kind = w.kinds[on] if on != NONE else NONE
        if w.free:
            self._touch(call, on, kind, thread)
        if w.dead or w.void or declared in _XBOX_CALLS:
            self._screen(form_id, form, on, kind)

        handler = HANDLERS.get(declared)
        if kind == _LIST and (handler is None or handler is lifetimes.access_memory):
            if Trait.COMMAND in form.traits and on not in w.void and on not in w.dead:
                lists.command(w, w.lists[on], form_id, fail, thread)
        elif handler is None:
            if kind in _CONTEXTS and Trait.COMMAND in form.traits:
                contexts.command(w, w.contexts[on], form_id)
            elif kind == _QUEUE and call not in w.outcomes:
                queues.other_call(w, form, w.queues[on], thread)
        elif call not in w.outcomes:
            if fail and declared is v.Close:
                lists.fail_to_close(w, w.lists[on], form, fail)
            handler(w, form, on, thread)
        elif isinstance(form, v.ExecuteCommandLists):
            queues.new_submission(w, form, on)
        elif declared is v.ResetList:
            w.make_void(on)

        if declared in CREATIONS:
            if call in w.outcomes:
                for obj in form.created():
                    w.make_void(obj)
            lifetimes.announce(w, form, thread)
        if w.runnable:
            queues.advance(w)

    def is_routine(self, form_id: int, on: int) -> bool:
        """Whether the call is a command that `record` can take."""
        w = self.world
        if on == NONE or (w.kinds[on] != _LIST and w.kinds[on] not in _CONTEXTS):
            return False
        form = w.forms[form_id]
        return Trait.COMMAND in form.traits and not isinstance(form, SINGLE_COMMANDS)

    def record(self, first: int, last: int, forms: Iterable[int], on: int, thread: Thread) -> Recording | None:
        """Take one thread's consecutive commands on a list or context at once.

        None if one of them may break a rule: the caller must then `perform` each.
        """
        w = self.world
        if on in w.void or on in w.dead:
            return None
        w.now = w.judge.now = first
        w.seq += 1
        kind = w.kinds[on]
        if kind == _LIST:
            recording = lists.commands(w, w.lists[on], set(forms), thread)
        else:
            recording = contexts.commands(w, w.contexts[on], set(forms))
        if recording and w.free:
            self._touch(last, on, kind, thread)
        return recording

    def unstick(self) -> bool:
        """When nothing can advance, end the one wait that the model lets go then. False if there is none."""
        w = self.world
        w.seq += 1
        if fences.give_up(w):
            return True
        if w.settings.partial and (unmet := self._hold_met_outside_the_log()):
            fences.let_through(w, unmet)
            queues.advance(w)
            return True
        return False

    def _hold_met_outside_the_log(self) -> Wait | None:
        """A thread that went on in the real run shows that it did not hold for ever."""
        w = self.world
        if all(
            w.facts.is_last_line(thread.id, wait.place)
            for thread, wait in w.blocked.items()
            if isinstance(wait.place, int)
        ):
            return None
        holds = w.holds.values()
        return next((hold for hold in holds if not w.facts.has_signaller(hold.fence, hold.value, NONE, NONE)), None)

    def _screen(self, form_id: int, form: Form, on: int, kind: int) -> None:
        """Drop a call that cannot be made at all."""
        w = self.world
        named = w.named[form_id]
        if (
            (on in w.void and not isinstance(form, v.ResetList))
            or not w.void.isdisjoint(named)
            or (type(form) in _XBOX_CALLS and w.judge(hooks.XBOX_CALL, form))
            or (w.dead and kind not in _CONTEXTS and w.judge(hooks.NAMING, w, form, [on, *named]))
        ):
            w.reject()

    def _touch(self, call: int, on: int, kind: int, thread: Thread) -> None:
        w = self.world
        shared: Recorder | Allocator
        if kind == _LIST:
            shared = w.lists[on]
        elif kind == _ALLOCATOR:
            shared = w.allocators[on]
        elif kind in _CONTEXTS:
            shared = w.contexts[on]
        else:
            return
        if on not in w.void:
            w.judge(hooks.TOUCH, thread, shared)
            shared.touched = Touch(call, thread, w.seq)
            if kind == _LIST:
                made = w.lists[on]
                made.touches.note(thread.strand.axis, shared.touched)
                made.reached[thread.id] = call
