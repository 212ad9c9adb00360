"""The waits that have begun and not ended, as rows of `Waits`. Of very many, a page needs only a few."""

from collections.abc import Iterator

import numpy as np

from queuescope.arrays import ranges
from queuescope.capture.bulk import calls_of_events
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import WaitKind
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.debug.index import real_waits
from queuescope.debug.order import NEVER, Moment

_BLOCK = 32
_CUTS = 4, 32, 256, 2048
"""The first few blocks are often enough."""


class _Blocks:
    """Some rows, by lane and then by time, so that blocks of them can be ruled out by either."""

    def __init__(self, capture: Capture, rows: Ints) -> None:
        waits, steps, firsts = capture.waits, capture.places.step, np.arange(0, len(rows), _BLOCK)
        if waits.row.any():
            rows = rows[np.lexsort((waits.start[rows], waits.lane[rows]))]
        self._rows = rows.astype(np.int32)
        self._starts = np.minimum.reduceat(waits.start[rows], firsts)
        self._ends = np.maximum.reduceat(waits.end[rows], firsts)
        self._first_steps = np.minimum.reduceat(_opening_steps(capture, rows), firsts)
        released, never = waits.ended[rows] & (waits.releaser[rows] != NONE), np.int64(NEVER)
        self._last_steps = np.maximum.reduceat(np.where(released, steps[waits.releaser[rows]], never), firsts)
        self._lanes = waits.lane[rows[firsts]], np.maximum.reduceat(waits.lane[rows], firsts)

    def near(self, moment: Moment, lanes: Ints | None = None) -> Iterator[Ints]:
        """In growing parts, all that last over this moment in these sorted lanes, and some others."""
        blocks = np.flatnonzero((self._starts <= moment.time) & (self._ends >= moment.time))
        begun = (self._starts[blocks] < moment.time) | (self._first_steps[blocks] <= moment.step)
        blocks = blocks[begun & (self._last_steps[blocks] > moment.step)]
        if lanes is not None:
            lowest, highest = (ends[blocks] for ends in self._lanes)
            blocks = blocks[lanes.searchsorted(lowest) < lanes.searchsorted(highest, "right")]
        for firsts in np.split(_BLOCK * blocks, [cut for cut in _CUTS if cut < len(blocks)]):
            yield self._rows[ranges(firsts, np.minimum(len(self._rows) - firsts, _BLOCK))[1]]


def lane_waits_at(capture: Capture, moment: Moment, lanes: Ints) -> Ints:
    rows = np.concatenate([*_all(capture).near(moment, np.sort(lanes))])
    return _under_way(capture, moment, rows[np.isin(capture.waits.lane[rows], lanes, kind="table")])


def blocking_waits_at(capture: Capture, moment: Moment, most: int) -> Ints:
    """The first that are not idle. Threads' come before queues'."""
    found = np.empty(0, np.int32)
    for rows in _blocking(capture).near(moment):
        if len(found := np.append(found, _under_way(capture, moment, rows))) >= most:
            break
    return found[:most]


def fence_waits_at(capture: Capture, moment: Moment) -> Ints:
    return np.concatenate([_under_way(capture, moment, rows) for rows in _for_fences(capture).near(moment)])


def _under_way(capture: Capture, moment: Moment, rows: Ints) -> Ints:
    waits, steps = capture.waits, capture.places.step
    rows = rows[(waits.start[rows] <= moment.time) & (waits.end[rows] >= moment.time)]
    if not len(rows):
        return rows
    releaser = waits.releaser[rows]
    begun = (waits.start[rows] < moment.time) | (_opening_steps(capture, rows) <= moment.step)
    over = np.where(releaser == NONE, waits.end[rows] == moment.time, steps[releaser] <= moment.step)
    return rows.compress(begun & ~(over & waits.ended[rows]))


def _opening_steps(capture: Capture, rows: Ints) -> Ints:
    event, held = capture.waits.event[rows], capture.waits.kind[rows] == int(WaitKind.OPEN_LIST)
    return capture.places.step[np.where(held, calls_of_events(capture, event), event) if held.any() else event]


@per_capture
def _all(capture: Capture) -> _Blocks:
    return _Blocks(capture, real_waits(capture))


@per_capture
def _blocking(capture: Capture) -> _Blocks:
    rows = real_waits(capture)
    idle = are_idle(capture, rows)
    return _Blocks(capture, rows[~idle]) if idle.any() else _all(capture)


@per_capture
def _for_fences(capture: Capture) -> _Blocks:
    rows = real_waits(capture)
    return _Blocks(capture, rows[np.isin(capture.waits.cause[rows], capture.signals.fence)])
