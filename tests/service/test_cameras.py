"""Poses, framing, viewports and tiles."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from gltf_kit import square, upload
from optics import in_camera, pose, project, rotation
from props import centre, extent, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

BALL = {"shape": "sphere", "position": [3, 4, 5], "scale": 2}
SMALL = {"width": 60, "height": 40}
OPENGL = np.diag([1, -1, -1, 1])


def header_of(ff, camera, **scene):
    return ff.draw({"nodes": {"ball": BALL}} | scene, SMALL | camera, "depth").header


def frame_of(ff, camera, **scene):
    return np.array(header_of(ff, camera, **scene)["camera_to_world"])


def refusal(ff, nodes, camera):
    return ff.request("POST", "/v1/render", {"scene": {"nodes": nodes}, "camera": camera}).problem(
        422
    )


def test_every_form_of_a_pose_means_the_same(ff):
    at = pose(rotation(np.random.default_rng(5)), [1, -2, 3])
    eye = at[:3, 3]
    rig = {"base": {"position": [0, 0, 2], "scale": 3}}
    rig["head"] = {"parent": "base", "matrix": pose(at[:3, :3], (eye - [0, 0, 2]) / 3).tolist()}
    forms = [
        {"camera_to_world": at.tolist(), "axes": "opencv"},
        {"camera_to_world": (at @ OPENGL).tolist(), "axes": "opengl"},
        {"world_to_camera": np.linalg.inv(at).tolist(), "axes": "opencv"},
        {"world_to_camera": np.linalg.inv(at @ OPENGL).tolist(), "axes": "opengl"},
        {"eye": list(eye), "target": list(eye + 7 * at[:3, 2]), "up": list(at[:3, 2] - at[:3, 1])},
        {"node": "head", "axes": "opencv"},
    ]
    for form in forms:
        assert np.allclose(frame_of(ff, form, nodes=rig), at, atol=1e-12), form
    assert np.allclose(frame_of(ff, {"node": "head", "axes": "opengl"}, nodes=rig), at @ OPENGL)


@pytest.mark.parametrize(
    ("up", "azimuth", "elevation", "eye", "top"),
    [
        ("y", 0, 0, [0, 0, 2], [0, 1, 0]),
        ("y", 90, 0, [2, 0, 0], [0, 1, 0]),
        ("y", 0, 90, [0, 2, 0], [0, 0, -1]),
        ("y", 0, -90, [0, -2, 0], [0, 0, 1]),
        ("z", 0, 0, [0, -2, 0], [0, 0, 1]),
        ("z", 90, 0, [2, 0, 0], [0, 0, 1]),
        ("z", 0, 90, [0, 0, 2], [0, 1, 0]),
    ],
)
def test_an_orbit_and_a_look_agree_even_along_up(ff, up, azimuth, elevation, eye, top):
    orbit = {"azimuth": azimuth, "elevation": elevation, "distance": 2, "target": [0, 0, 0]}
    at = frame_of(ff, {"orbit": orbit}, up=up)
    assert np.allclose(at[:3, 3], eye) and np.allclose(-at[:3, 1], top)
    assert np.allclose(frame_of(ff, {"eye": eye, "target": [0, 0, 0]}, up=up), at)


def test_the_default_pose(ff):
    back = -frame_of(ff, {})[:3, 2]
    assert math.degrees(math.atan2(back[0], back[2])) == pytest.approx(45)
    assert math.degrees(math.asin(back[1])) == pytest.approx(25)


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"width": 40, "height": 90},
        {"fov_y": 120},
        {"fov_x": 5},
        {"type": "orthographic"},
        {"type": "orthographic", "width": 40, "height": 90},
        {"distortion": [0.3, 0, 0, 0]},
    ],
    ids=str,
)
@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_framing_fills_the_picture_at_any_scale(ff, camera, scale):
    nodes = {
        "ball": BALL | {"scale": scale},
        "hidden": panel(1e6, visible=False),
        "label": {"text": "a", "space": "pixel", "scale": 1e5},
    }
    depth = ff.draw({"nodes": nodes}, SMALL | camera, "depth")["depth"]
    _, _, width, height = extent(depth > 0)
    assert 0.75 * min(depth.shape) <= min(width, height) and max(width, height) < min(depth.shape)


def test_a_subject_is_framed_in_place_of_the_scene(ff):
    camera = {"width": 20, "height": 20, "subject": {"center": [1, 2, 3], "radius": 4}}
    camera["orbit"] = {"azimuth": 0, "elevation": 0}
    scene = {"nodes": {"ball": BALL}}
    pose = ff.draw(scene, camera | {"fov_y": 60}, "depth").header["camera_to_world"]
    assert np.array(pose)[:3, 3] == pytest.approx([1, 2, 3 + 8])
    parallel = ff.draw(scene, camera | {"type": "orthographic"}, "depth").header
    assert parallel["intrinsics"]["fy"] == pytest.approx(20 / 8)


def test_a_turntable_keeps_its_distance(ff):
    scene = {"nodes": {"plank": {"shape": "box", "scale": [4, 1, 0.2]}}}
    views = [{"camera": {"orbit": {"azimuth": turn}}} for turn in (0, 50, 90)]
    frames = ff.frames({"scene": scene, "camera": SMALL, "views": views, "outputs": {"id": "raw"}})
    distances = [np.linalg.norm(np.array(f.header["camera_to_world"])[:3, 3]) for f in frames]
    assert np.ptp(distances) < 1e-9


@pytest.mark.parametrize(
    ("camera", "expected"),
    [
        ({"fov_y": 90}, [20, 20, 29.5, 19.5]),
        ({"fov_x": 90}, [30, 30, 29.5, 19.5]),
        ({"fov_y": 90, "aspect": 1}, [30, 20, 29.5, 19.5]),
        ({"fov_x": 90, "aspect": 3}, [30, 60, 29.5, 19.5]),
        ({"fov_y": 90, "viewport": [10, 20, 30, 10]}, [5, 5, 24.5, 24.5]),
        ({"fov_y": 90, "crop": [0.5, 0.25, 1, 0.75]}, [40, 40, -0.5, 19.5]),
        ({"type": "orthographic", "view_height": 4}, [10, 10, 29.5, 19.5]),
    ],
    ids=str,
)
def test_intrinsics_describe_the_delivered_picture(ff, camera, expected):
    assert list(header_of(ff, camera)["intrinsics"].values()) == pytest.approx(expected)


def test_near_and_far_clip(ff):
    nodes = {
        f"at{depth}": panel(depth, depth / 4, x=depth * (depth - 2) / 2) for depth in (1, 2, 3)
    }
    for camera in (lens(), lens(type="orthographic", view_height=4)):
        depth = ff.draw({"nodes": nodes}, camera | {"near": 1.5, "far": 2.5}, "depth")["depth"]
        assert np.allclose(depth[depth > 0], 2) and centre(depth) > 0


def test_a_scene_far_from_the_origin_looks_the_same(ff):
    def seen(offset):
        nodes = {"root": {"position": offset}, "ball": BALL | {"parent": "root"}}
        return ff.draw({"nodes": nodes}, SMALL, "depth", "color")

    here, there = seen([0, 0, 0]), seen([5e6, -3e6, 4e6])
    assert np.allclose(here["depth"], there["depth"], rtol=1e-5)
    assert np.abs(here["color"].astype(int) - there["color"]).max() <= 1


def test_a_riding_camera_follows_a_patch(ff):
    request = {
        "scene": {"nodes": {"wall": panel(5), "cart": {}, "mast": {"parent": "cart"}}},
        "camera": SMALL | {"node": "mast", "axes": "opengl"},
        "views": [{}, {"patch": {"nodes": {"cart": {"position": [0, 0, -2]}}}}, {}],
        "outputs": {"depth": "raw"},
    }
    assert [centre(frame["depth"]) for frame in ff.frames(request)] == pytest.approx([5, 3, 5])


def test_a_models_camera_supplies_what_the_request_leaves_out(ff):
    model = square()
    own = model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1, "zfar": 9})
    model.node(name="eye", camera=own, translation=[0, 0, 2])
    scene = {"nodes": {"model": {"asset": upload(ff, model)["id"], "unit": 2}}}
    camera = SMALL | {"node": "model", "part": "eye"}
    frame = ff.draw(scene, camera, "depth", "window_depth")
    assert centre(frame["depth"]) == pytest.approx(8)
    assert frame.header["intrinsics"]["fy"] == pytest.approx(20 / math.tan(0.5))
    assert frame.header["unprojection"] == pytest.approx([-18 / 16, -36 / 16])
    assert ff.draw(scene, camera | {"fov_y": 90}, "id").header["intrinsics"]["fy"] == pytest.approx(
        20
    )


def test_a_camera_that_cannot_be_placed_is_told_why(ff):
    model = square()
    model.node(name="handle")
    nodes = {"hud": {"space": "view"}, "flat": {"scale": [1, 1, 0]}}
    nodes["model"] = {"asset": upload(ff, model)["id"]}
    problem = refusal(ff, nodes, {"node": "hud", "axes": "opencv"})
    assert problem["pointer"].endswith("/camera/node") and "hud" in problem["detail"]
    assert "singular" in refusal(ff, nodes, {"node": "flat", "axes": "opencv"})["detail"]
    assert "not a camera" in refusal(ff, nodes, {"node": "model", "part": "handle"})["detail"]


def test_outside_the_viewport_nothing_is_hit(ff):
    camera = lens(fov_y=60, far=9, viewport=[5, 7, 20, 10])
    outputs = ("color", "hdr", "window_depth", "distance", "position", "primitive", "id")
    frame = ff.draw({"nodes": {"wall": panel(2)}}, camera, *outputs, background=[0, 1, 0])
    assert extent(frame["id"] > 0) == [5, 7, 20, 10]
    empty = ([0, 255, 0, 255], [0, 1, 0], 1, 0, 0, 2**32 - 1, 0)
    for name, value in zip(outputs, empty):
        assert (frame[name][frame["id"] == 0] == value).all(), name


def test_an_inset_replaces_what_lies_under_it(ff):
    behind = panel(-3, 2, angles=[0, 180, 0], id=2, material=flat("#00ff00"))
    mirror = {"eye": [0, 0, 0], "target": [0, 0, 1], "fov_y": 90, "viewport": [26, 2, 12, 12]}
    (frame,) = ff.frames(
        {
            "scene": {"nodes": {"ahead": panel(2, id=1), "behind": behind}},
            "camera": lens(),
            "views": [{"insets": [mirror]}],
            "outputs": dict.fromkeys(["color", "distance", "position", "id"], "raw"),
            "pick": [[31, 8], [27, 3], [20, 15]],
        }
    )
    assert extent(frame["id"] == 2) == [30, 6, 4, 4]
    assert extent(frame["id"] != 1) == mirror["viewport"]
    assert np.allclose(frame["position"][frame["id"] == 2][:, 2], 3)
    assert not frame["color"][3, 27].any() and frame["distance"][3, 27] == 0
    assert centre(frame["distance"]) == pytest.approx(2)
    assert [pick and pick["node"] for pick in frame.header["picks"]] == ["behind", None, "ahead"]
    assert [entry["pixels"] for entry in frame.header["objects"]] == [41 * 31 - 144, 16]


def test_the_requests_insets_are_those_of_each_view_that_lists_none(ff):
    insets = [{"viewport": [2, 3, 9, 8], "node": "mount", "axes": "opengl"}]
    nodes = {"wall": panel(2), "mount": {"position": [0, 0, 3]}}
    request = {"scene": {"nodes": nodes}, "camera": lens(), "outputs": {"depth": "raw"}}
    views = [{}, {"camera": {"width": 60, "height": 12}}, {"insets": []}]
    shared = ff.frames(request | {"views": views, "insets": insets})
    own = ff.frames(request | {"views": [{"insets": insets} | view for view in views]})
    assert [frame["depth"][5, 5] for frame in shared] == pytest.approx([5, 5, 2])
    for first, second in zip(shared, own, strict=True):
        assert np.array_equal(first["depth"], second["depth"])


def test_a_cropped_viewport_shows_points_where_its_header_says(ff):
    dot = {"mesh": {"mode": "points", "positions": [0.41, 0.23, -2]}, "point_size": 3}
    camera = lens(120, 90, fov_y=50, aspect=2, viewport=[30, 10, 80, 70], crop=[0.4, 0.1, 0.9, 0.6])
    frame = ff.draw({"nodes": {"dot": dot}}, camera, "id")
    x, y = np.rint(project(frame.header, in_camera(frame.header, [0.41, 0.23, -2])))
    assert extent(frame["id"] > 0) == [x - 1, y - 1, 3, 3]


@pytest.mark.parametrize(
    "limit, size",
    [("--max-worker-memory=1M", (640, 400)), ("--max-view-memory=512M", (1920, 1200))],
)
def test_glass_in_one_tile_shows_what_lies_in_others(ff, tmp_path, limit, size):
    """The ball turns the wall's halves round, and the pane leaves them where they are."""
    if ff.backend != "cpu":
        pytest.skip("gl's glass shows only its own tile")
    clear = {"transmission": 1, "roughness": 0, "metallic": 0}
    nodes = {
        "ball": {
            "shape": "sphere",
            "position": [0, 0, -1.3],
            "material": clear | {"thickness": 9, "ior": 3},
        },
        "pane": panel(2, 0.5, x=-1.2, y=0.7, material=clear),
        "left": panel(4, 20, x=-10, material=flat([1, 0, 0])),
        "right": panel(4, 20, x=10, material=flat([0, 0, 1])),
    }
    arguments = ({"nodes": nodes}, lens(*size, fov_y=70), "color")
    whole = ff.draw(*arguments, antialias="high")["color"].astype(int)
    with BackendDaemon(tmp_path, ff.backend, "--workers=1", limit) as small:
        tiled = small.draw(*arguments, antialias="high")["color"]
    red, _, blue = whole[size[1] // 2, size[0] * 3 // 8, :3]
    assert blue > red + 20
    assert (tiled != whole).any()
    assert (np.abs(tiled - whole).max(axis=2) > 8).mean() < 0.02


def test_tiles_join_into_the_same_picture(ff, tmp_path):
    nodes = {
        "ball": {"shape": "sphere", "position": [0, 0, -2], "scale": 1.7},
        "lamp": panel(1, 0.1, material={"emissive": [9, 9, 9]}),
        "wall": panel(4, angles=[20, 10, 0]),
    }
    arguments = ({"nodes": nodes}, lens(420, 300, fov_y=60), "color", "depth", "id")
    effects = {"antialias": "fast", "bloom": True, "outline": True, "background": "environment"}
    whole = ff.draw(*arguments, **effects)
    with BackendDaemon(tmp_path, ff.backend, "--workers=1", "--max-worker-memory=1M") as small:
        tiled = small.draw(*arguments, **effects)
    assert tiled.header["stats"]["triangles"] > whole.header["stats"]["triangles"]
    assert (tiled["id"] != whole["id"]).mean() < 1e-4
    assert (np.abs(tiled["depth"] / whole["depth"] - 1) > 1e-4).mean() < 1e-3
    assert (np.abs(tiled["color"].astype(int) - whole["color"]).max(axis=2) > 3).mean() < 2e-3
