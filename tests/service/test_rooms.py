"""How much of the environment's light gets into a room at `best`."""

import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import best, bulb, grey_sky
from props import LAMBERT, lens

pytestmark = ON_BOTH_BACKENDS


def slab(position, scale, **fields):
    return {"shape": "box", "position": position, "scale": scale, "material": LAMBERT} | fields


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
    assert lit.mean() > 0.1 and lit == pytest.approx(light(ff, scene), abs=1e-3)


def test_a_room_is_brighter_the_wider_it_is_open(ff):
    slit, hatch, half = (light(ff, room(ff, gap)).mean() for gap in (0.1, 0.5, 2))
    assert 0 < slit < 0.02 and 3 * slit < hatch < half / 2


@pytest.mark.parametrize("roof", [{"material": {"transmission": 1}}, {"cast_shadows": False}])
def test_light_enters_through_what_casts_no_shadow(ff, roof):
    assert light(ff, room(ff, **roof)).mean() > 0.1


def test_a_camera_inside_a_housing_that_it_sees_through_is_in_the_open(ff):
    scene = {"nodes": {"wall": slab([0, 0, -5], [4, 4, 0.1])}, "environment": grey_sky(ff, 1)}
    scene["nodes"]["housing"] = slab([0, 0, 0], 0.2)
    assert light(ff, scene, fov_y=20).min() > 0.9
