"""The axes of a histogram."""

from __future__ import annotations

from typing import Any, SupportsIndex, overload

from .. import _c as c
from .._arguments import Doubles, int64
from .axis import Axis
from .categories import Boolean, Category
from .numeric import Integer, Regular, Variable


def adopt_axis(address: int) -> Axis:
    """Wraps and owns a hist_axis_t. Even equal bins give a Variable: see `classified`."""
    flags = c.hist_axis_flags(address)
    kind: type[Axis]
    if c.hist_axis_kind_of(address) == c.HIST_AXIS_EDGES:
        kind = Integer if flags & c.HIST_INTEGER else Variable
    else:
        kind = Boolean if flags & c.HIST_BOOLEAN else Category
    axis = object.__new__(kind)
    axis._as_parameter_ = address
    return axis


def classified(axis: Axis) -> Axis:
    """The axis as a Regular, if one has the same edges. C does not record how edges were made."""
    if not isinstance(axis, Variable):
        return axis
    edges, traits = axis.edges, axis.traits
    try:
        regular = Regular(len(axis), edges[0], edges[-1], name=axis.name, label=axis.label)
    except ValueError:  # infinite edges, or bins so narrow that equal ones would coincide
        return axis
    regular._set_flow(True, traits.underflow, traits.overflow)
    regular._set_bin_labels(axis.bin_labels)
    return regular if regular == axis else axis


def axis_number(names: tuple[str, ...], axis: int | str) -> int:
    """The position of an axis given by name or by number, which may count from the end."""
    if isinstance(axis, str):
        if not axis or axis not in names:
            raise KeyError(f"there is no axis named {axis!r}: the names are {list(names)}")
        return names.index(axis)
    number = int64(axis, "an axis that is not named")
    if not -len(names) <= number < len(names):
        raise ValueError(f"there is no axis {number}: the histogram has {len(names)}")
    return number % len(names)


class Axes(tuple[Axis, ...]):
    """A histogram's axes, by position or by name.

    `edges`, `centers` and `widths` give an array for each axis, shaped to broadcast with the bins.
    """

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Axis: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Axis, ...]: ...
    def __getitem__(self, key: SupportsIndex | str | slice) -> Axis | tuple[Axis, ...]:
        return super().__getitem__(axis_number(self.name, key) if isinstance(key, str) else key)

    @property
    def name(self) -> tuple[str, ...]:
        """The name of each axis."""
        return tuple(axis.name for axis in self)

    @property
    def label(self) -> tuple[str, ...]:
        """The label of each axis."""
        return tuple(axis.label for axis in self)

    def _spread(self, what: str) -> tuple[Doubles, ...]:
        return tuple(
            getattr(axis, what).reshape([-1 if j == i else 1 for j in range(len(self))])
            for i, axis in enumerate(self)
        )

    @property
    def edges(self) -> tuple[Doubles, ...]:
        """The edges of each axis."""
        return self._spread("edges")

    @property
    def centers(self) -> tuple[Doubles, ...]:
        """The bin centres of each axis."""
        return self._spread("centers")

    @property
    def widths(self) -> tuple[Doubles, ...]:
        """The bin widths of each axis."""
        return self._spread("widths")

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)  # a pickle must not name this private class
