"""Traced views: lenses, outputs, backgrounds, noise, and their place in the queue and streams."""

import json
import os

import farframe
import numpy as np
import pytest
from backends import ON_BOTH_BACKENDS, BackendDaemon
from commandline import Shell
from harness import Daemon
from numpy.testing import assert_allclose, assert_array_equal
from props import LAMBERT, centre, flat, lens, panel
from puppet import metric, until, worker_pids
from sockets import Connection, Socket, head
from trace_kit import EVEN, GLASS, glowing, request, traced

FLOOR = {"shape": "box", "scale": [20, 0.1, 20], "position": [0, -0.55, 0], "material": LAMBERT}
BALL = {"shape": "sphere", "position": [0, 0, -1.5], "material": {"color": [0.8, 0.2, 0.2]}}
STILL_LIFE = {"nodes": {"floor": FLOOR, "ball": BALL}, "ambient": EVEN}
ENDLESS = request(STILL_LIFE, lens(1024, 1024), samples=65536)
DATA = "depth", "id", "normal", "albedo"
LENSES = [
    {},
    {"type": "orthographic", "view_height": 2},
    {"type": "equirectangular"},
    {"distortion": [-0.2, 0, 0, 0]},
]


def start(daemon, body):
    content = json.dumps(body).encode()
    return Connection(daemon, head("POST /v1/render", f"Content-Length: {len(content)}") + content)


def is_tracing(pid):
    with open(f"/proc/{pid}/maps") as maps:
        return "libembree" in maps.read()


@ON_BOTH_BACKENDS
@pytest.mark.parametrize("fields", LENSES, ids=str)
def test_every_lens_traces_colour_and_leaves_the_data_alone(ff, fields):
    camera = lens(32, 16, **fields)
    scene = {"nodes": {"ball": BALL | {"material": glowing([0, 1, 0])}}}
    frame = traced(ff, scene, camera, "hdr", *DATA, samples=16, denoise=True)
    plain = ff.draw(scene, camera, "hdr", *DATA, antialias="fast")
    for name in DATA:
        assert_array_equal(frame[name], plain[name])
    assert np.abs(frame["hdr"][..., 1] - (plain["id"] > 0)).max() < 0.75


def test_the_bytes_follow_the_seed_and_not_the_cores(ff, tmp_path):
    wanted = request(STILL_LIFE, lens(70, 50), samples=5, denoise=True)
    first = ff.frames(wanted)[0]["hdr"]
    one = {min(os.sched_getaffinity(0))}
    with BackendDaemon(tmp_path, "cpu", preexec_fn=lambda: os.sched_setaffinity(0, one)) as alone:
        assert_array_equal(alone.frames(wanted)[0]["hdr"], first)
    wanted["trace"]["seed"] = 1
    assert (ff.frames(wanted)[0]["hdr"] != first).any()


def test_a_thin_lens_spreads_a_spot_over_its_disc(ff):
    scene = {"nodes": {"spot": panel(4, 1, material=glowing(EVEN))}}
    camera = lens(aperture=1, focus=1)
    columns = traced(ff, scene, camera, samples=256)["hdr"].sum(axis=(0, 2))
    radius = 20 * 0.5 * (1 - 1 / 4)
    variance = np.average(np.arange(-20, 21) ** 2, weights=columns)
    assert variance == pytest.approx(radius**2 / 4 + (5**2 + 1) / 12, rel=0.05)
    assert columns.sum() / 3 == pytest.approx(5**2, rel=0.05)


def test_denoising_beats_three_times_the_samples(ff):
    camera = lens(48, 48, fov_y=70)
    truth = traced(ff, STILL_LIFE, camera, samples=256, seed=9)["hdr"]
    denoised = traced(ff, STILL_LIFE, camera, samples=4, denoise=True)["hdr"]
    longer = traced(ff, STILL_LIFE, camera, samples=12)["hdr"]
    assert np.mean((denoised - truth) ** 2) < np.mean((longer - truth) ** 2)
    assert denoised.mean() == pytest.approx(truth.mean(), rel=0.01)


def test_denoising_leaves_no_black_patches_where_few_paths_find_light(ff):
    """Only one in a hundred that leave the wall meets the unlit sign behind the camera."""
    sign = panel(-8, 1.8, material=flat([1, 1, 1]) | {"double_sided": True})
    scene = {"nodes": {"wall": panel(2, material=LAMBERT), "sign": sign}}
    camera = lens(48, 48, fov_y=5)
    assert (traced(ff, scene, camera, samples=2)["hdr"] == 0).mean() > 0.9
    assert traced(ff, scene, camera, samples=2, denoise=True)["hdr"].min() > 0


def test_denoising_smooths_the_sky_that_glass_mirrors(ff):
    """Paths mirror the sky or pass by chance, and the pane is equally bright all over."""
    scene = {"nodes": {"pane": panel(2, material=GLASS | {"ior": 2.5})}, "ambient": [0.5] * 3}
    rough, smooth = (
        traced(ff, scene, lens(32, 32, fov_y=1), samples=8, denoise=denoise)["hdr"]
        for denoise in (False, True)
    )
    assert smooth.std() < rough.std() / 3


def test_a_denoiser_that_is_named_must_load(tmp_path):
    with Daemon(tmp_path, env=os.environ | {"FARFRAME_DENOISER": "/absent.so"}) as daemon:
        reply = daemon.request("POST", "/v1/render", request({}, lens(), denoise=True))
        assert reply.status == 500 and b"FARFRAME_DENOISER" in reply.body


