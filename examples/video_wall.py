#!/usr/bin/env python3
"""The still life across two screens, with a bezel between them and a caption that crosses it."""

import argparse
import json
from pathlib import Path

import farframe

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--screen", type=int, nargs=2, default=[960, 1080], metavar=("WIDTH", "HEIGHT"))
parser.add_argument("--bezel", type=int, default=24, help="pixels hidden between the screens")
arguments = parser.parse_args()
arguments.folder.mkdir(parents=True, exist_ok=True)

width, height = arguments.screen
wall_width = 2 * width + arguments.bezel
still_life = json.loads(Path(__file__).with_name("still_life.json").read_bytes())

# The lens describes the whole wall. Each screen crops its share, and says where it hangs.
screens = [
    {"crop": [left / wall_width, 0, (left + width) / wall_width, 1], "desktop_offset": [left, 0]}
    for left in (0, width + arguments.bezel)
]
caption = {
    "text": "One scene on two screens",
    "space": "desktop_pixel",
    "position": [round(0.3 * wall_width), round(0.86 * height), 0],
    "scale": round(0.032 * wall_width),
    "material": {"color": "#20444b"},
}

with farframe.Client() as ff:
    for frame in ff.frames(
        still_life["scene"],
        patch={"nodes": {"caption": caption}},
        camera=still_life["camera"] | {"width": width, "height": height},
        views=[{"camera": screen} for screen in screens],
        effects=still_life["effects"],
        outputs={"color": "png"},
    ):
        path = arguments.folder / f"screen{frame.view}.png"
        frame.save("color", path)
        print(path)
