"""For a resource in the wrong state: add the barrier that is missing, or correct the one that is wrong."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from queuescope.analysis.editing import Patch, Place, after, before
from queuescope.analysis.evidence import Occurrence, issuers
from queuescope.analysis.fix.case import Case, Proposal, repairs
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import BarrierFlag, BarrierKind, ListType, State
from queuescope.calls.form import Form, Part
from queuescope.capture.enums import LaneKind
from queuescope.columns import NONE
from queuescope.sim.accesses import WRITE_STATES

_ADD = "add the missing barrier"
_CORRECT = "correct the barrier"
_COPY_STATES = State.COPY_DEST | State.COPY_SOURCE


class _Gap(NamedTuple):
    """A resource that is in `actual` since the event `since`, where `users` need it in `wanted`."""

    resource: int
    subresource: int
    actual: State
    wanted: State
    since: int
    users: list[int]

    def barrier(self) -> v.ResourceBarrier:
        return v.ResourceBarrier(
            resource=self.resource, before=self.actual, after=self.wanted, subresource=self.subresource
        )


@repairs("resource-state-wrong", "barrier-state-mismatch")
def add_a_barrier(case: Case) -> Iterator[Proposal]:
    gaps = _gaps(case)
    at_use, bracketing, handing_over = case.patch(), case.patch(), case.patch()
    for gap in gaps:
        split = case.capture.form_of(gap.since) if gap.since != NONE else None
        if isinstance(split, v.ResourceBarrier) and split.flags is BarrierFlag.BEGIN_ONLY:
            _add(case, at_use, _before_use(case, gap.users[0]), replace(split, flags=BarrierFlag.END_ONLY))
            continue
        if gap.actual == gap.wanted:
            continue
        _add(case, at_use, _before_use(case, gap.users[0]), gap.barrier())
        if gap.since != NONE:
            _add(case, handing_over, _end_of_list(case, _in_list(case, gap.since)), gap.barrier())
        by_recording: dict[int, list[int]] = {}
        for user in gap.users:
            by_recording.setdefault(int(case.capture.cpu.recording[_in_list(case, user)]), []).append(user)
        by_recording.pop(NONE, None)
        for users in by_recording.values() if case.rule == "resource-state-wrong" else ():
            back = gap._replace(actual=gap.wanted, wanted=gap.actual)
            _add(case, bracketing, _before_use(case, users[0]), gap.barrier())
            _add(case, bracketing, after(_in_list(case, users[-1])), back.barrier())
    # Just before a barrier that goes straight back, it would do nothing but quiet the rule.
    undone = any(getattr(case.capture.form_of(gap.users[0]), "after", None) == gap.actual for gap in gaps)
    yield Proposal(_ADD, at_use, fallback=undone)
    yield Proposal("add barriers around the use", bracketing)
    yield Proposal("add a barrier at the end of the list that last changed the state", handing_over)


@repairs("resource-state-wrong", "barrier-state-mismatch")
def correct_a_barrier(case: Case) -> Iterator[Proposal]:
    this, last, creation = case.patch(), case.patch(), case.patch()
    for gap in _gaps(case):
        for user in gap.users:
            if isinstance(form := case.capture.form_of(user), v.ResourceBarrier) and form.after != gap.actual:
                this.change(case.capture.call_of(user), replace(form, before=gap.actual))
        if gap.since == NONE:
            if isinstance(made := case.creation(gap.resource), v.CreateTexture):
                creation.change(int(case.creators[gap.resource]), replace(made, state=gap.wanted))
        elif isinstance(form := case.capture.form_of(gap.since), v.ResourceBarrier) and form.before != gap.wanted:
            last.change(case.capture.call_of(gap.since), replace(form, after=gap.wanted))
    yield Proposal(_CORRECT, this)
    yield Proposal("correct the barrier before it", last, fallback=case.rule == "barrier-state-mismatch")
    yield Proposal("create the resource in the state that it needs", creation, fallback=True)


@repairs("barrier-state-mismatch")
def swap_the_states(case: Case) -> Iterator[Proposal]:
    """Only in a recording's first wrong barrier on the resource: the others may be wrong because of it."""
    patch, seen = case.patch(), set[tuple[int, int]]()
    for user, gap in sorted((user, each) for each in _gaps(case) for user in each.users):
        call, form = case.capture.call_of(user), case.capture.form_of(user)
        key = int(case.capture.cpu.recording[call]), gap.resource
        if key not in seen and isinstance(form, v.ResourceBarrier) and form.after == gap.actual:
            patch.change(call, replace(form, before=form.after, after=form.before))
        seen.add(key)
    yield Proposal("swap the barrier's two states", patch, fallback=True)


@repairs("barrier-invalid", "barrier-wrong-list-type")
def make_the_barrier_valid(case: Case) -> Iterator[Proposal]:
    from_actual, narrowed = case.patch(), case.patch()
    for event, *_ in case.occurrences:
        form = case.calls.form(event)
        assert isinstance(form, v.ResourceBarrier)
        kind = getattr(case.creation(case.on(event)), "type", ListType.DIRECT)
        old, new = _allowed(form.before, kind), _allowed(form.after, kind)
        if old == new == State.UNORDERED_ACCESS:
            narrowed.change(event, v.ResourceBarrier(resource=form.resource, kind=BarrierKind.UAV))
        elif old != new:
            narrowed.change(event, replace(form, before=old, after=new))
        if (actual := _last_recorded(case, event, form.resource)) != new:
            from_actual.change(event, replace(form, before=actual, after=new))
    yield Proposal(_CORRECT, narrowed)
    yield Proposal(_CORRECT, from_actual)


