"""The operators of Hist."""

from __future__ import annotations

from ctypes import POINTER, c_bool, c_char_p, c_double, c_void_p
from numbers import Real
from typing import TYPE_CHECKING, Any

from .._arguments import real
from .._lib import action, declare, warn
from .contents import Contents

if TYPE_CHECKING:
    from typing_extensions import Self

_merge = action("hist_merge", c_void_p, c_void_p)
_subtract = action("hist_subtract", c_void_p, c_void_p)
_divide = action("hist_divide", c_void_p, c_void_p)
_scale = action("hist_scale", c_void_p, c_double)
_divide_by = action("hist_divide_by", c_void_p, c_double)
_last_warning = declare("hist_last_warning", c_char_p)
_equal = action("hist_equal", c_void_p, c_void_p, POINTER(c_bool))


def _is_number(value: Any) -> bool:
    """Arrays of no dimensions count too."""
    return isinstance(value, Real) or (getattr(value, "shape", None) == ())


def _pass_on_warning() -> None:
    if text := _last_warning():
        warn(text.decode(errors="replace"))


class Arithmetic(Contents):
    """+, -, * and /, each also in place, and ==."""

    __array_ufunc__ = None  # so that a NumPy number times a histogram comes here

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Contents):
            return NotImplemented
        equal = c_bool()
        _equal(self, other, equal)
        return equal.value

    def __iadd__(self, other: Self) -> Self:
        if not isinstance(other, Contents):
            return NotImplemented
        _merge(self, other)
        _pass_on_warning()
        return self

    def __isub__(self, other: Self) -> Self:
        if not isinstance(other, Contents):
            return NotImplemented
        _subtract(self, other)
        _pass_on_warning()
        return self

    def __imul__(self, factor: float) -> Self:
        if not _is_number(factor):
            return NotImplemented
        _scale(self, real(factor, "the scale factor"))
        return self

    def __itruediv__(self, other: Self | float) -> Self:
        if isinstance(other, Contents):
            _divide(self, other)
            _pass_on_warning()
            return self
        if _is_number(other):
            _divide_by(self, real(other, "the divisor"))
            return self
        return NotImplemented

    def __add__(self, other: Self) -> Self:
        return self.copy().__iadd__(other)

    def __radd__(self, other: int) -> Self:
        """sum() starts from 0."""
        if isinstance(other, Real) and other == 0:
            return self.copy()
        return NotImplemented

    def __sub__(self, other: Self) -> Self:
        return self.copy().__isub__(other)

    def __mul__(self, factor: float) -> Self:
        return self.copy().__imul__(factor)

    __rmul__ = __mul__

    def __truediv__(self, other: Self | float) -> Self:
        return self.copy().__itruediv__(other)
