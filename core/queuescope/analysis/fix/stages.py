"""The stages of a repair, without the detours: a call that two of them edit is told of once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from queuescope.analysis.editing import Added, Changed, Edit, Moved, Patch
from queuescope.analysis.fix.case import Proposal
from queuescope.columns import NONE, Ints


@dataclass(frozen=True)
class Stage:
    title: str
    patch: Patch
    source: Ints
    """Per call that the patch edits, which of the original's it is."""
    edits: dict[Edit, Edit]
    """Those of the patch that still stand, each with what it has become."""


_Earlier = dict[int, tuple[Stage, Edit]]
"""By row, the edit that a later one may take the place of."""


def stages_of(made: Sequence[tuple[Proposal, Ints]]) -> list[Stage]:
    """Each proposal edits what the one before it made."""
    stages: list[Stage] = []
    placed: _Earlier = {}
    written: _Earlier = {}
    for proposal, source in made:
        if stages:
            placed, written = _carried(stages[-1], placed, written)
        told = [edit for edit in proposal.patch.edits if not (proposal.adds_unsaid and isinstance(edit, Added))]
        stages.append(stage := Stage(proposal.title, proposal.patch, source, {edit: edit for edit in told}))
        for edit in stage.edits:
            if not isinstance(edit, Changed):
                placed.pop(edit.place.call, None)  # Something goes next to it, so it has to be there first.
        for edit in told:
            if isinstance(edit, Changed) and edit.call in written:
                _rewrite(stage, edit, *written[edit.call])
            elif isinstance(edit, Moved) and len(edit.calls) == 1 and edit.calls[0] in placed:
                _move_on(stage, edit, *placed[edit.calls[0]])
    return [stage for stage in stages if stage.edits]


def _rewrite(stage: Stage, edit: Changed, earlier: Stage, key: Edit) -> None:
    if isinstance(old := earlier.edits.get(key), Added):
        earlier.edits[key] = Added(old.place, edit.form, edit.on)
        del stage.edits[edit]
    else:
        earlier.edits.pop(key, None)


def _move_on(stage: Stage, edit: Moved, earlier: Stage, key: Edit) -> None:
    if isinstance(old := earlier.edits.pop(key, None), Added):
        stage.edits[edit] = Added(edit.place, old.form, old.on)


def _carried(stage: Stage, placed: _Earlier, written: _Earlier) -> tuple[_Earlier, _Earlier]:
    """Brought up to date with this stage, in the rows of the calls that it makes."""
    for key, edit in stage.edits.items():
        if isinstance(key, Changed):
            written[key.call] = stage, key
        elif isinstance(key, Moved) and len(key.calls) == 1:
            placed[key.calls[0]] = stage, key
            if isinstance(edit, Added):
                written[key.calls[0]] = stage, key
    old = stage.patch.apply().source
    added = sorted((edit for edit in stage.patch.edits if isinstance(edit, Added)), key=lambda edit: edit.place)
    new: _Earlier = {row: (stage, edit) for row, edit in zip(np.flatnonzero(old == NONE).tolist(), added, strict=True)}

    def renumbered(earlier: _Earlier) -> _Earlier:
        return new | {row: earlier[int(old[row])] for row in np.flatnonzero(np.isin(old, list(earlier))).tolist()}

    return renumbered(placed), renumbered(written)
