"""Each example runs as its README says, and its result is what it claims to be."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from commandline import Shell
from gltf_kit import square
from harness import BIN, PATIENCE, ROOT
from PIL import Image
from props import decode_image

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(ff, tmp_path):
    def run(name, *arguments):
        command = [sys.executable] * name.endswith(".py") + [EXAMPLES / name, *map(str, arguments)]
        variables = {"FARFRAME_SERVER": ff.url, "PYTHONPATH": str(ROOT / "clients/python/src")}
        return subprocess.check_output(
            command,
            cwd=tmp_path,
            env=os.environ | variables,
            text=True,
            stderr=subprocess.STDOUT,
            timeout=PATIENCE,
        )

    return run


def read(path):
    return decode_image(path.read_bytes()).astype(int)


def small(name):
    request = json.loads((EXAMPLES / name).read_bytes())
    request["camera"] |= {side: request["camera"][side] // 4 for side in ("width", "height")}
    return request


def test_still_life_shows_every_node_and_casts_shadows(ff):
    request = small("still_life.json") | {"outputs": {"color": "raw", "id": "raw"}}
    request["views"] = [{}, {"patch": {"lights": {"sun": {"shadows": False}}}}]
    frame, shadowless = ff.frames(request)
    nodes = request["scene"]["nodes"]
    assert sorted(each["node"] for each in frame.header["objects"]) == sorted(nodes)
    assert frame.header["warnings"] == [] and (frame["color"][..., 3] == 255).all()
    assert np.mean(shadowless["color"][..., 1].astype(int) - frame["color"][..., 1] > 20) > 0.02


def test_toon_scene_is_inked_and_whole(ff):
    request = small("toon.json") | {"outputs": {"color": "raw", "outline": "raw", "id": "raw"}}
    (frame,) = ff.frames(request)
    inked = frame["outline"] == 255
    assert 0.02 < inked.mean() < 0.4 and np.median(frame["color"][inked][:, :3]) < 100
    assert not frame["id"][[0, -1]].any() and not frame["id"][:, [0, -1]].any()


def test_wrist_camera_closes_in_on_the_cube(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.run("capture", EXAMPLES / "wrist_camera/capture.json", "-o", "out")
    first, last = (np.sum(shell.array(f"out/wrist/{frame:06}.id.png") == 2) for frame in (0, 45))
    eye = np.array(shell.json("out/wrist/000045.metadata.json")["camera_to_world"])[:3, 3]
    assert last > 10 * first and eye == pytest.approx([0.515, 0, 0.13], abs=0.002)
    assert Image.open(tmp_path / "out/wrist.webp").n_frames == 46
    assert Image.open(tmp_path / "out/head.webp").n_frames == 46
    level_beam = shell.array("out/lidar/000000.distance.npy")[1]
    assert level_beam[360] == pytest.approx(0.45 - 0.02, abs=1e-4)


def test_thumbnail(run, tmp_path):
    (tmp_path / "my model.glb").write_bytes(square().glb())
    run("thumbnail.sh", "my model.glb", "my model.png")
    alpha = read(tmp_path / "my model.png")[..., 3]
    assert alpha.shape == (512, 512) and (alpha[0, 0], alpha[256, 256]) == (0, 255)


def test_thumbnail_of_a_bad_model_says_why(run, tmp_path):
    (tmp_path / "cut.glb").write_bytes(square().glb()[:40])
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run("thumbnail.sh", "cut.glb")
    assert "bad_asset" in failure.value.output and not (tmp_path / "thumbnail.png").exists()


def test_dataset_depth_and_poses_put_the_table_at_zero_height(run, tmp_path):
    run("rgbd_dataset.py", "set", "--count=2")
    assert len(list((tmp_path / "set").iterdir())) == 8
    labels = json.loads((tmp_path / "set/000001.json").read_bytes())
    ids, depth = (read(tmp_path / f"set/000001.{name}.png") for name in ("id", "depth"))
    assert {each["id"] for each in labels["objects"]} == set(np.unique(ids))
    (table,) = (each["id"] for each in labels["objects"] if each["node"] == "table")
    k, (v, u) = labels["intrinsics"], np.nonzero(ids == table)
    rays = np.stack([(u - k["cx"]) / k["fx"], (v - k["cy"]) / k["fy"], np.ones(len(u))])
    *upwards, height = labels["camera_to_world"][2]
    assert np.abs(upwards @ (rays * depth[v, u] / 1000) + height).max() < 0.001


def test_robot_arm_moves_in_all_three_cameras(run, tmp_path):
    printed = run("robot_arm.py", "arm.png", "--steps=4")
    distances = [float(number) for number in re.findall(r"([\d.]+) m", printed)]
    assert len(distances) == 4 and 0.1 < distances[0] < distances[1] < 0.6
    with Image.open(tmp_path / "arm.png") as film:
        assert (film.n_frames, film.size) == (4, (960, 240))
        first = np.array(film)
        film.seek(1)
        assert all(view.any() for view in np.hsplit(np.array(film) != first, 3))


def test_two_screens_show_the_ends_of_one_wide_picture(run, tmp_path):
    run("video_wall.py", "apart", "--screen", 100, 120, "--bezel=40")
    run("video_wall.py", "joined", "--screen", 120, 120, "--bezel=0")
    apart, joined = (
        np.hstack([read(tmp_path / f"{wall}/screen{screen}.png") for screen in (0, 1)])
        for wall in ("apart", "joined")
    )
    assert np.abs(apart - np.delete(joined, np.s_[100:140], axis=1)).mean() < 1
    caption = joined[100:, :, 0] < 150
    assert caption[:, :120].any() and caption[:, 120:].any()


def test_the_agent_maps_every_room_and_keeps_clear(run, tmp_path):
    printed = run("occupancy_map.py", "map.png")
    _, clearance, floor = map(float, re.findall(r"[\d.]+", printed))
    assert clearance >= 0.25 and 59 < floor < 63  # 80, less 19 of walls and furniture
    cells = read(tmp_path / "map.png")[2::5, 2::5, 2][::-1].T
    assert cells[100, 50] == cells[80, 90] == cells[30, 80] == 255 and cells[90, 40] == 184


def test_mujoco_environments_have_the_depths_that_mujoco_draws(run):
    pytest.importorskip("mujoco")
    brief = "--environments=3", "--steps=4", "--size=64", f"--program={BIN}/farframed"
    printed = run("mujoco_batch.py", *brief)
    assert "3 x 64 x 64 x 4" in printed and float(re.findall(r"([\d.]+)%", printed)[0]) > 99


def test_the_parts_lie_in_the_bin(ff, tmp_path):
    script = json.loads((EXAMPLES / "bin_picking/capture.json").read_bytes())
    script["random"]["frames"] = 1
    script |= {"camera": {"width": 80, "height": 60}}
    shell = Shell(tmp_path, ff)
    shell.capture(script, "--model", EXAMPLES / "bin_picking/parts")
    camera, poses = (
        shell.json(f"out/train_pbr/000000/scene_{name}.json")["0"] for name in ("camera", "gt")
    )
    places = np.subtract([pose["cam_t_m2c"] for pose in poses], camera["cam_t_w2c"])
    places = places @ np.reshape(camera["cam_R_w2c"], (3, 3))
    assert len(places) > 10 and (np.abs(places - [0, 0, 50]) < [150, 110, 60]).all()
    assert len(shell.json("out/models/models_info.json")) == 4
