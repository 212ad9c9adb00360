"""The selected finding and event."""

from typing import Any

import numpy as np

from queuescope.calls.enums import HResult, Trait
from queuescope.calls.plain import abridged, plain_arguments, value_text
from queuescope.calls.vocabulary import ExecuteCommandList, FinishCommandList
from queuescope.capture.enums import NodeKind
from queuescope.capture.model import Capture
from queuescope.capture.words import reason
from queuescope.columns import NONE
from queuescope.debug.describe import event_name, lane_name, timing, wait_timing, wait_verb
from queuescope.debug.index import waits_of
from queuescope.debug.order import ancestors, first_execution
from queuescope.debug.pages.bundle import budget
from queuescope.debug.pages.links import event_link, finding_message, object_link, placed_link, some, wait_link
from queuescope.debug.pages.overview import overview_page
from queuescope.debug.pages.page import Heading, Link, Manual, Page, Paragraph, Styled, Text, facts, joined
from queuescope.debug.pages.pipeline import missing_state
from queuescope.debug.pages.source import place_text
from queuescope.debug.pages.why import ends
from queuescope.debug.session import Session
from queuescope.text import counted, sentence, shorten

_MOST_ARGUMENTS = 40
_MOST_SETTERS = 64


class _Name(str):
    """An object's name among plain arguments. Names may repeat, so it keeps the id."""

    obj = NONE


def details_page(session: Session) -> Page:
    capture, event = session.capture, session.selected
    if session.finding == NONE:
        return overview_page(capture) if event == NONE else event_page(capture, event)
    from queuescope.rules import RULES  # They bring the simulator with them, which a first paint need not wait for.
    from queuescope.rules.pages import page as rule_page

    rule = capture.findings[session.finding].rule
    page = _finding(capture, session.occurrence)
    if event != NONE:
        page += event_page(capture, event, explain=False)
    return [*page, Manual(rule_page(rule, level=4))] if rule in RULES else page


def event_page(capture: Capture, event: int, explain: bool = True) -> Page:
    calls, call, node = capture.calls, capture.call_of(event), capture.node_of(event)
    result, receiver = int(capture.cpu.result[call]), int(calls.rows.on[call])
    page: Page = [Heading(event_name(capture, event))]
    page += [facts(("Note", mark.note)) for mark in capture.bookmarks if mark.event == event and mark.note]
    if why := reason(capture, event):
        page.append(Paragraph(Styled(sentence(why), "warning")))
    if explain:
        page += _findings_at(capture, event) + missing_state(capture, event) + budget(capture, event)
    waits = waits_of(capture, event)
    path: list[Text] = [lane_name(capture, capture.lane_of(event))]
    if node != NONE:
        path += [event_link(capture, capture.node_event(group)) for group in ancestors(capture, node)[:16][::-1]]
    inside = 0 if node == NONE else int(capture.nodes.stop[node]) - node - 1
    page.append(
        facts(
            ("Call", (() if receiver == NONE else (object_link(capture, receiver), "."), capture.form_of(event).call)),
            *_arguments(capture, event),
            ("Result", next((each.name for each in HResult if each == result), hex(result)) * bool(result)),
            *(
                (wait_verb(capture, row).title(), (wait_link(capture, row), "; ", wait_timing(capture, row)))
                for row in waits
            ),
            *(
                ("Ended by" if capture.waits.ended[row] else "Needs", placed_link(capture, capture.waits.releaser[row]))
                for row in waits
            ),
            ("Where", joined(path, " › ")),
            ("Time", timing(capture, event)),
            ("Contains", counted(inside, "event") * bool(inside)),
            ("Runs as", placed_link(capture, first_execution(capture, call)))
            if node == NONE
            else ("Called", placed_link(capture, call)),
            ("Just set", _setters(capture, node)),
            ("Frame", str(capture.cpu.frame[call] + 1)),
            ("Source", place_text(capture, call)),
        )
    )
    return page


