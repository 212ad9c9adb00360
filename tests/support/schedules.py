"""Small threaded programs, and brute force over all their schedules, with none of the explorer's machinery."""

import random
from dataclasses import replace

import numpy as np

from queuescope.analysis.explore.logs import Log
from queuescope.analysis.explore.search import Search
from queuescope.capture.enums import Status
from queuescope.progress import silent
from queuescope.rules import switched_off
from queuescope.sim.checks import Judge
from queuescope.sim.facts import LogFacts
from queuescope.sim.ordered import Ordered
from queuescope.simulation import simulate
from support.logs import call, read

EITHER_END = {
    *("concurrent-access", "record-execute-race", "cpu-gpu-race", "cross-queue-race", "bundle-write-race"),
    *("fence-signal-race", "fence-event-shared"),
}
"""A race is reported at whichever of its calls comes second."""
NO_ONE_SUBJECT = {"deadlock", "queue-left-blocked", "async-open-at-suspend", "async-open-at-present"}
"""These tell of the first of several waits, or of several open lists."""


def verdicts(calls):
    """Each broken rule with its object and line, and each call that was dropped or never made."""
    capture = simulate(calls)
    lines, found = calls.rows.line, set()
    for finding in capture.findings:
        for row in range(finding.first, finding.first + finding.count):
            subject = int(capture.occurrences.subject[row])
            line = int(lines[capture.call_of(capture.occurrences.event[row])])
            detail = (
                () if finding.rule in NO_ONE_SUBJECT else (subject,) if finding.rule in EITHER_END else (subject, line)
            )
            found.add((finding.rule, *detail))
    return found | {("dropped", int(line)) for line in lines[capture.cpu.status == Status.DROPPED]}


def interleavings(threads):
    if not any(threads):
        yield []
    for index, own in enumerate(threads):
        if own:
            for rest in interleavings([*threads[:index], own[1:], *threads[index + 1 :]]):
                yield [own[0], *rest]


def brute_force(calls, fixed):
    """The verdicts of every interleaving of the calls after the first `fixed`, and how many there are."""
    threads = [[row for row in range(fixed, len(calls)) if calls.rows.thread[row] == each] for each in range(4)]
    orders = [np.array([*range(fixed), *order]) for order in interleavings(threads)]
    # Lines go in the order that they are taken in, which is what says whose Close ends a recording.
    taken = {tuple(order[np.argsort(_taken(_arranged(calls, order)))]) for order in orders}
    return set().union(*(verdicts(_arranged(calls, np.array(order))) for order in taken)), len(orders)


def _arranged(calls, order):
    return replace(calls, rows=calls.rows.take(order))


def _taken(calls):
    facts = LogFacts(calls)
    return Ordered(calls, facts, Judge(calls.settings, switched_off(calls.settings, facts)), silent).order


def reduced(calls):
    """The same, from the schedules that the explorer runs."""
    walks = [walk for walk in Search(Log(calls)).walks(silent) if walk]
    return set().union(*(verdicts(walk.calls) for walk in walks)), len(walks)


