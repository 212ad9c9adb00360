import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QImage

from queuescope.debug.session import Session
from queuescope.errors import InputError
from queuescope.examples import examples
from queuescope.loading import load
from queuescope_app.screenshot.embedded import read_view
from queuescope_app.screenshot.files import finding_png, painted, save_picture
from queuescope_app.screenshot.framing import default_session, finding_session
from queuescope_app.screenshot.request import Picture
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.story import story_of
from support.cli import queuescope
from support.data import CASES
from support.logs import call, run, write_log
from support.runs import crowd_calls, deadlock_calls, node_named, upload, upload_calls

BUG = upload_calls(reset_early=True)


def colours(path):
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGB32)
    values, counts = np.unique(np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF, return_counts=True)
    return {f"#{value:06X}": count for value, count in zip(values.tolist(), counts.tolist(), strict=True)}


def test_the_default_is_the_worst_finding_with_both_ends_and_only_their_lanes(shoot):
    svg, capture = shoot(BUG), run(*BUG)
    assert {"ERROR", "allocator-in-flight", "1", "2", "main", "gfx"} <= set(svg.texts)
    assert capture.findings[0].message in svg.text
    for event in (capture.occurrences.event[0], capture.occurrences.other[0]):
        assert any(text.startswith(f"#{capture.call_of(event) + 1} ") for text in svg.texts)
    assert "dma" not in svg.texts
    assert "Fix: Signal a fence" in svg.text
    assert re.search(r"run\.jsonl \([0-9a-f]+\) .* simulated.* lanes? hidden .*queuescope \d", svg.text)


def test_without_a_finding_it_is_the_whole_run(shoot):
    svg = shoot(upload_calls())
    assert {"NO FINDINGS", "main", "gfx", "dma", "uploaded", "terrain", "Waiting"} <= set(svg.texts)
    assert "whole run" in svg.text


def test_the_whole_run_says_what_its_badges_stand_for(shoot):
    assert "allocator-in-flight: " in shoot(BUG, "--range", "all").text


def test_an_svg_is_shapes_and_text(shoot):
    svg = shoot(upload_calls())
    assert not svg.all("image")
    assert {"#56b4e9", "#cc79a7"} <= {group.get("fill") for group in svg.all("g") if len(group)}
    assert all("sans-serif" in text.get("font-family") for text in svg.all("text"))


@pytest.mark.parametrize("options", [(), ("--tree",), ("--window",)])
def test_a_pdf_has_fonts_and_no_picture_of_itself(shoot, options):
    data = shoot(BUG, *options, name="out.pdf").read_bytes()
    assert data.startswith(b"%PDF")
    assert b"/FontFile" in data
    assert all(int(width) < 400 for width in re.findall(rb"/Width (\d+)", data))


@pytest.mark.parametrize(("theme", "background"), [("light", "#FFFFFF"), ("dark", "#1E1E1E")])
def test_a_png_has_the_size_scale_and_theme_asked_for(shoot, theme, background):
    path = shoot(BUG, "--size", "900x640", "--scale", "1.5", "--theme", theme, name="out.PNG")
    assert QImage(str(path)).size().toTuple() == (1350, 960)
    found = colours(path)
    assert max(found, key=found.get) == background
    assert found["#56B4E9"] > 1000
    assert found["#D55E00"] > 100


def test_a_deadlock_shows_its_cycle_and_the_signals_that_never_ran(shoot):
    svg = shoot(deadlock_calls())
    assert {"deadlock", "queue gfx", "queue async", "Never ran"} <= set(svg.texts)
    assert sum("never reached" in text for text in svg.texts) >= 2
    assert "lit ≥ 1" in svg.text
    assert "drawn ≥ 1" in svg.text
    alone = shoot(deadlock_calls(), "--cycle")
    assert "queue async" in alone.texts
    assert "Never ran" not in alone.texts


def test_the_tree_and_the_window(shoot):
    assert "Reset" in shoot(BUG, "--tree").texts
    window = shoot(BUG, "--window", "--size", "1400x900")
    assert "Whole run" in window.text
    assert window.root.get("viewBox") == "0 0 1400 900"


@pytest.mark.parametrize("options", [(), ("--window",)])
def test_an_svgs_clips_hide_none_of_the_finding(shoot, options):
    svg = shoot(BUG, *options)
    parts = {text for text in svg.texts if re.match(r"#\d+ (Reset|list)|Allocator ", text)}
    assert len(parts) >= 3
    assert parts <= set(svg.seen())


def test_a_picture_of_the_tree_names_both_ends_and_their_lanes(shoot):
    assert re.search(r"Related: #\d+ .*queue gfx.*Found here: #\d+ .*thread main", shoot(BUG, "--tree").text)


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("reports/buffer-regrown-early-bug", "1 is over before 2 starts"),
        ("engine/upload-ring-wraps-early", "2 even comes before 1"),
        ("engine/upload-ring-wraps-early", "Waiting for this would be enough: #28 "),
        ("reports/first-handoff-zero-bug", "The last wait, which is met too soon: #21 "),
        ("reports/first-handoff-zero-bug", "Wait met at once"),
        ("reports/pool-shares-allocator-bug", "#8 CreateCommandList second (dropped)"),
        ("reports/queue-waits-on-itself-bug", "After the run"),
    ],
)
def test_the_words_fit_what_happened(qapp, case, sentence):
    capture = load(CASES / f"{case}.jsonl")
    assert sentence in painted(default_session(capture), Picture(), "svg").decode()


def test_the_footer_breaks_only_between_its_parts(shoot):
    for width in range(600, 760, 20):
        assert any(re.search(r"\d lanes? hidden", text) for text in shoot(BUG, "--size", str(width)).texts)


