import struct

import pytest

from queuescope.calls.vocabulary import ExecuteCommandLists, Release
from queuescope.errors import InputError, LimitError
from queuescope.limits import Limits
from queuescope.loading import load, load_calls
from queuescope.readers import read_calls
from queuescope.readers.gfxreconstruct.pix import marker_text
from support import gfxr
from support.data import DATA
from support.foreign import recorded, texts
from support.gfxr import ALLOCATOR, DEVICE, FENCE, LIST, OK, QUEUE, Gfxr, array, block, made, pointer, u32, u64

FULL = DATA / "gfxreconstruct" / "d3d12_full.gfxr"
TRIMMED = DATA / "gfxreconstruct" / "d3d12_frames_3_through_4.gfxr"


def errors(path):
    return {finding.rule for finding in load(path).errors}


def test_the_full_capture_has_the_calls_that_the_program_made():
    calls = read_calls(FULL)
    expected = {
        "CreateQueue": 3,
        "CreateFence": 5,
        "CreateAllocator": 8,
        "CreateList": 8,
        "ResetList": 42,
        "Close": 50,
        "ResetAllocator": 36,
        "ExecuteCommandLists": 36,
        "Draw": 14,
        "ExecuteBundle": 12,
        "Dispatch": 6,
        "ResourceBarrier": 18,
        "QueueSignal": 24,
        "QueueWait": 18,
        "FenceSignal": 6,
        "SetEventOnCompletion": 6,
        "GetCompletedValue": 12,
        "Present": 6,
    }
    assert {name: recorded(calls)[name] for name in expected} == expected
    assert sum(len(calls.form(call).lists) for call in calls.where(ExecuteCommandLists)) == 42
    assert len(calls.threads) == 3
    assert not calls.settings.partial
    assert "Main list.BeginEvent(text=Frame 4)" in texts(calls)


def test_a_trimmed_capture_starts_from_the_values_that_its_fences_had():
    calls = read_calls(TRIMMED)
    created = [text for text in texts(calls) if text.startswith("CreateFence")]
    assert created == [f"CreateFence(name=fence {n}, initial={v})" for n, v in ((6, 3), (7, 2), (8, 2), (9, 102))]
    counts = recorded(calls)
    assert [counts[name] for name in ("ExecuteCommandLists", "QueueSignal", "QueueWait", "FenceSignal")] == [
        12,
        8,
        6,
        2,
    ]
    assert counts["ResetList"] == counts["Close"] == 14 + 2  # The bundle and one list were recorded earlier.
    assert calls.settings.partial


@pytest.mark.parametrize(("path", "draws", "presents"), [(FULL, 36, 6), (TRIMMED, 12, 2)])
def test_the_samples_run_without_a_submission_error(path, draws, presents):
    capture = load(path)
    assert (capture.meta.summary.draws_executed, capture.meta.summary.presents) == (draws, presents)
    assert [finding.message for finding in capture.findings if finding.severity != "hint"] == []


@pytest.mark.parametrize("compression", [gfxr.LZ4, gfxr.ZLIB, gfxr.ZSTD])
def test_every_compression_gives_the_same_calls(tmp_path, compression):
    results = []
    for capture in (Gfxr(), Gfxr(compression)):
        capture.draw()
        capture.submit(1)
        results.append(texts(read_calls(capture.save(tmp_path))))
    assert results[0] == results[1]
    assert len(results[0]) == 8


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (lambda capture: None, {"allocator-in-flight"}),
        (lambda capture: capture.poll(0), {"allocator-in-flight"}),
        (lambda capture: capture.poll(1), set()),
        (lambda capture: capture.set_event(1), set()),
        (lambda capture: capture.set_event(1, handle=0), set()),
    ],
)
def test_an_allocator_is_free_only_after_a_poll_or_a_wait(tmp_path, between, expected):
    capture = Gfxr()
    capture.draw()
    capture.submit(1)
    between(capture)
    capture.reset()
    assert errors(capture.save(tmp_path)) == expected


