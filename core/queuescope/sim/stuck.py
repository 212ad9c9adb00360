"""When the run ends: who is still waiting, and whom for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property

from queuescope.calls import vocabulary as v
from queuescope.capture.enums import NodeKind, Status, WaitKind
from queuescope.columns import NONE
from queuescope.sim.machine import CREATIONS
from queuescope.sim.objects import Execution, Op, Place, Queue, Thread, Wait
from queuescope.sim.run import Run


@dataclass(frozen=True)
class Need:
    """What would end a wait, and who would have to do it."""

    place: Place = NONE
    by: Thread | Queue | None = None


class _Rising:
    """Of some signals, those that go higher than all before them."""

    def __init__(self) -> None:
        self._signals: list[Op | int] = []
        self._values: list[int] = []

    def add(self, signal: Op | int, value: int) -> None:
        if not self._values or value > self._values[-1]:
            self._signals.append(signal)
            self._values.append(value)

    def first_reaching(self, value: int) -> Op | int:
        row = bisect_left(self._values, value)
        return self._signals[row] if row < len(self._values) else NONE


def parked_calls(run: Run) -> list[int]:
    """The calls in which workers only wait for their next job when the log ends."""
    world = run.world
    return [
        wait.place
        for thread in world.threads.values()
        if (wait := thread.blocked)
        and world.settings.ended != "hung"
        and isinstance(wait.place, int)
        and isinstance(run.calls.form(wait.place), v.WaitFor)
        and world.facts.is_last_line(thread.id, wait.place)
    ]


class Stuck:
    def __init__(self, run: Run) -> None:
        self._run, self._world = run, run.world
        self.waits = [wait for wait in run.world.waits if wait.ended_at == NONE]
        self.need = {wait: self._need(wait) for wait in self.waits}
        cyclic = _behind_each_other([wait for wait in self.waits if isinstance(wait.place, Op)])
        signals = _queued_signals(queue for queue in run.world.queues.values() if queue.held in cyclic)
        self.need |= {wait: self._maker(signals[wait.fence].first_reaching(wait.value)) for wait in cyclic}
        self.queue_cycle = next(iter(cyclic), None)
        """A hold on a cycle of queues that wait for signals queued behind those waits. `need` points along it."""

    @cached_property
    def blocked(self) -> list[Wait]:
        """Those of threads, but for a worker that only waits for its next job when the log ends."""
        parked = set(parked_calls(self._run))
        return [
            wait
            for wait in self.waits
            if isinstance(wait.waiter, Thread) and isinstance(wait.place, int) and wait.place not in parked
        ]

    def chain(self, wait: Wait, known: Container[Wait] = ()) -> list[Wait]:
        """From this wait to the one that closes a cycle, that nothing could end, or that is `known`."""
        found = {wait: None}
        while wait not in known and (by := self.need[wait].by):
            after = by.blocked if isinstance(by, Thread) else by.held
            if after is None or after in found:
                break
            found[wait := after] = None
        return list(found)

    def fence_value(self, wait: Wait) -> int:
        return max(self._world.fences[wait.fence].value, 0)

    def _need(self, wait: Wait) -> Need:
        world, facts = self._world, self._run.ordered.facts
        if isinstance(wait.place, Execution):
            assert wait.place.recording
            made, since = wait.place.list, wait.place.recording.since
            return Need(facts.closer(made, since), world.threads[facts.owner(made, since)])
        if wait.kind is WaitKind.FRAME:
            return self._maker(next((op for op in self._awaited[wait] if op.proof is None), NONE))
        if wait.kind is WaitKind.CREATION:
            return self._maker(self._creations.get(wait.cause, NONE))
        if wait.kind is WaitKind.MUTEX:
            holder = world.mutexes[wait.cause].holder
            return Need(self._unlocks.get((wait.cause, holder.id), NONE), holder) if holder else Need()
        return self._maker(self._to_come[wait.cause if wait.fence == NONE else wait.fence].first_reaching(wait.value))

    @cached_property
    def _to_come(self) -> dict[int, _Rising]:
        """Per fence or event, the signals that wait on queues, and then the calls that were never reached."""
        found = _queued_signals(self._world.queues.values())
        for target, call, _, value in self._unmade():
            found[target].add(call, value)
        return found

    @cached_property
    def _unlocks(self) -> dict[tuple[int, int], int]:
        """By mutex and thread, the first that was never reached."""
        return {(target, thread): call for target, call, thread, _ in reversed(self._unmade())}

    def _unmade(self) -> list[tuple[int, int, int, int]]:
        unreached = (self._run.ordered.status == Status.NEVER_REACHED).data
        signals = self._run.ordered.facts.signals
        return [(target, *each) for target in signals for each in signals[target] if unreached[each[0]]]

    @cached_property
    def _awaited(self) -> dict[Wait, list[Op]]:
        return dict(self._world.frame_waits)

    @cached_property
    def _creations(self) -> dict[int, int]:
        """By object, the first call that would have created it."""
        calls = self._run.calls
        makers = calls.where(*CREATIONS)
        unreached = makers[self._run.ordered.status[makers] == Status.NEVER_REACHED]
        return {obj: call for call in unreached[::-1].tolist() for obj in calls.form(call).created()}

    def _maker(self, place: Op | int) -> Need:
        if isinstance(place, Op):
            return Need(place, place.queue)
        return Need() if place == NONE else Need(place, self._world.threads[int(self._run.calls.rows.thread[place])])


def _signals_on(queue: Queue | Thread) -> list[Op]:
    assert isinstance(queue, Queue)
    return [op for op in queue.backlog if op.kind is NodeKind.SIGNAL]


def _queued_signals(queues: Iterable[Queue]) -> dict[int, _Rising]:
    found: dict[int, _Rising] = defaultdict(_Rising)
    for op in (op for queue in queues for op in _signals_on(queue)):
        found[op.target].add(op, op.value)
    return found


def _behind_each_other(holds: list[Wait]) -> dict[Wait, None]:
    """The most of these holds of which each could be met by a signal that is queued behind one of them."""
    left = dict.fromkeys(holds)
    asked: defaultdict[int, list[Wait]] = defaultdict(list)
    offered: defaultdict[int, list[Op]] = defaultdict(list)
    for hold in sorted(holds, key=lambda hold: hold.value):
        asked[hold.fence].append(hold)
    for op in sorted((op for hold in holds for op in _signals_on(hold.waiter)), key=lambda op: op.value):
        offered[op.target].append(op)
    for fence in (fences := list(asked)):
        waits, signals = asked[fence], offered[fence]
        while signals and signals[-1].queue.held not in left:
            signals.pop()
        while waits and (not signals or waits[-1].value > signals[-1].value):
            del left[hold := waits.pop()]
            fences += (op.target for op in _signals_on(hold.waiter))
    return left
