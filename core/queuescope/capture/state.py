"""Pipeline state at any event, found by search over `Bindings`.

A Direct3D 12 list's state depends on the bundles and packets that it runs, so its settings are keyed by node. A
Direct3D 11 context's state depends only on the calls made on it, so its settings are keyed by context and call order.
"""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from queuescope.arrays import Longs, Ragged, first_failing, pick, stable_order, stretches, unique
from queuescope.calls import slots
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Trait
from queuescope.calls.form import CONTEXT_KINDS, Binding
from queuescope.calls.tables import Calls, Index
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.model import Capture
from queuescope.capture.tables import Bindings, Cpu, Nodes, Recordings
from queuescope.columns import NONE, Ints, Mask

CLEARS = "(cleared)"
RESTORES = "(restored)"
"""Not slots: the calls that clear a context's whole state, and those that pass TRUE to keep it."""

CONTEXT_KEY = 32
"""A Direct3D 11 key is the context's id plus one, shifted by this, with the call's order below it."""

_ALWAYS_12 = (slots.PIPELINE, slots.TOPOLOGY, slots.TARGETS, slots.VIEWPORTS)
_ALWAYS_11 = (slots.VS, slots.PS, slots.TOPOLOGY, slots.TARGETS, slots.VIEWPORTS)


class Provenance(Enum):
    SET = "set here"
    INITIAL = "initial state"
    DUMMY = "dummy pipeline"
    INHERITED = "inherited by the bundle"
    LEAKED = "leaked from a bundle"
    RESTORED = "restored by ExecuteCommandList"
    CARRIED = "carried over by FinishCommandList"
    CLEARED = "cleared"
    UNSET = "never set"

    @property
    def text(self) -> str:
        return self.value


class Bound(NamedTuple):
    binding: Binding
    origin: Provenance
    event: int
    """What set or cleared it."""


def is_default(binding: Binding) -> bool:
    return not binding.objects and not binding.text


@dataclass(frozen=True)
class Positions:
    """Where to look: the settings with keys from `floor` up to, but not including, `key`."""

    key: Longs
    floor: Longs
    bundle_floor: Longs
    """The floor for what a bundle does not inherit."""


