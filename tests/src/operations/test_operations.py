"""The operations that make a new histogram."""

import numpy as np
import pytest
from histograms import by_sample, scattered, texts, with_counts

import histkit as hk


def test_what_is_cut_off_goes_to_the_flow_bins():
    h = with_counts([1, 2, 4, 8, 16], nentries=31)
    for cut in (h.rebin([1, 2, 3, 4]), h[1:4]):
        assert cut.values(flow=True).tolist() == [1, 2, 4, 8, 16]
        assert (cut.binedges.tolist(), cut.nentries, cut.nfills) == ([1, 2, 3, 4], 31, 31)


def test_restrict_drops_what_it_cuts_off():
    h = with_counts([1, 2, 4, 8, 16]).fill([-1, 9])
    assert h.restrict(1.5, 3.5).values(flow=True).tolist() == [0, 2, 4, 8, 0]
    assert h.restrict(hi=1).values(flow=True).tolist() == [1, 1, 0]
    assert h.restrict(lo=4).values(flow=True).tolist() == [0, 16, 1]
    plane = hk.Hist([0, 1], [0, 1, 2]).fill([0.5] * 4, [-1, 0.5, 1.5, 7])
    assert plane.restrict(0, 1, axis=1).project(0).values().tolist() == [1]


@pytest.mark.parametrize("exact", [False, True])
def test_a_projection_equals_a_direct_fill(exact):
    x, y = [0.5, 0.5, 0.5, 9], [-1, 0.5, np.nan, 3]
    h = hk.Hist([0, 1], [0, 1], exact=exact).fill(x, y)
    assert h.project(0) == h[:, ::sum] == hk.Hist([0, 1], exact=exact).fill(x)
    assert h.project(0, flow=False).values().tolist() == [1]


def test_entry_counts_are_unknown_where_they_would_be_wrong():
    h = hk.Hist(hk.Category(), [0, 1, 2]).fill("a", [0.5] * 10).fill("b", [1.5] * 300)
    for part in (h["a", :], h[["a"], :], h[:1, :], h[:, 0], h[:, 1::sum], h.split()["a"]):
        assert (part.nentries, part.nfills) == (None, None)
    for whole in (h[["b", "a"], :], h[::sum, :], h.project(0), h.sort(), h.group({"c": "a"})):
        assert (whole.nentries, whole.nfills) == (310, 310)
    direct = hk.Hist([0, 1, 2]).fill([0.5] * 10)
    assert h["a", :] == direct
    assert (direct + h["a", :]).nentries is (h["a", :] - direct).nfills is None
    assert h["a", :].fill([0.5]).nentries is None
    assert h["a", :].reset().fill([0.5]).nentries == 1
    h.fill("a", [7])
    assert (h.project(0).nentries, h.project(0).nfills) == (None, 311)
    assert h.project(0, flow=False).nentries == h.project(1).nentries == 310
    assert (with_counts([3]).nentries, hk.Hist1D(binedges=[0, 1]).nentries) == (None, 0)


def test_profiles_of_parts_pool():
    h = hk.Hist([0, 1, 2], [0, 40, 60, 100]).fill([0.5, 0.5, 1.5], [20, 80, 50])
    p = h.profile()
    assert isinstance(p, hk.Profile)
    assert (p + p).values().tolist() == [50, 50]
    assert p.rebin(2).values().tolist() == [50]
    assert type(p.means()) is hk.Hist
    assert ((p.means() * 2).values().tolist(), p.means().sumw2.tolist()) == ([100, 100], [450, 0])


def test_only_cutting_unclamps():
    h = hk.Hist(range(5), range(3), hk.Category(["a", "b"]), overflow=True)
    whole = [h.rebin(2), h.restrict(axis=0, lo=0), h.project(1), h[:, :, "a"], h[0:4:sum, ...]]
    assert all(result.overflow for result in whole)
    cut = [h.restrict(1, 9, axis=0), h.rebin([0, 3], None), h[:: hk.rebin(3), ...], h[0, ...]]
    assert not any(result.overflow for result in cut)


def test_ways_to_name_the_axes_of_a_rebin():
    h = scattered(hk.Regular(6, 0, 6, name="x"), hk.Category(["a"]), hk.Regular(4, 0, 4, name="y"))
    assert h.rebin(2).nbins == (3, 1, 2)
    assert h.rebin(3, 2) == h.rebin((3, 2)) == h.rebin([0, 3, 6], None, hk.Regular(2, 0, 4))
    assert h.rebin(2, axis="y") == h.rebin(None, 2) == h.rebin([0, 2, 4], axis=-1)
    assert (h.restrict(1, 3, None, 2).values() == h[1:3, :, :2].values()).all()


