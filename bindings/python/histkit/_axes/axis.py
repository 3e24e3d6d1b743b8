"""What all axes share."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from ctypes import (
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_uint,
    c_void_p,
)
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Doubles, doubles, real, whole
from .._lib import (
    HIST_BOOLEAN,
    HIST_GROW,
    HIST_INTEGER,
    HIST_NO_OVERFLOW,
    HIST_NO_UNDERFLOW,
    action,
    declare,
    encode,
    maker,
)

make_integer_range = maker("hist_axis_integer_range", c_int64, c_int64)
make_boolean = maker("hist_axis_boolean")
_variable = maker("hist_axis_variable", c_void_p, c_size_t)
_strings = maker("hist_axis_strings", c_void_p, c_size_t, c_uint)
_integers = maker("hist_axis_integers", c_void_p, c_size_t, c_uint)
_free = declare("hist_axis_free", None, c_void_p)
_set_flow = action("hist_axis_set_flow", c_void_p, c_bool, c_bool)
_set_name = action("hist_axis_set_name", c_void_p, c_char_p)
_set_label = action("hist_axis_set_label", c_void_p, c_char_p)
_name = declare("hist_axis_name", c_char_p, c_void_p)
_label = declare("hist_axis_label", c_char_p, c_void_p)
_set_bin_labels = action("hist_axis_set_bin_labels", c_void_p, c_void_p, c_size_t)
_bin_labels = declare("hist_axis_bin_labels", POINTER(c_char_p), c_void_p)
kind_of = declare("hist_axis_kind_of", c_int, c_void_p)
flags_of = declare("hist_axis_flags", c_uint, c_void_p)
_nbins = declare("hist_axis_nbins", c_size_t, c_void_p)
_get_edges = action("hist_axis_get_edges", c_void_p, c_void_p, c_size_t)
_find = action("hist_axis_find", c_void_p, c_double, POINTER(c_ssize_t))

EDGES, STRINGS, INTEGERS = range(3)


def take_outline(address: int) -> tuple[str, tuple[int, int] | None]:
    """Frees a hist_axis_t, and gives its name, and its flow bins at each end if it has edges."""
    name, flags = _name(address).decode(errors="replace"), flags_of(address)
    flow = int(not flags & HIST_NO_UNDERFLOW), int(not flags & HIST_NO_OVERFLOW)
    has_edges = kind_of(address) == EDGES
    _free(address)
    return name, flow if has_edges else None


class Traits(NamedTuple):
    """What kind of axis it is, in UHI's words."""

    underflow: bool
    overflow: bool
    discrete: bool
    growth: bool
    circular: bool = False


