"""Every panel, in the order of its tab."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from queuescope.debug.pages.bundle import bundle_page
from queuescope.debug.pages.details import details_page
from queuescope.debug.pages.frame import frame_page
from queuescope.debug.pages.objects import object_page
from queuescope.debug.pages.pipeline import pipeline_page
from queuescope.debug.pages.source import source_page
from queuescope.debug.pages.state import state_page
from queuescope.debug.session import Session
from queuescope_app.background.searching import Searcher
from queuescope_app.panels.base import Panel
from queuescope_app.panels.bookmarks import BookmarksPanel
from queuescope_app.panels.breakpoints import BreakpointsPanel
from queuescope_app.panels.findings import FindingsPanel
from queuescope_app.panels.page_view import PagePanel, StatePanel
from queuescope_app.panels.why import WhyPanel


@dataclass(frozen=True)
class PanelSpec:
    key: str
    title: str
    create: Callable[[Session, Searcher], Panel]
    area: Literal["left", "centre", "right"]
    """Panels of one area share a group of tabs, with the first on top."""
    shortcut: str


def _details(session: Session, _: Searcher) -> Panel:
    return PagePanel(
        session, "Details", details_page, lambda s: s.picked in ("finding", "nothing"), (session.bookmarks.changed,)
    )


def _state(session: Session, _: Searcher) -> Panel:
    return StatePanel(session, "State", state_page)


def _pipeline(session: Session, _: Searcher) -> Panel:
    return StatePanel(session, "Pipeline", pipeline_page, _rule_starts("draw-", "pipeline-", "needless-restore"))


def _object(session: Session, _: Searcher) -> Panel:
    return PagePanel(session, "Object", object_page, lambda s: s.picked == "object")


def _bytes(session: Session, _: Searcher) -> Panel:
    return PagePanel(
        session, "Bytes", bundle_page, _rule_starts("bundle-dropped", "bundle-malformed", "bundle-unpatched")
    )


def _source(session: Session, _: Searcher) -> Panel:
    return PagePanel(session, "Source", source_page)


def _frame(session: Session, _: Searcher) -> Panel:
    return PagePanel(session, "Frame", frame_page, also=(session.view.marked_changed,))


def _rule_starts(*prefixes: str) -> Callable[[Session], bool]:
    return lambda s: s.picked == "finding" and s.capture.findings[s.finding].rule.startswith(prefixes)


PANELS = (
    PanelSpec("findings", "Findings", lambda session, _: FindingsPanel(session), "left", "Alt+1"),
    PanelSpec("breakpoints", "Breakpoints", BreakpointsPanel, "left", "Alt+2"),
    PanelSpec("bookmarks", "Bookmarks", BookmarksPanel, "left", "Alt+3"),
    PanelSpec("details", "Details", _details, "centre", "Alt+4"),
    PanelSpec("source", "Source", _source, "centre", "Alt+5"),
    PanelSpec("frame", "Frame", _frame, "centre", "Alt+6"),
    PanelSpec("state", "State", _state, "right", "Alt+7"),
    PanelSpec("why", "Why?", lambda session, _: WhyPanel(session), "right", "Alt+8"),
    PanelSpec("pipeline", "Pipeline", _pipeline, "right", "Alt+9"),
    PanelSpec("object", "Object", _object, "right", "Alt+0"),
    PanelSpec("bytes", "Bytes", _bytes, "right", "Alt+-"),
)
