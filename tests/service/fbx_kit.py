"""Writes FBX files, binary and text. A record is (name, values, child, ...)."""

import struct
import zlib

import numpy as np

SECOND = 46186158000


def properties(**values):
    """An underscore in a name is a space."""
    rows = [
        ("P", [name.replace("_", " "), "", "", "", *np.ravel(value).tolist()])
        for name, value in values.items()
    ]
    return ("Properties70", [], *rows)


def array(name, values, dtype="f8"):
    return (name, [np.ravel(values).astype(dtype)])


def as_text(record):
    name, values, *children = record
    words = []
    for value in values:
        if isinstance(value, np.ndarray):
            items = value.view("i4") if name == "KeyAttrDataFloat" else value
            words.append(f"*{len(value)} {{\n a: {','.join(map(str, items))}\n}}")
        elif isinstance(value, str):
            words.append('"' + "::".join(value.split("\0\1")[::-1]) + '"')
        else:
            words.append(str(value))
    body = " {\n" + "".join(map(as_text, children)) + "}" if children else ""
    return f"{name}: {', '.join(words)}{body} ; a comment\n"


def as_binary(record, start, word):
    name, values, *children = record
    body = b""
    for value in values:
        if isinstance(value, np.ndarray):
            packed = zlib.compress(value.tobytes()) if word == "Q" else value.tobytes()
            body += (
                value.dtype.char.encode()
                + struct.pack("<3I", len(value), word == "Q", len(packed))
                + packed
            )
        elif isinstance(value, str):
            body += b"S" + struct.pack("<I", len(value)) + value.encode()
        else:
            body += (
                b"L" + struct.pack("<q", value)
                if isinstance(value, int)
                else b"D" + struct.pack("<d", value)
            )
    head, size = struct.Struct(f"<3{word}B"), len(body)
    start += head.size + len(name)
    for child in children:
        body += as_binary(child, start + len(body), word)
    body += bytes(head.size * bool(children))
    return head.pack(start + len(body), len(values), size, len(name)) + name.encode() + body


class Scene:
    """In metres, with Y up. Methods return the new object's id; an owner of 0 is the scene."""

    def __init__(self):
        self.objects, self.links = [], []

    def add(self, kind, variety, owner, *children, name="", at=None, **values):
        number = 2**60 + len(self.objects)
        self.objects.append(
            (kind, [number, f"{name}\0\1{kind}", variety], properties(**values), *children)
        )
        if owner is not None:
            self.link(number, owner, at)
        return number

    def link(self, source, owner, at=None):
        self.links.append(("C", ["OP", source, owner, at] if at else ["OO", source, owner]))

    def model(self, owner=0, name="node", **values):
        return self.add("Model", "Null", owner, name=name, **values)

    def polygon(self, model, corners, *layers):
        indices = [*range(len(corners) - 1), -len(corners)]
        lists = array("Vertices", corners), array("PolygonVertexIndex", indices, "i4")
        return self.add("Geometry", "Mesh", model, *lists, *layers)

    def stack(self, name="take", **values):
        return self.add(
            "AnimationLayer", "", self.add("AnimationStack", "", None, name=name, **values)
        )

    def curve(self, layer, owner, at, component, values, flags=4, slopes=(0, 0)):
        """Its keys are a second apart."""
        node = self.add("AnimationCurveNode", "", layer)
        self.link(node, owner, at)
        arrays = [
            array("KeyTime", np.arange(len(values)) * SECOND, "i8"),
            array("KeyValueFloat", values, "f4"),
            array("KeyAttrFlags", [flags], "i4"),
            array("KeyAttrDataFloat", [*slopes, 0, 0], "f4"),
            array("KeyAttrRefCount", [len(values)], "i4"),
        ]
        self.add("AnimationCurve", "", node, *arrays, at=f"d|{component}")

    def write(self, version=7400, binary=True):
        records = [
            ("FBXHeaderExtension", [], ("FBXVersion", [version])),
            ("GlobalSettings", [], properties(UnitScaleFactor=100.0)),
            ("Objects", [], *self.objects),
            ("Connections", [], *self.links),
        ]
        if not binary:
            return "".join(map(as_text, records)).encode()
        content = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version)
        for record in records:
            content += as_binary(record, len(content), "Q" if version >= 7500 else "I")
        return content + bytes(25)
