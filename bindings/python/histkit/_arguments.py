"""Checks on numbers that are about to go to C, where ctypes would wrap or cut them silently."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from ctypes import Array, c_size_t
from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


def whole(value: Any, what: str, lowest: int = 0, bits: int = 64) -> int:
    """An integer from `lowest` up to 2**bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {value!r}") from None
    if not lowest <= number < 2**bits:
        bound = f"at least {lowest}" if number < lowest else f"below 2**{bits}"
        raise ValueError(f"{what} must be {bound}, not {number}")
    return number


def type_name(value: object) -> str:
    """With its package, since other libraries have a Hist too."""
    package = type(value).__module__.partition(".")[0]
    return f"{package}.{type(value).__name__}".removeprefix("builtins.")


def sizes(numbers: Sequence[int]) -> Array[c_size_t]:
    """A C array of numbers that are known to fit."""
    return (c_size_t * len(numbers))(*numbers)


def real(value: Any, what: str) -> float:
    """One number as a double."""
    array = doubles(value, what)
    if array.ndim:
        raise TypeError(f"{what} must be one number, not an array of shape {array.shape}")
    return float(array)


def doubles(values: Any, what: str) -> Doubles:
    """Real numbers as a C-ordered array of the same shape."""
    if np.ma.is_masked(values):
        raise ValueError(f"{what} cannot hold masked values")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{what} must be a regular array, not {values!r:.60}") from None
    # NumPy itself would parse text, and turn None into NaN.
    if array.dtype.kind not in "fiub" and not (
        array.dtype.kind == "O" and all(hasattr(item, "__float__") for item in array.flat)
    ):
        raise TypeError(f"{what} must be numeric, not {values!r:.60}")
    return np.asarray(array, dtype=np.float64, order="C")
