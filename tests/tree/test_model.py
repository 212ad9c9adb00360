from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from queuescope.capture.enums import Status
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.flat import FlatTree
from queuescope.debug.tree.model import Arrangement, EventTree
from queuescope.debug.tree.outline import CHUNK, items_where
from queuescope.debug.tree.recording import ByRecording
from support.logs import call, run
from support.story import SET_UP, STORY, draw, new_list, ready_to_draw


@pytest.fixture(scope="module")
def story():
    return run(*STORY)


def tree_of(capture, kind=ByExecution):
    return EventTree(Session(capture), Arrangement(kind, capture))


def lines(tree):
    return ["  " * tree[row].depth + tree[row].title for row in range(len(tree))]


def row_of(tree, title):
    return [line.strip() for line in lines(tree)].index(title)


def path_to(tree, title):
    row, path = row_of(tree, title), []
    while row != NONE:
        path.insert(0, tree[row].title)
        row = tree.flat.parent_row(row)
    return path


def test_work_is_nested_from_frame_to_bundle(story):
    tree = tree_of(story)
    frame, queue, _, *inside = path_to(tree, "barrel")
    assert (frame, queue, inside) == ("Frame 1", "gfx", ["scene", "shadows", "props", "barrel"])
    assert path_to(tree, "stream")[:2] == ["Frame 1", "dma"]
    assert path_to(tree, "score")[:2] == ["Frame 2", "gfx"]


def test_a_row_has_its_calls_id_and_its_duration(story):
    tree = tree_of(story)
    row = tree[row_of(tree, "stream")]
    assert STORY[int(row.event_id) - 1]["label"] == "stream"
    assert row.end - row.start == 90_000
    assert row.duration.startswith("90")


def test_calls_are_gathered_by_thread_and_list(story):
    tree = tree_of(story, ByRecording)
    assert path_to(tree, "stream") == ["loader", "upload", "stream"]
    assert path_to(tree, "barrel") == ["main", "props", "barrel"]
    assert sorted(tree.outline.event[tree.outline.event != NONE]) == list(range(len(STORY)))


def test_interleaved_recordings_are_separated():
    calls = [*SET_UP, *new_list("a"), *new_list("b"), draw("a", "a1"), draw("b", "b1"), draw("a", "a2")]
    tree = tree_of(run(*calls), ByRecording)
    assert row_of(tree, "a2") == row_of(tree, "a1") + 1
    assert path_to(tree, "b1") == ["main", "b", "b1"]


def test_merged_lists_nest_to_any_depth():
    calls = [call("CreateDeferredContext", name="worker"), call("Draw", "worker", label="core")]
    calls.append(call("FinishCommandList", "worker", name="level 0", restore=False))
    for level in range(1, 40):
        calls.append(call("ExecuteCommandList", "worker", list=f"level {level - 1}", restore=False))
        calls.append(call("FinishCommandList", "worker", name=f"level {level}", restore=False))
    tree = tree_of(run(*calls, call("ExecuteCommandList", "immediate", list="level 39", restore=False)))
    assert path_to(tree, "core")[2:-1] == [f"level {level}" for level in reversed(range(40))]


def test_state_calls_are_hidden_until_asked_for_or_selected(story):
    tree = tree_of(story)
    before = lines(tree)
    assert not any("SetPipelineState" in line for line in before)
    tree.session.find("$call(SetPipelineState)")
    tree.follow()
    assert "SetPipelineState" in tree[tree.cursor_row].title
    assert len(tree) == len(before) + 1
    tree.session.find("sky")
    tree.follow()
    assert lines(tree) == before
    tree.flat.show_state(True)
    assert sum("SetPipelineState" in line for line in lines(tree)) == 3


def test_a_state_call_with_a_finding_is_not_hidden():
    calls = [*SET_UP, *new_list("upload", "copy"), call("SetPipelineState", "upload", pipeline="opaque")]
    tree = tree_of(run(*calls), ByRecording)
    assert tree.marks(row_of(tree, "SetPipelineState")).finding == 0


def test_work_that_did_not_run_says_why(story):
    tree = tree_of(story)
    row = tree[row_of(tree, "forgotten")]
    assert (row.fate, row.duration) == ("never submitted", "")
    assert row.reason
    assert "Never submitted" in path_to(tree, "forgotten")


def test_a_refused_list_says_why():
    capture = run(
        call("CreateDeferredContext", name="worker"),
        call("CreateQuery", name="visible"),
        call("Begin", "worker", query="visible"),
        call("End", "worker", query="visible"),
        call("FinishCommandList", "worker", name="probe", restore=False),
        call("Begin", "immediate", query="visible"),
        call("ExecuteCommandList", "immediate", list="probe", restore=False),
    )
    tree = tree_of(capture)
    row = row_of(tree, "probe")
    assert tree[row].status == Status.REFUSED
    assert "query" in tree[row].reason or "visible" in tree[row].reason
    assert tree.marks(row).finding == 0
    tree.flat.set_all_expanded(False)
    assert (tree.marks(0).finding, tree.marks(0).finding_inside) == (0, True)


def test_a_wait_says_what_it_waited_for(story):
    tree = tree_of(story)
    assert tree[row_of(tree, "Wait uploaded ≥ 1")].wait == "waited; was 0"


