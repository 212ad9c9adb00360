"""Call logs that each push one thing to an extreme. Each takes the number of calls to make, roughly."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from bench.game import game
from bench.lines import Line, Lines, call, recording


def findings(calls: int) -> Lines:
    """It takes a few frames for one to overtake another."""
    return game(max(calls, 4000), passes=2, most_draws=20, waits=False)


def one_list(calls: int) -> Lines:
    yield from _device()
    yield from _submit(1, (call("DrawInstanced", "list") for _ in range(calls)))


def tiny_submissions(calls: int) -> Lines:
    yield from _device()
    for number in range(1, calls // 10):
        yield from _submit(number, [call("DrawInstanced", "list")])


def wide(calls: int) -> Lines:
    """64 threads, in no fixed order, share 16 queues and a buffer."""
    yield {"order": "free"}
    yield from _device()
    yield call("CreateBuffer", name="shared", size=256)
    yield from (call("CreateCommandQueue", name=f"queue{n}", type="direct") for n in range(16))
    for thread in range(64):
        yield from _list(f"list{thread}")
        yield call("CreateFence", name=f"done{thread}")
    for turn in range(calls // 20):
        value, thread = divmod(turn, 64)
        name, queue, fence, own = f"list{thread}", f"queue{thread % 16}", f"done{thread}", f"thread{thread}"
        draws = [call("DrawInstanced", name, reads=["shared"]) for _ in range(12)]
        yield from recording(name, f"{name}_mem", [*_state(name), *draws], own)
        yield call("ExecuteCommandLists", queue, lists=[name], thread=own)
        yield call("Signal", queue, fence=fence, value=value + 1, thread=own)
        yield call("WaitForValue", fence, value=value + 1, thread=own)


def deep_merges(calls: int) -> Lines:
    """Each frame merges Direct3D 11 lists 100 deep."""
    yield call("CreateDeferredContext", name="deferred")
    for number in range(calls // 600 * 100):
        depth = number % 100
        yield call("VSSetShader", "deferred", shader="shader")
        yield call("IASetPrimitiveTopology", "deferred", topology="TRIANGLELIST")
        yield call("Draw", "deferred")
        if depth:
            yield call("ExecuteCommandList", "deferred", list=f"list{number - 1}", restore=False)
            yield call("Release", f"list{number - 1}")
        yield call("FinishCommandList", "deferred", name=f"list{number}", restore=False)
        if depth == 99:
            yield call("ExecuteCommandList", "immediate", list=f"list{number}", restore=False)
            yield call("Present", "immediate")


def replayed_bundle(calls: int) -> Lines:
    yield from _device()
    yield from _list("bundle", "bundle")
    yield from recording("bundle", "bundle_mem", [*_state("bundle"), call("DrawInstanced", "bundle")])
    yield from _submit(1, (call("ExecuteBundle", "list", bundle="bundle") for _ in range(calls)))


def many_resources(calls: int) -> Lines:
    """A texture for every ten calls, each created, filled, read and released."""
    yield from _device()
    yield call("CreateBuffer", name="staging", size=256)
    for number in range(1, calls // 1000 + 1):
        names = [f"texture{number}_{n}" for n in range(100)]
        yield from (call("CreateTexture", name=name, state="COPY_DEST") for name in names)
        yield from _submit(number, chain.from_iterable(map(_fill_and_read, names)))
        yield from (call("Release", name) for name in names)


def unique_markers(calls: int) -> Lines:
    yield from _device()
    for number in range(1, calls // 300 + 1):
        yield from _submit(number, chain.from_iterable(_marked(f"Object {number}.{n}") for n in range(100)))


def ring_buffer(calls: int) -> Lines:
    """Each draw reads a range of its own, and the CPU writes a frame's ranges at once."""
    yield from _device()
    yield call("CreateBuffer", name="ring", size=calls * 32)
    for number in range(1, calls // 100):
        base = number % (calls // 400) * 6400
        yield call("CpuWrite", "ring", offset=base, size=6400)
        parts = [{"resource": "ring", "offset": base + n * 64, "size": 64} for n in range(100)]
        yield from _submit(number, (call("DrawInstanced", "list", reads=[part]) for part in parts))


def fence_events(calls: int) -> Lines:
    """Every registration is made before the first signal, on one event."""
    yield from _device()
    values = range(1, calls // 3)
    yield from (call("SetEventOnCompletion", "done", value=value, event="event") for value in values)
    for value in values:
        yield call("Signal", "gfx", fence="done", value=value)
        if value % 2:
            yield call("WaitForSingleObject", event="event")


def open_lists(calls: int) -> Lines:
    """Up to 10,000 lists are executed open before the first is closed."""
    yield {"platform": "xbox-series"}
    yield from _device()
    for first in range(0, calls // 10, 10_000):
        names = [f"list{n}" for n in range(first, min(first + 10_000, calls // 10))]
        for name in names:
            yield from _list(name)
            yield call("Reset", name, allocator=f"{name}_mem")
            yield call("ExecuteCommandLists", "gfx", lists=[name])
        for name in reversed(names):
            for line in (*_state(name), *(call("DrawInstanced", name) for _ in range(3)), call("Close", name)):
                yield line | {"thread": "worker"}


def thread_per_job(calls: int) -> Lines:
    """Every frame starts four new threads. Each writes a range of one buffer, and submits a list that reads it."""
    yield {"order": "free"}
    yield from _device()
    yield call("CreateBuffer", name="upload", size=calls * 4)
    yield from chain.from_iterable(_list(f"list{n}") for n in range(4))
    for frame in range(1, calls // 64):
        jobs = range(frame * 4, frame * 4 + 4)
        yield from (call("Notify", event=f"start{job}") for job in jobs)
        for job in jobs:
            name, own, part = f"list{job % 4}", f"job{job}", {"offset": job * 16, "size": 16}
            draws = [call("DrawInstanced", name, reads=[{"resource": "upload", **part}]) for _ in range(4)]
            yield call("WaitFor", event=f"start{job}", thread=own)
            yield call("CpuWrite", "upload", **part, thread=own)
            yield from recording(name, f"{name}_mem", [*_state(name), *draws], own)
            yield call("ExecuteCommandLists", "gfx", lists=[name], thread=own)
            yield call("Notify", event="ended", thread=own)
        yield from (call("WaitFor", event="ended") for _ in jobs)
        yield from _finish(frame)


def queue_per_upload(calls: int) -> Lines:
    """Every frame creates a copy queue and a fence for one upload, and releases them."""
    yield from _device()
    yield from _list("copy", "copy")
    yield call("CreateBuffer", name="staging", size=256)
    for number in range(1, calls // 40):
        queue, fence, texture = f"queue{number}", f"fence{number}", f"texture{number}"
        yield call("CreateCommandQueue", name=queue, type="copy")
        yield from (call("CreateFence", name=fence), call("CreateTexture", name=texture), call("CpuWrite", "staging"))
        yield from recording("copy", "copy_mem", [call("CopyResource", "copy", dst=texture, src="staging")])
        yield from (call("ExecuteCommandLists", queue, lists=["copy"]), call("Signal", queue, fence=fence, value=1))
        yield from (call("WaitForValue", fence, value=1), call("Release", queue), call("Release", fence))
        yield from _submit(number, (call("DrawInstanced", "list", reads=[texture]) for _ in range(18)))


SHAPES: dict[str, Callable[[int], Lines]] = {
    "game": game,
    "chatty": partial(game, passes=1, most_draws=2),
    "findings": findings,
    "one-list": one_list,
    "tiny-submissions": tiny_submissions,
    "wide": wide,
    "deep-merges": deep_merges,
    "replayed-bundle": replayed_bundle,
    "many-resources": many_resources,
    "unique-markers": unique_markers,
    "ring-buffer": ring_buffer,
    "fence-events": fence_events,
    "open-lists": open_lists,
    "thread-per-job": thread_per_job,
    "queue-per-upload": queue_per_upload,
}


def _device() -> Lines:
    yield call("CreateCommandQueue", name="gfx", type="direct")
    yield call("CreateFence", name="done")
    yield call("CreatePipelineState", name="pipeline")
    yield from _list("list")


def _list(name: str, kind: str = "direct") -> Lines:
    yield call("CreateCommandAllocator", name=f"{name}_mem", type=kind)
    yield call("CreateCommandList1", name=name, type=kind)


def _state(name: str) -> Lines:
    yield call("SetPipelineState", name, pipeline="pipeline")
    yield call("IASetPrimitiveTopology", name, topology="TRIANGLELIST")


def _submit(number: int, commands: Iterable[Line]) -> Lines:
    """One frame of one list."""
    yield from recording("list", "list_mem", chain(_state("list"), commands))
    yield call("ExecuteCommandLists", "gfx", lists=["list"])
    yield from _finish(number)


def _finish(number: int) -> Lines:
    yield call("Present", "gfx")
    yield call("Signal", "gfx", fence="done", value=number)
    yield call("WaitForValue", "done", value=number)


def _fill_and_read(texture: str) -> Lines:
    yield call("CopyResource", "list", dst=texture, src="staging")
    yield call("ResourceBarrier", "list", resource=texture, before="COPY_DEST", after="PIXEL_SHADER_RESOURCE")
    yield from (call("DrawInstanced", "list", reads=[texture]) for _ in range(6))


def _marked(text: str) -> Lines:
    yield call("BeginEvent", "list", text=text)
    yield call("DrawInstanced", "list")
    yield call("EndEvent", "list")
