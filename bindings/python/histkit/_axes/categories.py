"""Axes of labels."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from ctypes import c_char_p
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from .. import _c as c
from .._cached import cached
from .axis import Axis, from_labels, shortened


class Category(Axis):
    """One bin for each string or integer. With `growth`, a fill adds those that are new.

    An axis with no labels holds strings, unless `dtype` is int. Only the combinations of labels
    that are filled take memory.

    >>> list(Hist(Category(["data"])).fill("ttbar").axes[0])
    ['data', 'ttbar']
    """

    def __init__(
        self,
        labels: Iterable[str] | Iterable[int] = (),
        *,
        name: str = "",
        label: str = "",
        growth: bool = True,
        dtype: type[str] | type[int] | None = None,
    ):
        if isinstance(labels, str | bytes | set | frozenset):  # a set's order changes between runs
            raise TypeError(f"labels must be a list of categories, not {labels!r:.60}")
        given = list(labels)
        if dtype is None:
            dtype = int if given and not isinstance(given[0], str) else str
        if dtype not in (str, int):
            raise TypeError(f"dtype must be str or int, not {dtype!r}")
        self._own(from_labels(given, dtype, growth), name, label)

    @property
    def dtype(self) -> type[str] | type[int]:
        """Whether it holds strings or integers."""
        return str if c.hist_axis_kind_of(self) == c.HIST_AXIS_STRINGS else int

    def index(self, value: Any) -> int:
        """The bin of a category, or KeyError."""
        if np.ndim(value):
            raise TypeError(f"give one category at a time, not {value!r:.60}")
        value = value.item() if isinstance(value, np.ndarray) else value
        value = value.decode(errors="replace") if isinstance(value, bytes) else value
        if value not in self._positions:
            where = f"the axis {self.name!r}" if self.name else "the axis"
            raise KeyError(f"{where} has no category {value!r}, only {shortened(self._bins)}")
        return self._positions[value]

    @cached
    def _positions(self) -> dict[Any, int]:
        return {label: i for i, label in enumerate(self._bins)}

    def _read_bins(self) -> tuple[Any, ...]:
        n = len(self)
        if self.dtype is int:
            numbers = (ctypes.c_int64 * n)()
            c.hist_axis_get_integers(self, numbers, n)
            return tuple(numbers)
        texts: Any = (c_char_p * n)()
        c.hist_axis_get_strings(self, texts, n)
        return tuple(text.decode(errors="replace") for text in texts)

    def _arguments(self) -> list[str]:
        arguments = [shortened(self._bins)]
        if not self.traits.growth:
            arguments.append("growth=False")
        if not len(self) and self.dtype is int:
            arguments.append("dtype=int")
        return arguments


class Boolean(Category):
    """The two bins False and True, for a column of Booleans."""

    def __init__(self, *, name: str = "", label: str = ""):
        self._own(c.hist_axis_boolean(), name, label)

    def _read_bins(self) -> tuple[bool, ...]:
        return False, True

    def _arguments(self) -> list[str]:
        return []


def has_wildcards(item: Any) -> bool:
    return isinstance(item, str) and ("*" in item or "?" in item)


def matching_bins(axis: Axis, item: Any) -> list[int]:
    """The bin of a label, or else those that match it as a shell's pattern. There must be one."""
    labels = axis._bins
    if not has_wildcards(item) or item in labels:
        return [axis.index(item)]
    bins = [i for i, one in enumerate(labels) if isinstance(one, str) and fnmatchcase(one, item)]
    if not bins:
        raise KeyError(f"the pattern {item!r} matches none of {shortened(labels)}")
    return bins
