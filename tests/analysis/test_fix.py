from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest

from queuescope.analysis.fix import find_repair, fix_all
from queuescope.analysis.fix.case import Case
from queuescope.analysis.fix.strategies.open_lists import use_another_allocator
from queuescope.calls.vocabulary import SetMarker
from queuescope.export.calls import write_calls
from queuescope.export.events import executed
from queuescope.loading import load, simulate_like
from queuescope.scenario import scenario
from support.data import CASES
from support.frame_loop import frame_loop
from support.logs import call, run
from support.prelude import DRAW, TRIANGLES, XBOX, a, a_memory, begin, do, execute, flush, gfx, on, play, record, submit
from support.small_game import small_game

UNREPAIRED = {
    *("failure-after-execute", "failure-before-execute", "nested", "sets-render-targets", "submitted-directly"),
    *("clear-packet", "compute-on-xbox-one", "nested-packet", "draw-on-compute-list", "reset-open-list"),
    *("xbox-call-on-pc", "barrier-to-same-state"),
}


@pytest.fixture
def trials():
    with patch("queuescope.analysis.fix.search.simulate_like", wraps=simulate_like) as spy:
        yield spy


def code(repair):
    return [line.split("  //")[0] for step in repair.steps for line in step.code]


def only_repair(capture):
    fixed = fix_all(capture)
    assert not fixed.capture.errors
    (repair,) = fixed.repairs
    return repair, len(fixed.capture.calls) - len(capture.calls)


def without(calls, **like):
    return [each for each in calls if not like.items() <= each.items()]


def work(capture):
    return Counter(capture.calls.forms[form].call for form in capture.nodes.form[executed(capture)].tolist())


@pytest.mark.parametrize(
    ("name", "place", "first_line"),
    [
        ("abandoned-recording", "Add before line 20 (mem.Reset)", "cmd->Close();"),
        ("buffer-regrown-early", "Move line 41 to just after line 43 (frames.WaitForValue)", "verts0->Release();"),
        ("first-handoff-zero", "Write in place of line 21 (producer.Signal)", "producer->Signal(turn, 1);"),
        ("present-outside-lock", "Add before line 18 (immediate.Present), on thread main", "context.lock();"),
        ("queue-waits-on-itself", "Move line 26 to just after line 29 (gfx.Signal)", "gfx->Wait(layer_done, 2);"),
        (
            "state-cache-after-execute",
            "Write in place of line 17 (immediate.ExecuteCommandList)",
            "immediate->ExecuteCommandList(sky, TRUE);",
        ),
    ],
)
def test_a_reported_bug_gets_the_call_to_write_and_where(name, place, first_line):
    repair, repaired = find_repair(load(CASES / "reports" / f"{name}-bug.jsonl"), 0)
    assert (repair.steps[0].text, repair.steps[0].code[0]) == (place, first_line)
    assert not [each for each in repaired.findings if each.severity != "hint"]


def test_every_repaired_case_reads_back_clean_with_all_its_calls_and_work(tmp_path):
    left = set()
    for path in sorted(CASES.glob("*/*.jsonl")):
        if not (capture := load(path)).errors:
            continue
        with (tmp_path / "fixed.jsonl").open("wb") as stream:
            write_calls(fix_all(capture).capture.calls, stream)
        fixed = load(tmp_path / "fixed.jsonl")
        made = [Counter(each.calls.form(row).call for row in range(len(each.calls))) for each in (capture, fixed)]
        assert made[0] <= made[1] and work(capture) <= work(fixed), path.name
        assert fixed.calls.settings == capture.calls.settings
        left |= {path.stem} if fixed.errors else set()
    assert left == UNREPAIRED


def test_whichever_finding_is_asked_about_the_one_missing_wait_is_restored():
    capture = run(*small_game(12, skip_wait_in=8))
    assert len(capture.errors) > 2
    for index in range(len(capture.errors)):
        repair, repaired = find_repair(capture, index)
        assert code(repair) == ["done->SetEventOnCompletion(6, nullptr);"]
        assert (repaired.errors, repair.also_repairs) == ((), len(capture.errors) - 1)


