"""A histogram's attributes, as a dictionary."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from ctypes import POINTER, Structure, c_char_p, c_double, c_int64, c_size_t, c_uint32, c_void_p
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._arguments import whole
from .._lib import action, declare, encode
from .._structs import HIST_BOOL, HIST_F64, HIST_I64, HIST_STRING

Value = str | int | float | bool


class hist_attr(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_uint32),
        ("text", c_char_p),
        ("integer", c_int64),
        ("real", c_double),
    )


_set = action("hist_set_attr", c_void_p, POINTER(hist_attr))
_remove = action("hist_remove_attr", c_void_p, c_char_p)
_copy = declare("hist_copy_attrs", POINTER(hist_attr), c_void_p, POINTER(c_size_t))
_free = declare("hist_attrs_free", None, POINTER(hist_attr))


def _name_of(attr: hist_attr) -> str:
    return str(attr.name.decode(errors="replace"))


def _value_of(attr: hist_attr) -> Value:
    if attr.type == HIST_STRING:
        return str(attr.text.decode(errors="replace"))
    if attr.type == HIST_F64:
        return float(attr.real)
    return bool(attr.integer) if attr.type == HIST_BOOL else int(attr.integer)


def _attr_for(name: str, value: object) -> hist_attr:
    key, what = encode(name, "an attribute's name"), f"the attribute {name!r}"
    if isinstance(value, str):
        return hist_attr(key, HIST_STRING, text=encode(value, what))
    if isinstance(value, bool | np.bool_):
        return hist_attr(key, HIST_BOOL, integer=int(value))
    if isinstance(value, Integral):
        return hist_attr(key, HIST_I64, integer=whole(value, what, -(2**63), 63))
    if isinstance(value, Real):
        return hist_attr(key, HIST_F64, real=float(value))
    raise TypeError(f"{what} must be a str, int, float or bool, not {type(value).__name__}")


class Attrs(MutableMapping[str, Value]):
    """A view of the attributes, in the order of their names."""

    def __init__(self, histogram: object):
        self._histogram = histogram

    @contextmanager
    def _held(self) -> Iterator[tuple[Any, int]]:
        """C's array of the attributes as they are now, and its length."""
        n = c_size_t()
        attrs = _copy(self._histogram, n)
        try:
            yield attrs, n.value
        finally:
            _free(attrs)

    def _now(self) -> dict[str, Value]:
        with self._held() as (attrs, n):
            return {_name_of(attrs[i]): _value_of(attrs[i]) for i in range(n)}

    def __getitem__(self, name: str) -> Value:
        with self._held() as (attrs, n):
            i = bisect_left(attrs, name, 0, n, key=_name_of) if isinstance(name, str) else n
            if i == n or _name_of(attrs[i]) != name:
                raise KeyError(name)
            return _value_of(attrs[i])

    def __setitem__(self, name: str, value: Value) -> None:
        _set(self._histogram, _attr_for(name, value))

    def __delitem__(self, name: str) -> None:
        _remove(self._histogram, encode(name, "an attribute's name"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        with self._held() as (_, n):
            return n

    def __repr__(self) -> str:
        return repr(self._now())

    def __reduce__(self) -> tuple[type, tuple[dict[str, Value]]]:
        return dict, (self._now(),)  # a pickle must not name this private class
