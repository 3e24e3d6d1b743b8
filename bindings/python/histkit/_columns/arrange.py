"""Decides which of a fill's columns are per entry or per event, and which entries are missing."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .arguments import role_of
from .column import Column, Read, Span, check_vector, packed_as, unpacked
from .jagged import DIFFERENT_EVENTS, Jagged, WithGaps, longest, padded, same_events
from .members import Members
from .weight_matrix import has_categories

if TYPE_CHECKING:
    from .reader import Reader

_NO_DICTIONARY = bytes(c.COLUMN.size)
_NO_LABELS = c.COLUMN.pack(1, 0, 0, c.HIST_STRING, 0)  # an empty dictionary: any address will do

# The addresses of the offsets and of the dictionaries, then the Weights and the Masks.
Extras = tuple[int, int, Span | None, Span | None]


def arrange(reader: Reader, h: Any, given: list[Any], reads: list[Any], offsets: Any) -> Extras:
    """Replaces each of `reads` by its packed hist_columns.

    `given` and `reads` hold the coordinates, then the value, the weight and the mask. The last
    gains the masks that leave out missing values.
    """
    n = len(reads) - 3
    special: dict[int, Column] = {}  # those that are not packed yet
    lists = [] if offsets is None else [Jagged(None, offsets)]
    for i, read in enumerate(reads):
        if type(read) is not bytes:
            _check(h, given, i, read, offsets is not None)
            special[i] = read
            lists += read.lists if type(read) is Members else [read.jagged] if read.jagged else []

    # Beside lists, a flat column is per event. But offsets= divides the coordinates and the value.
    at_offsets, flat, n_divided = 0, c.HIST_PER_ENTRY, 0 if offsets is None else n + 1
    if lists:
        at_offsets, flat = _shared_offsets(reader, lists, special), c.HIST_PER_EVENT
        for i in range(n_divided, n + 3):
            if reads[i] and i not in special:
                reads[i] = packed_as(reads[i], flat)

    spans: dict[int, Span] = {}
    hiding: list[tuple[Column, int]] = []
    dictionaries = {}
    for i, column in special.items():
        if type(column) is Members:
            if column.per in spans:
                raise ValueError(f"a fill takes at most one hk.{type(column.given).__name__}")
            reads[i], spans[column.per] = column.labels, column.span(flat, reader)
            if column.missing_in_all:
                hiding.append((column.missing_in_all, flat))
            continue
        per = c.HIST_PER_ENTRY if i < n_divided or column.jagged else flat
        reads[i] = column.packed(per)
        if column.hidden is not None:
            hiding.append((column, per))
        if column.dictionary or (_holds_nothing(column) and i < n and has_categories(h, i)):
            dictionaries[i] = column.dictionary or _NO_LABELS
    if hiding:
        reads[-1] += hiding_masks(hiding, reader)
    at_dictionaries = 0
    if dictionaries:
        packed = b"".join([dictionaries.get(i, _NO_DICTIONARY) for i in range(n)])
        at_dictionaries = reader.hold(packed)
    return at_offsets, at_dictionaries, spans.get(c.HIST_PER_WEIGHT), spans.get(c.HIST_PER_REGION)


def _holds_nothing(column: Column) -> bool:
    """Whether all its values are missing, so that it has no type of its own."""
    return column.hidden is not None and column.type == c.HIST_BOOL and bool(column.hidden.all())


def _check(h: Any, given: list[Any], i: int, column: Column, has_offsets: bool) -> None:
    """Refuses a column that cannot be argument i of the fill."""
    n = len(given) - 3
    takes_labels = i < n and has_categories(h, i)
    if type(column) is Members:
        if not takes_labels:
            kind = type(column.given).__name__
            raise TypeError(f"hk.{kind} is for a category axis, not {role_of(h, i, n)}")
        return
    if column.of_bytes and not takes_labels:
        raise TypeError(f"{role_of(h, i, n)} holds bytes, but takes numbers")
    if takes_labels and not column.shape and column.hidden is not None:
        raise TypeError(f"the label for {role_of(h, i, n)} is a missing value")
    if column.dictionary and i >= n:
        raise TypeError(f"{role_of(h, i, n)} takes numbers, not strings")
    if has_offsets and i <= n and column.jagged is not None:
        raise TypeError("offsets= is for flat coordinates, but these are jagged already")
    if len(column.shape) > 1:
        check_vector(column, given[i], role_of(h, i, n))


def _shared_offsets(reader: Reader, lists: list[Jagged], columns: dict[int, Column]) -> int:
    """The address of the offsets that all lists must share. Those that lack events are padded."""
    full = lists[0]
    if len(lists) > 1 and WithGaps in map(type, lists):
        full = longest(lists)
        for i, column in columns.items():
            if isinstance(column, Members):
                columns[i] = column.padded(full, reader)
            elif column.jagged is not None:
                columns[i] = padded(column, full, reader)
    else:
        for other in lists[1:]:
            if not same_events(full, other):
                raise ValueError(DIFFERENT_EVENTS)
    reader.offsets = full.offsets
    return reader.hold(_packed_offsets(reader, full.offsets))


def _packed_offsets(reader: Reader, offsets: Any) -> bytes:
    read: Read = reader.named(offsets, "the offsets")
    if isinstance(read, bytes):
        return read
    check_vector(read, offsets, "the offsets")
    if read.hidden is not None:
        raise ValueError("the offsets have masked values")
    if type(read) is Members or read.dictionary or read.jagged:
        raise TypeError("the offsets must be integers")
    return read.packed(c.HIST_PER_ENTRY)


def hiding_masks(columns: Iterable[tuple[Column, int]], reader: Reader) -> bytes:
    """Masks that leave out the missing values. Each column comes with its `per`, if it is flat."""
    alike: dict[tuple[int, int, type], list[Any]] = {}
    for column, flat in columns:
        if column.hidden is not None:
            hidden = column.hidden.reshape(-1)
            per = c.HIST_PER_ENTRY if column.jagged else flat if column.shape else c.HIST_PER_CALL
            alike.setdefault((per, len(hidden), type(hidden)), []).append(hidden)
    masks = b""
    for (per, _, _), parts in alike.items():
        mask = unpacked(reader.read(reduce(np.logical_or, parts)))
        mask.type = c.HIST_NOT_BOOL
        masks += mask.packed(per)
    return masks
