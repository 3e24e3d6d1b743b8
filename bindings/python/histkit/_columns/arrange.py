"""Decides what each column of a fill has a value for: an entry, an event or a weight column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _structs as c
from .._axes import Category
from .column import Column, unpacked
from .jagged import Jagged, same_events, without_gaps
from .variations import lists_as_matrix, naming_axes

if TYPE_CHECKING:
    from .reader import Reader

NO_DICTIONARY = bytes(c.COLUMN.size)

# The hist_columns, the numbers of weights and masks, and where the offsets and dictionaries start.
Packed = tuple[list[bytes], int, int, int, int]


def check_vector(column: Column, given: Any, what: str) -> None:
    """A matrix of one column passes."""
    if column.shape[1:] not in ((), (1,)):
        hint = ": for lists, use ak.from_regular(array)" if hasattr(given, "layout") else ""
        raise ValueError(f"{what} must have one dimension, not the shape {column.shape}{hint}")


@dataclass
class Arrangement:
    """The arguments of one fill: coordinates, a profile's value, weights and mask, in order."""

    reader: Reader
    h: Any
    given: Sequence[Any]
    columns: list[Column]
    roles: Sequence[str]
    coords: range
    weights: range
    offsets: Any

    def packed(self) -> Packed:
        """It raises if the arguments do not fit together."""
        self._check()
        if self.offsets is not None:
            self._divide_coordinates()
        per_weight = lists_as_matrix(self)
        offsets = self._shared_offsets()
        per_weight = per_weight or naming_axes(self)
        flat = c.HIST_PER_ENTRY if offsets is None else c.HIST_PER_EVENT

        packed = []
        for i, column in enumerate(self.columns):
            per = flat if column.jagged is None else c.HIST_PER_ENTRY
            if i in per_weight:
                per = c.HIST_PER_WEIGHT
                if column.hidden is not None:
                    raise ValueError(f"{self.roles[i]} lacks the category of a weight column")
            packed.append(column.packed(per))
        packed += hiding_masks(self.columns, flat, self.reader)
        n_weights = self.count_weights()
        n_masks = len(packed) - self.weights.stop

        at_offsets = at_dictionaries = 0
        if offsets is not None:
            at_offsets = _count_columns(packed)
            packed.append(offsets)
        if any(column.dictionary for column in self.columns):
            at_dictionaries = _count_columns(packed)
            packed += [self.columns[i].dictionary or NO_DICTIONARY for i in self.coords]
        return packed, n_weights, n_masks, at_offsets, at_dictionaries

    def count_weights(self) -> int:
        return sum(self.columns[i].width for i in self.weights)

    def jagged(self) -> list[int]:
        return [i for i, column in enumerate(self.columns) if column.jagged is not None]

    def flat_vectors(self) -> list[int]:
        """The coordinates that could name weight columns: no scalars, lists or chunks."""
        flat = (i for i in self.coords if self.offsets is not None or not self.columns[i].jagged)
        return [i for i in flat if self.columns[i].shape and not self.columns[i].of_chunk]

    def has_categories(self, i: int) -> bool:
        known = self.h is not None and i in self.coords and i < self.h.ndim
        return known and isinstance(self.h._axis(i), Category)

    def _check(self) -> None:
        for i, (column, role) in enumerate(zip(self.columns, self.roles, strict=True)):
            if column.of_bytes and not self.has_categories(i):
                raise TypeError(f"{role} holds bytes, but takes numbers")
            if column.undecided and i >= self.weights.stop:
                raise ValueError(f"{role} has missing values: replace them, as by fill_null(False)")
            if column.dictionary and i not in self.coords:
                raise TypeError(f"{role} takes numbers, not strings")
            if i not in self.weights or len(self.weights) > 1:
                check_vector(column, self.given[i], role)
            elif len(column.shape) > 2 or column.shape[1:] == (0,):
                raise ValueError(
                    f"the weight must have the shape (entries,) or (entries, k), not {column.shape}"
                )

    def _divide_coordinates(self) -> None:
        for i in range(self.weights.start):
            if self.columns[i].jagged is not None:
                raise TypeError("offsets= is for flat coordinates, but these are jagged already")
            self.columns[i].jagged = Jagged(self.given[i], self.offsets)

    def _shared_offsets(self) -> bytes | None:
        """The offsets of the jagged columns, which must agree."""
        jagged = self.jagged()
        if not jagged:
            return None
        lists = without_gaps([self.columns[i].jagged for i in jagged])
        for i, kept in zip(jagged, lists, strict=True):
            if kept is not self.columns[i].jagged:
                self.columns[i] = unpacked(self.reader.read(kept))
        offsets = self.reader.vector(lists[0].offsets, "the offsets")
        if offsets.hidden is not None:
            raise ValueError("the offsets have masked values")
        if offsets.dictionary:
            raise TypeError("the offsets must be integers")
        if not all(same_events(lists[0], other) for other in lists[1:]):
            raise ValueError("the jagged columns differ in the number of objects per event")
        return offsets.packed(c.HIST_PER_ENTRY)


def _count_columns(packed: list[bytes]) -> int:
    return sum(map(len, packed)) // c.COLUMN.size


def hiding_masks(columns: Sequence[Column], flat: int, reader: Reader) -> list[bytes]:
    """Masks that leave out the missing values. `flat` is what a flat column has a value for."""
    found: dict[tuple[int, int], list[Any]] = {}
    for column in columns:
        if column.hidden is None:
            continue
        rows = column.hidden.reshape(-1, column.width)
        if column.width > 1 and (rows != rows[:, :1]).any():
            raise ValueError("a matrix of weights cannot have masked values, except as whole rows")
        per = flat if column.jagged is None else c.HIST_PER_ENTRY
        found.setdefault((per, len(rows)), []).append(rows[:, 0])
    masks = []
    for (per, length), parts in found.items():
        mask = unpacked(reader.read(reduce(np.logical_or, parts)))
        mask.type = c.HIST_NOT_BOOL
        masks.append(mask.packed(c.HIST_PER_CALL if length == 1 else per))
    return masks
