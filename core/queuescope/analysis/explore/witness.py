"""Turns a schedule that shows a finding into one that a person can follow, and says which reordering decides it."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from queuescope.analysis.explore.marks import Marks, marks_of
from queuescope.analysis.explore.programs import Program
from queuescope.analysis.explore.races import Race
from queuescope.analysis.explore.steps import Caution, Plan
from queuescope.analysis.explore.walk import Replay, Walk
from queuescope.calls import vocabulary as v
from queuescope.calls.builder import CallsBuilder
from queuescope.calls.tables import Calls
from queuescope.capture.meta import Bookmark, Finding
from queuescope.capture.model import Capture
from queuescope.capture.words import with_noun
from queuescope.columns import NONE
from queuescope.progress import Progress

_PREEMPTED = "preempted"
_MARGIN_NS = 1000

_Rows = dict[Hashable, int]
"""For each mark, the first row of `marks_of` that has it."""


@dataclass(frozen=True)
class Witness:
    """A schedule that shows something."""

    capture: Capture
    reordering: str = ""
    """The choice that decides it, as a clause. Empty for the input's own schedule."""
    early: int = NONE
    """The call of `capture` that comes early, or that returns an older value."""
    overtaken: int = NONE
    """The call that it overtakes, if that is ever made."""


@dataclass(frozen=True)
class Found:
    witness: Witness
    index: int
    """Its place among the findings of the witness's capture."""

    @property
    def finding(self) -> Finding:
        return self.witness.capture.findings[self.index]


class _Run(NamedTuple):
    walk: Walk
    calls: Calls


