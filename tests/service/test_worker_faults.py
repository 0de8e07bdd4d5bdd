"""Workers that are killed, crash, hang, lose their context or cannot start."""

import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from puppet import Theatre, is_running, job, metric, until, view, worker_pids

on_both_kinds = pytest.mark.parametrize("device", ["software", "0"], ids=["software", "gpu"])


@on_both_kinds
def test_a_worker_killed_in_a_view_costs_no_request(tmp_path, device):
    with Theatre(tmp_path, device=device) as ff:
        pending = ff.start(job(*map(view, range(20)), view(20, "wait"), view(21)))
        os.kill(ff.worker_of(20), signal.SIGKILL)
        until(lambda: ff.started().count(20) == 2)
        ff.go()
        assert pending.marks() == list(range(22))
        assert metric(ff, "worker_restarts_total") == 1


@pytest.mark.parametrize("kills, outcome", [(7, 1), (8, "renderer_crashed")])
def test_a_view_outlasts_seven_kills(tmp_path, kills, outcome):
    with Theatre(tmp_path, workers=8) as ff:
        pending = ff.start(job(view(0), view(1, "wait")))
        for count in range(1, kills + 1):
            until(lambda count=count: ff.started().count(1) == count)
            os.kill(ff.worker_of(1), signal.SIGKILL)
        ff.go()
        assert pending.marks() == [0, outcome]


@pytest.mark.parametrize(
    "device, cue", [("software", "crash once"), ("0", "crash once"), ("0", "lose once")]
)
def test_one_crash_or_lost_context_is_not_noticed(tmp_path, device, cue):
    with Theatre(tmp_path, device=device) as ff:
        views = [view(n, cue) if n == 25 else view(n) for n in range(50)]
        assert ff.play(job(*views)) == list(range(50))
        assert metric(ff, "worker_restarts_total") == 1


@pytest.mark.parametrize("device, cue", [("software", "crash"), ("0", "crash"), ("0", "lose")])
def test_a_request_that_crashes_workers_fails_alone_after_one_retry(tmp_path, device, cue):
    with Theatre(tmp_path, device=device, workers=2) as ff:
        bystander = ff.start(job(*(view(n, seconds=0.001) for n in range(100, 300))))
        views = [view(n, cue) if n == 25 else view(n) for n in range(50)]
        assert ff.play(job(*views)) == [*range(25), "renderer_crashed"]
        assert bystander.marks() == list(range(100, 300))
        assert ff.started().count(25) == 2
        ff.wait_until_idle()


def test_a_crash_in_the_first_view_is_a_500_that_names_the_signal(tmp_path):
    with Theatre(tmp_path) as ff:
        problem = ff.request("POST", "/v1/render", job(view(1, "crash"))).problem(500)
        assert problem["code"] == "renderer_crashed" and "SIGABRT" in problem["detail"]
        assert ff.play(job(view(2))) == [2]


def test_a_hung_worker_is_killed_at_the_deadline_and_its_other_work_goes_on(tmp_path):
    with Theatre(tmp_path) as ff, ThreadPoolExecutor() as pool:
        hung = pool.submit(ff.request, "POST", "/v1/render", job(view(1, "wait"), timeout=1.25))
        pid = ff.worker_of(1)
        assert ff.play(job(view(2), view(3))) == [2, 3]
        assert "1.25 seconds" in hung.result().problem(504)["detail"]
        until(lambda: not is_running(pid))
        assert metric(ff, "deadline_kills_total") == 1


def test_a_stopped_worker_is_found_out(tmp_path):
    with Theatre(tmp_path) as ff:
        os.kill(worker_pids(ff)[0], signal.SIGSTOP)
        ff.request("POST", "/v1/render", job(view(1), timeout=0.1)).problem(504)
        assert ff.play(job(view(2))) == [2]


def test_readiness_follows_the_workers(tmp_path):
    with Theatre(tmp_path, workers=2) as ff:
        (tmp_path / "broken").touch()
        first, second = worker_pids(ff)
        os.kill(first, signal.SIGKILL)
        assert first not in worker_pids(ff)
        assert ff.request("GET", "/readyz").status == 200 and ff.play(job(view(1))) == [1]

        os.kill(second, signal.SIGKILL)
        assert [ff.request("GET", path).status for path in ("/readyz", "/healthz")] == [503, 200]
        refusal = ff.request("POST", "/v1/render", job(view(2)))
        assert "strings are cut" in refusal.problem(503)["detail"]
        assert "Retry-After" in refusal.headers

        (tmp_path / "broken").unlink()
        until(lambda: ff.request("GET", "/readyz").status == 200)
        assert ff.play(job(view(3))) == [3]


def test_a_daemon_whose_workers_cannot_start_says_why_and_exits(tmp_path, capfd):
    (tmp_path / "broken").touch()
    with pytest.raises(RuntimeError):
        Theatre(tmp_path)
    assert "farframed: the puppet's strings are cut" in capfd.readouterr().err


def test_a_busy_worker_dies_with_the_daemon(tmp_path):
    with Theatre(tmp_path) as ff:
        pending = ff.start(job(view(1, "wait")))
        pid = ff.worker_of(1)
        ff.kill()
        until(lambda: not is_running(pid))
        pending.hang_up()


def test_a_hung_worker_does_not_hold_up_a_shutdown(tmp_path):
    with Theatre(tmp_path, "--drain-timeout=0.05") as ff:
        pending = ff.start(job(view(1, "wait")))
        pid = ff.worker_of(1)
    assert not is_running(pid)
    pending.hang_up()


def test_each_gpu_gets_one_worker_and_software_one_a_core(tmp_path):
    for name, flags, expected in [
        ("gpus", ["--require-gpu"], [False, False]),
        ("one", ["--device=1"], [False]),
        ("cores", ["--device=software"], [True]),
    ]:
        (tmp_path / name).mkdir()
        one_core = {min(os.sched_getaffinity(0))}
        pin = lambda cores=one_core: os.sched_setaffinity(0, cores)  # noqa: E731
        with Theatre(tmp_path / name, *flags, device=None, preexec_fn=pin) as ff:
            workers = ff.request("GET", "/v1/info").json()["workers"]
            assert [worker["software"] for worker in workers] == expected
            assert [worker["backend"] == "cpu" for worker in workers] == expected


@on_both_kinds
def test_every_request_is_right_amid_kills_and_disconnects(tmp_path, device):
    def client(seed):
        dice = random.Random(seed)
        for _ in range(25):
            expected = [dice.randrange(1000) for _ in range(dice.choice([1, 3, 60]))]
            views = [view(n, *["extra"][: n % 2], seconds=n % 7 // 6 / 500) for n in expected]
            pending = ff.start(job(*views, side=dice.choice([1, 30, 200])))
            if dice.random() < 0.3:
                pending.hang_up()
            else:
                assert pending.marks() == expected

    flags = ["--max-connection-credit=1M", "--max-total-credit=3M"]
    with Theatre(tmp_path, *flags, device=device, workers=3, stderr=subprocess.DEVNULL) as ff:
        with ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(client, seed) for seed in range(6)]
            for count in (100, 400, 700):
                until(lambda count=count: len(ff.log()) > count or all(c.done() for c in clients))
                os.kill(until(lambda: worker_pids(ff))[0], signal.SIGKILL)
            for finished in clients:
                finished.result()
        ff.wait_until_idle()
