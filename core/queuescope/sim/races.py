"""Finds accesses that overlap, conflict and are unordered, with a last-access record per resource."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np

from queuescope.arrays import pick
from queuescope.calls.form import Part
from queuescope.columns import NONE
from queuescope.sim.accesses import WRITES, Access, Accesses, Resource, Use
from queuescope.sim.clocks import Clock, tick_of
from queuescope.sim.objects import Op
from queuescope.sim.records import Extent, Record, Records
from queuescope.sim.run import Run

_FOREVER = 2**65
_MOST_RIVALS = 16
"""An access that races is one occurrence, shown with the earliest rival found. This many of each role are tried."""
_SHADER_USES = (Use.READ, Use.WRITE, Use.DRAW_WRITE)


class Clash(Enum):
    QUEUES = auto()
    CPU_AND_GPU = auto()
    PACKETS = auto()
    UNCHECKED = auto()
    """A CPU range against a shader's use of the bare name."""


class Race(NamedTuple):
    clash: Clash
    event: int
    access: Access
    earlier: int
    earlier_access: Access
    earlier_op: Op | None


@dataclass
class Races:
    found: list[Race] = field(default_factory=list)
    unchecked: set[Clash] = field(default_factory=set)


class _Role(NamedTuple):
    """All about an access that decides what it conflicts with."""

    cpu: bool
    use: Use
    bare: bool


_Actor = tuple[int, int, Clock, Op | None]
"""Who makes an access: its axis, its tick on that, its clock, and its operation if it is on a queue."""


class _Players(NamedTuple):
    """The records of one role, and those of the roles that it conflicts with."""

    records: Records
    rivals: list[tuple[Records, Clash]]


def find_races(run: Run, accesses: Accesses) -> Races:
    races = Races()
    segments = run.tree.segments
    on_cpu = {
        call: (thread.strand.axis, tick_of(clock, thread.strand.axis), clock, None)
        for call, thread, clock in run.world.cpu_accesses
    }

    def actor(event: int, segment: int) -> _Actor:
        op, moment = (None, None) if segment == NONE else segments[segment]
        return (op.queue.axis, op.ticket, moment.clock, op) if op and moment else on_cpu[event]

    wanted = accesses.began & ~accesses.are({Use.ENHANCED_BARRIER, Use.FAILURE})
    lane = pick(run.nodes.lane, accesses.events - run.first_node)
    low, high = np.full(len(run.calls.objects), 2**62), np.full(len(run.calls.objects), NONE)
    np.minimum.at(low, accesses.resource[wanted], lane[wanted])
    np.maximum.at(high, accesses.resource[wanted], lane[wanted])
    for resource, events, used, within in accesses.by_resource(wanted & (low < high)[accesses.resource]):
        _scan(races, resource, events, used, list(map(actor, events, within)))
    return races


def _scan(races: Races, resource: Resource, events: list[int], used: list[Access], actors: list[_Actor]) -> None:
    extent_of = {part: _extent(part) for part in {access.part for access in used} if not part.bare}
    extents = [extent_of.get(access.part) for access in used] if extent_of else [None] * len(used)
    bounds: defaultdict[tuple[int, Use], set[int]] = defaultdict(set)
    for access, actor, extent in zip(used, actors, extents, strict=True) if extent_of else ():
        bounds[actor[0], access.use].update(extent or ())
    roles: dict[tuple[bool, Use, bool], _Players] = {}
    by_subresource = False
    for row, (access, (axis, tick, clock, op), extent) in enumerate(zip(used, actors, extents, strict=True)):
        if extent and access.part.subresource != NONE:
            by_subresource = True
        elif by_subresource and not extent:
            if access.use is not Use.TRANSITION:
                races.unchecked.add(Clash.QUEUES)
                continue
            by_subresource = False

        role = op is None, access.use, not extent
        own, rivals = roles.get(role) or _introduce(roles, _Role(*role), resource)
        for records, clash in rivals:
            enough = len(races.found) + _MOST_RIVALS
            for rival in records.unproved(clock, extent, axis):
                if rival.axis == axis:
                    continue
                proved = tick_of(clock, rival.axis)
                earlier = rival.last_within(extent, proved)
                if earlier == NONE or actors[earlier][1] <= proved:
                    continue
                if clash is Clash.UNCHECKED:
                    races.unchecked.add(Clash.CPU_AND_GPU)
                    break
                races.found.append(Race(clash, events[row], access, events[earlier], used[earlier], actors[earlier][3]))
                if len(races.found) == enough:
                    break
        record = own.by_axis.get(axis) or Record(axis, sorted(bounds[axis, access.use]) if extent else [])
        record.add(row, tick, extent)
        own.note(record)


def _extent(part: Part) -> Extent:
    if part.subresource != NONE:
        return part.subresource, part.subresource + 1
    return part.offset, _FOREVER if part.size == NONE else part.offset + part.size


def _introduce(roles: dict[tuple[bool, Use, bool], _Players], role: _Role, resource: Resource) -> _Players:
    new = roles[role] = _Players(Records(), [])
    for other, players in roles.items():
        if clash := _clash(role, _Role(*other), resource.texture, resource.simultaneous):
            new.rivals.append((players.records, clash))
            if players is not new:
                players.rivals.append((new.records, clash))
    return new


@cache
def _clash(a: _Role, b: _Role, texture: bool, simultaneous: bool) -> Clash | None:
    if b.cpu:
        a, b = b, a
    if b.cpu or (Use.TRANSITION in (a.use, b.use) and (a.cpu or simultaneous or not texture)):
        return None
    writes = [role.use in WRITES or role.use is Use.TRANSITION for role in (a, b)]
    if not a.cpu:
        return Clash.QUEUES if (all(writes) if simultaneous else any(writes)) else None
    if not any(writes):
        return None
    if b.use is Use.PACKET_READ:
        return Clash.PACKETS
    if a.use is Use.PACKET_WRITE:
        return None
    return Clash.UNCHECKED if not a.bare and b.bare and b.use in _SHADER_USES else Clash.CPU_AND_GPU
