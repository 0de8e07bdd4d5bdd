"""A request that the daemon draws again whenever it or its scene changes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from .documents import Document, Outputs, Scene, make_request, start_request
from .frame import Frame
from .problem import Problem
from .rpc import Socket


class Stream:
    """Gives states: lists with a frame for each view, all of one moment. For one thread at a time.

    A reader that falls behind gets the states already on their way, and then the newest.
    """

    def __init__(
        self, socket: Socket, scene: Scene, *, outputs: Outputs | None = None, **fields: Any
    ) -> None:
        request = start_request(scene, outputs, fields)
        self._socket = socket
        self._number: int = socket.call("stream.start", **request)["stream"]
        self._outputs = set(request["outputs"])  # all that have ever been asked for
        self._updates = 0
        self._state: list[Frame] = []
        # How many views there are, from each count of updates on.
        self._view_counts = {0: len(request.get("views") or [{}])}

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[list[Frame]]:
        while True:
            yield self.receive()

    def update(self, **changes: Any) -> None:
        """Merges into the request; None removes. A refused update raises and changes nothing.

        `outputs` as a list of names replaces the earlier outputs.
        """
        update = make_request(changes)
        if not isinstance(changes.get("outputs") or {}, Mapping):
            update["outputs"] = dict.fromkeys(self._outputs) | update["outputs"]
        self._updates = self._socket.call("stream.update", stream=self._number, **update)["update"]
        self._outputs.update(update.get("outputs") or ())
        if "views" in update:
            self._view_counts[self._updates] = len(update["views"] or [{}])

    def receive(self, timeout: float | None = None) -> list[Frame]:
        """The next state. Raises TimeoutError after `timeout` seconds without a frame."""
        while True:
            frame = self._socket.receive(("stream", self._number), timeout)
            assert isinstance(frame, Frame)
            if frame.view == 0:
                self._state = []
            self._state.append(frame)
            failure = frame.header.get("error")
            if failure or len(self._state) == self._count_views(frame.header["update"]):
                self._socket.notify("stream.ack", stream=self._number, seq=frame.header["seq"])
                if failure:
                    raise Problem(failure)
                return self._state

    def step(self, **changes: Any) -> list[Frame]:
        """Updates, and returns the first state that shows it.

        If it passes over earlier states, the one that it returns has key frames.
        """
        self.update(**changes)
        state, skipped = self.receive(), False
        while state[0].header["update"] < self._updates:
            state, skipped = self.receive(), True
        if skipped and any(frame.needs_previous for frame in state):
            self.request_key()
            while any(frame.needs_previous for frame in state):
                state = self.receive()
        return state

    def request_key(self) -> None:
        """Has the newest state drawn again, as an H.264 key frame."""
        self._socket.call("stream.key", stream=self._number)

    def pick(self, x: int, y: int) -> Document | None:
        """What is at a pixel in the state last sent."""
        hit: Document | None = self._socket.call("stream.pick", stream=self._number, x=x, y=y)
        return hit

    def close(self) -> None:
        with contextlib.suppress(ConnectionError, Problem):  # it has ended already
            self._socket.call("stream.stop", stream=self._number)
        self._socket.forget(("stream", self._number))

    def _count_views(self, updates: int) -> int:
        since = max(start for start in self._view_counts if start <= updates)
        self._view_counts = {at: count for at, count in self._view_counts.items() if at >= since}
        return self._view_counts[since]


class SoleStream(Stream):
    """A stream that takes its socket with it."""

    def close(self) -> None:
        self._socket.close()
