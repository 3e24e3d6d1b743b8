"""What all axes share."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from ctypes import (
    c_char_p,
    c_ssize_t,
)
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import Doubles, flat_edges, int64, real
from .._cached import cached
from .._lib import encode


def take_outline(address: int) -> tuple[str, tuple[int, int] | None]:
    """The name of a hist_axis_t, and its numbers of flow bins if it has edges. Frees the axis."""
    name, flags = c.hist_axis_name(address).decode(errors="replace"), c.hist_axis_flags(address)
    flow = int(not flags & c.HIST_NO_UNDERFLOW), int(not flags & c.HIST_NO_OVERFLOW)
    has_edges = c.hist_axis_kind_of(address) == c.HIST_AXIS_EDGES
    c.hist_axis_free(address)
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

    def __del__(self, free: Callable[..., Any] = c.hist_axis_free) -> None:
        free(getattr(self, "_as_parameter_", None))

    @property
    def name(self) -> str:
        """Identifies the axis in fills, indexing and operations."""
        return str(c.hist_axis_name(self).decode(errors="replace"))

    @name.setter
    def name(self, name: str) -> None:
        if self._rename:
            self._rename(name, None)
        c.hist_axis_set_name(self, encode(name, "an axis's name"))

    @property
    def label(self) -> str:
        """The text beside the axis in plots."""
        return str(c.hist_axis_label(self).decode(errors="replace"))

    @label.setter
    def label(self, label: str) -> None:
        if self._rename:
            self._rename(None, label)
        c.hist_axis_set_label(self, encode(label, "an axis's label"))

    @property
    def bin_labels(self) -> tuple[str, ...] | None:
        """The text on each bin between edges, if it came with any from ROOT."""
        texts = c.hist_axis_bin_labels(self)
        return tuple(t.decode(errors="replace") for t in texts[: len(self)]) if texts else None

    def _set_bin_labels(self, labels: Sequence[str] | None) -> None:
        if texts := [encode(label, "a bin's label") for label in labels or ()]:
            c.hist_axis_set_bin_labels(self, (c_char_p * len(texts))(*texts), len(texts))

    @property
    def edges(self) -> Doubles:
        """The len(axis) + 1 edges. Those of a category axis are 0, 1, 2 and so on."""
        edges = np.empty(len(self) + 1)
        c.hist_axis_get_edges(self, edges.ctypes.data, edges.size)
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
        flags, edges = c.hist_axis_flags(self), self._has_edges
        return Traits(
            underflow=edges and not flags & c.HIST_NO_UNDERFLOW,
            overflow=edges and not flags & c.HIST_NO_OVERFLOW,
            discrete=not edges or bool(flags & c.HIST_INTEGER),
            growth=bool(flags & c.HIST_GROW),
        )

    @property
    def _has_edges(self) -> bool:
        return bool(c.hist_axis_kind_of(self) == c.HIST_AXIS_EDGES)

    def _set_flow(self, flow: bool, underflow: bool | None, overflow: bool | None) -> None:
        ends = (bool(flow if end is None else end) for end in (underflow, overflow))
        c.hist_axis_set_flow(self, *ends)

    def index(self, value: Any) -> int:
        """The bin that holds a value: -1 is underflow, and len(axis) overflow."""
        found = c_ssize_t()
        c.hist_axis_find(self, real(value, "a coordinate"), found)
        return found.value

    @cached
    def _bins(self) -> tuple[Any, ...]:
        """Cached, because other libraries ask for one bin at a time."""
        return self._read_bins()

    def _read_bins(self) -> tuple[Any, ...]:
        return tuple(itertools.pairwise(self.edges.tolist()))

    def __len__(self) -> int:
        return int(c.hist_axis_nbins(self))

    def __getitem__(self, index: int) -> Any:
        """A bin's two edges, or its category."""
        return self._bins[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._bins)

    def __eq__(self, other: object) -> bool:
        """Compares the bins, flow included, and neither names nor labels."""
        if not isinstance(other, Axis):
            return NotImplemented
        if c.hist_axis_kind_of(self) != c.hist_axis_kind_of(other):
            return False
        if not self._has_edges:
            return self._bins == other._bins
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
        # Later releases must read this, so it holds only built-in types.
        state: dict[str, Any] = {"version": 1, "name": self.name, "label": self.label}
        if flags := c.hist_axis_flags(self) & ~c.HIST_GROW:
            state |= {"version": 11, "flags": flags}
        if labels := self.bin_labels:
            state |= {"version": 12, "bin_labels": list(labels)}
        if self._has_edges:
            return state | {"edges": self.edges.astype("<f8").tobytes()}
        if c.hist_axis_kind_of(self) == c.HIST_AXIS_STRINGS:
            return state | {"strings": list(self), "growth": self.traits.growth}
        return state | {"integers": list(map(int, self)), "growth": self.traits.growth}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        flags = state.get("flags", 0)
        self._own(_from_state(state, flags), state["name"], state["label"])
        if self._has_edges:
            self._set_flow(True, not flags & c.HIST_NO_UNDERFLOW, not flags & c.HIST_NO_OVERFLOW)
            self._set_bin_labels(state.get("bin_labels"))


def _from_state(state: dict[str, Any], flags: int) -> int:
    if flags & c.HIST_BOOLEAN:
        return c.hist_axis_boolean()
    if "edges" in state:
        edges = np.frombuffer(state["edges"], "<f8")
        if flags & c.HIST_INTEGER:
            return c.hist_axis_integer_range(int(edges[0]), int(edges[-1]))
        return from_edges(edges)
    if "strings" in state:
        return from_labels(state["strings"], str, state["growth"])
    return from_labels(state["integers"], int, state["growth"])


def check_version(state: dict[str, Any]) -> None:
    """Refuses a pickle from a later release."""
    if state["version"] not in (1, 11, 12):
        raise ValueError(f"this pickle has version {state['version']}: it needs a newer histkit")


def from_edges(edges: ArrayLike) -> int:
    """A new hist_axis_t with these edges."""
    array = flat_edges(edges)
    return c.hist_axis_variable(array.ctypes.data, array.size)


def from_labels(labels: list[Any], dtype: type, growth: bool) -> int:
    """A new hist_axis_t with these categories."""
    flags = c.HIST_GROW if growth else 0
    if dtype is str:
        texts = [encode(label, "a category among strings") for label in labels]
        return c.hist_axis_strings((c_char_p * len(texts))(*texts), len(texts), flags)
    numbers = [int64(label, "a category that is not a string") for label in labels]
    return c.hist_axis_integers((ctypes.c_int64 * len(numbers))(*numbers), len(numbers), flags)


def shortened(items: Any) -> str:
    """The repr of a list, without the middle of a long one."""
    shown = [*items[:5], ..., *items[-2:]] if len(items) > 12 else items
    texts = (
        "..." if item is ... else repr(float(item) if isinstance(item, float) else item)
        for item in shown
    )
    return f"[{', '.join(texts)}]"
