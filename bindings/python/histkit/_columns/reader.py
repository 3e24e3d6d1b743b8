"""Turns the arguments of a fill into a hist_input.

Each argument is read once, by the function for its type. That either finds its memory, or has the
array's own library turn it into something simpler, which is read in turn. No library is imported.
"""

from __future__ import annotations

import sys
from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import _c as c
from .._arguments import whole
from . import awkward, device, host, jagged, labels, members, tables
from .arguments import role_of
from .arrange import Extras, arrange
from .column import Column, Nullable, Read, Unreadable, check_vector, unpacked
from .device import LEGACY_STREAM, ON_HOST, cuda_device
from .sets import ColumnSet
from .weight_matrix import move_weights_to_axis

Reading = Callable[[Any, "Reader"], Read]

_BY_CLASS: dict[type, Reading] = {
    np.ma.MaskedArray: host.read_masked,
    float: host.read_float,
    str: labels.read_string,
    bytes: labels.read_bytes,
    labels.Coded: labels.read_coded,
    jagged.Jagged: jagged.read_jagged,
    Nullable: host.read_nullable,
    ColumnSet: members.read_set,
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
_READINGS: dict[type, Reading] = {np.ndarray: host.read_numpy}  # a cache, by exact type
_MOST_TYPES = 256  # in that cache, in case a program keeps making classes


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
_NO_EXTRAS: Extras = 0, 0, None, None
_pack_input, _INPUT_SIZE, _SIZE = c.INPUT.pack, c.INPUT.size, c.COLUMN.size


class Reader:
    """Reads the arguments of one call, and keeps their memory alive."""

    __slots__ = ("device", "kept", "known", "made_weights", "offsets", "stream")

    def __init__(self, stream: int = LEGACY_STREAM):
        self.stream = stream
        self.device = ON_HOST  # or the GPU of one of the device arrays
        self.offsets: Any = None  # of the latest jagged input
        self.kept: list[object] = []
        self.known: dict[int, Read] = {}  # the arguments so far, by identity
        self.made_weights: dict[tuple[int, int], ColumnSet] = {}  # see move_weights_to_axis

    def read(self, value: Any) -> Read:
        """Reads anything that stands for a column, or raises Unreadable."""
        self.kept.append(value)
        return (_READINGS.get(type(value)) or _find_reading(type(value)))(value, self)

    def argument(self, value: Any) -> Read:
        """As `read`, but cached for the fills that share it, so the result must not be changed."""
        read = self.known.get(id(value))
        if read is None:
            read = self.known[id(value)] = self.read(value)
        return read

    def named(self, value: Any, what: str) -> Read:
        """As `argument`, but its errors are for the user, and call the value `what`."""
        try:
            return self.argument(value)
        except Unreadable as error:
            raise error.about(what) from None

    def vector(self, value: Any, what: str) -> Column:
        """A scalar, a flat column or a jagged one."""
        column = unpacked(self.named(value, what))
        if type(column) is not Column:
            raise TypeError(f"{what} must be one column, not {value!r}")
        if len(column.shape) > 1:
            check_vector(column, value, what)
        return column

    def hold(self, packed: bytes) -> int:
        """The address of a copy that lives as long as the reader."""
        held = array("B", packed)
        self.kept.append(held)
        return held.buffer_info()[0]

    def options(
        self,
        device: int | None = None,
        *,
        gpu: bool = False,
        threads: int | None = None,
        wait: bool = True,
    ) -> bytes:
        """The packed hist_fill_options. `device`, `gpu` or any device array selects a GPU."""
        where = c.HIST_GPU if gpu or self.device != ON_HOST else c.HIST_CPU
        if device is not None:
            where = cuda_device(device)
        n_threads = 0 if threads is None else whole(threads, "threads", 1, 31)
        flags = 0 if wait else c.HIST_ASYNC
        return c.OPTIONS.pack(c.OPTIONS.size, flags, where, self.stream, n_threads)

    def input(
        self,
        coords: Iterable[Any],
        weight: Any,
        mask: Any,
        offsets: Any,
        value: Any = None,
        h: Any = None,
    ) -> bytes:
        """The packed hist_input for a fill of `h`, valid while the reader lives."""
        given = [*coords, value, weight, mask]
        n = len(given) - 3
        is_vector = type(weight) is _NDARRAY and weight.ndim == 1 and not weight.dtype.hasobject
        if not (is_vector or weight is None or type(weight) is float):
            move_weights_to_axis(self, h, given, offsets is not None)

        # An analysis makes hundreds of small fills for each chunk. So this loop repeats `argument`
        # and `read`, and `read_numpy` repeats `describe`: the calls would add 15% to such a fill.
        reads: list[Any] = []
        known, plain = self.known, offsets is None
        for item in given:
            if item is None and len(reads) >= n:
                reads.append(b"")
                continue
            if (read := known.get(key := id(item))) is None:
                try:
                    read = (_READINGS.get(type(item)) or _find_reading(type(item)))(item, self)
                except Unreadable as error:
                    raise error.about(role_of(h, len(reads), n)) from None
                known[key] = read
            if type(read) is not bytes:
                plain = False
            reads.append(read)

        at_offsets, at_dictionaries, weights, regions = (
            _NO_EXTRAS if plain else arrange(self, h, given, reads, offsets)
        )
        # The columns lie end to end, ordered as `given`. Beside Weights, `weight` is C's factor.
        columns = array("B", b"".join(reads))
        self.kept.append((given, columns))
        at_coords = columns.buffer_info()[0]
        at_value = at_coords + n * _SIZE
        at_weight = at_value + len(reads[n])
        n_weights = len(reads[-2]) // _SIZE
        at_weights, n_varied = weights or (at_weight, n_weights)
        at_regions, n_regions = regions or (0, 0)
        return _pack_input(
            _INPUT_SIZE,
            at_coords,
            n,
            at_weights,
            n_varied,
            at_weight + n_weights * _SIZE,
            len(reads[-1]) // _SIZE,
            at_offsets,
            at_value if reads[n] else 0,
            at_dictionaries,
            at_regions,
            n_regions,
            at_weight if weights and n_weights else 0,
        )
