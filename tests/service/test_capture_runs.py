"""Running captures: files, many models, resuming, shards, lost connections and progress."""

import os
import pty
import re
import signal

import numpy as np
import pytest
from commandline import INPUT, PARTIAL, UNREACHABLE, FailingProxy, Shell, brick
from gltf_kit import Model
from harness import PATIENCE
from props import centre, decode_image, lens, panel
from puppet import until
from relay import Relay

SMALL = {"width": 24, "height": 18}
SPIN = {"model": "brick.stl", "turntable": {"frames": 7}, "camera": SMALL}
MANY = {"models": "shelf", "turntable": {"frames": 3}, "camera": SMALL}


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick(high=(4, 2, 1)))
    shell.write("shelf/a.stl", brick())
    shell.write("shelf/sub/Ünï {x}.STL", brick(high=(1, 3, 1)))
    shell.write("shelf/.hidden.stl", "junk")
    shell.write("shelf/notes.txt", "junk")
    return shell


def counts(result):
    """Frames rendered and frames kept."""
    found = re.search(r"rendered (\d+) frames?(?: and kept (\d+))?", result.err)
    return int(found[1]), int(found[2] or 0)


def test_files_are_those_of_a_plain_render_under_the_names_asked_for(shell):
    files = {"color": "rgb/{frame:02}.{ext}", "metadata": "{model}-{frame:1}.json"}
    table = {"frames": 2, "elevation": 10, "distance": 9, "target": [0, 0, 0]}
    outputs = {"color": "jpeg", "depth": "npy"}
    shell.capture(SPIN | {"turntable": table, "outputs": outputs, "files": files})
    names = "000000.depth.npy 000001.depth.npy brick-0.json brick-1.json report.json"
    assert list(shell.tree()) == [*names.split(), "rgb/00.jpg", "rgb/01.jpg"]
    assert shell.json("out/brick-1.json")["view"] == 1
    camera = "--size 24x18 --azimuth 180 --elevation 10 --radius 9 --target 0,0,0".split()
    plain = shell.run("render", "brick.stl", *camera, "-o", "-", "--format", "jpeg")
    assert shell.tree()["rgb/01.jpg"] == plain.stdout


def test_paths_start_at_the_script_and_flags_at_the_working_folder(shell, ff):
    shell.write("jobs/room.json", {"nodes": {"b": {"asset": "../brick.stl"}}})
    shell.write("jobs/a.json", {"scene": "room.json", "camera": SMALL, "output": "shots"})
    shell.run("capture", "jobs/a.json")
    shell.run("scene", "put", "capture-room", "jobs/room.json")
    shell.run("capture", shell.write("jobs/b.json", {"scene": "capture-room", "camera": SMALL}))
    ff.request("DELETE", "/v1/scenes/capture-room").ok()
    shell.run("capture", shell.write("jobs/c.json", {"camera": SMALL}), "--model", "brick.stl")
    pictures = {
        shell.tree(name)["000000.color.png"] for name in ("jobs/shots", "b-frames", "c-frames")
    }
    assert len(pictures) == 1 and centre(decode_image(pictures.pop()))[3] == 255


def test_a_bad_model_is_reported_and_the_rest_go_on(shell):
    shell.write("shelf/b.glb", "junk")
    result = shell.capture(MANY | {"models": ["shelf/", "absent.obj"]}, status=PARTIAL)
    assert (
        "shelf/b.glb: " in result.err and "absent.obj" in result.err and "2 of the 4" in result.err
    )
    assert {name.rsplit("/", 1)[0] for name in shell.tree()} == {"a", "sub/Ünï {x}", "report.json"}
    report = shell.json("out/report.json")["models"]
    assert [model["name"] for model in report if "error" in model] == ["b", "absent"]
    shell.write("shelf/b.glb", brick())
    assert counts(shell.capture(MANY, "--resume")) == (3, 6)
    assert "error" not in str(shell.json("out/report.json"))


