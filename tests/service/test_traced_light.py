"""What the path tracer makes of lights and materials."""

import math

import numpy as np
import pytest
from lighting_kit import bulb, grey_sky, shine, sky_directions, sun, wall
from numpy.testing import assert_allclose
from props import HEADLIGHT, LAMBERT, centre, encode_image, lens, panel
from trace_kit import CHROME, EVEN, GLASS, SPOT, glowing, radiance, traced

BALL = {"shape": "sphere", "position": [0, 0, -0.6]}
SQUARE_FACTOR = 0.5541  # of a square 2 m wide, 1 m from a point
SLANTED = sun([-1, 0, -1])
PANE = 0.96  # what glass of index 1.5 passes head on


def facing_wall(depth, side, **fields):
    """A square behind the camera."""
    return panel(-depth, side, angles=[0, 180, 0], **fields)


def blind(**fields):
    """Out of sight, it shades the wall's centre from SLANTED."""
    return panel(1, 1, x=1, **fields)


@pytest.mark.parametrize("bounces, expected", [(0, 0.375), (1, 0.4375), (32, 0.5)])
def test_each_bounce_in_a_glowing_room_adds_half_the_last(ff, bounces, expected):
    material = glowing([0.25] * 3, color=[0.5] * 3, double_sided=True)
    room = {"room": {"shape": "box", "scale": 4, "material": material}}
    assert_allclose(radiance(ff, room, trace={"bounces": bounces}), expected, rtol=0.01)


@pytest.mark.parametrize(
    "material",
    [
        LAMBERT,
        CHROME,
        {"roughness": 0},
        {"roughness": 0.5},
        {"metallic": 1, "roughness": 0.7},
        {"metallic": 1, "roughness": 0.3, "anisotropy": 0.3},
        {"clearcoat": 1, "sheen_color": EVEN, "sheen_roughness": 0.5},
        GLASS,
        GLASS | {"roughness": 0.6},
        GLASS | {"thickness": 1},
        GLASS | {"thickness": 1, "roughness": 0.3},
        GLASS | {"thickness": 1, "dispersion": 5},
        {"diffuse_transmission": 0.5},
        {"color": [1, 1, 1, 0.5]},
    ],
    ids=str,
)
def test_a_white_ball_vanishes_in_an_even_sky(ff, material):
    scene = {"nodes": {"ball": BALL | {"material": material}}, "environment": grey_sky(ff, 1)}
    frame = traced(ff, scene, lens(8, 8, fov_y=90), effects={"background": "environment"},
                   samples=256, bounces=64)  # fmt: skip
    assert_allclose(frame["hdr"].mean(axis=(0, 1)), 1, rtol=0.03)