@dataclass(frozen=True)
class StateSearch:
    calls: Calls
    cpu: Cpu
    nodes: Nodes
    recordings: Recordings
    bindings: Bindings
    slots: tuple[str, ...]

    @classmethod
    def build(cls, calls: Calls, cpu: Cpu, nodes: Nodes, recordings: Recordings) -> Self:
        ids = {slots.PIPELINE: 0, CLEARS: 1, RESTORES: 2}
        by_form: list[list[int]] = [[]] * len(calls.forms)
        for row in np.flatnonzero(calls.forms.have(Trait.STATE)).tolist():
            by_form[row] = [ids.setdefault(each.slot, len(ids)) for each in calls.forms[row].bindings()]
        for row in calls.forms.rows(v.ClearState, v.ExecuteCommandList, v.FinishCommandList):
            by_form[row] = [ids[RESTORES if getattr(calls.forms[row], "restore", False) else CLEARS]]
        slots_of = Ragged(by_form)
        sets = slots_of.counts > 0
        on_context = np.append(np.isin(calls.objects.kind, CONTEXT_KINDS), False)

        setters = np.flatnonzero(sets[nodes.form])
        setters = setters[~nodes.is_unsubmitted_list(setters)]
        made: Ints = nodes.call[setters]
        skipped = (nodes.kind[setters] == NodeKind.PACKET) & (nodes.status[setters] == Status.DROPPED)
        setters = setters[~on_context[calls.rows.on[made]] & (cpu.status[made] != Status.DROPPED) & ~skipped]
        which, slot_12 = slots_of.gather(nodes.form[setters])
        groups = np.flatnonzero(nodes.recording != NONE)
        groups = groups[recordings.initial_state[nodes.recording[groups]] != NONE]
        key_12 = np.concatenate([setters[which], groups])
        slot_12 = np.concatenate([slot_12, np.zeros(len(groups), np.int64)])

        made = np.flatnonzero(sets[calls.rows.form] & on_context[calls.rows.on])
        made = made[(cpu.status[made] == Status.RAN) | (cpu.status[made] == Status.REFUSED)]
        which, slot_11 = slots_of.gather(calls.rows.form[made])
        made = made[which]
        key_11 = (calls.rows.on[made].astype(np.int64) + 1) << CONTEXT_KEY | cpu.order[made]

        key, slot = np.concatenate([key_12, key_11]), np.concatenate([slot_12, slot_11])
        order = np.argsort(key, kind="stable")
        order = order[stable_order(slot[order])]
        event = np.concatenate([key_12 + len(calls), made])
        columns = {"slot": slot[order].astype(np.int32), "key": key[order], "event": event[order].astype(np.int32)}
        return cls(calls, cpu, nodes, recordings, Bindings(columns), tuple(ids))

    def at_nodes(self, rows: Ints) -> Positions:
        """Just before these nodes; for a Direct3D 12 list, just inside it."""
        nodes = self.nodes
        on_context = self.on_context(nodes.call[rows])
        is_list = nodes.kind[rows] == NodeKind.LIST
        scope = np.where(is_list | (nodes.scope[rows] == NONE), rows, nodes.scope[rows]).astype(np.int64)
        floor = np.where(nodes.scope[scope] == NONE, scope, nodes.scope[scope])
        bundle_floor = np.where(nodes.kind[scope] == NodeKind.BUNDLE, scope, floor)
        found = Positions(rows.astype(np.int64) + is_list, floor, bundle_floor)
        if on_context.any():
            other = self.at_calls(nodes.call[rows[on_context]])
            found.key[on_context], found.floor[on_context] = other.key, other.floor
            found.bundle_floor[on_context] = other.floor
        return found

    def at_calls(self, made: Ints, after: bool = False) -> Positions:
        """Just before, or after, these calls on Direct3D 11 contexts."""
        base = (self.receiver(made) + 1) << CONTEXT_KEY
        key = base + self.cpu.order[made] + after
        keys = self.bindings.key[self._rows(CLEARS)]
        floor = np.maximum(pick(keys, np.searchsorted(keys, key) - 1), base)
        return Positions(key, floor, floor)

    def receiver(self, made: Ints) -> Longs:
        """The list or context that these calls went to, which for a present is not their `on`."""
        recording = self.cpu.recording[made]
        return np.where(recording == NONE, self.calls.rows.on[made], pick(self.recordings.owner, recording))

    def on_context(self, made: Ints) -> Mask:
        kinds = self.calls.objects.kind
        if len(made) > len(kinds) and not np.isin(kinds, CONTEXT_KINDS).any():
            return np.zeros(len(made), np.bool_)
        return np.isin(pick(kinds, self.receiver(made)), CONTEXT_KINDS)

    def setters(self, slot: str, at: Positions) -> Longs:
        """The events whose setting of the slot holds there, or NONE."""
        rows = self._rows(slot)
        keys = self.bindings.key[rows]
        last = np.searchsorted(keys, at.key) - 1
        own = slot == slots.TOPOLOGY or (slot == slots.PIPELINE and not self.calls.settings.xbox)
        holds = pick(keys, last) >= (at.bundle_floor if own else at.floor)
        return pick(self.bindings.event[rows], np.where(holds, last, NONE))

    def slots_set(self, at: Positions) -> set[str]:
        """At one position, all that have a setter from its floor on."""
        keys, first, stop = self.bindings.key, self._bounds[:-1], self._bounds[1:]
        if not len(keys):
            return set()
        before = first_failing(first, stop, lambda rows: keys[rows] < at.key[0])
        found = np.flatnonzero((before > first) & (keys[before - 1] >= at.floor[0]))
        return set(map(self.slots.__getitem__, found.tolist())) - {CLEARS, RESTORES}

    def values(self, slot: str, setters: Ints) -> tuple[Longs, list[Binding]]:
        """Per setter, its position in a list of what they put in the slot. The list starts with the default."""
        calls, forms = self.calls, self.calls.forms
        first, stop = stretches(setters)
        setters = setters[first]
        node = np.maximum(setters - len(calls), NONE)
        source = np.where(node == NONE, pick(calls.rows.form, np.where(node == NONE, setters, NONE)), NONE)
        source = np.maximum(source, pick(self.nodes.form, node))
        if slot == slots.PIPELINE:
            initial = pick(self.recordings.initial_state, pick(self.nodes.recording, node))
            source = np.where(initial == NONE, source, len(forms) + initial)
        distinct = unique(source[source != NONE])
        found = [Binding(slot)]
        for each in distinct.tolist():
            if each >= len(forms):
                found.append(slots.holding(slot, each - len(forms)))
            else:
                found.append({binding.slot: binding for binding in forms[each].bindings()}.get(slot, found[0]))
        return np.repeat(np.searchsorted(distinct, source, side="right"), stop - first), found

    def are_set(self, slot: str, at: Positions) -> Mask:
        """Whether the slot holds anything but its default."""
        index, values = self.values(slot, self.setters(slot, at))
        return np.array([not is_default(value) for value in values])[index]

    def events_of(self, slot: str) -> Ints:
        return self.bindings.event[self._rows(slot)]

    def _rows(self, slot: str) -> slice:
        return self._slot_rows.get(slot, slice(0, 0))

    @cached_property
    def _bounds(self) -> Longs:
        return np.searchsorted(self.bindings.slot, np.arange(len(self.slots) + 1, dtype=np.int32))

    @cached_property
    def _slot_rows(self) -> dict[str, slice]:
        bounds = self._bounds.tolist()
        return {slot: slice(bounds[row], bounds[row + 1]) for row, slot in enumerate(self.slots)}


