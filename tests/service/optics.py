"""Cameras worked out a second time, in NumPy, from points to pixels."""

import numpy as np


def rotation(rng):
    q, r = np.linalg.qr(rng.normal(size=(3, 3)))
    q *= np.sign(np.diag(r))
    return q * np.linalg.det(q)


def pose(turn, position, scale=1):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn * scale, position
    return matrix


def transform(matrix, points):
    matrix = np.asarray(matrix)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def pixel_grid(header):
    return np.dstack(np.meshgrid(np.arange(header["width"]), np.arange(header["height"])))


def project(header, points):
    """The pixels of points in the camera's axes, by nothing but what a frame's header says."""
    x, y, z = np.moveaxis(points, -1, 0)
    if header["lens"] == "equirectangular":
        x, y = np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))
    elif header["lens"] == "fisheye":
        shifted = z + header["xi"] * np.sqrt(x * x + y * y + z * z)
        alpha = header["alpha"]
        divisor = alpha * np.sqrt(x * x + y * y + shifted**2) + (1 - alpha) * shifted
        x, y = x / divisor, y / divisor
    elif header["lens"] == "perspective":
        k1, k2, p1, p2, k3 = header.get("distortion", [0] * 5)
        x, y = x / z, y / z
        r2 = x * x + y * y
        gain = 1 + k1 * r2 + k2 * r2**2 + k3 * r2**3
        x, y = (
            x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
        )
    k = header["intrinsics"]
    return np.stack([k["fx"] * x + k["cx"], k["fy"] * y + k["cy"]], axis=-1)


def in_camera(header, points):
    return transform(np.linalg.inv(header["camera_to_world"]), np.asarray(points, float))


def random_lens(rng, kind, width, height):
    focal = rng.uniform(0.35, 0.9) * width
    intrinsics = {
        "fx": focal,
        "fy": focal * rng.uniform(0.8, 1.2),
        "cx": width * rng.uniform(0.4, 0.6),
        "cy": height * rng.uniform(0.4, 0.6),
    }
    narrow = intrinsics | {"fx": focal / 2, "fy": intrinsics["fy"] / 2}
    terms = rng.uniform([-0.25, 0, -0.01, -0.01, 0], [0.25, 0.08, 0.01, 0.01, 0.01])
    lenses = {
        "pinhole": {"intrinsics": intrinsics},
        "orthographic": {"type": "orthographic", "view_height": rng.uniform(4, 10)},
        "distorted": {"intrinsics": intrinsics, "distortion": terms.tolist()},
        "fisheye": {
            "type": "fisheye",
            "intrinsics": narrow,
            "alpha": rng.uniform(0.4, 0.7),
            "xi": rng.uniform(-0.3, 0.3),
        },
        "equirectangular": {"type": "equirectangular"},
    }
    return {"width": width, "height": height} | lenses[kind]


LENSES = ["pinhole", "orthographic", "distorted", "fisheye", "equirectangular"]
