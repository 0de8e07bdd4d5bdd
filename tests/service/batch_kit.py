"""Batches as bytes, and their replies as whole stacks."""

import json
import struct

import numpy as np
from harness import FRAMES_TYPE, split_frames


def frame(header, payload=b""):
    text = json.dumps(header).encode()
    return struct.pack("<4sII", b"FFR1", len(text), len(payload)) + text + payload


def with_table(request, table):
    """The header's JSON and the payload. `table` has a row for each environment."""
    return request | {"rows": len(table), "dtype": table.dtype.str}, table.tobytes()


def post(service, request, table):
    body = frame(*with_table(request, table))
    return service.request("POST", "/v1/batch", body, {"Content-Type": FRAMES_TYPE})


def join(frames):
    """For each of a row's views, its planes by name with all their rows."""
    views = {}
    for each in frames:
        assert "error" not in each.header, each.header
        parts = views.setdefault(each.header["view"], [])
        assert each.header["row"] == sum(part.header["rows"] for part in parts)
        parts.append(each)
    return [
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0].planes}
        for _, parts in sorted(views.items())
    ]


def stacks(service, request, table):
    return join(split_frames(post(service, request, table).ok().body))


def random_poses(seed, rows, nodes, dtype="<f8"):
    """About four metres down -Z, with quaternions of any length."""
    poses = np.random.default_rng(seed).uniform(-1, 1, (rows, nodes, 7))
    poses[..., 2] -= 4
    return poses.astype(dtype)


def patch_of(names, poses):
    placed = zip(names, poses.tolist())
    return {"nodes": {name: {"position": pose[:3], "rotation": pose[3:]} for name, pose in placed}}
