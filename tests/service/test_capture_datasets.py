"""What captures make of their frames: BOP, COCO and NeRF datasets, and animations."""

import numpy as np
import pytest
from commandline import INPUT, Shell, brick
from gltf_kit import Model
from PIL import Image
from props import extent, flat, lens, panel

# The post hides a part of the crate. The wall has no class, so it is background.
YARD = {
    "crate": {"shape": "box", "position": [0, 0, -4], "scale": 2, "id": 1, "class": 5},
    "post": panel(2, side=0.5, x=0.5, id=2) | {"class": 3},
    "behind": {"shape": "box", "position": [0, 0, 9], "id": 3, "class": 5},
    "wall": panel(9, id=4),
}


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("shelf/bar.stl", brick((1, 1, 1), (5, 3, 2)))
    shell.write("shelf/cube.stl", brick())
    return shell


def decode_runs(mask):
    values = np.repeat(np.arange(len(mask["counts"])) % 2, mask["counts"])
    return values.reshape(mask["size"], order="F") == 1


def test_bop_poses_and_depth_put_every_masked_pixel_on_the_model(shell):
    script = {
        "models": "shelf",
        "fit": 0.4,
        "node": {"angles": [10, 20, 30], "position": [1, 0, 0]},
    }
    script |= {"random": {"frames": 2, "roll": [-90, 90]}, "camera": {"width": 40, "height": 30}}
    shell.capture(
        script | {"dataset": "bop", "outputs": {"depth": {"format": "png", "scale": 1e4}}}
    )
    for index, half_size in enumerate([(200, 100, 50), (200, 200, 200)]):
        scene = f"out/train_pbr/{index:06}"
        assert shell.array(f"{scene}/rgb/000001.jpg").shape == (30, 40, 3)
        for frame, camera in shell.json(f"{scene}/scene_camera.json").items():
            (truth,) = shell.json(f"{scene}/scene_gt.json")[frame]
            assert truth["obj_id"] == index + 1
            y, x = np.nonzero(shell.array(f"{scene}/mask_visib/{frame:0>6}_000000.png"))
            depth = shell.array(f"{scene}/depth/{frame:0>6}.png")[y, x] * camera["depth_scale"]
            seen = np.linalg.inv(np.reshape(camera["cam_K"], (3, 3))) @ [x, y, x * 0 + 1] * depth
            local = (seen.T - truth["cam_t_m2c"]) @ np.reshape(truth["cam_R_m2c"], (3, 3))
            assert len(x) > 30 and (np.abs(local) - half_size).max(axis=1) == pytest.approx(
                0, abs=0.2
            )
            origin = np.reshape(camera["cam_R_w2c"], (3, 3)) @ [1000, 0, 0] + camera["cam_t_w2c"]
            assert origin == pytest.approx(truth["cam_t_m2c"])
    common = shell.json("out/camera.json")
    assert (common["width"], common["cx"], common["depth_scale"]) == (40, 19.5, 0.1)


def test_bop_tells_what_is_hidden(shell):
    shell.capture({"scene": {"nodes": YARD}, "camera": lens(), "dataset": "bop"})
    scene = "out/train_pbr/000000"
    assert [truth["obj_id"] for truth in shell.json(f"{scene}/scene_gt.json")["0"]] == [5, 3, 5]
    crate, post, behind = shell.json(f"{scene}/scene_gt_info.json")["0"]
    whole, seen = (
        shell.array(f"{scene}/{kind}/000000_000000.png") for kind in ("mask", "mask_visib")
    )
    assert extent(whole > 0) == [14, 9, 13, 13] and crate["bbox_obj"] == [14, 9, 12, 12]
    assert (crate["px_count_all"], crate["px_count_visib"]) == (169, np.count_nonzero(seen))
    assert crate["visib_fract"] == (169 - 4 * 5) / 169 and post["visib_fract"] == 1
    assert behind["bbox_visib"] == [-1] * 4 and behind["visib_fract"] == 0


