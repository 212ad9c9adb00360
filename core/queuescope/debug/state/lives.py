"""When each lane is in use. Of thousands, few are at any one time, and a page need look at no others."""

import numpy as np

from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import Ints


def thread_lanes(capture: Capture) -> range:
    return range(len(capture.calls.threads))


def queue_lanes(capture: Capture) -> range:
    return range(len(capture.calls.threads), len(capture.lanes))


def lanes_in_use(capture: Capture, lanes: range, start: int, end: int, least: int) -> Ints:
    """Those that have begun by `end` and not finished before `start`, made up to `least` with the latest to finish."""
    first, last = (times[lanes.start : lanes.stop] for times in _lives(capture))
    remoteness = np.where(first > end, first, np.maximum(start - last, 0))
    count = max(least, int(np.count_nonzero(remoteness == 0)))
    nearest = np.argpartition(remoteness, count)[:count] if count < len(lanes) else np.arange(len(lanes))
    return lanes.start + np.sort(nearest)


@per_capture
def _lives(capture: Capture) -> tuple[Ints, Ints]:
    """Per lane, from its first bar or wait to its last."""
    tracks, slices, waits = capture.tracks, capture.slices, capture.waits
    first, last = np.full(len(capture.lanes), capture.meta.duration), np.zeros(len(capture.lanes), np.int64)
    for lane, starts, ends in (
        (tracks.lane, slices.start[tracks.first], slices.end[tracks.stop - 1]),
        (waits.lane, waits.start, waits.end),
    ):
        np.minimum.at(first, lane, starts)
        np.maximum.at(last, lane, ends)
    return first, last
