"""Rays and nearest surfaces, as arrays of any shape."""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .documents import Document
from .frame import Frame

_AT_ONCE = 1 << 17  # vectors in one request
# Offsets from the origins keep their precision anywhere in the world.
_OUTPUTS = {
    "distance": "raw",
    "position": {"format": "raw", "frame": "camera"},
    "normal": "raw",
    "id": "raw",
    "class": "raw",
    "primitive": "raw",
}


class Hits(NamedTuple):
    """The surface that each ray or point has found. The arrays have the query's shape."""

    distance: NDArray[np.float32]  # infinite where there is none
    position: NDArray[np.float64]  # NaN where there is none
    normal: NDArray[np.float32]  # of the triangle's front
    id: NDArray[np.uint32]
    label: NDArray[np.uint32]  # its class
    primitive: NDArray[np.uint32]
    nodes: dict[int, str]  # by id

    @property
    def hit(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.distance))


def _vectors(name: str, given: ArrayLike) -> NDArray[np.float64]:
    vectors = np.asarray(given, "<f8")
    if vectors.shape[-1:] != (3,):
        raise ValueError(f"{name} must have the shape (..., 3), not {vectors.shape}")
    return vectors


def _packed(vectors: NDArray[np.float64]) -> Document:
    return {"float64": base64.b64encode(vectors.tobytes()).decode()}


def ask(render: Callable[..., Frame], lists: dict[str, ArrayLike], limits: Document) -> Hits:
    """`lists` are broadcast against each other; the first holds the origins or the points."""
    given = {name: _vectors(name, each) for name, each in lists.items()}
    whole = np.broadcast_arrays(*given.values())
    shape, origins = whole[0].shape[:-1], whole[0].reshape(-1, 3)
    flat = {name: each.reshape(-1, 3) for name, each in zip(given, whole)}
    count = len(origins)
    planes: dict[str, NDArray[Any]] = {
        "distance": np.empty(count, np.float32),
        "position": np.empty((count, 3)),
        "normal": np.empty((count, 3), np.float32),
        **{name: np.empty(count, np.uint32) for name in ("id", "class", "primitive")},
    }
    nodes: dict[int, str] = {}
    for first in range(0, count, _AT_ONCE):
        share = slice(first, first + _AT_ONCE)
        query = {
            name: _packed(given[name] if given[name].size == 3 else flat[name][share])
            for name in given
        }
        frame = render(query={**query, **limits}, outputs=_OUTPUTS)
        for name, plane in planes.items():
            plane[share] = frame[name][0]
        nodes |= {each["id"]: each["node"] for each in frame.objects}
    planes["position"] += origins
    planes["position"][np.isinf(planes["distance"])] = np.nan
    distance, position, normal, ids, labels, primitives = (
        plane.reshape(shape + plane.shape[1:]) for plane in planes.values()
    )
    return Hits(distance, position, normal, ids, labels, primitives, nodes)
