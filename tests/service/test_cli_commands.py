"""The other commands, and how they reach a daemon: a private one, tokens, https and retries."""

import json
import os
import shutil
import signal
import socket
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from commandline import CONFLICT, DENIED, FAILURE, INPUT, UNREACHABLE, USAGE, Shell, brick
from harness import BIN, PATIENCE, Daemon, Service
from model_kit import radiance
from props import centre, decode_image, panel
from puppet import until
from relay import BAD_GATEWAY, Relay, make_certificate

TOKEN, READ_TOKEN = "a token+with/signs", "the-read-token"


@pytest.fixture
def shell(tmp_path, ff):
    shell = Shell(tmp_path, ff)
    shell.write("brick.stl", brick())
    return shell


@pytest.fixture
def alone(shell):
    """With no server, and with a scratch folder to watch."""
    del shell.variables["FARFRAME_SERVER"]
    (shell.folder / "scratch").mkdir()
    shell.variables["TMPDIR"] = str(shell.folder / "scratch")
    return shell


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    variables = os.environ | {"FARFRAME_TOKEN": TOKEN, "FARFRAME_READ_TOKEN": READ_TOKEN}
    with Daemon(
        tmp_path_factory.mktemp("store"), "--workers=1", "--private", token=TOKEN, env=variables
    ) as d:
        yield d


def test_render_needs_no_server_and_leaves_nothing_behind(alone):
    alone.run("render", "brick.stl", "-o", "a.png", "--depth", "a.npy", "--size", "33x24")
    hit = alone.array("a.npy") > 0
    assert hit.shape == (24, 33) and hit.any() and not (hit[0].any() or hit[-1].any())
    assert centre(alone.array("a.png"))[3] == 255
    assert not list((alone.folder / "scratch").iterdir())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_view_serves_until_it_ends_and_its_daemon_ends_with_it(alone, ending):
    alone.write("browser", '#!/bin/sh\necho "$1" > opening && mv opening opened\n')
    (alone.folder / "browser").chmod(0o755)
    alone.variables["BROWSER"] = "./browser"
    with alone.start("view", "brick.stl", text=True) as viewer:
        try:
            address = viewer.stdout.readline()
            url = urlsplit(address.strip())
            fragment = {key: value for key, (value,) in parse_qs(url.fragment).items()}
            daemon = Service(url.port, fragment["token"])
            assert (
                daemon.request("GET", f"/v1/assets/{fragment['asset']}").json()["triangles"] == 12
            )
            assert Service(url.port).request("GET", url.path).status == 200
            assert Service(url.port).request("GET", "/v1/assets").status == 401
            daemon.frames({"scene": {}, "camera": {"width": 1, "height": 1}})
            (worker,) = daemon.request("GET", "/v1/info").json()["workers"]
            until((alone.folder / "opened").exists)
            opened = (alone.folder / "opened").read_text().strip()
            page = Path(urlsplit(opened).path)
            assert fragment["token"] not in opened and fragment["token"] in page.read_text()
            assert page.stat().st_mode & 0o077 == page.parent.stat().st_mode & 0o077 == 0
        finally:
            viewer.send_signal(ending)
        assert viewer.wait(PATIENCE) == (0 if ending == signal.SIGINT else -ending)
    until(lambda: not list((alone.folder / "scratch").iterdir()))
    assert not Path(f"/proc/{worker['pid']}").exists()


def test_a_private_daemon_that_cannot_start_says_why(alone):
    error = alone.run("render", "brick.stl", "--device", "cuda:63", status=FAILURE).err
    assert "cuda:63" in error and "farframe doctor" in error and '"level"' not in error


def test_doctor_checks_this_machine(alone):
    lines = dict(
        line.split(None, 1) for line in alone.run("doctor", "--workers=1").out.splitlines()
    )
    assert "OpenGL" in lines["device"] and {"render", "import", "worker"} <= lines.keys()


