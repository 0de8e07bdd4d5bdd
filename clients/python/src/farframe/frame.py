"""One rendered view, and the container that it travels in."""

from __future__ import annotations

import json
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import formats, lenses
from .documents import Document
from .memory import Loan

MEDIA_TYPE = "application/vnd.farframe.frames"
_ARRAYS = ("raw", "npy")
_MAGIC = b"FFR1"
_PREFIX = struct.Struct("<4sII")  # the magic, then the sizes of the header and of the payload
_PIECE = 1 << 18  # bytes a read: small enough to stay in the processor's cache


class Frame:
    """A view's planes by name, such as `frame["depth"]`, and what the daemon says about them.

    Arrays are writable views of the frame's one buffer, and stay valid for as long as they live.
    """

    def __init__(self, header: Document, payload: bytearray | NDArray[np.uint8]) -> None:
        self.header = header
        self._payload = payload
        self._planes: dict[str, Document] = {
            plane["name"]: plane for plane in header.get("planes", [])
        }

    def __repr__(self) -> str:
        return f"<Frame of view {self.view}: {', '.join(self)}>"

    def __iter__(self) -> Iterator[str]:
        return iter(self._planes)

    def __getitem__(self, name: str) -> NDArray[Any]:
        plane = self._plane(name)
        if plane["format"] not in _ARRAYS:
            raise TypeError(
                f'"{name}" came as {plane["format"]}: use file() or save(), or ask for it as raw'
            )
        dtype = np.dtype(plane["dtype"])
        size = int(np.prod(plane["shape"])) * dtype.itemsize
        # In an npy file the samples come last.
        return np.frombuffer(self.file(name)[-size:], dtype).reshape(plane["shape"])

    def _plane(self, name: str) -> Document:
        if name not in self._planes:
            raise KeyError(f'"{name}" is not among the outputs: {", ".join(self)}')
        return self._planes[name]

    def file(self, name: str) -> memoryview:
        """A plane's bytes, in the format that was asked for."""
        plane = self._plane(name)
        payload = self._payload.data if isinstance(self._payload, np.ndarray) else self._payload
        return memoryview(payload)[plane["offset"] :][: plane["length"]]

    @property
    def needs_previous(self) -> bool:
        """Whether its colour is H.264 that can be decoded only after the stream's frame before."""
        return self._planes.get("color", {}).get("key") is False

    def save(self, name: str, path: str | os.PathLike[str]) -> None:
        """Writes a plane in the format that the path's extension names.

        A plane that came as an array can become `.png`, `.npy` or `.raw`. For any other format,
        ask for that in `outputs`; else this raises ValueError and writes nothing.
        """
        came_as = self._plane(name)["format"].replace("preview", "png")
        wanted = formats.named_by(Path(path)) or came_as
        if wanted == came_as:
            Path(path).write_bytes(self.file(name))
        elif came_as in _ARRAYS and wanted in formats.ENCODERS:
            Path(path).write_bytes(formats.ENCODERS[wanted](name, self[name]))
        else:
            raise ValueError(
                f'"{name}" came as {came_as}, so it cannot be saved as {os.fspath(path)}: '
                "choose its format in `outputs`, and name the file to match"
            )

    @property
    def view(self) -> int:
        """Its place in the request's views."""
        return int(self.header["view"])

    @property
    def name(self) -> str | None:
        """The view's own, if it has one."""
        return self.header.get("name")

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """OpenCV's 3×3 camera matrix."""
        k = self.header["intrinsics"]
        return np.array([[k["fx"], 0, k["cx"]], [0, k["fy"], k["cy"]], [0, 0, 1]], np.float64)

    @property
    def camera_to_world(self) -> NDArray[np.float64]:
        """The 4×4 pose, in OpenCV's axes: x right, y down, z forward."""
        return np.array(self.header["camera_to_world"], np.float64)

    @property
    def objects(self) -> list[Document]:
        """The legend of the `id` plane."""
        return list(self.header.get("objects", []))

    @property
    def materials(self) -> list[Document]:
        """The legend of the `material` plane."""
        return list(self.header.get("materials", []))

    @property
    def warnings(self) -> list[str]:
        return list(self.header.get("warnings", []))

    def points(self, *, world: bool = True) -> NDArray[np.float64]:
        """Unprojects `depth` or `distance` to H×W×3 points, with NaN where nothing was hit.

        They are in the world, or else in the camera's OpenCV axes.
        """
        name = "distance" if "distance" in self and "depth" not in self else "depth"
        points = lenses.unproject(self.header, self[name], along_ray=name == "distance")
        if world:
            pose = self.camera_to_world
            points = points @ pose[:3, :3].T + pose[:3, 3]
        return points


class Source(Protocol):
    def readinto(self, buffer: Any, /) -> int:
        """Returns how many bytes it put into the buffer; 0 at the end."""


def _fill(source: Source, room: memoryview) -> int:
    filled = 0
    while filled < len(room) and (count := source.readinto(room[filled:][:_PIECE])):
        filled += count
    return filled


def read_into(source: Source, room: memoryview) -> None:
    """Fills all of `room` with the next bytes of a frame."""
    if _fill(source, room) < len(room):
        raise ConnectionError("the reply ended in the middle of a frame")


def read_bytes(source: Source, size: int) -> bytearray:
    content = bytearray(size)
    read_into(source, memoryview(content))
    return content


def read_header(source: Source) -> tuple[dict[str, Any], int] | None:
    """The next frame's header and the size of its payload; None if the source ends before it."""
    prefix = bytearray(_PREFIX.size)
    size = _fill(source, memoryview(prefix))
    if not size:
        return None
    if size < _PREFIX.size or not prefix.startswith(_MAGIC):
        raise ConnectionError("the reply is not made of farframe's frames")
    _, header_size, payload_size = _PREFIX.unpack(prefix)
    return json.loads(read_bytes(source, header_size)), payload_size


def _take_from_loan(planes: list[dict[str, Any]], loan: Loan) -> NDArray[np.uint8]:
    """The planes as a payload, in which each gets its `offset`."""
    start = planes[0]["memory_offset"]
    for plane in planes:
        plane["offset"] = plane.pop("memory_offset") - start
    return loan.part(start, planes[-1]["offset"] + planes[-1]["length"])


def read_frame(source: Source, loan: Loan | None = None) -> Frame | None:
    """The next frame, which may be one that holds an error; None if the source ends before it."""
    if (head := read_header(source)) is None:
        return None
    header, payload_size = head
    payload = read_bytes(source, payload_size)
    if loan and any("memory_offset" in plane for plane in header.get("planes", ())):
        return Frame(header, _take_from_loan(header["planes"], loan))
    return Frame(header, payload)


def make_frame(header: bytes, payload: memoryview) -> bytes:
    """As a request; it needs no padding."""
    return b"".join([_PREFIX.pack(_MAGIC, len(header), payload.nbytes), header, payload])
