"""Hierarchy, ids, groups, overrides of models, lights' frames, and changes to all of them."""

import math
from pathlib import Path

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from gltf_kit import SQUARE, Model, upload
from props import HEADLIGHT, LAMBERT, centre, encode_image, extent, flat, lens, panel
from puppet import metric

pytestmark = ON_BOTH_BACKENDS


def slot(index, **fields):
    """One of seven small panels in a row, at the pixels of `row_of`."""
    return panel(2, 0.4, x=(index - 3) / 2, **fields)


def row_of(plane):
    return plane[15, 5:36:5].tolist()


def ids_of(ff, nodes, **scene):
    return row_of(ff.draw({"nodes": nodes} | scene, lens(), "id")["id"])


@pytest.fixture(scope="module")
def cabinet(ff):
    """A body in slot 1, with a door in slot 3 whose knob is in slot 5."""
    model = Model()
    tile = SQUARE * [0.2, 0.2, 1]
    wood, brass = (model.unlit([1, g, 0, 1], name=n) for n, g in (("wood", 0), ("brass", 1)))
    step = {"translation": [1, 0, 0], "root": False}
    knob = model.node(model.primitive(tile, material=brass), name="knob", **step)
    door = model.node(model.primitive(tile, material=wood), name="door", children=[knob], **step)
    body = model.primitive(tile, material=wood)
    model.node(body, name="body", children=[door], translation=[-1, 0, 0])
    return upload(ff, model)["id"]


@pytest.mark.parametrize(
    ("shape", "area", "front"),
    [
        ("quad", 1, 0),
        ("box", 1, 0.5),
        ("sphere", math.pi / 4, 0.5),
        ("cylinder", 1, 0.5),
        ("cone", 0.5, 0.25),
        ("capsule", 1 + math.pi / 4, 0.5),
    ],
)
def test_shapes(ff, shape, area, front):
    camera = lens(101, 151, type="orthographic", view_height=151 / 61)
    frame = ff.draw(
        {"nodes": {"it": {"shape": shape, "position": [0, 0, -2]}}}, camera, "depth", "normal"
    )
    assert (frame["depth"] > 0).sum() / 61**2 == pytest.approx(area, rel=0.02)
    assert centre(frame["depth"]) == pytest.approx(2 - front, abs=2e-3)
    assert (frame["normal"][frame["depth"] > 0][:, 2] > -0.01).all()


def test_free_ids_go_out_in_name_order(ff):
    nodes = {
        "g": slot(6),
        "a": slot(0),
        "b": slot(1, visible=False),
        "c": slot(2, id=3),
        "d": slot(3, parent="empty"),
        "e": slot(4, instances=[{}, {"position": [1.25, 0, 0], "id": 5}]),
        "empty": {"id": 1},
    }
    assert ids_of(ff, nodes) == [2, 0, 3, 1, 6, 5, 7]


def test_the_id_of_nothing_cannot_be_given(ff):
    request = {"scene": {"nodes": {"row": slot(0, instances=[{"id": 0}])}}}
    problem = ff.request("POST", "/v1/render", request).problem(422)
    assert problem["pointer"] == "/scene/nodes/row/instances/0/id"


def test_hiding_a_node_hides_its_subtree(ff):
    nodes = {"top": {"visible": False}, "middle": {"parent": "top", "visible": True}}
    assert not any(ids_of(ff, nodes | {"leaf": slot(0, parent="middle")}))


def test_a_long_chain_of_parents(ff):
    nodes = {f"n{at}": {"parent": f"n{at + 1}", "position": [0, 0, -1e-3]} for at in range(5000)}
    nodes |= {"n5000": {"class": 4}, "leaf": panel(1, parent="n0")}
    frame = ff.draw({"nodes": nodes}, lens(), "depth", "class")
    assert (centre(frame["depth"]), centre(frame["class"])) == (pytest.approx(6), 4)


def test_groups(ff):
    nodes = {"tools": {"group": "tools"}, "a": slot(0, parent="tools"), "b": slot(1, group="walls")}
    scene = {"nodes": nodes | {"c": slot(2)}, "groups": {"tools": {}, "walls": {}}}
    request = {"scene": scene, "camera": lens(), "outputs": {"id": "raw"}}
    views = [{}, {"patch": {"groups": {"tools": {"visible": False}}}}, {}]
    shown = [row_of(frame["id"])[:3] for frame in ff.frames(request | {"views": views})]
    assert shown == [[1, 2, 3], [0, 2, 3], [1, 2, 3]]
    assert row_of(ff.frames(request | {"groups": ["walls"]})[0]["id"])[:3] == [0, 2, 0]


