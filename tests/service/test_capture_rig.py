"""A capture's rig draws several cameras at each step."""

import numpy as np
import pytest
from commandline import INPUT, Shell, brick
from gltf_kit import square
from PIL import Image
from props import lens, panel
from urdf_kit import ARM, OVERHEAD

# The wall is 4 m ahead of a camera whose focal length is 20 pixels.
WALL = {"nodes": {"wall": panel(4, side=50)}}
LIDAR = {"type": "lidar", "width": 1, "elevations": [0]}
PAIR = [{"name": "left"}, {"name": "right", "offset": {"position": [0.4, 0, 0]}}]
CRATE = {"nodes": {"crate": panel(4, side=2) | {"class": 1}}}


@pytest.fixture
def shell(ff, tmp_path):
    return Shell(tmp_path, ff)


def sideways(frames, metres):
    keys = [{"eye": [x, 0, 0], "target": [x, 0, -1]} for x in (0, metres)]
    return {"keyframes": keys, "frames": frames, "interpolation": "linear"}


def pose(shell, camera, frame=0):
    return np.array(shell.json(f"out/{camera}/{frame:06}.metadata.json")["camera_to_world"])


def test_each_sensor_has_its_own_lens_and_files_at_each_row(shell):
    """The hand's block is 0.2 m thick, and its centre is 1 m plus `slide` along the arm."""
    on_arm = {"node": "model", "part": "arm", "axes": "ros"}
    rig = [
        {"name": "top", "camera": OVERHEAD, "outputs": {"depth": "png", "color": "jpeg"}},
        {"name": "arm", "camera": on_arm | {"width": 3, "height": 1}, "outputs": {"depth": "npy"}},
        {"name": "scan", "camera": on_arm | LIDAR},
    ]
    table = shell.write("joints.csv", "turn [deg],slide\n0,0\n90,0.5")
    model = shell.write("arm.urdf", ARM)
    shell.capture({"model": model, "trajectory": table, "rig": rig, "metadata": True})
    kinds = ["top/{}.depth.png", "top/{}.color.jpg", "arm/{}.depth.npy", "scan/{}.distance.npy"]
    kinds += [name + "/{}.metadata.json" for name in ("top", "arm", "scan")]
    names = {kind.format(frame) for kind in kinds for frame in ("000000", "000001")}
    assert set(shell.tree()) == names | {"report.json"}
    for frame, (metres, pixel) in enumerate([(0.9, (40, 60)), (1.4, (10, 40))]):
        assert shell.array(f"out/scan/{frame:06}.distance.npy").item() == pytest.approx(metres)
        assert shell.array(f"out/arm/{frame:06}.depth.npy")[0, 1] == pytest.approx(metres)
        assert shell.array(f"out/top/{frame:06}.depth.png")[pixel] == 4900
        header = shell.json(f"out/scan/{frame:06}.metadata.json")
        assert (header["name"], header["view"], header["lens"]) == ("scan", frame, "lidar")
    assert shell.json("out/report.json")["frames"] == 2


