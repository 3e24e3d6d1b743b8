"""Reads a Masks or a Weights, once for all the fills of a call."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .column import Column, Read, Span, Unreadable, check_vector, packed_as, unpacked
from .jagged import Jagged, WithGaps, counts_of, from_counts, padded, same_events
from .labels import label_column
from .sets import ColumnSet, Masks

if TYPE_CHECKING:
    from .reader import Reader


class Members(Column):
    """A Masks or a Weights that has been read.

    `labels` is the hist_column that stands as its coordinate. `reads` has its members, or its one
    matrix, and `special` those of them that are not plain vectors or scalars.
    """

    shape = ()

    def __init__(self, given: ColumnSet, reads: list[Read], reader: Reader):
        self.given, self.reads = given, reads
        self.are_regions = isinstance(given, Masks)
        self.per = c.HIST_PER_REGION if self.are_regions else c.HIST_PER_WEIGHT
        self.labels, owner = label_column(given._labels, self.per)
        reader.kept.append(owner)
        self.special = {i: read for i, read in enumerate(reads) if isinstance(read, Column)}
        self.spans: dict[int, Span] = {}
        # Unless events are missing, `_check` makes sure that all offsets agree, so one serves.
        lists = [column.jagged for column in self.special.values() if column.jagged]
        self.lists = lists if WithGaps in map(type, lists) else lists[:1]
        self.jagged = lists[0] if lists else None
        self.missing_in_all = self._missing_in_all()

    def padded(self, full: Jagged, reader: Reader) -> Members:
        """With the offsets of `full` for every jagged member."""
        reads = [*self.reads]
        for i, column in self.special.items():
            reads[i] = column if column.jagged is None else padded(column, full, reader)
        return Members(self.given, reads, reader)

    def _missing_in_all(self) -> Column | None:
        """A column whose `hidden` marks the entries that have none of the weights."""
        if self.are_regions or len(self.special) < len(self.reads):
            return None
        columns = self.special.values()
        if any(m.hidden is None for m in columns):
            return None
        if len({(m.shape, m.jagged is None) for m in columns}) > 1:
            return None
        column = unpacked(self.special[0])
        hidden: Any = reduce(np.logical_and, (m.hidden for m in columns))
        column.hidden = hidden.all(axis=1) if hidden.ndim > 1 else hidden
        return column

    def span(self, flat: int, reader: Reader) -> Span:
        """Packs the members' hist_columns. `flat` is the `per` of those that are not jagged."""
        if flat not in self.spans:
            reads, left_out = [*self.reads], self.missing_in_all
            for i, column in self.special.items():
                reads[i] = _zeroed(column, left_out, reader)
            packed = b"".join([packed_as(read, flat) for read in reads])
            self.spans[flat] = reader.hold(packed), len(self.given._labels)
        return self.spans[flat]


def _zeroed(column: Column, left_out: Column | None, reader: Reader) -> Column:
    """A member with false or 0 for its missing values, so that the others keep those entries.

    No copy is needed where they are just the entries that are `left_out` of all members.
    """
    if column.hidden is None:
        return column
    if left_out and bool((left_out.hidden == column.hidden.T).all()):
        return column
    values = column.values.copy()
    values[column.hidden.reshape(values.shape)] = False
    zeroed = unpacked(reader.read(values.reshape(column.shape)))
    zeroed.jagged = column.jagged
    return zeroed


def read_set(given: ColumnSet, reader: Reader) -> Members:
    """Reads the members, and checks that they fit together."""
    reads: list[Read] = []
    try:
        for column in given._columns:
            reads.append(reader.argument(column))
        if given._is_matrix:
            reads = [_as_matrix(reads.pop(), len(given._labels), reader)]
    except Unreadable as error:
        raise error.about(given._role(len(reads))) from None
    members = Members(given, reads, reader)
    _check(members)
    return members


def _as_matrix(read: Read, k: int, reader: Reader) -> Column:
    column = read if isinstance(read, Column) else unpacked(read)
    if column.jagged is not None and len(column.shape) == 1:
        return _lists_as_matrix(column, k, reader)
    if column.shape[1:] != (k,) and column.shape != (0,):
        raise Unreadable(ValueError, f"has the shape {column.shape}, but {k} labels need (n, {k})")
    return column if len(column.shape) == 2 else column.as_rows(k)


def _lists_as_matrix(column: Column, k: int, reader: Reader) -> Column:
    lists = column.jagged
    counts = counts_of(lists.offsets)
    present = counts[~lists.missing] if isinstance(lists, WithGaps) else counts
    if (present != k).any():
        least, most = int(present.min()), int(present.max())
        found = least if least == most else f"{least} to {most}"
        raise Unreadable(ValueError, f"has lists of {found} values, but {k} labels")
    if isinstance(lists, WithGaps):
        column = padded(column, from_counts(None, np.full_like(counts, k)), reader)
    if column.shape[0] != len(counts) * k:
        raise Unreadable(ValueError, f"has offsets that do not span its {column.shape[0]} values")
    return column.as_rows(k)


def _check(members: Members) -> None:
    """Checks the types. Flat members must be as long as each other, and jagged ones likewise."""
    role = members.given._role
    first: dict[bool, tuple[int, int, Any]] = {}
    for i, read in enumerate(members.reads):
        if isinstance(read, bytes):
            _, n, _, type_, per = c.COLUMN.unpack(read)
            is_scalar, lists = per == c.HIST_PER_CALL, None
        else:
            if isinstance(read, Members) or read.dictionary or read.of_bytes:
                raise TypeError(f"{role(i)} must hold numbers")
            if not members.given._is_matrix:
                check_vector(read, members.given._columns[i], role(i))
            n, type_, is_scalar, lists = sum(read.shape[:1]), read.type, not read.shape, read.jagged
        if members.are_regions and type_ != c.HIST_BOOL and (n or is_scalar):
            raise TypeError(f"{role(i)} must be Boolean")
        if is_scalar or isinstance(lists, WithGaps):  # those are compared when they are padded
            continue
        j, expected, theirs = first.setdefault(lists is None, (i, n, lists))
        if n != expected:
            raise ValueError(
                f"lengths differ: {role(j)} has {expected} values, but {role(i)} has {n}"
            )
        if lists and not same_events(theirs, lists):
            raise ValueError(f"{role(j)} and {role(i)} differ in the number of objects per event")
