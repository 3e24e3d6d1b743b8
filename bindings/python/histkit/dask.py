"""Filling from Dask arrays, and merging as a tree. Nothing runs until the result is computed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

try:
    import dask
    import dask.array as da
    from dask.delayed import Delayed, delayed
except ImportError as error:
    raise type(error)("histkit.dask needs Dask: pip install 'histkit[dask]'") from error

from ._arguments import comes_from, type_name, whole
from ._columns.arguments import in_axis_order, is_list_of_columns
from ._columns.labels import holds_text
from ._columns.reader import Reader
from ._columns.sets import ColumnSet, Weights
from ._columns.weight_matrix import category_axes, listed_axes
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
    # The parts are separate arguments. Inside a list, Dask would optimise the graph of each one
    # separately, which is slow and loses persisted chunks.
    return hist.merge(parts)


def fill(h: Fillable, /, *coords: Any, **keywords: Any) -> Delayed:
    """A delayed copy of `h`, filled as by `h.fill` with one task for each chunk of the arrays.

    Arrays of dask-awkward may be jagged, and must all have the same partitions.
    """
    if not isinstance(h, Fillable):
        raise TypeError(f"the first argument must be a Hist or a Profile, not {type_name(h)}")
    if keywords.get("offsets") is not None:
        raise ValueError("offsets cannot be cut into chunks: fill in delayed tasks, then merge")
    columns: list[Any] = []
    scalars: list[Any] = []
    names = {"weight", "mask", "offsets", "threads", *["value"] * h._takes_value}
    options = {name: keywords.pop(name) for name in names & keywords.keys()}
    ordered = in_axis_order(h._axis_names, coords, keywords)
    whole_axes = _naming_weights(h, ordered, options.get("weight"))

    def set_aside(value: Any) -> Any:
        if _is_single(value):
            if not hasattr(value, "to_delayed"):
                return value
            delayed_value = value.to_delayed(optimize_graph=False)
            scalars.append(delayed_value.item() if isinstance(value, da.Array) else delayed_value)
            return _Scalar(len(scalars) - 1)
        if isinstance(value, Delayed) or not hasattr(value, "__len__"):
            raise TypeError(f"a {type(value).__name__} cannot be cut into chunks: give an array")
        columns.append(value)
        return _Column(len(columns) - 1)

    arguments = (
        [x if i in whole_axes else _replace(x, set_aside) for i, x in enumerate(ordered)],
        {name: _replace(value, set_aside) for name, value in options.items()},
    )
    start = h.copy()
    # Dask would search these for lazy values once for every chunk, so each is wrapped once.
    empty, shared = _opaque(start.copy().reset()), _opaque(arguments)
    task = delayed(_fill_chunk)
    chunks = _chunks(columns, _roles(ordered, options))
    parts = (task(empty, shared, len(columns), *pieces, *scalars) for pieces in chunks)
    return merge([start, *parts])


class _Column:
    """The placeholder for a column, in the arguments that all chunks share."""

    ndim = 1

    def __init__(self, number: int):
        self.number = number


class _Scalar(_Column):
    """The placeholder for a lazy scalar. In the shared arguments, a persisted one would be lost."""

    ndim = 0


def _opaque(value: Any) -> Delayed:
    """A delayed value that Dask does not look into."""
    wrapped: Delayed = delayed(value, traverse=False)
    return wrapped


def _is_sliced(value: Any) -> bool:
    """Whether it is sliced as it is, since a Dask array could not hold its lists or nulls."""
    return isinstance(value, Sequence) or comes_from(
        value, "awkward", "pandas", "pyarrow", "polars"
    )


def _is_single(value: Any) -> bool:
    """Whether it is one value, lazy or not, for all chunks."""
    if isinstance(value, Delayed):
        return False
    if comes_from(value, "dask_awkward", "pyarrow"):
        return not hasattr(type(value), "__len__")
    return value is None or np.isscalar(value) or getattr(value, "ndim", None) == 0


def _naming_weights(h: Fillable, coords: Sequence[Any], weight: Any) -> list[int]:
    """The axes whose labels name several weights, as in `fill`. Every chunk needs those whole."""
    if _is_single(weight) or isinstance(weight, Delayed):
        return []
    if is_list_of_columns(weight):
        width = len(weight)
    elif hasattr(weight, "to_delayed"):
        if weight.ndim < 2:
            return []
        width = 1 if comes_from(weight, "dask_awkward") else weight.shape[1]
    else:
        column = Reader().named(weight, "the weight")
        if isinstance(column, bytes) or not (column.jagged or len(column.shape) > 1):
            return []
        width = column.width
    if any(isinstance(x, Weights) for x in coords):
        return []
    axes = listed_axes(h, coords)
    if axes or width == 1:
        return axes
    axes = [i for i in category_axes(h, coords) if _is_eager_text(coords[i])]
    if not axes:
        raise ValueError(f"{width} weight columns need a list of as many categories on one axis")
    return axes


def _is_eager_text(value: Any) -> bool:
    if hasattr(value, "to_delayed") or isinstance(value, ColumnSet) or _is_single(value):
        return False
    return holds_text(np.asarray(value[:1]).flat)


def _replace(value: Any, function: Callable[[Any], Any]) -> Any:
    """Applies the function inside sets and lists of columns, or else to the value itself."""
    if isinstance(value, ColumnSet):
        return value._map(function)
    if is_list_of_columns(value):
        return [_replace(item, function) for item in value]
    return function(value)


def _roles(coords: Sequence[Any], options: dict[str, Any]) -> dict[int, str]:
    """How messages name each array, by its identity."""
    roles = {id(x): f"the {name}" for name, x in options.items()}
    for i, x in enumerate(coords):
        roles[id(x)] = f"axis {i}"
        if isinstance(x, ColumnSet):
            roles |= {id(member): x._role(j) for j, member in enumerate(x._columns)}
    return roles


def _chunks(columns: list[Any], roles: dict[int, str]) -> Iterable[tuple[Any, ...]]:
    """For each run of rows, a delayed piece of every column."""
    if not columns:
        raise TypeError("there is no array to fill from")
    if any(comes_from(column, "dask_awkward") for column in columns):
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
        named = {n: roles.get(id(x), "a weight") for n, x in zip(lengths, columns, strict=True)}
        raise ValueError("lengths differ: " + ", ".join(f"{x} has {n}" for n, x in named.items()))
    finest = max((array.chunks[0] for array in lazy), key=len, default=(lengths[0],))
    return zip(*(_cut(array, finest) for array in arrays), strict=True)


def _in_whole_rows(column: Any) -> Any:
    """As a Dask array that is chunked along its first dimension only."""
    dtype = getattr(column, "dtype", np.dtype(float))
    if comes_from(column, "dask") and not isinstance(dtype, np.dtype):
        # As an array of numbers, a nullable column of a DataFrame would have NaN for its nulls.
        column = column.astype(object)
    array = da.asanyarray(column)  # type: ignore[no-untyped-call]
    return array.rechunk(dict.fromkeys(range(1, array.ndim), -1))


def _pieces(array: Any) -> Any:
    # Optimised one by one, the arrays would each repeat the work that they share.
    return array.to_delayed(optimize_graph=False).ravel()


def _cut(array: Any, sizes: tuple[int, ...]) -> Any:
    """Delayed pieces with these numbers of rows."""
    if isinstance(array, da.Array):
        return _pieces(array.rechunk({0: sizes}))  # type: ignore[no-untyped-call]
    rows = getattr(array, "iloc", array)
    return [_opaque(rows[a:b]) for a, b in pairwise(accumulate(sizes, initial=0))]


def _partitions(columns: list[Any]) -> list[Any]:
    """The delayed partitions of each dask-awkward array."""
    if not all(comes_from(column, "dask_awkward") for column in columns):
        raise TypeError("dask-awkward arrays mix with no others: use dask_awkward.from_dask_array")
    counts = [column.npartitions for column in columns]
    if len(set(counts)) > 1:
        raise ValueError(f"the arrays differ in their number of partitions: {counts}")
    # Optimised together, they read just the branches that they need, and each once.
    optimised = dask.optimize(*columns)  # type: ignore[attr-defined, no-untyped-call]
    return [column.to_delayed(optimize_graph=False) for column in optimised]


def _fill_chunk(
    empty: Fillable, arguments: tuple[Any, Any], n_columns: int, *values: Any
) -> Fillable:
    pieces, scalars = values[:n_columns], values[n_columns:]

    def piece(value: Any) -> Any:
        if isinstance(value, _Scalar):
            return scalars[value.number]
        if isinstance(value, _Column):
            return pieces[value.number]
        return value

    coords, keywords = arguments
    # Dask runs the chunks in parallel already.
    keywords = {"threads": 1} | {name: _replace(value, piece) for name, value in keywords.items()}
    h = empty.copy()
    h.fill(*(_replace(value, piece) for value in coords), **keywords)
    return h