def bop(shell, script, name):
    """One of a BOP scene's files, as a list of its frames."""
    shell.capture({"camera": lens(), "dataset": "bop"} | script, "--overwrite")
    return list(shell.json(f"out/train_pbr/000000/scene_{name}.json").values())


def test_bop_measures_objects_beyond_the_picture(shell):
    """Ten pixels a metre: the first covers x from 36 to 45, and y from -4 to 5."""
    nodes = {
        "a": panel(2, 1, x=2.05, y=1.45),
        "b": panel(2, 1, x=4.05, y=0.05),
        "c": panel(9, 900),
    }
    ((corner, outside, wall),) = bop(shell, {"scene": {"nodes": nodes}}, "gt_info")
    assert corner == {
        "bbox_obj": [36, -4, 9, 9],
        "bbox_visib": [36, 0, 4, 5],
        "px_count_all": 100,
        "px_count_valid": 30,
        "px_count_visib": 30,
        "visib_fract": 0.3,
    }
    assert (outside["px_count_all"], outside["visib_fract"]) == (100, 0)
    assert outside["bbox_obj"] == [-1] * 4
    assert (wall["px_count_all"], wall["bbox_obj"]) == (9 * 41 * 31, [-41, -31, 122, 92])


def test_bop_gives_each_instance_its_pose_and_masks(shell):
    copies = [{"position": [-1, 0, 0], "angles": [0, 0, 90]}, {"position": [1, 0, 0]}]
    scene = {"nodes": {"row": panel(4, 1, instances=copies, id=3) | {"class": 7}}}
    ((left, right),) = bop(shell, {"scene": scene}, "gt")
    assert (left["obj_id"], right["obj_id"]) == (7, 7)
    assert left["cam_t_m2c"] + right["cam_t_m2c"] == pytest.approx([-1e3, 0, 4e3, 1e3, 0, 4e3])
    assert left["cam_R_m2c"] == pytest.approx([0, -1, 0, -1, 0, 0, 0, 0, -1])
    for kind in "mask", "mask_visib":
        masks = [shell.array(f"out/train_pbr/000000/{kind}/000000_00000{at}.png") for at in (0, 1)]
        assert [extent(mask > 0) for mask in masks] == [[13, 13, 5, 5], [23, 13, 5, 5]]


@pytest.mark.parametrize(
    "fields",
    [{"scale": [1, -1, 1]}, {"parent": "mirror"}, {"instances": [{}, {"scale": -1}]}],
    ids=str,
)
def test_bop_refuses_a_mirrored_object_but_not_a_mirrored_background(shell, fields):
    def script(label):
        nodes = {"mirror": {"scale": [-1, 1, 1]}, "post": YARD["post"]}
        nodes["shoe"] = {"shape": "box", "position": [0, 0, -4], "class": label} | fields
        return {"scene": {"nodes": nodes}, "camera": lens(), "dataset": "bop"}

    assert '"shoe" is mirrored' in shell.capture(script(1), status=INPUT).err
    assert shell.tree() == {}
    assert len(bop(shell, script(0), "gt")[0]) == 1


def test_bop_picks_a_depth_scale_that_holds_each_frame(shell):
    views = [{"patch": {"nodes": {"w": {"position": [0, 0, -far]}}}} for far in (65, 66, 900)]
    script = {"scene": {"nodes": {"w": panel(2, 9000)}}, "views": views}
    scales = [camera["depth_scale"] for camera in bop(shell, script, "camera")]
    units = [shell.array(f"out/train_pbr/000000/depth/00000{at}.png")[15, 20] for at in range(3)]
    assert scales == pytest.approx([1, 2, 14]) and units == [65000, 33000, round(900_000 / 14)]
    own = {"outputs": {"depth": {"format": "png", "scale": 1000}}}
    valid = [info["px_count_valid"] for (info,) in bop(shell, script | own, "gt_info")]
    assert valid == [41 * 31, 0, 0]
    assert "too far" in str(shell.json("out/report.json")["models"][0]["warnings"])


