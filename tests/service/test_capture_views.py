"""Capture scripts: the views that they describe, their mistakes, and their schema."""

import json
import re

import jsonschema
import numpy as np
import pytest
from commandline import INPUT, Shell, brick
from gltf_kit import square
from harness import ROOT
from props import centre, encode_image, flat, panel

BALL = {"nodes": {"ball": {"shape": "sphere", "position": [1, 2, 3]}}}
SMALL = {"width": 24, "height": 18}


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick(high=(4, 2, 1)))
    return shell


def cameras(shell, *words, **script):
    return [line["view"]["camera"] for line in shell.views({"scene": BALL} | script, *words)]


def column(items, key):
    return np.array([item[key] for item in items])


def test_a_turntable_goes_round_in_rings_at_the_framing_distance(shell, ff):
    table = {"frames": 4, "elevation": [0, 30], "start": 10, "zoom": 2}
    orbits = column(cameras(shell, turntable=table, camera=SMALL), "orbit")
    assert column(orbits, "azimuth").tolist() == [10, 100, 190, 280] * 2
    assert column(orbits, "elevation").tolist() == [0] * 4 + [30] * 4
    framed = np.array(ff.draw(BALL, SMALL, "depth").header["camera_to_world"])[:3, 3]
    assert column(orbits, "distance") == pytest.approx(np.linalg.norm(framed - [1, 2, 3]) / 2)
    assert orbits[0]["target"] == pytest.approx([1, 2, 3])
    arc = column(cameras(shell, turntable={"frames": 3, "sweep": -90}), "orbit")
    assert column(arc, "azimuth").tolist() == [0, -45, -90]


@pytest.mark.parametrize("lens", [{}, {"type": "orthographic"}])
def test_a_model_is_framed_without_its_floor(shell, lens):
    script = {"model": "brick.stl", "turntable": {"frames": 1}, "camera": SMALL | lens}
    floor = {"nodes": {"floor": {"shape": "box", "scale": [99, 0.1, 99]}}}
    (alone,), (on_floor,) = shell.views(script), shell.views(script | {"scene": floor})
    assert alone == on_floor and ("view_height" in alone["view"]["camera"]) == bool(lens)


def test_a_crop_does_not_change_an_orthographic_framing(shell):
    def view_height(**camera):
        (view,) = cameras(shell, turntable={"frames": 1}, camera=camera | {"type": "orthographic"})
        return view["view_height"]

    half = view_height(width=40, height=10, crop=[0, 0, 1, 0.5])
    assert half == pytest.approx(view_height(width=40, height=20))


@pytest.mark.parametrize("anchor, top", [("center", 0.25), ("base", 0.5)])
def test_fit_scales_and_moves_a_model_inside_its_node(shell, anchor, top):
    camera = SMALL | {"eye": [7, 3, 0], "target": [7, 0, 0], "type": "orthographic"}
    node = {"position": [7, 0, 0], "angles": [0, 90, 0]}
    script = {"model": "brick.stl", "fit": 1, "anchor": anchor, "node": node}
    shell.capture(script | {"camera": camera | {"view_height": 2.25}, "outputs": {"depth": "npy"}})
    depth = shell.array("out/000000.depth.npy")
    assert depth[5:13, 11:13] == pytest.approx(3 - top) and np.count_nonzero(depth) == 16
    assert shell.json("out/report.json")["models"][0]["unit"] == 0.25


def test_a_path_passes_through_its_keyframes_at_their_times(shell):
    keys = [(0, [0, 0, 5], 30), (1, [4, 0, 5], 60), (3, [4, 2, 9], 60)]
    keyframes = [{"time": t, "eye": e, "target": [0, 0, 0], "fov_y": f} for t, e, f in keys]
    smooth = cameras(shell, path={"keyframes": keyframes}, fps=4)
    assert column(smooth, "eye")[[0, 4, 12]].tolist() == [eye for _, eye, _ in keys]
    assert column(smooth, "fov_y")[4:].tolist() == [60] * 9
    assert (np.diff(column(smooth, "eye"), axis=0) >= 0).all()
    linear = cameras(shell, path={"keyframes": keyframes, "interpolation": "linear", "frames": 7})
    assert column(linear, "eye")[[1, 4]].tolist() == [[2, 0, 5], [4, 1, 7]]


