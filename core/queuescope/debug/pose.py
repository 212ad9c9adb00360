"""All that a picture shows of a session, as plain data. Unlike a `Snapshot` it is exact, and fits only its capture."""

from dataclasses import dataclass
from typing import Self

from queuescope.capture.meta import Bookmark
from queuescope.capture.model import Capture
from queuescope.debug.breakpoints import Breakpoint
from queuescope.debug.lane_sets import Lanes
from queuescope.debug.place import Place
from queuescope.debug.session import Session


@dataclass(frozen=True)
class Pose:
    place: Place
    lane: int
    filter: str
    breakpoints: frozenset[int]
    """The events that have one."""
    bookmarks: tuple[Bookmark, ...]
    shown: tuple[int, int]
    marked: tuple[int, int] | None
    lanes: tuple[Lanes, Lanes, Lanes]
    """Those that are hidden, collapsed and pinned."""
    arrow_depth: int

    @classmethod
    def of(cls, session: Session) -> Self:
        view = session.view
        return cls(
            session.place,
            session.lane,
            session.filter.text if session.filter else "",
            frozenset(session.breakpoints.events),
            session.capture.bookmarks,
            (view.start, view.end),
            view.marked,
            (view.hidden, view.collapsed, view.pinned),
            view.arrow_depth,
        )

    def session_on(self, capture: Capture) -> Session:
        """The capture takes the pose's bookmarks."""
        capture.bookmarks = self.bookmarks
        session = Session(capture)
        session.stand_at(self.place)
        session.set_lane(self.lane)
        session.set_filter(self.filter)
        for event in self.breakpoints:
            session.breakpoints.add(Breakpoint("event", event))
        view = session.view
        view.show(*self.shown)
        view.mark(*self.marked or (0, 0))
        view.arrange(*self.lanes)
        view.set_arrow_depth(self.arrow_depth)
        return session
