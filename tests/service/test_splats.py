"""Gaussian splats in pictures, on both back ends."""

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from model_kit import linear
from numpy.testing import assert_allclose
from props import HEADLIGHT, LAMBERT, centre, extent, flat, lens, panel
from splat_kit import Picture, as_ply, as_spz, axes_of, disc, one, scattered

pytestmark = ON_BOTH_BACKENDS
BLACK = {"background": "#000000"}
RED, GREEN, BLUE = np.eye(3)


def node(ff, cloud, **fields):
    return {"asset": ff.upload("cloud.ply", as_ply(cloud))["id"]} | fields


def draw(ff, nodes, *outputs, camera=None, **effects):
    return ff.draw(
        {"nodes": nodes, "lights": {"sun": HEADLIGHT | {"shadows": True}}},
        camera or lens(),
        *outputs,
        **effects,
    )


def assert_shows(frame, expected, within=1.5):
    assert_allclose(frame["color"][..., :3], expected, atol=within)


@pytest.mark.parametrize("degree", range(4))
def test_colours_are_the_references_and_no_effect_changes_them(ff, degree):
    cloud = scattered(150, degree)
    effects = {"tone_map": "aces", "exposure": 4, "antialias": "fast", "background": "#4080c0"}
    frame = draw(ff, {"s": node(ff, cloud)}, "color", **effects)
    expected = Picture(cloud)
    error = np.abs(frame["color"][..., :3] - expected.over(np.array([64, 128, 192]) / 255))
    assert error[expected.clear < 0.99].max() < 1.5


def test_many_splats_are_sorted_and_culled(ff):
    cloud = scattered(3000, sizes=(0.01, 0.08))
    cloud.centres[:, :2] *= 2
    frame = draw(ff, {"s": node(ff, cloud)}, "color", "primitive", camera=lens(70, 37), **BLACK)
    expected = Picture(cloud, 70, 37)
    assert_shows(frame, expected.over(0))
    assert (frame["primitive"].view("i4") == expected.found).mean() > 0.998


def test_a_transparent_background_gets_their_alpha(ff):
    cloud = scattered(40)
    color = draw(ff, {"s": node(ff, cloud)}, "color")["color"]
    expected = Picture(cloud)
    assert_allclose(color[..., 3], 255 * (1 - expected.clear), atol=1)
    assert_allclose(color[..., :3] * (color[..., 3:] / 255), expected.over(0), atol=1.5)


@pytest.mark.parametrize("parallel", [False, True])
def test_a_nodes_transform_carries_shapes_and_harmonics(ff, parallel):
    cloud = scattered(100, degree=3)
    cloud.centres = (cloud.centres + [0, 0, 3]) / 2
    turn, scale, position = np.array([0.5, 0.1, -0.7, 0.5]), [1.5, -1, 0.8], [0.2, 0, -4]
    placed = node(ff, cloud, rotation=np.roll(turn, -1).tolist(), scale=scale, position=position)
    camera = lens(type="orthographic", view_height=31 / 8) if parallel else lens()
    frame = draw(ff, {"s": placed}, "color", "depth", camera=camera, **BLACK)
    matrix = np.c_[axes_of(turn) * scale, position]
    expected = Picture(cloud, focal=8 if parallel else 20, matrix=matrix, parallel=parallel)
    assert_shows(frame, expected.over(0))
    assert np.isclose(frame["depth"], expected.depth, atol=1e-4).mean() > 0.995


