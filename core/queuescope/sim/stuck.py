"""When the run ends: who is still waiting, and whom for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container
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
        self._options = {wait: self._needs(wait) for wait in self.waits}
        self.need = {wait: options[0] if options else Need() for wait, options in self._options.items()}
        self.queue_cycle = self._find_queue_cycle()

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

    def _needs(self, wait: Wait) -> list[Need]:
        world, facts = self._world, self._run.ordered.facts
        if isinstance(wait.place, Execution):
            assert wait.place.recording
            made, since = wait.place.list, wait.place.recording.since
            return [Need(facts.closer(made, since), world.threads[facts.owner(made, since)])]
        if wait.kind is WaitKind.FRAME:
            return [Need(op, op.queue) for op in self._awaited[wait] if op.proof is None]
        if wait.kind is WaitKind.CREATION:
            return [self._call(self._makers.get(wait.cause, NONE))]
        if wait.kind is WaitKind.MUTEX:
            holder = world.mutexes[wait.cause].holder
            return [self._call(self._unlocks.get((wait.cause, holder.id if holder else NONE), NONE), holder)]
        target = wait.cause if wait.fence == NONE else wait.fence
        found = (rising.first_reaching(wait.value) for rising in self._to_come[target].values())
        return [Need(each, each.queue) if isinstance(each, Op) else self._call(each) for each in found if each != NONE]

    @cached_property
    def _to_come(self) -> dict[int, dict[Queue | None, _Rising]]:
        """Per fence or event, the signals that wait on each queue, and then the calls that were never reached."""
        found: dict[int, dict[Queue | None, _Rising]] = defaultdict(lambda: defaultdict(_Rising))
        for queue in self._world.queues.values():
            for op in queue.backlog:
                if op.kind is NodeKind.SIGNAL:
                    found[op.target][queue].add(op, op.value)
        for target, call, _, value in self._unmade():
            found[target][None].add(call, value)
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
    def _makers(self) -> dict[int, int]:
        """By object, the first call that would have created it."""
        calls = self._run.calls
        makers = calls.where(*CREATIONS)
        unreached = makers[self._run.ordered.status[makers] == Status.NEVER_REACHED]
        return {obj: call for call in unreached[::-1].tolist() for obj in calls.form(call).created()}

    def _call(self, call: int, by: Thread | None = None) -> Need:
        return Need(call, by if call == NONE else self._world.threads[int(self._run.calls.rows.thread[call])])

    def _find_queue_cycle(self) -> Wait | None:
        """A hold on a cycle of queues that wait for signals queued behind those waits. Points `need` along it."""
        edges = {
            wait: {need.by.held: need for need in needs if isinstance(need.by, Queue) and need.by.held}
            for wait, needs in self._options.items()
            if isinstance(wait.place, Op)
        }
        behind: defaultdict[Wait, list[Wait]] = defaultdict(list)
        for wait, onward in edges.items():
            for after in onward:
                behind[after].append(wait)
        dead_ends = [wait for wait in behind if not edges.get(wait)]
        for end in dead_ends:
            for wait in behind.pop(end, ()):
                del edges[wait][end]
                if not edges[wait]:
                    dead_ends.append(wait)
        cyclic = {wait: next(iter(onward.values())) for wait, onward in edges.items() if onward}
        self.need.update(cyclic)
        return next(iter(cyclic), None)
