"""The daemon's refusals."""

from __future__ import annotations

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
