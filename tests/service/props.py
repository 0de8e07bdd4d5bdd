"""Pieces of scenes whose pictures can be worked out on paper, and files to upload."""

import io
import math
import zipfile

import numpy as np
from PIL import Image

LAMBERT = {"roughness": 1, "specular": 0}
HEADLIGHT = {"type": "directional", "direction": [0, 0, -1], "intensity": math.pi}


def flat(color, **fields):
    return {"model": "unlit", "color": color} | fields


def panel(depth, side=200, x=0, y=0, **fields):
    """A square that faces the default camera from `depth` metres away."""
    return {"shape": "quad", "position": [x, y, -depth], "scale": side} | fields


def lens(width=41, height=31, **fields):
    """At the origin, facing -Z. Unless another lens is named, its focal length is 20 pixels."""
    camera = {"width": width, "height": height, "eye": [0, 0, 0], "target": [0, 0, -1]}
    if not fields.keys() & {"fov_x", "fov_y", "intrinsics", "type"}:
        camera["intrinsics"] = {"fx": 20, "fy": 20, "cx": (width - 1) / 2, "cy": (height - 1) / 2}
    return camera | fields


def centre(plane):
    return plane[plane.shape[0] // 2, plane.shape[1] // 2]


def extent(mask):
    """[x, y, width, height] around the true pixels."""
    x, y = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return [x[0], y[0], x[-1] - x[0] + 1, y[-1] - y[0] + 1]


def encode_image(pixels, kind="PNG", **options):
    with io.BytesIO() as file:
        Image.fromarray(np.array(pixels, np.uint8)).save(file, kind, **options)
        return file.getvalue()


def decode_image(content):
    return np.array(Image.open(io.BytesIO(content)))


def archive(files, compression=zipfile.ZIP_DEFLATED):
    with io.BytesIO() as file:
        with zipfile.ZipFile(file, "w") as writer:
            for name, content in files.items():
                writer.writestr(zipfile.ZipInfo(name), content, compression)
        return file.getvalue()


def grid(cells, side, depth):
    """A square of `cells` by `cells` quads, as an inline mesh."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-side, side, cells + 1) / 2] * 2))
    corner = np.array([row * (cells + 1) + at for row in range(cells) for at in range(cells)])
    indices = corner[:, None] + [0, 1, cells + 2, 0, cells + 2, cells + 1]
    positions = np.c_[x, y, np.full_like(x, -depth)]
    return {"positions": positions.ravel().tolist(), "indices": indices.ravel().tolist()}
