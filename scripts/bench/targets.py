"""The table of targets: how each row is measured, and what it has to reach."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bench import perfetto
from bench.inputs import Inputs
from bench.markdown import duration
from bench.process import SCRIPTS, Argument, Cost, module, queuescope, run
from bench.samples import Samples, percentile, probe

HEADER = ("Measure", "queuescope", "Compared with", "Result", "Must reach", "Aim for", "Meets")
_CASES = SCRIPTS.parent / "tests" / "data" / "cases"
_TRACY = 0.084
"""Tracy 0.11.1's loader on 5M slices, measured once on the machine that docs/performance.md names."""
_CALLS_PER_SLICE = 0.48
"""In `game`, where most calls are drawn twice: on their thread and on their queue."""
_MILLION = 10**6
_visit = cache(perfetto.visit)


class Row(NamedTuple):
    measure: str
    ours: Cost | None
    peer: str
    result: float
    must: float
    aim: float
    show: Callable[[float], str] = duration

    def cells(self) -> list[str]:
        if self.ours is None:
            return [self.measure, "not run", self.peer, "", self.show(self.must), self.show(self.aim), ""]
        sign = 1 if self.aim < self.must else -1
        meets = "aim" if sign * self.result <= sign * self.aim else "must"
        meets = meets if sign * self.result <= sign * self.must else "**neither**"
        return [self.measure, _text(self.ours), self.peer, *map(self.show, (self.result, self.must, self.aim)), meets]


@dataclass(frozen=True)
class Bench:
    inputs: Inputs
    trace: Path | None
    shrink: int
    """What every size is divided by."""

    def calls(self, millions: float) -> int:
        return round(millions * _MILLION) // self.shrink

    def with_slices(self, millions: int) -> tuple[str, int]:
        return "game", self.calls(millions * _CALLS_PER_SLICE)

    def viewed(self, millions: int, action: str) -> Cost:
        return _rank(_window(self.inputs.capture(*self.with_slices(millions)), "jump"), 50, action)

    def visited(self, millions: int) -> perfetto.Visit:
        return _visit(self.inputs.export(*self.with_slices(millions)), 24 if millions == 5 else 0)

    def debugged(self) -> list[Samples]:
        capture = self.inputs.capture("game", self.calls(10))
        return _window(capture, "step", "panels", "tree", "search")

    def checked(self, shape: str, millions: int) -> Cost:
        return _median(3, *queuescope("check", self.inputs.log(shape, self.calls(millions))))


def _open(bench: Bench) -> Iterator[Row]:
    for millions in (1, 5):
        ours, peer = bench.viewed(millions, "open"), bench.visited(millions)
        measure = f"Open a capture to a painted timeline, {peer.slices:,} slices"
        yield Row(measure, ours, _perfetto(peer.opening), peer.opening.wall / ours.wall, 10, 50, _faster)


def _jump(bench: Bench) -> Iterator[Row]:
    ours, peer = bench.viewed(5, "jump"), percentile(bench.visited(5).jumps, 50)
    yield Row("Jump to a new range, 5M slices, median", ours, _perfetto(peer), peer.wall / ours.wall, 5, 20, _faster)


def _load(bench: Bench) -> Iterator[Row]:
    ours = percentile(probe("columns_probe", bench.inputs.capture(*bench.with_slices(5)))["load"], 50)
    measure = "Verified load of the timeline's columns, 5M slices"
    yield Row(measure, ours, f"Tracy (stated): {duration(_TRACY)}", ours.wall, _TRACY, 0.04)


def _frame(bench: Bench) -> Iterator[Row]:
    frames = _window(bench.inputs.capture(*bench.with_slices(10)), "frame")
    for percent, must, aim in ((50, 0.016, 0.008), (99, 0.033, 0.016)):
        ours = _rank(frames, percent, "frame")
        yield Row(f"Frame while panning or zooming, 10M slices, CPU p{percent}", ours, "", ours.cpu, must, aim)


def _step(bench: Bench) -> Iterator[Row]:
    runs = bench.debugged()
    for name, *actions in (("Step with the panels", "step", "panels"), ("Tree action", "tree")):
        ours, median = _rank(runs, 100, *actions), duration(_rank(runs, 50, *actions).wall)
        yield Row(f"{name}, 10M commands, slowest (median {median})", ours, "", ours.wall, 0.05, 0.016)


def _search(bench: Bench) -> Iterator[Row]:
    runs = bench.debugged()
    ours, median = _rank(runs, 100, "search"), duration(_rank(runs, 50, "search").wall)
    yield Row(f"Search or filter, 10M commands, slowest (median {median})", ours, "", ours.wall, 0.3, 0.1)


