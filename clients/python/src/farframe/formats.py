"""Files' formats by their names, and those that an array can be written in."""

from __future__ import annotations

import io
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SPELLINGS = {"jpg": "jpeg", "tif": "tiff", "zst": "zstd"}
_OWN = "raw npy zstd png jpeg webp exr tiff ply h264 mp4 webm".split()
_FOREIGN = "avif bmp csv flo gif hdr heic jxl json npz pcd pfm pgm ppm tga txt zip".split()
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_GREY, _PNG_RGBA = 0, 6
_MILLIMETRES = 1000
_LARGEST_SAMPLE = 65535


def named_by(path: Path) -> str | None:
    """None if the extension promises no format, as with `.bin`."""
    extension = path.suffix[1:].lower()
    name = _SPELLINGS.get(extension, extension)
    return name if name in _OWN + _FOREIGN else None


def _png_samples(output: str, plane: NDArray[Any]) -> NDArray[Any]:
    """Those that the daemon's own PNG has."""
    if plane.dtype == np.uint8:
        return plane
    if output in ("depth", "distance"):
        plane = np.maximum(np.floor(plane.astype(np.float64) * _MILLIMETRES + 0.5), plane > 0)
    elif output not in ("id", "class", "material"):
        raise ValueError(f'a PNG cannot hold "{output}": save it as .npy, or ask for its preview')
    if plane.min() < 0 or plane.max() > _LARGEST_SAMPLE:
        raise ValueError(
            f'"{output}" does not fit a 16-bit PNG, which holds labels up to 65535 and lengths up '
            "to 65.535 m: save it as .npy"
        )
    return plane.astype(">u2")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return (
        struct.pack(">I", len(content))
        + kind
        + content
        + struct.pack(">I", zlib.crc32(kind + content))
    )


def _png(output: str, plane: NDArray[Any]) -> bytes:
    samples = _png_samples(output, plane)
    height, width = samples.shape[:2]
    kind = _PNG_RGBA if samples.ndim == 3 else _PNG_GREY
    header = struct.pack(">IIBB3x", width, height, 8 * samples.itemsize, kind)
    rows = b"".join(b"\0" + row.tobytes() for row in samples)  # 0: the row is not filtered
    chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", zlib.compress(rows)), _chunk(b"IEND", b"")
    return b"".join([_PNG_SIGNATURE, *chunks])


def _npy(_: str, plane: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, plane)
    return file.getvalue()


# Each takes an output's name and its plane.
ENCODERS: dict[str, Callable[[str, NDArray[Any]], bytes]] = {
    "png": _png,
    "npy": _npy,
    "raw": lambda _, plane: plane.tobytes(),
}
