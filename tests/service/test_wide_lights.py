"""Area lights, and directional lights with an angle."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import ggx, shine, sky_directions, sun, unit, wall, wall_points
from numpy.testing import assert_allclose
from props import LAMBERT, centre, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS


def area(position, direction, size, **fields):
    return {"type": "area", "position": position, "direction": direction, "size": size} | fields


def patches(middle, width, height, count=20):
    """The centres of a rectangle's equal parts, given its whole sides as vectors."""
    u, v = (np.mgrid[:count, :count].reshape(2, -1, 1) + 0.5) / count - 0.5
    return np.array(middle) + u * np.array(width) + v * np.array(height)


def form_factors(middle, direction, width, height):
    """Summed part by part, for each pixel of the wall."""
    offsets = patches(middle, width, height) - wall_points()[:, :, None]
    ways = unit(offsets)
    cosines = np.maximum(ways[..., 2], 0) * np.maximum(-ways @ np.array(direction), 0)
    size = np.linalg.norm(width) * np.linalg.norm(height)
    return (cosines / (offsets**2).sum(-1)).mean(-1) * size / math.pi


@pytest.mark.parametrize(
    "middle, direction, fields, width, height",
    [
        ([0.5, 0, -1], [0, 0, -1], {}, [2, 0, 0], [0, 0.5, 0]),
        ([0.5, 0, -1], [0, 0, -1], {"up": [1, 0, 0]}, [0, 2, 0], [0.5, 0, 0]),
        ([0.5, 0, -1], [0, 0, -1], {"relative_to": "camera"}, [2, 0, 0], [0, 0.5, 0]),
        ([0, 0.55, -1], [0, -1, 0], {}, [2, 0, 0], [0, 0, 0.5]),
        ([2.5, 0, -1.8], [-1, 0, 0], {}, [0, 0, 2], [0, 0.5, 0]),  # through the wall
    ],
)
def test_a_matte_wall_gets_an_area_lights_form_factor(ff, middle, direction, fields, width, height):
    light = shine(ff, {"wall": wall()}, area(middle, direction, [2, 0.5], intensity=3, **fields))
    assert_allclose(light[..., 0], 3 * form_factors(middle, direction, width, height), atol=0.004)


def test_an_area_lights_width_is_level_where_z_is_up(ff):
    light = shine(
        ff,
        {"wall": wall()},
        area([2.5, 0, -1], [-1, 0, 0], [2, 0.5]),
        camera=lens(up=[0, 1, 0]),
        up="z",
    )
    expected = form_factors([2.5, 0, -1], [-1, 0, 0], [0, 2, 0], [0, 0, 0.5])
    assert_allclose(light[..., 0], expected, atol=0.002)


def test_a_tiny_far_area_light_keeps_its_strength(ff):
    tiny = area([30, 0, 38], [-3, 0, -4], [0.01, 0.01], intensity=math.pi * 50**2 / 1e-4)
    assert centre(shine(ff, {"wall": wall()}, tiny))[0] == pytest.approx(0.8, rel=0.01)


def test_a_mirror_shows_an_area_lights_shape_and_radiance(ff):
    mirror = {"wall": wall(metallic=1, roughness=0)}
    light = shine(ff, mirror, area([0, 0, 0], [0, 0, -1], [3, 1], intensity=2))[..., 0]
    expected = np.zeros((31, 41))
    expected[13:18, 13:28] = 2  # 4 m away by the mirror
    assert_allclose(light, expected, atol=0.02)


@pytest.mark.parametrize("roughness", [0.3, 0.6])
def test_a_rough_metal_reflects_an_area_light_much_as_its_lobe_does(ff, roughness):
    metal = {"wall": wall(metallic=1, roughness=roughness)}
    light = shine(ff, metal, area([0, 0, -0.5], [0, 0, -1], [1, 1]))[15, :, 0]
    points = wall_points()[15, :, None]
    offsets = patches([0, 0, -0.5], [1, 0, 0], [0, 1, 0]) - points
    lobe = ggx(unit(offsets), unit(-points), [roughness**2] * 2)
    expected = (lobe * unit(offsets)[..., 2] / (offsets**2).sum(-1)).mean(-1)
    # A white metal loses nothing, so the lobe is scaled to send all light back.
    ways = sky_directions().reshape(-1, 3)
    solid_angles = np.hypot(ways[:, 0], ways[:, 2]) * (2 * math.pi / 128) ** 2
    expected /= ggx(ways, unit(-points), [roughness**2] * 2) @ solid_angles
    assert_allclose(light, expected, atol=0.25 * expected.max())


def behind_an_edge(ff, light):
    """A row of 2 cm pixels on a wall 2 m behind a blind, which hides the left half."""
    nodes = {
        "wall": panel(1, material=LAMBERT),
        "blind": panel(-1, 20, x=-10, material=flat([0, 0, 0])),
    }
    camera = lens(100, 4, type="orthographic", view_height=0.08)
    lit, shaded = (shine(ff, nodes, light | {"shadows": on}, camera=camera) for on in (False, True))
    return (shaded / lit)[2, :, 0]


@pytest.mark.parametrize(
    "light, radius",
    [
        (sun([0, 0, -1], angle=20), 2 * math.tan(math.radians(10))),
        (sun([0, 0, -1], angle=5), 2 * math.tan(math.radians(2.5))),
        (area([0, 0, 5], [0, 0, -1], [1, 1]), 0.25 * 2 / math.sqrt(math.pi)),
    ],
)
def test_a_penumbra_is_the_lights_disc_seen_past_the_edge(ff, light, radius):
    x = np.clip((np.arange(100) - 49.5) * 0.02 / radius, -1, 1)
    shown = 0.5 + (x * np.sqrt(1 - x**2) + np.arcsin(x)) / math.pi
    assert_allclose(behind_an_edge(ff, light), shown, atol=0.1)


def test_a_wide_sun_is_as_strong_and_shades_no_plane(ff):
    light = shine(ff, {"wall": wall()}, sun([3, 0, -4], angle=30, shadows=True))
    assert_allclose(light, 0.8, atol=0.002)


def test_a_wide_suns_highlight_is_larger_and_dimmer(ff):
    metal = {"wall": wall(metallic=1, roughness=0.2)}
    narrow, wide = (shine(ff, metal, sun([0, 0, -1], angle=angle))[..., 0] for angle in (0, 30))
    assert centre(wide) < centre(narrow) / 4 and wide.sum() == pytest.approx(narrow.sum(), rel=0.1)
