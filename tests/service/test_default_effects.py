"""Pictures with no `effects`: the neutral tone map and fast anti-aliasing."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import bulb, neutral, srgb, sun, unit, wall, wall_points
from numpy.testing import assert_allclose
from props import HEADLIGHT, LAMBERT, centre, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

COLOR = np.array([0.8, 0.4, 0.1])
MATTE = LAMBERT | {"color": COLOR.tolist()}


def picture(ff, scene, camera=None):
    request = {"scene": scene, "camera": camera or lens(), "outputs": {"color": "raw"}}
    return ff.frames(request)[0]["color"]


def shown(light):
    return srgb(np.apply_along_axis(neutral, -1, light))


@pytest.mark.parametrize("intensity", [3, 30])
def test_a_lamps_falloff_goes_through_the_tone_map(ff, intensity):
    scene = {
        "nodes": {"wall": wall(**MATTE)},
        "lights": {"key": bulb([0, 0, 0], intensity=intensity)},
    }
    falloff = -unit(wall_points())[..., 2:] / (wall_points() ** 2).sum(axis=2, keepdims=True)
    expected = shown(COLOR * intensity / np.pi * falloff)
    assert_allclose(picture(ff, scene)[..., :3], expected, atol=2)


def test_a_shadow_keeps_the_ambient_light(ff):
    nodes = {"wall": wall(**MATTE), "card": panel(1, 0.6, x=1.5)}
    lights = {"key": sun([-1.5, 0, -1], shadows=True)}
    color = picture(ff, {"nodes": nodes, "lights": lights, "ambient": [0.2] * 3})
    assert_allclose(color[15, 20, :3], shown(COLOR * 0.2), atol=1.5)
    assert_allclose(color[15, 8, :3], shown(COLOR * (0.2 + 1 / np.hypot(1.5, 1))), atol=1.5)


def test_a_lit_pane_blends_as_light_before_the_tone_map(ff):
    nodes = {"wall": wall(**MATTE), "pane": panel(1, material=LAMBERT | {"color": [0, 0, 1, 0.25]})}
    color = picture(ff, {"nodes": nodes, "lights": {"key": HEADLIGHT}})
    assert_allclose(centre(color), [*shown(0.75 * COLOR + [0, 0, 0.25]), 255], atol=1.5)


@pytest.mark.parametrize(
    "material, inside", [(MATTE, shown(COLOR)), (flat(COLOR.tolist()), srgb(COLOR))]
)
def test_a_turned_square_has_its_area_and_no_dark_fringe(ff, material, inside):
    nodes = {"square": panel(2, 2, angles=[0, 0, 17], material=material)}
    color = picture(ff, {"nodes": nodes, "lights": {"key": HEADLIGHT}})
    alpha = color[..., 3] / 255
    assert alpha.sum() == pytest.approx(20 * 20, rel=0.015)
    assert np.count_nonzero((alpha > 0.1) & (alpha < 0.9)) > 30
    assert np.abs(color[alpha > 0.1][:, :3] - inside).max() < 3
