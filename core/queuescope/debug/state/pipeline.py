"""Pipeline state around an event, as a person wants to see it."""

from dataclasses import dataclass

from queuescope.calls import slots
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, Trait
from queuescope.calls.form import CONTEXT_KINDS, Binding
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import NodeKind
from queuescope.capture.model import Capture
from queuescope.capture.state import Bound, Provenance, bound_at, is_default, slots_set_at
from queuescope.columns import NONE
from queuescope.debug.order import first_execution, first_where

_CALLS = (v.ExecuteCommandList, v.ExecuteBundle, v.ExecuteIndirectBundleX, v.FinishCommandList)
_LOOK_BACK = 1 << 16


@dataclass(frozen=True)
class Slot:
    name: str
    before: Bound
    """At a draw or dispatch, what the previous one had; otherwise what the event found."""
    after: Bound
    needed: bool
    """Whether the event is a draw or dispatch that reads it."""

    @property
    def changed(self) -> bool:
        return self.before.binding != self.after.binding

    @property
    def missing(self) -> bool:
        return self.needed and is_default(self.after.binding)


@dataclass(frozen=True)
class PipelineState:
    event: int
    """Where it was read: for a recorded command its first execution, for a group its last child."""
    side_by_side: bool
    """Whether the event runs a list or bundle, or finishes one, so that `before` matters as much as `after`."""
    slots: tuple[Slot, ...]
    """Those that hold something, or just did, or should."""
    unread: int
    """How many more were set, and were not looked at."""


def pipeline_at(capture: Capture, event: int, most: int | None = None) -> PipelineState | None:
    """None for an event that has no pipeline state, such as a signal. It reads `most` slots besides the main ones."""
    event = _subject(capture, event)
    if event == NONE:
        return None
    form = capture.form_of(event)
    earlier = _previous_work(capture, event) if form.traits & (Trait.DRAW | Trait.DISPATCH) else NONE
    earlier = event if earlier == NONE else earlier
    used = sorted(slots_set_at(capture, event, after=True) | slots_set_at(capture, earlier))
    others = _deciding(capture).union(used[:most])
    before, after = bound_at(capture, earlier, others=others), bound_at(capture, event, after=True, others=others)
    needed = _needed(capture, event, after)
    every = (
        Slot(name, _bound(before, name), _bound(after, name), name in needed)
        for name in dict.fromkeys((*needed, *after, *before))
    )
    shown = tuple(slot for slot in every if slot.needed or slot.changed or not is_default(slot.after.binding))
    return PipelineState(event, isinstance(form, _CALLS), shown, len(set(used) - others - {*after}))


def missing_at(capture: Capture, event: int) -> dict[str, Bound]:
    """The empty slots that a draw or dispatch reads."""
    if not capture.form_of(event).traits & (Trait.DRAW | Trait.DISPATCH) or (event := _subject(capture, event)) == NONE:
        return {}
    state = bound_at(capture, event, after=True, others=_deciding(capture))
    return {
        name: bound for name in _needed(capture, event, state) if is_default((bound := _bound(state, name)).binding)
    }


@per_capture
def _deciding(capture: Capture) -> set[str]:
    """The slots that `_needed` may name or look at, besides the main ones."""
    return {name for name in capture.meta.slots if name in (slots.CS, slots.DEPTH) or name.startswith(slots.OUTPUT_UAV)}


def _bound(state: dict[str, Bound], slot: str) -> Bound:
    """A slot that is not listed, but was a moment ago, has been cleared with the rest."""
    if slot in state:
        return state[slot]
    cleared = (each.event for each in state.values() if each.origin == Provenance.CLEARED)
    return Bound(Binding(slot), Provenance.CLEARED, next(cleared, NONE))


def _on_context(capture: Capture, event: int) -> bool:
    receiver = capture.calls.rows.on[capture.call_of(event)]
    return receiver != NONE and capture.calls.kind(receiver) in CONTEXT_KINDS


def _subject(capture: Capture, event: int) -> int:
    if event != NONE and capture.node_of(event) == NONE:
        if _on_context(capture, event):
            return event
        event = first_execution(capture, event)
    if event == NONE:
        return NONE
    node, nodes = capture.node_of(event), capture.nodes
    if nodes.kind[node] <= NodeKind.MARKER and not isinstance(capture.form_of(event), _CALLS[:3]):
        node = int(nodes.stop[node]) - 1
    event = capture.node_event(node)
    return event if nodes.scope[node] != NONE or _on_context(capture, event) else NONE


def _previous_work(capture: Capture, event: int) -> int:
    """The draw or dispatch before this one in the same list or bundle, or on the same context."""
    works, node = capture.calls.forms.have(Trait.DRAW | Trait.DISPATCH), capture.node_of(event)
    table, row = (capture.calls.rows, event) if node == NONE else (capture.nodes, node)
    owner = capture.calls.rows.on if node == NONE else capture.nodes.scope
    found = first_where(
        max(row - _LOOK_BACK, 0), row, lambda rows: works[table.form[rows]] & (owner[rows] == owner[row]), True
    )
    return NONE if found == NONE else found + event - row


def _needed(capture: Capture, event: int, bound: dict[str, Bound]) -> tuple[str, ...]:
    traits, receiver = capture.form_of(event).traits, capture.calls.rows.on[capture.call_of(event)]
    eleven = receiver != NONE and capture.calls.kind(receiver) != Kind.LIST
    if Trait.DISPATCH in traits:
        return (slots.CS if eleven else slots.PIPELINE,)
    if Trait.DRAW not in traits:
        return ()
    outputs = [each.binding for name, each in bound.items() if name == slots.DEPTH or name.startswith(slots.OUTPUT_UAV)]
    writes_elsewhere = getattr(capture.form_of(event), "writes", ()) or not all(map(is_default, outputs))
    targets = () if writes_elsewhere else (slots.TARGETS,)
    return (slots.VS if eleven else slots.PIPELINE, slots.TOPOLOGY, *targets, slots.VIEWPORTS)
