"""A model and the files that it names, as one upload."""

from __future__ import annotations

import shutil
import stat
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from .side_files import Sendable, side_files

_UNIX, _MADE_BY_VERSION, _NEEDED_VERSION = 3, 63, 10
_FILE_MODE = stat.S_IFREG | 0o644


def _zip(files: Mapping[str, Path]) -> IO[bytes]:
    """Its bytes are those that the command line writes, so the same files have the same id."""
    body = tempfile.TemporaryFile()
    with zipfile.ZipFile(body, "w") as archive:
        for name, file in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.create_version = _UNIX, _MADE_BY_VERSION
            member.extract_version = _NEEDED_VERSION
            member.external_attr = _FILE_MODE << 16
            member.file_size = file.stat().st_size
            with file.open("rb") as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)
    return body


def _model_members(folder: Path, paths: list[str]) -> dict[str, Path]:
    """The model lies far enough down in the zip that paths that go up stay inside it."""
    steps_up = {path: path.split("/").count("..") for path in paths}
    depth = max(steps_up.values())
    return {
        "_/" * (depth - steps) + path[len("../") * steps :]: folder / path
        for path, steps in steps_up.items()
    }


def _folder_members(folder: Path, sendable: Sendable) -> dict[str, Path]:
    files = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*"))}
    return {
        name: file
        for name, file in files.items()
        if "/." not in f"/{name}" and file.is_file() and sendable.admits(file)
    }


def open_bundle(path: Path, root: Path | None = None) -> IO[bytes]:
    """The file itself, or a zip if it is a folder or a model with side files."""
    if path.is_dir():
        return _zip(_folder_members(path, Sendable(path, root)))
    others = side_files(path, Sendable(path.parent, root))
    return _zip(_model_members(path.parent, [path.name, *others])) if others else path.open("rb")
