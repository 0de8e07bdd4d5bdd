"""Whether a fleet can be left alone: a million frames, with and without kills.

    /usr/bin/python3 tests/bench/soak.py [--scale 0.05] [--only steady|kills] [--directory]

A cpu daemon and a gl daemon share a bucket of a MinIO on loopback, or with --directory a folder.
Each of the two runs has 500 cycles from six clients. A cycle uploads a model and a texture through
one daemon, draws them on the other and deletes them; patches a scene that all clients share, after
finding its last patch there; and draws 1,000 small frames: plain views, a batch and a traced view.

No frame may ever change. The first run must end with under 5% more memory than after its first
fifth, and as many GL objects. The second kills workers, daemons and the store at random. A request
may then fail only while a daemon or the store is away, and is sent again.
"""

import argparse
import contextlib
import http.client
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from rig import memory_of  # isort: skip  (it finds the modules below)

from backends import BackendDaemon
from batch_kit import stacks
from bucket_kit import Bucket, minio_server
from gltf_kit import Model
from props import encode_image
from puppet import metric, until, worker_pids

CYCLES, CLIENTS, MOST_GROWTH = 500, 6, 0.05
REQUESTS, VIEWS, ROWS = 5, 20, 895  # in a cycle
WORKERS = {"cpu": 2, "gl": 1}
GL_SHARE = 7  # one cycle in this many
CYCLES_A_KILL = {"worker": 7, "daemon": 40, "store": 80}
RECOVERY_SECONDS = 5  # after an outage, in which a request may still fail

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
TRACED = REQUEST | {"quality": "traced", "trace": {"samples": 4, "denoise": False}}
UNMOVED = [0, 0, 0, 0, 0, 0, 1]


class Fleet:
    """Its daemons by their back ends. `bucket` is None if they share a folder."""

    def __init__(self, folder, bucket):
        self.folder, self.bucket, self.daemons = folder, bucket, {}
        self.calm_from, self.counts, self.lock = 0, Counter(), threading.Lock()

    def start(self, backend):
        flags = [f"--workers={WORKERS[backend]}", "--log-level=quiet"]
        if self.bucket:
            flags += [f"--store={self.bucket.url}"]
        folder = self.folder / (backend if self.bucket else "store")
        variables = self.bucket.variables() if self.bucket else os.environ
        self.daemons[backend] = BackendDaemon(folder, backend, *flags, env=variables)

    def stop(self):
        for daemon in self.daemons.values():
            daemon.kill()

    def count(self, name, more=1):
        with self.lock:
            self.counts[name] += more

    def call(self, backend, action):
        """Repeats the action for as long as an outage explains its failure."""
        while True:
            start = time.monotonic()
            try:
                return action(self.daemons[backend])
            except (OSError, http.client.HTTPException, AssertionError) as failure:
                refused = not isinstance(failure, AssertionError) or "503" in str(failure)
                if not refused or start > self.calm_from:
                    raise
                self.count("requests sent again")
                time.sleep(0.1)

    def frames(self, backend, request):
        frames = self.call(backend, lambda daemon: daemon.frames(request))
        self.count(f"frames on {backend}", len(frames))
        return frames

    def kill(self, what, dice):
        backend = dice.choice(list(WORKERS))
        self.count(f"{what}s killed")
        if what == "worker":
            with contextlib.suppress(ProcessLookupError):
                pids = until(lambda: worker_pids(self.daemons[backend]))
                os.kill(dice.choice(pids), signal.SIGKILL)
            return
        self.calm_from = float("inf")
        try:
            if what == "daemon":
                self.daemons[backend].kill()
                self.start(backend)
            else:
                self.bucket.server.kill()
                self.bucket.server.start()
        finally:
            self.calm_from = time.monotonic() + RECOVERY_SECONDS


@contextlib.contextmanager
def running_fleet(in_directory):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bucket = None if in_directory else Bucket(stack.enter_context(minio_server(folder)), folder)
        fleet = Fleet(folder, bucket)
        stack.callback(fleet.stop)
        for backend in WORKERS:
            fleet.start(backend)
        for name, scene in {"soak": SCENE, "ledger": {}}.items():
            fleet.daemons["cpu"].request("PUT", f"/v1/scenes/{name}", scene).ok()
        yield fleet


