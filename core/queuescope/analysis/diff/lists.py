"""Which submitted lists were added, removed, reordered, moved to another queue or changed. Lists are known by name."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from queuescope.analysis.diff.alignment import common_runs
from queuescope.arrays import Longs, last_before, longs, mapped, prefix_sums, ranges, stretches
from queuescope.capture.bulk import frames_of_nodes
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.progress import Progress
from queuescope.text import counted

Change = Literal["added", "removed", "reordered", "moved", "changed"]


@dataclass(slots=True)
class ListChange:
    """The same change in several frames is one. `before` and `after` describe the first."""

    change: Change
    name: str
    queue: str
    before: str
    after: str
    events: tuple[int, int]
    """The list's node in each run, or NONE."""
    first_frame: int
    last_frame: int
    """From 1."""
    count: int = 1


class _Entry(NamedTuple):
    """One execution of a list."""

    name: str
    queue: str
    frame: int
    event: int
    status: int
    commands: int
    follows: str
    turn: int
    """Among its queue's lists in its frame, from 1."""
    slot: int

    @property
    def text(self) -> str:
        fate = "" if self.status == Status.RAN else f", {Status(self.status).text}"
        return f"{counted(self.commands, 'command')}{fate}"

    @property
    def place(self) -> str:
        return f"after {self.follows}" if self.follows else "first"


class _Sequences(NamedTuple):
    """The executions and their lists, by queue and slot; and for each of those its key and range."""

    rows: Longs
    symbols: Ints
    keys: Longs
    first: Longs
    size: Longs


class _Executions:
    def __init__(self, capture: Capture, symbols: dict[str, int]) -> None:
        nodes, self._capture = capture.nodes, capture
        self._nodes = rows = np.flatnonzero((nodes.kind == NodeKind.LIST) & (nodes.lane != NONE))
        self._lane, self._frame = nodes.lane[rows], frames_of_nodes(capture, rows)
        self.status, self.commands = nodes.status[rows], nodes.stop[rows] - rows - 1
        strings = capture.calls.strings
        self._symbol = mapped(nodes.name[rows], lambda name: symbols.setdefault(strings[name], len(symbols)))
        self.matched: Mask = np.zeros(len(rows), np.bool_)
        self.frame_count = len(capture.frames)
        self.slot: Longs = self._frame.astype(np.int64)
        """Its frame, numbered so that frames that correspond have the same number in both runs."""

    def contents(self) -> Longs:
        """Per frame, a hash of the lists in it."""
        sums = np.zeros(self.frame_count, np.int64)
        np.add.at(sums, self._frame, (self._symbol.astype(np.int64) + 1) ** 3)
        return sums

    def sequences(self, queues: dict[str, int]) -> _Sequences:
        queue = longs(queues.get(lane.name, NONE) for lane in self._capture.lanes)[self._lane]
        rows = np.argsort(keys := queue << 32 | self.slot, kind="stable")
        first, stop = stretches(keys := keys[rows])
        return _Sequences(rows, self._symbol[rows], keys[first], first, stop - first)

    def entries(self, rows: Longs, names: list[str]) -> Iterator[_Entry]:
        capture, previous = self._capture, np.maximum(rows - 1, 0)
        turns = rows + 1 - last_before(stretches(self._lane, self._frame)[0], rows + 1)
        follows = np.where(turns == 1, NONE, self._symbol[previous])
        events = self._nodes[rows] + len(capture.calls)
        columns = (
            self._symbol[rows],
            self._lane[rows],
            self._frame[rows],
            events,
            self.status[rows],
            self.commands[rows],
        )
        for name, lane, frame, event, status, commands, other, *place in zip(
            *(column.data for column in (*columns, follows, turns, self.slot[rows])), strict=True
        ):
            queue = capture.lanes[lane].name
            yield _Entry(names[name], queue, frame + 1, event, status, commands, names[other], *place)


