"""Order, fairness, credit and cancelling, with puppet workers."""

import http.client
import json
import random

import pytest
import websocket
from harness import FRAMES_TYPE, PATIENCE, split_frames
from puppet import Theatre, job, marks, metric, until, view


@pytest.fixture
def one_worker(tmp_path):
    with Theatre(tmp_path) as ff:
        yield ff


def test_views_are_shared_among_workers_and_arrive_in_order(tmp_path):
    with Theatre(tmp_path, workers=3) as ff:
        pending = ff.start(job(view(0, "wait"), *map(view, range(1, 500))))
        until(lambda: len(set(ff.started())) == 500)  # none is left behind the slow one
        ff.go()
        assert pending.marks() == list(range(500))
        assert sorted(ff.started()) == list(range(500))


def test_a_frame_is_sent_as_soon_as_it_is_done(one_worker):
    pending = one_worker.start(job(*map(view, range(30)), view(30, "wait")))
    response, body = pending.connection.getresponse(), b""
    while body.count(b"FFR1") < 30:
        body += response.read1()
    one_worker.go()
    assert marks(split_frames(body + response.read())) == list(range(31))
    pending.hang_up()


def test_a_short_request_does_not_wait_for_a_long_one(one_worker):
    long = one_worker.start(job(*[view(1, seconds=0.005)] * 20_000))
    one_worker.worker_of(1)
    assert one_worker.play(job(view(2), view(3))) == [2, 3]
    assert one_worker.started().index(3) < 10_000
    long.hang_up()


def test_a_disconnect_cancels_the_views_that_have_not_started(one_worker):
    pending = one_worker.start(job(view(1, "wait"), *[view(2)] * 1000))
    one_worker.worker_of(1)
    pending.hang_up()
    until(lambda: metric(one_worker, "renders_cancelled_total") == 1)
    one_worker.go()
    assert one_worker.play(job(view(3))) == [3]
    assert one_worker.started() == [1, 3]
    one_worker.wait_until_idle()


def test_a_reader_that_stops_costs_its_credit_and_holds_no_worker(tmp_path):
    credit, side = 4 << 20, 256
    with Theatre(tmp_path, f"--max-connection-credit={credit}") as ff:
        stalled = ff.start(job(*[{}] * 100_000, side=side))
        until(lambda: metric(ff, "frame_bytes") >= credit)
        for mark in range(1, 50):
            assert ff.play(job(view(mark))) == [mark]
        assert metric(ff, "frame_bytes") < 1.2 * credit and metric(ff, "shared_bytes") < 3 * credit
        assert ff.started().count(0) < 200  # the credit's 16, and what the kernel buffers

        before, response = ff.started().count(0), stalled.connection.getresponse()
        response.read((before + 50) * side * side * 4)
        assert ff.started().count(0) >= before + 49
        response.close()
        stalled.hang_up()
        ff.wait_until_idle()


def test_a_view_larger_than_all_credit_is_served(tmp_path):
    with Theatre(tmp_path, "--max-connection-credit=1", "--max-total-credit=1", workers=2) as ff:
        requests = [ff.start(job(*map(view, range(5)), side=64)) for _ in range(3)]
        assert [pending.marks() for pending in requests] == [list(range(5))] * 3


@pytest.mark.parametrize("limit, views", [("queued-requests=2", 1), ("queued-views=6", 3)])
def test_a_full_queue_refuses_and_recovers(tmp_path, limit, views):
    with Theatre(tmp_path, f"--max-{limit}") as ff:
        admitted = [ff.start(job(*[view(1, "wait")] * views)) for _ in range(2)]
        until(lambda: metric(ff, "queued_requests") == 2)
        refusal = ff.request("POST", "/v1/render", job(view(2)))
        assert limit.split("=")[0].replace("-", "_") in refusal.problem(503)["detail"]
        assert "Retry-After" in refusal.headers
        ff.go()
        assert [pending.marks() for pending in admitted] == [[1] * views] * 2
        assert ff.play(job(view(2))) == [2]


