"""For calls that two threads make in no set order, or at a time when the queue is suspended."""

from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterator

from queuescope.analysis.editing import Patch, after, before
from queuescope.analysis.fix.case import Case, Handshakes, Proposal, repairs
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind
from queuescope.columns import NONE


@repairs("concurrent-access")
def take_a_lock(case: Case) -> Iterator[Proposal]:
    """With the mutex that one side already holds, if it holds one."""
    patch, locks = case.patch(), _Locks(case)
    for event, other, subject, *_ in case.occurrences:
        held = [each for each in map(locks.held, (other, event)) if each != NONE]
        mutex = held[0] if held else patch.new_object(Kind.MUTEX, f"{case.calls.name(subject)}_mutex")
        for call in (other, event):
            if locks.held(call, mutex) == NONE:
                locks.guard(patch, call, mutex)
    yield Proposal("make these calls under one lock", patch)


@repairs("concurrent-access", "record-execute-race")
def wait_for_the_other_thread(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    handshakes = Handshakes(case, patch)
    for event, other, *_ in case.occurrences:
        handshakes.order(other, event)
    yield Proposal("make one thread wait for the other", patch, fallback=case.rule == "concurrent-access")


@repairs("submit-while-suspended", "record-while-suspended")
def keep_out_of_the_suspension(case: Case) -> Iterator[Proposal]:
    waiting, delaying = case.patch(), case.patch()
    handshakes, moved = Handshakes(case, waiting), set[tuple[int, int]]()
    for event, suspend, *_ in case.occurrences:
        queue = case.on(suspend)
        resume = case.next(suspend, queue, v.Resume)
        if resume == NONE:
            continue
        if case.thread(resume) != case.thread(event):
            handshakes.order(resume, event)
        elif (resume, case.on(event)) not in moved:
            moved.add((resume, case.on(event)))
            waiting.move(case.between(event, resume, case.on(event)), after(resume))
    for event, suspend, *_ in reversed(case.occurrences):
        if case.thread(suspend) == case.thread(event):
            delaying.move([suspend], after(event))
    yield Proposal("go on only once the queue is resumed", waiting)
    yield Proposal("suspend only after this work", delaying)


class _Locks:
    def __init__(self, case: Case) -> None:
        self._case, self._guarded = case, set[int]()
        self._changes: dict[tuple[int, int], list[tuple[int, int]]] = {}
        """Per thread and mutex, or NONE for any: each `Lock` and `Unlock`, with the innermost such held after it."""
        held: dict[int, OrderedDict[int, None]] = {}
        for call in case.calls.where(v.Lock, v.Unlock).tolist():
            thread, form = case.thread(call), case.calls.form(call)
            own, (mutex,) = held.setdefault(thread, OrderedDict()), form.named()
            own.pop(mutex, None)
            if isinstance(form, v.Lock):
                own[mutex] = None
            self._changes.setdefault((thread, mutex), []).append((call, mutex if mutex in own else NONE))
            self._changes.setdefault((thread, NONE), []).append((call, next(reversed(own), NONE)))

    def held(self, call: int, mutex: int = NONE) -> int:
        """That mutex, or else the innermost, if the call is made under it; otherwise NONE."""
        changes = self._changes.get((self._case.thread(call), mutex), [])
        return changes[at - 1][1] if (at := bisect_left(changes, (call,))) else NONE

    def guard(self, patch: Patch, call: int, mutex: int) -> None:
        """Locks around the calls that its thread makes in a row on that object."""
        if call in self._guarded:
            return
        case, own = self._case, self._case.thread_calls(self._case.thread(call))
        first = last = bisect_left(own, call)
        while first and case.on(own[first - 1]) == case.on(call):
            first -= 1
        while last + 1 < len(own) and case.on(own[last + 1]) == case.on(call):
            last += 1
        self._guarded.update(own[first : last + 1])
        patch.add(before(own[first]), v.Lock(mutex=mutex))
        patch.add(after(own[last]), v.Unlock(mutex=mutex))
