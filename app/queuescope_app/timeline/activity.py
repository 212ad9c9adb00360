"""When any lane of each kind is at work, for the overview."""

from typing import NamedTuple

import numpy as np

from queuescope.arrays import groups, longs, ranges, stretches
from queuescope.capture.enums import LaneKind, Style
from queuescope.capture.model import Capture
from queuescope.columns import Ints, Mask
from queuescope_app.timeline.axis import Axis
from queuescope_app.timeline.intervals import Range
from queuescope_app.timeline.sampling import sample

_MOST_SAMPLED = 8
_TICKS = 8192
_BARS_AT_ONCE = 2**19


class Activity(NamedTuple):
    sampled: list[Range]
    """The main tracks of the few lanes that have the most bars."""
    others: Ints
    """For each tick of the run, in how many before it any other lane works."""

    def busy(self, capture: Capture, axis: Axis) -> Mask:
        """Per pixel."""
        runs = sample(capture.slices.start, capture.slices.end, self.sampled, axis, 1)
        sampled = np.append(capture.slices.style[runs.longest] != Style.WAIT, False)[runs.owner]
        edges = _ticks(capture, np.linspace(axis.start, axis.end, sampled.shape[1] + 1).astype(np.int64))
        busy: Mask = sampled.any(axis=0) | (self.others[np.minimum(edges[1:] + 1, _TICKS)] > self.others[edges[:-1]])
        return busy


def activity_of(capture: Capture) -> dict[LaneKind, Activity]:
    tracks, found = capture.tracks, {}
    first, stop = stretches(tracks.lane)
    main = np.where(tracks.lane[first] < len(capture.calls.threads), stop - 1, first)
    for kind, rows in groups(longs(lane.kind for lane in capture.lanes)[tracks.lane[main]]):
        own = main[rows]
        sampled, others = np.split(
            own[np.argsort(tracks.first[own] - tracks.stop[own], kind="stable")], [_MOST_SAMPLED]
        )
        ends = zip(tracks.first[sampled].tolist(), tracks.stop[sampled].tolist(), strict=True)
        found[LaneKind(kind)] = Activity(list(ends), _worked(capture, tracks.first[others], tracks.stop[others]))
    return found


def _worked(capture: Capture, first: Ints, stop: Ints) -> Ints:
    slices, changes = capture.slices, np.zeros(_TICKS + 2, np.int64)
    for _, part in groups(np.cumsum(stop - first) // _BARS_AT_ONCE):
        bars = ranges(first[part], stop[part] - first[part])[1]
        bars = bars[slices.style[bars] != Style.WAIT]
        changes += np.bincount(_ticks(capture, slices.start[bars]), minlength=len(changes))
        changes -= np.bincount(_ticks(capture, slices.end[bars]) + 1, minlength=len(changes))
    return np.append(0, np.cumsum(np.cumsum(changes) > 0))


def _ticks(capture: Capture, times: Ints) -> Ints:
    return (times * (_TICKS / (capture.meta.duration + 1))).clip(0, _TICKS).astype(np.intp)
