import pytest

from queuescope.debug.describe import finding_tooltip, tooltip, wait_tooltip
from queuescope.debug.pages.bundle import bundle_page
from queuescope.debug.pages.details import details_page
from queuescope.debug.pages.frame import frame_page
from queuescope.debug.pages.objects import object_page
from queuescope.debug.pages.page import Table, page_text, plain
from queuescope.debug.pages.pipeline import pipeline_page
from queuescope.debug.pages.source import source_page
from queuescope.debug.pages.state import state_page
from queuescope.debug.pages.why import why_page
from queuescope.debug.session import Session
from queuescope.debug.warm import warm_up
from queuescope.examples import examples
from queuescope.loading import load
from queuescope.packets import disassemble
from support import stories
from support.frame_loop import frame_loop
from support.logs import call, run
from support.stories import cpu, finding, gpu, obj

PAGES = [bundle_page, details_page, frame_page, object_page, pipeline_page, source_page, state_page, why_page]


def on_finding(capture, rule):
    session = Session(capture)
    session.select_finding(finding(capture, rule))
    return session


def on_event(capture, event):
    session = Session(capture)
    session.select(event)
    return session


@pytest.mark.parametrize(
    "story",
    [stories.upload_frame, stories.owner_deadlock, stories.indirect_bundle, stories.lost_state, lambda: run(nodes=1)],
)
def test_every_page_says_something_about_everything(story):
    capture = story()
    warm_up(capture)
    session = Session(capture)
    choices = [(session.seek_time, capture.meta.duration)]
    choices += [(session.select, event) for event in range(len(capture.calls) + len(capture.nodes))]
    choices += [(session.select_object, each) for each in range(len(capture.calls.objects))]
    choices += [(session.select_finding, each) for each in range(len(capture.findings))]
    for choose, target in choices:
        choose(target)
        assert all(page_text(page(session)).strip() for page in PAGES)


def test_a_dropped_bundle_shows_its_size_word_against_its_limit():
    session = on_finding(stories.indirect_bundle(size=1028), "bundle-dropped")
    assert "1,028, which is 4 bytes over" in page_text(details_page(session))
    assert "00000404 = 1,028 bytes" in page_text(bundle_page(session))


def test_the_selected_packet_is_marked_beside_its_bytes():
    capture = stories.indirect_bundle()
    page = bundle_page(on_event(capture, gpu(capture, "tree")))
    rows = next(block for block in page if isinstance(block, Table) and block.columns).rows
    assert [row.mark for row in rows] == ["", "", "current"]
    assert plain(rows[0].cells[1]).startswith("D3")


def test_an_unpatched_site_shows_its_placeholder():
    text = page_text(bundle_page(on_finding(stories.indirect_bundle(offline=True), "bundle-unpatched")))
    assert "FFFFFFFF" in text
    assert "(unpatched)" in text


def test_lost_state_names_the_call_that_cleared_it():
    capture = stories.lost_state()
    lines = page_text(details_page(on_finding(capture, "draw-without-pipeline"))).splitlines()
    assert any(line.startswith("Empty here: vs") and f"#{cpu(capture, 'execute') + 1} " in line for line in lines)
    assert "restore  FALSE" in page_text(details_page(on_event(capture, gpu(capture, "execute"))))


def test_the_state_page_marks_only_what_the_step_changed():
    capture = stories.upload_frame()
    page = state_page(on_event(capture, gpu(capture, "uploaded")))
    changed = {plain(row.cells[0]) for block in page if isinstance(block, Table) for row in block.rows if row.mark}
    assert "upload" in changed
    assert not changed & {"done", "main"}


def test_the_overview_says_what_was_not_checked():
    text = page_text(details_page(Session(run(call("Signal", "gfx", fence="done", value=1), partial=True))))
    assert "Not checked" in text
    assert "deadlock" in text


def test_an_allocator_shows_which_recording_is_still_running():
    capture = run(*frame_loop(frames=2))
    session = on_event(capture, gpu(capture, "triangle"))
    session.select_object(obj(capture, "memory"))
    assert page_text(object_page(session)).count("running") == 1


def test_the_source_page_shows_a_scenarios_own_line():
    example = next(each for each in examples() if each.source.suffix == ".py")
    capture = load(example.source)
    (table,) = (block for block in source_page(on_event(capture, 0)) if isinstance(block, Table))
    number, text = next(map(plain, row.cells) for row in table.rows if row.mark)
    assert example.source.read_text(encoding="utf-8").splitlines()[int(number) - 1] == text


def test_tooltips_name_the_thing_and_its_place():
    capture = stories.upload_frame()
    assert "list scene › shadows › bundle props" in tooltip(capture, gpu(capture, "bush"))
    hold = capture.waits.event.tolist().index(gpu(capture, "await upload"))
    assert "queue gfx is held: upload ≥ 7" in wait_tooltip(capture, hold)
    assert finding_tooltip(run(*frame_loop(waits=False, frames=3)), 1).startswith(
        "1. error: allocator-in-flight (2 of 2)"
    )


def test_a_place_in_a_message_is_given_its_event_id():
    capture = run(call("CreateFence", name="never"), call("WaitForValue", "never", value=1), platform="pc")
    session = Session(capture)
    assert "line 3 = #2" in page_text(details_page(session))
    session.next_finding()
    assert "line 3 = #2" in page_text(details_page(session))


def test_calls_after_the_last_present_do_not_count_as_a_frame():
    session = Session(load(examples()[0].capture))
    assert page_text(frame_page(session)).startswith("Frame 4 of 4")


def test_a_long_bundles_listing_follows_the_selection():
    packets = [{"call": "Dispatch", "label": f"d{n}"} for n in range(100)]
    capture = run(
        call("CreateCommandQueue", name="q", type="direct"),
        call("CreateCommandAllocator", name="memory", type="direct"),
        call("CreateCommandList", name="l", type="direct", allocator="memory"),
        call("CreateBuffer", name="b", size=4096, flags="ALLOW_INDIRECT_BUFFER|PAGE_GPU_EXECUTE"),
        call("WriteBundle", "b", offset=0, packets=packets),
        call("ExecuteIndirectBundleX", "l", buffer="b", offset=0, max_size="exact"),
        call("Close", "l"),
        call("ExecuteCommandLists", "q", lists=["l"]),
        platform="xbox-series",
    )
    session = Session(capture)
    session.select(gpu(capture, "d50"))
    lines = disassemble(capture.calls, capture.bundle_bytes.raw(0))
    table = [block for block in bundle_page(session) if isinstance(block, Table)][-1]
    assert [(plain(row.cells[0]), plain(row.cells[2])) for row in table.rows] == [
        (f"{line.offset:04X}", line.text) for line in lines[47:79]
    ]
    assert "Packets 48 to 79 of 100" in page_text(bundle_page(session))
