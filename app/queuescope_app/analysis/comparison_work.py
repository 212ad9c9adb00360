"""The background half of a comparison."""

from typing import TYPE_CHECKING, NamedTuple

from queuescope.capture.model import Capture
from queuescope.debug.lane_sets import name_hashes
from queuescope.progress import Progress
from queuescope_app.timeline.index import TimelineIndex, index_of

if TYPE_CHECKING:
    from queuescope.analysis.diff import Diff
    from queuescope.analysis.diff.words import Section

ROWS = 200
"""The most changes of one kind that are listed."""


class Compared(NamedTuple):
    changes: "Diff"
    listed: "list[Section]"
    text: str
    indexes: list[TimelineIndex]
    """Kept until the timelines have taken them up."""


def compare(before: Capture, after: Capture, progress: Progress) -> Compared:
    # The window would stand still while these bring in the simulator.
    from queuescope.analysis.diff import diff
    from queuescope.analysis.diff.words import diff_lines, sections

    changes, indexes = diff(before, after, progress), [index_of(before), index_of(after)]
    for index in indexes:
        index.read_ahead()
        name_hashes(index.capture)
    return Compared(changes, sections(changes, ROWS), "\n".join(diff_lines(changes)), indexes)
