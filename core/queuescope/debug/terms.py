"""What each term of the filter language matches.

A term is judged once per distinct string, form or object. What is left per event is a gather.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug import index
from queuescope.debug.index import gather, padded
from queuescope.debug.language import Term
from queuescope.debug.stepping import ACTION
from queuescope.errors import InputError

Rows = slice | Ints
RowTest = Callable[[Rows], Mask]

_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"==": operator.eq, "≤": operator.le, "≥": operator.ge}


@dataclass(frozen=True)
class Test:
    """Which of some rows of `Calls`, and of `Nodes`, match."""

    calls: RowTest
    nodes: RowTest


def count(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def nothing(rows: Rows) -> Mask:
    return np.zeros(count(rows), np.bool_)


def compile_term(capture: Capture, term: Term) -> Test:
    return _PROPERTIES[term.property](capture, term.text)


def _lookup(*pairs: tuple[Mask, Callable[[Rows], Ints]]) -> RowTest:
    """Passes the rows for which any mask holds at its column's value. Columns that cannot matter are not read."""
    useful = [(mask, column) for mask, column in pairs if mask.any()]

    def test(rows: Rows) -> Mask:
        found = nothing(rows)
        for mask, column in useful:
            found |= gather(mask, column(rows))
        return found

    return test


def _by_form(capture: Capture, forms: Mask, objects: Mask | None = None, strings: Mask | None = None) -> Test:
    """Events with one of these forms, on one of these objects, or showing one of these strings."""
    calls, never = capture.calls.rows, np.zeros(1, np.bool_)
    objects = never if objects is None else objects
    strings = never if strings is None else strings
    lists = padded(objects[capture.recordings.list]) if objects.any() else never
    lanes = padded(objects[index.lane_queues(capture)]) if objects.any() else never
    # Only a JSON object can be a call's further arguments, so most words need not look there.
    table = capture.calls.strings
    extras = np.zeros_like(strings)
    if len(table.data) and strings.any():
        extras = strings & padded(table.data.take(table.end - 1, mode="clip") == ord("}"))
    return Test(
        _lookup(
            (forms, lambda rows: calls.form[rows]),
            (objects, lambda rows: calls.on[rows]),
            (strings, lambda rows: calls.label[rows]),
            (extras, lambda rows: calls.extra[rows]),
        ),
        _lookup(
            (forms, lambda rows: capture.nodes.form[rows]),
            (strings, lambda rows: capture.nodes.name[rows]),
            (extras, lambda rows: calls.extra[capture.nodes.call[rows]]),
            (lists, lambda rows: capture.nodes.recording[rows]),
            (lanes, lambda rows: np.where(capture.nodes.parent[rows] == NONE, capture.nodes.lane[rows], NONE)),
        ),
    )


def among(capture: Capture, events: Ints) -> Test:
    """Exactly these events."""
    first_node = len(capture.calls)
    events = np.sort(events[events != NONE])

    def test(wanted: Ints) -> RowTest:
        def passes(rows: Rows) -> Mask:
            if not isinstance(rows, slice):
                return np.asarray(wanted.take(np.searchsorted(wanted, rows), mode="clip") == rows)
            found = nothing(rows)
            found[wanted[np.searchsorted(wanted, rows.start) : np.searchsorted(wanted, rows.stop)] - rows.start] = True
            return found

        return passes if len(wanted) else nothing

    return Test(test(events[events < first_node]), test(events[events >= first_node] - first_node))


def _text(capture: Capture, text: str) -> Test:
    strings = index.strings_with(capture, text)
    objects = padded(strings[capture.calls.objects.name])
    forms = strings[capture.calls.forms.title] | index.forms_naming(capture, objects)
    forms |= index.forms_called(capture, strings, lambda name: text.casefold() in name)
    return _by_form(capture, forms, objects, strings)


def _call(capture: Capture, name: str) -> Test:
    return _by_form(capture, index.forms_called(capture, index.strings_named(capture, name), name.casefold().__eq__))


def _object(capture: Capture, name: str) -> Test:
    objects = index.objects_named(capture, name)
    return _by_form(capture, index.forms_naming(capture, objects), objects)


def _action(capture: Capture, _: str) -> Test:
    forms = capture.calls.forms
    return _by_form(capture, forms.have(ACTION) | index.strings_named(capture, "Present")[forms.title])


def _parent(capture: Capture, text: str) -> Test:
    nodes, strings = capture.nodes, index.strings_with(capture, text)
    groups = np.flatnonzero(nodes.kind <= int(NodeKind.MARKER))
    groups = groups[strings[nodes.name[groups]]]
    # Groups nest, so those that start beyond all before them are the outermost, and do not overlap.
    stops = nodes.stop[groups]
    outermost = groups >= np.maximum.accumulate(np.append(0, stops))[:-1]
    edges = np.column_stack((groups[outermost] + 1, stops[outermost])).ravel()
    inside = np.repeat(np.arange(len(edges) + 1) % 2 == 1, np.diff(edges, prepend=0, append=len(nodes)))
    recorded = np.zeros(len(capture.calls), np.bool_)
    recorded[nodes.call[inside]] = True
    return Test(lambda rows: recorded[rows], lambda rows: inside[rows])


