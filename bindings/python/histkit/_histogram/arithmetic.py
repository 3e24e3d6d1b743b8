"""The operators of Hist."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_bool
from numbers import Real
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import doubles, real, sizes, type_name
from .contents import Contents
from .total import Sum

if TYPE_CHECKING:
    from typing_extensions import Self

Operation = Callable[..., None]


def _is_number(value: Any) -> bool:
    """An array of no dimensions is a number too."""
    return isinstance(value, float | int | Real) or (getattr(value, "shape", None) == ())


def _is_array(value: Any) -> bool:
    """A Sum or another library's histogram does not count as an array: its errors would be lost."""
    if isinstance(value, Sum) or hasattr(value, "variances"):
        return False
    return isinstance(value, list | tuple | range) or hasattr(value, "__array__")


def apply_array(operation: Operation, h: Contents, numbers: Any, what: str) -> None:
    """Scales or divides in place, by an array whose last dimensions are the last axes."""
    array = doubles(numbers, what)
    if array.ndim > h.ndim:
        raise ValueError(f"the histogram has {h.ndim} axes, but the array has shape {array.shape}")
    operation(h, array.ctypes.data, sizes((1,) * (h.ndim - array.ndim) + array.shape))


def _subtract_number(h: Contents, number: float) -> None:
    c.hist_shift(h, -number)


class Arithmetic(Contents):
    """+, -, * and /, each also in place, and ==.

    In -, * and /, a histogram that lacks some axes is broadcast by axis name. A number that is
    added or subtracted has no error, and acts on the visible bins.

    An array of factors or divisors broadcasts as in NumPy. Along each axis its length is 1, which
    covers the flow bins too, the visible length, which leaves them alone, or the length with flow.
    """

    __array_ufunc__ = None  # so that a NumPy number times a histogram comes here

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Contents):
            return NotImplemented
        equal = c_bool()
        c.hist_equal(self, other, equal)
        return equal.value

    def _apply(
        self,
        other: Any,
        what: str,
        with_histogram: Operation,
        with_number: Operation,
        with_array: Operation | None = None,
    ) -> Self:
        """Works in place, by the operation for the operand's type. `what` names it in errors."""
        if isinstance(other, Contents):
            with_histogram(self, other)
            for name in ("_flow_bins", "_axis_copies"):  # categories may have become labelled bins
                vars(self).pop(name, None)
        elif hasattr(other, "_to_uhi_"):
            raise TypeError(f"convert the {type_name(other)} first, with histkit.Hist or Profile")
        elif _is_number(other):
            with_number(self, real(other, what))
        elif with_array and _is_array(other):
            apply_array(with_array, self, other, f"{what}s")
        else:
            return NotImplemented  # type: ignore[no-any-return]
        return self

    def __iadd__(self, other: Self | float) -> Self:
        return self._apply(other, "the number to add", c.hist_merge, c.hist_shift)

    def __isub__(self, other: Self | float) -> Self:
        return self._apply(other, "the number to subtract", c.hist_subtract, _subtract_number)

    def __imul__(self, other: Self | ArrayLike) -> Self:
        return self._apply(
            other, "the scale factor", c.hist_multiply, c.hist_scale, c.hist_scale_bins
        )

    def __itruediv__(self, other: Self | ArrayLike) -> Self:
        return self._apply(
            other, "the divisor", c.hist_divide, c.hist_divide_by, c.hist_divide_bins
        )

    def _broadcast_copy(self, other: object) -> Self:
        """A copy, repeated along the axes that only the other operand has."""
        if isinstance(other, Contents) and other.ndim > self.ndim:
            return self._derive(c.hist_broadcast(self, other))
        return self.copy()

    def __neg__(self) -> Self:
        return self.copy().reset().__isub__(self)  # which keeps exact sums exact

    def __add__(self, other: Self | float) -> Self:
        return self.copy().__iadd__(other)

    def __radd__(self, other: float) -> Self:
        if not _is_number(other):
            return NotImplemented
        return self.copy() if other == 0 else self + other  # sum() starts from 0, for profiles too

    def __sub__(self, other: Self | float) -> Self:
        return self._broadcast_copy(other).__isub__(other)

    def __rsub__(self, other: float) -> Self:
        return (-self).__iadd__(other) if _is_number(other) else NotImplemented

    def __mul__(self, other: Self | ArrayLike) -> Self:
        if isinstance(other, Arithmetic) and other.ndim > self.ndim:
            return other * self  # so that a sparse one stays sparse
        return self.copy().__imul__(other)

    def __rmul__(self, other: ArrayLike) -> Self:
        return self.copy().__imul__(other)

    def __truediv__(self, other: Self | ArrayLike) -> Self:
        return self._broadcast_copy(other).__itruediv__(other)
