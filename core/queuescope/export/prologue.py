"""The few calls that put things as they were at the start of a later frame, so that a run can begin there."""

from collections import deque
from collections.abc import Callable, Hashable

import msgspec
import numpy as np

from queuescope.arrays import first_of_each, pick
from queuescope.calls import vocabulary as v
from queuescope.calls.builder import CallsBuilder
from queuescope.calls.compacting import objects_in
from queuescope.calls.enums import Kind, State, Trait
from queuescope.calls.form import Form
from queuescope.calls.tables import Calls
from queuescope.capture.bulk import frames_of_nodes
from queuescope.capture.enums import Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask


def excerpt(capture: Capture, first: int, last: int) -> tuple[Calls, Ints]:
    """The calls of these frames (from 0, inclusive) after their prologue, and which call of `capture` each one was."""
    frames = capture.cpu.frame
    body = _with_open_lists_closed(capture, (frames >= first) & (frames <= last))
    prologue = _Prologue(capture, frames < first, body, first)
    rows = np.concatenate((np.flatnonzero(prologue.chosen), np.flatnonzero(body)))
    builder = CallsBuilder.like(capture.calls)
    columns = capture.calls.rows.arrays(rows)
    for place, row in enumerate(np.flatnonzero(prologue.chosen).tolist()):
        columns["t"][place] = NONE
        if (form := prologue.as_of_now(row)) is not None:
            columns["form"][place] = builder.form(form)
            columns["extra"][place] = builder.string('{"inferred":true}')
    builder.extend(**columns)
    return builder.finish(capture.calls.settings, capture.calls.origin), rows


def _with_open_lists_closed(capture: Capture, body: Mask) -> Mask:
    """Also the calls that follow, until every list that was executed open has been closed."""
    order, nodes = capture.cpu.order, capture.nodes
    lists = np.flatnonzero((nodes.recording != NONE) & (nodes.lane != NONE))
    executions, closes = nodes.call[lists], pick(order, capture.recordings.closed[nodes.recording[lists]])
    end = order[body].max(initial=NONE)
    while (later := closes[body[executions]].max(initial=NONE)) > end:
        body = body | ((order > end) & (order <= later))
        end = later
    return body


