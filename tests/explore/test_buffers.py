"""A submission depends on every packet that it runs, and not on those that were written over."""

import random

import numpy as np
import pytest

from queuescope.analysis.explore.logs import Log
from queuescope.analysis.explore.steps import Caution, objects_in
from queuescope.analysis.explore.walk import Replay
from queuescope.capture.enums import NodeKind
from queuescope.progress import silent
from queuescope.simulation import simulate
from support.logs import call, read

SIZE_WORD = 4000
SIZES = {
    "exact": {"max_size": "exact"},
    "in bytes": {"max_size": 16},
    "in a word": {"max_size": 3000, "size_buffer": "b", "size_offset": SIZE_WORD},
}
SCENE = [
    call("CreateCommandQueue", name="q", type="direct"),
    call("CreateBuffer", name="b", size=4096, flags="ALLOW_INDIRECT_BUFFER"),
    *(call("CreateTexture", name=f"t{number}") for number in range(200)),
]


def dispatches(textures, count, on=None):
    return [call("Dispatch", *[on] * bool(on), reads=[f"t{next(textures)}"]) for _ in range(count)]


def opened(name, kind="direct"):
    return [
        call("CreateCommandAllocator", name=f"{name}_memory", type=kind),
        call("CreateCommandList", name=name, type=kind, allocator=f"{name}_memory"),
    ]


def written(way, name, textures, offset, count):
    """The calls to make before the list's commands, and those commands."""
    if way != "copy":
        arguments = {"offset": offset, "packets": dispatches(textures, count), "size_offset": SIZE_WORD}
        on_cpu, on_gpu = call("WriteBundle", "b", **arguments), call("WriteBundle", name, buffer="b", **arguments)
        return ([on_cpu], []) if way == "cpu" else ([], [on_gpu])
    copied = f"copied{next(textures)}"
    close = call("CloseBundleX", copied, buffer="b", offset=offset)
    return [*opened(copied, "bundle"), *dispatches(textures, count, copied), close], [
        call("WriteUInt32", name, buffer="b", offset=SIZE_WORD, value=8 * count)
    ]


def submitted(name, commands):
    return [*opened(name), *commands, call("Close", name), call("ExecuteCommandLists", "q", lists=[name])]


def textures_per_submission(lines):
    """Those that its step depends on, and those that its packets name."""
    calls = read(*SCENE, *lines, order="free", platform="xbox-series")
    nodes, steps = simulate(calls).nodes, Log(calls).walk(Replay({}), Caution(gpu=True), silent).steps
    starts = np.flatnonzero(nodes.kind == NodeKind.SUBMISSION)
    for start in starts:
        step = next(step for step in steps if step.first == nodes.call[start])
        below = slice(start, nodes.stop[start])
        forms = nodes.form[below][nodes.kind[below] == NodeKind.PACKET]
        named = (objects_in(step.footprint), [obj for form in forms for obj in calls.forms[form].named()])
        yield [{name for name in map(calls.name, objects) if name[0] == "t"} for objects in named]


@pytest.mark.parametrize("seed", range(40))
def test_no_packet_that_runs_is_missed(seed):
    rng, textures, lines = random.Random(seed), iter(range(200)), []
    for name in map("l{}".format, range(8)):
        commands = []
        for _ in range(rng.randint(1, 4)):
            offset = 8 * rng.randrange(5)
            if rng.random() < 0.55:
                before, own = written(rng.choice(["cpu", "gpu", "copy"]), name, textures, offset, rng.randint(1, 4))
                lines += before
                commands += own
            else:
                size = rng.choice([*SIZES.values(), {"max_size": 32}])
                commands.append(call("ExecuteIndirectBundleX", name, buffer="b", offset=offset, **size))
        lines += submitted(name, commands)
    found = list(textures_per_submission(lines))
    assert len(found) == 8
    assert all(depends >= runs for depends, runs in found)


@pytest.mark.parametrize("way", ["cpu", "gpu", "copy"])
@pytest.mark.parametrize("size", SIZES)
def test_a_refilled_buffer_forgets_its_old_packets(way, size):
    textures, lines = iter(range(200)), []
    for frame in range(9):
        name, commands = f"l{frame}", []
        for offset in (0, 16 * (frame % 3)):
            before, own = written(way, name, textures, offset, 2)
            lines += before
            commands += [*own, call("ExecuteIndirectBundleX", name, buffer="b", offset=offset, **SIZES[size])]
        lines += submitted(name, commands)
    found = list(textures_per_submission(lines))
    assert len(found) == 9
    assert all(depends == runs and len(runs) >= 2 for depends, runs in found)


def test_running_a_part_of_a_write_depends_on_that_part():
    lines = [call("WriteBundle", "b", offset=0, packets=dispatches(iter(range(200)), 10))]
    for name, size in ("part", SIZES["in bytes"]), ("unwritten size", SIZES["in a word"]):
        lines += submitted(name, [call("ExecuteIndirectBundleX", name, buffer="b", offset=24, **size)])
    assert list(textures_per_submission(lines)) == [[{"t3", "t4"}] * 2, [set(), set()]]
