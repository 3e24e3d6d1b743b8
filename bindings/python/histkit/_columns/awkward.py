"""Awkward arrays, over the same buffers where the layout allows."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .column import Read, Unreadable
from .jagged import Jagged, WithGaps
from .labels import Coded

if TYPE_CHECKING:
    from .reader import Reader


def read_awkward(array: Any, reader: Reader) -> Read:
    """A flat column, a matrix or a jagged column."""
    layout = array.layout
    if layout.fields:
        raise Unreadable(TypeError, f"holds records: pick one of the fields {layout.fields}")
    if layout.purelist_depth < 1:
        raise Unreadable(TypeError, f"mixes numbers and lists: its type is {array.type}")
    if hasattr(layout, "materialize"):  # releases without it have no lazy buffers
        layout = layout.materialize()
    if layout.purelist_depth == 1:
        return reader.read(_flat(layout))
    if layout.purelist_isregular and not _holds_text(layout):
        return reader.read(layout.to_backend_array())
    if layout.purelist_depth > 2:
        raise Unreadable(ValueError, "has lists within lists: flatten the inner ones first")
    return reader.read(_lists(layout))


def refuse_lazy(_: Any, reader: Reader) -> NoReturn:
    """For dask-awkward, whose arrays hold no values."""
    raise Unreadable(TypeError, "is a dask-awkward array: use histkit.dask.fill, or compute it")


def _holds_text(layout: Any) -> bool:
    while layout.parameter("__array__") not in ("string", "bytestring"):
        if not hasattr(layout, "content"):
            return False
        layout = layout.content
    return True


def _flat(layout: Any) -> Any:
    encoded = layout.is_indexed and layout.content.length <= layout.length  # as categoricals are
    if encoded and _holds_text(layout):
        codes = layout.index.data
        codes = np.ma.masked_array(codes, codes < 0) if layout.is_option else codes
        return Coded(codes, layout.content.to_list())
    return layout.to_backend_array()


def _lists(layout: Any) -> Jagged:
    ak, missing = sys.modules["awkward"], None
    if layout.is_option:
        missing = ak.to_numpy(ak.is_none(layout))
        layout = ak.fill_none(layout, [], axis=0, highlevel=False)
    if layout.is_indexed:
        layout = layout.project()
    if type(layout).__name__ != "ListOffsetArray":
        layout = layout.to_ListOffsetArray64(True)
    offsets = layout.offsets.data
    contents = _flat(layout.content[int(offsets[0]) : int(offsets[-1])])
    if missing is None or not missing.any():
        return Jagged(contents, offsets)
    return WithGaps(contents, offsets, missing)
