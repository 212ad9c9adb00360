"""A rule that lacks a fact stays silent, and says so."""

import pytest

from support.logs import call
from support.prelude import (
    DRAW,
    XBOX,
    a,
    a_memory,
    b,
    barrier,
    chain,
    do,
    done,
    flush,
    gfx,
    immediate,
    on,
    play,
    rules,
    signal,
    submit,
)

RESET = a.Reset(allocator="a memory")
FRAME = [RESET, a.Close(), submit("a")]
HUNG = {"ended": "hung"}


def partial(*lines, **settings):
    return play(*lines, prelude=[], partial=True, **settings)


def broken(*lines, **settings):
    return rules(partial(*lines, **settings))


@pytest.mark.parametrize(
    ("lines", "unchecked"),
    [
        (
            [submit("a"), submit("a", to="dma")],
            "queue-type-mismatch open-list-executed allocator-in-use list-in-flight allocator-never-reset "
            "released-in-flight cross-queue-race allocator-in-flight deadlock queue-left-blocked",
        ),
        ([a.DrawInstanced(), a.Close(), submit("a"), a_memory.Reset()], "allocator-in-flight draw-state-missing"),
        (
            [RESET, on("a", barrier("x", "RENDER_TARGET", "COPY_DEST")), a.Close(), submit("a")],
            "barrier-state-mismatch resource-state-wrong",
        ),
        ([RESET, a.CopyResource(dst="x", src="y"), submit("a"), b.Reset(allocator="a memory")], "allocator-in-use"),
        ([a.Close(), submit("a"), a.Dispatch(), a.Close(), submit("a")], "list-in-flight"),
        ([FRAME, chain.Present(), chain.ResizeBuffers(buffers=["back"])], "back-buffer-not-current"),
    ],
)
def test_what_is_not_checked(lines, unchecked):
    capture = partial(lines)
    assert not rules(capture)
    assert set(unchecked.split()) <= set(capture.meta.not_checked)


def test_a_list_is_open_if_its_first_use_records():
    assert broken(a.Dispatch(), submit("a"), a.Close()) == {"open-list-executed"}
    assert not broken(submit("a"), RESET, a.Close())
    assert broken(submit("a"), submit("a"), RESET, a.Close()) == {"list-in-flight"}


def test_a_state_is_known_from_a_barrier_until_the_submission_ends():
    known, use = on("a", barrier("x", "COMMON", "COPY_SOURCE"), do.Close()), b.CopyResource(dst="x", src="y")
    assert broken(known, use, b.Close(), submit("a", "b")) == {"resource-state-wrong"}
    assert not broken(known, use, b.Close(), submit("a"), submit("b"))


def test_an_unknown_resource_races_only_between_writers():
    writer = a.Dispatch(writes=["x"]), submit("a")
    assert not broken(writer, b.Dispatch(reads=["x"]), submit("b", to="compute"))
    assert broken(writer, b.Dispatch(writes=["x"]), submit("b", to="compute")) == {"cross-queue-race"}


def test_a_name_means_a_new_object_after_its_release():
    assert not broken(FRAME, flush(), a_memory.Release(), a.Release(), done.Release(), FRAME, flush(), a_memory.Reset())


@pytest.mark.parametrize(("value", "expected"), [(99, {"allocator-in-flight"}), (100, set()), (101, set())])
def test_an_uncreated_fence_starts_just_below_its_first_signal(value, expected):
    assert broken(FRAME, signal(100), done.WaitForValue(value=value), a_memory.Reset()) == expected


def test_a_threads_own_later_signal_does_not_block_it():
    assert broken(FRAME, done.WaitForValue(value=7), a_memory.Reset(), signal(7), **HUNG) == {"allocator-in-flight"}


@pytest.mark.parametrize(
    "wait",
    [
        done.WaitForValue(value=9),
        do.WaitFor(event="job"),
        [done.SetEventOnCompletion(value=9, event="event"), do.WaitForSingleObject(event="event")],
    ],
)
def test_a_wait_with_no_signaller_blocks_only_as_the_last_line_of_a_hang(wait):
    assert not broken(signal(1), wait)
    assert not broken(signal(1), wait, signal(2), **HUNG)
    assert broken(signal(1), wait, **HUNG) == {"deadlock"}


@pytest.mark.parametrize(("threads", "waited_for"), [(["main"], 9), (["worker"], 1), (["main", "worker"], 1)])
def test_an_event_waits_for_any_registration_that_another_thread_will_fire(threads, waited_for):
    capture = partial(
        gfx.Signal(fence="other", value=0),
        done.SetEventOnCompletion(value=9, event="event"),
        call("SetEventOnCompletion", "other", value=1, event="event"),
        do.WaitForSingleObject(event="event"),
        [gfx.Signal(fence="other", value=1, thread=thread) for thread in threads],
        order="free",
    )
    assert capture.waits.value.tolist() == [waited_for]


def test_a_queue_wait_with_no_signaller():
    held = gfx.Wait(fence="other", value=9)
    assert not broken(held, flush())
    assert broken(held, **HUNG) == {"queue-left-blocked"}
    assert broken(held, flush(), **HUNG) == {"deadlock"}
    assert not broken(held, flush(), signal(2), **HUNG)


def test_state_set_before_the_log_is_not_missed():
    table = do.SetGraphicsRootDescriptorTable(index=0, heap="heap")
    assert not broken(on("a", table, do.ExecuteBundle(bundle="b"), DRAW, do.Close()), submit("a"))
    assert not broken(immediate.Draw(), immediate.End(query="query"), immediate.GetData(query="older"))
    assert broken(immediate.ClearState(), immediate.Draw()) == {"draw-without-pipeline"}
    recorded = a.Draw(), a.FinishCommandList(name="list"), immediate.ExecuteCommandList(list="list")
    assert not broken(recorded)
    assert broken(do.CreateDeferredContext(name="a"), recorded) == {"draw-without-pipeline"}


def test_packets_written_before_the_log_are_unknown():
    lines = a.ExecuteIndirectBundleX(buffer="buffer", offset=0, max_size=64), a.Close(), submit("a")
    assert not broken(lines, **XBOX)


def test_frame_events_of_an_unknown_swap_chain_give_no_false_error():
    frame = [*FRAME, chain.Present()]
    capture = partial(
        chain.GetCurrentBackBufferIndex(), *frame, chain.Present(), do.WaitFrameEventX(), a_memory.Reset(), **XBOX
    )
    assert not capture.errors
    assert "allocator-in-flight" in capture.meta.not_checked
