"""The kind and the size of a histogram's blocks."""

from __future__ import annotations

from ctypes import POINTER, c_size_t, c_uint, c_void_p

from .._histogram.contents import Contents, is_profile
from .._lib import action, maker

copy_as = maker("hist_copy_as", c_void_p, c_uint)
_list = action("hist_list_blocks", c_void_p, c_void_p, c_size_t, POINTER(c_size_t))


def holds_means(h: Contents) -> bool:
    return is_profile(h._handle)


def block_shape(h: Contents) -> tuple[int, ...]:
    """That of its axes with edges, and last the numbers in a cell."""
    extents = [n for axis, n in enumerate(h._shape(flow=True)) if h._has_edges(axis)]
    return (*extents, 5 if holds_means(h) else 2)


def count_filled(h: Contents) -> int:
    n = c_size_t()
    _list(h, None, 0, n)
    return n.value
