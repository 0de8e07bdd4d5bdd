"""Panoramas: upload, the RGBP atlas going out and coming back, and the skybox."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from model_kit import linear, radiance, refused
from numpy.testing import assert_allclose
from props import LAMBERT, centre, decode_image, encode_image, lens, panel

pytestmark = ON_BOTH_BACKENDS

RGBP_STEP = 0.11  # of its alpha, near a radiance of 3
AXES = {"px": [1, 0, 0], "nx": [-1, 0, 0], "py": [0, 1, 0]}
AXES |= {"ny": [0, -1, 0], "pz": [0, 0, 1], "nz": [0, 0, -1]}


def directions(width):
    v, u = (np.mgrid[: width // 2, :width] + 0.5) / width
    azimuth, elevation = 2 * np.pi * (u - 0.5), np.pi * (0.5 - 2 * v)
    level = np.cos(elevation)
    return np.dstack([level * np.cos(azimuth), np.sin(elevation), level * np.sin(azimuth)])


def rgbp(ff, path):
    texels = decode_image(ff.request("GET", f"/v1/assets/{path}").ok().body) / 255
    return (texels[..., :3] * (8 - 7 * texels[..., 3:])) ** 2


def lit(ff, environment, material):
    """The light from a panel that faces +Z, seen head-on."""
    scene = {"nodes": {"panel": panel(2, material=material)}, "environment": environment}
    return centre(ff.draw(scene, lens(), "hdr")["hdr"])


@pytest.fixture(scope="module")
def compass(ff):
    """A sky whose radiance is 2 plus the direction."""
    asset = ff.upload("", radiance(2 + directions(256), packed=True))
    assert (asset["kind"], asset["warnings"]) == ("environment", [])
    return asset["id"]


def test_skybox_faces_are_those_of_an_opengl_cube_map(ff, compass):
    for name, axis in AXES.items():
        face = rgbp(ff, f"{compass}/skybox/{name}.png")
        assert face.shape == (64, 64, 3)
        assert_allclose(centre(face) - 2, axis, atol=RGBP_STEP)
    corner = rgbp(ff, f"{compass}/skybox/px.png?size=101")[0, 0]
    assert_allclose(corner - 2, [3**-0.5] * 3, atol=RGBP_STEP)


@pytest.mark.parametrize("size", [128, 512])
def test_an_exported_atlas_lights_as_its_source_does(ff, compass, size):
    png = ff.request("GET", f"/v1/assets/{compass}/atlas.png?size={size}").ok().body
    assert decode_image(png).shape == (size, size, 4)
    for environment in {"asset": compass}, {"atlas": ff.upload("atlas.png", png)["id"]}:
        assert_allclose(lit(ff, environment, LAMBERT), [2, 2, 2 + 2 / 3], atol=RGBP_STEP)
        assert_allclose(
            lit(ff, environment, {"metallic": 1, "roughness": 0}), [2, 2, 3], atol=RGBP_STEP
        )


def test_rotation_is_anticlockwise_from_above(ff, compass):
    turned = lit(ff, {"asset": compass, "rotation": 90, "intensity": 3}, LAMBERT)
    assert_allclose(turned, [4, 6, 6], rtol=0.01)


def test_a_sun_brighter_than_half_floats_keeps_its_power(ff):
    sky = np.zeros((256, 512, 3))
    sky[128, 384] = 2.0**20  # on +Z
    irradiance = 2.0**20 * (np.pi / 256) ** 2
    environment = {"asset": ff.upload("sun.hdr", radiance(sky))["id"]}
    assert_allclose(lit(ff, environment, LAMBERT), irradiance / np.pi, rtol=0.02)


def test_an_ordinary_image_is_a_panorama_in_srgb(ff):
    image = ff.upload("sky.png", encode_image(np.full((16, 32, 3), [200, 100, 50])))
    assert_allclose(lit(ff, {"asset": image["id"]}, LAMBERT), linear([200, 100, 50]), rtol=0.02)
    assert_allclose(centre(rgbp(ff, f"{image['id']}/skybox/nz.png"))[0], linear(200), rtol=0.02)


def test_a_rendered_exr_panorama_comes_back_as_an_environment(ff, compass):
    request = {
        "scene": {"environment": {"asset": compass}},
        "camera": lens(128, 64, type="equirectangular", target=[1, 0, 0]),
        "outputs": {"hdr": "exr"},
        "effects": {"background": "environment"},
    }
    asset = ff.upload("", ff.request("POST", "/v1/render", request).ok().body)
    assert asset["kind"] == "environment"
    for name, axis in AXES.items():
        assert_allclose(
            centre(rgbp(ff, f"{asset['id']}/skybox/{name}.png")) - 2, axis, atol=RGBP_STEP
        )


def test_the_studio_is_neutral_and_neither_dark_nor_glaring(ff):
    red, green, blue = lit(ff, {"preset": "studio"}, LAMBERT)
    assert 0.6 < red < 1.2
    assert [green, blue] == pytest.approx([red, red])


def test_odd_files_get_a_warning_or_a_cause(ff, compass):
    assert "stretched" in ff.upload("a.hdr", radiance(np.ones((3, 3, 3))))["warnings"][0]
    assert "row 7" in refused(ff, "a.hdr", radiance(np.ones((8, 16, 3)), packed=True)[:-1])
    assert "image_side" in refused(ff, "a.hdr", b"#?RADIANCE\n\n-Y 99999 +X 99999\n")
    assert "EXR" in refused(ff, "a.exr", b"\x76\x2f\x31\x01\2\0\0\0channels")
    assert "size" in ff.request("GET", f"/v1/assets/{compass}/atlas.png?size=2").json()["detail"]
