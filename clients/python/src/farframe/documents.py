"""Scenes and requests: plain mappings, in which NumPy's arrays and numbers may stand."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

import numpy as np

Document = Mapping[str, Any]
Scene = Union[str, Document]  # a stored scene's name, or a scene
Outputs = Union[str, Sequence[str], Document]  # names of raw planes, or formats by name


def _plain(value: object) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def encode(document: Document) -> bytes:
    return json.dumps(document, default=_plain, allow_nan=False, separators=(",", ":")).encode()


def make_request(fields: Document) -> dict[str, Any]:
    """Spells out `outputs` where it only names planes, also in views, and makes `views` a list."""
    request = dict(fields)
    outputs = request.get("outputs")
    if outputs is not None and not isinstance(outputs, Mapping):
        names = [outputs] if isinstance(outputs, str) else outputs
        request["outputs"] = dict.fromkeys(names, "raw")
    if request.get("views") is not None:
        request["views"] = [
            make_request(view) if isinstance(view, Mapping) else view for view in request["views"]
        ]
    return request


def start_request(scene: Scene, outputs: Outputs | None, fields: Document) -> dict[str, Any]:
    """Without `outputs`, a lidar or a query gives distances, and any other camera colour."""
    if outputs is None:
        camera = fields.get("camera")
        is_lidar = isinstance(camera, Mapping) and camera.get("elevations") is not None
        outputs = "distance" if is_lidar or fields.get("query") is not None else "color"
    return make_request({"scene": scene, "outputs": outputs, **fields})
