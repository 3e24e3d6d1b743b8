"""A histogram's cells as arrays, by way of its filled blocks.

Unlike `values`, this reaches histograms that are too large to be dense, and all that a profile's
cell holds. The last index runs over the count and sumw2, or over a profile's five numbers: the sums
of w and w², a pivot, and the sums of w d and w d², where d is a value less the pivot.
"""

from __future__ import annotations

from ctypes import POINTER, c_size_t, c_uint, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Doubles
from .._histogram.contents import Contents, is_profile
from .._lib import action, maker

Indices = NDArray[np.integer[Any]]

copy_as = maker("hist_copy_as", c_void_p, c_uint)
_list = action("hist_list_blocks", c_void_p, c_void_p, c_size_t, POINTER(c_size_t))
_get = action("hist_get_blocks", c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)
_set = action("hist_set_blocks", c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)


def holds_means(h: Contents) -> bool:
    return is_profile(h._handle)


def snapshot(h: Contents) -> Contents:
    """A copy that no other thread fills, with exact sums rounded."""
    return h._adopt(copy_as(h, 0)) if h.exact else h.copy()


def _sorted_axes(h: Contents) -> tuple[list[int], list[int]]:
    """The numbers of the category axes, and of the others."""
    numbers = range(h.ndim)
    return [i for i in numbers if not h._has_edges(i)], [i for i in numbers if h._has_edges(i)]


def block_shape(h: Contents) -> tuple[int, ...]:
    extents = h._shape(flow=True)
    return (*(extents[i] for i in _sorted_axes(h)[1]), 5 if holds_means(h) else 2)


def count_filled(h: Contents) -> int:
    n = c_size_t()
    _list(h, None, 0, n)
    return n.value


def read_blocks(h: Contents) -> tuple[Indices, Doubles]:
    """For each filled combination of labels of a snapshot, the labels' bins and the cells."""
    n = count_filled(h)
    keys, cells = np.empty((n, len(_sorted_axes(h)[0])), np.intp), np.empty((n, *block_shape(h)))
    _list(h, keys.ctypes.data, n, c_size_t())
    _get(h, keys.ctypes.data, n, cells.ctypes.data, cells.size)
    return keys, cells


def _write_blocks(h: Contents, keys: Indices, cells: Doubles) -> None:
    keys, cells = np.ascontiguousarray(keys, np.intp), np.ascontiguousarray(cells, np.float64)
    _set(h, keys.ctypes.data, len(keys), cells.ctypes.data, cells.size)


def read_dense(h: Contents) -> Doubles:
    """Every cell of a snapshot, flow included."""
    keys, blocks = read_blocks(h)
    categories = _sorted_axes(h)[0]
    cells = np.zeros((*h._shape(flow=True), blocks.shape[-1]))
    if len(blocks):
        by_key = np.moveaxis(cells, categories, range(len(categories)))
        by_key[tuple(keys.T)] = blocks if categories else blocks[0]
    return cells


def write_dense(empty: Contents, cells: Doubles) -> None:
    """Sets every cell, flow included."""
    categories = _sorted_axes(empty)[0]
    by_key = np.moveaxis(cells, categories, range(len(categories)))
    keys = np.argwhere(np.ones(by_key.shape[: len(categories)], bool))
    _write_blocks(empty, keys, by_key)
