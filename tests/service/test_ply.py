"""PLY meshes and point clouds."""

import numpy as np
import pytest
from model_kit import (
    COLORS,
    PICTURE,
    PLATE,
    PLATE_BOX,
    PLY_ENCODINGS,
    columns,
    faces,
    linear,
    ply,
    points,
    quarter_values,
    refused,
    view,
)
from numpy.testing import assert_allclose
from props import archive, centre, extent, lens

SQUARE = {"vertex": points(PLATE), "face": faces([0, 1, 2, 3])}
HALVES = faces([0, 1, 2], [0, 2, 3])  # the bottom right, then the top left
RGB = "red green blue"


@pytest.mark.parametrize("encoding", PLY_ENCODINGS)
@pytest.mark.parametrize("kind", ["float", "double"])
def test_every_encoding_gives_the_same_coloured_mesh(ff, encoding, kind):
    vertex = points(PLATE, kind) | {"ushort quality": [1, 2, 3, 4]}
    vertex |= columns("uchar", RGB, [[200, 100, 10]] * 4)
    asset = ff.upload("", ply(SQUARE | {"vertex": vertex}, encoding))
    assert (asset["kind"], asset["triangles"], asset["warnings"]) == ("model", 2, [])
    frame = view(ff, asset, "depth", "albedo")
    assert extent(frame["depth"] > 0) == PLATE_BOX
    assert_allclose(centre(frame["albedo"]), linear([200, 100, 10]), atol=0.01)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b" ", b" \t").replace(b"\n", b" \n\n"),
        lambda text: text.replace(b"element vertex", "obj_info café\nelement vertex".encode()),
        lambda text: text.replace(b"vertex_indices", b"vertex_index").rstrip(),
    ],
)
def test_text_as_editors_save_it(ff, change):
    asset = ff.upload("SCAN.PLY", change(ply(SQUARE)))
    assert (asset["triangles"], asset["warnings"]) == (2, [])
    assert_allclose(asset["bounds"], [PLATE[0], PLATE[2]], rtol=1e-6)


def test_binary_data_may_begin_with_a_line_feed(ff):
    x = np.frombuffer(b"\n\r\x80\x3f", "<f4")[0]
    content = ply({"vertex": points([[x, 2, 3]])}, "binary_little_endian")
    assert_allclose(ff.upload("a.ply", content)["bounds"][0], [x, 2, 3], rtol=1e-7)


def test_doubles_keep_their_detail_far_from_the_origin(ff):
    offset = np.array([512345.678, 5412345.678, 300])
    content = ply(SQUARE | {"vertex": points(PLATE + offset, "double")}, PLY_ENCODINGS[2])
    camera = lens(eye=offset.tolist(), target=(offset - [0, 0, 1]).tolist())
    depth = view(ff, ff.upload("a.ply", content), "depth", camera=camera)["depth"]
    assert extent(depth > 0) == PLATE_BOX
    assert centre(depth) == pytest.approx(2, rel=1e-5)


def test_points_are_unlit_and_have_depth_and_ids(ff):
    vertex = points([[0, 0, -2], [np.nan, 0, 0], [1, 0, -2]]) | {"int object_id": [70, 1, 80]}
    vertex |= columns("uchar", RGB, [[13, 140, 250], [0, 0, 0], [255, 1, 77]])
    asset = ff.upload("a.ply", ply({"vertex": vertex}, PLY_ENCODINGS[1]))
    frame = view(ff, asset, "color", "depth", "id", point_size=3)
    assert frame["color"][15, [20, 30]].tolist() == [[13, 140, 250, 255], [255, 1, 77, 255]]
    assert frame["id"][15, [20, 30]].tolist() == [70, 80]
    assert np.count_nonzero(frame["depth"]) == 18
    assert centre(frame["depth"]) == pytest.approx(2)


def test_faces_have_their_own_ids_and_colours(ff):
    face = HALVES | {"ushort object_id": [5, 9]} | columns("uchar", RGB, [[255, 0, 0], [0, 0, 255]])
    frame = view(ff, ff.upload("a.ply", ply(SQUARE | {"face": face})), "id", "albedo", "primitive")
    at = ([20, 10], [25, 15])
    assert frame["id"][at].tolist() == [5, 9]
    assert frame["primitive"][at].tolist() == [0, 1]
    assert_allclose(frame["albedo"][at], [[1, 0, 0], [0, 0, 1]], atol=0.01)


def test_a_concave_face_keeps_its_notch(ff):
    corners = [*PLATE[:3], [0, -0.5, -2], PLATE[3]]
    content = ply({"vertex": points(corners), "face": faces(range(5))})
    depth = view(ff, ff.upload("a.ply", content), "depth")["depth"]
    assert (depth[[10, 24, 15, 15], [20, 20, 11, 29]] > 0).tolist() == [False, True, True, True]


@pytest.mark.parametrize("first", [[0, 0, 0], [0, 0, 5]])
def test_normals_of_zero_are_taken_from_the_faces(ff, first):
    vertex = points(PLATE) | columns("float", "nx ny nz", [first, *[[0, 0, 0]] * 3])
    normal = view(ff, ff.upload("a.ply", ply(SQUARE | {"vertex": vertex})), "normal")["normal"]
    assert_allclose(normal[5, 30], [0, 0, 1], atol=2e-3)


def test_strips_and_edges(ff):
    strips = ply({"vertex": points(PLATE), "tristrips": faces([0, 1, 3, 2, -1, 0, 1])})
    assert ff.upload("a.ply", strips)["triangles"] == 2
    edge = columns("int", "vertex1 vertex2", [[0, 1]])
    line = ply({"vertex": points([[-1, 0, -2], [1, 0, -2]]), "edge": edge})
    assert extent(view(ff, ff.upload("a.ply", line), "depth")["depth"] > 0)[1::2] == [15, 1]


@pytest.mark.parametrize("per_face", [False, True])
def test_a_texture_is_upright(ff, per_face):
    uvs = [[0, 0], [1, 0], [1, 1], [0, 1]]
    elements = SQUARE | {"vertex": points(PLATE) | columns("float", "s t", uvs)}
    if per_face:
        elements = SQUARE | {"face": SQUARE["face"] | {"list uchar float texcoord": [sum(uvs, [])]}}
    content = ply(elements, comments=["TextureFile my scan.png"])
    asset = ff.upload("a.zip", archive({"scan/a.ply": content, "scan/My Scan.PNG": PICTURE}))
    assert_allclose(quarter_values(view(ff, asset, "albedo")["albedo"]), COLORS, atol=0.01)
    assert "my scan.png" in ff.upload("a.ply", content)["warnings"][0]


@pytest.mark.parametrize(
    "content, cause",
    [
        (ply(SQUARE)[:40], "header"),
        (ply(SQUARE, PLY_ENCODINGS[1])[:-3], "cut short"),
        (ply(SQUARE).replace(b"vertex 4", b"vertex 4000000000"), "4000000000"),
        (ply(SQUARE).replace(b"float y", b"real y"), "real"),
        (ply(SQUARE).replace(b"float z", b"float w"), "x, y or z"),
        (ply(SQUARE).replace(b"-2.0", b"two", 1), '"two" on line 10'),
        (ply(SQUARE | {"face": faces([0, 1, 4])}), "index 4"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a.ply", content)
