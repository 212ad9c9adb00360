import sys
from textwrap import dedent, indent

import pytest

from queuescope.calls.vocabulary import WriteBundle
from queuescope.errors import InputError
from queuescope.loading import Options, load
from queuescope.scenario import DIRECT, ResourceFlag, ScenarioError, scenario
from queuescope_app.cli import main as command_line

HEAD = 'from queuescope.scenario import *\n@scenario("xbox-series")\ndef sketch(device):\n'


def write(folder, body, name="sketch.py", before=""):
    path = folder / name
    path.write_text(before + HEAD + indent(dedent(body), "    "), encoding="utf-8")
    return path


def test_overrides_reach_the_running_scenario(tmp_path):
    path = write(
        tmp_path,
        """\
        physics = device.CreateCommandList("physics", COMPUTE, device.CreateCommandAllocator("memory", COMPUTE))
        physics.ExecuteIndirectBundleX(device.CreateBuffer("code", 64, flags=ResourceFlag.PAGE_GPU_EXECUTE), 0, 0)
        device.SetMarker("closed" if physics.Close() == HResult.S_OK else "failed")
        """,
    )
    for options, marker in ((Options(), "closed"), (Options(gdk="2023-10"), "failed")):
        calls = load(path, options).calls
        assert calls.form(len(calls) - 1).text == marker


def test_a_file_saved_on_windows_gives_the_same_calls(tmp_path):
    path = write(tmp_path, 'device.SetMarker("é")\n')
    plain = load(path).calls
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    saved = load(path).calls
    assert (saved.form(0), saved.origin.sources) == (plain.form(0), plain.origin.sources)


def test_each_scenario_imports_the_helpers_beside_it(tmp_path):
    for name in ("one", "two"):
        folder = tmp_path / name
        folder.mkdir()
        (folder / "engine_parts.py").write_text(
            f"def mark(device):\n    device.SetMarker({name!r})\n", encoding="utf-8"
        )
        calls = load(write(folder, "engine_parts.mark(device)", before="import engine_parts\n")).calls
        assert (calls.form(0).text, calls.strings[calls.rows.at[0]]) == (name, "engine_parts.py:2")
        assert str(folder) not in sys.path


def test_a_scenario_that_raises_fails_check_with_its_own_traceback(tmp_path, capsys):
    path = write(tmp_path, 'print("hello")\ndevice.CreateFence("done")\n{}["missing"]\n')
    assert command_line(["check", str(path), "--json"]) == 2
    out, err = capsys.readouterr()
    assert out.startswith("{")
    assert 'File "sketch.py", line 6, in sketch' in err
    assert "KeyError: 'missing'" in err
    assert str(tmp_path) not in load(path).calls.origin.stopped


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (\n", "sketch.py:1: not valid Python"),
        ("x = 1\n", "has no scenario"),
        ("x = 1\nimport no_such_module\n", "sketch.py:2: ModuleNotFoundError"),
        (HEAD + "    pass\nother = scenario()(print)\n", r"several scenarios \(sketch, other\)"),
        (HEAD.replace('("xbox-series")', "") + "    pass\n", "name the device"),
    ],
)
def test_a_file_without_a_scenario_to_run_says_why(tmp_path, text, message):
    (tmp_path / "sketch.py").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load(tmp_path / "sketch.py")


@pytest.fixture
def bundle(tmp_path):
    @scenario("xbox-series")
    def build(device):
        device.CreateFence("shifts the handles")
        packets = device.CreatePackets(offline=True)
        packets.SetPipelineState(device.CreateGraphicsPipelineState("marble"))
        packets.IASetPrimitiveTopology()
        packets.DrawIndexedInstanced(36, reads=[device.CreateTexture("veins").subresource(1)], label="horse")
        packets.save(tmp_path / "statue.bundle")

    build.run()
    return tmp_path / "statue.bundle"


def play(path, *, patch=True, pipeline="marble"):
    @scenario("xbox-series")
    def main(device):
        device.CreateTexture("veins")
        device.CreateGraphicsPipelineState(pipeline).Release()
        device.CreateGraphicsPipelineState(pipeline)
        code = device.CreateBuffer("code", 256, flags=ResourceFlag.ALLOW_INDIRECT_BUFFER)
        size = code.WriteBundle(0, device.LoadPackets(path))
        if patch:
            code.PatchBundle(0)
        scene = device.CreateCommandList("scene", DIRECT, device.CreateCommandAllocator("memory"))
        scene.ExecuteIndirectBundleX(code, 0, size)
        scene.Close()
        device.CreateCommandQueue("gfx").ExecuteCommandLists([scene])

    return main.run()


def test_a_saved_bundle_runs_in_another_scenario_once_patched(bundle):
    patched, unpatched = play(bundle), play(bundle, patch=False)
    assert (patched.findings, patched.meta.summary.draws_executed) == ((), 1)
    assert "horse" in [patched.calls.strings[label] for label in patched.nodes.label]
    assert ([each.rule for each in unpatched.findings], unpatched.meta.summary.draws_executed) == (
        ["bundle-unpatched"],
        0,
    )


def test_a_bundle_that_cannot_be_loaded_says_why(bundle):
    with pytest.raises(ScenarioError, match="uses pipeline marble, which has not been created"):
        play(bundle, pipeline="granite")
    bundle.write_bytes(bundle.read_bytes()[:-5])
    with pytest.raises(ScenarioError, match="is not an offline bundle, or is damaged"):
        play(bundle)


def test_a_second_load_names_the_objects_made_since_and_packets_grow_by_their_size(bundle):
    @scenario("xbox-series")
    def main(device):
        device.CreateTexture("veins")
        code = device.CreateBuffer("code", 1024)
        for _ in range(2):
            pipeline = device.CreateGraphicsPipelineState("marble")
            packets = device.LoadPackets(bundle)
            sizes = packets.size, packets.size
            packets.DrawInstanced()
            assert sizes[0] == sizes[1] < packets.size == code.WriteBundle(0, packets)
            pipeline.Release()

    calls = main.run().calls
    first, second = (calls.forms[calls.form(row).packets[0].form] for row in calls.where(WriteBundle))
    assert first.named() < second.named()
