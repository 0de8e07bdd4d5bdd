"""What a lidar's 64x1024 rays cost beside a 640x480 depth view, from inside a model.

    /usr/bin/python3 tests/bench/lidar_cost.py Sponza.gltf [--rounds 5]

Both turn about the same places along the model's longest level axis, at a sixth of its height, in
requests of 48 views with raw planes. A cost is the processor time of the daemon and its workers.
Fails if a scan costs more than a depth view. Queries are shown in the same way, for 65,536 each,
and so are scans among 20,000 boxes that stand still, and of which one moves.
"""

import argparse
import base64
import sys
import time
from pathlib import Path

import numpy as np

from rig import fresh_daemon, memory_of, upload_model  # isort: skip

VIEWS, QUERIES, BOXES = 48, 65536, 20000
LIDAR = {"type": "lidar", "width": 1024, "elevations": np.linspace(22.5, -22.5, 64).tolist()}


def processor_seconds(pids):
    tasks = [task for pid in pids for task in Path(f"/proc/{pid}/task").iterdir()]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def packed(vectors):
    return {"float32": base64.b64encode(vectors.astype("<f4").tobytes()).decode()}


def workloads(low, high):
    reach = np.diag(high - low)[0 if high[0] - low[0] > high[2] - low[2] else 2]
    middle = (low + high) / 2 - [0, (high[1] - low[1]) / 3, 0]
    views = []
    for step in range(VIEWS):
        eye, turn = middle + reach * 0.6 * (step / VIEWS - 0.5), 2.4 * step
        target = eye + [np.sin(turn), 0, np.cos(turn)]
        views.append({"camera": {"eye": eye.tolist(), "target": target.tolist()}})
    dice = np.random.default_rng(1)
    points = packed(dice.uniform(low, high, (QUERIES, 3)))
    rays = {"origins": points, "directions": packed(dice.normal(size=(QUERIES, 3)))}
    distance = {"distance": "raw"}
    labelled = distance | dict.fromkeys(["position", "normal", "id"], "raw")
    return {
        "depth view": {"camera": {"fov_y": 60}, "views": views, "outputs": {"depth": "raw"}},
        "lidar": {"camera": LIDAR, "views": views, "outputs": distance},
        "lidar with position, normal and id": {
            "camera": LIDAR,
            "views": views,
            "outputs": labelled,
        },
        "scattered rays": {"query": rays, "outputs": distance},
        "nearest surfaces": {"query": {"points": points}, "outputs": distance},
    }


def crowd_workloads(daemon):
    places = np.random.default_rng(1).uniform([-200, 0.5, -200], [200, 0.5, 200], (BOXES, 3))
    nodes = {f"n{i}": {"shape": "box", "position": at} for i, at in enumerate(places.tolist())}
    daemon.request("PUT", "/v1/scenes/crowd", {"nodes": nodes}).ok()
    camera = LIDAR | {"eye": [0, 1.8, 0], "target": [0, 1.8, -1]}
    still = {"scene": "crowd", "camera": camera, "outputs": {"distance": "raw"}}
    moves = [{"patch": {"nodes": {"n7": {"position": [3, 0.5, i / 10]}}}} for i in range(VIEWS)]
    return {
        "lidar among boxes": still | {"views": [{}] * VIEWS},
        "the same while one moves": still | {"views": moves},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with fresh_daemon("--device=software", "--workers=1") as daemon:
        asset = upload_model(daemon, arguments.model)
        daemon.request("PUT", "/v1/scenes/s", {"nodes": {"model": {"asset": asset["id"]}}}).ok()
        (worker,) = (each["pid"] for each in daemon.request("GET", "/v1/info").json()["workers"])
        requests = workloads(*np.array(asset["bounds"]))
        for name in ("depth view", "lidar"):
            start = time.perf_counter()
            daemon.frames(requests[name] | {"scene": "s", "views": requests[name]["views"][:1]})
            print(f"First {name}: {time.perf_counter() - start:.2f} s, {memory_of(worker):.0f} MiB")
        requests |= crowd_workloads(daemon)
        costs = {name: [] for name in requests}
        for _ in range(arguments.rounds):
            for name, request in requests.items():
                before = processor_seconds([daemon.process.pid, worker])
                count = len(daemon.frames({"scene": "s"} | request))
                spent = processor_seconds([daemon.process.pid, worker]) - before
                costs[name].append(1000 * spent / count)
    medians = {name: np.median(times) for name, times in costs.items()}
    for name, cost in medians.items():
        print(f"{name:36} {cost:6.1f} ms: {cost / medians['depth view']:.2f} times")
    return int(medians["lidar"] > medians["depth view"])


if __name__ == "__main__":
    sys.exit(main())
