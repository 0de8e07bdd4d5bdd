"""From pixels to rays, for each lens, in OpenCV's camera axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .documents import Document

Grid = NDArray[np.float64]

_MOST_STEPS = 30
_TOLERANCE = 1e-10  # on the plane z = 1


def _undistort(seen_x: Grid, seen_y: Grid, terms: Sequence[float]) -> tuple[Grid, Grid]:
    """Inverts OpenCV's model by Newton's method; NaN where no ray lands on the pixel."""
    k1, k2, p1, p2, k3 = terms
    x, y = seen_x, seen_y
    for _ in range(_MOST_STEPS):
        r2 = x * x + y * y
        gain = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        miss_x = x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) - seen_x
        miss_y = y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) - seen_y
        found = np.hypot(miss_x, miss_y) < _TOLERANCE
        if found.all():
            break
        slope = 2 * (k1 + r2 * (2 * k2 + 3 * r2 * k3))
        xx = gain + slope * x * x + 2 * p1 * y + 6 * p2 * x
        yy = gain + slope * y * y + 6 * p1 * y + 2 * p2 * x
        xy = slope * x * y + 2 * p1 * x + 2 * p2 * y
        determinant = xx * yy - xy * xy
        x = x - (yy * miss_x - xy * miss_y) / determinant
        y = y - (xx * miss_y - xy * miss_x) / determinant
    return np.where(found, x, np.nan), np.where(found, y, np.nan)


def _double_sphere(x: Grid, y: Grid, alpha: float, xi: float) -> Grid:
    r2 = x * x + y * y
    z = (1 - alpha * alpha * r2) / (alpha * np.sqrt(1 - (2 * alpha - 1) * r2) + 1 - alpha)
    reach = (z * xi + np.sqrt(z * z + (1 - xi * xi) * r2)) / (z * z + r2)
    return np.dstack([reach * x, reach * y, reach * z - xi])


def _equirectangular(turn: Grid, dip: Grid) -> Grid:
    return np.dstack([np.sin(turn) * np.cos(dip), np.sin(dip), np.cos(turn) * np.cos(dip)])


def _rays(header: Document, x: Grid, y: Grid, along_ray: bool) -> Grid:
    """Where each pixel's point would be if its plane said 1."""
    if header["lens"] == "fisheye":
        return _double_sphere(x, y, header["alpha"], header["xi"])
    if header["lens"] == "equirectangular":
        return _equirectangular(x, y)
    if "distortion" in header:
        x, y = _undistort(x, y, header["distortion"])
    rays = np.dstack([x, y, np.ones_like(x)])
    if along_ray:
        rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    return rays


def unproject(header: Document, plane: NDArray[Any], *, along_ray: bool) -> Grid:
    """`plane` is the frame's depth or, with `along_ray`, its distance."""
    k = header["intrinsics"]
    height, width = plane.shape
    x, y = np.meshgrid(
        (np.arange(width) - k["cx"]) / k["fx"], (np.arange(height) - k["cy"]) / k["fy"]
    )
    if header["lens"] == "orthographic":
        points = np.dstack([x, y, plane])
    else:
        with np.errstate(all="ignore"):  # outside a lens's circle there is no ray
            points = _rays(header, x, y, along_ray) * plane[..., np.newaxis]
    points[plane == 0] = np.nan
    return points
