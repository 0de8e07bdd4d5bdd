"""Blended and transmissive surfaces."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from lighting_kit import shine, srgb
from numpy.testing import assert_allclose
from props import HEADLIGHT, LAMBERT, centre, flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

RED, GREEN, BLUE, WHITE = [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]
CLEAR = {"transmission": 1, "roughness": 0, "specular": 0}


@pytest.mark.parametrize("count", [3, 20])
def test_a_stack_blends_by_depth_whatever_its_names(ff, count):
    rng = np.random.default_rng(count)
    colors = rng.uniform(0.1, 0.6, (count, 4))
    nodes, expected = {}, np.zeros(3)
    for name, at in zip(rng.permutation(count), range(count), strict=True):
        nodes[f"pane{name}"] = panel(22 - at, material=flat(colors[at].tolist()))
        expected += (colors[at, :3] - expected) * colors[at, 3]
    assert_allclose(centre(shine(ff, nodes)), expected, atol=5e-3)


@pytest.mark.parametrize("camera", [{}, {"type": "orthographic", "view_height": 1}])
def test_any_number_of_layers_of_one_mesh_blend_in_order(ff, camera):
    rng = np.random.default_rng(1)
    colors = np.c_[rng.random((40, 3)), np.full(40, 0.05)]
    colors[:20, :3] = np.linspace(RED, BLUE, 20)
    colors[:20, 3] = 0.5
    expected = np.zeros(3)
    for color in colors:
        expected += (color[:3] - expected) * color[3]
    order = rng.permutation(40)
    corners = [[[-9, -9, z], [9, -9, z], [0, 9, z]] for z in order / 4 - 12]
    mesh = {"positions": np.ravel(corners).tolist()}
    mesh["colors"] = colors[order].repeat(3, axis=0).ravel().tolist()
    stack = {"mesh": mesh, "material": flat([1, 1, 1, 0.9999])}
    frame = ff.draw({"nodes": {"stack": stack}}, lens(**camera), "hdr")
    assert_allclose(centre(frame["hdr"]), expected, atol=0.01)


def test_crossing_panes_are_right_on_both_sides(ff):
    nodes = {
        "red": panel(3, 3, angles=[0, 30, 0], material=flat([*RED, 0.5])),
        "green": panel(3, 3, angles=[0, -30, 0], material=flat([*GREEN, 0.5])),
    }
    assert_allclose(shine(ff, nodes)[15, [16, 24]], [[0.5, 0.25, 0], [0.25, 0.5, 0]], atol=2e-3)


def test_a_solid_hides_panes_behind_it(ff):
    nodes = {"solid": panel(2, material=flat(BLUE)), "pane": panel(3, material=flat([*RED, 0.5]))}
    assert_allclose(centre(shine(ff, nodes)), BLUE)


def test_both_walls_of_a_double_sided_body_count(ff):
    box = {"shape": "box", "position": [0, 0, -3], "material": flat([*RED, 0.5], double_sided=True)}
    assert_allclose(centre(shine(ff, {"box": box})), [0.75, 0, 0], atol=2e-3)


def test_alpha_is_straight_over_a_transparent_background(ff):
    nodes = {"pane": panel(2, material=LAMBERT | {"color": [0.5, 0.25, 0, 0.4]})}
    frame = ff.draw({"nodes": nodes, "lights": {"key": HEADLIGHT}}, lens(), "color")
    assert_allclose(centre(frame["color"]), [*srgb([0.5, 0.25, 0]), 102], atol=1)


def test_unlit_colour_escapes_exposure_behind_a_lit_pane(ff):
    nodes = {"pane": panel(2, material=LAMBERT | {"color": [*RED, 0.5]})}
    nodes["sign"] = panel(3, material=flat(GREEN))
    scene = {"nodes": nodes, "lights": {"key": HEADLIGHT}}
    frame = ff.draw(scene, lens(), "color", exposure=0.5)
    assert_allclose(centre(frame["color"]), [*srgb([0.25, 0.5, 0]), 255], atol=1)


@pytest.mark.parametrize(
    "material, expected",
    [
        ({"color": [1, 0.5, 0]}, [1, 0.5, 0]),
        ({"specular": 1}, [0.96] * 3),
        ({"transmission": 0.25}, [0.25] * 3),
        ({"metallic": 1}, [0] * 3),
        (
            {"thickness": 1, "attenuation_color": [1, 0.5, 0.2], "attenuation_distance": 0.5},
            [1, 0.25, 0.04],
        ),
    ],
)
def test_what_glass_lets_through(ff, material, expected):
    nodes = {
        "glass": panel(2, 1, material=CLEAR | material),
        "back": panel(4, material=flat(WHITE)),
    }
    assert_allclose(centre(shine(ff, nodes)), expected, atol=0.01)


def test_glass_is_seen_through_glass(ff):
    tinted = CLEAR | {"color": [1, 0.5, 0.5]}
    nodes = {f"glass{depth}": panel(depth, material=tinted) for depth in (1, 2)}
    light = shine(ff, nodes | {"back": panel(4, material=flat(WHITE))})
    assert_allclose(centre(light), [1, 0.25, 0.25], atol=0.01)


def across_an_edge(ff, glass):
    """The middle row, where the right half of the view is white behind the glass."""
    nodes = {"glass": glass, "half": panel(4, 40, x=20, material=flat(WHITE))}
    return shine(ff, nodes, camera=lens(200, 100, type="orthographic", view_height=1))[50, :, 0]


def test_a_thick_slab_shifts_the_view_by_snells_law(ff):
    slab = panel(2, 1, angles=[0, 45, 0], material=CLEAR | {"thickness": 0.5})
    row = across_an_edge(ff, slab)
    bend = np.radians(45) - np.arcsin(np.sin(np.radians(45)) / 1.5)
    assert (row.sum() - 100) / 100 == pytest.approx(-0.5 * np.sin(bend), abs=0.011)


def test_glass_bends_what_is_blended_as_it_does_what_is_solid(ff):
    def behind_a_ball(alpha):
        ball = {"shape": "sphere", "position": [0, 0, -2], "scale": 2}
        strip = panel(5, material=flat([*RED, alpha])) | {"scale": [1.5, 9, 1]}
        return shine(ff, {"ball": ball | {"material": CLEAR | {"thickness": 1}}, "strip": strip})

    solid = behind_a_ball(1)
    assert (solid[15, :, 0] > 0.5).sum() > (solid[0, :, 0] > 0.5).sum() + 4
    assert_allclose(behind_a_ball(0.99), solid, atol=0.03)


def test_rough_glass_blurs_without_losing_light(ff):
    smooth = across_an_edge(ff, panel(2, material=CLEAR))
    rough = across_an_edge(ff, panel(2, material=CLEAR | {"roughness": 0.7}))
    assert smooth[[98, 101]].tolist() == [0, 1]
    assert 0.2 < rough[98] < rough[101] < 0.8
    assert rough.mean() == pytest.approx(0.5, abs=0.03)
