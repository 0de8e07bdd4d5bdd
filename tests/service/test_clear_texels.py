"""Where alpha is coverage, clear texels lend no colour, and a cut-out lasts at any distance."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import SQUARE_UVS, Model, show
from numpy.testing import assert_allclose
from props import encode_image, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

RED, CLEAR_GREEN = [200, 0, 0, 255], [0, 255, 0, 0]
MINIFIED, MAGNIFIED = 256, 8
at_both_scales = pytest.mark.parametrize("side", [MINIFIED, MAGNIFIED], ids=["far", "near"])
in_both_modes = pytest.mark.parametrize("mode", ["mask", "blend"])


def slats(side):
    """Red over three eighths of it."""
    return np.where((np.arange(side) % 8 < 3)[:, None], RED, CLEAR_GREEN)[None].repeat(side, 0)


def fence(ff, side, mode):
    texture = ff.upload("slats.png", encode_image(slats(side)))["id"]
    return flat("#ffffff", texture=texture, alpha_mode=mode)


def assert_red_slats(color):
    assert color[..., 3].mean() / 255 == pytest.approx(3 / 8, abs=0.1)
    seen = color[color[..., 3] > 32][:, :3]
    assert_allclose(seen, np.broadcast_to(RED[:3], seen.shape), atol=2)


@at_both_scales
@in_both_modes
def test_an_image_as_a_materials_texture(ff, side, mode):
    scene = {"nodes": {"fence": panel(2, 4.1, material=fence(ff, side, mode))}}
    assert_red_slats(ff.draw(scene, lens(), "color")["color"])


@at_both_scales
@in_both_modes
def test_a_models_own_texture(ff, side, mode):
    model = Model()
    texture = {"index": model.texture(slats(side), magFilter=9729, minFilter=9987)}
    material = model.unlit(texture=texture, alphaMode=mode.upper())
    model.node(model.primitive(TEXCOORD_0=SQUARE_UVS, material=material))
    assert_red_slats(show(ff, model, "color")["color"][5:26, 10:31])


@at_both_scales
@in_both_modes
def test_a_2d_node(ff, side, mode):
    node = {"shape": "quad", "space": "window_pixel", "scale": 21}
    scene = {"nodes": {"fence": node | {"material": fence(ff, side, mode)}}}
    assert_red_slats(ff.draw(scene, lens(21, 21), "color")["color"])


@at_both_scales
@pytest.mark.parametrize("kind", ["perspective", "equirectangular"])
def test_a_background_image(ff, side, kind):
    image = {"image": fence(ff, side, "blend")["texture"]}
    assert_red_slats(ff.draw({}, lens(type=kind), "color", background=image)["color"])


@pytest.mark.parametrize("space", ["world", "window_pixel"])
def test_an_opaque_material_keeps_the_colour_of_clear_texels(ff, space):
    node = panel(2, 4.1) if space == "world" else {"shape": "quad", "scale": 41}
    node |= {"space": space, "material": fence(ff, MAGNIFIED, "opaque")}
    color = ff.draw({"nodes": {"fence": node}}, lens(), "color")["color"]
    assert color[15, [7, 28]].tolist() == [RED, [0, 255, 0, 255]]


@pytest.mark.parametrize("distance", [3, 6, 12])
@pytest.mark.parametrize("share", [0.125, 0.75])
def test_a_cut_out_keeps_its_coverage_in_every_output(ff, share, distance):
    solid = np.random.default_rng(0).random((128, 1)) < share
    texels = np.where(np.repeat(solid, 4, 0), RED, CLEAR_GREEN)[None].repeat(512, 0)
    material = flat("#ffffff", texture=ff.upload("", encode_image(texels))["id"], alpha_mode="mask")
    node = panel(distance, 2, material=material, angles=[0, 0, 20])
    camera = lens(200, 200, fov_y=60)
    frame = ff.draw({"nodes": {"fence": node}}, camera, "color", "depth", "id")
    whole = ff.draw({"nodes": {"wall": node | {"material": flat("#ffffff")}}}, camera, "id")
    seen = frame["id"] > 0
    assert seen.sum() / (whole["id"] > 0).sum() == pytest.approx(solid.mean(), abs=0.05)
    assert np.array_equal(seen, frame["depth"] > 0)
    assert np.array_equal(seen, frame["color"][..., 3] > 0)
