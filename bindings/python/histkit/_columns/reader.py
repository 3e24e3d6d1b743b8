"""Turns the arguments of a fill into a hist_input.

Each argument is read once, by the function for its type. That either finds its memory, or has the
array's own library turn it into something simpler, which is read in turn. No library is imported.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import _structs as c
from . import awkward, device, host, jagged, labels, tables, variations
from .arguments import is_list_of_columns
from .arrange import Arrangement, Packed, check_vector
from .column import Column, Read, Unreadable, unpacked
from .device import ON_HOST
from .usual import pack_usual

Reading = Callable[[Any, "Reader"], Read]

_BY_CLASS: dict[type, Reading] = {
    np.ma.MaskedArray: host.read_masked,
    float: host.read_float,
    str: labels.read_string,
    bytes: labels.read_bytes,
    labels.Coded: labels.read_coded,
    jagged.Jagged: jagged.read_jagged,
    variations.Chunk: variations.read_chunk,
    **dict.fromkeys((int, np.number, np.bool_), host.read_number),
    **dict.fromkeys((list, tuple, range), host.read_sequence),
}
_BY_PACKAGE: dict[str, Reading] = {
    "awkward": awkward.read_awkward,
    "dask_awkward": awkward.refuse_lazy,
    "pyarrow": tables.read_arrow,
    "polars": tables.read_polars,
    "pandas": tables.read_pandas,
    "jax": device.read_jax,
    "jaxlib": device.read_jax,
}
_READINGS: dict[type, Reading] = {np.ndarray: host.read_numpy}  # of each type met so far
_MOST_TYPES = 256  # that are remembered, in case a program makes classes without end


def _find_reading(kind: type) -> Reading:
    reading = next(filter(None, map(_reading_for, kind.__mro__)), device.read_by_protocol)
    if len(_READINGS) < _MOST_TYPES:
        _READINGS[kind] = reading
    return reading


def _reading_for(base: type) -> Reading | None:
    if base is np.ndarray:  # its subclasses may be on a GPU too, as Numba's managed arrays are
        return None
    package = base.__module__.partition(".")[0]
    if (package, base.__name__) == ("cupy", "ndarray"):
        return None if sys.modules[package].cuda.runtime.is_hip else device.read_cupy
    if (package, base.__name__) == ("torch", "Tensor"):
        return device.read_torch
    return _BY_CLASS.get(base) or _BY_PACKAGE.get(package)


_NDARRAY = np.ndarray
_pack_input, _INPUT_SIZE, _SIZE, _BYTES = (
    c.INPUT.pack,
    c.INPUT_SIZE,
    c.COLUMN.size,
    c.START_OF_BYTES,
)


class Reader:
    """Reads the arguments of one call, and keeps their memory alive."""

    __slots__ = ("device", "kept", "known", "stream")

    def __init__(self, stream: int):
        self.stream = stream
        self.device = ON_HOST  # or that of some device array
        self.kept: list[object] = []
        self.known: dict[int, Read] | None = None  # for many fills: what was read, by its id

    def read(self, value: Any) -> Read:
        """Anything that stands for a column. It raises Unreadable."""
        self.kept.append(value)
        return (_READINGS.get(type(value)) or _find_reading(type(value)))(value, self)

    def vector(self, value: Any, what: str) -> Column:
        """A scalar, a flat column or a jagged one."""
        try:
            column = unpacked(self.read(value))
        except Unreadable as error:
            raise error.about(what) from None
        check_vector(column, value, what)
        return column

    def input(
        self,
        coords: Iterable[Any],
        weight: Any,
        mask: Any,
        offsets: Any,
        value: Any = None,
        h: Any = None,
    ) -> bytes:
        """The packed hist_input, valid while the reader lives. The axes of `h` settle doubts."""
        given = [*coords]
        n_coords = n_values = len(given)
        n_weights = n_masks = at_offsets = at_dictionaries = 0
        if value is not None:
            given.append(value)
            n_values += 1
        if weight is not None:
            if type(weight) is not _NDARRAY and is_list_of_columns(weight):
                given += weight
                n_weights = len(weight)
            else:
                given.append(weight)
                n_weights = 1
        if mask is not None:
            given.append(mask)
            n_masks = 1

        # An analysis makes hundreds of small fills for each chunk, so this avoids even calls.
        known, plain = self.known, offsets is None
        columns: list[Any] = []
        for item in given:
            if known is None or (column := known.get(id(item))) is None:
                try:
                    column = (_READINGS.get(type(item)) or _find_reading(type(item)))(item, self)
                except Unreadable as error:
                    raise error.about(_role(len(columns), n_coords, n_values, n_weights)) from None
                if known is not None:
                    known[id(item)] = column
            if type(column) is not bytes:
                plain = False
            columns.append(column)

        if not plain:
            columns, n_weights, n_masks, at_offsets, at_dictionaries = self._arrange(
                h, given, columns, n_coords, range(n_values, n_values + n_weights), offsets
            )
        packed = b"".join(columns)
        self.kept.append((given, packed))
        start = id(packed) + _BYTES
        weights = start + n_values * _SIZE
        return _pack_input(
            _INPUT_SIZE,
            start,
            n_coords,
            weights,
            n_weights,
            weights + n_weights * _SIZE,
            n_masks,
            at_offsets and start + at_offsets * _SIZE,
            0 if value is None else weights - _SIZE,
            at_dictionaries and start + at_dictionaries * _SIZE,
        )

    def _arrange(
        self,
        h: Any,
        given: list[Any],
        reads: list[Read],
        n_coords: int,
        weights: range,
        offsets: Any,
    ) -> Packed:
        if usual := pack_usual(self, reads, n_coords, weights, offsets):
            return usual
        roles = [_role(i, n_coords, weights.start, len(weights)) for i in range(len(given))]
        columns = list(map(unpacked, reads))
        return Arrangement(
            self, h, given, columns, roles, range(n_coords), weights, offsets
        ).packed()


def _role(i: int, n_coords: int, n_values: int, n_weights: int) -> str:
    """Argument i as messages name it."""
    if i < n_values:
        return f"axis {i}" if i < n_coords else "the value"
    if i == n_values + n_weights:
        return "the mask"
    return "the weight" if n_weights == 1 else f"weight {i - n_values}"
