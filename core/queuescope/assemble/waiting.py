"""The tables of waits, signals and the arrows between them."""

from collections.abc import Callable
from functools import cache
from heapq import heappop, heappush
from typing import Any

import numpy as np
from numpy.typing import NDArray

from queuescope.arrays import Longs, groups, longs, pick, previous_alike, unique
from queuescope.calls import vocabulary as v
from queuescope.capture.enums import ArrowKind, NodeKind, Status, WaitKind
from queuescope.capture.tables import Arrows, Signals, Waits
from queuescope.columns import NONE, Ints, Mask
from queuescope.errors import LimitError
from queuescope.sim.objects import Execution, Thread, Wait
from queuescope.sim.run import Run
from queuescope.sim.stuck import Stuck
from queuescope.sim.timing import Times

_MOST_ROWS = np.iinfo(np.int16).max
_OWN_SPAN = (WaitKind.OPEN_LIST, WaitKind.CREATION)


def build_waits(run: Run, stuck: Stuck, signals: Signals, times: Times) -> Waits:
    waits, lane_of, event = run.world.waits, run.ordered.lane_of, run.event
    table: dict[str, NDArray[Any]] = {
        "lane": longs(w.waiter.id if isinstance(w.waiter, Thread) else lane_of[w.waiter.id] for w in waits),
        "row": np.zeros(len(waits), np.int16),
        "kind": longs(wait.kind for wait in waits),
        "event": longs(event(wait.place) for wait in waits),
        "cause": longs(wait.cause for wait in waits),
        "value": np.array([wait.value for wait in waits], np.uint64),
        "ended": longs(wait.ended_at for wait in waits) != NONE,
        "releaser": longs(event(stuck.need[w].place if w.ended_at == NONE else w.releaser) for w in waits),
    }
    start = table["start"] = times.start[table["event"]]
    # A wait that was already met takes no time, although its call or node does.
    end = table["end"] = np.maximum(start, pick(times.end, table["releaser"]))
    previous = cache(lambda: previous_alike(run.calls.rows.thread))
    for row, wait in enumerate(waits):
        if wait.timed_out or wait.kind in _OWN_SPAN:
            start[row], end[row] = _span(run, times, wait, previous)
    end[~table["ended"]] = times.duration
    table["had"] = _values_at(signals, longs(wait.fence for wait in waits), np.where(table["ended"], start, end))
    _stack_open_lists(table["lane"], table["row"], start, end, table["kind"] == WaitKind.OPEN_LIST)
    return Waits(table).take(np.lexsort((end, start, table["row"], table["lane"])))


def _values_at(signals: Signals, fence: Longs, time: Longs) -> NDArray[np.uint64]:
    happened = signals.take(signals.time != NONE)
    order = np.lexsort((np.concatenate([happened.time, time]), np.concatenate([happened.fence, fence])))
    asked = order >= len(happened)
    values = np.zeros(len(fence), np.uint64)
    values[order[asked] - len(happened)] = np.append(np.uint64(0), happened.value)[np.cumsum(~asked)[asked]]
    return values


def _span(run: Run, times: Times, wait: Wait, previous: Callable[[], Longs]) -> tuple[int, int]:
    event = run.event(wait.place)
    if wait.timed_out:
        return times.start[event], times.end[event]
    if isinstance(wait.place, Execution):
        start = times.end[wait.place.op.call]
    else:
        earlier = previous()[event]
        start = 0 if earlier == NONE else times.end[earlier]
    return start, max(start, times.end[run.event(wait.releaser)])


def _stack_open_lists(lane: Ints, row: Ints, start: Longs, end: Longs, open_list: Mask) -> None:
    """Row 0 is for fence holds, which never overlap. A list's hold can overlap those, and other lists'."""
    lists, fenced = np.flatnonzero(open_list), set(unique(lane[~open_list]).tolist())
    for each, rows in groups(lane[lists]):
        holds, count = lists[rows], int(each in fenced)
        busy: list[tuple[int, int]] = []
        for hold in holds[np.argsort(start[holds], kind="stable")].tolist():
            if busy and busy[0][0] <= start[hold]:
                row[hold] = heappop(busy)[1]
            elif count > _MOST_ROWS:
                raise LimitError(f"over {_MOST_ROWS:,} lists are open on one queue at once, which is too many to show")
            else:
                row[hold], count = count, count + 1
            heappush(busy, (int(end[hold]), int(row[hold])))


def build_signals(run: Run, times: Times) -> Signals:
    calls, world = run.calls, run.world
    made = calls.where(v.QueueSignal, v.FenceSignal)
    made = made[run.ordered.status[made] == Status.RAN]
    forms = list(map(calls.forms.all.__getitem__, calls.rows.form[made].tolist()))
    fence = longs(getattr(form, "fence", on) for form, on in zip(forms, calls.rows.on[made].tolist(), strict=True))
    node = run.node_of_call[made]
    event = np.where(node == NONE, made, node + run.first_node)
    fences = sorted({*world.fences, *fence.tolist()})
    initial, none = [max(world.fences[each].initial, 0) for each in fences], np.full(len(fences), NONE)
    columns = {
        "fence": np.concatenate([longs(fences), fence]),
        "value": np.array([*initial, *(getattr(form, "value", 0) for form in forms)], np.uint64),
        "call": np.concatenate([none, made]),
        "event": np.concatenate([none, event]),
        "time": np.concatenate([none + 1, times.end[event]]),
    }
    logical = np.concatenate([none, run.keys_of(event)])
    return Signals(columns).take(np.lexsort((logical, columns["time"].astype(np.uint64), columns["fence"])))


def build_arrows(run: Run, waits: Waits, times: Times) -> Arrows:
    nodes = run.nodes
    queued = run.where(v.ExecuteCommandLists, v.ExecuteCommandList, v.QueueSignal, v.QueueWait, v.Present)
    in_submission = pick(nodes.kind, nodes.parent[queued]) == NodeKind.SUBMISSION
    queued = queued[run.began[queued] & (nodes.scope[queued] == NONE) & ~in_submission]
    met = np.flatnonzero(waits.ended & (waits.releaser != NONE))
    source = np.concatenate([nodes.call[queued], waits.releaser[met]])
    target = np.concatenate([queued + run.first_node, waits.event[met]])
    source_lane = np.where(
        source < run.first_node, run.calls.rows.thread[run.calls_of(source)], pick(nodes.lane, source - run.first_node)
    )
    by_wait = np.full(len(WaitKind), ArrowKind.SIGNAL)
    by_wait[[WaitKind.MUTEX, WaitKind.CREATION]], by_wait[WaitKind.OPEN_LIST] = ArrowKind.WAKE, ArrowKind.CLOSE
    kinds = np.concatenate([np.full(len(queued), ArrowKind.SUBMIT), by_wait[waits.kind[met]]])
    kinds[run.calls.forms.are(v.Notify)[run.calls.rows.form[run.calls_of(source)]]] = ArrowKind.WAKE
    columns = {
        "kind": kinds,
        "source": source,
        "source_lane": source_lane,
        "source_time": times.end[source],
        "target": target,
        "target_lane": np.concatenate([nodes.lane[queued], waits.lane[met]]),
        "target_time": np.concatenate([times.start[queued + run.first_node], waits.end[met]]),
    }
    useful = np.flatnonzero((kinds != ArrowKind.WAKE) | (source_lane != columns["target_lane"]))
    return Arrows(columns).take(useful[np.argsort(columns["source_time"][useful], kind="stable")])
