"""Histograms with made-up contents, for the tests of what comes after filling."""

import numpy as np

import histkit as hk

NUMERIC_AXES = {
    "regular": lambda: hk.Regular(3, 0, 3, name="x"),
    "one bin": lambda: hk.Regular(1, 0, 3, name="x"),
    "integer": lambda: hk.Integer(0, 3, name="x"),
    "no flow": lambda: hk.Regular(3, 0, 3, name="x", flow=False),
    "no underflow": lambda: hk.Regular(3, 0, 3, name="x", underflow=False),
    "no overflow": lambda: hk.Regular(3, 0, 3, name="x", overflow=False),
    "infinite": lambda: hk.Variable([-np.inf, 1, 2, np.inf], name="x"),
}


def with_counts(counts, edges=None, sumw2=None, **options):
    edges = np.arange(len(counts) + 1) if edges is None else edges
    return hk.Hist1D(binedges=edges, bincounts=counts, sumw2=sumw2, **options)


def scattered(*axes, seed=0, **options):
    """Every bin, flow included, gets its own count and sumw2."""
    h = hk.Hist(*axes, **options)
    h[...] = np.random.default_rng(seed).integers(1, 1000, (*h.values(flow=True).shape, 2)) / 8
    return h


def with_entries(kind, axis, labels=(2, 0, 1), relabel=None, move=None):
    """The same entries each time, with their labels or coordinates changed before the fill."""
    rng = np.random.default_rng(0)
    x, n, value = rng.uniform(-1, 4, 400), rng.integers(0, 3, 400), rng.normal(size=400)
    weight = rng.lognormal(0, 12 if kind == "exact" else 1, 400)
    axes = axis, hk.Category(labels, name="n"), hk.Boolean(name="ok")
    columns = move(x) if move else x, np.take(relabel or [0, 1, 2], n), value > 0
    if kind == "profile":
        return hk.Profile(*axes).fill(*columns, value=value, weight=weight)
    return hk.Hist(*axes, exact=kind == "exact").fill(*columns, weight=weight)


def by_sample():
    samples = hk.Category(["ttbar", "wjets", "data"], name="sample")
    return scattered(samples, hk.Regular(6, 0, 3, name="met", label="MET [GeV]"), title="Events")


def means():
    axis = hk.Regular(3, 0, 3, label="x")
    return hk.Profile(axis).fill([0, 0, 0, 0, 2, 5], value=[8, 8, 12, 12, 20, 7])


def cutflow():
    samples = hk.Category(
        ["t#bar{t}", "W + jets", "a sample with a long name", "data"], name="sample"
    )
    h = hk.Hist(samples, hk.Category(["all", "p_{T} > 25"], name="cut"))
    h[...] = [[1234567, 812.25], [300, -2], [7, 0], [90, 41]]
    return h


def assert_same_bins(h, other):
    """For any two histograms with the plotting protocol."""
    np.testing.assert_array_equal(h.values(flow=True), other.values(flow=True))
    np.testing.assert_array_equal(h.variances(flow=True), other.variances(flow=True))
    for axis, theirs in zip(h.axes, other.axes, strict=True):
        np.testing.assert_array_equal(list(axis), list(theirs))


def texts(h):
    return h.title, [(axis.name, axis.label) for axis in h.axes]
