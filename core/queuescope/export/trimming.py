"""Cuts a run down to some of its frames, without changing what is found in them.

A finding can rest on calls far from it, and a cut can fake one: a list whose `Close` was cut off is never closed. So
each attempt is simulated and compared with the whole run, and takes in more frames until the two agree.
"""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np

from queuescope.calls.compacting import compacted
from queuescope.calls.enums import Trait
from queuescope.capture.bulk import calls_of_events, frames_of_nodes
from queuescope.capture.enums import Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints
from queuescope.errors import InputError
from queuescope.export.prologue import excerpt
from queuescope.loading import Options, simulate_like
from queuescope.progress import Progress

TRIMMED = "Trimmed to frames"
"""How the note on a trimmed run starts."""
_WORK = Trait.DRAW | Trait.DISPATCH | Trait.COPY | Trait.CLEAR | Trait.BARRIER
CUT_OFF = "it needs frames that were trimmed away"


def trimmed(capture: Capture, first: int, last: int | None, options: Options, progress: Progress) -> Capture:
    """Frames count from 1. `last` is included, and None means the last of all."""
    count = len(capture.frames)
    if not 1 <= first <= count:
        raise InputError(f"there is no frame {first:,}: {capture.calls.origin.name or 'the run'} has {count:,}")
    wanted = first - 1, min(last or count, count) - 1
    whole = _Outcome(capture, np.arange(len(capture.calls)), *wanted)
    for start, stop in _attempts(*wanted, count - 1):
        calls, rows = excerpt(capture, start, stop)
        origin = msgspec.structs.replace(calls.origin, notes=(*calls.origin.notes, _note(wanted, start, stop, count)))
        settings = calls.settings if stop == count - 1 else msgspec.structs.replace(calls.settings, ended="cut")
        calls = compacted(replace(calls, origin=origin, settings=settings))
        part = simulate_like(capture, calls, options, progress)
        outcome = _Outcome(part, rows, wanted[0] - start, wanted[1] - start)
        if rules := outcome.artefacts(whole):
            settings = msgspec.structs.replace(
                settings, not_checked=settings.not_checked | dict.fromkeys(rules, CUT_OFF)
            )
            part = simulate_like(capture, replace(calls, settings=settings), options, progress)
            outcome = _Outcome(part, rows, wanted[0] - start, wanted[1] - start)
        if outcome.agrees_with(whole):
            places = {row: place for place, row in enumerate(rows.tolist())} if capture.bookmarks else {}
            marks = ((places.get(capture.call_of(mark.event)), mark) for mark in capture.bookmarks)
            part.bookmarks = tuple(msgspec.structs.replace(mark, event=at) for at, mark in marks if at is not None)
            return part
    return capture


def _attempts(first: int, last: int, end: int) -> Iterator[tuple[int, int]]:
    """Ever wider ranges, short of the whole run."""
    tried, margin = {(0, end)}, 0
    while margin <= 2 * end:
        before, after = max(first - margin, 0), min(last + margin, end)
        for attempt in ((before, last), (first, after), (before, after)):
            if attempt not in tried:
                tried.add(attempt)
                yield attempt
        margin = 2 * margin or 1


def _note(wanted: tuple[int, int], start: int, stop: int, count: int) -> str:
    note = f"{TRIMMED} {start + 1:,} to {stop + 1:,} of {count:,}"
    if (start, stop) != wanted:
        note += f" (frames {wanted[0] + 1:,} to {wanted[1] + 1:,} would not show the same on their own)"
    return note + (". They count from 1 here, and the first starts with the set-up that they need." if start else ".")


class _Outcome:
    """What a run shows, in terms of the whole run's calls: `rows` says which of those each of its own calls is."""

    def __init__(self, capture: Capture, rows: Ints, first: int, last: int) -> None:
        occurrences, nodes = capture.occurrences, capture.nodes
        events = occurrences.event
        calls, node_frames = calls_of_events(capture, events), frames_of_nodes(capture, np.arange(len(nodes)))
        frames = np.append(np.concatenate((capture.cpu.frame, node_frames)), first)[events]
        rules = [capture.findings[finding].rule for finding in occurrences.finding.tolist()]
        found = list(zip(rules, np.append(rows, NONE)[calls].tolist(), strict=True))
        self.found = set(found)
        self.found_within = {found[each] for each in np.flatnonzero((frames >= first) & (frames <= last)).tolist()}
        ran = (nodes.status <= Status.UNCERTAIN) & (node_frames >= first) & (node_frames <= last)
        self.ran_within = np.sort(rows[nodes.call[ran & capture.calls.forms.have(_WORK)[nodes.form]]])
        self.minor_rules = {finding.rule for finding in capture.findings if finding.severity != "error"}

    def agrees_with(self, whole: "_Outcome") -> bool:
        return whole.found_within <= self.found <= whole.found and np.array_equal(self.ran_within, whole.ran_within)

    def artefacts(self, whole: "_Outcome") -> list[str]:
        """The warnings and hints that only the cut causes, if they are all that is wrong: they can be switched off."""
        invented = {rule for rule, _ in self.found - whole.found}
        real = {rule for rule, _ in whole.found_within}
        return sorted(invented) if invented <= self.minor_rules - real and whole.found_within <= self.found else []
