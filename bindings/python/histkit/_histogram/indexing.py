"""UHI indexing: turns what stands in brackets into ranges of bins for C."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from .._arguments import Doubles, doubles, sizes, whole
from .._axes import Boolean
from .._axes.categories import has_wildcards, matching_bins
from .._lib import declare, maker
from .._tags import loc
from .contents import Contents
from .handle import of_one_moment
from .operations import rebin_edges
from .total import add_up, hist_range

if TYPE_CHECKING:
    from typing_extensions import Self

    from .index_types import ForHistogram, ForNumber, Undecided

_slice = maker("hist_slice", c_void_p, c_void_p, c_void_p)
_select = maker("hist_select", c_void_p, c_size_t, c_void_p, c_size_t)
_find_string = declare("hist_find_string", c_int, c_void_p, c_size_t, c_char_p, POINTER(c_size_t))
_find_integer = declare("hist_find_integer", c_int, c_void_p, c_size_t, c_int64, POINTER(c_size_t))

HIST_SUM = -1  # ctypes wraps it to SIZE_MAX
_ALL = slice(None)


class Span(NamedTuple):
    """The bins from start up to stop. An open end takes in its flow bin."""

    start: int
    stop: int
    factor: int


def as_ranges(spans: list[Span]) -> Any:
    return (hist_range * len(spans))(*(hist_range(span.start, span.stop) for span in spans))


def is_list(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, np.ndarray) and item.ndim == 1)


def is_step(item: Any) -> bool:
    return item is sum or hasattr(item, "factor")


def _factor(step: Any) -> int:
    if step is None:
        return 1
    if step is sum:
        return HIST_SUM
    if isinstance(step, complex) and not step.real and step.imag.is_integer():
        return whole(int(step.imag), "a rebinning factor", 1, 63)
    if not hasattr(step, "factor"):
        raise TypeError(f"the step of a slice must be sum or rebin(...), not {step!r}")
    return 1 if step.factor is None else whole(step.factor, "a rebinning factor", 1, 63)


def _uneven_step(item: Any) -> Any:
    """The item's rebin, of any library, if it has groups or edges for a factor."""
    step = item.step if isinstance(item, slice) else item
    return step if getattr(step, "factor", 1) is None else None


def _new_edges(step: Any, old: Doubles, tag: str) -> Doubles:
    groups, edges, axis = (getattr(step, key, None) for key in ("groups", "edges", "axis"))
    if groups is None:
        new = doubles(getattr(axis, "edges", None) if edges is None else edges, "edges")
        if new.ndim != 1:
            raise ValueError(f"the edges of one axis must be flat, not of shape {new.shape}")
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
        """The bin of a plain label, found with no copy of the axis. None leaves it to the axis."""
        found = c_size_t()
        if type(label) is str and label.isprintable():
            failed = _find_string(self, number, label.encode(), found)
        else:
            fits = isinstance(label, int | np.integer) and -(2**63) <= label < 2**63
            failed = not fits or _find_integer(self, number, int(label), found)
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
                return whole(found + item.offset, "what a locator gives", -(2**63))
        if callable(item):
            return whole(item(self._searchable(number)), "what a locator gives", -(2**63))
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
        return possible and item not in self._searchable(number)._bins()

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
        found, (under, over) = self._located(number, item), self._flow(number)
        if found is None:
            return slice(item, None).indices(nbins)[0]
        return min(max(found, -under), nbins + over)

    def _span(self, number: int, item: Any, nbins: int) -> Span:
        if is_step(item):
            item = slice(None, None, item)
        if not isinstance(item, slice):
            found = self._bin(number, item, nbins)
            return Span(found, found + 1, HIST_SUM)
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
    @of_one_moment
    def __getitem__(self, key: Any) -> Any:
        """A count if no axis remains, else a new histogram."""
        items, h = self._items(key), self
        for number, item in enumerate(items):
            if is_list(item) or self._is_pattern(number, item):
                bins = sizes(h._selected(number, item if is_list(item) else [item]))
                h, items[number] = self._adopt(_select(h, number, bins, len(bins))), _ALL
        if h is not self and all(isinstance(item, slice) and item == _ALL for item in items):
            return h
        spans = h._spans(items)
        kept = [i for i, span in enumerate(spans) if span.factor != HIST_SUM]
        if kept:
            h = self._adopt(_slice(h, as_ranges(spans), sizes([span.factor for span in spans])))
            for position, number in enumerate(kept):
                if (step := _uneven_step(items[number])) is not None:
                    if not self._has_edges(number):
                        raise TypeError(
                            f"rebin needs an axis with edges, but {self._tag(number)} holds "
                            "categories: h.group adds those up"
                        )
                    edges = _new_edges(step, h._axis(position).edges, self._tag(number))
                    h = self._adopt(rebin_edges(h, position, edges.ctypes.data, edges.size))
            return h
        count = c_double()
        add_up(h, as_ranges(spans), count, None)
        return count.value