@pytest.mark.parametrize("dataset", ["bop", "nerf"])
def test_a_later_view_cannot_bring_a_lens_that_the_dataset_lacks(shell, dataset):
    script = {"scene": {"nodes": YARD}, "camera": lens(), "dataset": dataset}
    views = [{}, {"camera": {"type": "orthographic"}}]
    assert "frame 1: this dataset" in shell.capture(script | {"views": views}, status=INPUT).err


def coco(shell, script, *words):
    """The categories' names by number, and the annotations."""
    shell.capture({"camera": lens(), "dataset": "coco"} | script, "--overwrite", *words)
    file = shell.json("out/annotations.json")
    return {c["id"]: c["name"] for c in file["categories"]}, file["annotations"]


def test_coco_annotates_each_instance_and_class(shell):
    model = Model()
    for name, x in ("frame", -3), ("seat", 0), ("back", 3):
        model.node(model.primitive(), name=name, translation=[x, 0, 0])
    node = {"position": [0, 0, -8], "parts": {"seat": {"class": 2}, "back": {"class": 3}}}
    node["instances"] = [{"position": [0, y, 0]} for y in (2, -2)]
    script = {"model": shell.write("chair.glb", model.glb()), "node": node}
    names, notes = coco(shell, script | {"outputs": {"class": "png"}})
    assert names == {2: "seat", 3: "back", 4: "chair"}
    assert [note["category_id"] for note in notes] == [2, 3, 4] * 2
    classes = shell.array("out/class/000000_000000.png")
    for at, note in enumerate(notes):
        mask = (classes == note["category_id"]) & ((np.arange(31) > 15) == (at > 2))[:, None]
        assert (decode_runs(note["segmentation"]) == mask).all()
        assert (note["bbox"], note["area"]) == (extent(mask), mask.sum())


def test_coco_categories_do_not_depend_on_what_shows(shell):
    nodes = {name: panel(2, 1) | {"class": 1} for name in ("cup", "mug")}
    nodes["unseen"] = panel(-2) | {"class": 9}
    toss = {"visible": {"choice": [True, False]}}
    patch = {"cup": toss, "mug": toss, "toy": panel(1, 0.2) | {"class": {"integer": [4, 5]}}}
    script = {"scene": {"nodes": nodes}, "randomize": {"scene": {"nodes": patch}}}
    runs = [coco(shell, script, f"--seed={seed}") for seed in range(5)]
    assert all(names == {1: "cup", 4: "toy", 5: "toy-5", 9: "unseen"} for names, _ in runs)
    assert len({tuple(note["category_id"] for note in notes) for _, notes in runs}) > 1


def test_without_classes_a_node_is_the_same_category_in_every_frame(shell):
    nodes = {"cart": {"id": 2}, "wheel": panel(3, 1, parent="cart"), "wall": panel(9)}
    views = [{"patch": {"nodes": {name: panel(2, 0.5, x=1)}}} for name in ("bin", "axe")]
    names, notes = coco(shell, {"scene": {"nodes": nodes}, "views": views})
    assert names == {1: "wall", 2: "cart", 3: "axe", 4: "bin"}
    seen = {(note["image_id"], names[note["category_id"]], note["area"]) for note in notes}
    common = {("cart", 49), ("wall", 41 * 31 - 49 - 25)}
    assert seen == {(1, "bin", 25), (2, "axe", 25)} | {(i, *c) for i in (1, 2) for c in common}


def test_coco_masks_are_the_id_picture(shell):
    views = [{}, {"camera": {"eye": [0.45, 0.1, -1.9], "target": [0.45, 0.1, -3]}}]
    script = {"scene": {"nodes": YARD}, "camera": lens(), "views": views, "dataset": "coco"}
    shell.capture(script | {"outputs": {"id": "png"}, "categories": {"caisse": 5, "spare": 9}})
    file = shell.json("out/annotations.json")
    assert {c["id"]: c["name"] for c in file["categories"]} == {3: "post", 5: "caisse", 9: "spare"}
    images = {image["id"]: image["file_name"] for image in file["images"]}
    assert [(a["id"], a["image_id"]) for a in file["annotations"]] == [(1, 1), (2, 1), (3, 2)]
    for annotation in file["annotations"]:
        name = images[annotation["image_id"]]
        assert shell.array(f"out/images/{name}").shape == (31, 41, 3)
        ids = shell.array(f"out/id/{name[:-3]}png")
        mask = ids == {5: 1, 3: 2}[annotation["category_id"]]
        assert (decode_runs(annotation["segmentation"]) == mask).all()
        assert (annotation["bbox"], annotation["area"]) == (extent(mask), mask.sum())


