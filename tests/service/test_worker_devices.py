"""Real workers: the devices that they get, and the memory that they keep."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BIN, PATIENCE, Daemon
from props import centre, encode_image, flat, lens, panel
from puppet import Theatre, job, metric, until, view, worker_pids

SIDE = 512
TEXTURE_BYTES = SIDE * SIDE * 4


@pytest.fixture(scope="module")
def thrifty(tmp_path_factory):
    flags = ["--device=0", "--workers=1", f"--max-worker-memory={4 * TEXTURE_BYTES}"]
    with Daemon(tmp_path_factory.mktemp("store"), *flags) as daemon:
        yield daemon


def upload_grey(ff, level):
    return ff.upload("grey.png", encode_image(np.full((SIDE, SIDE, 3), level)))["id"]


def cores_of_a_daemon(store):
    with Daemon(store, "--device=software") as ff:
        return len(worker_pids(ff))


def draw_grey(ff, texture):
    scene = {"nodes": {"wall": panel(1, material=flat("#ffffff", texture=texture))}}
    return centre(ff.draw(scene, lens(), "color")["color"])[0]


def test_assets_are_evicted_within_the_budget_and_come_back(thrifty):
    textures = {level: upload_grey(thrifty, level) for level in range(10, 100, 10)}
    for level, texture in [*textures.items()] * 2:
        assert draw_grey(thrifty, texture) == level
        assert metric(thrifty, "worker_asset_bytes") < 5 * TEXTURE_BYTES
    assert metric(thrifty, "worker_restarts_total") == 0


def test_an_idle_worker_frees_an_asset_when_it_is_deleted(tmp_path):
    with Daemon(tmp_path, "--device=0", "--workers=1") as ff:
        kept, deleted = upload_grey(ff, 1), upload_grey(ff, 2)
        idle = [upload_grey(ff, level) for level in range(3, 10)]  # they outlast their scenes
        for texture in [*idle, kept]:
            draw_grey(ff, texture)
        usage = lambda: [metric(ff, f"worker_{n}") for n in ("gl_objects", "asset_bytes")]  # noqa: E731
        before = until(lambda: metric(ff, "frame_bytes") == 0 and usage())
        assert draw_grey(ff, deleted) == 2
        until(lambda: usage()[1] >= before[1] + TEXTURE_BYTES)
        ff.request("DELETE", f"/v1/assets/{deleted}").ok()
        until(lambda: usage() == before)
        assert draw_grey(ff, kept) == 1


def test_a_new_worker_draws_the_same_bytes_and_has_lost_packs_built_again(thrifty):
    texture = upload_grey(thrifty, 123)
    assert draw_grey(thrifty, texture) == 123
    for pack in (thrifty.data_dir / "packs").rglob(f"{texture}*"):
        pack.unlink()
    os.kill(worker_pids(thrifty)[0], signal.SIGKILL)
    assert draw_grey(thrifty, texture) == 123
    assert metric(thrifty, "packs_built_total") == 1


def test_llvmpipe_workers_that_fill_the_cores_start_no_rasteriser_threads(tmp_path):
    with Daemon(tmp_path, "--device=0") as ff:
        ff.draw({"nodes": {"wall": panel(1)}}, lens(), "depth")
        for worker in ff.request("GET", "/v1/info").json()["workers"]:
            names = [
                path.read_text() for path in Path(f"/proc/{worker['pid']}").glob("task/*/comm")
            ]
            assert worker["backend"] == "gl"
            assert not any(name.startswith("llvmpipe-") for name in names)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_view_alone_may_use_every_core(tmp_path, workers):
    with Theatre(tmp_path, workers=workers) as ff:
        pending = ff.start(job(view(1, "wait")))
        pid = ff.worker_of(1)
        assert until(lambda: ff.threads_of(pid)) == cores_of_a_daemon(tmp_path / "other")
        ff.go()
        assert pending.marks() == [1]


def test_threads_follow_the_workers_that_turn_busy_and_idle(tmp_path):
    cores = cores_of_a_daemon(tmp_path / "other")
    with Theatre(tmp_path, workers=2) as ff:
        first, second = (ff.start(job(view(mark, "wait"))) for mark in (1, 2))
        stays, goes = ff.worker_of(1), ff.worker_of(2)
        shares = [max(cores // 2, 1), (cores + 1) // 2]
        until(lambda: sorted(ff.threads_of(pid) or 0 for pid in (stays, goes)) == shares)
        second.hang_up()
        until(lambda: metric(ff, "renders_cancelled_total"))
        os.kill(goes, signal.SIGKILL)
        until(lambda: ff.threads_of(stays) == cores)
        ff.go()
        assert first.marks() == [1]


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--device=cuda:99"], 'no device "cuda:99"'),
        (["--device=software", "--require-gpu"], "renders in software"),
    ],
)
def test_a_device_that_cannot_be_had_stops_the_daemon(tmp_path, flags, words):
    command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={tmp_path}", *flags]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (result.returncode, result.stdout) == (1, "") and words in result.stderr