def test_doctor_names_what_is_missing(alone, monkeypatch):
    alone.variables["__EGL_VENDOR_LIBRARY_DIRS"] = str(alone.folder / "scratch")
    assert "libegl" in alone.run("doctor", "--require-gpu", status=FAILURE).err.lower()
    report = alone.run("doctor").out
    assert "libegl" in report.lower() and "known frame" in report and "cpu back end" in report
    monkeypatch.setattr("commandline.PROGRAM", shutil.copy(BIN / "farframe", alone.folder))
    assert "farframed" in alone.run("doctor", status=FAILURE).err


def test_doctor_checks_a_server(shell, ff):
    report = shell.run("doctor").out
    assert ff.url in report and "known frame" in report and "device" not in report


def test_scenes_are_stored_patched_rendered_and_removed(shell):
    scene = {"nodes": {"brick": {"asset": "brick.stl", "visible": False}, "wall": panel(2)}}
    first = shell.run("scene", "put", "cli-room", shell.write("room.json", scene)).out.strip()
    patch = ["scene", "patch", "cli-room", "-", "--if-match", first]
    move = json.dumps({"nodes": {"wall": {"position": [0, 0, -5]}}}).encode()
    second = shell.run(*patch, stdin=move).out.strip()
    shell.run(*patch, stdin=move, status=CONFLICT)
    stored = shell.run("scene", "get", "cli-room")
    assert second != first and second in stored.err
    asset = json.loads(stored.out)["nodes"]["brick"]["asset"]
    assert json.loads(shell.run("asset", "get", asset).out)["triangles"] == 12
    shell.run("asset", "delete", asset, status=CONFLICT)
    camera = ["--eye", "0,0,0", "--target", "0,0,-1", "--size", "5"]
    shell.run("render", "--scene", "cli-room", *camera, "--depth", "d.npy")
    assert centre(shell.array("d.npy")) == pytest.approx(5)
    shell.run("scene", "delete", "cli-room")
    shell.run("scene", "get", "cli-room", status=INPUT)


def test_lists_go_through_every_page(shell, guarded):
    names = [f"s{number:03}" for number in range(103)]
    for name in names:
        guarded.request("PUT", f"/v1/scenes/{name}", {}).ok()
    shell.variables |= {"FARFRAME_SERVER": guarded.url, "FARFRAME_TOKEN": TOKEN}
    assert shell.run("scene", "list").out.split() == names
    asset = shell.run("upload", shell.write("own.stl", brick(high=(3, 4, 5)))).out.strip()
    assert f"{asset} own.stl" in shell.run("asset", "list").out.splitlines()
    shell.run("asset", "delete", asset)
    assert asset not in shell.run("asset", "list").out


def test_without_a_server_nothing_can_be_kept(alone):
    assert "nothing is kept" in alone.run("upload", "brick.stl").err
    assert "needs --server" in alone.run("scene", "list", status=USAGE).err


def test_env_writes_the_atlas_and_the_skybox(shell, ff):
    sky = radiance(np.full((8, 16, 3), 0.25, "f4"))
    baking = "--atlas-size 64 --reflection-samples 16 --ambient-samples 32 --skybox-size 6"
    shell.run("env", shell.write("sky.hdr", sky), "--skybox", "faces", *baking.split())
    route = f"/v1/assets/{ff.upload('sky.hdr', sky)['id']}"
    query = "size=64&reflection_samples=16&ambient_samples=32"
    assert shell.tree(".")["sky-atlas.png"] == ff.request("GET", f"{route}/atlas.png?{query}").body
    assert shell.tree("faces") == {
        f"{face}.png": ff.request("GET", f"{route}/skybox/{face}.png?size=6").ok().body
        for face in "px nx py ny pz nz".split()
    }


def test_tokens_come_from_a_file_or_a_variable_and_are_never_shown(shell, guarded):
    upload = ["upload", "brick.stl", "--server", guarded.url, "--verbose"]
    assert "--token-file" in shell.run(*upload, status=DENIED).err
    shell.write("token", f"\ufeff{TOKEN}\r\n")
    assert TOKEN not in shell.run(*upload, "--token-file", "token").err
    shell.variables["FARFRAME_TOKEN"] = READ_TOKEN
    shell.run("render", *upload[1:], "--size", "4")
    shell.run("upload", shell.write("new.stl", brick(high=(9, 9, 9))), *upload[2:], status=DENIED)


