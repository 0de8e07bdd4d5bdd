"""What captures make of their frames: BOP, COCO and NeRF datasets, and animations."""

import numpy as np
import pytest
from commandline import Shell, brick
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
    assert crate["bbox_obj"] == extent(whole > 0) == [14, 9, 13, 13]
    assert (crate["px_count_all"], crate["px_count_visib"]) == (169, np.count_nonzero(seen))
    assert crate["visib_fract"] == (169 - 4 * 5) / 169 and post["visib_fract"] == 1
    assert behind["bbox_visib"] == [-1] * 4 and behind["visib_fract"] == 0


def test_coco_masks_are_the_id_picture(shell):
    views = [{}, {"camera": {"eye": [0.45, 0.1, -1.9], "target": [0.45, 0.1, -3]}}]
    script = {"scene": {"nodes": YARD}, "camera": lens(), "views": views, "dataset": "coco"}
    shell.capture(script | {"outputs": {"id": "png"}, "categories": {"caisse": 5, "spare": 9}})
    coco = shell.json("out/annotations.json")
    assert {c["id"]: c["name"] for c in coco["categories"]} == {3: "post", 5: "caisse", 9: "spare"}
    images = {image["id"]: image["file_name"] for image in coco["images"]}
    assert [(a["id"], a["image_id"]) for a in coco["annotations"]] == [(1, 1), (2, 1), (3, 2)]
    for annotation in coco["annotations"]:
        name = images[annotation["image_id"]]
        assert shell.array(f"out/images/{name}").shape == (31, 41, 3)
        ids = shell.array(f"out/id/{name[:-3]}png")
        mask = ids == {5: 1, 3: 2}[annotation["category_id"]]
        assert (decode_runs(annotation["segmentation"]) == mask).all()
        assert (annotation["bbox"], annotation["area"]) == (extent(mask), mask.sum())


def test_coco_makes_a_category_of_each_model_or_else_of_each_node(shell):
    def categories(**script):
        shell.capture(script | {"camera": lens(), "dataset": "coco"})
        return {c["id"]: c["name"] for c in shell.json("out/annotations.json")["categories"]}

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


def test_an_animation_has_each_frame_for_its_time(shell):
    def view(x):
        return {"patch": {"nodes": {"p": {"position": [x, 0, -2]}}}}

    script = {"scene": {"nodes": {"p": panel(2, side=1, material=flat("#204080"))}}, "fps": 30}
    script |= {"camera": lens(), "views": [view(x) for x in (-1, 0, 1)]}
    shell.capture(script | {"animation": True})
    assert list(shell.tree()) == ["report.json", "script.webp"]
    shell.capture(script, "-o", "plain")
    animation = {"file": "a/spin.webp", "lossless": True, "loops": 2}
    shell.capture(script | {"animation": animation, "outputs": {"color": "png"}})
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
