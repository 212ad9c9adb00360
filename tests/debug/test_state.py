import pytest

from queuescope.capture.enums import Change
from queuescope.capture.state import Provenance
from queuescope.debug.session import Session
from queuescope.debug.state import fences
from queuescope.debug.state.fences import fences_at
from queuescope.debug.state.lanes import liveliest_queues, liveliest_threads, queues_at, threads_at
from queuescope.debug.state.objects import executions, executions_near, history, recordings_of, resource_states
from queuescope.debug.state.pipeline import pipeline_at
from queuescope.debug.state.queries import open_queries
from queuescope.debug.timing import critical_path, usage
from support.frame_loop import frame_loop
from support.logs import call, run
from support.stories import cpu, gpu, lane, lost_state, obj, opened, owner_deadlock, queue, upload_frame


@pytest.fixture(scope="module")
def capture():
    return upload_frame()


def at(capture, event):
    session = Session(capture)
    session.select(event)
    return capture, session.moment


def activities(capture, moment):
    lanes = [*threads_at(capture, moment), *queues_at(capture, moment)]
    return {capture.lanes[each.lane].name: each.activity for each in lanes}


def slots(capture, event):
    return {slot.name: slot for slot in pipeline_at(capture, event).slots}


def test_during_the_upload_the_direct_queue_is_held_with_work_behind(capture):
    now = at(capture, gpu(capture, "tiles"))
    assert activities(*now).items() >= {"main": "blocked", "gfx": "held", "dma": "running"}.items()
    gfx, dma = queues_at(*now)
    assert (gfx.queued_count, dma.event) == (3, gpu(capture, "tiles"))
    upload, done = fences_at(*now)
    assert (upload.value, upload.waiters, done.pending_count) == (0, gfx.holds, 1)


def test_a_signal_takes_effect_at_its_own_step(capture):
    now = at(capture, gpu(capture, "uploaded"))
    upload = fences_at(*now)[0]
    assert (upload.value, upload.event, upload.waiters) == (7, gpu(capture, "uploaded"), ())
    assert not queues_at(*now)[0].holds


def test_at_the_end_all_is_quiet_unless_it_hangs(capture):
    assert set(activities(capture, Session(capture).moment).values()) == {"finished", "idle"}
    hung = owner_deadlock()
    assert activities(hung, Session(hung).moment) == {"main": "blocked", "gfx": "held"}


def test_each_value_says_where_it_came_from(capture):
    assert slots(capture, gpu(capture, "hill"))["pipeline"].after.origin == Provenance.INITIAL
    assert slots(capture, gpu(capture, "bush"))["viewports"].after.origin == Provenance.INHERITED
    after_bundle = slots(capture, gpu(capture, "sky"))
    assert (after_bundle["topology"].after.origin, after_bundle["topology"].changed) == (Provenance.LEAKED, True)
    assert not after_bundle["viewports"].changed
    assert slots(capture, cpu(capture, "sky")) == after_bundle
    assert pipeline_at(capture, gpu(capture, "uploaded")) is None


def test_execute_command_list_shows_what_it_cleared():
    capture = lost_state()
    shader = slots(capture, gpu(capture, "execute"))["vs"]
    assert pipeline_at(capture, gpu(capture, "execute")).side_by_side
    assert (shader.before.binding.objects, shader.after.origin) == ((obj(capture, "basic"),), Provenance.CLEARED)
    assert slots(capture, gpu(capture, "after"))["vs"].missing
    assert not slots(capture, gpu(capture, "before"))["vs"].missing


def test_a_query_is_open_from_its_begin_to_its_end():
    capture = lost_state()
    assert any(capture.node_of(event) >= 0 for event in open_queries(*at(capture, gpu(capture, "hair"))))
    assert not open_queries(*at(capture, cpu(capture, "hair")))
    assert not open_queries(capture, Session(capture).moment)


def test_a_resource_is_promoted_decays_and_is_transitioned(capture):
    def state(name, event):
        (found,) = resource_states(capture, obj(capture, name), at(capture, event)[1])
        return found.text, found.change

    assert state("terrain", cpu(capture, "hill")) == ("COMMON", None)
    assert state("terrain", gpu(capture, "tiles")) == ("COPY_DEST", Change.PROMOTION)
    assert state("terrain", gpu(capture, "uploaded")) == ("COMMON", Change.DECAY)
    assert state("back", gpu(capture, "sky")) == ("RENDER_TARGET", Change.BARRIER)


def test_a_decay_comes_after_the_use_in_a_resources_history(capture):
    calls = [capture.form_of(event).call for event in history(capture, obj(capture, "terrain")).events]
    assert calls == ["CreateTexture", "CopyResource", "ExecuteCommandLists", "DrawInstanced", "ExecuteCommandLists"]


def test_a_list_has_its_resets_closes_and_executions():
    capture = run(*frame_loop(frames=2))
    calls = [capture.form_of(event).call for event in history(capture, obj(capture, "scene")).events]
    assert calls == ["CreateCommandList1", *["Reset", "Close", "ExecuteCommandLists"] * 2]
    assert len(recordings_of(capture, obj(capture, "scene"))) == 2
    assert [len(executions(capture, row)) for row in recordings_of(capture, obj(capture, "memory"))] == [1, 1]


