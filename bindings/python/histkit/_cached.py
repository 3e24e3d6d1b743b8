"""A cached property with no lock.

Before Python 3.12, that of functools holds one for the whole class while it computes. A process
that is forked meanwhile inherits it locked, and hangs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached(Generic[Value]):
    """Two threads may both compute it."""

    def __init__(self, compute: Callable[[Any], Value]):
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, _class: type | None = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = vars(owner)[self._compute.__name__] = self._compute(owner)
        return value