def test_a_mistake_of_every_frame_is_repaired_in_every_frame_and_told_once():
    repair, added = only_repair(run(*frame_loop(waits=False, frames=9)))
    assert added == 8
    assert repair.steps[-1].text == "Add before line 22 (renderer.cpp:41: memory.Reset), and likewise at 6 later places"
    assert repair.cost.blocked > 0


def test_a_program_with_no_fence_is_given_one():
    repair, _ = only_repair(run(*without(frame_loop(waits=False), call="Signal")))
    assert code(repair)[1:] == ["gfx->Signal(gfx_fence, 1);", "gfx_fence->SetEventOnCompletion(1, nullptr);"]


def test_a_wait_that_is_always_one_short_is_raised():
    calls = [each | {"value": each["value"] - 1} if each["call"] == "Wait" else each for each in small_game(6)]
    repair, added = only_repair(run(*calls))
    assert (repair.title, added) == ("Wait for a higher value", 0)


def test_a_race_between_queues_holds_the_queue_and_not_the_thread():
    repair, _ = only_repair(run(*without(small_game(6), call="Wait", value=4)))
    assert code(repair) == ["gfx->Wait(uploaded, 4);"]


@pytest.mark.parametrize(
    ("missing", "added"),
    [
        ({"call": "Signal", "on": "upload"}, 9),
        ({"call": "Close", "on": "stream"}, 9),
        ({"call": "ResourceBarrier", "after": "RENDER_TARGET"}, 9),
    ],
)
def test_a_call_that_every_frame_lacks_is_put_back(missing, added):
    capture = run(*without(small_game(9), **missing))
    fixed = fix_all(capture).capture
    assert (capture.errors != (), fixed.errors, len(fixed.calls) - len(capture.calls)) == (True, (), added)


def test_a_deadlock_of_every_frame_is_repaired_though_only_the_first_is_reached():
    calls = frame_loop(frames=9)
    for row in [row for row, each in enumerate(calls) if each["call"] == "Signal"]:
        calls[row : row + 2] = calls[row + 1], calls[row]
    repair, added = only_repair(run(*calls))
    assert (repair.finding.rule, repair.title, added) == ("deadlock", "Wait only after the signal", 0)


def test_one_missing_close_on_xbox_is_not_blamed_on_the_next_frame():
    calls = frame_loop(frames=4)
    del calls[[row for row, each in enumerate(calls) if each["call"] == "Close"][1]]
    repair, _ = only_repair(run(*calls, platform="xbox-series"))
    assert code(repair) == ["scene->Close();"]


def test_locks_taken_in_opposite_orders_are_put_in_one():
    def locking(thread, *steps):
        return [call(method, mutex=mutex, thread=thread) for method, mutex in steps]

    capture = run(
        call("Work", ns=5, thread="bystander"),
        *locking("left", ("Lock", "a")),
        *locking("right", ("Lock", "b")),
        *locking("left", ("Lock", "b"), ("Unlock", "b"), ("Unlock", "a")),
        *locking("right", ("Lock", "a"), ("Unlock", "a"), ("Unlock", "b")),
    )
    assert only_repair(capture)[0].title == "Take the locks in the same order on every thread"


def test_a_thread_that_is_never_woken_is_notified():
    calls = call("Work", ns=5), call("WaitFor", event="go", thread="worker"), call("Work", ns=5, thread="worker")
    assert code(only_repair(run(*calls))[0]) == ["ReleaseSemaphore(go, 1, nullptr);"]


def test_a_repair_that_would_lose_work_is_not_offered():
    # Closing the list makes its Reset succeed, which throws away a draw that ran.
    capture = load(CASES / "lists" / "reset-open-list.jsonl")
    assert find_repair(capture, 0) is None


def test_a_correct_program_is_left_alone():
    capture = run(*small_game(4))
    fixed = fix_all(capture)
    assert fixed.repairs == ()
    assert np.array_equal(fixed.capture.calls.rows.form, capture.calls.rows.form)


def test_a_repair_in_two_stages_does_not_point_at_the_line_that_it_has_moved():
    repair, _ = only_repair(load(CASES / "resources" / "released-before-submit.jsonl"))
    assert repair.steps[0].text == "Move line 9 to just after line 10 (dma.ExecuteCommandLists)"
    assert repair.steps[-1].text == "Add before the moved upload.Release"


