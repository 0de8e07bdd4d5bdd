"""The time to import and bake a 1k and an 8k environment, on one core and on all.

    /usr/bin/python3 tests/bench/environment_bake.py

Each time is the best of three uploads of a Radiance file to a fresh daemon. The last column is a
small render that the environment lights, which would show a second bake.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import Daemon  # noqa: E402
from model_kit import radiance  # noqa: E402

TRIES = 3


def sky(width):
    """A noisy gradient with a small sun."""
    height = width // 2
    pixels = np.random.default_rng(0).random((height, width, 3), "f4")
    pixels += np.linspace(2, 0, height, dtype="f4")[:, None, None]
    pixels[height // 4 :, width // 3 :][: width // 512, : width // 512] = 100_000
    return radiance(pixels, packed=True)


def measure(content, cores):
    """Seconds to upload, and seconds to draw."""
    with tempfile.TemporaryDirectory() as store:
        flags = ["--workers=1", "--private", "--log-level=error"]
        with Daemon(store, *flags, preexec_fn=lambda: os.sched_setaffinity(0, cores)) as daemon:
            scene, camera = {"nodes": {"ball": {"shape": "sphere"}}}, {"width": 64, "height": 64}
            daemon.draw(scene, camera, "color")
            start = time.perf_counter()
            asset = daemon.upload("sky.hdr", content)
            baked = time.perf_counter()
            daemon.draw(scene | {"environment": {"asset": asset["id"]}}, camera, "color")
            return baked - start, time.perf_counter() - baked


def main():
    cores = os.sched_getaffinity(0)
    print(f"width  one core  {len(cores):3} cores  speed-up  first render")
    for width in 1024, 8192:
        content = sky(width)
        (alone, _), (together, drawing) = (
            min(measure(content, chosen) for _ in range(TRIES)) for chosen in ({min(cores)}, cores)
        )
        print(
            f"{width:5} {alone:7.2f} s {together:8.2f} s {alone / together:9.2f} {drawing:11.3f} s"
        )


if __name__ == "__main__":
    main()
