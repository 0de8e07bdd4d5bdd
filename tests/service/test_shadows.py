"""Shadows of lights and of the sky, and the reuse of their maps."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from lighting_kit import best, bulb, grey_sky, shine, sky_directions, sun, wall, wall_points
from numpy.testing import assert_allclose
from props import LAMBERT, centre, encode_image, lens, panel

pytestmark = ON_BOTH_BACKENDS

# The card is out of sight to the right, and each of these lights throws its shadow into view.
CARD = panel(1, 0.6, x=1.5, material=LAMBERT)
SUN = sun([-1.5, 0, -1])
LAMP = bulb([3, 0, 0])
SPOT = LAMP | {"type": "spot", "direction": [-1.5, 0, -1], "inner_angle": 40, "outer_angle": 50}
SHADOWS = {"shadows": True}


def lit_share(ff, nodes, light, **scene):
    bare = shine(ff, nodes, light | {"shadows": False}, **scene)[..., 0]
    shaded = shine(ff, nodes, SHADOWS | light, **scene)[..., 0]
    return (shaded + 1e-6) / (bare + 1e-6)


@pytest.mark.parametrize(
    "light, half_side",
    [
        (SUN, 0.3),
        (SUN | {"shadows": {"resolution": 256, "box": [[-3, -3, -2], [3, 3, -1]]}}, 0.3),
        (LAMP, 0.6),
        (SPOT, 0.6),
    ],
)
def test_a_shadow_is_the_casters_projection(ff, light, half_side):
    share = lit_share(ff, {"wall": wall(), "card": CARD}, light)
    outside = np.abs(wall_points()[..., :2]).max(axis=2) - half_side
    assert_allclose(share[outside < -0.05], 0, atol=0.01)
    assert_allclose(share[outside > 0.05], 1, atol=0.01)


def test_a_lamp_among_casters_shadows_all_round(ff):
    nodes = {"wall": wall()}
    for at, (x, y) in enumerate([(0.2, 0), (-0.2, 0), (0, 0.2), (0, -0.2)]):
        nodes[f"tile{at}"] = panel(1.6, 0.06, x=x, y=y)
    share = lit_share(ff, nodes, bulb([0, 0, -1.5]))
    assert_allclose(share[[15, 15, 5, 25], [10, 30, 20, 20]], 0, atol=0.01)
    assert_allclose(share[[5, 5, 25, 25, 15], [10, 30, 10, 30, 20]], 1, atol=0.01)


@pytest.mark.parametrize("light", [sun([-1, 0.3, -0.08]), bulb([4, 1, -1.7])])
def test_grazing_light_leaves_no_acne(ff, light):
    nodes = {"wall": panel(2, 9, material=LAMBERT), "elsewhere": panel(1, y=5, side=1)}
    assert_allclose(lit_share(ff, nodes, light), 1, atol=0.02)


def test_a_shadow_starts_at_the_foot(ff):
    post = {"shape": "box", "position": [0.5, 0, -1.5], "material": LAMBERT}
    camera = lens(type="orthographic", view_height=0.155)  # 5 mm a pixel
    light = shine(ff, {"wall": wall(), "post": post}, sun([-1, 0, -1], **SHADOWS), camera=camera)
    assert light[15, :20].max() < 0.02 and light[15, 21:].min() > 0.69


@pytest.mark.parametrize("shape", ["box", "cylinder"])
def test_a_vast_floor_leaves_a_small_shadow_sharp(ff, shape):
    floor = {"shape": shape, "position": [0, 0, -2.5], "angles": [90, 0, 0], "material": LAMBERT}
    nodes = {"floor": floor | {"scale": [2000, 1, 2000]}, "card": CARD}
    share = lit_share(ff, nodes, LAMP | {"position": [300, 0, 198], "intensity": 4e5})
    assert_allclose(share[15, [16, 18, 22, 24]], [1, 0, 0, 1], atol=0.01)


def test_a_coarse_round_mesh_has_a_smooth_terminator(ff):
    turns = np.radians(np.arange(10, 370, 45)).repeat(2)
    normals = np.column_stack([np.sin(turns), 0 * turns, np.cos(turns)])
    positions = normals + np.tile([[0, 1, 0], [0, -1, 0]], (8, 1))
    indices = (np.arange(0, 16, 2)[:, None] + [0, 1, 2, 2, 1, 3]) % 16
    mesh = {"positions": positions, "normals": normals, "indices": indices}
    prism = {"mesh": {k: v.ravel().tolist() for k, v in mesh.items()}, "material": LAMBERT}
    nodes, camera = {"prism": prism}, lens(eye=[0, 0, 3], fov_y=30)
    shaded = shine(ff, nodes, sun([-1, 0, -0.05], **SHADOWS), camera=camera)
    assert_allclose(shaded, shine(ff, nodes, sun([-1, 0, -0.05]), camera=camera), atol=0.02)


@pytest.mark.parametrize(
    "fields, share",
    [
        ({"cast_shadows": False}, 1),
        ({"visible": False}, 1),
        ({"angles": [0, 180, 0]}, 0),
        ({"material": {"color": [1, 1, 1, 0.3]}}, 1),
        ({"material": {"color": [1, 1, 1, 0.7]}}, 0),
        ({"material": {"transmission": 1}}, 1),
        ({"material": {"transmission": 1, "color": [0.1, 0.1, 0.1]}}, 0),
    ],
)
def test_what_casts(ff, fields, share):
    nodes = {"wall": wall(), "card": CARD | fields}
    assert centre(lit_share(ff, nodes, SUN)) == pytest.approx(share, abs=0.01)


def test_light_passes_through_a_cut_out(ff):
    texels = np.full((16, 16, 4), 255)
    texels[:, :8, 3] = 0
    leaf = {"texture": ff.upload("leaf.png", encode_image(texels))["id"], "alpha_mode": "mask"}
    share = lit_share(ff, {"wall": wall(), "card": CARD | {"material": leaf}}, SUN)
    assert_allclose(share[15, [18, 22]], [1, 0], atol=0.01)


def test_a_shadow_takes_only_its_own_light(ff):
    lights = SUN | SHADOWS | {"color": [1, 0, 0]}, sun([0, 0, -1], color=[0, 1, 0], **SHADOWS)
    light = shine(ff, {"wall": wall(), "card": CARD}, *lights, ambient=[0, 0, 0.5])
    assert_allclose(centre(light), [0, 1, 0.5], atol=0.01)


# Black, so that nothing bounces; a unit square, half a metre before the wall's centre.
AWNING = panel(1.5, 1, material={"color": [0, 0, 0], "specular": 0})
AWNING_HIDES = 4 / np.pi * 0.5**0.5 * np.arctan(0.5**0.5)  # its form factor
UNDER_AWNING = lens(9, 9, eye=[0, 0, -1.6], target=[0, 0, -2], fov_y=10)
DARK = LAMBERT | {"color": [0.02, 0.02, 0.02]}


@pytest.mark.parametrize("wall_alpha, awning_alpha", [(1, 1), (0.5, 1), (1, 0.5)])
def test_best_hides_the_sky_by_the_form_factor(ff, wall_alpha, awning_alpha):
    nodes = {
        "wall": panel(2, 4, material=DARK | {"color": [0.02, 0.02, 0.02, wall_alpha]}),
        "awning": AWNING | {"material": {"color": [0, 0, 0, awning_alpha]}},
    }
    light = best(ff, {"nodes": nodes, "environment": grey_sky(ff, 1)}, UNDER_AWNING)
    assert light.mean() / (0.02 * wall_alpha) == pytest.approx(
        1 - awning_alpha * AWNING_HIDES, abs=0.05
    )


def test_best_shows_the_shadow_of_a_sun_in_the_panorama(ff):
    towards = -np.array(SUN["direction"]) / np.hypot(1.5, 1)
    sky = grey_sky(ff, np.where(sky_directions() @ towards > 0.999, 1000, 0.001))
    scene = {"nodes": {"wall": wall(**DARK), "card": CARD | {"material": DARK}}, "environment": sky}
    light = best(ff, scene, lens(fov_x=60))[15, :, 0]
    assert light[20] < 0.05 * light[1]
    assert light[39] == pytest.approx(light[1], rel=0.02)


def test_best_passes_each_colour_to_the_other(ff):
    floor = panel(2, 40, material=LAMBERT | {"color": [0.9, 0.1, 0.1]})
    box = {"shape": "box", "position": [1, 0, -1.5]}
    box["material"] = LAMBERT | {"color": [0.1, 0.1, 0.9]}
    scene = {"nodes": {"floor": floor, "box": box}, "environment": grey_sky(ff, 1)}
    light = best(ff, scene, lens())
    on_floor, on_box = light[15, 23] / [0.9, 0.1, 0.1], light[15, 27] / [0.1, 0.1, 0.9]
    assert on_floor[2] > on_floor[0] + 0.05 and on_floor[0] < 0.8
    assert on_box[0] > on_box[2] + 0.2 and on_box[2] == pytest.approx(0.55, abs=0.07)


def test_best_hides_half_of_the_sky_from_a_side_above_a_floor(ff):
    box = {"shape": "box", "position": [1, 0, -1.5], "material": DARK}
    nodes = {"floor": panel(2, 400, material=LAMBERT | {"color": [0, 0, 0]}), "box": box}
    light = best(ff, {"nodes": nodes, "environment": grey_sky(ff, 1)}, lens())
    assert_allclose(light[15, 26:30] / 0.02, 0.5, atol=0.03)


def test_best_keeps_a_white_corner_white_in_an_even_sky(ff):
    nodes = {"wall": panel(2, 6, material=LAMBERT)}
    nodes["ball"] = {"shape": "sphere", "position": [0, 0, -1.5], "material": {"metallic": 1}}
    light = best(ff, {"nodes": nodes, "environment": grey_sky(ff, 1)}, lens())
    assert np.abs(light - 1).mean() < 0.01 and np.abs(light - 1).max() < 0.1


@pytest.fixture(scope="module")
def solo(tmp_path_factory, backend):
    """With one worker, so that a request meets the maps of the one before."""
    with BackendDaemon(tmp_path_factory.mktemp("solo"), backend, "--workers=1") as daemon:
        yield daemon


def stored_request(ff, name, light, **fields):
    ball = {"shape": "sphere", "position": [0.5, 0, -1.6], "scale": 0.5}
    scene = {"nodes": {"wall": panel(2, 6), "ball": ball}, "lights": {"key": light}}
    ff.request("PUT", f"/v1/scenes/{name}", scene | {"environment": grey_sky(ff, 0.3)}).ok()
    return {"scene": name, "camera": lens(), "outputs": {"hdr": "raw"}} | fields


@pytest.mark.parametrize(
    "light, fields", [(SUN | SHADOWS, {}), (LAMP | SHADOWS, {}), (SUN, {"quality": "best"})]
)
def test_maps_are_drawn_again_only_when_they_would_differ(solo, light, fields):
    request = stored_request(solo, "reused", light, effects={"antialias": "none"}, **fields)

    def triangles(**more):
        return solo.frames(request | more)[0].header["stats"]["triangles"]

    move = {"nodes": {"ball": {"position": [0.5, 0.001, -1.6]}}}
    triangles(patch=move)
    first, second = triangles(), triangles()
    assert first > 1.5 * second
    assert triangles(patch={"lights": {"key": {"intensity": 1}}}) == second
    assert triangles(patch=move) > 1.5 * second


@pytest.mark.parametrize("light", [SUN, SPOT], ids=["sun", "spot"])
def test_still_casters_are_not_drawn_again_when_something_small_moves(solo, light):
    balls = [{"position": [x / 4, y / 4, -1.8], "scale": 0.1} for x in range(5) for y in range(5)]
    nodes = {"wall": panel(2, 6), "balls": {"shape": "sphere", "instances": balls}}
    nodes["die"] = {"shape": "box", "scale": 0.1}
    moves = [{"die": {"position": [0.3, -0.5 - step / 50, -1.8]}} for step in range(4)]

    def last(shadows):
        scene = {"nodes": nodes, "lights": {"key": light | {"shadows": shadows}}}
        request = {"scene": scene, "camera": lens(), "effects": {"antialias": "none"}}
        frames = solo.frames(request | {"views": [{"patch": {"nodes": move}} for move in moves]})
        return frames[-1].header["stats"]["triangles"]

    assert last(False) < last(True) < 1.1 * last(False)


def test_kept_maps_never_change_a_requests_bytes(solo):
    effects = {"ground_shadow": True, "antialias": "none"}
    base = stored_request(solo, "history", SUN | SHADOWS, effects=effects)
    veil = {"nodes": {"ball": {"material": {"color": [1, 1, 1, 0.4]}}}}
    changes = [
        {},
        {"camera": lens(eye=[0.5, 0, -1.2], target=[0, 0, -2])},
        {"patch": {"lights": {"key": {"direction": [1, 1, -1]}}}},
        {"patch": {"lights": {"a": LAMP | SHADOWS}}},
        {"patch": {"lights": {"key": {"shadows": {"resolution": 64}}}}},
        {"patch": {"nodes": {"ball": {"cast_shadows": False}}}},
        {"patch": veil},
        {"patch": veil, "effects": effects | {"solid_alpha": 0.2}},
        {"quality": "best"},
        {"quality": "best", "patch": {"environment": {"rotation": 30}}},
    ]
    pictures = [solo.frames(base | change)[0]["hdr"].tobytes() for change in changes]
    assert len(set(pictures)) == len(changes)
    for at in np.random.default_rng(0).permutation(len(changes)):
        assert solo.frames(base | changes[at])[0]["hdr"].tobytes() == pictures[at], changes[at]
