"""Columns with a list of objects for each event."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .column import Array, Column, Unreadable, unpacked

if TYPE_CHECKING:
    from .reader import Reader


class Jagged:
    """The objects of all events, end to end, and the n + 1 offsets that divide them into events."""

    __slots__ = ("contents", "offsets")

    def __init__(self, contents: Any, offsets: Any):
        self.contents = contents
        self.offsets = offsets


class WithGaps(Jagged):
    """One in which some events are missing. They have no objects."""

    __slots__ = ("missing",)

    def __init__(self, contents: Any, offsets: Any, missing: Array):
        super().__init__(contents, offsets)
        self.missing = missing


def from_counts(contents: Any, counts: Any, missing: Array | None = None) -> Jagged:
    """`counts` has the number of objects in each event."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=offsets[1:])
    if missing is None or not missing.any():
        return Jagged(contents, offsets)
    return WithGaps(contents, offsets, missing)


def as_lists(contents: Any, counts: Array, missing: Array | None) -> Any:
    """For a table's column, in which lists of one value each are a flat column."""
    flat = len(counts) and (counts == 1).all()
    return contents if flat else from_counts(contents, counts, missing)


def holds_lists(array: Array) -> bool:
    """Whether it is an array of objects that are lists, as pandas and uproot make them."""
    first = next((item for item in array.flat if item is not None), None)
    listed = isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0
    return listed and array.ndim == 1


def join_lists(array: Array) -> Any:
    """Copies them end to end. None is a missing event."""
    missing = np.array([item is None for item in array])
    try:
        counts = np.array([0 if item is None else len(item) for item in array])
        filled = array[counts > 0]
        contents = np.concatenate(filled) if len(filled) else np.empty(0)
    except (TypeError, ValueError) as error:
        raise Unreadable(TypeError, f"mixes lists with other things: {error}") from None
    return as_lists(contents, counts, missing)


def read_jagged(jagged: Jagged, reader: Reader) -> Column:
    """Its offsets are read once it is known whether the fill needs them."""
    column = unpacked(reader.read(jagged.contents))
    if column.jagged is not None or not column.shape:
        raise Unreadable(
            ValueError, "must have a flat array as its contents, not lists within lists"
        )
    column.jagged = jagged
    return column


def counts_of(offsets: Any) -> Any:
    """The number of objects in each event, in the array library of the offsets."""
    offsets = (
        offsets
        if hasattr(offsets, "__dlpack__") and hasattr(offsets, "ndim")
        else np.asarray(offsets)
    )
    return offsets[1:] - offsets[:-1]


def same_events(a: Jagged, b: Jagged) -> bool:
    """Whether each event has the same number of objects in both."""
    if a.offsets is b.offsets:
        return True
    if len(a.offsets) != len(b.offsets):
        return False
    return bool((counts_of(a.offsets) == counts_of(b.offsets)).all())


def without_gaps(columns: Sequence[Jagged]) -> Sequence[Jagged]:
    """Empties, in all of them, the events that are missing in any."""
    gaps = [jagged.missing for jagged in columns if isinstance(jagged, WithGaps)]
    if not gaps or len({len(jagged.offsets) for jagged in columns}) > 1:
        return columns
    present = ~reduce(np.logical_or, gaps)
    return [_only(jagged, present) for jagged in columns]


def _only(jagged: Jagged, present: Array) -> Jagged:
    counts, contents = counts_of(jagged.offsets), jagged.contents
    if not counts[~present].any():
        return jagged
    contents = np.asarray(contents) if isinstance(contents, Sequence) else contents
    return from_counts(contents[present.repeat(counts.astype(np.intp))], counts * present)
