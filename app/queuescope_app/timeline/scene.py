"""What a timeline is to show, whether on screen or in a picture."""

from collections.abc import Callable
from dataclasses import dataclass

from queuescope.capture.meta import Bookmark, Severity
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.lane_sets import NO_LANES, Lanes
from queuescope.debug.why import Hop
from queuescope_app.theme import Theme
from queuescope_app.timeline.index import TimelineIndex


@dataclass(frozen=True)
class Note:
    """A label under an event's bar: an end of a finding, or the user's callout."""

    event: int
    text: str
    number: str = ""
    severity: Severity | None = None
    wait: int = NONE
    """A row of `Waits`, if the note is about that rather than the event's bar."""
    detail: str = ""
    """What a picture says of it below the timeline."""


@dataclass(frozen=True)
class Scene:
    index: TimelineIndex
    theme: Theme
    start: int
    end: int
    collapsed: Lanes = NO_LANES
    hidden: Lanes = NO_LANES
    pinned: Lanes = NO_LANES
    scroll: int = 0
    """How many pixels of the unpinned lanes are above the top."""
    row_height: int = 18
    selection: int = NONE
    finding: int = NONE
    """The finding whose badges are outlined."""
    playhead: int | None = None
    range: tuple[int, int] | None = None
    arrow_depth: int = 1
    """How many hops of arrows are drawn from the selection. With 0 there are no arrows at all."""
    chain: tuple[Hop, ...] = ()
    breakpoints: tuple[int, ...] = ()
    bookmarks: tuple[Bookmark, ...] = ()
    matches: Callable[[Ints], Mask] | None = None
    """Which of some events pass the filter."""
    badges: bool = True
    notes: tuple[Note, ...] = ()
    links: tuple[tuple[int, int], ...] = ()
    """Arrows from one of `notes` to another."""

    @property
    def capture(self) -> Capture:
        return self.index.capture
