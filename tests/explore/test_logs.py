import json

import pytest

from queuescope.analysis.explore import Budget, explore
from queuescope.export.calls import write_calls
from queuescope.loading import load
from support.cli import queuescope
from support.data import CASES
from support.invariants import assert_consistent
from support.logs import call, read, write_log
from support.programs import correct_program

FREE_CASES = [path for path in sorted(CASES.rglob("*.jsonl")) if b'"free"' in path.read_bytes()]
INVERTED = CASES / "explore" / "lock-order-inverted.jsonl"
QUEUE = call("CreateCommandQueue", name="gfx", type="direct")


def on(thread, *lines):
    return [line | {"thread": thread} for line in lines]


def new_list(name):
    memory = call("CreateCommandAllocator", name=f"{name}_mem", type="direct")
    return [memory, call("CreateCommandList", name=name, type="direct", allocator=f"{name}_mem")]


def locked(*lines, mutex="m"):
    return [call("Lock", mutex=mutex), *lines, call("Unlock", mutex=mutex)]


def rules(result):
    return {each.finding.rule for each in result.errors}


def busy_log(path):
    """Its bug is at the start, where a depth-first search comes last, and is followed by a great many schedules."""
    main = locked(call("ExecuteCommandLists", "gfx", lists=["ui"]), mutex="ui") + locked() * 8
    worker = [call("WaitFor", event="go"), *locked(call("Close", "ui"), mutex="ui"), *locked() * 8]
    lines = [QUEUE, *new_list("ui"), call("Notify", event="go"), *on("worker", *worker), *main]
    return write_log(path, *lines, order="free")


def test_findings_of_one_reordering_share_a_witness(tmp_path):
    names = ["sky", "sea", "sand"]
    worker = on("worker", call("WaitFor", event="go"), *locked(*(call("Close", name) for name in names)))
    main = locked(*(call("ExecuteCommandLists", "gfx", lists=[name], at=f"{name}.cpp:1") for name in names))
    lines = [QUEUE, *(line for name in names for line in new_list(name)), call("Notify", event="go"), *worker, *main]
    errors = explore(write_log(tmp_path / "log.jsonl", *lines, order="free")).errors
    assert len({each.index for each in errors}) == 3
    assert len({id(each.witness) for each in errors}) == 1


@pytest.mark.parametrize("path", FREE_CASES, ids=lambda path: path.stem)
def test_every_free_case_is_covered_and_keeps_its_own_findings(path):
    result = explore(path)
    assert result.complete
    assert set(result.given.findings) <= {each.finding for each in result.findings}


@pytest.mark.parametrize("seed", range(8))
def test_a_correct_program_is_correct_in_every_schedule(seed):
    settings, calls = correct_program(seed)
    result = explore(read(*calls, **settings | {"order": "free"}))
    assert (result.complete, rules(result)) == (True, set())


@pytest.mark.parametrize("own_events", [True, False])
def test_independent_recording_is_one_schedule(own_events):
    names = [f"w{number}" for number in range(4)]
    go, done = ({name: f"{event} {name}" if own_events else event for name in names} for event in ("go", "done"))
    lines = [QUEUE, *(call("Notify", event=go[name]) for name in names)]
    for name in names:
        commands = [call("SetMarker", name, text=str(number)) for number in range(1000)]
        lines += on(name, call("WaitFor", event=go[name]), *new_list(name), *commands, call("Close", name))
        lines += on(name, call("Notify", event=done[name]))
    lines += [*(call("WaitFor", event=done[name]) for name in names), call("ExecuteCommandLists", "gfx", lists=names)]
    result = explore(read(*lines, order="free"))
    assert (result.schedules, result.complete, result.findings) == (1, True, ())


def test_each_order_of_a_mutex_is_run_once():
    lines = [line for name in "abcd" for line in on(name, *locked(call("Work", ns=5)))]
    assert explore(read(*lines, order="free")).schedules == 24


def test_a_recorded_order_has_one_schedule():
    lines = [json.loads(line) for line in INVERTED.read_text(encoding="utf-8").splitlines()[1:]]
    result = explore(read(*lines))
    assert (result.schedules, result.complete, result.findings) == (1, True, ())
    assert "recorded order" in result.notes[0]


def test_a_finding_comes_with_a_schedule_that_shows_it_again(tmp_path):
    (found,) = explore(INVERTED).findings
    witness, capture = found.witness, found.witness.capture
    assert witness.reordering == (
        "Lock(pool) on thread worker (line 29) comes before Lock(pool) on thread main (line 24)"
    )
    assert capture.calls.rows.line[[witness.early, witness.overtaken]].tolist() == [29, 24]
    assert capture.cpu.start[witness.early] < capture.cpu.start[witness.overtaken]
    assert [mark.event for mark in capture.bookmarks] == [witness.early, witness.overtaken]
    assert_consistent(capture)
    with (tmp_path / "again.jsonl").open("wb") as stream:
        write_calls(capture.calls, stream)
    assert [each.rule for each in load(tmp_path / "again.jsonl").errors] == ["deadlock"]


