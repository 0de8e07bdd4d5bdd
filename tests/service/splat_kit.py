"""Files of Gaussian splats, and their pictures by the arithmetic of Kerbl et al. 2023."""

import gzip
import math
import struct
from dataclasses import dataclass, fields

import numpy as np
from model_kit import columns
from numpy.polynomial.legendre import Legendre

MEAN = 0.5 / math.sqrt(math.pi)  # the constant harmonic


@dataclass
class Cloud:
    centres: np.ndarray
    sizes: np.ndarray
    turns: np.ndarray  # w first, of unit length
    opacities: np.ndarray
    colors: np.ndarray
    rest: np.ndarray  # by splat, channel and harmonic

    def __len__(self):
        return len(self.centres)

    def __add__(self, other):
        names = [field.name for field in fields(self)]
        return Cloud(*(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names))

    def __getitem__(self, chosen):
        return Cloud(*(getattr(self, field.name)[chosen] for field in fields(self)))


def one(centre, size, color=(1, 1, 1), opacity=0.999, turn=(1, 0, 0, 0)):
    values = (centre, np.broadcast_to(size, 3), turn, opacity, color, np.zeros((3, 0)))
    return Cloud(*(np.array([value], float) for value in values))


def disc(depth, color, opacity=0.999):
    """It faces the default camera, and is as good as even across its view."""
    return one([0, 0, -depth], [300, 300, 1e-3], color, opacity)


def scattered(count, degree=0, seed=1, sizes=(0.02, 0.25)):
    """Between 2 and 4 metres before the default camera."""
    chance = np.random.default_rng(seed)
    turns = chance.normal(size=(count, 4))
    return Cloud(
        chance.uniform((-2.5, -2, -4), (2.5, 2, -2), (count, 3)),
        chance.uniform(*sizes, (count, 3)),
        turns / np.linalg.norm(turns, axis=1, keepdims=True),
        chance.uniform(0.1, 0.95, count),
        chance.uniform(0.2, 0.8, (count, 3)),
        chance.uniform(-0.25, 0.25, (count, 3, (degree + 1) ** 2 - 1)),
    )


def training_columns(cloud):
    def numbered(stem, values):
        return {f"{stem}_{at}": column for at, column in enumerate(values.T)}

    return (
        dict(zip("xyz", cloud.centres.T))
        | {name: np.zeros(len(cloud)) for name in ("nx", "ny", "nz")}
        | numbered("f_dc", (cloud.colors - 0.5) / MEAN)
        | numbered("f_rest", cloud.rest.reshape(len(cloud), -1))
        | {"opacity": np.log(cloud.opacities / (1 - cloud.opacities))}
        | numbered("scale", np.log(cloud.sizes))
        | numbered("rot", 3 * cloud.turns)
    )


def as_ply(cloud, **changes):
    """A column that is changed to None is left out."""
    kept = {k: v for k, v in (training_columns(cloud) | changes).items() if v is not None}
    head = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(cloud)}\n"
    head += "".join(f"property float {name}\n" for name in kept) + "end_header\n"
    return head.encode() + np.stack(list(kept.values()), axis=1, dtype="<f4").tobytes()


def to_bytes(values):
    return np.clip(np.rint(values), 0, 255).astype("u1")


def as_splat(cloud):
    floats = np.c_[cloud.centres, cloud.sizes].astype("<f4").view("u1")
    small = np.c_[255 * cloud.colors, 255 * cloud.opacities, 128 + 128 * cloud.turns]
    return np.c_[floats, to_bytes(small)].tobytes()


def smallest_three(turn):
    largest = int(np.abs(turn).argmax())
    bits = largest
    for part in np.delete(turn, largest) * np.sign(turn[largest]):
        bits = bits << 10 | int(part < 0) << 9 | round(511 * math.sqrt(2) * abs(part))
    return bits


def zstandard_frame(content):
    """Of one block, which is not compressed."""
    block = (len(content) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content)) + block + content


def as_spz(cloud, version, flags=0):
    turns = np.roll(cloud.turns, -1, axis=1)
    fixed = np.rint(cloud.centres * 4096).astype("<i4").view("u1").reshape(-1, 4)[:, :3]
    kinds = [
        cloud.centres.astype("<f2") if version == 1 else fixed,
        to_bytes(255 * cloud.opacities),
        to_bytes(255 * (0.5 + 0.15 * (cloud.colors - 0.5) / MEAN)),
        to_bytes(16 * (np.log(cloud.sizes) + 10)),
        to_bytes(127.5 * (1 + turns[:, :3] * np.sign(turns[:, 3:])))
        if version < 3
        else np.array([smallest_three(turn) for turn in turns], "<u4"),
        to_bytes(128 + 128 * cloud.rest.transpose(0, 2, 1)),
    ]
    parts = [kind.tobytes() for kind in kinds if kind.size]
    degree = math.isqrt(cloud.rest.shape[2] + 1) - 1
    head = struct.pack("<4sIIBBB", b"NGSP", version, len(cloud), degree, 12, flags)
    if version < 4:
        return gzip.compress(head + b"\0" + b"".join(parts), mtime=0)
    frames = [zstandard_frame(part) for part in parts]
    table = b"".join(struct.pack("<QQ", len(f), len(p)) for f, p in zip(frames, parts))
    return head + struct.pack("<BI12x", len(frames), 32) + table + b"".join(frames)


