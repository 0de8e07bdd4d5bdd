"""Replica's PTex folders."""

import struct

import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS
from model_kit import refused, replica, view
from numpy.testing import assert_allclose
from props import archive, lens

pytestmark = ON_BOTH_BACKENDS

# Four unit quads that fill the picture; a face's corners start at its bottom left.
GRID = [[x, y, -1] for y in (-1, 0, 1) for x in (-1, 0, 1)]
QUADS = [[0, 1, 4, 3], [1, 2, 5, 4], [3, 4, 7, 6], [4, 5, 8, 7]]
TILE = 4
CAMERA = lens(32, 32, fov_y=90)


def atlas_of(tiles):
    return np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])


def plain(*colors, dtype="u1"):
    tiles = [np.full((TILE, TILE, 3), color, dtype) for color in (colors * 4)[:4]]
    return atlas_of(tiles).tobytes()


def picture(ff, files, **node):
    asset = ff.upload("room.zip", archive({f"room_0/{k}": v for k, v in files.items()}))
    return view(ff, asset, "color", camera=CAMERA, **node)["color"][..., :3]


def face_centres(color):
    return color[[24, 24, 8, 8], [8, 24, 8, 24]]


@pytest.mark.parametrize("seed", range(4))
def test_filtering_crosses_faces_however_they_are_turned(ff, seed):
    random = np.random.default_rng(seed)
    whole = random.integers(0, 256, (2 * TILE, 2 * TILE, 3), "u1")  # row 0 is the lowest
    turns = random.integers(0, 4, 4)
    tiles = [
        np.rot90(whole[face // 2 * TILE :, face % 2 * TILE :][:TILE, :TILE], turn)
        for face, turn in enumerate(turns)
    ]
    quads = [np.roll(quad, -turn) for quad, turn in zip(QUADS, turns)]
    color = picture(ff, replica(GRID, quads, {"0.rgb": atlas_of(tiles).tobytes()}, TILE))

    place = np.clip((np.arange(32) + 0.5) / 32 * 2 * TILE - 0.5, 0, 2 * TILE - 1)
    weights = np.maximum(1 - np.abs(place[:, None] - np.arange(2 * TILE)), 0)
    expected = np.einsum("yv,xu,vuc->yxc", weights, weights, whole)[::-1]
    assert_allclose(color[2:-2, 2:-2], expected[2:-2, 2:-2], atol=2)


def test_sub_meshes_take_their_faces_in_the_stored_order(ff):
    red, green, blue, grey = [200, 0, 0], [0, 200, 0], [0, 0, 200], [90, 90, 90]
    atlases = {"0.rgb": plain(red, green), "1.rgb": plain(blue, grey)}
    files = replica(GRID, QUADS, atlases, TILE, split_size=1.5, order=[[3, 0], [2, 1]])
    assert face_centres(picture(ff, files)).tolist() == [green, grey, blue, red]


def test_half_floats_go_through_the_display_curve(ff):
    texel = np.array([12.0, 8.0, 6.0])
    files = replica(GRID, QUADS, {"0.hdr": plain(texel, dtype="<f2")}, TILE)

    def shown(exposure, gamma, saturation):
        exposed = texel * exposure
        grey = np.sqrt(exposed**2 @ [0.299, 0.587, 0.114])
        return 255 * (grey + (exposed - grey) * saturation) ** (1 / gamma)

    assert_allclose(picture(ff, files)[8, 8], shown(0.025, 1.6969, 1.5), atol=1)
    tuning = {"exposure": 0.05, "gamma": 2, "saturation": 0.5}
    assert_allclose(picture(ff, files, ptex=tuning)[8, 8], shown(**tuning), atol=1)


def test_dxt1_is_preferred_and_decoded(ff):
    red, blue = 0xF800, 0x001F
    blocks = [struct.pack("<HH", red, blue) + bytes([0x55 * choice] * 4) for choice in range(4)]
    files = replica(GRID, QUADS, {"0.dxt1": b"".join(blocks), "0.rgb": plain(0)}, TILE)
    expected = [[255, 0, 0], [0, 0, 255], [170, 0, 85], [85, 0, 170]]
    assert face_centres(picture(ff, files)).tolist() == expected


def test_missing_files_are_warnings(ff):
    asset = ff.upload("room.zip", archive(replica(GRID, QUADS, {}, TILE, split_size=5)))
    assert asset["triangles"] == 8
    assert "sorted_faces.bin" in asset["warnings"][0]
    assert "0-color-ptex" in asset["warnings"][1]


@pytest.mark.parametrize(
    "files, cause",
    [
        (replica(GRID, [[0, 1, 4]], {}, TILE), "quads"),
        (replica(GRID, QUADS, {}, 0), "tileSize"),
        (replica(GRID, QUADS, {"0.rgb": bytes(100)}, TILE), "no square atlas"),
        (replica(GRID, QUADS, {"0.rgb": plain(0)}, 2 * TILE), "4 faces"),
        (replica(GRID, QUADS, {}, TILE, split_size=1, order=[[0, 9]]), "face 9"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(ff, files, cause):
    assert cause in refused(ff, "room.zip", archive(files))
