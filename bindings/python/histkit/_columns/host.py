"""Reads NumPy arrays, and whatever NumPy can make one of."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import addressof, c_double, c_size_t
from typing import TYPE_CHECKING, Any

import numpy as np

from .._structs import COLUMN, HIST_F64, HIST_PER_CALL, HIST_PER_ENTRY, HIST_REPEAT
from .column import NUMPY_TYPES, Array, Column, Read, Unreadable, describe, unpacked
from .jagged import holds_lists, join_lists
from .labels import encode, encode_array, holds_text, read_names

if TYPE_CHECKING:
    from .reader import Reader

# NumPy's ABI has the data pointer right after the object's header. `array.ctypes.data` gives the
# same in the time that 1,000 entries take to fill.
_DATA_POINTER = object.__basicsize__
_word_at, _pack = c_size_t.from_address, COLUMN.pack


def read_numpy(array: Array, reader: Reader) -> Read:
    """In place, if it holds numbers."""
    code = NUMPY_TYPES.get(array.dtype)
    if code is None:
        return _read_converted(array, reader)
    address, strides = _word_at(id(array) + _DATA_POINTER).value, array.strides
    if len(strides) == 1:  # as describe() would, but sooner
        return _pack(address, len(array), strides[0] or HIST_REPEAT, code, HIST_PER_ENTRY)
    return describe(address, array.shape, strides, code)


def read_masked(array: np.ma.MaskedArray[Any, Any], reader: Reader) -> Read:
    """Masked values count nowhere."""
    read = reader.read(array.data)
    if not array.mask.any():
        return read
    column = unpacked(read)
    column.hide(array.mask)
    return column


def read_number(number: Any, reader: Reader) -> Read:
    """One value for the whole call."""
    return reader.read(np.array(number))


def read_float(number: float, reader: Reader) -> bytes:
    """The usual constant weight."""
    held = c_double(number)
    reader.kept.append(held)
    return _pack(addressof(held), 1, 0, HIST_F64, HIST_PER_CALL)


def read_sequence(items: Any, reader: Reader) -> Column:
    """A list, a tuple or a range."""
    if len(items) and type(items[0]) is str and (names := read_names(items, reader)):
        return names
    text = holds_text(items)
    column = unpacked(reader.read(encode(items)) if text else read_array_like(items, reader))
    column.listed = True
    return column


def read_array_like(value: Any, reader: Reader) -> Read:
    """By NumPy's conversion, which copies only where it must."""
    if value is None:
        raise Unreadable(TypeError, "is None")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise Unreadable(ValueError, f"is not a regular array: {error}") from None
    return reader.read(array)


def _read_converted(array: Array, reader: Reader) -> Read:
    read = reader.read(_converted(array))
    if array.dtype != object or not all(item is None or type(item) is bool for item in array.flat):
        return read
    column = unpacked(read)  # Arrow and Polars give their Booleans so, if any is null
    column.undecided = any(item is None for item in array.flat)
    return column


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


def _as_numbers(array: Array) -> Array:
    kinds = set(map(type, array.flat))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        raise Unreadable(TypeError, "must hold real numbers, not text")
    if any(kind.__name__ == "NAType" for kind in kinds):
        raise Unreadable(ValueError, "has missing values: replace them, as with pandas' fillna")
    if any(issubclass(kind, Iterable) for kind in kinds) and not array.ndim:
        raise Unreadable(TypeError, f"must be a list or an array, not a {kinds.pop().__name__}")
    try:
        natural = np.array(array.tolist())  # so that integers and Booleans stay what they are
        return natural if natural.dtype in NUMPY_TYPES else array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise Unreadable(TypeError, f"must hold real numbers: {error}") from None
