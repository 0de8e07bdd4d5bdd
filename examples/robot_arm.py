#!/usr/bin/env python3
"""A live robot arm, seen by three cameras at each step: in front, overhead and on its wrist."""

import argparse
import math
from typing import Any

import farframe
import numpy as np
from PIL import Image


def piece(parent: str, shape: str, z: float, size: list[float], material: str) -> dict[str, Any]:
    placement = {"parent": parent, "position": [0, 0, z], "scale": size}
    return placement | {"shape": shape, "material": material}


def limb(joint: str, length: float, width: float) -> dict[str, Any]:
    """A hub on the joint's axis, Y, and a beam along its Z."""
    hub = [1.6 * width, 1.3 * width, 1.6 * width]
    return {
        f"{joint} hub": piece(joint, "cylinder", 0, hub, "dark"),
        f"{joint} beam": piece(joint, "box", length / 2, [width, width, length], "paint"),
    }


def pose(phase: float) -> dict[str, Any]:
    """The joints' angles. Those about Y add up to 180, so the gripper always points down."""
    shoulder, elbow = 28 + 12 * math.cos(2 * phase), 72 - 4 * math.cos(2 * phase)
    return {
        "waist": {"angles": [0, 0, 25 * math.sin(phase)]},
        "shoulder": {"angles": [0, shoulder, 0]},
        "elbow": {"angles": [0, elbow, 0]},
        "wrist": {"angles": [0, 180 - shoulder - elbow, 0]},
    }


BLOCKS = [(0.5, -0.2, "#1f7a80"), (0.58, 0, "#3c4f9e"), (0.48, 0.2, "#f0b13c")]
NODES = {
    "floor": {"shape": "quad", "scale": 200, "material": {"color": "#c9ccd2", "roughness": 0.9}},
    "waist": {},
    "shoulder": {"parent": "waist", "position": [0, 0, 0.14]},
    "elbow": {"parent": "shoulder", "position": [0, 0, 0.42]},
    "wrist": {"parent": "elbow", "position": [0, 0, 0.36]},
    "lens": {"parent": "wrist", "position": [0.07, 0, 0.02], "angles": [0, 0, -90]},
    "base": piece("waist", "cylinder", 0.04, [0.26, 0.08, 0.26], "dark") | {"angles": [90, 0, 0]},
    **limb("shoulder", 0.42, 0.08),
    **limb("elbow", 0.36, 0.062),
    **limb("wrist", 0.08, 0.05),
    "fingers": {
        "parent": "wrist",
        "shape": "box",
        "material": "dark",
        "scale": [0.03, 0.01, 0.1],
        "instances": [{"position": [0, y, 1.1]} for y in (-3, 3)],
    },
    "blocks": {
        "shape": "box",
        "instances": [
            {"position": [x, y, 0.04], "angles": [0, 0, 200 * y], "scale": 0.08, "color": color}
            for x, y, color in BLOCKS
        ],
    },
}
SUN = {"type": "directional", "direction": [-0.5, 0.6, -1], "intensity": 1.8, "shadows": True}
SCENE = {
    "up": "z",
    "nodes": NODES,
    "materials": {"paint": {"color": "#f26a2e", "roughness": 0.35}, "dark": {"color": "#2b2e35"}},
    "lights": {"sun": SUN},
    "environment": {"preset": "studio", "intensity": 0.6},
}
CAMERAS = [
    {"eye": [0.9, -1.2, 0.7], "target": [0.27, 0, 0.21], "fov_y": 32},
    {"eye": [0.28, 0, 1.8], "target": [0.28, 0, 0], "up": [0, 1, 0], "fov_y": 28},
    {"node": "lens", "axes": "opencv", "fov_y": 70},
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("film", help="an animated .webp, .gif or .png to write")
parser.add_argument("--steps", type=int, default=60)
arguments = parser.parse_args()

film = []
with (
    farframe.Client() as ff,
    ff.stream(
        SCENE,
        camera={"width": 320, "height": 240},
        views=[{"camera": camera} for camera in CAMERAS],
        outputs=["color", "depth"],
        effects={"background": "#c9ccd2"},
    ) as stream,
):
    for step in range(arguments.steps):
        # Only the four joints travel. The three frames show one and the same state.
        frames = stream.step(patch={"nodes": pose(2 * math.pi * step / arguments.steps)})
        print(f"step {step}: the wrist camera sees {frames[2]['depth'][120, 160]:.3f} m ahead")
        film.append(Image.fromarray(np.hstack([frame["color"] for frame in frames])))

film[0].save(arguments.film, save_all=True, append_images=film[1:], duration=50, loop=0)
