"""What FHist.jl made of the inputs in operations.h5."""

import numpy as np
import pytest

import histkit as hk

h5py = pytest.importorskip("h5py")

X, Y, Z = [0, 0.5, 1, 2, 3, 4.5, 6], [-2, -1, 0, 0.5, 2], [10, 20, 30, 50]


@pytest.fixture(scope="module")
def file(data):
    with h5py.File(data / "fhist" / "operations.h5") as opened:
        yield opened


@pytest.fixture(scope="module")
def hists(file):
    x, u, y, z, w = (file["inputs"][name][()] for name in "xuyzw")
    a, b = hk.Hist1D(x, binedges=X, weights=w), hk.Hist1D(u, binedges=X)
    p, q = hk.Hist2D((u, y), binedges=(X, Y), weights=w), hk.Hist2D((u, y), binedges=(X, Y))
    s = hk.Hist3D((u, y, z), binedges=(X, Y, Z), weights=w)
    return {
        "a": a,
        "a_clamped": hk.Hist1D(x, binedges=X, weights=w, overflow=True),
        "a_cumulative": a.cumulative(),
        "a_cumulative_backward": a.cumulative(forward=False),
        "a_merge_b": hk.merge([a, b]),
        "a_minus_b": a - b,
        "a_normalize_no_width": a.normalize(width=False),
        "a_over_b": a / b,
        "a_plus_b": a + b,
        "a_rebin_2": a.rebin(2),
        "a_rebin_edges": a.rebin([0.5, 1, 4.5]),
        "a_restrict_1_4": a.restrict(1, 4),
        "a_times_2.5": a * 2.5,
        "b": b,
        "p": p,
        "p_keep_0": p.project(0),
        "p_keep_1": p.project(1),
        "p_normalize": p.normalize(),
        "p_rebin_2_2": p.rebin(2, 2),
        "p_transpose": p.transpose(),
        "q": q,
        "q_profile_0": q.profile(0),
        "q_profile_1": q.profile(1),
        "s": s,
        "s_keep_0_1": s.project(0, 1),
        "s_keep_0_2": s.project(0, 2),
        "s_keep_1_2": s.project(1, 2),
    }


def test_every_histogram(file, hists):
    assert set(hists) == set(file["hists"])
    for name, h in hists.items():
        group = file["hists"][name]
        np.testing.assert_allclose(h.bincounts.T, group["weights"], rtol=1e-12, err_msg=name)
        np.testing.assert_allclose(h.sumw2.T, group["sumw2"], rtol=1e-12, err_msg=name)
        for i, axis in enumerate(h.axes, 1):
            np.testing.assert_array_equal(axis.edges, group[f"edges_{i}"], err_msg=name)
        assert (h.nentries, h.overflow) == (group.attrs["nentries"], group.attrs["overflow"]), name


def test_every_number(file, hists):
    a, b, p = hists["a"], hists["b"], hists["p"]
    numbers = {
        "a_effective_entries": a.effective_entries(),
        "a_integral": a.integral(),
        "a_integral_width": a.integral(width=True),
        "a_lookup_2.2": a.lookup(2.2),
        "a_mean": a.mean(),
        "a_std": a.std(),
        "p_mean": p.mean(),
        "p_std": p.std(),
        "significance_a_b": hk.significance(a, b),
    }
    assert set(numbers) == set(file["numbers"])
    for name, number in numbers.items():
        np.testing.assert_allclose(number, file["numbers"][name][()], rtol=1e-12, err_msg=name)
