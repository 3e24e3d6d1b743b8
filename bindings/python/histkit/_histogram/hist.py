"""The histogram of counts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from .. import _c as c
from .._arguments import type_name
from .._axes import Axis
from .base import Histogram

H = TypeVar("H", bound=Histogram)


class Hist(Histogram):
    """A histogram of 1 to 8 axes, each given as an axis object or as its edges.

    With `overflow=True`, entries outside an axis go to its first or last bin, not to its flow bins.
    With `exact=True`, a bin is `math.fsum` of its weights, on any device and in any order.
    Given a Hist, a histogram of boost-histogram, hist, uproot or PyROOT, or a UHI dictionary, it is
    a copy.

    >>> h = Hist(Regular(2, 0, 1, name="x"), Category(name="sample"))
    >>> h.fill(x=[0.1, 0.2, 0.7], sample="signal", weight=2)[:, "signal"].values().tolist()
    [4.0, 2.0]
    """

    def __init__(
        self, *axes: Any, overflow: bool = False, title: str = "", exact: bool | None = None
    ):
        kind = None if exact is None else c.HIST_EXACT if exact else 0
        self._construct(axes, overflow, title, kind)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != 1:
            super().__setstate__(state)
            return
        axes = [Axis.__new__(Axis) for _ in state["axes"]]
        for axis, axis_state in zip(axes, state["axes"], strict=True):
            axis.__setstate__(axis_state)
        self._create(axes, state["clamp"], state["title"])
        counts, sumw2 = (
            np.frombuffer(state[key], "<f8").reshape(self._shape(flow=True))
            for key in ("counts", "sumw2")
        )
        self._write(counts, sumw2, flow=True)
        self._set_entries(state["nentries"], state["nfills"])


def merge(parts: Iterable[H]) -> H:
    """The sum of histograms, which may come one at a time from a generator."""
    total: H | None = None
    for i, part in enumerate(parts):
        if not isinstance(part, Histogram):
            raise TypeError(f"part {i} must be a Hist or a Profile, not {type_name(part)}")
        try:
            total = part.copy() if total is None else total.__iadd__(part)
        except ValueError as error:
            raise ValueError(f"cannot merge part {i}: {error}") from None
    if total is None:
        raise ValueError("there are no histograms to merge")
    return total
