"""The three forms of a reply: a file, a zip and frames."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest
from harness import FRAMES_TYPE
from props import decode_image, flat, lens, panel

SCENE = {"nodes": {"wall": panel(2, 1, id=7, material=flat("#ff8000")) | {"class": 3}}}
STEPS_BACK = [{"camera": {"eye": [0, 0, step]}} for step in range(3)]


def render(ff, headers=None, **fields):
    request = {"scene": SCENE, "camera": lens(21, 15)} | fields
    return ff.request("POST", "/v1/render", request, headers)


def test_one_view_with_one_output_is_that_file(ff):
    reply = render(ff).ok()
    assert reply.headers["Content-Type"] == "image/png"
    assert int(reply.headers["Content-Length"]) == len(reply.body)
    assert decode_image(reply.body)[7, 10].tolist() == [255, 128, 0, 255]
    assert np.load(io.BytesIO(render(ff, outputs={"depth": "npy"}).ok().body))[7, 10] == 2


def test_anything_more_is_a_zip_that_numpy_opens(ff):
    reply = render(ff, views=STEPS_BACK, outputs={"color": "webp", "depth": "npy"}).ok()
    assert reply.headers["Content-Type"] == "application/zip"
    with zipfile.ZipFile(io.BytesIO(reply.body)) as files:
        assert files.testzip() is None
        endings = ["color.webp", "depth.npy", "json"]
        assert files.namelist() == [f"00000{n}.{end}" for n in range(3) for end in endings]
        header = json.loads(files.read("000002.json"))
        for plane in header["planes"]:
            assert files.getinfo(plane["file"]).file_size == plane["length"]
    assert header["view"] == 2 and header["camera_to_world"][2][3] == 2
    arrays = np.load(io.BytesIO(reply.body))
    assert [arrays[f"00000{n}.depth"][7, 10] for n in range(3)] == pytest.approx([2, 3, 4])


def test_a_zips_directory_may_come_in_several_pieces(ff):
    views = [{}] * 2100
    reply = render(ff, camera=lens(1, 1), views=views, outputs={"depth": "raw"}).ok()
    with zipfile.ZipFile(io.BytesIO(reply.body)) as files:
        assert len(files.namelist()) == 4200 and files.testzip() is None
        assert struct.unpack("<f", files.read("002099.depth.raw")) == pytest.approx([2])


def test_frames_are_aligned_and_their_planes_fill_them(ff):
    outputs = {"outline": "raw", "color": "png", "depth": "npy", "id": "raw"}
    reply = render(ff, {"Accept": FRAMES_TYPE}, views=STEPS_BACK, outputs=outputs).ok()
    assert reply.headers["Content-Type"] == FRAMES_TYPE
    rest = reply.body
    for view in range(3):
        magic, header_size, payload_size = struct.unpack_from("<4sII", rest)
        assert (magic, (12 + header_size) % 8) == (b"FFR1", 0)
        header, end = json.loads(rest[12:][:header_size]), 0
        assert header["view"] == view and {p["name"] for p in header["planes"]} == set(outputs)
        for plane in header["planes"]:
            assert plane["offset"] == end
            end += plane["length"] + -plane["length"] % 8
        assert end == payload_size
        rest = rest[12 + header_size + payload_size :]
    assert rest == b""


def test_a_header_describes_its_view(ff):
    revision = ff.request("PUT", "/v1/scenes/replies", SCENE).ok().headers["ETag"]
    tag = {"run": 'a "b"\n', "stamp": 1234567890123456789}
    request = {"scene": "replies", "camera": lens(20, 16), "outputs": {"id": "raw"}, "tag": tag}
    header = ff.frames(request)[0].header
    assert (header["tag"], header["revision"]) == (tag, revision.strip('"'))
    assert (header["width"], header["height"], header["axes"]) == (20, 16, "opencv")
    assert header["intrinsics"] == {"fx": 20, "fy": 20, "cx": 9.5, "cy": 7.5}
    np.testing.assert_array_equal(header["camera_to_world"], np.diag([1, -1, -1, 1]))
    assert header["planes"] == [
        {
            "name": "id",
            "format": "raw",
            "dtype": "<u4",
            "shape": [16, 20],
            "offset": 0,
            "length": 1280,
        }
    ]
    assert header["objects"] == [
        {"id": 7, "class": 3, "node": "wall", "pixels": 100, "box": [5, 3, 10, 10]}
    ]
    assert header["stats"]["triangles"] == 2 and header["warnings"] == []


def test_ids_too_large_for_png_are_refused_even_when_out_of_sight(ff):
    scene = {"nodes": {"behind": panel(-2, id=65536)}}
    problem = render(ff, scene=scene, outputs={"id": "png"}).problem(422)
    assert problem["pointer"] == "/outputs/id" and "65536" in problem["detail"]
    scene["nodes"]["behind"]["id"] = 65535
    render(ff, scene=scene, outputs={"id": "png"}).ok()


def test_a_views_bytes_do_not_depend_on_its_batch_or_its_worker(ff):
    scene = {"nodes": {"ball": {"shape": "sphere"}, "box": {"shape": "box", "position": [1, 0, 0]}}}
    views = [{"camera": {"orbit": {"azimuth": 31 * n, "elevation": 20}}} for n in range(8)]
    outputs = {"color": "png", "depth": "npy"}
    request = {"scene": scene, "camera": {"width": 48, "height": 32}, "outputs": outputs}
    alone = [ff.frames(request | {"views": [view]})[0].planes for view in views]
    assert [frame.planes for frame in ff.frames(request | {"views": views * 6})] == alone * 6


def test_a_long_name_cannot_be_repeated_into_a_header_of_any_size(ff):
    request = {"scene": {"nodes": {"n" * 2**20: panel(2)}}, "camera": lens(), "pick": [[0, 0]] * 2}
    assert len(ff.frames(request)[0].header["picks"][1]["node"]) == 2**20
    reply = ff.request("POST", "/v1/render", request | {"pick": [[0, 0]] * 65})
    assert reply.problem(422)["code"] == "over_limit"
