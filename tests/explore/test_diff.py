import json
import random

import pytest

from queuescope.analysis.diff import diff
from queuescope.analysis.diff.alignment import common_runs
from queuescope.analysis.diff.words import diff_lines
from queuescope.loading import load
from support.cli import queuescope
from support.data import CASES
from support.logs import call, run

BUG, FIXED = (CASES / "reports" / f"queue-waits-on-itself-{end}.jsonl" for end in ("bug", "fixed"))


def frames(*plans, draws=None):
    """Each plan is one frame: a letter a list, on queue gfx, or in capitals on queue side."""
    lines = []
    for plan in plans:
        for letter in plan:
            name = letter.lower()
            lines += [call("DrawInstanced", name, gpu_ns=50_000)] * (draws or {}).get(name, 1) + [call("Close", name)]
            lines.append(call("ExecuteCommandLists", "gfx" if letter == name else "side", lists=[name]))
        lines.append(call("Present", "gfx"))
    return run(*lines, partial=True)


def changes(before, after):
    return [(each.change, each.name, each.count, each.first_frame) for each in diff(before, after).lists]


def longest_common(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        last, row = row, [0]
        for at, y in enumerate(b):
            row.append(last[at] + 1 if x == y else max(row[at], last[at + 1]))
    return row[-1]


@pytest.mark.parametrize("longest", [20, 300])
def test_alignment_is_valid_and_with_few_differences_the_best(longest):
    rng = random.Random(longest)
    for _ in range(2000 // longest):
        a, b = (rng.choices(range(4), k=rng.randrange(longest)) for _ in range(2))
        x = y = kept = 0
        for at_a, at_b, length in common_runs(a, b):
            assert (at_a >= x, at_b >= y, a[at_a : at_a + length]) == (True, True, b[at_b : at_b + length])
            x, y, kept = at_a + length, at_b + length, kept + length
        assert longest > 20 or kept == longest_common(a, b)


@pytest.mark.parametrize("seed", range(5))
def test_alignment_is_the_best_if_no_entry_repeats(seed):
    a, b = (random.Random(2 * seed + each).sample(range(150), 120) for each in range(2))
    assert sum(run[2] for run in common_runs(a, b)) == longest_common(a, b)


def test_alignment_sees_past_many_new_entries_though_entries_repeat():
    passes = [entry for name in range(1, 201) for entry in (name, 0)]
    assert sum(run[2] for run in common_runs(passes[120:], passes)) == 280
    assert sum(run[2] for run in common_runs(passes, passes[120:] + passes[:120])) == 280
    assert sum(run[2] for run in common_runs([1, 2, 2] * 50, [1] * 70 + [1, 2, 2] * 50)) == 150


def test_only_the_lists_of_a_block_that_moves_far_are_reordered():
    def submitted(names):
        return run(call("ExecuteCommandLists", "gfx", lists=names), partial=True)

    names = [f"l{n}" for n in range(300)]
    found = diff(submitted(names), submitted(names[60:] + names[:60])).lists
    assert [(each.change, each.name) for each in found] == [("reordered", name) for name in names[:60]]
    assert [(each.before, each.after) for each in found[:2]] == [("first", "after l299"), ("number 2", "number 242")]


def test_alignment_reads_each_entry_a_bounded_number_of_times():
    class Counting(list):
        reads = 0

        def __getitem__(self, at):
            self.reads += 1
            return super().__getitem__(at)

    a = Counting(range(4000))
    assert sum(run[2] for run in common_runs(a, range(4000, 8000))) == 0
    assert a.reads < 100 * len(a)


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.jsonl"))[::6], ids=lambda path: path.stem)
def test_a_run_is_the_same_as_itself(path):
    assert diff(load(path), load(path)).same


def test_lists_added_removed_reordered_moved_and_changed():
    usual = frames("abc", "abc", "abc")
    assert changes(usual, frames("abc", "abxc", "abxc")) == [("added", "x", 2, 2)]
    assert changes(usual, frames("abc", "ac", "abc")) == [("removed", "b", 1, 2)]
    assert changes(usual, frames("bca", "bca", "bca")) == [("reordered", "a", 3, 1)]
    assert changes(usual, frames("abc", "abc", "aBc")) == [("moved", "b", 1, 3)]
    assert changes(usual, frames("abc", "abc", "abc", draws={"c": 2})) == [("changed", "c", 3, 1)]
    assert "  ~ list a reordered on gfx (frame 1): first -> after c" in diff_lines(diff(frames("abc"), frames("bca")))


def test_an_extra_frame_does_not_disturb_the_rest():
    assert changes(frames("ab", "cd", "ef"), frames("x", "ab", "cd", "ef")) == [("added", "x", 1, 1)]


def test_a_run_that_is_cut_short_is_compared_frame_by_frame():
    found = changes(frames("ab", "ab", "ab"), frames("ba", "ba"))
    assert sorted(change for change, *_ in found) == ["removed", "removed", "reordered"]


def test_frame_times():
    found = diff(frames("a", "b", "a"), frames("a", "b", "a", draws={"b": 3}))
    slowest = max(found.frames, key=lambda each: each.after_ns - each.before_ns)
    assert slowest.frame == 2
    assert slowest.after_ns - slowest.before_ns == pytest.approx(100_000, rel=0.1)


def test_a_hold_is_shown_where_it_changed_most():
    def held(*delays):
        lines = []
        for value, delay in enumerate(delays, 1):
            lines += [
                call("Wait", "gfx", fence="f", value=value),
                call("Work", ns=delay),
                call("Signal", "f", value=value),
            ]
        return run(*lines, partial=True)

    found = diff(held(900_000, 200_000), held(900_000, 500_000))
    (change,) = found.holds
    assert (change.cause.lane, change.cause.name, change.gain_ns) == ("gfx", "f", 300_000)
    assert [
        run.form_of(event).value for run, event in zip((found.before, found.after), change.events, strict=True)
    ] == [2, 2]


def test_findings_are_followed_across_moved_lines_and_new_pointers():
    def closed_twice(*names, padding=0):
        creations = [call("CreateCommandList1", name=name, type="direct") for name in names]
        return run(*[call("Work", ns=1)] * padding, *creations, *(call("Close", name) for name in names))

    found = diff(closed_twice("0x10", "sky"), closed_twice("ui", "0x7f", padding=3))
    assert ["ui" in each.message for each in found.came] == ["sky" in each.message for each in found.went] == [True]
    assert [("0x10" in old.message, "0x7f" in new.message) for old, new in found.stayed] == [(True, True)]


def test_the_command_fails_only_on_a_new_error():
    status, out, _ = queuescope("diff", BUG, FIXED)
    assert status == 0
    assert "  - error deadlock: " in out
    assert "  - queue gfx held by fence layer_done: 1 wait, never ends" in out
    assert queuescope("diff", FIXED, BUG).status == 1
    assert queuescope("diff", BUG, BUG)[::2] == (0, "")
    assert queuescope("diff", BUG, "missing.jsonl").status == 2


def test_the_command_prints_json_and_draws(qapp, tmp_path):
    report = json.loads(queuescope("diff", BUG, FIXED, "--json", "--image", tmp_path / "both.png").out)
    assert [each["rule"] for each in report["findings"]["went"]] == ["deadlock"]
    assert (report["same"], report["findings"]["came"]) == (False, [])
    assert [(each["queue"], each["before"]["endless"], each["after"]["waits"]) for each in report["holds"]] == [
        ("gfx", True, 0)
    ]
    assert {each["list"] for each in report["lists"]} == {"layer", "app"}
    assert (tmp_path / "both.png").read_bytes().startswith(b"\x89PNG")


def test_queues_that_share_a_name_are_compared_as_one():
    def uploads(*delays):
        lines = [call("CreateFence", name="f")]
        for value, ns in enumerate(delays, 1):
            lines += [call("CreateCommandQueue", name="q", type="copy"), call("Wait", "q", fence="f", value=value)]
            lines += [call("Work", ns=ns), call("Signal", "f", value=value), call("Release", "q")]
        return run(*lines)

    assert diff(uploads(10_000, 20_000), uploads(10_000, 20_000)).same
    (change,) = diff(uploads(10_000, 20_000), uploads(60_000, 20_000)).holds
    assert (change.cause.lane, change.after.waits, change.gain_ns) == ("q", 2, 50_000)
