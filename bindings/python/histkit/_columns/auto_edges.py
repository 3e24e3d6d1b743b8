"""Automatic edges for a column of data."""

from __future__ import annotations

from ctypes import POINTER, c_char_p, c_size_t
from typing import Any

import numpy as np

from .. import _lib
from .. import _structs as c
from .._axes import adopt_axis
from .._histogram.fill import fill_options
from .arrays import LEGACY_STREAM
from .reader import Reader

_axis_auto = _lib.maker(
    "hist_axis_auto", c_char_p, c_char_p, c_size_t, POINTER(c.hist_fill_options)
)


def auto_edges(data: Any, nbins: int = 0) -> np.ndarray[Any, np.dtype[np.float64]]:
    """Round edges that hold every finite value: about `nbins` bins, or Sturges' number for 0."""
    reader = Reader(LEGACY_STREAM)
    view = reader.vector(data, "the data")[0]
    hidden = reader.hidden([(view, None)], c.HIST_PER_ENTRY)
    options = fill_options(reader, None, gpu=False)
    column = view.column(c.HIST_PER_ENTRY)
    return adopt_axis(_axis_auto(column, hidden[0] if hidden else None, nbins, options)).edges