def threaded_program(seed, sizes, late=False):
    """The calls, and how many of them set the scene. `sizes` are the calls that each thread then makes.

    With `late`, the last thread is started by one of the others' calls, if at all.
    """
    rng = random.Random(seed)
    on_11 = rng.random() < 0.08
    settings = {
        "order": "free",
        "platform": "pc" if on_11 else rng.choice(["pc", "xbox-series", "xbox-series"]),
        "partial": rng.random() < 0.1,
        "ended": rng.choice(["cut", "hung"]),
        "pix_capture": rng.random() < 0.3,
    }
    themes = [_contexts] if on_11 else rng.sample(_THEMES, rng.randint(1, 2))
    phrases = [phrase for theme in [*themes, *[_threads] * (not on_11 and rng.random() < 0.5)] for phrase in theme(rng)]
    phrases = rng.sample(phrases, rng.randint(min(4, len(phrases)), len(phrases)))
    scene = _scene_11() if on_11 else _scene(rng)
    for _ in range(rng.randrange(4)):
        scene += [line for line in rng.choice(phrases)() if line["call"] not in _BLOCKING]
    names = ["main", "a", "b", "c"][: len(sizes)]
    for name in names[1 : len(names) - late]:
        scene += [call("Notify", event=name), call("WaitFor", event=name, thread=name)]
    body = []
    for name, size in zip(names, sizes, strict=True):
        own = []
        while len(own) < size:
            own += rng.choice(phrases)()
        body += [{**line, "thread": name} for line in own[:size]]
    if late:
        start, starter = len(body) - sizes[-1], rng.randrange(len(body) - sizes[-1])
        body[start] = call("WaitFor", event="start", thread=names[-1])
        body[starter] = call("Notify", event="start", thread=body[starter]["thread"])
    return read(*scene, *body, **settings), len(scene)


_BLOCKING = {"WaitFor", "WaitForValue", "WaitForSingleObject", "WaitFrameEventX", "GetCompletedValue", "Lock", "Unlock"}


def _scene(rng):
    scene = [call("CreateCommandQueue", name=name, type="direct") for name in ("q0", "q1")]
    scene += [call("CreateFence", name=name) for name in ("f0", "f1")]
    scene += [call("CreatePipelineState", name="p"), call("CreateTexture", name="t")]
    scene += [call("CreateBuffer", name="b", size=256, flags="ALLOW_INDIRECT_BUFFER")]
    scene += [call("CreateSwapChain", name="chain", queue="q0", buffers=["back0", "back1"])]
    for number, kind in enumerate(["direct", "direct", "bundle"]):
        scene += [call("CreateCommandAllocator", name=f"m{number}", type=kind)]
        scene += [call("CreateCommandList", name=f"l{number}", type=kind, allocator=f"m{number}", initial_state="p")]
    scene += [call("Close", "l2")]
    for made in ("l0", "l1"):
        scene += [_command(rng, made) for _ in range(rng.randrange(3))] + [call("Close", made)] * (rng.random() < 0.6)
    return scene


def _command(rng, made):
    states = rng.sample(["COMMON", "COPY_DEST", "UNORDERED_ACCESS"], 2)
    return rng.choice(
        [
            call("Dispatch", made, reads=[rng.choice("bt")]),
            call("Dispatch", made, writes=[rng.choice("bt")]),
            call("Dispatch", made, fail="validation") if rng.random() < 0.3 else call("SetMarker", made),
            call("ResourceBarrier", made, resource=rng.choice("bt"), before=states[0], after=states[1]),
            call("ClearRenderTargetView", made, target="back0"),
            call("ExecuteBundle", made, bundle="l2"),
            call("ExecuteIndirectBundleX", made, buffer="b", offset=0, max_size="exact"),
        ]
    )


def _one(rng, stem, count=2):
    return f"{stem}{rng.randrange(count)}"


def _submit(rng):
    return call("ExecuteCommandLists", _one(rng, "q"), lists=[_one(rng, "l")])


def _lists(rng):
    yield lambda: [_submit(rng)]
    yield lambda: [call("Close", _one(rng, "l", 3))]
    yield lambda: [_command(rng, made := _one(rng, "l")), _command(rng, made), call("Close", made)][: rng.randint(1, 3)]
    yield lambda: [call("Reset", made := _one(rng, "l", 3), allocator=f"m{rng.choice([made[1], made[1], 0])}")]
    yield lambda: [call("Reset", _one(rng, "m", 3))]
    yield lambda: [call("Release", rng.choice(["p", "b", "t", "m0", "l0", "l2", "q0", "f0"]))]


