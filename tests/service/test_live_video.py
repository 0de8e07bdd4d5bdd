"""A stream's colour as H.264."""

import os
import time

import numpy as np
import pytest
from harness import BIN, PATIENCE, Daemon, assert_busy
from puppet import metric
from sockets import Socket
from video_kit import BALL, BOX, SIZE, around, decode, grey, probe, psnr

H264 = {"color": "h264"}
FILMED = {"scene": BOX, "camera": SIZE, "effects": {"background": "#3060c0"}}


def plane(frame):
    return frame.header["planes"][0]


def take(socket):
    frame = socket.frame()
    socket.notify("stream.ack", seq=frame.header["seq"])
    return frame


def start(socket, **fields):
    socket.call("stream.start", **FILMED | {"outputs": H264} | fields)
    return take(socket)


def step(socket, **changes):
    socket.call("stream.update", **changes)
    return take(socket)


def played(frames, folder, *size):
    (folder / "live.h264").write_bytes(b"".join(frame["color"] for frame in frames))
    return decode(folder / "live.h264", *size)


def test_each_frame_shows_its_own_state_beside_exact_depth_and_ids(ff, tmp_path):
    views = around(8)
    exact = {"depth": "raw", "id": "raw"}
    truth = ff.frames(FILMED | {"views": views, "outputs": exact | {"color": "raw"}})
    with Socket(ff) as socket:
        frames = [start(socket, camera=SIZE | views[0]["camera"], outputs=H264 | exact)]
        frames += [step(socket, **view) for view in views[1:]]
    assert [plane(frame)["key"] for frame in frames] == [True] + [False] * 7
    for frame, picture, true in zip(frames, played(frames, tmp_path), truth, strict=True):
        assert psnr(picture, true["color"]) > 30
        assert all((frame[name] == true[name]).all() for name in exact)
    facts = probe(tmp_path / "live.h264")
    assert (facts["has_b_frames"], facts["color_range"], facts["color_space"]) == (0, "tv", "bt709")
    assert [int(one["size"]) for one in facts["packets"]] == [len(one["color"]) for one in frames]
    assert {plane(frame)["codec"] for frame in frames} == {f"avc1.{frames[0]['color'][5:8].hex()}"}


def test_colours_come_back_and_what_is_clear_is_white(ff, tmp_path):
    colors = ["000000", "ffffff", "ff0000", "00ff00", "0000ff", "808080", "e0a010"]
    with Socket(ff) as socket:
        frames = [start(socket, scene={}, effects={"background": "transparent"})]
        frames += [step(socket, effects={"background": f"#{color}"}) for color in colors]
    wanted = [list(bytes.fromhex(color)) for color in ["ffffff", *colors]]
    np.testing.assert_allclose(played(frames, tmp_path)[:, 30, 40, :3], wanted, atol=3)


def test_a_plain_background_keeps_its_colour_at_a_low_quality(ff, tmp_path):
    outputs = {"color": {"format": "h264", "quality": 74}}
    with Socket(ff) as socket:
        frames = [start(socket, outputs=outputs, effects={"background": "#808890"})]
        frames.append(step(socket, **around(2)[1]))
    np.testing.assert_allclose(played(frames, tmp_path)[:, 0, 0, :3], [[128, 136, 144]] * 2, atol=2)


def test_key_frames_come_at_the_start_on_a_resize_and_on_request(ff, tmp_path):
    with Socket(ff) as socket:
        frames = [start(socket, outputs={"color": {"format": "h264", "bitrate": 200_000}})]
        frames.append(step(socket, outputs={"color": {"bitrate": 400_000}}))
        socket.call("stream.key")
        frames += [take(socket), step(socket, **around(2)[1])]
        resized = [step(socket, camera={"width": 33, "height": 5}), step(socket, **grey(9))]
        step(socket, outputs={"color": {"format": "jpeg"}})
        resized.append(step(socket, outputs={"color": {"format": "h264"}}))
    keys = [plane(frame)["key"] for frame in frames + resized]
    assert keys == [True, False, True, False, True, False, True]
    assert len(played(frames[2:], tmp_path)) == 2
    assert plane(resized[0])["shape"] == [5, 33, 4] and len(played(resized, tmp_path, 34, 16)) == 3


def test_the_bit_rate_holds_and_follows_an_update(ff):
    noisy = {"width": 320, "height": 240}
    with Socket(ff) as socket:
        start(socket, camera=noisy, outputs={"color": {"format": "h264", "bitrate": 200_000}})
        for bitrate in (200_000, 70_000):
            step(socket, outputs={"color": {"bitrate": bitrate}})
            sizes = [len(step(socket, **view)["color"]) for view in around(45, 7)]
            assert 8 * 30 * np.mean(sizes[15:]) == pytest.approx(bitrate, rel=0.3)


