"""Daemons with one store behind a real HAProxy, configured by deploy/haproxy."""

import contextlib
import json
import os
import shutil
import socket
import subprocess

import farframe
import numpy as np
import pytest
from harness import BIN, PATIENCE, ROOT, Daemon, Service
from model_kit import ascii_stl
from props import centre, lens, panel
from puppet import metric, until, workers_held
from relay import make_certificate
from sockets import Socket

HAPROXY = shutil.which("haproxy") or "/usr/sbin/haproxy"
CONFIGURATION = ROOT / "deploy/haproxy"
TOKEN = "cluster-token"
CORNERS = [[0, 0, 0], [2, 0, 0], [0, 1, 0], [0, 0, 3]]
WEDGE = ascii_stl([[CORNERS[int(i)] for i in side] for side in ("021", "013", "032", "123")])
WALL = {"nodes": {"wall": panel(3)}}
CAPTURED = 600  # more than one request's worth, so that the last node has some left


class Cluster(Service):
    """Its own requests go to the proxy's plain port."""

    def __init__(self, folder, stack, bucket=None, size=3):
        self.folder, self.certificate = folder, make_certificate(folder)
        flags = ["--workers=1", "--log-level=warning", f"--drain-timeout={PATIENCE}"]
        variables = bucket.variables() | {"FARFRAME_STORE": bucket.url} if bucket else os.environ
        place = {"token": TOKEN, "env": variables | {"FARFRAME_TOKEN": TOKEN}}
        folders = [folder / (f"cache{at}" if bucket else "store") for at in range(size)]
        self.nodes = [stack.enter_context(Daemon(own, *flags, **place)) for own in folders]
        with socket.create_server(("127.0.0.1", 0)) as plain:
            with socket.create_server(("127.0.0.1", 0)) as secure:
                super().__init__(plain.getsockname()[1], TOKEN)
                self.secure_url = f"https://127.0.0.1:{secure.getsockname()[1]}"
                proxy = stack.enter_context(self._start_proxy(plain.fileno(), secure.fileno()))
                stack.callback(proxy.kill)

    def _start_proxy(self, plain, secure):
        servers = [f"  server node{node.port} 127.0.0.1:{node.port}\n" for node in self.nodes]
        (self.folder / "nodes.cfg").write_text("".join(["backend nodes\n", *servers]))
        with open(self.folder / "proxy.log", "w") as log:
            return subprocess.Popen(
                [HAPROXY, "-f", CONFIGURATION / "haproxy.cfg", "-f", self.folder / "nodes.cfg"],
                env={
                    "PROXY_HTTP": f"fd@{plain}",
                    "PROXY_HTTPS": f"fd@{secure}",
                    "PROXY_CERTIFICATE": self.certificate,
                },
                pass_fds=[plain, secure],
                stdout=log,
            )

    def command(self, *words, trust=True):
        """Starts the command-line client, by https."""
        trusted = ["--ca-file", self.certificate] if trust else []
        return start_command(self.folder, self.secure_url, *words, *trusted)

    def log_line(self, request_id):
        def lines():
            return (self.folder / "proxy.log").read_text().splitlines()

        return until(lambda: [line for line in lines() if request_id in line])[0]


def start_command(folder, url, *words):
    command = [BIN / "farframe", *words, "--server", url]
    place = {"cwd": folder, "env": os.environ | {"FARFRAME_TOKEN": TOKEN}}
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **place)


def finish(process, status=0):
    """Returns its standard error."""
    _, complaints = process.communicate(timeout=PATIENCE)
    assert process.returncode == status, complaints
    return complaints


def visible_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def busy_node(nodes):
    return until(lambda: [node for node in nodes if metric(node, "queued_views")])[0]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def doomed_cluster(tmp_path, bucket):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path, stack, bucket)


def test_what_is_stored_through_one_node_renders_alike_through_all(cluster):
    first, second, _ = cluster.nodes
    asset = first.upload("wedge.stl", WEDGE)["id"]
    second.request("PUT", "/v1/scenes/shared", {"nodes": {"wedge": {"asset": asset}}}).ok()
    request = {"scene": "shared", "camera": {"width": 48, "height": 36}}

    def pictures():
        services = [*cluster.nodes, cluster]
        return {each.request("POST", "/v1/render", request).ok().body for each in services}

    (before,) = pictures()
    cluster.request("PATCH", "/v1/scenes/shared", {"nodes": {"ball": {"shape": "sphere"}}}).ok()
    (after,) = pictures()
    assert before != after


def test_the_proxy_gives_every_node_work(cluster):
    before = {node: metric(node, "views_total") for node in cluster.nodes}

    def all_have_rendered():
        assert centre(cluster.draw(WALL, lens(), "depth")["depth"]) == pytest.approx(3)
        return all(metric(node, "views_total") > views for node, views in before.items())

    until(all_have_rendered)


def test_the_command_speaks_https_and_checks_the_certificate(cluster):
    # Large enough for the upload to wait for a 100 Continue and to outgrow the proxy's buffer.
    (cluster.folder / "wedge.stl").write_bytes(WEDGE + b"\n" * (2 << 20))
    words = ["render", "wedge.stl", "--size=48x36", "-o"]
    finish(cluster.command(*words, "secure.png"))
    finish(start_command(cluster.folder, cluster.nodes[0].url, *words, "direct.png"))
    files = cluster.folder / "secure.png", cluster.folder / "direct.png"
    assert files[0].read_bytes() == files[1].read_bytes()
    assert "--ca-file" in finish(cluster.command(*words, "no.png", trust=False), status=4)


