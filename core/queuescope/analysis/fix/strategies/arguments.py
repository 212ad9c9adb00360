"""For a call that is refused over one argument, where the log shows what it has to be."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from queuescope.analysis.editing import after
from queuescope.analysis.fix.case import Case, Proposal, repairs
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, ListType, MapType, ResourceFlag
from queuescope.columns import NONE

_WORD = 4


@repairs("bundle-buffer-not-executable")
def make_the_buffer_executable(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    for event, *_ in case.occurrences:
        buffer = getattr(case.calls.form(event), "buffer", NONE)
        if isinstance(made := case.creation(buffer), v.CreateBuffer):
            flags = made.flags | ResourceFlag.ALLOW_INDIRECT_BUFFER
            patch.change(int(case.creators[buffer]), replace(made, flags=flags))
    yield Proposal("create the buffer with ALLOW_INDIRECT_BUFFER", patch)


@repairs("bundle-predication-nonzero")
def pass_no_predication(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    for event, *_ in case.occurrences:
        patch.change(event, replace(case.calls.form(event), predication_offset=0))
    yield Proposal("pass 0 as the reserved predication offset", patch)


@repairs("bundle-offset-misaligned", "bundle-compute-layout")
def lay_the_bundle_out(case: Case) -> Iterator[Proposal]:
    """The calls that write the bundle and its size word change along with the one that runs it."""
    patch, layouts = case.patch(), dict[tuple[int, int], v.ExecuteIndirectBundleX]()
    for event, *_ in case.occurrences:
        form = case.calls.form(event)
        assert isinstance(form, v.ExecuteIndirectBundleX)
        if case.rule == "bundle-offset-misaligned":
            new = replace(form, offset=form.offset + -form.offset % _WORD)
        else:
            offset = max(form.offset, _WORD)
            new = replace(form, offset=offset, size_buffer=form.buffer, size_offset=offset - _WORD)
        layouts[form.buffer, form.offset] = new
        patch.change(event, new)
    for (buffer, offset), new in layouts.items():
        for call in case.about(buffer, v.WriteBundle, v.PatchBundle, v.CloseBundleX):
            if getattr(writer := case.calls.form(call), "offset", NONE) == offset:
                has_size = getattr(writer, "size_offset", NONE) != NONE
                size = {"size_offset": new.size_offset} if has_size and new.size_buffer != NONE else {}
                patch.change(call, replace(writer, offset=new.offset, **size))
    yield Proposal("put the bundle and its size word where the GPU needs them", patch)


@repairs("bundle-malformed", "bundle-offset-misaligned")
def run_what_was_written(case: Case) -> Iterator[Proposal]:
    patch, written = case.patch(), dict[int, list[int]]()
    for event, *_ in case.occurrences:
        call, form = case.capture.call_of(event), case.capture.form_of(event)
        if not isinstance(form, v.ExecuteIndirectBundleX):
            continue
        if form.buffer not in written:
            writes = case.about(form.buffer, v.WriteBundle, v.CloseBundleX)
            written[form.buffer] = sorted(getattr(case.calls.form(each), "offset", 0) for each in writes)
        if count := bisect_right(written[form.buffer], form.offset):
            size = "exact" if form.size_buffer == NONE else form.max_size
            patch.change(call, replace(form, offset=written[form.buffer][count - 1], max_size=size))
    yield Proposal("pass the offset and size of the bundle that was written", patch)


@repairs("bundle-unpatched")
def patch_the_bundle(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    for writer in {case.capture.call_of(other) for _, other, *_ in case.occurrences if other != NONE}:
        if isinstance(form := case.calls.form(writer), v.WriteBundle):
            patch.add(after(writer), v.PatchBundle(offset=form.offset, buffer=form.buffer), case.on(writer))
    yield Proposal("patch the bundle before it runs", patch)


@repairs("deferred-map-invalid")
def discard_when_mapping(case: Case) -> Iterator[Proposal]:
    """Only the first `Map` of a recording has to discard. A read has no such stand-in."""
    patch, discarded = case.patch(), set[tuple[int, int]]()
    for event, *_ in case.occurrences:
        form = case.calls.form(event)
        assert isinstance(form, v.Map)
        key = case.previous(event, case.on(event), v.FinishCommandList), form.resource
        if form.map_type is MapType.WRITE or (form.map_type is MapType.WRITE_NO_OVERWRITE and key not in discarded):
            discarded.add(key)
            patch.change(event, replace(form, map_type=MapType.WRITE_DISCARD))
    yield Proposal("map with WRITE_DISCARD", patch)


@repairs("wrong-context-call")
def call_the_immediate_context(case: Case) -> Iterator[Proposal]:
    for context in np.flatnonzero(case.calls.objects.kind == Kind.IMMEDIATE)[:1].tolist():
        patch = case.patch()
        for event, *_ in case.occurrences:
            patch.change(event, case.calls.form(event), context)
        yield Proposal("make the call on the immediate context", patch)


@repairs("node-mask-invalid", "node-mismatch")
def name_one_node(case: Case) -> Iterator[Proposal]:
    patch, nodes = case.patch(), (1 << min(case.calls.settings.nodes, 64)) - 1
    for event, _, subject, *_ in case.occurrences:
        if case.rule == "node-mismatch":
            creator, mask = int(case.creators[subject]), getattr(case.creation(case.on(event)), "node_mask", 0)
        else:
            creator, mask = event, getattr(case.calls.form(event), "node_mask", 0) & nodes
        patch.change(creator, replace(case.calls.form(creator), node_mask=mask & -mask))
    yield Proposal("create it on the one node that it is used on", patch)


@repairs("queue-type-mismatch", "command-wrong-list-type", "allocator-type-mismatch")
def create_with_the_right_type(case: Case) -> Iterator[Proposal]:
    """A list and its allocators have one type: that of its queue, or the one that can record everything."""
    patch = case.patch()
    for made, event in {each.subject: each.event for each in case.occurrences}.items():
        model = {"queue-type-mismatch": case.on(event), "allocator-type-mismatch": made}.get(case.rule, NONE)
        kind = ListType.DIRECT if model == NONE else getattr(case.creation(model), "type", ListType.DIRECT)
        starts = (case.calls.form(call) for call in case.about(made, v.CreateList, v.ResetList))
        for obj in {made, *(getattr(form, "allocator", NONE) for form in starts)} - {NONE}:
            if form := case.creation(obj):
                patch.change(int(case.creators[obj]), replace(form, type=kind))
    yield Proposal("create the list and its allocator with the type that their use needs", patch)
