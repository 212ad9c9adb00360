"""What it takes for a shorter log to show the same finding."""

from collections.abc import Iterator

import numpy as np

from queuescope.analysis.evidence import STUCK, UNPROVED, Occurrence, breaches, issuers, occurrences_of
from queuescope.analysis.lookup import SIGNALS, Lookup
from queuescope.arrays import longs, pick
from queuescope.calls import vocabulary as v
from queuescope.capture.bulk import calls_of_events
from queuescope.capture.enums import WaitKind
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.debug.why import chain, holding_call

_UNORDERED_THREADS = ("concurrent-access", "record-execute-race")
_LOST_STATE = {
    "draw-without-pipeline": (v.SetShader,),
    "draw-state-missing": (v.SetTopology, v.SetViewports),
    "draw-without-target": (v.SetTargets,),
}


class Target:
    """An occurrence of a finding: its two ends, and the calls that show why the program thought it was safe."""

    def __init__(self, capture: Capture, finding: int, occurrence: int) -> None:
        self.capture, self.lookup = capture, Lookup(capture.calls)
        chosen, known = occurrences_of(capture, finding)[occurrence], breaches(capture, np.arange(len(capture.calls)))
        found = capture.findings[finding]
        self._breach, self._known = known[found.first + occurrence % found.count], set(known)
        ends = longs((chosen.other, chosen.short_wait, chosen.enough))
        self._other, self._short_wait, self._enough = calls_of_events(capture, ends).tolist()
        events = [chosen.event, *ends.tolist(), *self._witnesses(chosen)]
        self.pinned = np.unique([call for event in events if event != NONE for call in issuers(capture, event)])
        """The calls that must stay."""

    def finding_in(self, capture: Capture, source: Ints) -> int:
        """Its index in a reduced run, or NONE if that does not show it or has an error that the original has not."""
        found, table = breaches(capture, source), capture.occurrences
        if any(each.serious and each not in self._known for each in found):
            return NONE
        for row in (row for row, each in enumerate(found) if each == self._breach):
            ends = longs(column[row] for column in (table.other, table.short_wait, table.enough))
            other, short_wait, enough = pick(source, calls_of_events(capture, ends)).tolist()
            if other == self._other and self._short_wait in (short_wait, NONE) and self._enough in (enough, NONE):
                return int(table.finding[row])
        return NONE

    def _witnesses(self, chosen: Occurrence) -> Iterator[int]:
        """Without these a log would break the rule too, but by another mistake: that of never trying."""
        capture, rule = self.capture, self._breach.rule
        if rule in STUCK:
            yield from self._stuck_waits(chosen.event)
        elif rule in _UNORDERED_THREADS:
            for end in (chosen.event, chosen.other):
                yield from self._last_wait(end, WaitKind.MUTEX, WaitKind.EVENT)
            yield from self._late_handshake(chosen.event, chosen.other)
        elif rule in _LOST_STATE and chosen.other != NONE:
            yield from self._lost_setters(capture.call_of(chosen.other), rule)
        elif rule in UNPROVED:
            yield from self._tries_to_wait(chosen)

    def _tries_to_wait(self, chosen: Occurrence) -> Iterator[int]:
        """The last wait before it, and any for the right value that is in the wrong place."""
        capture, issuer = self.capture, issuers(self.capture, chosen.event)[-1]
        if chosen.short_wait != NONE:
            yield from capture.waits.releaser[capture.waits.event == chosen.short_wait].tolist()
        else:
            own = list(self._last_wait(chosen.event, WaitKind.FENCE))
            yield from own or self._last_wait(issuer, WaitKind.FENCE, WaitKind.FRAME)
        if self._enough != NONE:
            yield from (self.lookup.late_wait(self._enough, issuer), self.lookup.vain_wait(self._enough, issuer))

    def _late_handshake(self, event: int, other: int) -> Iterator[int]:
        """The thread's next `WaitFor`, if the other thread ends it after its own call."""
        capture, waits = self.capture, self.capture.waits
        rows = np.flatnonzero((waits.lane == capture.lane_of(event)) & (waits.kind == WaitKind.EVENT))
        rows = rows[waits.event[rows] > event]
        for row in rows[np.argsort(waits.event[rows])[:1]].tolist():
            notify = int(waits.releaser[row])
            if notify > other and capture.lane_of(notify) == capture.lane_of(other):
                yield from (int(waits.event[row]), notify)

    def _last_wait(self, event: int, *kinds: WaitKind) -> Iterator[int]:
        """The last wait before it in its lane, with what ended that wait."""
        capture, waits = self.capture, self.capture.waits
        rows = np.flatnonzero((waits.lane == capture.lane_of(event)) & np.isin(waits.kind, kinds) & waits.ended)
        order = capture.cpu.order[calls_of_events(capture, waits.event[rows])]
        earlier = order < capture.cpu.order[issuers(capture, event)[-1]]
        if earlier.any():
            row = rows[earlier][np.argmax(order[earlier])]
            yield from (int(waits.event[row]), int(waits.releaser[row]))
            if waits.kind[row] == WaitKind.MUTEX:
                lock, unlocks = int(waits.event[row]), self.lookup.about(int(waits.cause[row]), v.Unlock)
                yield next((x for x in unlocks if x > lock and capture.lane_of(x) == waits.lane[row]), NONE)

    def _stuck_waits(self, event: int) -> Iterator[int]:
        """Each wait of the chain, with what would have ended it, or else with its fence's last signal."""
        capture, waits = self.capture, self.capture.waits
        for row in np.flatnonzero(~waits.ended & (waits.event == event))[:1].tolist():
            for hop in chain(capture, row):
                waiter = int(waits.event[hop.wait])
                yield from (waiter, hop.releaser)
                if waits.kind[hop.wait] == WaitKind.MUTEX:
                    yield holding_call(capture, hop.wait)
                elif hop.releaser == NONE:
                    cause = int(waits.cause[hop.wait])
                    yield from self.lookup.between(0, capture.call_of(waiter), cause, *SIGNALS)[-2:]

    def _lost_setters(self, clearing: int, rule: str) -> Iterator[int]:
        """The last call of each method that set the state which `clearing` threw away."""
        calls = self.capture.calls
        setters = self.lookup.between(0, clearing, self.lookup.on(clearing), *_LOST_STATE[rule])
        yield from {calls.form(x).call: x for x in setters}.values()