def test_the_wait_for_an_event_set_ahead_of_its_signal_comes_after_the_signal(tmp_path):
    capture = Gfxr()
    capture.set_event(1)
    capture.submit(1)
    capture.reset()
    lines = texts(read_calls(path := capture.save(tmp_path)))
    assert lines[-4:-2] == [
        "direct queue 2.Signal(fence=fence 5, value=1)",
        "fence 5.WaitForValue(value=1, inferred=TRUE)",
    ]
    assert errors(path) == set()


def test_a_program_that_stops_at_an_event_that_never_comes_is_deadlocked(tmp_path):
    capture = Gfxr()
    capture.wait(1)
    capture.submit(1)
    capture.set_event(1)
    assert errors(capture.save(tmp_path)) == {"deadlock"}


def test_a_signal_written_after_another_thread_saw_it_is_moved_ahead(tmp_path):
    capture = Gfxr()
    capture.poll(1, thread=2)
    capture.signal(1)
    assert [text.split("(")[0] for text in texts(read_calls(capture.save(tmp_path)))[-2:]] == [
        "direct queue 2.Signal",
        "fence 5.GetCompletedValue",
    ]


@pytest.mark.parametrize(("value", "moved"), [(1, True), (2, False)])
def test_a_signal_written_much_later_is_moved_only_if_its_value_was_the_one_seen(tmp_path, value, moved):
    capture = Gfxr()
    capture.poll(1, thread=2)
    capture.fence(9)
    for other in range(1, 100):
        capture.wait(other, fence=9)
    capture.signal(value, thread=3)
    assert (".Signal" in texts(read_calls(capture.save(tmp_path)))[-1]) != moved


def test_a_wait_on_a_shared_fence_needs_no_signaller(tmp_path):
    capture = Gfxr()
    capture.fence(9, flags=1)
    capture.wait(7, fence=9)
    capture.submit(1)
    capture.set_event(1, handle=0)
    assert "fence 9.Signal(value=7, inferred=TRUE)" in texts(read_calls(path := capture.save(tmp_path)))
    assert errors(path) == set()


def test_polling_is_folded_and_a_removed_device_proves_nothing(tmp_path):
    capture = Gfxr()
    for value in (0, 0, 0, 2**64 - 1):
        capture.poll(value)
    calls = read_calls(capture.save(tmp_path))
    assert [calls.form(call).result for call in range(4, len(calls))] == [0, None]
    assert calls.origin.skipped["GetCompletedValue (same answer again)"] == 2
    assert "allocator-in-flight" in calls.settings.not_checked


def test_an_object_lives_until_every_interface_is_released(tmp_path):
    capture = Gfxr()
    capture.call(0x21099, ALLOCATOR, made(30))
    capture.release(ALLOCATOR)
    capture.call(0x31017, 30, OK)
    capture.release(30)
    assert texts(read_calls(capture.save(tmp_path)))[-2:] == ["allocator 3.Reset()", "allocator 3.Release()"]


def test_a_swap_chain_keeps_its_queue_alive(tmp_path):
    capture = Gfxr()
    desc = pointer(u32(64, 64, 28, 0, 1, 0, 32, 2, 0, 4, 0, 0))
    capture.call(0x21056, 20, u64(QUEUE, 1) + desc + u32(1) + u64(0) + pointer(u64(21)) + OK)
    capture.release(QUEUE)
    capture.call(0x21021, 21, u32(1, 0) + OK)
    capture.release(21)
    calls = read_calls(capture.save(tmp_path))
    assert [calls.name(calls.rows.on[call]) for call in calls.where(Release)] == ["swap chain 21", "direct queue 2"]