def test_a_steady_load_maps_no_more_memory(one_worker):
    for _ in range(100):
        one_worker.play(job(view(1), side=128))
    assert metric(one_worker, "shared_bytes") <= 4 * 128 * 128 * 8


def names_in(frame):
    """The puppet gives its scene's nodes as warnings, beside the daemon's own about patches."""
    return {text for text in frame.header["warnings"] if not text.startswith("a patch added")}


def test_workers_see_each_views_own_scene_whatever_came_before(tmp_path):
    dice, names = random.Random(5), "abcdefgh"

    def change(nodes):
        patch = {name: dice.choice([{}, None]) for name in dice.sample(names, 3)}
        return {"nodes": patch}, {n for n in {*nodes, *patch} if patch.get(n, {}) is not None}

    with Theatre(tmp_path, workers=2) as ff:
        stored = {f"scene{n}": set() for n in range(6)}  # more than a worker holds
        for name in stored:
            ff.request("PUT", f"/v1/scenes/{name}", {"nodes": {}}).ok()
        for _ in range(60):
            name = dice.choice(list(stored))
            patch, stored[name] = change(stored[name])
            ff.request("PATCH", f"/v1/scenes/{name}", patch).ok()
            patches, expected = zip(*(change(stored[name]) for _ in range(dice.randint(1, 9))))
            frames = ff.frames(job(*({"patch": patch} for patch in patches), scene=name))
            assert tuple(names_in(frame) for frame in frames) == expected


def test_a_large_scene_and_its_patches_reach_the_worker_whole(one_worker):
    nodes = {f"node {n}": {"position": [n, 0, 0]} for n in range(20_000)}
    halved = {"patch": {"nodes": dict.fromkeys(list(nodes)[::2])}}
    frames = one_worker.frames(job({}, halved, {}, scene={"nodes": nodes}))
    seen = [set(frame.header["warnings"]) for frame in frames]
    assert seen == [set(nodes), set(list(nodes)[1::2]), set(nodes)]


def test_a_failure_midway_ends_frames_with_a_problem_that_points_at_its_view(one_worker):
    request = json.dumps(job(view(0), view(1), view(2, "refuse"), view(3))).encode()
    reply = one_worker.request("POST", "/v1/render", request, {"Accept": FRAMES_TYPE})
    frames = split_frames(reply.ok().body)
    assert marks(frames) == [0, 1, "invalid_value"]
    assert frames[2].header["error"]["pointer"] == "/views/2/camera"
    assert metric(one_worker, "worker_restarts_total") == 0


def test_a_failure_midway_aborts_a_zip(one_worker):
    with pytest.raises((ConnectionError, http.client.IncompleteRead)):
        one_worker.request("POST", "/v1/render", job(view(0), view(1, "refuse")))


def open_stream(ff, request):
    socket = websocket.create_connection(f"ws://127.0.0.1:{ff.port}/v1/stream", timeout=PATIENCE)
    notify(socket, "stream.start", **request)
    return socket


def notify(socket, method, **params):
    socket.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))


def test_a_stream_goes_ahead_of_views_that_were_waiting(one_worker):
    bulk = one_worker.start(job(view(1, "wait"), *[view(2)] * 100))
    one_worker.worker_of(1)
    stream = open_stream(one_worker, job(view(3)))
    until(lambda: metric(one_worker, "queued_requests") == 2)
    one_worker.request("GET", "/healthz").ok()  # a later turn of the loop: the queue has acted
    one_worker.go()
    assert marks(split_frames(stream.recv())) == [3]
    assert bulk.marks() == [1, *[2] * 100]
    assert one_worker.started()[:2] == [1, 3]
    stream.close()


def test_bulk_work_keeps_a_share_beside_a_stream_that_never_rests(one_worker):
    stream = open_stream(one_worker, job(*[view(1, seconds=0.005)] * 20_000))
    one_worker.worker_of(1)
    assert one_worker.play(job(*[view(2, seconds=0.005)] * 20)) == [2] * 20
    started = one_worker.started()
    contested = started[started.index(2) : len(started) - started[::-1].index(2)]
    assert started.count(1) < 10_000 and contested.count(1) > 0
    stream.shutdown()
