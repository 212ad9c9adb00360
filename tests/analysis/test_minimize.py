import pytest

from queuescope.analysis.minimize import minimize
from queuescope.export.calls import write_calls
from queuescope.loading import load
from support.data import CASES
from support.logs import call, run
from support.small_game import small_game


@pytest.fixture(scope="module")
def game():
    return run(*small_game(40, skip_wait_in=30))


def finding_about(capture, word):
    return next(index for index, each in enumerate(capture.findings) if word in each.message)


def test_it_keeps_both_ends_the_wait_that_fell_short_and_the_signal_that_would_do(game):
    result = minimize(game, finding_about(game, "Allocator scene_mem"))
    assert [text.split("  [")[0] for text in result.listing() if not text.startswith("Create")] == [
        "gfx.Signal(fence=done, value=27)",
        "scene.Reset(allocator=scene_mem0)",
        "scene.Close()",
        "gfx.ExecuteCommandLists(lists=[scene])",
        "gfx.Signal(fence=done, value=28)",
        "done.WaitForValue(value=27)",
        "scene_mem0.Reset()",
    ]
    assert result.complete
    assert game.cpu.frame[result.source[-1]] + 1 == 30


def test_the_last_wait_stays_even_if_it_is_on_another_fence(game):
    result = minimize(game, finding_about(game, "Allocator stream_mem"))
    assert any(text.startswith("done.WaitForValue(value=27)") for text in result.listing())


def test_list_arguments_are_cut_down_too(game):
    result = minimize(game, finding_about(game, "unordered"))
    assert any(text.startswith("scene.DrawInstanced(reads=[bones0])") for text in result.listing())
    assert len(result.source) <= 25


def test_lost_state_keeps_the_call_that_had_set_it():
    capture = run(
        call("CreateDeferredContext", name="worker"),
        call("VSSetShader", "immediate", shader="mesh"),
        call("FinishCommandList", "worker", name="sky", restore=False),
        call("ExecuteCommandList", "immediate", list="sky", restore=False),
        call("Draw", "immediate"),
    )
    assert len(minimize(capture, 0).source) == 5


def test_without_time_it_gives_back_what_it_has(game):
    result = minimize(game, 0, seconds=0)
    assert (result.complete, len(result.source)) == (False, len(game.calls))
    assert result.capture.findings[result.finding].rule == game.findings[0].rule


def test_progress_can_cancel_it(game):
    def cancel(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        minimize(game, 0, progress=cancel)


@pytest.mark.parametrize("group", ["async", "bundles", "byob", "deferred", "lists", "reports", "resources", "sync"])
def test_every_case_shrinks_to_a_log_that_reads_back_with_its_finding(group, tmp_path):
    captures = [capture for path in sorted((CASES / group).glob("*.jsonl")) if (capture := load(path)).findings]
    assert captures
    for capture in captures:
        result = minimize(capture, 0)
        with (tmp_path / "small.jsonl").open("wb") as stream:
            write_calls(result.capture.calls, stream)
        small = load(tmp_path / "small.jsonl")
        assert small.findings == result.capture.findings
        assert small.findings[result.finding].rule == capture.findings[0].rule
        assert {each.rule for each in small.errors} <= {each.rule for each in capture.errors}
        assert len(small.calls) <= min(20, len(capture.calls))


def test_a_ring_of_locks_stays_a_ring():
    locks = [call("Lock", mutex=f"m{(n + step) % 30}", thread=f"t{n}") for step in (0, 1) for n in range(30)]
    capture = run(call("CreateFence", name="unused"), *locks, ended="hung")
    assert minimize(capture, 0).source.tolist() == list(range(1, 61))


@pytest.mark.parametrize("lists", [8, 400])
def test_what_only_a_removed_argument_needed_goes_too(lists):
    def recorded(name):
        yield call("CreateCommandAllocator", name=f"{name}_mem", type="direct")
        yield from (call("CreateCommandList", name=name, type="direct", allocator=f"{name}_mem"), call("Close", name))

    names, tries = [f"l{n}" for n in range(lists)], []
    lines = [call("CreateCommandQueue", name="q", type="direct"), *(line for name in names for line in recorded(name))]
    capture = run(*lines, call("ExecuteCommandLists", "q", lists=names), call("Reset", "l3_mem"))
    assert len(minimize(capture, 0, progress=lambda *report: tries.append(report)).source) == 6
    assert len(tries) < 100
