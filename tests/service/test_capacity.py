"""Each limit of the network layer at N and N+1, its deadlines, and clients that stall or leave."""

import json
import socket

import numpy as np
import pytest
from harness import assert_busy
from props import encode_image
from puppet import Theatre, job, metric, until, view
from sockets import PING, PONG, TEXT, Connection, Socket, fragment, head, rpc

IMAGE = encode_image(np.zeros((4, 4, 3)))
LIMITS = {
    "json_bytes": 200000,
    "asset_bytes": len(IMAGE),
    "head_bytes": 500,
    "buffered_bytes": 300000,
    "uploads": 2,
    "batch_calls": 3,
    "socket_renders": 2,
    "socket_streams": 2,
    "socket_scenes": 2,
    "connection_credit": 1000000,
}
REQUEST = json.dumps(job(view(1))).encode()


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    flags = [f"--max-{name.replace('_', '-')}={value}" for name, value in LIMITS.items()]
    with Theatre(tmp_path_factory.mktemp("small"), *flags) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    flags = [f"--{state}-timeout=1" for state in ("idle", "receive", "send", "socket")]
    folder = tmp_path_factory.mktemp("hasty")
    (folder / "token").write_text("t")
    with Theatre(folder, *flags, f"--token-file={folder}/token", token="t") as daemon:
        yield daemon


def post(body, *headers, length=None):
    return head("POST /v1/render", f"Content-Length: {length or len(body)}", *headers) + body


def test_info_lists_the_limits(small):
    limits = small.request("GET", "/v1/info").json()["limits"]
    assert limits.items() >= (LIMITS | {"import_timeout": 300, "idle_timeout": 75}).items()


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body[:9], body[9:]])])
def test_body_bytes_whether_declared_or_chunked(small, wrap):
    for path, body, flag in [
        ("/v1/render", REQUEST.ljust(LIMITS["json_bytes"]), "--max-json-bytes"),
        ("/v1/assets", IMAGE, "--max-asset-bytes"),
    ]:
        small.request("POST", path, wrap(body)).ok()
        assert flag in small.request("POST", path, wrap(body + b" ")).problem(413)["detail"]


def test_head_bytes(small):
    for extra, status in [(0, 200), (1, 431)]:
        padding = LIMITS["head_bytes"] - len(head("GET /healthz", "X: ")) + extra
        with Connection(small, head("GET /healthz", "X: " + "x" * padding)) as client:
            assert client.reply().status == status


def test_message_bytes_also_across_fragments(small):
    message = json.dumps(rpc("auth", 1, token="")).encode().ljust(LIMITS["json_bytes"])
    with Socket(small) as client:
        assert "result" in client.send(fragment(TEXT, message)).text()
        client.send(fragment(TEXT, message, final=False) + fragment(0, b" "))
        assert client.close_code() == 1009


def test_buffered_bytes(small):
    held = 199999
    with Connection(small, post(REQUEST.ljust(held), length=held + 1)) as holder:
        until(lambda: metric(small, "buffered_bytes") == held)
        room = LIMITS["buffered_bytes"] - held
        small.request("POST", "/v1/render", REQUEST.ljust(room)).ok()
        assert_busy(small.request("POST", "/v1/render", REQUEST.ljust(room + 1)), "buffered-bytes")
        with Socket(small) as client:
            assert client.send(fragment(TEXT, b" " * (room + 1))).close_code() == 1013
        holder.send(b" ").reply().ok()
    until(lambda: metric(small, "buffered_bytes") == 0)


def test_a_running_render_holds_no_buffered_bytes(tmp_path):
    with Theatre(tmp_path) as daemon:
        pending = daemon.start(job(view(1, "wait"), tag="x" * 100000))
        daemon.worker_of(1)
        assert metric(daemon, "buffered_bytes") == 0
        daemon.go()
        assert pending.marks() == [1]


