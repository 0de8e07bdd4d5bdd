"""A lidar casts exact rays, and meets what a camera sees along them."""

from pathlib import Path

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from commandline import Shell
from optics import pose, rotation
from props import encode_image, lens, panel
from puppet import worker_pids

BEAMS = [25, 4.5, -1, -30, 11]
DATA = ["distance", "position", "normal", "albedo", "id", "class", "primitive", "material"]
ROOM = {"shape": "box", "scale": 8, "material": {"double_sided": True}}


def lidar(width=90, **fields):
    return lens(width, type="lidar", elevations=BEAMS) | fields


def directions(width, elevations, sweep=360):
    """In the world, for a lidar that faces -Z."""
    turn = np.radians((np.arange(width) + 0.5 - width / 2) * sweep / width)
    rise = np.radians(elevations)[:, None]
    level = np.cos(rise)
    return np.dstack([np.sin(turn) * level, np.sin(rise) + 0 * turn, -np.cos(turn) * level])


@ON_BOTH_BACKENDS
@pytest.mark.parametrize("width, sweep, centre", [(90, 360, 0), (301, 270, 5e6), (1, 10, 0)])
def test_each_ray_ends_on_the_wall_that_it_points_at(ff, width, sweep, centre):
    scene = {"nodes": {"room": ROOM | {"position": [centre] * 3}}}
    camera = lidar(width, sweep=sweep, eye=[centre] * 3, target=[centre, centre, centre - 1])
    frame = ff.draw(scene, camera, "distance", "depth")
    wanted = 4 / np.abs(directions(width, BEAMS, sweep)).max(axis=2)
    np.testing.assert_allclose(frame["distance"], wanted, rtol=2e-6)
    assert (frame["depth"] == frame["distance"]).all() and frame.header["elevations"] == BEAMS


def test_wires_between_the_beams_are_missed_and_those_on_them_hit(ff):
    def wires(elevations):
        places = 50 * directions(90, elevations)[:, ::9].reshape(-1, 3)
        spheres = [{"position": place.tolist(), "scale": 0.004} for place in places]
        return {"nodes": {"dots": {"shape": "sphere", "instances": spheres}}}

    on, beside = (ff.draw(wires(np.add(BEAMS, by)), lidar(), "id")["id"] for by in (0, 0.005))
    assert on[:, ::9].all() and np.count_nonzero(on) == 50 and not beside.any()


def test_a_vast_ground_is_met_exactly(ff):
    ground = {"shape": "quad", "angles": [-90, 0, 0], "scale": 1e6, "position": [0, -1.7, 0]}
    distance = ff.draw({"nodes": {"g": ground}}, lidar(), "distance")["distance"]
    wanted = np.maximum(-1.7 / np.sin(np.radians(BEAMS)), 0)
    np.testing.assert_allclose(distance, np.outer(wanted, np.ones(90)), rtol=1e-5)


def test_its_outputs_are_those_of_a_camera_on_the_same_rays(ff):
    """Cut-outs, blends, back faces, mirrors, vertex colours and normal maps all agree."""
    rng = np.random.default_rng(4)
    speckled = ff.upload("a.png", encode_image(rng.integers(0, 256, (4, 4, 4))))["id"]
    bumps = ff.upload("b.png", encode_image(rng.integers(90, 170, (2, 2, 3)) + [0, 0, 80]))["id"]
    looks = [
        {"texture": speckled, "alpha_mode": "mask", "double_sided": True},
        {"texture": speckled, "alpha_mode": "blend"},
        {"normal_texture": bumps, "double_sided": True},
        {"model": "phong", "color": [0.2, 0.5, 0.9]},
    ]
    mesh = {"positions": [-1, -1, 0, 1, -1, 0, 0, 1, 0], "colors": np.eye(3).ravel().tolist()}
    mesh["uvs"] = [0, 1, 1, 1, 0.5, 0]
    nodes = {}
    for at in range(48):
        scale = rng.uniform(1.5, 3, 3) * [rng.choice([-1, 1]), 1, 1]
        content = [{"shape": "quad"}, {"shape": "box"}, {"mesh": mesh}][at % 3]
        matrix = pose(rotation(rng), rotation(rng)[0] * rng.uniform(3.5, 6), scale).tolist()
        nodes[f"n{at}"] = content | {"matrix": matrix, "material": looks[at % 4], "class": at % 5}
    request = {"scene": {"nodes": nodes}, "outputs": dict.fromkeys(DATA, "raw")}
    beams = np.linspace(-60, 60, 20).tolist()
    (scan,) = ff.frames(request | {"camera": lidar(40, elevations=beams)})
    views = [{"camera": {"target": ray.tolist()}} for ray in directions(40, beams).reshape(-1, 3)]
    pixels = ff.frames(request | {"camera": lens(1, 1, fov_y=0.1), "views": views})
    assert np.mean(scan["id"] > 0) > 0.3
    for name in DATA:
        wanted = np.reshape([pixel[name] for pixel in pixels], scan[name].shape)
        gaps = np.abs(scan[name].astype(float) - wanted).reshape(len(views), -1).max(axis=1)
        assert np.sum(gaps > (0.02 if name in ("normal", "albedo") else 1e-4)) <= 2, name


