"""An importer ends when the last client that waits for it leaves."""

import json
import shutil
import time

import numpy as np
import pytest
from harness import BIN, Daemon
from props import encode_image
from puppet import Theatre, is_running, metric, until
from sockets import Connection, head
from test_drake import FORM_TYPE, RED, form


@pytest.fixture
def daemon(tmp_path):
    with Theatre(tmp_path) as theatre:
        yield theatre
        assert metric(theatre, "import_crashes_total") == 0


def stall_next_importer(daemon):
    """It goes on at `daemon.go()`. Returns a function that waits for its process id."""
    importer, started = daemon.folder / "farframe-importer", daemon.folder / "started"
    importer.unlink()
    importer.write_text(
        f"#!/bin/sh\necho $$ >> '{started}'\n"
        f"until [ -e '{daemon.folder}/go' ]; do sleep 0.02; done\n"
        f"exec '{BIN.resolve()}/farframe-importer'\n"
    )
    importer.chmod(0o755)
    return lambda: int(until(lambda: started.exists() and started.read_text()))


def test_a_drake_scene(daemon):
    body = form(RED, "color")
    start = head("POST /render", f"Content-Type: {FORM_TYPE}", f"Content-Length: {len(body)}")
    stalled = stall_next_importer(daemon)
    with Connection(daemon, start + body):
        pid = stalled()
    until(lambda: not is_running(pid))


SKY = encode_image(np.zeros((8, 16, 3)))
UPLOAD = head("POST /v1/assets", f"Content-Length: {len(SKY)}") + SKY


def test_an_upload_leaves_no_asset(daemon):
    stalled = stall_next_importer(daemon)
    with Connection(daemon, UPLOAD):
        pid = stalled()
    until(lambda: not is_running(pid) and metric(daemon, "uploads") == 0)
    assert daemon.request("GET", "/v1/assets").json()["assets"] == []


def test_a_pack_that_a_render_lacks(tmp_path):
    for program in ("farframed", "farframe-worker", "farframe-importer"):
        shutil.copy(BIN / program, tmp_path)
    with Daemon(tmp_path / "store", "--workers=1", executable=tmp_path / "farframed") as daemon:
        daemon.folder = tmp_path
        scene = {"nodes": {"picture": {"image": daemon.upload("sky.png", SKY)["id"]}}}
        for pack in (tmp_path / "store/packs").glob("*.pack"):
            pack.unlink()
        stalled = stall_next_importer(daemon)
        body = json.dumps({"scene": scene}).encode()
        with Connection(daemon, head("POST /v1/render", f"Content-Length: {len(body)}") + body):
            pid = stalled()
        until(lambda: not is_running(pid))


@pytest.mark.parametrize("kind", ["bake", "upload"])
def test_one_that_another_client_shares_goes_on(daemon, kind):
    request = UPLOAD
    if kind == "bake":
        request = head(
            f"GET /v1/assets/{daemon.upload('sky.png', SKY)['id']}/skybox/px.png?size=16"
        )
    stalled = stall_next_importer(daemon)
    with Connection(daemon, request):
        pid = stalled()
        second = Connection(daemon, request)
        until(lambda: b'farframe_tasks{lane="import"} 2' in daemon.request("GET", "/metrics").body)
    with second:
        time.sleep(0.3)  # the daemon looks ten times a second
        assert is_running(pid)
        daemon.go()
        assert second.reply().ok() and stalled() == pid
