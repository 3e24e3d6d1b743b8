"""A ROOT histogram as ours."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .._arguments import Doubles
from .._axes import Axis, Category, Regular, Variable
from .._histogram.contents import Contents
from .._lib import HIST_PROFILE, warn
from . import blocks
from .root_objects import RootAxis, RootHistogram, fixed_edges, read_object, visible_entries

_OTHER_ERRORS = {
    "s": "the spread, which spread() gives",
    "i": "1 / sqrt(12 n) in bins with no spread",
    "g": "1 / sqrt(sum of weights), which follows from weights()",
}


def _added_as(bin_type: type[Any], counts: Doubles, bins: tuple[Any, ...], w: Doubles) -> Doubles:
    """Floats round at each step. Integers drop each weight's fraction, and stop at their limit."""
    if np.issubdtype(bin_type, np.floating):
        rounded = counts.astype(bin_type)
        np.add.at(rounded, bins, w.astype(bin_type))
        return rounded.astype(np.float64)
    np.add.at(counts, bins, np.trunc(w))
    limit = float(np.iinfo(bin_type).max)
    return counts.clip(-limit, limit)


def _add_buffered(source: RootHistogram, sums: Doubles) -> int:
    """Adds, and counts, the entries that ROOT would fill when the histogram is first used."""
    w, *columns = source.buffered.T
    bins = []
    for axis, x in zip(source.axes, columns, strict=False):
        if axis.lo >= axis.hi or (axis.extends and not np.all((axis.lo <= x) & (x < axis.hi))):
            raise ValueError(
                "its entries are still buffered, and ROOT has yet to choose its edges: "
                "call BufferEmpty(1) before writing it"
            )
        edges = axis.edges
        if not len(edges):
            edges = np.append(fixed_edges(axis.nbins, axis.lo, axis.hi)[:-1], axis.hi)
        bins.append(np.searchsorted(edges, x, side="right"))
    if len(columns) > len(source.axes):
        y, (lo, hi) = columns[-1], source.value_range
        kept = (lo == hi) | ((lo <= y) & (y <= hi))
        terms = np.stack([w, w * w, w * y, w * y * y], axis=-1)
        np.add.at(sums, tuple(along[kept] for along in bins), terms[kept])
        return int(kept.sum())
    sums[..., 0] = _added_as(source.bin_type, sums[..., 0], tuple(bins), w)
    np.add.at(sums[..., 1], tuple(bins), w * w)
    return len(w)


def _labels(axis: RootAxis) -> dict[int, str]:
    """By rising bin. A label is taken off by setting it to "", but one such may be meant."""
    labels = {i: text for i, text in sorted(axis.labels.items()) if 1 <= i <= axis.nbins}
    written = {i: text for i, text in labels.items() if text}
    return labels if len(written) + 1 == len(labels) == axis.nbins else written


def _why_not_categories(axis: RootAxis, filled: list[int]) -> str | None:
    labels = _labels(axis)
    if len(set(labels.values())) < len(labels):
        return "some are repeated"
    if 0 in filled or axis.nbins + 1 in filled:
        return "a flow bin is filled, which a category axis lacks"
    if any(i not in labels for i in filled):
        return "a bin with no label is filled"
    if max(labels) > len(labels) and not axis.alphanumeric:  # spare bins come last
        return "only some bins have one"
    return None


def convert_axis(axis: RootAxis, number: int, filled: list[int], where: str = "") -> Axis:
    """Ours, given the bins that are filled. Fixed bins get their edges by our own rule."""
    title = "" if axis.title == f"Axis {number}" else axis.title  # hist's word for no title
    if labels := _labels(axis):
        why = _why_not_categories(axis, filled)
        if not why:
            return Category(list(labels.values()), label=title, growth=axis.extends)
        warn(f"{where}the labels of axis {number} are left out, and it stays numeric: {why}")
    if len(axis.edges):
        return Variable(axis.edges, label=title)
    return Regular(axis.nbins, axis.lo, axis.hi, label=title)


def _dense_sums(source: RootHistogram) -> Doubles:
    shape = [axis.nbins + 2 for axis in source.axes]
    if any(len(array) != math.prod(shape) for array in source.sums):
        raise ValueError(f"its arrays do not have the {math.prod(shape)} bins of its axes")
    return np.stack([array.reshape(shape, order="F") for array in source.sums], axis=-1)


def from_root(given: Any, where: str = "") -> Contents:
    """From an object of uproot or PyROOT. `where` starts each warning."""
    source = read_object(given)
    cells, axes = _dense_sums(source), []
    entries = source.entries + (_add_buffered(source, cells) if len(source.buffered) else 0)
    for number, theirs in enumerate(source.axes):
        others = tuple(i for i in range(cells.ndim) if i != number)
        filled = np.flatnonzero(cells.any(axis=others)).tolist() if theirs.labels else []
        axes.append(convert_axis(theirs, number, filled, where))
        if isinstance(axes[-1], Category):
            cells = cells.take(list(_labels(theirs)), axis=number)
    if source.error_option:
        warn(
            f"{where}its errors become those of the mean. With the option "
            f"{source.error_option!r}, ROOT shows {_OTHER_ERRORS[source.error_option]}"
        )
    h, profile = Contents(), len(source.sums) > 2
    h._create(axes, False, source.title, HIST_PROFILE if profile else 0)
    # ROOT keeps the count in a double, which after scaling or projecting is only an estimate.
    if float(entries).is_integer() and 0 <= entries < 2**63:
        h._set_entries(visible_entries(source.note, int(entries)), int(entries))
    blocks.write_dense(h, np.insert(cells, 2, 0, axis=-1) if profile else cells)  # the pivot is 0
    return h
