"""Whether costs stay in proportion to the work, each at one size and ten times that.

    /usr/bin/python3 tests/bench/proportion.py [ROW...] [--device software]

Times are the processor's, of the daemon, its workers and its importers, but for the waits of the
last row. Memory is a worker's peak resident set. Fails if a figure is past its bound.
"""

import argparse
import contextlib
import sys
import time
from pathlib import Path

from rig import Line, fresh_daemon, memory_of  # isort: skip  (it finds the modules below)

from harness import FRAMES_TYPE
from puppet import Pending, until, worker_pids
from splat_kit import as_ply, scattered

SMALL = {
    "camera": {"width": 8, "height": 8, "eye": [0, 50, 0], "target": [0, 60, 1]},
    "outputs": {"depth": "raw"},
}
BALL = {"nodes": {"ball": {"shape": "sphere"}}}
SEVEN = ["color", "depth", "normal", "id", "position", "albedo", "hdr"]


def seconds_used(daemon):
    workers = daemon.request("GET", "/v1/info").json()["workers"]
    own = Path(f"/proc/{daemon.process.pid}")
    threads = sum(int(path.read_text().split()[0]) for path in own.glob("task/*/schedstat")) / 1e9
    children = sum(map(int, (own / "stat").read_text().rsplit(")")[-1].split()[13:15])) / 100
    return threads + children + sum(worker["cpu_seconds"] for worker in workers)


def cost(daemon, action):
    before = seconds_used(daemon)
    action()
    return seconds_used(daemon) - before


def peak(daemon):
    return memory_of(worker_pids(daemon)[0], "VmHWM")


