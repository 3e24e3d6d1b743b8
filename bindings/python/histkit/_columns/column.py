"""The result of reading an argument of a fill: its memory, and what else the fill must know."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _c as c

Array = np.ndarray[Any, Any]

TYPES = {
    ("f", 8): c.HIST_F64,
    ("f", 4): c.HIST_F32,
    ("f", 2): c.HIST_F16,
    ("bfloat", 2): c.HIST_BF16,
    ("b", 1): c.HIST_BOOL,
    **{("i", 1 << power): c.HIST_I8 + power for power in range(4)},
    **{("u", 1 << power): c.HIST_U8 + power for power in range(4)},
}
NUMPY_TYPES: dict[Any, int] = {
    dtype.newbyteorder(order): TYPES.get((dtype.kind, dtype.itemsize), c.HIST_LONG_DOUBLE)
    + (c.HIST_BYTE_SWAPPED if order == "S" and dtype.itemsize > 1 else 0)
    for dtype in map(np.dtype, "?" + np.typecodes["AllInteger"] + np.typecodes["Float"])
    for order in ("=", "S")
}

_pack = c.COLUMN.pack
_PER_ENTRY, _PER_EVENT = (struct.pack("I", per) for per in (c.HIST_PER_ENTRY, c.HIST_PER_EVENT))
_WORDS = c.COLUMN.size // array("L").itemsize  # in a hist_column; the first is its address


class Unreadable(Exception):
    """What is wrong with an argument, as a sentence that lacks its subject."""

    def __init__(self, kind: type[Exception], predicate: str):
        self.kind, self.predicate = kind, predicate

    def about(self, what: str) -> Exception:
        """The error for the user."""
        return self.kind(f"{what} {self.predicate}")


class Column:
    """A scalar, vector or matrix in memory, with what one hist_column cannot express."""

    hidden: Any = None  # true where a value is missing
    values: Any = None  # the array itself, kept only if values are missing
    dictionary: bytes | None = None  # the hist_column of the labels, if the values are codes
    of_bytes = False  # whether the labels were given as bytes
    jagged: Any = None  # the Jagged whose contents these are

    def __init__(self, address: int, shape: Sequence[int], strides: Sequence[int], type: int):
        self.address, self.shape, self.strides, self.type = address, tuple(shape), strides, type

    @property
    def width(self) -> int:
        """The number of columns of a matrix, and else 1."""
        return self.shape[1] if len(self.shape) == 2 else 1

    def hide(self, missing: Any) -> None:
        """Marks more values as missing. For a matrix, `missing` may mark whole rows."""
        if missing.ndim < len(self.shape):
            missing = np.broadcast_to(missing[:, None], self.shape)
        self.hidden = missing if self.hidden is None else missing | self.hidden

    def as_rows(self, k: int) -> Column:
        """A vector's values as a matrix, k at a time."""
        matrix, step = unpacked(self), self.strides[0]
        matrix.shape, matrix.strides = (self.shape[0] // k, k), (k * step, step)
        matrix.jagged = None
        matrix.hidden = None if self.hidden is None else self.hidden.reshape(-1, k)
        return matrix

    def packed(self, per: int) -> bytes:
        """The hist_column of a scalar or a vector, or one for each column of a matrix."""
        if not self.shape:
            return _pack(self.address, 1, 0, self.type, c.HIST_PER_CALL)
        first = _pack(self.address, self.shape[0], self.strides[0] or c.HIST_REPEAT, self.type, per)
        if len(self.shape) == 1:
            return first
        n, step = self.shape[1], self.strides[1]
        columns = array("L", first) * n
        if step:
            columns[::_WORDS] = array("L", range(self.address, self.address + n * step, step))
        return columns.tobytes()


class Nullable:
    """An array of any library, with a Boolean array of its own that marks the missing values."""

    def __init__(self, values: Any, missing: Any):
        self.values, self.missing = values, missing

    def __len__(self) -> int:
        return len(self.missing)

    def __getitem__(self, rows: Any) -> Nullable:
        return Nullable(self.values[rows], self.missing[rows])

    def reshape(self, *shape: int) -> Nullable:
        return Nullable(self.values.reshape(*shape), self.missing.reshape(*shape))


# A plain scalar or vector is read straight into a packed hist_column. A fill that has only those
# skips `arrange`, without which a fill of 1,000 entries would take 40% longer.
Read = bytes | Column
Span = tuple[int, int]  # the address and the number of some hist_columns


def describe(address: int, shape: Sequence[int], strides: Sequence[int], type: int) -> Read:
    """The Read for an array of any library, with strides in bytes."""
    if len(shape) == 1:
        return _pack(address, shape[0], strides[0] or c.HIST_REPEAT, type, c.HIST_PER_ENTRY)
    if not shape:
        return _pack(address, 1, 0, type, c.HIST_PER_CALL)
    return Column(address, shape, strides, type)


def check_vector(column: Column, given: Any, what: str) -> None:
    """Refuses a matrix, unless it has one column."""
    if column.shape[1:] not in ((), (1,)):
        hint = ": for lists, use ak.from_regular(array)" if hasattr(given, "layout") else ""
        raise ValueError(f"{what} must have one dimension, not the shape {column.shape}{hint}")


def packed_as(read: Read, flat: int) -> bytes:
    """The packed hist_column. `flat` is its `per`, unless it is a scalar or jagged."""
    if not isinstance(read, bytes):
        return read.packed(flat if read.jagged is None else c.HIST_PER_ENTRY)
    if flat == c.HIST_PER_EVENT and read.endswith(_PER_ENTRY):
        return read[: -len(_PER_ENTRY)] + _PER_EVENT
    return read


def unpacked(read: Read) -> Column:
    """As a new Column, which the caller may amend."""
    if isinstance(read, Column):
        column = Column.__new__(read.__class__)
        column.__dict__ = read.__dict__.copy()
        return column
    address, length, stride, type, per = c.COLUMN.unpack(read)
    if per == c.HIST_PER_CALL:
        return Column(address, (), (), type)
    return Column(address, (length,), (0 if stride == c.HIST_REPEAT else stride,), type)
