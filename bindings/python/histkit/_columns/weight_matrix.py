"""A list of labels beside several weights is another spelling of Weights.

Types alone decide which coordinate is that list, so a call means the same for any lengths.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .arguments import is_list_of_columns
from .column import Column
from .sets import ColumnSet, Weights, as_labels

if TYPE_CHECKING:
    from .reader import Reader

_REMEDY = "give the weights' axis hk.Weights(weights, labels), and other labels as arrays"


def has_categories(h: Any, i: int) -> bool:
    """Whether the histogram, if there is one, has an axis i, and that is a category axis."""
    return h is not None and h._flow_bins[i : i + 1] == (None,)


def category_axes(h: Any, coords: Sequence[Any]) -> list[int]:
    """The numbers of those coordinates that go to one."""
    return [i for i in range(len(coords)) if has_categories(h, i)]


def listed_axes(h: Any, coords: Sequence[Any]) -> list[int]:
    """Those of them that are given as a list, a tuple or a range."""
    return [i for i in category_axes(h, coords) if isinstance(coords[i], list | tuple | range)]


def move_weights_to_axis(reader: Reader, h: Any, given: list[Any], has_offsets: bool) -> None:
    """Rewrites `given`: the coordinates, the value, the weight and the mask."""
    weight = given[-2]
    column = None if is_list_of_columns(weight) else reader.named(weight, "the weight")
    if isinstance(column, bytes) or (column and not _may_be_several(column)):
        return
    coords = given[:-3]
    width = len(weight) if column is None else column.width
    if any(isinstance(x, Weights) for x in coords):
        if column is None or width != 1:
            raise ValueError("beside hk.Weights, `weight` multiplies them all: give one column")
        return
    axes = listed_axes(h, coords)
    if not axes and width == 1:
        given[-2] = weight if column else weight[0]
        return
    axes = axes or [i for i in category_axes(h, coords) if _is_text(reader.nth(given, i))]
    if not axes:
        raise ValueError(f"{width} weight columns need a list of as many categories on one axis")
    if len(axes) > 1:
        raise ValueError(f"any of the axes {axes} could name the weight columns: {_REMEDY}")
    if column and len(column.shape) == 1 and (has_offsets or _has_other_lists(reader, given, axes)):
        raise ValueError(
            "the weight's lists could weigh the objects, or hold a weight for each label in the "
            f"list for axis {axes[0]}: {_REMEDY}"
        )
    given[axes[0]], given[-2] = _as_weights(reader, weight, coords[axes[0]]), None


def _may_be_several(column: Column) -> bool:
    return type(column) is Column and (column.jagged is not None or len(column.shape) > 1)


def _is_text(read: Any) -> bool:
    return type(read) is Column and bool(read.dictionary) and read.jagged is None


def _has_other_lists(reader: Reader, given: list[Any], axes: list[int]) -> bool:
    others = set(range(len(given))) - {*axes, len(given) - 2}
    reads = (reader.nth(given, i) for i in others if given[i] is not None)
    return any(isinstance(read, Column) and read.jagged for read in reads)


def _as_weights(reader: Reader, weight: Any, listed: Any) -> ColumnSet:
    """The same object for all the fills that have these two, so that they share its reading."""
    key = id(weight), id(listed)
    if key not in reader.spelled:
        reader.kept.append((weight, listed))
        if is_list_of_columns(weight):
            labels = as_labels(listed, "weight")
            if len(labels) != len(weight):
                raise ValueError(f"there are {len(labels)} labels for {len(weight)} weight columns")
            reader.spelled[key] = Weights(dict(zip(labels, weight, strict=True)))
        else:
            reader.spelled[key] = Weights(weight, listed)
    return reader.spelled[key]
