"""What tracing a model costs: a worker's peak memory over the rasteriser's, and the time of a view.

    /usr/bin/python3 tests/bench/tracing.py MODEL

Each quality gets a fresh daemon with one worker, which draws 640x480 colour and depth in the
studio, along the model's longer side from within it. The traced view has its defaults, so
FARFRAME_DENOISER counts. The time is that of a second view. Fails above twice the memory.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from rig import fresh_daemon, memory_of, upload_model

MOST_RATIO = 2


def camera_in(bounds):
    low, high = np.array(bounds)
    along_x = high[0] - low[0] > high[2] - low[2]
    shares = np.array([0.2, 0.2, 0.5] if along_x else [0.5, 0.2, 0.2])
    eye, target = low + (high - low) * shares, low + (high - low) * [0.5, 0.25, 0.5]
    return {"eye": eye.tolist(), "target": target.tolist(), "fov_y": 60}


def measure(model, quality):
    """MiB and seconds."""
    with fresh_daemon("--workers=1") as daemon:
        asset = upload_model(daemon, model)
        request = {
            "scene": {"nodes": {"model": {"asset": asset["id"]}}},
            "camera": camera_in(asset["bounds"]),
            "outputs": {"color": "raw", "depth": "raw"},
            "quality": quality,
        }
        daemon.frames(request | {"trace": {"samples": 1}})
        start = time.perf_counter()
        daemon.frames(request)
        seconds = time.perf_counter() - start
        (worker,) = daemon.request("GET", "/v1/info").json()["workers"]
        return memory_of(worker["pid"], "VmHWM"), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    model = parser.parse_args().model
    peaks = {}
    for quality in ("default", "best", "traced"):
        peaks[quality], seconds = measure(model, quality)
        print(f"{quality}: {peaks[quality]:.0f} MiB, {seconds:.2f} s")
    ratio = peaks["traced"] / peaks["default"]
    print(f"tracing takes {ratio:.2f} times the memory")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
