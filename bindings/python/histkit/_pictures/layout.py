"""Where bins are drawn, and what is drawn in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._arguments import Doubles
from .._axes import Axis

if TYPE_CHECKING:
    from .._histogram.base import Histogram


def holds_integers(axis: Axis) -> bool:
    """Whether it has edges, and each bin stands for one integer."""
    return axis._has_edges and axis.traits.discrete


def drawn_edges(axis: Axis) -> Doubles:
    """Finite edges. An integer is amid its bin, and an infinite bin has the mean width."""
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
