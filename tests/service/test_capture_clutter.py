"""Piles of dropped models, and the datasets that are made of them."""

import itertools
import json
import subprocess

import numpy as np
import pytest
from commandline import INPUT, Shell, brick
from harness import PATIENCE, ROOT
from PIL import Image, ImageDraw

COCO_PYTHON = ROOT / "build/coco/bin/python"
TABLE = {"shape": "box", "scale": [3, 0.1, 3], "position": [0, -0.05, 0]}
SIZES = {1: (0.12, 0.04, 0.06), 2: (0.08, 0.08, 0.08)}
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))
CLUTTER = {"models": "parts", "count": [5, 7], "area": [[-0.15, -0.15], [0.15, 0.15]], "views": 2}
SCRIPT = {
    "scene": {"nodes": {"table": TABLE}},
    "clutter": CLUTTER,
    "random": {"frames": 4, "elevation": [30, 80]},
    "camera": {"width": 96, "height": 72},
    "sheet": False,
}


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("parts/bar.stl", brick(high=SIZES[1]))
    shell.write("parts/cube.stl", brick(high=SIZES[2]))
    return shell


def with_clutter(**fields):
    return SCRIPT | {"clutter": CLUTTER | fields}


def piles(shell, script, *words):
    return [list(line["view"]["patch"]["nodes"].values()) for line in shell.views(script, *words)]


def place(node, points):
    axis, w = np.array(node["rotation"][:3]), node["rotation"][3]
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * points) + node["position"]


def corners(node):
    return place(node, CORNERS * SIZES[node["class"]])


def gap(box, other):
    """The widest on any of the axes that can separate two boxes; below 0 if they overlap."""
    edges = [corner - points[0] for points in (box, other) for corner in points[[1, 2, 4]]]
    axes = np.array(edges + [np.cross(a, b) for a in edges[:3] for b in edges[3:]])
    axes = np.array([axis / np.linalg.norm(axis) for axis in axes if np.linalg.norm(axis) > 1e-9])
    first, second = box @ axes.T, other @ axes.T
    return np.maximum(first.min(0) - second.max(0), second.min(0) - first.max(0)).max()


