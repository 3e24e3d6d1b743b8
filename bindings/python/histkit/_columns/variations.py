"""Finds the coordinate that names the columns of a weight matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import _structs as c
from .column import Column, unpacked
from .jagged import WithGaps, counts_of, same_events, without_gaps

if TYPE_CHECKING:
    from .arrange import Arrangement
    from .reader import Reader


class Chunk:
    """Some rows of a longer column. However few they are, they never name the weight columns."""

    ndim = 1

    def __init__(self, rows: object):
        self.rows = rows


def read_chunk(chunk: Chunk, reader: Reader) -> Column:
    """As its rows are read."""
    column = unpacked(reader.read(chunk.rows))
    column.of_chunk = True
    return column


def naming_axes(fill: Arrangement) -> list[int]:
    """The axes that are given a category for each weight column."""
    k, columns = fill.count_weights(), fill.columns
    vectors = fill.flat_vectors() if k else []
    named = [
        i
        for i in vectors
        if columns[i].shape[0] == k
        and (columns[i].dictionary or (k > 1 and _lists_integers(columns[i])))
    ]
    if k == 1:
        return [i for i in named if columns[i].hidden is None]
    if not named:  # C says that their number is wrong
        return [i for i in vectors if columns[i].dictionary][-1:]
    return _choose(fill, named, square=any(columns[i].shape[:1] == (k,) for i in fill.weights))


def _lists_integers(column: Column) -> bool:
    return column.listed and column.type == c.HIST_I64


def _list_strings(fill: Arrangement, axes: list[int]) -> list[int]:
    return [i for i in axes if fill.columns[i].listed and fill.columns[i].dictionary]


def _choose(fill: Arrangement, named: list[int], square: bool) -> list[int]:
    """Among coordinates of the right length. If `square`, there are as many rows as weights."""
    strings = [i for i in named if fill.columns[i].dictionary]
    if strings and square:
        ranges = [i for i in named if isinstance(fill.given[i], range) and fill.has_categories(i)]
        return _list_strings(fill, named) or ranges[:1] or strings
    if len(named) > 1 and not strings:
        raise ValueError(
            f"axes {named} are all given a list of {fill.columns[named[0]].shape[0]} integers, so "
            "it is unclear which names the weight columns: pass the per-entry ones as arrays"
        )
    return strings or named


def lists_as_matrix(fill: Arrangement) -> list[int]:
    """Makes k weights in each event a matrix, if k categories name them. Gives their axes."""
    if len(fill.weights) != 1:
        return []
    weight = fill.columns[fill.weights[0]]
    if weight.jagged is None or weight.width > 1:
        return []
    lengths = {
        i: column.shape[0]
        for i in fill.flat_vectors()
        if (column := fill.columns[i]).dictionary
        or (_lists_integers(column) and fill.has_categories(i))
    }
    n_events = len(weight.jagged.offsets) - 1
    k = _list_length(fill, weight, n_events, list(lengths.values())) if lengths else 0
    named = [i for i, n in lengths.items() if n == k]
    if not k or _weighs_objects(fill, weight, named, k):
        return []
    fill.columns[fill.weights[0]] = _matrix(fill, weight, n_events, k)
    return _choose(fill, named, square=n_events == k)


def _list_length(fill: Arrangement, weight: Column, n_events: int, lengths: list[int]) -> int:
    """The one that all the weight's lists have, if it is among `lengths`. Else 0."""
    counts = counts_of(weight.jagged.offsets)
    if isinstance(weight.jagged, WithGaps):
        counts = counts[~weight.jagged.missing]
    # One category names a single weight column, which may be jagged.
    not_per_event = next((n for n in lengths if n not in (1, n_events)), 0)
    if not len(counts):
        return not_per_event
    least, most = int(counts.min()), int(counts.max())
    if least == most and least in lengths:
        return least
    if not_per_event and len(fill.jagged()) == 1:
        found = least if least == most else f"{least} to {most}"
        raise ValueError(
            f"the weight has lists of {found} values, but {not_per_event} categories name them"
        )
    return 0


def _weighs_objects(fill: Arrangement, weight: Column, named: list[int], k: int) -> bool:
    """Whether the lists can be read as the weights of another jagged column's objects."""
    other = next((i for i in fill.jagged() if i not in fill.weights), None)
    if other is None or not same_events(*without_gaps([weight.jagged, fill.columns[other].jagged])):
        return False
    if other >= fill.weights.start or k == 1:
        return True
    # Then the k categories must label the rows: the events or, with offsets=, the objects.
    n_rows = len(weight.jagged.offsets) - 1 if fill.offsets is None else weight.shape[0]
    return k == n_rows and not (weight.of_chunk or weight.fixed_size or _list_strings(fill, named))


def _matrix(fill: Arrangement, weight: Column, n_events: int, k: int) -> Column:
    lists, step = weight.jagged, weight.strides[0]
    if isinstance(lists, WithGaps):
        rows = np.ma.masked_array(np.zeros((n_events, k)), True)
        rows[~lists.missing] = np.ma.asarray(lists.contents).reshape(-1, k)
        return unpacked(fill.reader.read(rows))
    if weight.shape[0] != n_events * k:
        raise ValueError(f"the weight's offsets must span its {weight.shape[0]} values")
    matrix = Column(weight.address, (n_events, k), (k * step, step), weight.type)
    matrix.hidden = None if weight.hidden is None else weight.hidden.reshape(n_events, k)
    return matrix