def test_a_target_is_what_its_descriptor_held_when_it_was_set(tmp_path):
    capture = Gfxr()
    for texture in (10, 11):
        capture.texture(texture, state=4)
        capture.call(0x31073, DEVICE, u64(texture) + u32(1) + u64(7) + u32(0))
        capture.call(0x31077, DEVICE, u32(1) + u64(8) + u32(5) + u64(7) + u32(0, 2))
        capture.call(0x31046, LIST, u32(1) + array(1, u64(8) + u32(5)) + u32(0, 1))
    lines = [text for text in texts(read_calls(capture.save(tmp_path))) if "OMSet" in text]
    assert lines == [f"list 4.OMSetRenderTargets(targets=[texture {n}])" for n in (10, 11)]


def test_failed_calls_are_shown_and_change_nothing(tmp_path):
    capture = Gfxr()
    capture.call(0x3101A, FENCE, u64(1) + u32(0x887A0005))
    assert texts(read_calls(capture.save(tmp_path)))[-1] == "fence 5.Signal(returned=DXGI_ERROR_DEVICE_REMOVED)"


def test_names_keep_no_folder(tmp_path):
    capture, name = Gfxr(), "C:\\Users\\ann\\game\\queue.txt"
    capture.call(0x3100A, QUEUE, array(len(name), name.encode("utf-16-le")) + OK)
    assert texts(load_calls(capture.save(tmp_path)))[0] == "CreateCommandQueue(name=queue.txt, type=direct)"


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("800 ff00ff00 0440000000000000 0073776f64616853", "Shadows"),
        ("400 ff00ff00 0440000000000000 642520656d617246 0 4", "Frame 4"),
        ("400 ff00ff00 0440000000000000 642520656d617246", "Frame %d"),
        (
            "400 ff00ff00 0400000000000000 0073007300610050 0020006400250020 0025002000730025 000000660031002e "
            "fffffffffffffffe 0400000000000000 620061 3ff8000000000000",
            "Pass -2 ab 1.5",
        ),
    ],
)
def test_pix_payloads(words, expected):
    assert marker_text(2, u64(*(int(word, 16) for word in words.split()))) == expected


def test_other_marker_payloads():
    assert marker_text(6345127, u64(0xF2 << 12 | 1 << 7 | 4, 0xFF00FF00) + b"Mip %u\0\0" + u64(3)) == "Mip 3"
    assert marker_text(0, "Größe\0junk".encode("utf-16-le")) == "Größe"
    assert "own encoding" in marker_text(77, b"anything")


def test_resource_data_is_passed_over_with_progress(tmp_path):
    capture, reports = Gfxr(), []
    capture.data += block(3, u32(0x30001) + bytes(3 << 20))
    capture.draw()
    calls = read_calls(capture.save(tmp_path), progress=lambda *report: reports.append(report))
    assert recorded(calls)["Draw"] == 1
    assert reports[-1][1] > 3 << 20


@pytest.mark.parametrize("tail", [lambda data: data[:-5], lambda data: data[:-48] + bytes(4096)])
def test_a_file_cut_short_gives_what_came_before(tmp_path, tail):
    capture = Gfxr()
    capture.draw()
    capture.draw()
    capture.data = tail(capture.data)
    calls = read_calls(capture.save(tmp_path))
    assert recorded(calls)["Draw"] == 1
    assert "cut short at block 5" in calls.origin.notes[0]


def test_hostile_sizes_are_refused(tmp_path):
    bomb, count = Gfxr(gfxr.ZSTD), Gfxr()
    bomb.data += block(6 | 1 << 31, u32(0x31024) + u64(LIST, 1, 1 << 40) + b"x")
    count.call(0x3105D, QUEUE, u32(1) + array(1 << 60, b""))
    for capture, message in ((bomb, "block 4 .DrawInstanced.: it claims to expand"), (count, "claims 1,152")):
        with pytest.raises(InputError, match=message):
            read_calls(capture.save(tmp_path))
    with pytest.raises(LimitError, match="--max-calls"):
        read_calls(FULL, Limits(max_calls=100))


