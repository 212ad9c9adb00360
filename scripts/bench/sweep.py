"""Times every interface on every shape at several sizes, and flags what grows faster than its input."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from bench.inputs import Inputs
from bench.markdown import duration, table
from bench.process import Argument, Cost, TooSlowError, queuescope, run
from bench.samples import percentile, probe

_STEEPEST = 1.2
"""The exponent of growth that is flagged: 16 times the time for ten times the input."""
_NOISE = 0.1
"""CPU times below this, in seconds, are never flagged."""
_ACTIONS = (
    "jump",
    "frame",
    "hover",
    "select",
    "step",
    "panels",
    "tree",
    "lanes",
    "expand_all",
    "search",
    "export",
    "copy",
    "menus",
)
_BACKGROUND = ("opening", "export", "copy", *(f"menu {name}" for name in ("export_report", "compare", "minimize")))

Costs = Iterator[tuple[str, Cost]]


def _api(inputs: Inputs, shape: str, calls: int, patience: float) -> Costs:
    log = inputs.log(shape, calls)
    yield from _worst("api_probe", log, log.with_suffix(".qscope"), patience=patience)


def _commands(inputs: Inputs, shape: str, calls: int, patience: float) -> Costs:
    capture, out = inputs.capture(shape, calls), inputs.folder / "out"
    commands: dict[str, tuple[Argument, ...]] = {
        "check --json": ("check", capture, "--json"),
        "events": ("events", capture),
        "events --json": ("events", capture, "--json"),
        "capture --compress": ("capture", capture, "--compress", "-o", f"{out}.qscope"),
        "export perfetto": ("export", capture, "--to", "perfetto", "-o", f"{out}.json"),
        "export calls": ("export", capture, "--to", "calls", "-o", f"{out}.jsonl"),
        "export csv": ("export", capture, "--to", "csv", "-o", f"{out}.csv"),
        "screenshot": ("screenshot", capture, "-o", f"{out}.png"),
        "report": ("report", capture, "-o", f"{out}.zip"),
        "diff": ("diff", capture, capture),
    }
    if shape == "findings":
        commands["minimize"] = ("minimize", capture, "--rule", "allocator-in-flight", "-o", f"{out}.jsonl")
        commands["fix"] = ("fix", capture, "-o", f"{out}.jsonl")
    if shape == "wide":
        commands["explore"] = ("explore", capture)
    for name, arguments in commands.items():
        yield name, run(*queuescope(*arguments), patience=patience)


def _window(inputs: Inputs, shape: str, calls: int, patience: float) -> Costs:
    freezes: dict[str, Cost] = {}
    for actions in (("opening",), _ACTIONS):
        for name, cost in _worst("window_probe", inputs.capture(shape, calls), *actions, patience=patience):
            # Other threads are at work meanwhile, so it takes wall time to tell how long the user waited.
            waited = Cost(cost.wall, cost.wall, cost.megabytes)
            if name in _BACKGROUND or name.startswith("menu "):
                row = name if name in _BACKGROUND else "other menus"
                freezes[row] = max(freezes.get(row, waited), waited)
            else:
                yield name, waited
    yield from ((f"{name}, longest freeze", cost) for name, cost in freezes.items())


INTERFACES: dict[str, Callable[[Inputs, str, int, float], Costs]] = {
    "api": _api,
    "commands": _commands,
    "window": _window,
}


def sweep(inputs: Inputs, shape: str, sizes: Sequence[int], interfaces: Sequence[str], patience: float) -> str:
    """A Markdown table of CPU times and peak memory. For a window action, the wall time of its slowest use."""
    rows = []
    for interface in interfaces:
        measure = partial(INTERFACES[interface], inputs, shape)
        costs: dict[str, list[Cost]] = {}
        for calls in sizes:
            try:
                for name, cost in measure(calls, patience):
                    costs.setdefault(name, []).append(cost)
            except TooSlowError as error:
                rows.append([interface, *(str(error) if size == calls else "" for size in sizes), "**too slow**"])
                break
        for name, found in costs.items():
            cells = [f"{duration(cost.cpu)}, {cost.megabytes:,.0f} MB" for cost in found]
            rows.append([name, *cells, *[""] * (len(sizes) - len(found)), growth(sizes, found)])
    return table([shape, *(f"{size:,} calls" for size in sizes), "Growth"], rows)


def growth(sizes: Sequence[int], costs: Sequence[Cost]) -> str:
    exponents = [
        math.log(after.cpu / before.cpu, large / small)
        for (small, before), (large, after) in pairwise(zip(sizes, costs, strict=False))
        if after.cpu > _NOISE
    ]
    return f"**n^{max(exponents):.1f}**" if exponents and max(exponents) > _STEEPEST else ""


def _worst(name: str, *arguments: Argument, patience: float) -> Costs:
    for key, costs in probe(name, *arguments, patience=patience).items():
        yield key, percentile(costs, 100)
