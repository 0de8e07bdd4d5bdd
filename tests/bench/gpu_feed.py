"""What a view costs a gl worker's processor, among 50 meshes and among 5,000. Needs no GPU.

    /usr/bin/python3 tests/bench/gpu_feed.py [--rounds 5]

Mesa poses as a GPU and draws nothing. Each mesh has a material of its own, and 20 of them move in
each of 1,024 views of 64x64, with colour, depth and the default anti-aliasing. The floor has 60
vertices for each mesh. The sizes take turns, and the least of each one's rounds counts.
Fails if a view costs over 1.5 times as much among 5,000.
"""

import argparse
import os
import sys

import numpy as np

from rig import fresh_daemon  # isort: skip  (it finds the modules below)

from batch_kit import post

SIZES, MOVED, ROWS, MOST_GROWTH = (50, 5_000), 20, 1024, 1.5
CAMERA = {"width": 64, "height": 64, "eye": [0, 6, 8], "target": [0, 0, 0]}
SUN = {"type": "directional", "direction": [-0.3, -1, -0.2]}


def scene_of(size, shadows, random):
    nodes = {
        f"n{index}": {
            "mesh": {"positions": random.uniform(-0.3, 0.3, 18).tolist()},
            "material": {"roughness": random.random()},
            "position": random.uniform(-3, 3, 3).tolist(),
        }
        for index in range(size)
    }
    floor = random.uniform(-9, 9, (60 * size, 3)) * [1, 0, 1]
    nodes["floor"] = {
        "mesh": {"positions": floor.round(2).ravel().tolist()},
        "position": [0, -4, 0],
    }
    return {"nodes": nodes, "lights": {"sun": SUN | {"shadows": shadows}}}


def worker_seconds(daemon):
    return daemon.request("GET", "/v1/info").json()["workers"][0]["cpu_seconds"]


def microseconds_a_view(daemon, size, random):
    request = {"scene": f"s{size}", "camera": CAMERA, "outputs": {"color": "raw", "depth": "raw"}}
    request["nodes"] = [f"n{index}" for index in range(MOVED)]
    before = worker_seconds(daemon)
    post(daemon, request, random.uniform(-3, 3, (ROWS, MOVED, 7))).ok()
    return (worker_seconds(daemon) - before) / ROWS * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    os.environ |= {"force_gl_renderer": "A card", "GALLIUM_NOOP": "1", "FARFRAME_GL_DEBUG": "0"}
    random, worst = np.random.default_rng(1), 0
    print(f"Microseconds a view among {SIZES[0]:,} and {SIZES[1]:,} meshes")
    with fresh_daemon("--device=0", "--workers=1") as daemon:
        for shadows in False, True:
            costs = {size: [] for size in SIZES}
            for size in SIZES:
                daemon.request("PUT", f"/v1/scenes/s{size}", scene_of(size, shadows, random)).ok()
            for size in SIZES * rounds:
                microseconds_a_view(daemon, size, random)  # which sends the scene to the GPU
                costs[size].append(microseconds_a_view(daemon, size, random))
            small, large = map(min, costs.values())
            name = "with shadows" if shadows else "without"
            print(f"{name:13} {small:.1f} and {large:.1f}: {large / small:.2f} times")
            worst = max(worst, large / small)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