def pixels_of(planes):
    return b"".join(planes[name].tobytes() for name in REQUEST["outputs"])


def reference(fleet, backend):
    """Enough views of each kind to reach every worker, all of which must agree."""
    found = []
    for request, views in ((REQUEST, 100), (TRACED, 4)):
        frames = fleet.frames(backend, request | {"views": [{}] * views})
        (pixels,) = {pixels_of(frame) for frame in frames}
        found.append(pixels)
    return found


class Client:
    def __init__(self, fleet, name, expected):
        self.fleet, self.name, self.expected, self.written = fleet, name, expected, None

    def check_ledger(self, backend):
        scene = self.fleet.call(backend, lambda ff: ff.request("GET", "/v1/scenes/ledger").ok())
        assert scene.json().get("nodes", {}).get(self.name) == self.written, "a write was lost"

    def write_ledger(self, backend, seed):
        node = {"shape": "box", "position": [seed, 0, 0]}
        patch = {"nodes": {self.name: node}}
        self.fleet.call(backend, lambda ff: ff.request("PATCH", "/v1/scenes/ledger", patch).ok())
        self.written = node
        self.fleet.count("writes acknowledged")

    def upload(self, backend, name, content):
        asset = self.fleet.call(backend, lambda ff: ff.upload(name, content))["id"]
        self.fleet.count("writes acknowledged")
        return asset

    def delete(self, backend, asset):
        """One whose reply was lost may have been done."""

        def action(daemon):
            reply = daemon.request("DELETE", f"/v1/assets/{asset}")
            return reply.status == 404 or reply.ok()

        self.fleet.call(backend, action)

    def load_and_unload(self, backend, other, dice):
        """A mesh and a texture that have never been seen."""
        model = Model()
        model.node(model.primitive(dice.random((300, 3), "f4"), indices=None))
        mesh = self.upload(other, "model.glb", model.glb())
        texture = self.upload(
            backend, "noise.png", encode_image(dice.integers(0, 256, (64, 64, 3)))
        )
        sign = {"shape": "quad", "position": [2, 0.5, -1], "material": {"texture": texture}}
        scene = SCENE | {"nodes": {"model": {"asset": mesh}, "sign": sign}}
        for frame in self.fleet.frames(backend, REQUEST | {"scene": scene, "views": [{}] * 4}):
            assert np.unique(frame["id"]).tolist() == [0, 1, 2], frame.header
        for asset in (mesh, texture):
            self.delete(backend, asset)

    def draw_views(self, backend, dice):
        orbits = [{"azimuth": turn, "elevation": 25} for turn in dice.uniform(0, 360, VIEWS - 1)]
        views = [{"camera": {"orbit": orbit}} for orbit in orbits]
        frames = self.fleet.frames(backend, REQUEST | {"views": [*views, {}]})
        assert len(frames) == VIEWS and all(frame["depth"].any() for frame in frames)
        assert pixels_of(frames[-1]) == self.expected[backend][0]

    def draw_batch(self, backend, dice):
        table = np.tile(np.array(UNMOVED, "<f8"), (ROWS, 1, 1))
        table[:-1, 0, [0, 2]] = dice.uniform(-1, 1, (ROWS - 1, 2))

        def action(daemon):
            return stacks(daemon, REQUEST | {"nodes": ["ball"]}, table)

        (planes,) = self.fleet.call(backend, action)
        assert len(planes["id"]) == ROWS and (planes["id"] == 1).any(axis=(1, 2)).all()
        assert pixels_of({name: planes[name][-1] for name in planes}) == self.expected[backend][0]
        self.fleet.count(f"frames on {backend}", ROWS)

    def cycle(self, seed):
        """Each request has a connection of its own."""
        dice = np.random.default_rng(seed)
        backend, other = ("cpu", "gl") if seed % GL_SHARE else ("gl", "cpu")
        self.check_ledger(other)
        self.write_ledger(backend, seed)
        self.load_and_unload(backend, other, dice)
        for _ in range(REQUESTS):
            self.draw_views(backend, dice)
        self.draw_batch(backend, dice)
        assert pixels_of(self.fleet.frames(backend, TRACED)[0]) == self.expected[backend][1]
        self.fleet.count("cycles")


