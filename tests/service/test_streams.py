"""The WebSocket's methods: scenes, renders and live streams."""

import random

import pytest
from harness import Daemon
from props import centre, lens, panel
from puppet import metric, until
from sockets import Socket, rpc

DEPTH = {"camera": lens(5, 5), "outputs": {"depth": "raw"}}


def room(depth, **nodes):
    return {"nodes": {"wall": panel(depth, id=7)} | nodes}


def move(depth):
    return {"nodes": {"wall": {"position": [0, 0, -depth]}}}


def state(frame):
    """(seq, update, depth)"""
    assert "error" not in frame.header, frame.header
    return frame.header["seq"], frame.header["update"], round(float(centre(frame["depth"])), 3)


def is_quiet(client):
    """A render goes the way of a stream's frames, but behind them."""
    client.call("render", scene={}, **DEPTH)
    frames, client.frames = client.frames, []
    return len(frames) == 1


@pytest.fixture
def client(ff):
    with Socket(ff) as socket:
        socket.call("scene.put", name="room", scene=room(2), ephemeral=True)
        yield socket


def test_stored_scenes_are_those_of_http(ff, client):
    receipt = client.call("scene.put", name="streams-stored", scene=room(1))
    client.call("scene.patch", name="streams-stored", patch=move(4), if_match=receipt["revision"])
    stale = client.refusal("scene.delete", name="streams-stored", if_match=receipt["revision"])
    assert receipt["created"] and stale["status"] == 412
    assert ff.request("GET", "/v1/scenes/streams-stored").json() == room(4)
    assert client.call("scene.get", name="streams-stored")["scene"] == room(4)
    client.call("scene.delete", name="streams-stored")
    assert ff.request("GET", "/v1/scenes/streams-stored").status == 404


def test_an_ephemeral_scene_is_private_and_hides_a_stored_one(ff, client):
    name = "streams-hidden"
    ff.request("PUT", f"/v1/scenes/{name}", room(1)).ok()
    client.call("scene.put", name=name, scene=room(5), ephemeral=True)
    client.call("scene.patch", name=name, patch=move(6))
    assert client.call("scene.get", name=name)["scene"] == room(6)
    with Socket(ff) as other:
        assert other.call("scene.get", name=name)["scene"] == room(1)
        assert other.refusal("scene.get", name="room")["status"] == 404
    client.call("scene.delete", name=name)
    assert client.refusal("scene.delete", name=name, ephemeral=True)["status"] == 404
    assert client.call("scene.get", name=name)["scene"] == room(1)


def test_a_refused_change_points_into_its_params_and_changes_nothing(client):
    bad = {"nodes": {"wall": {"shape": "blob"}}}
    assert client.refusal("scene.patch", name="room", patch=bad)["pointer"] == (
        "/patch/nodes/wall/shape"
    )
    assert client.refusal("scene.put", name="a/b", scene={})["pointer"] == "/name"
    assert client.refusal("scene.patch", name="room", patch={}, if_match="0")["status"] == 412
    assert client.call("scene.get", name="room")["scene"] == room(2)


def test_messages_apply_in_order_whatever_their_size(client):
    many = {f"n{index}": {} for index in range(20000)}
    client.post(
        rpc("scene.put", name="room", scene=room(3, **many), ephemeral=True),
        rpc("render", "a", scene="room", views=[{}, {"patch": move(9)}], **DEPTH),
        rpc("scene.patch", name="room", patch=move(4)),
        rpc("render", "b", scene="room", **DEPTH),
    )
    answers = {answer["id"]: answer["result"] for answer in (client.text(), client.text())}
    assert answers == {"a": {"views": 2}, "b": {"views": 1}}
    seen = [(f.header["request"], round(centre(f["depth"]))) for f in client.frames]
    assert sorted(seen, key=lambda one: one[0]) == [("a", 3), ("a", 9), ("b", 4)]


def test_the_window_holds_and_then_the_newest_state_is_sent(client):
    client.call("stream.start", scene="room", **DEPTH)
    assert state(client.frame()) == (1, 0, 2)
    assert client.call("stream.update", patch=move(3)) == {"update": 1}
    assert state(client.frame()) == (2, 1, 3)
    for depth in range(4, 30):
        client.notify("stream.update", patch=move(depth), tag={"depth": depth})
    assert is_quiet(client)
    client.notify("stream.ack", seq=2)
    frame = client.frame()
    assert state(frame) == (3, 27, 29) and frame.header["tag"] == {"depth": 29}
    client.call("stream.ack", seq=1)
    assert is_quiet(client) and client.refusal("stream.ack", seq=4)["pointer"] == "/seq"


def test_all_views_of_a_state_share_its_seq(client):
    views = [{"camera": {"eye": [0, 0, z]}} for z in range(3)]
    client.call("stream.start", scene="room", views=views, **DEPTH)
    assert [state(client.frame()) for _ in views] == [(1, 0, 2), (1, 0, 3), (1, 0, 4)]
    client.notify("scene.patch", name="room", patch=move(5))
    assert [state(client.frame()) for _ in views] == [(2, 0, 5), (2, 0, 6), (2, 0, 7)]


