"""What histkit 1.1 stored, which every later version must read. Never write it again."""

import math

import h5py
import numpy as np
import pytest
from file_helpers import assert_identical, in_empty_folder  # noqa: F401
from golden_files import GOLDEN, ROUTES, stored_hists, unpickled

import histkit as hk

WEIGHTS = [1e150, 0.1, 5e-324, -3.0]  # in bin 0 of "exact"


@pytest.fixture(params=ROUTES)
def hists(request):
    return stored_hists("format11", request.param)


def test_axes_and_attributes(hists):
    h = hists["old/traits"]
    assert [repr(axis) for axis in h.axes] == ["Integer(-1, 2, name='n')", "Boolean(name='ok')"]
    assert h.values(flow=True).tolist() == [[0, 1], [2, 0], [0, 0], [0, 3], [4, 0]]
    assert dict(h.attrs) == {"lumi": 59.8, "run": -(2**62), "é": "", "mc": True, "title": "t"}
    assert type(h.attrs["mc"]) is bool

    h = hists["old/sparse"]
    assert (h.shape, h.integral(), h[7, 250, :].values(flow=True)[1]) == ((300, 300, 10), 2.5, 2.5)

    h = hists["no flow"]
    assert [(a.traits.underflow, a.traits.overflow) for a in h.axes] == [(0, 0), (0, 1)]
    assert h.values(flow=True).tolist() == [[1, 0], [0, 2]]
    assert (h.nentries, h.nfills) == (1, 3)

    h = hists["infinite"]
    assert (h.binedges.tolist(), h.values(flow=True).tolist()) == (
        [-np.inf, 0, np.inf],
        [0, 1, 2, 4],
    )


def test_profiles(hists):
    p = hists["profile"]
    assert (type(p), list(p.axes[0]), p.title) == (hk.Profile, ["tt", "", "μ"], "⟨y⟩")
    assert p.values(flow=True).tolist() == [[0, 1e9 + 3, 0, 0], [0] * 4, [-7, 0, 0, 0]]
    assert p.spread()[0, 0] == math.sqrt(3)
    assert p.weights().variances(flow=True)[:, :2].tolist() == [[0, 10], [0, 0], [4, 0]]
    # The weights of the second bin cancel, but its entries are still there.
    assert p.fill("tt", [1.5], value=[1.0])["tt", 1] == 5 - 2 + 1


def test_exact_sums(hists):
    h = hists["exact"]
    assert h.exact
    assert h.values(flow=True).tolist() == [0, 1e150, np.inf, -np.inf]
    h.fill([0.5, 0.5, 0.5, 1.5], weight=[-1e150, -0.1, 3, -1.5e308])
    assert h.values().tolist() == [5e-324, 1.5e308]


@pytest.mark.parametrize("name", ["blocks", "exact blocks"])
def test_blocks(hists, name):
    h = hists[name]
    assert (h.shape, h.exact) == ((400, 400, 400, 5), name != "blocks")
    assert h[399, 0, 7, :].values(flow=True).tolist() == [0, 0, 0.1 + 0.2, 0, 0, 0, 0]
    assert h[2, 3, 4, :].variances(flow=True).tolist() == [0, 0, 0, 0, 0, 0, 16]
    assert (h.nentries, h.nfills) == (2, 3)


def test_pickles_in_pieces():
    whole, pieced = (unpickled(stem)["hists"] for stem in ("format11", "format11_pieces"))
    for name in ("blocks", "exact blocks"):
        assert_identical(pieced[name], whole[name])


def test_pickled_axes():
    stored = unpickled("format11")
    assert stored["axes"] == [
        hk.Integer(-1, 2, overflow=False),
        hk.Boolean(),
        hk.Regular(2, 0, 1, flow=False),
        hk.Log(2, 1, 100, underflow=False),
        hk.Variable([0, np.inf]),
    ]
    assert stored["tags"] == [hk.rebin(groups=[1, 3]), hk.rebin(edges=[0, 1, 4])]


def test_the_manual_is_enough_to_read_the_remainders():
    with h5py.File(GOLDEN / "format11_fhist.h5") as file:
        group = file["exact"]
        first = int(group.attrs["weights_first_digit"])
        digits = group["weights_remainders"][1].tolist()
        terms = [math.ldexp(digit, 32 * (first + j) - 1074) for j, digit in enumerate(digits)]
        assert math.fsum([group["weights"][0], *terms, *(-w for w in WEIGHTS)]) == 0
