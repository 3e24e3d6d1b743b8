"""Filling from Dask arrays, and merging as a tree. Nothing runs until the result is computed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

try:
    import dask
    import dask.array as da
    from dask.delayed import Delayed, delayed
except ImportError as error:
    raise type(error)("histkit.dask needs Dask: pip install 'histkit[dask]'") from error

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
    add = delayed(_add)
    while True:
        sums: list[Delayed] = [add(*level[i : i + width]) for i in range(0, len(level), width)]
        if len(sums) == 1:
            return sums[0]
        level = sums


def _add(*parts: Any) -> Any:
    # Lazy values go to a task as arguments of their own. In a list, each has its graph optimised
    # apart, which is slow, and loses persisted chunks.
    return hist.merge(parts)


def fill(h: Fillable, /, *coords: Any, **keywords: Any) -> Delayed:
    """A delayed copy of `h`, filled as by `h.fill` with one task for each chunk of the arrays.

    Arrays of dask-awkward may be jagged, and must all have the same partitions.
    """
    if not isinstance(h, Fillable):
        raise TypeError(f"the first argument must be a Hist or a Profile, not {type(h).__name__}")
    if keywords.get("offsets") is not None:
        raise ValueError("offsets cannot be cut into chunks: fill in delayed tasks, then merge")
    columns: list[Any] = []
    scalars: list[Any] = []
    n_weights = _count_weights(keywords.get("weight"))

    def set_aside(value: Any) -> Any:
        if not _same_for_every_chunk(value, n_weights):
            if isinstance(value, Delayed) or not hasattr(value, "__len__"):
                raise TypeError(
                    f"a {type(value).__name__} cannot be cut into chunks: give an array"
                )
            columns.append(value)
            return _Column(len(columns) - 1)
        if hasattr(value, "to_delayed"):
            scalars.append(_delayed_scalar(value))
            return _Scalar(len(scalars) - 1)
        return value

    arguments = [[_replace(value, set_aside) for value in coords], _replace(keywords, set_aside)]
    start = h.copy()
    # Dask searches each task's arguments for lazy values, so these get one task of their own.
    empty, shared = _as_it_is(start.copy().reset()), _as_it_is(arguments)
    task = delayed(_fill_chunk)
    parts = (task(empty, shared, len(columns), *pieces, *scalars) for pieces in _chunks(columns))
    return merge([start, *parts])


class _Column:
    """Stands for a column among the arguments."""

    ndim = 1

    def __init__(self, number: int):
        self.number = number


class _Scalar(_Column):
    """Stands for a lazy single value. Left among the arguments, a persisted one would be lost."""

    ndim = 0


def _as_it_is(value: Any) -> Delayed:
    wrapped: Delayed = delayed(value, traverse=False)
    return wrapped


def _comes_from(value: Any, *packages: str) -> bool:
    return any(base.__module__.partition(".")[0] in packages for base in type(value).__mro__)


def _is_sliced(value: Any) -> bool:
    """Whether its own library cuts it, since a Dask array cannot hold lists or missing values."""
    return _comes_from(value, "awkward", "pyarrow", "polars")


def _count_weights(weight: Any) -> int | None:
    """None if only its values can tell."""
    if isinstance(weight, list | tuple):
        return len(weight) if is_list_of_columns(weight) else 1
    if _comes_from(weight, "dask_awkward"):
        return None if weight.ndim > 1 else 1
    shape: tuple[int, ...] = () if _comes_from(weight, "awkward") else getattr(weight, "shape", ())
    if len(shape) == 2:
        return int(shape[1])
    return None if _is_sliced(weight) and is_list_of_columns(list(weight[:8])) else 1


def _same_for_every_chunk(value: Any, n_weights: int | None) -> bool:
    """Whether it is a single value, or the categories of the weight columns."""
    if isinstance(value, Delayed):
        return False
    if value is None or np.isscalar(value) or getattr(value, "ndim", None) == 0:
        return True
    if not isinstance(value, list | tuple | range | np.ndarray) or not len(value):
        return False
    if n_weights is None:
        return not isinstance(value, np.ndarray) and not isinstance(value[0], float)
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


def _chunks(columns: list[Any]) -> Iterable[tuple[Any, ...]]:
    """For each run of rows, a delayed piece of every column."""
    if not columns:
        raise TypeError("there is no array to fill from")
    if any(_comes_from(column, "dask_awkward") for column in columns):
        return zip(*_partitions(columns), strict=True)
    arrays = [column if _is_sliced(column) else _in_whole_rows(column) for column in columns]
    lazy = [array for array in arrays if isinstance(array, da.Array)]
    lengths = [array.shape[0] if isinstance(array, da.Array) else len(array) for array in arrays]
    if any(map(math.isnan, lengths)):
        if len(lazy) < len(arrays) or len({array.npartitions for array in lazy}) > 1:
            raise ValueError(
                "arrays of unknown length must be chunked alike: call compute_chunk_sizes() on them"
            )
        return zip(*map(_pieces, lazy), strict=True)
    if len(set(lengths)) > 1:
        raise ValueError(f"the arrays differ in length: {lengths}")
    finest = max((array.chunks[0] for array in lazy), key=len, default=(lengths[0],))
    return zip(*(_cut(array, finest) for array in arrays), strict=True)


def _in_whole_rows(column: Any) -> Any:
    """A row of several weights stays in one piece."""
    array = da.asanyarray(column)  # type: ignore[no-untyped-call]
    return array.rechunk(dict.fromkeys(range(1, array.ndim), -1))


def _pieces(array: Any) -> Any:
    # Optimised one by one, the arrays would each repeat the work that they share.
    return array.to_delayed(optimize_graph=False).ravel()


def _delayed_scalar(value: Any) -> Any:
    if isinstance(value, da.Array):
        return _pieces(value)[0]
    return value.to_delayed(optimize_graph=False)


def _cut(array: Any, sizes: tuple[int, ...]) -> Any:
    if isinstance(array, da.Array):
        return _pieces(array.rechunk({0: sizes}))  # type: ignore[no-untyped-call]
    return [_as_it_is(array[a:b]) for a, b in pairwise(accumulate(sizes, initial=0))]


def _partitions(columns: list[Any]) -> list[Any]:
    if not all(_comes_from(column, "dask_awkward") for column in columns):
        raise TypeError("dask-awkward arrays mix with no others: use dask_awkward.from_dask_array")
    counts = [column.npartitions for column in columns]
    if len(set(counts)) > 1:
        raise ValueError(f"the arrays differ in their number of partitions: {counts}")
    # Optimised together, they read just the branches that they need, and each once.
    optimised = dask.optimize(*columns)  # type: ignore[attr-defined, no-untyped-call]
    return [column.to_delayed(optimize_graph=False) for column in optimised]


def _fill_chunk(empty: Fillable, arguments: list[Any], n_columns: int, *values: Any) -> Fillable:
    pieces, scalars = values[:n_columns], values[n_columns:]

    def piece(value: Any) -> Any:
        if isinstance(value, _Scalar):
            return scalars[value.number]
        return pieces[value.number] if isinstance(value, _Column) else value

    if len(set(map(len, pieces))) > 1:
        raise ValueError(f"the arrays differ in the length of a chunk: {list(map(len, pieces))}")
    coords, keywords = arguments
    # Dask runs the chunks in parallel already.
    keywords = {"threads": 1, **_replace(keywords, piece)}
    h = empty.copy()
    h.fill(*(_replace(value, piece) for value in coords), **keywords)
    return h