def test_coco_makes_a_category_of_each_model_or_else_of_each_node(shell):
    def categories(**script):
        return coco(shell, script)[0]

    behind = {"position": [-2, -1, -6]}
    scene = {"nodes": {"post": YARD["post"], "wall": YARD["wall"]}}
    assert categories(models="shelf", node=behind, scene=scene) == {3: "post", 4: "bar", 5: "cube"}
    assert categories(scene={"nodes": {"wall": YARD["wall"]}}) == {4: "wall"}


@pytest.mark.parametrize("varied", [{}, {"camera": {"fov_y": {"uniform": [30, 60]}}}])
def test_a_nerf_dataset_read_back_as_poses_gives_the_same_pictures(shell, varied):
    outputs = {"outputs": {"depth": "png"}, "dataset": "nerf"}
    script = {"models": "shelf", "random": {"frames": 3}, "camera": {"width": 30, "height": 20}}
    shell.capture(script | outputs | {"randomize": varied})
    transforms = shell.json("out/bar/transforms.json")
    frame = transforms["frames"][2]
    assert (frame["file_path"], frame["depth_file_path"]) == (
        "images/000002.png",
        "depth/000002.png",
    )
    assert (frame if varied else transforms)["cx"] == 15 and ("cx" in transforms) != bool(varied)
    pose = np.array(frame["transform_matrix"])
    away = pose[:3, 3] - [3, 2, 1.5]
    assert pose[:3, 2] == pytest.approx(away / np.linalg.norm(away)) and pose[1, 1] > 0
    again = {"model": "shelf/bar.stl", "poses": "out/bar/transforms.json"}
    shell.capture(again | outputs, "-o", "again")
    assert shell.tree("again/depth") == shell.tree("out/bar/depth")


@pytest.mark.parametrize(
    "depth", ["png", "npy", "tiff", "raw", {"format": "png", "scale": 5000}], ids=str
)
def test_nerf_depth_is_in_millimetres(shell, depth):
    script = {"models": ["shelf/cube.stl"], "node": {"position": [-0.5, -0.5, -3.5]}}
    shell.capture(script | {"camera": lens(), "dataset": "nerf", "outputs": {"depth": depth}})
    (frame,) = shell.json("out/cube/transforms.json")["frames"]
    assert shell.array(f"out/cube/{frame['depth_file_path']}")[15, 20] == pytest.approx(2500)
    if isinstance(depth, dict):
        assert shell.array("out/cube/depth/000000.png")[15, 20] == 12500


def test_an_animation_has_each_frame_for_its_time(shell):
    def view(x):
        return {"patch": {"nodes": {"p": {"position": [x, 0, -2]}}}}

    script = {"scene": {"nodes": {"p": panel(2, side=1, material=flat("#204080"))}}, "fps": 30}
    script |= {"camera": lens(), "views": [view(x) for x in (-1, 0, 1)]}
    shell.capture(script | {"animation": True})
    assert list(shell.tree()) == ["report.json", "script.webp"]
    shell.capture(script, "-o", "plain")
    animation = {"file": "a/spin.webp", "lossless": True, "loops": 2}
    shell.capture(script | {"animation": animation, "outputs": {"color": "png"}}, "--overwrite")
    durations = []
    with Image.open(shell.folder / "out/a/spin.webp") as webp:
        assert (webp.n_frames, webp.info["loop"]) == (3, 2)
        for frame in range(3):
            webp.seek(frame)
            name = f"00000{frame}.color.png"
            assert shell.tree()[name] == shell.tree("plain")[name]
            assert (np.array(webp) == shell.array(f"out/{name}")).all()
            durations.append(webp.info["duration"])
    assert durations == [33, 34, 33]
