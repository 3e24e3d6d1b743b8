"""The histogram class, put together from its parts."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._arithmetic import Arithmetic
from ._axes import Axis, Variable, check_version
from ._fill import Fillable


class Hist(Fillable, Arithmetic):
    """A histogram of 1 to 8 axes, each given as an axis object or as its edges.

    With `overflow=True`, entries outside an axis go to its first or last bin, not to its flow bins.
    """

    def __init__(self, *axes: Any, overflow: bool = False, title: str = ""):
        self._create([a if isinstance(a, Axis) else Variable(a) for a in axes], overflow, title)

    def save(
        self,
        path: str | os.PathLike[str],
        name: str,
        overwrite: bool = False,
        format: str = "fhist",
    ) -> None:
        """Adds the histogram to an HDF5 file, which is created if need be."""
        from ._files import save

        save(path, {name: self}, overwrite=overwrite, format=format)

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
        h = self.copy()  # of one moment, even if another thread is filling
        return {
            "version": 1,
            "axes": [h._axis(i).__getstate__() for i in range(h.ndim)],
            "clamp": h.overflow,
            "title": h.title,
            "counts": h.values(flow=True).astype("<f8", copy=False).tobytes(),
            "sumw2": h.variances(flow=True).astype("<f8", copy=False).tobytes(),
            "nentries": h.nentries,
            "nfills": h.nfills,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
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