def test_near_and_far_are_distances_along_the_ray(ff):
    scene = {"nodes": {"room": ROOM, "housing": ROOM | {"scale": 0.2}}}
    distance = ff.draw(scene, lidar(near=0.5, far=4.5), "distance")["distance"]
    wanted = 4 / np.abs(directions(90, BEAMS)).max(axis=2)
    np.testing.assert_allclose(distance, np.where(wanted < 4.5, wanted, 0), rtol=1e-5)


def test_scans_follow_the_scene_and_do_not_depend_on_earlier_ones(ff):
    def sheet(depth):
        return {"positions": [-9, -9, -depth, 9, -9, -depth, 0, 9, -depth]}

    changes = [{}, {"position": [0, 0, -1]}, {"mesh": sheet(5)}, {"visible": False}, {}]
    request = {"scene": {"nodes": {"a": {"mesh": sheet(2)}}}, "outputs": {"distance": "raw"}}
    request |= {"camera": lidar(3, elevations=[0])}
    frames = ff.frames(request | {"views": [{"patch": {"nodes": {"a": to}}} for to in changes]})
    assert [frame["distance"][0, 1] for frame in frames] == pytest.approx([2, 3, 5, 0, 2])
    assert "empty" in frames[3].header["warnings"][0]


def test_flow_annotations_and_picks(ff):
    turn = np.radians(8)
    turned = {"camera": {"target": [np.sin(turn), 0, -np.cos(turn)]}}
    scene = {"nodes": {"near": panel(2, 1, id=1), "far": panel(4, 6, id=2)}}
    request = {"scene": scene, "camera": lidar(), "outputs": {"flow": "raw", "id": "raw"}}
    frame, _ = ff.frames(request | {"views": [{}, turned], "annotations": True, "pick": [[45, 2]]})
    np.testing.assert_allclose(frame["flow"][frame["id"] > 0] - [-2, 0], 0, atol=1e-4)
    near, far = frame.header["objects"]
    assert far["full_pixels"] == far["pixels"] + near["pixels"] > near["pixels"] > 0
    assert frame.header["picks"][0]["node"] == "near"


def test_the_command_line_writes_a_cloud_in_the_surfaces_colours(ff, tmp_path):
    shell = Shell(tmp_path, ff)
    shell.write("s.json", {"nodes": {"w": panel(2, material={"color": "#ff8000"})}})
    words = [
        "render",
        "s.json",
        "--elevations=-5,0,5",
        "--size=8",
        "--eye=0,0,0",
        "--target=0,0,-1",
    ]
    shell.run(*words)
    assert shell.array("s-render.distance.npy").shape == (3, 8)
    cloud = shell.run(*words, "--position=-", "--format=ply").stdout
    assert b"element vertex 12\n" in cloud and cloud.count(b"\xff\x80\x00") == 12


@pytest.mark.parametrize(
    "change, pointer, words",
    [
        ({"outputs": {"color": "png"}}, "/outputs/color", "it has depth, distance"),
        ({"camera": {"type": "lidar"}}, "/camera/elevations", "required"),
        ({"camera": {"elevations": []}}, "/camera/elevations", "2048"),
        ({"camera": {"elevations": [0, 91]}}, "/camera/elevations/1", "90"),
        ({"camera": {"elevations": [0], "fov_y": 30}}, "/camera/fov_y", "alternatives"),
        ({"camera": lidar(crop=[0, 0, 1, 0.5])}, "/camera/crop", "lidar"),
        ({"insets": [lidar(viewport=[0, 0, 1, 1])]}, "/insets/0/viewport", "lidar"),
    ],
)
def test_a_bad_lidar_is_named(ff, change, pointer, words):
    request = {"scene": {}, "camera": lidar()} | change
    problem = ff.request("POST", "/v1/render", request).problem(422)
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_a_worker_loads_embree_for_its_first_ray(tmp_path):
    with BackendDaemon(tmp_path, "cpu", "--workers=1") as daemon:
        loaded = []
        for camera in lens(), lidar():
            daemon.draw({"nodes": {"room": ROOM}}, camera, "distance")
            loaded += [
                "embree" in Path(f"/proc/{pid}/maps").read_text() for pid in worker_pids(daemon)
            ]
    assert loaded == [False, True]
