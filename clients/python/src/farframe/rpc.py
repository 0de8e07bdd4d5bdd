"""JSON-RPC over the WebSocket."""

from __future__ import annotations

import contextlib
import io
import itertools
import json
import queue
import threading
from collections import defaultdict
from typing import Any, Union

import websocket

from .documents import Document, Outputs, Scene, encode, make_request
from .frame import Frame, read_frame
from .problem import Problem, warn
from .transport import Transport

Address = tuple[str, int]  # ("request", a call's id) or ("stream", a stream's number)
Letter = Union[Frame, Document, None]  # None once the socket has closed


class Socket:
    """A WebSocket, for several streams at once or for ephemeral scenes. Threads may share it.

    A thread of its own reads it, so that the daemon's pings are answered while the caller is busy.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._connection = transport.open_socket()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._mail: dict[Address, queue.SimpleQueue[Letter]] = defaultdict(queue.SimpleQueue)
        self._ending: str | None = None
        self._reader = threading.Thread(target=self._read, name="farframe socket", daemon=True)
        self._reader.start()
        try:
            self.call("auth", token=transport.token)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Socket:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError, websocket.WebSocketException):
            self._connection.send_close()
        with contextlib.suppress(OSError):
            self._connection.abort()
        self._reader.join()
        self._connection.shutdown()

    def call(self, method: str, **params: Any) -> Any:
        """Returns the method's result, or raises its Problem."""
        return self._exchange(method, params)[1]

    def notify(self, method: str, **params: Any) -> None:
        """Sends a call that gets no answer, even if it fails."""
        self._send({"method": method, "params": params})

    def render(self, scene: Scene, *, outputs: Outputs = "color", **fields: Any) -> list[Frame]:
        """A frame for each view. Unlike `Client.frames`, it sees this socket's ephemeral scenes."""
        request = make_request({"scene": scene, "outputs": outputs, **fields})
        return self._exchange("render", request)[0]

    def receive(self, address: Address, timeout: float | None = None) -> Frame | Document:
        """The next message for a call or a stream."""
        with self._lock:
            box = self._mail[address]
            if self._ending is not None:
                box.put(None)
        try:
            letter = box.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"nothing came from the daemon in {timeout} seconds") from None
        if letter is None:
            raise ConnectionError(f"the socket to {self._transport.url} closed: {self._ending}")
        if isinstance(letter, Frame):
            warn(*letter.warnings)
        return letter

    def forget(self, address: Address) -> None:
        with self._lock:
            self._mail.pop(address, None)

    def _send(self, message: Document) -> None:
        text = encode({"jsonrpc": "2.0", **message})
        with self._transport.reporting():
            self._connection.send(text)

    def _exchange(self, method: str, params: Document) -> tuple[list[Frame], Any]:
        address = ("request", next(self._ids))
        self._send({"id": address[1], "method": method, "params": params})
        frames = []
        while isinstance(letter := self.receive(address, self._transport.timeout), Frame):
            frames.append(letter)
        self.forget(address)
        if "error" in letter:
            raise Problem(letter["error"]["data"])
        warn(*(letter["result"] or {}).get("warnings", ()))
        return frames, letter["result"]

    def _deliver(self, address: Address, letter: Letter) -> None:
        with self._lock:
            self._mail[address].put(letter)

    def _sort(self, opcode: int, data: bytes) -> None:
        if opcode == websocket.ABNF.OPCODE_TEXT:
            message = json.loads(data)
            if message.get("id") is not None:
                self._deliver(("request", message["id"]), message)
            elif "error" in message:  # about a call whose id could not be read
                raise ConnectionError(message["error"]["message"])
        elif opcode == websocket.ABNF.OPCODE_CLOSE:
            raise ConnectionError(data[2:].decode(errors="replace") or "no reason was given")
        elif frame := read_frame(io.BytesIO(data)):
            kind = "stream" if "stream" in frame.header else "request"
            self._deliver((kind, frame.header[kind]), frame)

    def _read(self) -> None:
        try:
            while True:
                self._sort(*self._connection.recv_data())
        except Exception as failure:  # whatever it was, those who wait must hear of it
            with self._lock:
                self._ending = str(failure)
                for box in self._mail.values():
                    box.put(None)