def test_a_range_an_event_and_a_callout(shoot):
    assert "range 100000:250000 ns" in shoot(BUG, "--range", "100:250us").text
    assert "event 3" in shoot(BUG, "--event", "3").text
    assert "made here" in shoot(BUG, "--callout", "2:made here").texts


def test_a_small_picture_is_shrunk_with_nothing_left_out(shoot):
    svg = shoot(BUG, "--size", "320x200")
    assert svg.root.get("viewBox") == "0 0 320 200"
    assert {"allocator-in-flight", "main", "gfx"} <= set(svg.texts)
    assert "Found here" in svg.text


def test_a_finding_is_enlarged_to_fill_a_large_picture(shoot):
    small = colours(shoot(BUG, "--size", "1280x720", "--scale", "1", name="small.png"))
    large = shoot(BUG, "--size", "3840x2160", "--scale", "1", name="large.png")
    assert QImage(str(large)).size().toTuple() == (3840, 2160)
    assert colours(large)["#D55E00"] > 8 * small["#D55E00"]


def test_lanes_that_do_not_fit_are_counted(shoot):
    svg = shoot(crowd_calls(60), "--size", "800x500")
    shown = sum(text.startswith("worker ") for text in svg.texts)
    assert 0 < shown < 60
    assert f"{60 - shown} lanes hidden" in svg.text


@pytest.mark.parametrize("name", ["<img src=x>&amp;", "]]>\x01\x1b[0m", "a|b=1+1 🙂", "\u202eevil", "w" * 5000])
def test_names_stay_text_and_stay_inside(shoot, name):
    svg = shoot(upload_calls(reset_early=True, queue=name + "q", scene=name))
    assert not svg.all("img")
    assert max(map(len, svg.texts)) < 400
    if name.isprintable() and len(name) < 20:
        assert name.rstrip(" 🙂") in svg.text


def test_anonymize_leaves_no_name(shoot):
    text = shoot(upload_calls(reset_early=True, queue="secretq", scene="secret"), "--anonymize").text
    assert "allocator-in-flight" in text
    assert not re.search("secret|terrain|run.jsonl", text)


def test_a_png_carries_its_view(qapp, tmp_path):
    session = Session(upload())
    session.select(node_named(session.capture, "terrain"))
    session.view.show(1234, 567_890)
    session.view.set_collapsed(0, True)
    session.set_filter("terrain   sky")
    save_picture(session, Picture(), tmp_path / "view.png")

    saved, other = read_view(tmp_path / "view.png"), Session(session.capture)
    other.restore(saved.snapshot)
    assert saved.digest == session.capture.calls.origin.digest
    assert other.snapshot() == session.snapshot()
    assert (other.step, other.selected, other.view.start) == (session.step, session.selected, 1234)


def test_other_pngs_have_no_view_and_a_damaged_one_is_refused(qapp, tmp_path):
    image, path = QImage(4, 4, QImage.Format.Format_RGB32), tmp_path / "other.png"
    image.fill(0)
    image.save(str(path))
    assert read_view(path) is None
    image.setText("queuescope-view", "7b")
    image.save(str(path))
    with pytest.raises(InputError, match=r"other\.png: its saved view cannot be read"):
        read_view(path)


def test_the_same_capture_gives_the_same_picture(qapp):
    assert finding_png(run(*BUG), 0) == finding_png(run(*BUG), 0) != finding_png(run(*BUG), None)


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_every_finding_of_every_example_has_all_its_parts_in_view(qapp, example):
    capture = load(example.source)
    for finding in capture.findings:
        session = finding_session(capture, finding.first)
        for note in story_of(capture, finding.first).notes:
            place = TimelineIndex(capture).place_of(note.event, note.wait)
            assert place.lane not in session.view.hidden
            assert place.start <= session.view.end
            assert place.end >= session.view.start
        assert finding.rule.encode() in painted(session, Picture(), "svg")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--size", "0x0"), "cannot be 0x0"),
        (("--size", "big"), "is not a size"),
        (("--size", "16000x16000"), "too large"),
        (("--scale", "nan"), "scale nan"),
        (("--finding", "9"), "there is no finding 9"),
        (("--event", "0"), "there is no event 0"),
        (("--range", "5:2"), "nor a range of time"),
        (("--range", "9s:10s"), "the run ends at"),
        (("--range", "1:2ms", "--callout", "1:early"), "outside the --range"),
        (("--cycle",), "no deadlock"),
        (("--tree", "--window"), "only one of"),
        (("--size", "16000x200"), "needs a height of"),
    ],
)
def test_an_impossible_picture_is_refused_and_the_old_file_kept(qapp, tmp_path, options, complaint):
    output = tmp_path / "out.png"
    output.write_bytes(b"old")
    assert complaint in queuescope("screenshot", write_log(tmp_path / "a.jsonl", *BUG), "-o", output, *options).refusal
    assert output.read_bytes() == b"old"


@pytest.mark.parametrize(("name", "complaint"), [("out.gif", "must end in"), ("missing/out.png", "no folder")])
def test_a_bad_output_is_refused(qapp, tmp_path, name, complaint):
    assert complaint in queuescope("screenshot", write_log(tmp_path / "a.jsonl", *BUG), "-o", tmp_path / name).refusal


def test_the_command_needs_neither_a_display_nor_pyqtgraph(tmp_path):
    log, output = write_log(tmp_path / "a.jsonl", call("Work", ns=5)), tmp_path / "out.png"
    script = "import sys; from queuescope_app.cli import main; print(main(sys.argv[1:]), 'pyqtgraph' in sys.modules)"
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-c", script, "screenshot", log, "-o", output]
    assert subprocess.check_output(command, env=bare, encoding="utf-8").endswith("0 False\n")
    assert colours(output)["#0072B2"] > 1000