def test_a_node_is_lit_by_its_own_setup_alone(ff):
    lights = {
        "key": HEADLIGHT | {"color": [1, 0, 0]},
        "rim": HEADLIGHT | {"color": [0, 1, 0], "setup": "rim"},
    }
    fields = [{}, {"parent": "rig"}, {"group": "cast"}, {"light_setup": "dark"}]
    fields += [{"group": "cast", "light_setup": "default"}]
    nodes = {f"n{at}": slot(at, material=LAMBERT, **own) for at, own in enumerate(fields)}
    scene = {"nodes": nodes | {"rig": {"light_setup": "rim"}}, "lights": lights}
    scene |= {"groups": {"cast": {"light_setup": "rim"}}, "ambient": [0, 0, 1]}
    expected = [[1, 0, 1], [0, 1, 1], [0, 1, 1], [0, 0, 1], [1, 0, 1]]
    assert np.allclose(row_of(ff.draw(scene, lens(), "hdr")["hdr"])[:5], expected, atol=0.02)


def test_a_cameras_light_goes_with_each_view(ff):
    scene = {"nodes": {"box": {"shape": "box", "material": LAMBERT}}}
    scene["lights"] = {"torch": HEADLIGHT | {"relative_to": "camera"}}
    views = [{"camera": {"eye": eye}} for eye in ([0, 0, 3], [3, 0, 0], [0, -3, 0])]
    request = {"scene": scene, "camera": lens(target=[0, 0, 0], eye=[1, 1, 1]), "views": views}
    for frame in ff.frames(request | {"outputs": {"hdr": "raw"}}):
        assert np.allclose(centre(frame["hdr"]), 1, atol=0.01)


def test_corner_lights_default_to_the_scenes_bounds(ff):
    nodes = {"card": panel(3, 2, material=LAMBERT), "speck": panel(2, 1e-3, x=0.9)}
    frame = ff.draw({"nodes": nodes, "lights": {"all": {"type": "box_corners"}}}, lens(), "hdr")
    assert centre(frame["hdr"])[0] == pytest.approx(4 * 0.4 / math.sqrt(3), rel=0.02)


def test_parts_hand_their_overrides_down(ff, cabinet):
    def seen(output, **parts):
        scene = {"nodes": {"cabinet": {"asset": cabinet, "class": 9, "parts": parts}}}
        return row_of(ff.draw(scene, lens(), output)[output])

    assert seen("id", door={"id": 1}) == [0, 2, 0, 1, 0, 1, 0]
    assert seen("class", knob={"class": 4}) == [0, 9, 0, 9, 0, 4, 0]
    assert seen("id", door={"visible": False}) == [0, 1, 0, 0, 0, 0, 0]
    assert seen("id", door={"position": [1.5, 0, 0]}) == [0, 1, 0, 0, 1, 0, 1]
    assert seen("albedo", door={"material": flat([0, 0, 1])})[1::2] == [[1, 0, 0]] + [[0, 0, 1]] * 2


def test_a_material_is_replaced_or_patched(ff, cabinet):
    def colors(**fields):
        scene = {"nodes": {"cabinet": {"asset": cabinet} | fields}}
        scene["materials"] = {"paint": flat([0, 1, 1])}
        return row_of(ff.draw(scene, lens(), "hdr")["hdr"])[3::2]

    assert colors() == [[1, 0, 0], [1, 1, 0]]
    assert colors(material="paint") == [[0, 1, 1]] * 2
    assert colors(material_patch={"brass": {"color": [0, 0, 1]}}) == [[1, 0, 0], [0, 0, 1]]
    both = {"*": {"color": [0, 1, 0]}, "wood": {"color": [1, 1, 1]}}
    assert colors(material_patch=both) == [[1, 1, 1], [0, 1, 0]]


