"""What waiting requests and unread replies may hold, and refusals when little memory is left."""

import socket
import struct
import zlib
from pathlib import Path

import pytest
from gltf_kit import Model
from harness import Daemon, assert_busy
from puppet import Theatre, cap_memory, job, metric, until, view, worker_pids
from sockets import Connection, Socket, head, rpc

INSETS = [{"viewport": [0, 0, 1, 1]}] * 64
PADDING = "x" * 100000
MESH = {"nodes": {"cloud": {"mesh": {"positions": [0.5] * 30000, "mode": "points"}}}}


def held_by(daemon, request):
    """The bytes of a request that waits behind another."""
    before, count = metric(daemon, "queued_bytes"), metric(daemon, "queued_requests")
    pending = daemon.start(request)
    until(lambda: metric(daemon, "queued_requests") == count + 1)
    held = metric(daemon, "queued_bytes") - before
    pending.hang_up()
    until(lambda: metric(daemon, "queued_requests") == count)
    return held


def test_a_request_is_charged_for_what_it_brings_and_for_shared_insets_not_at_all(tmp_path):
    with Theatre(tmp_path) as daemon:
        daemon.request("PUT", "/v1/scenes/cloud", MESH).ok()
        first = daemon.start(job(view(1, "wait")))
        daemon.worker_of(1)
        floats = 4 * 30000
        assert held_by(daemon, job(view(2), scene=MESH)) > floats
        assert held_by(daemon, job(view(2), scene="cloud")) < 1000
        moved = {"nodes": {"cloud": {"position": [1, 0, 0]}}}
        assert held_by(daemon, job(view(2), scene="cloud", patch=moved)) > floats
        views = [view(2)] * 1000
        assert held_by(daemon, job(*views, insets=INSETS)) == held_by(daemon, job(*views)) > 10000
        daemon.go()
        assert first.marks() == [1]
        until(lambda: metric(daemon, "queued_bytes") == 0)


def test_queued_bytes_but_a_lone_or_a_small_request_is_taken(tmp_path):
    limit = 300000
    with Theatre(tmp_path, f"--max-queued-bytes={limit}") as daemon:
        assert daemon.play(job(view(1), tag="x" * 2 * limit)) == [1]
        pending = [daemon.start(job(view(2, "wait"), tag=PADDING))]
        daemon.worker_of(2)
        room = int(limit - metric(daemon, "queued_bytes") - held_by(daemon, job(view(3), tag="")))
        reply = daemon.request("POST", "/v1/render", job(view(3), tag="x" * (room + 1)))
        assert_busy(reply, "queued_bytes")
        pending.append(daemon.start(job(view(3), tag="x" * room)))
        until(lambda: metric(daemon, "queued_bytes") == limit)
        pending.append(daemon.start(job(view(4))))
        until(lambda: metric(daemon, "queued_requests") == 3)
        daemon.go()
        assert [one.marks() for one in pending] == [[2], [3], [4]]


def padded_scene(size):
    """Of that size as compact JSON."""
    return b'{"$schema":"' + b"x" * (size - 14) + b'"}'


def test_unsent_bytes_but_a_lone_or_a_small_reply_is_sent(tmp_path):
    large, room = 20 << 20, 100000  # more than the kernel takes off the daemon's hands
    sizes = {"large": large, "fits": room, "over": room + 1, "huge": 2 * large, "small": 100}
    with Theatre(tmp_path, f"--max-unsent-bytes={large + room}") as daemon:
        for name, size in sizes.items():
            daemon.request("PUT", f"/v1/scenes/{name}", padded_scene(size)).ok()
        assert len(daemon.request("GET", "/v1/scenes/huge").ok().body) == sizes["huge"]
        until(lambda: metric(daemon, "unsent_bytes") == 0)
        with Connection(daemon) as stalled, Socket(daemon) as client:
            stalled.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
            stalled.send(head("GET /v1/scenes/large"))
            until(lambda: metric(daemon, "unsent_bytes") == large)
            assert_busy(daemon.request("GET", "/v1/scenes/over"), "--max-unsent-bytes")
            daemon.request("GET", "/v1/scenes/fits").ok()
            assert client.refusal("scene.get", name="over")["status"] == 503
            client.call("scene.get", name="small")
        until(lambda: metric(daemon, "unsent_bytes") == 0)
        daemon.request("GET", "/v1/scenes/over").ok()


def test_answers_that_wait_for_the_rest_of_their_batch_are_unsent_bytes(tmp_path):
    with Theatre(tmp_path) as daemon:
        daemon.request("PUT", "/v1/scenes/s", padded_scene(100000)).ok()
        with Socket(daemon) as client:
            client.post([rpc("scene.get", 1, name="s"), rpc("render", 2, **job(view(1, "wait")))])
            daemon.worker_of(1)
            assert metric(daemon, "unsent_bytes") > 100000
        until(lambda: metric(daemon, "unsent_bytes") == 0)
        daemon.go()


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """Its importers inherit the daemon's cap."""
    with Daemon(tmp_path_factory.mktemp("capped"), "--workers=1") as daemon:
        if "san.so" in Path(f"/proc/{daemon.process.pid}/maps").read_text():
            pytest.skip("a sanitizer's shadow memory fits no cap")
        daemon.request("POST", "/v1/render", render()).ok()
        for pid in (daemon.process.pid, *worker_pids(daemon)):
            cap_memory(pid, 256 << 20)
        yield daemon
        daemon.request("POST", "/v1/render", render()).ok()
        assert metric(daemon, "worker_restarts_total") == 0


def render(**fields):
    return {"scene": {}, "camera": {"width": 8, "height": 8}} | fields


def png_head(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(bytes(100)), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def crowd(triangles, copies):
    model = Model()
    primitive = model.primitive(indices=[0, 1, 2] * triangles)
    for _ in range(copies):
        model.node(primitive)
    return model.glb()


DEMANDS = {
    "side": ("/v1/render", render(camera={"width": 16385, "height": 4000}), "16384"),
    "pixels": ("/v1/render", render(camera={"width": 16384, "height": 4097}), "pixels"),
    "views": ("/v1/render", render(views=[{}] * 100001), "100000 views"),
    "image side": ("/v1/assets", png_head(16385, 16385), "16384"),
    "image pixels": ("/v1/assets", png_head(16384, 16384), "pixels"),
    "triangles": ("/v1/assets", crowd(10000, 10001), "triangles"),
}


@pytest.mark.parametrize("path, body, words", DEMANDS.values(), ids=DEMANDS)
def test_a_small_demand_for_much_memory_is_refused_by_its_limit(capped, path, body, words):
    problem = capped.request("POST", path, body).problem(422)
    assert problem["code"] == "over_limit" and words in problem["detail"]


@pytest.mark.parametrize("path", ["/v1/render", "/v1/assets"])
def test_a_declared_length_takes_no_memory(capped, path):
    with Connection(capped, head(f"POST {path}", f"Content-Length: {(1 << 30) + 1}")) as client:
        assert "--max-" in client.reply().problem(413)["detail"]


def test_the_most_views_with_the_most_insets_fit_under_the_cap(capped):
    views = [{}] * 99999 + [{"camera": {"width": 0}}]
    problem = capped.request("POST", "/v1/render", render(views=views, insets=INSETS)).problem(422)
    assert problem["pointer"] == "/views/99999/camera/width"
