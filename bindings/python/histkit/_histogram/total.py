"""A yield with its error."""

from __future__ import annotations

import math
from ctypes import c_double
from typing import NamedTuple, NoReturn

from .. import _c as c
from .contents import Contents
from .handle import snapshot


class _Moments(NamedTuple):
    value: float
    variance: float


class Sum(_Moments):
    """The sum of the weights in some bins, as `value`, and that of their squares, as `variance`."""

    __slots__ = ()

    def _refuse(self, other: object) -> NoReturn:
        raise TypeError("a Sum is no number: use its value, variance or error")

    # Inherited from tuple, these would concatenate it, or broadcast it as two numbers.
    __add__ = __radd__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __array_ufunc__ = None

    @property
    def error(self) -> float:
        """The square root of the variance."""
        return math.sqrt(self.variance) if self.variance >= 0 else math.nan


class Totals(Contents):
    """The `sum` method."""

    @snapshot
    def sum(self, *, flow: bool = False) -> Sum:
        """The total of the visible bins, or of all. For a profile, the mean of their entries.

        >>> s = Hist(Regular(2, 0, 1)).fill([0.2, 0.7], weight=[3, 4]).sum()
        >>> s.value, s.error
        (7.0, 5.0)
        """
        ranges = None
        if flow:
            ends = zip(self._shape(), map(self._flow, range(self.ndim)), strict=True)
            ranges = (c.hist_range * self.ndim)(
                *(c.hist_range(-under, n + over) for n, (under, over) in ends)
            )
        value, variance = c_double(), c_double()
        c.hist_sum(self, ranges, value, variance)
        return Sum(value.value, variance.value)