def _finding(capture: Capture, row: int) -> Page:
    index = int(capture.occurrences.finding[row])
    finding, event = capture.findings[index], int(capture.occurrences.event[row])
    page: Page = [
        Heading((Styled(f"{index + 1}. {finding.severity.title()}: ", finding.severity), finding.rule)),
        Paragraph(finding_message(capture, index)),
    ]
    if row != finding.first:
        page.append(
            Paragraph(Styled("The message tells of the first occurrence; the rest is about this one.", "muted"))
        )
    if event != NONE:
        about_state = finding.rule.startswith(("draw-", "pipeline-"))
        page += (missing_state(capture, event) if about_state else []) + budget(capture, event)
    return [*page, facts(*ends(capture, row), ("Occurrence", _occurrences(capture, row)))]


def _occurrences(capture: Capture, row: int) -> Text:
    finding = capture.findings[capture.occurrences.finding[row]]
    if finding.count == 1:
        return ""
    first, last = finding.first, finding.first + finding.count - 1
    moves = (("first", first), ("previous", row - 1), ("next", row + 1), ("last", last))
    links = [Link(text, "occurrence", to) for text, to in moves if first <= to <= last and to != row]
    return f"{row - first + 1:,} of {finding.count:,}: ", joined(links)


def _findings_at(capture: Capture, event: int) -> Page:
    table, page = capture.occurrences, Page()
    rows = np.flatnonzero((table.event == event) | (table.event == capture.call_of(event)) | (table.other == event))
    for row in rows[np.unique(table.finding[rows], return_index=True)[1]][:4].tolist():
        index = int(table.finding[row])
        finding = capture.findings[index]
        link = Link(f"{index + 1}. {finding.rule}", "occurrence", row)
        severity = Styled(f"{finding.severity.title()} ", finding.severity)
        page.append(Paragraph((severity, link, ": ", finding_message(capture, index))))
    return page


def _arguments(capture: Capture, event: int) -> list[tuple[str, Text]]:
    calls, node = capture.calls, capture.node_of(event)
    packet = node != NONE and capture.nodes.kind[node] == NodeKind.PACKET
    extra = NONE if packet else calls.rows.extra[capture.call_of(event)]

    def name(obj: int) -> str:
        named = _Name(calls.name(obj))
        named.obj = obj
        return named

    def linked(value: Any, depth: int = 0, length: int = 0) -> Text:
        if isinstance(value, _Name):
            return object_link(capture, value.obj)
        if isinstance(value, list | tuple) and value and depth < 2:
            items = some([linked(item, depth + 1) for item in value[:16]], length or len(value))
            return ("[", items, "]") if depth else items
        if isinstance(value, dict) and depth < 2:
            return "{", some([(f"{key}=", linked(value[key], depth + 1)) for key in list(value)[:16]], len(value)), "}"
        return shorten(value_text(value), 300) or '""'

    form, lengths = abridged(capture.form_of(event))
    # FALSE is the default, but it is also what loses state.
    restore = {"restore": form.restore} if isinstance(form, ExecuteCommandList | FinishCommandList) else {}
    arguments = list((plain_arguments(calls, form, extra, name) | restore).items())
    return [(shorten(key, 32), linked(value, 0, lengths.get(key, 0))) for key, value in arguments[:_MOST_ARGUMENTS]]


def _setters(capture: Capture, node: int) -> Text:
    """The state-setting commands just before a draw or dispatch, which the tree may be hiding."""
    nodes, traits = capture.nodes, capture.calls.forms.traits
    if node == NONE or not traits[nodes.form[node]] & int(Trait.DRAW | Trait.DISPATCH):
        return ""
    rows = np.arange(node - 1, max(node - 1 - _MOST_SETTERS, -1), -1)
    sets = (traits[nodes.form[rows]] & int(Trait.STATE) != 0) & (nodes.parent[rows] == nodes.parent[node])
    rows = rows[np.logical_and.accumulate(sets)][::-1]
    return some([event_link(capture, capture.node_event(row)) for row in rows[:16]], len(rows))