def _lanes(capture: Capture, name: str, threads: bool) -> Mask:
    name = name.casefold()
    rows = slice(len(capture.calls.threads)) if threads else slice(len(capture.calls.threads), None)
    names, found = [lane.name.casefold() for lane in capture.lanes[rows]], np.zeros(len(capture.lanes), np.bool_)
    found[rows] = [each == name for each in names] if name in names else [name in each for each in names]
    return padded(found)


def _queue(capture: Capture, name: str) -> Test:
    return Test(nothing, _lookup((_lanes(capture, name, threads=False), lambda rows: capture.nodes.lane[rows])))


def _thread(capture: Capture, name: str) -> Test:
    return Test(_lookup((_lanes(capture, name, threads=True), lambda rows: capture.calls.rows.thread[rows])), nothing)


def fence_condition(capture: Capture, text: str) -> tuple[Mask, str, int]:
    """Reads `name >= 7` as a padded mask of fences, a comparison (empty if there is none) and a value."""
    name, comparison, value = re.split(r"(<=|>=|==|[<>=≤≥]|\Z)", text, maxsplit=1)
    if comparison and not re.fullmatch(r"[0-9]{1,20}", value.strip()):
        raise InputError(f"a fence's value is a whole number, not {value.strip()!r}")
    fences = index.objects_named(capture, name.strip()) & padded(capture.calls.objects.kind == Kind.FENCE)
    return fences, comparison, int(value or 0)


def compare(values: Ints, comparison: str, value: int) -> Mask:
    return _COMPARISONS[comparison](values, value) if comparison else np.ones(len(values), np.bool_)


def _fence(capture: Capture, text: str) -> Test:
    fences, comparison, value = fence_condition(capture, text)
    if not comparison:
        return _by_form(capture, index.forms_naming(capture, fences), fences)
    signals, waits, forms = capture.signals, capture.waits, capture.calls.forms
    signalled = fences[signals.fence] & compare(signals.value, comparison, value)
    awaited = waits.event[fences[waits.cause] & compare(waits.value, comparison, value)]
    queued = capture.nodes.call[awaited[awaited >= len(capture.calls)] - len(capture.calls)]
    asked = capture.calls.where(v.SetEventOnCompletion)
    asked = asked[fences[capture.calls.rows.on[asked]]]
    values = np.array([operator.attrgetter("value")(forms[row]) for row in capture.calls.rows.form[asked]], np.uint64)
    registered = asked[compare(values, comparison, value)]
    return among(
        capture, np.concatenate((signals.event[signalled], signals.call[signalled], awaited, queued, registered))
    )


def _hold(capture: Capture, name: str) -> Test:
    waits, rows = capture.waits, index.real_waits(capture)
    rows = rows[~are_idle(capture, rows)]
    if name:
        lanes = padded(np.array([lane.name.casefold() == name.casefold() for lane in capture.lanes], np.bool_))
        rows = rows[lanes[waits.lane[rows]] if lanes.any() else index.objects_named(capture, name)[waits.cause[rows]]]
    return among(capture, waits.event[rows])


def occurrences_of(capture: Capture, rule: str) -> Mask:
    """Per occurrence, whether its finding has this severity, or a rule whose id holds this text."""
    wanted = [rule.casefold() in (each.severity, "") or rule.casefold() in each.rule for each in capture.findings]
    return np.array(wanted, np.bool_)[capture.occurrences.finding]


def _violation(capture: Capture, rule: str) -> Test:
    table, rows = capture.occurrences, occurrences_of(capture, rule)
    return among(capture, np.concatenate((table.event[rows], table.other[rows])))


def _status(capture: Capture, text: str) -> Test:
    wanted = np.array([text.casefold() in status.text for status in Status])
    if not wanted.any():
        raise InputError(f"no status is {text!r}; try {', '.join(status.text for status in Status)}")
    return Test(
        _lookup((wanted, lambda rows: capture.cpu.status[rows])),
        _lookup((wanted, lambda rows: capture.nodes.status[rows])),
    )


def _numbers(text: str) -> tuple[int, int]:
    """Reads `3` or `3:5`, counted from 1, as the first and last index."""
    found = re.fullmatch(r"([0-9]{1,9})(?:\s*[:-]\s*([0-9]{1,9}))?", text)
    if not found:
        raise InputError(f"{text!r} is not a number, or a range such as 3:5")
    return int(found[1]) - 1, int(found[2] or found[1]) - 1


def _within(values: Ints, first: int, last: int) -> Mask:
    return (values >= first) & (values <= last)


def _frame(capture: Capture, text: str) -> Test:
    first, last = _numbers(text)
    branches, inside = capture.branches, np.zeros(len(capture.nodes), np.bool_)
    for row in np.flatnonzero(_within(branches.frame, first, last)):
        inside[branches.first[row] : branches.stop[row]] = True
    return Test(lambda rows: _within(capture.cpu.frame[rows], first, last), lambda rows: inside[rows])


def _event(capture: Capture, text: str) -> Test:
    first, last = _numbers(text)
    return Test(
        lambda rows: _within(np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows, first, last),
        lambda rows: _within(capture.nodes.call[rows], first, last),
    )


_PROPERTIES: dict[str, Callable[[Capture, str], Test]] = {
    "": _text,
    "action": _action,
    "parent": _parent,
    "queue": _queue,
    "thread": _thread,
    "object": _object,
    "call": _call,
    "fence": _fence,
    "hold": _hold,
    "violation": _violation,
    "status": _status,
    "frame": _frame,
    "event": _event,
}