@per_capture
def _search(capture: Capture) -> StateSearch:
    return StateSearch(
        capture.calls, capture.cpu, capture.nodes, capture.recordings, capture.bindings, capture.meta.slots
    )


def bound_values(capture: Capture, slot: str, nodes: Ints) -> tuple[Longs, list[Binding]]:
    """What the slot holds at each node, as its position in a list."""
    search = _search(capture)
    return search.values(slot, search.setters(slot, search.at_nodes(nodes)))


def slots_set_at(capture: Capture, event: Index, *, after: bool = False) -> set[str]:
    """Those that anything has set since the list began, or the context was cleared."""
    at = _position(capture, event, after)
    return _search(capture).slots_set(at) if at else set()


def _position(capture: Capture, event: Index, after: bool) -> Positions | None:
    search, node = _search(capture), capture.node_of(event)
    made = np.array([capture.call_of(event)])
    if search.on_context(made)[0]:
        if after and node != NONE and capture.nodes.kind[node] == NodeKind.MARKER:
            inside = capture.nodes.call[node : capture.nodes.stop[node]]
            made = inside[[np.argmax(capture.cpu.order[inside])]]
        return search.at_calls(made, after)
    if node == NONE or (capture.nodes.scope[node] == NONE and capture.nodes.kind[node] != NodeKind.LIST):
        return None
    at = search.at_nodes(np.array([node]))
    if after:
        at.key[0] = capture.nodes.stop[node]
    return at


def bound_at(
    capture: Capture, event: Index, *, after: bool = False, others: set[str] | None = None
) -> dict[str, Bound]:
    """The state just before or after a node, or a call on a context: the main slots, and the `others` that were set."""
    search, node, at = _search(capture), capture.node_of(event), _position(capture, event, after)
    if at is None:
        return {}
    state, on_context = {}, bool(at.floor[0] >> CONTEXT_KEY)
    always = _ALWAYS_11 if on_context else _ALWAYS_12
    for slot in (*always, *sorted((search.slots_set(at) if others is None else others) - {*always})):
        setter = search.setters(slot, at)
        if setter[0] != NONE:
            index, values = search.values(slot, setter)
            origin = _origin_11(search, int(setter[0]), at) if on_context else _origin_12(capture, setter[0], node)
            state[slot] = Bound(values[index[0]], origin, int(setter[0]))
        elif slot in always:
            cleared = int(search.setters(CLEARS, at)[0])
            unset = Provenance.DUMMY if slot == slots.PIPELINE else Provenance.UNSET
            state[slot] = Bound(Binding(slot), unset if cleared == NONE else Provenance.CLEARED, cleared)
    return state


def _origin_11(search: StateSearch, setter: int, at: Positions) -> Provenance:
    restore = int(search.setters(RESTORES, at)[0])
    if restore == NONE or search.cpu.order[restore] < search.cpu.order[setter]:
        return Provenance.SET
    return Provenance.CARRIED if isinstance(search.calls.form(restore), v.FinishCommandList) else Provenance.RESTORED


def _origin_12(capture: Capture, setter_event: Index, node: int) -> Provenance:
    nodes, setter = capture.nodes, capture.node_of(setter_event)
    initial = nodes.recording[setter] != NONE
    home = setter if initial else nodes.scope[setter]
    here = node if nodes.kind[node] == NodeKind.LIST else nodes.scope[node]
    if home == here:
        return Provenance.INITIAL if initial else Provenance.SET
    return Provenance.LEAKED if nodes.kind[here] == NodeKind.LIST else Provenance.INHERITED
