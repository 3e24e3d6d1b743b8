"""What reading an argument gives."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _structs as c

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
_ADDRESS = np.dtype(np.uintp)


class Unreadable(Exception):
    """What is wrong with an argument, as a sentence that lacks its subject."""

    def __init__(self, kind: type[Exception], predicate: str):
        self.kind, self.predicate = kind, predicate

    def about(self, what: str) -> Exception:
        """The error for the user."""
        return self.kind(f"{what} {self.predicate}")


class Column:
    """Typed, strided memory, with all that one hist_column cannot say of it."""

    hidden: Any = None  # true where a value is missing
    dictionary: bytes | None = None  # the hist_column of the labels, if the values are codes
    of_bytes = False  # those labels were not text
    undecided = False  # it held Booleans, and the missing ones have become NaN
    listed = False  # it came as a list, a tuple or a range
    fixed_size = False  # its lists have one length by their type
    of_chunk = False  # it came as a Chunk
    jagged: Any = None  # the Jagged whose contents these are

    def __init__(self, address: int, shape: Sequence[int], strides: Sequence[int], type: int):
        self.address, self.shape, self.strides, self.type = address, tuple(shape), strides, type

    @property
    def width(self) -> int:
        """The number of its hist_columns."""
        return self.shape[1] if len(self.shape) == 2 else 1

    def hide(self, missing: Any) -> None:
        """Adds to the values that count nowhere."""
        if missing.any():
            self.hidden = missing if self.hidden is None else missing | self.hidden

    def packed(self, per: int) -> bytes:
        """The hist_column of a scalar or a vector, or one for each column of a matrix."""
        if not self.shape:
            return _pack(self.address, 1, 0, self.type, c.HIST_PER_CALL)
        first = _pack(self.address, self.shape[0], self.strides[0] or c.HIST_REPEAT, self.type, per)
        if len(self.shape) == 1:
            return first
        n, step = self.width, self.strides[-1]
        columns = bytearray(first) * n
        if step:  # they differ only in their first member
            addresses = np.ndarray(n, _ADDRESS, columns, 0, c.COLUMN.size)
            addresses[...] = np.arange(self.address, self.address + n * step, step)
        return bytes(columns)


# A packed hist_column where that says it all, which spares most fills every further step.
Read = bytes | Column


def describe(address: int, shape: Sequence[int], strides: Sequence[int], type: int) -> Read:
    """The memory of an array of any library."""
    if len(shape) == 1:
        return _pack(address, shape[0], strides[0] or c.HIST_REPEAT, type, c.HIST_PER_ENTRY)
    if not shape:
        return _pack(address, 1, 0, type, c.HIST_PER_CALL)
    return Column(address, shape, strides, type)


def per_event(packed: bytes) -> bytes:
    """The same hist_column, with a value for each event unless it is a scalar."""
    return packed.removesuffix(_PER_ENTRY) + _PER_EVENT if packed.endswith(_PER_ENTRY) else packed


def unpacked(read: Read) -> Column:
    """As a new Column, which the caller may amend."""
    if isinstance(read, Column):
        column = Column.__new__(Column)
        column.__dict__ = read.__dict__.copy()
        return column
    address, length, stride, type, per = c.COLUMN.unpack(read)
    if per == c.HIST_PER_CALL:
        return Column(address, (), (), type)
    return Column(address, (length,), (0 if stride == c.HIST_REPEAT else stride,), type)
