"""The waits that a repair of a deadlock looks at, and how one repair is made to cover many deadlocks."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from queuescope.analysis.editing import Patch
from queuescope.analysis.fix.case import Case, Proposal, Strategy, repairs
from queuescope.capture.enums import WaitKind
from queuescope.columns import NONE

_MOST_WAITS = 6


class Stuck(NamedTuple):
    """A wait that never ends."""

    kind: WaitKind
    lane: int
    event: int
    call: int
    cause: int
    value: int
    releaser: int
    """An event."""


class Hang:
    def __init__(self, case: Case, stuck: list[Stuck], patches: list[Patch]) -> None:
        self.stuck = stuck
        """The finding's own wait comes first."""
        self._case, self._patches, self._used = case, patches, 0

    def patch(self) -> Patch:
        """Hangs that share their `patches` write their first proposals into one, their second into another..."""
        if self._used == len(self._patches):
            self._patches.append(self._case.patch())
        self._used += 1
        return self._patches[self._used - 1]


Mending = Callable[[Case, Hang], Iterator[Proposal]]


def mends(*rules: str) -> Callable[[Mending], Strategy]:
    """Registers a strategy that sees one hang at a time."""

    def register(mending: Mending) -> Strategy:
        def strategy(case: Case) -> Iterator[Proposal]:
            merged: dict[Patch, Proposal] = {}
            for proposal in (each for hang in _hangs(case) for each in mending(case, hang)):
                earlier = merged.get(proposal.patch, proposal)
                fallback, unsaid = earlier.fallback or proposal.fallback, earlier.unsaid | proposal.unsaid
                merged[proposal.patch] = earlier._replace(fallback=fallback, unsaid=unsaid)
            yield from merged.values()

        return repairs(*rules)(strategy)

    return register


def _hangs(case: Case) -> Iterator[Hang]:
    """The first among whatever else is stuck. Then, if there are several, all of them together."""
    stuck = _stuck(case)
    by_event, by_lane = {wait.event: wait for wait in stuck}, {wait.lane: wait for wait in stuck}

    def chain(wait: Stuck | None) -> list[Stuck]:
        found: list[Stuck] = []
        while wait and wait not in found and len(found) < _MOST_WAITS:
            found.append(wait)
            wait = None if wait.releaser == NONE else by_lane.get(case.capture.lane_of(wait.releaser))
        return found

    own = [by_event[each.event] for each in case.occurrences if each.event in by_event]
    distinct = {(wait.kind, wait.cause, wait.value): wait for wait in reversed(own)}
    if len(distinct) <= _MOST_WAITS:
        first = chain(own[0]) if own else []
        yield Hang(case, list(islice(dict.fromkeys(first + stuck), _MOST_WAITS)), [])
    if len(distinct) > 1:
        shared: list[Patch] = []
        yield from (Hang(case, chain(wait), shared) for wait in sorted(distinct.values(), key=lambda each: each.call))


def _stuck(case: Case) -> list[Stuck]:
    capture, waits = case.capture, case.capture.waits
    rows = np.flatnonzero(~waits.ended)
    columns = (waits.kind, waits.lane, waits.event, waits.cause, waits.value, waits.releaser)
    return [
        Stuck(WaitKind(kind), lane, event, capture.call_of(event), cause, value, releaser)
        for kind, lane, event, cause, value, releaser in zip(*(each[rows].tolist() for each in columns), strict=True)
    ]
