"""Uploaded files: their descriptions and their ids."""

from __future__ import annotations

import hashlib
from typing import IO

from .documents import Document

_PIECE = 1 << 20


class Asset:
    """A model, an image, an environment or a font that the daemon holds."""

    def __init__(self, description: Document) -> None:
        self.description = description
        self.id: str = description["id"]
        self.name: str = description.get("name", "")
        self.kind: str = description["kind"]
        self.bounds: list[list[float]] | None = description["bounds"]
        self.triangles: int = description["triangles"]
        self.splats: int = description.get("splats", 0)
        self.parts: list[str] = description["parts"]
        self.materials: list[str] = description["materials"]
        self.joints: list[Document] = description.get("joints", [])
        self.animations: list[Document] = description["animations"]
        self.warnings: list[str] = description["warnings"]

    def __repr__(self) -> str:
        return f"<Asset {self.id}: {self.kind}>"


def asset_id(body: IO[bytes], entry: str | None) -> str:
    """The id that the daemon would give the upload. Leaves `body` at its start."""
    digest = hashlib.sha256()
    body.seek(0)
    while piece := body.read(_PIECE):
        digest.update(piece)
    body.seek(0)
    if entry is not None:
        digest = hashlib.sha256(f"{digest.hexdigest()}\n{entry}".encode())
    return digest.hexdigest()
