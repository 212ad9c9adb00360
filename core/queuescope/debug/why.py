"""Why a queue is held or a thread blocked: from each wait to what ends it, and on to whatever delays that."""

from dataclasses import dataclass

import numpy as np

from queuescope.arrays import prefix_sums, stretches
from queuescope.calls.vocabulary import Lock
from queuescope.capture.caching import per_capture, recent_per_capture
from queuescope.capture.enums import NodeKind, Status, WaitKind
from queuescope.capture.model import Capture
from queuescope.capture.tables import Waits
from queuescope.capture.words import wait_label
from queuescope.columns import NONE, Ints
from queuescope.debug.index import real_waits, waits_by_event, waits_of

_LONGEST = 32
_LOOK_BACK = 1 << 17


@dataclass(frozen=True)
class Hop:
    """One link of a chain: `lane` waits until `next_lane` gets to `releaser`."""

    lane: int
    wait: int
    """A row of `Waits`."""
    releaser: int
    """NONE if nothing in the input would end the wait."""
    next_lane: int
    """Without a releaser, the thread that owns the open list or holds the mutex; otherwise NONE."""
    label: str
    """What it waits for, in a few words."""


def chain_from(capture: Capture, event: int) -> list[Hop]:
    """The chain that starts at an event's own wait or, if it was never reached, at the wait in its way."""
    if event == NONE:
        return []
    if rows := waits_of(capture, event):
        return chain(capture, rows[0])
    return chain(capture, _endless_wait(capture, event)) if capture.status_of(event) == Status.NEVER_REACHED else []


def chain_of_finding(capture: Capture, occurrence: int) -> list[Hop]:
    """The chain of a finding about a hang; empty for any other."""
    if occurrence == NONE:
        return []
    table = capture.occurrences
    if capture.findings[table.finding[occurrence]].rule not in ("deadlock", "queue-left-blocked"):
        return []
    endless = np.flatnonzero(~capture.waits.ended)
    return chain_from(capture, int(table.event[occurrence])) or (
        chain(capture, int(endless[0])) if len(endless) else []
    )


def wait_cycle(capture: Capture) -> list[Hop]:
    """The ring of waits in a deadlock. If it has no ring, the chain to the wait that nothing would end."""
    finding = next((each for each in capture.findings if each.rule == "deadlock"), None)
    hops = chain_of_finding(capture, finding.first) if finding else []
    return hops[max(ring_start(capture, hops), 0) :]


def ring_start(capture: Capture, hops: list[Hop]) -> int:
    """The hop that the last one leads back to, or NONE."""
    following = _next_wait(capture, hops[-1]) if hops else NONE
    return next((at for at, hop in enumerate(hops) if hop.wait == following), NONE)


def chain(capture: Capture, wait: int) -> list[Hop]:
    """It ends at the root cause, or where it would repeat itself."""
    return list(_follow(capture, wait))


@recent_per_capture
def _follow(capture: Capture, wait: int) -> list[Hop]:
    """Every view asks for the same chain, and a hang's can be thousands long."""
    ended = capture.waits.ended
    hops: dict[int, Hop] = {}
    while wait != NONE and wait not in hops and (len(hops) < _LONGEST or not ended[wait]):
        hops[wait], wait = _link(capture, wait)
    return list(hops.values())


def _link(capture: Capture, wait: int) -> tuple[Hop, int]:
    """With the next wait."""
    if wait in (endless := _endless_links(capture)):
        return endless[wait]
    releaser = int(capture.waits.releaser[wait])
    next_lane = _owner(capture, wait) if releaser == NONE else capture.lane_of(releaser)
    hop = Hop(int(capture.waits.lane[wait]), wait, releaser, next_lane, wait_label(capture, wait))
    link = hop, _next_wait(capture, hop)
    if not capture.waits.ended[wait]:
        endless[wait] = link
    return link


@per_capture
def _endless_links(_: Capture) -> dict[int, tuple[Hop, int]]:
    """Those found so far. Every thread of a ring has the same ones in its chain."""
    return {}


def missing_call(capture: Capture, hop: Hop) -> str:
    """What `next_lane` would have to call, for a hop with no releaser."""
    return "Close" if capture.waits.kind[hop.wait] == WaitKind.OPEN_LIST else "Unlock"


def wait_behind(capture: Capture, wait: int) -> int:
    """The next one of its chain, or NONE."""
    return _link(capture, wait)[1]


def _next_wait(capture: Capture, hop: Hop) -> int:
    """The wait that kept the hop's releaser from happening sooner, or at all."""
    waits = capture.waits
    if hop.releaser == NONE:
        return _endless_wait_of(capture, hop.next_lane)
    if not waits.ended[hop.wait]:
        return _endless_wait(capture, hop.releaser)
    event, start = late_event(capture, hop), int(waits.start[hop.wait])
    end = capture.span_of(event)[0]
    rows, spent = waits_between(capture, capture.lane_of(event), start, end)
    # A lane that mostly worked meanwhile is itself the cause, whatever else it briefly waited for.
    return int(rows[np.argmax(spent)]) if len(rows) and 2 * spent.sum() >= end - start else NONE