def test_clients_may_leave_at_any_moment(small):
    large = post(REQUEST.ljust(5000))
    put = json.dumps(rpc("scene.put", name="left", scene={})).encode()
    for _ in range(20):
        Connection(small, large).close()
        Connection(small, large[:-1]).close()
        Connection(small, head("GET /v1/openapi.json")).close()
        Socket(small).send(fragment(TEXT, put.ljust(5000))).close()
        Socket(small).post(rpc("stream.start", **job(view(1)))).close()
    until(lambda: metric(small, "connections") == 1 and metric(small, "websockets") == 0)
    until(lambda: metric(small, "tasks") == metric(small, "buffered_bytes") == 0)
    small.wait_until_idle()


def test_uploads_and_that_an_abandoned_one_leaves_nothing(small):
    start = head("POST /v1/assets", f"Content-Length: {len(IMAGE)}") + IMAGE[:20]
    small.upload("a.png", IMAGE)
    before = set(small.data_dir.rglob("*"))
    with Connection(small, start), Connection(small, start) as second:
        until(lambda: metric(small, "uploads") == 2)
        assert_busy(small.request("POST", "/v1/assets", IMAGE), "--max-uploads")
        second.send(IMAGE[20:]).reply().ok()
    until(lambda: metric(small, "uploads") == 0)
    assert set(small.data_dir.rglob("*")) == before


def test_connections_but_probes_are_still_answered(tmp_path):
    with Theatre(tmp_path, "--max-connections=2") as daemon:
        with Connection(daemon) as first, Connection(daemon) as second:
            for client in (first, second):
                client.send(post(REQUEST)).reply().ok()
            assert_busy(daemon.request("POST", "/v1/render", REQUEST), "--max-connections")
            assert daemon.request("GET", "/healthz").status == 200
        until(lambda: daemon.request("POST", "/v1/render", REQUEST).status == 200)


def test_calls_in_a_batch_and_the_bytes_of_its_answers(small):
    scene = {"nodes": {f"{n:40}": {} for n in range(2500)}}
    with Socket(small) as client:
        assert len(client.post([rpc("auth", 1, token="")] * 3).text()) == 3
        problem = client.post([rpc("auth", 1, token="")] * 4).text()["error"]["data"]
        assert "--max-batch-calls" in problem["detail"]
        client.call("scene.put", name="s", scene=scene, ephemeral=True)
        answers = client.post([rpc("scene.get", 1, name="s")] * 3).text()
        assert ["result" in answer for answer in answers] == [True, True, False]


def test_streams_and_scenes_on_a_socket(small):
    with Socket(small) as client:
        for name in "aba":
            client.call("scene.put", name=name, scene={}, ephemeral=True)
        problem = client.refusal("scene.put", name="c", scene={}, ephemeral=True)
        assert "--max-socket-scenes" in problem["detail"]
        streams = [client.call("stream.start", **job(view(1))) for _ in range(2)]
        assert "--max-socket-streams" in client.refusal("stream.start", **job(view(1)))["detail"]
        client.call("stream.stop", **streams[0])
        client.call("stream.start", **job(view(1)))


def test_further_renders_on_a_socket_wait_their_turn(tmp_path):
    with Theatre(tmp_path, "--max-socket-renders=2") as daemon, Socket(daemon) as client:
        client.post(*(rpc("render", mark, **job(view(mark, "wait"))) for mark in (1, 2, 3)))
        daemon.worker_of(1)
        until(lambda: metric(daemon, "queued_requests") >= 2)
        assert metric(daemon, "queued_requests") == 2
        daemon.go()
        assert sorted(client.text()["id"] for _ in range(3)) == [1, 2, 3]


def test_a_stream_waits_for_room_in_a_full_queue(tmp_path):
    with Theatre(tmp_path, "--max-queued-requests=1") as daemon, Socket(daemon) as client:
        pending = daemon.start(job(view(1, "wait")))
        daemon.worker_of(1)
        assert client.refusal("render", **job(view(2)))["status"] == 503
        client.call("stream.start", **job(view(3)))
        daemon.go()
        frame = client.frame()
        assert (frame.header["seq"], frame["depth"][0, 0], pending.marks()) == (1, 3, [1])


