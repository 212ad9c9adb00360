"""When each lane is in use. Of thousands, few are at any one time, and a page need look at no others."""

import numpy as np

from queuescope.capture.caching import per_capture
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import Ints


def thread_lanes(capture: Capture) -> range:
    return range(len(capture.calls.threads))


def queue_lanes(capture: Capture) -> range:
    return range(len(capture.calls.threads), len(capture.lanes))


def lanes_in_use(capture: Capture, lanes: range, start: int, end: int, least: int) -> Ints:
    """Those that have begun by `end` and not finished before `start`, made up to `least` with the latest to finish."""
    first, last, by_last = _lives(capture)[lanes == queue_lanes(capture)]
    used = (first <= end) & (last >= start)
    if (lacking := least - np.count_nonzero(used)) > 0:
        finished = by_last[: last.searchsorted(start, sorter=by_last)]
        used[finished[-lacking:]] = True
        used[np.flatnonzero(~used)[: least - np.count_nonzero(used)]] = True
    return lanes.start + np.flatnonzero(used)


@per_capture
def _lives(capture: Capture) -> list[tuple[Ints, Ints, Ints]]:
    """For the threads and for the queues: when each one's bars and waits begin and end, and their order by the end."""
    tracks, slices, waits = capture.tracks, capture.slices, capture.waits
    first, last = np.full(len(capture.lanes), capture.meta.duration), np.zeros(len(capture.lanes), np.int64)
    shown = ~are_idle(capture, np.arange(len(waits)))
    for lane, starts, ends in (
        (tracks.lane, slices.start[tracks.first], slices.end[tracks.stop - 1]),
        (waits.lane[shown], waits.start[shown], waits.end[shown]),
    ):
        np.minimum.at(first, lane, starts)
        np.maximum.at(last, lane, ends)
    kinds = zip(*(np.split(times, [len(thread_lanes(capture))]) for times in (first, last)), strict=True)
    return [(begin, end, np.argsort(end, kind="stable")) for begin, end in kinds]
