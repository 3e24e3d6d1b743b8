"""UHI's tags for indexing. Those of uhi, boost-histogram and hist work as well."""

from __future__ import annotations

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
    def __call__(self, axis: Axis) -> int:
        return (-1 if self.value == "underflow" else len(axis)) + self.offset

    def __repr__(self) -> str:
        return f"{self.value}{self.offset:+}" if self.offset else str(self.value)


underflow = _Flow("underflow")
overflow = _Flow("overflow")


@dataclass(frozen=True)
class rebin:
    """As the step of a slice, joins `factor` bins into one. Those left over go to overflow."""

    factor: int
