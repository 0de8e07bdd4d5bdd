"""A request's views as one MP4 or WebM file."""

from __future__ import annotations

import os
import secrets
from pathlib import Path
from typing import IO, Any

from . import formats
from .documents import Document, encode, make_request
from .frame import MEDIA_TYPE, Source, read_bytes, read_header
from .problem import Problem, warn
from .transport import Transport

_DEFAULT_AZIMUTH = 45
_OTHER_POSES = ("eye", "node", "camera_to_world", "world_to_camera")
_PIECE = 1 << 20


def turntable(camera: Document, frames: int) -> dict[str, Any]:
    """The request's `camera` and `views` for one turn from the camera's azimuth."""
    if frames < 1:
        raise ValueError("a turntable has at least one frame")
    if any(camera.get(pose) is not None for pose in _OTHER_POSES):
        raise ValueError("a turntable's camera must be on an orbit; for other paths, give views")
    orbit = dict(camera.get("orbit") or {})
    start = orbit.get("azimuth", _DEFAULT_AZIMUTH)
    if orbit.get("fit") == "tight":  # each frame's own silhouette would make the camera sway
        orbit["fit"] = "turntable"
    return {
        "camera": {**camera, "orbit": orbit},
        "views": [
            {"camera": {"orbit": {"azimuth": start + frame * (360 / frames)}}}
            for frame in range(frames)
        ],
    }


def _copy_video(source: Source, views: int, file: IO[bytes]) -> None:
    for _ in range(views):
        if (head := read_header(source)) is None:
            raise ConnectionError("the reply ended before the video")
        header, payload_size = head
        if "error" in header:
            raise Problem(header["error"])
        warn(*header["warnings"])
        length = sum(plane["length"] for plane in header["planes"])
        for start in range(0, length, _PIECE):
            file.write(read_bytes(source, min(_PIECE, length - start)))
        read_bytes(source, payload_size - length)


def write_video(transport: Transport, path: Path, options: Document, fields: Document) -> None:
    """The file appears whole or not at all."""
    container = formats.named_by(path)
    if container not in ("mp4", "webm"):
        raise ValueError(f"a video's name must end in .mp4 or .webm, not {path.name}")
    request = make_request({**fields, "outputs": {"color": {**options, "format": container}}})
    views = request["views"]
    if "outputs" in fields or any("outputs" in view for view in views):
        raise TypeError("video() writes only colour: for other outputs, iterate over frames()")
    if len({view.get("name") for view in views}) > 1:
        raise TypeError("views of several names make several videos: iterate over frames()")
    if path.is_dir() or not path.parent.is_dir():
        raise OSError(f"cannot write {path}: it is a folder, or its folder is missing")
    headers = {"Content-Type": "application/json", "Accept": MEDIA_TYPE}
    draft = path.with_name(f".farframe-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            reply = transport.send(
                "POST", "/v1/render", encode(request), headers=headers, stream=True
            )
            with reply, transport.reporting():
                _copy_video(reply.raw, len(views), file)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
