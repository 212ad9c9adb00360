"""Saving and opening `.qscope` files, whole and damaged."""

import io
import json
import os
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import xxhash
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from queuescope.calls.plain import call_text
from queuescope.capture.file import codec, save
from queuescope.capture.file.layout import MANIFEST, TABLES
from queuescope.capture.file.reader import open_capture
from queuescope.capture.file.spill import Spill
from queuescope.capture.meta import Bookmark
from queuescope.debug.warm import warm_up
from queuescope.errors import InputError, LimitError, OutputError, QueuescopeError
from queuescope.export.calls import write_calls
from queuescope.export.events import write_events
from queuescope.export.perfetto import write_perfetto
from queuescope.export.table import write_csv
from queuescope.limits import Limits
from queuescope.loading import Options, load
from queuescope.resources import data_path
from queuescope_app.screenshot.files import finding_png
from support.logs import call, run

FORMAT_1 = Path(__file__).with_name("format-1.qscope")


def columns(capture):
    calls = capture.calls
    own = {"calls": calls.rows, "forms": calls.forms, "objects": calls.objects, "strings": calls.strings}
    tables = {name: own[name] if name in own else getattr(capture, name) for name in TABLES}
    return {f"{name}.{key}": getattr(table, key).tolist() for name, table in tables.items() for key in table.columns()}