def test_a_streams_patches_add_up_and_outlast_changes_of_its_scene(client):
    client.call("stream.start", scene="room", patch={"nodes": {"a": panel(1)}}, window=9, **DEPTH)
    assert state(client.frame()) == (1, 0, 1)
    client.notify("scene.patch", name="room", patch=move(8))
    assert state(client.frame()) == (2, 0, 1)
    client.notify("stream.update", patch={"nodes": {"a": None}})
    assert state(client.frame()) == (3, 1, 8)
    assert client.refusal("stream.update", camera={"width": 0})["pointer"] == "/camera/width"
    client.notify("stream.update", scene=room(6))
    assert state(client.frame()) == (4, 2, 6)


def test_a_batch_makes_one_state(client):
    client.call("stream.start", scene="room", **DEPTH)
    client.frame()
    mount = {"nodes": {"mount": {"position": [0, 0, 1]}}}
    client.post(
        [
            rpc("scene.patch", name="room", patch=mount),
            rpc("stream.update", camera={"node": "mount", "axes": "opengl"}),
            rpc("scene.patch", name="room", patch=move(6)),
        ]
    )
    assert state(client.frame()) == (2, 1, 7)


def test_a_state_that_cannot_be_drawn_is_an_error_and_the_stream_goes_on(client):
    client.call("stream.start", scene="room", window=9, **DEPTH)
    client.call("stream.update", camera={"node": "wall", "axes": "opengl"})
    while client.frame().header["update"] < 1:
        pass
    client.notify("scene.put", name="room", scene={"nodes": {"far": panel(9)}}, ephemeral=True)
    assert "wall" in client.frame().header["error"]["detail"]
    client.notify("stream.update", camera=lens(5, 5))
    assert state(client.frame())[1:] == (2, 9)
    client.notify("scene.delete", name="room")
    assert client.frame().header["error"]["status"] == 404 and is_quiet(client)
    client.notify("scene.put", name="room", scene=room(4), ephemeral=True)
    assert state(client.frame())[1:] == (2, 4)


def test_a_stream_sees_writes_through_any_daemon_of_its_store(ff, client):
    path = "/v1/scenes/streams-shared"
    ff.request("PUT", path, room(1)).ok()
    client.call("stream.start", scene="streams-shared", window=9, **DEPTH)
    client.frame()
    with Daemon(ff.data_dir, "--workers=1") as other:
        for depth, writer in enumerate([ff, other, other, ff], 2):
            revision = writer.request("PATCH", path, move(depth)).json()["revision"]
            frame = client.frame()
            assert state(frame) == (depth, 0, depth) and frame.header["revision"] == revision


def test_a_pick_is_of_the_state_last_sent(client):
    views = [{}, {"camera": {"target": [0, 0, 1]}}]
    client.call("stream.start", scene="room", window=1, views=views, **DEPTH)
    client.frame(), client.frame()
    client.notify("stream.update", patch=move(5))
    pick = client.call("stream.pick", x=2, y=2)
    assert (pick["id"], pick["node"]) == (7, "wall")
    assert pick["position"] == pytest.approx([0, 0, -2], abs=1e-4)
    assert client.call("stream.pick", x=2, y=2, view=1) is None
    assert client.refusal("stream.pick", x=2, y=2, view=2)["pointer"] == "/view"
    assert client.refusal("stream.pick", x=5, y=2)["pointer"] == "/x"
    assert client.frames == []


def test_a_pick_is_of_its_own_view_whatever_the_others_are(client):
    views = [{}, {"camera": lens(9, 9), "patch": move(3) | {"lights": None}}]
    client.call("stream.start", scene="room", views=views, **DEPTH)
    client.frame(), client.frame()
    assert client.call("stream.pick", x=8, y=8, view=1)["position"][2] == pytest.approx(-3)
    assert client.refusal("stream.pick", x=4, y=8)["pointer"] == "/y"


def test_several_streams_are_told_apart(ff, client):
    first, second = (client.call("stream.start", scene=room(d), **DEPTH)["stream"] for d in (1, 2))
    assert {client.frame().header["stream"] for _ in range(2)} == {first, second}
    assert client.refusal("stream.update")["code"] == "missing_field"
    client.notify("stream.update", stream=second, scene=move(3))
    frame = client.frame()
    assert frame.header["stream"] == second and state(frame) == (2, 1, 3)
    client.call("stream.stop", stream=second)
    assert client.refusal("stream.stop", stream=second)["status"] == 404
    assert client.call("stream.update") == {"update": 1}
    client.close()
    until(lambda: metric(ff, "streams") == metric(ff, "websockets") == 0)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_sent_the_last_frame_shows_the_last_state(client, seed):
    chance, wall, eye, updates, seq = random.Random(seed), 2, 0, 0, 0
    crowd = {f"n{index}": {} for index in range(1000 * seed)}  # enough to need a thread
    client.call("scene.patch", name="room", patch={"nodes": crowd})
    client.call("stream.start", scene="room", window=seed + 1, **DEPTH)
    for step in range(1, 200):
        if chance.random() < 0.5:
            wall = step
            client.notify("scene.patch", name="room", patch=move(wall))
        else:
            eye, updates = step, updates + 1
            padding = "x" * chance.choice([0, 5000])
            client.notify("stream.update", camera={"eye": [0, 0, eye]}, tag=padding)
        while step % 20 == 19:
            seq += 1
            shown = state(client.frame())
            client.notify("stream.ack", seq=seq)
            assert shown[0] == seq
            if shown[1:] == (updates, pytest.approx(wall + eye)):
                break
    assert is_quiet(client)
