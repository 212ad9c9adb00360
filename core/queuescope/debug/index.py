"""Look-ups over a capture's distinct strings and forms, each built on first use and kept as long as the capture."""

from collections.abc import Callable
from functools import reduce
from operator import or_

import numpy as np

from queuescope.arrays import longs
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Trait
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import WaitKind
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask, Strings
from queuescope.debug.lookup import Lookup

_FEW = 4
"""Comparing a column with this many values is quicker than looking each of its own up."""


def padded(mask: Mask) -> Mask:
    """With a False at the end, for NONE to index."""
    return np.append(mask, False)


@per_capture
def lane_queues(capture: Capture) -> Ints:
    """Per lane, its queue or context, or NONE."""
    return longs(lane.queue for lane in capture.lanes)


def strings_with(capture: Capture, text: str) -> Mask:
    """Per string, padded, whether it holds the text in any case."""
    strings = _folded(capture)
    needle = text.casefold().encode("utf-8", "replace")
    found = np.zeros(len(strings) + 1, np.bool_)
    if not needle:
        found[:-1] = True
    elif len(needle) <= len(strings.data):
        starts = np.flatnonzero(strings.data[: len(strings.data) - len(needle) + 1] == needle[0])
        for offset, byte in enumerate(needle[1:], 1):
            starts = starts[strings.data[starts + offset] == byte]
        rows = np.searchsorted(strings.end, starts, side="right")
        found[rows[starts + len(needle) <= strings.end[rows]]] = True
    return found


def strings_named(capture: Capture, name: str) -> Mask:
    """Per string, padded, whether it is the name in any case."""
    lengths = np.diff(_folded(capture).end, prepend=0)
    return strings_with(capture, name) & padded(lengths == len(name.casefold().encode("utf-8", "replace")))


def objects_named(capture: Capture, name: str) -> Mask:
    """Per object, padded, whether it has this name or, if none has, a name that holds it."""
    names = capture.calls.objects.name
    exact = strings_named(capture, name)[names]
    return padded(exact if exact.any() else strings_with(capture, name)[names])


def forms_naming(capture: Capture, objects: Mask) -> Mask:
    """Per form, whether it names or creates one of these objects."""
    found = np.zeros(len(capture.calls.forms), np.bool_)
    if objects.any():
        table = capture.mentions
        found[table.form[gather(objects, table.object)]] = True
    return found


def forms_called(capture: Capture, titles: Mask, test: Callable[[str], bool]) -> Mask:
    """Per form, whether its method's name passes. `titles` holds the answer for all but markers."""
    forms = capture.calls.forms
    found = titles[forms.title] & ~forms.have(Trait.MARKER)
    markers = [each for each in (v.BeginEvent, v.EndEvent, v.SetMarker) if test(each.NAMES[0].casefold())]
    return found | forms.are(*markers) if markers else found


def gather(mask: Mask, column: Ints) -> Mask:
    """`mask[column]`, at no cost where the answer is plain."""
    if not len(column) or not mask.any():
        return np.zeros(len(column), np.bool_)
    if not column.strides[0]:
        return np.full(len(column), mask[column[0]])
    if len(mask) <= len(column) and not mask[NONE] and np.count_nonzero(mask) <= _FEW:
        found: Mask = reduce(or_, (column == value for value in np.flatnonzero(mask).tolist()))
        return found
    return mask.take(column)


@per_capture
def real_waits(capture: Capture) -> Ints:
    """The rows of `Waits` that were not met at once."""
    waits = capture.waits
    return np.flatnonzero((waits.end > waits.start) | ~waits.ended)


def waits_of(capture: Capture, event: int) -> list[int]:
    """The real waits of an event or, for a queue's `Wait` call, of its node."""
    return sorted([*waits_by_event(capture)[event].tolist(), *_waits_by_call(capture)[event].tolist()])


@per_capture
def waits_by_event(capture: Capture) -> Lookup:
    """Only the real ones."""
    rows = real_waits(capture)
    return Lookup(capture.waits.event[rows], rows)


@per_capture
def _waits_by_call(capture: Capture) -> Lookup:
    waits, rows = capture.waits, real_waits(capture)
    rows = rows[(waits.event[rows] >= len(capture.calls)) & (waits.kind[rows] == WaitKind.FENCE)]
    return Lookup(capture.nodes.call[waits.event[rows] - len(capture.calls)], rows)


@per_capture
def arrows_by_end(capture: Capture) -> tuple[Lookup, Lookup]:
    """By the event that they leave, and by the one that they reach."""
    rows = np.arange(len(capture.arrows))
    return Lookup(capture.arrows.source, rows), Lookup(capture.arrows.target, rows)


@per_capture
def _folded(capture: Capture) -> Strings:
    strings = capture.calls.strings
    if strings.data.max(initial=0) < 128:  # `bytes.lower` would stop other threads while the system finds it memory.
        lower = strings.data - np.uint8(ord("A"))
        np.less(lower, 26, out=lower)
        lower *= ord("a") - ord("A")
        lower += strings.data
        return Strings({"end": strings.end, "data": lower})
    return Strings.of(text.casefold() for text in strings)