def forge(path, change):
    """Let `change(manifest, members)` alter a file, then put its checksums right."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    for name, data in members.items():
        if name.endswith(".npy"):
            table, key = name.removesuffix(".npy").split("/")
            manifest["tables"][table]["columns"][key]["xxh3"] = xxhash.xxh3_64_hexdigest(data)
    members[MANIFEST] = json.dumps(manifest).encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def set_value(members, name, row, value):
    values = np.load(io.BytesIO(members[name]))
    values[row % len(values)] = np.array(value).astype(values.dtype)
    members[name] = b"".join(codec.encode(values, compressed=False))


@pytest.fixture
def saved(game, tmp_path):
    game.save(tmp_path / "game.qscope")
    return tmp_path / "game.qscope"


@pytest.mark.parametrize("compress", [False, True])
def test_a_capture_comes_back_the_same_and_saves_to_the_same_bytes(game, tmp_path, monkeypatch, compress):
    monkeypatch.setattr(codec, "_BLOCK_ROWS", 100)
    save(game, tmp_path / "a", compress=compress)
    opened = load(tmp_path / "a")
    assert columns(opened) == columns(game)
    assert (opened.meta, opened.calls.origin, opened.calls.settings) == (
        game.meta,
        game.calls.origin,
        game.calls.settings,
    )
    assert list(opened.calls.forms) == list(game.calls.forms)
    save(opened, tmp_path / "b", compress=compress)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_numpy_reads_the_columns_and_a_constant_one_has_no_member(game, saved):
    with np.load(saved) as archive:
        assert archive["slices/start"].tolist() == game.slices.start.tolist()
        assert "calls/t" not in archive


def test_a_format_1_file_still_opens():
    capture = load(FORMAT_1)
    assert columns(capture)["calls.line"] == list(range(2, len(capture.calls) + 2))
    assert "allocator-in-flight" in {finding.rule for finding in capture.errors}
    assert capture.bookmarks == (Bookmark(3, "here"),)
    assert "DrawInstanced" in {form.call for form in capture.calls.forms}


def test_getting_a_capture_ready_for_the_window_decodes_no_more_forms_than_it_shows(game, saved):
    opened = open_capture(saved)
    warm_up(opened)
    assert "all" not in vars(opened.calls.forms)
    pairs = {(row, each) for row, form in enumerate(game.calls.forms) for each in form.named() + form.created()}
    assert set(zip(opened.mentions.form.tolist(), opened.mentions.object.tolist(), strict=True)) == pairs


def test_saving_over_its_own_file_keeps_the_capture_usable_and_its_bookmarks(game, saved):
    opened = open_capture(saved)
    opened.bookmarks = (Bookmark(5, "why so late?"),)
    opened.save(saved, compress=True)
    assert columns(opened) == columns(game)
    assert open_capture(saved).bookmarks == opened.bookmarks


def test_only_an_option_that_changes_something_simulates_again(saved):
    forge(saved, lambda manifest, members: manifest["meta"].update(duration=7))
    assert load(saved, Options(platform="xbox-series")).meta.duration == 7
    assert load(saved, Options(platform="pc")).meta.duration > 7


def test_threads_share_one_reading_of_a_column(saved):
    capture = open_capture(saved)
    with ThreadPoolExecutor(8) as pool:
        addresses = pool.map(lambda _: capture.slices.start.ctypes.data, range(8))
    assert len(set(addresses)) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "can no longer be read"),
        (lambda path: path.write_bytes(path.read_bytes()[:500]), "has changed since it was opened"),
        (lambda path: path.write_bytes(b"x" + path.read_bytes()), "has changed since it was opened"),
    ],
)
def test_a_file_that_changes_while_open(game, saved, spoil, message):
    capture = open_capture(saved)
    starts = capture.slices.start
    spoil(saved)
    assert starts.tolist() == game.slices.start.tolist()
    with pytest.raises(InputError, match=message):
        _ = capture.nodes.start


def test_damaged_cut_and_newer_files(game, saved):
    whole = saved.read_bytes()
    place = whole.index(game.slices.end.tobytes())
    saved.write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
    with pytest.raises(InputError, match=r"is damaged: the column slices\.end does not match its checksum"):
        _ = load(saved).slices.end
    for content, message in (
        (whole[:-100], "is damaged: it is cut short"),
        (whole.replace(b"queuescope-format1", b"queuescope-format2"), "has format 2"),
        (b"hello", "is not a queuescope capture"),
    ):
        saved.write_bytes(content)
        with pytest.raises(InputError, match=message):
            load(saved)


@pytest.mark.parametrize(
    ("member", "row", "value", "message"),
    [
        ("slices/name", 0, 10**6, "points outside the strings"),
        ("slices/event", 0, -2, "points outside the events"),
        ("calls/thread", 3, 2, "points outside the threads"),
        ("calls/form", 3, -1, "points outside the forms"),
        ("slices/style", 0, 200, "has no meaning"),
        ("nodes/parent", 1, 1, "does not describe a tree"),
        ("strings/end", 1, 10**12, "does not divide its bytes"),
    ],
)
def test_a_bad_index_under_a_good_checksum(saved, member, row, value, message):
    forge(saved, lambda manifest, members: set_value(members, f"{member}.npy", row, value))
    with pytest.raises(InputError, match=message):
        columns(open_capture(saved))


def test_a_length_that_no_bytes_vouch_for_is_refused(saved):
    def inflate(manifest, members):
        table = manifest["tables"]["bundle_reads"]
        table["rows"] = 10**8
        table["columns"] = {key: {"length": 10**8, "constant": 0} for key in table["columns"]}

    with pytest.raises(LimitError, match="--max-calls"):
        open_capture(saved, Limits(max_calls=10))
    forge(saved, inflate)
    with pytest.raises(InputError, match="has rows but no data"):
        open_capture(saved)


def test_text_that_would_unpack_without_end_is_refused(saved):
    forge(saved, lambda manifest, members: manifest["tables"]["strings"]["columns"]["data"].update(length=2**40))
    with pytest.raises(LimitError, match=r"bytes, past the limit .* --max-calls"):
        open_capture(saved)


def test_counts_that_the_tables_do_not_bear_out_are_refused(saved):
    forge(saved, lambda manifest, members: manifest["meta"]["summary"].update(threads=2**31 - 1))
    with pytest.raises(InputError, match="counts do not agree"):
        open_capture(saved)


def test_arguments_that_are_not_json_are_refused(game, saved):
    forge(saved, lambda manifest, members: set_value(members, "calls/extra.npy", 0, game.calls.objects.name[0]))
    with pytest.raises(InputError, match="arguments cannot be read"):
        call_text(open_capture(saved).calls, 0)


def test_a_form_under_another_tag_is_refused(game, saved):
    forge(saved, lambda manifest, members: set_value(members, "forms/tag.npy", 0, game.calls.forms.tag[-1]))
    for use in (list, lambda forms: forms[0]):
        with pytest.raises(InputError, match="listed under another kind"):
            use(open_capture(saved).calls.forms)


def test_bars_out_of_order_can_still_be_pictured(qapp, saved):
    forge(saved, lambda manifest, members: [set_value(members, "slices/start.npy", row, 0) for row in range(9, 99, 7)])
    assert finding_png(open_capture(saved), None).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("example", "member", "value"),
    [
        ("bundle-over-budget", "bundle_reads/outcome", 0),
        ("bundle-over-budget", "bundle_reads/node", 0),
        ("owner-deadlock", "nodes/lane", -1),
        ("owner-deadlock", "waits/kind", 2),
        ("bundle-over-budget", "tracks/lane", 0),
    ],
)
def test_tables_that_contradict_each_other_can_still_be_shown(qapp, tmp_path, example, member, value):
    def change(manifest, members):
        table, key = member.split("/")
        manifest["tables"][table]["columns"][key]["constant"] = value

    save(load(data_path("captures", f"{example}.qscope")), tmp_path / "a.qscope")
    forge(tmp_path / "a.qscope", change)
    use(tmp_path / "a.qscope")
    assert finding_png(load(tmp_path / "a.qscope"), 0).startswith(b"\x89PNG")


def test_no_path_is_saved(tmp_path):
    capture = run(
        call("CreateFence", name=r"C:\Users\bob smith\fences\a", at="/home/bob/src/x.cpp:12", thread="/Users/bob"),
        call("SetMarker", text=r"load \\nas\bob\b.dds", label="/Game/Maps/Dock", file=r"D:\bob\"c.dds"),
        call("SetMarker", text=r"/c/Users/bob/a /nfs/home/bob C:\USERS\bob", sizes={r"C:\Users\bob\d.dds": 1}),
        not_checked={"deadlock": r"see C:\Users\bob\notes.txt"},
    )
    save(capture, tmp_path / "a.qscope")
    content = (tmp_path / "a.qscope").read_bytes()
    assert b"bob" not in content
    assert all(kept in content for kept in (b"x.cpp:12", b"load b.dds", b"/Game/Maps/Dock"))


def test_a_save_that_fails_leaves_the_old_file_and_nothing_else(game, saved):
    def fill_the_disk(stage, done, total):
        if done == 5:
            raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    with pytest.raises(OutputError, match="No space left"):
        save(game, saved, compress=True, progress=fill_the_disk)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
    with pytest.raises(OutputError, match="there is no folder"):
        save(game, saved.parent / "missing" / "a.qscope")


def use(path):
    try:
        capture = load(path)
        columns(capture)
        write_calls(capture.calls, io.BytesIO())
        for write in (write_csv, write_events, write_perfetto):
            write(capture, io.BytesIO())
    except QueuescopeError as error:
        assert "\n" not in str(error)


@settings(suppress_health_check=list(HealthCheck))
@given(st.booleans(), st.lists(st.tuples(st.integers(-12_000, 20_000), st.integers(0, 255)), min_size=1, max_size=3))
def test_any_damaged_file_opens_or_is_refused(game, tmp_path, compress, edits):
    save(game, tmp_path / "a.qscope", compress=compress)
    data = bytearray((tmp_path / "a.qscope").read_bytes())
    for place, value in edits:
        data[place % len(data)] = value
    (tmp_path / "a.qscope").write_bytes(data)
    use(tmp_path / "a.qscope")


@settings(suppress_health_check=list(HealthCheck))
@given(st.integers(0, 999), st.integers(0, 9999), st.integers(-2, 300) | st.integers(-(2**63), 2**63 - 1))
def test_any_forged_value_opens_or_is_refused(game, tmp_path, member, row, value):
    def change(manifest, members):
        names = [name for name in members if name.endswith(".npy") and len(members[name]) > 128]
        set_value(members, names[member % len(names)], row, value)

    save(game, tmp_path / "a.qscope")
    forge(tmp_path / "a.qscope", change)
    use(tmp_path / "a.qscope")


def test_spilled_columns_hold_the_same_values_and_outlive_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("queuescope.capture.file.spill._WORTH_IT", 1)
    path = tmp_path / "copy.qscope"
    path.write_bytes(Path(__file__).with_name("format-1.qscope").read_bytes())
    held, spilled = open_capture(path).nodes.start, open_capture(path, spill=True).nodes.start
    path.unlink()
    assert held.any()
    assert np.array_equal(held, spilled)


def test_columns_that_are_taken_in_no_longer_need_their_temporary_files(monkeypatch):
    files = []
    monkeypatch.setattr("queuescope.capture.file.spill._WORTH_IT", 1)
    monkeypatch.setattr("queuescope.capture.file.spill._PIECE", 2**16)
    monkeypatch.setattr("tempfile.TemporaryFile", lambda make=tempfile.TemporaryFile: _kept(make(), files))
    spill, values = Spill(), np.arange(30_000)
    spill.active = True
    kept = spill.keep(values)
    assert len(list(spill.take_in())) == 4
    with os.fdopen(files.pop(), "r+b") as stream:
        stream.seek(0)
        stream.write(bytes(values.nbytes))
    spill.put_away()
    assert np.array_equal(kept, values)
    assert spill.keep(values) is values


def _kept(stream, files):
    files.append(os.dup(stream.fileno()))
    return stream
