"""Holds the smallest log so far that shows the target, and tries smaller ones."""

import time
from dataclasses import replace

import numpy as np

from queuescope.analysis.editing import Patch
from queuescope.analysis.lookup import Lookup
from queuescope.analysis.minimize.slicing import with_creations
from queuescope.analysis.minimize.target import Target
from queuescope.calls.compacting import compacted
from queuescope.calls.form import Form
from queuescope.calls.tables import Calls
from queuescope.columns import NONE, Ints, Mask
from queuescope.loading import Options, simulate_like
from queuescope.progress import Progress


class OutOfTime(Exception):
    """The reducer still holds its best log."""


class Reducer:
    def __init__(self, target: Target, options: Options, seconds: float | None, progress: Progress) -> None:
        self.capture, self.lookup = target.capture, target.lookup
        self.source: Ints = np.arange(len(self.capture.calls))
        """Per call, which of the original's it is."""
        self.version = 0
        """Goes up with each reduction."""
        self._target, self._options, self._progress = target, options, progress
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._refused: set[bytes] = set()
        self._fixed = self._must_stay()

    def keep(self, kept: Mask) -> bool:
        """Try only these calls, with those that must stay. True if the log got shorter."""
        kept = with_creations(self.lookup, kept | np.isin(self.source, self._target.pinned))
        key = np.packbits(kept).tobytes()
        if kept.all() or key in self._refused:
            return False
        self._refused.add(key)
        calls = replace(self.capture.calls, rows=self.capture.calls.rows.take(kept))
        return self._attempt(compacted(calls), self.source[kept])

    def remove(self, originals: Ints) -> bool:
        """Try without these calls of the original."""
        return not self._fixed.issuperset(originals.data) and self.keep(~np.isin(self.source, originals))

    def change(self, call: int, form: Form) -> bool:
        """Try with other arguments. Objects and calls keep their ids."""
        patch = Patch(self.capture.calls)
        patch.change(call, form)
        return self._attempt(patch.apply().calls, self.source)

    def _attempt(self, calls: Calls, source: Ints) -> bool:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise OutOfTime
        total = len(self._target.capture.calls)
        self._progress("Removing calls", total - len(self.source), total)
        capture = simulate_like(self.capture, calls, self._options)
        if self._target.finding_in(capture, source) == NONE:
            return False
        self.capture, self.lookup, self.source = capture, Lookup(capture.calls), source
        self.version += 1
        self._refused.clear()
        self._fixed = self._must_stay()
        return True

    def _must_stay(self) -> set[int]:
        """Calls of the original. Fewer must once an argument is gone."""
        return set(self.source[with_creations(self.lookup, np.isin(self.source, self._target.pinned))].tolist())
