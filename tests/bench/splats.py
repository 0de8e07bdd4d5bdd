"""What a million Gaussian splats cost, in frames of a model, and whether their memory is linear.

    /usr/bin/python3 tests/bench/splats.py Sponza.gltf

A frame is colour and depth at 640 x 480, and its cost is the processor time of one worker. The
model is seen from inside under one sun. The splats have harmonics of degree 3. Those of the room
are flat, lie on its walls and have sizes that spread as a scan's do; those of the fog fill the
view, and none is culled. Fails above ten frames, or if ten times the splats take more than twelve
times the worker's memory or the import's time.
"""

import argparse
import os
import sys
import time
from pathlib import Path

import numpy as np
from rig import fresh_daemon, memory_of, upload_model

# isort: split
from splat_kit import Cloud, as_ply

MOST_FRAMES, MOST_GROWTH = 10, 12
MILLION = 1_000_000


def cloud_of(chance, centres, sizes, turns):
    count = len(centres)
    opacities = 1 / (1 + np.exp(-chance.normal(0, 2, count)))
    colors = 0.5 + 0.3 * np.sin(3 * centres) + chance.uniform(-0.1, 0.1, (count, 3))
    rest = chance.random((count, 3, 15), "f4") / 10 - 0.05
    return Cloud(centres, sizes, turns, opacities, colors, rest)


def room(count):
    chance = np.random.default_rng(1)
    centres, side = chance.uniform(-1, 1, (count, 3)), chance.integers(3, size=count)
    centres[np.arange(count), side] = chance.choice([-1, 1], count) + chance.normal(0, 0.005, count)
    sizes = chance.lognormal(np.log(12 / np.sqrt(count)), 0.8, (count, 3))
    sizes[np.arange(count), side] /= 20
    turns = chance.normal([1, 0, 0, 0], 0.05, (count, 4))
    return cloud_of(chance, centres * [4, 1.5, 3], sizes, turns)


def fog(count):
    chance = np.random.default_rng(2)
    centres = chance.uniform([0, -1.1, -1.5], [2, 1.1, 1.5], (count, 3))
    sizes = chance.uniform(3, 15, (count, 3)) / np.sqrt(count)
    return cloud_of(chance, centres, sizes, chance.normal(size=(count, 4)))


def processor_seconds(pid):
    times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")


def frame_seconds(daemon, worker, scene, eye, count):
    def draw(views):
        eyes = [np.add(eye, [0, 0.01 * at, 0.02]).tolist() for at in range(views)]
        lens = {"width": 640, "height": 480, "fov_y": 60}
        cameras = [lens | {"eye": at, "target": [at[0] + 1, *at[1:]]} for at in eyes]
        request = {"scene": scene, "views": [{"camera": each} for each in cameras]}
        frames = daemon.frames(request | {"outputs": {"color": "raw", "depth": "raw"}})
        assert (frames[0]["depth"] > 0).mean() > 0.4

    draw(1)
    start = processor_seconds(worker)
    draw(count)
    return (processor_seconds(worker) - start) / count


def only_worker(daemon):
    return daemon.request("GET", "/v1/info").ok().json()["workers"][0]["pid"]


def measure_model(path):
    with fresh_daemon("--workers=1") as daemon:
        asset = upload_model(daemon, path)
        low, high = np.array(asset["bounds"])
        sun = {"type": "directional", "direction": [0.3, -1, 0.2], "intensity": 3}
        scene = {"nodes": {"model": {"asset": asset["id"]}}, "lights": {"sun": sun}}
        return frame_seconds(
            daemon, only_worker(daemon), scene, low + (high - low) * [0.25, 0.25, 0.5], 40
        )


def measure_splats(content):
    """Seconds a frame, seconds to import, and the MiB that the worker grows by."""
    with fresh_daemon("--workers=1") as daemon:
        daemon.draw({"nodes": {"box": {"shape": "box"}}}, {"width": 640, "height": 480}, "color")
        worker = only_worker(daemon)
        empty, start = memory_of(worker, "VmHWM"), time.perf_counter()
        scene = {"nodes": {"scan": {"asset": daemon.upload("scan.ply", content)["id"]}}}
        imported = time.perf_counter() - start
        frame = frame_seconds(daemon, worker, scene, [-2.5, 0, 0], 10)
        return np.array([frame, imported, memory_of(worker, "VmHWM") - empty])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    unit = measure_model(parser.parse_args().model)
    print(f"{'the model':21} {1000 * unit:4.0f} ms")
    results = {}
    for make, count in [(fog, MILLION // 10), (fog, MILLION), (room, MILLION)]:
        frame, imported, memory = results[make, count] = measure_splats(as_ply(make(count)))
        costs = f"{1000 * frame:4.0f} ms, {frame / unit:4.1f} frames"
        print(
            f"{count:>9,} in a {make.__name__:6} {costs}; import {imported:.2f} s, {memory:.0f} MiB"
        )
    _, *growth = results[fog, MILLION] / results[fog, MILLION // 10]
    print("ten times the splats: import x{:.1f}, memory x{:.1f}".format(*growth))
    slowest = max(frame for frame, *_ in results.values())
    return int(slowest > MOST_FRAMES * unit or max(growth) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
