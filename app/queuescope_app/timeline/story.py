"""A finding as numbered notes: its ends, or the waits of a hang, in the order in which to read them."""

from dataclasses import dataclass, replace

from queuescope.capture import words
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.meta import Severity
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug import describe
from queuescope.debug.why import Hop, chain_of_finding, missing_call
from queuescope_app.timeline.axis import instant_text
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.scene import Note
from queuescope_app.timeline.text import one_line

MAX_HOPS = 8


@dataclass(frozen=True)
class Story:
    notes: tuple[Note, ...] = ()
    links: tuple[tuple[int, int], ...] = ()
    hops: tuple[Hop, ...] = ()
    """For a hang. The notes are then each hop's wait and, if it has one, its releaser."""


def deadlock_of(capture: Capture) -> int:
    """The finding, or NONE."""
    return next((at for at, finding in enumerate(capture.findings) if finding.rule == "deadlock"), NONE)


def story_of(capture: Capture, occurrence: int) -> Story:
    if occurrence == NONE:
        return Story()
    severity = capture.findings[capture.occurrences.finding[occurrence]].severity
    hops = chain_of_finding(capture, occurrence)
    story = _hang(capture, hops, severity) if hops else _ends(capture, occurrence, severity)
    return replace(story, notes=tuple(replace(note, number=str(at + 1)) for at, note in enumerate(story.notes)))


def extent_of(index: TimelineIndex, notes: tuple[Note, ...]) -> tuple[int, int]:
    """A range that shows the notes' events, with enough around them to see what else was going on."""
    duration = index.capture.meta.duration
    places = [index.place_of(note.event, note.wait) for note in notes]
    start = min((place.start for place in places), default=0)
    end = min(max((place.end for place in places), default=duration), duration)
    longest = max((min(place.end, duration) - place.start for place in places), default=0)
    close_up = end - start <= 2 * longest and (end == start or all(note.wait == NONE for note in notes))
    margin = max((end - start) // 4, _context(index, start) if close_up else 0, 5)
    return max(start - margin, 0), min(end + margin, duration)


def _context(index: TimelineIndex, time: int) -> int:
    """About how long the last few calls before that time took."""
    steps = index.capture.steps.time
    at = int(steps.searchsorted(time))
    gaps = steps[max(at - 12, 0) : at + 12]
    gaps = gaps[1:] - gaps[:-1]
    gaps = gaps[gaps > 0]
    return 6 * int(sorted(gaps.tolist())[len(gaps) // 2]) if len(gaps) else 0


def _ends(capture: Capture, row: int, severity: Severity) -> Story:
    table = capture.occurrences
    event, other = int(table.event[row]), int(table.other[row])
    short_wait, enough = int(table.short_wait[row]), int(table.enough[row])
    wait_role, signal_role = "The last wait, which falls short", "Waiting for this would be enough"
    if NONE not in (short_wait, enough) and _awaits_value_of(capture, short_wait, enough):
        wait_role, signal_role = "The last wait, which is met too soon", "The signal that it does not wait for"
    notes: dict[int, Note] = {}
    for each, role, tone in (
        (other if other != event else NONE, "Related", severity),
        (event, "Found here", severity),
        (short_wait, wait_role, None),
        (enough, signal_role, None),
    ):
        if each != NONE:
            notes.setdefault(
                each, Note(each, _caption(capture, each), severity=tone, detail=_detail(capture, each, role))
            )
    return Story(tuple(notes.values()), ((0, 1),) if other not in (NONE, event) and event != NONE else ())


def _awaits_value_of(capture: Capture, wait: int, signal: int) -> bool:
    """Whether the wait asks for the signal's value or more, so that something else must have met it."""
    waits, signals = capture.waits, capture.signals
    awaited, given = waits.value[waits.event == wait], signals.value[signals.event == signal]
    return bool(len(awaited) and len(given) and awaited.max() >= given[0])


def _hang(capture: Capture, hops: list[Hop], severity: Severity) -> Story:
    notes: list[Note] = []
    links = []
    for hop in hops[:MAX_HOPS]:
        event = int(capture.waits.event[hop.wait])
        verb = describe.wait_verb(capture, hop.wait)
        where = f"#{capture.call_of(event) + 1} {capture.form_of(event).call} ({_source(capture, event)})"
        detail = f"{verb.capitalize()} at {where}: {hop.label}"
        notes.append(Note(event, f"{verb.capitalize()}: {hop.label}", severity=severity, wait=hop.wait, detail=detail))
        if hop.releaser != NONE:
            needed = f"{describe.event_name(capture, hop.releaser)} ({_source(capture, hop.releaser)})"
            detail = f"It needs {needed} from {describe.lane_name(capture, hop.next_lane)}"
            notes.append(Note(hop.releaser, _caption(capture, hop.releaser), severity=severity, detail=detail))
            links.append((len(notes) - 2, len(notes) - 1))
        elif hop.next_lane != NONE:
            needed = f"{missing_call(capture, hop)} from {describe.lane_name(capture, hop.next_lane)}"
            notes[-1] = replace(notes[-1], detail=f"{detail}. It needs {needed}")
    return Story(tuple(notes), tuple(links), tuple(hops))


def _caption(capture: Capture, event: int) -> str:
    name, status = describe.event_name(capture, event), capture.status_of(event)
    receiver = capture.calls.name(capture.calls.rows.on[event]) if capture.node_of(event) == NONE else ""
    form = capture.form_of(event)
    objects = form.named() if form.call.startswith("Execute") else form.created()
    if capture.node_of(event) == NONE and objects:
        names = [*map(capture.calls.name, objects[:4]), *["…"] * (len(objects) > 4)]
        name += f" {one_line(', '.join(names), 32)}"
    if receiver and f" {receiver} " not in name:
        name += f" on {one_line(receiver, 32)}"
    return name if status == Status.RAN else f"{name} ({status.text})"


def _source(capture: Capture, event: int) -> str:
    calls, call = capture.calls, capture.call_of(event)
    return one_line(calls.strings[calls.rows.at[call]], 80) or f"{calls.origin.place} {calls.rows.line[call]}"


def _detail(capture: Capture, event: int, role: str) -> str:
    receiver = capture.calls.name(capture.calls.rows.on[capture.call_of(event)])
    call = one_line(describe.signature(capture, event).replace(receiver, one_line(receiver, 48), 1), 140)
    node = capture.node_of(event)
    if node != NONE and capture.nodes.kind[node] == NodeKind.LIST:
        call = f"{one_line(words.event_title(capture, event), 60)} in {call}"
    where = [one_line(describe.lane_name(capture, capture.lane_of(event)), 48), _source(capture, event)]
    if (start := capture.span_of(event)[0]) != NONE:
        where.insert(1, f"at {instant_text(start)}")
    text = f"{role}: #{capture.call_of(event) + 1} {call}  ·  {', '.join(where)}"
    return f"{text}  ·  {reason}" if (reason := words.reason(capture, event)) else text