class _Prologue:
    def __init__(self, capture: Capture, earlier: Mask, body: Mask, first: int) -> None:
        self._capture, self._calls = capture, capture.calls
        self._earlier = earlier & (capture.cpu.status == Status.RAN)
        self._first = first
        self._recordings = np.zeros(len(capture.recordings) + 1, np.bool_)
        self._indices: dict[int, int] = {}
        """For the last present of each swap chain, the index of the back buffer after it."""
        self.chosen = np.zeros(len(body), np.bool_)
        if first == 0:
            return
        self._creations = self._rows(np.array([bool(form.created()) for form in self._calls.forms], np.bool_))
        self._presents = self._latest_presents()
        self._choose_lasting_state()
        self._choose_thread_order()
        count = -1
        while count != (count := int(self.chosen.sum())):
            kept = self.chosen | body
            self.chosen |= earlier & self._choose_recordings(kept)
            self._choose_for_objects(objects_in(self._calls, np.flatnonzero(self.chosen | body))[0])
        self._fence_values, self._states = self._latest_fence_values(), self._latest_states()

    def as_of_now(self, row: int) -> Form | None:
        """What stands for this call, if it cannot stay as it is."""
        form, replace = self._calls.form(row), msgspec.structs.replace
        if row in self._indices:
            return v.GetCurrentBackBufferIndex(result=self._indices[row])
        if isinstance(form, v.CreateList) and not self._recordings[self._capture.cpu.recording[row]]:
            return v.CreateClosedList(name=form.name, type=form.type, node_mask=form.node_mask)
        if isinstance(form, v.CreateFence) and self._fence_values.get(form.name, form.initial) != form.initial:
            return replace(form, initial=self._fence_values[form.name])
        if isinstance(form, v.CreateTexture) and self._states.get(form.name, form.state) != form.state:
            return replace(form, state=State(self._states[form.name]))
        return None

    def _rows(self, forms: Mask) -> Ints:
        return np.flatnonzero(self._earlier & forms[self._calls.rows.form])

    def _choose_recordings(self, kept: Mask) -> Mask:
        """Every call of the recordings that the kept calls add to or execute."""
        cpu, nodes = self._capture.cpu, self._capture.nodes
        self._recordings[nodes.recording[kept[nodes.call] & (nodes.recording != NONE)]] = True
        stays_open = ~self.chosen | ~self._calls.forms.are(v.CreateList)[self._calls.rows.form]
        on_immediate = pick(self._calls.objects.kind, self._calls.rows.on) == Kind.IMMEDIATE
        self._recordings[cpu.recording[kept & stays_open & ~on_immediate]] = True
        self._recordings[NONE] = False
        return self._recordings[cpu.recording]

    def _choose_for_objects(self, used: Mask) -> None:
        calls = self._calls
        for row in self._creations.tolist():
            self.chosen[row] |= used[calls.form(row).created()].any()
        ends = self._rows(calls.forms.are(v.Release, v.ResizeBuffers))
        self.chosen[ends[used[calls.rows.on[ends]]]] = True
        writes = self._rows(calls.forms.are(v.WriteBundle, v.WriteUInt32, v.PatchBundle))
        writes = writes[used[calls.rows.on[writes]] & (calls.objects.kind[calls.rows.on[writes]] != Kind.LIST)]
        self._choose_last(writes, lambda form: [(type(form), getattr(form, "offset", 0))])
        closes = self._rows(calls.forms.are(v.CloseBundleX))
        closes = closes[[used[calls.form(row).named()].any() for row in closes.tolist()]]
        self._choose_last(closes, lambda form: [form])
        queries = self._rows(calls.forms.are(v.BeginQuery, v.EndQuery))
        queries = queries[calls.objects.kind[calls.rows.on[queries]] == Kind.IMMEDIATE]
        self._choose_last(queries, lambda form: [form] if used[form.named()].any() else [])
        for chain in np.flatnonzero(used & (calls.objects.kind == Kind.SWAP_CHAIN)).tolist():
            if chain in self._presents:
                present, index = self._presents[chain]
                self.chosen[present], self._indices[present] = True, index

    def _choose_lasting_state(self) -> None:
        """The frame interval, and what is bound on each immediate context."""
        calls = self._calls
        self.chosen[self._rows(calls.forms.are(v.SetFrameIntervalX))[-1:]] = True
        clears = [
            isinstance(x, v.ClearState) or (isinstance(x, v.ExecuteCommandList) and not x.restore) for x in calls.forms
        ]
        clearing, setting = self._rows(np.array(clears, np.bool_)), self._rows(calls.forms.have(Trait.STATE))
        for context in np.flatnonzero(calls.objects.kind == Kind.IMMEDIATE).tolist():
            cleared = clearing[calls.rows.on[clearing] == context].max(initial=NONE)
            rows = setting[(calls.rows.on[setting] == context) & (setting > cleared)]
            self._choose_last(rows, lambda form: [binding.slot for binding in form.bindings()])

    def _choose_thread_order(self) -> None:
        """The notifications not yet taken and the locks still held; all of them, where nothing else orders threads."""
        calls = self._calls
        rows = self._rows(calls.forms.are(v.Notify, v.WaitFor, v.Lock, v.Unlock))
        if calls.settings.order == "free":
            self.chosen[rows] = True
            return
        pending: dict[int, deque[int]] = {}
        for row in rows[np.argsort(self._capture.cpu.order[rows])].tolist():
            form = calls.form(row)
            waiting = pending.setdefault(form.named()[0], deque())
            if isinstance(form, v.Notify | v.Lock):
                waiting.append(row)
            elif waiting:
                waiting.popleft()
        self.chosen[[row for waiting in pending.values() for row in waiting]] = True

    def _choose_last(self, rows: Ints, places: Callable[[Form], list[Hashable]]) -> None:
        """Of these calls, the last to write each place of its receiver."""
        on, forms = self._calls.rows.on, self._calls.rows.form
        rows = rows[::-1]
        distinct = np.sort(rows[first_of_each(on[rows].astype(np.int64) * len(self._calls.forms) + forms[rows])])
        last = {(on[row], place): row for row in distinct.tolist() for place in places(self._calls.form(row))}
        self.chosen[list(last.values())] = True

    def _latest_presents(self) -> dict[int, tuple[int, int]]:
        """The last present of each swap chain that is not at its first buffer, and the buffer that it is at."""
        calls = self._calls
        chains: dict[int, tuple[int, int, int]] = {}
        about = (v.CreateSwapChain, v.ResizeBuffers, v.Present, v.GetCurrentBackBufferIndex)
        for row in self._rows(calls.forms.are(*about)).tolist():
            form = calls.form(row)
            index, count, present = chains.get(chain := getattr(form, "name", int(calls.rows.on[row])), (0, 1, NONE))
            if isinstance(form, v.CreateSwapChain | v.ResizeBuffers):
                index, count, present = 0, max(len(form.buffers), 1), NONE
            elif isinstance(form, v.Present):
                index, present = (index + 1) % count, row
            elif isinstance(form, v.GetCurrentBackBufferIndex) and form.result is not None:
                index = form.result
            chains[chain] = index, count, present
        return {chain: (present, index) for chain, (index, _, present) in chains.items() if index and present != NONE}

    def _latest_fence_values(self) -> dict[int, int]:
        signals = self._capture.signals
        rows = np.flatnonzero((signals.call != NONE) & (signals.time != NONE) & self._earlier[signals.call])
        return dict(zip(signals.fence[rows].tolist(), signals.value[rows].tolist(), strict=True))

    def _latest_states(self) -> dict[int, int]:
        changes = self._capture.transitions
        is_earlier = frames_of_nodes(self._capture, changes.node) < self._first
        rows = np.flatnonzero(is_earlier & (changes.subresource == NONE))
        return dict(zip(changes.resource[rows].tolist(), changes.state[rows].tolist(), strict=True))
