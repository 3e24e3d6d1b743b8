"""Filling from Dask arrays, and merging as a tree. Nothing runs until the result is computed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed

from . import _hist
from ._arguments import whole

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
            delayed(_hist.merge)(level[i : i + width]) for i in range(0, len(level), width)
        ]
        if len(sums) == 1:
            return sums[0]
        level = sums


def fill(h: _hist.Hist, /, *coords: Any, **keywords: Any) -> Delayed:
    """A delayed copy of `h`, filled as by `h.fill` with one task for each chunk of the arrays."""
    if not isinstance(h, _hist.Hist):
        raise TypeError(f"the first argument must be a Hist, not {type(h).__name__}")
    if keywords.get("offsets") is not None:
        raise ValueError("offsets cannot be cut into chunks: fill in delayed tasks, then merge")
    columns: list[Any] = []

    def set_aside(value: Any) -> Any:
        if not is_dask_collection(value) and (
            np.ndim(value) == 0 or np.asarray(value).dtype.kind in "US"
        ):
            return value  # the same for every chunk: a number, a label or a list of labels
        array = da.asanyarray(value)
        if array.ndim == 0:
            return array  # a lazy number, which Dask computes before the task
        columns.append(array)
        return _Column(len(columns) - 1)

    arguments = [[_replace(value, set_aside) for value in coords], _replace(keywords, set_aside)]
    start = h.copy()
    empty = delayed(start.copy().reset(), traverse=False)
    parts = [delayed(_fill_chunk)(empty, arguments, chunk) for chunk in _chunks(columns)]
    return merge([start, *parts])


class _Column:
    """Stands for a column among the arguments."""

    def __init__(self, number: int):
        self.number = number


def _replace(value: Any, function: Callable[[Any], Any]) -> Any:
    """Applies the function inside mappings and lists of columns, or else to the value itself."""
    if isinstance(value, Mapping):
        return {key: _replace(item, function) for key, item in value.items()}
    if isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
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


def _fill_chunk(empty: _hist.Hist, arguments: list[Any], pieces: list[Any]) -> _hist.Hist:
    def piece(value: Any) -> Any:
        return pieces[value.number] if isinstance(value, _Column) else value

    coords, keywords = arguments
    # Dask runs the chunks in parallel already.
    keywords = {"threads": 1, **_replace(keywords, piece)}
    h = empty.copy()
    h.fill(*(_replace(value, piece) for value in coords), **keywords)
    return h
