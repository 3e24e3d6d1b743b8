"""Axes with edges.

Each has an underflow and an overflow bin, unless `flow`, `underflow` or `overflow` is false.
Entries for a bin that is not there count only in `nfills`.
"""

from __future__ import annotations

from numpy.typing import ArrayLike

from .. import _c as c
from .._arguments import int64, real, whole
from .axis import Axis, from_edges, shortened


def _span(nbins: int, lo: float, hi: float) -> tuple[int, float, float]:
    return whole(nbins, "the number of bins", 1), real(lo, "lo"), real(hi, "hi")


class Regular(Axis):
    """Equal bins. If lo and hi are short decimals, each edge is the double nearest its decimal.

    >>> Regular(4, 0, 1, name="x", flow=False).edges.tolist()
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """

    def __init__(
        self,
        nbins: int,
        lo: float,
        hi: float,
        *,
        name: str = "",
        label: str = "",
        flow: bool = True,
        underflow: bool | None = None,
        overflow: bool | None = None,
    ):
        self._own(c.hist_axis_regular(*_span(nbins, lo, hi)), name, label)
        self._set_flow(flow, underflow, overflow)


class Log(Axis):
    """Bins of equal ratio; lo must be positive."""

    def __init__(
        self,
        nbins: int,
        lo: float,
        hi: float,
        *,
        name: str = "",
        label: str = "",
        flow: bool = True,
        underflow: bool | None = None,
        overflow: bool | None = None,
    ):
        self._own(c.hist_axis_log(*_span(nbins, lo, hi)), name, label)
        self._set_flow(flow, underflow, overflow)


class Variable(Axis):
    """Bins between strictly rising edges, of which the outer two may be infinite."""

    def __init__(
        self,
        edges: ArrayLike,
        *,
        name: str = "",
        label: str = "",
        flow: bool = True,
        underflow: bool | None = None,
        overflow: bool | None = None,
    ):
        self._own(from_edges(edges), name, label)
        self._set_flow(flow, underflow, overflow)

    def _arguments(self) -> list[str]:
        return [shortened(self.edges)]


class Integer(Axis):
    """A bin for each integer from start up to, but without, stop.

    It has the edges of the Regular axis, and merges with it. Statistics use the integers.

    >>> list(Integer(0, 3, name="njets"))
    [0, 1, 2]
    """

    def __init__(
        self,
        start: int,
        stop: int,
        *,
        name: str = "",
        label: str = "",
        flow: bool = True,
        underflow: bool | None = None,
        overflow: bool | None = None,
    ):
        ends = int64(start, "start"), int64(stop, "stop")
        self._own(c.hist_axis_integer_range(*ends), name, label)
        self._set_flow(flow, underflow, overflow)

    def _read_bins(self) -> tuple[int, ...]:
        return tuple(map(int, self.edges[:-1]))

    def _arguments(self) -> list[str]:
        return [str(int(edge)) for edge in self.edges[[0, -1]]]
