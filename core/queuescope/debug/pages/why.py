"""Why something waits, and why two events race."""

from queuescope.capture.enums import Status, WaitKind
from queuescope.capture.model import Capture
from queuescope.capture.words import duration_text, reason
from queuescope.columns import NONE
from queuescope.debug.describe import event_name, lane_name, wait_timing, wait_verb
from queuescope.debug.order import ancestors
from queuescope.debug.pages.links import event_link, finding_message, placed_link, wait_link
from queuescope.debug.pages.page import Heading, Page, Paragraph, Row, Styled, Table, Text, facts, note
from queuescope.debug.session import Session
from queuescope.debug.state.waiting import blocking_waits_at
from queuescope.debug.why import (
    Hop,
    chain,
    late_event,
    longest_work,
    missing_call,
    ring_start,
    wait_cycle,
    waits_between,
)
from queuescope.text import sentence

_MOST_HOPS = 40
_MOST_NAMED = 8


def why_page(session: Session) -> Page:
    capture, event = session.capture, session.selected
    if hops := session.hops or (wait_cycle(capture) if event == NONE and session.at_end else []):
        return chain_page(capture, hops)
    if session.finding != NONE:
        return _finding(capture, session.occurrence)
    page = _delay(capture, event) if event != NONE else []
    if waiting := blocking_waits_at(capture, session.moment, _MOST_HOPS).tolist():
        rows = [Row((lane_name(capture, int(capture.waits.lane[row])), wait_link(capture, row))) for row in waiting]
        page += [Heading("Waiting at this step"), Table(rows)]
    return page or [note("Select a hatched hold, a blocked call or a finding to trace it back to its cause.")]


def shows_deadlock(session: Session) -> bool:
    """Whether the page says just what a drawing of the run's deadlock would."""
    cycle = {hop.wait for hop in wait_cycle(session.capture)}
    return bool(cycle) and ((session.selected == NONE and session.at_end) or cycle == set(session.chain_waits))


def chain_page(capture: Capture, hops: list[Hop]) -> Page:
    first = hops[0]
    title = f"Why is {lane_name(capture, first.lane)} {wait_verb(capture, first.wait)}?"
    rows = [Row((f"{number}.", _hop(capture, hop))) for number, hop in enumerate(hops[:_MOST_HOPS], 1)]
    more = [note(f"And {len(hops) - _MOST_HOPS:,} more.")] * (len(hops) > _MOST_HOPS)
    return [Heading(title), Paragraph(root_cause(capture, hops)), Table(rows), *more]


def ends(capture: Capture, row: int) -> list[tuple[str, Text]]:
    """An occurrence's events, as facts."""
    table = capture.occurrences
    return [
        ("Here", placed_link(capture, int(table.event[row]))),
        ("Other end", placed_link(capture, int(table.other[row]))),
        ("Last proved", placed_link(capture, int(table.short_wait[row]))),
        ("Should wait for", placed_link(capture, int(table.enough[row]))),
    ]


def _hop(capture: Capture, hop: Hop) -> Text:
    text: list[Text] = [
        Styled(lane_name(capture, hop.lane), "strong"),
        f" is {wait_verb(capture, hop.wait)}: ",
        wait_link(capture, hop.wait),
        Styled(f" ({wait_timing(capture, hop.wait)})", "muted"),
    ]
    if hop.releaser != NONE:
        text += [
            ". It ends with " if capture.waits.ended[hop.wait] else ". It needs ",
            placed_link(capture, hop.releaser),
        ]
    elif hop.next_lane != NONE:
        text.append(f". It needs {missing_call(capture, hop)} from {lane_name(capture, hop.next_lane)}")
    return [*text, "."]


def root_cause(capture: Capture, hops: list[Hop]) -> Text:
    last, waits, ring = hops[-1], capture.waits, ring_start(capture, hops)
    if ring != NONE and not waits.ended[last.wait]:
        first, *rest = (lane_name(capture, hop.lane) for hop in hops[ring:][:_MOST_NAMED])
        if (more := len(hops) - ring - _MOST_NAMED) > 0:
            rest.append(f"a chain of {more:,} more" if more > 1 else lane_name(capture, last.lane))
        return Styled("Deadlock: ", "error"), f"{first} waits for {', which waits for '.join([*rest, first])}."
    label, cause = Styled("Root cause: ", "strong"), capture.calls.name(waits.cause[last.wait])
    if last.releaser == NONE and waits.ended[last.wait]:
        return label, "nothing in the input ends this wait: it timed out, or its cause was not recorded."
    if last.releaser == NONE:
        lacking = {
            WaitKind.OPEN_LIST: f"{cause} is never closed",
            WaitKind.FENCE: f"nothing signals {cause} to {waits.value[last.wait]}",
            WaitKind.MUTEX: f"{cause} is never unlocked",
            WaitKind.CREATION: f"{cause} is never created",
        }
        return label, lacking.get(WaitKind(int(waits.kind[last.wait])), "nothing in the input would end this wait"), "."
    link = event_link(capture, last.releaser)
    if not waits.ended[last.wait]:
        return label, link, " never happens. ", sentence(reason(capture, last.releaser))
    late, since = late_event(capture, last), int(waits.start[last.wait])
    who, at = lane_name(capture, capture.lane_of(late)), duration_text(capture.span_of(late)[0])
    verb = "calls" if capture.node_of(late) == NONE else "gets to"
    text: list[Text] = [label, f"{who} {verb} ", event_link(capture, late), f" only at {at}."]
    if (work := longest_work(capture, late, since)) != NONE:
        start, end = capture.span_of(work)
        text += [" Its longest work meanwhile is ", event_link(capture, work), f" ({duration_text(end - start)})."]
    return text


def _finding(capture: Capture, row: int) -> Page:
    table = capture.occurrences
    finding = capture.findings[table.finding[row]]
    page: Page = [Heading(f"Why {finding.rule}?"), facts(*ends(capture, row))]
    if table.short_wait[row] != NONE or table.enough[row] != NONE or finding.rule.endswith(("-race", "-in-flight")):
        proved = "The last wait falls short" if table.short_wait[row] != NONE else "No wait was proved between them"
        page.append(Paragraph(f"{proved}, so the two ends can overlap, whatever the times in this run."))
    return [*page, Paragraph(finding_message(capture, int(table.finding[row])))]


def _delay(capture: Capture, event: int) -> Page:
    """What lay between the call and the execution of GPU work."""
    node, status = capture.node_of(event), capture.status_of(event)
    if status != Status.RAN and (why := reason(capture, event)):
        return [Heading(event_name(capture, event)), Paragraph(sentence(why))]
    if node == NONE:
        return []
    top = capture.node_event((ancestors(capture, node) or [node])[-1])
    given, start = capture.span_of(capture.call_of(top))[0], capture.span_of(event)[0]
    rows, spent = waits_between(capture, capture.lane_of(event), given, start)
    if not len(rows):
        return [note(f"No hold delayed {event_name(capture, event)}.")]
    waited = f" starts {duration_text(start - given)} after it was queued. Its queue was held meanwhile."
    return [
        Paragraph((event_link(capture, event), waited)),
        *chain_page(capture, chain(capture, int(rows[spent.argmax()]))),
    ]
