"""A node keeps its automatic id while it exists."""

import json
import random

import numpy as np
import pytest
from commandline import Shell
from harness import Daemon
from props import lens, panel
from puppet import metric
from sockets import Socket, rpc

LISTED = {"camera": lens(5, 5), "outputs": {}, "annotations": True}


def card(**fields):
    return panel(2, 1, **fields)


def cards(names):
    return {"nodes": {name: card() for name in names}}


def ids(frame):
    assert "error" not in frame.header, frame.header
    return {entry["node"]: entry["id"] for entry in frame.header["objects"]}


def ids_in_views(ff, scene, *patches, **request):
    views = [{"patch": {"nodes": patch}} for patch in patches]
    return [ids(frame) for frame in ff.frames(LISTED | {"scene": scene, "views": views} | request)]


def stored_ids(ff, name="s"):
    return ids(ff.frames(LISTED | {"scene": name})[0])


def patch(ff, nodes, name="s"):
    ff.request("PATCH", f"/v1/scenes/{name}", {"nodes": nodes}).ok()


def next_ids(client):
    frame = client.frame()
    client.notify("stream.ack", seq=frame.header["seq"])
    return ids(frame)


def test_views_that_add_and_remove_nodes_agree_on_every_id(ff):
    patches = [{}, {"b": card()}, {"a": card(), "b": card(), "m": None}, {"a": card()}]
    assert ids_in_views(ff, cards("mn"), *patches, patch=cards("c")) == [
        {"m": 1, "n": 2, "c": 3},
        {"m": 1, "n": 2, "c": 3, "b": 4},
        {"n": 2, "c": 3, "b": 4, "a": 5},
        {"m": 1, "n": 2, "c": 3, "a": 5},
    ]


@pytest.mark.parametrize(
    "change",
    [{"id": 9}, {"id": 1}, {"shape": None}, {"parent": "labelled"}, {"visible": False}],
    ids=str,
)
def test_a_change_to_one_node_leaves_the_ids_of_the_others(ff, change):
    scene = {"nodes": {"a": card(), "b": card(), "labelled": {"id": 50}}}
    before, after = ids_in_views(ff, scene, {}, {"a": change})
    assert before == {"a": 1, "b": 2} and after["b"] == 2


def test_a_node_that_loses_its_given_or_inherited_id_gets_a_free_one(ff):
    scene = {"nodes": {"a": card(id=1), "b": card(parent="top"), "top": {"id": 2}, "z": card()}}
    _, freed = ids_in_views(ff, scene, {}, {"a": {"id": None}, "top": {"id": None}})
    assert freed == {"z": 3, "b": 4, "a": 5}


@pytest.mark.parametrize(
    "giver",
    [
        card(id=1),
        card(instances=[{"id": 1}]),
        {"mesh": {"positions": [0, 0, -2, 1, 0, -2, 0, 1, -2], "ids": [1, 1, 1]}},
    ],
    ids=["node", "instance", "mesh"],
)
def test_an_id_that_a_view_gives_is_automatic_in_no_view(ff, giver):
    assert ids_in_views(ff, cards("mn"), {}, {"a": giver}) == [
        {"m": 3, "n": 2},
        {"m": 3, "n": 2, "a": 1},
    ]


def labelled(ff, *labels):
    """A node whose model gives those ids to its faces."""
    head = "ply\nformat ascii 1.0\nelement vertex 3\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(labels)}\nproperty list uchar int vertex_indices\n"
    head += "property int object_id\nend_header\n0 0 -2\n1 0 -2\n0 1 -2\n"
    faces = "".join(f"3 0 1 2 {label}\n" for label in labels)
    model = ff.upload("m.ply", (head + faces).encode())
    assert model["ids"] == [label for label in labels if 0 < label <= 65535]
    return {"asset": model["id"], "id": 900}


def of_cards(listed):
    return {name: number for name, number in listed.items() if name != "z"}


def test_automatic_ids_pass_over_those_in_a_models_file(ff):
    scene = {"nodes": cards("bc")["nodes"] | {"e": card(id=3), "z": labelled(ff, 0, 1, 4, 70000)}}
    first, second = ids_in_views(ff, scene, {}, {"a": card(), "e": None, "z": None})
    assert [of_cards(first), second] == [{"b": 2, "e": 3, "c": 5}, {"b": 2, "c": 5, "a": 6}]