def test_a_socket_that_stops_reading_holds_only_itself_and_leaving_cancels(small):
    with Socket(small) as client:
        client.post(rpc("render", 1, **job(*[view(1)] * 2000, side=256)))
        client.post(rpc("stream.start", 2, **job(view(1), side=256)))
        until(lambda: metric(small, "frame_bytes") > LIMITS["connection_credit"] / 2)
        assert small.play(job(view(5))) == [5]
        assert metric(small, "frame_bytes") < 2 * LIMITS["connection_credit"]
        assert metric(small, "queued_views") > 1000
    small.wait_until_idle()


def test_a_socket_that_reads_no_answers_is_not_read_either(small):
    pings = fragment(PING, bytes(125)) * 8000
    with Socket(small) as client, pytest.raises(socket.timeout):
        client.socket.settimeout(0.5)
        for _ in range(200):
            client.send(pings)


def test_each_state_of_a_connection_has_a_deadline(hasty):
    token = "Authorization: Bearer t"
    silent, idle = Connection(hasty), Connection(hasty, head("GET /healthz"))
    stalled = [
        Connection(hasty, b"GET /healthz HTTP/1.1\r\nHo"),
        Connection(hasty, post(b"{", token, length=9)),
        Connection(hasty, head("POST /v1/assets", token, "Content-Length: 9")),
    ]
    anonymous, deaf = Socket(hasty), Socket(hasty, token)
    unread = Connection(hasty, post(json.dumps(job(*[view(1)] * 900, side=256)).encode(), token))
    until(lambda: metric(hasty, "views_total") > 0)
    assert silent.is_over() and idle.reply().ok() and idle.is_over()
    for client in stalled:
        assert client.reply().problem(408) and client.is_over()
    assert (anonymous.close_code(), deaf.close_code()) == (1008, 1001)
    hasty.wait_until_idle()
    assert metric(hasty, "renders_cancelled_total") == 1
    for client in (silent, idle, anonymous, deaf, unread, *stalled):
        client.close()


def test_a_message_that_stalls_has_a_deadline_though_pings_are_answered(hasty):
    with Socket(hasty, "Authorization: Bearer t") as client:
        client.send(fragment(TEXT, b" " * 100000, final=False))
        for _ in range(40):
            opcode, payload = client.receive()
            if opcode != PING:
                break
            client.send(fragment(PONG) + fragment(0, b" ", final=False))
        assert payload == (1008).to_bytes(2, "big") + b"a message stalled (--receive-timeout)"
    until(lambda: metric(hasty, "buffered_bytes") == 0)


def test_a_wrong_token_ends_its_batch(hasty):
    calls = [rpc("auth", 1, token="x"), rpc("auth", 2, token="t")]
    with Socket(hasty) as client:
        assert client.post(calls + [rpc("scene.put", 3, name="s", scene={})]).close_code() == 1008
    until(lambda: metric(hasty, "websockets") == metric(hasty, "tasks") == 0)
    hasty.request("GET", "/v1/scenes/s").problem(404)


def test_view_seconds_bound_a_longer_timeout(tmp_path):
    with Theatre(tmp_path, "--max-view-seconds=1") as daemon:
        assert daemon.play(job(view(1), timeout=600)) == [1]
        daemon.request("POST", "/v1/render", job(view(2, "wait"), timeout=600)).problem(504)


def test_no_deadline_cuts_a_slow_render_or_a_socket_that_answers_pings(hasty):
    token = "Authorization: Bearer t"
    slow = post(json.dumps(job(view(1, "wait"))).encode(), token)
    with Connection(hasty, slow) as waiting, Socket(hasty, token) as client:
        for _ in range(4):
            assert client.receive()[0] == PING
            client.send(fragment(PONG))
        hasty.go()
        assert waiting.reply().status == 200
