"""The operators of Hist."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import POINTER, c_bool, c_double, c_void_p
from numbers import Real
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from .._arguments import doubles, real, sizes, type_name
from .._lib import action, maker
from .contents import Contents
from .total import Sum

if TYPE_CHECKING:
    from typing_extensions import Self

_merge = action("hist_merge", c_void_p, c_void_p)
_subtract = action("hist_subtract", c_void_p, c_void_p)
_divide = action("hist_divide", c_void_p, c_void_p)
_shift = action("hist_shift", c_void_p, c_double)
_broadcast = maker("hist_broadcast", c_void_p, c_void_p)
_scale = action("hist_scale", c_void_p, c_double)
_divide_by = action("hist_divide_by", c_void_p, c_double)
_multiply = action("hist_multiply", c_void_p, c_void_p)
_scale_bins = action("hist_scale_bins", c_void_p, c_void_p, c_void_p)
_divide_bins = action("hist_divide_bins", c_void_p, c_void_p, c_void_p)
_equal = action("hist_equal", c_void_p, c_void_p, POINTER(c_bool))


def _is_number(value: Any) -> bool:
    """Arrays of no dimensions count too."""
    return isinstance(value, float | int | Real) or (getattr(value, "shape", None) == ())


def _is_array(value: Any) -> bool:
    """A Sum or another library's histogram does not count as one: its errors would be lost."""
    if isinstance(value, Sum) or hasattr(value, "variances"):
        return False
    return isinstance(value, list | tuple | range) or hasattr(value, "__array__")


def _is_ours(value: Any) -> bool:
    """Whether it is a histogram. Another library's is refused here, where the remedy is known."""
    if not isinstance(value, Contents) and hasattr(value, "_to_uhi_"):
        raise TypeError(f"convert the {type_name(value)} first, with histkit.Hist or Profile")
    return isinstance(value, Contents)


def scale_bins(h: Contents, numbers: Any, divide: bool = False) -> None:
    """In place, by an array whose last dimensions are the last axes, as in NumPy."""
    array = doubles(numbers, "the divisors" if divide else "the scale factors")
    if array.ndim > h.ndim:
        raise ValueError(f"the histogram has {h.ndim} axes, but the array has shape {array.shape}")
    shape = sizes((1,) * (h.ndim - array.ndim) + array.shape)
    (_divide_bins if divide else _scale_bins)(h, array.ctypes.data, shape)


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
        _equal(self, other, equal)
        return equal.value

    def _combine(self, operation: Callable[..., None], other: object) -> None:
        operation(self, other)
        for cached in ("_flow_bins", "_axis_copies"):  # categories may have become labelled bins
            vars(self).pop(cached, None)

    def __iadd__(self, other: Self | float) -> Self:
        if _is_ours(other):
            self._combine(_merge, other)
        elif _is_number(other):
            _shift(self, real(other, "the number to add"))
        else:
            return NotImplemented
        return self

    def __isub__(self, other: Self | float) -> Self:
        if _is_ours(other):
            self._combine(_subtract, other)
        elif _is_number(other):
            _shift(self, -real(other, "the number to subtract"))
        else:
            return NotImplemented
        return self

    def __imul__(self, other: Self | ArrayLike) -> Self:
        if _is_ours(other):
            self._combine(_multiply, other)
        elif _is_number(other):
            _scale(self, other if type(other) is float else real(other, "the scale factor"))
        elif _is_array(other):
            scale_bins(self, other)
        else:
            return NotImplemented
        return self

    def __itruediv__(self, other: Self | ArrayLike) -> Self:
        if _is_ours(other):
            self._combine(_divide, other)
        elif _is_number(other):
            _divide_by(self, real(other, "the divisor"))
        elif _is_array(other):
            scale_bins(self, other, divide=True)
        else:
            return NotImplemented
        return self

    def _beside(self, other: object) -> Self:
        """A copy, with the axes that only the other operand has."""
        if isinstance(other, Contents) and other.ndim > self.ndim:
            return self._derive(_broadcast(self, other))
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
        return self._beside(other).__isub__(other)

    def __rsub__(self, other: float) -> Self:
        return (-self).__iadd__(other) if _is_number(other) else NotImplemented

    def __mul__(self, other: Self | ArrayLike) -> Self:
        if isinstance(other, Arithmetic) and other.ndim > self.ndim:
            return other * self  # so that a sparse one stays sparse
        return self.copy().__imul__(other)

    def __rmul__(self, other: ArrayLike) -> Self:
        return self.copy().__imul__(other)

    def __truediv__(self, other: Self | ArrayLike) -> Self:
        return self._beside(other).__itruediv__(other)
