"""The axis classes."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_uint, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Doubles, doubles, real, whole
from ._lib import HIST_GROW, action, declare, encode, maker

_regular = maker("hist_axis_regular", c_size_t, c_double, c_double)
_log = maker("hist_axis_log", c_size_t, c_double, c_double)
_variable = maker("hist_axis_variable", c_void_p, c_size_t)
_strings = maker("hist_axis_strings", c_void_p, c_size_t, c_uint)
_integers = maker("hist_axis_integers", c_void_p, c_size_t, c_uint)
_free = declare("hist_axis_free", None, c_void_p)
_set_name = action("hist_axis_set_name", c_void_p, c_char_p)
_set_label = action("hist_axis_set_label", c_void_p, c_char_p)
_name = declare("hist_axis_name", c_char_p, c_void_p)
_label = declare("hist_axis_label", c_char_p, c_void_p)
_kind_of = declare("hist_axis_kind_of", c_int, c_void_p)
_flags = declare("hist_axis_flags", c_uint, c_void_p)
_nbins = declare("hist_axis_nbins", c_size_t, c_void_p)
_get_edges = action("hist_axis_get_edges", c_void_p, c_void_p, c_size_t)
_get_strings = action("hist_axis_get_strings", c_void_p, c_void_p, c_size_t)
_get_integers = action("hist_axis_get_integers", c_void_p, c_void_p, c_size_t)
_find = action("hist_axis_find", c_void_p, c_double, POINTER(c_ssize_t))

_EDGES, _STRINGS, _INTEGERS = range(3)


class Traits(NamedTuple):
    """What kind of axis it is, in UHI's words."""

    underflow: bool
    overflow: bool
    discrete: bool
    growth: bool
    circular: bool = False


