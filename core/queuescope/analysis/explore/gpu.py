"""Follows the GPU through a run, and notices whether it matters when it does its work.

The model's GPU runs as soon as it can, so a queue's work happens in whichever step lets it go. While all that conflicts
with that work is proved to come before or after it, that step is of no consequence, and needs no footprint for it.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from queuescope.analysis.explore.buffers import Buffers
from queuescope.analysis.explore.steps import ALL_STATES, READ, WRITE, Footprint, itself, merge, value_of
from queuescope.analysis.explore.uses import Uses
from queuescope.capture.enums import NodeKind
from queuescope.columns import NONE
from queuescope.sim.clocks import Clock
from queuescope.sim.latest import Latest, Tick
from queuescope.sim.objects import Execution, Op, Queue
from queuescope.sim.world import World


class _Work(NamedTuple):
    seq: int
    op: Op
    clock: Clock
    uses: Uses


class Gpu:
    def __init__(self, world: World, buffers: Buffers) -> None:
        self._world, self._buffers = world, buffers
        self.timing_matters = False
        self.events: defaultdict[int, set[int]] = defaultdict(set)
        """By fence, those that have been registered with it and with another."""
        self._done: defaultdict[Queue, int] = defaultdict(int)
        self._cursors: dict[Op, int] = {}
        """Of those that have begun and not ended, as last seen."""
        self._waiting: dict[Execution, list[tuple[Uses, Clock]]] = {}
        self._users: dict[int, dict[tuple[int, bool], Latest[Tick]]] = defaultdict(lambda: defaultdict(Latest))
        """By key, then mode and whether it is timed."""

    def give(self, execution: Execution, uses: Uses, proved: Clock = 0) -> None:
        """Commands that it runs: when it is submitted, and as they are recorded if it is still open."""
        self._waiting.setdefault(execution, []).append((uses, proved))
        self._world.stirred[execution.op.queue] = None

    def catch_up(self) -> Footprint:
        """What it has touched since it was last asked."""
        touched: Footprint = {}
        queues, self._world.stirred = self._world.stirred, {}
        work = [each for queue in queues for each in self._follow(queue, touched)]
        for _, op, clock, uses in sorted(work, key=lambda each: each.seq):
            found = self._run(uses)
            self.note(found, op.queue.axis, op.ticket, clock, timed=True)
            merge(touched, found.items())
        return touched

    def note(self, uses: Footprint, axis: int, tick: int, clock: Clock, *, timed: bool) -> None:
        """Check uses against earlier ones. Between two that are not `timed`, the order of steps is all that counts."""
        for key, mode in () if self.timing_matters else uses.items():
            users = self._users[key]
            for (how, other_timed), latest in users.items():
                if how | mode == WRITE and (timed or other_timed):
                    self.timing_matters |= any(use.axis != axis for use in latest.unproved(clock))
            users[mode, timed].note(axis, Tick(axis, tick))

    def signalled(self, fence: int, touched: Footprint) -> None:
        touched[value_of(fence)] = WRITE
        touched.update({itself(event): WRITE for event in self.events.get(fence, ())})
        self.timing_matters |= self._world.fences[fence].rewound

    def _follow(self, queue: Queue, touched: Footprint) -> Iterator[_Work]:
        while self._done[queue] < len(queue.ops):
            op = queue.ops[self._done[queue]]
            if op.ticket:
                if op.begun is None:
                    return
                if op not in self._cursors:
                    touched[itself(queue.id)] = WRITE
                    yield _Work(op.begun.seq, op, op.begun.clock, Uses(on_gpu=self._begin(op, touched)))
                for execution in op.executions[self._cursors.pop(op, 0) : op.cursor + 1]:
                    if execution.begun and execution in self._waiting:
                        touched[itself(queue.id)] = WRITE
                        if execution.hold:
                            touched[itself(execution.list.id)] = WRITE
                        failed = execution.recording and execution.recording.failed != NONE
                        for uses, proved in self._waiting.pop(execution):
                            uses.on_gpu[ALL_STATES] = WRITE if failed else READ
                            clock = self._world.clocks.join(op.begun.clock, proved)
                            yield _Work(execution.begun.seq, op, clock, uses)
                if op.proof is None:
                    self._cursors[op] = op.cursor
                    return
                touched[itself(queue.id)] = WRITE
            self._done[queue] += 1

    def _begin(self, op: Op, touched: Footprint) -> Footprint:
        if op.kind is NodeKind.SIGNAL:
            self.signalled(op.target, touched)
            return {value_of(op.target): WRITE}
        if op.kind is NodeKind.WAIT:
            merge(touched, [(value_of(op.target), READ)])
        return {value_of(op.target): READ} if op.kind is NodeKind.PRESENT and op.target != NONE else {}

    def _run(self, uses: Uses) -> Footprint:
        for bundle in self._buffers.run(uses.on_buffers):
            merge(uses.on_gpu, bundle.on_gpu.items())
            merge(uses.on_gpu, bundle.named.items())
        return uses.on_gpu
