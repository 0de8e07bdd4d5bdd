"""An orbit's `fit` and `margin`."""

import numpy as np
import pytest
from commandline import Shell, brick
from props import extent

NODES = {
    "plank": {"shape": "box", "scale": [3, 0.2, 1], "position": [5, 1, -2]},
    "post": {"shape": "box", "scale": [0.2, 1.5, 0.2], "position": [6, 1.7, -2]},
}
FISHEYE = {"type": "fisheye", "intrinsics": {"fx": 200, "fy": 200, "cx": 99.5, "cy": 99.5}}


def gaps(mask):
    """The free pixels to the left, above, to the right and below."""
    x, y, width, height = extent(mask)
    return np.array([x, y, mask.shape[1] - x - width, mask.shape[0] - y - height])


def framed(ff, orbit, up="y", **camera):
    camera = {"width": 200, "height": 200, "orbit": orbit} | camera
    return gaps(ff.draw({"nodes": NODES, "up": up}, camera, "id")["id"] > 0)


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("azimuth, elevation", [(45, 25), (90, 5), (200, -60), (0, 90)])
@pytest.mark.parametrize(
    "lens",
    [
        {},
        {"fov_y": 110},
        {"type": "orthographic"},
        {"intrinsics": {"fx": 300, "fy": 200, "cx": 70, "cy": 120}},
    ],
)
def test_a_tight_fit_centres_the_silhouette_within_its_margin(ff, up, azimuth, elevation, lens):
    orbit = {"azimuth": azimuth, "elevation": elevation, "fit": "tight", "margin": 0.1}
    free = framed(ff, orbit, up, **lens)
    assert free.min() in (20, 21) and free[:2] == pytest.approx(free[2:], abs=2)


@pytest.mark.parametrize("lens", [FISHEYE, {"distortion": [-0.2, 0, 0, 0]}])
def test_a_curved_lens_keeps_the_margin(ff, lens):
    assert 10 <= framed(ff, {"fit": "tight"}, **lens).min() <= 13


def test_a_tight_fit_keeps_the_target_or_the_distance_that_is_given(ff):
    camera = {"orbit": {"fit": "tight", "target": [6, 1, -2]}}
    pose = np.linalg.inv(ff.draw({"nodes": NODES}, camera, "id").header["camera_to_world"])
    assert (pose @ [6, 1, -2, 1])[:2] == pytest.approx([0, 0], abs=1e-9)
    assert framed(ff, camera["orbit"]).min() in (10, 11)
    free = framed(ff, {"fit": "tight", "distance": 12})
    assert free.min() > 50 and free[:2] == pytest.approx(free[2:], abs=2)


def test_a_margin_alone_is_kept_around_the_sphere(ff):
    camera = {"width": 200, "height": 100, "orbit": {"margin": 0.2}}
    frame = ff.draw({"nodes": {"ball": {"shape": "sphere"}}}, camera, "id")
    assert gaps(frame["id"] > 0) == pytest.approx([70, 20, 70, 20], abs=1)


def test_a_turntable_fit_holds_still_and_is_tight_over_the_turn(ff):
    views = [{"camera": {"orbit": {"azimuth": azimuth}}} for azimuth in range(0, 360, 10)]
    camera = {"width": 200, "height": 200, "orbit": {"fit": "turntable"}}
    frames = ff.frames(
        {"scene": {"nodes": NODES}, "camera": camera, "views": views, "outputs": {"id": "raw"}}
    )
    eyes = np.array([frame.header["camera_to_world"] for frame in frames])[:, :3, 3]
    assert np.ptp(eyes[:, 1]) < 1e-3 and np.ptp(np.hypot(eyes[:, 0] - 5, eyes[:, 2] + 2)) < 1e-3
    free = gaps(np.any([frame["id"] for frame in frames], axis=0))
    assert free.min() in (10, 11) and free[:2] == pytest.approx(free[2:], abs=2)


@pytest.mark.parametrize(
    "scene", [{}, {"nodes": {"dot": {"mesh": {"mode": "points", "positions": [1, 2, 3]}}}}]
)
def test_a_scene_without_a_size_is_framed_as_by_default(ff, scene):
    tight, usual = (
        ff.draw(scene, {"orbit": orbit}, "id").header for orbit in ({"fit": "tight"}, {})
    )
    assert tight["camera_to_world"] == usual["camera_to_world"]


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick(high=(4, 2, 1)))
    return shell


@pytest.mark.parametrize("elevation", [25, [10, 60]])
@pytest.mark.parametrize("lens", [{}, {"type": "orthographic"}])
def test_a_captures_turntable_has_one_tight_framing(shell, elevation, lens):
    camera = {"width": 100, "height": 100, "orbit": {"fit": "tight", "margin": 0.1}} | lens
    script = {
        "model": "brick.stl",
        "turntable": {"frames": 24, "elevation": elevation},
        "camera": camera,
    }
    orbits = [line["view"]["camera"]["orbit"] for line in shell.views(script)]
    assert len({(orbit["distance"], *orbit["target"]) for orbit in orbits}) == 1
    shell.capture(
        script | {"effects": {"ground_shadow": True}, "outputs": {"id": "npy", "color": "png"}}
    )
    planes = {
        kind: np.max(
            [shell.array(f"out/{name}") for name in shell.tree() if name.endswith(kind)], axis=0
        )
        for kind in ("npy", "png")
    }
    assert gaps(planes["npy"] > 0).min() in (10, 11) and planes["png"][-1, :, 3].max() <= 1


def test_the_command_line_has_flags_for_a_product_shot(shell, ff):
    flags = "--size 60x40 --fit tight --margin 0.2 --exposure auto --aperture 0.5 --focus 3"
    shell.run("render", "brick.stl", "-o", "shot.png", *flags.split())
    asset = ff.upload("brick.stl", brick(high=(4, 2, 1)))["id"]
    camera = {
        "width": 60,
        "height": 40,
        "orbit": {"fit": "tight", "margin": 0.2},
        "aperture": 0.5,
        "focus": 3,
    }
    request = {"scene": {"nodes": {"model": {"asset": asset}}}, "camera": camera}
    (frame,) = ff.frames(request | {"effects": {"exposure": "auto"}, "outputs": {"color": "raw"}})
    assert (shell.array("shot.png") == frame["color"]).all()
    refusal = shell.run("render", "brick.stl", "--exposure", "bright", status=2)
    assert "takes a number or auto" in refusal.err
