"""The daemon's refusals and warnings."""

from __future__ import annotations

import inspect
import warnings

from .documents import Document


class Problem(Exception):
    """A refusal: `status` is HTTP's, `code` names its kind, and `pointer` the value at fault."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.status: int = document["status"]
        self.code: str = document["code"]
        self.detail: str = document["detail"]
        self.pointer: str = document.get("pointer", "")

    def __str__(self) -> str:
        place = f" at {self.pointer}" if self.pointer else ""
        return f"{self.detail} ({self.status} {self.code}{place})"


class FarframeWarning(UserWarning):
    """An upload or a picture lacks something, such as a texture, or a patch looks mistyped."""


def warn(*texts: str) -> None:
    """Names the line that called into this package, so Python shows each text once for it."""
    if not texts:
        return  # `frame` would refer to itself, and keep the caller's arrays until a collection
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for text in texts:
        warnings.warn(text, FarframeWarning, stacklevel=level)
