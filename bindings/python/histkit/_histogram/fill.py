"""Filling one histogram or many."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from .. import _c as c
from .. import _lib
from .._arguments import SEQUENCES
from .._columns.arguments import in_axis_order, is_mapping
from .._columns.device import ON_HOST, stream_handle
from .._columns.reader import Reader
from .contents import Contents

if TYPE_CHECKING:
    from typing_extensions import Self


class Fillable(Contents):
    """The fill methods of Hist and Profile."""

    _takes_value = False  # whether `value=` is a column to average, and not an axis's name

    def fill(
        self,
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
        A category axis may be given `Masks` or `Weights`, which `weight` then multiplies.
        Entries count where `mask` is true. With `offsets`, the coordinates hold the objects of
        all events, and `weight` and `mask` have a value per event. A profile also takes `value`.

        >>> h = Hist(Regular(2, 0, 100, name="pt"), Category(name="sample"))
        >>> h = h.fill(pt=[20, 70, 80], sample="ttbar", weight=[1, 2, 4], mask=[True, True, False])
        >>> h[:, "ttbar"].values().tolist()
        [1.0, 2.0]
        """
        value = named.pop("value", None) if self._takes_value else None
        reader = Reader()
        ordered = in_axis_order(self._axis_names, coords, named)
        entries = reader.input(ordered, weight, mask, offsets, value, self)
        options = None
        if threads is not None or reader.device != ON_HOST:
            options = reader.options(threads=threads)
        return _lib.fail() if c.hist_fill_columns(self._handle, entries, options) else self

    def fill_gpu(
        self,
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
        entries = reader.input(ordered, weight, mask, offsets, value, self)
        options = reader.options(device, gpu=True, threads=threads, wait=wait)
        if c.hist_fill_columns(self._handle, entries, options):
            _lib.fail()
        if not wait:
            self._hold(reader)
        else:
            self._release_arrays()
        return self


def _read_fill(reader: Reader, fill: Any) -> bytes:
    """The packed hist_input of one item of fill_many."""
    if not isinstance(fill, SEQUENCES) or not fill or not isinstance(fill[0], Fillable):
        raise TypeError("it must be a tuple that starts with a Hist")
    h, last = fill[0], fill[-1]
    coords: Sequence[Any]
    coords, named = (fill[1:-1], {**last}) if is_mapping(last) else (fill[1:], {})
    weight, mask = named.pop("weight", None), named.pop("mask", None)
    offsets = named.pop("offsets", None)
    value = named.pop("value", None) if h._takes_value else None
    if named or (coords and hasattr(coords[0], "keys")):  # looking up names is slow the first time
        coords = in_axis_order(h._axis_names, coords, named)
    return reader.input(coords, weight, mask, offsets, value, h)


def fill_many(
    fills: Iterable[Sequence[Any]],
    *,
    threads: int | None = None,
    device: int | None = None,
    stream: Any = None,
    wait: bool = True,
) -> None:
    """Does many fills as one, all or none, reading the columns that they share once.

    Each is a tuple: the histogram, the positional arguments of `fill` and, last, a dict of its
    keyword arguments, as in `(h, x, {"weight": w})`. They run on a GPU if any array is there or
    `device` names one.

    >>> a, b = Hist([0, 1]), Hist([0, 1])
    >>> fill_many([(a, [0.5, 0.5]), (b, [0.5, 0.5], {"weight": [2, 3]})])
    >>> a.integral(), b.integral()
    (2.0, 5.0)
    """
    reader = Reader(stream_handle(stream))
    hists, inputs = [], []
    for i, fill in enumerate(fills):
        try:
            inputs.append(_read_fill(reader, fill))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"fill {i}: {error}") from None
        hists.append(fill[0])
    n = len(hists)
    options = reader.options(device, threads=threads, wait=wait)
    handles = struct.pack(f"{n}P", *[h._handle for h in hists])
    c.hist_fill_many(handles, b"".join(inputs), n, options)
    if not wait:
        for h in {id(h): h for h in hists}.values():
            h._hold(reader)
