"""The pictures that the window offers of a session."""

from functools import partial
from typing import NamedTuple

from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope_app import theme
from queuescope_app.screenshot.framing import finding_session, range_session
from queuescope_app.screenshot.order import Framing
from queuescope_app.screenshot.request import MAX_SIDE, Picture, Subject
from queuescope_app.timeline.story import deadlock_of
from queuescope_app.timeline.widget import TimelineWidget

_LEAST_WIDTH = 960
_MAX_FINDINGS_OFFERED = 50


class Choice(NamedTuple):
    text: str
    subject: Subject = "timeline"
    framing: Framing | None = None


def picture_of_view(session: Session, timeline: TimelineWidget) -> Picture:
    """The timeline as wide as it is, in the current theme, with the bookmarks' notes as callouts."""
    width = min(max(timeline.width(), _LEAST_WIDTH), MAX_SIDE)
    seen = tuple(band.lane for section in timeline.canvas.plan().sections for band in section.bands)
    callouts = tuple(mark for mark in session.bookmarks if mark.note)
    return Picture(width=width, theme=theme.current().name, callouts=callouts, on_screen=seen)


def choices_for(session: Session) -> list[Choice]:
    """The first is the default: the selected finding, framed by itself, or else the view."""
    capture, view = session.capture, session.view

    def finding(index: int, subject: Subject = "timeline") -> Choice:
        row = session.occurrence if index == session.finding else capture.findings[index].first
        text = "The wait cycle" if subject == "cycle" else f"Finding {index + 1}: {capture.findings[index].rule}"
        return Choice(text, subject, partial(_on_finding, row))

    def stretch(text: str, start: int, end: int) -> Choice:
        return Choice(text, framing=partial(range_session, start=start, end=end))

    choices = [finding(session.finding)] if session.finding != NONE else []
    choices.append(Choice("The timeline as it is"))
    if view.marked:
        choices.append(stretch("The selected range", *view.marked))
    choices += [stretch("The whole run", 0, view.extent), Choice("The tree", "tree")]
    if (deadlock := deadlock_of(capture)) != NONE:
        choices.append(finding(deadlock, "cycle"))
    choices.append(Choice("The whole window", "window"))
    others = range(min(len(capture.findings), _MAX_FINDINGS_OFFERED))
    return choices + [finding(index) for index in others if index != session.finding]


def _on_finding(occurrence: int, session: Session) -> Session:
    return finding_session(session.capture, occurrence)
