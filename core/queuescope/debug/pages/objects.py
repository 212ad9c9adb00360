"""One object: its state, its recordings and its history."""

import numpy as np

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind
from queuescope.calls.form import RESOURCE_KINDS, Form, Part
from queuescope.capture.caching import recent_per_capture
from queuescope.capture.enums import Change, Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.debug.order import Moment, ancestors, step_of, steps_of
from queuescope.debug.pages.links import event_link, id_link, object_link, placed_link, some
from queuescope.debug.pages.page import Heading, Link, Page, Row, Styled, Table, Text, facts, joined, note
from queuescope.debug.session import Session
from queuescope.debug.state import objects
from queuescope.debug.state.fences import fence_value
from queuescope.text import shorten

_BEFORE, _AFTER = 6, 8
_CAUSES = {
    None: "as created by",
    Change.BARRIER: "set by",
    Change.PROMOTION: "promoted by",
    Change.DECAY: "decayed at the end of",
    Change.SPLIT: "begun by",
    Change.INDETERMINATE: "named by the failed list",
    Change.UNTRACKED: "since",
}


def object_page(session: Session) -> Page:
    capture, moment = session.capture, session.moment
    obj = _receiver(capture, session.focus) if session.object == NONE else session.object
    if obj == NONE:
        return _directory(capture)
    kind = capture.calls.kind(obj)
    known: list[tuple[str, Text]] = [("Created", placed_link(capture, objects.creation(capture, obj)))]
    if kind in RESOURCE_KINDS:
        for state in objects.resource_states(capture, obj, moment)[:16]:
            value = Styled(state.text, "warning" if state.change == Change.INDETERMINATE else "strong")
            name = "State" if state.subresource == NONE else f"Subresource {state.subresource}"
            known.append((name, (value, f", {_CAUSES[state.change]} ", event_link(capture, state.event))))
    if kind == Kind.FENCE:
        known.append(("Value", str(fence_value(capture, obj, moment))))
    release = "" if session.object == NONE else Link("stop watching", "object", NONE)
    title = Heading((shorten(capture.calls.name(obj)), Styled(f" ({kind.noun}) ", "muted"), release))
    return [title, facts(*known), *_recordings(capture, obj, moment), *_history(capture, obj, moment)]


def _receiver(capture: Capture, event: int) -> int:
    if event == NONE:
        return NONE
    node = capture.node_of(event)
    recording = NONE if node == NONE else capture.nodes.recording[node]
    if recording != NONE and capture.recordings.list[recording] != NONE:
        return int(capture.recordings.list[recording])
    receiver = int(capture.calls.rows.on[capture.call_of(event)])
    form = capture.form_of(event)
    return next(iter(form.created() or form.named()), NONE) if receiver == NONE else receiver


def _directory(capture: Capture) -> Page:
    kinds = capture.calls.objects.kind
    rows = []
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        found = np.flatnonzero(kinds == kind)
        links = some([object_link(capture, obj) for obj in found[:16].tolist()], len(found))
        rows.append(Row((Kind(kind).noun.capitalize(), links)))
    return [note("Select a name, here or in any other panel, to see its state and history."), Table(rows)]


def _window(done: int, total: int) -> range:
    first = max(min(done - _BEFORE, total - _BEFORE - _AFTER), 0)
    return range(first, min(first + _BEFORE + _AFTER, total))


def _titled(noun: str, shown: range, total: int) -> Heading:
    part = f" {shown.start + 1:,} to {shown.stop:,} of {total:,}" if len(shown) < total else ""
    return Heading((noun, Styled(part, "muted")))


@recent_per_capture
def _recordings_begun(capture: Capture, obj: int) -> tuple[Ints, Ints]:
    """With the step at which each is begun. Seen as unsigned, NONE is later than any step."""
    found = objects.recordings_of(capture, obj)
    opened = capture.recordings.opened[found]
    return found, capture.places.step.view(np.uint32)[opened] * (opened != NONE)


