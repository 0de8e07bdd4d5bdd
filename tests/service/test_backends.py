"""The two back ends draw the same pictures."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from backends import BackendDaemon
from gltf_kit import Model
from harness import BIN, PATIENCE, Daemon
from lighting_kit import bulb, sun
from looks import LOOKS, clutter, rippled_sheet, still_life, upload, views
from numpy.testing import assert_array_equal
from props import centre, flat, grid, lens, panel


def render(daemon, scene, camera, poses, outputs):
    request = {"scene": scene, "camera": camera, "views": poses, "effects": {"antialias": "none"}}
    return daemon.frames(request | {"outputs": dict.fromkeys(outputs, "raw")})


def assert_same_surfaces(frame, reference, strays):
    """Two rasterisers may round a corner apart, which gives a rare pixel to its neighbour."""
    agrees = np.isclose(frame["depth"], reference["depth"], rtol=1e-4, atol=0)
    for output in {"id", "primitive"} & reference.planes.keys():
        agrees &= frame[output] == reference[output]
    assert np.sum(~agrees) <= strays


def assert_alike(picture, reference, share):
    difference = np.abs(picture.astype(int) - reference).max(axis=2)
    assert np.mean(difference > 3) <= share


def assert_same_look(frame, reference):
    """Filters and shadows' edges may differ a little, but no object as a whole."""
    assert_same_surfaces(frame, reference, strays=30)
    difference = np.abs(frame["color"].astype(int) - reference["color"])
    assert np.count_nonzero(reference["id"]) > 500 and difference.mean() < 1
    for node in np.unique(reference["id"]):
        assert difference[reference["id"] == node].mean() < 4, node


@pytest.mark.parametrize("look", LOOKS)
def test_every_look(cpu, gl, look):
    request = still_life((cpu, gl), look)
    assert_same_look(*(daemon.frames(request)[0] for daemon in (cpu, gl)))


def test_lines_of_a_pixel_or_two_have_the_same_colours(cpu, gl):
    random = np.random.default_rng(1)
    middles = np.stack(np.mgrid[-1:1:12j, -1:1:12j, -2:-1:1j], axis=-1).reshape(-1, 1, 3)
    axes = np.eye(3)[random.integers(2, size=(len(middles), 1))]
    ends = middles + axes * random.uniform(-0.05, 0.05, (len(middles), 2, 1))
    mesh = {"mode": "lines", "positions": ends.ravel().tolist()}
    mesh["colors"] = random.uniform(0.2, 1, ends.size).tolist()
    scene = {"nodes": {"lines": {"mesh": mesh, "material": {"model": "unlit"}}}}
    camera = {"width": 64, "height": 64, "eye": [0, 0, 0], "target": [0, 0, -1], "fov_y": 60}
    ours, theirs = (daemon.draw(scene, camera, "color")["color"] for daemon in (cpu, gl))
    assert np.count_nonzero(ours[..., 3]) > 100
    assert_alike(ours, theirs, 0.002)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("outputs", [["depth"], ["color", "depth", "id", "primitive"]])
def test_clutter_from_within(cpu, gl, seed, outputs):
    random = np.random.default_rng(seed)
    lenses = [{"fov_y": 60}, {"fov_y": 130, "near": 0.5, "far": 6}, {"fov_y": 4}]
    lenses.append({"type": "orthographic", "view_height": 7})
    work = clutter(random), {"width": 97, "height": 70} | lenses[seed], views(random, 12), outputs
    frames = render(cpu, *work)
    for ours, theirs in zip(frames, render(gl, *work)):
        assert_same_surfaces(ours, theirs, strays=2)
        if "color" in outputs:
            assert_alike(ours["color"], theirs["color"], 0.01)
    assert np.mean([np.mean(frame["depth"] > 0) for frame in frames]) > 0.2