class Axis:
    """What all axes share. Their bins never change; the name and the label can be set."""

    # ctypes takes the address from here, and keeps the axis alive until the call returns.
    _as_parameter_: int
    # Set on an axis taken from a histogram, to pass a new name or label on to it.
    _rename: Callable[[str | None, str | None], None] | None = None

    def _own(self, address: int, name: str, label: str) -> None:
        self._as_parameter_ = address
        self.name = name
        self.label = label

    def __del__(self, free: Callable[..., Any] = _free) -> None:
        free(getattr(self, "_as_parameter_", None))

    @property
    def name(self) -> str:
        """Identifies the axis in fills, indexing and operations."""
        return str(_name(self).decode(errors="replace"))

    @name.setter
    def name(self, name: str) -> None:
        if self._rename:
            self._rename(name, None)
        _set_name(self, encode(name, "an axis's name"))

    @property
    def label(self) -> str:
        """The text beside the axis in plots."""
        return str(_label(self).decode(errors="replace"))

    @label.setter
    def label(self, label: str) -> None:
        if self._rename:
            self._rename(None, label)
        _set_label(self, encode(label, "an axis's label"))

    @property
    def edges(self) -> Doubles:
        """The len(axis) + 1 edges. Those of a category axis are 0, 1, 2 and so on."""
        edges = np.empty(len(self) + 1)
        _get_edges(self, edges.ctypes.data, edges.size)
        return edges

    @property
    def centers(self) -> Doubles:
        """The middle of each bin."""
        halves = self.edges / 2
        return halves[:-1] + halves[1:]

    @property
    def widths(self) -> Doubles:
        """The width of each bin."""
        return np.diff(self.edges)

    @property
    def traits(self) -> Traits:
        """Whether it has flow bins, holds categories, or grows."""
        flow = _kind_of(self) == _EDGES
        return Traits(flow, flow, discrete=not flow, growth=bool(_flags(self) & HIST_GROW))

    def index(self, value: Any) -> int:
        """The bin that holds a value: -1 is underflow, and len(axis) overflow."""
        found = c_ssize_t()
        _find(self, real(value, "a coordinate"), found)
        return found.value

    def _bins(self) -> tuple[Any, ...]:
        if "_cached_bins" not in vars(self):  # consumers ask for one bin at a time
            self._cached_bins = self._read_bins()
        return self._cached_bins

    def _read_bins(self) -> tuple[Any, ...]:
        return tuple(itertools.pairwise(self.edges.tolist()))

    def __len__(self) -> int:
        return int(_nbins(self))

    def __getitem__(self, index: int) -> Any:
        """A bin's two edges, or its category."""
        return self._bins()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._bins())

    def __eq__(self, other: object) -> bool:
        """Compares the bins, and neither names nor labels."""
        if not isinstance(other, Axis):
            return NotImplemented
        if _kind_of(self) != _kind_of(other):
            return False
        if self.traits.discrete:
            return self._bins() == other._bins()
        return np.array_equal(self.edges, other.edges)

    def _arguments(self) -> list[str]:
        edges = self.edges
        return [str(len(self)), repr(float(edges[0])), repr(float(edges[-1]))]

    def __repr__(self) -> str:
        texts = {"name": self.name, "label": self.label}
        arguments = self._arguments() + [f"{key}={text!r}" for key, text in texts.items() if text]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __getstate__(self) -> dict[str, Any]:
        # Pickles are stored data: only plain values, and what is here must stay readable.
        state: dict[str, Any] = {"version": 1, "name": self.name, "label": self.label}
        if self.traits.discrete:
            key = "strings" if _kind_of(self) == _STRINGS else "integers"
            return {**state, key: list(self), "growth": self.traits.growth}
        return {**state, "edges": self.edges.astype("<f8").tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        if "edges" in state:
            address = _from_edges(np.frombuffer(state["edges"], "<f8"))
        elif "strings" in state:
            address = _from_labels(state["strings"], str, state["growth"])
        else:
            address = _from_labels(state["integers"], int, state["growth"])
        self._own(address, state["name"], state["label"])


def check_version(state: dict[str, Any]) -> None:
    """Refuses a pickle from a later release."""
    if state["version"] != 1:
        raise ValueError(f"this pickle has version {state['version']}: it needs a newer histkit")


def _span(nbins: int, lo: float, hi: float) -> tuple[int, float, float]:
    return whole(nbins, "the number of bins", 1), real(lo, "lo"), real(hi, "hi")


def _from_edges(edges: ArrayLike) -> int:
    array = doubles(edges, "edges")
    if array.ndim == 0:
        raise TypeError(f"edges must be a sequence, not {edges!r}: see Regular(nbins, lo, hi)")
    if array.ndim > 1:
        raise ValueError(f"the edges of one axis must be flat, not of shape {array.shape}")
    return _variable(array.ctypes.data, array.size)


def _from_labels(labels: list[Any], dtype: type, growth: bool) -> int:
    flags = HIST_GROW if growth else 0
    if dtype is str:
        texts = [encode(label, "a category among strings") for label in labels]
        return _strings((c_char_p * len(texts))(*texts), len(texts), flags)
    numbers = [whole(label, "a category that is not a string", -(2**63), 63) for label in labels]
    return _integers((ctypes.c_int64 * len(numbers))(*numbers), len(numbers), flags)


class Regular(Axis):
    """Equal bins. If lo and hi are short decimals, each edge is the double nearest its decimal."""

    def __init__(self, nbins: int, lo: float, hi: float, *, name: str = "", label: str = ""):
        self._own(_regular(*_span(nbins, lo, hi)), name, label)


class Log(Axis):
    """Bins of equal ratio; lo must be positive."""

    def __init__(self, nbins: int, lo: float, hi: float, *, name: str = "", label: str = ""):
        self._own(_log(*_span(nbins, lo, hi)), name, label)


class Variable(Axis):
    """Bins between finite, strictly rising edges."""

    def __init__(self, edges: ArrayLike, *, name: str = "", label: str = ""):
        self._own(_from_edges(edges), name, label)

    def _arguments(self) -> list[str]:
        return [_shortened(self.edges)]


class Category(Axis):
    """One bin for each string or integer. With `growth`, a fill adds those that are new.

    An axis with no labels holds strings, unless `dtype` is int.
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
        self._own(_from_labels(given, dtype, growth), name, label)

    @property
    def dtype(self) -> type[str] | type[int]:
        """Whether it holds strings or integers."""
        return str if _kind_of(self) == _STRINGS else int

    def index(self, value: Any) -> int:
        """The bin of a category, or KeyError."""
        if np.ndim(value):
            raise TypeError(f"give one category at a time, not {value!r:.60}")
        if "_positions" not in vars(self):
            self._positions = {label: i for i, label in enumerate(self._bins())}
        value = value.item() if isinstance(value, np.ndarray) else value
        if value not in self._positions:
            where = f"the axis {self.name!r}" if self.name else "the axis"
            raise KeyError(f"{where} has no category {value!r}, only {_shortened(self._bins())}")
        return self._positions[value]

    def _read_bins(self) -> tuple[Any, ...]:
        n = len(self)
        if self.dtype is int:
            numbers = (ctypes.c_int64 * n)()
            _get_integers(self, numbers, n)
            return tuple(numbers)
        texts: Any = (c_char_p * n)()
        _get_strings(self, texts, n)
        return tuple(text.decode(errors="replace") for text in texts)

    def _arguments(self) -> list[str]:
        arguments = [_shortened(self._bins())]
        if not self.traits.growth:
            arguments.append("growth=False")
        if not len(self) and self.dtype is int:
            arguments.append("dtype=int")
        return arguments


def _shortened(items: Any) -> str:
    shown = [*items[:5], ..., *items[-2:]] if len(items) > 12 else items
    texts = (
        "..." if item is ... else repr(float(item) if isinstance(item, float) else item)
        for item in shown
    )
    return f"[{', '.join(texts)}]"


def adopt_axis(address: int) -> Axis:
    """Wraps and owns a hist_axis_t, as a Category or a Variable."""
    axis: Axis = object.__new__(Variable if _kind_of(address) == _EDGES else Category)
    axis._as_parameter_ = address
    return axis


def classified(axis: Axis) -> Axis:
    """The axis as a Regular if that gives its edges: C keeps only the edges."""
    if not axis.traits.discrete:
        edges = axis.edges
        try:
            regular = Regular(len(axis), edges[0], edges[-1], name=axis.name, label=axis.label)
        except ValueError:  # bins so narrow that equal ones would coincide
            return axis
        if regular == axis:
            return regular
    return axis


def axis_number(names: tuple[str, ...], axis: int | str) -> int:
    """The position of an axis given by name or by number, which may count from the end."""
    if isinstance(axis, str):
        if not axis or axis not in names:
            raise KeyError(f"there is no axis named {axis!r}: the names are {list(names)}")
        return names.index(axis)
    number = whole(axis, "an axis that is not named", -(2**63))
    if not -len(names) <= number < len(names):
        raise ValueError(f"there is no axis {number}: the histogram has {len(names)}")
    return number % len(names)


class Axes(tuple[Axis, ...]):
    """A histogram's axes, by position or by name."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            key = axis_number(tuple(axis.name for axis in self), key)
        return super().__getitem__(key)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)  # a pickle must not name this private class
