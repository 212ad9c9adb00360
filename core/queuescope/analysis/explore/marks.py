"""Recognises a finding in another schedule, where its calls have other numbers and a race may have changed ends."""

from collections.abc import Hashable

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.why import chain_of_finding, ring_start

Marks = frozenset[Hashable]
"""Two findings are the same mistake if they have a mark in common."""

_OCCURRENCES = 200
_STOPPED = "stopped"


def marks_of(capture: Capture) -> list[Marks]:
    """One for each finding; and, last, one for a scenario that did not run to its end."""
    calls, found = capture.calls, list[Marks]()

    def place(event: int) -> Hashable:
        call = capture.call_of(event)
        return calls.strings[calls.rows.at[call]] or int(calls.rows.line[call])

    for finding in capture.findings:
        occurrences, rows = capture.occurrences, slice(finding.first, finding.first + min(finding.count, _OCCURRENCES))
        marks: set[Hashable] = {(finding.rule, finding.at)} if finding.at else set()
        columns = occurrences.event, occurrences.other, occurrences.subject
        for event, other, subject in zip(*(column[rows].tolist() for column in columns), strict=True):
            if not finding.at:
                marks.add((finding.rule, calls.name(subject)))
            if other != NONE:
                marks.add((finding.rule, frozenset({place(event), place(other)})))
        if hops := chain_of_finding(capture, finding.first):
            # A hang is told from whichever wait began first, and the waits at its root stay the same.
            roots = hops[ring_start(capture, hops) :]
            marks.add((finding.rule, frozenset(place(capture.waits.event[hop.wait]) for hop in roots)))
        found.append(frozenset(marks))
    return found + [frozenset({_STOPPED})] * bool(calls.origin.stopped)
