"""UHI indexing: turns what stands in brackets into ranges of bins for C."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import c_double, c_size_t
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .. import _c as c
from .._arguments import Doubles, flat_edges, int64, sizes, whole
from .._axes import Boolean
from .._axes.categories import has_wildcards, matching_bins
from .._tags import loc
from .contents import Contents
from .handle import snapshot

if TYPE_CHECKING:
    from typing_extensions import Self

    from .index_types import ForHistogram, ForNumber, Undecided


_ALL = slice(None)


class Span(NamedTuple):
    """The bins from start up to stop, where -1 is underflow, and their factor for hist_slice."""

    start: int
    stop: int
    factor: int


def as_ranges(spans: list[Span]) -> Any:
    return (c.hist_range * len(spans))(*(c.hist_range(span.start, span.stop) for span in spans))


def is_list(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, np.ndarray) and item.ndim == 1)


def is_step(item: Any) -> bool:
    return item is sum or hasattr(item, "factor")


def _factor(step: Any) -> int:
    if step is None:
        return 1
    if step is sum:
        return c.HIST_SUM
    if isinstance(step, complex) and not step.real and step.imag.is_integer():
        return whole(int(step.imag), "a rebinning factor", 1, 63)
    if not hasattr(step, "factor"):
        raise TypeError(f"the step of a slice must be sum or rebin(...), not {step!r}")
    return 1 if step.factor is None else whole(step.factor, "a rebinning factor", 1, 63)


def _uneven_step(item: Any) -> Any:
    """The item's rebin, of any library, if that has groups or edges in place of a factor."""
    step = item.step if isinstance(item, slice) else item
    return step if getattr(step, "factor", 1) is None else None


def _new_edges(step: Any, old: Doubles, tag: str) -> Doubles:
    groups, edges, axis = (getattr(step, key, None) for key in ("groups", "edges", "axis"))
    if groups is None:
        new = flat_edges(getattr(axis, "edges", None) if edges is None else edges)
    else:
        counts = [whole(n, "the number of bins in a group", 1) for n in groups]
        if sum(counts) != len(old) - 1:
            raise ValueError(
                f"the groups hold {sum(counts)} bins, but the slice of {tag} has {len(old) - 1}"
            )
        new = old[np.cumsum([0, *counts])]
    if axis is not None and not (len(axis) + 1 == len(new) and np.allclose(axis.edges, new)):
        raise ValueError(f"rebinning keeps edges of {tag}, so it cannot move them to {axis!r}")
    return new


