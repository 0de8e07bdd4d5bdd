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


def _untilt(x: Grid, y: Grid, about_x: float, about_y: float) -> tuple[Grid, Grid]:
    cos_x, sin_x, cos_y, sin_y = np.cos(about_x), np.sin(about_x), np.cos(about_y), np.sin(about_y)
    first = np.array([[1, 0, 0], [0, cos_x, sin_x], [0, -sin_x, cos_x]])
    turn = np.array([[cos_y, 0, -sin_y], [0, 1, 0], [sin_y, 0, cos_y]]) @ first
    axis = turn[:, 2]
    tilt = np.array([[axis[2], 0, -axis[0]], [0, axis[2], -axis[1]], [0, 0, 1]]) @ turn
    x, y, z = np.tensordot(np.linalg.inv(tilt), np.stack([x, y, np.ones_like(x)]), 1)
    return x / z, y / z


def _undistort(seen_x: Grid, seen_y: Grid, terms: Sequence[float]) -> tuple[Grid, Grid]:
    """Inverts OpenCV's model by Newton's method; NaN where no ray lands on the pixel."""
    k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, *tilt = [*terms] + [0] * (14 - len(terms))
    x, y = seen_x, seen_y = _untilt(seen_x, seen_y, *tilt)
    for _ in range(_MOST_STEPS):
        r2 = x * x + y * y
        divisor = 1 + r2 * (k4 + r2 * (k5 + r2 * k6))
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / divisor
        gain = radial + 2 * (p1 * y + p2 * x)
        miss_x = x * gain + r2 * (p2 + s1 + s2 * r2) - seen_x
        miss_y = y * gain + r2 * (p1 + s3 + s4 * r2) - seen_y
        found = np.hypot(miss_x, miss_y) < _TOLERANCE
        if found.all():
            break
        above, below = k1 + r2 * (2 * k2 + 3 * r2 * k3), k4 + r2 * (2 * k5 + 3 * r2 * k6)
        slope = (above - radial * below) / divisor
        across = 2 * (x * slope + p2 + s1 + 2 * s2 * r2)
        down = 2 * (y * slope + p1 + s3 + 2 * s4 * r2)
        xx, xy = gain + x * (across + 2 * p2), y * across + 2 * p1 * x
        yx, yy = x * down + 2 * p2 * y, gain + y * (down + 2 * p1)
        determinant = xx * yy - xy * yx
        x = x - (yy * miss_x - xy * miss_y) / determinant
        y = y - (xx * miss_y - yx * miss_x) / determinant
    return np.where(found, x, np.nan), np.where(found, y, np.nan)


def _opencv_fisheye(x: Grid, y: Grid, terms: Sequence[float]) -> Grid:
    """Reads the angle off a fine table of the radius, as far as that grows."""
    angles = np.linspace(0, np.pi, 1 << 15)
    radii = angles * np.polyval([*reversed(terms), 1], angles * angles)
    grows = np.logical_and.accumulate(np.diff(radii, prepend=-1) > 0)
    angle = np.interp(np.hypot(x, y), radii[grows], angles[grows], right=np.nan)
    turn = np.arctan2(y, x)
    return np.dstack([np.sin(angle) * np.cos(turn), np.sin(angle) * np.sin(turn), np.cos(angle)])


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
    if header["lens"] == "lidar":
        return _equirectangular(x, np.zeros_like(x) - np.radians(header["elevations"])[:, None])
    if header["lens"] == "opencv_fisheye":
        return _opencv_fisheye(x, y, header["distortion"])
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
