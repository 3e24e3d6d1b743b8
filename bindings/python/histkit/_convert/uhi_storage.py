"""The storage of a UHI dictionary: its arrays are checked here, and C takes or makes them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from ctypes import c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np

from .. import _c as c
from .._arguments import Doubles, doubles, sizes
from .._histogram.contents import Contents

_ARRAYS = {
    "int": ("values",),
    "double": ("values",),
    "weighted": ("values", "variances"),
    "mean": ("counts", "values", "variances"),
    "weighted_mean": ("sum_of_weights", "sum_of_weights_squared", "values", "variances"),
}


def field(holder: Any, key: str, what: str) -> Any:
    """A required field of a part of a UHI dictionary."""
    if not isinstance(holder, Mapping):
        raise ValueError(f"{what} must be a dictionary, not {type(holder).__name__}")
    if key not in holder:
        raise ValueError(f"{what} has no {key!r}")
    return holder[key]


def type_of(storage: Any) -> str:
    """Counts that come with variances are "weighted", whatever they are called."""
    kind = field(storage, "type", "the UHI storage")
    if not isinstance(kind, str) or kind not in _ARRAYS:
        raise ValueError(f"histkit cannot represent storage of type {kind!r}")
    return "weighted" if len(_ARRAYS[kind]) == 1 and "variances" in storage else kind


def read_arrays(storage: Mapping[str, Any], shape: tuple[int, ...]) -> list[Doubles]:
    """The storage's arrays, with their shapes checked. A storage of structure alone has none."""
    names = _ARRAYS[type_of(storage)]
    if not any(name in storage for name in (*names, "index")):
        return []
    arrays = [
        doubles(field(storage, name, "the UHI storage"), f"the storage's {name}") for name in names
    ]
    source = "the axes make"
    if "index" in storage:
        if arrays[0].size > math.prod(shape):
            raise ValueError(f"{arrays[0].size} cells are listed, but there are only {shape}")
        source, shape = "sparse storage needs", (arrays[0].size,)
    for name, array in zip(names, arrays, strict=True):
        if array.shape != shape and (array.size or all(shape)):  # JSON loses the shape of no bins
            raise ValueError(f"{source} shape {shape}, but the {name} have {array.shape}")
    return arrays


def _read_index(given: Any, ndim: int, n: int) -> Any:
    index = doubles(given, "the storage's index")
    if index.shape != (ndim, n) and not (index.size == n and (n == 0 or ndim == 1)):
        raise ValueError(f"the index must have shape {(ndim, n)}, not {index.shape}")
    if len(wrong := index[~((index == np.floor(index)) & (abs(index) < 2**63))]):
        raise ValueError(f"the index has {wrong[0]:g}, which is no bin")
    return index.astype(np.int64)


def _addresses(arrays: Sequence[Doubles]) -> Any:
    return (c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))


def set_storage(
    empty: Contents, storage: Mapping[str, Any], shape: tuple[int, ...], arrays: list[Doubles]
) -> None:
    """Puts the result of read_arrays in the bins of an empty histogram."""
    n = arrays[0].size
    index = _read_index(storage["index"], empty.ndim, n) if "index" in storage else None
    address = None if index is None else index.ctypes.data
    kind = type_of(storage).encode()
    c.hist_uhi_set_storage(empty, kind, sizes(shape), _addresses(arrays), address, n)


def get_storage(h: Contents) -> dict[str, Any]:
    """The UHI storage, sparse if it is too large to be dense. No other thread may change `h`."""
    kind = "weighted_mean" if h.kind == "MEAN" else "weighted"
    storage: dict[str, Any] = {"type": kind}
    shape, address = h._shape(flow=True), None
    if math.prod(max(extent, 1) for extent in shape) > c.HIST_MAX_BINS:
        c.hist_uhi_count_filled(h, n := c_size_t())
        storage["index"] = np.empty((h.ndim, n.value), np.int64)
        shape, address = (n.value,), storage["index"].ctypes.data
    arrays = {name: np.empty(shape) for name in _ARRAYS[kind]}
    c.hist_uhi_get_storage(h, _addresses(list(arrays.values())), address, math.prod(shape))
    return storage | arrays


def fingerprint(h: Contents) -> int:
    """A hash of the sums of w and w², which shows whether another program has changed them."""
    c.hist_uhi_fingerprint(h, result := c_uint64())
    return result.value
