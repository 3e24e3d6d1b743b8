"""Automatic edges for a column of data."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _c as c
from .._axes import adopt_axis
from .arrange import hiding_masks
from .reader import Reader


def auto_edges(data: Any, nbins: int = 0) -> np.ndarray[Any, np.dtype[np.float64]]:
    """Round edges that hold every finite value: about `nbins` bins, or Sturges' number for 0."""
    reader = Reader()
    column = reader.vector(data, "the data")
    if column.dictionary:
        raise TypeError("the data must hold real numbers, not text")
    hidden = hiding_masks([(column, c.HIST_PER_ENTRY)], reader)
    options = reader.options()
    x = column.packed(c.HIST_PER_ENTRY)
    return adopt_axis(c.hist_axis_auto(x, hidden or None, nbins, options)).edges
