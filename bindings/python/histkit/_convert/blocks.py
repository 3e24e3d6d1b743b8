"""A histogram's cells as arrays, by way of the bytes of hist_pack, whose format is fixed.

Unlike `values`, this reaches histograms that are too large to be dense, and all that a profile's
cell holds. The last index runs over the count and sumw2, or over a profile's five numbers: the sums
of w and w², a pivot, and the sums of w d and w d², where d is a value less the pivot.
"""

from __future__ import annotations

import math
import struct
from ctypes import c_uint, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arguments import Doubles
from .._axes.axis import EDGES, STRINGS
from .._histogram.contents import Contents, is_profile
from .._lib import maker
from .._structs import HIST_STRING

Indices = NDArray[np.integer[Any]]

copy_as = maker("hist_copy_as", c_void_p, c_uint)
_COUNT = struct.Struct("Q")


def holds_means(h: Contents) -> bool:
    return is_profile(h._handle)


def snapshot(h: Contents) -> Contents:
    """A copy that no other thread fills, with exact sums rounded."""
    return h._adopt(copy_as(h, 0)) if h.exact else h.copy()


def _sorted_axes(h: Contents) -> tuple[list[int], list[int]]:
    """The numbers of the category axes, and of the others."""
    numbers = range(h.ndim)
    return [i for i in numbers if not h._has_edges(i)], [i for i in numbers if h._has_edges(i)]


def _block_shape(h: Contents) -> tuple[int, ...]:
    extents = h._shape(flow=True)
    return (*(extents[i] for i in _sorted_axes(h)[1]), 5 if holds_means(h) else 2)


def _find_blocks(h: Contents, packed: bytes) -> int:
    """Where their count is, after the axes, the title and the attributes."""
    at = 5 * _COUNT.size  # the signature, the number of axes, the flags and two entry counts

    def count() -> int:
        nonlocal at
        at += _COUNT.size
        return int(_COUNT.unpack_from(packed, at - _COUNT.size)[0])

    def skip_texts(n: int) -> None:
        nonlocal at
        for _ in range(n):
            at = count() + at

    for _ in range(h.ndim):
        kind, _flags, nbins = count(), count(), count()
        at += 0 if kind == STRINGS else 8 * (nbins + (kind == EDGES))
        skip_texts(2 + (nbins if kind == STRINGS else 0))
    skip_texts(h.ndim + 1)
    for _ in range(count()):
        skip_texts(1)
        if count() == HIST_STRING:
            skip_texts(1)
        else:
            count()
    return at


def read_blocks(h: Contents) -> tuple[Indices, Doubles]:
    """For each filled combination of labels of a snapshot, the labels' bins and the cells."""
    packed = h._packed()
    start = _find_blocks(h, packed)
    (n,) = _COUNT.unpack_from(packed, start)
    key_length, shape = len(_sorted_axes(h)[0]), _block_shape(h)
    words = np.frombuffer(packed, np.uint32, offset=start + _COUNT.size)
    rows = words.reshape(n, key_length + 2 * math.prod(shape))
    cells = rows[:, key_length:].copy().view(np.float64)
    return rows[:, :key_length], cells.reshape(n, *shape)


def _with_blocks(empty: Contents, keys: Indices, cells: Doubles) -> Contents:
    words = np.ascontiguousarray(cells).reshape(len(keys), math.prod(_block_shape(empty)))
    filled = words.any(axis=1)
    rows = np.hstack([keys[filled].astype(np.uint32), words[filled].view(np.uint32)])
    h = Contents()  # the bytes of the empty one end with its count of blocks
    h._unpack(empty._packed()[: -_COUNT.size] + _COUNT.pack(len(rows)) + rows.tobytes())
    return h


def read_dense(h: Contents) -> Doubles:
    """Every cell of a snapshot, flow included."""
    keys, blocks = read_blocks(h)
    categories = _sorted_axes(h)[0]
    cells = np.zeros((*h._shape(flow=True), blocks.shape[-1]))
    if len(blocks):
        by_key = np.moveaxis(cells, categories, range(len(categories)))
        by_key[tuple(keys.T)] = blocks if categories else blocks[0]
    return cells


def with_dense(empty: Contents, cells: Doubles) -> Contents:
    """A histogram like an empty one, with these cells."""
    categories = _sorted_axes(empty)[0]
    by_key = np.moveaxis(cells, categories, range(len(categories)))
    keys = np.argwhere(np.ones(by_key.shape[: len(categories)], bool))
    return _with_blocks(empty, keys, by_key)


def read_listed(h: Contents) -> tuple[Indices, Doubles]:
    """The cells of a snapshot that are not empty, after their index, with a row for each axis."""
    keys, blocks = read_blocks(h)
    categories, others = _sorted_axes(h)
    filled = blocks.any(axis=-1)
    block, *within = np.nonzero(filled)
    index = np.empty((h.ndim, len(block)), np.int64)
    index[categories + others] = [*keys[block].T, *within]
    return index, blocks[filled]


def with_listed(empty: Contents, index: Indices, cells: Doubles) -> Contents:
    """A histogram like an empty one, with these cells. One that is listed twice gets the sum."""
    categories, others = _sorted_axes(empty)
    keys, block = np.unique(index[categories].T, axis=0, return_inverse=True)
    blocks = np.zeros((len(keys), *_block_shape(empty)))
    np.add.at(blocks, (block.ravel(), *index[others]), cells)
    return _with_blocks(empty, keys, blocks)
