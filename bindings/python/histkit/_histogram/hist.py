"""The histogram class, put together from its parts."""

from __future__ import annotations

import ctypes
import importlib
import os
import shutil
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._axes import Axis, Variable, check_version
from .._convert import foreign, uhi
from .._lib import action
from .._pictures import plot, svg
from .arithmetic import Arithmetic
from .contents import of_one_moment
from .fill import Fillable
from .operations import Operations
from .statistics import Statistics

_draw = action("hist_draw", ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t)
HIST_DRAW_SIZE = 65536
_NARROWEST_DRAWING = 48
PACKED_VERSION = 11  # of a pickle; version 1 holds the parts one by one


def as_axis(given: Any, number: int) -> Axis:
    """One of ours, from an axis of any library or from edges."""
    if isinstance(given, Axis):
        return given
    if hasattr(given, "traits"):
        return uhi.axis_from_uhi(foreign.describe_axis(given), number)
    return Variable(given)


class Hist(Fillable, Arithmetic, Operations, Statistics):
    """A histogram of 1 to 8 axes, each given as an axis object or as its edges.

    With `overflow=True`, entries outside an axis go to its first or last bin, not to its flow bins.
    Given a histogram of boost-histogram, hist, uproot or PyROOT, or a UHI dictionary, it is a copy.
    """

    def __init__(self, *axes: Any, overflow: bool = False, title: str = ""):
        if len(axes) != 1 or not foreign.is_histogram(axes[0]):
            self._create([as_axis(axis, i) for i, axis in enumerate(axes)], overflow, title)
            return
        if overflow:
            raise TypeError("a converted histogram keeps its overflow mode")
        uhi.from_uhi(self, foreign.describe(axes[0]))
        self.title = title or self.title

    def _to_uhi_(self) -> dict[str, Any]:
        return uhi.to_uhi(self)

    @classmethod
    def _from_uhi_(cls, source: Mapping[str, Any]) -> Hist:
        return cls(source)

    def _to_boost_histogram_(self) -> Any:
        return importlib.import_module("boost_histogram").Histogram(self._to_uhi_())

    @of_one_moment
    def to_numpy(self, flow: bool = False, *, dd: bool = False) -> tuple[Any, ...]:
        """The counts, then each axis's edges, as from np.histogram; with `dd`, np.histogramdd."""
        edges = [
            np.concatenate([[-np.inf], axis.edges, [np.inf]])
            if flow and axis.traits.overflow
            else axis.edges
            for axis in map(self._axis, range(self.ndim))
        ]
        return (self.values(flow), edges) if dd else (self.values(flow), *edges)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draws one or two axes through mplhep, which takes the options. Returns its artists."""
        return plot.plot(self.copy(), ax, options)

    @of_one_moment
    def _repr_svg_(self) -> str | None:
        return svg.svg(self)

    def __str__(self) -> str:
        text = ctypes.create_string_buffer(HIST_DRAW_SIZE)
        _draw(self, max(shutil.get_terminal_size().columns, _NARROWEST_DRAWING), text, len(text))
        return text.value.decode(errors="replace").rstrip("\n")

    def save(
        self,
        path: str | os.PathLike[str],
        name: str,
        *,
        overwrite: bool = False,
        format: str = "fhist",
    ) -> None:
        """Adds the histogram to an HDF5 file, which is created if need be."""
        from .._io.files import save

        save(path, {name: self}, overwrite=overwrite, format=format)

    @of_one_moment
    def __repr__(self) -> str:
        arguments = [repr(axis) for axis in self.axes]
        if self.overflow:
            arguments.append("overflow=True")
        if self.title:
            arguments.append(f"title={self.title!r}")
        return f"{type(self).__name__}({', '.join(arguments)})  # {self.nentries} entries"

    def __copy__(self) -> Hist:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        # Pickles are stored data: only plain values, and what is here must stay readable.
        return {"version": PACKED_VERSION, "packed": self._packed()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] == PACKED_VERSION:
            self._unpack(state["packed"])
            return
        check_version(state)
        axes = [Axis() for _ in state["axes"]]
        for axis, axis_state in zip(axes, state["axes"], strict=True):
            axis.__setstate__(axis_state)
        self._create(axes, state["clamp"], state["title"])
        counts, sumw2 = (
            np.frombuffer(state[key], "<f8").reshape(self._shape(flow=True))
            for key in ("counts", "sumw2")
        )
        self._write(counts, sumw2, flow=True)
        self._set_entries(state["nentries"], state["nfills"])


def merge(parts: Iterable[Hist]) -> Hist:
    """The sum of histograms, which may come one at a time from a generator."""
    total = None
    for i, part in enumerate(parts):
        if not isinstance(part, Hist):
            raise TypeError(f"part {i} must be a Hist, not {type(part).__name__}")
        try:
            total = part.copy() if total is None else total.__iadd__(part)
        except ValueError as error:
            raise ValueError(f"cannot merge part {i}: {error}") from None
    if total is None:
        raise ValueError("there are no histograms to merge")
    return total