def test_a_path_that_returns_is_a_smooth_loop(shell):
    corners = [[3, 0, 1], [-1, 0, 3], [-3, 0, -1], [1, 0, -3], [3, 0, 1]]
    keyframes = [{"eye": eye, "target": [0, 0, 0]} for eye in corners]
    eyes = column(cameras(shell, path={"keyframes": keyframes}, fps=50), "eye")
    steps = eyes - np.roll(eyes, 1, axis=0)
    assert len(eyes) == 200 and np.abs(steps - np.roll(steps, 1, axis=0)).max() < 0.01


@pytest.mark.parametrize("up", ["y", "z"])
def test_random_poses_stay_within_their_ranges(shell, up):
    ranges = {"azimuth": [0, 90], "elevation": [10, 50], "distance": [2, 3], "roll": [20, 30]}
    poses = cameras(shell, random={"frames": 200} | ranges, scene=BALL | {"up": up})
    away = column(poses, "eye") - [1, 2, 3]
    distance = np.linalg.norm(away, axis=1)
    forward = column(poses, "target") - column(poses, "eye")
    assert forward == pytest.approx(-away / distance[:, None])
    x, y, z = away.T if up == "y" else (away[:, 0], away[:, 2], -away[:, 1])
    level = np.cross(forward, np.eye(3)["xyz".index(up)])
    roll = np.sum(column(poses, "up") * level, axis=1) / np.linalg.norm(level, axis=1)
    angles = np.degrees([np.arctan2(x, z), np.arcsin(y / distance), -np.arcsin(roll)])
    for values, (low, high) in zip([*angles[:2], distance, angles[2]], ranges.values()):
        margin = (high - low) / 10
        assert low <= values.min() < low + margin and high - margin < values.max() <= high


def test_random_poses_in_a_box_may_look_past_their_target(shell):
    box = [[5, 1, 5], [6, 2, 9]]
    poses = cameras(shell, random={"frames": 100, "box": box, "target": [0, 0, 0], "jitter": 8})
    eyes = column(poses, "eye")
    assert (eyes >= box[0]).all() and (eyes <= box[1]).all()
    along = np.sum((eyes - column(poses, "target")) * eyes, axis=1) / np.linalg.norm(eyes, axis=1)
    assert 7 < np.degrees(np.arccos(along)).max() <= 8


def test_a_frame_depends_on_the_seed_and_its_number_alone(shell):
    first = cameras(shell, random={"frames": 6}, seed=3)
    assert len({json.dumps(camera) for camera in first}) == 6
    assert cameras(shell, random={"frames": 9}, seed=3, randomize={"lights": True})[:6] == first
    assert cameras(shell, "--shard=1/2", "--seed=3", random={"frames": 6}) == first[3:]
    assert cameras(shell, random={"frames": 6}, seed=4)[0] != first[0]


def test_random_lights_and_materials_change_the_pictures(shell):
    nodes = {"a": panel(2, material="paint"), "b": {"asset": "brick.stl", "visible": False}}
    scene = {"nodes": nodes, "materials": {"paint": {"double_sided": True}}}
    materials = {"colors": ["#ff0000", [0, 0, 1]], "metallic": 0, "roughness": [0.7, 0.8]}
    lights = {"count": 2, "intensity": 3, "elevation": [20, 30], "shadows": False}
    script = {"scene": scene, "views": [{}] * 8, "camera": SMALL, "outputs": {"albedo": "npy"}}
    script["randomize"] = {"lights": lights, "materials": materials}
    shell.capture(script)
    seen = set()
    for frame, line in enumerate(shell.views(script)):
        patch = line["view"]["patch"]
        assert column(patch["lights"].values(), "intensity").tolist() == [1.5, 1.5]
        assert (column(patch["lights"].values(), "direction")[:, 1] < -0.34).all()
        assert patch["environment"]["preset"] == "studio"
        assert 0.7 <= patch["nodes"]["b"]["material_patch"]["*"]["roughness"] <= 0.8
        material = patch["nodes"]["a"]["material"]
        assert material["double_sided"]
        albedo = centre(shell.array(f"out/{frame:06}.albedo.npy"))
        assert albedo == pytest.approx(material["color"][:3], abs=0.01)
        seen.add(tuple(material["color"]))
    assert len(seen) == 2


