"""The daemon's routes as methods."""

from __future__ import annotations

import io
import os
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar, overload
from urllib.parse import quote, urlencode

from numpy.typing import ArrayLike

from .assets import Asset, asset_id
from .batch import Batch, Stack
from .bundle import open_bundle
from .documents import Document, Outputs, Scene, encode, make_request, start_request
from .frame import MEDIA_TYPE, Frame, read_frame
from .memory import most_bytes
from .problem import Problem, warn
from .queries import Hits, ask
from .rpc import Socket
from .signing import sign_url
from .stream import SoleStream, Stream
from .transport import Transport
from .video import turntable, write_video

_DEFAULT_URL = "http://127.0.0.1:7373"
_URL_SECONDS = 3600
_MOST_LENT_BYTES = 256 << 20  # a longer reply is streamed, so that memory stays flat
_JSON = {"Content-Type": "application/json"}
_Self = TypeVar("_Self", bound="Client")


class StoredScene(NamedTuple):
    document: dict[str, Any]
    revision: str


class Client:
    """One daemon, or a proxy in front of several.

    `url` is http, https or unix:PATH. It and `token` default to FARFRAME_SERVER and FARFRAME_TOKEN.
    `ca_file` holds the certificates to trust in place of the usual ones. A busy daemon is asked
    again up to `retries` times. `timeout` is the longest silence to bear, in seconds.

    Methods raise Problem when the daemon refuses, and ConnectionError when it does not answer.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        ca_file: str | os.PathLike[str] | None = None,
        retries: int = 8,
        timeout: float | None = 600,
    ) -> None:
        url = url or os.environ.get("FARFRAME_SERVER") or _DEFAULT_URL
        token = os.environ.get("FARFRAME_TOKEN", "") if token is None else token
        self._transport = Transport(url, token.strip(), ca_file, retries, timeout)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    @property
    def url(self) -> str:
        return self._transport.url

    @property
    def token(self) -> str:
        return self._transport.token

    def info(self) -> dict[str, Any]:
        """The daemon's version, limits and workers."""
        return dict(self._transport.send("GET", "/v1/info").json())

    def render(self, scene: Scene, *, outputs: Outputs | None = None, **fields: Any) -> Frame:
        """One view. `fields` are the request's other fields, such as `camera` and `effects`."""
        if "views" in fields:
            raise TypeError("render() gives one frame: for views, iterate over frames()")
        (frame,) = self.frames(scene, outputs=outputs, **fields)
        return frame

    def frames(
        self,
        scene: Scene,
        *,
        views: Iterable[Document] | None = None,
        outputs: Outputs | None = None,
        **fields: Any,
    ) -> Generator[Frame, None, None]:
        """Yields each view's frame as it arrives. Leaving the loop cancels the rest."""
        request = start_request(scene, outputs, fields)
        if views is not None:
            request |= make_request({"views": views})
        headers = _JSON | {"Accept": MEDIA_TYPE}
        size = most_bytes(request) if self._transport.path else 0
        is_short = size <= _MOST_LENT_BYTES or len(request.get("views", ())) <= 1
        loan = self._transport.lend(size) if is_short else None
        response = self._transport.send(
            "POST", "/v1/render", encode(request), headers=headers, stream=True, loan=loan
        )
        with response, self._transport.reporting():
            while frame := read_frame(response.raw, loan):
                if "error" in frame.header:
                    raise Problem(frame.header["error"])
                warn(*frame.warnings)
                yield frame
        if loan:
            loan.settle()

    def video(
        self,
        scene: Scene,
        path: str | os.PathLike[str],
        *,
        views: Iterable[Document] | int = 120,
        fps: float = 30,
        bitrate: int | None = None,
        **fields: Any,
    ) -> None:
        """Writes the views as an .mp4 or a .webm. A number of views is a turntable."""
        motion = (
            {"views": views}
            if isinstance(views, Iterable)
            else turntable(fields.get("camera") or {}, views)
        )
        options = {"fps": fps, "bitrate": bitrate}
        write_video(self._transport, Path(path), options, {"scene": scene, **fields, **motion})

    @overload
    def batch(self, scene: Scene, *, views: None = None, **fields: Any) -> Batch[Stack]: ...

    @overload
    def batch(
        self, scene: Scene, *, views: Iterable[Document], **fields: Any
    ) -> Batch[list[Stack]]: ...

    def batch(
        self,
        scene: Scene,
        *,
        nodes: Iterable[str] = (),
        joints: Mapping[str, Iterable[str]] | None = None,
        views: Iterable[Document] | None = None,
        outputs: Outputs | None = None,
        **fields: Any,
    ) -> Batch[Any]:
        """Environments that differ in the poses of `nodes`, and in the `joints` of robots.

        Each is drawn through `camera`, or through all of `views`.
        """
        request = start_request(scene, outputs, {"views": views, **fields})
        return Batch(self._transport, request, nodes, joints or {})

    def cast(
        self,
        scene: Scene,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        near: float = 0,
        far: float | None = None,
        **fields: Any,
    ) -> Hits:
        """The first surface along each ray. Both arrays are (..., 3), and are broadcast.

        `fields` are the request's other fields, such as `patch` and `groups`.
        """
        lists = {"origins": origins, "directions": directions}
        return ask(partial(self.render, scene, **fields), lists, {"near": near, "far": far})

    def nearest(
        self, scene: Scene, points: ArrayLike, *, far: float | None = None, **fields: Any
    ) -> Hits:
        """The surface nearest to each point of a (..., 3) array. A small `far` saves time."""
        return ask(partial(self.render, scene, **fields), {"points": points}, {"far": far})

    def stream(self, scene: Scene, *, outputs: Outputs | None = None, **fields: Any) -> Stream:
        """Starts a live stream on a socket of its own."""
        socket = self.socket()
        try:
            return SoleStream(socket, scene, outputs=outputs, **fields)
        except BaseException:
            socket.close()
            raise

    def socket(self) -> Socket:
        return Socket(self._transport)

    def picture_url(
        self,
        *,
        valid_for: float | None = None,
        expires: float | None = None,
        round_to: int = 1,
        **query: Any,
    ) -> str:
        """The URL of a picture for an `<img>` tag, signed if the client has a token.

        It works for `valid_for` seconds, or until `expires` seconds after 1970, or for an hour.
        That end is rounded up to a multiple of `round_to` seconds, so that browsers can cache it.
        """
        if self._transport.path:
            raise ValueError("a browser cannot reach a Unix socket: use --listen=127.0.0.1:0")
        if valid_for is not None and expires is not None:
            raise TypeError("give either valid_for or expires")
        if "sig" in query:
            raise TypeError("sig cannot be given: it is made from the token")
        if expires is not None and not self.token:
            raise ValueError("only a signed URL expires, and this client has no token to sign with")
        texts = {
            name: encode(value) if isinstance(value, Mapping) else value
            for name, value in query.items()
            if value is not None
        }
        url = f"{self.url}/v1/render?{urlencode(texts, quote_via=quote)}"
        if expires is None:
            expires = time.time() + (_URL_SECONDS if valid_for is None else valid_for)
        return sign_url(url, self.token, expires, round_to=round_to) if self.token else url

    def upload(
        self,
        source: str | os.PathLike[str] | bytes,
        *,
        name: str | None = None,
        entry: str | None = None,
        root: str | os.PathLike[str] | None = None,
    ) -> Asset:
        """Sends a file, a folder or bytes, unless the daemon has them already.

        A model takes along the files that it names under its folder, or under `root`. `entry`
        picks the model in a zip or a folder that holds several.
        """
        if isinstance(source, bytes):
            asset = self._upload(io.BytesIO(source), name, entry)
        else:
            name = name or Path(source).name
            with open_bundle(Path(source), None if root is None else Path(root)) as file:
                asset = self._upload(file, name, entry)
        for warning in asset.warnings:
            warn(f"{name}: {warning}" if name else warning)
        return asset

    def _upload(self, body: IO[bytes], name: str | None, entry: str | None) -> Asset:
        try:
            return self.asset(asset_id(body, entry))
        except Problem as problem:
            if problem.code != "not_found":
                raise
        query = {"name": name, "entry": entry}
        return Asset(self._transport.send("POST", "/v1/assets", body, query=query).json())

    def asset(self, identifier: str) -> Asset:
        return Asset(self._transport.send("GET", _path("assets", identifier)).json())

    def assets(self) -> Iterator[Asset]:
        return map(Asset, self._list("assets"))

    def delete_asset(self, identifier: str) -> None:
        self._transport.send("DELETE", _path("assets", identifier))

    def scene(self, name: str, *, numbered: bool = False) -> StoredScene:
        """With `numbered`, each node has its `automatic_id`, so that a copy keeps the ids."""
        path = _path("scenes", name) + ("/numbered" if numbered else "")
        response = self._transport.send("GET", path)
        return StoredScene(response.json(), response.headers["ETag"].strip('"'))

    def scenes(self) -> Iterator[str]:
        """The names of the stored scenes."""
        return (scene["name"] for scene in self._list("scenes"))

    def put_scene(self, name: str, scene: Document, *, if_revision: str | None = None) -> str:
        """Returns the new revision. With `if_revision`, another's write in between is a Problem."""
        return self._write("PUT", name, encode(scene), if_revision)

    def patch_scene(self, name: str, patch: Document, *, if_revision: str | None = None) -> str:
        """Merges `patch`, in which None removes. Returns the new revision."""
        return self._write("PATCH", name, encode(patch), if_revision)

    def delete_scene(self, name: str, *, if_revision: str | None = None) -> None:
        self._write("DELETE", name, None, if_revision)

    def _write(self, method: str, name: str, body: bytes | None, revision: str | None) -> str:
        headers = _JSON if revision is None else _JSON | {"If-Match": f'"{revision}"'}
        response = self._transport.send(method, _path("scenes", name), body, headers=headers)
        if response.content:
            warn(*response.json().get("warnings", ()))
        return response.headers.get("ETag", "").strip('"')

    def _list(self, collection: str) -> Iterator[Document]:
        after = None
        while True:
            page = self._transport.send("GET", f"/v1/{collection}", query={"after": after}).json()
            yield from page[collection]
            if (after := page["next"]) is None:
                return


def _path(collection: str, name: str) -> str:
    return f"/v1/{collection}/{quote(name, safe='')}"
