"""First guesses at the calls that a finding depends on, made without simulating."""

from collections.abc import Iterator

import numpy as np

from queuescope.analysis.lookup import Lookup
from queuescope.arrays import pick, unique
from queuescope.calls.enums import Trait
from queuescope.capture.bulk import calls_of_events
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask


def slices(capture: Capture, lookup: Lookup, pinned: Ints) -> Iterator[Mask]:
    """Ever larger sets of calls, each with all that it depends on."""
    calls, frame = capture.calls, capture.cpu.frame
    seeds = np.zeros(len(calls), np.bool_)
    seeds[pinned] = True
    yield _closed(capture, lookup, seeds, whole_recordings=False)
    yield _closed(capture, lookup, seeds, whole_recordings=True)
    # Everything but the bulk: barriers stay, since each needs the one before it.
    bulk = calls.forms.have(Trait.DRAW | Trait.DISPATCH | Trait.MARKER | Trait.STATE)[calls.rows.form]
    near = (frame >= frame[pinned].min()) & (frame <= frame[pinned].max())
    yield _closed(capture, lookup, seeds | (near & ~bulk), whole_recordings=False)
    yield _closed(capture, lookup, seeds | near, whole_recordings=True)
    yield seeds | ~bulk


def with_creations(lookup: Lookup, kept: Mask) -> Mask:
    """These calls and those that create their objects, without which a log cannot be read."""
    fresh: Ints = np.flatnonzero(kept)
    kept = kept.copy()
    while len(fresh):
        creators = lookup.creators[lookup.objects(fresh)[1]]
        fresh = unique(creators[(creators != NONE) & ~kept[creators]])
        kept[fresh] = True
    return kept


def _closed(capture: Capture, lookup: Lookup, kept: Mask, *, whole_recordings: bool) -> Mask:
    """A command needs its recording begun and ended, an execution the recording that it runs, a wait its signal."""
    cpu, nodes, recordings, waits = capture.cpu, capture.nodes, capture.recordings, capture.waits
    executions = np.flatnonzero((nodes.recording != NONE) & (nodes.lane != NONE))
    waiters, releasers = calls_of_events(capture, waits.event), calls_of_events(capture, waits.releaser)
    count = NONE
    while count != (count := int(kept.sum())):
        kept = with_creations(lookup, kept)
        needed = unique(np.append(cpu.recording[kept], nodes.recording[executions[kept[nodes.call[executions]]]]))
        needed = needed[needed != NONE]
        more = np.concatenate(
            (pick(recordings.opened, needed), pick(recordings.closed, needed), releasers[kept[waiters]])
        )
        kept[more[more >= 0]] = True
        if whole_recordings:
            kept |= np.isin(cpu.recording, needed)
    return kept
