"""A histogram's attributes, as a dictionary."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from ctypes import c_size_t
from numbers import Integral, Real
from typing import Any

import numpy as np

from .. import _c as c
from .._arguments import int64
from .._lib import encode

Value = str | int | float | bool


def _name_of(attr: c.hist_attr) -> str:
    return str(attr.name.decode(errors="replace"))


def _value_of(attr: c.hist_attr) -> Value:
    if attr.type == c.HIST_STRING:
        return str(attr.text.decode(errors="replace"))
    if attr.type == c.HIST_F64:
        return float(attr.real)
    return bool(attr.integer) if attr.type == c.HIST_BOOL else int(attr.integer)


def _attr_for(name: str, value: object) -> c.hist_attr:
    key, what = encode(name, "an attribute's name"), f"the attribute {name!r}"
    if isinstance(value, str):
        return c.hist_attr(key, c.HIST_STRING, text=encode(value, what))
    if isinstance(value, bool | np.bool_):
        return c.hist_attr(key, c.HIST_BOOL, integer=int(value))
    if isinstance(value, Integral):
        return c.hist_attr(key, c.HIST_I64, integer=int64(value, what))
    if isinstance(value, Real):
        return c.hist_attr(key, c.HIST_F64, real=float(value))
    raise TypeError(f"{what} must be a str, int, float or bool, not {type(value).__name__}")


class Attrs(MutableMapping[str, Value]):
    """A view of the attributes, in the order of their names."""

    def __init__(self, histogram: object):
        self._histogram = histogram

    @contextmanager
    def _held(self) -> Iterator[tuple[Any, int]]:
        """C's array of the attributes as they are now, and its length."""
        n = c_size_t()
        attrs = c.hist_copy_attrs(self._histogram, n)
        try:
            yield attrs, n.value
        finally:
            c.hist_attrs_free(attrs)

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
        c.hist_set_attr(self._histogram, _attr_for(name, value))

    def __delitem__(self, name: str) -> None:
        c.hist_remove_attr(self._histogram, encode(name, "an attribute's name"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._now())

    def __len__(self) -> int:
        with self._held() as (_, n):
            return n

    def __repr__(self) -> str:
        return repr(self._now())

    def __reduce__(self) -> tuple[type, tuple[dict[str, Value]]]:
        return dict, (self._now(),)  # a pickle must not name this private class