class Witnesses:
    """Those of one plan. Findings that the same departure brings out share theirs."""

    def __init__(
        self, program: Program, plan: Plan, caution: Caution, progress: Progress, in_time: Callable[[], bool]
    ) -> None:
        self._program, self._caution, self._progress, self._in_time = program, caution, progress, in_time
        self._departures = sorted(plan.items())
        self._shown: dict[int, _Rows] = {}
        """By how many departures are made."""
        self._made: dict[tuple[int, int], tuple[Witness, _Rows]] = {}

    def of(self, marks: Marks) -> tuple[Witness, int] | None:
        """Also gives the row of `marks_of` that shows `marks`. None if the plan does not give the same run twice.

        The plan is cut after its first departure that brings the finding out, which bisection finds.
        """
        clean, faulty = 0, len(self._departures)
        while faulty - clean > 1 and ((middle := (clean + faulty) // 2) in self._shown or self._in_time()):
            if middle not in self._shown:
                self._shown[middle] = _rows_of(self._simulate(self._run(middle).calls))
            if marks.isdisjoint(self._shown[middle]):
                clean = middle
            else:
                faulty = middle
        if (clean, faulty) not in self._made:
            parting = self._departures[clean][0] if self._departures else 0
            witness = self._witness(self._run(clean), self._run(faulty), parting)
            self._made[clean, faulty] = witness, _rows_of(witness.capture)
        witness, rows = self._made[clean, faulty]
        row = min((rows[mark] for mark in marks if mark in rows), default=NONE)
        return None if row == NONE else (witness, row)

    def _run(self, count: int) -> _Run:
        walk = self._program.runner.walk(Replay(dict(self._departures[:count])), self._caution, self._progress)
        assert walk.calls is not None
        return _Run(walk, walk.calls)

    def _simulate(self, calls: Calls) -> Capture:
        return self._program.simulate(calls, self._progress)

    def _witness(self, clean: _Run, faulty: _Run, parting: int) -> Witness:
        text, early, overtaken = _decisive(clean, faulty, parting, self._progress)
        given = self._program.given.calls.origin
        # Pictures find their capture by its digest, so another schedule needs another.
        digest = xxhash.xxh3_64_hexdigest(given.digest.encode() + faulty.calls.rows.thread.tobytes() + text.encode())
        notes = (*faulty.calls.origin.notes, f"This is another schedule of {given.name or 'the input'}: {text}.")
        origin = msgspec.structs.replace(faulty.calls.origin, digest=digest, notes=notes)
        capture = self._simulate(replace(faulty.calls, origin=origin))
        if overtaken != NONE and capture.cpu.start[overtaken] <= capture.cpu.start[early]:
            lag = int(capture.cpu.start[early] - capture.cpu.start[overtaken]) + _MARGIN_NS
            capture, overtaken = self._simulate(_held_back(capture.calls, overtaken, lag)), overtaken + 1
        marked = (early, f"Decisive: {text}"), (overtaken, "Overtaken in this schedule")
        capture.bookmarks = tuple(Bookmark(call, note) for call, note in marked if call != NONE)
        return Witness(capture, text, early, overtaken)


def _rows_of(capture: Capture) -> _Rows:
    return {mark: row for row, own in reversed(list(enumerate(marks_of(capture)))) for mark in own}


def _decisive(clean: _Run, faulty: _Run, parting: int, progress: Progress) -> tuple[str, int, int]:
    """The two runs are the same up to the step `parting`. Gives the words and the two calls of a `Witness`."""
    steps, usual = faulty.walk.steps, clean.walk.steps
    step = steps[min(parting, len(steps) - 1)]
    if step.answer:
        text = f"{_call_text(faulty.calls, step.first)} returns {step.answers[step.answer]}, not {step.answers[0]}"
        return text, step.first, NONE
    now, then = _identities(faulty), _identities(clean)
    place_now = {identity: each.first for identity, each in zip(now, steps, strict=True) if each.count}
    place_then = {identity: each.first for identity, each in zip(then, usual, strict=True) if each.count}
    pairs = chain(
        ((now[earlier], now[later]) for earlier, later in _races_from(parting, faulty, progress)),
        ((then[later], then[earlier]) for earlier, later in _races_from(parting, clean, progress)),
    )
    never = len(faulty.calls) + len(clean.calls)
    for first, second in pairs:
        early, overtaken = place_now.get(first, never), place_now.get(second, never)
        if early < overtaken and place_then.get(second, never) < place_then.get(first, never):
            text = f"{_call_text(faulty.calls, early)} comes before {_call_text(clean.calls, place_then[second])}"
            return text, early, NONE if overtaken == never else overtaken
    threads = faulty.calls.threads
    early = next((each.first for each in steps[parting:] if each.thread == step.thread and each.count), NONE)
    ahead, behind = (with_noun("thread", threads[each]) for each in (step.thread, step.usual))
    return f"{ahead} runs ahead of {behind}", early, NONE


def _races_from(parting: int, run: _Run, progress: Progress) -> list[Race]:
    return [race for race in run.walk.races(progress).found if race.earlier >= parting]


def _identities(run: _Run) -> Sequence[tuple[str, int]]:
    """What each step is in any schedule: its thread's name, and how many calls that thread had made."""
    made, found = Counter[int](), []
    for step in run.walk.steps:
        found.append((run.calls.threads[step.thread], made[step.thread]))
        made[step.thread] += step.count
    return found


def _call_text(calls: Calls, call: int) -> str:
    rows, form = calls.rows, calls.form(call)
    on, named = calls.name(rows.on[call]), ", ".join(map(calls.name, (form.created() + form.named())[:3]))
    place = calls.strings[rows.at[call]] or f"{calls.origin.place} {rows.line[call]}"
    thread = with_noun("thread", calls.threads[rows.thread[call]])
    return f"{f'{on}.' if on else ''}{form.call}({named}) on {thread} ({place})"


def _held_back(calls: Calls, call: int, ns: int) -> Calls:
    """Times follow only what is proved, so it takes a delay to make the timeline show the two calls in their order."""
    builder, like = CallsBuilder.like(calls), np.insert(np.arange(len(calls)), call, call)
    columns = calls.rows.arrays(like)
    delay = {"form": builder.form(v.Work(ns=ns)), "label": builder.string(_PREEMPTED), "fail": 0}
    for name, value in (delay | dict.fromkeys(("on", "extra", "gpu_ns"), NONE)).items():
        columns[name][call] = value
    builder.extend(**columns)
    return builder.finish(calls.settings, calls.origin)
