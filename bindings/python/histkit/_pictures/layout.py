"""Where bins are drawn, and what is drawn in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._arguments import Doubles
from .._axes import Axis

if TYPE_CHECKING:
    from .._histogram.base import Histogram

MOST_TABLE_LABELS = 64  # on each axis, as in print(h)


def holds_integers(axis: Axis) -> bool:
    """Whether it has edges, and each bin stands for one integer."""
    return axis._has_edges and axis.traits.discrete


def bin_texts(axis: Axis) -> list[str] | None:
    """Its categories, or the labels that ROOT gave its bins, if any."""
    if not axis._has_edges:
        return [str(label) for label in axis]
    if labels := axis.bin_labels:
        edges = axis.edges
        return [label or f"[{edges[i]:g}, {edges[i + 1]:g})" for i, label in enumerate(labels)]
    return None


def drawn_edges(axis: Axis) -> Doubles:
    """Finite edges. Integers are centred in their bins, and an infinite bin gets the mean width."""
    edges = axis.edges
    if holds_integers(axis):
        return edges - 0.5
    finite = edges[np.isfinite(edges)]
    if len(finite) == len(edges):
        return edges
    first, last = (finite[0], finite[-1]) if len(finite) else (0.0, 0.0)
    width = (last - first) / (len(finite) - 1) if len(finite) > 1 else abs(first) or 1.0
    return np.nan_to_num(edges, neginf=first - width, posinf=last + width)


def drawn_values(h: Histogram, flow: bool = False) -> Doubles:
    """The values, with NaN where a profile has no entries: that mean of 0 is no measurement."""
    values = h.values(flow)
    return np.where(h.counts(flow) == 0, np.nan, values) if h.kind == "MEAN" else values


def drawn_errors(h: Histogram, flow: bool = False, poisson: bool | None = None) -> Doubles:
    """The lengths of the bars below and above. By default, Poisson's are for unweighted counts."""
    values, variances = h.values(flow), h.variances(flow)
    if poisson is None:
        whole = (values == variances) & (values == np.floor(values))
        poisson = h.kind == "COUNT" and bool(whole.all())
    with np.errstate(invalid="ignore"):
        errors: Doubles = np.abs(
            np.subtract(h.poisson_interval(flow=flow), values)
            if poisson
            else np.sqrt([variances] * 2)
        )
    return np.where(np.isfinite(errors), errors, np.nan)


def is_table(h: Histogram) -> bool:
    """Whether it is shown as numbers, like a cutflow of several samples."""
    return h.ndim == 2 and max(h.shape) <= MOST_TABLE_LABELS and all(map(bin_texts, h.axes))


def table_texts(h: Histogram) -> list[list[str]]:
    """Large counts are in full, since those of a cutflow may differ only in their last digits."""
    empty = (h.counts() == 0) & (h.kind == "MEAN")
    return [
        [
            "" if blank else format(value, ".0f" if 1e5 <= abs(value) < 1e15 else "g")
            for value, blank in zip(*column, strict=True)
        ]
        for column in zip(h.values(), empty, strict=True)
    ]