class Axis:
    """The base of all axes. Their bins never change; the name and the label can be set."""

    # ctypes takes the address from here, and keeps the axis alive until the call returns.
    _as_parameter_: int
    # Set on an axis taken from a histogram, to pass a new name or label on to it.
    _rename: Callable[[str | None, str | None], None] | None = None

    def __init__(self) -> None:
        raise TypeError("Axis is only a base class: make a Regular, Variable, Category or the like")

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
    def bin_labels(self) -> tuple[str, ...] | None:
        """The text on each bin between edges, if it came with any from ROOT."""
        texts = _bin_labels(self)
        return tuple(t.decode(errors="replace") for t in texts[: len(self)]) if texts else None

    def _set_bin_labels(self, labels: Sequence[str] | None) -> None:
        if texts := [encode(label, "a bin's label") for label in labels or ()]:
            _set_bin_labels(self, (c_char_p * len(texts))(*texts), len(texts))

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
        """Whether it has flow bins, holds categories or integers, or grows."""
        flags, edges = flags_of(self), self._has_edges
        return Traits(
            underflow=edges and not flags & HIST_NO_UNDERFLOW,
            overflow=edges and not flags & HIST_NO_OVERFLOW,
            discrete=not edges or bool(flags & HIST_INTEGER),
            growth=bool(flags & HIST_GROW),
        )

    @property
    def _has_edges(self) -> bool:
        return bool(kind_of(self) == EDGES)

    def _set_flow(self, flow: bool, underflow: bool | None, overflow: bool | None) -> None:
        _set_flow(self, *(bool(flow if end is None else end) for end in (underflow, overflow)))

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
        """Compares the bins, flow included, and neither names nor labels."""
        if not isinstance(other, Axis):
            return NotImplemented
        if kind_of(self) != kind_of(other):
            return False
        if not self._has_edges:
            return self._bins() == other._bins()
        return self.traits[:2] == other.traits[:2] and np.array_equal(self.edges, other.edges)

    def _arguments(self) -> list[str]:
        edges = self.edges
        return [str(len(self)), repr(float(edges[0])), repr(float(edges[-1]))]

    def _flow_arguments(self) -> list[str]:
        ends = zip(("underflow", "overflow"), self.traits[:2], strict=True)
        missing = [f"{end}=False" for end, there in ends if self._has_edges and not there]
        return ["flow=False"] if len(missing) == 2 else missing

    def __repr__(self) -> str:
        texts = {"name": self.name, "label": self.label}
        arguments = self._arguments() + self._flow_arguments()
        arguments += [f"{key}={text!r}" for key, text in texts.items() if text]
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __getstate__(self) -> dict[str, Any]:
        # Pickles are stored data: only plain values, and what is here must stay readable.
        state: dict[str, Any] = {"version": 1, "name": self.name, "label": self.label}
        if flags := flags_of(self) & ~HIST_GROW:
            state |= {"version": 11, "flags": flags}
        if labels := self.bin_labels:
            state |= {"version": 12, "bin_labels": list(labels)}
        if not self._has_edges:
            key = "strings" if kind_of(self) == STRINGS else "integers"
            return {
                **state,
                key: [label if key == "strings" else int(label) for label in self],
                "growth": self.traits.growth,
            }
        return {**state, "edges": self.edges.astype("<f8").tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        flags = state.get("flags", 0)
        self._own(_from_state(state, flags), state["name"], state["label"])
        if self._has_edges:
            _set_flow(self, not flags & HIST_NO_UNDERFLOW, not flags & HIST_NO_OVERFLOW)
            self._set_bin_labels(state.get("bin_labels"))


def _from_state(state: dict[str, Any], flags: int) -> int:
    if flags & HIST_BOOLEAN:
        return make_boolean()
    if "edges" in state:
        edges = np.frombuffer(state["edges"], "<f8")
        return (
            make_integer_range(int(edges[0]), int(edges[-1]))
            if flags & HIST_INTEGER
            else from_edges(edges)
        )
    if "strings" in state:
        return from_labels(state["strings"], str, state["growth"])
    return from_labels(state["integers"], int, state["growth"])


def check_version(state: dict[str, Any]) -> None:
    """Refuses a pickle from a later release."""
    if state["version"] not in (1, 11, 12):
        raise ValueError(f"this pickle has version {state['version']}: it needs a newer histkit")


def from_edges(edges: ArrayLike) -> int:
    array = doubles(edges, "edges")
    if array.ndim == 0:
        raise TypeError(f"edges must be a sequence, not {edges!r}: see Regular(nbins, lo, hi)")
    if array.ndim > 1:
        raise ValueError(f"the edges of one axis must be flat, not of shape {array.shape}")
    return _variable(array.ctypes.data, array.size)


def from_labels(labels: list[Any], dtype: type, growth: bool) -> int:
    flags = HIST_GROW if growth else 0
    if dtype is str:
        texts = [encode(label, "a category among strings") for label in labels]
        return _strings((c_char_p * len(texts))(*texts), len(texts), flags)
    numbers = [whole(label, "a category that is not a string", -(2**63), 63) for label in labels]
    return _integers((ctypes.c_int64 * len(numbers))(*numbers), len(numbers), flags)


def shortened(items: Any) -> str:
    shown = [*items[:5], ..., *items[-2:]] if len(items) > 12 else items
    texts = (
        "..." if item is ... else repr(float(item) if isinstance(item, float) else item)
        for item in shown
    )
    return f"[{', '.join(texts)}]"
