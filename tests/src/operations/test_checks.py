"""An operation that cannot be done says why, and changes nothing."""

import numpy as np
import pytest
from histograms import NUMERIC_AXES, assert_same_bins, by_sample, with_counts, with_entries

import histkit as hk


def assign(key, part):
    return lambda h: h.__setitem__(key, part)


MET = by_sample()[0, :]


@pytest.mark.parametrize(
    ("operate", "error", "message"),
    [
        (lambda h: h.rebin(4), ValueError, r"6 bins of axis 1 \(met\); these do: 1, 2, 3, 6$"),
        (lambda h: h.rebin(0), ValueError, "0 does not divide"),
        (lambda h: h.rebin(-2), ValueError, "not -2"),
        (lambda h: h.rebin(1.5), TypeError, "integer"),
        (lambda h: h.rebin([0, 0.7]), ValueError, "0.7 is not an edge; the nearest is 0.5"),
        (lambda h: h.rebin([0, 4]), ValueError, "4 is not an edge"),
        (lambda h: h.rebin([0, 1 + 1e-7]), ValueError, "not an edge"),
        (lambda h: h.rebin([2, 1]), ValueError, "must rise"),
        (lambda h: h.rebin([1, 1 + 1e-15]), ValueError, "repeats"),
        (lambda h: h.rebin(1, 2, 3), TypeError, "not for 3"),
        (lambda h: h.rebin(3, axis=0), TypeError, r"axis 0 \(sample\) holds categories"),
        (lambda h: h.restrict(0, 1, axis=0), TypeError, "sample"),
        (lambda h: h.cumulative(axis=0), TypeError, "sample"),
        (lambda h: h.project(0).cumulative(), TypeError, "sample"),
        (lambda h: h.profile("met"), TypeError, "sample"),
        (lambda h: h.restrict(2, 1), ValueError, "no bin centre"),
        (lambda h: h.restrict(np.nan, 1), ValueError, "no bin centre"),
        (lambda h: hk.Hist([0, 1], [0, 1]).restrict(0, 1), TypeError, "axis="),
        (lambda h: h.project(), ValueError, "at least one axis"),
        (lambda h: h.project(1, "met"), ValueError, "given twice"),
        (lambda h: h.project(2), ValueError, "no axis 2"),
        (lambda h: h.project("pt"), KeyError, "no axis named 'pt'"),
        (lambda h: h.transpose(0), ValueError, "all 2 axes"),
        (lambda h: h.profile(0, 1), ValueError, "all axes but one"),
        (lambda h: h.project(1).profile(), ValueError, "at least 2 axes"),
        (lambda h: (h - h).normalize(), ValueError, "integral is zero"),
    ],
)
def test_impossible_requests(operate, error, message):
    h = by_sample()
    with pytest.raises(error, match=message):
        operate(h)
    assert h == by_sample()


def test_a_number_or_text_is_not_taken_for_a_switch(tmp_path):
    h = with_counts([1, 2])
    for mistake in (
        lambda: h.integral(0, 1),  # limits, as in ROOT
        lambda: h.normalize(100),
        lambda: h.cumulative(0),
        lambda: h.save(tmp_path / "f.h5", "h", "uhi"),
        lambda: hk.save(tmp_path / "f.h5", {"h": h}, "uhi"),
    ):
        with pytest.raises(TypeError, match="positional"):
            mistake()


def test_a_histogram_is_not_taken_for_edges():
    with pytest.raises(TypeError, match="edges must be numeric"):
        hk.Hist1D([0.5], binedges=with_counts([1, 2]))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda h: h.scale({"ttbar": 2, "tt": 2}), KeyError, "no category 'tt'"),
        (lambda h: h.scale({"ttbar": np.inf}), ValueError, "'ttbar' must be finite"),
        (lambda h: h.scale({"ttbar": "2"}), TypeError, "numeric"),
        (lambda h: h.scale(2), TypeError, "dictionary"),
        (lambda h: h.scale({}, "met"), TypeError, r"\(met\) has edges"),
        (lambda h: h.group({"a": ["tt"]}), KeyError, "no category 'tt'"),
        (lambda h: h.group({"a": ["data"], "b": ["data"]}), ValueError, "count twice"),
        (lambda h: h.group({"data": ["ttbar"]}), ValueError, "label that is in no group"),
        (lambda h: h.group({1: ["ttbar"]}), TypeError, "mix strings and integers"),
        (lambda h: h[0, :].sort(), TypeError, "every axis has edges"),
        (lambda h: h[:, 0].split(), ValueError, "only axis"),
        (
            lambda h: with_entries("plain", NUMERIC_AXES["integer"]()).split(),
            TypeError,
            "needs axis=",
        ),
        (lambda h: h.fold_flow("sample"), TypeError, "holds categories"),
        (lambda h: h.__imul__(np.ones(7)), ValueError, r"6 bins \(8 with flow\), not 7"),
        (lambda h: h.__imul__(np.ones((1, 1, 1))), ValueError, "2 axes"),
        (lambda h: h.__imul__([[1], [2], [np.inf]]), ValueError, "element 2 of the array is inf"),
        (lambda h: h.__itruediv__([[1], [0], [2]]), ValueError, "cannot be 0"),
        (lambda h: h.__imul__(h.rebin(2)), ValueError, "differs"),
        (assign(np.s_["new", :], MET.rebin(2)), ValueError, "6 bins, not 3"),
        (assign(np.s_["new", :], by_sample()), ValueError, "1 axes are sliced"),
        (assign(np.s_["new", :], hk.Hist(MET, exact=True)), ValueError, "an exact histogram"),
        (assign(np.s_[0, :], hk.Hist(hk.Regular(6, 0, 3, flow=False))), ValueError, "flow bins"),
        (assign(np.s_[:, "a"], by_sample()[:, 0]), TypeError, "cannot hold the category"),
        (assign(np.s_[:2, :], by_sample()), KeyError, 'slice .* no category "data"'),
        (assign(..., by_sample().transpose()), ValueError, "order of the axes"),
        (lambda h: h[:, :: hk.rebin(groups=[1, 3])], ValueError, "hold 4 bins.* has 6"),
        (lambda h: h[:, :: hk.rebin(groups=[0, 6])], ValueError, "at least 1"),
        (lambda h: h[:, :: hk.rebin(edges=[0, 0.7])], ValueError, "0.7 is not an edge"),
        (lambda h: h[:: hk.rebin(groups=[1, 2]), :], TypeError, "holds categories"),
        (lambda h: hk.rebin(2, groups=[1]), TypeError, "exactly one"),
    ],
)
def test_mistakes_are_named_and_change_nothing(change, error, message):
    h = by_sample()
    with pytest.raises(error, match=message):
        change(h)
    assert_same_bins(h, by_sample())


def test_an_axis_is_not_taken_for_the_flow_switch():
    for method in (by_sample().sum, by_sample().edit):
        with pytest.raises(TypeError, match="positional"):
            method("sample")
