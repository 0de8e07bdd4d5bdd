#!/usr/bin/env python3
"""An RGB-D dataset of a cluttered table: colour, 16-bit depth and ids, with poses and boxes."""

import argparse
import json
from pathlib import Path
from typing import Any

import farframe
import numpy as np

SHAPES = ["box", "sphere", "cylinder", "cone"]
COLORS = ["#d9583b", "#f0b13c", "#1f7a80", "#3c4f9e", "#ece7de"]
KINECT = {"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5}


def clutter(random: np.random.Generator) -> dict[str, Any]:
    """Twelve things on a loose grid. A thing's class is its shape."""
    things = {}
    for index, (row, column) in enumerate(np.ndindex(3, 4)):
        kind, size = random.integers(len(SHAPES)), random.uniform(0.07, 0.14)
        x, y = 0.2 * np.array([column - 1.5, row - 1]) + random.uniform(-0.02, 0.02, 2)
        things[f"thing{index}"] = {
            "shape": SHAPES[kind],
            "class": kind + 1,
            "position": [x, y, size / 2],
            "angles": [90, 0, random.uniform(0, 90)],
            "scale": size,
            "material": {"color": random.choice(COLORS), "roughness": random.uniform(0.2, 0.8)},
        }
    return things


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--count", type=int, default=24)
arguments = parser.parse_args()
arguments.folder.mkdir(parents=True, exist_ok=True)

random = np.random.default_rng(seed=7)
table = {"shape": "quad", "scale": 6, "material": {"color": "#b9a58c", "roughness": 0.8}}
sun = {"type": "directional", "direction": [1, 0.6, -1.5], "intensity": 2, "shadows": True}
scene = {
    "up": "z",
    "nodes": {"table": table} | clutter(random),
    "lights": {"sun": sun},
    "environment": {"preset": "studio", "intensity": 0.6},
}
orbits = [
    {"azimuth": azimuth, "elevation": elevation, "distance": 1.1, "target": [0, 0, 0]}
    for azimuth, elevation in random.uniform([0, 35], [360, 65], (arguments.count, 2))
]

with farframe.Client() as ff:
    for frame in ff.frames(
        scene,
        camera={"width": 640, "height": 480, "intrinsics": KINECT},
        views=[{"camera": {"orbit": orbit}} for orbit in orbits],
        outputs={"color": "png", "depth": "png", "id": "png"},  # depth in millimetres
    ):
        stem = arguments.folder / f"{frame.view:06}"
        for name in frame:
            frame.save(name, f"{stem}.{name}.png")
        labels = {key: frame.header[key] for key in ("intrinsics", "camera_to_world", "objects")}
        Path(f"{stem}.json").write_text(json.dumps(labels))
        print(f"{stem}: {len(frame.objects)} objects")