def test_each_view_is_a_sequence_of_its_own(ff, tmp_path):
    with Socket(ff) as socket:
        frames = [start(socket, scene={}, views=[grey(40), grey(200)]), take(socket)]
        frames += [step(socket, views=[grey(50), grey(190)]), take(socket)]
    for view, levels in enumerate([[40, 50], [200, 190]]):
        np.testing.assert_allclose(played(frames[view::2], tmp_path)[:, 9, 9, 0], levels, atol=3)


def test_a_traced_stream_stays_whole_when_refinements_are_dropped(ff, tmp_path):
    with Socket(ff) as socket:
        frames = [start(socket, scene=BALL, quality="traced", trace={"samples": 16})]
        for level in range(20, 120, 20):
            socket.call("stream.update", **grey(level))
            frames += [take(socket), take(socket)]
        while not (frames[-1].header["final"] and frames[-1].header["update"] == 5):
            frames.append(take(socket))
    pictures = played(frames, tmp_path)
    assert len(pictures) == len(frames) and abs(int(pictures[-1, 0, 0, 0]) - 100) <= 3


@pytest.mark.parametrize(
    ("fields", "pointer", "words"),
    [
        ({"outputs": {"color": "mp4"}}, "/outputs/color", "use h264 in a stream"),
        ({"outputs": {"depth": "h264"}}, "/outputs/depth", "cannot hold"),
        ({"outputs": {"color": {"format": "h264", "fps": 0}}}, "/outputs/color/fps", "fps"),
        ({"camera": {"width": 4097}}, "/camera/width", "4096"),
        ({"camera": {"width": 4096, "height": 2305}}, "/camera/width", "4096x2304"),
    ],
)
def test_what_a_stream_cannot_encode_is_refused(ff, fields, pointer, words):
    with Socket(ff) as socket:
        problem = socket.refusal("stream.start", **FILMED | {"outputs": H264} | fields)
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_encoders_are_bounded_and_come_back(tmp_path):
    file = FILMED | {"outputs": {"color": "mp4"}}
    with Daemon(tmp_path, "--max-video-encoders=1") as daemon, Socket(daemon) as first:
        with Socket(daemon) as second:
            start(first)
            start(second, outputs={"color": "jpeg"})
            assert second.refusal("stream.update", outputs=H264)["code"] == "busy"
            assert first.refusal("stream.update", views=[{}, {}])["code"] == "over_limit"
            assert_busy(daemon.request("POST", "/v1/render", file), "--max-video-encoders")
            assert plane(step(second, **grey(1)))["format"] == "jpeg"
            first.call("stream.stop")
            assert plane(step(second, outputs=H264))["key"]
            assert metric(daemon, "video_encoders") == 1
            second.call("stream.stop")
        daemon.request("POST", "/v1/render", file).ok()
        assert metric(daemon, "video_encoders") == 0


@pytest.mark.parametrize(
    ("fault", "encoder", "keys", "logged"),
    [
        ("none", "nvenc", [0], "live video uses NVENC"),
        ("swaps", "openh264", [0], "test picture came out wrong"),
        ("dies", "nvenc", [0, 4], "goes on in software"),
    ],
)
def test_hardware_is_tried_first_and_left_when_it_fails(tmp_path, fault, encoder, keys, logged):
    for name in ("libnvidia-encode.so.1", "libcuda.so.1"):
        (tmp_path / name).symlink_to(BIN.parent / "tests/libmock-nvenc.so")
    env = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "MOCK_NVENC": fault}
    log = tmp_path / "log"
    with log.open("w") as errors, Daemon(tmp_path / "store", env=env, stderr=errors) as daemon:
        deadline = time.monotonic() + PATIENCE
        while "live video" not in log.read_text() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert daemon.request("GET", "/v1/info").json()["live_video"] == encoder
        with Socket(daemon) as socket:
            frames = [start(socket, outputs={"color": {"format": "h264", "bitrate": 300_000}})]
            frames += [step(socket, outputs={"color": {"bitrate": n}}) for n in [400_000] * 6]
    assert [index for index, frame in enumerate(frames) if plane(frame)["key"]] == keys
    np.testing.assert_allclose(played(frames, tmp_path)[:, 0, 0, :3], [[48, 96, 192]] * 7, atol=4)
    assert logged in log.read_text()
