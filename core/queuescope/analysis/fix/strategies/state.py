"""For pipeline state that was lost or never set, and for queries that a list collides with."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec.structs import replace

from queuescope.analysis.editing import after, before
from queuescope.analysis.evidence import issuers
from queuescope.analysis.fix.case import Case, Proposal, repairs
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import PipelineKind
from queuescope.columns import NONE

_LOST = ("draw-without-pipeline", "draw-state-missing", "draw-without-target")
_RESTORERS = (v.ExecuteCommandList, v.FinishCommandList)
_SETTERS = (v.SetShader, v.SetTopology, v.SetTargets, v.SetViewports, v.Bind)


@repairs(*_LOST)
def restore_the_state(case: Case) -> Iterator[Proposal]:
    """Every such call back to the last draw threw the state away, not only the latest."""
    patch = case.patch()
    for cleared in dict.fromkeys(other for _, other, *_ in case.occurrences if other != NONE):
        context = case.on(cleared)
        work = case.previous(cleared, context, v.Draw, v.Dispatch, v.SetShader, v.ClearState)
        for call in case.between(work + 1, cleared + 1, context, *_RESTORERS):
            patch.change(call, replace(case.calls.form(call), restore=True))
    yield Proposal("pass TRUE, so that the context keeps its state", patch)


@repairs(*_LOST)
def set_the_state_again(case: Case) -> Iterator[Proposal]:
    """What the context had set for its last draw, and does not set again by itself."""
    patch, draws = case.patch(), dict[int, int]()
    for event, other, *_ in case.occurrences:
        if other != NONE:
            draws.setdefault(other, case.capture.call_of(event))
    latest: dict[int, dict[str, int]] = {}
    seen: dict[int, int] = {}
    for cleared, draw in sorted(draws.items()):
        context = case.on(cleared)
        setters = latest.setdefault(context, {})
        for call in case.between(seen.get(context, 0), cleared, context, *_SETTERS):
            setters |= {binding.slot: call for binding in case.calls.form(call).bindings()}
        seen[context] = cleared
        again = case.between(cleared, draw, context, *_SETTERS)
        slots = {binding.slot for call in again for binding in case.calls.form(call).bindings()}
        for call in sorted({call for slot, call in setters.items() if slot not in slots}):
            patch.add(after(cleared), case.calls.form(call), context)
    yield Proposal("set the state again", patch, fallback=True)


@repairs("pipeline-kind-mismatch")
def set_the_pipeline_again(case: Case) -> Iterator[Proposal]:
    """The last one of the right kind that the list had."""
    patch, mended = case.patch(), set[int]()
    setters: dict[tuple[int, PipelineKind], list[tuple[int, int]]] = {}
    for call in case.calls.where(v.CreateList, v.ResetList, v.SetPipeline).tolist():
        for obj in case.calls.form(call).named():
            if isinstance(made := case.creation(obj), v.CreatePipeline):
                setters.setdefault((case.list_of(call), made.kind), []).append((call, obj))
    for event, other, *_ in case.occurrences:
        work = issuers(case.capture, event)[0]
        kind = PipelineKind.GRAPHICS if isinstance(case.capture.form_of(event), v.Draw) else PipelineKind.COMPUTE
        start = case.previous(work, case.on(work), v.CreateList, v.ResetList)
        own = setters.get((case.on(work), kind), [])
        if (last := bisect_left(own, (work,)) - 1) != NONE and own[last][0] >= start and other not in mended:
            mended.add(other)
            patch.add(before(work), v.SetPipeline(pipeline=own[last][1]), case.on(work))
    yield Proposal("set the pipeline again", patch)


@repairs("descriptor-table-invalid")
def set_the_heap(case: Case) -> Iterator[Proposal]:
    patch, mended = case.patch(), set[tuple[int, int]]()
    for event, *_ in case.occurrences:
        heap, recording = getattr(case.calls.form(event), "heap", NONE), int(case.capture.cpu.recording[event])
        if heap != NONE and (recording, heap) not in mended:
            mended.add((recording, heap))
            patch.add(before(event), v.SetHeaps(heaps=(heap,)), case.on(event))
    yield Proposal("set the table's descriptor heap first", patch)


@repairs("bundle-heap-mismatch")
def match_the_heaps(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    for event, other, *_ in case.occurrences:
        caller = case.on(event)
        patch.add(before(event), case.calls.form(other), caller)
        earlier = case.previous(event, caller, v.SetHeaps, v.ResetList)
        following = case.next(event, caller, v.SetTable, v.Draw, v.Dispatch, v.Close)
        goes_on = following != NONE and not isinstance(case.calls.form(following), v.Close)
        if goes_on and earlier != NONE and isinstance(case.calls.form(earlier), v.SetHeaps):
            patch.add(after(event), case.calls.form(earlier), caller)
    yield Proposal("set the bundle's descriptor heaps in its caller", patch)


@repairs("query-conflict")
def keep_the_list_out_of_the_query(case: Case) -> Iterator[Proposal]:
    """The query should still take in the context's own draws, on whichever side of the list they are."""
    later, sooner = case.patch(), case.patch()
    drew = False
    for event, begin, *_ in reversed(case.occurrences):
        later.move([begin], after(event))
        drew |= bool(case.between(begin, event, case.on(event), v.Draw, v.Dispatch))
    ends: dict[tuple[int, ...], list[int]] = {}
    for end in case.calls.where(v.EndQuery).tolist():
        ends.setdefault((case.on(end), *case.calls.form(end).named()[:1]), []).append(end)
    for event, begin, *_ in case.occurrences:
        own = ends.get((case.on(event), case.calls.form(begin).named()[0]), [])
        sooner.move(own[(at := bisect_left(own, event)) : at + 1], before(event))
    yield Proposal("begin the query after the list", later, fallback=drew)
    yield Proposal("end the query before the list", sooner, fallback=not drew)
