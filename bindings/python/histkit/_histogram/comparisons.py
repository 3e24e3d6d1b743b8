"""The statistics of two histograms."""

from __future__ import annotations

from ctypes import c_double, c_size_t
from functools import partial
from typing import Literal

from .. import _c as c
from .._arguments import Doubles, type_name
from .contents import Contents
from .statistics import ONE_SIGMA, confidence_level

_METHODS = {"clopper-pearson": 0, "wilson": c.HIST_WILSON}


def _check_histograms(what: str, *given: object) -> None:
    for h in given:
        if not isinstance(h, Contents):
            raise TypeError(f"{what} takes two histograms, not {type_name(h)}")


def significance(signal: Contents, background: Contents) -> tuple[float, float]:
    """Z = sqrt(2((S + B) ln(1 + S/B) - S)) of the two integrals, and its error."""
    _check_histograms("significance", signal, background)
    z, error = c_double(), c_double()
    c.hist_significance(signal, background, z, error)
    return z.value, error.value


def efficiency(
    passed: Contents,
    total: Contents,
    level: float = ONE_SIGMA,
    method: Literal["clopper-pearson", "wilson"] = "clopper-pearson",
    *,
    flow: bool = False,
) -> tuple[Doubles, Doubles, Doubles]:
    """passed / total in each bin of `total`, and the two ends of its confidence interval.

    Labels match by name. With weights, the trials follow from the variance of the efficiency. A bin
    with no entries gives NaN, between 0 and 1, and one that negative weights spoil three NaNs.

    >>> h = Hist([0, 1]).fill([0.5] * 164)
    >>> [round(float(array[0]), 3) for array in efficiency(h, h)]
    [1.0, 0.989, 1.0]
    """
    _check_histograms("efficiency", passed, total)
    if method not in _METHODS:
        raise ValueError(f"the method must be 'clopper-pearson' or 'wilson', not {method!r}")
    interval = partial(c.hist_efficiency, passed, total, confidence_level(level))
    value, low, high = total._arrays(3, flow, interval, _METHODS[method])
    return value, low, high


def chi2_test(a: Contents, b: Contents) -> tuple[float, int, float]:
    """Whether two histograms have one shape: chi-square, degrees of freedom and p-value.

    It is ROOT's Chi2Test with "WW", of the visible bins. Labels match by name.

    >>> chi2_test(Hist([0, 1, 2]).fill([0, 1, 1]), Hist([0, 1, 2]).fill([0, 1, 1], weight=5))
    (0.0, 1, 1.0)
    """
    _check_histograms("chi2_test", a, b)
    chi2, ndf, p_value = c_double(), c_size_t(), c_double()
    c.hist_chi2_test(a, b, chi2, ndf, p_value)
    return chi2.value, ndf.value, p_value.value
