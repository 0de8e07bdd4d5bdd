"""Ids and classes by material, and the `material` output."""

import pytest
from backends import ON_BOTH_BACKENDS
from gltf_kit import SQUARE, Model, show, upload
from props import flat, lens, panel

pytestmark = ON_BOTH_BACKENDS

STRIPES = 15, [13, 20, 27]  # a pixel in each


@pytest.fixture(scope="module")
def striped(ff):
    """One part of three stripes. Only the second has a material with a name."""
    model = Model()
    materials = [model.unlit(), model.unlit(name="glass"), model.unlit()]
    stripes = [SQUARE * [1 / 3, 1, 1] + [x, 0, 0] for x in (-0.7, 0, 0.7)]
    primitives = [model.primitive(at, material=own) for at, own in zip(stripes, materials)]
    model.node(*primitives, name="wall")
    return upload(ff, model)


def test_unnamed_materials_are_named_by_their_index(ff, striped):
    assert striped["materials"] == ["material_0", "glass", "material_2"]
    patch = {"material_2": {"color": [0, 1, 0]}}
    albedo = show(ff, striped, "albedo", material_patch=patch)["albedo"]
    assert albedo[STRIPES].tolist() == [[1, 1, 1], [1, 1, 1], [0, 1, 0]]


def test_a_given_name_is_not_taken_twice(ff):
    model = Model()
    materials = [model.unlit(), model.unlit(name="material_0")]
    model.node(*(model.primitive(material=own) for own in materials))
    assert upload(ff, model)["materials"] == ["material_0_", "material_0"]


def test_a_materials_labels_win_over_its_parts(ff, striped):
    labels = {"glass": {"id": 7}, "material_2": {"id": 8, "class": 4}}
    parts = {"wall": {"id": 5, "class": 3}}
    frame = show(ff, striped, "id", "class", material_labels=labels, parts=parts, material={})
    assert frame["id"][STRIPES].tolist() == [5, 7, 8]
    assert frame["class"][STRIPES].tolist() == [3, 3, 4]
    objects = [(each["id"], each["node"], each.get("part")) for each in frame.header["objects"]]
    assert objects == [(5, "model", "wall"), (7, "model", None), (8, "model", None)]


def test_automatic_ids_pass_over_those_of_materials(ff, striped):
    frame = show(ff, striped, "id", material_labels={"glass": {"id": 1}})
    assert frame["id"][STRIPES].tolist() == [2, 1, 2]


def test_an_unknown_material_is_refused_with_the_nearest(ff, striped):
    scene = {"nodes": {"m": {"asset": striped["id"], "material_labels": {"glas": {"class": 1}}}}}
    problem = ff.request("POST", "/v1/render", {"scene": scene}).problem(422)
    assert problem["pointer"] == "/scene/nodes/m/material_labels/glas"
    assert '"glass"' in problem["detail"]


def test_a_lone_models_materials_count_from_one(ff, striped):
    frame = show(ff, striped, "material")
    assert frame["material"][STRIPES].tolist() == [1, 2, 3] and frame["material"][0, 0] == 0
    assert frame.header["materials"] == [
        {"value": index + 1, "name": name, "node": "model"}
        for index, name in enumerate(striped["materials"])
    ]


def test_the_scenes_materials_come_first_and_then_each_nodes(ff, striped):
    nodes = {
        "a": panel(1, 0.2, -0.8, material=flat([1, 0, 0])),
        "b": {"asset": striped["id"]},
        "c": panel(1, 0.2, 0.8, material="wood"),
        "d": {"asset": striped["id"], "position": [0, 2, -2]},
        "e": {"asset": striped["id"], "position": [0, -2, -2]},
    }
    nodes["e"]["parts"] = {"wall": {"material": "stone"}}
    scene = {"nodes": nodes, "materials": {"wood": {}, "stone": {}, "felt": {}}}
    frame = ff.draw(scene, lens(), "material", "id")
    assert frame["material"][15, [4, 13, 20, 27, 36]].tolist() == [4, 5, 6, 7, 3]
    assert frame["material"][[2, 28], 20].tolist() == [6, 2]
    legend = [(each["value"], each["name"], each["node"]) for each in frame.header["materials"]]
    assert legend[:4] == [
        (2, "stone", None),
        (3, "wood", None),
        (4, None, "a"),
        (5, "material_0", "b"),
    ]
