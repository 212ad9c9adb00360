"""Small inputs that expand beyond any machine are refused before they are expanded."""

import pytest

from queuescope.capture.enums import Style
from queuescope.errors import LimitError
from queuescope.limits import Limits
from queuescope.simulation import simulate
from support.prelude import (
    DRAW,
    XBOX,
    a,
    do,
    execute,
    flush,
    found,
    immediate,
    play,
    record,
    submit,
)


def merges(levels, times):
    lines = [do.CreateDeferredContext(name="a"), a.Draw(), a.FinishCommandList(name="list 0")]
    for level in range(levels):
        lines += [[a.ExecuteCommandList(list=f"list {level}")] * times, a.FinishCommandList(name=f"list {level + 1}")]
    return [lines, immediate.ExecuteCommandList(list=f"list {levels}")]


def test_merges_that_keep_doubling():
    assert play(merges(10, 2), prelude=[]).meta.summary.draws_executed == 1024
    with pytest.raises(LimitError, match="--max-calls"):
        play(merges(40, 2), prelude=[])


def test_resources_that_a_list_uses_count_for_each_submission():
    names = [f"t{n}" for n in range(50)]
    made = [do.CreateTexture(name=name, state="UNORDERED_ACCESS") for name in names]
    again = [[submit("a"), flush(n)] for n in range(1, 51)]
    calls = play(made, record("a", do.Dispatch(writes=names)), again).calls
    assert simulate(calls, limits=Limits(max_calls=2500)).meta.summary.dispatches_executed == 50
    with pytest.raises(LimitError, match=r"use resources 2,500 times.*--max-calls"):
        simulate(calls, limits=Limits(max_calls=2499))


def test_merges_nested_too_deep():
    assert play(merges(250, 1), prelude=[]).meta.summary.draws_executed == 1
    with pytest.raises(LimitError, match="--max-depth"):
        play(merges(257, 1), prelude=[])


def test_markers_nested_too_deep():
    assert not found(execute("a", [do.BeginEvent(text="deeper")] * 250, DRAW))
    with pytest.raises(LimitError, match="--max-depth"):
        play(execute("a", [do.BeginEvent(text="deeper")] * 257, DRAW))


def test_a_thread_that_forgets_to_end_a_marker_in_each_frame_is_still_checked():
    begin, end = {"call": "BeginEvent", "text": "pass"}, {"call": "EndEvent"}
    capture = play([begin, begin, end] * 300, begin | {"thread": "worker"}, prelude=[])
    assert capture.tracks.depth.max() == 1
    assert (capture.slices.style == Style.MARKER).sum() == 301
    with pytest.raises(LimitError, match="--max-depth"):
        play([begin] * 300, [end] * 300, prelude=[])


def test_a_huge_buffer_takes_no_memory():
    huge = do.CreateBuffer(name="huge", size=2**47, flags="PAGE_GPU_EXECUTE")
    indirect = do.ExecuteIndirectBundleX(buffer="huge", offset=0, max_size=2**46)
    assert found(huge, execute("a", indirect), **XBOX) == {"bundle-malformed"}
