"""Every use of a resource by a Direct3D 12 queue or by the CPU, per resource in logical order.

A use that repeats the one before it, within one list, is left out: it can change nothing.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from queuescope.arrays import Longs, Ragged, changes, longs, pick, stable_order, stretches, unique
from queuescope.calls import slots
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import BarrierKind, Kind, ResourceFlag, State, Trait
from queuescope.calls.form import RESOURCE_KINDS, Form, Part
from queuescope.capture.enums import NodeKind, Status
from queuescope.columns import NONE, Mask
from queuescope.limits import Limits
from queuescope.sim.indirect import Indirect
from queuescope.sim.objects import Op
from queuescope.sim.run import Run


class Use(IntEnum):
    READ = auto()
    WRITE = auto()
    DRAW_WRITE = auto()
    TARGET = auto()
    COPY_SOURCE = auto()
    COPY_DEST = auto()
    PRESENT = auto()
    TRANSITION = auto()
    ENHANCED_BARRIER = auto()
    FAILURE = auto()
    """Named by a list that failed after it was executed."""
    PACKET_READ = auto()
    PACKET_WRITE = auto()
    """A `Write…` or `PatchBundle`, by the CPU or the GPU."""
    CPU_READ = auto()
    CPU_WRITE = auto()


WRITES = frozenset({Use.WRITE, Use.DRAW_WRITE, Use.TARGET, Use.COPY_DEST, Use.PACKET_WRITE, Use.CPU_WRITE})


class Access(NamedTuple):
    use: Use
    part: Part
    barrier: v.ResourceBarrier | None = None


class Resource(NamedTuple):
    """What its creation says."""

    id: int
    created: bool
    texture: bool
    simultaneous: bool
    """Also true of one that the input does not create."""
    state: int

    @property
    def decays(self) -> bool:
        return self.simultaneous or not self.texture


class Accesses:
    def __init__(self, run: Run, indirect: Indirect, limits: Limits) -> None:
        self._run = run
        self._ids: dict[Access, int] = {}
        events, access = self._find(indirect, limits)
        self.table = list(self._ids)
        resource = longs(each.part.resource for each in self.table)[access]
        order = np.argsort(run.keys_of(events) if len(events) else events, kind="stable")
        order = order[stable_order(resource[order])]
        segment = np.where(events < run.first_node, -1 - events, pick(run.segment_of, events - run.first_node))
        order = order[changes(access[order], segment[order])]
        self.events: Longs = events[order]
        self.access: Longs = access[order]
        """Rows of `table`."""
        self.resource: Longs = resource[order]
        self.segment: Longs = np.maximum(segment[order], NONE)
        """NONE for the CPU."""
        self.began: Mask = pick(run.nodes.status, self.events - run.first_node, Status.RAN) <= Status.UNFINISHED

    def are(self, uses: frozenset[Use] | set[Use]) -> Mask:
        return np.array([each.use in uses for each in self.table], np.bool_)[self.access]

    def by_resource(self, wanted: Mask) -> Iterator[tuple[Resource, list[int], list[Access], list[int]]]:
        """For each resource, the events, accesses and segments of the wanted rows."""
        rows = np.flatnonzero(wanted)
        resource, events, segments = self.resource[rows], self.events[rows].tolist(), self.segment[rows].tolist()
        access = list(map(self.table.__getitem__, self.access[rows].tolist()))
        first, stop = stretches(resource)
        for obj, own in zip(resource[first].tolist(), map(slice, first.tolist(), stop.tolist()), strict=True):
            yield self.describe(obj), events[own], access[own], segments[own]

    def describe(self, obj: int) -> Resource:
        creation = self._run.world.created.get(obj)
        if creation is None:
            return Resource(obj, created=False, texture=True, simultaneous=True, state=0)
        flags, state = getattr(creation.form, "flags", 0), int(getattr(creation.form, "state", 0))
        texture = self._run.world.kinds[obj] == Kind.TEXTURE
        return Resource(obj, True, texture, texture and bool(flags & ResourceFlag.ALLOW_SIMULTANEOUS_ACCESS), state)

    def _id(self, use: Use, part: Part, barrier: v.ResourceBarrier | None = None) -> int:
        if part.subresource != NONE and self._run.world.kinds[part.resource] == Kind.BUFFER:
            part = Part(part.resource, part.offset, part.size)
        return self._ids.setdefault(Access(use, part, barrier), len(self._ids))

    def _find(self, indirect: Indirect, limits: Limits) -> tuple[Longs, Longs]:
        run, forms = self._run, self._run.calls.forms
        if not run.world.queues:
            return longs(()), longs(())
        by_form: list[list[int]] = [[]] * len(forms)
        for row in forms.rows(*_USERS):
            by_form[row] = [self._id(*access) for access in _of_command(forms[row]) if access.part.resource != NONE]
        single = longs(number for pair in self._singles(indirect) for number in pair).reshape(-1, 2)

        quiet = self._quiet()
        by_form = [[each for each in ids if each not in quiet] for ids in by_form] if quiet else by_form
        of_form = Ragged(by_form)
        nodes = np.flatnonzero(((of_form.counts > 0) & ~forms.are(v.SetTargets))[run.nodes.form] & run.submitted)
        draws, targets = self._draws_with_new_targets()
        order = np.argsort(nodes := np.concatenate([nodes, draws]), kind="stable")
        users = np.concatenate([run.nodes.form[nodes[: len(nodes) - len(draws)]], targets])[order]
        total = int(of_form.counts[users].sum())
        limits.check("max_calls", total, f"the run's commands use resources {total:,} times")
        which, access = of_form.gather(users)
        events = np.concatenate([nodes[order][which] + run.first_node, single[:, 0]])
        order = np.argsort(events, kind="stable")
        return events[order], np.concatenate([access, single[:, 1]])[order]

    def _quiet(self) -> set[int]:
        """The reads of resources that are only ever read, in a state that allows it. They break no rule."""
        busy = {access.part.resource for access in self._ids if access.use is not Use.READ}
        return {
            row
            for access, row in self._ids.items()
            if access.part.resource not in busy
            and (resource := self.describe(access.part.resource)).created
            and (resource.decays or not resource.state or resource.state & READABLE)
        }

    def _draws_with_new_targets(self) -> tuple[Longs, Longs]:
        """The first draw after each change of targets, barrier or segment, and the form that set its targets."""
        run, forms = self._run, self._run.calls.forms
        if not forms.rows(v.SetTargets):
            return longs(()), longs(())
        breaks = np.cumsum((forms.are(v.SetTargets) | forms.have(Trait.BARRIER))[run.nodes.form], dtype=np.int32)
        draws = np.flatnonzero(forms.have(Trait.DRAW)[run.nodes.form] & run.submitted)
        draws = draws[changes(breaks[draws], run.segment_of[draws])]
        setters = run.state.setters(slots.TARGETS, run.state.at_nodes(draws))
        return draws[setters != NONE], run.nodes.form[setters[setters != NONE] - run.first_node].astype(np.int64)

    def _singles(self, indirect: Indirect) -> Iterator[tuple[int, int]]:
        """The accesses that do not follow from a form alone."""
        run, world = self._run, self._run.world
        for op in world.presents:
            if isinstance(op, Op) and op.target != NONE:
                yield run.event(op), self._id(Use.PRESENT, Part(op.target))
        for call, _, _ in world.cpu_accesses:
            if isinstance(form := run.calls.form(call), v.CpuRead | v.CpuWrite):
                use = Use.CPU_READ if isinstance(form, v.CpuRead) else Use.CPU_WRITE
                yield call, self._id(use, Part(int(run.calls.rows.on[call]), form.offset, form.size))
        writes = indirect.cpu_writes | {run.first_node + node: spans for node, spans in indirect.gpu_writes.items()}
        for event, spans in writes.items():
            yield from ((event, self._id(Use.PACKET_WRITE, Part(*span))) for span in spans)
        for read in indirect.reads:
            yield from ((run.event(read), self._id(Use.PACKET_READ, Part(*span))) for span in read.spans)
        nodes = run.nodes
        for node in np.flatnonzero((nodes.status == Status.UNCERTAIN) & (nodes.kind == NodeKind.LIST)).tolist():
            inside = slice(node, int(nodes.stop[node]))
            last = run.first_node + node + int(np.flatnonzero(run.began[inside])[-1])
            for obj in unique(run.ordered.named.gather(unique(nodes.form[inside]))[1]).tolist():
                if world.kinds[obj] in RESOURCE_KINDS:
                    yield last, self._id(Use.FAILURE, Part(obj))


WRITE_STATES = int(
    State.RENDER_TARGET
    | State.UNORDERED_ACCESS
    | State.DEPTH_WRITE
    | State.STREAM_OUT
    | State.COPY_DEST
    | State.RESOLVE_DEST
)
READABLE = ~(WRITE_STATES | int(State.COPY_SOURCE)) | int(State.UNORDERED_ACCESS)
"""The states in which a shader may read."""


_USERS = (v.Draw, v.Dispatch, v.Copy, v.ClearTarget, v.SetTargets, v.ResourceBarrier, v.EnhancedBarrier)


def _of_command(form: Form) -> Iterator[Access]:
    """Targets are used by the draws that follow, not by the call that sets them."""
    if isinstance(form, v.Draw | v.Dispatch):
        written = {(part.resource, part.subresource) for part in form.writes}
        yield from (Access(Use.READ, part) for part in form.reads if (part.resource, part.subresource) not in written)
        yield from (Access(Use.DRAW_WRITE if isinstance(form, v.Draw) else Use.WRITE, part) for part in form.writes)
    elif isinstance(form, v.Copy):
        yield from (Access(Use.COPY_SOURCE, form.src), Access(Use.COPY_DEST, form.dst))
    elif isinstance(form, v.ClearTarget):
        yield Access(Use.TARGET, form.target)
    elif isinstance(form, v.SetTargets):
        yield from (Access(Use.TARGET, part) for part in form.targets)
    elif isinstance(form, v.EnhancedBarrier):
        yield from (Access(Use.ENHANCED_BARRIER, Part(resource)) for resource in form.resources)
    elif isinstance(form, v.ResourceBarrier) and form.kind is BarrierKind.TRANSITION:
        yield Access(Use.TRANSITION, Part(form.resource, subresource=form.subresource), form)