def test_rebin_takes_edges_as_linspace_rounds_them():
    h = scattered(hk.Regular(100, 0, 1))
    assert np.linspace(0, 1, 11)[3] != 0.3
    assert h.rebin(np.linspace(0, 1, 11)) == h.rebin(10)


def test_normalize():
    h = scattered([0, 1, 3], [0, 0.5, 4])
    assert h.normalize().integral() == pytest.approx(1)
    volumes = h.integral() * np.outer([1, 1, 2, 1], [1, 0.5, 3.5, 1])
    density = h.normalize(width=True)
    np.testing.assert_allclose(density.values(flow=True), h.values(flow=True) / volumes)
    np.testing.assert_allclose(density.variances(flow=True), h.variances(flow=True) / volumes**2)
    assert h.project(0).normalize().integral(width=True) == pytest.approx(1)


def test_cumulative_runs_along_edges_and_empties_the_flow_bins():
    h = scattered(range(4), hk.Category(["a", "b"]), range(5))
    total = h.cumulative()
    np.testing.assert_array_equal(total.values(), h.values().cumsum(0).cumsum(2))
    assert total.integral(flow=True) == total.integral()
    backward = h.cumulative(forward=False, axis=2)
    np.testing.assert_array_equal(backward.sumw2, h.sumw2[..., ::-1].cumsum(2)[..., ::-1])


def test_project_and_transpose_eight_axes():
    h = scattered(*[range(2 + i % 2) for i in range(8)])
    order = [3, 0, 7, 1, 2, 6, 5, 4]
    np.testing.assert_array_equal(h.transpose(order).values(True), h.values(True).transpose(order))
    visible = h.values(flow=True)[1:-1, :, 1:-1, 1:-1, 1:-1, 1:-1, 1:-1, :]
    projected = h.project(7, 1, flow=False).values(True)
    np.testing.assert_array_equal(projected, visible.sum((0, 2, 3, 4, 5, 6)).T)


@pytest.mark.parametrize("shift", [0, 100, 1e9])
def test_profile_error(shift):
    h = hk.Hist([0, 1, 2], shift + np.arange(5))
    h.fill([0.5] * 4, shift + np.array([0.5, 1.5, 1.5, 3.5]), weight=[3, 2, 0.5, 0.1])
    profile = h.fill([-1], [shift]).profile(0)
    assert profile.values(flow=True).tolist() == pytest.approx(
        [shift + 0.5, shift + 1, 0, 0], rel=1e-12
    )
    assert profile.sumw2.tolist() == pytest.approx([2 / 5.6 * 13.26 / 5.6**2, 0], rel=1e-9)


def test_profile_for_each_category():
    h = scattered(range(4), hk.Category(["a", "b"]), range(3))
    assert h.profile(1, 2)["b", :] == h[:, "b", :].profile(1)
    assert h.profile() == h.profile(0, 1)


def test_texts_survive_every_operation():
    h = by_sample()
    results = [h + h, h - h, h / h, 2 * h, h.rebin(2), h.rebin([0, 1]), h.restrict(1, 2), h[1:, 1:]]
    results += [h.normalize(), h.cumulative(), h.transpose().transpose(), h[["data"], :]]
    assert all(texts(result) == texts(h) for result in results)
    assert texts(h.project("met")) == ("Events", [("met", "MET [GeV]")])
    assert texts(h.profile("sample")) == ("Events", [("sample", "")])


def test_a_category_axis_with_no_labels_yet():
    h = hk.Hist(hk.Category(), range(5))
    assert h[...] == h.cumulative() == h.transpose().transpose() == h
    assert (h.rebin(2).nbins, h.project(1).integral(), h.profile(0).nbins) == ((0, 2), 0, 0)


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


def test_dividing_by_the_number_zero():
    with pytest.raises(ValueError, match="the number 0"):
        with_counts([1, 2]) / 0


def test_dividing_by_a_number_rounds_once():
    for n in range(1, 200):
        h = hk.Hist([0, 1]).fill([0.5], weight=n) / n
        assert (h.values()[0], h.variances()[0]) == (1, 1)


def test_a_new_axis_name_overrules_those_of_earlier_parts():
    h = hk.Hist([0, 1], [0, 1]) + hk.Hist(*(hk.Variable([0, 1], name=name) for name in "xy"))
    h.axes[1].name = "x"
    assert h + h == h
