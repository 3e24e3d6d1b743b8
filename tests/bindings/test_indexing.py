"""Indexing beyond UHI's own suites."""

import tracemalloc

import numpy as np
import pytest
from histograms import assert_same_bins, by_sample, scattered, with_counts

import histkit as hk


def test_tags_and_shorthands():
    h = scattered(hk.Regular(10, 0, 1))
    counts = h.values(flow=True)
    found = [h[hk.underflow], h[hk.loc(0.3)], h[hk.loc(0.3) - 1], h[0.3j], h[hk.overflow]]
    assert found == counts[[0, 4, 3, 4, 11]].tolist()
    assert type(h[np.int8(3)]) is float
    assert h[0.2j:0.9j:2j] == h[2 : 9 : hk.rebin(2)] == h.rebin([0.2, 0.4, 0.6, 0.8])
    assert h[sum] == h.integral(flow=True)
    assert h[-3:99] == h[7:]
    assert h[5:2:sum] == 0


def test_selecting_categories():
    h = by_sample()
    wjets = h[{"sample": "wjets"}]
    np.testing.assert_array_equal(wjets.variances(flow=True), h.variances(flow=True)[1])
    assert wjets == h["wjets", :] == h[1, ...] == h[hk.loc("wjets"), :]
    two = h[{"sample": ["data", "ttbar"]}]
    assert list(two.axes[0]) == ["data", "ttbar"]
    np.testing.assert_array_equal(two.values(), h.values()[[2, 0]])
    assert h[1:, :] == h[["wjets", -1], :]
    assert_same_bins(h[{"sample": sum}], h.project("met"))


def test_an_integer_is_a_position_and_loc_a_category():
    h = scattered(hk.Category([1, 0]))
    assert (h[0], h[hk.loc(0)]) == tuple(h.values())


def test_locators_see_categories_that_a_fill_added():
    h = hk.Hist(hk.Category(["a"]), [0, 1])
    assert h["a", 0] == 0
    assert h.fill("b", [0.5])["b", 0] == 1


def test_assignment_sets_sumw2_and_leaves_the_entry_counts():
    h = with_counts([1, 1, 1], nentries=3)
    h[0] = -4
    h[1] = 2, 9
    h[2:] = [[5, 6], [7, 8]]
    assert h.values(flow=True).tolist() == [0, -4, 2, 5, 7]
    assert h.variances(flow=True).tolist() == [0, 0, 9, 6, 8]
    h[:] = [[0, 0]]
    assert (h.integral(flow=True), h.nentries) == (7, 3)


def test_one_bin_is_read_and_written_without_a_copy():
    h = hk.Hist(hk.Regular(1000, 0, 1), hk.Regular(1000, 0, 1))
    tracemalloc.start()
    h[3, hk.loc(0.5)] = 2
    assert h[3, 500] == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        (0, IndexError, "2 axes, but the index has 1"),
        ((0, 0, 0, ...), IndexError, "has 3"),
        ((..., ...), IndexError, "one ellipsis"),
        ((0, 6), IndexError, r"\(met\) has 6 bins"),
        ((0, 2**64), IndexError, "no bin"),
        ((0, hk.overflow + 1), IndexError, "no bin"),
        ((hk.overflow, 0), IndexError, "sample"),
        ((0, 1.5), TypeError, "loc"),
        ((0, "ttbar"), TypeError, "has edges"),
        ((0, [1, 2]), TypeError, "has edges"),
        ({"sample": "zjets"}, KeyError, "no category 'zjets'"),
        ({"sample": ["data", "data"]}, ValueError, "twice"),
        ({"pt": 0}, KeyError, "no axis named"),
        ({"met": 0, 1: 0}, IndexError, "twice"),
        (np.s_[:, ::2], TypeError, "rebin"),
        (np.s_[:, 3:3], ValueError, "has 0 bins"),
        (np.s_[:, :: hk.rebin(7)], ValueError, "at least 7"),
        (np.s_[:, :: hk.rebin(0)], ValueError, "at least 1"),
        (np.s_[:: hk.rebin(3), :], TypeError, "holds categories"),
    ],
)
def test_bad_indices(key, error, message):
    with pytest.raises(error, match=message):
        by_sample()[key]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        (np.s_[0, :], range(7), r"6 bins \(8 with flow\), not 7"),
        (np.s_[:, :], range(6), "shape"),
        (np.s_[0, ::sum], 1, "plain slices"),
        (np.s_[0, 0], "1", "numeric"),
        (np.s_[0, :], with_counts([1] * 6), "edge 1 is 0.5 against 1"),
    ],
)
def test_bad_assignments_change_nothing(key, value, message):
    h = by_sample()
    with pytest.raises((TypeError, ValueError), match=message):
        h[key] = value
    assert h == by_sample()


def test_labels_and_axes_are_given_alike_everywhere():
    h = hk.Hist([0, 1], hk.Category(name="sample"), hk.Boolean(name="tag"))
    h.fill(0.5, np.array([b"ttbar", b"tW", b"data"]), True, weight=[1, 2, 4])
    assert h.lookup(0.5, b"tW", True) == 2
    assert h.split(["sample", "tag"]) == h.split("sample", "tag")
    grouped = h.group({"top": "t*"}, "sample").project("sample")
    assert (list(grouped.axes[0]), grouped.values().tolist()) == (["top", "data"], [3, 4])
    with pytest.raises(ValueError, match="'tW' would count twice"):
        h.group({"top": "t*", "single": "?W"}, "sample")
