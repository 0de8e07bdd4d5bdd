"""How many views a second a batch can deliver to Python when drawing costs nothing.

    batch_rate.py

Mesa poses as a GPU and draws nothing, so this is the ceiling that the client, the daemon and one
worker's processor time set for any card. Each row moves 20 boxes, and has colour and depth.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "clients/python/src"))
import farframe  # noqa: E402

CASES = [(128, 128, 64), (128, 128, 1024), (640, 480, 64)]  # width, height, rows
NODES = {f"box{index}": {"shape": "box", "scale": 0.3} for index in range(20)}
SECONDS = 1


def rate(client, width, height, rows):
    poses = np.random.default_rng(0).uniform(-1, 1, (rows, len(NODES), 7)).astype(np.float32)
    camera = {"width": width, "height": height, "eye": [0, 0, 4], "target": [0, 0, 0]}
    batch = client.batch({"nodes": NODES}, nodes=NODES, camera=camera, outputs=["color", "depth"])
    times = []
    while len(times) < 5 or sum(times) < SECONDS:
        start = time.perf_counter()
        batch.render(poses)
        times.append(time.perf_counter() - start)
    return rows / np.median(times)


def main():
    os.environ.update(GALLIUM_NOOP="1", force_gl_renderer="Drawing switched off")
    program = Path(os.environ.get("FF_BIN", ROOT / "build/bin")) / "farframed"
    for way, flags in ("shared memory", []), ("TCP", ["--listen=127.0.0.1:0"]):
        with farframe.local("--device=0", "--workers=1", *flags, program=program) as client:
            for width, height, rows in CASES:
                views = rate(client, width, height, rows)
                print(f"{way}, {rows} rows of {width}x{height}: {views:.0f} views a second")


if __name__ == "__main__":
    main()
