"""Pickles a large sparse histogram a piece at a time, so that neither side holds a second copy.

A pickler keeps every bytes object alive until it is done, and so does an unpickler. Neither keeps
integers, so the pieces travel as large integers. That is slower, so a histogram with few empty
blocks is pickled whole. Stored pickles name this module and `Receiver`, so neither may move.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from ctypes import c_size_t
from typing import Any

from . import _c as c
from ._histogram.contents import Contents

_INTEGER_BYTES = 1 << 14  # an unpickler reads 1,000 items before it hands any over
_PIECE_BINS = 1 << 15
_LEAST_BINS = 1 << 22  # fewer filled bins take little more memory than those 1,000 items

# Every other item is a positive integer: bytes of a piece, least significant first, then a byte 1.
_END_OF_PIECE, _START_AGAIN = 0, -1


def count_pieces(h: Contents) -> int:
    """The number of pieces, or 0 if the histogram is better pickled whole."""
    size = c.hist_size(h._handle, c.HIST_FLOW)
    if size < _LEAST_BINS:
        return 0
    c.hist_list_blocks(h, None, 0, n_blocks := c_size_t())
    block_shape = [n for axis, n in enumerate(h._shape(flow=True)) if h._has_edges(axis)]
    filled = n_blocks.value * math.prod(block_shape)
    return math.ceil(filled / _PIECE_BINS) if _LEAST_BINS <= filled <= size / 2 else 0


def _pieces(h: Contents, n: int) -> Iterator[int]:
    packed, needed = b"", c_size_t()
    for piece in range(n):
        c.hist_pack_piece(h, piece, n, packed, len(packed), needed)
        while needed.value > len(packed):
            packed = bytes(needed.value)  # C may write to it, since nothing else refers to it
            c.hist_pack_piece(h, piece, n, packed, len(packed), needed)
        for at in range(0, needed.value, _INTEGER_BYTES):
            stop = min(at + _INTEGER_BYTES, needed.value)
            yield int.from_bytes(packed[at:stop] + b"\1", "little")
        yield _END_OF_PIECE


def _items(h: Contents, n: int) -> Iterator[int]:
    """All pieces. If another thread changes the histogram meanwhile, they restart from a copy."""
    before = c.hist_revision(h)
    for item in _pieces(h, n):
        if c.hist_revision(h) != before:
            yield _START_AGAIN
            yield from _pieces(h.copy(), n)
            return
        yield item


class Receiver:
    """Builds a histogram from the items of a pickle, as they arrive."""

    def __init__(self, h: Contents | None = None) -> None:
        self._h = h
        self._parts: list[bytes] = []

    def append(self, item: int) -> None:
        if item > 0:
            self._parts.append(item.to_bytes((item.bit_length() + 7) // 8, "little")[:-1])
            return
        packed, self._parts = b"".join(self._parts), []
        if item == _START_AGAIN:
            self._h = None
        elif self._h is None:
            h = Contents()
            h._unpack(packed)
            self._h = h
        else:
            c.hist_unpack_piece(self._h, packed, len(packed))

    def extend(self, items: Iterable[int]) -> None:
        for item in items:
            self.append(item)

    def take(self) -> int:
        """The hist_t, which the caller now owns."""
        h, self._h = self._h, None
        if h is None or self._parts:
            raise OSError("the packed histogram is cut short")
        return int(vars(h).pop("_handle"))


class Sender:
    """Stands in a histogram's state, and is unpickled as a Receiver."""

    def __init__(self, h: Contents, n_pieces: int) -> None:
        self._h, self._n_pieces = h, n_pieces

    def __reduce__(self) -> tuple[Any, ...]:
        return Receiver, (), None, _items(self._h, self._n_pieces)

    def __deepcopy__(self, _memo: object) -> Receiver:
        return Receiver(self._h.copy())
