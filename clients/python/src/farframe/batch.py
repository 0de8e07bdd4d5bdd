"""Many environments in one call: a table of poses goes in, and stacked planes come out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .documents import Document, encode
from .frame import MEDIA_TYPE, Source, make_frame, read_bytes, read_header, read_into
from .memory import Loan, most_bytes
from .problem import Problem, warn
from .transport import Transport

_POSE = 7  # x, y, z, qx, qy, qz, qw
_Result = TypeVar("_Result")


class Stack(dict[str, NDArray[Any]]):
    """One view of every row: `stack["depth"]` is N×H×W.

    The arrays are contiguous and writable, and stay valid for as long as they live.
    """

    camera_to_world: NDArray[np.float64]  # N×4×4, in OpenCV's axes
    intrinsics: NDArray[np.float64]  # N×3×3


def _emptied(stack: Stack) -> Stack:
    for arrays in stack, vars(stack):
        arrays.update({name: array[:0].copy() for name, array in arrays.items()})
    return stack


def _read_part(
    source: Source, header: Document, size: int, stack: Stack, rows: int, loan: Loan | None
) -> None:
    """Reads a frame's payload straight into its rows of the stack."""
    position = 0
    for plane in header["planes"]:
        name, shape, dtype = plane["name"], (rows, *plane["shape"][1:]), plane["dtype"]
        arrays = vars(stack) if name in Stack.__annotations__ else stack
        if "offset" in plane:
            if name not in arrays:
                arrays[name] = np.empty(shape, dtype)
            read_bytes(source, plane["offset"] - position)
            read_into(source, arrays[name][header["row"] :][: header["rows"]].data.cast("B"))
            position = plane["offset"] + plane["length"]
        elif loan and name not in arrays:
            whole = loan.part(plane["memory_offset"], plane["length"] // header["rows"] * rows)
            arrays[name] = whole.view(dtype).reshape(shape)
    read_bytes(source, size - position)


def _columns(what: str, values: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(() if values is None else values)
    if array.shape[1:] != shape or array.dtype.kind not in "fiu":
        wanted, given = ("×".join(map(str, sides)) for sides in (("N", *shape), array.shape))
        found = "none were given" if values is None else f"these are {given} {array.dtype}"
        raise ValueError(f"{what} must be {wanted} numbers, but {found}")
    return array.reshape(len(array), int(np.prod(shape)))


class Batch(Generic[_Result]):
    """A scene, the nodes and joints that differ between environments, and the views of each."""

    def __init__(
        self,
        transport: Transport,
        request: Document,
        nodes: Iterable[str],
        joints: Mapping[str, Iterable[str]],
    ) -> None:
        if any(isinstance(names, (str, set, frozenset)) for names in (nodes, *joints.values())):
            raise TypeError("nodes, and each robot's joints, are lists of names in column order")
        self.nodes = list(nodes)
        self.joints = {node: list(names) for node, names in joints.items()}
        if not self.nodes and not self.joints:
            raise ValueError("a batch needs nodes or joints to move")
        self._transport = transport
        self._view_count = None if request.get("views") is None else len(request["views"])
        self._row_bytes = most_bytes(request)
        columns = [{"node": node, "names": names} for node, names in self.joints.items()]
        self._members = encode({**request, "nodes": self.nodes, "joints": columns})[1:]

    def __enter__(self) -> Batch[_Result]:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.drop_spare_memory()

    def render(
        self,
        poses: ArrayLike | None = None,
        *,
        joints: ArrayLike | Mapping[str, ArrayLike] | None = None,
    ) -> _Result:
        """Draws N environments: a Stack, or a list of one for each of the batch's `views`.

        `poses` is N×nodes×7: x, y, z, qx, qy, qz, qw. `joints` has N×names values for each robot,
        by its node, or is all of those side by side.
        """
        table = self._make_table(poses, joints)
        if len(table):
            stacks, warnings = self._draw(table)
            warn(*warnings)
        else:  # the shapes come from a row that any batch takes
            stacks = [_emptied(each) for each in self._draw(np.ones((1, table.shape[1]), "<f4"))[0]]
        return cast(_Result, stacks[0] if self._view_count is None else stacks)

    def _draw(self, table: NDArray[Any]) -> tuple[list[Stack], list[str]]:
        rows = len(table)
        header = b'{"rows":%d,"dtype":"%b",%b' % (rows, table.dtype.str.encode(), self._members)
        loan = self._transport.lend(rows * self._row_bytes)
        body, headers = make_frame(header, table.data), {"Content-Type": MEDIA_TYPE}
        response = self._transport.send(
            "POST", "/v1/batch", body, headers=headers, stream=True, loan=loan
        )
        with response, self._transport.reporting():
            received = self._receive(response.raw, rows, loan)
        if loan:
            loan.settle()
        return received

    def _make_table(
        self, poses: ArrayLike | None, joints: ArrayLike | Mapping[str, ArrayLike] | None
    ) -> NDArray[Any]:
        parts = []
        if self.nodes or poses is not None:
            parts.append(_columns("poses", poses, (len(self.nodes), _POSE)))
        if isinstance(joints, Mapping):
            if set(joints) != set(self.joints):
                raise ValueError(f"the batch has joints of {list(self.joints)}, not {list(joints)}")
            for node, names in self.joints.items():
                parts.append(_columns(f'the joints of "{node}"', joints[node], (len(names),)))
        elif self.joints or joints is not None:
            parts.append(_columns("joints", joints, (sum(map(len, self.joints.values())),)))
        if len({len(part) for part in parts}) > 1:
            raise ValueError(f"poses and joints differ in their rows: {list(map(len, parts))}")
        single = all(part.dtype == np.float32 for part in parts)
        return np.ascontiguousarray(np.hstack(parts), "<f4" if single else "<f8")

    def _receive(
        self, source: Source, rows: int, loan: Loan | None
    ) -> tuple[list[Stack], list[str]]:
        stacks = [Stack() for _ in range(self._view_count or 1)]
        missing = rows * len(stacks)
        warnings: dict[str, None] = {}
        while head := read_header(source):
            header, size = head
            if "error" in header:
                raise Problem(header["error"])
            _read_part(source, header, size, stacks[header["view"]], rows, loan)
            missing -= header["rows"]
            warnings |= dict.fromkeys(header["warnings"])
        if missing:
            raise ConnectionError(f"the reply ended with {missing} views missing")
        return stacks, list(warnings)