def test_a_race_is_one_finding_whichever_call_comes_first():
    lines = [
        *new_list("ui"),
        *on("a", call("SetMarker", "ui", at="a.cpp:1")),
        *on("b", call("SetMarker", "ui", at="b.cpp:2")),
    ]
    result = explore(read(*lines, order="free"))
    assert (result.schedules, [each.finding.rule for each in result.findings]) == (2, ["concurrent-access"])


def test_the_owner_of_a_list_is_who_closes_it_in_that_schedule():
    main = [call("ExecuteCommandLists", "gfx", lists=["ui"]), call("Notify", event="go")]
    main += [call("Signal", "gfx", fence="f", value=1), *locked(call("Close", "ui"))]
    worker = on("worker", call("WaitFor", event="go"), *locked(call("Close", "ui")))
    lines = [QUEUE, call("CreateFence", name="f"), *new_list("ui"), *main[:2], *worker, *main[2:]]
    result = explore(read(*lines, order="free", platform="xbox-series"))
    assert "async-owner-uses-queue" not in {each.rule for each in result.given.findings}
    (found,) = (each for each in result.findings if each.finding.rule == "async-owner-uses-queue")
    assert found.witness.reordering.startswith("Lock(m) on thread main")


def test_a_name_that_is_used_again_keeps_its_meaning(tmp_path):
    first = on(
        "a", call("CreateBuffer", name="ring", size=4), *locked(call("CpuWrite", "ring")), call("Release", "ring")
    )
    second = on(
        "b", call("CreateBuffer", name="ring", size=4), *locked(call("CpuWrite", "ring")), call("Release", "ring")
    )
    result = explore(read(*first, *second, order="free"))
    assert (result.schedules, result.findings) == (2, ())


def test_a_mutex_still_excludes_in_a_partial_log():
    use = locked(call("SetMarker", "ui"))
    result = explore(read(*on("a", *use), *on("b", *use, *use), order="free", partial=True))
    assert (result.complete, rules(result)) == (True, set())


def test_past_the_budget_random_schedules_go_on(tmp_path):
    path = busy_log(tmp_path / "busy.jsonl")
    assert rules(explore(path, budget=Budget(schedules=10, samples=0))) == set()
    alone, together = (explore(path, budget=Budget(10, 12, seconds=600, jobs=jobs)) for jobs in (1, 2))
    assert (alone.complete, rules(alone)) == (False, {"open-list-executed"})
    assert alone.errors[0].witness.reordering.startswith("Lock(ui) on thread main")
    assert (together.schedules, together.notes) == (alone.schedules, alone.notes)
    assert together.errors[0].witness.capture.calls.origin.digest == alone.errors[0].witness.capture.calls.origin.digest


def test_with_no_time_the_inputs_own_findings_are_still_given():
    result = explore(CASES / "sync" / "two-threads-one-list.jsonl", budget=Budget(seconds=0))
    assert (result.complete, rules(result)) == (False, {"concurrent-access"})


def test_progress_can_cancel(tmp_path):
    def cancel(stage, done, total):
        if stage == "Exploring" and done > 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        explore(busy_log(tmp_path / "busy.jsonl"), progress=cancel)


def test_the_command_prints_json_and_saves_schedules(tmp_path):
    status, out, err = queuescope("explore", INVERTED, "--json", "-o", tmp_path / "found")
    report = json.loads(out)
    (finding,) = report["findings"]
    assert (status, err, report["schedules"], report["complete"], finding["rule"]) == (1, "", 3, True, "deadlock")
    assert [finding["reordering"][end]["line"] for end in ("early", "overtaken")] == [29, 24]
    assert finding["message"] == load(finding["capture"]).errors[0].message


def test_the_command_prints_text():
    status, out, _ = queuescope("explore", INVERTED)
    assert status == 1
    assert "note: it happens if Lock(pool) on thread worker (line 29) comes before" in out
    assert out.endswith(": 1 error in 3 schedules, all that can differ\n")
    assert queuescope("explore", CASES / "explore" / "lock-order-consistent.jsonl").status == 0


@pytest.mark.parametrize("arguments", [["missing.jsonl"], [INVERTED, "-o", INVERTED], [INVERTED, "--seconds", "0"]])
def test_wrong_usage_is_one_line(arguments):
    status, out, err = queuescope("explore", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_thousand_threads_that_all_time_out_are_one_schedule():
    def job(n):
        yield call("SetEventOnCompletion", "never", value=1, event=f"e{n}")
        yield call("WaitForSingleObject", event=f"e{n}", timeout_ms=5)
        yield from locked()

    jobs = [line for n in range(1000) for line in on(f"t{n}", *job(n))]
    result = explore(read(call("CreateFence", name="never"), *jobs, order="free"))
    assert (result.complete, result.schedules) == (True, 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_hang_is_one_finding_whichever_of_its_threads_blocks_first(seed):
    root = on("a", *locked(), call("WaitFor", event="never"), call("Signal", "f", value=1))
    behind = on("b", *locked(), call("WaitForValue", "f", value=1))
    calls = read(call("CreateFence", name="f"), *root, *behind, order="free", ended="hung")
    result = explore(calls, budget=Budget(schedules=seed, samples=8, seed=seed))
    assert [each.finding.rule for each in result.errors] == ["deadlock"]
