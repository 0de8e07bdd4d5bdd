"""Whether a patch costs what it is worth: moving 40 nodes among 100,000 against among 1,000.

    /usr/bin/python3 tests/bench/patch_cost.py [--rounds 300]

A move is timed from its request to the end of a one-pixel view of the result, less that frame's
render_ms, which is shown apart. Fails if a way of moving costs over twice as much among 100,000.
"""

import argparse
import random
import sys
import time

import numpy as np

from rig import Line, fresh_daemon  # isort: skip  (it finds the modules below)

from harness import FRAMES_TYPE, split_frames

SIZES, MOVED, MOST_GROWTH = (1_000, 100_000), 40, 2
CAMERA = {"width": 1, "height": 1, "eye": [0, 0, -5], "target": [0, 0, -6]}


def place(index, height=0):
    return {"position": [index % 300, height, index // 300]}


def render(scene, **fields):
    request = {"scene": scene, "camera": CAMERA, "outputs": {"depth": "raw"}}
    return Line.message("POST", "/v1/render", request | fields, FRAMES_TYPE)


def no_move(scene, _):
    return [render(scene)]


def stored_patch(scene, patch):
    return [Line.message("PATCH", f"/v1/scenes/{scene}", patch), render(scene)]


def request_patch(scene, patch):
    return [render(scene, patch=patch)]


def move(line, way, size, dice):
    """Milliseconds apart from rendering, and in it."""
    nodes = {f"n{index}": place(index, dice.random()) for index in dice.sample(range(size), MOVED)}
    messages = way(f"of-{size}", {"nodes": nodes})
    start = time.perf_counter()
    replies = [line.exchange(message) for message in messages]
    total = (time.perf_counter() - start) * 1000
    rendering = split_frames(replies[-1])[0].header["stats"]["render_ms"]
    return total - rendering, rendering


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=300)
    rounds = parser.parse_args().rounds
    dice, worst = random.Random(1), 0
    with fresh_daemon("--workers=1") as daemon:
        line = Line(daemon)
        for size in SIZES:
            nodes = {f"n{index}": {"shape": "box"} | place(index) for index in range(size)}
            daemon.request("PUT", f"/v1/scenes/of-{size}", {"nodes": nodes}).ok()
            line.exchange(render(f"of-{size}"))
        print(f"Median milliseconds among {SIZES[0]:,} and {SIZES[1]:,} nodes")
        for way in (no_move, stored_patch, request_patch):
            times = [[move(line, way, size, dice) for size in SIZES] for _ in range(rounds)]
            (small, small_render), (large, large_render) = np.median(times, axis=0)
            print(
                f"{way.__name__.replace('_', ' '):14} {small:.2f} and {large:.2f}: "
                f"{large / small:.2f} times; rendering {small_render:.2f} and {large_render:.2f}"
            )
            if way is not no_move:
                worst = max(worst, large / small)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