def test_a_model_that_a_view_or_a_stream_adds_moves_only_the_id_that_it_takes(ff):
    model = {"z": labelled(ff, 1, 4)}
    for listed in ids_in_views(ff, cards("mn"), {}, model):
        assert of_cards(listed) == {"m": 3, "n": 2}
    with Socket(ff) as client:
        client.call("scene.put", name="s", scene=cards("mn"), ephemeral=True)
        client.call("stream.start", scene="s", patch={"nodes": model}, **LISTED)
        assert of_cards(next_ids(client)) == {"m": 3, "n": 2}
        client.call("scene.patch", name="s", patch=cards("ab"))
        assert of_cards(next_ids(client)) == {"m": 3, "n": 2, "a": 5, "b": 6}


def test_a_stored_scene_remembers_the_ids_of_a_model_that_is_gone(tmp_path):
    with Daemon(tmp_path, "--workers=1") as daemon:
        daemon.request("PUT", "/v1/scenes/s", cards("mn")).ok()
        model = labelled(daemon, 1, 4)
        for change in ({"z": model}, {"z": None}, {"a": card()}):
            patch(daemon, change)
        daemon.request("DELETE", f"/v1/assets/{model['asset']}").ok()
        assert stored_ids(daemon) == {"m": 3, "n": 2, "a": 5}
    with Daemon(tmp_path, "--workers=1") as daemon:
        assert stored_ids(daemon) == {"m": 3, "n": 2, "a": 5}


def test_a_model_whose_description_lists_no_ids_still_shares_none(tmp_path):
    with Daemon(tmp_path, "--workers=1") as daemon:
        model = labelled(daemon, 0, 1, 4)
    (file,) = tmp_path.glob("assets/*/description.json")
    file.write_text(
        json.dumps({k: v for k, v in json.loads(file.read_text()).items() if k != "ids"})
    )
    scene = {"nodes": cards("bcd")["nodes"] | {"e": card(id=3), "z": model}}
    with Daemon(tmp_path, "--workers=1") as daemon:
        (listed,) = ids_in_views(daemon, scene, {})
    assert of_cards(listed) == {"b": 2, "e": 3, "c": 5, "d": 6}


def test_a_stream_keeps_ids_through_its_own_patches_and_its_scenes(ff):
    with Socket(ff) as client:
        client.call("scene.put", name="s", scene=cards("m"), ephemeral=True)
        client.call("stream.start", scene="s", **LISTED)
        assert next_ids(client) == {"m": 1}
        client.call("stream.update", patch=cards("c"))
        assert next_ids(client) == {"m": 1, "c": 2}
        client.call("scene.patch", name="s", patch=cards("b"))
        assert next_ids(client) == {"m": 1, "c": 2, "b": 3}
        client.call("stream.update", patch=None)
        assert next_ids(client) == {"m": 1, "b": 3}
        client.call("scene.put", name="s", scene=cards("abm"), ephemeral=True)
        assert next_ids(client) == {"m": 1, "b": 3, "a": 4}
        client.call("stream.update", scene=cards("bm"))
        assert next_ids(client) == {"b": 1, "m": 2}
        client.call("stream.update", scene=cards("a"), views=[{"patch": cards("v")}])
        assert next_ids(client) == {"b": 1, "m": 2, "a": 3, "v": 4}
        client.call("stream.update", patch=cards("p"))
        assert next_ids(client) == {"b": 1, "m": 2, "a": 3, "v": 4, "p": 5}


def test_a_stream_that_skips_revisions_has_the_ids_of_its_scene(ff):
    with Socket(ff) as client:
        client.call("scene.put", name="s", scene=cards("m"), ephemeral=True)
        client.call("stream.start", scene="s", **LISTED)
        assert next_ids(client) == {"m": 1}
        client.post([rpc("scene.patch", name="s", patch=cards(name)) for name in "cba"])
        assert next_ids(client) == {"m": 1, "c": 2, "b": 3, "a": 4}


def test_nodes_that_come_and_go_never_outgrow_a_png(ff):
    hidden = {"shape": "box", "visible": False}
    with Socket(ff) as client:
        client.call("scene.put", name="s", scene=cards("m"), ephemeral=True)
        gone = {}
        for turn in range(14):
            come = {f"{turn}-{index}": hidden for index in range(5000)}
            client.call("scene.patch", name="s", patch={"nodes": gone | come})
            gone = dict.fromkeys(come)
        client.call("scene.patch", name="s", patch={"nodes": gone | {"new": card()}})
        client.call("render", scene="s", **LISTED)
        assert ids(client.frame()) == {"m": 1, "new": 2 + 70_000 - 65_534}


