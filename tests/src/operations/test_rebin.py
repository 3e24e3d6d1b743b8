"""Rebinning and restricting, and what becomes of the bins that they cut off."""

import pickle

import numpy as np
from histograms import by_sample, scattered, with_counts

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


def test_uneven_rebinning_in_slices():
    h = with_counts([1, 2, 3, 4])
    assert h[:: hk.rebin(groups=[1, 3])] == h[hk.rebin(edges=[0, 1, 4])] == h.rebin([0, 1, 4])
    assert h[1 :: hk.rebin(groups=np.array([2, 1]))].values(flow=True).tolist() == [1, 5, 4, 0]
    assert by_sample()["data", :: hk.rebin(groups=[2, 4])].axes[0].edges.tolist() == [0, 1, 3]
    released = b"chistkit._tags\nrebin\n)\x81}Vfactor\nK\x02sb."
    assert pickle.loads(released) == hk.rebin(2) == hk.rebin(factor=2)
    assert h[:: pickle.loads(released)].values().tolist() == [3, 7]
    assert repr(pickle.loads(pickle.dumps(hk.rebin(groups=[1, 3])))) == "rebin(groups=(1, 3))"