def test_a_signed_address_gives_that_picture_and_no_other(shell, guarded):
    sign = ["sign", "brick.stl", "--server", guarded.url, "--size", "9x7", "--format", "jpeg"]
    shell.run(*sign, status=DENIED)
    shell.variables["FARFRAME_TOKEN"] = TOKEN
    path = shell.run(*sign, "--background", "#ff0000").out.strip().removeprefix(guarded.url)
    stranger = Service(guarded.port)
    assert decode_image(stranger.request("GET", path).ok().body).shape == (7, 9, 3)
    assert stranger.request("GET", path.replace("ff0000", "00ff00")).status == 401
    rounded = shell.run(*sign, "--round-to", "2000000000").out.strip().removeprefix(guarded.url)
    assert "expires=2000000000&" in rounded and stranger.request("GET", rounded).status == 200


def test_https_checks_the_certificate(shell, ff):
    certificate = make_certificate(shell.folder)
    with Relay(ff, certificate) as relay:
        render = ["render", "brick.stl", "--size", "4", "--server", relay.url + "/"]
        assert "--ca-file" in shell.run(*render, status=UNREACHABLE).err
        assert relay.sent == b""
        shell.run(*render, "--ca-file", certificate)


def test_a_busy_server_is_tried_again_as_often_as_allowed(shell, ff):
    shell.run("upload", "brick.stl")
    with Relay(ff) as relay:
        render = ["render", "brick.stl", "--size", "4", "--server", relay.url]
        relay.refusals = 2
        assert "the queue is full" in shell.run(*render, "--retries=1", status=UNREACHABLE).err
        relay.refusals = 2
        shell.run(*render, "--retries=2")


@pytest.mark.parametrize("loss", [b"", BAD_GATEWAY], ids=["hang-up", "502"])
def test_a_write_is_sent_again_only_if_it_was_refused(shell, ff, loss):
    shell.write("scene.json", {"nodes": {"brick": {"asset": "brick.stl"}}})
    shell.run("scene", "put", "once", "scene.json")
    with Relay(ff) as relay:
        relay.refusals = 1
        shell.run("scene", "put", "once", "scene.json", "-s", relay.url)
        relay.in_place_of_receipts = loss
        for action, *file in (["put", "scene.json"], ["patch", "scene.json"], ["delete"]):
            relay.sent.clear()
            lost = shell.run("scene", action, "once", *file, "-s", relay.url, status=UNREACHABLE)
            assert "may have been made" in lost.err
            assert relay.sent.count(b"/v1/scenes/once ") == 1


def test_a_patchs_warnings_are_shown(shell):
    shell.run("scene", "put", "typo", shell.write("scene.json", {"nodes": {"chair": panel(2)}}))
    patch = shell.write("patch.json", {"nodes": {"chiar": {"scale": 2}}})
    patched = shell.run("scene", "patch", "typo", patch, "--quiet")
    assert '"chiar"' in patched.err and '"chair"' in patched.err
    assert len(patched.out.split()) == 1


def test_a_port_with_no_server_is_named(shell):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert address in shell.run("doctor", "-s", address, "--retries=0", status=UNREACHABLE).err


def test_bench_reports_rates_and_ratios(shell):
    brief = ["bench", "brick.stl", "--seconds", "0.001"]
    report = json.loads(shell.run(*brief, "--only", "requests", "--json").out)
    rates = report["requests"]
    assert rates["cost_ratio"] == rates["healthz_per_second"] / rates["render_per_second"]
    assert report["workers"] and "frames" not in report
    report = json.loads(shell.run(*brief, "--size", "8", "--json", "--inside").out)
    assert [row["workload"] for row in report["frames"]] == ["rgbd", "sensor", "depth", "jpeg"]
    assert all(row["frames_per_second"] > 0 and row["width"] == 8 for row in report["frames"])
    table = shell.run("bench", "--seconds", "0.001", "--size", "8", "--built-in", "hall").out
    assert "256 lights in hall cost" in table and "times /healthz" in table