def late_event(capture: Capture, hop: Hop) -> int:
    """The releaser or, if its queue spent most of the wait without having been given it, its call."""
    call = capture.call_of(hop.releaser)
    began, called, ran = int(capture.waits.start[hop.wait]), capture.span_of(call)[0], capture.span_of(hop.releaser)[0]
    held_on = len(_ends(capture).between(hop.next_lane, called, ran))
    return call if called - began > ran - called and not held_on else hop.releaser


def longest_work(capture: Capture, event: int, since: int) -> int:
    """Of what the event's lane did just before it, the call or command that took the most time from `since` on."""
    node, lane = capture.node_of(event), capture.lane_of(event)
    table, row = (capture.cpu, event) if node == NONE else (capture.nodes, node)
    rows = slice(max(row - _LOOK_BACK, 0), row)
    if node == NONE:
        works = capture.calls.rows.thread[rows] == lane
    else:
        works = (capture.nodes.lane[rows] == lane) & (capture.nodes.kind[rows] > int(NodeKind.MARKER))
    spent = (table.end[rows] - np.maximum(table.start[rows], since)) * works
    first = event - row + rows.start
    spent[capture.waits.event[waits_by_event(capture).between(first, event)] - first] = 0
    return first + int(np.argmax(spent)) if spent.max(initial=0) > 0 else NONE


def lane_waits(capture: Capture, lane: int) -> Ints:
    """A lane's rows of `Waits` that were not met at once."""
    rows = real_waits(capture)
    first, stop = np.searchsorted(rows, np.searchsorted(capture.waits.lane, np.array([lane, lane + 1], np.int32)))
    return rows[first:stop]


def waits_between(capture: Capture, lane: int, after: int, by: int) -> tuple[Ints, Ints]:
    """A lane's real waits that ended in (after, by], and how much of that range each took."""
    rows = np.sort(_ends(capture).between(lane, after, by))
    return rows, capture.waits.end[rows] - np.maximum(capture.waits.start[rows], after)


class WaitEnds:
    """Those of some rows of `Waits` that end, by lane and time."""

    def __init__(self, waits: Waits, rows: Ints) -> None:
        rows = rows[waits.ended[rows]][::-1]
        rows = rows[np.lexsort((waits.end[rows], waits.lane[rows]))]
        self._rows, self._ends = rows.astype(np.int32), waits.end[rows]
        self._bounds = prefix_sums(np.bincount(waits.lane[rows]))

    def between(self, lane: int, after: int, by: int) -> Ints:
        """In (after, by], in time order. Of those that end together, the table's first comes last."""
        own = slice(*self._bounds[lane : lane + 2]) if 0 <= lane < len(self._bounds) - 1 else slice(0)
        return self._rows[own][slice(*self._ends[own].searchsorted((after, by), "right"))]


@per_capture
def _ends(capture: Capture) -> WaitEnds:
    return WaitEnds(capture.waits, real_waits(capture))


def _endless_wait(capture: Capture, event: int) -> int:
    """The first wait that never ends in the lane of an event or, if its call was never made, of that call."""
    call = capture.call_of(event)
    return _endless_wait_of(
        capture, capture.lane_of(call if capture.status_of(call) == Status.NEVER_REACHED else event)
    )


def _endless_wait_of(capture: Capture, lane: int) -> int:
    return _endless_waits(capture).get(lane, NONE)


@per_capture
def _endless_waits(capture: Capture) -> dict[int, int]:
    """By lane, its first."""
    waits, rows = capture.waits, np.flatnonzero(~capture.waits.ended)
    rows = rows[np.argsort(waits.event[rows], kind="stable")[::-1]]
    return dict(zip(waits.lane[rows].tolist(), rows.tolist(), strict=True))


def _owner(capture: Capture, wait: int) -> int:
    """Who would have to end a wait, where the input stops short of the call: a scenario never makes it."""
    call = holding_call(capture, wait)
    return NONE if call == NONE else capture.lane_of(call)


def holding_call(capture: Capture, wait: int) -> int:
    """For a wait that never ends, the `Lock` that holds its mutex, or the last call on its open list. Else NONE."""
    waits = capture.waits
    if not waits.ended[wait] and waits.kind[wait] == WaitKind.OPEN_LIST:
        return int(_last_recorded(capture)[capture.nodes.recording[capture.node_of(waits.event[wait])]])
    if not waits.ended[wait] and waits.kind[wait] == WaitKind.MUTEX:
        return _last_locks(capture).get(int(capture.calls.rows.form[waits.event[wait]]), NONE)
    return NONE


@per_capture
def _last_recorded(capture: Capture) -> Ints:
    """Per recording, its last call."""
    last, recordings = np.full(len(capture.recordings) + 1, NONE), capture.cpu.recording
    ends = stretches(recordings)[1] - 1
    np.maximum.at(last, recordings[ends], ends)
    return last


@per_capture
def _last_locks(capture: Capture) -> dict[int, int]:
    """By form, the last that was granted."""
    locks, cpu = capture.calls.where(Lock), capture.cpu
    locks = locks[cpu.status[locks] == int(Status.RAN)]
    locks = locks[np.argsort(cpu.order[locks])]
    return dict(zip(capture.calls.rows.form[locks].tolist(), locks.tolist(), strict=True))
