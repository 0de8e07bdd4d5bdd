"""Tone maps, anti-aliasing and the effects that finish a picture."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import best, grey_sky, neutral, sky_directions, srgb, sun, wall
from numpy.testing import assert_allclose, assert_array_equal
from props import LAMBERT, centre, encode_image, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

WHITE = flat("#ffffff")


def glowing(light):
    return {"color": [0, 0, 0], "specular": 0, "emissive": list(light)}


def dark(**nodes):
    return {"nodes": nodes, "lights": {}}


def aces_grey(light):
    light = light / 0.6
    return (light * (light + 0.0245786) - 9.0537e-5) / (
        light * (0.983729 * light + 0.432951) + 0.238081
    )


@pytest.mark.parametrize(
    "tone_map, formula, colors",
    [
        ("none", lambda light: light, [[0.1, 0.3, 4]]),
        ("exponential", lambda light: 1 - np.exp(-light), [[0.02, 0.3, 1]]),
        ("neutral", neutral, [[0.01, 0.1, 0.3], [0.1, 0.6, 3]]),
        ("aces", aces_grey, [[0.05] * 3, [1] * 3]),
    ],
)
def test_tone_maps_follow_exposure(ff, tone_map, formula, colors):
    for color in colors:
        scene = dark(wall=wall(**glowing(color)))
        alone = ff.draw(scene, lens(), "color", tone_map=tone_map, exposure=2)
        both = ff.draw(scene, lens(), "color", "hdr", tone_map=tone_map, exposure=2)
        for frame in alone, both:
            assert_allclose(centre(frame["color"])[:3], srgb(formula(2 * np.array(color))), atol=1)
        assert_allclose(centre(both["hdr"]), color, rtol=2e-3)


@pytest.mark.parametrize("antialias, error", [("fast", 0.12), ("high", 0.08), ("best", 0.03)])
def test_an_edges_alpha_is_its_coverage(ff, antialias, error):
    slope = np.radians(12)
    edge = panel(2, 20, x=10 * np.sin(slope), y=-10 * np.cos(slope), material=WHITE)
    frame = ff.draw(dark(edge=edge | {"angles": [0, 0, 12]}), lens(), "color", antialias=antialias)
    row, column = (np.mgrid[: 31 * 16, : 41 * 16] + 0.5) / 16
    below = 15.5 - row < (column - 20.5) * np.tan(slope)
    coverage = below.reshape(31, 16, 41, 16).mean(axis=(1, 3))
    crossed = (coverage > 0) & (coverage < 1)
    assert np.abs(frame["color"][..., 3] / 255 - coverage)[crossed].mean() < error


@pytest.mark.parametrize("antialias", ["high", "best"])
def test_a_blinding_edge_is_still_smooth(ff, antialias):
    scene = dark(half=panel(2, 20, x=10, material=glowing([100] * 3)), back=panel(3))
    frame = ff.draw(scene, lens(), "color", "hdr", antialias=antialias)
    assert_allclose(centre(frame["color"])[:3], srgb(0.5), atol=1)
    assert_allclose(centre(frame["hdr"]), 50, rtol=0.01)
    assert_array_equal(
        ff.draw(scene, lens(), "color", antialias=antialias)["color"], frame["color"]
    )


def test_a_background_image_fills_the_picture_untouched(ff):
    pixels = np.random.default_rng(1).integers(0, 256, (31, 41, 3))
    image = {"image": ff.upload("backdrop.png", encode_image(pixels))["id"]}
    frame = ff.draw(dark(), lens(), "color", background=image, exposure=4, tone_map="aces")
    assert_allclose(frame["color"][..., :3], pixels, atol=1)


def test_bloom_is_a_gaussian_of_what_passes_the_threshold(ff):
    scene = dark(spark=panel(2, 0.1, material=glowing([10] * 3)))
    taps = [0.016216, 0.054054, 0.1216216, 0.1945946, 0.227027]
    taps += taps[-2::-1]
    expected = np.zeros((31, 41))
    expected[11:20, 16:25] = 10 * 0.5 * np.outer(taps, taps)
    expected[15, 20] += 10
    glow = ff.draw(scene, lens(), "hdr", bloom={"amount": 2, "intensity": 0.5})["hdr"]
    assert_allclose(glow[..., 0], expected, rtol=0.01, atol=1e-4)
    assert np.count_nonzero(ff.draw(scene, lens(), "hdr", bloom={"threshold": 11})["hdr"]) == 3


def test_a_glow_over_nothing_has_alpha(ff):
    scene = dark(spark=panel(2, 0.5, material=glowing([10, 0, 0])))
    color = ff.draw(scene, lens(), "color", bloom={"amount": 2})["color"]
    assert color[15, 26, 0] == 255 and 0 < color[15, 26, 3] < 255 and color[15, 30, 3] == 0


STEP = dark(back=panel(3, material=WHITE), card=panel(2, 1.1, material=WHITE))  # columns 15 to 25
RIDGE = dark(box={"shape": "box", "position": [0.01, 0, -1.5], "angles": [0, 45, 0]})


@pytest.mark.parametrize(
    "scene, outline, columns",
    [
        (STEP, {}, [14, 15, 25, 26]),
        (STEP, {"width": 2}, [13, 14, 15, 16, 24, 25, 26, 27]),
        (STEP, {"depth_threshold": 1.1}, []),
        (STEP, {"depth_threshold": 0, "depth_sensitivity": 0.4}, [15, 25]),
        (RIDGE, {}, [11, 20, 21, 29]),
        (RIDGE, {"normal_threshold": 1.1}, [11, 29]),
    ],
)
def test_where_ink_goes(ff, scene, outline, columns):
    ink = ff.draw(scene, lens(), "outline", outline=outline | {"softness": 0})["outline"][15]
    assert np.flatnonzero(ink).tolist() == columns
    assert set(ink) <= {0, 255}


def test_soft_ink_mixes_its_colour_in(ff):
    outline = {"depth_threshold": 4 / 3, "softness": 0.5, "color": [1, 0, 0]}
    frame = ff.draw(STEP, lens(), "color", "outline", outline=outline)
    assert frame["outline"][15, 15] == pytest.approx(127.5, abs=1)
    assert_allclose(frame["color"][15, 15], [255, srgb(0.5), srgb(0.5), 255], atol=1)


def test_ambient_occlusion_darkens_far_light_in_creases_alone(ff):
    grey = LAMBERT | {"color": [0.2, 0.2, 0.2]}
    side = {"shape": "quad", "position": [0.5, 0, -2], "angles": [0, -90, 0], "scale": 20}
    scene = {"nodes": {"wall": wall(**grey), "side": side | {"material": grey}}}
    scene |= {"ambient": [1, 0, 0], "lights": {"key": sun([0, 0, -1], color=[0, 1, 0])}}

    def row(**settings):
        effects = {"ambient_occlusion": {"radius": 0.5} | settings}
        return ff.draw(scene, lens(), "hdr", **effects)["hdr"][15, :25] / 0.2

    light = row()
    assert_allclose(light[:12, 0], 1, atol=0.01)
    assert 0.3 < light[24, 0] < 0.9
    assert_allclose(light[:, 1], 1, atol=0.01)
    assert row(intensity=2)[24, 0] < light[24, 0] - 0.05


@pytest.mark.parametrize("camera", [{"fov_y": 40}, {"type": "orthographic", "view_height": 3}])
@pytest.mark.parametrize("gap", [0.6, 2])
def test_ambient_occlusion_leaves_no_halo_behind_a_floating_box(ff, camera, gap):
    """No point of the box is within the radius of the wall."""
    box = {"shape": "box", "position": [0, 0, gap + 0.25 - 5], "scale": 0.5, "material": LAMBERT}
    scene = dark(wall=panel(5, material=LAMBERT), box=box) | {"ambient": [0.5] * 3}
    frame = ff.draw(scene, lens(160, 120, **camera), "hdr", "id", ambient_occlusion={"radius": 0.5})
    assert len(np.unique(frame["id"])) == 2
    assert_allclose(frame["hdr"], 0.5, atol=0.005)


def test_a_wireframe_shows_edges_and_leaves_depth_solid(ff):
    scene = dark(card=panel(2, 2, material=flat("#00ff00")))
    own = ff.draw(scene, lens(), "color", "depth", wireframe=True)
    assert np.flatnonzero(own["color"][12, :, 3]).tolist() in ([10, 17, 30], [10, 23, 30])
    assert own["color"][12, 10].tolist() == [0, 255, 0, 255]
    assert_allclose(own["depth"][12, 11:30], 2)
    thick = ff.draw(scene, lens(), "color", wireframe={"color": "#ff0000", "width": 3})["color"]
    assert thick[12, 8:13].tolist() == [[0] * 4, *[[255, 0, 0, 255]] * 3, [0] * 4]


def test_visualize_marks_a_node_where_it_shows(ff):
    marks = {"wireframe": "#ff0000", "fill": [0, 0, 1, 0.5]}
    scene = dark(card=panel(2, 2, material=flat("#00ff00"), visualize=marks))
    scene["nodes"]["cover"] = panel(1, 0.3, x=0.5, material=WHITE)
    color = ff.draw(scene, lens(), "color")["color"][15, :, :3]
    assert_allclose(color[[10, 14, 30]], [[255, 0, 0], srgb([0, 0.5, 0.5]), [255] * 3], atol=1)


def test_visualized_normals_have_their_length(ff):
    edge_on = panel(2, 1, angles=[0, 90, 0], visualize={"normals": 0.5})
    camera = lens(type="orthographic", view_height=3.1)
    alpha = ff.draw(dark(card=edge_on | {"position": [0.05, 0, -2]}), camera, "color")["color"]
    assert np.flatnonzero(alpha[..., 3].any(axis=0)).tolist() == [21, 22, 23, 24, 25]


def above_a_post(up):
    """A unit box on the ground, seen from above at 10 cm a pixel."""
    axis, north = ([0, 1, 0], [0, 0, -1]) if up == "y" else ([0, 0, 1], [0, 1, 0])
    camera = lens(81, 41, type="orthographic", view_height=4.1, up=north, target=[0, 0, 0])
    scene = {"nodes": {"post": {"shape": "box"}}, "up": up}
    return scene, camera | {"eye": [5 * part for part in axis]}, np.array([1, 0, 0]) - axis


@pytest.mark.parametrize("up", ["y", "z"])
def test_the_ground_shadow_is_alpha_and_in_no_data(ff, up):
    scene, camera, slant = above_a_post(up)
    scene["lights"] = {"key": sun(slant.tolist(), shadows=True)}
    frame = ff.draw(scene, camera, "color", "depth", ground_shadow={"opacity": 0.6})
    row = frame["color"][20]
    assert_allclose(row[46:55], [[0, 0, 0, 153]] * 9, atol=1)
    assert row[0, 3] == 0 and (np.diff(row[20:35, 3].astype(int)) >= 0).all()
    assert 0.2 * 153 < row[34, 3] < 0.55 * 153  # beside a wall, up to half the sky is hidden
    assert not frame["depth"][20, 46:].any()
    on_white = ff.draw(scene, camera, "color", ground_shadow={"opacity": 0.6}, background="#ffffff")
    assert_allclose(on_white["color"][20, [0, 50], 0], [255, 255 - 153], atol=1)


@pytest.mark.parametrize("name", ["a", "z"])
def test_the_ground_is_lit_by_the_default_setup(ff, name):
    scene, camera, slant = above_a_post("y")
    scene["lights"] = {"key": sun(slant.tolist(), shadows=True)}
    alone = ff.draw(scene, camera, "color", ground_shadow=True)["color"]
    scene["lights"][name] = sun([0, -1, 0], setup="other")
    assert_allclose(ff.draw(scene, camera, "color", ground_shadow=True)["color"], alone, atol=1)


def test_under_best_the_ground_takes_the_environments_own_shadow(ff):
    scene, camera, slant = above_a_post("y")
    levels = np.where(sky_directions() @ -slant > 0.999 * 2**0.5, 1000, 0.001)
    scene["environment"] = grey_sky(ff, levels)
    alpha = best(ff, scene, camera, "color", ground_shadow={"opacity": 1})[20, :, 3]
    assert alpha[47:53].min() > 245 and alpha[:33].max() < 5 and alpha[60:].max() < 5
