"""What holds for uploads of any format, and images on their own."""

import io

import numpy as np
import pytest
from model_kit import PLATE, ascii_stl, faces, ply, points, refused
from PIL import Image, ImageOps
from props import encode_image, flat, lens, panel

ORIENTATION_TAG = 0x0112


@pytest.mark.parametrize("orientation", range(10))
def test_a_photograph_is_turned_as_its_exif_says(ff, orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    blocks = np.arange(0, 240, 40).reshape(2, 3).repeat(8, 0).repeat(8, 1)
    photograph = encode_image(blocks, "JPEG", exif=exif, quality=100)
    upright = np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(photograph))))
    height, width = upright.shape
    asset = ff.upload("photo.jpg", photograph)
    assert (asset["width"], asset["height"]) == (width, height)
    wall = panel(1, [width, height, 1], material=flat("#ffffff", texture=asset["id"]))
    camera = lens(width, height, type="orthographic", view_height=height)
    color = ff.draw({"nodes": {"wall": wall}}, camera, "color")["color"]
    np.testing.assert_allclose(color[..., 0], upright, atol=1)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "name, content",
    [
        ("a.stl", ascii_stl([PLATE[:3]])),
        ("a.ply", ply({"vertex": points(PLATE), "face": faces([0, 1, 2])})),
        ("a.gltf", b'{"asset": {"version": "2.0"}}'),
        ("", b"v 0 0 0"),
    ],
    ids=["stl", "ply", "gltf", "unnamed"],
)
def test_utf_16_is_named_as_the_cause(ff, name, content, encoding):
    assert "UTF-16" in refused(ff, name, f"\ufeff{content.decode()}".encode(encoding))