@pytest.mark.parametrize(
    "material",
    [
        {"color": [0.8, 0.4, 0.2], "metallic": 1, "roughness": 0.4, "anisotropy": 0.5},
        {"color": [0.2, 0.4, 0.8], "clearcoat": 1, "clearcoat_roughness": 0.3},
        {"sheen_color": [1, 0, 0], "sheen_roughness": 0.4, "iridescence": 1},
        {"model": "phong", "shininess": 20},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "light",
    [
        SLANTED,
        bulb([0.3, 0, -1], range=3),
        bulb([0.2, 0, -1], type="spot", direction=[0, 0, -1], outer_angle=20),
        bulb([0, 0, 1], relative_to="object", attenuation=[1, 1, 0]),
    ],
    ids=lambda light: light["type"],
)
def test_direct_light_is_the_rasteriser_s(ff, material, light):
    nodes = {"wall": wall(**material)}
    expected = shine(ff, nodes, light, camera=SPOT).mean(axis=(0, 1))
    assert_allclose(radiance(ff, nodes, light, samples=4), expected, rtol=0.03)


def test_a_normal_map_turns_the_light_as_in_the_rasteriser(ff):
    leaning = ff.upload("leaning.png", encode_image([[[180, 90, 230]]]))["id"]
    for placing in {}, {"scale": [-9, 9, 1]}, {"angles": [0, 180, 30]}:
        nodes = {"wall": wall(**LAMBERT, normal_texture=leaning, double_sided=True) | placing}
        light = sun([-1, -0.5, -1])
        expected = shine(ff, nodes, light, camera=SPOT).mean()
        assert_allclose(radiance(ff, nodes, light, samples=4), expected, rtol=0.01)


def test_many_lamps_add_up(ff):
    lamps = [bulb([x, 0, -1]) for x in range(-3, 4)]
    expected = sum((1 + x * x) ** -1.5 for x in range(-3, 4))
    assert_allclose(radiance(ff, {"wall": wall()}, *lamps), expected, rtol=0.01)


@pytest.mark.parametrize("source", ["light", "surface", "mirrored surface", "textured surface"])
def test_a_square_source_gives_its_form_factor(ff, source):
    nodes, lights, share = {"wall": panel(0.5, material=LAMBERT)}, [], 1
    if source == "light":
        lights = [
            {"type": "area", "position": [0, 0, 0.5], "direction": [0, 0, -1], "size": [2, 2]}
        ]
    else:
        nodes["source"] = facing_wall(0.5, 2, material=glowing(EVEN))
    if source == "mirrored surface":
        nodes["source"]["scale"] = [-2, 2, 1]
    if source == "textured surface":
        half = ff.upload("half.png", encode_image([[[0] * 3] * 32 + [[255] * 3] * 32] * 64))["id"]
        nodes["source"]["material"]["emissive_texture"], share = half, 0.5
    assert_allclose(radiance(ff, nodes, *lights), SQUARE_FACTOR * share, rtol=0.02)


def test_a_one_sided_source_gives_no_light_behind_it(ff):
    nodes = {"wall": wall(), "source": panel(-1, 2, material=glowing(EVEN))}
    assert radiance(ff, nodes, samples=64).max() == 0


def test_a_small_sun_in_a_panorama_is_found(ff):
    directions = sky_directions()
    levels = np.where(directions[..., 2] > 0.995, 256, 0.25)
    areas = np.hypot(directions[..., 0], directions[..., 2]) * (2 * math.pi / 128) ** 2
    expected = (levels * areas * directions[..., 2].clip(0)).sum() / math.pi
    found = radiance(ff, {"wall": wall()}, environment=grey_sky(ff, levels), samples=64)
    assert_allclose(found, expected, rtol=0.03)


@pytest.mark.parametrize("angle", [0.5, 20, 120])
def test_a_wide_sun_keeps_its_irradiance(ff, angle):
    assert_allclose(radiance(ff, {"wall": wall()}, HEADLIGHT | {"angle": angle}), 1, rtol=0.01)


def test_a_mirror_shows_a_source_and_an_area_light_behind_the_camera(ff):
    mirror = {"mirror": wall(**CHROME)}
    sign = {"sign": facing_wall(1, 1, material=glowing([1, 0, 0]))}
    assert_allclose(radiance(ff, mirror | sign, samples=4), [1, 0, 0], atol=0.01)
    lamp = {"type": "area", "position": [0, 0, 1], "direction": [0, 0, -1], "size": [1, 1]}
    assert_allclose(radiance(ff, mirror, lamp | {"intensity": 3}, samples=4), 3, rtol=0.01)


@pytest.mark.parametrize(
    "fields, light, passed",
    [
        ({}, {}, 0),
        ({}, {"shadows": False}, 1),
        ({"cast_shadows": False}, {}, 1),
        ({"material": {"color": [0, 0, 0, 0.25]}}, {}, 0.75),
        ({"material": {"color": [0, 0, 0, 0.25], "alpha_mode": "mask"}}, {}, 1),
        ({"material": GLASS | {"color": [1, 0.5, 0], "specular": 0}}, {}, [1, 0.5, 0]),
    ],
    ids=str,
)
def test_a_shadow_is_as_dark_as_what_casts_it(ff, fields, light, passed):
    nodes = {"wall": wall(), "blind": blind(**fields)}
    found = radiance(ff, nodes, SLANTED | light, samples=4, trace={"bounces": 0})
    assert_allclose(found, np.multiply(passed, math.sqrt(0.5)), atol=0.01)


def test_lights_reach_only_their_setup(ff):
    nodes = {"wall": wall() | {"light_setup": "other"}}
    lights = HEADLIGHT | {"color": [1, 0, 0]}, HEADLIGHT | {"color": [0, 1, 0], "setup": "other"}
    assert_allclose(radiance(ff, nodes, *lights, samples=4), [0, 1, 0], atol=0.01)


def test_a_slab_absorbs_along_the_way_through_it(ff):
    tinted = {"thickness": 1, "attenuation_color": [1, 0.5, 0.25], "attenuation_distance": 1}
    slab = {"shape": "box", "scale": [9, 9, 2], "position": [0, 0, -3], "material": GLASS | tinted}
    nodes = {"slab": slab, "lamp": panel(5, material=glowing(EVEN))}
    assert_allclose(radiance(ff, nodes), PANE**2 * np.array([1, 1 / 4, 1 / 16]), rtol=0.01)


@pytest.mark.parametrize("dispersion", [0, 10])
def test_a_slab_shifts_each_colour_by_snell_s_law(ff, dispersion):
    material = GLASS | {"thickness": 1, "dispersion": dispersion}
    slab = {"shape": "box", "scale": [4, 4, 1], "position": [0, 0, -4], "angles": [0, 45, 0]}
    stripe = panel(8, [0.02, 9, 1], material=glowing(EVEN))
    scene = {"nodes": {"slab": slab | {"material": material}, "stripe": stripe}}
    camera = lens(101, 1, type="orthographic", view_height=0.01)
    row = traced(ff, scene, camera, effects={"background": [0, 0, 0]}, samples=256, bounces=2)[
        "hdr"
    ][0]
    shifts = np.abs(np.arange(-50, 51) @ row / row.sum(axis=0)) / 100
    ior = 1.5 + 0.5 * dispersion / 20 * (523655 / np.array([628, 550, 472]) ** 2 - 1.5168)
    inside = np.arcsin(math.sqrt(0.5) / ior)
    assert_allclose(shifts, np.sin(math.pi / 4 - inside) / np.cos(inside), atol=0.005)


def test_a_leaf_glows_with_the_light_behind_it(ff):
    leaf = wall(**LAMBERT, diffuse_transmission=0.25, diffuse_transmission_color=[0, 1, 0])
    behind = sun([0, 0, 1])
    assert_allclose(radiance(ff, {"leaf": leaf}, behind, samples=4), [0, 0.25, 0], atol=0.01)
    assert_allclose(radiance(ff, {"leaf": leaf}, HEADLIGHT, samples=4), 0.75, atol=0.01)


def test_a_decal_in_its_wall_s_plane_opens_no_hole(ff):
    clear = panel(2, material={"color": [1, 1, 1, 0.01]})
    nodes = {"a": clear, "b": panel(2, material=glowing([0, 1, 0])), "c": clear}
    assert radiance(ff, nodes)[1] > 0.97


def test_the_camera_looks_through_the_back_of_a_one_sided_surface(ff):
    nodes = {
        "back": panel(1, angles=[0, 180, 0]),
        "lamp": panel(2, [-9, 9, 1], material=glowing(EVEN)),
    }
    assert_allclose(radiance(ff, nodes, samples=4), 1, atol=0.01)


def test_instances_too_many_to_merge_keep_their_places_and_colours(ff):
    copies = [{"position": [2 * at, 0, 0], "color": [0, at % 2, 1]} for at in range(-1, 20000)]
    scene = {"nodes": {"tiles": panel(4, 1, material=LAMBERT, instances=copies)}}
    picture = traced(ff, scene | {"lights": {"sun": HEADLIGHT}}, lens(), samples=1)["hdr"]
    assert_allclose([centre(picture), picture[15, 30]], [[0, 0, 1], [0, 1, 1]], atol=0.01)


def test_a_scene_far_from_the_origin_does_not_shade_itself(ff):
    far = 1e7
    nodes = {"wall": wall() | {"position": [far, far, far - 2], "angles": [0, 60, 0]}}
    camera = SPOT | {"eye": [far] * 3, "target": [far, far, 0]}
    assert_allclose(radiance(ff, nodes, HEADLIGHT, camera=camera, samples=64), 0.5, rtol=0.01)
