"""HTTP over a Unix socket, along which a request may send a descriptor."""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import requests.adapters
import urllib3

from .memory import Loan

SCHEME = "unix:"
MEMORY_HEADER = "Farframe-Memory"
_LONGEST_ADDRESS = 107

_loan: ContextVar[Loan] = ContextVar("loan")


@contextlib.contextmanager
def sending(loan: Loan) -> Iterator[None]:
    """Within it, a request with MEMORY_HEADER takes this loan's descriptor along."""
    token = _loan.set(loan)
    try:
        yield
    finally:
        _loan.reset(token)


def _reach(connection: socket.socket, path: str) -> None:
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        connection.connect(path)
        return
    folder = os.open(os.path.dirname(path) or ".", os.O_DIRECTORY)
    try:
        connection.connect(f"/proc/self/fd/{folder}/{os.path.basename(path)}")
    finally:
        os.close(folder)


def connect(path: str, timeout: float | None) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        _reach(connection, path)
    except OSError as failure:
        connection.close()
        raise ConnectionError(str(failure)) from failure
    return connection


class _Connection(urllib3.connection.HTTPConnection):
    path: str
    patience: float | None
    _to_send: int | None = None

    def _new_conn(self) -> socket.socket:
        try:
            return connect(self.path, self.patience)
        except OSError as failure:
            raise urllib3.exceptions.NewConnectionError(self, str(failure)) from failure

    def putheader(self, header: Any, *values: Any) -> None:
        if header == MEMORY_HEADER:
            self._to_send = _loan.get().take_descriptor()
        super().putheader(header, *values)

    def send(self, data: Any) -> None:
        descriptor, self._to_send = self._to_send, None
        if descriptor is not None:
            if self.sock is None:
                self.sock = self._new_conn()
            data = data[socket.send_fds(self.sock, [data], [descriptor]) :]
        super().send(data)


class Adapter(requests.adapters.HTTPAdapter):
    def __init__(self, path: str, timeout: float | None, retry: urllib3.Retry) -> None:
        super().__init__(max_retries=retry)
        connection = type("Connection", (_Connection,), {"path": path, "patience": timeout})
        pool = type("Pool", (urllib3.HTTPConnectionPool,), {"ConnectionCls": connection})
        self.poolmanager.pool_classes_by_scheme = {"http": pool}