def to_word(shares, widths, first=0):
    """Fractions from 0 to 1 as fields of so many bits, the first highest."""
    for share, width in zip(shares, widths):
        first = first << width | round(float(np.clip(share, 0, 1)) * (2**width - 1))
    return first


def compressed_elements(cloud, color_ranges=True):
    """SuperSplat's layout, for `model_kit.ply`."""
    names = ["x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b"]
    ranged = np.c_[cloud.centres, np.log(cloud.sizes), cloud.colors]
    chunks = np.split(ranged, range(256, len(cloud), 256))
    lows, highs = (np.array([end(chunk, axis=0) for chunk in chunks]) for end in (np.min, np.max))
    if not color_ranges:
        names, lows[:, 6:], highs[:, 6:] = names[:6], 0, 1
    own = np.arange(len(cloud)) // 256
    shares = (ranged - lows[own]) / np.maximum(highs - lows, 1e-9)[own]
    words = []
    for share, turn, opacity in zip(shares, cloud.turns, cloud.opacities):
        largest = int(np.abs(turn).argmax())
        others = np.delete(turn, largest) * np.sign(turn[largest])
        position, scale = (to_word(share[at : at + 3], [11, 10, 11]) for at in (0, 3))
        rotation = to_word(0.5 + others / math.sqrt(2), [10] * 3, largest)
        words.append([position, rotation, scale, to_word([*share[6:], opacity], [8] * 4)])
    elements = {
        "chunk": columns("float", " ".join(f"min_{name}" for name in names), lows)
        | columns("float", " ".join(f"max_{name}" for name in names), highs),
        "vertex": columns(
            "uint", "packed_position packed_rotation packed_scale packed_color", words
        ),
    }
    steps = np.clip(np.floor(128 + 32 * cloud.rest.reshape(len(cloud), -1)), 0, 255)
    rest = {f"uchar f_rest_{at}": column for at, column in enumerate(steps.T)}
    return elements | ({"sh": rest} if rest else {})


def harmonics(direction, count):
    """The real ones after the first, from their definition."""
    x, y, z = direction / np.linalg.norm(direction)
    values = []
    for band in range(1, math.isqrt(count + 1)):
        for order in range(-band, band + 1):
            m = abs(order)
            share = math.factorial(band - m) / math.factorial(band + m)
            norm = math.sqrt((2 * band + 1) / (4 * math.pi) * share * (2 if m else 1))
            around = complex(-x, -y) ** m
            height = Legendre.basis(band).deriv(m)(z)
            values.append(norm * height * (around.imag if order < 0 else around.real))
    return np.array(values)


def axes_of(turn):
    w, *vector = turn
    cross = np.cross(np.eye(3), vector)
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


class Picture:
    """What `props.lens` sees of a cloud that a 3 x 4 matrix has moved."""

    def __init__(self, cloud, width=41, height=31, focal=20, matrix=None, parallel=False):
        matrix = np.eye(3, 4) if matrix is None else matrix
        to_camera = np.diag([1, -1, -1]) @ matrix
        centres = cloud.centres @ to_camera[:, :3].T + to_camera[:, 3]
        half = np.array([width, height]) / 2
        pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5 - half
        self.color, self.clear = np.zeros((height, width, 3)), np.ones((height, width))
        self.depth, self.found = np.zeros((height, width)), np.full((height, width), -1)
        for at in np.argsort(centres[:, 2]):
            z = 1 if parallel else centres[at, 2]
            ray = centres[at, :2] / z
            slope = np.clip(ray, -1.3 * half / focal, 1.3 * half / focal) * (not parallel)
            axes = to_camera[:, :3] @ axes_of(cloud.turns[at]) * cloud.sizes[at]
            flat = focal / z * np.c_[np.eye(2), -slope] @ axes
            offset = pixels - focal * ray
            conic = np.linalg.inv(flat @ flat.T + 0.3 * np.eye(2))
            power = np.einsum("hwi,ij,hwj->hw", offset, conic, offset)
            alpha = np.minimum(cloud.opacities[at] * np.exp(-power / 2), 0.99)
            alpha[alpha < 1 / 255] = 0
            seen = np.linalg.solve(to_camera[:, :3], [0, 0, 1] if parallel else centres[at])
            color = cloud.colors[at] + cloud.rest[at] @ harmonics(seen, cloud.rest.shape[2])
            self.color += (self.clear * alpha)[..., None] * np.maximum(color, 0)
            self.clear *= 1 - alpha
            solid = (self.clear <= 0.5) & (self.found < 0)
            self.depth[solid], self.found[solid] = centres[at, 2], at

    def over(self, behind):
        """Bytes, given sRGB values."""
        return 255 * np.minimum(self.color + self.clear[..., None] * behind, 1)