def test_glass_lets_a_transparent_background_through_and_filters_a_colour(ff):
    scene = {"nodes": {"pane": panel(2, material=GLASS | {"specular": 0, "color": [1, 1, 0]})}}
    tinted = traced(ff, scene, lens(5, 5), effects={"background": [0.5, 0.5, 0.5]})
    assert_allclose(centre(tinted["hdr"]), [0.5, 0.5, 0], atol=0.01)
    scene["nodes"]["pane"]["material"] = GLASS
    assert 1 < centre(traced(ff, scene, lens(5, 5), "color")["color"])[3] < 10


def test_the_ground_loses_the_light_that_a_ball_hides(ff):
    """Of an even sky, a ball of radius r at the height h hides r² h / d³ at the distance d."""
    scene = {"nodes": {"ball": {"shape": "sphere", "position": [0, 0.5, 0]}}, "ambient": EVEN}
    camera = lens(
        41, 1, type="orthographic", view_height=0.1, eye=[0, 5, 0], target=[0, 0, 0], up=[0, 0, -1]
    )
    frame = traced(
        ff, scene, camera, "color", effects={"ground_shadow": {"opacity": 1}}, samples=1024
    )
    expected = 0.5**3 / (np.linspace(0.7, 2, 14) ** 2 + 0.25) ** 1.5
    assert_allclose(frame["color"][0, 27:, 3] / 255, expected, atol=0.012)


def test_unlit_colour_lines_and_ink_keep_their_look(ff):
    line = {"mode": "lines", "positions": [-2, 0.5, -1, 2, 0.5, -1]}
    nodes = {
        "card": panel(2, 1, material=flat("#4080c0")),
        "line": {"mesh": line, "material": flat("#ff0000"), "line_width": 3},
    }
    effects = {
        "tone_map": "aces",
        "background": "#00ff00",
        "outline": {"color": "#0000ff", "width": 2},
    }
    picture = traced(ff, {"nodes": nodes}, lens(), "color", effects=effects, samples=4)["color"]
    assert_allclose(
        picture[[15, 15, 29], [20, 24, 20], :3], [[64, 128, 192], [0, 0, 255], [0, 255, 0]], atol=1
    )
    del effects["outline"]
    picture = traced(ff, {"nodes": nodes}, lens(), "color", effects=effects, samples=4)["color"]
    assert_allclose(picture[5, 20, :3], [255, 0, 0], atol=1)


@pytest.mark.parametrize("field, value", [("samples", 0), ("samples", 65537), ("bounces", 129)])
def test_settings_have_limits(ff, field, value):
    problem = ff.request("POST", "/v1/render", request({}, lens(), **{field: value})).problem(422)
    assert problem["pointer"] == f"/trace/{field}"


@pytest.mark.parametrize("backend_name", ["cpu", "gl"])
def test_a_long_view_holds_nobody_up_and_ends_with_its_client(tmp_path, backend_name):
    with BackendDaemon(tmp_path, backend_name, "--workers=1") as daemon:
        (first,) = worker_pids(daemon)
        daemon.draw(STILL_LIFE, lens(), "color")
        assert not is_tracing(first)
        with start(daemon, ENDLESS):
            until(lambda: is_tracing(first))
            assert centre(daemon.draw(STILL_LIFE, lens(), "depth")["depth"]) == pytest.approx(
                1, rel=0.01
            )
            assert centre(traced(daemon, STILL_LIFE, lens(), samples=1)["hdr"]).shape == (3,)
            assert len(worker_pids(daemon)) == 2
        if backend_name == "cpu":
            until(lambda: worker_pids(daemon) == [first])
            assert metric(daemon, "worker_restarts_total") == 0


def test_a_stream_is_rasterised_and_then_refined(ff):
    wanted = request(STILL_LIFE, lens(), samples=40)
    with Socket(ff) as client:
        client.call("stream.start", window=1, **wanted)
        frames = []
        while not frames or not frames[-1].header["final"]:
            frames.append(client.frame())
            client.notify("stream.ack", seq=frames[-1].header["seq"])
    assert [(f.header["seq"], f.header["samples"]) for f in frames] == [
        (1, 0),
        (2, 4),
        (3, 16),
        (4, 40),
    ]
    assert_array_equal(frames[0]["hdr"], ff.draw(STILL_LIFE, lens(), "hdr")["hdr"])
    assert_array_equal(frames[-1]["hdr"], ff.frames(wanted)[0]["hdr"])


def test_a_change_interrupts_a_stream_s_refinement(ff):
    with Socket(ff) as client:
        client.call("stream.start", **request(STILL_LIFE, lens(1024, 1024), samples=7, bounces=128))
        assert client.frame().header["samples"] == 0
        client.call("stream.update", camera=lens(), trace={"samples": 1})
        headers = [client.frame().header]
        client.notify("stream.ack", seq=2)
        headers.append(client.frame().header)
    assert [(h["seq"], h["update"], h["samples"]) for h in headers] == [(2, 1, 0), (3, 1, 1)]


def test_the_command_line_captures_and_python_take_the_settings(ff, tmp_path):
    wanted = request(STILL_LIFE, lens(), samples=3, bounces=1, seed=7)
    expected = ff.frames(wanted)[0]["hdr"]
    with farframe.Client(ff.url) as client:
        assert_array_equal(client.render(**wanted)["hdr"], expected)
    shell = Shell(tmp_path, ff)
    wanted["outputs"] = {"hdr": "npy"}
    shell.capture(wanted | {"views": [{}]})
    (name,) = (name for name in shell.tree() if name.endswith(".npy"))
    assert_array_equal(shell.array(f"out/{name}"), expected)
    shell.write("view.json", {key: wanted[key] for key in ("scene", "camera", "effects")})
    flags = "--quality=traced", "--samples=3", "--bounces=1", "--trace-seed=7", "--no-denoise"
    shell.run("render", "view.json", "--hdr", "hdr.npy", *flags)
    assert_array_equal(shell.array("hdr.npy"), expected)
