"""For a list that is still open when it must not be: close it first, or keep out of its way."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from queuescope.analysis.editing import Patch, after, before
from queuescope.analysis.fix.case import Case, Handshakes, Proposal, repairs
from queuescope.analysis.fix.strategies.refilling import is_refilled, record_afresh
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind
from queuescope.columns import NONE

_BOUNDS = (v.Close, v.CloseBundleX, v.ResetList)
_RECENT = 16


@repairs(
    *("async-open-at-suspend", "async-open-at-present", "async-owner-uses-queue", "async-list-reexecuted"),
    *("allocator-reset-while-recording", "allocator-in-use", "reset-open-list"),
    *("open-list-executed", "bundle-call-invalid"),
)
def close_first(case: Case) -> Iterator[Proposal]:
    known = [each for each in case.occurrences if each.other != NONE]
    # A list that is left open cannot be reset, so its later occurrences may be only the aftermath of the first.
    firsts = {each.other: each for each in reversed(known)}
    for chosen in (known, firsts.values()):
        yield from closing(case, [(event, case.list_of(other)) for event, other, *_ in chosen], case.patch)


@repairs(
    *("async-list-reexecuted", "allocator-reset-while-recording", "allocator-in-use", "reset-open-list"),
    *("open-list-executed", "deadlock"),
)
def close_in_every_frame(case: Case) -> Iterator[Proposal]:
    """The first `Close` that is forgotten fails the calls that follow, and so hides the later ones from the run."""
    patch = case.patch()
    for made, bounds in case.by_object(v.CreateList, *_BOUNDS).items():
        for start, stop in pairwise([*bounds, len(case.calls)]):
            if case.list_of(start) != made or not isinstance(case.calls.form(start), v.CreateList | v.ResetList):
                continue
            unclosed = stop == len(case.calls) or isinstance(case.calls.form(stop), v.ResetList)
            if unclosed and case.between(start, stop, made, v.ExecuteCommandLists, v.ExecuteBundle):
                patch.add(after(max(case.recorded(made, start, stop), default=start)), v.Close(), made)
    if len(patch.edits) > 1:
        yield Proposal("close the list after its last command", patch)


def closing(case: Case, needs: Iterable[tuple[int, int]], new_patch: Callable[[], Patch]) -> Iterator[Proposal]:
    """Each need is a call, and a list that must be closed by then."""
    moving, waiting, done = new_patch(), new_patch(), set[tuple[int, int]]()
    handshakes, crosses_threads, adds, refilled = Handshakes(case, waiting), False, False, False
    for call, made in sorted(needs):
        close = case.next(call - 1, made, *_BOUNDS)
        if (made, close) in done:
            continue
        done.add((made, close))
        if is_refilled(case, made, call):
            for patch in (moving, waiting):
                record_afresh(case, patch, made, call)
            refilled = True
            continue
        if close == NONE or isinstance(case.calls.form(close), v.ResetList):
            # Nothing ends this recording. What is still recorded into it goes before the new Close.
            rest = case.recorded(made, call + 1, len(case.calls) if close == NONE else close)
            for patch in (moving, waiting):
                patch.move(rest, before(call))
                patch.add(before(call), v.Close(), made)
            adds = True
            continue
        rest = [*case.recorded(made, call + 1, close), close]
        moving.move(rest, before(call))
        if case.thread(close) == case.thread(call):
            waiting.move(rest, before(call))
        else:
            handshakes.order(close, call)
            crosses_threads = True
    if crosses_threads:
        yield Proposal("wait until the other thread has closed the list", waiting)
    title = "close the list first" if adds else "finish the list first"
    yield Proposal(
        "close the list for each use, and reset it for the next" if refilled else title,
        moving,
        fallback=crosses_threads,
    )


@repairs("open-list-executed", "async-owner-uses-queue", "async-open-at-present", "bundle-call-invalid")
def call_after_the_close(case: Case) -> Iterator[Proposal]:
    """The calls that the thread makes on that queue or list meanwhile keep their order."""
    patch, done = case.patch(), set[tuple[int, int]]()
    for event, other, *_ in case.occurrences:
        close = NONE if other == NONE else case.next(event, case.list_of(other), *_BOUNDS)
        if close == NONE or case.thread(close) != case.thread(event) or (close, case.on(event)) in done:
            continue
        done.add((close, case.on(event)))
        if isinstance(case.calls.form(close), v.Close) and not is_refilled(case, case.list_of(other), event):
            calls = case.between(event, close, case.on(event))
            patch.move((call for call in calls if case.thread(call) == case.thread(event)), after(close))
    yield Proposal("make the call once the list is closed", patch)


@repairs("list-not-recording")
def close_later(case: Case) -> Iterator[Proposal]:
    patch = case.patch()
    for event, other, *_ in reversed(case.occurrences):
        if other != NONE and isinstance(case.calls.form(other), v.Close):
            patch.move([other], after(event))
    yield Proposal("close the list after its last command", patch)


@repairs("list-not-recording")
def reset_the_list(case: Case) -> Iterator[Proposal]:
    """For a list that was never begun, or that is recorded afresh once it has been submitted."""
    patch, begun = case.patch(), set[tuple[int, int]]()
    emptied = case.calls.where(v.CreateAllocator, v.ResetAllocator).tolist()
    for event, *_ in case.occurrences:
        made = case.on(event)
        ended = case.previous(event, made, v.CreateClosedList, *_BOUNDS)
        if ended == NONE or (made, ended) in begun:
            continue
        begun.add((made, ended))
        if ended == case.creators[made] or case.between(ended, event, made, v.ExecuteCommandLists):
            start = case.previous(event, made, v.CreateList, v.ResetList)
            last = None if start == NONE else case.calls.form(start)
            allocator = getattr(last, "allocator", NONE)
            if (fresh := _fresh_allocator(case, made, emptied, event)) != NONE:
                allocator = fresh
            if allocator != NONE:
                form = v.ResetList(allocator=allocator, initial_state=getattr(last, "initial_state", NONE))
                patch.add(before(event), form, made)
    yield Proposal("reset the list before recording into it", patch)


def _fresh_allocator(case: Case, made: int, calls: list[int], event: int) -> int:
    """Of the few that were last reset or created before the event, one of the list's type that nothing has used."""
    kind, stop = getattr(case.creation(made), "type", None), bisect_left(calls, event)
    for call in reversed(calls[max(stop - _RECENT, 0) : stop]):
        allocator: int = getattr(case.calls.form(call), "name", case.on(call))
        used = case.between(call, event, allocator, v.CreateList, v.ResetList)
        if not used and getattr(case.creation(allocator), "type", None) == kind:
            return allocator
    return NONE


@repairs("allocator-in-use", "allocator-type-mismatch", "create-invalid-argument")
def use_another_allocator(case: Case) -> Iterator[Proposal]:
    """After each use, the new one is reset when the old one next is, so that it does not grow."""
    patch, created = case.patch(), set[int]()
    for event, *_ in case.occurrences:
        form, made = case.calls.form(event), case.list_of(event)
        if not isinstance(form, v.CreateList | v.ResetList):
            continue
        if (kind := getattr(case.creation(made), "type", None)) is None:
            continue
        shared = "" if form.allocator == NONE else f"_{case.calls.name(form.allocator)}"
        own = patch.new_object(Kind.ALLOCATOR, f"{case.calls.name(made)}{shared or '_allocator'}")
        if own not in created:
            created.add(own)
            patch.add(before(event), v.CreateAllocator(name=own, type=kind))
        patch.change(event, replace(form, allocator=own))
        if (reset := case.next(event, form.allocator, v.ResetAllocator)) != NONE:
            patch.add(after(reset), v.ResetAllocator(), own)
    yield Proposal("give the list an allocator of its own", patch)
