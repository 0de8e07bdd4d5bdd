"""Finds the files on disk that belong to a model, by the command line's rules."""

from __future__ import annotations

import copy
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from .problem import warn
from .references import kind_of, references
from .ros_packages import find_ros_file, package_around

_USUAL_FOLDERS = ("textures", "images", "../textures")
_SHAREABLE = "bin mtl png jpg jpeg webp tga bmp gif tif tiff ktx2 dds hdr exr".split()
_MESHES = "dae fbx glb gltf obj ply stl".split()
_ATLAS_FORMATS = ("dxt1", "rgb", "hdr")  # as the importer prefers them


class Sendable:
    """The files under `home` or `root`, once links are resolved."""

    def __init__(self, home: Path, root: Path | None) -> None:
        if root is not None and not root.is_dir():
            raise NotADirectoryError(f"root must be a folder, not {root}")
        self.root = root
        self._folders = [folder.resolve() for folder in (home, root) if folder is not None]
        self._refused: set[Path] = set()

    def with_folder(self, folder: Path | None) -> Sendable:
        wider = copy.copy(self)
        wider._folders = [*self._folders, folder.resolve()] if folder else self._folders
        return wider

    def admits(self, file: Path) -> bool:
        """Warns, once, of a file that it does not."""
        target = file.resolve()
        if any(map(target.is_relative_to, self._folders)):
            return True
        if target not in self._refused:
            self._refused.add(target)
            warn(
                f"{target} is not sent, since it lies outside the model's folder; "
                "root=DIR, like the command line's --root, allows the files under DIR"
            )
        return False


def _fold(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _entries(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


class _Search:
    """Its paths are POSIX ones from the model's folder, and may begin with `../`."""

    def __init__(self, folder: Path, sendable: Sendable, *, is_robot: bool = False) -> None:
        self._shareable = _SHAREABLE + _MESHES if is_robot else _SHAREABLE
        self._folder = folder
        self._sendable = sendable

    def _find_entry(self, within: str, name: str) -> str | None:
        """Letter case and the two ways to write an accent make no difference."""
        if os.path.exists(self._folder / within / name):
            return posixpath.join(within, name)
        alike = [each for each in _entries(self._folder / within) if _fold(each) == _fold(name)]
        return posixpath.join(within, min(alike)) if alike else None

    def follow(self, base: str, reference: str) -> str | None:
        path = ""
        for step in f"{base}/{reference}".split("/"):
            if step == "..":
                above, last = posixpath.split(path)
                path = posixpath.join(path, step) if last in ("", "..") else above
            elif step not in ("", "."):
                if (entry := self._find_entry(path, step)) is None:
                    return None
                path = entry
        file = self._folder / path
        shareable = not path.startswith("../") or file.suffix[1:].lower() in self._shareable
        return path if shareable and file.is_file() and self._sendable.admits(file) else None

    def _routes(self, base: str, reference: str) -> Iterator[tuple[str, str]]:
        """As written; then by ever shorter tails, as for a path on the model's first machine."""
        reference = re.sub("^file://", "", reference, flags=re.IGNORECASE)
        spellings = [
            each.replace("\\", "/") for each in dict.fromkeys([unquote(reference), reference])
        ]
        for spelling in spellings:
            if not spelling.startswith("/"):
                yield base, spelling
            elif os.path.exists(spelling):
                yield "", os.path.relpath(os.path.realpath(spelling), self._folder.resolve())
        for steps in (spelling.split("/") for spelling in spellings):
            for first in range(len(steps)):
                for start in dict.fromkeys([base, ""]):
                    yield start, "/".join(steps[first:])
            for usual in _USUAL_FOLDERS:
                yield usual, steps[-1]

    def _first(self, routes: Iterable[tuple[str, str]]) -> set[str]:
        return next(({path} for route in routes if (path := self.follow(*route))), set())

    def named_in(self, path: str, kind: str) -> set[str]:
        base = posixpath.dirname(path)
        found: set[str] = set()
        for name in references(self._folder / path, kind):
            found |= self._first(self._routes(base, name))
        return found

    def of_obj(self, name: str) -> set[str]:
        namesake = f"{posixpath.splitext(name)[0]}.mtl"
        libraries = self.named_in(name, "obj") - {name} or self._first([("", namesake)])
        return libraries.union(*(self.named_in(library, "mtl") for library in libraries))

    def of_model(self, path: str) -> set[str]:
        kind = kind_of(self._folder / path)
        return self.of_obj(path) if kind == "obj" else self.named_in(path, kind)

    def of_robot_file(self, reference: str) -> set[str]:
        """A mesh or a texture, and the files that it names."""
        file = find_ros_file(self._folder, self._sendable.root, reference)
        sendable = self._sendable.with_folder(file.trusted_package)
        search = _Search(self._folder, sendable, is_robot=True)
        if file.path:
            found = search._first(
                [("", os.path.relpath(file.path.resolve(), self._folder.resolve()))]
            )
        else:
            found = search._first(search._routes("", file.within_package))
        return found.union(*map(search.of_model, found))

    def of_replica(self) -> set[str]:
        parameters = self.follow("", "textures/parameters.json")
        if not parameters:
            return set()
        found = {parameters} | self._first([("", "habitat/sorted_faces.bin")])
        for name in _entries((self._folder / parameters).parent):
            if "-color-ptex." in name.lower():
                stem = Path(name).stem
                found |= self._first(("textures", f"{stem}.{each}") for each in _ATLAS_FORMATS)
        return found


def side_files(model: Path, sendable: Sendable) -> list[str]:
    """Sorted paths from the model's folder. What is missing is left for the importer to report."""
    if kind_of(model) in ("urdf", "xacro"):
        search = _Search(model.parent, sendable.with_folder(package_around(model.parent)))
        found = set[str]().union(*map(search.of_robot_file, references(model, "urdf")))
    else:
        search = _Search(model.parent, sendable)
        found = search.of_model(model.name)
    if model.name.lower() == "mesh.ply":
        found |= search.of_replica()
    return sorted(found - {model.name})