def list_changes(before: Capture, after: Capture, progress: Progress) -> list[ListChange]:
    """In the order of their first frames."""
    symbols: dict[str, int] = {}
    old, new = _Executions(before, symbols), _Executions(after, symbols)
    _pair_frames(*sorted((old, new), key=lambda each: each.frame_count))
    names, found = [*symbols, ""], _Changes()
    queues = dict.fromkeys(lane.name for each in (before, after) for lane in each.lanes if lane.queue != NONE)
    was, now = _align(old, new, {name: row for row, name in enumerate(queues)}, progress)
    old.matched[was] = new.matched[now] = True
    differ = (old.status[was] != new.status[now]) | (old.commands[was] != new.commands[now])
    for a, b in zip(old.entries(was[differ], names), new.entries(now[differ], names), strict=True):
        found.add("changed", a, b, a.text, b.text)

    left: defaultdict[tuple[str, int], deque[_Entry]] = defaultdict(deque)
    for a in old.entries(np.flatnonzero(~old.matched), names):
        left[a.name, a.slot].append(a)
    for b in new.entries(np.flatnonzero(~new.matched), names):
        if not left[b.name, b.slot]:
            found.add("added", None, b, "", b.text)
            continue
        a = left[b.name, b.slot].popleft()
        if a.queue == b.queue:
            places = (f"number {a.turn:,}", f"number {b.turn:,}") if a.place == b.place else (a.place, b.place)
            found.add("reordered", a, b, *places)
        else:
            found.add("moved", a, b, f"on {a.queue}", f"on {b.queue}")
        if a.text != b.text:
            found.add("changed", a, b, a.text, b.text)
    for a in (entry for entries in left.values() for entry in entries):
        found.add("removed", a, None, a.text, "")
    return sorted(found.values(), key=lambda each: each.first_frame)


def _pair_frames(shorter: _Executions, longer: _Executions) -> None:
    """The frames that only one run has are taken to be together, where that leaves the most others alike."""
    few, many = shorter.contents(), longer.contents()
    extra = len(many) - len(few)
    alike = prefix_sums(few == many[: len(few)]) - prefix_sums(few == many[extra:])
    gap = len(few) - int(alike[::-1].argmax())
    shorter.slot[shorter.slot >= gap] += extra


def _align(old: _Executions, new: _Executions, queues: dict[str, int], progress: Progress) -> tuple[Longs, Longs]:
    before, after = old.sequences(queues), new.sequences(queues)
    _, olds, news = np.intersect1d(before.keys, after.keys, assume_unique=True, return_indices=True)
    (first, count), (start, size) = (before.first[olds], before.size[olds]), (after.first[news], after.size[news])
    same = count == size
    which, places = ranges(first, count * same)
    facing = places + (start - first)[which]
    same[which[before.symbols[places] != after.symbols[facing]]] = False
    partners = np.full(len(before.rows), NONE)
    partners[places[same[which]]] = facing[same[which]]
    for at in np.flatnonzero(~same).data:
        progress("Comparing", at, len(same))
        a, b = before.symbols[first[at] :][: count[at]].tolist(), after.symbols[start[at] :][: size[at]].tolist()
        shared = set(a) & set(b)
        xs, ys = ([place for place, symbol in enumerate(each) if symbol in shared] for each in (a, b))
        for x, y, length in common_runs([a[place] for place in xs], [b[place] for place in ys]):
            partners[first[at] :][xs[x : x + length]] = start[at] + longs(ys[y : y + length])
    return before.rows[partners != NONE], after.rows[partners[partners != NONE]]


class _Changes(dict[tuple[object, ...], ListChange]):
    def add(self, change: Change, old: _Entry | None, new: _Entry | None, before: str, after: str) -> None:
        entry = new or old
        assert entry
        key = change, entry.name, *((each.queue, each.status) if each else None for each in (old, new))
        if known := self.get(key):
            known.count, known.last_frame = known.count + 1, max(known.last_frame, entry.frame)
        else:
            events = old.event if old else NONE, new.event if new else NONE
            self[key] = ListChange(change, entry.name, entry.queue, before, after, events, entry.frame, entry.frame)
