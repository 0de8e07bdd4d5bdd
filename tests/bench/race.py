"""farframe over HTTP against VTK and MuJoCo in process, with and without a sun's shadow.

    /usr/bin/python3 tests/bench/race.py MODEL PYTHON [PYTHON...] [--inside] [--size 640x480]

MODEL is a .glb or .gltf. Each PYTHON races with whichever it has of VTK, and MuJoCo with trimesh.

Everyone draws the model from the same 12 poses, around it or with --inside along its length, under
one sun, and reads colour and depth into NumPy arrays. Each eye is moved a little for every frame,
so none can be reused. Loading and the first frames are not timed. The table says what each had on.

farframe has its default device, workers and effects. One Python client on the same machine asks it
for 24 views a request, of a stored scene, as raw planes. A peer has no anti-aliasing, which would
slow it, and counts at the better of one process and one single-threaded process a core.

Fails if a peer's depths do not cover the pixels that farframe's do, or if the shadow changes
nothing in someone's pictures.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from race_peers import fingerprint, nudged
from rig import fresh_daemon, upload_model

PEERS_SCRIPT = Path(__file__).with_name("race_peers.py")
POSES = 12
ROUNDS_A_REQUEST = 2
COVERAGE_TOLERANCE = 0.05


def poses_for(bounds, inside):
    """(eye, target) for each."""
    centre, size = bounds.mean(axis=0), bounds[1] - bounds[0]
    turns = 2 * np.pi * (np.arange(POSES) + 0.25) / POSES
    headings = np.c_[np.sin(turns), np.zeros(POSES), np.cos(turns)]
    if not inside:
        eyes = centre + 0.8 * np.linalg.norm(size) * (headings + [0, 0.25, 0])
        return [(eye.tolist(), centre.tolist()) for eye in eyes]
    length = size * ([1, 0, 0] if size[0] >= size[2] else [0, 0, 1])
    eyes = centre - [0, 0.3 * size[1], 0] + np.linspace(-0.3, 0.3, POSES)[:, None] * length
    targets = eyes + headings[np.arange(POSES) * 5 % POSES] * np.linalg.norm(size) / 10
    return list(zip(eyes.tolist(), targets.tolist()))


def plan(options, bounds):
    """The work, in the form that race_peers.py takes."""
    diagonal = float(np.linalg.norm(bounds[1] - bounds[0]))
    width, height = map(int, options.size.split("x"))
    camera = {"width": width, "height": height, "fov_y": 60}
    return {
        "model": str(options.model.resolve()),
        "centre": bounds.mean(axis=0).tolist(),
        "diagonal": diagonal,
        "camera": camera | {"near": diagonal / 500, "far": diagonal * 4},
        "poses": poses_for(bounds, options.inside),
        "sun": [-0.3, -1, -0.2],
        "seconds": options.seconds,
    }


def run_farframe(daemon, asset, work):
    sun = {"type": "directional", "direction": work["sun"], "intensity": 3}
    scene = {"nodes": {"model": {"asset": asset}}, "ambient": [0.3] * 3}
    scene["lights"] = {"sun": sun | {"shadows": work["shadows"]}}
    daemon.request("PUT", "/v1/scenes/race", scene).ok()
    request = {"scene": "race", "camera": work["camera"]}
    request["outputs"] = {"color": "raw", "depth": "raw"}

    def draw(poses):
        views = [{"camera": {"eye": eye, "target": target}} for eye, target in poses]
        return daemon.frames(request | {"views": views})

    first = [(frame["color"], frame["depth"] > 0) for frame in draw(work["poses"])]
    draw(nudged(work) + nudged(work))
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < work["seconds"]:
        count += len(draw([pose for _ in range(ROUNDS_A_REQUEST) for pose in nudged(work)]))
    workers = daemon.request("GET", "/v1/info").json()["workers"]
    settings = f"{len(workers)} {workers[0]['backend']} workers on {workers[0]['renderer']}"
    settings += "; PBR, an ambient light, fast anti-aliasing, the neutral tone map"
    return fingerprint(first) | {"rate": count / elapsed, "settings": settings}


def run_processes(python, peer, work, count):
    """They load, and then start together."""
    variables = os.environ | ({"LP_NUM_THREADS": "0"} if count > 1 else {})
    command = [python, "-B", PEERS_SCRIPT, peer, json.dumps(work)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as stack:
        children = [
            stack.enter_context(subprocess.Popen(command, env=variables, **pipes))
            for _ in range(count)
        ]
        if not all(child.stdout.readline() == "ready\n" for child in children):
            sys.exit(f"{peer} could not draw the model")
        for child in children:
            child.stdin.close()
        results = [json.loads(child.stdout.readline()) for child in children]
    return results[0] | {"rate": sum(result["rate"] for result in results)}


def run_peer(python, peer, work):
    counts = {1, len(os.sched_getaffinity(0))}
    return max((run_processes(python, peer, work, n) for n in counts), key=lambda r: r["rate"])


def find_peers(pythons):
    """The first Python that has each."""
    found = {}
    for python in pythons:
        for peer in subprocess.check_output([python, "-B", PEERS_SCRIPT], text=True).split():
            found.setdefault(peer, python)
    return found


def doubts(name, plain, shadowed, reference):
    if np.abs(np.subtract(plain["coverage"], reference["coverage"])).mean() > COVERAGE_TOLERANCE:
        yield f"{name} does not cover the pixels that farframe does"
    if plain["brightness"] == shadowed["brightness"]:
        yield f"the shadow changes nothing in {name}'s pictures"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("pythons", type=Path, nargs="+", metavar="python")
    parser.add_argument("--inside", action="store_true", help="walk through the model")
    parser.add_argument("--size", default="640x480")
    parser.add_argument("--seconds", type=float, default=5, help="for each figure")
    options = parser.parse_args()
    if options.model.suffix.lower() not in (".glb", ".gltf"):
        parser.error("the model must be a .glb or a .gltf")
    if not (peers := find_peers(options.pythons)):
        parser.error("no given Python has VTK, or MuJoCo with trimesh")

    with fresh_daemon() as daemon:
        asset = upload_model(daemon, options.model)
        work = plan(options, np.array(asset["bounds"]))
        works = [work | {"shadows": shadows} for shadows in (False, True)]
        ours = [run_farframe(daemon, asset["id"], work) for work in works]
    results = {"farframe": ours}
    for peer, python in peers.items():
        results[peer] = [run_peer(python, peer, work) for work in works]

    print(f"{options.model.name}: {asset['triangles']:,} triangles, colour and depth at", end=" ")
    print(f"{options.size}, {len(os.sched_getaffinity(0))} cores")
    print(f"{'frames a second':16}{'no shadow':>10}{'':8}{'shadow':>10}")
    for name, pair in results.items():
        cells = [f"{it['rate']:10.1f}{we['rate'] / it['rate']:7.2f}x" for it, we in zip(pair, ours)]
        print(f"{name:16}{''.join(cells)}  {pair[0]['settings']}")
    problems = [text for name, pair in results.items() for text in doubts(name, *pair, ours[0])]
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main())
