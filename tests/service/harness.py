"""Starts real daemons and talks to them with nothing but the standard library."""

import http.client
import json
import os
import selectors
import struct
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("FF_BIN", ROOT / "build/bin")).resolve()
os.environ.setdefault("FARFRAME_GL_DEBUG", "1")  # any complaint of the driver's fails the view
FRAMES_TYPE = "application/vnd.farframe.frames"
PATIENCE = 120  # seconds; only a hang takes this long


class Frame:
    """A frame's header as `header`; its planes by name, raw ones as arrays."""

    def __init__(self, header, payload):
        self.header = header
        self.planes = {}
        for plane in header.get("planes", []):
            if "memory_offset" in plane:
                continue
            content = payload[plane["offset"] :][: plane["length"]]
            if plane["format"] == "raw":
                self.planes[plane["name"]] = np.frombuffer(content, plane["dtype"]).reshape(
                    plane["shape"]
                )
            else:
                self.planes[plane["name"]] = bytes(content)

    def __getitem__(self, name):
        return self.planes[name]


def split_frames(data):
    rest, frames = memoryview(data), []
    while rest:
        assert rest[:4] == b"FFR1"
        header_size, payload_size = struct.unpack("<II", rest[4:12])
        start = 12 + header_size
        frames.append(Frame(json.loads(bytes(rest[12:start])), rest[start:][:payload_size]))
        rest = rest[start + payload_size :]
    return frames


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    def ok(self):
        assert self.status // 100 == 2, f"{self.status}: {self.body[:600]!r}"
        return self

    def json(self):
        return json.loads(self.body)

    def problem(self, status):
        assert self.status == status, f"{self.status}: {self.body[:600]!r}"
        assert self.headers["Content-Type"] == "application/problem+json"
        # A confined importer cannot write a sanitizer's report, so this is the only sign of one.
        assert b"ends the importer" not in self.body, self.body
        return self.json()


def assert_busy(reply, words):
    assert words in reply.problem(503)["detail"] and int(reply.headers["Retry-After"]) > 0


class Service:
    """A daemon, or a proxy in front of some, at a loopback port."""

    def __init__(self, port, token=None):
        self.port, self.token = port, token
        self.url = f"http://127.0.0.1:{port}"

    def request(self, method, path, body=None, headers=None):
        headers = dict(headers or {})
        if self.token:
            headers.setdefault("Authorization", f"Bearer {self.token}")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            content = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request(method, path, content, headers)
            return Reply(connection.getresponse())
        finally:
            connection.close()

    def upload(self, name, content):
        """Returns the asset's description."""
        return self.request("POST", f"/v1/assets?name={quote(name)}", content).ok().json()

    def frames(self, request):
        reply = self.request("POST", "/v1/render", request, {"Accept": FRAMES_TYPE}).ok()
        frames = split_frames(reply.body)
        assert [frame.header["error"] for frame in frames if "error" in frame.header] == []
        return frames

    def draw(self, scene, camera, *outputs, **effects):
        """One view with raw planes, plain (no tone map, no anti-aliasing) unless told otherwise."""
        (frame,) = self.frames(
            {
                "scene": scene,
                "camera": camera,
                "outputs": {name: "raw" for name in outputs},
                "effects": {"antialias": "none", "tone_map": "none"} | effects,
            }
        )
        return frame


class Daemon(Service):
    """Use in a `with` block. Leaving it asserts that a daemon still running stops cleanly."""

    def __init__(self, data_dir, *flags, token=None, **popen):
        self.data_dir = Path(data_dir)
        command = [BIN / "farframed", "--listen=127.0.0.1:0", f"--data-dir={data_dir}", *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen)
        with selectors.DefaultSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            line = self.process.stdout.readline() if selector.select(PATIENCE) else ""
        if not line.startswith("listening on "):
            self.kill()
            raise RuntimeError("the daemon did not start")
        super().__init__(int(line.rsplit(":", 1)[1]), token)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            if self.process.returncode is None:
                self.process.terminate()
                assert self.process.wait(PATIENCE) == 0 or failure
        finally:
            self.kill()
            self.process.stdout.close()
