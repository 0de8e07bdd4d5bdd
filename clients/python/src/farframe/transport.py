"""The way to one daemon: its address, the token, TLS and retries."""

from __future__ import annotations

import os
import ssl
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import IO, Any, NamedTuple
from urllib.parse import urlsplit

import requests
import requests.adapters
import urllib3
import websocket

from . import unix
from .memory import Lender, Loan
from .problem import Problem

_BUSY = 503
_LARGEST_LOAN = 1 << 38  # of addresses; only what is drawn takes memory
_WRITES = ("PUT", "PATCH", "DELETE")
_LOST = (urllib3.exceptions.ProtocolError, urllib3.exceptions.ReadTimeoutError)
_LOOPBACK = ["localhost", "127.0.0.1", "::1"]  # never reached through a proxy
_FAILURES = (
    requests.RequestException,
    urllib3.exceptions.HTTPError,
    websocket.WebSocketException,
    ConnectionError,
    ssl.SSLError,
)


def _problem(response: requests.Response) -> Problem:
    if response.headers.get("Content-Type") == "application/problem+json":
        return Problem(response.json())
    detail = f"{response.reason}, from something other than farframe, such as a proxy"
    return Problem({"status": response.status_code, "code": "http_error", "detail": detail})


class _Retry(urllib3.Retry):
    """Never repeats a write that got no answer: it could undo what another client did since."""

    def increment(self, method: str | None = None, *places: Any, **outcome: Any) -> Any:
        error = outcome.get("error")
        if method in _WRITES and isinstance(error, _LOST):
            raise ConnectionError(f"{error}; the change may have been made") from error
        return super().increment(method, *places, **outcome)


class _Held(NamedTuple):
    process: int
    session: requests.Session
    lender: Lender


class Transport:
    def __init__(
        self,
        url: str,
        token: str,
        ca_file: str | os.PathLike[str] | None,
        retries: int,
        timeout: float | None,
    ) -> None:
        self.path = url.removeprefix(unix.SCHEME) if url.startswith(unix.SCHEME) else None
        self.url = url if self.path else (url if "://" in url else f"http://{url}").rstrip("/")
        self._base = "http://localhost" if self.path else self.url
        self.token = token
        self._ca_file = None if ca_file is None else os.fspath(ca_file)
        self.timeout = timeout
        self._retries = retries
        self._held = _Held(os.getpid(), self._make_session(), Lender())

    @property
    def _own(self) -> _Held:
        """A forked process that used its parent's connections would read replies meant for that."""
        if self._held.process != os.getpid():
            self._held = _Held(os.getpid(), self._make_session(), Lender())
        return self._held

    def _make_session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = urlsplit(self._base).hostname not in _LOOPBACK
        session.headers["Accept-Encoding"] = "identity"
        session.auth = self._authorize  # as a header, it would lose to a .netrc
        # One more try after a failed read covers a kept connection that was just being closed.
        retry = _Retry(
            total=self._retries,
            connect=0,
            read=1,
            other=0,
            allowed_methods=("GET", "POST", *_WRITES),
            status_forcelist=[_BUSY],
            backoff_factor=0.2,
            raise_on_status=False,
        )
        if self.path:
            session.mount(self._base, unix.Adapter(self.path, self.timeout, retry))
        else:
            session.mount(self._base, requests.adapters.HTTPAdapter(max_retries=retry))
        return session

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.token:
            # Headers are written as Latin-1, and the daemon compares UTF-8.
            request.headers["Authorization"] = f"Bearer {self.token.encode().decode('latin-1')}"
        return request

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns every library's way of losing the daemon into a ConnectionError."""
        try:
            yield
        except _FAILURES as failure:
            raise ConnectionError(f"no answer from farframe at {self.url}: {failure}") from failure

    def lend(self, size: int) -> Loan | None:
        """Memory for a request's planes, if the daemon can draw into ours."""
        is_near = self.path and sys.platform == "linux"
        return self._own.lender.lend(size) if is_near and 0 < size <= _LARGEST_LOAN else None

    def send(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None = None,
        *,
        query: Mapping[str, str | None] | None = None,
        headers: Mapping[str, str] | None = None,
        stream: bool = False,
        loan: Loan | None = None,
    ) -> requests.Response:
        if loan:
            headers = {**(headers or {}), unix.MEMORY_HEADER: f"{loan.offset},{loan.size}"}
        with self.reporting(), unix.sending(loan) if loan else nullcontext():
            response = self._own.session.request(
                method,
                self._base + path,
                params=query,
                data=body,
                headers=headers,
                stream=stream,
                timeout=self.timeout,
                verify=self._ca_file or True,
            )
            if not response.ok:
                raise _problem(response)
        return response

    def open_socket(self) -> Any:
        """A connected WebSocket that has not yet shown the token."""
        with self.reporting():
            connection = websocket.create_connection(
                f"ws{self._base.removeprefix('http')}/v1/stream",
                socket=unix.connect(self.path, self.timeout) if self.path else None,
                timeout=self.timeout,
                sslopt={"ca_certs": self._ca_file} if self._ca_file else {},
                http_no_proxy=_LOOPBACK,
                suppress_origin=True,
                enable_multithread=True,
                skip_utf8_validation=True,
            )
        connection.settimeout(None)
        return connection

    def close(self) -> None:
        self._own.session.close()
        self.drop_spare_memory()

    def drop_spare_memory(self) -> None:
        self._own.lender.clear()
