"""Strings: one for the call, or a column of them."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from ctypes import addressof, c_char_p, c_int64
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .column import Array, Column, Unreadable, unpacked

if TYPE_CHECKING:
    from .reader import Reader

NULL_TYPES = ("NoneType", "NAType", "MaskedConstant")
_FEW = 2000  # below so many entries, a dict is quicker than clearing the hash table
_HASH_BITS, _HASH_FACTOR = 16, 0x9E3779B1


class Coded:
    """A column of labels, as positions in a list of them. Masked codes are missing labels."""

    def __init__(self, codes: Any, labels: Sequence[Any]):
        self.codes = codes
        self.labels = labels

    def __getitem__(self, rows: Any) -> Coded:
        return Coded(self.codes[rows], self.labels)


def is_null(item: Any) -> bool:
    """Whether it is None, pandas' NA or np.ma.masked."""
    return type(item).__name__ in NULL_TYPES


def is_missing(item: Any) -> bool:
    """Whether it is a null or NaN, which pandas puts in place of a missing string or list."""
    return math.isnan(item) if isinstance(item, float) else is_null(item)


def holds_text(items: Iterable[Any]) -> bool:
    """Whether the first item that is not missing is a string."""
    for item in items:
        if not is_missing(item):
            return isinstance(item, str | bytes)
    return False


def encode(items: Sequence[Any]) -> Coded:
    """Numbers the distinct items."""
    try:
        positions = {label: i for i, label in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise Unreadable(TypeError, f"mixes strings with other things: {error}") from None
    codes = np.fromiter(map(positions.__getitem__, items), np.int32, len(items))
    return Coded(codes, list(positions))


def encode_array(array: Array) -> Coded:
    """As `encode`. Strings of a fixed width never become objects, which is six times as fast."""
    if array.dtype.kind not in "US" or len(array) < _FEW or not array.itemsize:
        return encode(array.tolist())
    array = np.ascontiguousarray(array)
    unit = np.uint32 if array.dtype.kind == "U" else np.uint8
    units: Any = array.view(unit).reshape(len(array), -1)
    factors = np.cumprod(np.full(units.shape[1], _HASH_FACTOR, np.uint32), dtype=np.uint32)
    hashes = np.einsum("ij,j->i", units, factors) >> (32 - _HASH_BITS)
    # Take one entry's label for each hash. The few entries that collide with it go through a dict.
    examples = np.full(1 << _HASH_BITS, -1)
    examples[hashes] = np.arange(len(array))
    used = examples >= 0
    labels, codes = array[examples[used]], (np.cumsum(used, dtype=np.int32) - 1).take(hashes)
    collided = np.flatnonzero(labels.take(codes) != array)
    rest = encode(array[collided].tolist())
    codes[collided] = rest.codes + len(labels)
    return Coded(codes, [*labels.tolist(), *rest.labels])


def _utf8(label: Any) -> bytes:
    if not isinstance(label, str | bytes):
        raise Unreadable(TypeError, f"has the category {label!r}, which must be a string")
    try:
        text = label if isinstance(label, str) else label.decode()
        encoded = text.encode()
    except UnicodeError:
        raise Unreadable(ValueError, f"has the category {label!r}, which is not UTF-8") from None
    if "\0" in text:
        raise Unreadable(ValueError, f"has the category {label!r}, which holds a NUL character")
    return encoded


@functools.lru_cache(1024)  # a fill of 1,000 entries takes 11% longer without
def _one_label(label: str | bytes) -> tuple[bytes, object]:
    pointer = c_char_p(_utf8(label))
    return c.COLUMN.pack(addressof(pointer), 1, 0, c.HIST_STRING, c.HIST_PER_CALL), pointer


def read_string(label: str, reader: Reader) -> bytes:
    """One label for the whole call."""
    column, pointer = _one_label(label)
    reader.kept.append(pointer)
    return column


@functools.lru_cache(64)  # a fill of 1,000 entries with 9 weights takes 26% longer without
def label_column(labels: tuple[Any, ...], per: int) -> tuple[bytes, object]:
    """The hist_column of some strings or integers, and what owns their memory."""
    held: Any
    if isinstance(labels[0], str):
        held, kind = (c_char_p * len(labels))(*map(_utf8, labels)), c.HIST_STRING
    elif all(-(2**63) <= label < 2**63 for label in labels):
        held, kind = (c_int64 * len(labels))(*labels), c.HIST_I64
    else:
        raise Unreadable(ValueError, "has a category that does not fit a signed 64-bit integer")
    return c.COLUMN.pack(addressof(held), len(labels), 0, kind, per), held


def read_bytes(label: bytes, reader: Reader) -> Column:
    """One label in bytes, as h5py gives strings."""
    column = unpacked(read_string(label, reader))  # type: ignore[arg-type]
    column.of_bytes = True
    return column


def read_coded(coded: Coded, reader: Reader) -> Column:
    """The codes are read in place."""
    labels = [None if is_missing(label) else _utf8(label) for label in coded.labels]
    pointers = (c_char_p * (len(labels) + 1))(*labels)  # never empty, so it has an address
    reader.kept.append(pointers)
    column = unpacked(reader.read(coded.codes))
    column.dictionary = c.COLUMN.pack(addressof(pointers), len(labels), 0, c.HIST_STRING, 0)
    column.of_bytes = any(isinstance(label, bytes) for label in coded.labels)
    if column.type == c.HIST_I8:  # no code in use is negative, and kernels read these faster
        column.type = c.HIST_U8
    if None in labels:
        missing = np.array([label is None for label in labels])[np.ma.filled(coded.codes, 0)]
        column.hide(missing)
    return column
