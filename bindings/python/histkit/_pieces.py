"""Pickles a large sparse histogram a piece at a time, so that neither side holds a second copy.

A pickler keeps every bytes object alive until it is done, and so does an unpickler. Neither keeps
integers, so the pieces travel as those. That takes longer, which a histogram with few empty blocks
is spared. Stored pickles name this module and `Receiver`, so neither may move.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from ctypes import POINTER, c_size_t, c_uint, c_void_p
from typing import Any

from ._convert import blocks
from ._histogram.contents import Contents
from ._histogram.handle import revision
from ._lib import HIST_FLOW, action, declare

_size = declare("hist_size", c_size_t, c_void_p, c_uint)
_pack_piece = action(
    "hist_pack_piece", c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, POINTER(c_size_t)
)
_unpack_piece = action("hist_unpack_piece", c_void_p, c_void_p, c_size_t)

_INTEGER_BYTES = 1 << 14  # an unpickler reads 1,000 items before it hands any over
_PIECE_BINS = 1 << 15
_LEAST_BINS = 1 << 22  # filled; fewer take little more than those 1,000 items

# The other items are integers: some bytes of a piece, least significant first, and then a byte 1.
_END_OF_PIECE, _START_AGAIN = 0, -1


def count_pieces(h: Contents) -> int:
    """0 if it is better pickled whole."""
    size = _size(h._handle, HIST_FLOW)
    if size < _LEAST_BINS:
        return 0
    filled = blocks.count_filled(h) * math.prod(blocks.block_shape(h)[:-1])
    return math.ceil(filled / _PIECE_BINS) if _LEAST_BINS <= filled <= size / 2 else 0


def _pieces(h: Contents, n: int) -> Iterator[int]:
    packed, needed = b"", c_size_t()
    for piece in range(n):
        _pack_piece(h, piece, n, packed, len(packed), needed)
        while needed.value > len(packed):
            packed = bytes(needed.value)  # ours alone, so C may write it
            _pack_piece(h, piece, n, packed, len(packed), needed)
        for at in range(0, needed.value, _INTEGER_BYTES):
            stop = min(at + _INTEGER_BYTES, needed.value)
            yield int.from_bytes(packed[at:stop] + b"\1", "little")
        yield _END_OF_PIECE


def _items(h: Contents, n: int) -> Iterator[int]:
    """If another thread changes the histogram meanwhile, they start again with a copy."""
    before = revision(h)
    for item in _pieces(h, n):
        if revision(h) != before:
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
            _unpack_piece(self._h, packed, len(packed))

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
