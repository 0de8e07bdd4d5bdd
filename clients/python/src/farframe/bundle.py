"""A model and the files that it names, as one upload."""

from __future__ import annotations

import re
import shutil
import tempfile
import unicodedata
import zipfile
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from .references import references

_USUAL_FOLDERS = ("textures", "images")


def _fold(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _follow(folder: Path, steps: list[str]) -> Path | None:
    """A file at or below `folder`, whatever its letter case and the form of its accents."""
    found = folder
    for step in steps:
        items = found.iterdir() if found.is_dir() else ()
        matches = [item for item in items if _fold(item.name) == _fold(step)]
        if not matches:
            return None
        found = found / step if found / step in matches else min(matches)
    return found if found.is_file() else None


def _find(folders: list[Path], name: str) -> Path | None:
    """As written; then by ever shorter tails, as for a path on the machine that made the model."""
    for spelling in dict.fromkeys([unquote(name), name]):
        steps = [step for step in re.split(r"[/\\]", spelling) if step not in ("", ".")]
        routes = [steps[first:] for first in range(len(steps))]
        for route in routes + [[usual, *steps[-1:]] for usual in _USUAL_FOLDERS]:
            for folder in folders:
                if file := _follow(folder, route):
                    return file
    return None


def _find_all(folders: list[Path], names: set[str]) -> set[Path]:
    return {file for name in names if (file := _find(folders, name))}


def _side_files(model: Path) -> set[Path]:
    files = _find_all([model.parent], references(model, model.suffix))
    for library in files.copy() if model.suffix.lower() == ".obj" else ():
        files |= _find_all([library.parent, model.parent], references(library, ".mtl"))
    return files - {model}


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
    """The file itself, or a zip if it is a folder or a model with side files."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file())
        return _zip(path, {file for file in files if not _is_hidden(file.relative_to(path))})
    side_files = _side_files(path)
    return _zip(path.parent, side_files | {path}) if side_files else path.open("rb")


def _is_hidden(path: Path) -> bool:
    return any(step.startswith(".") for step in path.parts)
