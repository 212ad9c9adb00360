"""The reduction loses nothing: it finds exactly what trying every interleaving finds."""

import pytest

from support.logs import call, read
from support.schedules import brute_force, reduced, threaded_program, verdicts

SHAPES = [(3, 2), (2, 3), (3, 3), (2, 1, 1)]


@pytest.mark.parametrize("seed", range(24))
def test_random_programs(seed):
    calls, fixed = threaded_program(seed, SHAPES[seed % len(SHAPES)])
    (wanted, interleavings), (found, schedules) = brute_force(calls, fixed), reduced(calls)
    assert found == wanted
    assert schedules <= interleavings


SCENE = [
    *(call("CreateCommandQueue", name=name, type="direct") for name in ("q0", "q1")),
    call("CreateFence", name="f"),
    call("CreatePipelineState", name="p"),
    call("CreateBuffer", name="b", size=64, flags="ALLOW_INDIRECT_BUFFER"),
    call("CreateCommandAllocator", name="mem", type="direct"),
    call("CreateCommandList", name="list", type="direct", allocator="mem", initial_state="p"),
]
CLOSE, SUBMIT = call("Close", "list"), call("ExecuteCommandLists", "q0", lists=["list"])
NOTIFY, WAIT = call("Notify", event="e"), call("WaitFor", event="e")
INDIRECT = call("ExecuteIndirectBundleX", "list", buffer="b", offset=0, max_size=16)

# Each breaks the condition of one shortcut, and hides a verdict from the order that it is written in.
SHORTCUTS = {
    "a command in a batch": ([], [call("Dispatch", "list"), call("Dispatch", "list")], [CLOSE]),
    "the wrong notification": ([], [CLOSE, NOTIFY], [NOTIFY], [WAIT, call("Reset", "mem")]),
    "the wrong waiter": ([], [WAIT], [WAIT, call("Reset", "mem")], [NOTIFY]),
    "a fence that goes back": (
        [call("Signal", "f", value=1)],
        [call("WaitForValue", "f", value=1)],
        [call("Signal", "f", value=0)],
    ),
    "a signal from elsewhere": (
        [CLOSE, SUBMIT, call("Signal", "q0", fence="f", value=1)],
        [call("WaitForValue", "f", value=1), call("Reset", "mem")],
        [call("Signal", "q1", fence="f", value=1)],
    ),
    "packets read before they are written": (
        [INDIRECT, CLOSE, call("Wait", "q0", fence="f", value=1)],
        [SUBMIT, call("WriteBundle", "b", offset=0, packets=[call("NopX", dwords=4)])],
        [call("Signal", "f", value=1)],
    ),
    "an unlock by another thread": (
        [],
        [call("Unlock", mutex="m")],
        [call("Lock", mutex="m")],
        [call("Lock", mutex="m")],
    ),
}


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_is_given_up_where_it_would_hide_something(name):
    scene, *threads = SHORTCUTS[name]
    names = ["main", "a", "b"][: len(threads)]
    starts = [
        line for each in names[1:] for line in (call("Notify", event=each), call("WaitFor", event=each, thread=each))
    ]
    body = [line | {"thread": thread} for thread, own in zip(names, threads, strict=True) for line in own]
    calls = read(*SCENE, *scene, *starts, *body, order="free", platform="xbox-series", ended="hung")
    wanted, _ = brute_force(calls, len(calls) - len(body))
    assert reduced(calls)[0] == wanted
    assert wanted > verdicts(calls) or name == "an unlock by another thread"


@pytest.mark.parametrize("seed", range(10))
def test_a_thread_is_offered_once_it_is_started(seed):
    calls, fixed = threaded_program(seed, (2, 1, 3), late=True)
    assert reduced(calls)[0] == brute_force(calls, fixed)[0]