def test_a_clip_plays_once_for_all_cameras(shell):
    model = square()
    times = model.accessor([0, 1], min=[0], max=[1])
    sampler = {"input": times, "output": model.accessor([[0, 0, 0], [1, 0, 0]])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    model.add("animations", samplers=[sampler], channels=[channel])
    script = {"model": shell.write("slide.glb", model.glb()), "play": True, "fps": 4}
    lines = shell.views(script | {"rig": [{"name": "a"}, {"name": "b"}]})
    seen = [
        (line["frame"], line["camera"], line["view"]["patch"]["nodes"]["model"]["animation"])
        for line in lines
    ]
    assert seen == [(step, name, {"time": step / 4}) for step in range(4) for name in "ab"]


def test_flow_leads_to_the_same_cameras_next_frame_across_requests_and_shards(shell):
    """A step of 0.2 m is 1 pixel at 4 m. The fixed camera does not follow the path."""
    fixed = {"name": "fixed", "camera": {"eye": [0, 0, 0], "target": [0, 0, -1]}}
    script = {"scene": {"nodes": {"wall": panel(4, side=200)}}, "path": sideways(201, 40)}
    script |= {"camera": lens(1, 1), "outputs": {"flow": "npy"}, "rig": [*PAIR, fixed]}
    for words in [(), ("--shard", "1/7")]:
        shell.capture(script, *words)
        for name, pixels in [("left", -1), ("right", -1), ("fixed", 0)]:
            flow = [shell.array(f"out/{name}/{step:06}.flow.npy")[0, 0, 0] for step in range(201)]
            np.testing.assert_allclose(flow, [pixels] * 200 + [np.nan], atol=1e-3)


TURNED = [[0, 0, 1, 1], [1, 0, 0, 2], [0, 1, 0, 3], [0, 0, 0, 1]]


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize(
    "fields",
    [
        {"turntable": {"frames": 2, "start": 30, "elevation": [40, 90]}},
        {"random": {"frames": 2, "roll": [-90, 90], "jitter": 20}},
        {"camera": {"eye": [1, 2, 3], "target": [0, 1, 0]}},
        {"camera": {"eye": [0, 3, 0], "target": [0, 0, 0]}},
        {"camera": {"eye": [0, 0, 3], "target": [0, 0, 0]}},
        {"camera": {"camera_to_world": TURNED, "axes": "ros"}},
        {"camera": {"world_to_camera": TURNED, "axes": "opengl"}},
        {"poses": "poses.txt"},
    ],
)
def test_an_offset_is_in_the_axes_of_the_pose(shell, up, fields):
    shell.write("poses.txt", "0 1 2 3 0.5 0.5 0.5 0.5\n1 3 2 1 0 0.6 0 0.8\n")
    side = {"name": "side", "offset": {"position": [0.1, 0.2, 0.3], "angles": [0, 90, 0]}}
    script = fields | {"camera": fields.get("camera", {}) | {"width": 2, "height": 2}}
    script |= {"scene": WALL | {"up": up}, "metadata": True, "rig": [{"name": "main"}, side]}
    shell.capture(script)
    looks_right = [[0, 0, 1, 0.1], [0, 1, 0, 0.2], [-1, 0, 0, 0.3], [0, 0, 0, 1]]
    for frame in range(shell.json("out/report.json")["frames"]):
        expected = pose(shell, "main", frame) @ looks_right
        np.testing.assert_allclose(pose(shell, "side", frame), expected, atol=1e-6)


def test_an_offset_camera_stays_focused_on_the_target(shell):
    camera = {"eye": [0, 0, 0], "target": [0, 0, -3], "aperture": 0.1}
    rig = [{"name": "near", "offset": {"position": [1, 0, 1]}}]
    (line,) = shell.views({"scene": WALL, "camera": camera, "rig": rig})
    assert line["view"]["camera"]["focus"] == pytest.approx(2)


def test_a_pose_files_lens_gives_way_to_a_cameras_own(shell):
    frames = [{"file_path": "images/a7.png", "transform_matrix": np.eye(4).tolist()}]
    shell.write("transforms.json", {"w": 40, "h": 20, "fl_x": 30, "frames": frames})
    rig = [
        {"name": "same"},
        {"name": "half", "camera": {"width": 20}},
        {"name": "wide", "camera": {"width": 8, "height": 4, "fov_x": 90}},
        {"name": "scan", "camera": LIDAR},
    ]
    files = {"metadata": "{name}-{camera}.json"}
    shell.capture({"scene": WALL, "poses": "transforms.json", "rig": rig, "files": files})
    headers = [shell.json(f"out/a7-{name}.json") for name in ("same", "half", "wide")]
    found = [(each["width"], each["height"], each["intrinsics"]["fx"]) for each in headers]
    np.testing.assert_allclose(found, [(40, 20, 30), (20, 10, 15), (8, 4, 4)])
    assert shell.array("out/scan/000000.distance.npy").item() == pytest.approx(4)


def test_the_cameras_of_a_step_see_the_scene_that_a_lone_camera_would(shell):
    shell.write("parts/cube.stl", brick())
    clutter = {"models": "parts", "fit": 0.1, "count": 2, "area": [[0, 0], [1, 1]], "views": 2}
    randomize = {"lights": True, "materials": True, "camera": {"fov_y": {"uniform": [30, 60]}}}
    script = {"clutter": clutter, "random": {"frames": 4, "clearance": 0.5}, "randomize": randomize}
    alone = [line["view"] for line in shell.views(script)]
    rig = [{"name": "main"}, {"name": "scan", "camera": LIDAR}]
    views = [line["view"] for line in shell.views(script | {"rig": rig})]
    assert [view["patch"] for view in views] == [view["patch"] for view in alone for _ in rig]
    assert [view["camera"] for view in views[::2]] == [view["camera"] for view in alone]
    assert [view["camera"]["eye"] for view in views[1::2]] == [v["camera"]["eye"] for v in alone]


def test_listed_views_are_steps_and_a_cameras_patch_is_its_own(shell):
    views = [
        {"name": name, "patch": {"nodes": {"hood": {"position": [0, 0, -metres]}}}}
        for name, metres in [("near", 1), ("far", 2)]
    ]
    rig = [{"name": "a"}, {"name": "b", "patch": {"nodes": {"hood": {"visible": False}}}}]
    script = {"scene": {"nodes": WALL["nodes"] | {"hood": panel(3)}}, "camera": lens(1, 1)}
    script |= {"views": views, "rig": rig, "outputs": {"depth": "npy"}}
    shell.capture(script | {"files": "{name}_{camera}.npy"})
    depths = [
        shell.array(f"out/{step}_{name}.npy").item() for name in "ab" for step in ("near", "far")
    ]
    assert depths == pytest.approx([1, 2, 4, 4])


def test_noise_is_new_for_each_camera_and_step(shell):
    """At 4 m, the deviation is 16 times the setting."""
    noises = {"a": {}, "b": {}, "plain": True, "seeded": {"seed": 5}, "none": False}
    rig = [{"name": name, "effects": {"noise": noise}} for name, noise in noises.items()]
    script = {"scene": WALL, "camera": lens(), "views": [{}, {}], "outputs": {"depth": "npy"}}
    shell.capture(script | {"effects": {"noise": {"depth": 0.01}}, "rig": rig})
    depths = [
        shell.array(f"out/{name}/00000{step}.depth.npy").ravel()
        for name in noises
        for step in (0, 1)
    ]
    expected = np.repeat([0.16, 0.16, 16 * 0.0015, 0.16, 0], 2)
    np.testing.assert_allclose(np.std(depths, axis=1), expected, rtol=0.1, atol=1e-5)
    assert np.abs(np.corrcoef(depths[:8]) - np.eye(8)).max() < 0.15


def test_shards_and_resuming_give_the_files_of_one_run(shell):
    script = {"scene": CRATE, "camera": lens(), "path": sideways(3, 1), "animation": True}
    script |= {"rig": [*PAIR, {"name": "scan", "camera": LIDAR}], "sheet": 4}
    shell.capture(script)
    whole = shell.tree()
    for shard in range(4):
        shell.capture(script, "-o", "parts", "--shard", f"{shard}/4")
    assert shell.tree("parts") == whole
    (shell.folder / "out/scan/000001.distance.npy").unlink()
    assert "rendered 1 frame and kept 8" in shell.capture(script, "--resume").err
    assert shell.tree() == whole


def test_each_camera_has_an_animation_of_its_own(shell):
    rig = [PAIR[0], {"name": "scan", "camera": LIDAR}, PAIR[1] | {"camera": {"width": 48}}]
    script = {"scene": CRATE, "camera": lens(40, 30), "path": sideways(3, 1), "rig": rig, "fps": 10}
    shell.capture(script | {"animation": {"lossless": True}})
    scans = {f"scan/00000{step}.distance.npy" for step in range(3)}
    assert set(shell.tree()) == scans | {"script-left.webp", "script-right.webp", "report.json"}
    for name, width in [("left", 40), ("right", 48)]:
        animation = Image.open(shell.folder / f"out/script-{name}.webp")
        animation.seek(2)
        animation.load()
        assert (animation.n_frames, animation.width, animation.info["timestamp"]) == (3, width, 200)
    shell.capture(script | {"animation": {"file": "{camera}.mp4"}}, "--overwrite")
    for name in ("left", "right"):
        video = shell.tree()[f"{name}.mp4"]
        samples = video.index(b"stsz") + 12
        assert int.from_bytes(video[samples : samples + 4], "big") == 3


def stereo(dataset, **fields):
    """The crate is 10 pixels wide. It moves 1 pixel a step, and 2 from left to right."""
    script = {"scene": CRATE, "camera": lens(40, 30), "path": sideways(2, 0.2), "rig": PAIR}
    return script | {"dataset": dataset} | fields


def test_coco_has_both_cameras_of_a_step_in_one_split(shell):
    shell.capture(stereo("coco", validation=0.5))
    for step, split in enumerate(["train", "val"]):
        coco = shell.json(f"out/annotations_{split}.json")
        images = {image["id"]: image["file_name"] for image in coco["images"]}
        boxes = {images[each["image_id"]]: each["bbox"] for each in coco["annotations"]}
        assert boxes == {
            f"000000_00000{step}_left.jpg": [15 - step, 10, 10, 10],
            f"000000_00000{step}_right.jpg": [13 - step, 10, 10, 10],
        }
        assert all(f"images/{split}/{name}" in shell.tree() for name in boxes)


def test_yolo_has_labels_for_each_camera(shell):
    shell.capture(stereo("yolo"))
    files = shell.tree()
    assert "images/train/000000_000001_right.jpg" in files
    assert float(files["labels/train/000000_000001_right.txt"].split()[1]) == 17 / 40


def test_bop_names_its_files_by_sensor(shell):
    shell.capture(stereo("bop", rig=[PAIR[0], PAIR[1] | {"camera": {"width": 48}}]))
    scene = "out/train_pbr/000000"
    for name, x, width in [("left", 0, 40), ("right", -400, 48)]:
        truths = shell.json(f"{scene}/scene_gt_{name}.json")
        assert list(truths) == list(shell.json(f"{scene}/scene_camera_{name}.json")) == ["0", "1"]
        assert truths["1"][0]["cam_t_m2c"] == pytest.approx([x - 200, 0, 4000], abs=1e-3)
        mask = shell.array(f"{scene}/mask_visib_{name}/000001_000000.png") > 0
        assert shell.array(f"{scene}/depth_{name}/000001.png")[mask].tolist() == [4000] * 100
        assert shell.array(f"{scene}/rgb_{name}/000001.jpg").shape[1] == width
        assert shell.json(f"out/camera_{name}.json")["width"] == width
    assert list(shell.json("out/models/models_info.json")) == ["1"]


def test_nerf_lists_all_cameras_and_seeds_its_points_from_each(shell):
    """Each camera sees one wall, and every second frame of 128 would be the same camera's."""
    scene = {
        "nodes": {
            "ahead": panel(4, side=50),
            "behind": {"shape": "box", "position": [0, 0, 9], "scale": [50, 50, 2]},
        }
    }
    back = {"name": "back", "offset": {"angles": [0, 180, 0]}, "outputs": {"depth": "raw"}}
    script = stereo("nerf", scene=scene, camera=lens(2, 2), path=sideways(64, 1))
    shell.capture(script | {"rig": [{"name": "front"}, back]})
    front, back, *rest = shell.json("out/transforms.json")["frames"]
    assert (front["file_path"], len(rest)) == ("images/front/000000.png", 126)
    assert "depth_file_path" not in front
    assert shell.array("out/" + back["depth_file_path"]) == pytest.approx(np.full((2, 2), 8000))
    body = shell.tree()["points.ply"].split(b"end_header\n")[1]
    points = np.frombuffer(body, f"3f4,{len(body) // 256 - 12}u1")["f0"]
    assert np.sort(points[:, 2]) == pytest.approx([-4] * 128 + [8] * 128, abs=1e-3)


def test_the_sheet_shows_the_cameras_side_by_side_without_the_lidars(shell):
    colors = {"red": [1, 0, 0], "blue": [0, 0, 1]}
    rig = [{"name": name, "effects": {"background": color}} for name, color in colors.items()]
    script = {"scene": {}, "camera": lens(8, 8), "path": sideways(8, 1), "sheet": 4}
    shell.capture(script | {"rig": [{"name": "scan", "camera": LIDAR}, *rig]})
    cells = shell.array("out/sheet.jpg")[240::484, 240::484].argmax(axis=2)
    assert cells.tolist() == [[0, 2], [0, 2]]


def second(**fields):
    return {"rig": [{"name": "a"}, {"name": "b"} | fields]}


FISHEYE = {"type": "opencv_fisheye", "intrinsics": [9, 0, 4, 0, 9, 4, 0, 0, 1]}
ON_HAND = {"node": "arm", "part": "hand", "axes": "ros"}


@pytest.mark.parametrize(
    "fields, words, place",
    [
        ({"rig": []}, "64", "/rig"),
        ({"rig": [{"name": f"c{i}"} for i in range(65)]}, "64", "/rig"),
        ({"rig": [{}]}, "name", "/rig/0/name"),
        (second(name="a"), 'named "a"', "/rig/1/name"),
        (second(name="../up"), "letters", "/rig/1/name"),
        (second(camera={"fov": 9}), "fov", "/rig/1/camera/fov"),
        (second(camera={"node": "arm"}), "axes", "/rig/1/camera/axes"),
        (second(camera=ON_HAND | {"part": "hnad"}), '"hand"', "/rig/1/camera/part"),
        (second(effects={"noise": {"seed": -1}}), "seed", "/rig/1/effects/noise/seed"),
        (second(patch={"nodes": {"arm": {"scale": "x"}}}), "scale", "/rig/1/patch/nodes/arm/scale"),
        (second(outputs={"depth": "jpeg"}), "jpeg", "/rig/1/outputs/depth"),
        (second(outputs=["depth"]), "object", "/rig/1/outputs"),
        (second(outputs={"color": "mp4"}), "animation", "/rig/1/outputs"),
        (second(camera=LIDAR) | {"outputs": {"color": "png"}}, '"b": a lidar', "/outputs/color"),
        (second(offset={"scale": 2}), "not scale", "/rig/1/offset"),
        (second(offset={}), "needs a pose", "/rig/1/offset"),
        (second(offset={}, camera=ON_HAND), "empty node", "/rig/1/offset"),
        (second() | {"files": "{frame}.png"}, "{camera}", "/files"),
        (second() | {"animation": {"file": "all.mp4"}}, "{camera}", "/animation"),
        (second() | {"views": [{"outputs": {"id": "npy"}}]}, "rig", "/views/0/outputs"),
        (second() | {"views": [{}, {"camera": {"near": -1}}]}, "near", "/views/1/camera/near"),
        (second(camera=LIDAR) | {"dataset": "coco"}, "lidar", "/rig/1/camera"),
        (second(camera=FISHEYE) | {"dataset": "bop"}, "perspective", "/rig/1"),
        (second(camera=FISHEYE) | {"dataset": "nerf"}, "cannot mix", "/rig/1"),
        ({"rig": [{"name": "a", "camera": LIDAR}], "animation": True}, "lidars", "/animation"),
    ],
)
def test_a_mistake_is_told_before_anything_is_written(shell, fields, words, place):
    scene = {"nodes": {"arm": {"asset": shell.write("arm.urdf", ARM)}}}
    said = shell.capture({"scene": scene} | fields, status=INPUT).err
    assert words in said and f"(at {place})" in said
    assert shell.tree() == {}