def test_work_that_ran_twice_only_because_a_reset_failed_need_run_just_once():
    calls = without(without(frame_loop(frames=3), call="WaitForValue"), call="Reset", on="memory")
    del calls[next(row for row, each in enumerate(calls) if each["call"] == "Close")]
    capture = run(*calls, platform="xbox-series")
    fixed = fix_all(capture).capture
    assert (capture.meta.summary.draws_executed, fixed.meta.summary.draws_executed, fixed.errors) == (5, 3, ())


def test_many_findings_of_one_rule_are_repaired_together():
    calls = frame_loop(frames=12)
    names = iter("abcdefghijkl")
    for each in [each for each in calls if each["call"] == "DrawInstanced"]:
        each["reads"] = [name := next(names)]
        calls.insert(0, call("CreateTexture", name=name, state="COPY_DEST"))
    capture = run(*calls)
    repair, added = only_repair(capture)
    assert (len(capture.errors), repair.also_repairs, added) == (12, 11, 12)


def test_a_scenario_is_not_told_to_unlock_what_its_with_blocks_would():
    @scenario("pc")
    def main(device):
        def job(outer, inner):
            with outer:
                device.Work(1000)
                with inner:
                    device.Work(1000)

        a, b = device.CreateMutex("a"), device.CreateMutex("b")
        for thread in [device.CreateThread("left", job, a, b), device.CreateThread("right", job, b, a)]:
            thread.join()

    repair, _ = only_repair(main.run())
    assert code(repair) in (["a.lock();"], ["b.lock();"])


@pytest.mark.parametrize("settings", [{}, XBOX], ids=["pc", "xbox"])
def test_a_close_that_every_frame_forgets_is_added_to_each_at_the_first_try(settings, trials):
    again = [a_memory.Reset(), a.Reset(allocator="a memory", initial_state="plain"), on("a", DRAW)]
    capture = play(begin("a", DRAW), [[submit("a"), flush(frame), again] for frame in range(1, 21)], **settings)
    fixed = fix_all(capture)
    assert not fixed.capture.errors
    assert fixed.capture.meta.summary.draws_executed == 20
    assert len(fixed.capture.calls) - len(capture.calls) == 20
    assert trials.call_count < 10


def test_a_signal_that_is_never_made_goes_on_the_queue_whose_work_is_needed():
    upload = execute("a", do.CopyResource(dst="buffer", src="staging"), to="dma")
    unrelated = execute("b", do.CopyResource(dst="texture", src="shared"), to="compute")
    use = execute("c", TRIANGLES, do.DrawInstanced(reads=["buffer"]))
    repair, added = only_repair(play(upload, unrelated, gfx.Wait(fence="other", value=1), use, flush()))
    assert (code(repair), added) == (["dma->Signal(other, 1);"], 1)


def test_lists_that_get_allocators_of_their_own_reset_each_once():
    def frame(number):
        made = [do.CreateCommandList(name=f"{name}{number}", type="direct", allocator="a memory") for name in "xy"]
        closed = [on(f"{name}{number}", do.Close()) for name in "xy"]
        return [made, closed, submit(f"x{number}", f"y{number}"), flush(number), a_memory.Reset()]

    capture = play(record("a"), [frame(number) for number in range(1, 21)])
    (proposal,) = use_another_allocator(Case(capture, range(len(capture.findings))))
    assert len(proposal.patch.apply().calls) - len(capture.calls) == 2 * 20


def barriers_to_the_same_state(count):
    """Each is an error of its own, with no repair."""
    same = {"resource": "texture", "before": "COMMON", "after": "COMMON"}
    return [record(f"list {n}", do.ResourceBarrier(**same, at=f"a.cpp:{n}")) for n in range(count)]


def test_a_rule_is_given_up_after_many_findings_without_a_repair(monkeypatch):
    capture = play(barriers_to_the_same_state(30))
    assert (len(capture.errors), fix_all(capture).untried) == (30, frozenset())
    monkeypatch.setattr("queuescope.analysis.fix._CALLS_IN_VAIN", 0)
    fixed = fix_all(capture)
    assert [fixed.capture.findings[index].at for index in sorted(fixed.untried)] == [
        f"a.cpp:{n}" for n in range(10, 30)
    ]


