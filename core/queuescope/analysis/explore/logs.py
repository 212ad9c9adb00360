"""Takes a log's threads in any order."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from queuescope import rules
from queuescope.analysis.explore.steps import Caution
from queuescope.analysis.explore.uses import Uses
from queuescope.analysis.explore.walk import Abandoned, Guide, Walk
from queuescope.arrays import Longs, Ragged, changes, first_of_each, longs, ranges, stable_order
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Trait
from queuescope.calls.form import RECORDER_KINDS, Packet
from queuescope.calls.tables import Calls, Rows
from queuescope.columns import NONE, constant
from queuescope.garbage import collector_paused
from queuescope.progress import Progress
from queuescope.sim.batches import needed_creations
from queuescope.sim.checks import Judge
from queuescope.sim.facts import LogFacts
from queuescope.sim.handlers.lifetimes import await_creations
from queuescope.sim.machine import SINGLE_COMMANDS, Machine
from queuescope.sim.world import World

_REPORT_EVERY = 512
"""In steps."""


class _Batch(NamedTuple):
    first: int
    """Its first call."""
    lo: int
    size: int
    """Its range of the calls as they are sorted by thread."""
    on: int
    forms: frozenset[int]


class Log:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._name = cache(calls.name)
        self._uses: dict[int, Uses] = {}
        self._batches: dict[frozenset[str], list[list[_Batch]]] = {}

    @collector_paused()
    def walk(self, guide: Guide, caution: Caution, progress: Progress) -> Walk:
        calls = self._calls
        judge = Judge(calls.settings, rules.switched_off(calls.settings, self._facts))
        world = World(calls.forms.all, calls.objects.kind.tolist(), calls.settings, self._facts, judge)
        walk = Walk(guide, caution, world, self._name, self._uses)
        if caution.objects not in self._batches:
            self._batches = {caution.objects: self._cut(caution.objects)}
        with suppress(Abandoned):
            walk.calls = self._reordered(self._take_all(walk, world, self._batches[caution.objects], progress))
        return walk

    @cached_property
    def _facts(self) -> LogFacts:
        """Of these, only a list's owner can depend on the order of the lines, and no call's outcome depends on that."""
        return LogFacts(self._calls)

    @cached_property
    def _needs(self) -> dict[int, list[int]]:
        return needed_creations(self._calls, Ragged([form.named() for form in self._calls.forms]))

    @cached_property
    def _starts(self) -> dict[int, int]:
        """The events whose only wait is a thread's first call, with that thread. Until then it need not be offered."""
        calls, rows = self._calls, self._calls.rows
        waits = {call: calls.form(call).named()[0] for call in calls.where(v.WaitFor).tolist()}
        counts, firsts = Counter(waits.values()), first_of_each(rows.thread).tolist()
        starts = {waits[call]: int(rows.thread[call]) for call in firsts if call in waits and counts[waits[call]] == 1}
        return {} if calls.settings.partial else starts

    @cached_property
    def _packets(self) -> list[Packet]:
        """Each call as one, if any packets are run."""
        rows = self._calls.rows
        if not self._calls.forms.rows(v.ExecuteIndirectBundleX):
            return []
        return list(map(Packet, rows.form.tolist(), rows.label.tolist(), rows.extra.tolist()))

    @cached_property
    def _by_thread(self) -> Longs:
        return stable_order(self._calls.rows.thread)

    def _cut(self, contested: frozenset[str]) -> list[list[_Batch]]:
        """Each thread's steps."""
        calls, rows, order = self._calls, self._calls.rows, self._by_thread
        batched = np.append(np.isin(calls.objects.kind, RECORDER_KINDS), False)
        if contested:
            batched[[obj for obj in np.flatnonzero(batched).tolist() if self._name(obj) in contested]] = False
        routine = (calls.forms.have(Trait.COMMAND) & ~calls.forms.are(*SINGLE_COMMANDS))[rows.form] & batched[rows.on]
        alone = ~routine | (rows.fail != 0)
        alone[list(self._needs)] = True
        alone = alone[order]
        starts = changes(rows.thread[order], rows.on[order]) | alone
        starts[1:] |= alone[:-1]
        lo, forms = np.flatnonzero(starts), rows.form[order].tolist()
        columns = order[lo], lo, np.diff(lo, append=len(order)), rows.on[order[lo]], rows.thread[order[lo]]
        batches: list[list[_Batch]] = [[] for _ in calls.threads]
        for first, at, count, on, thread in zip(*(column.tolist() for column in columns), strict=True):
            batches[thread].append(_Batch(first, at, count, on, frozenset(forms[at : at + count])))
        return batches

    def _take_all(self, walk: Walk, w: World, batches: list[list[_Batch]], progress: Progress) -> list[_Batch]:
        machine, offer, unstarted = Machine(w), walk.offer, dict(reversed(self._starts.items()))
        left = [own[::-1] for own in batches]
        uncreated: defaultdict[int, list[int]] = defaultdict(list)  # By object, the threads whose next call needs it.
        taken: list[_Batch] = []
        ready = sorted(set(range(len(left))).difference(unstarted.values()))
        while True:
            for thread in dict.fromkeys([*ready, *(each.id for each in w.woken)]):
                if left[thread] and not (thread in w.threads and w.threads[thread].blocked):
                    call = left[thread][-1].first
                    if missing := [obj for obj in self._needs.get(call, ()) if obj not in w.created]:
                        uncreated[missing[0]].append(thread)
                    else:
                        offer.add(thread, call)
            w.woken.clear()
            if not offer:
                ready = [unstarted.popitem()[1]] if unstarted else []  # They block too, before the run counts as stuck.
                if not ready and not machine.unstick():
                    return taken
                continue
            ready, known = [thread := walk.pick()], len(w.created)
            taken.append(left[thread].pop())
            self._take(walk, machine, taken[-1], thread)
            for obj in islice(reversed(w.created), len(w.created) - known):
                ready += uncreated.pop(obj, ())
            if (
                unstarted
                and isinstance(form := self._calls.form(taken[-1].first), v.Notify)
                and form.event in unstarted
            ):
                ready.append(unstarted.pop(form.event))
            if not len(taken) % _REPORT_EVERY:
                progress("Reordering", walk.steps[-1].first, len(self._calls))

    def _take(self, walk: Walk, machine: Machine, batch: _Batch, thread_id: int) -> None:
        rows, thread = self._calls.rows, machine.world.threads[thread_id]
        if batch.first in self._needs:
            await_creations(machine.world, batch.first, self._needs[batch.first], thread)
        walk.before(batch.forms, batch.on, batch.size)
        members = self._by_thread[batch.lo : batch.lo + batch.size].tolist()
        if batch.size == 1 or not machine.record(batch.first, members[-1], batch.forms, batch.on, thread):
            for call in members:
                machine.perform(call, int(rows.form[call]), batch.on, thread, int(rows.fail[call]))
        walk.after(((call, self._packets[call]) for call in members) if self._packets else ())

    def _reordered(self, taken: list[_Batch]) -> Calls:
        """Objects keep their ids, so a name used twice still means what it did. Calls never reached go last."""
        calls = self._calls
        made = self._by_thread[ranges(longs(each.lo for each in taken), longs(each.size for each in taken))[1]]
        unreached = np.ones(len(calls), np.bool_)
        unreached[made] = False
        rows = calls.rows.take(np.concatenate([made, np.flatnonzero(unreached)]))
        # The input's times are those of its own schedule.
        return replace(calls, rows=Rows({**rows.store, "t": constant(NONE, len(calls), np.int64)}))
