"""The histogram of means."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from .. import _c as c
from .._arguments import Doubles
from .base import Histogram
from .contents import read_only
from .hist import Hist


class Profile(Histogram):
    """The weighted mean of a value in each bin, as in ROOT's TProfile. An empty bin has mean 0.

    Merging, slicing, rebinning, projecting and grouping pool the entries. Other arithmetic is
    refused. Given a Profile, a TProfile of uproot or PyROOT, or a histogram of boost-histogram or
    hist or a UHI dictionary with a mean storage, it is a copy.

    >>> p = Profile(Regular(2, 0, 1)).fill([0.1, 0.2, 0.7], value=[10, 20, 5])
    >>> p.values().tolist(), p.spread().tolist()
    ([15.0, 5.0], [5.0, 0.0])
    """

    _takes_value = True

    def __init__(self, *axes: Any, overflow: bool = False, title: str = ""):
        self._construct(axes, overflow, title, c.HIST_PROFILE)

    def spread(self, flow: bool = False) -> Doubles:
        """The uncorrected standard deviation of the values in each bin."""
        variances = self._array(flow, partial(c.hist_get_moments, self, None, None, None))
        return read_only(np.sqrt(np.abs(variances)))  # negative weights can make them negative

    def means(self) -> Hist:
        """The means with their errors, as a plain histogram for arithmetic."""
        return Hist._adopt(c.hist_means(self))

    def weights(self) -> Hist:
        """The sums of w and w² in each bin."""
        return Hist._adopt(c.hist_weights(self))


def adopt(address: int) -> Hist | Profile:
    """Wraps and owns a hist_t of either kind."""
    return (Profile if c.hist_flags(address) & c.HIST_PROFILE else Hist)._adopt(address)
