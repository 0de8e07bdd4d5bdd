"""An importer that works for a reader ends when that reader leaves."""

import numpy as np
import pytest
from harness import BIN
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
    """Returns a function that waits for its process id."""
    importer, started = daemon.folder / "farframe-importer", daemon.folder / "started"
    importer.unlink()
    importer.write_text(
        f"#!/bin/sh\n[ -e '{started}' ] && exec '{BIN.resolve()}/farframe-importer'\n"
        f"echo $$ > '{started}'\nexec sleep 600\n"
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


def test_a_bake_and_another_client_that_shared_it_still_gets_its_picture(daemon):
    asset = daemon.upload("sky.png", encode_image(np.zeros((8, 16, 3))))["id"]
    request = head(f"GET /v1/assets/{asset}/skybox/px.png?size=16")
    stalled = stall_next_importer(daemon)
    with Connection(daemon, request):
        pid = stalled()
        second = Connection(daemon, request)
        until(lambda: metric(daemon, "tasks") == 2)
    with second:
        assert second.reply().ok().body.startswith(b"\x89PNG") and not is_running(pid)
