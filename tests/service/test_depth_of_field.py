"""A camera's `aperture` and `focus`, rasterised."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from numpy.testing import assert_allclose, assert_array_equal
from props import flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

WHITE, RED = flat([1, 1, 1]), flat([1, 0, 0])


def telephoto(width=61, height=61, **fields):
    intrinsics = {"fx": 200, "fy": 200, "cx": (width - 1) / 2, "cy": (height - 1) / 2}
    return lens(width, height, intrinsics=intrinsics, **fields)


@pytest.mark.parametrize(
    "camera, radius",
    [
        (telephoto(aperture=0.2, focus=1), 15),
        (telephoto(aperture=0.2), 15),  # the target is in focus
        (telephoto(aperture=0.8, focus=8), 10),
        (telephoto(1024, 41, aperture=0.2, focus=1), 15),  # where two tiles of the blur meet
        (lens(61, 61, type="orthographic", view_height=1.22, aperture=0.4, focus=2), 10),
    ],
)
def test_a_point_becomes_the_disc_of_a_thin_lens(ff, camera, radius):
    scene = {"nodes": {"spot": panel(4, 0.05, material=WHITE)}}
    sharp = ff.draw(scene, camera | {"aperture": 0}, "hdr", "depth")
    blurred = ff.draw(scene, camera, "hdr", "depth")
    columns = blurred["hdr"][..., 0].sum(0)
    offsets = np.arange(len(columns)) - (len(columns) - 1) / 2
    assert np.sqrt(np.average(offsets**2, weights=columns)) == pytest.approx(radius / 2, rel=0.04)
    assert columns.sum() == pytest.approx(sharp["hdr"][..., 0].sum(), rel=0.02)
    assert_array_equal(blurred["depth"], sharp["depth"])


def across_an_edge(ff, focus):
    """The red of a row, where a red wall at 2 m hides the left half of a blue one at 4 m."""
    nodes = {"near": panel(2, 20, x=-10, material=RED), "far": panel(4, material=flat([0, 0, 1]))}
    color = ff.draw({"nodes": nodes}, telephoto(60, 40, aperture=0.4, focus=focus), "color", "hdr")
    assert (color["color"][..., 3] == 255).all()
    return color["hdr"][20, :, 0]


def test_what_is_in_focus_stays_sharp_before_a_blur(ff):
    assert_allclose(across_an_edge(ff, 2), np.arange(60) < 30, atol=1e-4)


def test_a_blurred_edge_fades_evenly_over_what_is_in_focus(ff):
    x = np.clip((29.5 - np.arange(60)) / 10, -1, 1)
    covered = 0.5 + (x * np.sqrt(1 - x**2) + np.arcsin(x)) / np.pi
    assert_allclose(across_an_edge(ff, 4), covered, atol=0.02)


def test_a_blur_keeps_to_its_viewport_and_has_alpha(ff):
    scene = {"nodes": {"half": panel(4, 20, x=10, material=RED)}}
    camera = lens(80, 20, fov_y=10, viewport=[40, 0, 40, 20], aperture=0.1, focus=1)
    color = ff.draw(scene, camera, "color")["color"][10]
    assert not color[:54].any() and (color[66:] == [255, 0, 0, 255]).all()
    assert (color[57:63, :3] == [255, 0, 0]).all() and (
        np.diff(color[56:64, 3].astype(int)) > 0
    ).all()


def test_a_wide_blur_of_an_edge_is_even_across_tiles_and_bands(ff):
    """The edge is a diagonal through the corner of four tiles, and the radius is 60."""
    near = panel(2, 40, x=-20 / np.sqrt(2), y=-20 / np.sqrt(2), angles=[0, 0, 45], material=RED)
    nodes = {"near": near, "far": panel(4, 100, material=flat([0, 0, 1]))}
    camera = telephoto(340, 600, aperture=2.4, focus=4)
    camera["intrinsics"] |= {"cx": 255.5, "cy": 511.5}
    red = ff.draw({"nodes": nodes}, camera, "hdr", antialias="none")["hdr"][60:540, 60:280, 0]
    rows, columns = np.mgrid[60:540, 60:280]
    x = np.clip((rows - 511.5 - columns + 255.5) / np.sqrt(2) / 60, -1, 1)
    assert_allclose(red, 0.5 + (x * np.sqrt(1 - x**2) + np.arcsin(x)) / np.pi, atol=0.02)
