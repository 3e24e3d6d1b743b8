"""A list of labels beside several weights is another spelling of Weights.

Types alone decide which coordinate is that list, so a call means the same for any lengths.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .arguments import is_list_of_columns, role_of
from .column import Column, Read
from .sets import Weights, as_labels

if TYPE_CHECKING:
    from .reader import Reader

_LISTS = (list, tuple, range)
_REMEDY = "give the weights' axis hk.Weights(weights, labels), and other labels as arrays"


def has_categories(h: Any, i: int) -> bool:
    """Whether the histogram, if there is one, has an axis i, and that is a category axis."""
    return h is not None and h._flow_bins[i : i + 1] == (None,)


def category_axes(h: Any, coords: Sequence[Any]) -> list[int]:
    """The positions of the coordinates that are for category axes."""
    return [i for i in range(len(coords)) if has_categories(h, i)]


def listed_axes(h: Any, coords: Sequence[Any]) -> list[int]:
    """Of those, the ones that are given as a list, a tuple or a range."""
    return [i for i, x in enumerate(coords) if isinstance(x, _LISTS) and has_categories(h, i)]


def move_weights_to_axis(reader: Reader, h: Any, given: list[Any], has_offsets: bool) -> None:
    """Turns several weights and their labels into a Weights, in place of the labels.

    `given` holds the coordinates, then the value, the weight and the mask.
    """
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
    axes = axes or [i for i in category_axes(h, coords) if _is_text(_read_nth(reader, h, given, i))]
    if not axes:
        raise ValueError(f"{width} weight columns need a list of as many categories on one axis")
    if len(axes) > 1:
        raise ValueError(f"any of the axes {axes} could name the weight columns: {_REMEDY}")
    has_lists = column and len(column.shape) == 1
    if has_lists and (has_offsets or _has_other_lists(reader, h, given, axes)):
        raise ValueError(
            "the weight's lists could weigh the objects, or hold a weight for each label in the "
            f"list for axis {axes[0]}: {_REMEDY}"
        )
    # All fills with the same weight and labels get one Weights, so that it is read once.
    key = id(weight), id(labels := coords[axes[0]])
    if key not in reader.made_weights:
        reader.kept.append((weight, labels))
        reader.made_weights[key] = Weights(weight, labels) if column else _paired(weight, labels)
    given[axes[0]], given[-2] = reader.made_weights[key], None


def _read_nth(reader: Reader, h: Any, given: list[Any], i: int) -> Read:
    return reader.named(given[i], role_of(h, i, len(given) - 3))


def _may_be_several(column: Column) -> bool:
    return type(column) is Column and (column.jagged is not None or len(column.shape) > 1)


def _is_text(read: Any) -> bool:
    return type(read) is Column and bool(read.dictionary) and read.jagged is None


def _has_other_lists(reader: Reader, h: Any, given: list[Any], axes: list[int]) -> bool:
    others = set(range(len(given))) - {*axes, len(given) - 2}
    reads = (_read_nth(reader, h, given, i) for i in others if given[i] is not None)
    return any(isinstance(read, Column) and read.jagged for read in reads)


def _paired(columns: Sequence[Any], listed: Any) -> Weights:
    labels = as_labels(listed, "weight")
    if len(labels) != len(columns):
        raise ValueError(f"there are {len(labels)} labels for {len(columns)} weight columns")
    return Weights(dict(zip(labels, columns, strict=True)))
