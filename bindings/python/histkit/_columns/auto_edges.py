"""Automatic edges for a column of data."""

from __future__ import annotations

from ctypes import c_char_p, c_size_t, c_void_p
from typing import Any

import numpy as np

from .. import _lib
from .. import _structs as c
from .._axes import adopt_axis
from .._histogram.fill import fill_options
from .arrange import hiding_masks
from .device import LEGACY_STREAM
from .reader import Reader

_axis_auto = _lib.maker("hist_axis_auto", c_char_p, c_char_p, c_size_t, c_void_p)


def auto_edges(data: Any, nbins: int = 0) -> np.ndarray[Any, np.dtype[np.float64]]:
    """Round edges that hold every finite value: about `nbins` bins, or Sturges' number for 0."""
    reader = Reader(LEGACY_STREAM)
    column = reader.vector(data, "the data")
    if column.dictionary:
        raise TypeError("the data must hold real numbers, not text")
    hidden = hiding_masks([(column, c.HIST_PER_ENTRY)], reader)
    options = fill_options(reader, None, gpu=False)
    x = column.packed(c.HIST_PER_ENTRY)
    return adopt_axis(_axis_auto(x, hidden or None, nbins, options)).edges
