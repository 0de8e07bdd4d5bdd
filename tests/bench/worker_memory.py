"""A worker's peak memory with a model, over an empty worker's, against the model's decoded size.

    /usr/bin/python3 tests/bench/worker_memory.py MODEL

The decoded size is that of the model's pack: its meshes, and its textures with their mip levels.
Both workers draw 640x480 colour and depth, the empty one of a single box. Fails above twice.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from rig import fresh_daemon, memory_of, upload_model

MOST_RATIO = 2


def peak_after_drawing(daemon, node, centre):
    """From all round, and from the centre outwards, so that every part is seen."""
    turns = np.linspace(0, 2 * np.pi, 6, endpoint=False)
    cameras = [{"orbit": {"azimuth": np.degrees(turn), "elevation": 20}} for turn in turns]
    for turn in turns:
        cameras.append(
            {"eye": list(centre), "target": list(centre + [np.sin(turn), 0, np.cos(turn)])}
        )
    daemon.frames(
        {
            "scene": {"nodes": {"model": node}},
            "views": [{"camera": camera} for camera in cameras],
            "outputs": {"color": "raw", "depth": "raw"},
        }
    )
    (worker,) = daemon.request("GET", "/v1/info").json()["workers"]
    return memory_of(worker["pid"], "VmHWM")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    model = parser.parse_args().model
    with fresh_daemon("--workers=1") as daemon:
        empty = peak_after_drawing(daemon, {"shape": "box"}, np.zeros(3))
    with fresh_daemon("--workers=1") as daemon:
        asset = upload_model(daemon, model)
        loaded = peak_after_drawing(
            daemon, {"asset": asset["id"]}, np.mean(asset["bounds"], axis=0)
        )
        packs = (daemon.data_dir / "packs").rglob(f"{asset['id']}*")
        decoded = sum(pack.stat().st_size for pack in packs) / 2**20
    ratio = (loaded - empty) / decoded
    print(f"empty worker {empty:.0f} MiB, with the model {loaded:.0f} MiB")
    print(f"decoded model {decoded:.0f} MiB; the worker grew by {ratio:.2f} times that")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