def test_tables_render_passes_and_root_arguments_raise_no_finding(tmp_path):
    capture = Gfxr()
    for creator, ident in ((0x3106F, 10), (0x3106D, 11), (0x31094, 12)):
        capture.call(creator, DEVICE, made(ident))
    for frame in (1, 2, 3):
        capture.call(0x31031, LIST, u64(12))
        capture.call(0x31036, LIST, u64(10))
        capture.call(0x31034, LIST, u32(1) + array(1, u64(11)))
        capture.call(0x31038, LIST, u32(0) + u64(0x40))
        capture.call(0x3103E, LIST, u32(1) + u64(0x1000))
        capture.call(0x3102C, LIST, u32(4))
        capture.call(0x310C9, LIST, bytes(40))
        capture.draw()
        capture.call(0x310CA, LIST)
        capture.submit(frame)
        capture.set_event(frame)
        capture.reset()
    for ident in (LIST, ALLOCATOR, 10, 11, 12, FENCE, QUEUE):
        capture.release(ident)
    result = load(capture.save(tmp_path))
    assert (result.findings, result.meta.summary.draws_executed) == ((), 3)


def copying_views(calls, views):
    capture = Gfxr()
    for _ in range(calls):
        capture.call(0x31077, DEVICE, u32(views) + u64(8) + u32(0) + u64(7) + u32(0, 2))
    return capture


def test_a_long_capture_may_copy_any_number_of_views(tmp_path):
    assert len(read_calls(copying_views(600, 512).save(tmp_path))) == len(read_calls(Gfxr().save(tmp_path)))


def test_a_huge_descriptor_copy_is_refused(tmp_path):
    capture = copying_views(1, 2**32 - 1)
    with pytest.raises(InputError, match="copies more render-target views"):
        read_calls(capture.save(tmp_path))


def test_texture_uploads_tables_and_enhanced_barriers(tmp_path):
    capture = Gfxr()
    capture.texture(10, state=0x400)
    source = u64(11) + u32(1) + u64(512) + u32(71, 64, 64, 1, 256)
    capture.call(0x31028, LIST, pointer(u64(10) + u32(0, 2)) + u32(0, 0, 0) + pointer(source) + u32(1))
    capture.call(0x31038, LIST, u32(1) + u64(0x40))
    group = u32(1, 1) + array(1, bytes(24) + u64(10) + bytes(28))
    capture.call(0x3113D, LIST, u32(1) + array(1, group))
    capture.call(0x31150, LIST, b"newer")
    assert texts(read_calls(capture.save(tmp_path)))[-4:] == [
        "list 4.CopyTextureRegion(dst={resource=texture 10, subresource=2}, "
        "src={resource=resource 11, offset=512, size=4096}, DstX=0, DstY=0, DstZ=0)",
        "list 4.SetGraphicsRootDescriptorTable(index=1, BaseDescriptor=0x40)",
        "list 4.Barrier(resources=[texture 10])",
        "list 4.call 0x31150()",
    ]


def test_other_apis_versions_and_json_are_refused_by_name(tmp_path):
    path = tmp_path / "other"
    for data, message in (
        (b"GFXR" + u32(0, 0, 0) + block(4, struct.pack("<IQ", 0x11000, 1)), "is a Vulkan capture"),
        (b"GFXR" + u32(1, 0, 0), "version 1.0"),
        (b'{"header":{"source-path":"a.gfxr"}}', "open the .gfxr file"),
    ):
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            read_calls(path)


def test_real_vulkan_captures_are_refused_by_name(shared):
    paths = list((shared / "samples" / "gfxreconstruct" / "public-vulkan").glob("*.gfxr"))
    assert paths
    for path in paths:
        with pytest.raises(InputError, match="is a Vulkan capture"):
            read_calls(path)
