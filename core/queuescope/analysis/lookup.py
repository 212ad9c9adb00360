"""Finds calls by the objects that they are about."""

from bisect import bisect_left, bisect_right
from functools import cached_property

import numpy as np

from queuescope.arrays import Longs, Ragged, stable_order, stretches
from queuescope.calls import vocabulary as v
from queuescope.calls.form import Form
from queuescope.calls.tables import Calls
from queuescope.columns import NONE, Ints

SIGNALS = (v.QueueSignal, v.FenceSignal)


class Lookup:
    """A call is *about* its receiver and the objects that it names or creates. Calls come in the input's order."""

    def __init__(self, calls: Calls) -> None:
        self.calls = calls
        self._about: dict[tuple[type[Form], ...], dict[int, list[int]]] = {}

    def on(self, call: int) -> int:
        return int(self.calls.rows.on[call])

    def thread(self, call: int) -> int:
        return int(self.calls.rows.thread[call])

    def fence(self, call: int) -> int:
        """The fence that it signals or waits for."""
        return getattr(self.calls.form(call), "fence", self.on(call))

    def value(self, call: int) -> int:
        """The fence value that it signals, waits for or saw."""
        form = self.calls.form(call)
        return (form.result or 0) if isinstance(form, v.GetCompletedValue) else getattr(form, "value", NONE)

    def objects(self, rows: Ints) -> tuple[Longs, Longs]:
        """Each of these calls with each object that it is about."""
        which, named = self._mentioned.gather(self.calls.rows.form[rows])
        received = rows[self.calls.rows.on[rows] != NONE]
        return np.append(received, rows[which]), np.append(self.calls.rows.on[received], named)

    def by_object(self, *classes: type[Form]) -> dict[int, list[int]]:
        """The calls of these classes, or of any if none is given, that are about each object."""
        if classes not in self._about:
            rows, objects = self.objects(self.calls.where(*classes) if classes else np.arange(len(self.calls)))
            order = stable_order(rows)
            order = order[stable_order(objects[order])]
            rows, objects = rows[order], objects[order]
            self._about[classes] = {
                int(objects[first]): list(dict.fromkeys(rows[first:stop].tolist()))
                for first, stop in zip(*stretches(objects), strict=True)
            }
        return self._about[classes]

    def about(self, obj: int, *classes: type[Form]) -> list[int]:
        return self.by_object(*classes).get(obj, [])

    def next(self, call: int, obj: int, *classes: type[Form]) -> int:
        rows = self.about(obj, *classes)
        at = bisect_right(rows, call)
        return rows[at] if at < len(rows) else NONE

    def previous(self, call: int, obj: int, *classes: type[Form]) -> int:
        rows = self.about(obj, *classes)
        at = bisect_left(rows, call)
        return rows[at - 1] if at else NONE

    def between(self, first: int, stop: int, obj: int, *classes: type[Form]) -> list[int]:
        """From `first` up to, but not including, `stop`."""
        rows = self.about(obj, *classes)
        return rows[bisect_left(rows, first) : bisect_left(rows, stop)]

    def late_wait(self, signal: int, call: int) -> int:
        """The wait for this signal that the call's thread makes just too late, before anything more is submitted."""
        wait = self.next(call, self.fence(signal), v.WaitForValue, v.QueueWait)
        if wait == NONE or (self.value(wait), self.thread(wait)) != (self.value(signal), self.thread(call)):
            return NONE
        return wait if bisect_right(self.submissions, call) == bisect_left(self.submissions, wait) else NONE

    def vain_wait(self, signal: int, call: int) -> int:
        """The last wait or registration before the call, if it asks for this signal's value and yet was no use."""
        wait = self.previous(call, self.fence(signal), v.QueueWait, v.SetEventOnCompletion)
        return wait if wait != NONE and self.value(wait) == self.value(signal) else NONE

    @cached_property
    def submissions(self) -> list[int]:
        return list(self.calls.where(v.ExecuteCommandLists).tolist())

    @cached_property
    def creators(self) -> Longs:
        """Per object, the call that creates it, or NONE."""
        made = Ragged([form.created() for form in self.calls.forms])
        rows = np.flatnonzero(made.counts[self.calls.rows.form])
        which, objects = made.gather(self.calls.rows.form[rows])
        creators = np.full(len(self.calls.objects), NONE)
        creators[objects] = rows[which]
        return creators

    def creation(self, obj: int) -> Form | None:
        return None if self.creators[obj] == NONE else self.calls.form(self.creators[obj])

    @cached_property
    def _mentioned(self) -> Ragged:
        forms = self.calls.forms
        return Ragged(
            [
                form.named() + form.created() + [x for p in getattr(form, "packets", ()) for x in forms[p.form].named()]
                for form in forms
            ]
        )
