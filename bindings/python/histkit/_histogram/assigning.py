"""Changing bins: by h[...] = bins, or as arrays with `edit`."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int64
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import Doubles, doubles, int64
from .._lib import encode
from .contents import Contents
from .indexing import Indexing, Span, as_ranges, is_list, is_step

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(slots=True, eq=False)
class Bins:
    """The counts and sumw2 of a histogram that is being edited."""

    values: Doubles
    variances: Doubles


def _same_bins(a: Contents, b: Contents, flow: bool) -> bool:
    return all(
        np.array_equal(read(a, flow), read(b, flow), equal_nan=True)
        for read in (Contents.values, Contents.variances)
    )


class Assigning(Indexing):
    """The methods that set bins."""

    @contextmanager
    def edit(self, *, flow: bool = False) -> Iterator[Bins]:
        """Gives arrays of `values` and `variances`, which become the bins when the block ends.

        After an exception the histogram is as it was.

        >>> h = Hist(Regular(2, 0, 2)).fill([0.5, 1.5], weight=[-1, 2])
        >>> with h.edit() as bins:
        ...     bins.values[bins.values < 0] = 0
        >>> h.values().tolist(), h.variances().tolist()
        ([0.0, 2.0], [1.0, 4.0])
        """
        if self.kind != "COUNT":
            raise TypeError("editing needs counts, but a profile holds means")
        started, before = c.hist_revision(self), self.copy()
        bins = Bins(before.values(flow).copy(), before.variances(flow).copy())
        yield bins
        if c.hist_revision(self) != started and not _same_bins(self, before, flow):
            raise RuntimeError("the bins changed while they were being edited: the edit is dropped")
        self._write(bins.values, bins.variances, flow)

    def __setitem__(self, key: object, value: Self | ArrayLike) -> None:
        """Sets bins from a histogram, which may add a label, or from an array.

        Bare numbers are Poisson counts if all are whole and not negative, and otherwise have no
        error. They cannot replace weighted bins: see `edit`. A last dimension of 2 more gives
        counts and sumw2. An open end of a slice takes in its flow bin if the array is that much
        longer.
        """
        items = self._items(key)
        if any(is_list(i) or is_step(i) or getattr(i, "step", None) is not None for i in items):
            raise TypeError("only single bins and plain slices can be assigned")
        if isinstance(value, Contents):
            places = map(self._place, range(self.ndim), items, self._shape())
            c.hist_assign_part(self, (c.hist_place * self.ndim)(*places), value)
        else:
            self._assign_array(items, value)

    def _place(self, number: int, item: Any, nbins: int) -> c.hist_place:
        """Labels go to C as they are, so that a new one is added only if all else succeeds."""
        located = type(item).__name__ == "loc" and getattr(item, "offset", None) == 0
        label = item.value if located else item
        if isinstance(label, str):
            return c.hist_place(string=encode(label, "a label"))
        if located and not self._has_edges(number) and isinstance(label, int | np.integer):
            integer = c_int64(int64(label, "a label"))
            return c.hist_place(integer=ctypes.pointer(integer))
        return c.hist_place(self._span(number, item, nbins)[:2], not isinstance(item, slice))

    def _assign_array(self, items: list[Any], value: ArrayLike) -> None:
        spans, array = self._spans(items), doubles(value, "what is assigned to bins")
        sliced = [i for i, item in enumerate(items) if isinstance(item, slice)]
        paired = array.shape[len(sliced) :] == (2,)
        if array.ndim not in (0, len(sliced) + paired):
            raise ValueError(
                f"{len(sliced)} axes are sliced, but the array has shape {array.shape}"
            )
        nbins = self._shape()
        for i, length in zip(sliced, array.shape or [1] * len(sliced), strict=False):
            spans[i] = self._fitted(i, spans[i], items[i], nbins[i], length)
        shape = [spans[i].stop - spans[i].start for i in sliced]
        parts = [array[..., 0], array[..., 1]] if paired else [array]
        counts, *sumw2 = (doubles(np.broadcast_to(part, shape), "bins") for part in parts)
        sumw2_address = sumw2[0].ctypes.data if paired else None
        c.hist_assign(self, as_ranges(spans), counts.ctypes.data, sumw2_address, counts.size)

    def _fitted(self, number: int, span: Span, item: slice, nbins: int, length: int) -> Span:
        """The span with or without the flow bins at its open ends, whichever `length` fits."""
        start = 0 if item.start is None else span.start
        stop = max(start, nbins if item.stop is None else span.stop)
        if length in (1, stop - start):
            return Span(start, stop, 1)
        if length == span.stop - span.start:
            return span
        with_flow = f" ({span.stop - span.start} with flow)" if span[:2] != (start, stop) else ""
        raise ValueError(
            f"the slice of {self._tag(number)} has {stop - start} bins{with_flow}, not {length}"
        )
