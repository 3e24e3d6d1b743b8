"""The methods of Hist that give numbers."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_double, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import Doubles, doubles, real, whole
from .._axes import adopt_axis
from .._lib import HIST_FLOW, HIST_LOWER_EDGES, HIST_WIDTH, action, maker
from .contents import Contents, read_only
from .handle import of_one_moment

_Result = POINTER(c_double)
_integral = action("hist_integral", c_void_p, c_uint, _Result)
_mean = action("hist_mean", c_void_p, c_size_t, _Result)
_std = action("hist_std", c_void_p, c_size_t, _Result)
_quantile = action("hist_quantile", c_void_p, c_size_t, c_double, _Result)
_effective_entries = action("hist_effective_entries", c_void_p, _Result)
_effective_counts = action("hist_effective_counts", c_void_p, c_void_p, c_size_t, c_uint)
_poisson_interval = action(
    "hist_poisson_interval", c_void_p, c_double, c_void_p, c_void_p, c_size_t, c_uint
)
_sample = action("hist_sample", c_void_p, c_uint64, c_uint, c_void_p, c_size_t)
_bayesian_blocks = maker("hist_bayesian_blocks", c_void_p, c_size_t, c_double)

ONE_SIGMA = 0.682689492137

Fractions = Sequence[float] | NDArray[Any]


def confidence_level(level: float) -> float:
    """Refuses 0 too, which C would take for the default."""
    number = real(level, "the level")
    if not 0 < number < 1:
        raise ValueError(f"the level must lie between 0 and 1, not {level}")
    return number


def arrays_for(
    h: Contents,
    n: int,
    flow: bool,
    function: Callable[..., None],
    arguments: tuple[Any, ...],
    flags: int = 0,
) -> list[Doubles]:
    """n arrays for the bins, written by function(*arguments, *addresses, size, flags)."""
    others: list[Doubles] = []

    def write(first: int, size: int, flow_flag: int) -> None:
        others[:] = [np.empty(size) for _ in range(n - 1)]
        function(*arguments, first, *(a.ctypes.data for a in others), size, flags | flow_flag)

    first = h._array(flow, write)
    return [first, *(array.reshape(first.shape) for array in others)]


def _result(function: Callable[..., None], *arguments: Any) -> float:
    result = c_double()
    function(*arguments, result)
    return result.value


class Statistics(Contents):
    """Where no axis is given, there is a result for each with edges: a tuple, or bare for one."""

    def _over(self, axis: int | str | None, function: Callable[[int], Any]) -> Any:
        results = tuple(map(function, self._chosen(axis)))
        return results[0] if len(results) == 1 else results

    @of_one_moment
    def integral(self, *, width: bool = False, flow: bool = False) -> float:
        """The sum of the bins; with `width`, each times its volume."""
        return _result(_integral, self, (HIST_WIDTH if width else 0) | (HIST_FLOW if flow else 0))

    @overload
    def mean(self, axis: int | str) -> float: ...
    @overload
    def mean(self, axis: None = None) -> float | tuple[float, ...]: ...
    @of_one_moment
    def mean(self, axis: int | str | None = None) -> Any:
        """The mean of the bin centres, weighted by the counts."""
        return self._over(axis, lambda number: _result(_mean, self, number))

    @overload
    def std(self, axis: int | str) -> float: ...
    @overload
    def std(self, axis: None = None) -> float | tuple[float, ...]: ...
    @of_one_moment
    def std(self, axis: int | str | None = None) -> Any:
        """The uncorrected standard deviation of the bin centres, weighted by the counts."""
        return self._over(axis, lambda number: _result(_std, self, number))

    @overload
    def quantile(self, p: float, axis: int | str) -> float: ...
    @overload
    def quantile(self, p: float, axis: None = None) -> float | tuple[float, ...]: ...
    @overload
    def quantile(self, p: Fractions, axis: int | str) -> Doubles: ...
    @overload
    def quantile(self, p: Fractions, axis: None = None) -> Doubles | tuple[Doubles, ...]: ...
    @of_one_moment
    def quantile(self, p: ArrayLike, axis: int | str | None = None) -> Any:
        """Where the cumulative counts, linear inside each bin, reach each fraction p."""
        fractions = doubles(p, "p")

        def along(number: int) -> Any:
            found = [_result(_quantile, self, number, one) for one in fractions.flat]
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
    @of_one_moment
    def bayes_rebin_edges(self, axis: int | str | None = None, *, p0: float = 0.05) -> Any:
        """The edges of the Bayesian blocks, for rebin. p0 is the chance of a false edge."""
        chance = real(p0, "p0")
        return self._over(axis, lambda i: adopt_axis(_bayesian_blocks(self, i, chance)).edges)

    def effective_entries(self) -> float:
        """The squared integral over the sum of sumw2."""
        return _result(_effective_entries, self)

    def counts(self, flow: bool = False) -> Doubles:
        """The effective entries in each bin, as UHI defines it. For the contents, see values."""
        return read_only(self._array(flow, lambda *array: _effective_counts(self, *array)))

    def poisson_interval(
        self, level: float = ONE_SIGMA, *, flow: bool = False
    ) -> tuple[Doubles, Doubles]:
        """The two ends of Garwood's confidence interval for each bin.

        A weighted bin counts as its effective entries, scaled back to its sum. An empty one takes
        its weight from the filled bins with the same labels, and a negative one gives NaN.

        >>> [end.round(2).tolist() for end in Hist([0, 1, 2]).fill([1.5]).poisson_interval()]
        [[0.0, 0.17], [1.84, 3.3]]
        """
        low, high = arrays_for(self, 2, flow, _poisson_interval, (self, confidence_level(level)))
        return low, high

    def sample(
        self, n: int = 1, *, seed: int | None = None, uniform: bool = True
    ) -> NDArray[Any] | tuple[NDArray[Any], ...]:
        """n draws by bin content: anywhere inside the bin, or without `uniform` its lower edge.

        There is an array for each axis: in a tuple, or bare in 1D. An Integer axis gives integers.
        """
        seed = int.from_bytes(os.urandom(8), "little") if seed is None else whole(seed, "the seed")
        points = np.empty((whole(n, "the number of draws"), self.ndim))
        _sample(self, seed, 0 if uniform else HIST_LOWER_EDGES, points.ctypes.data, len(points))
        columns = tuple(
            np.ascontiguousarray(column, np.int64 if self._axis(i).traits.discrete else np.float64)
            for i, column in enumerate(points.T)
        )
        return columns[0] if self.ndim == 1 else columns
