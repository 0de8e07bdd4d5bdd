"""Writes PLY, STL, Replica and Radiance files for tests, and draws what they hold."""

import json
import struct

import numpy as np
from props import encode_image, lens

# Counter-clockwise from the bottom left. Through `lens()` it covers the pixels of PLATE_BOX.
PLATE = np.array([[-1.05, -1.05, -2], [1.05, -1.05, -2], [1.05, 1.05, -2], [-1.05, 1.05, -2]])
PLATE_BOX = [10, 5, 21, 21]
# A texture with one colour in each quarter.
COLORS = np.array([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [1, 1, 0]]])
PICTURE = encode_image(255 * COLORS.repeat(8, 0).repeat(8, 1))
PLY_TYPES = {
    "uchar": "u1",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
    "double": "f8",
}
PLY_ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]


def ply(elements, encoding="ascii", comments=()):
    """`elements` maps a name to its properties, such as {"float x": column}."""
    header = ["ply", f"format {encoding} 1.0", *(f"comment {text}" for text in comments)]
    order = ">" if "big" in encoding else "<"
    body = b""
    for name, properties in elements.items():
        rows = list(zip(*properties.values()))
        header += [f"element {name} {len(rows)}", *(f"property {key}" for key in properties)]
        for row in rows:
            values = []
            for key, value in zip(properties, row):
                *_, kind, _ = key.split()
                if key.startswith("list"):
                    values.append(np.array([len(value)], "u1"))
                values.append(np.array(value, order + PLY_TYPES[kind]).reshape(-1))
            if encoding == "ascii":
                body += " ".join(str(x) for array in values for x in array).encode() + b"\n"
            else:
                body += b"".join(array.tobytes() for array in values)
    return "\n".join([*header, "end_header\n"]).encode() + body


def columns(kind, names, rows):
    return {f"{kind} {name}": column for name, column in zip(names.split(), zip(*rows))}


def points(rows, kind="float"):
    return columns(kind, "x y z", rows)


def faces(*corners):
    return {"list uchar int vertex_indices": corners}


def ascii_stl(triangles, name="part"):
    lines = [f"solid {name}"]
    for triangle in triangles:
        corners = ["   vertex " + " ".join(map(str, corner)) for corner in triangle]
        lines += [" facet normal 0 0 0", "  outer loop", *corners, "  endloop", " endfacet"]
    return "\n".join([*lines, f"endsolid {name}\n"]).encode()


def binary_stl(triangles, header=b""):
    facets = [bytes(12) + np.array(corners, "<f4").tobytes() + bytes(2) for corners in triangles]
    return header.ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def replica(positions, quads, atlases, tile_size, split_size=0, order=None):
    """The files of a Replica folder. `atlases` maps a name such as "0.rgb" to bytes."""
    files = {
        "mesh.ply": ply({"vertex": points(positions), "face": faces(*quads)}, PLY_ENCODINGS[1]),
        "textures/parameters.json": json.dumps({"splitSize": split_size, "tileSize": tile_size}),
    }
    if order:
        lists = [struct.pack(f"<Q{len(part)}I", len(part), *part) for part in order]
        files["habitat/sorted_faces.bin"] = struct.pack("<Q", len(order)) + b"".join(lists)
    for name, content in atlases.items():
        files["textures/{}-color-ptex.{}".format(*name.split("."))] = content
    return files


def radiance(pixels, packed=False):
    """A Radiance HDR file; `packed` run-length codes it, in literal runs."""
    height, width, _ = pixels.shape
    peak = pixels.max(axis=2, keepdims=True)
    exponent = np.frexp(peak)[1]
    rgbe = np.dstack([np.ldexp(pixels, 8 - exponent), (exponent + 128) * (peak > 0)]).astype("u1")
    body = rgbe.tobytes()
    if packed:
        body = b"".join(
            struct.pack(">BBH", 2, 2, width)
            + b"".join(
                bytes([len(run)]) + run.tobytes()
                for channel in row.T
                for run in np.split(channel, range(128, width, 128))
            )
            for row in rgbe
        )
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + body


def view(ff, asset, *outputs, camera=None, **node):
    return ff.draw({"nodes": {"model": {"asset": asset["id"]} | node}}, camera or lens(), *outputs)


def quarter_values(plane):
    """One value from each quarter of PLATE, as [[top left, top right], [bottom left, ...]]."""
    return plane[10:21:10, 15:26:10]


def refused(ff, name, content):
    """The detail of the 422 that the upload gets."""
    return ff.request("POST", f"/v1/assets?name={name}", content).problem(422)["detail"]


def linear(srgb_bytes):
    value = np.array(srgb_bytes) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
