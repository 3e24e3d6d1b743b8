"""Reads NumPy arrays, and whatever NumPy can make one of."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import addressof, c_char, c_double
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .._arguments import masked_as_none
from .column import NUMPY_TYPES, Array, Nullable, Read, Unreadable, describe, unpacked
from .jagged import holds_lists, join_lists
from .labels import NULL_TYPES, encode, encode_array, holds_text

if TYPE_CHECKING:
    from .reader import Reader

_view_of: Any = (c_char * 0).from_buffer
_pack = c.COLUMN.pack


def read_numpy(array: Array, reader: Reader) -> Read:
    """Reads an array in place if it holds numbers, and else converts it first."""
    code = NUMPY_TYPES.get(array.dtype)
    if code is None:
        return reader.read(_converted(array))
    try:  # `ctypes.data` takes 1 microsecond, as long as filling 1,000 entries; this takes 0.2
        address = addressof(_view_of(array))
    except (TypeError, ValueError):  # it is strided or read-only
        address = array.ctypes.data
    if len(strides := array.strides) == 1:  # `describe`, without the call
        return _pack(address, len(array), strides[0] or c.HIST_REPEAT, code, c.HIST_PER_ENTRY)
    return describe(address, array.shape, strides, code)


def read_nullable(given: Nullable, reader: Reader) -> Read:
    """Missing values count nowhere."""
    read = reader.read(given.values)
    if not given.missing.any():
        return read
    column = unpacked(read)
    if column.values is None:
        column.values = given.values
        while isinstance(column.values, Nullable):
            column.values = column.values.values
    column.hide(given.missing)
    return column


def read_masked(array: np.ma.MaskedArray[Any, Any], reader: Reader) -> Read:
    """Its masked values are missing."""
    return reader.read(Nullable(array.data, array.mask))


def read_number(number: Any, reader: Reader) -> Read:
    """One value for the whole call."""
    return reader.read(np.array(number))


def read_float(number: float, reader: Reader) -> bytes:
    """The usual constant weight. By way of NumPy, a fill of 1,000 entries takes 13% longer."""
    held = c_double(number)
    reader.kept.append(held)
    return _pack(addressof(held), 1, 0, c.HIST_F64, c.HIST_PER_CALL)


def read_sequence(items: Any, reader: Reader) -> Read:
    """A list, a tuple or a range."""
    items = masked_as_none(items)
    return reader.read(encode(items)) if holds_text(items) else read_array_like(items, reader)


def read_array_like(value: Any, reader: Reader) -> Read:
    """Reads what np.asarray makes of the value."""
    if value is None:
        raise Unreadable(TypeError, "is None")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise Unreadable(ValueError, f"is not a regular array: {error}") from None
    return reader.read(array)


def _converted(array: Array) -> Any:
    """What an array that does not hold plain numbers stands for."""
    if array.dtype.name == "bfloat16":
        return array.astype(np.float32)
    if array.dtype.kind in "UST" or (array.dtype == object and holds_text(array.flat)):
        if array.shape[1:] not in ((), (1,)):
            raise Unreadable(TypeError, f"is a matrix of text, with the shape {array.shape}")
        return encode_array(array.ravel()) if array.ndim else array.item()
    if array.dtype != object:
        raise Unreadable(TypeError, f"must hold real numbers, not {array.dtype}")
    return join_lists(array) if holds_lists(array) else _as_numbers(array)


def _as_numbers(array: Array) -> Array | Nullable:
    kinds = set(map(type, array.flat))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        raise Unreadable(TypeError, "must hold real numbers, not text")
    if any(issubclass(kind, Iterable) for kind in kinds) and not array.ndim:
        raise Unreadable(TypeError, f"must be a list or an array, not a {kinds.pop().__name__}")
    if nulls := {kind for kind in kinds if kind.__name__ in NULL_TYPES}:
        missing = np.array([type(item) in nulls for item in array.flat]).reshape(array.shape)
        # False takes the type of the other values.
        return Nullable(_as_numbers(np.where(missing, False, array)), missing)
    try:
        natural = np.array(array.tolist())  # so that integers and Booleans stay what they are
        return natural if natural.dtype in NUMPY_TYPES else array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise Unreadable(TypeError, f"must hold real numbers: {error}") from None
