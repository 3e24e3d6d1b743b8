"""UHI's tags for indexing. Those of uhi, boost-histogram and hist work as well."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ._axes import Axis

if TYPE_CHECKING:
    from typing_extensions import Self


@dataclass(frozen=True)
class _Locator:
    value: Any
    offset: int = 0

    def __add__(self, bins: int) -> Self:
        return replace(self, offset=self.offset + bins)

    def __sub__(self, bins: int) -> Self:
        return self + -bins


class loc(_Locator):
    """The bin that holds a value or a category. Adding an integer moves on by that many bins."""

    def __call__(self, axis: Axis) -> int:
        return axis.index(self.value) + self.offset


class _Flow(_Locator):
    """The index of a flow bin."""

    def __call__(self, axis: Axis) -> int:
        return (-1 if self.value == "underflow" else len(axis)) + self.offset

    def __repr__(self) -> str:
        return f"{self.value}{self.offset:+}" if self.offset else str(self.value)


underflow = _Flow("underflow")
overflow = _Flow("overflow")


@dataclass(frozen=True, init=False, repr=False)
class rebin:
    """As the step of a slice, joins bins in one of three ways.

    `factor` joins that many into one, and those left over go to overflow. `groups` gives the number
    for each new bin, and must cover the slice. `edges` keeps only those edges.

    >>> Hist(Regular(4, 0, 4))[:: rebin(groups=[1, 3])].axes[0].edges.tolist()
    [0.0, 1.0, 4.0]
    """

    factor: int | None = None
    groups: tuple[int, ...] | None = None
    edges: tuple[float, ...] | None = None

    def __init__(
        self,
        factor: int | None = None,
        *,
        groups: Iterable[int] | None = None,
        edges: Iterable[float] | None = None,
    ):
        if [how is None for how in (factor, groups, edges)].count(False) != 1:
            raise TypeError("rebin takes exactly one of a factor, groups and edges")
        if groups is not None:
            vars(self)["groups"] = tuple(groups)
        elif edges is not None:
            vars(self)["edges"] = tuple(edges)
        else:
            vars(self)["factor"] = factor

    def __repr__(self) -> str:
        return f"rebin({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"