def run_cycles(clients, seeds):
    waiting, stop = iter(seeds), threading.Event()

    def work(client):
        try:
            while not stop.is_set() and (seed := next(waiting, None)) is not None:
                client.cycle(seed)
            client.check_ledger("cpu")
        finally:
            stop.set()

    with ThreadPoolExecutor(len(clients)) as threads:
        list(threads.map(work, clients))


def vital_signs(fleet):
    """Once the spare workers have left, and the others have drawn the same views as before."""
    signs = Counter()
    for backend, daemon in fleet.daemons.items():
        reference(fleet, backend)
        until(lambda daemon=daemon: len(worker_pids(daemon)) == WORKERS[daemon.backend])
        until(lambda daemon=daemon: metric(daemon, "shared_bytes") == 0)
        signs["daemon MiB"] += memory_of(daemon.process.pid)
        signs["worker MiB"] += sum(map(memory_of, worker_pids(daemon)))
        signs["GL objects"] += metric(daemon, "worker_gl_objects")
        signs["files"] += len(os.listdir(f"/proc/{daemon.process.pid}/fd"))
        signs["restarts"] += metric(daemon, "worker_restarts_total")
    return signs


def run_steady(fleet, clients, cycles):
    run_cycles(clients, range(0, cycles, 5))
    warm = vital_signs(fleet)
    run_cycles(clients, [seed for seed in range(cycles) if seed % 5])
    last = vital_signs(fleet)
    for name in warm:
        print(f"  {name:10} {warm[name]:7.1f} after warm-up, {last[name]:7.1f} at the end")
    before, after = (signs["daemon MiB"] + signs["worker MiB"] for signs in (warm, last))
    print(f"  memory grew by {after / before - 1:.2%}")
    same_objects = last["GL objects"] == warm["GL objects"]
    return after / before - 1 < MOST_GROWTH and same_objects and not last["restarts"]


def kill_at_random(fleet, cycles, stop):
    """Paced by the work done, so that a slow machine does more than start processes."""
    dice = random.Random(2)
    kinds = [what for what in CYCLES_A_KILL if fleet.bucket or what != "store"]
    kills = [what for what in kinds for _ in range(max(cycles // CYCLES_A_KILL[what], 1))]
    last = max(cycles - CLIENTS, 1)
    for due, what in sorted((dice.randrange(last), what) for what in kills):
        while fleet.counts["cycles"] < due and not stop.wait(0.02):
            pass
        if not stop.wait(dice.uniform(0, 0.2)):
            fleet.kill(what, dice)


def run_with_kills(fleet, clients, cycles):
    stop = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        killer = thread.submit(kill_at_random, fleet, cycles, stop)
        try:
            run_cycles(clients, range(cycles))
        finally:
            stop.set()
        killer.result()
    return fleet.counts["workers killed"] > 0 and fleet.counts["daemons killed"] > 0


def main():
    runs = {"steady": run_steady, "kills": run_with_kills}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="multiplies the cycles")
    parser.add_argument("--only", choices=runs)
    parser.add_argument("--directory", action="store_true", help="share a folder, not a bucket")
    arguments = parser.parse_args()
    cycles, passed = max(round(CYCLES * arguments.scale), 2 * CLIENTS), True
    for name in [arguments.only] if arguments.only else runs:
        print(f"{name}: {cycles} cycles", flush=True)
        start = time.perf_counter()
        with running_fleet(arguments.directory) as fleet:
            expected = {backend: reference(fleet, backend) for backend in WORKERS}
            clients = [Client(fleet, f"client {at}", expected) for at in range(CLIENTS)]
            sound = runs[name](fleet, clients, cycles)
            sound &= all(reference(fleet, backend) == expected[backend] for backend in WORKERS)
        print("  " + ", ".join(f"{count:,} {what}" for what, count in sorted(fleet.counts.items())))
        seconds = time.perf_counter() - start
        print(f"  {'passed' if sound else 'FAILED'} in {seconds:.0f} s", flush=True)
        passed &= sound
    return not passed


if __name__ == "__main__":
    sys.exit(main())
