#!/usr/bin/env python3
"""An agent explores a flat with a range scanner, and draws the occupancy map that it has made."""

import argparse
from collections import deque
from pathlib import Path
from typing import Any

import farframe
import numpy as np
from PIL import Image, ImageDraw

Cell = tuple[int, int]

CELL, SIDE = 0.1, 120  # metres, and cells: the map spans 12 m around the start
RADIUS, HEIGHT, RANGE = 0.25, 0.4, 4.0  # of the agent, and of its scanner
UNKNOWN, FREE, OCCUPIED = range(3)
TURNS = np.radians(np.arange(0, 360, 0.5))
BEAMS = np.stack([np.cos(TURNS), np.sin(TURNS), np.zeros_like(TURNS)], axis=1)


def block(x0: float, y0: float, x1: float, y1: float, height: float = 2.5) -> dict[str, Any]:
    centre = [(x0 + x1) / 2, (y0 + y1) / 2, height / 2]
    return {"position": centre, "scale": [x1 - x0 + 0.16, y1 - y0 + 0.16, height]}


OUTER = [(-5, -4, 5, -4), (-5, 4, 5, 4), (-5, -4, -5, 4), (5, -4, 5, 4)]
INNER = [(1, -4, 1, -2.6), (1, -1.4, 1, 1.4), (1, 2.6, 1, 4), (1, 0, 5, 0), (-5, 1, -1.4, 1)]
FURNITURE = [(-4.6, -3.6, -3.8, -1.4), (3, 2.4, 4.8, 3.8), (-4.8, 3.2, -2.4, 3.8)]
FLAT = {
    "floor": {"shape": "quad", "scale": [10, 8, 1]},
    "walls": {"shape": "box", "instances": [block(*wall) for wall in OUTER + INNER]},
    "furniture": {"shape": "box", "instances": [block(*each, 0.8) for each in FURNITURE]},
    "table": {"shape": "cylinder", "position": [3, -2, 0.35], "angles": [90, 0, 0], "scale": 1.2},
}


def place_of(cells: Any) -> Any:
    level = (np.asarray(cells) - SIDE // 2) * CELL
    return np.concatenate([level, np.full_like(level[..., :1], HEIGHT)], axis=-1)


def cells_of(places: Any) -> Any:
    cells = np.round(places[:, :2] / CELL).astype(int) + SIDE // 2
    return tuple(cells[((cells > 0) & (cells < SIDE - 1)).all(axis=1)].T)


def way_to_the_unknown(start: Cell, known: Any, passable: Any) -> list[Cell]:
    """The shortest way to a cell beside an unknown one; empty if there is none."""
    ways: dict[Cell, list[Cell]] = {start: []}
    waiting = deque([start])
    while waiting:
        x, y = here = waiting.popleft()
        for there in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if known[there] == UNKNOWN and ways[here]:
                return ways[here]
            if passable[there] and there not in ways:
                ways[there] = ways[here] + [there]
                waiting.append(there)
    return []


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", type=Path)
parser.add_argument("--scans", type=int, default=100, help="at most")
arguments = parser.parse_args()

scene = {"up": "z", "nodes": FLAT}
known, passable = np.full((SIDE, SIDE), UNKNOWN, np.uint8), np.zeros((SIDE, SIDE), bool)
walked: list[Cell] = [(SIDE // 2, SIDE // 2)]
with farframe.Client() as ff:
    for _ in range(arguments.scans):
        place, before = place_of(walked[-1]), known.copy()
        scan = ff.cast(scene, place, BEAMS, far=RANGE)
        steps = np.arange(0, RANGE, CELL / 2)[:, None]
        known[cells_of((place + steps[..., None] * BEAMS)[steps < scan.distance])] = FREE
        known[before == OCCUPIED] = known[cells_of(scan.position[scan.hit])] = OCCUPIED

        fresh = np.argwhere((known == FREE) & (before == UNKNOWN))
        passable[tuple(fresh.T)] = ~ff.nearest(scene, place_of(fresh), far=RADIUS).hit
        if not (way := way_to_the_unknown(walked[-1], known, passable)):
            break
        walked += way
    clearance = ff.nearest(scene, place_of(walked)).distance.min()

ZOOM, SHADES = 5, np.array([[170, 176, 184], [255, 255, 255], [28, 36, 48]], np.uint8)
picture = Image.fromarray(SHADES[known.T[::-1]].repeat(ZOOM, axis=0).repeat(ZOOM, axis=1))
trail = [((x + 0.5) * ZOOM, (SIDE - y - 0.5) * ZOOM) for x, y in walked]
ImageDraw.Draw(picture).line(trail, fill="#d9583b", width=2)
picture.save(arguments.picture)
print(f"walked {len(walked) * CELL:.1f} m, never nearer than {clearance:.2f} m to anything")
print(f"mapped {np.sum(known == FREE) * CELL**2:.1f} square metres of floor")
