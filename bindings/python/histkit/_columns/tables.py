"""Columns of Arrow, Polars and pandas. Each library decodes its own."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .column import Read, Unreadable
from .host import read_array_like
from .jagged import from_counts, spread
from .labels import Coded, holds_text

if TYPE_CHECKING:
    from .reader import Reader

_NESTED = "has lists within lists: flatten the inner ones first"
_ARROW_LISTS = ("List", "LargeList", "FixedSizeList", "ListView", "LargeListView")
_ARROW_TEXT = ("string", "large_string", "string_view", "binary", "large_binary", "binary_view")


def _refuse_records(fields: Any) -> None:
    raise Unreadable(TypeError, f"holds records: pick one of the fields {[f.name for f in fields]}")


def _side_by_side(columns: Iterable[Any], reader: Reader) -> Read:
    """A table that has nulls, as a masked matrix. Its library's conversion would make them NaN."""
    return reader.read(np.ma.column_stack(list(columns)))


def read_arrow(array: Any, reader: Reader) -> Read:
    """An Array, a ChunkedArray, a scalar, or a table as a matrix."""
    if hasattr(array, "as_py"):
        return reader.read(array.as_py() if array.is_valid else np.ma.masked_array(False, True))
    if hasattr(array, "columns") and any(column.null_count for column in array.columns):
        return _side_by_side(map(_arrow_masked, array.columns), reader)
    if not hasattr(array, "null_count"):
        return read_array_like(array, reader)
    if not _is_arrow_list(array.type):
        return reader.read(_arrow_values(array))
    if _is_arrow_list(array.type.value_type):
        raise Unreadable(ValueError, _NESTED)
    lists = _in_one_piece(array)
    counts = np.asarray(lists.value_lengths().fill_null(0))
    return reader.read(from_counts(_arrow_values(lists.flatten()), counts, _arrow_nulls(lists)))


def _is_arrow_list(kind: Any) -> bool:
    return type(kind).__name__.removesuffix("Type") in _ARROW_LISTS


def _is_arrow_text(kind: Any) -> bool:
    return str(kind) in _ARROW_TEXT or sys.modules["pyarrow"].types.is_fixed_size_binary(kind)


def _in_one_piece(array: Any) -> Any:
    if not hasattr(array, "chunks"):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _arrow_nulls(array: Any) -> Any:
    return np.asarray(array.is_null()) if array.null_count else None


def _arrow_values(array: Any) -> Any:
    types, kind = sys.modules["pyarrow"].types, array.type
    if types.is_struct(kind):
        _refuse_records(kind)
    if _is_arrow_text(kind):
        return _arrow_labels([_in_one_piece(array.dictionary_encode())])
    if types.is_dictionary(kind) and _is_arrow_text(kind.value_type):
        return _arrow_labels(getattr(array, "chunks", [array]))
    if types.is_dictionary(kind):
        array = array.cast(kind.value_type)
    return _arrow_masked(array.cast("bool") if types.is_null(array.type) else array)


def _arrow_masked(array: Any) -> Any:
    if not array.null_count:
        return np.asarray(array)
    zero = sys.modules["pyarrow"].scalar(0).cast(array.type)
    return np.ma.masked_array(np.asarray(array.fill_null(zero)), _arrow_nulls(array))


def _arrow_labels(chunks: list[Any]) -> Coded:
    """Each chunk has its own dictionary. Joined, they repeat labels, which a fill allows."""
    if len(chunks) == 1:
        return Coded(_arrow_masked(chunks[0].indices), chunks[0].dictionary.to_pylist())
    labels: list[Any] = []
    codes, latest, first = [np.empty(0, np.int32)], None, 0
    for chunk in chunks:
        if latest is None or not chunk.dictionary.equals(latest):
            latest, first = chunk.dictionary, len(labels)
            labels += latest.to_pylist()
        codes.append(_arrow_masked(chunk.indices).astype(np.int32) + first)
    return Coded(np.ma.concatenate(codes), labels)  # type: ignore[no-untyped-call]


def read_polars(series: Any, reader: Reader) -> Read:
    """A Series, or a DataFrame as a matrix. It avoids pyarrow, which Polars does not require."""
    pl = sys.modules["polars"]
    if isinstance(series, pl.DataFrame) and any(column.null_count() for column in series):
        return _side_by_side(map(_polars_masked, series), reader)
    if not isinstance(series, pl.Series):
        return read_array_like(series, reader)
    if series.dtype not in (pl.List, pl.Array):
        return reader.read(_polars_values(series))
    if series.dtype.inner in (pl.List, pl.Array):
        raise Unreadable(ValueError, _NESTED)
    lists = series.arr.to_list() if series.dtype == pl.Array else series
    counts = lists.list.len().fill_null(0)
    contents = _polars_values(lists.filter(counts > 0).explode())
    return reader.read(from_counts(contents, counts.to_numpy(), lists.is_null().to_numpy()))


def _polars_values(series: Any) -> Any:
    pl = sys.modules["polars"]
    if series.dtype == pl.Struct:
        _refuse_records(series.dtype.fields)
    if series.dtype in (pl.String, pl.Binary):
        series = series.cast(pl.String)
        series = series.cast(pl.Enum(series.drop_nulls().unique()))
    if series.dtype == pl.Enum:
        return Coded(_polars_masked(series.to_physical()), series.dtype.categories.to_list())
    if series.dtype == pl.Categorical:  # its codes are shared with other columns
        used = series.unique().drop_nulls()
        known = dict(zip(used.to_physical(), used, strict=True))
        labels = [known.get(code, "") for code in range(max(known, default=-1) + 1)]
        return Coded(_polars_masked(series.to_physical()), labels)
    return _polars_masked(series.cast(pl.Boolean) if series.dtype == pl.Null else series)


def _polars_masked(series: Any) -> Any:
    if not series.null_count():
        return series.to_numpy()
    values = series.fill_null(strategy="zero").to_numpy()
    return np.ma.masked_array(values, series.is_null().to_numpy())


def read_pandas(column: Any, reader: Reader) -> Read:
    """A Series, an Index, the array of one, or a DataFrame as a matrix."""
    if getattr(column, "ndim", 0) != 1 or isinstance(column.dtype, np.dtype):
        return read_array_like(column, reader)
    kind, array = column.dtype, getattr(column, "array", column)
    if hasattr(kind, "pyarrow_dtype"):
        return reader.read(array.__arrow_array__())
    if hasattr(array, "categories") and holds_text(array.categories):
        codes, labels = array.codes, array.categories
    elif kind.type is str:
        codes, labels = array.factorize()
    elif _has_nulls(array):
        missing = np.asarray(array.isna())
        return reader.read(spread(np.asarray(array[~missing]), missing))
    else:
        return read_array_like(column, reader)
    return reader.read(Coded(np.ma.masked_array(codes, codes < 0), labels.tolist()))


def _has_nulls(array: Any) -> bool:
    """In a sparse array, or one that only wraps NumPy's, NaN is a number."""
    nullable = hasattr(array, "categories") or array.dtype.na_value is sys.modules["pandas"].NA
    return nullable and bool(array.isna().any())
