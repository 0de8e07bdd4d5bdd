"""Each reply format, read by another decoder and compared with the raw plane."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from props import decode_image, flat, lens, panel

SCENE = {
    "nodes": {
        "near": panel(2.0004, 1, x=-1, id=300, material=flat("#d04010")),
        "far": panel(70, 30, x=30, id=65535, material=flat("#1060e0")),
    }
}
NEAR, FAR, NOTHING = (15, 10), (15, 29), (0, 0)
EFFECTS = {"antialias": "none", "tone_map": "none"}


def request(output, encoding, scene=SCENE):
    return {"scene": scene, "camera": lens(), "outputs": {output: encoding}, "effects": EFFECTS}


def encoded(ff, output, encoding):
    return ff.request("POST", "/v1/render", request(output, encoding)).ok().body


@pytest.fixture(scope="module")
def raw(ff):
    return ff.draw(SCENE, lens(), "color", "depth", "id", "position", "normal")


@pytest.mark.parametrize("output", ["color", "depth", "id", "position"])
def test_npy_is_the_raw_plane(ff, raw, output):
    array = np.load(io.BytesIO(encoded(ff, output, "npy")))
    assert array.dtype == raw[output].dtype
    assert_array_equal(array, raw[output])


@pytest.mark.parametrize(
    "output, encoding",
    [
        ("color", "png"),
        ("color", "tiff"),
        ("color", {"format": "webp", "lossless": True}),
        ("depth", "tiff"),
        ("id", "png"),
        ("id", "tiff"),
    ],
)
def test_lossless_pictures_are_exact(ff, raw, output, encoding):
    assert_array_equal(decode_image(encoded(ff, output, encoding)), raw[output])


def test_lossy_pictures_are_close_and_follow_their_quality(ff, raw):
    jpeg, webp = (decode_image(encoded(ff, "color", name)) for name in ("jpeg", "webp"))
    for picture in jpeg, webp:
        assert_allclose(picture[NEAR][:3], raw["color"][NEAR][:3], atol=8)
    assert jpeg[NOTHING].min() > 245
    assert_array_equal(webp[..., 3], raw["color"][..., 3])
    for name in "jpeg", "webp":
        low, high = (encoded(ff, "color", {"format": name, "quality": q}) for q in (10, 100))
        assert len(low) < len(high)


def test_depth_as_png_is_rounded_and_warns_of_what_is_too_far(ff):
    (frame,) = ff.frames(request("depth", {"format": "png", "scale": 1000}))
    units = decode_image(frame["depth"])
    assert [units[NEAR], units[FAR]] == [2000, 0]
    assert "too far" in frame.header["warnings"][0]
    (frame,) = ff.frames(request("depth", {"format": "png", "scale": 1.25}))
    units = decode_image(frame["depth"])
    assert [units[NEAR], frame.header["warnings"]] == [3, []]


@pytest.mark.parametrize("output", ["depth", "distance"])
def test_a_png_at_the_default_scale_refuses_what_is_too_far(ff, output):
    for encoding in ("png", {"format": "png"}):
        problem = ff.request("POST", "/v1/render", request(output, encoding)).problem(422)
        assert all(word in problem["detail"] for word in ('"scale"', '"far"', "npy, exr or tiff"))
        assert problem["pointer"] == f"/outputs/{output}"
    (frame,) = ff.frames(request(output, "png") | {"camera": lens(far=9)})
    assert decode_image(frame[output])[NEAR] > 0 == decode_image(frame[output])[FAR]


@pytest.mark.parametrize("metres, units", [(0.0002, 1), (65.535, 65535)])
def test_a_png_holds_every_surface_within_its_range(ff, metres, units):
    scene = {"nodes": {"wall": panel(metres, 4 * metres)}}
    (frame,) = ff.frames(request("depth", "png", scene) | {"camera": lens(near=metres / 2)})
    assert decode_image(frame["depth"])[NEAR] == units


@pytest.mark.parametrize("output", ["depth", "distance", "id", "primitive", "normal", "position"])
def test_a_preview_tells_surfaces_from_nothing(ff, output):
    picture = decode_image(encoded(ff, output, "preview"))
    assert picture.shape == (31, 41, 3)
    assert picture[NEAR].any() and picture[FAR].any() and not picture[NOTHING].any()
    assert output in ("normal", "primitive") or (picture[NEAR] != picture[FAR]).any()


def test_a_preview_of_depth_tells_its_range(ff):
    def plane(output, scene=SCENE):
        return ff.frames(request(output, "preview", scene))[0].header["planes"][0]

    assert plane("depth")["range"] == pytest.approx([2.0004, 70])
    assert "range" not in plane("depth", {}) and "range" not in plane("normal")


def test_ply_is_a_coloured_cloud_of_the_pixels_that_were_hit(ff, raw):
    content = encoded(ff, "position", "ply")
    cloud = np.frombuffer(content.split(b"end_header\n")[1], [("xyz", "<f4", 3), ("rgb", "u1", 3)])
    hit = raw["depth"] > 0
    assert_array_equal(cloud["xyz"], raw["position"][hit])
    assert_array_equal(cloud["rgb"], raw["color"][hit][:, :3])
    bounds = ff.upload("", content)["bounds"]
    assert_allclose(bounds, [cloud["xyz"].min(axis=0), cloud["xyz"].max(axis=0)], rtol=1e-6)


@pytest.mark.parametrize("kind", ["perspective", "orthographic", "fisheye", "equirectangular"])
@pytest.mark.parametrize("frame", ["world", "camera"])
def test_the_cloud_has_no_point_for_a_pixel_that_hit_nothing(ff, kind, frame):
    camera = {"width": 16, "height": 12, "type": kind, "viewport": [1, 1, 12, 10]}
    if kind == "fisheye":
        camera["intrinsics"] = {"fx": 2, "fy": 2, "cx": 5.5, "cy": 4.5}
    request = {"scene": {"nodes": {"ball": {"shape": "sphere"}}}, "camera": camera}
    outputs = {"position": {"format": "ply", "frame": frame}}
    cloud = ff.request("POST", "/v1/render", request | {"outputs": outputs}).ok().body
    hits = np.count_nonzero(ff.draw(request["scene"], camera, "id")["id"])
    assert hits and f"element vertex {hits}\n".encode() in cloud


def test_a_surface_at_the_origin_is_in_the_cloud_and_the_preview(ff):
    camera = {"width": 1, "height": 1, "eye": [0, 0, 2], "target": [0, 0, 0]}
    request = {"scene": {"nodes": {"wall": {"shape": "quad"}}}, "camera": camera}
    position, cloud, preview = (
        ff.request("POST", "/v1/render", request | {"outputs": {"position": name}}).ok().body
        for name in ("raw", "ply", "preview")
    )
    assert not np.frombuffer(position, "<f4").any()
    assert b"element vertex 1\n" in cloud and decode_image(preview).any()


@pytest.mark.parametrize(
    "output, name", [("depth", "jpeg"), ("normal", "png"), ("color", "ply"), ("id", "png")]
)
def test_a_format_that_cannot_hold_the_output_is_refused(ff, output, name):
    scene = {"nodes": {"wall": panel(2, id=65536)}}
    problem = ff.request("POST", "/v1/render", request(output, name, scene)).problem(422)
    assert name in problem["detail"]
