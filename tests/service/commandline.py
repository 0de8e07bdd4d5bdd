"""Runs the farframe program as a user would."""

import json
import os
import subprocess

import numpy as np
from harness import BIN, PATIENCE
from model_kit import ascii_stl
from PIL import Image
from relay import Relay

PROGRAM = BIN / "farframe"
FAILURE, USAGE, INPUT, UNREACHABLE, DENIED, CONFLICT, PARTIAL = range(1, 8)


class Shell:
    """A working folder, and a server to use there; without one, commands start their own."""

    def __init__(self, folder, server=None):
        self.folder = folder
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("FARFRAME_")}
        if server:
            self.variables["FARFRAME_SERVER"] = server.url

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def start(self, *words, **popen):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | popen
        command = [PROGRAM, *map(str, words)]
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, **pipes)

    def run(self, *words, status=0, stdin=b""):
        """The result has `out` and `err` as text, and `stdout` as bytes."""
        command = [PROGRAM, *map(str, words)]
        place = {"cwd": self.folder, "env": self.variables}
        result = subprocess.run(
            command, input=stdin, capture_output=True, timeout=PATIENCE, **place
        )
        result.out, result.err = result.stdout.decode(errors="replace"), result.stderr.decode()
        assert result.returncode == status, result.err
        return result

    def capture(self, script, *words, status=0):
        """Writes into the folder `out` unless told otherwise."""
        self.write("script.json", script)
        return self.run("capture", "script.json", "-o", "out", *words, status=status)

    def views(self, script, *words):
        lines = self.capture(script, "--dry-run", *words).out.splitlines()
        return [json.loads(line) for line in lines]

    def json(self, name):
        return json.loads((self.folder / name).read_text())

    def array(self, name):
        path = self.folder / name
        return np.load(path) if path.suffix == ".npy" else np.array(Image.open(path))

    def tree(self, name="out"):
        """The visible files below a folder, with their content."""
        root = self.folder / name
        files = {str(path.relative_to(root)): path for path in root.rglob("*") if path.is_file()}
        return {key: files[key].read_bytes() for key in sorted(files) if key[0] != "."}


class FailingProxy(Relay):
    """Like a proxy whose nodes die: each of `cuts` is the bytes that one connection gets to pass,
    and after each cut the next connection gets a proxy's own 502."""

    def __init__(self, daemon, cuts):
        super().__init__(daemon)
        self.cuts, self._is_down = list(cuts), False

    async def _join(self, from_client, to_client):
        was_down, self._is_down = self._is_down, not self._is_down and bool(self.cuts)
        if was_down:
            await from_client.readuntil(b"\r\n\r\n")
            to_client.write(b"HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n")
            to_client.write(b"Content-Length: 13\r\n\r\n<h1>Down</h1>")
            await from_client.read()
            to_client.close()
            return
        self.allowance = self.cuts.pop(0) if self.cuts else float("inf")
        await super()._join(from_client, to_client)


def brick(low=(0, 0, 0), high=(1, 1, 1)):
    """An STL of a box."""
    corners = np.array([[(low, high)[i >> axis & 1][axis] for axis in range(3)] for i in range(8)])
    quads = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    triangles = [side for a, b, c, d in quads for side in ([a, b, c], [a, c, d])]
    return ascii_stl(corners[triangles].tolist())
