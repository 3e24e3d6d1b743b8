"""The methods that work on the labels of a category axis."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_void_p
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .. import _c as c
from .._arguments import real, sizes
from .._axes import Axis, Category
from .._axes.categories import matching_bins
from .arithmetic import apply_array
from .contents import Contents
from .handle import snapshot

if TYPE_CHECKING:
    from typing_extensions import Self


_MOST_PARTS = 1_000_000

Label = TypeVar("Label", bound=str | int)


def _check_mapping(given: object, what: str) -> None:
    if not hasattr(given, "items"):
        raise TypeError(f"give a dictionary of {what}, not {given!r:.60}")


def as_list(members: Any) -> list[Any]:
    """One label, or several, as a list."""
    single = isinstance(members, str | bytes) or not isinstance(members, Iterable)
    return [members] if single else list(members)


def _memberships(groups: Mapping[Any, list[Any]], axis: Axis) -> dict[int, int]:
    """For each bin that the groups name, the number of its group."""
    names, found = list(groups), dict[int, int]()
    for number, members in enumerate(groups.values()):
        for index in (i for member in members for i in matching_bins(axis, member)):
            if index in found:
                raise ValueError(
                    f"the label {axis[index]!r} would count twice: "
                    f"it is in {names[found[index]]!r} and in {names[number]!r}"
                )
            found[index] = number
    return found


def _finite(number: Any, what: str) -> float:
    if not math.isfinite(value := real(number, what)):
        raise ValueError(f"{what} must be finite, not {value}")
    return value


def _check_names(groups: Mapping[Any, Any], rest: list[Any]) -> None:
    for label in rest:
        if label in groups:
            raise ValueError(f"the group {label!r} has the name of a label that is in no group")
    if len({isinstance(label, str) for label in [*groups, *rest]}) > 1:
        raise TypeError(
            "an axis cannot mix strings and integers: "
            f"the groups are {list(groups)!r:.80}, and the labels in no group {rest!r:.80}"
        )


class Labels(Contents):
    """`axis` may be left out where only one axis holds categories."""

    def _category_axis(self, axis: int | str | None, what: str) -> int:
        if axis is not None:
            number = self._number(axis)
            if self._has_edges(number):
                raise TypeError(f"{what} needs categories, but {self._tag(number)} has edges")
            return number
        found = [i for i in range(self.ndim) if not self._has_edges(i)]
        if not found:
            raise TypeError(f"{what} needs categories, but every axis has edges")
        if len(found) > 1:
            raise TypeError(f"{what} needs axis=: it could be {' or '.join(map(self._tag, found))}")
        return found[0]

    def scale(self, factors: Mapping[Label, float], axis: int | str | None = None) -> Self:
        """Multiplies the bins of each label or pattern by its factor. The other labels keep 1.

        >>> h = Hist(Category(["data", "ttbar"])).fill("data").fill("ttbar")
        >>> h.scale({"ttbar": 0.25}).values().tolist()
        [1.0, 0.25]
        """
        _check_mapping(factors, "labels and factors (h * x scales by one number)")
        number, h = self._category_axis(axis, "scaling by label"), self.copy()
        factors = dict(factors.items())  # a pandas Series may repeat a label
        values = [_finite(factor, f"the factor for {key!r}") for key, factor in factors.items()]
        bins = _memberships({key: [key] for key in factors}, h._axis(number))
        array = np.ones(h.shape[number])
        array[list(bins)] = [values[i] for i in bins.values()]
        column = array.reshape([-1] + [1] * (h.ndim - 1 - number))
        apply_array(c.hist_scale_bins, h, column, "the scale factors")
        return h

    def group(
        self, groups: Mapping[Label, Iterable[str | int] | int], axis: int | str | None = None
    ) -> Self:
        """Adds up labels under new ones. The groups come first, then the labels not named.

        A member may be a pattern, as in indexing.

        >>> h = Hist(Category(["data", "ttbar", "tW"]))
        >>> list(h.group({"top": ["ttbar", "tW"]}).axes[0])
        ['top', 'data']
        """
        _check_mapping(groups, "new labels and their members")
        number = self._category_axis(axis, "grouping")
        # Lists, because `snapshot` may run the method again, and a generator would be used up.
        lists = {name: as_list(members) for name, members in groups.items()}
        return self._grouped(lists, number) if lists else self.copy()

    @snapshot
    def _grouped(self, groups: dict[Any, list[Any]], number: int) -> Self:
        old = self._axis(number)
        bins = _memberships(groups, old)
        rest = [i for i in range(len(old)) if i not in bins]
        bins.update((index, len(groups) + i) for i, index in enumerate(rest))
        labels = [old[i] for i in rest]
        _check_names(groups, labels)
        labels[:0] = groups
        new = Category(labels, growth=old.traits.growth)
        targets = sizes([bins[i] for i in range(len(old))])
        return self._derive(c.hist_group(self, number, new, targets, len(targets)))

    def sort(self, axis: int | str | None = None) -> Self:
        """Puts the labels in the order that `sorted` gives."""
        return self._derive(c.hist_sort(self, self._category_axis(axis, "sorting")))

    @snapshot
    def split(self, *axes: int | str | None, axis: int | str | None = None) -> dict[Any, Self]:
        """For each label, the histogram of the other axes.

        Several axes give a tuple of labels as the key, for every combination, the empty ones too.
        """
        if axes and axis is not None:
            raise TypeError("give the axes to split by position or as axis=, not both")
        if len(axes) == 1 and axes[0] is None:  # the same as axis=None
            axes = ()
        given: Sequence[int | str | None] = self._numbers(axes) or [axis]
        numbers = [self._category_axis(one, "splitting") for one in given]
        if len(set(numbers)) < len(numbers):
            raise ValueError(f"an axis is given twice among {list(axes)}")
        if len(numbers) == self.ndim > 1:
            raise ValueError("not every axis can be split: each part would have none")
        labels = [self._axis(number) for number in numbers]
        if (n := math.prod(map(len, labels))) > _MOST_PARTS:
            raise ValueError(f"{n} parts are past the limit of {_MOST_PARTS}: select labels first")
        parts = [self]
        for i, number in enumerate(numbers):
            position = number - sum(gone < number for gone in numbers[:i])
            parts = [part for whole in parts for part in whole._parts(position, len(labels[i]))]
        keys = itertools.product(*labels) if len(labels) > 1 else labels[0]
        return dict(zip(keys, parts, strict=True))

    def _parts(self, number: int, n: int) -> list[Self]:
        addresses = (c_void_p * n)()
        c.hist_split(self, number, addresses, n)
        return list(map(self._derive, addresses))