def test_a_frame_is_split_into_busy_held_and_idle(capture):
    end = int(capture.frames.end[0])
    gfx, dma = usage(capture, 0, end)
    assert gfx.held > 2_000_000 > gfx.busy > 0
    assert (dma.held, dma.busy >= 500_000, dma.busy + dma.idle) == (0, True, end)
    start = capture.span_of(gpu(capture, "tiles"))[0]
    assert [(each.busy, each.held) for each in usage(capture, start + 10, start + 110)] == [(0, 100), (100, 0)]


def test_the_critical_path_runs_through_the_late_upload(capture):
    path = critical_path(capture, 0)
    assert [each.lane for each in path][-3:] == [lane(capture, name) for name in ("loader", "dma", "gfx")]
    assert sum(each.end - each.start for each in path) == capture.frames.end[0]


def test_a_resource_of_a_list_that_failed_while_executing_is_indeterminate():
    capture = run(
        queue(),
        call("CreateTexture", name="back", state="RENDER_TARGET"),
        *opened("ui"),
        call("ClearRenderTargetView", "ui", target="back"),
        call("ExecuteCommandLists", "gfx", lists=["ui"]),
        call("ClearRenderTargetView", "ui", target="back", fail="out-of-memory"),
        call("Close", "ui"),
        platform="xbox-series",
    )
    states = resource_states(capture, obj(capture, "back"), Session(capture).moment)
    assert [state.text for state in states] == ["indeterminate"]


def test_of_many_threads_the_blocked_and_running_are_kept():
    calls = [call("CreateFence", name="never"), *(call("CreateFence", name=f"f{n}", thread=f"t{n}") for n in range(40))]
    capture = run(*calls, call("WaitForValue", "never", value=1, thread="t37"))
    moment = Session(capture).moment
    first, *rest = threads_at(capture, moment, liveliest_threads(capture, moment, 5))
    assert (capture.lanes[first.lane].name, first.activity) == ("t37", "blocked")
    assert [each.activity for each in rest] == ["finished"] * 4


def test_a_bundle_replayed_thousands_of_times_is_followed_throughout():
    capture = run(
        call("CreateCommandQueue", name="gfx", type="direct"),
        *(call("CreateCommandAllocator", name=f"{kind}_mem", type=kind) for kind in ("direct", "bundle")),
        *(call("CreateCommandList", name=kind, type=kind, allocator=f"{kind}_mem") for kind in ("direct", "bundle")),
        call("DrawInstanced", "bundle"),
        call("Close", "bundle"),
        *[call("ExecuteBundle", "direct", bundle="bundle")] * 2500,
        call("Close", "direct"),
        call("ExecuteCommandLists", "gfx", lists=["direct"]),
    )
    recording = int(capture.nodes.recording[2])
    for node in executions(capture, recording)[[0, 700, 1800, -1]].tolist():
        now = at(capture, capture.node_event(node + 1))
        assert queues_at(*now)[0].event == capture.node_event(node + 1)
        near = executions_near(capture, recording, now[1])
        assert node in near
        assert len(near) < 2500


def test_of_many_queues_those_in_use_are_kept():
    def upload(n):
        queue = f"q{n}"
        yield from (call("CreateCommandQueue", name=queue, type="copy"), call("CreateFence", name=f"f{n}"))
        yield from (call("Signal", queue, fence=f"f{n}", value=1), call("WaitForValue", f"f{n}", value=1))
        yield from [call("Wait", queue, fence=f"f{n}", value=2)] * (n == 37)

    capture = run(*(line for n in range(60) for line in upload(n)))
    moment = Session(capture).moment
    kept = queues_at(capture, moment, liveliest_queues(capture, moment.time, moment.time, 3))
    assert {capture.lanes[each.lane].name: each.activity for each in kept} == {
        "q37": "held",
        "q58": "idle",
        "q59": "idle",
    }


def test_of_very_many_fences_those_in_use_are_found(monkeypatch):
    lines = [call("CreateCommandQueue", name="q", type="copy")]
    for n in range(60):
        lines += [call("CreateFence", name=f"u{n}"), call("Signal", "q", fence=f"u{n}", value=1)]
        lines += [call("WaitForValue", f"u{n}", value=1)] * (n % 3 == 0)
    capture = run(*lines)
    moments = [at(capture, event)[1] for event in capture.steps.event[::7].tolist()]
    among_all = [fences_at(capture, moment, 4) for moment in moments]
    monkeypatch.setattr(fences, "_NEARBY", 6)
    assert [fences_at(capture, moment, 4) for moment in moments] == among_all


def test_of_very_many_slots_only_some_are_read():
    lines = [
        call("CreateCommandQueue", name="q", type="direct"),
        call("CreateCommandAllocator", name="memory", type="direct"),
        call("CreateCommandList", name="l", type="direct", allocator="memory"),
    ]
    for n in range(40):
        lines += [call("SetThing", "l", binds=[{"slot": f"slot {n:02}", "text": "x"}]), call("Dispatch", "l")]
    capture = run(*lines, call("Close", "l"), call("ExecuteCommandLists", "q", lists=["l"]))
    thirtieth = 2 + 2 * 30
    whole, part = pipeline_at(capture, thirtieth), pipeline_at(capture, thirtieth, 8)
    assert [slot.name for slot in whole.slots[1:]] == [f"slot {n:02}" for n in range(30)]
    assert (part.slots, part.unread, whole.unread) == (whole.slots[:9], 22, 0)