def test_one_finding_without_a_repair_does_not_make_the_others_go_singly():
    def wrong(n):
        barrier = do.ResourceBarrier(resource=f"t{n}", before="COPY_DEST", after="COPY_DEST", at=f"a.cpp:{n}")
        return [do.CreateTexture(name=f"t{n}", state="COPY_DEST" if n == 70 else "COPY_SOURCE"), barrier]

    fixed = fix_all(play([[wrong(n)[0], execute(f"list {n}", wrong(n)[1])] for n in range(200)]))
    assert [each.at for each in fixed.capture.errors] == ["a.cpp:70"]
    assert len(fixed.repairs) < 40


@pytest.mark.parametrize("closed_at_last", [False, True])
@pytest.mark.parametrize("frames", [2, 5])
@pytest.mark.parametrize("platform", ["pc", "xbox-series"])
def test_a_list_that_is_refilled_but_never_closed_runs_each_frames_commands_once(platform, frames, closed_at_last):
    lines = [
        call("CreateFence", name="f"),
        call("CreateCommandQueue", name="q", type="direct"),
        call("CreateCommandAllocator", name="memory", type="direct"),
        call("CreateCommandList", name="l", type="direct", allocator="memory"),
    ]
    for frame in range(frames):
        lines += [call("SetMarker", "l", text=f"frame {frame}"), call("ExecuteCommandLists", "q", lists=["l"])]
        lines += [call("Signal", "q", fence="f", value=frame + 1), call("WaitForValue", "f", value=frame + 1)]
    fixed = fix_all(run(*lines, *[call("Close", "l")] * closed_at_last, platform=platform)).capture
    markers = fixed.nodes.call[fixed.calls.forms.are(SetMarker)[fixed.nodes.form]]
    assert len(markers) == len(set(markers.tolist())) == frames
    assert not fixed.errors


@pytest.mark.parametrize("at", [None, "worker.cpp:12"])
@pytest.mark.parametrize("mistake", ["value", "unlock"])
def test_many_deadlocks_of_one_kind_are_repaired_together(mistake, at, trials):
    lines = [call("CreateCommandQueue", name="q", type="copy")]
    for n in range(40):
        own = {"thread": f"t{n}", "at": at}
        if mistake == "value":
            lines += [call("CreateFence", name=f"f{n}", **own), call("Signal", "q", fence=f"f{n}", value=1, **own)]
            lines.append(call("WaitForValue", f"f{n}", value=2, **own))
        else:
            lines.insert(1, call("Lock", mutex=f"m{n}"))
            lines += [call("Lock", mutex=f"m{n}", **own), call("Unlock", mutex=f"m{n}", **own)]
    fixed = fix_all(run(*lines, order="free", ended="hung"))
    assert (len(fixed.repairs), fixed.capture.errors) == (1, ())
    assert trials.call_count < 10


def test_a_missing_signal_may_go_on_a_queue_that_was_given_work_long_before():
    busy = [gfx.ExecuteCommandLists(lists=[])] * 1100
    capture = play(execute("b", to="compute"), busy, gfx.Wait(fence="other", value=1), flush(1))
    assert code(only_repair(capture)[0]) == ["compute->Signal(other, 1);"]


def test_progress_moves_within_a_trial(trials):
    reports = []
    find_repair(
        play(execute("a", DRAW), a_memory.Reset()), 0, progress=lambda _, done, total: reports.append(done / total)
    )
    assert len(set(reports)) > 2 * trials.call_count
    assert 0 == min(reports) < max(reports) <= 1


def test_the_last_call_of_another_thread():
    threads = "aabbbacca"
    capture = run(*(call("Work", ns=1, thread=name) for name in threads), call("WaitFor", event="e"), ended="hung")
    case = Case(capture, [0])
    for thread, name in enumerate(capture.calls.threads):
        for at in range(len(threads)):
            assert case.last_elsewhere(at, thread) == len(threads[:at].rstrip(name * (len(name) == 1))) - 1
