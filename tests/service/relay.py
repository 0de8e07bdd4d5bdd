"""A loopback proxy for clients' tests: it speaks TLS, plays a busy daemon or a bad network."""

import asyncio
import contextlib
import json
import ssl
import subprocess
import threading

WRITES = (b"PUT ", b"PATCH ", b"DELETE ")
BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n"


def make_certificate(folder):
    """A file with a key and a self-signed certificate for 127.0.0.1."""
    path = folder / "loopback.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2"
    names = "-subj /CN=loopback -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", path, "-out", path]
    subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
    return path


def busy_reply():
    body = json.dumps({"status": 503, "code": "busy", "detail": "the queue is full"})
    return (
        "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 0\r\nConnection: close\r\n"
        f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()


class Relay:
    """Use in a `with` block. `sent` holds all that clients have sent."""

    def __init__(self, daemon, certificate=None):
        self.sent = bytearray()
        self.refusals = 0  # how many more requests other than GETs get a 503
        self.in_place_of_receipts = None  # sent in place of a write's reply, before a hang-up
        self.allowance = float("inf")  # how many more bytes of replies pass
        self.bits_a_second = float("inf")  # of replies
        self.connections = 0
        self.lost = 0  # this many of the first connections carry nothing more, and stay open
        self._port, self._tls, self._has_write = daemon.port, None, False
        if certificate:
            self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            self._tls.load_cert_chain(certificate)

    def __enter__(self):
        self._ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()])
        self._thread.start()
        self._ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    async def _serve(self):
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        async with await asyncio.start_server(self._join, "127.0.0.1", 0, ssl=self._tls) as server:
            scheme = "https" if self._tls else "http"
            self.url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            self._ready.set()
            await self._done.wait()

    async def _join(self, from_client, to_client):
        self.connections = number = self.connections + 1
        from_daemon, to_daemon = await asyncio.open_connection("127.0.0.1", self._port)
        with contextlib.suppress(OSError, asyncio.CancelledError):
            await asyncio.gather(
                self._pass_up(from_client, to_daemon, to_client),
                self._pass_down(from_daemon, to_client, number),
            )
        to_client.close()
        to_daemon.close()

    async def _pass_up(self, from_client, to_daemon, to_client):
        refused = False
        while data := await from_client.read(1 << 16):
            self.sent += data
            self._has_write |= data.startswith(WRITES)
            if self.refusals and data.startswith((b"POST ", *WRITES)):
                self.refusals, refused = self.refusals - 1, True
                to_client.write(busy_reply())
            if not refused:
                to_daemon.write(data)
        to_daemon.close()

    async def _pass_down(self, from_daemon, to_client, number):
        while self.allowance and (data := await from_daemon.read(min(1 << 16, self.allowance))):
            if number <= self.lost:
                await self._done.wait()
            if self._has_write and self.in_place_of_receipts is not None:
                self._has_write = False
                to_client.write(self.in_place_of_receipts)
                break
            self.allowance -= len(data)
            await asyncio.sleep(8 * len(data) / self.bits_a_second)
            to_client.write(data)
            await to_client.drain()
        to_client.close()