def test_python_speaks_https_and_wss_and_checks_the_certificate(cluster):
    with farframe.Client(cluster.secure_url, TOKEN, ca_file=cluster.certificate) as ff:
        ff.put_scene("live", WALL)
        with ff.stream("live", camera=lens(), outputs="depth") as stream:
            assert np.allclose(stream.receive(PATIENCE)[0]["depth"], 3)
            # At least two of the writes come through another node than the stream's.
            for depth, node in enumerate(cluster.nodes, 4):
                node.request("PATCH", "/v1/scenes/live", {"nodes": {"wall": panel(depth)}}).ok()
                assert np.allclose(stream.receive(PATIENCE)[0]["depth"], depth)
    with farframe.Client(cluster.secure_url, TOKEN) as stranger:
        for call in (stranger.info, stranger.socket):
            with pytest.raises(ConnectionError, match="CERTIFICATE_VERIFY_FAILED"):
                call()


def test_the_viewer_keeps_its_origin_and_others_are_refused(cluster):
    with Socket(cluster, "Origin: https://localhost") as viewer:
        assert viewer.call("auth", token=TOKEN) == {"read_only": False}
    cluster.request("GET", "/v1/info", headers={"Origin": "https://other.example"}).problem(403)
    Service(cluster.port).request("GET", "/v1/info").problem(401)


def test_long_urls_pass_and_the_log_has_the_id_but_no_query(cluster):
    reply = cluster.request("GET", f"/healthz?signature={'5' * 60_000}").ok()
    line = cluster.log_line(reply.headers["X-Request-Id"])
    assert " GET /healthz 200 " in line and "signature" not in line


@contextlib.contextmanager
def capture_under_way(cluster):
    """Meanwhile no worker draws. Afterwards it must end as a capture on the last node alone."""
    folder = cluster.folder
    script = {
        "model": "wedge.stl",
        "turntable": {"frames": CAPTURED},
        "camera": {"width": 96, "height": 72},
        "outputs": {"color": "png", "depth": "npy"},
    }
    (folder / "wedge.stl").write_bytes(WEDGE)
    (folder / "script.json").write_text(json.dumps(script))
    nodes = list(cluster.nodes)

    with workers_held(nodes) as hold:
        capture = cluster.command("capture", "script.json", "-o", "together")
        until(lambda: any(folder.glob("together/*.png")) or capture.poll() is not None)
        hold()
        yield nodes

    assert "lost the connection" in finish(capture)
    (last,) = nodes
    last.views_together = metric(last, "views_total")
    finish(start_command(folder, last.url, "capture", "script.json", "-o", "alone"))
    together, alone = visible_files(folder / "together"), visible_files(folder / "alone")
    assert len({together[name] for name in together if name.endswith(".npy")}) == CAPTURED
    assert together.keys() == alone.keys()
    assert [name for name in alone if together[name] != alone[name]] == []


def take_busy_node(nodes):
    node = busy_node(nodes)
    nodes.remove(node)
    return node


def test_two_nodes_on_a_bucket_finish_a_capture_while_one_is_killed(tmp_path, bucket):
    with contextlib.ExitStack() as stack:
        with capture_under_way(Cluster(tmp_path, stack, bucket, size=2)) as nodes:
            take_busy_node(nodes).kill()
        assert nodes[0].views_together > 0


def test_a_capture_outlives_a_killed_node_and_a_drained_one(doomed_cluster):
    with capture_under_way(doomed_cluster) as nodes:
        take_busy_node(nodes).kill()
        drained = take_busy_node(nodes)
        drained.process.terminate()
        until(lambda: drained.request("GET", "/readyz").status == 503)
    assert drained.process.wait(PATIENCE) == 0
    assert 0 < nodes[0].views_together < CAPTURED / 2, "the drained node finishes what it took"


def test_requests_pass_over_lost_nodes_without_the_client_s_help(doomed_cluster):
    killed, draining, _ = doomed_cluster.nodes
    with workers_held([draining]) as hold:
        hold()
        with Socket(draining, f"Authorization: Bearer {TOKEN}") as client:
            client.notify("render", scene=WALL, camera=lens())  # keeps it from exiting
            busy_node([draining])
            draining.process.terminate()
            until(lambda: draining.request("GET", "/readyz").status == 503)
            killed.kill()
            for _ in range(6):
                assert doomed_cluster.draw(WALL, lens(), "id")["id"].all()
    assert draining.process.wait(PATIENCE) == 0


def test_the_configuration_that_finds_nodes_by_name_is_valid(tmp_path):
    files = ["-f", CONFIGURATION / "haproxy.cfg", "-f", CONFIGURATION / "nodes.cfg"]
    variables = {"PROXY_NODES": "node", "PROXY_CERTIFICATE": make_certificate(tmp_path)}
    subprocess.run([HAPROXY, "-c", "-dW", *files], env=variables, check=True)
