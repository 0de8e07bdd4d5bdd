"""Compose's files without Docker: what they publish, and their TLS front on a real HAProxy."""

import os
import random
import re
import socket
import subprocess

import farframe
import numpy as np
import pytest
import yaml
from commandline import DENIED, UNREACHABLE, Shell, brick
from harness import ROOT, Daemon
from props import lens, panel
from relay import make_certificate
from test_cluster import HAPROXY

COMPOSE = ROOT / "deploy/compose"
TOKEN = "compose-token"
WALL = {"nodes": {"wall": panel(3)}}


def load(name):
    return yaml.load((COMPOSE / name).read_text(), yaml.BaseLoader)


def container_port(service):
    (published,) = service["ports"]
    return published.rpartition(":")[2]


def test_only_the_tls_port_is_published_beyond_loopback():
    public = {
        (name, port.rpartition(":")[2])
        for file in COMPOSE.glob("*.yaml")
        for name, service in load(file)["services"].items()
        for port in service.get("ports", [])
        if not port.startswith("127.0.0.1:")
    }
    settings = (ROOT / "deploy/haproxy/haproxy.cfg").read_text()
    assert public == {("proxy", re.search(r"presetenv PROXY_HTTPS :(\d+)", settings)[1])}


def test_the_manuals_containers_publish_on_loopback():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    runs = re.findall(r"docker run .* -p (\S+)", "\n".join(page.read_text() for page in pages))
    assert runs and all(published.startswith("127.0.0.1:") for published in runs)


@pytest.fixture
def front(tmp_path):
    """The proxy's address and certificate. A loopback address stands for the node's container."""
    tls, node = load("tls.yaml"), load("compose.yaml")["services"]["node"]
    proxy = tls["services"]["proxy"]
    certificate = make_certificate(tmp_path)
    ((source, mount, _),) = (volume.split(":") for volume in proxy["volumes"])
    (secret,) = proxy["secrets"]
    assert secret in tls["secrets"]
    address = ".".join(["127", *(str(random.randrange(1, 255)) for _ in range(3))])
    outside = {f"/run/secrets/{secret}": str(certificate), "node": address}
    variables = {name: outside[value] for name, value in proxy["environment"].items()}
    command = [HAPROXY, *(w.replace(mount, str(COMPOSE / source)) for w in proxy["command"][1:])]
    listen = f"--listen={address}:{container_port(node)}"
    with (
        Daemon(
            tmp_path / "store", "--workers=1", listen, env=os.environ | {"FARFRAME_TOKEN": TOKEN}
        ),
        socket.create_server(("127.0.0.1", 0)) as plain,
        socket.create_server(("127.0.0.1", 0)) as secure,
    ):
        ports = {"PROXY_HTTP": plain.fileno(), "PROXY_HTTPS": secure.fileno()}
        variables |= {name: f"fd@{number}" for name, number in ports.items()}
        quiet = {"stdout": subprocess.DEVNULL}
        with subprocess.Popen(command, env=variables, pass_fds=ports.values(), **quiet) as haproxy:
            try:
                yield f"https://127.0.0.1:{secure.getsockname()[1]}", certificate
            finally:
                haproxy.kill()


def test_the_tls_front_serves_holders_of_the_token_and_nothing_in_clear_text(front, tmp_path):
    url, certificate = front
    with farframe.Client(url, TOKEN, ca_file=certificate) as ff:
        assert np.allclose(ff.render(WALL, camera=lens(), outputs="depth")["depth"], 3)
        with ff.stream(WALL, camera=lens(), outputs="depth") as stream:
            assert np.allclose(stream.receive()[0]["depth"], 3)
    shell = Shell(tmp_path)
    upload = ["upload", shell.write("brick.stl", brick()), "--ca-file", certificate, "--retries=0"]
    shell.run(*upload, "--server", url, status=DENIED)
    shell.variables["FARFRAME_TOKEN"] = TOKEN
    shell.run(*upload, "--server", url)
    shell.run(*upload, "--server", url.replace("https", "http"), status=UNREACHABLE)
