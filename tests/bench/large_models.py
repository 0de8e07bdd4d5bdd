"""Whether import and rendering scale linearly: a large model against one a tenth its size.

    /usr/bin/python3 tests/bench/large_models.py [--scale 0.1]

Each model is uploaded to a fresh daemon and drawn once. Memory is the peak of the largest process
(daemon, importer or worker). Fails if the time or the memory grows more than twelvefold.
"""

import argparse
import math
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from gltf_kit import Model  # noqa: E402
from harness import Daemon  # noqa: E402

MOST_GROWTH = 12


def hills(side):
    x, z = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    return np.stack([x, 0.05 * np.sin(20 * x) * np.cos(17 * z), z], axis=-1).reshape(-1, 3)


def mesh(triangles):
    side = math.ceil(math.sqrt(triangles / 2)) + 1
    corners = np.arange(side * side, dtype="u4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = corners + np.array([0, side, 1, 1, side, side + 1], "u4")
    model = Model()
    model.node(model.primitive(hills(side), model.accessor(indices.ravel(), "u4")))
    return model.glb()


def cloud(points):
    rows = hills(math.ceil(math.sqrt(points)))
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(rows)}\n{properties}"
    return f"{header}end_header\n".encode() + rows.tobytes()


def measure(make, count):
    """Seconds to import, seconds to draw, and MiB. Runs in a process of its own."""
    with tempfile.TemporaryDirectory() as store:
        with Daemon(store, "--workers=1", "--private", "--log-level=error") as daemon:
            daemon.draw({"nodes": {"box": {"shape": "box"}}}, {}, "color", "depth")
            content = make(count)
            start = time.perf_counter()
            asset = daemon.upload("model", content)
            imported = time.perf_counter()
            frame = daemon.draw({"nodes": {"model": {"asset": asset["id"]}}}, {}, "color", "depth")
            drawn = time.perf_counter()
    assert (frame["depth"] > 0).mean() > 0.02
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    return imported - start, drawn - imported, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1, help="multiplies all sizes")
    scale = parser.parse_args().scale
    worst = 0
    for make, count, unit in [(mesh, 10e6, "triangles"), (cloud, 5e6, "points")]:
        results = []
        for size in (int(count * scale / 10), int(count * scale)):
            with multiprocessing.Pool(1) as pool:
                importing, drawing, peak = pool.apply(measure, (make, size))
            times = f"import {importing:5.2f} s, draw {drawing:5.2f} s"
            print(f"{size:>11,} {unit:9} {times}, {peak:4.0f} MiB")
            results.append([importing + drawing, peak])
        growth = np.divide(results[1], results[0])
        print(f"{'tenfold':>11} {unit:9} time x{growth[0]:.1f}, memory x{growth[1]:.1f}")
        worst = max(worst, *growth)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
