"""Shared memory that a daemon on this machine draws into, so that no plane is ever copied.

A few large, sparse files are cut into regions. A region is used again once its arrays are gone.
"""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import os
import threading
import weakref
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .documents import Document

_LEAST_FILE = 1 << 30
_REGIONS_A_FILE = 4  # at least, since a worker maps one file at a time
_MOST_SPARES = 4
_WIDEST_PIXEL = 16  # bytes, in any output
_DEFAULT_SIZE = {"width": 640, "height": 480}
# Linux's numbers. Some builds of Python lack their names, and `os.memfd_create`.
_CLOEXEC_AND_SEALING, _ADD_SEALS, _SEAL_SHRINK_AND_GROW = 3, 1033, 7

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork)


def most_bytes(request: Document) -> int:
    """Room for the planes of a request's views; 0 unless they are all raw."""
    total = 0
    for view in request.get("views") or [{}]:
        try:
            camera = {**(request.get("camera") or {}), **(view.get("camera") or {})}
            width, height = (int(camera.get(side) or own) for side, own in _DEFAULT_SIZE.items())
            outputs = (view.get("outputs") or request["outputs"]).values()
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            return 0  # the daemon will say what is wrong
        formats = [each.get("format") if isinstance(each, Mapping) else each for each in outputs]
        if any(name not in ("raw", None) for name in formats):
            return 0
        total += len(formats) * (max(width * height, 0) * _WIDEST_PIXEL + mmap.PAGESIZE)
    return total


class _File:
    def __init__(self, size: int) -> None:
        libc = ctypes.CDLL(None, use_errno=True)
        self.descriptor: int = libc.memfd_create(b"farframe-planes", _CLOEXEC_AND_SEALING)
        if self.descriptor < 0:
            raise OSError(ctypes.get_errno(), "cannot make shared memory")
        weakref.finalize(self, os.close, self.descriptor)
        os.ftruncate(self.descriptor, size)
        libc.fcntl(self.descriptor, _ADD_SEALS, _SEAL_SHRINK_AND_GROW)
        self.mapping = mmap.mmap(self.descriptor, size)
        self.used = 0


class _Region(NamedTuple):
    file: _File
    offset: int
    size: int

    def give_back_pages(self) -> None:
        self.file.mapping.madvise(mmap.MADV_REMOVE, self.offset, self.size)


class Loan:
    """A region for one request. Call `settle` once the daemon has finished with it."""

    def __init__(self, region: _Region, spares: deque[_Region]) -> None:
        self.offset, self.size = region.offset, region.size
        self._descriptor = region.file.descriptor
        self._tries = 0
        self._bytes = np.frombuffer(region.file.mapping, np.uint8, region.size, region.offset)
        self._settled = threading.Event()
        facts = region, weakref.ref(spares), self._settled, _forks
        weakref.finalize(self._bytes, _end, *facts).atexit = False

    def take_descriptor(self) -> int | None:
        """Only a request's first try gets it: a worker may go on drawing for one that was lost."""
        self._tries += 1
        return self._descriptor if self._tries == 1 else None

    def settle(self) -> None:
        if self._tries == 1:
            self._settled.set()

    def part(self, offset: int, size: int) -> NDArray[np.uint8]:
        """`offset` is in the file, as the daemon counts it."""
        return self._bytes[offset - self.offset :][:size]


def _trim(spares: deque[_Region], most: int) -> None:
    with contextlib.suppress(IndexError):
        while len(spares) > most:
            spares.popleft().give_back_pages()


def _end(
    region: _Region, owner: weakref.ref[deque[_Region]], settled: threading.Event, forks: int
) -> None:
    """The collector may call it in the middle of anything, so it takes no lock."""
    if forks != _forks:
        return  # another process may still have its arrays
    spares = owner()
    if spares is None or not settled.is_set():  # unsettled, a worker may still be drawing there
        region.give_back_pages()
    else:
        spares.append(region)
        _trim(spares, _MOST_SPARES)


class Lender:
    """Threads may share it, but processes may not."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file: _File | None = None
        self._spares: deque[_Region] = deque()

    def clear(self) -> None:
        """Each region's pages now last only as long as its arrays."""
        with self._lock:
            spares, self._spares, self._file = self._spares, deque(), None
        _trim(spares, 0)

    def lend(self, size: int) -> Loan:
        size += -size % mmap.PAGESIZE
        with self._lock:
            return Loan(self._take_spare(size) or self._cut(size), self._spares)

    def _take_spare(self, size: int) -> _Region | None:
        for region in reversed(self._spares.copy()):
            if size <= region.size <= 2 * size:
                with contextlib.suppress(ValueError, IndexError):
                    self._spares.remove(region)
                    return region
        return None

    def _cut(self, size: int) -> _Region:
        if self._file is None or self._file.used + size > len(self._file.mapping):
            self._file = _File(max(_LEAST_FILE, _REGIONS_A_FILE * size))
        self._file.used += size
        return _Region(self._file, self._file.used - size, size)
