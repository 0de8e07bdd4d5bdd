"""Each kind of light on a matte wall, against its formula at every pixel."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import bulb, shine, sun, unit, wall, wall_points
from numpy.testing import assert_allclose
from props import LAMBERT, centre, lens, panel

pytestmark = ON_BOTH_BACKENDS


def arriving(position):
    """The cosine and the distance from each point of the wall to a lamp."""
    offset = np.subtract(position, wall_points())
    return unit(offset)[..., 2], np.linalg.norm(offset, axis=-1)


def assert_wall(ff, lights, expected):
    assert_allclose(shine(ff, {"wall": wall()}, *lights)[..., 1], expected, rtol=0.01, atol=2e-3)


def test_a_sun_follows_the_cosine_and_keeps_its_colour(ff):
    light = shine(ff, {"wall": wall()}, sun([3, 0, -4], color=[1, 0.5, 0]))
    assert_allclose(light, np.broadcast_to([0.8, 0.4, 0], light.shape), atol=2e-3)


def test_a_light_behind_a_surface_does_nothing(ff):
    assert_wall(ff, [sun([0, 0, 1]), bulb([0, 0, -3])], 0)


def test_suns_past_the_fourth_count_too(ff):
    assert_wall(ff, [sun([lean, 0, -1]) for lean in range(7)], sum(1 / np.hypot(range(7), 1)))


@pytest.mark.parametrize(
    "fields, falloff",
    [
        ({}, lambda d: d**-2),
        ({"range": 2}, lambda d: np.maximum(1 - (d / 2) ** 4, 0) / d**2),
        ({"attenuation": [1, 0.5, 0.25]}, lambda d: 1 / (1 + 0.5 * d + 0.25 * d**2)),
    ],
)
def test_falloff(ff, fields, falloff):
    cosine, distance = arriving([0.5, 0.2, -1])
    assert_wall(ff, [bulb([0.5, 0.2, -1], **fields)], cosine * falloff(distance))


@pytest.mark.parametrize("cone, power", [("gltf", 2), ("linear", 1)])
def test_a_spot_fades_between_its_angles(ff, cone, power):
    axis = unit(np.array([0.3, 0.1, -1]))
    spot = bulb([0, 0, 0], type="spot", direction=axis.tolist(), cone=cone)
    inner, outer = np.cos(np.radians([10, 30]))
    fade = np.clip((unit(wall_points()) @ axis - outer) / (inner - outer), 0, 1) ** power
    cosine, distance = arriving([0, 0, 0])
    assert_wall(ff, [spot | {"inner_angle": 10, "outer_angle": 30}], fade * cosine / distance**2)


def test_culling_loses_none_of_many_short_lights(ff):
    rng = np.random.default_rng(3)
    places, reaches = rng.uniform([-3, -2, -1.8], [3, 2, 0.3], (300, 3)), rng.uniform(0.3, 2.4, 300)
    lights, expected = [], 0
    for place, reach in zip(places, reaches, strict=True):
        cosine, distance = arriving(place)
        lights.append(bulb(place.tolist(), range=reach))
        expected += cosine * np.maximum(1 - (distance / reach) ** 4, 0) / distance**2
    assert_wall(ff, lights, expected)


def test_an_objects_light_is_in_each_nodes_own_space(ff):
    nodes = {
        "small": panel(2, 1, x=-1, material=LAMBERT),
        "big": panel(2, 2, x=1, material=LAMBERT),
    }
    light = shine(ff, nodes, bulb([0, 0, 1], relative_to="object"))
    assert_allclose(light[15, [10, 30], 0], [1, 1 / 4], rtol=0.01)


def test_ambient_adds_to_lights(ff):
    nodes = {"wall": wall(**LAMBERT, color=[0.5, 0.5, 0.5])}
    light = shine(ff, nodes, sun([0, 0, -1]), ambient=[1, 0.5, 0])
    assert_allclose(centre(light), [1, 0.75, 0.5], atol=2e-3)


def test_light_is_the_same_far_from_the_origin(ff):
    def lit(x):
        nodes = {"wall": panel(2, x=x), "card": panel(1.5, 0.4, x=x + 0.3)}
        lights = bulb([x + 1, 0, 0], shadows=True), sun([1, 1, -2], shadows=True)
        return shine(ff, nodes, *lights, camera=lens(eye=[x, 0, 0], target=[x, 0, -1]))

    assert_allclose(lit(5e6), lit(0), atol=0.01)


def test_lamps_light_plain_and_layered_materials_alike(ff):
    """Under lamps a plain material goes through the G-buffer, and any other does not."""
    material = {"color": [0.8, 0.4, 0.2], "metallic": 0.4, "roughness": 0.4}
    lamp = bulb([0.5, 0.5, -0.5], intensity=2 * math.pi)
    plain = shine(ff, {"wall": wall(**material)}, lamp)
    assert_allclose(shine(ff, {"wall": wall(**material, ior=1.5001)}, lamp), plain, rtol=0.03)


def test_every_short_range_light_reaches_its_pixels(ff):
    random = np.random.default_rng(7)
    places = random.uniform([-4, -0.9, -14], [4, 0, -1], (200, 3))
    ranges = random.uniform(0.3, 2, len(places))
    lights = {
        f"l{index}": {"type": "point", "position": place.tolist(), "range": reach, "intensity": 0.1}
        for index, (place, reach) in enumerate(zip(places, ranges))
    }
    tiles = [{"position": [x, -z, 0]} for x in range(-8, 9) for z in range(-16, 0)]
    floor = panel(0, 1, y=-1, angles=[-90, 0, 0], material=LAMBERT, instances=tiles)
    scene = {"nodes": {"floor": floor}, "lights": lights}
    frame = ff.draw(scene, lens(120, 90, fov_y=60), "hdr", "position", "depth")
    hit = frame["depth"] > 0
    offsets = places - frame["position"][hit][:, None]
    distances = np.linalg.norm(offsets, axis=2)
    fades = np.clip(1 - (distances / ranges) ** 4, 0, 1)
    expected = (0.1 / np.pi * fades * offsets[..., 1] / distances**3).sum(axis=1)
    assert np.mean(expected > 0.01) > 0.5
    np.testing.assert_allclose(frame["hdr"][hit][:, 0], expected, rtol=0.01, atol=1e-3)
