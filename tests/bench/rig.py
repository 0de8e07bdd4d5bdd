"""What the benchmarks of the queue and the workers share."""

import contextlib
import json
import socket
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import Daemon  # noqa: E402
from props import archive  # noqa: E402
from puppet import memory_bytes  # noqa: E402


@contextlib.contextmanager
def fresh_daemon(*flags):
    with tempfile.TemporaryDirectory() as store:
        with Daemon(store, "--log-level=error", *flags) as daemon:
            yield daemon


def memory_of(pid, field="VmRSS"):
    """MiB."""
    return memory_bytes(pid, field) / (1 << 20)


def upload_model(daemon, path):
    """A .gltf goes in a zip with the files that it names."""
    if path.suffix.lower() != ".gltf":
        return daemon.upload(path.name, path.read_bytes())
    model = json.loads(path.read_bytes())
    items = model.get("buffers", []) + model.get("images", [])
    names = {unquote(item["uri"]) for item in items if item.get("uri", "data:")[:5] != "data:"}
    files = {name: (path.parent / name).read_bytes() for name in {path.name, *names}}
    return daemon.upload("model.zip", archive(files, compression=0))


class Line:
    """A kept-alive connection with next to no work of its own, for replies of known length."""

    def __init__(self, daemon):
        self.socket = socket.create_connection(("127.0.0.1", daemon.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    @staticmethod
    def message(method, path, body=None, accept="*/*"):
        content = b"" if body is None else json.dumps(body).encode()
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(content)}\r\n"
        return f"{head}Accept: {accept}\r\n\r\n".encode() + content

    def exchange(self, message):
        self.socket.sendall(message)
        head, _, body = self.socket.recv(1 << 16).partition(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 2"), (head, body)
        length = int(head.partition(b"Content-Length: ")[2].split(b"\r", 1)[0] or 0)
        while len(body) < length:
            body += self.socket.recv(1 << 16)
        return body