@pytest.mark.parametrize("seed", range(6))
def test_every_core_map_and_sampler(cpu, gl, seed):
    asset = upload((cpu, gl), "sheet.glb", rippled_sheet(np.random.default_rng(seed), seed).glb())
    copies = [{"position": [-1.3, 0, 0]}, {"position": [1.3, 0, 0], "scale": [-1.2, 1.5, 2]}]
    lights = {
        "front": {"type": "directional", "direction": [1, -1, -1], "intensity": 3},
        "back": {"type": "point", "position": [1, 2, -2], "intensity": 30},
    }
    scene = {"nodes": {"sheet": {"asset": asset, "instances": copies}}, "lights": lights}
    camera = {"width": 150, "height": 90}
    camera |= {"type": "orthographic", "view_height": 3} if seed == 4 else {}
    poses = [{"camera": {"eye": [1, 0.5, z], "target": [0, 0, 0]}} for z in (3.5, -3.5, 9)]
    work = scene | {"ambient": [0.3] * 3}, camera, poses, ["color", "normal", "albedo"]
    for ours, theirs in zip(render(cpu, *work), render(gl, *work)):
        for output in ("normal", "albedo"):
            assert np.mean(np.abs(ours[output] - theirs[output]).max(axis=2) > 0.02) < 0.02
        assert theirs["color"][..., 3].mean() > 10
        assert_alike(ours["color"], theirs["color"], 0.02)


