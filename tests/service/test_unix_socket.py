"""A daemon on a Unix socket, and the memory that a client may lend it."""

import fcntl
import mmap
import os
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import farframe
import numpy as np
import pytest
from batch_kit import frame, random_poses, with_table
from commandline import UNREACHABLE, USAGE, Shell
from harness import BIN, PATIENCE, split_frames
from props import lens, panel
from sockets import Connection, head

SEALS = fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SEAL
WALL = {"nodes": {"wall": panel(3), "other": {}}}
BATCH = {"scene": WALL, "camera": lens(4, 2), "nodes": ["other"], "outputs": {"depth": "raw"}}


@contextmanager
def listening(path):
    flags = [f"--listen=unix:{path}", f"--data-dir={path.parent}/store", "--workers=1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([BIN / "farframed", *flags], umask=0, **pipes) as daemon:
        try:
            daemon.first_line = daemon.stdout.readline()
            yield daemon
        finally:
            daemon.terminate()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with listening(path := tmp_path_factory.mktemp("unix") / "s"):
        yield path


class UnixConnection(Connection):
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.file = self.socket.makefile("rb")


def sealed(size, seals=SEALS):
    file = open(os.memfd_create("", os.MFD_ALLOW_SEALING))
    os.ftruncate(file.fileno(), size)
    fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
    return file


def request_bytes(memory_range, request=BATCH, rows=5):
    body = frame(*with_table(request, random_poses(1, rows, 1)))
    lines = f"Content-Length: {len(body)}", f"Farframe-Memory: {memory_range}"
    return head("POST /v1/batch", *lines) + body


def lend(path, memory_range, size=1 << 16, seals=SEALS):
    """The reply to a batch of five rows, and the memory."""
    with sealed(size, seals) as file, UnixConnection(path) as link:
        socket.send_fds(link.socket, [request_bytes(memory_range)], [file.fileno()])
        return link.reply("POST"), np.frombuffer(mmap.mmap(file.fileno(), size), np.float32)


def test_the_socket_is_its_owners_alone_and_goes_with_the_daemon(tmp_path):
    path = tmp_path / ("a long and winding ré" * 6) / "far frame.sock"
    path.parent.mkdir()
    with listening(path) as first:
        assert first.first_line == f"listening on unix:{path}\n"
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        with listening(path) as second:
            assert "a daemon or another file is there" in second.stderr.read()
        first.kill()
    with listening(path), farframe.Client(f"unix:{path}") as ff:
        assert ff.put_scene("wall", WALL)
        with ff.stream("wall", camera=lens(), outputs="depth") as stream:
            assert stream.receive()[0]["depth"] == pytest.approx(3)
        shell = Shell(tmp_path, ff)
        assert shell.run("scene", "list").out == "wall\n"
        assert "browser" in shell.run("view", status=USAGE).err
    assert not path.exists()
    assert str(path) in shell.run("scene", "list", "--retries=0", status=UNREACHABLE).err
    with pytest.raises(ConnectionError):
        ff.info()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_gets_no_answer_even_if_the_mode_is_widened(tmp_path):
    ask = ["curl", "--silent", "--unix-socket", "s", "http://localhost/healthz"]
    with listening(tmp_path / "s"):
        for opened in tmp_path, tmp_path / "s":
            opened.chmod(0o777)
        answers = [
            subprocess.run(ask, cwd=tmp_path, user=user, capture_output=True).stdout
            for user in (0, 65534)
        ]
    assert answers == [b"ok\n", b""]


def test_another_file_is_never_replaced(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with listening(tmp_path / "notes") as daemon:
        assert daemon.wait(PATIENCE) == 1
    assert (tmp_path / "notes").read_text() == "mine"


def test_planes_are_drawn_into_the_lent_range_and_nowhere_else(path):
    reply, memory = lend(path, "256,192")
    for each in split_frames(reply.ok().body):
        assert each.header["planes"][0]["memory_offset"] == 256 + 32 * each.header["row"]
    assert memory[64:104] == pytest.approx(3) and np.count_nonzero(memory) == 40


def test_planes_that_do_not_fit_come_through_the_socket(path):
    reply, memory = lend(path, "256,128")
    assert all(each["depth"] == pytest.approx(3) for each in split_frames(reply.ok().body))
    assert not memory.any()


@pytest.mark.parametrize(
    "memory_range, seals, words",
    [
        ("0,4096", 0, "seals"),
        ("8,4096", SEALS, "multiple of 64"),
        ("65536,1", SEALS, "within"),
        ("64,18446744073709551615", SEALS, "within"),
        ("0-4096", SEALS, "OFFSET,SIZE"),
    ],
)
def test_unsound_memory_is_refused(path, memory_range, seals, words):
    assert words in lend(path, memory_range, seals=seals)[0].problem(400)["detail"]


def test_memory_of_over_a_tebibyte_is_refused(path):
    assert "1 TiB" in lend(path, "0,4096", size=(1 << 40) + 4)[0].problem(400)["detail"]


def test_a_descriptor_serves_only_the_request_that_it_came_with(path):
    with sealed(4096) as file, UnixConnection(path) as link:
        socket.send_fds(link.socket, [head("GET /healthz")], [file.fileno()])
        link.reply("GET").ok()
        link.socket.sendall(request_bytes("0,4096"))
        assert split_frames(link.reply("POST").ok().body)[0]["depth"] == pytest.approx(3)


@pytest.mark.parametrize("output", ["id", "primitive"])
def test_a_client_that_writes_over_its_memory_spoils_only_its_own_planes(path, output):
    """A worker keeps the numbers of items and triangles in these planes while it draws."""
    request = {
        "scene": {"nodes": {"wall": panel(3, side=5000), "other": {}}},
        "camera": lens(128, 128),
        "nodes": ["other"],
        "outputs": dict.fromkeys([output, "depth", "material"], "raw"),
    }
    size = 40 * 3 * 128 * 128 * 4
    with sealed(size) as file, UnixConnection(path) as link, farframe.Client(f"unix:{path}") as ff:
        memory = np.frombuffer(mmap.mmap(file.fileno(), size), np.uint32)
        workers = [each["pid"] for each in ff.info()["workers"]]
        socket.send_fds(link.socket, [request_bytes(f"0,{size}", request, 40)], [file.fileno()])
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(link.reply, "POST")
            while not reply.done():
                memory[::61] = 0x7FFFFFF0
        assert sum(each.header["rows"] for each in split_frames(reply.result().ok().body)) == 40
        assert [each["pid"] for each in ff.info()["workers"]] == workers
