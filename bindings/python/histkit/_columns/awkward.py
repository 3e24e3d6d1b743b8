"""Awkward arrays, over the same buffers where the layout allows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .column import Nullable, Read, Unreadable
from .jagged import Jagged, counts_of, from_counts, spread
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
        return reader.read(_numbers(layout))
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
    if not _holds_text(layout):
        return _numbers(layout)
    if layout.is_indexed and layout.content.length <= layout.length:  # as categoricals are
        codes = layout.index.data
        codes = np.ma.masked_array(codes, codes < 0) if layout.is_option else codes
        return Coded(codes, layout.content.to_list())
    return layout.to_backend_array()


def _numbers(layout: Any) -> Any:
    """The values, on the layout's own device. Awkward's conversion needs masked arrays for options,
    and CuPy has none.
    """
    kind = type(layout).__name__
    if layout.is_option:
        missing = layout.mask_as_bool(valid_when=False)
        if kind == "ByteMaskedArray":  # the values are in their places already
            return Nullable(_numbers(layout.content[: layout.length]), missing)
        return spread(_numbers(layout.project()), missing)
    if layout.is_indexed:
        return _numbers(layout.project())
    if kind == "RegularArray" and layout.purelist_depth == 2:
        n, k = layout.length, layout.size
        return _numbers(layout.content[: n * k]).reshape(n, k)
    return layout.to_backend_array()


def _lists(layout: Any) -> Jagged:
    if layout.is_option:
        missing, present = layout.mask_as_bool(valid_when=False), _lists(layout.project())
        counts = np.zeros_like(missing, np.int64)
        counts[~missing] = counts_of(present.offsets)
        return from_counts(present.contents, counts, missing)
    if layout.is_indexed:
        layout = layout.project()
    if type(layout).__name__ != "ListOffsetArray":
        layout = layout.to_ListOffsetArray64(True)
    offsets = layout.offsets.data
    objects = layout.content[int(offsets[0]) : int(offsets[-1])]
    # An object may have a fixed number of weights, but no list of its own.
    if objects.purelist_depth > 1 and (not objects.purelist_isregular or _holds_text(objects)):
        raise Unreadable(ValueError, "has lists within lists: flatten the inner ones first")
    return Jagged(_flat(objects), offsets)