def test_radiance_under_two_light_setups(cpu, gl):
    random = np.random.default_rng(5)
    nodes = {}
    for at in range(12):
        material = {"color": random.random(3).tolist(), "metallic": at % 3 / 2}
        material |= {"roughness": 0.15 + at / 13, "specular": int(at % 4 > 0)}
        material |= {"emissive": [0.1 * (at % 2), 0, 0]}
        nodes[f"ball{at}"] = {"shape": "sphere", "position": [at % 4 - 1.5, at // 4 - 1, 0]}
        nodes[f"ball{at}"] |= {"material": material} | ({"light_setup": "odd"} if at % 2 else {})
    lights = {"a": sun([1, -1, -1]), "b": sun([-1, 0, -1], setup="odd")}
    lights["c"] = bulb([0, 0, 2], setup="odd")
    scene = {"nodes": nodes, "lights": lights, "ambient": [0.05, 0.1, 0.15]}
    camera = lens(120, 90, fov_y=50, eye=[1, 0.7, 4], target=[0, 0, 0])
    ours, theirs = (daemon.draw(scene, camera, "hdr")["hdr"] for daemon in (cpu, gl))
    assert np.mean(theirs.max(axis=2) > 0.02) > 0.25
    assert np.mean(np.isclose(ours, theirs, rtol=0.02, atol=0.002)) > 0.999


@pytest.mark.parametrize("cells", [2, 32])
@pytest.mark.parametrize("scale", [[1, 1, 1], [-1, 1, 1]])
def test_centres_on_edges_go_to_the_same_triangle(cpu, gl, cells, scale):
    scene = {"nodes": {"grid": {"mesh": grid(cells, 8, 1), "scale": scale}}}
    camera = lens(141, 141, intrinsics={"fx": 16, "fy": 16, "cx": 70, "cy": 70})
    ours, theirs = (daemon.draw(scene, camera, "primitive", "depth") for daemon in (cpu, gl))
    assert np.count_nonzero(ours["depth"]) == 128 * 128
    assert_array_equal(ours["depth"] > 0, theirs["depth"] > 0)
    assert_array_equal(ours["primitive"], theirs["primitive"])


def test_of_surfaces_at_one_depth_the_same_one_shows(cpu, gl):
    nodes = {"a": {"mesh": grid(20, 3, 2)}, "b": panel(2, 2, x=1), "c": {"mesh": grid(9, 2, 2)}}
    nodes["c"] |= {"position": [-1.03, 0.03, 0], "material": {"roughness": 0.2}}
    camera = lens(intrinsics={"fx": 20, "fy": 20, "cx": 20.4, "cy": 15.4})
    ours, theirs = (daemon.draw({"nodes": nodes}, camera, "id") for daemon in (cpu, gl))
    assert len(np.unique(ours["id"])) == 4
    assert_array_equal(ours["id"], theirs["id"])


@pytest.mark.parametrize(
    "material", [{"model": "phong", "diffuse": [0.9, 0.5, 0.2]}, {"model": "unlit"}]
)
def test_normals_and_albedo_of_other_models_agree(cpu, gl, material):
    nodes = {"ball": {"shape": "sphere", "position": [0, 0, -2], "scale": [1, -2, 1]}}
    nodes["sheet"] = {"mesh": grid(3, 3, 0), "position": [0, 0, -3], "angles": [10, 160, 0]}
    for node in nodes.values():
        node["material"] = material | {"color": [0.3, 0.6, 0.9], "double_sided": True}
    camera = lens(90, 70, fov_y=60, eye=[1, 1, 0], target=[0, 0, -2])
    ours, theirs = (
        daemon.draw({"nodes": nodes}, camera, "normal", "albedo") for daemon in (cpu, gl)
    )
    for output in ("normal", "albedo"):
        assert ours[output].any(axis=2).mean() > 0.3
        assert np.sum(np.abs(ours[output] - theirs[output]).max(axis=2) > 1e-3) <= 2


@pytest.mark.parametrize("vertex_alpha", [False, True])
def test_cut_outs_have_the_same_holes(cpu, gl, vertex_alpha):
    pixels = np.full((8, 8, 4), 255)
    pixels[..., 3] = np.random.default_rng(3).integers(0, 256, (8, 8))
    model = Model()
    texture = {"index": model.texture(pixels, magFilter=9729, minFilter=9987)}
    core = {"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, 0.9]}
    material = model.add("materials", pbrMetallicRoughness=core, alphaMode="MASK", alphaCutoff=0.4)
    mesh = grid(20, 3, 0)
    positions = np.reshape(mesh["positions"], (-1, 3))
    attributes = {"TEXCOORD_0": positions[:, :2] / 2}
    if vertex_alpha:
        attributes["COLOR_0"] = np.c_[np.ones_like(positions), 0.75 + positions[:, 0] / 6]
    model.node(model.primitive(positions, mesh["indices"], material=material, **attributes))
    fence = {"asset": upload((cpu, gl), "fence.glb", model.glb())}
    scene = {"nodes": {"fence": fence | {"position": [0, 0, -2], "angles": [20, 35, 0]}}}
    ours, theirs = (
        daemon.draw(scene, lens(160, 120, fov_y=50), "depth", "color") for daemon in (cpu, gl)
    )
    assert 0.2 < np.mean(ours["depth"] > 0) < 0.7
    assert np.mean((ours["depth"] > 0) != (theirs["depth"] > 0)) < 0.005
    assert_array_equal(ours["color"][..., 3] > 0, ours["depth"] > 0)


def with_lanes(lanes):
    return {"env": os.environ | {"FARFRAME_LANES": lanes}}


@pytest.mark.parametrize("lanes, instructions", [("8", "avx2"), ("16", "avx512bw")])
def test_wider_lanes_draw_what_four_do(tmp_path, lanes, instructions):
    if instructions not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"the processor has no {instructions}")
    with (
        BackendDaemon(tmp_path / "4", "cpu", "--workers=1", **with_lanes("4")) as narrow,
        BackendDaemon(tmp_path / lanes, "cpu", "--workers=1", **with_lanes(lanes)) as wide,
    ):
        assert narrow.workers()[0]["renderer"] != wide.workers()[0]["renderer"]
        for look in LOOKS:
            request = still_life((narrow, wide), look, 151, 113)
            frame, reference = (daemon.frames(request)[0] for daemon in (wide, narrow))
            assert_same_surfaces(frame, reference, strays=2)
            assert_alike(frame["color"], reference["color"], 0.002)


def test_an_unknown_number_of_lanes_stops_the_daemon(tmp_path):
    command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={tmp_path}"]
    result = subprocess.run(
        [*command, "--device=software"],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **with_lanes("5"),
    )
    assert result.returncode == 1 and "FARFRAME_LANES is 4, 8 or 16" in result.stderr


def test_only_gl_loads_egl(cpu, gl):
    for look in LOOKS:
        cpu.frames(still_life([cpu], look, 16, 12))
    for daemon in cpu, gl:
        for worker in daemon.workers():
            libraries = Path(f"/proc/{worker['pid']}/maps").read_text()
            assert ("libEGL" in libraries) == (daemon is gl)
            assert ("device" in worker) == (daemon is gl)


def test_with_no_egl_a_daemon_falls_back_to_cpu(tmp_path):
    variables = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "absent.json")}
    with Daemon(tmp_path, "--workers=1", env=variables) as ff:
        frame = ff.draw({"nodes": {"wall": panel(2, material=flat("#336699"))}}, lens(), "color")
        assert centre(frame["color"]).tolist() == [0x33, 0x66, 0x99, 255]
        assert ff.request("GET", "/v1/info").json()["workers"][0]["backend"] == "cpu"
