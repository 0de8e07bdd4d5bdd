"""What a picture of a product needs: exposure, a shadow that ends, and glass on a page."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import srgb, sun, wall
from numpy.testing import assert_allclose, assert_array_equal
from props import LAMBERT, centre, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

CLEAR = {"transmission": 1, "roughness": 0, "specular": 0}
CRATE = {"nodes": {"crate": {"shape": "box"}}}


def on_white(color):
    """As a browser or a JPEG shows it."""
    return 255 - (255.0 - color[..., :3]) * color[..., 3:] / 255


def sunlit(intensity, **nodes):
    return {"nodes": nodes, "lights": {"sun": sun([0, 0, -1], intensity=intensity)}}


@pytest.mark.parametrize("camera", [lens(), lens(200, 100, type="equirectangular")])
@pytest.mark.parametrize("intensity, albedo", [(0.01, 1), (900, 1), (900, 0.25)])
def test_automatic_exposure_follows_the_light_and_not_the_colour(ff, camera, intensity, albedo):
    scene = sunlit(intensity, wall=wall(**LAMBERT, color=[albedo] * 3))
    frame = ff.draw(scene, camera, "color", "hdr", exposure="auto")
    assert centre(frame["color"])[0] == pytest.approx(srgb(0.72 * (albedo + 0.04)), abs=1)
    assert centre(frame["hdr"])[0] == pytest.approx(intensity / np.pi * albedo, rel=0.01)
    again = ff.draw(scene, camera, "color", "hdr", exposure=frame.header["exposure"])
    assert_array_equal(again["color"], frame["color"])
    assert "exposure" not in again.header


def test_automatic_exposure_passes_over_lamps_and_unlit_colour(ff):
    def exposure(**others):
        return ff.draw(sunlit(1, wall=wall(), **others), lens(), "color", exposure="auto").header[
            "exposure"
        ]

    lamp = panel(1, 2, x=1.1, material={"emissive": [99, 99, 99]})
    assert exposure(lamp=lamp, sign=panel(1, 2, x=-1.1, material=flat("#ffffff"))) == exposure()
    assert ff.draw({}, lens(), "color", exposure="auto").header["exposure"] == 1


@pytest.mark.parametrize("quality", ["default", "traced"])
def test_glass_alone_is_exposed_by_the_light_that_falls_on_it(ff, quality):
    def exposure(**material):
        scene = {"nodes": {"ball": {"shape": "sphere", "material": material}}}
        request = {"scene": scene, "camera": {"width": 16, "height": 16}, "quality": quality}
        request |= {"effects": {"exposure": "auto"}, "trace": {"samples": 1}}
        return ff.frames(request)[0].header["exposure"]

    assert exposure(roughness=0, transmission=1, thickness=1) == pytest.approx(
        exposure(roughness=0), rel=0.02
    )


def test_automatic_exposure_counts_traced_bounces(ff):
    """Walls that reflect four fifths hold five times the light that a lamp gives them."""
    room = {
        "shape": "sphere",
        "scale": 4,
        "material": LAMBERT | {"color": [0.8] * 3, "double_sided": True},
    }
    scene = {"nodes": {"room": room}, "lights": {"lamp": {"type": "point"}}}
    request = {
        "scene": scene,
        "camera": lens(16, 12),
        "effects": {"exposure": "auto"},
        "outputs": {"color": "raw"},
    }
    (plain,) = ff.frames(request)
    (traced,) = ff.frames(request | {"quality": "traced", "trace": {"samples": 4, "bounces": 24}})
    assert plain.header["exposure"] / traced.header["exposure"] == pytest.approx(5, rel=0.15)


def test_the_parts_of_a_picture_get_one_exposure(ff):
    scene = {"nodes": {"wall": wall()}, "lights": {"l": {"type": "point", "position": [1, 0, -1]}}}
    crops = [(200, [0, 0, 1, 1]), (100, [0, 0, 0.5, 1]), (100, [0.5, 0, 1, 1])]
    cameras = [lens(width, 100, fov_y=60, crop=crop) for width, crop in crops]
    found = [
        ff.draw(scene, camera, "color", exposure="auto").header["exposure"] for camera in cameras
    ]
    assert found == pytest.approx([found[0]] * 3, rel=1e-4)


def rim(alpha):
    return max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max())


@pytest.mark.parametrize(
    "fields",
    [{}, {"orbit": {"fit": "tight"}}, {"type": "orthographic"}, {"distortion": [-0.1, 0, 0, 0]}],
)
def test_a_ground_shadow_ends_inside_an_automatic_frame(ff, fields):
    scene = CRATE | {"lights": {"low": sun([1, -0.3, 0], shadows=True)}}
    camera = {"width": 64, "height": 48} | fields
    faded, whole = (
        ff.draw(scene, camera, "color", "id", ground_shadow=settings)
        for settings in (True, {"fade": False})
    )
    assert rim(faded["color"][..., 3]) <= 1 and rim(whole["color"][..., 3]) > 100
    assert (faded["color"][..., 3][faded["id"] == 0] > 150).sum() > 20


def test_a_ground_shadow_fades_for_a_placed_camera_only_if_asked(ff):
    camera = {"width": 64, "height": 48, "orbit": {"distance": 2.4}}
    assert rim(ff.draw(CRATE, camera, "color", ground_shadow=True)["color"][..., 3]) > 10
    assert rim(ff.draw(CRATE, camera, "color", ground_shadow={"fade": True})["color"][..., 3]) <= 1


def test_a_ground_shadow_is_as_dark_on_white_as_laid_over_it(ff):
    camera = {"width": 64, "height": 48}
    clear, white = (
        ff.draw(CRATE, camera, "color", ground_shadow=True, background=background)["color"]
        for background in ("transparent", "#ffffff")
    )
    assert_allclose(on_white(clear), white[..., :3], atol=1.5)


def test_clear_glass_has_a_quarter_of_the_ground_shadow(ff):
    def shadow(material):
        scene = {"nodes": {"crate": {"shape": "box", "material": material}}}
        frame = ff.draw(scene, {"width": 64, "height": 48}, "color", "id", ground_shadow=True)
        return frame["color"][..., 3][frame["id"] == 0]

    assert_allclose(shadow(CLEAR), shadow({}) / 4, atol=1)


@pytest.mark.parametrize("tint", [[1, 1, 1], [0.3, 0.3, 0.3], [0.2, 0.9, 0.5]])
@pytest.mark.parametrize("panes", [1, 2])
def test_glass_before_nothing_filters_the_page(ff, tint, panes):
    nodes = {f"pane{at}": panel(1 + at, material=CLEAR | {"color": tint}) for at in range(panes)}
    color = centre(ff.draw({"nodes": nodes}, lens(), "color")["color"])
    passed = np.array(tint) ** panes
    assert color[3] == pytest.approx(255 - srgb(passed.min()), abs=1 if panes == 1 else 8)
    assert_allclose(on_white(color), srgb(passed), atol=1.5 if panes == 1 else 30)


def test_glass_is_opaque_where_it_shows_something_or_shines(ff):
    glass = panel(2, material={"transmission": 1, "roughness": 0.2})
    scene = sunlit(3, glass=glass, sign=panel(3, 2, x=2, material=flat([1, 0, 0])))
    row = ff.draw(scene, lens(), "color")["color"][15]
    assert row[0, 3] < 10 and row[20].tolist() == [255] * 4
    assert_allclose(row[34, [0, 3]], [srgb(0.96), 255], atol=2)