def _recordings(capture: Capture, obj: int, moment: Moment) -> Page:
    table, (found, steps) = capture.recordings, _recordings_begun(capture, obj)
    if not len(found):
        return []
    done = int(np.count_nonzero(steps <= moment.step))
    shown, rows = _window(done, len(found)), []
    by_allocator = capture.calls.kind(obj) == Kind.ALLOCATOR or not (table.allocator[found] != NONE).any()
    for at in shown:
        row = int(found[at])
        nodes = objects.executions(capture, row)
        runs = some([id_link(capture, capture.node_event(node)) for node in nodes[:4]], len(nodes))
        other = int((table.list if by_allocator else table.allocator)[row])
        cells = (
            "" if other == NONE else object_link(capture, other),
            id_link(capture, int(table.opened[row])),
            id_link(capture, int(table.closed[row])),
            runs,
            _standing(capture, row, moment) if at < done else "",
        )
        rows.append(Row(cells, "future" if at >= done else "current" if at == done - 1 else ""))
    columns = ("List" if by_allocator else "Allocator", "Begun", "Closed", "Executed", "Now")
    return [_titled("Recordings", shown, len(found)), Table(rows, columns)]


def _standing(capture: Capture, recording: int, moment: Moment) -> Text:
    table, nodes = capture.recordings, objects.executions_near(capture, recording, moment)

    def past(call: int) -> bool:
        return NONE < step_of(capture, call) <= moment.step

    if past(int(table.failed[recording])):
        return Styled("failed at ", "warning"), id_link(capture, int(table.failed[recording]))
    status = capture.nodes.status[nodes]
    nodes = nodes[(status <= int(Status.UNFINISHED)) | (status == int(Status.NEVER_REACHED))]
    begun = steps_of(capture, nodes + len(capture.calls)) <= moment.step
    over = begun & (capture.nodes.end[nodes] <= moment.time) & (capture.nodes.status[nodes] != int(Status.UNFINISHED))
    waiting = nodes[~begun][:1].tolist()
    queued = any(past(int(capture.nodes.call[(ancestors(capture, node) or [node])[-1]])) for node in waiting)
    words = ["open"] * (not past(int(table.closed[recording])))
    words += ["running"] if (begun & ~over).any() else ["queued"] if queued else ["done"] * bool(over.any())
    return ", ".join(words) or "closed"


def _accesses(form: Form, obj: int) -> list[str]:
    reads: tuple[Part, ...] = ()
    writes: tuple[Part, ...] = ()
    if isinstance(form, v.Draw | v.Dispatch):
        reads, writes = form.reads, form.writes
    elif isinstance(form, v.Copy):
        reads, writes = (form.src,), (form.dst,)
    elif isinstance(form, v.ClearTarget):
        writes = (form.target,)
    return [verb for verb, parts in (("reads", reads), ("writes", writes)) if any(p.resource == obj for p in parts)]


def _history(capture: Capture, obj: int, moment: Moment) -> Page:
    history, table, mine = objects.history(capture, obj), capture.transitions, objects.transitions_of(capture, obj)
    done, rows = history.count_at(moment), []
    shown = _window(done, len(history.events))
    for at in shown:
        event = int(history.events[at])
        changes = mine.start + np.flatnonzero(table.node[mine] == event - len(capture.calls))
        remarks: list[Text] = [*_accesses(capture.form_of(event), obj)]
        for row in changes[:4].tolist():
            remarks.append(
                f"{'decays to' if table.change[row] == Change.DECAY else '→'} {objects.transition_text(capture, row)}"
            )
        if (status := capture.status_of(event)) != Status.RAN:
            remarks.append(Styled(status.text, "warning"))
        cells = placed_link(capture, event), joined(remarks, " ")
        rows.append(Row(cells, "future" if at >= done else "current" if at == done - 1 else ""))
    columns = "Event", "Effect" * any(row.cells[1] for row in rows)
    return [_titled("History", shown, len(history.events)), Table(rows, columns)] if rows else []
