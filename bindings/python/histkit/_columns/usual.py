"""Packs the jagged fills and named weights that leave nothing in doubt, in one pass.

Whatever needs a decision or an error message is left to `Arrangement`, the reference for this.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .._structs import HIST_PER_ENTRY, HIST_PER_EVENT, HIST_PER_WEIGHT
from .arrange import NO_DICTIONARY, Packed
from .column import Column, Read, Unreadable, per_event
from .jagged import Jagged

if TYPE_CHECKING:
    from .reader import Reader


def pack_usual(
    reader: Reader, reads: Sequence[Read], n_coords: int, weights: range, offsets: Any
) -> Packed | None:
    """As `Arrangement.packed`, or None."""
    n_divided = 0 if offsets is None else weights.start  # the columns that offsets= is for
    if offsets is None:
        offsets = _first_offsets(reads)
    elif not n_divided:
        return None
    flat = HIST_PER_ENTRY if offsets is None else HIST_PER_EVENT
    n_weights = len(weights)
    if n_weights == 1 and type(weight := reads[weights.start]) is Column:
        n_weights = weight.width
    packed: list[bytes] = []
    dictionaries: list[bytes] = []
    for i, read in enumerate(reads):
        if isinstance(read, bytes):
            packed.append(read if offsets is None or i < n_divided else per_event(read))
        elif read.hidden is not None or read.of_bytes or read.undecided:
            return None
        elif read.dictionary:
            if dictionaries or i >= n_coords or not _lists_names(read, n_weights):
                return None
            packed.append(read.packed(HIST_PER_WEIGHT))
            dictionaries = [NO_DICTIONARY] * n_coords
            dictionaries[i] = read.dictionary
        elif read.jagged is not None:
            # Beside names, a weight's lists may stand for a matrix.
            if n_divided or not _has_offsets(read, offsets) or (dictionaries and i in weights):
                return None
            packed.append(read.packed(HIST_PER_ENTRY))
        elif i in weights and len(weights) == 1 and len(read.shape) == 2 and n_weights:
            packed.append(read.packed(flat))
        else:
            return None

    at_offsets = 0
    end = weights.start + n_weights + len(reads) - weights.stop
    if offsets is not None:
        if (divisions := _plain_vector(offsets, reader)) is None:
            return None
        packed.append(divisions)
        at_offsets, end = end, end + 1
    n_masks = len(reads) - weights.stop
    return packed + dictionaries, n_weights, n_masks, at_offsets, end if dictionaries else 0


def _first_offsets(reads: Sequence[Read]) -> Any:
    for read in reads:
        if type(read) is Column and read.jagged is not None:
            return read.jagged.offsets
    return None


def _lists_names(column: Column, n_weights: int) -> bool:
    plain = column.listed and column.jagged is None and not column.of_chunk
    return plain and column.shape == (n_weights,) and n_weights > 0


def _has_offsets(column: Column, offsets: Any) -> bool:
    lists = column.jagged
    shared = offsets is not None and lists.offsets is offsets
    return shared and type(lists) is Jagged and len(column.shape) == 1


def _plain_vector(value: Any, reader: Reader) -> bytes | None:
    try:
        read = reader.read(value)
    except Unreadable:
        return None
    return read if isinstance(read, bytes) else None
