"""To and from other libraries' histograms."""

import numpy as np
import pytest
from histograms import assert_same_bins, by_sample, scattered, texts

import histkit as hk

ETA = hk.Regular(48, -2.4, 2.4, name="eta", label="η")
PT = hk.Variable([0, 0.1, 0.7, 5], name="pt", label="pT")


@pytest.fixture
def bh():
    return pytest.importorskip("boost_histogram", minversion="1.6")


@pytest.fixture
def hist():
    return pytest.importorskip("hist", minversion="2.9")


@pytest.fixture
def uproot():
    return pytest.importorskip("uproot")


def test_plotting_protocol():
    plottable = pytest.importorskip("uhi.typing.plottable")
    h = by_sample()
    assert isinstance(h, plottable.PlottableHistogram)
    assert all(isinstance(axis, plottable.PlottableAxisGeneric) for axis in h.axes)
    assert [axis.traits.discrete for axis in h.axes] == [True, False]


def test_to_numpy():
    h = by_sample()
    counts, samples, met = h.to_numpy(flow=True)
    assert (counts.shape, samples.tolist(), met[0], met[1]) == ((3, 8), [0, 1, 2, 3], -np.inf, 0)
    assert [len(edges) for edges in h.to_numpy(dd=True)[1]] == [4, 7]


@pytest.mark.filterwarnings("ignore:sample is a protected keyword")
def test_out_and_back_moves_nothing(bh, hist):
    fixed = hk.Category([3, -1], growth=False)
    for h in (scattered(ETA, PT, title="T"), by_sample(), scattered(fixed, hk.Category())):
        for theirs in (bh.Histogram(h), hist.Hist(h)):
            assert_same_bins(h, theirs)
            back = hk.Hist(theirs)
            assert (back, texts(back)) == (h, texts(h))
            assert [axis.traits for axis in back.axes] == [axis.traits for axis in h.axes]
    assert hist.Hist(by_sample()).label == "Events"


def test_a_foreign_regular_axis_merges_with_ours(bh):
    axis = bh.axis.Regular(48, -2.4, 2.4)
    assert not np.array_equal(axis.edges, ETA.edges)
    theirs = bh.Histogram(axis).fill([0.05, 9])
    assert (hk.Hist(theirs) + hk.Hist(ETA) + hk.Hist(axis)).integral(flow=True) == 2


def test_other_foreign_axes(bh):
    theirs = bh.Histogram(
        bh.axis.Integer(0, 2, underflow=False),
        bh.axis.Regular(2, 1, 100, transform=bh.axis.transform.log),
        bh.axis.Boolean(),
        bh.axis.StrCategory(["a"]),
        storage=bh.storage.Int64(),
    ).fill([0, 5], [0.5, 50], [True, False], ["a", "a"])

    class Plottable:
        axes, kind, values, variances = theirs.axes, "COUNT", theirs.values, theirs.variances

    for h in (hk.Hist(theirs), hk.Hist(Plottable)):
        assert np.argwhere(h.variances(flow=True)).tolist() == [[0, 0, 1, 0], [2, 2, 0, 0]]
        assert repr(h.axes[0]) == "Integer(0, 2, underflow=False)"
        np.testing.assert_array_equal(h.axes[1].edges, theirs.axes[1].edges)


