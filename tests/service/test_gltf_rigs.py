"""Skins, morph targets, animations, cameras and lights, as they come out in a picture."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import SQUARE, Model, refusal, show, upload
from props import LAMBERT, centre, extent, lens, panel

pytestmark = ON_BOTH_BACKENDS

AWAY = [[0, 0, -1]] * 4


def depth_of(ff, asset, **node):
    return centre(show(ff, asset, "depth", **node)["depth"])


def animate(model, node, path, times, values, interpolation="LINEAR"):
    sampler = {"input": model.accessor(times), "output": model.accessor(values)}
    model.add(
        "animations",
        name=path,
        samplers=[sampler | {"interpolation": interpolation}],
        channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
    )


def skinned(sets):
    """Joints 0 and 1 push the square back by 1 and 4 metres. `sets` are (joints, weights)."""
    model = Model()
    joints = [model.node(translation=[0, 0, -2]), model.node(translation=[0, 0, -4], root=False)]
    binds = np.array([np.eye(4), np.eye(4)])
    binds[0, 3, 2] = 1
    skin = model.add("skins", joints=joints, inverseBindMatrices=model.accessor(binds))
    attributes = {}
    for number, (indices, weights) in enumerate(sets):
        attributes[f"JOINTS_{number}"] = model.accessor([indices] * 4, "u1")
        attributes[f"WEIGHTS_{number}"] = [weights] * 4
    model.node(model.primitive(**attributes), skin=skin, translation=[50, 0, 0])
    return model


@pytest.mark.parametrize(
    ("sets", "depth"),
    [
        ([([0, 1, 0, 0], [0.75, 0.25, 0, 0])], 3.75),
        ([([0, 1, 99, 99], [3, 1, 0, 0])], 3.75),
        ([([0, 0, 0, 0], [0.125] * 4), ([1, 0, 0, 0], [0.5, 0, 0, 0])], 4.5),
    ],
    ids=["plain", "careless", "eight joints"],
)
def test_a_skin_places_its_mesh_whatever_the_node_says(ff, sets, depth):
    asset = upload(ff, skinned(sets))
    assert np.allclose(asset["bounds"], [[-1.05, -1.05, -depth], [1.05, 1.05, -depth]])
    assert depth_of(ff, asset) == pytest.approx(depth, rel=1e-4)


def test_a_joint_outside_the_skin_is_refused(ff):
    assert "joint 2" in refusal(ff, skinned([([2, 0, 0, 0], [1, 0, 0, 0])]))["detail"]


def test_an_animated_joint_moves_its_vertices(ff):
    model = skinned([([0, 1, 0, 0], [0.5, 0.5, 0, 0])])
    animate(model, 1, "translation", [0, 1], [[0, 0, -4], [0, 0, -8]])
    assert depth_of(ff, model, animation={"index": 0, "time": 0.5}) == pytest.approx(5.5, rel=1e-4)


def morphing(**node):
    model = Model()
    targets = [{"POSITION": model.accessor(np.multiply(AWAY, size))} for size in (1, 10)]
    model.node(model.primitive(targets=targets), name="face", **node)
    model.document["meshes"][0]["weights"] = [1, 0]
    return model


def test_morph_weights_come_from_the_part_the_node_or_the_mesh(ff):
    assert depth_of(ff, morphing()) == pytest.approx(3)
    asset = upload(ff, morphing(weights=[0.5, 0.25]))
    assert asset["bounds"][0][2] == pytest.approx(-5) and depth_of(ff, asset) == pytest.approx(5)
    assert depth_of(ff, asset, parts={"face": {"weights": [0, 1]}}) == pytest.approx(12)


def test_animated_weights(ff):
    model = morphing()
    animate(model, 0, "weights", [0, 2], [0, 0, 1, 1])
    assert depth_of(ff, model, animation={"name": "weights", "time": 1}) == pytest.approx(7.5)


@pytest.mark.parametrize(
    ("interpolation", "keys", "depths"),
    [
        ("LINEAR", [0, 4], [2, 3, 6]),
        ("STEP", [0, 4], [2, 2, 6]),
        ("CUBICSPLINE", [9, 0, 1, 0, 4, 9], [2, 2 + 0.140625 * 2 + 0.15625 * 4, 6]),
    ],
)
def test_interpolations(ff, interpolation, keys, depths):
    model = Model()
    node = model.node(model.primitive())
    animate(model, node, "translation", [1, 3], [[0, 0, -key] for key in keys], interpolation)
    asset = upload(ff, model)
    assert asset["animations"] == [{"name": "translation", "duration": 3}]
    found = [depth_of(ff, asset, animation={"index": 0, "time": time}) for time in (0, 1.5, 3)]
    assert found == pytest.approx(depths, rel=1e-4)


def test_quantised_rotation_keys(ff):
    model = Model()
    node = model.node(model.primitive(SQUARE * [1, 0.1, 1]))
    keys = model.accessor([[0, 0, 0, 32767], [0, 0, 28377, 16384]], "i2", normalized=True)
    animate(model, node, "rotation", [0, 4], keys)  # by 120 degrees
    frame = show(ff, model, "depth", animation={"index": 0, "time": 3})
    assert extent(frame["depth"] > 0) == [19, 5, 3, 21]


@pytest.mark.parametrize(
    ("times", "cause"), [([1, 0], "backwards"), ([0, 1, 2], "number of"), ([0, np.inf], "infinite")]
)
def test_a_senseless_channel_is_left_out(ff, times, cause):
    model = Model()
    animate(model, model.node(model.primitive()), "translation", times, AWAY[:2])
    (warning,) = upload(ff, model)["warnings"]
    assert "/animations/0/channels/0" in warning and cause in warning


@pytest.mark.parametrize(
    ("kind", "fields", "side"),
    [
        ("perspective", {"yfov": 2 * math.atan(15.5 / 20), "znear": 0.1}, 11),
        ("orthographic", {"xmag": 4.1, "ymag": 3.1, "znear": 0.1, "zfar": 10}, 11),
    ],
)
def test_a_models_own_camera(ff, kind, fields, side):
    model = Model()
    model.node(model.primitive())
    camera = model.add("cameras", type=kind, **{kind: fields})
    model.node(name="eye", camera=camera, translation=[0, 0, 2])
    asset = upload(ff, model)
    assert asset["cameras"] == ["eye"]
    camera = {"width": 41, "height": 31, "node": "model", "part": "eye"}
    depth = ff.draw({"nodes": {"model": {"asset": asset["id"]}}}, camera, "depth")["depth"]
    assert extent(depth > 0) == [15, 10, side, side] and centre(depth) == pytest.approx(4)


@pytest.mark.parametrize(
    ("fields", "middle", "aside"),
    [
        ({"type": "directional"}, 1, 1),
        ({"type": "point"}, 1 / 4, 0.8**3 / 4),
        ({"type": "spot", "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.5}}, 1 / 4, 0),
    ],
)
def test_a_models_own_lights(ff, fields, middle, aside):
    light = {"color": [1, 0.5, 0], "intensity": math.pi} | fields
    model = Model(extensions={"KHR_lights_punctual": {"lights": [light]}})
    model.node(extensions={"KHR_lights_punctual": {"light": 0}})
    nodes = {"lamp": {"asset": upload(ff, model)["id"]}, "wall": panel(2, material=LAMBERT)}
    hdr = ff.draw({"nodes": nodes, "ambient": [0, 0, 0]}, lens(), "hdr")["hdr"]
    assert np.allclose(hdr[15, [20, 35]], np.outer([middle, aside], [1, 0.5, 0]), atol=0.01)
