"""Clients below the level of a library: HTTP byte by byte, and WebSocket frame by frame."""

import base64
import hashlib
import http.client
import json
import os
import socket
import struct

from harness import PATIENCE, Reply, split_frames

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


def head(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


class Connection:
    def __init__(self, service, first=b""):
        self.socket = socket.create_connection(("127.0.0.1", service.port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.file = self.socket.makefile("rb")
        self.send(first)

    def send(self, data):
        self.socket.sendall(data)
        return self

    def reply(self, method="GET"):
        response = http.client.HTTPResponse(self.socket, method=method)
        response.fp.close()
        response.fp = Unclosable(self.file)
        response.begin()
        return Reply(response)

    def is_over(self):
        """Waits for the end of the input, or for more."""
        try:
            return self.file.read(1) == b""
        except ConnectionResetError:
            return True

    def close(self):
        self.file.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Unclosable:
    """Lets one reply after another be read from a file."""

    def __init__(self, file):
        self.file = file

    def __getattr__(self, name):
        return (lambda: None) if name in ("close", "flush") else getattr(self.file, name)


def fragment(opcode, payload=b"", final=True, masked=True, reserved=0):
    size, mask = len(payload), b"\x12\x34\x56\x78" if masked else b""
    short = size if size < 126 else 126 if size < 65536 else 127
    extended = {126: struct.pack(">H", size % 65536), 127: struct.pack(">Q", size)}.get(short, b"")
    if masked:
        key = int.from_bytes((mask * (size // 4 + 1))[:size], "big")
        payload = (int.from_bytes(payload, "big") ^ key).to_bytes(size, "big")
    first = bytes([final << 7 | reserved << 4 | opcode, masked << 7 | short])
    return first + extended + mask + payload


def rpc(method, id=None, **params):
    """A call; without an id, a notification."""
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})


def handshake(*headers, key="AAAAAAAAAAAAAAAAAAAAAA==", version=13):
    upgrade = ["Upgrade: websocket", "Connection: keep-alive, Upgrade", f"Sec-WebSocket-Key: {key}"]
    return head("GET /v1/stream", *upgrade, f"Sec-WebSocket-Version: {version}", *headers)


class Socket(Connection):
    """Frames that arrive while it waits for an answer are kept for `frame`."""

    def __init__(self, service, *headers):
        key = base64.b64encode(os.urandom(16)).decode()
        super().__init__(service, handshake(*headers, key=key))
        reply = self.reply()
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        assert reply.status == 101, reply.body
        assert reply.headers["Sec-WebSocket-Accept"] == base64.b64encode(digest).decode()
        self.frames, self.calls = [], 0

    def receive(self):
        first, size = self.file.read(2)
        assert first & 0xF0 == 0x80 and size < 128
        if size >= 126:
            size = int.from_bytes(self.file.read(2 if size == 126 else 8), "big")
        return first & 15, self.file.read(size)

    def post(self, *messages):
        """In one write."""
        return self.send(b"".join(fragment(TEXT, json.dumps(one).encode()) for one in messages))

    def notify(self, method, **params):
        self.post(rpc(method, **params))

    def text(self):
        while (message := self.receive())[0] != TEXT:
            assert message[0] == BINARY, message
            self.frames += split_frames(message[1])
        return json.loads(message[1])

    def ask(self, method, **params):
        self.calls += 1
        answer = self.post(rpc(method, self.calls, **params)).text()
        assert answer.get("id") == self.calls, answer
        return answer

    def call(self, method, **params):
        answer = self.ask(method, **params)
        assert "result" in answer, answer
        return answer["result"]

    def refusal(self, method, **params):
        return self.ask(method, **params)["error"]["data"]

    def frame(self):
        if not self.frames:
            opcode, payload = self.receive()
            assert opcode == BINARY, payload
            self.frames += split_frames(payload)
        return self.frames.pop(0)

    def close_code(self):
        while (message := self.receive())[0] != CLOSE:
            pass
        assert self.is_over()
        return int.from_bytes(message[1][:2], "big")
