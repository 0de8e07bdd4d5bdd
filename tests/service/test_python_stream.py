"""The Python client over the WebSocket."""

from concurrent.futures import ThreadPoolExecutor

import farframe
import pytest
from harness import PATIENCE
from props import lens, panel
from relay import Relay

WALL = {"nodes": {"wall": panel(2, id=7)}}


@pytest.fixture
def client(ff):
    with farframe.Client(ff.url) as client:
        yield client


def depths(state):
    return [round(float(frame["depth"][0, 0]), 3) for frame in state]


def wall_at(depth):
    return {"nodes": {"wall": {"position": [0, 0, -depth]}}}


def cameras_at(*places):
    return [{"camera": {"eye": [0, 0, z]}} for z in places]


def test_a_step_shows_its_update_in_every_view(client):
    with client.stream(WALL, camera=lens(), views=cameras_at(0, 1, 2), outputs="depth") as stream:
        for depth in range(3, 12):
            state = stream.step(patch=wall_at(depth))
            assert depths(state) == [depth, depth + 1, depth + 2]
            assert len({frame.header["seq"] for frame in state}) == 1
        hit = stream.pick(20, 15)
        assert (hit["node"], hit["id"], hit["distance"]) == ("wall", 7, pytest.approx(11))


def test_a_slow_reader_skips_to_the_newest_state(client):
    with client.stream(WALL, camera=lens(), outputs="depth", window=1) as stream:
        for depth in range(3, 30):
            stream.update(patch=wall_at(depth))
        assert [depths(stream.receive()), depths(next(iter(stream)))] == [[2], [29]]
        with pytest.raises(TimeoutError):
            stream.receive(timeout=0.05)


def test_views_and_outputs_may_change(client):
    with client.stream(WALL, camera=lens(), outputs=["depth", "id"], window=1) as stream:
        stream.update(views=cameras_at(1, 2))
        assert [depths(stream.receive()), depths(stream.receive())] == [[2], [3, 4]]
        (frame,) = stream.step(views=None, outputs=["normal"])
        assert list(frame) == ["normal"]
        assert sorted(stream.step(outputs={"id": "raw"})[0]) == ["id", "normal"]


def test_a_refused_update_changes_nothing(client):
    with client.stream(WALL, camera=lens(), outputs="depth") as stream:
        with pytest.raises(farframe.Problem, match="/camera/width"):
            stream.update(camera={"width": 0}, views=cameras_at(1, 2))
        assert depths(stream.step(patch=wall_at(5))) == [5]


def test_a_stream_follows_its_stored_scene_through_a_failure(client):
    client.put_scene("followed", WALL)
    with client.stream("followed", camera=lens(), outputs="depth", window=1) as stream:
        assert depths(stream.receive(PATIENCE)) == [2]
        client.delete_scene("followed")
        with pytest.raises(farframe.Problem, match="followed"):
            stream.receive(PATIENCE)
        client.put_scene("followed", {"nodes": {"wall": panel(6)}})
        assert depths(stream.receive(PATIENCE)) == [6]
    client.delete_scene("followed")


def test_threads_share_a_socket_and_its_ephemeral_scene(client):
    def walk(start):
        with farframe.Stream(socket, "mine", camera=lens(), outputs="depth") as stream:
            return [depths(stream.step(camera={"eye": [0, 0, start + z]}))[0] for z in range(5)]

    with client.socket() as socket, ThreadPoolExecutor() as pool:
        socket.call("scene.put", name="mine", scene=WALL, ephemeral=True)
        assert list(pool.map(walk, [0, 10])) == [[2, 3, 4, 5, 6], [12, 13, 14, 15, 16]]
        frames = socket.render("mine", camera=lens(), views=cameras_at(1, 2), outputs="depth")
        assert depths(frames) == [3, 4]
        assert "mine" not in client.scenes()


def test_a_lost_socket_raises_instead_of_hanging(ff):
    with Relay(ff) as relay, farframe.Client(relay.url) as client:
        relay.allowance = 2000
        with client.stream(WALL, camera=lens(), outputs="depth") as stream:
            for attempt in (stream.receive, stream.receive, stream.step):
                with pytest.raises(ConnectionError):
                    attempt()
