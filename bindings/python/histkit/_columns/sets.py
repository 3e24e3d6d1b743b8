"""Masks and Weights: coordinates that send an entry to several labels of a category axis."""

from __future__ import annotations

import copy
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from .._arguments import SEQUENCES
from .arguments import is_column, is_mapping

if TYPE_CHECKING:
    from typing_extensions import Self

_PLAIN_TYPES = ({str}, {int})


class ColumnSet:
    """Columns that each have a label. It holds the caller's arrays, and copies none."""

    __slots__ = ("_columns", "_is_matrix", "_labels")
    _noun: ClassVar[str]

    def __init__(self, columns: Mapping[Any, Any] | Any, labels: Iterable[Any] | None = None):
        name = type(self).__name__
        self._is_matrix = not is_mapping(columns)
        if self._is_matrix == (labels is None):
            raise TypeError(f"{name} takes a dict of columns, or a matrix and its columns' labels")
        if isinstance(columns, SEQUENCES) and any(
            is_column(row) and not isinstance(row, SEQUENCES) for row in columns[:1]
        ):
            raise TypeError(f"a list of arrays could be rows or columns: give {name} a dict")
        self._columns = [columns] if self._is_matrix else list(columns.values())
        self._labels = as_labels(list(columns) if labels is None else labels, self._noun)

    @property
    def labels(self) -> tuple[str, ...] | tuple[int, ...]:
        """The category of each column."""
        return self._labels

    def __repr__(self) -> str:
        return f"<histkit.{type(self).__name__} {list(self._labels)}>"

    def _role(self, i: int) -> str:
        """Member i as messages name it."""
        noun = self._noun
        return f"the matrix of {noun}s" if self._is_matrix else f"the {noun} {self._labels[i]!r}"

    def _map(self, function: Callable[[Any], Any]) -> Self:
        """A copy with the function applied to each column, or to the matrix."""
        changed = copy.copy(self)
        changed._columns = list(map(function, self._columns))
        return changed


class Masks(ColumnSet):
    """Regions: a dict of Boolean columns, or an (entries, k) matrix and k labels.

    As the coordinate of a category axis, it adds an entry under each label whose mask is true.

    >>> regions = Masks({"low": [True, False], "all": True})
    >>> Hist([0, 1], Category()).fill([0.5, 0.5], regions).values().tolist()
    [[1.0, 2.0]]
    """

    __slots__ = ()
    _noun = "region"


class Weights(ColumnSet):
    """Variations: a dict of columns of weights, or an (entries, k) matrix and k labels.

    As the coordinate of a category axis, it adds an entry under each label, with that label's
    weight times the fill's `weight`. Lists of k weights in each event are a matrix.

    >>> varied = Weights({"nominal": 1, "up": [1.5, 2]})
    >>> Hist([0, 1], Category()).fill([0.5, 0.5], varied, weight=2).values().tolist()
    [[4.0, 7.0]]
    """

    __slots__ = ()
    _noun = "weight"


def as_labels(given: Any, noun: str) -> tuple[Any, ...]:
    """Distinct labels: all plain strings, or all plain integers."""
    if isinstance(given, (str, bytes, set, frozenset)):
        raise TypeError(f"the {noun}s need a list of labels, not {given!r:.60}")
    if isinstance(given, np.ndarray):
        given = given.ravel().tolist()
    labels = tuple(given.to_pylist() if hasattr(given, "to_pylist") else given)
    if not labels:
        raise ValueError(f"there must be at least one {noun}")
    if set(map(type, labels)) not in _PLAIN_TYPES:
        labels = tuple(_plain_label(label, noun) for label in labels)
        if len(set(map(type, labels))) > 1:
            raise TypeError(f"the labels of the {noun}s mix strings and integers")
    if len(set(labels)) < len(labels):
        repeated = Counter(labels).most_common(1)[0][0]
        raise ValueError(f"the label {repeated!r} is given to more than one {noun}")
    return labels


def _plain_label(label: Any, noun: str) -> str | int:
    if isinstance(label, str | bytes):
        return label.decode() if isinstance(label, bytes) else str.__str__(label)
    try:
        return int(operator.index(label))
    except TypeError:
        raise TypeError(f"a {noun}'s label must be a string or an integer, not {label!r}") from None
