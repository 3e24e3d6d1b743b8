"""Columns with a list of objects for each event."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arguments import masked_as_none
from .column import Array, Column, Nullable, Unreadable, unpacked
from .labels import Coded, is_missing

if TYPE_CHECKING:
    from .reader import Reader

DIFFERENT_EVENTS = "the jagged columns differ in the number of objects per event"


class Jagged:
    """The objects of all events, end to end, and the n + 1 offsets that divide them into events."""

    __slots__ = ("contents", "offsets")

    def __init__(self, contents: Any, offsets: Any):
        self.contents = contents
        self.offsets = offsets

    def __repr__(self) -> str:
        return f"Jagged({self.contents!r}, {self.offsets!r})"


class WithGaps(Jagged):
    """A Jagged in which some events are missing. Those have no objects."""

    __slots__ = ("missing",)

    def __init__(self, contents: Any, offsets: Any, missing: Array):
        super().__init__(contents, offsets)
        self.missing = missing


def from_counts(contents: Any, counts: Any, missing: Array | None = None) -> Jagged:
    """`counts` has the number of objects in each event."""
    offsets = np.zeros_like(counts, np.int64, shape=len(counts) + 1)
    offsets[1:] = counts.cumsum(dtype=np.int64)
    if missing is None or not missing.any():
        return Jagged(contents, offsets)
    return WithGaps(contents, offsets, missing)


def holds_lists(array: Array) -> bool:
    """Whether it is an array of objects that are lists, as pandas and uproot make them."""
    first = next((item for item in array.flat if not is_missing(item)), None)
    listed = isinstance(first, list | tuple) or getattr(first, "ndim", 0) > 0
    return listed and array.ndim == 1


def join_lists(array: Array) -> Jagged:
    """Copies the lists in an array of objects end to end. None is a missing event."""
    missing = np.array([is_missing(item) for item in array])
    try:
        counts = np.array([0 if is_missing(item) else len(item) for item in array])
        filled = masked_as_none(array[counts > 0].tolist())
        contents = np.concatenate(filled) if len(filled) else np.empty(0)
    except (TypeError, ValueError) as error:
        raise Unreadable(TypeError, f"mixes lists with other things: {error}") from None
    return from_counts(contents, counts, missing)


def read_jagged(jagged: Jagged, reader: Reader) -> Column:
    """Reads the contents. The offsets are left to `arrange`, since several columns share them."""
    column = unpacked(reader.read(jagged.contents))
    if type(column) is not Column or column.jagged is not None or not column.shape:
        raise Unreadable(ValueError, "must have flat contents, not lists within lists")
    column.jagged = jagged
    return column


def counts_of(offsets: Any) -> Any:
    """The number of objects in each event, in the array library of the offsets."""
    if not (hasattr(offsets, "__dlpack__") and hasattr(offsets, "ndim")):
        offsets = np.asarray(offsets)
    return offsets[1:] - offsets[:-1]


def same_events(a: Jagged, b: Jagged) -> bool:
    """Whether each event has the same number of objects in both."""
    if a.offsets is b.offsets:
        return True
    if len(a.offsets) != len(b.offsets):
        return False
    return bool((counts_of(a.offsets) == counts_of(b.offsets)).all())


def longest(lists: Sequence[Jagged]) -> Jagged:
    """Offsets that give each event the most objects that any of these gives it."""
    whole = [each for each in lists if not isinstance(each, WithGaps)]
    if len({len(each.offsets) for each in lists}) > 1:
        raise ValueError(DIFFERENT_EVENTS)
    if whole:
        return whole[0]
    return from_counts(None, reduce(np.maximum, (counts_of(each.offsets) for each in lists)))


def spread(present: Any, missing: Any) -> Nullable:
    """Puts the values that are present in the rows that are not missing."""
    if isinstance(present, Coded):
        return Nullable(Coded(spread(present.codes, missing).values, present.labels), missing)
    if not len(present):  # Booleans, since those can stand for any argument
        shape = len(missing), *getattr(present, "shape", ())[1:]
        return Nullable(np.zeros_like(missing, shape=shape), missing)
    return Nullable(present[(~missing).cumsum() - 1], missing)


def padded(column: Column, full: Jagged, reader: Reader) -> Column:
    """The column with the offsets of `full`: its missing events are filled with missing objects."""
    lists = column.jagged
    differs = counts_of(lists.offsets) != counts_of(full.offsets)
    if not differs.any():
        return column
    if not isinstance(lists, WithGaps) or (differs & ~lists.missing).any():
        raise ValueError(DIFFERENT_EVENTS)
    counts = counts_of(full.offsets)
    if (counts < 0).any():
        raise ValueError("the offsets must not fall")
    ends = counts.cumsum()  # CuPy cannot repeat by an array
    events = np.searchsorted(ends, np.arange(int(ends[-1]), like=ends), side="right")
    return read_jagged(Jagged(spread(lists.contents, differs[events]), full.offsets), reader)
