"""The methods of Hist that give numbers."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from ctypes import c_double
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _c as c
from .._arguments import Doubles, doubles, real, whole
from .._axes import adopt_axis
from .contents import Contents
from .handle import snapshot

ONE_SIGMA = 0.682689492137

Fractions = Sequence[float] | NDArray[Any]


def confidence_level(level: float) -> float:
    """Refuses 0 too, which C would take for the default."""
    number = real(level, "the level")
    if not 0 < number < 1:
        raise ValueError(f"the level must lie between 0 and 1, not {level}")
    return number


def _result(function: Callable[..., None], *arguments: Any) -> float:
    result = c_double()
    function(*arguments, result)
    return result.value


class Statistics(Contents):
    """Where no axis is given, there is a result for each with edges: a tuple, or bare for one."""

    def _over(self, axis: int | str | None, function: Callable[[int], Any]) -> Any:
        results = tuple(map(function, self._chosen(axis)))
        return results[0] if len(results) == 1 else results

    @snapshot
    def integral(self, *, width: bool = False, flow: bool = False) -> float:
        """The sum of the bins; with `width`, each times its volume."""
        flags = (c.HIST_WIDTH if width else 0) | (c.HIST_FLOW if flow else 0)
        return _result(c.hist_integral, self, flags)

    @overload
    def mean(self, axis: int | str) -> float: ...
    @overload
    def mean(self, axis: None = None) -> float | tuple[float, ...]: ...
    @snapshot
    def mean(self, axis: int | str | None = None) -> Any:
        """The mean of the bin centres, weighted by the counts."""
        return self._over(axis, lambda number: _result(c.hist_mean, self, number))

    @overload
    def std(self, axis: int | str) -> float: ...
    @overload
    def std(self, axis: None = None) -> float | tuple[float, ...]: ...
    @snapshot
    def std(self, axis: int | str | None = None) -> Any:
        """The uncorrected standard deviation of the bin centres, weighted by the counts."""
        return self._over(axis, lambda number: _result(c.hist_std, self, number))

    @overload
    def quantile(self, p: float, axis: int | str) -> float: ...
    @overload
    def quantile(self, p: float, axis: None = None) -> float | tuple[float, ...]: ...
    @overload
    def quantile(self, p: Fractions, axis: int | str) -> Doubles: ...
    @overload
    def quantile(self, p: Fractions, axis: None = None) -> Doubles | tuple[Doubles, ...]: ...
    @snapshot
    def quantile(self, p: ArrayLike, axis: int | str | None = None) -> Any:
        """Where the cumulative counts, linear inside each bin, reach each fraction p."""
        fractions = doubles(p, "p")

        def along(number: int) -> Any:
            found = [_result(c.hist_quantile, self, number, one) for one in fractions.flat]
            return np.reshape(found, fractions.shape) if fractions.ndim else found[0]

        return self._over(axis, along)

    @overload
    def median(self, axis: int | str) -> float: ...
    @overload
    def median(self, axis: None = None) -> float | tuple[float, ...]: ...
    def median(self, axis: int | str | None = None) -> Any:
        """The quantile at one half."""
        return self.quantile(0.5, axis)

    @overload
    def bayes_rebin_edges(self, axis: int | str, *, p0: float = 0.05) -> Doubles: ...
    @overload
    def bayes_rebin_edges(
        self, axis: None = None, *, p0: float = 0.05
    ) -> Doubles | tuple[Doubles, ...]: ...
    @snapshot
    def bayes_rebin_edges(self, axis: int | str | None = None, *, p0: float = 0.05) -> Any:
        """The edges of the Bayesian blocks, for rebin. p0 is the chance of a false edge."""
        chance = real(p0, "p0")
        return self._over(axis, lambda i: adopt_axis(c.hist_bayesian_blocks(self, i, chance)).edges)

    def effective_entries(self) -> float:
        """The squared integral over the sum of sumw2."""
        return _result(c.hist_effective_entries, self)

    def counts(self, flow: bool = False) -> Doubles:
        """The effective entries in each bin, as UHI defines it. For the contents, see values."""
        return self._array(flow, partial(c.hist_effective_counts, self))

    def poisson_interval(
        self, level: float = ONE_SIGMA, *, flow: bool = False
    ) -> tuple[Doubles, Doubles]:
        """The two ends of Garwood's confidence interval for each bin.

        A weighted bin counts as its effective entries, scaled back to its sum. An empty one takes
        its weight from the filled bins with the same labels, and a negative one gives NaN.

        >>> [end.round(2).tolist() for end in Hist([0, 1, 2]).fill([1.5]).poisson_interval()]
        [[0.0, 0.17], [1.84, 3.3]]
        """
        interval = partial(c.hist_poisson_interval, self, confidence_level(level))
        low, high = self._arrays(2, flow, interval)
        return low, high

    def sample(
        self, n: int = 1, *, seed: int | None = None, uniform: bool = True
    ) -> NDArray[Any] | tuple[NDArray[Any], ...]:
        """n draws by bin content: anywhere inside the bin, or without `uniform` its lower edge.

        There is an array for each axis: in a tuple, or bare in 1D. An Integer axis gives integers.
        """
        seed = int.from_bytes(os.urandom(8), "little") if seed is None else whole(seed, "the seed")
        points = np.empty((whole(n, "the number of draws"), self.ndim))
        flags = 0 if uniform else c.HIST_LOWER_EDGES
        c.hist_sample(self, seed, flags, points.ctypes.data, len(points))
        columns = tuple(
            np.ascontiguousarray(column, np.int64 if self._axis(i).traits.discrete else np.float64)
            for i, column in enumerate(points.T)
        )
        return columns[0] if self.ndim == 1 else columns
