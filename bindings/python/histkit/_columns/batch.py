"""Reads the arguments of many fills, which mostly pair a few columns in many ways."""

from __future__ import annotations

import struct
from typing import Any

from .. import _structs as c
from .arguments import SEQUENCES
from .column import Read, Unreadable
from .reader import Reader

# A hist_input is its size, a span each for the coordinates, weights and masks, and three pointers.
_SPAN = struct.Struct("PN")
_HEAD = struct.pack("N", c.INPUT_SIZE)
_TAIL = bytes(c.INPUT_SIZE - len(_HEAD) - 3 * _SPAN.size)
_EMPTY = _SPAN.pack(0, 0)


class BatchReader(Reader):
    """Reads each argument once, however many fills have it."""

    __slots__ = ("spans",)
    known: dict[int, Read]

    def __init__(self, stream: int):
        super().__init__(stream)
        self.known = {}
        self.spans: dict[int, bytes] = {}  # of the plain columns, by the argument's id

    def plain_input(self, x: Any, named: dict[str, Any]) -> bytes | None:
        """As `input`, if x, a weight and a mask are all there is, and are plain. Else None."""
        spans, weight, mask = self.spans, named.get("weight"), named.get("mask")
        if len(named) != (weight is not None) + (mask is not None):
            return None
        try:
            coords = spans.get(id(x)) or self._span(x)
            weights = _EMPTY if weight is None else spans.get(id(weight)) or self._span(weight)
            masks = _EMPTY if mask is None else spans.get(id(mask)) or self._span(mask)
        except Unreadable:  # `input` says which one
            return None
        if not (coords and weights and masks):
            return None
        return b"".join((_HEAD, coords, weights, masks, _TAIL))

    def _span(self, value: Any) -> bytes | None:
        if isinstance(value, SEQUENCES) or hasattr(value, "keys"):  # it may hold several columns
            return None
        key = id(value)
        read = self.known[key] = self.known.get(key) or self.read(value)
        if type(read) is not bytes:
            return None
        span = self.spans[key] = _SPAN.pack(id(read) + c.START_OF_BYTES, 1)
        return span