def _check(bench: Bench) -> Iterator[Row]:
    for shape, must, aim in (("game", 1, 0.5), ("chatty", 2, 1)):
        ours, peer = bench.checked(shape, 1), _visit(bench.inputs.export(shape, bench.calls(1))).opening
        measure = f"`check` on a 1M-call `{shape}` log, against only opening its export"
        yield Row(measure, ours, _perfetto(peer), ours.wall / peer.wall, must, aim, _of_its_time)


def _apitrace(bench: Bench) -> Iterator[Row]:
    measure = "`check` on a 1M-call apitrace file, with `fast`"
    if bench.trace is None:
        yield Row(measure, None, "needs `--trace`", 0, 1.5, 0.5, _of_its_time)
        return
    ours, peer = _median(3, *queuescope("check", bench.trace)), _median(3, "apitrace", "dump", bench.trace)
    yield Row(measure, ours, f"`apitrace dump`: {_text(peer)}", ours.wall / peer.wall, 1.5, 0.5, _of_its_time)


def _scaling(bench: Bench) -> Iterator[Row]:
    """The two sizes take turns, since the machine's speed drifts by more than the row allows."""
    checks = [queuescope("check", bench.inputs.log("game", bench.calls(millions))) for millions in (1, 10)]
    rounds = [[_median(times, *check) for times, check in zip((3, 1), checks, strict=True)] for _ in range(3)]
    small, large = (percentile(list(costs), 50) for costs in zip(*rounds, strict=True))
    for name, ratio in (("time", large.wall / small.wall), ("memory", large.megabytes / small.megabytes)):
        yield Row(f"`check` on 10M calls: {name}", large, f"1M calls: {_text(small)}", ratio, 12, 10, "{:.1f}x".format)


def _memory(bench: Bench) -> Iterator[Row]:
    peer = f"Perfetto: {_megabytes(bench.visited(5).opening.megabytes)}"
    ours = Cost(0, 0, bench.viewed(5, "jump").megabytes)
    in_use = _rank(_window(bench.inputs.capture(*bench.with_slices(5)), "take_in"), 50, "take_in").megabytes
    title = f"Peak memory with 5M slices on screen, all panels ready ({_megabytes(in_use)} after a selection)"
    yield Row(title, ours, peer, ours.megabytes, 500, 250, _megabytes)


def _start(bench: Bench) -> Iterator[Row]:
    ours = _median(5, *module("bench.window_probe", SCRIPTS.parent / "captures" / "showcase.qscope", "start"))
    yield Row("Process start to a painted capture", ours, "", ours.wall, 1.5, 0.8)
    ours = _median(5, *queuescope("check", bench.inputs.log("tiny-submissions", 100)))
    yield Row("`check` on a small log", ours, "", ours.wall, 0.5, 0.3)


def _explore(bench: Bench) -> Iterator[Row]:
    expectations = [path for path in _CASES.rglob("*.expect.json") if "explore_errors" in path.read_text("utf-8")]
    logs = [path.with_name(path.name.replace(".expect.json", ".jsonl")) for path in expectations]
    ours = max(_median(3, *queuescope("explore", log)) for log in logs)
    yield Row(f"`explore`, slowest of the {len(logs)} cases that test it", ours, "", ours.wall, 1, 0.5)


ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    each.__name__.removeprefix("_"): each
    for each in (_open, _jump, _load, _frame, _step, _search, _check, _apitrace, _scaling, _memory, _start, _explore)
}


@cache
def _window(capture: Path, *actions: str) -> list[Samples]:
    return [probe("window_probe", capture, *actions) for _ in range(3)]


def _rank(runs: list[Samples], percent: int, *actions: str) -> Cost:
    """That percentile of each run's samples, and of those the median."""
    return percentile([percentile([cost for each in actions for cost in one[each]], percent) for one in runs], 50)


def _median(runs: int, *command: Argument) -> Cost:
    return sorted(run(*command) for _ in range(runs))[runs // 2]


def _text(cost: Cost) -> str:
    times = [f"{duration(cost.wall)} ({duration(cost.cpu)})"] if cost.wall else []
    return ", ".join([*times, _megabytes(cost.megabytes)] if cost.megabytes else times)


def _perfetto(cost: Cost) -> str:
    return f"Perfetto: {_text(cost)}"


def _faster(ratio: float) -> str:
    return f"{ratio:.3g}x faster"


def _of_its_time(ratio: float) -> str:
    return f"{ratio:.2g}x its time"


def _megabytes(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"