class Indexing(Contents):
    """h[...] reads one bin or makes a slice."""

    __iter__ = None  # or Python would loop by index, which means nothing above 1D

    def _items(self, key: Any) -> list[Any]:
        """One index for each axis."""
        if isinstance(key, Mapping):
            given = {self._number(axis): item for axis, item in key.items()}
            if len(given) < len(key):
                raise IndexError(f"an axis is given twice among {list(key)}")
            return [given.get(i, _ALL) for i in range(self.ndim)]
        items = list(key) if isinstance(key, tuple) else [key]
        gaps = [i for i, item in enumerate(items) if item is ...]
        if len(gaps) > 1:
            raise IndexError("an index can hold only one ellipsis")
        if gaps:
            items[gaps[0] : gaps[0] + 1] = [_ALL] * (self.ndim - len(items) + 1)
        if len(items) != self.ndim:
            raise IndexError(f"the histogram has {self.ndim} axes, but the index has {len(items)}")
        return items

    def _category_bin(self, number: int, label: Any) -> int | None:
        """The bin of a label, found without copying the axis. On None, ask the axis itself."""
        found = c_size_t()
        if type(label) is str and label.isprintable():
            failed = c.hist_find_string(self, number, label.encode(), found)
        else:
            fits = isinstance(label, int | np.integer) and -(2**63) <= label < 2**63
            failed = not fits or c.hist_find_integer(self, number, int(label), found)
        return None if failed else found.value

    def _located(self, number: int, item: Any) -> int | None:
        """The bin that a locator or a label stands for, or None for a plain index."""
        if isinstance(item, complex) and not item.real:
            item = loc(item.imag)
        elif isinstance(item, bool | np.bool_) and isinstance(self._searchable(number), Boolean):
            item = loc(int(item))
        elif isinstance(item, str):
            if self._has_edges(number):
                raise TypeError(f"{self._tag(number)} has edges, so no category {item!r}")
            item = loc(item)
        if type(item) is loc and not self._has_edges(number):
            found = self._category_bin(number, item.value)
            if found is not None:
                return int64(found + item.offset, "what a locator gives")
        if callable(item):
            return int64(item(self._searchable(number)), "what a locator gives")
        if isinstance(item, bool) or not hasattr(item, "__index__"):
            raise TypeError(f"an index must be an integer, a label or loc(value), not {item!r}")
        return None

    def _bin(self, number: int, item: Any, nbins: int) -> int:
        found, (under, over) = self._located(number, item), self._flow(number)
        if found is None and -nbins <= item < nbins:
            return int(item) % nbins
        if found is not None and -under <= found < nbins + over:
            return found
        raise IndexError(f"{self._tag(number)} has {nbins} bins, so no bin {item!r}")

    def _is_pattern(self, number: int, item: Any) -> bool:
        """A label that is there stands for itself, whatever characters it has."""
        possible = has_wildcards(item) and not self._has_edges(number)
        return possible and item not in self._searchable(number)._bins

    def _selected(self, number: int, items: Any) -> list[int]:
        """The bins for a list of indices. A pattern adds those that are not listed otherwise."""
        nbins, patterns = self._shape()[number], [self._is_pattern(number, one) for one in items]
        bins: list[int] = []
        for item, pattern in zip(items, patterns, strict=True):
            if pattern:
                bins += matching_bins(self._searchable(number), item)
            else:
                bins.append(self._bin(number, item, nbins) % 2**64)
        return list(dict.fromkeys(bins)) if any(patterns) else bins

    def _end(self, number: int, item: Any, nbins: int) -> int:
        """The start or stop of a slice, clipped to the axis."""
        found, (under, over) = self._located(number, item), self._flow(number)
        if found is None:
            return slice(item, None).indices(nbins)[0]
        return min(max(found, -under), nbins + over)

    def _span(self, number: int, item: Any, nbins: int) -> Span:
        if is_step(item):
            item = slice(None, None, item)
        if not isinstance(item, slice):
            found = self._bin(number, item, nbins)
            return Span(found, found + 1, c.HIST_SUM)
        under, over = self._flow(number)
        start = -under if item.start is None else self._end(number, item.start, nbins)
        stop = nbins + over if item.stop is None else self._end(number, item.stop, nbins)
        return Span(start, max(start, stop), _factor(item.step))

    def _spans(self, items: list[Any]) -> list[Span]:
        return list(map(self._span, range(self.ndim), items, self._shape()))

    @overload
    def __getitem__(self, key: ForNumber) -> float: ...
    @overload
    def __getitem__(self, key: ForHistogram) -> Self: ...
    @overload
    def __getitem__(self, key: Undecided) -> Any: ...
    @snapshot
    def __getitem__(self, key: Any) -> Any:
        """A count if no axis remains, else a new histogram."""
        items, h = self._items(key), self
        for number, item in enumerate(items):
            if is_list(item) or self._is_pattern(number, item):
                bins = sizes(h._selected(number, item if is_list(item) else [item]))
                h, items[number] = self._adopt(c.hist_select(h, number, bins, len(bins))), _ALL
        if h is not self and all(isinstance(item, slice) and item == _ALL for item in items):
            return h
        spans = h._spans(items)
        if any(span.factor != c.HIST_SUM for span in spans):
            return h._sliced(items, spans)
        count = c_double()
        c.hist_sum(h, as_ranges(spans), count, None)
        return count.value

    def _sliced(self, items: list[Any], spans: list[Span]) -> Self:
        """C slices and joins bins evenly. Uneven rebinning follows, one axis at a time."""
        factors = sizes([span.factor for span in spans])
        h = self._adopt(c.hist_slice(self, as_ranges(spans), factors))
        kept = [i for i, span in enumerate(spans) if span.factor != c.HIST_SUM]
        for position, number in enumerate(kept):
            if (step := _uneven_step(items[number])) is None:
                continue
            if not self._has_edges(number):
                raise TypeError(
                    f"rebin needs an axis with edges, but {self._tag(number)} holds "
                    "categories: h.group adds those up"
                )
            edges = _new_edges(step, h._axis(position).edges, self._tag(number))
            h = self._adopt(c.hist_rebin_edges(h, position, edges.ctypes.data, edges.size))
        return h
