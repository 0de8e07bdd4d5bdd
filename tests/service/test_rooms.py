"""How much of the environment's light gets into a room at `best`."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import best, bulb, grey_sky, sky_directions
from props import LAMBERT, lens

pytestmark = ON_BOTH_BACKENDS

ALBEDO = 0.5
GREY = LAMBERT | {"color": [ALBEDO] * 3}


def slab(position, scale, **fields):
    return {"shape": "box", "position": position, "scale": scale, "material": GREY} | fields


def room(ff, gap=0, **roof):
    """Around the camera, on a wide floor, with a mirror ball. The roof leaves a gap behind it."""
    nodes = {
        "floor": slab([0, -1, 0], [40, 0.1, 40]),
        "roof": slab([0, 2, -gap / 2], [4, 0.1, 4 - gap]) | roof,
        "ball": {
            "shape": "sphere",
            "position": [0, 0, -1.2],
            "material": {"metallic": 1, "roughness": 0},
        },
    }
    for side in (-2, 2):
        nodes[f"x{side}"] = slab([side, 0.5, 0], [0.1, 3, 4])
        nodes[f"z{side}"] = slab([0, 0.5, side], [4, 3, 0.1])
    return {"nodes": nodes, "environment": grey_sky(ff, 1)}


def light(ff, scene, **camera):
    return best(ff, scene, lens(**camera), antialias="none")


def test_a_closed_room_has_its_lamps_light_alone(ff):
    assert not light(ff, room(ff)).any()
    scene = room(ff) | {"lights": {"lamp": bulb([0, 1, 0])}}
    lit = light(ff, scene)
    del scene["environment"]
    assert lit.mean() > 0.03 and lit == pytest.approx(light(ff, scene), abs=1e-3)


@pytest.mark.parametrize("gap", [0.5, 1, 2])
def test_a_rooms_light_follows_the_size_of_its_opening(ff, gap):
    """Roughly as in an integrating sphere, whose walls measure 80 square metres."""
    opening = 4 * gap / 80
    expected = ALBEDO * opening / (1 - ALBEDO * (1 - opening))
    assert expected / 2 < light(ff, room(ff, gap)).mean() < expected * 2


def test_a_slit_lets_in_its_share_of_the_light(ff):
    """It is 5 cm wide beside the wall, and between black faces 5 cm deep, which pass √2 - 1."""
    scene = room(ff, 0.1)
    del scene["nodes"]["ball"]
    opening = 4 * 0.05 / 80
    least = ALBEDO**2 * opening * (2**0.5 - 1) / (1 - ALBEDO)
    assert least / 2 < light(ff, scene).mean() < least * 2


def test_a_sun_that_cannot_get_in_adds_nothing_to_a_room(ff):
    """It is low behind the camera, where a high wall keeps it from the roof's opening."""
    scene = room(ff, 0.5)
    scene["nodes"]["z2"] = slab([0, 2, 2], [40, 6, 0.1])
    dull = light(ff, scene).mean()
    scene["environment"] = grey_sky(
        ff, np.where(sky_directions() @ [0, 0.2, 0.98] > 0.995, 1000, 1)
    )
    assert light(ff, scene).mean() == pytest.approx(dull, rel=0.3)


def test_a_room_is_no_brighter_from_under_its_opening(ff):
    beside, under = (light(ff, room(ff, 0.5), eye=[0, 0, z], fov_y=60).mean() for z in (1.4, 1.6))
    assert under == pytest.approx(beside, rel=0.15)


@pytest.mark.parametrize("roof", [{"material": {"transmission": 1}}, {"cast_shadows": False}])
def test_light_enters_through_what_casts_no_shadow(ff, roof):
    assert light(ff, room(ff, **roof)).mean() > 0.05


def test_a_camera_inside_a_housing_that_it_sees_through_is_in_the_open(ff):
    scene = {"nodes": {"wall": slab([0, 0, -5], [4, 4, 0.1])}, "environment": grey_sky(ff, 1)}
    scene["nodes"]["housing"] = slab([0, 0, 0], 0.2)
    assert light(ff, scene, fov_y=20).min() > 0.9 * ALBEDO