def test_the_filter_keeps_matches_with_their_ancestors_and_is_undone(story):
    tree = tree_of(story)
    tree.flat.set_all_expanded(False)
    tree.session.set_filter("barrel")
    tree.follow()
    assert [line.strip() for line in lines(tree)] == path_to(tree, "barrel")
    assert [tree.marks(row).context for row in range(len(tree))] == [True] * 6 + [False]
    tree.session.set_filter("")
    tree.follow()
    assert lines(tree) == ["Frame 1", "Frame 2", "Frame 3"]


def test_the_tree_unfolds_to_the_selection_and_a_row_selects(story):
    tree = tree_of(story)
    tree.flat.set_all_expanded(False)
    tree.session.find("barrel")
    assert tree.follow()
    assert tree[tree.cursor_row].title == "barrel"
    assert tree.marks(tree.cursor_row).current
    tree.choose(row_of(tree, "sky"))
    assert tree.session.selected == tree[row_of(tree, "sky")].event


def test_a_selected_call_shows_where_it_ran(story):
    tree = tree_of(story)
    tree.session.select(int(tree[row_of(tree, "sky")].event_id) - 1)
    tree.follow()
    marks = tree.marks(row_of(tree, "sky"))
    assert (marks.related, marks.selected) == (True, False)


def test_a_frames_heading_marks_its_time(story):
    tree = tree_of(story)
    tree.choose(row_of(tree, "Frame 2"))
    assert tree.session.view.marked == (story.frames.start[1], story.frames.end[1])
    tree.choose(row_of(tree, "sky"))
    assert tree.session.view.marked is None


def test_a_long_run_opens_with_a_screenful():
    frame = [call("ExecuteCommandLists", "gfx", lists=["scene"]), call("Present", "gfx")]
    draws = [draw("scene", f"draw {number}") for number in range(500)]
    tree = tree_of(
        run(*SET_UP, *new_list("scene"), *ready_to_draw("scene"), *draws, call("Close", "scene"), *frame * 5)
    )
    assert len(tree) < 40
    assert not tree.marks(row_of(tree, "scene")).expanded
    tree.flat.set_all_expanded(True)
    assert len(tree) > 2500


@pytest.mark.parametrize("kind", [ByExecution, ByRecording])
def test_an_input_without_work_has_a_tree(kind):
    tree = tree_of(run(platform="pc"), kind)
    tree.session.set_filter("Draw")
    tree.follow()
    assert len(tree) == 0


ACTIONS = st.tuples(st.sampled_from(["fold", "deep", "reveal", "filter", "state"]), st.integers(0, 999), st.booleans())


@pytest.fixture(scope="module", params=[3, 7, CHUNK])
def any_chunk(request):
    with patch("queuescope.debug.tree.flat.CHUNK", request.param):
        yield


@pytest.mark.usefixtures("any_chunk")
@given(kind=st.sampled_from([ByExecution, ByRecording]), actions=st.lists(ACTIONS, max_size=25))
def test_the_rows_are_always_those_of_a_plain_recursive_tree(story, kind, actions):
    outline = kind.of(story)
    flat, items, depth = FlatTree(outline, np.empty(0, int)), range(len(outline)), outline.depth.tolist()
    around = {i: [a for a in range(i) if all(d > depth[a] for d in depth[a + 1 : i + 1])] for i in items}
    unfiltered = opened = set(items)
    matches, show_state, guest = None, False, None

    def listed(item):
        if matches is None:
            return show_state or not outline.sets_state[item]
        return any(matches[each] for each in items if each == item or item in around[each])

    for action, number, flag in actions:
        if action in ("fold", "deep") and len(flat):
            item = int(flat.items[number % len(flat)])
            flat.set_expanded(number % len(flat), flag, deep=action == "deep")
            changed = {each for each in items if each == item or (action == "deep" and item in around[each])}
            (opened.update if flag else opened.difference_update)(changed)
        elif action == "reveal":
            item = number % len(outline)
            row = flat.reveal(item)
            assert flat.items[row] == item
            opened.update(around[item])
            guest = None if listed(item) else item
        elif action == "filter":
            matches = np.random.default_rng(number).random(len(outline)) < 0.1 if flag else None
            flat.filter(None if matches is None else flat.matching(matches))
            opened, guest = set(items) if flag else unfiltered, None
        elif action == "state":
            show_state = flag
            flat.show_state(flag)
        guests = [] if guest is None else [guest, *around[guest]]
        assert flat.items.tolist() == [i for i in items if opened.issuperset(around[i]) and (i in guests or listed(i))]


def test_items_are_found_across_the_chunks_of_a_long_mask():
    mask = np.random.default_rng(1).random(200_000) < 0.3
    assert items_where(mask).tolist() == np.flatnonzero(mask).tolist()


def test_long_branches_are_copied_to_the_same_items(story, monkeypatch):
    outline, values = ByExecution.of(story), np.arange(len(story.nodes))
    monkeypatch.setattr("queuescope.debug.tree.execution._LONG_BRANCH", 0)
    assert outline.per_item(values, NONE).tolist() == [story.node_of(event) for event in outline.event]


def test_a_row_lists_only_the_start_of_a_very_long_argument():
    names = [f"l{n}" for n in range(150)]
    made = [call("CreateCommandList1", name=name, type="copy") for name in names]
    capture = run(
        call("CreateCommandQueue", name="q", type="copy"), *made, call("ExecuteCommandLists", "q", lists=names)
    )
    tree = tree_of(capture, ByRecording)
    assert tree[row_of(tree, "ExecuteCommandLists")].detail.endswith("l98, l99, …]")