def test_any_value_may_be_drawn_from_a_distribution(shell):
    files = [shell.write(f"{level}.png", encode_image([[[level] * 3]])) for level in (10, 200)]
    ball = {
        "position": {"uniform": [[0, 5, 0], [1, 5, 0]]},
        "class": {"integer": [1, 3]},
        "scale": {"normal": [5, 0.5]},
        "material": flat("#ffffff", texture={"choice": files}),
        "id": None,
    }
    lines = shell.views({"scene": BALL, "views": [{}] * 400} | drawn({"nodes": {"ball": ball}}))
    balls = [line["view"]["patch"]["nodes"]["ball"] for line in lines]
    assert column(balls, "position").mean(axis=0) == pytest.approx([0.5, 5, 0], abs=0.05)
    assert set(column(balls, "class")) == {1, 2, 3} and balls[0]["id"] is None
    scales = column(balls, "scale")
    assert (scales.mean(), scales.std()) == pytest.approx((5, 0.5), abs=0.08)
    textures = set(column(column(balls, "material"), "texture"))
    assert textures == set(shell.run("upload", *files).out.split())


def drawn(patch):
    return {"randomize": {"scene": patch}}


def walker(shell, *places):
    """A square that passes through the places, a second apart."""
    model = square()
    times = model.accessor(list(range(len(places))), min=[0], max=[len(places) - 1])
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    sampler = {"input": times, "output": model.accessor(list(places))}
    model.add("animations", samplers=[sampler], channels=[channel])
    return shell.write("m.glb", model.glb())


@pytest.mark.parametrize("lens", [{}, {"type": "orthographic"}], ids=str)
@pytest.mark.parametrize(
    "motion",
    [
        {"turntable": {"frames": 7, "sweep": 0, "elevation": 0}},
        {"random": {"frames": 7, "azimuth": 0, "elevation": 0}},
        {"views": [{"camera": {"orbit": {"azimuth": 0, "elevation": 0}}}] * 7},
    ],
    ids=lambda motion: next(iter(motion)),
)
def test_a_played_clip_stays_in_a_picture_that_holds_still(shell, motion, lens):
    model = walker(shell, [0, 0, 0], [12, 0, 0], [0, 0, 0], [-4, 0, 0])
    script = {"model": model, "play": True, "fps": 2, "outputs": {"id": "npy"}, "metadata": True}
    shell.capture(script | motion | {"camera": {"width": 60, "height": 60} | lens})
    headers = [shell.json(f"out/00000{frame}.metadata.json") for frame in range(7)]
    assert all(header["intrinsics"] == headers[0]["intrinsics"] for header in headers)
    poses = column(headers, "camera_to_world")
    assert np.allclose(poses, poses[0]) and poses[0, 0, 3] == pytest.approx(4)
    boxes = np.array([header["objects"][0]["box"] for header in headers])
    assert 0 < boxes[:, 0].min() < 8 and 52 < (boxes[:, 0] + boxes[:, 2]).max() < 60


def test_play_runs_the_models_animation(shell):
    model = walker(shell, [0, 0, 0], [0, 0, -2])
    camera = SMALL | {"eye": [0, 0, 0], "target": [0, 0, -1]}
    script = {"model": model, "play": True, "fps": 2, "camera": camera}
    shell.capture(script | {"views": [{}] * 3, "outputs": {"depth": "npy"}})
    depths = [centre(shell.array(f"out/00000{frame}.depth.npy")) for frame in range(3)]
    assert np.diff(depths) == pytest.approx([1, 1])


