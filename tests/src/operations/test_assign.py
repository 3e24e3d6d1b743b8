"""Assigning to bins and slices, and editing bins in place."""

import contextlib

import numpy as np
import pytest
from histograms import assert_same_bins, by_sample, with_counts

import histkit as hk

MET = by_sample()[0, :]


def test_a_slice_is_scaled_in_place():
    h = by_sample()
    h["ttbar", :] *= 2
    assert h == by_sample().scale({"ttbar": 2})
    for key, factors in [
        (np.s_[:, 2:4], [1, 1, 1, 3, 3, 1, 1, 1]),
        (np.s_[:, :2], [3, 3, 3, 1, 1, 1, 1, 1]),
        (np.s_[:, 0:], [1, 3, 3, 3, 3, 3, 3, 3]),
        (np.s_[:, hk.overflow], [1, 1, 1, 1, 1, 1, 1, 3]),
        (np.s_[1:, :], [[1], [3], [3]]),
    ]:
        h = by_sample()
        h[key] *= 3
        assert h == by_sample() * factors
    h[...] = h
    assert h == by_sample() * factors


def test_assignment_adds_labels_and_empties_those_that_are_missing():
    h = by_sample()
    h["zjets", :] = h["data", :]
    assert_same_bins(h["zjets", :], h["data", :])
    h[...] = by_sample().group({"mc": ["ttbar", "wjets"]})
    assert list(h.axes[0]) == ["ttbar", "wjets", "data", "zjets", "mc"]
    assert (h.values().sum(1) > 0).tolist() == [False, False, True, False, True]
    runs = hk.Hist(hk.Category(dtype=int), h.axes[1])
    runs[hk.loc(2**60 + 1), :] = h["mc", :]
    assert (list(runs.axes[0]), runs.sum()) == ([2**60 + 1], h["mc", :].sum())


def test_a_fixed_axis_gains_no_label():
    h = hk.Hist(hk.Category(["a"], growth=False), MET.axes[0])
    with pytest.raises(KeyError, match="does not grow"):
        h["b", :] = MET


@pytest.mark.parametrize("exact", [False, True])
def test_edit(exact):
    h = hk.Hist([0, 1, 2], exact=exact).fill([0.5, 1.5, 7], weight=[-2, 3, 4])
    with h.edit() as bins:
        bins.values[bins.values < 0] = 0
        h.title = "clipped"
    with h.edit(flow=True) as bins:
        bins.variances = bins.variances + 1
    assert h.values(flow=True).tolist() == [0, 0, 3, 4]
    assert h.variances(flow=True).tolist() == [1, 5, 10, 17]
    before = h.copy()
    with contextlib.suppress(KeyError), h.edit() as bins:
        bins.values[:] = 7
        raise KeyError
    with pytest.raises(ValueError, match="shape"), h.edit() as bins:
        bins.values = np.ones(3)
    assert h == before
    with pytest.raises(RuntimeError, match="changed"), h.edit():
        h.fill([0.5])
    assert h == before.fill([0.5])


@pytest.mark.parametrize("exact", [False, True])
def test_bare_numbers_never_replace_the_errors_of_weighted_bins(exact):
    h = hk.Hist([0, 1, 2], exact=exact).fill([0.5, 1.5], weight=[1, 0.1])
    with pytest.raises(ValueError, match=r"h\.edit"):
        h[...] = [6, 7]
    with pytest.raises(ValueError, match=r"h\.edit"):
        h[1] *= 2
    assert (h.values().tolist(), h.variances().tolist()) == ([1, 0.1], [1, 0.1 * 0.1])
    h[0] = 0.5
    h[0] = 5
    h[1] = 2, 4
    assert h.variances().tolist() == [5, 4]


@pytest.mark.parametrize(
    ("numbers", "variances"),
    [([3, 0], [3, 0]), ([0.9, 1], [0, 0]), ([2, -1], [0, 0]), ([2, np.inf], [0, 0])],
)
def test_bare_numbers_are_counts_only_if_all_could_be(numbers, variances):
    h = hk.Hist([0, 1, 2]).fill([0.5, 1.5])
    h[...] = numbers
    assert h.variances().tolist() == with_counts(numbers).variances().tolist() == variances


def test_arrays_of_bins_are_read_only():
    h, p = hk.Hist([0, 1]), hk.Profile([0, 1])
    of_both = [read() for g in (h, p) for read in (g.values, g.variances, g.counts)]
    for array in (*of_both, h.values(flow=True), h.bincounts, h.sumw2, h.binerrors, p.spread()):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
