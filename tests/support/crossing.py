"""Every kind of axis and of cell, with entries whose sums NumPy gives."""

import re
from functools import partial

import numpy as np
import pytest
from file_helpers import assert_identical

import histkit as hk


def labelled(**options):
    """Numeric bins with labels, which cannot become categories: one lacks its label."""
    axis = hk.Regular(4, 0, 4, **options)
    axis._set_bin_labels(["all", "", "loose", "tight"])
    return axis


# The axis, and a coordinate in each of its bins.
AXES = {
    "regular": (partial(hk.Regular, 4, 0, 4), [0.5, 1.5, 2.5, 3.5]),
    "log": (partial(hk.Log, 4, 1, 1e4), [2.0, 20, 200, 2000]),
    "variable": (partial(hk.Variable, [0, 1, 3, 4, 9]), [0.5, 2, 3, 8]),
    "infinite": (partial(hk.Variable, [-np.inf, 1, 3, 4, np.inf]), [-7.0, 2, 3, 80]),
    "integer": (partial(hk.Integer, -1, 3), [-1, 0, 1, 2]),
    "no flow": (partial(hk.Regular, 4, 0, 4, flow=False), [0.5, 1.5, 2.5, 3.5]),
    "no underflow": (partial(hk.Variable, [0, 1, 3, 4, 9], underflow=False), [0.5, 2, 3, 8]),
    "labelled": (labelled, [0.5, 1.5, 2.5, 3.5]),
    "strings": (partial(hk.Category, ["a", "b", "c", "d"]), ["a", "b", "c", "d"]),
    "integers": (partial(hk.Category, [-5, 7, 11, 2**40]), [-5, 7, 11, 2**40]),
    "boolean": (hk.Boolean, [False, True]),
}
CATEGORIES = {"strings", "integers", "boolean"}
EDGES = set(AXES) - CATEGORIES
CELLS = {"plain": hk.Hist, "exact": partial(hk.Hist, exact=True), "profile": hk.Profile}
N = 600


class Case:
    """Entries in visible bins, with weights and values whose sums are never rounded.

    `factor` multiplies the weights.
    """

    def __init__(self, axis, cell, factor=1):
        self.axis, self.cell = axis, cell
        self.coordinates = AXES[axis][1]
        rng = np.random.default_rng(3)
        self.shape = (len(self.coordinates), 3, 2)
        self.bins = tuple(rng.integers(0, n, N) for n in self.shape)
        self.w, self.y = factor * rng.integers(1, 9, N) / 4, rng.integers(-40, 40, N) / 2
        self.sumw, self.sumw2, self.sumwy = map(self.add, (self.w, self.w**2, self.w * self.y))

    def add(self, terms):
        sums = np.zeros(self.shape)
        np.add.at(sums, self.bins, terms)
        return sums

    def empty(self, *more_axes):
        others = hk.Regular(3, 0, 3, name="x"), hk.Category([0, 1], name="s"), *more_axes
        h = CELLS[self.cell](AXES[self.axis][0](name="tested"), *others, title="T")
        h.attrs["lumi"] = 59.8
        return h

    def columns(self, rows=slice(None)):
        a, x, s = (bins[rows] for bins in self.bins)
        columns = {"tested": np.array(self.coordinates)[a], "x": x + 0.5, "s": s}
        value = {"value": self.y[rows]} if self.cell == "profile" else {}
        return columns | value | {"weight": self.w[rows]}

    def filled(self, rows=slice(None)):
        return self.empty().fill(**self.columns(rows))

    def parts(self):
        return [self.filled(slice(i, None, 3)) for i in range(3)]

    def values(self, pool=lambda bins: bins):
        """What `values()` must give, once `pool` has moved or added up the bins."""
        return pool(self.sumwy) / pool(self.sumw) if self.cell == "profile" else pool(self.sumw)

    def variances(self, pool=lambda bins: bins):
        """Likewise `variances()`: for a profile, the squared error of its mean."""
        if self.cell != "profile":
            return pool(self.sumw2)
        spread = pool(self.add(self.w * self.y**2)) / pool(self.sumw) - self.values(pool) ** 2
        return spread * pool(self.sumw2) / pool(self.sumw) ** 2

    def check(self, h, pool=lambda bins: bins):
        """h holds the entries, once `pool` has moved or added up their bins."""
        assert (h.title, dict(h.attrs)) == ("T", {"lumi": 59.8})
        assert (h.exact, isinstance(h, hk.Profile)) == (
            self.cell == "exact",
            self.cell == "profile",
        )
        if self.cell == "profile":
            np.testing.assert_allclose(h.values(), self.values(pool), atol=1e-12)
            h = h.weights()
        np.testing.assert_array_equal(h.values(), pool(self.sumw), strict=True)
        np.testing.assert_array_equal(h.variances(), pool(self.sumw2), strict=True)

    def run(self, operation, refusing):
        """The result, or None after a refusal that names the axis or the profile."""
        h = self.filled()
        names = {self.axis: "tested", self.cell: self.cell}
        causes = [name for kind, name in names.items() if kind in refusing]
        if not causes:
            return operation(h)
        with pytest.raises((TypeError, ValueError), match=re.compile("|".join(causes), re.I)):
            operation(h)
        assert_identical(h, self.filled())
        return None