def boxes(count, prefix="n", **fields):
    places = ([at % 300, 0, at // 300] for at in range(count))
    return {
        f"{prefix}{at}": {"shape": "box", "position": p} | fields for at, p in enumerate(places)
    }


def labels(start):
    """All in view. At a scale of 1 an em has ten pixels."""
    camera = {"width": 1920, "height": 1080, "eye": [0, 0, 0], "target": [0, 0, -1], "fov_y": 60}

    def draw(daemon, count, scale):
        across = 30 // scale
        nodes = {
            f"t{at}": {
                "text": f"label {at}",
                "scale": scale,
                "position": [at % across * 6 * scale - 87, at // across * 1.5 * scale - 50, -93.5],
            }
            for at in range(count)
        }
        daemon.draw({"nodes": nodes}, camera, "color")
        return peak(daemon)

    for count, scale in ((200, 1), (2000, 1), (200, 2)):
        with start() as daemon:
            added = -draw(daemon, 1, scale) + draw(daemon, count, scale)
        yield f"{count} labels of {10 * scale} pixels an em, MiB", added, count / 10


def materials(start):
    patches = {
        "move": lambda step: {"nodes": {"c": {"position": [step, 0, 0]}}},
        "colour": lambda step: {"materials": {"u": {"color": [step / 200, 0, 0]}}},
        "roughness": lambda step: {"materials": {"u": {"roughness": step / 500}}},
    }
    for count in (5_000, 50_000):
        nodes = boxes(count, material="m") | {"c": {"shape": "box", "material": "u"}}
        with start() as daemon:
            daemon.request("PUT", "/v1/scenes/s", {"nodes": nodes, "materials": {"m": {}, "u": {}}})
            line = Line(daemon)
            render = Line.message("POST", "/v1/render", {"scene": "s"} | SMALL, FRAMES_TYPE)

            def play(patch, steps, line=line, render=render):
                for step in steps:
                    line.exchange(Line.message("PATCH", "/v1/scenes/s", patch(step)))
                    line.exchange(render)

            times = {}
            for name, patch in patches.items():
                play(patch, range(2))
                times[name] = cost(daemon, lambda patch=patch: play(patch, range(2, 200)))
        for name in ("colour", "roughness"):
            yield (
                f"a material's {name} over a move, among {count} nodes",
                times[name] / times["move"],
                3,
            )


def scenes(start):
    for count in (1_000, 10_000):
        with start() as daemon:

            def rounds(scene_count, daemon=daemon):
                for at in range(96):
                    daemon.frames({"scene": f"s{at % scene_count}"} | SMALL)

            for at in range(12):
                daemon.request("PUT", f"/v1/scenes/s{at}", {"nodes": boxes(count, f"s{at}n")}).ok()
            rounds(12)
            ratio = cost(daemon, lambda: rounds(12)) / cost(daemon, lambda: rounds(2))
        yield f"twelve scenes of {count} nodes in turn over two", ratio, 1.5


def obj(start):
    def upload(daemon, count):
        part = "o part{0}\nv {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf -3 -2 -1\n"
        content = "".join(map(part.format, range(count))).encode()
        return cost(daemon, lambda: daemon.upload("m.obj", content))

    with start() as daemon:
        yield (
            "an OBJ of 100,000 objects over 10,000",
            upload(daemon, 100_000) / upload(daemon, 10_000),
            12,
        )


def large_views(start):
    rich = {"bloom": True, "outline": True, "ground_shadow": True}
    cases = {"plain": (["color"], {}), "effects": (["color"], rich), "seven planes": (SEVEN, rich)}
    for width, height in ((2428, 1366), (7680, 4320)):
        for name, (outputs, effects) in cases.items():
            request = {"scene": BALL, "camera": {"width": width, "height": height}}
            request |= {"outputs": dict.fromkeys(outputs, "raw"), "effects": effects}
            with start() as daemon:
                raw = sum(plane.nbytes for plane in daemon.frames(request)[0].planes.values())
                yield f"{width}x{height}, {name}, MiB", peak(daemon), 2 * raw / (1 << 20) + 512


def heavy_views(start):
    """Each setting that takes much memory, once. Glass and blurs get a wall behind the ball."""
    glass = {"material": {"transmission": 1, "thickness": 1, "roughness": 0.05}}
    wall = {"shape": "box", "position": [0, 0, -2], "scale": [20, 20, 0.1]}
    cases = {
        "glass": (glass, {}, {}),
        "depth of field": ({}, {"aperture": 0.05}, {}),
        "fisheye": (
            {},
            {"type": "fisheye", "intrinsics": {"fx": 2400, "fy": 2400, "cx": 3839.5, "cy": 2159.5}},
            {},
        ),
        "ambient occlusion": ({}, {}, {"effects": {"ambient_occlusion": True}}),
        "splats": ({}, {}, {}),
        "best": ({}, {}, {"quality": "best"}),
        "traced": ({}, {}, {"quality": "traced", "trace": {"samples": 1}}),
    }
    for name, (fields, lens, settings) in cases.items():
        camera = {"width": 7680, "height": 4320, "eye": [0, 0, 2], "target": [0, 0, 0]} | lens
        with start() as daemon:
            ball = {"shape": "sphere"} | fields
            if name == "splats":
                cloud = daemon.upload("cloud.ply", as_ply(scattered(2000)))
                ball = {"asset": cloud["id"], "position": [0, 0, 2.5]}
            nodes = {"ball": ball} | ({"wall": wall} if name in ("glass", "depth of field") else {})
            request = {"scene": {"nodes": nodes}, "camera": camera}
            request |= {"outputs": {"color": "raw"}, "timeout": 600} | settings
            raw = daemon.frames(request)[0]["color"].nbytes
            yield f"7680x4320, {name}, MiB", peak(daemon), 2 * raw / (1 << 20) + 512


def defocus(start):
    """A wall, all of it out of focus by as much."""
    scene = {"nodes": {"wall": {"shape": "box", "position": [0, 0, -2.5], "scale": [20, 20, 1]}}}
    camera = {"width": 1920, "height": 1080, "eye": [0, 0, 0], "target": [0, 0, -1], "fov_y": 60}
    with start() as daemon:

        def seconds(radius):
            lens = camera | {"aperture": radius * 4 / 935}
            return cost(daemon, lambda: daemon.draw(scene, lens, "color"))

        sharp = min(seconds(0) for _ in range(2))
        small, large = (min(seconds(radius) for _ in range(2)) - sharp for radius in (12, 120))
    yield f"a blur of radius 120 ({large:.2f} s) over one of 12", large / small, 2


def is_idle(daemon):
    return cost(daemon, lambda: time.sleep(0.05)) < 0.01


def long_views(start):
    """Two requests that each keep a worker busy."""
    scene = {
        "nodes": boxes(300, shape="sphere") | {"floor": {"shape": "box", "scale": [900, 0.1, 900]}}
    }
    for width, height in ((608, 342), (1920, 1080)):
        camera = {"width": width, "height": height, "eye": [5, 3, 6], "target": [5, 0, 0]}
        request = {"scene": scene, "camera": camera, "quality": "best", "views": [{}] * 100}
        with start(workers=2) as daemon, contextlib.ExitStack() as clients:
            daemon.frames(request | {"camera": camera | SMALL["camera"], "views": [{}] * 4})
            for _ in range(2):
                clients.callback(Pending(daemon, request).hang_up)
            waits = []
            for _ in range(5):
                time.sleep(0.03)
                begun = time.perf_counter()
                daemon.frames({"scene": BALL} | SMALL)
                waits.append(time.perf_counter() - begun)
            begun = time.perf_counter()
            clients.close()
            until(lambda daemon=daemon: is_idle(daemon))
            stopping = time.perf_counter() - begun - 0.05
        yield f"a small view behind best {width}x{height} views, seconds", max(waits), 0.5
        yield "  until they stop once their clients have gone", stopping, 0.5


def main():
    every = (labels, materials, scenes, obj, large_views, heavy_views, defocus, long_views)
    rows = {row.__name__: row for row in every}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(rows)}; by default all")
    parser.add_argument("--device", default="software")
    arguments = parser.parse_args()

    def start(workers=1):
        return fresh_daemon(f"--workers={workers}", f"--device={arguments.device}", "--private")

    passed = True
    for name in arguments.rows or rows:
        for what, figure, bound in rows[name](start):
            verdict = "" if figure <= bound else "  FAILED"
            print(f"{what:58} {figure:8.2f}, at most {bound:.4g}{verdict}", flush=True)
            passed &= figure <= bound
    return not passed


if __name__ == "__main__":
    sys.exit(main())
