"""A request's views as an MP4 or a WebM."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest
from harness import FRAMES_TYPE, Daemon, split_frames
from props import encode_image
from puppet import metric
from sockets import Connection, Socket, head
from video_kit import BALL, BOX, SIZE, around, decode, grey, probe, psnr

CONTAINERS = pytest.mark.parametrize("container", ["mp4", "webm"])


def film(ff, folder, color, **fields):
    request = {"scene": BOX, "camera": SIZE, "outputs": {"color": color}} | fields
    reply = ff.request("POST", "/v1/render", request).ok()
    (folder / "film").write_bytes(reply.body)
    return reply


def top_boxes(content):
    while content:
        size, kind = struct.unpack(">I4s", content[:8])
        yield kind
        content = content[int.from_bytes(content[8:16], "big") if size == 1 else size :]


@CONTAINERS
def test_views_become_one_file_in_their_order(ff, tmp_path, container):
    fields = {"views": around(12), "effects": {"background": "#3060c0"}}
    reply = film(ff, tmp_path, {"format": container, "fps": 2.5}, **fields)
    assert reply.headers["Content-Type"] == f"video/{container}"
    truth = ff.frames({"scene": BOX, "camera": SIZE, "outputs": {"color": "raw"}} | fields)
    pictures = decode(tmp_path / "film")
    for picture, true in zip(pictures, truth, strict=True):
        assert psnr(picture, true["color"]) > 30 and picture[..., 3].min() == 255
    np.testing.assert_allclose(pictures[5, 0, 0, :3], [0x30, 0x60, 0xC0], atol=3)
    facts = probe(tmp_path / "film")
    assert (facts["color_range"], facts["color_space"]) == ("tv", "bt709")
    assert facts["duration"] == pytest.approx(4.8)
    times = [float(packet["pts_time"]) for packet in facts["packets"]]
    assert times == pytest.approx(np.arange(12) * 0.4)
    assert [at for at, one in enumerate(facts["packets"]) if "K" in one["flags"]] == [0, 5, 10]
    assert (decode(tmp_path / "film", 96, 64, "-ss", "2.4") == pictures[6:]).all()
    assert film(ff, tmp_path, {"format": container, "fps": 2.5}, **fields).body == reply.body


def test_an_mp4_has_its_index_first_and_white_for_what_is_clear(ff, tmp_path):
    assert list(top_boxes(film(ff, tmp_path, "mp4").body)) == [b"ftyp", b"moov", b"mdat"]
    assert decode(tmp_path / "film")[0, 0, 0].min() >= 253


def test_a_webm_keeps_alpha(ff, tmp_path):
    veiled = {
        "patch": {"nodes": {"ball": {"material": {"color": "#d0402080", "alpha_mode": "blend"}}}}
    }
    fields = {"scene": BALL, "views": [grey(0), {}, veiled]}
    film(ff, tmp_path, "webm", **fields)
    truth = ff.frames({"camera": SIZE, "outputs": {"color": "raw"}} | fields)
    for picture, true in zip(decode(tmp_path / "film"), truth, strict=True):
        assert (picture[..., 3] == true["color"][..., 3]).all()
        np.testing.assert_allclose(picture[32, 48], true["color"][32, 48], atol=8)
    assert 0 < truth[2]["color"][32, 48, 3] < 255
    film(ff, tmp_path, {"format": "webm", "quality": 50}, scene=BALL, views=[{}, grey(0), {}])
    clear, solid, _ = decode(tmp_path / "film")[..., 3].astype(int)
    assert solid.min() == 255 and np.abs(clear - truth[1]["color"][..., 3]).mean() < 2


@pytest.mark.parametrize(
    ("container", "size", "coded"),
    [
        ("mp4", (51, 37), (52, 38)),
        ("mp4", (1, 1), (16, 16)),
        ("webm", (51, 37), (51, 37)),
        ("webm", (1, 1), (1, 1)),
    ],
)
def test_odd_sizes_work(ff, tmp_path, container, size, coded):
    camera = dict(zip(SIZE, size))
    film(ff, tmp_path, container, scene={}, camera=camera, views=[grey(60), grey(180)])
    pictures = decode(tmp_path / "film", *coded)[..., :3].astype(int)
    assert len(pictures) == 2 and np.abs(pictures.T - [60, 180]).max() <= 3


@CONTAINERS
def test_quality_and_bit_rate_decide_the_size(ff, tmp_path, container):
    def size(count, **options):
        fields = {"views": around(count), "camera": {"width": 256, "height": 192}} | grey(99)
        return len(film(ff, tmp_path, {"format": container} | options, **fields).body)

    assert size(4, quality=20) < size(4) < size(4, quality=100)
    assert size(60, bitrate=100_000) == pytest.approx(100_000 / 8 * 2, rel=0.4)


def test_the_last_view_of_each_name_delivers_its_file_beside_other_outputs(ff, tmp_path):
    views = [{"name": name} | grey(level) for level in (30, 90, 150) for name in "ab"]
    views[1::2] = [view | grey(200) | {"camera": {"width": 32}} for view in views[1::2]]
    outputs = {"color": "mp4", "depth": "npy"}
    request = {"scene": {}, "camera": SIZE, "outputs": outputs, "views": views}
    frames = ff.frames(request)
    assert [list(frame.planes) for frame in frames] == [["depth"]] * 4 + [["color", "depth"]] * 2
    with zipfile.ZipFile(io.BytesIO(ff.request("POST", "/v1/render", request).ok().body)) as files:
        assert files.testzip() is None and len(files.namelist()) == 14
        assert files.read("000004.color.mp4") == frames[4]["color"]
        files.extractall(tmp_path)
    first = decode(tmp_path / "000004.color.mp4")
    np.testing.assert_allclose(first[:, 0, 0, 0], [30, 90, 150], atol=3)
    assert len(decode(tmp_path / "000005.color.mp4", 32, 64)) == 3
    with Socket(ff) as socket:
        socket.call("render", **request)
        assert socket.frames[5]["color"] == frames[5]["color"]


def test_a_large_file_arrives_whole_in_either_form_and_may_be_left(ff, tmp_path):
    grain = np.random.default_rng(1).integers(0, 256, (256, 256, 3), "u1")
    image = ff.upload("grain.png", encode_image(grain))["id"]
    scene = {"nodes": {"box": {"shape": "box", "material": {"model": "unlit", "texture": image}}}}
    camera = {"width": 512, "height": 384, "orbit": {"distance": 1.3}}
    request = {"scene": scene, "camera": camera, "views": around(24, 11)}
    request["outputs"] = {"color": {"format": "mp4", "quality": 100}}
    whole = ff.request("POST", "/v1/render", request).ok().body
    framed = ff.request("POST", "/v1/render", request, {"Accept": FRAMES_TYPE}).ok().body
    assert len(whole) > 2 << 20 and split_frames(framed)[-1]["color"] == whole
    body = json.dumps(request).encode()
    with Connection(ff, head("POST /v1/render", f"Content-Length: {len(body)}") + body) as leaver:
        assert leaver.file.read(12) == b"HTTP/1.1 200"
    assert metric(ff, "video_encoders") == 0


@pytest.mark.parametrize(
    ("fields", "pointer", "words"),
    [
        ({"outputs": {"color": "h264"}}, "/outputs/color", "mp4 or webm"),
        ({"views": [{}, {"camera": {"height": 9}}]}, "/views/1/camera/height", "began at 96x64"),
        ({"views": [{}, {"outputs": {"color": "webm"}}]}, "/views/1/outputs/color", "another"),
        ({"outputs": {"color": {"format": "mp4", "bitrate": 9}}}, "/outputs/color/bitrate", "10"),
    ],
)
def test_views_that_make_no_video_are_refused(ff, fields, pointer, words):
    request = {"scene": {}, "camera": SIZE, "outputs": {"color": "mp4"}} | fields
    problem = ff.request("POST", "/v1/render", request).problem(422)
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_a_file_past_its_limit_is_an_error_and_leaves_nothing(tmp_path):
    request = {"scene": BOX, "camera": SIZE, "outputs": {"color": "webm"}, "views": around(200)}
    with Daemon(tmp_path, "--max-video-bytes=5000") as daemon:
        before = set((tmp_path / "tmp").iterdir())
        problem = daemon.request("POST", "/v1/render", request).problem(422)
        assert "--max-video-bytes" in problem["detail"]
        assert metric(daemon, "video_encoders") == 0 and set((tmp_path / "tmp").iterdir()) == before
