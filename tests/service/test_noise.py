"""A sensor's noise has the stated size, follows its seed, and leaves the labels alone."""

import numpy as np
import pytest
from props import flat, lens, panel

CAMERA = lens(120, 120, fov_y=30)


def wall(depth, **fields):
    return {"nodes": {"wall": panel(depth, material=flat("#808080"), **fields)}}


@pytest.mark.parametrize("depth", [0.5, 4])
def test_depths_scatter_normally_with_their_square(ff, depth):
    error = ff.draw(wall(depth), CAMERA, "depth", noise={"depth": 0.003})["depth"] - depth
    error /= 0.003 * depth**2
    assert abs(error.mean()) < 0.03 and error.std() == pytest.approx(1, abs=0.03)
    assert np.mean(np.abs(error) > 2) == pytest.approx(0.0455, abs=0.007)
    assert abs(np.mean(error[1:] * error[:-1])) + abs(np.mean(error[:, 1:] * error[:, :-1])) < 0.05


def test_the_seed_and_the_pose_decide_it(ff):
    def depths(seed, x=0):
        camera = CAMERA | {"eye": [x, 0, 0], "target": [x, 0, -1]}
        return ff.draw(wall(2), camera, "depth", noise={"depth": 0.01, "seed": seed})["depth"]

    assert (depths(1) == depths(1)).all()
    for other in depths(2), depths(1, 0.001):
        assert abs(np.corrcoef(depths(1).ravel(), other.ravel())[0, 1]) < 0.03


def test_measures_agree_with_each_other_and_the_truth_stays_true(ff):
    outputs = dict.fromkeys(["depth", "distance", "position", "flow", "id", "normal", "hdr"], "raw")
    views = [{}, {"camera": {"eye": [0.2, 0, 0]}}]
    request = {"scene": wall(3), "camera": CAMERA, "outputs": outputs, "views": views}
    request["pick"] = [[7, 9]]
    (clean, _), (noisy, _) = (
        ff.frames(request | {"effects": {"noise": on}}) for on in (False, True)
    )
    assert clean["depth"].std() < 1e-5 < 0.01 < noisy["depth"].std()
    np.testing.assert_allclose(-noisy["position"][..., 2], noisy["depth"], rtol=1e-6)
    np.testing.assert_allclose(
        np.linalg.norm(noisy["position"], axis=2), noisy["distance"], rtol=1e-6
    )
    assert all((clean[name] == noisy[name]).all() for name in ("flow", "id", "normal", "hdr"))
    assert clean.header["picks"] == noisy.header["picks"]


def test_rays_drop_out_more_often_the_flatter_they_meet_a_surface(ff):
    floor = {"shape": "quad", "angles": [-90, 0, 0], "position": [0, -1, 0], "scale": 1000}
    camera = lens(4000, type="lidar", elevations=[-2, -10, -15, -21, -60])
    distance = ff.draw({"nodes": {"f": floor}}, camera, "distance", noise={"grazing": 20})[
        "distance"
    ]
    assert np.mean(distance == 0, axis=1) == pytest.approx([0.9, 0.5, 0.25, 0, 0], abs=0.025)
    assert distance[4].std() < 1e-5


def test_colour_noise_spares_alpha_and_the_depth(ff):
    frame = ff.draw(wall(2, scale=0.8), CAMERA, "color", "depth", noise={"color": 0.04})
    seen = frame["depth"] > 0
    levels = frame["color"][seen].astype(float)
    assert levels.mean(axis=0) == pytest.approx([128, 128, 128, 255], abs=0.5)
    assert np.cov(levels[:, :3].T) / 10.2**2 == pytest.approx(np.eye(3), abs=0.06)
    assert not frame["color"][~seen].any() and frame["depth"][seen].std() < 1e-5
