"""How each material model reflects lights and skies."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import best, ggx, grey_sky, shine, sky_directions, sun, unit, wall, wall_points
from numpy.testing import assert_allclose
from props import HEADLIGHT, LAMBERT, centre, encode_image, lens, panel

pytestmark = ON_BOTH_BACKENDS

BLACK, EVEN = [0, 0, 0], [1, 1, 1]
TO_LIGHT = unit(np.array([0.5, 0.2, 1]))
SLANTED = sun((-TO_LIGHT).tolist())
TO_EYE = -unit(wall_points())
BALL = {"shape": "sphere", "position": [0, 0, -0.55]}  # fills the middle of `lens()`


def head_on(ff, **material):
    """What a smooth wall reflects of an even light, square on."""
    return centre(shine(ff, {"wall": wall(**{"roughness": 0} | material)}, ambient=EVEN))


def single_bounce(alpha):
    """The share of light that a white metal returns after one bounce, seen head-on."""
    directions = sky_directions(256)
    solid_angles = np.hypot(directions[..., 0], directions[..., 2]) * (2 * math.pi / 256) ** 2
    return (ggx(directions, np.array([0, 0, 1]), [alpha, alpha]) * solid_angles).sum()


@pytest.mark.parametrize("roughness", [0.4, 0.8])
def test_white_metal_is_ggx_made_whole(ff, roughness):
    alpha = roughness**2
    camera = lens(type="orthographic", view_height=1)
    nodes = {"wall": wall(metallic=1, roughness=roughness)}
    expected = math.pi * ggx(TO_LIGHT, np.array([0, 0, 1]), [alpha, alpha]) / single_bounce(alpha)
    assert_allclose(shine(ff, nodes, SLANTED, camera=camera), expected, rtol=0.03)


@pytest.mark.parametrize("rotation, alphas", [(0, [0.37, 0.16]), (90, [0.16, 0.37])])
def test_anisotropy_stretches_the_highlight(ff, rotation, alphas):
    material = {"metallic": 1, "roughness": 0.4, "anisotropy": 0.5, "anisotropy_rotation": rotation}
    light = shine(ff, {"wall": wall(**material)}, SLANTED)[..., 0]
    assert_allclose(light, math.pi * ggx(TO_LIGHT, TO_EYE, alphas), rtol=0.1)


FURNACE = [
    {"metallic": 1, "roughness": 0},
    {"metallic": 1, "roughness": 1},
    {"metallic": 0.5, "roughness": 0.5},
    {"metallic": 1, "anisotropy": 0.9, "clearcoat": 1, "sheen_color": EVEN, "sheen_roughness": 0.5},
]


@pytest.mark.parametrize("material", FURNACE)
def test_white_vanishes_in_an_even_sky(ff, material):
    scene = {"nodes": {"ball": BALL | {"material": material}}, "environment": grey_sky(ff, 0.5)}
    plain = ff.draw(scene, lens(), "hdr", background="environment")["hdr"]
    assert_allclose(plain, 0.5, rtol=0.01)
    assert_allclose(best(ff, scene, lens(), background="environment"), 0.5, rtol=0.01)


@pytest.mark.parametrize("roughness, anisotropy", [(0.3, 0), (0.6, 0), (1, 0), (0.3, 0.6)])
def test_best_integrates_the_real_lobe(ff, roughness, anisotropy):
    directions = sky_directions()
    levels = np.where(directions @ unit(np.array([-0.7, 0.4, 0.6])) > 0.85, 2, 0.25)
    material = {"metallic": 1, "roughness": roughness, "anisotropy": anisotropy}
    scene = {"nodes": {"wall": wall(**material)}, "environment": grey_sky(ff, levels)}
    light = best(ff, scene, lens())[..., 0]
    alphas = [roughness**2 + (1 - roughness**2) * anisotropy**2, roughness**2]
    for pixel in (15, 20), (15, 0), (3, 3), (28, 38), (8, 10):
        weights = ggx(directions, TO_EYE[pixel], alphas) * np.hypot(*directions[..., ::2].T).T
        assert light[pixel] == pytest.approx(np.average(levels, weights=weights), rel=0.12)


@pytest.mark.parametrize(
    "material, reflectance",
    [
        ({}, 0.04),
        ({"ior": 2}, 1 / 9),
        ({"specular": 0.5}, 0.02),
        ({"specular_color": [1, 0.5, 0]}, [0.04, 0.02, 0]),
        ({"metallic": 1, "color": [0.9, 0.6, 0.1]}, [0.9, 0.6, 0.1]),
        ({"specular": 0, "clearcoat": 0.5}, 0.02),
        ({"specular": 0, "clearcoat": 1, "emissive": [2, 0, 0]}, [0.04 + 2 * 0.96, 0.04, 0.04]),
        ({"specular": 0, "emissive": [1, 0.5, 0], "emissive_strength": 8}, [8, 4, 0]),
    ],
)
def test_reflectance_head_on(ff, material, reflectance):
    assert_allclose(head_on(ff, **{"color": BLACK} | material), reflectance, rtol=0.01, atol=1e-3)


def test_best_follows_fresnels_equations(ff):
    scene = {"nodes": {"wall": wall(color=BLACK, roughness=0)}, "environment": grey_sky(ff, 1)}
    outside = np.arccos(TO_EYE[..., 2]) + 1e-6
    inside = np.arcsin(np.sin(outside) / 1.5)
    across = np.sin(outside - inside) / np.sin(outside + inside)
    along = np.tan(outside - inside) / np.tan(outside + inside)
    assert_allclose(best(ff, scene, lens())[..., 0], (across**2 + along**2) / 2, rtol=0.03)


def test_sheen_is_charlies_lobe(ff):
    material = {"color": BLACK, "specular": 0, "sheen_color": [1, 0, 0], "sheen_roughness": 0.5}
    light = shine(ff, {"wall": wall(**material)}, SLANTED)
    sine = np.sqrt(1 - unit(TO_LIGHT + TO_EYE)[..., 2] ** 2)
    rise, view = TO_LIGHT[2], TO_EYE[..., 2]
    expected = (2 + 4) * sine**4 / 2 / (4 * (rise + view - rise * view)) * rise
    assert_allclose(light, expected[..., None] * [1, 0, 0], rtol=0.02, atol=1e-3)


def test_a_quarter_wave_film_cancels_green_and_a_half_wave_film_does_not(ff):
    def under(thickness):
        film = {"iridescence_ior": 1.5**0.5, "iridescence_thickness": [0, thickness]}
        return head_on(ff, color=BLACK, iridescence=1, **film)[1]

    quarter_wave = 550 / 4 / 1.5**0.5
    assert under(quarter_wave) < 0.003
    assert under(2 * quarter_wave) == pytest.approx(0.04, abs=0.004)


@pytest.mark.parametrize("highlight", ["phong", "blinn"])
def test_phong(ff, highlight):
    material = {"model": "phong", "highlight": highlight, "shininess": 12}
    material |= {"ambient": [0.2, 0, 0], "diffuse": [0, 0.6, 0], "specular": [0, 0, 0.8]}
    light = shine(ff, {"wall": wall(**material)}, SLANTED, ambient=[0.5, 0.5, 0.5])
    mirrored = TO_EYE @ (TO_LIGHT * [-1, -1, 1])
    closeness = mirrored if highlight == "phong" else unit(TO_LIGHT + TO_EYE)[..., 2]
    assert_allclose(light[..., 0], 0.1, atol=1e-3)
    assert_allclose(light[..., 1], 0.6 * TO_LIGHT[2], atol=1e-3)
    assert_allclose(light[..., 2], 0.8 * np.maximum(closeness, 0) ** 12, atol=3e-3)


def test_phongs_textures_multiply_their_colours(ff):
    def plain(*color):
        return ff.upload("plain.png", encode_image([[color]]))["id"]

    material = {"model": "phong", "ambient": EVEN, "diffuse": EVEN, "specular": EVEN}
    material |= {"ambient_texture": plain(255, 0, 0), "diffuse_texture": plain(0, 255, 0)}
    material |= {"specular_texture": plain(0, 0, 255)}
    light = shine(ff, {"wall": wall(**material)}, HEADLIGHT, ambient=[0.25, 0.25, 0.25])
    assert_allclose(centre(light), [0.25, 1, 1], atol=0.01)


def test_an_occlusion_map_dims_far_light_alone(ff):
    crease = ff.upload("crease.png", encode_image([[[51, 0, 0]]]))["id"]
    nodes = {"wall": panel(2, material=LAMBERT | {"occlusion_texture": crease})}
    light = shine(ff, nodes, HEADLIGHT | {"color": [1, 0, 0]}, ambient=[0, 1, 0])
    assert_allclose(centre(light), [1, 0.2, 0], atol=0.01)


@pytest.mark.parametrize("scale", [1e-15, 1e10, 1e14])
def test_the_size_of_a_scene_does_not_change_its_shading(ff, scale):
    def draw(size):
        ball = {"shape": "sphere", "scale": [size, -2 * size, size], "angles": [20, 30, 40]}
        camera = {"width": 50, "height": 40, "near": size / 100}
        return ff.draw({"nodes": {"ball": ball}}, camera, "hdr", "normal", "albedo")

    scaled, plain = draw(scale), draw(1)
    for output in ("hdr", "normal", "albedo"):
        np.testing.assert_allclose(scaled[output], plain[output], rtol=0.01, atol=1e-3)


@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_no_colour_reflects_more_light_than_arrives(ff, shape):
    material = LAMBERT | {"color": [3, 1, 0.5]}
    scene = {"nodes": {"it": {"shape": shape, "material": material}}, "ambient": [0.5] * 3}
    hdr = ff.draw(scene, {"width": 21, "height": 21}, "hdr")["hdr"]
    np.testing.assert_allclose(hdr[10, 10], [0.5, 0.5, 0.25], rtol=0.01)