def test_what_cannot_be_represented_is_refused_by_name(bh):
    axis = bh.axis.Regular(2, 0, 1)
    for theirs, message in [
        (bh.Histogram(axis, storage=bh.storage.Mean()), "'mean'"),
        (bh.Histogram(axis, bh.axis.Regular(2, 0, 1, circular=True)), "axis 1 is circular"),
        (bh.Histogram(bh.axis.StrCategory(["a"])).fill(["b"]), "entries in its flow bin"),
        ({"uhi_schema": 2}, "uhi_schema 1, not 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            hk.Hist(theirs)


@pytest.mark.parametrize("weight", [0.1, 2, -3])
def test_lost_variances_are_unknown(bh, weight):
    theirs = bh.Histogram(bh.axis.Regular(2, 0, 2)).fill([0.5] * 10, weight=weight)

    class Plottable:
        axes, kind, values, variances = theirs.axes, "COUNT", theirs.values, theirs.variances

    for h in (hk.Hist(theirs), hk.Hist(Plottable)):
        assert h.values().tolist() == theirs.values().tolist()
        assert np.isnan(h.variances()).all()
        assert (h.nentries, h.nfills) == (None, None)
    assert hk.Hist(bh.Histogram(*theirs.axes).fill([0.5] * 3)).variances().tolist() == [3, 0]


def test_their_axes_keep_their_meaning_in_the_constructor(bh):
    h = hk.Hist(bh.axis.Integer(0, 4, overflow=False)).fill([2])
    assert (repr(h.axes[0]), h.mean()) == ("Integer(0, 4, overflow=False)", 2)
    flowless = bh.axis.Variable([0, 1, 3], underflow=False, overflow=False)
    assert hk.Profile(flowless).axes[0] == hk.Variable([0, 1, 3], flow=False)
    for growing in (
        bh.axis.Regular(2, 0, 1, growth=True),
        bh.axis.Variable([0, 1], growth=True),
        bh.axis.Integer(0, 2, growth=True),
    ):
        with pytest.raises(ValueError, match="axis 1 grows"):
            hk.Hist(bh.axis.StrCategory([], growth=True), growing)


def test_sparse_storage():
    uhi_io = pytest.importorskip("uhi.io")
    h = hk.Hist(ETA, PT).fill([0, 9], [0.5, 2], weight=[2, 3])
    assert hk.Hist(uhi_io.to_sparse(h._to_uhi_())) == h


@pytest.mark.parametrize("axes", [[ETA], [ETA, PT], [[0, 1, 2 + 1e-9, 3]]])
def test_root_file_by_way_of_hist(axes, hist, uproot, tmp_path):
    h = scattered(*axes, title="T")
    with uproot.recreate(tmp_path / "h.root") as file:
        file["h"] = hist.Hist(h)
    with uproot.open(tmp_path / "h.root") as file:
        back = hk.Hist(file["h"])
    assert back == h
    assert (back.title, back.axes[0].label) == ("T", h.axes[0].label)


def test_root_file_directly(uproot, tmp_path):
    h, cuts = scattered(ETA, PT), scattered(hk.Category(["all", "tight"]))
    with uproot.recreate(tmp_path / "h.root") as file:
        file["h"], file["cuts"], file["uneven"] = h, cuts, hk.Hist([0, 1, 2 + 1e-9, 3])
    with uproot.open(tmp_path / "h.root") as file:
        assert (hk.Hist(file["h"]), hk.Hist(file["cuts"])) == (h, cuts)
        assert hk.Hist(file["uneven"]).binedges[2] == 2  # the respacing that the docs warn of


def test_pyroot():
    root = pytest.importorskip("ROOT")
    theirs = root.TH2D("h", "T;x;y", 48, -2.4, 2.4, 3, PT.edges)
    h = hk.Hist(ETA, PT)
    for x, y, w in [(0.05, 0.5, 2), (-9, 0.05, -3), (1.05, 9, 0.5)]:
        theirs.Fill(x, y, w)
        h.fill([x], [y], weight=w)
    ours = hk.Hist(theirs)
    assert_same_bins(ours, h)
    assert (ours.nfills, texts(ours)) == (3, ("T", [("", "x"), ("", "y")]))
    buffered = root.TH1D("b", "", 2, 0, 2)
    buffered.SetBuffer(100)
    buffered.Fill(0.5)
    assert hk.Hist(buffered).values().tolist() == [1, 0]
    for refused, message in [(root.TProfile("p", "", 1, 0, 1), "means"), (root.TH2Poly(), "Poly")]:
        with pytest.raises(ValueError, match=message):
            hk.Hist(refused)


def test_a_converted_profile_can_be_filled_further(bh):
    theirs = bh.Histogram(hk.Profile([0, 1, 2]).fill([0], value=[5]))
    assert theirs.fill([1, 1], sample=[1, 3]).view().variance[1] == 2