KEY = {"eye": [0, 0, 1], "target": [0, 0, 0]}
MISTAKES = [
    ({"turntabel": {}}, '"turntable"'),
    ({"turntable": {"frames": 0}}, "/turntable/frames"),
    ({"turntable": {"zoom": 2, "distance": 1}}, "alternatives"),
    ({"turntable": {}, "random": {"frames": 1}}, "alternatives"),
    ({"random": {}}, "/random/frames"),
    ({"random": {"frames": 1, "elevation": [0, 91]}}, "/random/elevation/1"),
    ({"path": {"keyframes": [KEY]}}, "/path/keyframes"),
    ({"camera": {"fov": 3}}, "/camera/fov"),
    ({"node": {"scael": 3}}, "/node/scael"),
    ({"views": [{}, {"camera": {"width": 0}}]}, "/views/1/camera/width"),
    ({"dataset": "coco", "files": "a"}, "alternatives"),
    ({"dataset": "voc"}, "/dataset"),
    ({"animation": {"quality": 101}}, "/animation/quality"),
]
DEEPER_MISTAKES = [
    ({"model": None}, 'needs "model", "models", "clutter" or "scene"'),
    ({"random": {"frames": 1, "zoom": [2, 1]}}, "2 exceeds 1"),
    ({"path": {"keyframes": [KEY | {"time": 1}] * 2}}, "/path/keyframes/1/time"),
    ({"path": {"keyframes": [KEY, KEY | {"time": 1e12}]}}, "past the limit"),
    ({"outputs": {"depth": "jpeg"}}, "/outputs/depth"),
    ({"outputs": {}}, "output"),
    (drawn({"ambient": {"uniform": [1]}}), "/randomize/scene/ambient"),
    (drawn({"ambiant": [1, 1, 1]}), "/randomize/scene/ambiant"),
    ({"randomize": {"materials": {"nodes": ["flor"]}}}, '"flor"'),
    ({"files": "{fram}.png"}, "{fram}"),
    ({"files": "../{frame}.png"}, "inside the output folder"),
    ({"files": "{frame}.jpg"}, "use {ext}"),
    ({"files": "a.png", "turntable": {}}, "several files the name a.png"),
    ({"files": "{frame}", "metadata": True}, "several files the name 000000"),
    ({"dataset": "bop", "camera": {"type": "orthographic"}}, "perspective"),
    ({"dataset": "nerf", "views": [{}, {"insets": [{"viewport": [0, 0, 9, 9]}]}]}, "/views/1"),
    ({"dataset": "coco"} | drawn({"nodes": {"n": {"class": {"integer": [1, 2e6]}}}}), "categories"),
    ({"animation": {"file": "a.gif"}}, ".webp"),
    ({"scene": "lost.json"}, "cannot read lost.json"),
]


@pytest.mark.parametrize("fields, cause", MISTAKES + DEEPER_MISTAKES)
def test_a_mistake_is_named_before_anything_is_written(shell, fields, cause):
    assert cause in shell.capture({"model": "brick.stl"} | fields, status=INPUT).err
    assert not (shell.folder / "out").exists()


def validator(shell, name):
    schema = json.loads(shell.run("schema", name).out)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_the_schema_takes_the_documented_scripts_and_refuses_mistakes(shell):
    page = "".join(
        (ROOT / f"docs/{name}.md").read_text() for name in ("capture", "datasets", "poses")
    )
    scripts = [json.loads(text) for text in re.findall(r"```json\n(.*?)```", page, re.S)]
    capture = validator(shell, "capture")
    assert len(scripts) >= 5
    for script in scripts:
        capture.validate(script | {"$schema": "capture.schema.json"})
    for fields, _ in MISTAKES:
        assert not capture.is_valid({"model": "brick.stl"} | fields), fields
    assert [name for name in capture.schema["properties"] if f"`{name}`" not in page] == []
    scene = {"nodes": {"n": {"asset": "chair.glb"}}}
    validator(shell, "scene").validate(scene)
    validator(shell, "request").validate({"scene": scene})
