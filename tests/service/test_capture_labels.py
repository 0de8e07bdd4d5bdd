"""What makes a dataset ready to train on: splits, thresholds, models, seed points and the sheet."""

import base64

import numpy as np
import pytest
import yaml
from commandline import INPUT, Shell, brick
from props import flat, lens, panel

# At 20 pixels a metre: 11 by 11 pixels, of which the second panel leaves 3 columns in sight.
PANELS = {
    "back": panel(2, side=1.1, x=-1, material=flat("#000000")) | {"class": 7},
    "front": panel(1, side=0.55, x=-0.35, material=flat("#000000")) | {"class": 3},
}
SCRIPT = {"scene": {"nodes": PANELS}, "camera": lens(), "sheet": False}


@pytest.fixture
def shell(tmp_path, ff):
    return Shell(tmp_path, ff)


def test_meshes_are_in_the_world_and_face_outwards(ff):
    box = {"shape": "box", "position": [1e6, 0, 0], "scale": [-2, 1, 1], "id": 4}
    nodes = {"box": box | {"material": {"color": "#ff8000"}}, "wall": panel(9)}

    def meshes(choice):
        request = {"scene": {"nodes": nodes}, "camera": lens(), "outputs": {}}
        (frame,) = ff.frames(request | {"annotations": {"visible_only": True, "meshes": choice}})
        return {each["node"]: each["mesh"] for each in frame.header["objects"] if "mesh" in each}

    def read(text, kind):
        return np.frombuffer(base64.b64decode(text), kind).reshape(-1, 3)

    assert meshes(True).keys() == {"box", "wall"}
    (mesh,) = meshes({"id": 4}).values()
    triangles = read(mesh["positions"], "<f8")[read(mesh["indices"], "<u4")] - [1e6, 0, 0]
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(2)
    assert (read(mesh["colors"], "u1") == [255, 128, 0]).all()
    (face,) = meshes({"box": [[1e6 + 0.9, -0.1, -0.1], [1e6 + 2, 0.1, 0.1]]}).values()
    assert read(face["positions"], "<f8")[:, 0].tolist() == [1e6 + 1] * 4
    request = {"scene": {}, "annotations": {"meshes": True}, "views": [{}, {}]}
    assert ff.request("POST", "/v1/render", request).problem(422)["pointer"] == "/views"


def test_yolo_numbers_its_classes_from_zero_and_names_them(shell):
    script = SCRIPT | {"dataset": "yolo", "views": [{}] * 4, "validation": 0.25}
    shell.capture(script | {"categories": {'a: "b" é': 3}})
    assert yaml.safe_load((shell.folder / "out/data.yaml").read_bytes()) == {
        "train": "images/train",
        "val": "images/val",
        "names": {0: 'a: "b" é', 1: "back"},
    }
    assert [name for name in shell.tree() if "val/" in name] == [
        "images/val/000000_000003.jpg",
        "labels/val/000000_000003.txt",
    ]
    rows = np.loadtxt(shell.folder / "out/labels/train/000000_000000.txt") * [1, 41, 31, 41, 31]
    assert rows == pytest.approx(np.array([[1, 6.5, 15.5, 3, 11], [0, 13.5, 15.5, 11, 11]]), 1e-4)


@pytest.mark.parametrize("share, classes", [(0.27, [7, 3]), (0.28, [3])])
def test_an_object_that_shows_too_little_has_no_label(shell, share, classes):
    shell.capture(SCRIPT | {"dataset": "coco", "min_visible": share})
    listed = shell.json("out/annotations.json")["annotations"]
    assert [each["category_id"] for each in listed] == classes
    shell.capture(SCRIPT | {"dataset": "bop", "min_visible": share}, "--overwrite")
    listed = shell.json("out/train_pbr/000000/scene_gt.json")["0"]
    assert [each["obj_id"] for each in listed] == classes
    assert sum("mask_visib" in name for name in shell.tree()) == len(classes)


def test_bop_has_a_model_of_every_class_in_any_frame(shell):
    box = {"shape": "box", "position": [0, 0, -9], "angles": [10, 20, 30], "class": 5}
    views = [{}] + [{"patch": {"nodes": {"box": box | {"scale": [x, 2, 3]}}}} for x in (1, 4)]
    result = shell.capture(SCRIPT | {"dataset": "bop", "views": views})
    info = shell.json("out/models/models_info.json")
    assert list(info) == ["3", "5", "7"] and info["5"]["diameter"] == pytest.approx(14e6**0.5)
    assert [info["5"][f"min_{axis}"] for axis in "xyz"] == pytest.approx([-500, -1000, -1500])
    assert result.err.count("differ in shape or size") == 1 and "obj_000005" in result.err


def test_nerf_has_seed_points_from_its_training_frames(shell):
    wall = panel(2, material=flat("#ff8000"))
    views = [{}, {"patch": {"nodes": {"wall": {"position": [0, 0, -5]}}}}]
    script = {"scene": {"nodes": {"wall": wall}}, "camera": lens(), "views": views}
    shell.capture(script | {"dataset": "nerf", "validation": 0.5})
    transforms = shell.json("out/transforms.json")
    assert transforms["train_filenames"] == ["images/000000.png"]
    assert transforms["val_filenames"] == transforms["test_filenames"] == ["images/000001.png"]
    body = shell.tree()[transforms["ply_file_path"]].split(b"end_header\n")[1]
    points = np.frombuffer(body, "3<f4, 3u1")
    assert points["f0"][:, 2] == pytest.approx([-2] * 41 * 31)
    assert (points["f1"] == [255, 128, 0]).all()


def test_the_sheet_tints_what_is_labelled(shell):
    script = SCRIPT | {"dataset": "coco", "views": [{}] * 9, "min_visible": 0.5}
    shell.capture(script | {"sheet": 2})
    sheet = shell.array("out/sheet.jpg").astype(int)
    assert sheet.shape == (363 + 8, 2 * 480 + 12, 3)
    for left in (4, 488):
        back, front, empty = (sheet[185, left + (x * 480 + 240) // 41] for x in (6, 13, 30))
        assert back.max() < 8 and np.ptp(front) > 30 and empty.min() > 247


def test_random_cameras_keep_clear_of_surfaces(shell):
    scene = {"nodes": {"wall": panel(0)}}
    random = {"frames": 40, "box": [[-1, -1, -1], [1, 1, 1]]}

    def distances(**fields):
        lines = shell.views({"scene": scene, "random": random | fields})
        return np.abs([line["view"]["camera"]["eye"][2] for line in lines])

    free, clear = distances(), distances(clearance=0.9)
    assert clear.min() >= 0.9 > free.min() and (clear == free)[free >= 0.9].all()
    script = {"scene": scene, "random": random | {"frames": 1, "clearance": 1.5}}
    assert "/random/clearance" in shell.capture(script, status=INPUT).err and not shell.tree()


def test_plain_files_are_split_by_folder(shell):
    shell.write("brick.stl", brick())
    script = {"model": "brick.stl", "turntable": {"frames": 2}, "camera": {"width": 8, "height": 8}}
    shell.capture(script | {"validation": 0.5})
    assert list(shell.tree()) == ["report.json", "train/000000.color.png", "val/000001.color.png"]
    error = shell.capture(script | {"validation": 0.5, "files": "{frame}.png"}, status=INPUT).err
    assert "needs {split}" in error