def _fences(rng):
    def signal(queue):
        return call("Signal", queue, fence=_one(rng, "f"), value=rng.randint(1, 2))

    yield lambda: [submit := _submit(rng), signal(submit["on"])]
    yield lambda: [signal(_one(rng, "q"))]
    yield lambda: [call("Wait", queue := _one(rng, "q"), fence=_one(rng, "f"), value=1), _submit(rng) | {"on": queue}]
    yield lambda: [call("Signal", _one(rng, "f"), value=rng.randrange(3))]
    yield lambda: [call("WaitForValue", _one(rng, "f"), value=rng.randint(1, 2)), call("Reset", _one(rng, "m"))]
    yield lambda: [call("Close", _one(rng, "l"))]


def _fence_events(rng):
    def wait():
        return call("WaitForSingleObject", event="wake", **rng.choice([{}, {"timeout_ms": 5}]))

    yield lambda: [call("SetEventOnCompletion", _one(rng, "f"), value=rng.randint(1, 2), event="wake"), wait()]
    yield lambda: [rng.choice([wait(), call("ResetEvent", event="wake")]), call("Reset", "m0")]
    yield from list(_fences(rng))[:4]


def _presents(rng):
    yield lambda: [_submit(rng)]
    yield lambda: [call("Close", _one(rng, "l"))]
    yield lambda: [call("Present", rng.choice(["chain", "q1"]))]
    yield lambda: [call(rng.choice(["Suspend", "Resume"]), _one(rng, "q"))]
    yield lambda: [call("WaitFrameEventX"), call("Reset", "m0")]
    yield lambda: [rng.choice([call("Release", "chain"), _command(rng, _one(rng, "l"))])]


def _memory(rng):
    packets = [
        call("SetPipelineState", pipeline="p"),
        call("Dispatch", writes=["t"]),
        call("ExecuteBundle", bundle="l2"),
    ]
    yield lambda: [_submit(rng)]
    yield lambda: [call("WriteBundle", "b", offset=0, packets=rng.sample(packets, 1), offline=rng.random() < 0.3)]
    yield lambda: [rng.choice([call("PatchBundle", "b", offset=0), call("WriteUInt32", "b", offset=0, value=7)])]
    yield lambda: [call(rng.choice(["CpuWrite", "CpuRead"]), "b")]
    yield lambda: [call("ExecuteIndirectBundleX", _one(rng, "l"), buffer="b", offset=0, max_size="exact")]
    yield lambda: [call("Release", "p")]
    yield from list(_fences(rng))[1:3]


def _threads(rng):
    yield lambda: [call("Notify", event="go")] * rng.randint(1, 2)
    yield lambda: [call("WaitFor", event="go")] * rng.randint(1, 2)
    yield lambda: [call("Lock", mutex="x0"), rng.choice([*_lists(rng)])()[0], call("Unlock", mutex="x0")]
    yield lambda: [call("Lock", mutex=name) for name in rng.sample(["x0", "x1"], 2)]
    yield lambda: [call("Unlock", mutex=_one(rng, "x"))] if rng.random() < 0.3 else [call("Work", ns=10)]


_THEMES = [_lists, _lists, _fences, _fences, _fence_events, _presents, _memory, _threads]


def _scene_11():
    scene = [call("CreateDeferredContext", name="c"), call("CreateQuery", name="query")]
    scene += [call("Begin", "c", query="query"), call("End", "c", query="query"), call("Draw", "c")]
    return [*scene, call("FinishCommandList", "c", name="made", restore=False)]


def _contexts(rng):
    def context():
        return rng.choice(["immediate", "immediate", "c"])

    yield lambda: [call(rng.choice(["Begin", "End", "GetData"]), context(), query="query")]
    yield lambda: [call("ExecuteCommandList", context(), list="made", restore=rng.random() < 0.5)]
    yield lambda: [call("VSSetShader", on := context(), shader="s"), call("Draw", on)]
    yield lambda: [call(rng.choice(["Draw", "ClearState", "Present"]), context())]
