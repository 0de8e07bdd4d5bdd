"""Writes TIFF, OpenEXR, KTX2 and ICC files for tests."""

import struct

import numpy as np


def tiff(pixels, photometric=2, order="<", planar=False, tile=0, tags=None):
    """Uncompressed, with the type of `pixels`. `tags` are lists of numbers, or bytes."""
    height, width, samples = pixels.shape
    planes = np.split(pixels, samples, 2) if planar else [pixels]
    if tile:
        planes = [
            np.pad(each, [(0, -height % tile), (0, -width % tile), (0, 0)]) for each in planes
        ]
        places = [(y, x) for y in range(0, height, tile) for x in range(0, width, tile)]
        blocks = [each[y : y + tile, x : x + tile] for each in planes for y, x in places]
    else:
        blocks = [each[y : y + 3] for each in planes for y in range(0, height, 3)]
    blocks = [each.astype(pixels.dtype.newbyteorder(order)).tobytes() for each in blocks]
    sizes = [len(each) for each in blocks]
    starts = np.cumsum([8, *sizes[:-1]])
    fields = {256: [width], 257: [height], 258: [8 * pixels.itemsize] * samples, 262: [photometric]}
    fields |= {277: [samples], 284: [1 + planar], 339: [" uif".index(pixels.dtype.kind)] * samples}
    fields |= (
        {322: [tile], 323: [tile], 324: starts, 325: sizes}
        if tile
        else {273: starts, 278: [3], 279: sizes}
    )
    body, entries = b"".join(blocks), b""
    for tag, value in sorted((fields | (tags or {})).items()):
        raw = isinstance(value, bytes)
        content = value if raw else np.array(value, order + "u4").tobytes()
        entries += struct.pack(order + "HHI", tag, 7 if raw else 4, len(value))
        entries += content if len(content) == 4 else struct.pack(order + "I", 8 + len(body))
        body += content
    head = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return head + body + struct.pack(order + "H", len(entries) // 12) + entries + bytes(4)


def exr(channels, origin=(0, 0), upwards=False, primaries=None):
    """Uncompressed scan lines. `channels` maps a name to a plane of floats."""
    names = sorted(channels)
    height, width = np.shape(channels[names[0]])
    box = struct.pack("<4i", *origin, origin[0] + width - 1, origin[1] + height - 1)
    listed = b"".join(name.encode() + struct.pack("<x4i", 2, 0, 1, 1) for name in names) + b"\0"
    fields = [
        ("channels", "chlist", listed),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", box),
        ("displayWindow", "box2i", box),
        ("lineOrder", "lineOrder", bytes([upwards])),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    if primaries:
        fields.append(("chromaticities", "chromaticities", struct.pack("<8f", *primaries)))
    head = b"v/1\1\2\0\0\0"
    for name, kind, value in fields:
        head += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    size = 4 * width * len(names)
    rows = list(range(height))[:: -1 if upwards else 1]
    starts = [len(head) + 1 + 8 * height + (8 + size) * rows.index(y) for y in range(height)]
    head += b"\0" + struct.pack(f"<{height}Q", *starts)
    for y in rows:
        head += struct.pack("<2i", origin[1] + y, size)
        head += np.array([channels[name][y] for name in names], "<f4").tobytes()
    return head


def icc_profile(gamma, swapped=False, grey=False):
    """With sRGB's primaries; `swapped` makes the file's red the display's green, and so on."""

    def numbers(kind, *values):
        return kind + bytes(4) + np.round(np.multiply(values, 65536)).astype(">i4").tobytes()

    primaries = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
    white = numbers(b"XYZ ", 0.9642, 1, 0.8249)
    curve = b"curv" + struct.pack(">4xIH2x", 1, round(256 * gamma))
    tags = {b"wtpt": white, b"kTRC": curve}
    for at, letter in enumerate([] if grey else [b"r", b"g", b"b"]):
        tags |= {
            letter + b"TRC": curve,
            letter + b"XYZ": numbers(b"XYZ ", *primaries[(at + swapped) % 3]),
        }
    table, body = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += name + struct.pack(">2I", 132 + 12 * len(tags) + len(body), len(content))
        body += content
    head = struct.pack(">I4xI", 128 + len(table + body), 0x2100000)
    head += b"mntr" + (b"GRAY" if grey else b"RGB ") + b"XYZ " + bytes(12) + b"acsp"
    return (head.ljust(68, b"\0") + white[8:]).ljust(128, b"\0") + table + body


def ktx2(level, width, height, model=1, vulkan=0, packing=0, global_data=b"", values=None, faces=1):
    descriptor = struct.pack("<I8xB", 44, model).ljust(44, b"\0")
    pairs = b""
    for key, value in (values or {}).items():
        entry = f"{key}\0{value}\0".encode()
        pairs += struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4)
    head = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack(
        "<9I", vulkan, 1, width, height, 0, 0, faces, 1, packing
    )
    start = 148 + len(pairs)
    head += struct.pack("<4I2Q", 104, 44, 148, len(pairs), start, len(global_data))
    head += struct.pack("<3Q", start + len(global_data), len(level), 0)
    return head + descriptor + pairs + global_data + level


def bit_string(fields, size=0):
    """Packs (value, bits) pairs from the lowest bit."""
    number = position = 0
    for value, bits in fields:
        number |= int(value) << position
        position += bits
    return number.to_bytes(size or -(-position // 8), "little")


def solid_block(color):
    return bit_string([(0x17, 5), *((value, 8) for value in color)], 16)


def uastc(blocks, **options):
    """One row of blocks."""
    return ktx2(b"".join(blocks), 4 * len(blocks), 4, 166, **options)


def even_code(symbol, bits):
    """A symbol of an `even_table`. Huffman codes start with their highest bit."""
    return int(f"{symbol:0{bits}b}"[::-1], 2), bits


def even_table(bits):
    """A BasisLZ Huffman table in which all codes have that many bits."""
    order = [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16]
    return [(2**bits, 14), (21, 5), *((length == bits, 3) for length in order), (0, 2**bits)]


def etc1s(endpoints, selectors, colors, alphas=()):
    """One row of blocks. An endpoint is 5-bit RGB and an intensity, a selector four bytes, and
    `colors` and `alphas` have the index of both for each block."""
    book, last = [*even_table(5) * 3, *even_table(3), (0, 1)], [16, 16, 16, 0]
    for endpoint in endpoints:
        steps = np.subtract(endpoint, last)
        book += [even_code(steps[3] % 8, 3), *(even_code(step % 32, 5) for step in steps[:3])]
        last = endpoint
    tables = [*even_table(9), *even_table(4) * 3, (0, 13)]
    sections = [
        bit_string(each)
        for each in (book, [(4, 3), *((row, 8) for row in np.ravel(selectors))], tables)
    ]
    slices = []
    for blocks in colors, alphas:
        fields, before = [], 0
        for column, (endpoint, selector) in enumerate(blocks):
            fields += [] if column % 2 else [even_code(255, 9)]
            fields += [even_code((endpoint - before) % len(endpoints), 4), even_code(selector, 4)]
            before = endpoint
        slices.append(bit_string(fields))
    head = struct.pack("<2H4I", len(endpoints), len(selectors), *map(len, sections), 0)
    head += struct.pack("<5I", 0, 0, len(slices[0]), len(slices[0]), len(slices[1]))
    return ktx2(b"".join(slices), 4 * len(colors), 4, 163, 0, 1, head + b"".join(sections))
