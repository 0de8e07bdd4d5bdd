"""The names of the files that a model or a material library refers to."""

from __future__ import annotations

import html
import json
import mmap
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_GLB_HEAD = struct.Struct("<12xI4x")  # ends before the JSON, and holds its size
_MATERIAL_FILE = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
_TEXTURE = re.compile(rb"\b(?:map_\w+|bump|disp|norm|refl)[ \t]+([^\r\n]+)", re.IGNORECASE)
_COLLADA_IMAGE = re.compile(rb"<init_from[^>]*>\s*(?:<ref>\s*)?(?:<!\[CDATA\[)?([^<\]]+)")
# A text file quotes the name; a binary one has `S` and four bytes of length before it.
_FBX_FILE = re.compile(rb'File[Nn]ame(?::\s*"([^"]+)|S(..\0\0))', re.DOTALL)
_PLY_TEXTURE = re.compile(rb"comment\s+TextureFile[ \t]+([^\r\n]+)", re.IGNORECASE)


def _text(name: bytes) -> str:
    return name.decode(errors="replace").strip()


def _gltf(content: mmap.mmap) -> Iterator[str]:
    try:
        binary = content[:4] == b"glTF"
        size = _GLB_HEAD.unpack_from(content)[0] if binary else len(content)
        start = _GLB_HEAD.size if binary else 0
        gltf = json.loads(content[start : start + size])
        uris = [item.get("uri", "") for key in ("buffers", "images") for item in gltf.get(key, [])]
        yield from (uri for uri in uris if not uri.startswith("data:"))
    except (ValueError, AttributeError, TypeError, struct.error):
        return  # the daemon says what is wrong with it


def _wavefront(content: mmap.mmap, statement: re.Pattern[bytes]) -> Iterator[str]:
    """A name may hold spaces, follow options or be one of a list, so each reading is offered."""
    for line in statement.findall(content):
        words = _text(line).replace("\t", " ").split(" ")
        yield from words
        yield from (" ".join(words[first:]) for first in range(len(words)))


def _collada(content: mmap.mmap) -> Iterator[str]:
    return (html.unescape(_text(name)) for name in _COLLADA_IMAGE.findall(content))


def _fbx(content: mmap.mmap) -> list[str]:
    return [
        _text(match[1] or content[match.end() : match.end() + int.from_bytes(match[2], "little")])
        for match in _FBX_FILE.finditer(content)
    ]


def _ply(content: mmap.mmap) -> Iterator[str]:
    return map(_text, _PLY_TEXTURE.findall(content, 0, content.find(b"end_header")))


_READERS: dict[str, Callable[[mmap.mmap], Iterable[str]]] = {
    ".gltf": _gltf,
    ".glb": _gltf,
    ".obj": lambda content: _wavefront(content, _MATERIAL_FILE),
    ".mtl": lambda content: _wavefront(content, _TEXTURE),
    ".dae": _collada,
    ".fbx": _fbx,
    ".ply": _ply,
}


def references(path: Path, extension: str) -> set[str]:
    """As written in the file, which has the format of that extension."""
    reader = _READERS.get(extension.lower())
    if not reader or not path.stat().st_size:
        return set()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return {name.strip('"') for name in reader(content)}
