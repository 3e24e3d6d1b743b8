"""Checks on arguments for C, where ctypes or NumPy would change a bad one silently."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from ctypes import Array, c_size_t
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
SEQUENCES = (list, tuple)

_DEEPEST = 9  # levels of nested lists: one for each axis, and one for pairs of count and sumw2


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


def int64(value: Any, what: str) -> int:
    """An integer that fits an int64_t."""
    return whole(value, what, -(2**63), 63)


def type_name(value: object) -> str:
    """The name of the value's class, with its package, since other libraries have a Hist too."""
    package = type(value).__module__.partition(".")[0]
    return f"{package}.{type(value).__name__}".removeprefix("builtins.")


@functools.lru_cache(256)
def _packages_of(kind: type) -> frozenset[str]:
    return frozenset(base.__module__.partition(".")[0] for base in kind.__mro__)


def comes_from(value: Any, *packages: str) -> bool:
    """Whether its class, or a base of that, is from one of these packages. None is imported."""
    return not _packages_of(value.__class__).isdisjoint(packages)


def sizes(numbers: Sequence[int]) -> Array[c_size_t]:
    """A C array of numbers that are known to fit."""
    return (c_size_t * len(numbers))(*numbers)


def real(value: Any, what: str) -> float:
    """One number as a double."""
    if type(value) is float:
        return value
    array = doubles(value, what)
    if array.ndim:
        raise TypeError(f"{what} must be one number, not an array of shape {array.shape}")
    return float(array)


def _holds_masked(values: Sequence[Any]) -> bool:
    """Whether a list holds masked values at any depth. NumPy's conversion would lose the masks."""
    level = values
    for _ in range(_DEEPEST):
        kinds = set(map(type, level))
        has_masks = any(issubclass(kind, np.ma.MaskedArray) for kind in kinds)
        if has_masks and any(map(np.ma.is_masked, level)):
            return True
        if kinds.isdisjoint(SEQUENCES):
            break
        level = [*chain.from_iterable(item for item in level if isinstance(item, SEQUENCES))]
    return False


def masked_as_none(values: Any) -> Any:
    """Nested lists with None in place of each masked value. Anything else is returned as it is."""
    if not (isinstance(values, SEQUENCES) and _holds_masked(values)):
        return values
    return [x.tolist() if np.ma.isMaskedArray(x) else masked_as_none(x) for x in values]


def doubles(values: Any, what: str) -> Doubles:
    """Real numbers as a C-ordered array of the same shape."""
    if np.ma.is_masked(values) or (isinstance(values, SEQUENCES) and _holds_masked(values)):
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


def flat_edges(edges: Any) -> Doubles:
    """The edges of one axis."""
    array = doubles(edges, "edges")
    if array.ndim == 0:
        raise TypeError(f"edges must be a sequence, not {edges!r}: see Regular(nbins, lo, hi)")
    if array.ndim > 1:
        raise ValueError(f"the edges of one axis must be flat, not of shape {array.shape}")
    return array
