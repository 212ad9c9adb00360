"""Short plain texts about events, for tooltips and lists."""

import textwrap

from queuescope.calls.plain import call_text, form_text
from queuescope.capture.enums import LaneKind, NodeKind, Status
from queuescope.capture.model import Capture
from queuescope.capture.words import duration_text, event_title, reason, wait_label, with_noun
from queuescope.columns import NONE
from queuescope.debug.order import ancestors
from queuescope.text import shorten


def event_name(capture: Capture, event: int) -> str:
    return f"#{capture.call_of(event) + 1} {shorten(event_title(capture, event), 60)}"


def lane_name(capture: Capture, lane: int) -> str:
    if lane == NONE:
        return "no queue"
    return with_noun("thread" if capture.lanes[lane].kind == LaneKind.THREAD else "queue", capture.lanes[lane].name)


def signature(capture: Capture, event: int) -> str:
    """The call with its receiver and arguments, for a line that will be cut."""
    node = capture.node_of(event)
    if node != NONE and capture.nodes.kind[node] == NodeKind.PACKET:
        return form_text(capture.calls, capture.form_of(event), brief=True)
    return call_text(capture.calls, capture.call_of(event), brief=True)


def timing(capture: Capture, event: int) -> str:
    """Empty for what never happened."""
    start, end = capture.span_of(event)
    if start == NONE:
        return ""
    if capture.status_of(event) == Status.UNFINISHED:
        return f"from {duration_text(start)}, and never ends"
    return f"{duration_text(end - start)} at {duration_text(start)}"


def wait_timing(capture: Capture, row: int) -> str:
    start, end = int(capture.waits.start[row]), int(capture.waits.end[row])
    if capture.waits.ended[row]:
        return f"{duration_text(end - start)} from {duration_text(start)}"
    return f"from {duration_text(start)}, and never ends"


def wait_verb(capture: Capture, row: int) -> str:
    return "blocked" if capture.lanes[capture.waits.lane[row]].kind == LaneKind.THREAD else "held"


def tooltip(capture: Capture, event: int) -> str:
    node = capture.node_of(event)
    groups = ancestors(capture, node)[::-1] if node != NONE else []
    path = [lane_name(capture, capture.lane_of(event))]
    path += [event_title(capture, capture.node_event(group)) for group in groups]
    lines = event_name(capture, event), signature(capture, event), " › ".join(path), timing(capture, event)
    return "\n".join(shorten(line) for line in (*lines, reason(capture, event)) if line)


def wait_tooltip(capture: Capture, row: int) -> str:
    waits = capture.waits
    lines = [
        f"{lane_name(capture, int(waits.lane[row]))} is {wait_verb(capture, row)}: {wait_label(capture, row)}",
        wait_timing(capture, row),
    ]
    if (releaser := int(waits.releaser[row])) != NONE:
        verb = "Ended by" if waits.ended[row] else "Needs"
        lines.append(f"{verb} {event_name(capture, releaser)} on {lane_name(capture, capture.lane_of(releaser))}")
    return "\n".join(map(shorten, lines))


def finding_tooltip(capture: Capture, occurrence: int) -> str:
    index = int(capture.occurrences.finding[occurrence])
    finding = capture.findings[index]
    which = f" ({occurrence - finding.first + 1:,} of {finding.count:,})" if finding.count > 1 else ""
    return f"{index + 1}. {finding.severity}: {finding.rule}{which}\n{textwrap.fill(shorten(finding.message, 600), 90)}"