def test_nodes_and_instances_are_sorted_as_one(ff):
    first, second = scattered(40), scattered(40, seed=2)
    moved = first[:]
    moved.centres = first.centres + [0.3, 0, -0.2]
    copies = [{"position": [0, 0, 0], "id": 7}, {"position": [0.3, 0, -0.2], "id": 8}]
    nodes = {"a": node(ff, first, instances=copies), "b": node(ff, second, id=9)}
    frame = draw(ff, nodes, "color", "id", **BLACK)
    expected = Picture(first + moved + second)
    assert_shows(frame, expected.over(0))
    assert (frame["id"] == np.where(expected.found < 0, 0, 7 + expected.found // 40)).mean() > 0.995


def test_data_outputs_show_the_splat_that_makes_a_pixel_solid(ff):
    tilted = one([0, 0, -3], [1, 1, 1e-3], [0.2, 0.4, 0.6], 0.4, [np.cos(0.2), np.sin(0.2), 0, 0])
    nodes = {"s": node(ff, disc(4, BLUE, 0.9) + tilted + disc(2, RED, 0.3), id=5)}
    frame = draw(ff, nodes, "depth", "id", "primitive", "normal", "albedo")
    assert [centre(frame[name]) for name in ("id", "primitive")] == [5, 1]
    assert centre(frame["depth"]) == pytest.approx(3)
    assert_allclose(centre(frame["normal"]), [0, -np.sin(0.4), np.cos(0.4)], atol=1e-3)
    assert_allclose(centre(frame["albedo"]), linear([51, 102, 153]), atol=1e-3)
    for solid_alpha, depth in [(0.2, 2), (0.9, 4), (0.99, 0)]:
        frame = draw(ff, nodes, "depth", solid_alpha=solid_alpha)
        assert centre(frame["depth"]) == pytest.approx(depth)


@pytest.mark.parametrize("antialias", ["none", "high", "best"])
def test_a_mesh_among_splats_hides_those_behind_it(ff, antialias):
    cloud = scattered(120)
    wall = panel(3, side=6.15, x=3.15, material=flat("#00ff00"), id=6)  # from column 21 on
    nodes = {"s": node(ff, cloud, id=5), "wall": wall}
    frame = draw(ff, nodes, "color", "depth", "id", antialias=antialias, **BLACK)
    before, whole = Picture(cloud[cloud.centres[:, 2] > -3]), Picture(cloud)
    assert_shows(frame, np.hstack([whole.over(0)[:, :21], before.over(GREEN)[:, 21:]]))
    assert (frame["id"] == np.where(before.found < 0, 6, 5))[:, 21:].all()
    assert_allclose(
        frame["depth"][:, 21:], np.where(before.found < 0, 3, before.depth)[:, 21:], 1e-5
    )


def test_a_lit_mesh_is_tone_mapped_before_splats_cover_it(ff):
    nodes = {"wall": panel(4, material=LAMBERT | {"color": "#c08040"})}
    effects = {"tone_map": "neutral", "exposure": 3}
    alone = centre(draw(ff, nodes, "color", **effects)["color"])[:3]
    frame = draw(ff, nodes | {"s": node(ff, disc(2, 0.1 * BLUE, 0.4))}, "color", "hdr", **effects)
    assert_allclose(centre(frame["color"])[:3], 0.6 * alone + 0.4 * 25.5 * BLUE, atol=1.5)
    assert frame["hdr"].min() >= 0


@pytest.mark.parametrize("glass", [False, True])
def test_splats_lie_between_translucent_layers(ff, glass):
    pane = flat([0, 1, 0, 0.5], alpha_mode="blend")
    cloud = disc(1, RED, 0.25) + disc(3, BLUE, 0.5) + disc(5, RED)
    nodes = {"s": node(ff, cloud), "a": panel(2, material=pane), "b": panel(4, material=pane)}
    if glass:
        nodes["c"] = panel(4.5, material={"transmission": 1, "roughness": 0, "ior": 1})
    shown = 0.99 * RED
    for color, alpha in [(BLUE, 0.5), (RED, 0.25)]:
        light = (linear(255 * shown) + GREEN) / 2
        shown = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
        shown = alpha * color + (1 - alpha) * shown
    frame = draw(ff, nodes, "color", **BLACK)
    assert_allclose(centre(frame["color"])[:3], 255 * shown, atol=2)


def test_a_meshs_edges_are_still_smoothed_before_splats(ff):
    square = panel(2, side=1.5, material=flat("#ffffff"), rotation=[0, 0, 0.1, 0.995])
    nodes = {"s": node(ff, disc(4, [0, 0, 0])), "square": square}
    for antialias, expected in [("none", False), ("fast", True)]:
        red = draw(ff, nodes, "color", antialias=antialias, **BLACK)["color"][..., 0]
        assert ((red > 20) & (red < 235)).any() == expected


def test_outlines_do_not_show_through_splats(ff):
    nodes = {"square": panel(3, side=1.5)}
    assert draw(ff, nodes, "outline")["outline"].any()
    assert not draw(ff, nodes | {"s": node(ff, disc(2, RED))}, "outline")["outline"].any()


def test_a_panorama_shows_them_all_round(ff):
    cloud = one([0, 0, -2], 0.3, RED) + one([2, 0, 0], 0.3, GREEN) + one([-3, 0, 0], 0.3, BLUE)
    camera = lens(64, 32, type="equirectangular")
    frame = draw(ff, {"s": node(ff, cloud)}, "color", "distance", camera=camera)
    assert_allclose(frame["color"][16, [32, 48, 16], :3], 255 * np.eye(3), atol=1)
    assert_allclose(frame["distance"][16, [32, 48, 16]], [2, 2, 3], rtol=0.01)


def test_a_crop_joins_the_whole_picture(ff):
    nodes = {"s": node(ff, scattered(60, sizes=(0.1, 0.6)))}
    whole = draw(ff, nodes, "color", camera=lens(40, 30, fov_y=60), **BLACK)["color"]
    camera = lens(20, 30, fov_y=60, crop=[0.5, 0, 1, 1])
    assert_shows(draw(ff, nodes, "color", camera=camera, **BLACK), whole[:, 20:, :3])


def test_framing_passes_over_strays_but_they_are_drawn(ff):
    cloud = scattered(400, sizes=(0.1, 0.2)) + one([0, 0, 500], 40) + one([900, 0, 0], 1)
    nodes = {"s": node(ff, cloud)}
    framed = draw(ff, nodes, "id", camera={"width": 48, "height": 48})["id"]
    assert 20 < extent(framed > 0)[2] < 48
    behind = draw(ff, nodes, "depth", camera=lens(target=[0, 0, 1]))["depth"]
    assert centre(behind) == pytest.approx(500)


def test_each_splat_may_have_an_id_that_annotations_measure(ff):
    cloud = one([0, 0, -2], 0.3) + one([0.3, 0, -4], 0.8)
    asset = ff.upload("parts.ply", as_ply(cloud, object_id=np.array([3, 4])))
    request = {"scene": {"nodes": {"s": {"asset": asset["id"]}}}, "camera": lens()}
    (frame,) = ff.frames(request | {"outputs": {"id": "raw"}, "annotations": True})
    objects = {entry["id"]: entry for entry in frame.header["objects"]}
    assert objects[4]["full_pixels"] == (Picture(cloud[1:]).found >= 0).sum()
    assert objects[4]["pixels"] == (Picture(cloud).found == 1).sum() < objects[4]["full_pixels"]


def test_an_antialiased_scans_small_splats_are_fainter(ff):
    cloud = one([0, 0, -2], np.exp(-3), opacity=0.8)
    asset = ff.upload("small.spz", as_spz(cloud, 3, flags=1))
    variance = (10 * np.exp(-3)) ** 2
    alpha = centre(draw(ff, {"s": {"asset": asset["id"]}}, "color")["color"])[3]
    assert alpha == pytest.approx(255 * 0.8 * variance / (variance + 0.3), abs=1)


def test_they_cast_no_shadow_and_a_view_without_them_is_empty(ff):
    nodes = {"wall": panel(4, material=LAMBERT)}
    behind = {"s": node(ff, one([0, 0, 2], 0.5))}
    assert_shows(draw(ff, nodes | behind, "color"), draw(ff, nodes, "color")["color"][..., :3], 0)
    assert "empty" in draw(ff, behind, "color").header["warnings"][0]
    assert draw(ff, {"s": node(ff, disc(2, RED, 0.1))}, "color").header["warnings"] == []


def test_traced_meshes_hide_them_and_are_hidden(ff):
    cloud = disc(2, RED, 0.5) + disc(4, BLUE)
    nodes = {"s": node(ff, cloud), "square": panel(3, side=2, material=flat("#00ff00"))}
    request = {"scene": {"nodes": nodes}, "camera": lens(), "quality": "traced"}
    (frame,) = ff.frames(request | {"outputs": {"color": "raw"}})
    assert_allclose(centre(frame["color"]), [127.5, 127.5, 0, 255], atol=1.5)
    assert_allclose(frame["color"][15, 2, :3], [128, 0, 127], atol=1.5)
    assert frame["color"][..., 3].min() > 250
