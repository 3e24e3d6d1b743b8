"""Filling one histogram or many."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from ctypes import POINTER, c_int, c_size_t, c_void_p
from typing import Any, TypeVar

from .. import _lib
from .. import _structs as c
from .._columns.arrays import LEGACY_STREAM, ON_HOST, View, plain_column
from .._columns.reader import Reader, in_axis_order, is_mapping
from .contents import Contents

_INPUT, _OPTIONS = POINTER(c.hist_input), POINTER(c.hist_fill_options)
_fill_columns = _lib.declare("hist_fill_columns", c_int, c_void_p, _INPUT, _OPTIONS)
_fill_many = _lib.action("hist_fill_many", c_void_p, _INPUT, c_size_t, _OPTIONS)

_ON_GPU = c.hist_fill_options(c.OPTIONS_SIZE, 0, c.HIST_GPU, LEGACY_STREAM)

Self = TypeVar("Self", bound="Fillable")


def stream_handle(stream: Any) -> int:
    """The cudaStream_t of None, an integer, or a stream of CuPy, PyTorch or Numba."""
    if stream is None:
        return LEGACY_STREAM
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool) or not isinstance(handle, int) or handle < 0:
        raise TypeError(f"stream must be a CUDA stream or its integer handle, not {stream!r}")
    return handle or LEGACY_STREAM


def cuda_device(number: int) -> int:
    """HIST_CUDA(number)."""
    if not 0 <= operator.index(number) < 2**30:
        raise ValueError(f"device must be a CUDA device number, not {number}")
    return number + 1


def fill_options(
    reader: Reader, device: int | None, *, gpu: bool, threads: int | None = None, wait: bool = True
) -> c.hist_fill_options:
    """On the GPU if `gpu` or `device` says so, or if the reader has met device data."""
    if threads is not None and not 1 <= operator.index(threads) < 2**31:
        raise ValueError(f"threads must be at least 1, or None for the default, not {threads}")
    if device is None:
        where = c.HIST_GPU if gpu or reader.device != ON_HOST else c.HIST_CPU
    else:
        where = cuda_device(device)
    flags = 0 if wait else _lib.HIST_ASYNC
    return c.hist_fill_options(c.OPTIONS_SIZE, flags, where, reader.stream, threads or 0)


def _fill_plainly(handle: int, coords: Sequence[Any], weight: Any) -> bool:
    """A shortcut for the commonest call, whose arguments are all plain vectors. Else False."""
    on_device: list[View] = []
    columns = b""
    for value in coords:
        column = plain_column(value, on_device)
        if column is None:
            return False
        columns += column
    weights = b"" if weight is None else plain_column(weight, on_device)
    if weights is None:
        return False
    entries = c.hist_input(c.INPUT_SIZE, columns, len(coords), weights, weight is not None)
    if _fill_columns(handle, entries, _ON_GPU if on_device else None):
        _lib.fail()
    return True


class Fillable(Contents):
    """The fill methods of Hist and Profile."""

    _takes_value = False  # whether `value=` is a column to average, and not an axis's name

    def fill(
        self: Self,
        /,
        *coords: Any,
        weight: Any = None,
        mask: Any = None,
        offsets: Any = None,
        threads: int | None = None,
        **named: Any,
    ) -> Self:
        """Adds entries, on the GPU if any array is there and otherwise on the CPU.

        Coordinates go by position, by axis name or in one mapping, and scalars are broadcast.
        `weight` may be a matrix or a list of columns, with a list of categories to name them.
        Entries count where `mask` is true. With `offsets`, the coordinates hold the objects of
        all events, and `weight` and `mask` have a value per event.
        """
        value = named.pop("value", None) if self._takes_value else None
        if named:
            coords = tuple(in_axis_order(self._axis_names, coords, named))
        plain = mask is None and offsets is None and threads is None and value is None
        if plain and _fill_plainly(self._handle, coords, weight):
            return self
        reader = Reader(LEGACY_STREAM)
        entries = reader.input(
            in_axis_order(self._axis_names, coords, {}), weight, mask, offsets, value
        )
        options = fill_options(reader, None, gpu=False, threads=threads)
        return _lib.fail() if _fill_columns(self._handle, entries, options) else self

    def fill_gpu(
        self: Self,
        /,
        *coords: Any,
        weight: Any = None,
        mask: Any = None,
        offsets: Any = None,
        threads: int | None = None,
        device: int | None = None,
        stream: Any = None,
        wait: bool = True,
        **named: Any,
    ) -> Self:
        """As `fill`, but always on a GPU: `device`, or the data's, or the current one.

        With `wait=False` it returns once the work is queued on `stream`; reads still see it all.
        """
        reader = Reader(stream_handle(stream))
        value = named.pop("value", None) if self._takes_value else None
        ordered = in_axis_order(self._axis_names, coords, named)
        entries = reader.input(ordered, weight, mask, offsets, value)
        options = fill_options(reader, device, gpu=True, threads=threads, wait=wait)
        if _fill_columns(self._handle, entries, options):
            _lib.fail()
        if not wait:
            self._hold(reader)
        elif self._in_flight:
            self._let_go()
        return self


def _read_fill(reader: Reader, fill: Any) -> tuple[Fillable, c.hist_input]:
    if not isinstance(fill, (tuple, list)) or not fill or not isinstance(fill[0], Fillable):
        raise TypeError("it must be a tuple that starts with a Hist")
    h, *coords = fill
    named = dict(coords.pop()) if is_mapping(fill[-1]) else {}
    weight, mask = named.pop("weight", None), named.pop("mask", None)
    offsets = named.pop("offsets", None)
    value = named.pop("value", None) if h._takes_value else None
    return h, reader.input(
        in_axis_order(h._axis_names, coords, named), weight, mask, offsets, value
    )


def fill_many(
    fills: Iterable[Sequence[Any]],
    *,
    threads: int | None = None,
    device: int | None = None,
    stream: Any = None,
    wait: bool = True,
) -> None:
    """Does many fills as one, all or none, sharing their launches and copies.

    Each is a tuple: the histogram, the positional arguments of `fill` and, last, a dict of its
    keyword arguments, as in `(h, x, {"weight": w})`. They run on a GPU if any array is there or
    `device` names one.
    """
    reader = Reader(stream_handle(stream))
    hists, inputs = [], []
    for i, fill in enumerate(fills):
        try:
            h, entries = _read_fill(reader, fill)
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"fill {i}: {error}") from None
        hists.append(h)
        inputs.append(entries)
    n = len(hists)
    options = fill_options(reader, device, gpu=False, threads=threads, wait=wait)
    handles = (c_void_p * n)(*[h._handle for h in hists])
    _fill_many(handles, (c.hist_input * n)(*inputs), n, options)
    if not wait:
        for h in {id(h): h for h in hists}.values():
            h._hold(reader)
