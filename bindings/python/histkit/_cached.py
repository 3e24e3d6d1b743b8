"""A cached property with no lock.

Before Python 3.12, functools.cached_property holds a lock for the whole class while it computes.
A process that is forked meanwhile inherits the locked lock, and hangs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached(Generic[Value]):
    """Two threads that ask at once may both compute the value."""

    def __init__(self, compute: Callable[[Any], Value]):
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, _class: type | None = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = vars(owner)[self._compute.__name__] = self._compute(owner)
        return value
