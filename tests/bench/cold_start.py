"""One picture from a cold process: `farframe render` against a pyrender script.

    /usr/bin/python3 tests/bench/cold_start.py MODEL.glb PYTHON

PYTHON has pyrender and trimesh. Both sides start, load the model, draw it at 640x480 from the same
place, save a PNG and end. They take turns, after one run each that fills the file and shader
caches. Fails if farframe's median time is more than half of pyrender's.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import BIN  # noqa: E402

MOST_SHARE = 0.5
LEAST_OVERLAP = 0.95

PEER = """
import json, sys
import numpy as np
np.infty = np.inf  # which pyrender uses, and NumPy 2 lacks
import pyrender, trimesh
from PIL import Image

model, header, picture = sys.argv[1:]
pose = np.array(json.load(open(header))["camera_to_world"]) @ np.diag([1, -1, -1, 1])
scene = pyrender.Scene.from_trimesh_scene(
    trimesh.load(model, force="scene"), bg_color=[0, 0, 0, 0], ambient_light=[0.3, 0.3, 0.3]
)
scene.add(pyrender.PerspectiveCamera(yfov=np.radians(45)), pose=pose)
scene.add(pyrender.DirectionalLight(intensity=3), pose=pose)
color, _ = pyrender.OffscreenRenderer(640, 480).render(scene, pyrender.RenderFlags.RGBA)
Image.fromarray(color).save(picture)
"""


def seconds_for(command, folder):
    variables = {k: v for k, v in os.environ.items() if k != "FARFRAME_SERVER"}
    variables |= {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=variables, check=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    model = options.model.resolve()
    commands = {
        "farframe": [BIN / "farframe", "render", model, "--quiet", "-o", "farframe.png"],
        "pyrender": [options.python.absolute(), "-c", PEER, model, "header.json", "pyrender.png"],
    }
    times = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        seconds_for([*commands["farframe"], "--metadata", "header.json"], folder)
        seconds_for(commands["pyrender"], folder)
        for _ in range(options.runs):
            for name, command in commands.items():
                times[name].append(seconds_for(command, folder))
        ours, theirs = (
            np.array(Image.open(f"{folder}/{name}.png"))[..., 3] > 127 for name in times
        )
    for name, seconds in times.items():
        spread = f"{min(seconds):.3f} to {max(seconds):.3f}"
        print(f"{name}  {statistics.median(seconds):.3f} s  ({spread})")
    overlap = (ours & theirs).sum() / (ours | theirs).sum()
    share = statistics.median(times["farframe"]) / statistics.median(times["pyrender"])
    print(f"the silhouettes overlap by {overlap:.1%}")
    print(f"farframe takes {share:.2f} of pyrender's time (at most {MOST_SHARE})")
    return share > MOST_SHARE or overlap < LEAST_OVERLAP


if __name__ == "__main__":
    sys.exit(int(main()))
