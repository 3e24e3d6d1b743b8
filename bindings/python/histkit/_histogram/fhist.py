"""FHist.jl's constructors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import Doubles, whole
from .._axes import adopt_axis
from .._columns.arrange import hiding_masks
from .._columns.reader import Reader
from .base import as_axis
from .hist import Hist


def _one_each(given: Any, ndim: int, what: str) -> list[Any]:
    """Splits a tuple with an item for each axis. In 1D the item may come bare."""
    if ndim == 1:
        wrapped = isinstance(given, tuple) and len(given) == 1 and hasattr(given[0], "__len__")
        return [given[0] if wrapped else given]
    if not isinstance(given, tuple | list) or len(given) != ndim:
        found = f"of {len(given)}" if isinstance(given, tuple | list) else type(given).__name__
        raise TypeError(f"{what} must be a tuple of {ndim}, one for each axis, not one {found}")
    return list(given)


def _auto_edges(data: Any, nbins: int) -> Doubles:
    """Round edges that hold every finite value: about `nbins` bins, or Sturges' number for 0."""
    reader = Reader()
    column = reader.vector(data, "the data")
    if column.dictionary:
        raise TypeError("the data must hold real numbers, not text")
    hidden = hiding_masks([(column, c.HIST_PER_ENTRY)], reader)
    x = column.packed(c.HIST_PER_ENTRY)
    return adopt_axis(c.hist_axis_auto(x, hidden or None, nbins, reader.options())).edges


def _edges(columns: list[Any] | None, binedges: Any, nbins: Any, ndim: int) -> list[Any]:
    if binedges is not None:
        if nbins is not None:
            raise TypeError("give binedges or nbins, not both")
        return _one_each(binedges, ndim, "binedges")
    if columns is None:
        raise TypeError("give data, binedges or both")
    counts = list(nbins) if np.ndim(nbins) else [nbins] * ndim
    if len(counts) != ndim:
        raise TypeError(f"nbins must be one number, or one for each of {ndim} axes, not {nbins}")
    return [
        _auto_edges(column, 0 if count is None else whole(count, "nbins", 1))
        for column, count in zip(columns, counts, strict=True)
    ]


def _constructor(ndim: int) -> Callable[..., Hist]:
    def construct(
        data: Any = None,
        *,
        binedges: Any = None,
        weights: Any = None,
        nbins: int | tuple[int, ...] | None = None,
        overflow: bool = False,
        bincounts: ArrayLike | None = None,
        sumw2: ArrayLike | None = None,
        nentries: int | None = None,
        title: str = "",
    ) -> Hist:
        """A Hist, filled with data or holding the given bincounts, sumw2 and nentries.

        Above 1D, data and binedges are tuples with an item for each axis. With no binedges, there
        are about nbins round bins, or Sturges' number, that hold every finite value.
        """
        if data is None and weights is not None:
            raise TypeError("weights need data")
        if data is not None and (bincounts is not None or sumw2 is not None or nentries):
            raise TypeError("give data, or bincounts, sumw2 and nentries, not both")
        columns = None if data is None else _one_each(data, ndim, "data")
        edges = _edges(columns, binedges, nbins, ndim)
        h = Hist(*map(as_axis, edges, range(ndim)), overflow=overflow, title=title)
        if columns is not None:
            return h.fill(*columns, weight=weights)
        if bincounts is not None or sumw2 is not None:
            h._write(h.values() if bincounts is None else bincounts, sumw2, flow=False)
        elif nentries is None:
            return h
        h._set_entries(nentries, nentries)
        return h

    construct.__name__ = construct.__qualname__ = f"Hist{ndim}D"
    construct.__module__ = "histkit"
    return construct


Hist1D = _constructor(1)
Hist2D = _constructor(2)
Hist3D = _constructor(3)