def test_stored_ids_outlast_restarts_and_folding_and_agree_between_daemons(tmp_path):
    chance = random.Random(1)
    filler = {"note": {"group": "x" * 100_000}}
    with Daemon(tmp_path, "--workers=1") as one, Daemon(tmp_path, "--workers=1") as two:
        one.request("PUT", "/v1/scenes/s", cards("mn")).ok()
        known = stored_ids(one)
        for turn in range(30):
            name = chance.choice("abcdefmn")
            patch([one, two][turn % 2], {name: None if name in known else card()} | filler)
            now = stored_ids(one)
            assert set(now) == set(known) ^ {name} and now == stored_ids(two)
            assert all(now[kept] == known[kept] for kept in set(now) & set(known))
            known = now
        assert metric(one, "scene_compactions_total") + metric(two, "scene_compactions_total") > 0
        document = one.request("GET", "/v1/scenes/s").json()
        assert all(node == card() for name, node in document["nodes"].items() if name != "note")
    with Daemon(tmp_path, "--workers=1") as again:
        assert stored_ids(again) == known
        patch(again, {"0": card()})
        assert stored_ids(again).pop("0") > max(known.values())
        again.request("PUT", "/v1/scenes/s", document).ok()
        assert stored_ids(again) == {name: 1 + sorted(known).index(name) for name in known}


def test_a_stored_node_makes_way_for_a_patch_that_gives_its_id(ff):
    ff.request("PUT", "/v1/scenes/ids-given", cards("mn")).ok()
    patch(ff, {"a": card(id=1), "n": {"id": 2}}, "ids-given")
    assert stored_ids(ff, "ids-given") == {"a": 1, "n": 2, "m": 3}
    patch(ff, {"a": None, "n": {"id": None}}, "ids-given")
    assert stored_ids(ff, "ids-given") == {"n": 2, "m": 3}


def test_the_id_plane_shows_the_kept_id(ff):
    views = [{}, {"patch": {"nodes": {"a": panel(9)}}}]
    request = {"scene": {"nodes": {"m": panel(2)}}, "camera": lens(), "outputs": {"id": "raw"}}
    assert all(np.all(frame["id"] == 1) for frame in ff.frames(request | {"views": views}))


def test_a_document_gives_nodes_the_free_ids_that_they_ask_for(ff):
    nodes = {name: card(automatic_id=7) for name in "bc"} | {"a": card(), "d": card(automatic_id=2)}
    scene = {"nodes": nodes | {"e": card(id=2), "f": card(automatic_id=1)}}
    first, second = ids_in_views(ff, scene, {}, {"b": {"automatic_id": 9}, "g": card(parent="b")})
    assert first == {"a": 3, "b": 7, "c": 4, "d": 5, "e": 2, "f": 1}
    assert second == first | {"g": 8}


def test_copies_and_captures_of_a_patched_scene_have_its_ids(ff, tmp_path):
    ff.request("PUT", "/v1/scenes/patched", cards("kmn")).ok()
    patch(ff, {"a": card(automatic_id=50), "k": None}, "patched")
    kept = stored_ids(ff, "patched")
    assert kept == {"m": 2, "n": 3, "a": 4}
    numbered = {"nodes": {name: card(automatic_id=number) for name, number in kept.items()}}
    with Socket(ff) as client:
        assert client.call("scene.get", name="patched", numbered=True)["scene"] == numbered
    shell = Shell(tmp_path, ff)
    copy = shell.run("scene", "get", "patched", "--numbered").stdout
    shell.run("scene", "put", "copy", "-", stdin=copy)
    assert json.loads(copy) == numbered and stored_ids(ff, "copy") == kept
    script = {"scene": "patched", "camera": lens(5, 5), "annotations": True}
    shell.capture(script | {"files": {"metadata": "frame.json"}})
    assert {entry["node"]: entry["id"] for entry in shell.json("out/frame.json")["objects"]} == kept


def test_a_patch_to_the_id_that_a_node_asks_for_does_not_show_after_folding(tmp_path):
    with Daemon(tmp_path, "--workers=1") as daemon:
        daemon.request("PUT", "/v1/scenes/s", cards("m")).ok()
        for letter in "abcdefgh":
            patch(daemon, {"m": {"automatic_id": 9, "group": letter * 100_000}})
        assert metric(daemon, "scene_compactions_total") > 0
    with Daemon(tmp_path, "--workers=1") as daemon:
        assert stored_ids(daemon) == {"m": 1}
