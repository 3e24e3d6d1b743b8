"""Filling from Dask arrays, and merging as a tree. Nothing runs until the result is computed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed

from ._arguments import whole
from ._columns.arguments import is_list_of_columns
from ._histogram import hist
from ._histogram.fill import Fillable

__all__ = ["fill", "merge"]


def merge(parts: Iterable[Any], split_every: int = 8) -> Delayed:
    """The delayed sum of histograms, of delayed ones or of futures, `split_every` at a time.

    The tree is fixed in advance, so the result does not depend on which task finishes first.
    """
    width = whole(split_every, "split_every", lowest=2)
    level = list(parts)
    if not level:
        raise ValueError("there are no histograms to merge")
    while True:
        sums: list[Delayed] = [
            delayed(hist.merge)(level[i : i + width]) for i in range(0, len(level), width)
        ]
        if len(sums) == 1:
            return sums[0]
        level = sums


def fill(h: Fillable, /, *coords: Any, **keywords: Any) -> Delayed:
    """A delayed copy of `h`, filled as by `h.fill` with one task for each chunk of the arrays."""
    if not isinstance(h, Fillable):
        raise TypeError(f"the first argument must be a Hist or a Profile, not {type(h).__name__}")
    if keywords.get("offsets") is not None:
        raise ValueError("offsets cannot be cut into chunks: fill in delayed tasks, then merge")
    columns: list[Any] = []
    n_weights = _count_weights(keywords.get("weight"))

    def set_aside(value: Any) -> Any:
        if _same_for_every_chunk(value, n_weights):
            return value
        if isinstance(value, Delayed) or not hasattr(value, "__len__"):
            raise TypeError(f"a {type(value).__name__} cannot be cut into chunks: give an array")
        columns.append(da.asanyarray(value))  # type: ignore[no-untyped-call]
        return _Column(len(columns) - 1)

    arguments = [[_replace(value, set_aside) for value in coords], _replace(keywords, set_aside)]
    start = h.copy()
    empty = delayed(start.copy().reset(), traverse=False)
    parts = [delayed(_fill_chunk)(empty, arguments, chunk) for chunk in _chunks(columns)]
    return merge([start, *parts])


class _Column:
    """Stands for a column among the arguments."""

    ndim = 1

    def __init__(self, number: int):
        self.number = number


def _count_weights(weight: Any) -> int:
    if isinstance(weight, list | tuple):
        return len(weight) if is_list_of_columns(weight) else 1
    shape: tuple[int, ...] = getattr(weight, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 1


def _same_for_every_chunk(value: Any, n_weights: int) -> bool:
    """Whether it is a single value, or the categories of the weight columns."""
    if isinstance(value, Delayed):
        return False
    if value is None or np.isscalar(value) or getattr(value, "ndim", None) == 0:
        return True
    if not isinstance(value, list | tuple | range | np.ndarray):
        return False
    return len(value) == n_weights and (
        isinstance(value[0], str) or (n_weights > 1 and not isinstance(value, np.ndarray))
    )


def _replace(value: Any, function: Callable[[Any], Any]) -> Any:
    """Applies the function inside mappings and lists of columns, or else to the value itself."""
    if isinstance(value, Mapping):
        return {key: _replace(item, function) for key, item in value.items()}
    if is_list_of_columns(value):
        return [_replace(item, function) for item in value]
    return function(value)


def _chunks(columns: list[Any]) -> Iterable[list[Any]]:
    """For each run of rows, a delayed piece of every column."""
    if not columns:
        raise TypeError("there is no array to fill from")
    # A row of several weights stays in one piece.
    arrays = [array.rechunk(dict.fromkeys(range(1, array.ndim), -1)) for array in columns]
    lengths = [array.shape[0] for array in arrays]
    if any(map(math.isnan, lengths)):
        if len({array.npartitions for array in arrays}) > 1:
            raise ValueError(
                "arrays of unknown length must be chunked alike: call compute_chunk_sizes() on them"
            )
    elif len(set(lengths)) > 1:
        raise ValueError(f"the arrays differ in length: {lengths}")
    else:
        finest = max(arrays, key=lambda array: array.npartitions).chunks[0]
        arrays = [array.rechunk({0: finest}) for array in arrays]
    # Optimised one by one, the arrays would each repeat the work that they share.
    pieces = [array.to_delayed(optimize_graph=False).ravel() for array in arrays]
    return map(list, zip(*pieces, strict=True))


def _fill_chunk(empty: Fillable, arguments: list[Any], pieces: list[Any]) -> Fillable:
    def piece(value: Any) -> Any:
        return pieces[value.number] if isinstance(value, _Column) else value

    if len(set(map(len, pieces))) > 1:
        raise ValueError(f"the arrays differ in the length of a chunk: {list(map(len, pieces))}")
    coords, keywords = arguments
    # Dask runs the chunks in parallel already.
    keywords = {"threads": 1, **_replace(keywords, piece)}
    h = empty.copy()
    h.fill(*(_replace(value, piece) for value in coords), **keywords)
    return h
