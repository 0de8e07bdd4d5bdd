"""Where ROS packages lie on this machine, by the command line's rules."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_PACKAGED = re.compile(r"(?:package|model)://+([^/]+)/(.*)", re.IGNORECASE | re.DOTALL)


class RosFile(NamedTuple):
    within_package: str  # the end of the reference; all of it if it names no package
    path: Path | None = None
    trusted_package: Path | None = None  # one on ROS's search paths that has the file


def _upwards(folder: Path) -> list[Path]:
    return [folder.resolve(), *folder.resolve().parents][:-1]


def package_around(folder: Path) -> Path | None:
    """The nearest folder with a package.xml, or else the one that has `urdf` beside `meshes`."""
    marked = (each for each in _upwards(folder) if (each / "package.xml").is_file())
    own = folder.resolve()
    is_usual = own.name in ("urdf", "urdfs", "robots") and (own.parent / "meshes").is_dir()
    return next(marked, own.parent if is_usual else None)


def _on_search_paths(name: str) -> Iterator[Path]:
    def entries(variable: str) -> Iterator[Path]:
        return map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep)))

    yield from (each if each.name == name else each / name for each in entries("ROS_PACKAGE_PATH"))
    yield from (each / "share" / name for each in entries("AMENT_PREFIX_PATH"))


def find_ros_file(folder: Path, root: Path | None, reference: str) -> RosFile:
    """`folder` is that of the URDF file that has the reference."""
    match = _PACKAGED.fullmatch(reference)
    if not match or not match[1].strip("."):  # a name of dots would make a package of any folder
        return RosFile(match[2] if match else reference)
    name, within = match.groups()
    near = [
        *(each / name for each in _upwards(folder)),
        package_around(folder),
        root and root / name,
    ]

    def first_with_file(packages: Iterable[Path | None]) -> Path | None:
        return next(
            (each for each in packages if each and os.path.isfile(f"{each}/{within}")), None
        )

    trusted = first_with_file(_on_search_paths(name))
    package = first_with_file(near) or trusted
    return RosFile(within, package and Path(f"{package}/{within}"), trusted)
