"""The waits that a repair of a deadlock looks at, and how one repair is made to cover many deadlocks."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from queuescope.analysis.editing import Patch
from queuescope.analysis.evidence import STUCK
from queuescope.analysis.fix.case import Case, Proposal, Strategy, repairs
from queuescope.capture.enums import WaitKind
from queuescope.capture.meta import Finding
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.why import wait_behind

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
                fallback, unsaid = earlier.fallback or proposal.fallback, earlier.adds_unsaid or proposal.adds_unsaid
                merged[proposal.patch] = earlier._replace(fallback=fallback, adds_unsaid=unsaid)
            yield from merged.values()

        return repairs(*rules)(strategy)

    return register


def kinds_of_hang(capture: Capture) -> dict[int, Hashable]:
    """Per finding of a hang, something that those which the same repair may suit have in common."""
    stuck, had = _Waits(capture), capture.waits.had

    def kind(finding: Finding) -> Hashable:
        rows = stuck.chain(int(capture.occurrences.event[finding.first]))[:2]
        waits = [(stuck.by_row[row], bool(had[row])) for row in rows]
        return tuple((wait.kind, capture.form_of(wait.call).call, wait.releaser == NONE, rose) for wait, rose in waits)

    return {index: kind(finding) for index, finding in enumerate(capture.findings) if finding.rule in STUCK}


class _Waits:
    """Those that never end."""

    def __init__(self, capture: Capture) -> None:
        waits, rows = capture.waits, np.flatnonzero(~capture.waits.ended)
        columns = (waits.kind, waits.lane, waits.event, waits.cause, waits.value, waits.releaser)
        table = zip(rows.tolist(), *(each[rows].tolist() for each in columns), strict=True)
        self._capture = capture
        self.by_row = {
            row: Stuck(WaitKind(kind), lane, event, capture.call_of(event), cause, value, releaser)
            for row, kind, lane, event, cause, value, releaser in table
        }
        self._row_of = {wait.event: row for row, wait in self.by_row.items()}

    def chain(self, event: int) -> list[int]:
        """The row of the event's own wait, and of the first few that keep it from ending."""
        row, rows = self._row_of.get(event, NONE), list[int]()
        while row in self.by_row and row not in rows and len(rows) < _MOST_WAITS:
            rows.append(row)
            row = wait_behind(self._capture, row)
        return rows


def _hangs(case: Case) -> Iterator[Hang]:
    """The first, with whatever else is stuck if that is little. Then, if there are several, all of them together."""
    stuck = _Waits(case.capture)
    chains = [[stuck.by_row[row] for row in rows] for each in case.occurrences if (rows := stuck.chain(each.event))]
    distinct = {(chain[0].kind, chain[0].cause, chain[0].value): chain for chain in reversed(chains)}
    if len(distinct) <= _MOST_WAITS:
        others = islice(stuck.by_row.values(), _MOST_WAITS) if len(stuck.by_row) <= _MOST_WAITS or not chains else ()
        yield Hang(case, list(dict.fromkeys([*next(iter(chains), ()), *others])), [])
    if len(distinct) > 1:
        shared: list[Patch] = []
        yield from (Hang(case, chain, shared) for chain in sorted(distinct.values(), key=lambda chain: chain[0].call))
