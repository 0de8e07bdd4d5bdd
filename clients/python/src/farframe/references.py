"""The names of the files that a model or a material library refers to."""

from __future__ import annotations

import contextlib
import html
import json
import mmap
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_GLB_HEAD = struct.Struct("<12xI4x")  # ends before the JSON, and holds its size
_MATERIAL_FILE = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
_TEXTURE = re.compile(
    rb"(?:\A|[\r\n])[ \t]*(?:map_|bump|disp|norm|refl)\S*[ \t]+([^\r\n]+)", re.IGNORECASE
)
_URI = re.compile(rb'"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.){0,4096}")')
_COLLADA_IMAGE = re.compile(rb"<init_from[^>]*>\s*(?:<ref>\s*)?(?:<!\[CDATA\[)?([^<\]]+)")
# A text file quotes the name; a binary one has `S` and four bytes of length before it.
_FBX_FILE = re.compile(rb'File[Nn]ame(?::\s*"([^"]+)|S(..\0\0))', re.DOTALL)
# Comments and collision shapes match too, so that what they name is passed over.
_URDF_FILE = re.compile(
    rb"<!--.*?-->|<collision(?:\s[^>]*)?(?<!/)>.*?</collision"
    rb"""|<(?:mesh|texture)\s[^>]*?filename\s*=\s*("[^">]*"|'[^'>]*')""",
    re.DOTALL,
)
_PLY_TEXTURE = re.compile(rb"comment\s+TextureFile[ \t]+([^\r\n]+)", re.IGNORECASE)


def _text(name: bytes) -> str:
    return name.decode(errors="replace").strip()


def _gltf(content: mmap.mmap) -> Iterator[str]:
    end = len(content)
    if content[:4] == b"glTF" and end >= _GLB_HEAD.size:
        end = _GLB_HEAD.size + _GLB_HEAD.unpack_from(content)[0]
    for uri in _URI.findall(content, 0, end):
        with contextlib.suppress(ValueError):  # the daemon says what is wrong with it
            yield json.loads(uri)


def _obj(content: mmap.mmap) -> Iterator[str]:
    """`mtllib` takes several names, but exporters write one name with spaces."""
    for line in map(_text, _MATERIAL_FILE.findall(content)):
        yield line
        yield from line.split()


def _mtl(content: mmap.mmap) -> Iterator[str]:
    """Options come before a texture's name, which may hold spaces: it is a tail of the line."""
    for line in map(_text, _TEXTURE.findall(content)):
        yield from (line[word.start() :] for word in re.finditer(r"\S+", line))


def _collada(content: mmap.mmap) -> Iterator[str]:
    return (html.unescape(_text(name)) for name in _COLLADA_IMAGE.findall(content))


def _fbx(content: mmap.mmap) -> list[str]:
    return [
        _text(match[1] or content[match.end() : match.end() + int.from_bytes(match[2], "little")])
        for match in _FBX_FILE.finditer(content)
    ]


def _ply(content: mmap.mmap) -> Iterator[str]:
    return map(_text, _PLY_TEXTURE.findall(content, 0, content.find(b"end_header")))


def _urdf(content: mmap.mmap) -> Iterator[str]:
    return (html.unescape(_text(name[1:-1])) for name in _URDF_FILE.findall(content) if name)


_READERS: dict[str, Callable[[mmap.mmap], Iterable[str]]] = {
    "gltf": _gltf,
    "glb": _gltf,
    "obj": _obj,
    "mtl": _mtl,
    "dae": _collada,
    "fbx": _fbx,
    "ply": _ply,
    "urdf": _urdf,
    "xacro": _urdf,
}
_SIGNATURES = {b"PK\3\4": "zip", b"glTF": "glb", b"Kaydara FBX": "fbx", b"ply": "ply"}


def kind_of(model: Path) -> str:
    """Its format's usual extension: by the file's first bytes, else by its name."""
    with model.open("rb") as file:
        start = file.read(max(map(len, _SIGNATURES)))
    signed = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    return next(signed, model.suffix[1:].lower())


def references(path: Path, kind: str) -> list[str]:
    """As written in the file. Where a name's ends are unclear, each reading is listed."""
    if kind not in _READERS or not path.stat().st_size:
        return []
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return list(dict.fromkeys(name.strip('"') for name in _READERS[kind](content)))