def _gaps(case: Case) -> list[_Gap]:
    changes, first_node = case.capture.transitions, len(case.calls)
    columns = (changes.resource, changes.node, changes.state)
    states = {(obj, first_node + node): state for obj, node, state in zip(*(c.tolist() for c in columns), strict=True)}
    gaps: dict[tuple[object, ...], _Gap] = {}
    uses_at = cache(lambda event: _uses(case.capture.form_of(event)))
    for each in case.occurrences:
        initial = getattr(case.creation(each.subject), "state", State.COMMON)
        actual = State(states.get((each.subject, each.other), initial))
        subresource, wanted = _wanted(case, each, uses_at(each.event).get(each.subject, []))
        gap = _Gap(each.subject, subresource, actual, wanted, each.other, [])
        gaps.setdefault(gap[:-1], gap).users.append(each.event)
    return list(gaps.values())


def _uses(form: Form) -> dict[int, list[tuple[Part, State]]]:
    """By resource."""
    uses: list[tuple[Part, State]] = []
    if isinstance(form, v.Copy):
        uses = [(form.dst, State.COPY_DEST), (form.src, State.COPY_SOURCE)]
    elif isinstance(form, v.ClearTarget):
        uses = [(form.target, State.RENDER_TARGET)]
    elif isinstance(form, v.Draw | v.Dispatch):
        read = State.PIXEL_SHADER_RESOURCE if isinstance(form, v.Draw) else State.NON_PIXEL_SHADER_RESOURCE
        uses = [(part, State.UNORDERED_ACCESS) for part in form.writes] + [(part, read) for part in form.reads]
    by_resource: dict[int, list[tuple[Part, State]]] = {}
    for use in uses:
        by_resource.setdefault(use[0].resource, []).append(use)
    return by_resource


def _wanted(case: Case, occurrence: Occurrence, uses: list[tuple[Part, State]]) -> tuple[int, State]:
    """The subresource that the command uses, and the state that it needs."""
    capture, (event, since, *_) = case.capture, occurrence
    form, lane = capture.form_of(event), capture.lanes[capture.lane_of(event)].kind
    changed = NONE if since == NONE else getattr(capture.form_of(since), "subresource", NONE)
    if isinstance(form, v.ResourceBarrier):
        return max(form.subresource, changed), form.before
    if isinstance(form, v.Present):
        return NONE, State.COMMON
    if not uses:
        return NONE, State.RENDER_TARGET
    # Of several subresources, the one whose state was last changed is the likeliest.
    part, state = next((use for use in uses if use[0].subresource == changed), uses[0])
    handed_over = lane is LaneKind.COPY and since != NONE and capture.lane_of(since) != capture.lane_of(event)
    return part.subresource, State.COMMON if handed_over else state


def _in_list(case: Case, event: int) -> int:
    """The call in a submitted list that runs this command: itself, or its `ExecuteBundle`. Bundles have no barriers."""
    return issuers(case.capture, event)[-2:][0]


def _before_use(case: Case, user: int) -> Place | None:
    if not isinstance(case.capture.form_of(user), v.Present):
        return before(_in_list(case, user))
    submit = case.previous(case.capture.call_of(user), case.queue(user), v.ExecuteCommandLists)
    lists = () if submit == NONE else getattr(case.calls.form(submit), "lists", ())
    start = case.previous(submit, lists[-1], v.CreateList, v.ResetList) if lists else NONE
    return None if start == NONE else _end_of_list(case, start)


def _end_of_list(case: Case, call: int) -> Place | None:
    recording = case.capture.cpu.recording[call]
    close = NONE if recording == NONE else int(case.capture.recordings.closed[recording])
    return before(close) if close >= 0 else None


def _add(case: Case, patch: Patch, place: Place | None, barrier: v.ResourceBarrier) -> None:
    if place:
        patch.add(place, barrier, case.on(place.call))


def _allowed(state: State, kind: ListType) -> State:
    """The nearest state that is valid, and that this type of list knows."""
    if writing := int(state) & WRITE_STATES:
        state = State(writing & -writing)
    if kind is ListType.COPY:
        return state & _COPY_STATES
    if kind is ListType.COMPUTE and state & State.PIXEL_SHADER_RESOURCE:
        return State(int(state) - State.PIXEL_SHADER_RESOURCE) | State.NON_PIXEL_SHADER_RESOURCE
    return state


def _last_recorded(case: Case, call: int, resource: int) -> State:
    """The state that the resource's last transition before this call names, or else its first."""
    while (call := case.previous(call, resource, v.ResourceBarrier)) != NONE:
        if isinstance(form := case.calls.form(call), v.ResourceBarrier) and form.kind is BarrierKind.TRANSITION:
            return form.after
    return getattr(case.creation(resource), "state", State.COMMON)