def test_unit_scales_the_content_but_not_the_children(ff, cabinet):
    nodes = {"cabinet": {"asset": cabinet, "unit": 3}, "tag": slot(0, parent="cabinet")}
    depths = row_of(ff.draw({"nodes": nodes}, lens(), "depth")["depth"])
    assert depths == pytest.approx([2, 6, 0, 6, 0, 6, 0])


def test_an_image_in_the_world_is_one_unit_high(ff):
    image = ff.upload("wide.png", encode_image(np.full((4, 12, 3), 200)))["id"]
    nodes = {"poster": {"image": image, "position": [0, 0, -2], "scale": 1.1}}
    color = ff.draw({"nodes": nodes, "lights": {}}, lens(), "color")["color"]
    assert extent(color[..., 3] > 0) == [4, 10, 33, 11] and centre(color)[0] == 200


def random_change(rng, cabinet):
    name = f"n{rng.integers(6)}"
    place = {"position": rng.uniform([-1, -1, -4], [1, 1, -2]).tolist()}
    pick = lambda *options: options[rng.integers(len(options))]  # noqa: E731
    node = pick(
        None,
        place,
        place | {"shape": pick("box", "sphere")},
        place | {"asset": cabinet},
        {"scale": [pick(1, -1), 1, 1]},
        {"material": pick("paint", None, flat([0, 1, 0, 0.7]))},
        {"id": pick(None, 2, 9), "class": pick(None, 5)},
        {"visible": pick(True, True, False)},
        {"parent": pick(None, "root")},
        {"space": pick(None, "billboard", "view", "projection")},
        {"instances": pick(None, [{}, {"position": [1, 0, 0], "color": [1, 1, 1, pick(1, 0.6)]}])},
        {"group": pick(None, "set"), "light_setup": pick(None, "other")},
    )
    other = pick(
        {"materials": {"paint": {"color": rng.uniform(size=3).tolist()}}},
        {"groups": {"set": {"visible": pick(True, False)}}},
        {"lights": {"sun": pick(None, HEADLIGHT, HEADLIGHT | {"setup": "other"})}},
        {"nodes": {"root": {"position": [rng.uniform(), 0, 0]}}},
    )
    return other if rng.random() < 0.2 else {"nodes": {name: node}}


def objects_without_ids(frame):
    """Only automatic ids depend on the patches, so each gives way to its mask."""
    return {
        (frame["id"] == entry["id"]).tobytes(): entry | {"id": None}
        for entry in frame.header["objects"]
    }


def test_a_scene_looks_the_same_whatever_changes_led_to_it(ff, cabinet):
    rng = np.random.default_rng(8)
    nodes = {f"n{at}": slot(at) for at in range(6)} | {"root": {}}
    start = {
        "nodes": nodes,
        "materials": {"paint": {}},
        "groups": {"set": {}},
        "ambient": "#808080",
    }
    ff.request("PUT", "/v1/scenes/history", start).ok()
    outputs = ("color", "depth", "id", "class")
    states = []
    for _ in range(70):
        ff.request("PATCH", "/v1/scenes/history", random_change(rng, cabinet)).ok()
        document = ff.request("GET", "/v1/scenes/history").json()
        states.append((document, ff.draw("history", lens(), *outputs)))
    ff.request("DELETE", "/v1/scenes/history").ok()
    for document, changed in states:
        fresh = ff.draw(document, lens(), *outputs)
        for name in ("color", "depth", "class"):
            assert np.array_equal(changed[name], fresh[name]), document
        assert objects_without_ids(changed) == objects_without_ids(fresh)


def test_assets_past_the_memory_budget_are_dropped_and_come_back(tmp_path, backend):
    with BackendDaemon(tmp_path, backend, "--workers=1", "--max-worker-memory=4M") as daemon:
        greys = range(10, 250, 20)
        images = [daemon.upload("a.png", encode_image(np.full((512, 512, 3), g))) for g in greys]
        for grey, image in [*zip(greys, images)] * 2:
            nodes = {"poster": {"image": image["id"], "position": [0, 0, -1]}}
            frame = daemon.draw({"nodes": nodes, "lights": {}}, lens(), "color")
            assert centre(frame["color"])[0] == grey
        (worker,) = daemon.workers()
        mapped = Path(f"/proc/{worker['pid']}/maps").read_text().count(".pack")
        assert 0 < mapped <= 3 and metric(daemon, "worker_asset_bytes") < 5 << 20