def test_every_file_of_a_folder_is_captured_or_reported(shell):
    model = Model()
    model.node(model.primitive())
    shell.write("shelf/avatar.VRM", model.glb())
    shell.write("shelf/packed.zae", "junk")
    shell.write("shelf/a.blend", "BLENDER")
    shell.write("shelf/bare.obj", "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    views = [{}, {"camera": {"eye": [0, 0, 9], "target": [0, 0, 10]}}]
    script = {"models": "shelf", "camera": SMALL, "views": views}
    assert "shelf/a.blend: " in shell.capture(script, status=PARTIAL).err
    report = shell.json("out/report.json")
    models = {model["name"]: model for model in report["models"]}
    assert list(models) == ["a", "avatar", "bare", "packed", "sub/Ünï {x}", "a.blend"]
    assert [name for name in models if "error" in models[name]] == ["packed", "a.blend"]
    assert report["other_files"] == ["notes.txt"]
    lost, empty = models["bare"]["warnings"]
    assert "lost.mtl" in lost and "empty" in empty and models["a"]["warnings"] == [empty]
    assert counts(shell.capture(script, "--resume", status=PARTIAL)) == (0, 8)
    assert shell.json("out/report.json") == report


def test_the_report_has_the_scripts_own_warnings(shell):
    shell.write("poses.csv", "azimuth,mood\n0,1\n")
    shell.capture({"model": "brick.stl", "poses": "poses.csv", "camera": SMALL})
    (warning,) = shell.json("out/report.json")["warnings"]
    assert "poses.csv" in warning and "mood" in warning


def test_a_lone_bad_model_is_plain_bad_input(shell):
    assert (
        "x.glb" in shell.capture(SPIN | {"model": shell.write("x.glb", "junk")}, status=INPUT).err
    )


def test_models_of_one_name_do_not_overwrite_each_other(shell):
    models = [shell.write(name, brick()) for name in ("p/m.stl", "q/m.stl", "m.STL", "n.stl")]
    lines = shell.views({"models": models})
    assert [line["model"] for line in lines] == ["m.stl-0", "m.stl-1", "m.STL", "n"]
    assert "{model}" in shell.capture(MANY | {"files": "{frame}.png"}, status=INPUT).err


def test_a_private_daemon_serves_a_folder_that_holds_its_own_output(shell):
    del shell.variables["FARFRAME_SERVER"]
    script = {"models": "shelf", "camera": SMALL, "outputs": {"position": "ply"}}
    script["scene"] = {"nodes": {"twin": {"asset": "shelf/a.stl"}}}
    shell.write("shelf/out/a/000000.position.ply", "from an earlier run")
    assert counts(shell.capture(script, "-o", "shelf/out", "--workers=1")) == (2, 0)


def test_resume_renders_only_what_is_missing_damaged_or_outdated(shell):
    assert counts(shell.capture(SPIN, "--resume")) == (7, 0)
    whole = shell.tree()
    assert counts(shell.capture(SPIN, "--resume")) == (0, 7)
    (shell.folder / "out/000001.color.png").unlink()
    shell.write("out/000005.color.png", b"")
    assert counts(shell.capture(SPIN, "--resume")) == (2, 5)
    assert shell.tree() == whole
    assert counts(shell.capture(SPIN)) == (7, 0)
    shell.capture(SPIN | {"effects": {"exposure": 2}}, "--shard=0/7", "--overwrite")
    assert counts(shell.capture(SPIN, "--resume", "--overwrite")) == (7, 0)
    shell.write("brick.stl", brick())
    assert counts(shell.capture(SPIN, "--resume")) == (7, 0)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_capture_has_only_whole_files_and_resumes(shell, ff, ending):
    script = SPIN | {"turntable": {"frames": 40}, "outputs": {"color": "png", "depth": "npy"}}
    shell.capture(script, "-o", "whole")
    whole = shell.tree("whole")
    with Relay(ff) as relay:
        relay.allowance = 30_000  # then it passes nothing more, and the capture keeps trying
        with shell.start("capture", "script.json", "-o", "out", "-s", relay.url) as capture:
            try:
                until((shell.folder / "out/000002.color.png").exists)
            finally:
                capture.send_signal(ending)
            assert capture.wait(PATIENCE) == -ending
    assert shell.tree().items() < whole.items()
    rendered, kept = counts(shell.capture(script, "--resume"))
    assert rendered and kept >= 2 and shell.tree() == whole


@pytest.mark.parametrize("layout", [{"dataset": "coco"}, {"dataset": "bop"}, {"animation": True}])
def test_shards_in_any_order_make_what_one_run_makes(shell, layout):
    shell.write("shelf/b.glb", "junk")
    script = {"models": "shelf", "random": {"frames": 3}, "camera": SMALL} | layout
    shell.capture(script, "-o", "whole", status=PARTIAL)
    for shard, status in [(3, 0), (1, PARTIAL), (0, 0)]:
        shell.capture(script, f"--shard={shard}/4", status=status)
        assert "report.json" not in shell.tree()
    shell.capture(script, "--shard=2/4", status=PARTIAL)
    assert shell.tree() == shell.tree("whole")


@pytest.mark.parametrize("subject", [{}, {"model": "brick.stl", "node": {"visible": False}}])
def test_a_node_that_views_add_has_one_id_in_every_shard(shell, subject):
    views = [{"patch": {"nodes": {name: panel(2)}}} for name in ("bin", "axe", "joint", "bin")]
    scene = {"nodes": {"wall": panel(9), "joint": {}}}
    script = {"scene": scene, "views": views, "camera": lens(), "outputs": {"id": "npy"}} | subject
    for shard in range(4):
        shell.capture(script, f"--shard={shard}/4")
    ids = [centre(shell.array(f"out/00000{frame}.id.npy")) for frame in range(4)]
    assert len(set(ids)) == 3 and ids[0] == ids[3]
    shell.capture(script, "-o", "whole")
    assert shell.tree() == shell.tree("whole")
    assert shell.json("out/report.json")["models"][0]["warnings"] == []


@pytest.mark.parametrize("layout", [{}, {"dataset": "nerf"}])
def test_a_frame_too_deep_for_a_png_is_named_and_not_written(shell, layout):
    views = [{"camera": {"eye": [0, 0, z]}} for z in (0, 70)]
    script = {"scene": {"nodes": {"p": panel(2)}}, "views": views, "camera": lens()} | layout
    said = shell.capture(script | {"outputs": {"depth": "png"}}, status=INPUT).err
    assert all(word in said for word in ("frame 1: ", '"scale"', "--overwrite"))
    assert not [name for name in shell.tree() if "000001" in name]


def test_there_may_be_more_shards_than_frames(shell):
    assert counts(shell.capture(SPIN, "--shard=8/9")) == (0, 0)


def test_flow_reaches_across_the_ends_of_shards(shell):
    views = [{"camera": {"eye": [x, 0, 0], "target": [x, 0, -1]}} for x in range(3)]
    camera = SMALL | {"intrinsics": {"fx": 20, "fy": 20, "cx": 0, "cy": 0}}
    script = {"scene": {"nodes": {"p": panel(2)}}, "views": views, "camera": camera}
    for shard in range(3):
        shell.capture(script | {"outputs": {"flow": "npy"}}, f"--shard={shard}/3")
    flows = [centre(shell.array(f"out/00000{frame}.flow.npy")) for frame in range(3)]
    np.testing.assert_allclose(flows, [[-10, 0], [-10, 0], [np.nan, np.nan]], atol=1e-3)


def test_busy_replies_and_dying_nodes_cost_no_frame(shell, ff):
    script = SPIN | {"turntable": {"frames": 30}, "outputs": {"depth": "npy"}}
    shell.capture(script, "-o", "whole")
    with FailingProxy(ff, cuts=[9000, 20_000]) as proxy:
        result = shell.capture(script, "-s", proxy.url)
    assert not proxy.cuts and "lost the connection" in result.err and "502" in result.err
    assert counts(result) == (30, 0) and shell.tree() == shell.tree("whole")
    with Relay(ff) as relay:
        relay.refusals = 2
        shell.capture(script, "-s", relay.url, "-o", "patient")
    assert shell.tree("patient") == shell.tree("whole")


def test_a_server_that_stays_away_is_not_blamed_on_the_models(shell, ff):
    with Relay(ff) as relay:
        relay.refusals = 1
        shell.capture(MANY, "-s", relay.url, "--retries=0", status=UNREACHABLE)
    assert shell.tree() == {}


def test_a_terminal_shows_a_bar_with_the_rate_and_the_time_left(shell):
    shell.write("script.json", SPIN)
    ours, theirs = pty.openpty()
    with shell.start("capture", "script.json", stderr=theirs) as capture:
        assert capture.wait(PATIENCE) == 0
    shown = b""
    while b"rendered" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert re.search(rb"\[#+\] 100%  7/7  [\d.]+ frames/s  0:00:00 left", shown)
    assert shell.capture(SPIN, "--quiet").err == ""
