"""What is written on bars and holds. Each has its wordings from the fullest to the briefest."""

from queuescope.capture import words
from queuescope.capture.enums import Style, WaitKind
from queuescope.columns import NONE
from queuescope_app.timeline.index import TimelineIndex

_MAX_LISTS_NAMED = 12
_SUBMISSION, _BUNDLE, _FENCE = int(Style.SUBMISSION), int(Style.BUNDLE), int(WaitKind.FENCE)


def hold_labels(index: TimelineIndex, item: int) -> tuple[str, ...]:
    """For a row of the index's `holds`."""
    capture, wait = index.capture, int(index.holds.source[item])
    label = words.wait_label(capture, wait)
    briefer = (label.rpartition(", ")[0],) if capture.waits.kind[wait] == _FENCE else ()
    return (label, *briefer) if capture.waits.ended[wait] else (f"{label} (never ends)", label, *briefer)


def bar_labels(index: TimelineIndex, lane: int, item: int) -> tuple[str, ...]:
    """For a row of `Slices`."""
    slices = index.capture.slices
    name, style = index.name(slices.name.item(item)), slices.style.item(item)
    if style == _BUNDLE:
        return f"{name} ({'merged' if index.is_immediate_context(lane) else 'bundle'})", name
    if style == _SUBMISSION and name.startswith("ExecuteCommandList") and (lists := _lists(index, lane, item)):
        names = ", ".join(lists[:_MAX_LISTS_NAMED]) + ", …" * (len(lists) > _MAX_LISTS_NAMED)
        return f"{name}: {names}", f"Execute {names}", names
    return (name,)


def _lists(index: TimelineIndex, lane: int, item: int) -> list[str]:
    """The first lists of a submission."""
    calls, event = index.capture.calls, index.capture.slices.event.item(item)
    call = index.capture.call_of(event) if index.is_thread(lane) else index.submitter(event)
    named = calls.form(call).named() if call != NONE else []
    return [calls.name(each) for each in named[: _MAX_LISTS_NAMED + 1]]