def read_model(path):
    head, body = path.read_bytes().split(b"end_header\n")
    count = int(head.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(body, "3<f4, 3<f4, 3u1", count)
    return vertices["f0"], np.frombuffer(body[vertices.nbytes :], "u1, 3<i4")["f1"], vertices["f2"]


def test_objects_lie_on_the_table_or_each_other_and_never_overlap(shell):
    for pile in piles(shell, with_clutter(count=[8, 12], views=1)):
        boxes = [corners(node) for node in pile]
        assert 8 <= len(boxes) <= 12
        for box in boxes:
            gaps = [box[:, 1].min()] + [gap(box, other) for other in boxes if other is not box]
            assert 0 <= min(gaps) < 0.0015
            assert np.abs(box.mean(axis=0)[[0, 2]]).max() < 0.15 + 0.08


def test_a_pile_fills_its_area_before_it_grows(shell):
    """Nine cubes could stand side by side there, so twelve need no fourth layer."""
    script = with_clutter(models="parts/cube.stl", count=12, area=[[0, 0], [0.24, 0.24]], views=1)
    for pile in piles(shell, script):
        heights = np.array([place(node, CORNERS * SIZES[2])[:, 1].min() for node in pile])
        assert np.sum(heights < 0.002) >= 4 and heights.max() < 3 * 0.08


def test_a_pile_depends_only_on_the_seed_and_its_number(shell):
    whole = piles(shell, SCRIPT)
    assert whole[0] == whole[1] != whole[2] == whole[3]
    assert sum((piles(shell, SCRIPT, "--shard", f"{i}/4") for i in range(4)), []) == whole
    assert piles(shell, SCRIPT, "--seed", 1)[0] != whole[0]


@pytest.mark.parametrize("unit", [0.01, 100])
def test_objects_land_under_a_ceiling_at_any_place_and_size_with_z_up(shell, unit):
    slab = {"shape": "box", "parent": "room", "scale": [3, 3, 0.1]}
    nodes = {"room": {"position": [5e5, 4e6, 7], "scale": unit}}
    nodes |= {"floor": slab | {"position": [0, 0, -0.05]}, "roof": slab | {"position": [0, 0, 2]}}
    area = np.add([5e5, 4e6], [[-0.3 * unit], [0.3 * unit]]).tolist()
    script = with_clutter(count=1, area=area, height=7 + unit) | {"node": {"unit": unit}}
    for (node,) in piles(shell, script | {"scene": {"up": "z", "nodes": nodes}}):
        heights = np.sort(place(node, CORNERS * SIZES[node["class"]] * unit)[:, 2] - 7) / unit
        assert heights[:4] == pytest.approx([0.0005] * 4, abs=0.0005)


def test_objects_lie_in_the_hollows_of_others(shell):
    """A bracket's arms are 5 mm thick. In its hull, a point 2 cm from both is well inside."""
    arms = brick(high=(0.1, 0.005, 0.1)), brick(high=(0.005, 0.1, 0.1))
    shell.write("bracket.stl", b"\n".join(arms))
    script = with_clutter(models="bracket.stl", count=12, area=[[0, 0], [0.25, 0.25]], views=4)
    pile = piles(shell, script)[0]
    points = np.random.default_rng(0).uniform(0.0005, [0.0995, 0.0045, 0.0995], (300, 3))
    points = np.r_[points, points[:, [1, 0, 2]]]
    nested = 0
    for node, other in itertools.permutations(pile, 2):
        frame = place(other, np.r_[np.zeros((1, 3)), np.eye(3)])
        local = (place(node, points) - frame[0]) @ (frame[1:] - frame[0]).T
        inside = local[((local > 0) & (local < 0.1)).all(axis=1)]
        assert (inside[:, :2].min(axis=1) > 0.005).all()
        nested += (inside[:, :2].sum(axis=1) < 0.08).any()
    assert nested


def test_bop_models_at_their_poses_cover_their_masks(shell):
    models = [{"model": "parts/bar.stl", "node": {"material": {"color": "#ff8000"}}}, "parts"]
    shell.capture(with_clutter(models=models, fit=0.1) | {"dataset": "bop", "validation": 0.5})
    info = shell.json("out/models/models_info.json")
    assert info["2"] == pytest.approx(
        {"diameter": 100 * 3**0.5}
        | {f"min_{axis}": -50 for axis in "xyz"}
        | {f"size_{axis}": 100 for axis in "xyz"}
    )
    assert [info["1"][f"size_{axis}"] for axis in "xyz"] == pytest.approx([100, 100 / 3, 50])
    meshes = {key: read_model(shell.folder / f"out/models/obj_{key:06}.ply") for key in (1, 2)}
    assert (meshes[1][2] == [255, 128, 0]).all()
    for scene, frames in [("out/train_pbr/000000", "01"), ("out/val_pbr/000000", "23")]:
        cameras, truths = (shell.json(f"{scene}/scene_{name}.json") for name in ("camera", "gt"))
        assert list(cameras) == list(truths) == list(frames)
        for frame, poses in truths.items():
            assert 5 <= len(poses) <= 7
            for index, pose in enumerate(poses):
                points, triangles, _ = meshes[pose["obj_id"]]
                seen = points @ np.reshape(pose["cam_R_m2c"], (3, 3)).T + pose["cam_t_m2c"]
                seen = seen @ np.reshape(cameras[frame]["cam_K"], (3, 3)).T
                drawn = Image.new("1", (96 * 15, 72 * 15))
                for triangle in (seen[:, :2] / seen[:, 2:] + 0.5)[triangles] * 15:
                    ImageDraw.Draw(drawn).polygon(triangle.ravel().tolist(), 1)
                mask = shell.array(f"{scene}/mask/{frame:0>6}_{index:06}.png") > 0
                assert np.sum(mask != np.array(drawn)[7::15, 7::15]) <= 6 < mask.sum()


@pytest.mark.skipif(not COCO_PYTHON.exists(), reason="scripts/test gets it with micromamba")
def test_pycocotools_reads_every_object_of_both_splits(shell):
    shell.capture(SCRIPT | {"dataset": "coco", "validation": 0.5, "outputs": {"id": "npy"}})
    program = """
import json, sys
from pycocotools.coco import COCO
coco = COCO(sys.argv[1])
masks = {image["file_name"]: [coco.annToMask(each).tolist() for each in coco.imgToAnns[key]]
         for key, image in coco.imgs.items()}
print(json.dumps([[each["name"] for each in coco.cats.values()], masks]))"""
    for split, frames in [("train", (0, 1)), ("val", (2, 3))]:
        command = [COCO_PYTHON, "-I", "-c", program, shell.folder / f"out/annotations_{split}.json"]
        lines = subprocess.check_output(command, timeout=PATIENCE).splitlines()
        names, masks = json.loads(lines[-1])
        assert names == ["bar", "cube"] and list(masks) == [f"000000_{i:06}.jpg" for i in frames]
        for name, listed in masks.items():
            assert shell.array(f"out/images/{split}/{name}").shape == (72, 96, 3)
            ids = shell.array(f"out/id/{split}/{name[:-4]}.npy")
            assert listed == [(ids == key).tolist() for key in np.unique(ids) if key > 1]
            assert len(listed) > 2


def test_shards_write_what_one_run_does(shell):
    script = SCRIPT | {"dataset": "bop", "sheet": 2, "randomize": {"materials": True}}
    shell.capture(script)
    for shard in (2, 0, 1):
        shell.run("capture", "script.json", "-o", "parted", "--shard", f"{shard}/3")
    assert shell.tree("parted") == shell.tree()
    assert [part["name"] for part in shell.json("out/report.json")["clutter"]] == ["bar", "cube"]


@pytest.mark.parametrize(
    "script, causes",
    [
        (with_clutter(area=[[0, 0], [0.1, 0.1]]), ["too small for", "bar.stl", "/clutter/area"]),
        (with_clutter(count=500), ["too small for 500 objects", "/clutter/area"]),
        (with_clutter(area=[[1, 0], [0, 1]]), ["[min, max]", "/clutter/area"]),
        (with_clutter(area=[[5, 5], [6, 6]]), ["nothing in the scene", "/clutter/area"]),
        (with_clutter(count=[1.2, 1.8]), ["/clutter/count"]),
        (with_clutter(models=["parts", "gone.obj"]), ["gone.obj"]),
        (with_clutter(models="dots.obj"), ["dots.obj", "no triangles"]),
        (with_clutter(models=[{"model": "parts", "node": {"id": 0}}]), ["/models/0/node/id"]),
        (SCRIPT | {"node": {"parent": "table"}}, ['"parent"', "/node"]),
        (SCRIPT | {"scene": {"nodes": {"clutter-000": TABLE}}}, ["clutter-000"]),
    ],
)
def test_bad_clutter_is_named_before_anything_is_written(shell, script, causes):
    shell.write("dots.obj", "v 0 0 0\nv 0.1 0.1 0.1\np 1 2\n")
    error = shell.capture(script, status=INPUT).err
    assert all(cause in error for cause in causes), error
    assert not shell.tree()
