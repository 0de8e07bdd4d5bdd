"""What glTF may animate beside the nodes' transforms, and nodes that are invisible."""

import math

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import (
    QUARTERS,
    SQUARE,
    SQUARE_UVS,
    Model,
    quarters,
    show,
    square,
    textured_square,
    upload,
)
from props import LAMBERT, centre, extent, panel

pytestmark = ON_BOTH_BACKENDS

HALFWAY = {"index": 0, "time": 1}


def point(model, interpolation="LINEAR", **keys):
    """Animates each pointer from its first value to its second in two seconds."""
    samplers, channels = [], []
    for pointer, values in keys.items():
        target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
        channels.append({"sampler": len(samplers), "target": target})
        output = model.accessor(values, "u1" if pointer.endswith("visible") else "f4")
        samplers.append(
            {"input": model.accessor([0, 2]), "output": output, "interpolation": interpolation}
        )
    model.add("animations", samplers=samplers, channels=channels)
    model.document["extensionsRequired"] = ["KHR_animation_pointer"]
    return model


def test_a_node_and_a_materials_colour(ff):
    keys = {
        "/nodes/0/translation": [[0, 0, 0], [0, 0, -2]],
        "/materials/0/pbrMetallicRoughness/baseColorFactor": [[1, 0, 0, 1], [0, 0, 1, 1]],
    }
    model = square(material=0)
    model.unlit()
    asset = upload(ff, point(model, **keys))
    assert (asset["animations"][0]["duration"], asset["warnings"]) == (2, [])
    for time, depth, color in (1, 3, [0.5, 0, 0.5]), (2, 4, [0, 0, 1]):
        frame = show(ff, asset, "hdr", "depth", animation={"index": 0, "time": time})
        assert [centre(frame["depth"]), *centre(frame["hdr"])] == pytest.approx(
            [depth, *color], abs=0.01
        )
    assert centre(show(ff, asset, "hdr")["hdr"]) == pytest.approx([1, 1, 1], abs=0.01)


@pytest.mark.parametrize(
    "keys",
    [
        {"offset": [[0, 0], [1, 0]]},
        {"rotation": [0, math.pi]},
        {"scale": [[1, 1], [-3, 1]]},
        {"rotation": [0, -math.pi], "scale": [[1, 1], [1, -3]]},
    ],
)
def test_an_animated_texture_transform_is_like_a_fixed_one(ff, keys):
    def transformed(**fields):
        model = textured_square()
        info = model.document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        info["extensions"] = {
            "KHR_texture_transform": {"rotation": math.pi, "scale": [-1, -1]} | fields
        }
        return model

    prefix = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/"
    moving = point(transformed(), **{prefix + name: values for name, values in keys.items()})
    fixed = transformed(**{name: np.mean(values, 0).tolist() for name, values in keys.items()})
    assert (
        quarters(show(ff, moving, "color", animation=HALFWAY))
        == quarters(show(ff, fixed, "color"))
        != QUARTERS
    )


def test_a_light_and_a_camera(ff):
    model = Model(extensions={"KHR_lights_punctual": {"lights": [{"type": "directional"}]}})
    camera = model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    model.node(name="eye", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    keys = {
        "/extensions/KHR_lights_punctual/lights/0/intensity": [0, math.pi],
        "/cameras/0/perspective/yfov": [math.pi / 4, 3 * math.pi / 4],
    }
    asset = upload(ff, point(model, **keys))
    nodes = {
        "model": {"asset": asset["id"], "animation": HALFWAY},
        "wall": panel(2, 2, material=LAMBERT),
    }
    camera = {"node": "model", "part": "eye", "width": 40, "height": 40}
    frame = ff.draw({"nodes": nodes, "lights": {}}, camera, "hdr", "depth")
    assert extent(frame["depth"] > 0) == [10, 10, 20, 20]
    assert centre(frame["hdr"])[0] == pytest.approx(0.5, abs=0.02)


def test_a_pointer_to_what_cannot_be_animated_is_named(ff):
    (warning,) = upload(ff, point(square(), **{"/nodes/0/extras/mood": [0, 1]}))["warnings"]
    assert "/nodes/0/extras/mood" in warning


def test_an_invisible_node_hides_its_children_until_it_is_shown(ff):
    model = Model()
    model.node(model.primitive(SQUARE * 2))
    child = model.node(model.primitive(), root=False)
    model.node(name="lid", children=[child], extensions={"KHR_node_visibility": {"visible": False}})
    asset = upload(
        ff, point(model, "STEP", **{"/nodes/2/extensions/KHR_node_visibility/visible": [0, 1]})
    )
    assert asset["bounds"][1][2] == -4
    nodes = [
        {},
        {"animation": HALFWAY},
        {"animation": {"index": 0, "time": 2}},
        {"parts": {"lid": {"visible": True}}},
    ]
    assert [centre(show(ff, asset, "depth", **node)["depth"]) for node in nodes] == pytest.approx(
        [4, 4, 2, 2]
    )


def test_morph_targets_change_colours_and_texture_coordinates(ff):
    model = Model()
    material = model.unlit(texture={"index": model.texture()})
    target = {
        "TEXCOORD_0": model.accessor([[1, 0]] * 4),
        "COLOR_0": model.accessor([[0, -2, 0]] * 4),
    }
    fields = {"TEXCOORD_0": SQUARE_UVS, "COLOR_0": [[1, 1, 1]] * 4, "targets": [target]}
    model.node(model.primitive(material=material, **fields), name="face")
    asset = upload(ff, model)
    assert asset["warnings"] == [] and quarters(show(ff, asset, "color")) == QUARTERS
    morphed = show(ff, asset, "color", parts={"face": {"weights": [0.5]}})
    assert quarters(morphed) == (np.array(QUARTERS)[:, ::-1] * [1, 0, 1]).tolist()
