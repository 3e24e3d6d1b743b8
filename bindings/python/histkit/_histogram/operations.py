"""The methods of Hist that make a new histogram from it."""

from __future__ import annotations

import math
from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .._arguments import flat_edges, real, sizes, whole
from .._axes import Axis
from .contents import Contents

if TYPE_CHECKING:
    from typing_extensions import Self

    from .profile import Profile


class Operations(Contents):
    """An axis is given by its number or its name. The histogram itself is left as it is."""

    def _match(self, given: Sequence[Any], axis: int | str | None, what: str) -> dict[int, Any]:
        """Pairs arguments with axes: one for each chosen axis, or one for every axis."""
        chosen = self._chosen(axis)
        if len(given) == len(chosen):
            return dict(zip(chosen, given, strict=True))
        if axis is None and len(given) == self.ndim:
            return dict(enumerate(given))
        raise TypeError(
            f"give {what} for each of the {len(chosen)} axes, or choose one with axis="
            if len(chosen) > 1
            else f"give {what} for one axis, not for {len(given)}"
        )

    def rebin(self, *how: Any, axis: int | str | None = None) -> Self:
        """Joins bins, by a factor that divides their number or up to a subset of the edges.

        Give one of these, or None, for each axis with edges. A single factor serves for all.

        >>> Hist(Regular(4, 0, 4)).fill([0, 1, 3]).rebin([0, 3, 4]).values().tolist()
        [2.0, 1.0]
        """
        n_axes = len(self._chosen(axis))
        if len(how) == 1 and isinstance(how[0], tuple) and n_axes > 1:
            how = how[0]
        elif len(how) == 1 and not isinstance(how[0], Sized):
            how *= n_axes
        h = self
        for number, one in self._match(how, axis, "a factor or edges").items():
            if one is not None:
                h = h._rebin_axis(number, one.edges if isinstance(one, Axis) else one)
        return self.copy() if h is self else h

    def _rebin_axis(self, number: int, how: Any) -> Self:
        if np.ndim(how) == 0:
            return self._derive(c.hist_rebin(self, number, whole(how, "a rebinning factor")))
        edges = flat_edges(how)
        return self._derive(c.hist_rebin_edges(self, number, edges.ctypes.data, edges.size))

    def restrict(
        self,
        lo: float | None = None,
        hi: float | None = None,
        *more: float | None,
        axis: int | str | None = None,
    ) -> Self:
        """Keeps the bins whose centres lie in [lo, hi], and drops the rest.

        Give lo and hi for each axis with edges in turn. None is no limit, and keeps that flow bin.
        """
        if len(more) % 2:
            raise TypeError(f"limits come in pairs of lo and hi, but there are {len(more) + 2}")
        pairs = [(lo, hi), *zip(more[::2], more[1::2], strict=True)]
        h = self
        for number, (low, high) in self._match(pairs, axis, "lo and hi").items():
            if low is not None or high is not None:
                low = -math.inf if low is None else real(low, "lo")
                high = math.inf if high is None else real(high, "hi")
                h = self._derive(c.hist_restrict(h, number, low, high))
        return self.copy() if h is self else h

    def fold_flow(self, axis: int | str | None = None) -> Self:
        """Moves the flow bins into the first and last visible bins, of one axis or of all."""
        h = self
        for number in self._chosen(axis):
            h = self._derive(c.hist_fold_flow(h, number))
        return h

    def project(self, *axes: int | str, flow: bool = True) -> Self:
        """Keeps these axes and adds up the rest, with their flow bins unless `flow` is false."""
        kept = sizes(self._numbers(axes))
        return self._derive(c.hist_project(self, kept, len(kept), 0 if flow else c.HIST_NO_FLOW))

    def transpose(self, *axes: int | str) -> Self:
        """Puts the axes in this order, or reverses them."""
        order = self._numbers(axes)
        if order and len(order) != self.ndim:
            raise ValueError(f"transpose takes all {self.ndim} axes or none, not {len(order)}")
        return self._derive(c.hist_transpose(self, sizes(order) if order else None))

    def profile(self, *axes: int | str) -> Profile:
        """The Profile of one axis's centres, in the bins of these: by default all but the last."""
        from .profile import Profile

        kept = sizes(self._numbers(axes) or range(self.ndim - 1))
        return Profile._adopt(c.hist_profile(self, kept, len(kept)))

    def normalize(
        self, *, width: bool | None = None, axis: int | str | Sequence[int | str] | None = None
    ) -> Self:
        """Divides by the integral and, with `width`, by each bin's volume: by default in 1D.

        With `axis`, which may be several, each row along it is normalized by itself. An empty row
        stays empty.
        """
        flags = c.HIST_WIDTH if (self.ndim == 1 if width is None else width) else 0
        along = sizes(range(self.ndim) if axis is None else self._numbers([axis]))
        return self._derive(c.hist_normalize_along(self, along, len(along), flags))

    def cumulative(self, *, forward: bool = True, axis: int | str | None = None) -> Self:
        """Running sums along one axis, or along all that have edges."""
        h = self
        for number in self._chosen(axis):
            h = self._derive(c.hist_cumulative(h, number, 0 if forward else c.HIST_BACKWARD))
        return h
