"""What a view waits for: long views, room in memory, and no longer than its timeout."""

import time

import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from puppet import Pending, Theatre, job, metric, until, view, worker_pids

SIDE = 200
VIEW_BYTES = SIDE * SIDE * (2 * 4 + 16)  # its depths twice, and what it takes to draw them


def test_a_short_view_passes_long_ones_on_a_spare_worker(tmp_path):
    with Theatre(tmp_path, workers=2, spares=True) as ff:
        long = [ff.start(job(view(mark, "wait"))) for mark in (1, 2)]
        held = until(lambda: len({pid for pid, _ in ff.log()}) == 2 and set(worker_pids(ff)))
        assert ff.play(job(view(3), view(4))) == [3, 4]
        assert ff.worker_of(3) not in held and len(ff.log()) == 4
        ff.go()
        assert [pending.marks() for pending in long] == [[1], [2]]


def test_views_that_will_be_long_leave_the_spares_to_short_ones(tmp_path):
    with Theatre(tmp_path, spares=True) as ff:
        long = [ff.start(job(view(1, "wait"), quality="best")) for _ in range(6)]
        until(lambda: metric(ff, "queued_requests") == 6 and ff.started())
        assert ff.play(job(view(2))) == [2]
        assert ff.started() == [1, 2]
        ff.go()
        assert [pending.marks() for pending in long] == [[1]] * 6


def test_a_timeout_covers_the_wait_and_costs_no_worker(tmp_path):
    with Theatre(tmp_path) as ff:
        first = ff.start(job(view(1, "wait"), quality="best"))
        ff.worker_of(1)
        reply = ff.request("POST", "/v1/render", job(view(2), quality="best", timeout=0.1))
        assert "wait" in reply.problem(504)["detail"]
        ff.go()
        assert first.marks() == [1] and ff.started() == [1]
        assert metric(ff, "worker_restarts_total") == 0


def test_a_timeout_leaves_out_a_pause_of_the_reader(tmp_path):
    with Theatre(tmp_path, "--max-connection-credit=1M") as ff:
        paused = ff.start(job(*[view(1)] * 100, side=256, timeout=3))
        ff.worker_of(1)
        time.sleep(3.3)
        assert len(ff.started()) < 100
        assert paused.marks() == [1] * 100


def test_a_view_waits_for_room_and_only_small_ones_pass_it(tmp_path):
    with Theatre(tmp_path, f"--max-view-memory={VIEW_BYTES * 3 // 2}", workers=3) as ff:
        pending = []
        for mark, side in [(1, SIDE), (2, SIDE), (3, SIDE // 2)]:
            pending.append(ff.start(job(view(mark, "wait"), side=side)))
            until(lambda: metric(ff, "queued_requests") == len(pending))
        ff.worker_of(1)
        assert ff.play(job(view(4))) == [4]
        assert ff.started() == [1, 4]
        until(lambda: metric(ff, "view_memory_bytes") == VIEW_BYTES)
        ff.go()
        assert [each.marks() for each in pending] == [[1], [2], [3]]
        until(lambda: metric(ff, "view_memory_bytes") == 0)


@pytest.mark.parametrize(
    "limit, counted",
    [(4096, 4 * (16 + 32 + 139)), (1024, 400), (300, 300 - 32)],
    ids=["whole", "in tiles", "alone"],
)
def test_room_is_kept_for_glass(tmp_path, limit, counted):
    """In MiB, for 4 Mi pixels of four samples. Their planes count as 32, and without glass it
    takes 192 to draw them."""
    request = job(view(1, "wait"), side=2048, effects={"antialias": "high"})
    with Theatre(tmp_path, f"--max-view-memory={limit}M") as ff:
        pending = ff.start(request | {"outputs": {"color": "raw"}})
        ff.worker_of(1)
        until(lambda: metric(ff, "view_memory_bytes") > 0)
        assert metric(ff, "view_memory_bytes") == (counted + 32) << 20
        pending.hang_up()
        ff.go()


def test_a_view_that_can_never_fit_is_refused(tmp_path):
    with Theatre(tmp_path, f"--max-view-memory={VIEW_BYTES}", workers=2) as ff:
        assert ff.play(job(*map(view, range(9)), side=SIDE)) == list(range(9))
        reply = ff.request("POST", "/v1/render", job(view(1), side=SIDE + 1))
        assert "view_memory" in reply.problem(422)["detail"]


@ON_BOTH_BACKENDS
def test_a_view_that_is_abandoned_stops_and_spoils_no_later_one(tmp_path, backend):
    sun = {"type": "directional", "direction": [-1, -2, -1]}
    scene = {
        "nodes": {"ball": {"shape": "sphere"}, "box": {"shape": "box", "position": [0, -1, 0]}}
    }
    request = {"scene": scene | {"lights": {"sun": sun}}, "outputs": {"color": "raw"}}
    request |= {"effects": {"antialias": "best"}, "camera": {"width": 24, "height": 24}}
    endless = request | {"camera": {"width": 1000, "height": 1000}}
    endless["insets"] = [{"viewport": [0, 0, 1000, 1000]}] * 64
    with BackendDaemon(tmp_path, backend, "--workers=1") as ff:
        before, (worker,) = ff.frames(request)[0]["color"], ff.workers()
        pending = Pending(ff, endless)
        until(lambda: ff.workers()[0]["cpu_seconds"] > worker["cpu_seconds"] + 0.2)
        pending.hang_up()
        until(lambda: metric(ff, "view_memory_bytes") == 0)
        assert (ff.frames(request)[0]["color"] == before).all()
        assert [(each["pid"], each["views"]) for each in ff.workers()] == [(worker["pid"], 2)]
