"""STL files, binary and ASCII."""

import numpy as np
import pytest
from model_kit import PLATE, PLATE_BOX, ascii_stl, binary_stl, linear, refused, view
from numpy.testing import assert_allclose
from props import centre, extent

TRIANGLES = PLATE[[[0, 1, 2], [0, 2, 3]]]
TEXT = ascii_stl(TRIANGLES)
FILES = {
    "ascii": TEXT,
    "windows": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "capitals": TEXT.upper(),
    "accented": ascii_stl(TRIANGLES, "pièce détachée"),
    "several solids": ascii_stl([]) + ascii_stl(TRIANGLES[:1]) + ascii_stl(TRIANGLES[1:], ""),
    "binary": binary_stl(TRIANGLES),
    "binary that says solid": binary_stl(TRIANGLES, b"solid part"),
    "binary with padding": binary_stl(TRIANGLES, b"solid part") + b"\r\n",
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_flat_surface(ff, form):
    asset = ff.upload("PART.STL", FILES[form])
    assert (asset["triangles"], asset["warnings"]) == (2, [])
    frame = view(ff, asset, "depth", "normal")
    assert extent(frame["depth"] > 0) == PLATE_BOX
    assert_allclose(centre(frame["normal"]), [0, 0, 1], atol=2e-3)


@pytest.mark.parametrize("write", [ascii_stl, binary_stl])
def test_the_content_decides_the_format(ff, write):
    assert ff.upload("misnamed.png", write(TRIANGLES + 1))["triangles"] == 2


def test_far_off_positions_keep_their_detail(ff):
    offset = np.array([512345.678, 5412345.678, 300])
    bounds = ff.upload("a.stl", ascii_stl(TRIANGLES + offset))["bounds"]
    assert_allclose(bounds, [PLATE[0] + offset, PLATE[2] + offset], atol=1e-5, rtol=0)


MAGICS = b"COLOR=\x33\x66\xff\xff"


@pytest.mark.parametrize(
    "header, words, expected",
    [
        (b"", [0x8000 | 31, 31], [[0, 0, 1], [0.6] * 3]),
        (MAGICS, [31, 0x8000], [[1, 0, 0], linear([51, 102, 255])]),
        (MAGICS, [0, 0], [linear([51, 102, 255])] * 2),
        (b"VCG" + MAGICS, [0x8000 | 31, 0x8000 | 31 << 5], [[1, 0, 0], [0, 1, 0]]),
    ],
    ids=["viscam", "magics", "one colour", "meshlab"],
)
def test_each_convention_for_colours(ff, header, words, expected):
    content = bytearray(binary_stl(TRIANGLES, header))
    for facet, word in enumerate(words):
        content[132 + 50 * facet : 134 + 50 * facet] = word.to_bytes(2, "little")
    albedo = view(ff, ff.upload("a.stl", bytes(content)), "albedo")["albedo"]
    assert_allclose(albedo[[20, 10], [25, 15]], expected, atol=0.01)


def test_solids_are_parts(ff):
    content = ascii_stl(TRIANGLES[:1], "pièce basse") + ascii_stl(TRIANGLES[1:], "lid")
    assert ff.upload("a.stl", content)["parts"] == ["pièce basse", "lid"]


def test_a_file_that_stops_between_facets_is_a_warning(ff):
    assert "cut short" in ff.upload("a.stl", TEXT[: TEXT.rindex(b"endsolid")])["warnings"][0]


@pytest.mark.parametrize(
    "content, cause",
    [
        (binary_stl(TRIANGLES)[:-1], "cut short"),
        (binary_stl([])[:80] + b"\xff" * 4, "4294967295 triangles"),
        (TEXT[: TEXT.rindex(b"vertex")], "2 corners"),
        (TEXT.replace(b"-2.0", b"?", 1), '"?" on line 4'),
        (ascii_stl([]), "no facets"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_cause(ff, content, cause):
    assert cause in refused(ff, "a.stl", content)
