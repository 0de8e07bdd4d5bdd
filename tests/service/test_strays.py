"""A patch that adds an empty node, as a mistyped name does, gets a warning."""

import re

import pytest
from props import lens, panel
from sockets import Socket

ROOM = {"nodes": {"chair": panel(2), "table": panel(3)}}
DEPTH = {"camera": lens(5, 5), "outputs": {"depth": "raw"}}


def moves(*names):
    return {"nodes": {name: {"position": [0, 0, -1]} for name in names}}


def named(warnings):
    """The stray and its nearest node, from each warning."""
    return [tuple(re.findall('"(.*?)"', warning)) for warning in warnings]


def named_in_views(ff, **request):
    return [named(f.header["warnings"]) for f in ff.frames(DEPTH | {"scene": ROOM} | request)]


def test_a_views_patch_warns_that_view_and_the_requests_all(ff):
    views = [{"patch": moves("chair")}, {"patch": moves("chiar")}, {}]
    assert named_in_views(ff, views=views) == [[], [("chiar", "chair")], []]
    table = ("tabel", "table")
    assert named_in_views(ff, views=views, patch=moves("tabel")) == [
        [table],
        [table, ("chiar", "chair")],
        [table],
    ]


def test_one_mistyped_name_is_not_offered_for_another(ff):
    (found,) = named_in_views(ff, patch=moves("chaiir1", "chaiir2"))
    assert found == [("chaiir1", "chair"), ("chaiir2", "chair")]


MOUNT = {"nodes": {"mount": {}}}
RIDER = {"width": 5, "height": 5, "node": "mount", "axes": "opengl"}


@pytest.mark.parametrize(
    "request_",
    [
        {"patch": {"nodes": {"new": panel(4)}}},
        {"patch": {"nodes": {"joint": {}, "chair": {"parent": "joint"}}}},
        {"patch": MOUNT, "camera": RIDER},
        {"patch": MOUNT, "insets": [{"node": "mount", "axes": "opengl", "viewport": [0, 0, 2, 2]}]},
        {"patch": MOUNT, "views": [{}, {"patch": {"nodes": {"chair": {"parent": "mount"}}}}]},
        {"patch": MOUNT, "views": [{}, {"patch": {"nodes": {"mount": panel(4)}}}]},
        {"views": [{"patch": MOUNT, "camera": RIDER}]},
        {"scene": {"nodes": ROOM["nodes"] | MOUNT["nodes"]}, "patch": moves("mount")},
    ],
    ids=str,
)
def test_a_node_with_content_or_a_use_gets_no_warning(ff, request_):
    assert not any(named_in_views(ff, **request_))


def test_warnings_are_few_and_every_mistaken_view_has_one(ff):
    (found,) = named_in_views(ff, patch=moves(*(f"chair{n}" for n in range(50))))
    assert found == [(f"chair{n}", "chair") for n in range(8)]
    views = [{"patch": moves(f"chair{n}")} for n in range(50)]
    assert [found[0][0] for found in named_in_views(ff, views=views)] == [
        f"chair{n}" for n in range(50)
    ]


def test_a_bare_picture_has_the_warning_as_a_header(ff):
    reply = ff.request("POST", "/v1/render", DEPTH | {"scene": ROOM, "patch": moves("chiar")})
    assert named(reply.ok().headers.get_all("Farframe-Warning")) == [("chiar", "chair")]


def test_a_patch_to_a_stored_scene_is_answered_with_the_warning(ff):
    assert ff.request("PUT", "/v1/scenes/strays", ROOM).ok().json()["warnings"] == []
    reply = ff.request("PATCH", "/v1/scenes/strays", moves("Chair", "table")).ok()
    assert named(reply.json()["warnings"]) == [("Chair", "chair")]
    assert reply.headers.get_all("Farframe-Warning") == reply.json()["warnings"]
    assert ff.request("PATCH", "/v1/scenes/strays", moves("chair")).json()["warnings"] == []


def test_a_stream_warns_for_as_long_as_the_stray_is_there(ff):
    def next_named():
        frame = client.frame()
        client.notify("stream.ack", seq=frame.header["seq"])
        return named(frame.header["warnings"])

    chair, table = ("chiar", "chair"), ("tabel", "table")
    with Socket(ff) as client:
        client.call("scene.put", name="room", scene=ROOM, ephemeral=True)
        client.call("stream.start", scene="room", **DEPTH)
        assert next_named() == []
        for update in ({"patch": moves("chiar")}, {"patch": moves("chiar")}, {"tag": 1}):
            client.call("stream.update", **update)
            assert next_named() == [chair]
        receipt = client.call("scene.patch", name="room", patch=moves("tabel"))
        assert named(receipt["warnings"]) == [table] and next_named() == [chair, table]
        client.call("stream.update", patch=None)
        assert next_named() == [table]
        client.call(
            "scene.put",
            name="room",
            scene={"nodes": ROOM["nodes"] | MOUNT["nodes"]},
            ephemeral=True,
        )
        assert next_named() == []
