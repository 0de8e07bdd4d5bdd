"""A model and the files that it names, as one upload."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

_MATERIAL_FILE = re.compile(r"\s*mtllib\s+(.+)")
_TEXTURE = re.compile(r"\s*(?:map_\w+|bump|disp|norm|refl)\s+(.+)", re.IGNORECASE)


def _gltf_names(model: Path) -> Iterator[str]:
    try:
        gltf = json.loads(model.read_bytes())
        uris = [item.get("uri", "") for key in ("buffers", "images") for item in gltf.get(key, [])]
        yield from (unquote(uri) for uri in uris if not uri.startswith("data:"))
    except (ValueError, AttributeError, TypeError):
        return  # the daemon says what is wrong with it


def _wavefront_names(file: Path, statement: re.Pattern[str]) -> Iterator[str]:
    """A name may hold spaces, follow options or be one of a list, so each reading is offered."""
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for match in filter(None, map(statement.match, lines)):
            words = match[1].strip().split(" ")
            yield from words
            yield from (" ".join(words[first:]) for first in range(len(words)))


def _find(folder: Path, name: str) -> Path | None:
    """A file at or below `folder`, found as Windows would: in any case, by either slash."""
    found = folder
    for step in re.split(r"[/\\]", name):
        if step in ("", "."):
            continue
        if not found.is_dir():
            return None
        matches = [item for item in found.iterdir() if item.name.casefold() == step.casefold()]
        if not matches:
            return None
        found = found / step if found / step in matches else min(matches)
    return found if found.is_file() else None


def _find_all(folder: Path, names: Iterator[str]) -> set[Path]:
    return {file for name in set(names) if (file := _find(folder, name))}


def _side_files(model: Path) -> set[Path]:
    if model.suffix.lower() == ".gltf":
        return _find_all(model.parent, _gltf_names(model))
    if model.suffix.lower() == ".obj":
        libraries = _find_all(model.parent, _wavefront_names(model, _MATERIAL_FILE))
        textures = (_find_all(file.parent, _wavefront_names(file, _TEXTURE)) for file in libraries)
        return libraries.union(*textures)
    return set()


def _zip(root: Path, files: set[Path]) -> IO[bytes]:
    """The same files always give the same bytes, and so the same id."""
    body = tempfile.TemporaryFile()
    with zipfile.ZipFile(body, "w") as archive:
        for file in sorted(files):
            member = zipfile.ZipInfo(file.relative_to(root).as_posix())
            member.file_size = file.stat().st_size
            with file.open("rb") as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)
    return body


def open_bundle(path: Path) -> IO[bytes]:
    """The file itself, or a zip if it is a folder or a glTF or OBJ with side files."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        return _zip(path, {file for file in files if not _is_hidden(file.relative_to(path))})
    side_files = _side_files(path)
    return _zip(path.parent, side_files | {path}) if side_files else path.open("rb")


def _is_hidden(path: Path) -> bool:
    return any(step.startswith(".") for step in path.parts)
