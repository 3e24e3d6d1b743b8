"""The histogram of means."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import c_size_t, c_uint, c_void_p
from typing import Any

import numpy as np

from .._arguments import Doubles
from .._convert import foreign
from .._lib import HIST_PROFILE, action, maker
from .base import Histogram, as_axis
from .contents import is_profile, read_only
from .hist import Hist

_MOMENTS = (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_uint)
_get_moments = action("hist_get_moments", *_MOMENTS)
_copy = maker("hist_copy", c_void_p)
_weights = maker("hist_weights", c_void_p)
_means = maker("hist_means", c_void_p)


class Profile(Histogram):
    """The weighted mean of a value in each bin, as in ROOT's TProfile. An empty bin has mean 0.

    Merging, slicing, rebinning, projecting and grouping pool the entries. Other arithmetic is
    refused. Given a Profile, a TProfile of uproot or PyROOT, or a histogram of boost-histogram or
    hist or a UHI dictionary with a mean storage, it is a copy.

    >>> p = Profile(Regular(2, 0, 1)).fill([0.1, 0.2, 0.7], value=[10, 20, 5])
    >>> p.values().tolist(), p.spread().tolist()
    ([15.0, 5.0], [5.0, 0.0])
    """

    kind = "MEAN"
    _takes_value = True

    def __init__(self, *axes: Any, overflow: bool = False, title: str = ""):
        if len(axes) != 1 or not foreign.is_histogram(axes[0]):
            converted = [as_axis(axis, i) for i, axis in enumerate(axes)]
            self._create(converted, overflow, title, HIST_PROFILE)
            return
        if overflow:
            raise TypeError("a converted profile keeps its overflow mode")
        self._own(_copy(foreign.convert(axes[0], means=True)))
        self.title = title or self.title

    @classmethod
    def _from_uhi_(cls, source: Mapping[str, Any]) -> Profile:
        return cls(source)

    def values(self, flow: bool = False) -> Doubles:
        """The weighted mean in each bin."""
        return super().values(flow)

    def variances(self, flow: bool = False) -> Doubles:
        """The squared error of each mean: the variance over the effective entries."""
        return super().variances(flow)

    def spread(self, flow: bool = False) -> Doubles:
        """The uncorrected standard deviation of the values in each bin."""
        return read_only(np.sqrt(np.abs(self._variance(flow))))

    def means(self) -> Hist:
        """The means with their errors, as a plain histogram for arithmetic."""
        return Hist._adopt(_means(self))

    def weights(self) -> Hist:
        """The sums of w and w² in each bin."""
        return Hist._adopt(_weights(self))

    def _variance(self, flow: bool) -> Doubles:
        """Uncorrected, and negative where negative weights make it so."""
        return self._array(flow, lambda *array: _get_moments(self, None, None, None, *array))


def adopt(address: int) -> Hist | Profile:
    """Wraps and owns a hist_t of either kind."""
    return Profile._adopt(address) if is_profile(address) else Hist._adopt(address)
