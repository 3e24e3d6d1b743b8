"""Reads the storage of a UHI dictionary, by the rules of io/layouts/uhi_storage.c."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._arguments import Doubles, doubles
from .._histogram.contents import Contents
from . import blocks
from .uhi_write import ARRAYS, free_weights

_ARRAYS = {
    **ARRAYS,
    "int": ("values",),
    "double": ("values",),
    "mean": ("counts", "counts", "values", "variances"),
}

# Whether the arrays have an underflow and an overflow bin, along each axis.
Flow = Sequence[tuple[int, int]]


def field(holder: Any, key: str, what: str) -> Any:
    """One that a part of a UHI dictionary must have."""
    if not isinstance(holder, Mapping):
        raise ValueError(f"{what} must be a dictionary, not {type(holder).__name__}")
    if key not in holder:
        raise ValueError(f"{what} has no {key!r}")
    return holder[key]


def array_names(storage: Any) -> tuple[str, ...]:
    """Four for a profile. The first two are the sums of w and w², or there is only the first."""
    kind = field(storage, "type", "the UHI storage")
    if not isinstance(kind, str) or kind not in _ARRAYS:
        raise ValueError(f"histkit cannot represent storage of type {kind!r}")
    return (
        ARRAYS["weighted"] if len(_ARRAYS[kind]) == 1 and "variances" in storage else _ARRAYS[kind]
    )


def read_arrays(storage: Mapping[str, Any], shape: tuple[int, ...]) -> list[Doubles]:
    """With their shapes checked. There are none if only the structure was kept."""
    names = array_names(storage)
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
    return [array.reshape(shape) for array in arrays]


def _profile_cells(sumw: Doubles, sumw2: Doubles, means: Doubles, variances: Doubles) -> Doubles:
    free = free_weights(sumw, sumw2)
    sumwd2 = np.where(free == 0, 0, variances) * free  # others write NaN for one entry or none
    pivots = np.where(sumw == 0, 0, means)
    return np.stack([sumw, sumw2, pivots, np.zeros_like(sumw), sumwd2], axis=-1)


def _category_flow(h: Contents, number: int) -> ValueError:
    return ValueError(
        f"{h._tag(number)} has entries in a flow bin, which our category axes lack: "
        "slice them off, or fill an axis that grows"
    )


def _with_our_flow(h: Contents, array: Doubles, theirs: Flow) -> Doubles:
    for number, (under, over) in enumerate(theirs):
        along, ours = np.moveaxis(array, number, 0), h._flow(number)
        if ours == (under, over):
            continue
        if h._has_edges(number):
            missing = (ours[0] - under, ours[1] - over)
            along = np.pad(along, [missing] + [(0, 0)] * (array.ndim - 1))
        elif along[:under].any() or along[len(along) - over :].any():
            raise _category_flow(h, number)
        else:
            along = along[under : len(along) - over]
        array = np.moveaxis(along, 0, number)
    return array


def _our_index(h: Contents, given: Any, n: int, theirs: Flow) -> blocks.Indices:
    index = doubles(given, "the storage's index")
    if index.shape != (h.ndim, n) and not (index.size == n and (n == 0 or h.ndim == 1)):
        raise ValueError(f"the index must have shape {(h.ndim, n)}, not {index.shape}")
    index = index.reshape(h.ndim, n)
    for number, (row, nbins, flow) in enumerate(zip(index, h._shape(), theirs, strict=True)):
        wrong = row[~((row >= 0) & (row < nbins + sum(flow)) & (row == np.floor(row)))]
        if len(wrong):
            raise ValueError(f"the index has {wrong[0]:g}, outside axis {number}")
    shifts = [[h._flow(number)[0] - under] for number, (under, _) in enumerate(theirs)]
    return np.asarray(index + shifts, np.int64)


def _write_sparse(h: Contents, given: Any, arrays: list[Doubles], theirs: Flow) -> None:
    index = _our_index(h, given, len(arrays[0]), theirs)
    cells = _profile_cells(*arrays) if blocks.holds_means(h) else np.stack(arrays, axis=-1)
    filled = cells.any(axis=-1)
    index, cells = index[:, filled], cells[filled]
    for number, extent in enumerate(h._shape(flow=True)):
        if np.any((index[number] < 0) | (index[number] >= extent)):
            raise _category_flow(h, number)
    if len(arrays) != 2:
        index, places = np.unique(index, axis=1, return_inverse=True)
        if blocks.holds_means(h) and index.shape[1] < len(cells):
            raise ValueError("the index lists a cell twice, and means do not add")
        listed, cells = cells, np.zeros((index.shape[1], cells.shape[1]))
        np.add.at(cells, places.ravel(), listed)
    if len(arrays) == 1:
        cells = np.hstack([cells, np.abs(cells)])
    blocks.write_listed(h, index, cells)


def write_storage(
    empty: Contents, storage: Mapping[str, Any], arrays: list[Doubles], theirs: Flow
) -> None:
    """Puts the arrays of read_arrays in its bins."""
    if "index" in storage:
        _write_sparse(empty, storage["index"], arrays, theirs)
    elif blocks.holds_means(empty):
        blocks.write_dense(empty, _with_our_flow(empty, _profile_cells(*arrays), theirs))
    else:
        counts, *sumw2 = (_with_our_flow(empty, array, theirs) for array in arrays)
        empty._write(counts, sumw2[0] if sumw2 else None, flow=True)
