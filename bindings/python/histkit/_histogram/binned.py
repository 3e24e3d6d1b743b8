"""Entries whose bins are found once, for fits that weight them again and again."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _c as c
from .. import _lib
from .._arguments import SEQUENCES, type_name
from .._columns.arguments import in_axis_order
from .._columns.column import Column, Unreadable
from .._columns.device import ON_HOST, stream_handle
from .._columns.jagged import DIFFERENT_EVENTS, WithGaps, counts_of, from_counts, padded
from .._columns.reader import Reader
from .._device_counts import DeviceCounts
from .contents import Contents
from .fill import Fillable
from .handle import snapshot

_HOST_ARRAYS = (np.ndarray, list, tuple, range)
_MOST_IN_FLIGHT = 8  # with more sums queued, it waits for them and releases their arrays


class _Layout:
    """How an array of all the bins lies in memory."""

    def __init__(self, shape: tuple[int, ...]):
        self.shape, self.size = shape, math.prod(shape)
        self.strides = tuple(8 * math.prod(shape[i + 1 :]) for i in range(len(shape)))

    def address_of(self, out: Any, reader: Reader, on_gpu: bool) -> int:
        """The address of `out`, which must be writable and have this layout."""
        _check_writable(out, on_gpu)
        try:
            read = reader.read(out)
        except Unreadable as error:
            raise error.about("out") from None
        shape: Sequence[int]
        strides: Sequence[int]
        if isinstance(read, bytes):
            address, length, stride, kind, per = c.COLUMN.unpack(read)
            shape, strides = (length,) if per == c.HIST_PER_ENTRY else (), (stride,)
        else:
            address, shape, strides, kind = read.address, read.shape, read.strides, read.type
        if kind != c.HIST_F64:
            raise TypeError(f"out must hold float64, not {getattr(out, 'dtype', 'another type')}")
        if shape != self.shape:
            raise ValueError(f"out must have the shape {self.shape}, not {shape}")
        if tuple(strides) != self.strides and self.size:
            steps = zip(shape, self.strides, strides, strict=True)
            if any(n > 1 and ours != theirs for n, ours, theirs in steps):
                raise ValueError("out must be contiguous, in C order")
        return int(address)


@functools.lru_cache(16)
def _is_mutable_array(kind: type) -> bool:
    is_array = hasattr(kind, "__cuda_array_interface__") or hasattr(kind, "__dlpack__")
    return is_array and not kind.__module__.startswith("jax")


def _check_writable(out: Any, on_gpu: bool) -> None:
    kind: Any = type(out)
    if not (_is_mutable_array(kind) if on_gpu else kind is np.ndarray):
        wanted = "writable GPU arrays" if on_gpu else "NumPy arrays, as the entries are on the CPU"
        raise TypeError(f"out must be two {wanted}, not {type_name(out)}")
    if not on_gpu and not out.flags.behaved:
        raise ValueError("out must be writable and aligned")


class Binned:
    """The bins of some entries, from `Hist.prebin`. It belongs to the CPU or to one GPU."""

    _handle = 0

    def __init__(self, h: Contents, reader: Reader, entries: bytes, options: bytes):
        self._handle = c.hist_prebin(h, entries, options)
        self._where = c.hist_binned_device(self._handle)
        self._layouts = _Layout(h._shape()), _Layout(h._shape(flow=True))
        # The number of objects in each event, to check jagged weights against.
        self._counts: Any = None if reader.offsets is None else counts_of(reader.offsets)
        self._in_flight: dict[tuple[int, ...], object] = {}

    def __del__(self, free: Callable[..., Any] = c.hist_binned_free) -> None:
        free(self._handle)

    def __reduce__(self) -> str:
        raise TypeError("a Binned cannot be copied or pickled: call prebin again")

    def __repr__(self) -> str:
        place = "the CPU" if self.device is None else f"GPU {self.device}"
        n_entries, shape = c.hist_binned_count(self._handle), self._layouts[0].shape
        return f"<histkit.Binned {n_entries} entries in shape {shape} on {place}>"

    @property
    def device(self) -> int | None:
        """The CUDA number of its GPU, or None on the CPU."""
        return None if self._where == c.HIST_CPU else self._where - 1

    @property
    def order(self) -> NDArray[np.int64]:
        """The entries that count, sorted by bin: a new NumPy array, which indexes GPU arrays too.

        Those in flow bins are among them. Jagged entries are numbered as in the flattened lists.
        """
        order = np.empty(c.hist_binned_count(self._handle), np.int64)
        c.hist_binned_get_order(self._handle, order.ctypes.data, len(order))
        return order

    def sum(
        self,
        weight: Any = None,
        *,
        ordered: bool = False,
        flow: bool = False,
        out: tuple[Any, Any] | None = None,
        threads: int | None = None,
        stream: Any = None,
        wait: bool = True,
    ) -> tuple[Any, Any]:
        """The values and variances that a fill with this weight would give, the same every time.

        The weight must be where the entries are, and so are the sums: NumPy arrays or DeviceCounts,
        or the two float64 arrays in `out`. With `ordered`, the weight is for the entries in
        `order`, which is fastest. With `wait=False` a GPU's work is only queued on `stream`.
        """
        reader, layout = Reader(stream_handle(stream)), self._layouts[bool(flow)]
        column = None if weight is None else self._read_weight(reader, weight, ordered, wait)
        on_gpu = self._where != c.HIST_CPU
        if out is None:
            out, sumw, sumw2 = self._new_sums(layout.shape)
        elif isinstance(out, SEQUENCES) and len(out) == 2:
            sumw = layout.address_of(out[0], reader, on_gpu)
            sumw2 = layout.address_of(out[1], reader, on_gpu)
        else:
            raise TypeError("out must be a pair of arrays, for the values and the variances")
        flags = (c.HIST_FLOW if flow else 0) | (c.HIST_ORDERED if ordered else 0)
        options = None
        if threads is not None or stream is not None or not wait:
            options = reader.options(threads=threads, wait=wait)
        if c.hist_binned_sum(self._handle, column, sumw, sumw2, layout.size, flags, options):
            _lib.fail()
        if self._in_flight and (wait or len(self._in_flight) >= _MOST_IN_FLIGHT):
            self._release_arrays()
        if on_gpu and not wait:
            for array in out:
                if isinstance(array, DeviceCounts):
                    array._stream = reader.stream if stream is None else stream
            self._in_flight[id(weight), sumw, sumw2] = reader, out  # so temporaries are safe
        return out[0], out[1]

    def _new_sums(self, shape: tuple[int, ...]) -> tuple[tuple[Any, Any], int, int]:
        """Two arrays, and their addresses."""
        if self._where == c.HIST_CPU:
            values, variances = np.empty(shape), np.empty(shape)
            return (values, variances), values.ctypes.data, variances.ctypes.data
        out = DeviceCounts(shape, self._where), DeviceCounts(shape, self._where)
        return out, out[0]._address, out[1]._address

    def _read_weight(self, reader: Reader, weight: Any, ordered: bool, wait: bool) -> bytes:
        per_event = self._counts is not None and not ordered
        read = reader.named(weight, "the weight")
        if reader.device != ON_HOST and self._where == c.HIST_CPU:
            raise ValueError(
                "the weight is on a GPU, but the entries are not: give prebin a device"
            )
        if type(read) is bytes and not per_event:
            return read
        column = reader.vector(weight, "the weight")
        if column.dictionary:
            raise TypeError("the weight must hold numbers, not strings")
        if is_jagged := column.jagged is not None:
            if not per_event or len(column.jagged.offsets) != len(self._counts) + 1:
                raise ValueError("the weight has lists that the entries lack")
            column = self._with_our_lists(column, reader, wait)
        if column.hidden is not None:  # these count nowhere, as in a fill
            column = reader.vector(np.where(column.hidden, 0, column.values), "the weight")
        return column.packed(c.HIST_PER_EVENT if per_event and not is_jagged else c.HIST_PER_ENTRY)

    def _with_our_lists(self, column: Column, reader: Reader, wait: bool) -> Column:
        """A jagged weight whose lists are checked, and whose missing events are filled in."""
        ours, offsets = self._counts, column.jagged.offsets
        if not (wait or (isinstance(ours, np.ndarray) and isinstance(offsets, _HOST_ARRAYS))):
            return column  # comparing on a GPU waits, which a CUDA graph cannot capture
        theirs = counts_of(offsets)
        if type(ours) is not type(theirs):  # two array libraries cannot compare their arrays
            ours, theirs = np.array(ours.tolist()), np.array(theirs.tolist())
        if (ours == theirs).all():
            return column
        if not isinstance(column.jagged, WithGaps):
            raise ValueError(DIFFERENT_EVENTS)
        return padded(column, from_counts(None, ours), reader)

    def _release_arrays(self) -> None:
        """Waits for the queued sums, and releases their arrays."""
        earlier = self._in_flight.copy()  # another thread may queue a sum meanwhile
        c.hist_binned_wait(self._handle)
        for key, held in earlier.items():
            if self._in_flight.get(key) is held:
                self._in_flight.pop(key, None)


class Prebinning(Fillable):
    """The `prebin` method."""

    @snapshot
    def prebin(
        self,
        /,
        *coords: Any,
        mask: Any = None,
        offsets: Any = None,
        threads: int | None = None,
        device: int | None = None,
        stream: Any = None,
        **named: Any,
    ) -> Binned:
        """Finds each entry's bin once, for a fit that sums new weights at every step.

        The arguments are those of `fill`, but the histogram does not change. The result is for the
        GPU that holds any of the arrays or that `device` names, and otherwise for the CPU.

        >>> binned = Hist(Regular(2, 0, 1)).prebin([0.7, 0.1, 0.2])
        >>> values, variances = binned.sum([1, 2, 3])
        >>> values.tolist(), variances.tolist(), binned.order.tolist()
        ([5.0, 1.0], [13.0, 1.0], [1, 2, 0])
        """
        if "weight" in named and "weight" not in self._axis_names:
            raise TypeError("prebin takes no weight: give it to each sum")
        if self._takes_value:
            named.pop("value", None)  # so that the error is C's refusal of a profile
        reader = Reader(stream_handle(stream))
        ordered = in_axis_order(self._axis_names, coords, named)
        entries = reader.input(ordered, None, mask, offsets, None, self)
        return Binned(self, reader, entries, reader.options(device, threads=threads))
