"""Where in the input a call was made."""

from queuescope.calls.plain import call_text
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.pages.page import Heading, Link, Page, Row, Styled, Table, note
from queuescope.debug.session import Session
from queuescope.text import shorten

_BEFORE, _AFTER = 4, 14


def place_text(capture: Capture, call: int) -> str:
    calls, origin = capture.calls, capture.calls.origin
    at = calls.strings[calls.rows.at[call]]
    if at.rpartition(":")[0] in origin.sources:
        return at
    place = f"{origin.place} {calls.rows.line[call]}" + f" of {origin.name}" * bool(origin.name)
    return f"{shorten(at)} ({place})" if at else place


def source_page(session: Session) -> Page:
    capture = session.capture
    if session.focus == NONE:
        return [note("Select an event to see the line that made it.")]
    calls, call = capture.calls, capture.call_of(session.focus)
    name, _, number = calls.strings[calls.rows.at[call]].rpartition(":")
    lines = _source_lines(capture).get(name, [])
    page: Page = [Heading(place_text(capture, call))]
    if number.isdecimal() and len(number) < 10 and 0 <= (here := int(number) - 1) < len(lines):
        rows = [
            Row((str(at + 1), Styled(lines[at][:300], "source")), "current" if at == here else "")
            for at in range(max(here - _BEFORE, 0), min(here + _AFTER, len(lines)))
        ]
        return [*page, Table(rows, unbroken=2)]
    rows = [
        Row(
            (str(calls.rows.line[at]), Link(shorten(call_text(calls, at, brief=True)), "event", at)),
            "current" if at == call else "",
        )
        for at in range(max(call - _BEFORE, 0), min(call + _AFTER, len(calls)))
    ]
    return [*page, Table(rows, unbroken=2)]


@per_capture
def _source_lines(capture: Capture) -> dict[str, list[str]]:
    return {name: text.expandtabs(4).split("\n") for name, text in capture.calls.origin.sources.items()}
