"""Whether a daemon can be left alone: many frames, assets and connections, with and without kills.

    /usr/bin/python3 tests/bench/soak.py [--scale 0.05] [--only steady|kills]

In full, each of the two runs is 250,000 small frames, 1,000 models that are uploaded, drawn and
deleted, and 20,000 connections, from six clients on loopback. The first must end with the frame
that it began with, under 5% more memory than after its first tenth, and as many GL objects. The
second kills its own daemon's workers at random; no request may fail, and no frame may change.
"""

import argparse
import contextlib
import os
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rig import fresh_daemon, memory_of  # isort: skip  (it finds the modules below)

from gltf_kit import Model
from props import encode_image
from puppet import metric, until, worker_pids

CYCLES, FRAMES_A_CYCLE, CONNECTIONS_A_CYCLE = 1000, 250, 20
CLIENTS, MOST_GROWTH, KILLS_A_CYCLE = 6, 0.05, 0.15

SCENE = {
    "nodes": {
        "floor": {"shape": "box", "scale": [4, 0.1, 4], "position": [0, -0.55, 0]},
        "ball": {"shape": "sphere", "material": {"color": "#d04020"}},
    },
    "lights": {"sun": {"type": "directional", "direction": [-1, -2, -1], "intensity": 3}},
    "ambient": [0.2, 0.2, 0.2],
}
REQUEST = {
    "scene": "soak",
    "camera": {"width": 32, "height": 32},
    "outputs": {"color": "raw", "depth": "raw", "id": "raw"},
}


def pixels_of(frame):
    return b"".join(plane.tobytes() for plane in frame.planes.values())


def reference(daemon):
    """Enough views to reach every worker, all of which must agree."""
    (pixels,) = {pixels_of(frame) for frame in daemon.frames(REQUEST | {"views": [{}] * 100})}
    return pixels


def load_and_unload(daemon, dice):
    """A mesh and a texture that have never been seen."""
    model = Model()
    model.node(model.primitive(dice.random((300, 3), "f4"), indices=None))
    mesh = daemon.upload("model.glb", model.glb())["id"]
    texture = daemon.upload("noise.png", encode_image(dice.integers(0, 256, (128, 128, 3))))["id"]
    sign = {"shape": "quad", "position": [2, 0.5, -1], "material": {"texture": texture}}
    scene = SCENE | {"nodes": {"model": {"asset": mesh}, "sign": sign}}
    for frame in daemon.frames(REQUEST | {"scene": scene, "views": [{}] * 4}):
        assert np.unique(frame["id"]).tolist() == [0, 1, 2], frame.header
    for asset in (mesh, texture):
        daemon.request("DELETE", f"/v1/assets/{asset}").ok()


def cycle(daemon, seed, expected):
    """Each request has a connection of its own."""
    dice = np.random.default_rng(seed)
    load_and_unload(daemon, dice)
    for _ in range(CONNECTIONS_A_CYCLE):
        count = -(-FRAMES_A_CYCLE // CONNECTIONS_A_CYCLE)
        orbits = [{"azimuth": turn, "elevation": 25} for turn in dice.uniform(0, 360, count - 1)]
        views = [{"camera": {"orbit": orbit}} for orbit in orbits]
        frames = daemon.frames(REQUEST | {"views": [*views, {}]})
        assert len(frames) == count and all(frame["depth"].any() for frame in frames)
        assert pixels_of(frames[-1]) == expected


def run_cycles(daemon, seeds, expected):
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda seed: cycle(daemon, seed, expected), seeds))


def vital_signs(daemon):
    reference(daemon)
    workers = sum(map(memory_of, worker_pids(daemon)))
    descriptors = len(os.listdir(f"/proc/{daemon.process.pid}/fd"))
    return memory_of(daemon.process.pid), workers, metric(daemon, "worker_gl_objects"), descriptors


def run_steady(daemon, cycles):
    first = reference(daemon)
    run_cycles(daemon, range(0, cycles, 10), first)
    warm = vital_signs(daemon)
    run_cycles(daemon, [seed for seed in range(cycles) if seed % 10], first)
    last = vital_signs(daemon)
    for name, before, after in zip(("daemon MiB", "worker MiB", "GL objects", "files"), warm, last):
        print(f"  {name:10} {before:7.1f} after warm-up, {after:7.1f} at the end")
    growth = sum(last[:2]) / sum(warm[:2]) - 1
    print(f"  memory grew by {growth:.2%}")
    restarts = metric(daemon, "worker_restarts_total")
    return (
        reference(daemon) == first and growth < MOST_GROWTH and last[2] == warm[2] and not restarts
    )


def kill_at_random(daemon, stop):
    """Paced by the work done, so that a slow machine does more than start workers."""
    dice = random.Random(2)
    while not stop.is_set():
        due = metric(daemon, "views_total") + dice.expovariate(KILLS_A_CYCLE / FRAMES_A_CYCLE)
        while metric(daemon, "views_total") < due and not stop.wait(dice.uniform(0, 0.2)):
            pass
        with contextlib.suppress(ProcessLookupError):
            os.kill(dice.choice(until(lambda: worker_pids(daemon))), signal.SIGKILL)


def run_with_kills(daemon, cycles):
    first, stop = reference(daemon), threading.Event()
    killer = threading.Thread(target=kill_at_random, args=(daemon, stop))
    killer.start()
    try:
        run_cycles(daemon, range(cycles), first)
    finally:
        stop.set()
        killer.join()
    restarts, retried = (
        metric(daemon, f"{name}_total") for name in ("worker_restarts", "views_retried")
    )
    print(f"  {restarts:.0f} workers killed, {retried:.0f} views retried, no request failed")
    return reference(daemon) == first and restarts > 0


def main():
    runs = {"steady": run_steady, "kills": run_with_kills}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="multiplies all counts")
    parser.add_argument("--only", choices=runs)
    arguments = parser.parse_args()
    cycles, passed = max(round(CYCLES * arguments.scale), 2), True
    for name in [arguments.only] if arguments.only else runs:
        print(f"{name}: {cycles} cycles, {cycles * CONNECTIONS_A_CYCLE} connections", flush=True)
        start = time.perf_counter()
        with fresh_daemon() as daemon:
            daemon.request("PUT", "/v1/scenes/soak", SCENE).ok()
            sound = runs[name](daemon, cycles)
            frames, seconds = metric(daemon, "views_total"), time.perf_counter() - start
        print(
            f"  {frames:.0f} frames in {seconds:.0f} s: {'passed' if sound else 'FAILED'}",
            flush=True,
        )
        passed &= sound
    return not passed


if __name__ == "__main__":
    sys.exit(main())
