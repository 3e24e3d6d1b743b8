"""The uncertainty band from an axis of variations."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterable

import numpy as np

from .. import _c as c
from .._arguments import Doubles, sizes
from .._axes.categories import matching_bins
from .handle import snapshot
from .labels import Labels, as_list

Label = str | int
Sources = Iterable[Label | Iterable[Label]]


class Bands(Labels):
    """The `band` method."""

    def band(
        self,
        axis: int | str | None = None,
        nominal: Label = "nominal",
        *,
        over: int | str | None = None,
        statistical: bool = True,
        envelope: Sources = (),
        rms: Sources = (),
        hessian: Sources = (),
        flow: bool = False,
    ) -> tuple[Doubles, Doubles]:
        """The distances below and above the nominal, shaped like the axes that remain.

        Each item of `envelope`, `rms` and `hessian` is one source: a label, a pattern or several.
        Sources add in quadrature on each side, with the nominal's statistical error. `over` names
        an axis of samples to add up. One that has nothing under a variation takes its nominal.

        >>> h = Hist(Category(), [0, 1]).fill(["nominal", "up", "down"], 0, weight=[4, 7, 3])
        >>> [side.tolist() for side in h.band(envelope=[("up", "down")], statistical=False)]
        [[1.0], [3.0]]
        """
        samples = None if over is None else self._category_axis(over, "adding up samples")
        if axis is None:  # the category axis that has the nominal
            others = (i for i in range(self.ndim) if i != samples and not self._has_edges(i))
            found = [i for i in others if nominal in list(self._axis(i))]
            axis = found[0] if len(found) == 1 else None
        given = {c.HIST_ENVELOPE: envelope, c.HIST_RMS: rms, c.HIST_HESSIAN: hessian}
        sources = [(method, as_list(one)) for method in given for one in as_list(given[method])]
        number = self._category_axis(axis, f"a band about {nominal!r}")
        return self._band(number, nominal, samples, sources, statistical, flow)

    @snapshot
    def _band(
        self,
        number: int,
        nominal: Label,
        samples: int | None,
        sources: list[tuple[int, list[Label]]],
        statistical: bool,
        flow: bool,
    ) -> tuple[Doubles, Doubles]:
        labels, systematics = self._axis(number), (c.hist_systematic * len(sources))()
        for i, (method, members) in enumerate(sources):
            bins = dict.fromkeys(b for member in members for b in matching_bins(labels, member))
            systematics[i] = c.hist_systematic(method, sizes(list(bins)), len(bins))
        over = None if samples is None else sizes([samples])
        variations = c.hist_variations(
            ctypes.sizeof(c.hist_variations),
            number,
            labels.index(nominal),
            over,
            systematics,
            len(systematics),
            not statistical,
        )
        shape = [n for i, n in enumerate(self._shape(flow)) if i not in (number, samples)]
        # With too many bins, C raises the error before it writes to the arrays.
        down, up = (np.empty(shape if math.prod(shape) <= c.HIST_MAX_BINS else 0) for _ in range(2))
        flags = c.HIST_FLOW if flow else 0
        c.hist_band(self, variations, down.ctypes.data, up.ctypes.data, up.size, flags)
        return down, up
