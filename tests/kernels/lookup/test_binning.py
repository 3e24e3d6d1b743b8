"""The edges decide, on every path."""

from fractions import Fraction

import numpy as np
import pytest
from filling import around, assert_filled
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import histkit as hk

HUGE = np.finfo(float).max
RANDOM = np.random.default_rng(1)
EDGES = {
    "one bin": [0, 1],
    "regular": hk.Regular(48, -2.4, 2.4).edges,
    "linspace": np.linspace(-np.pi, np.pi, 65),
    "many": hk.Regular(100_000, -3, 3).edges,
    "nearly regular": np.arange(200) + RANDOM.uniform(-0.2, 0.2, 200),
    "timestamps": 1.7e9 + np.arange(3601.0),
    "random": np.sort(RANDOM.normal(size=101)),
    "many random": np.sort(RANDOM.normal(size=30_001)),
    "logarithmic": hk.Log(100, 1e-6, 1e6).edges,
    "logarithmic from zero": [-1, 0, *np.geomspace(1e-30, 1e30, 50)],
    "negative logarithmic": -np.geomspace(1e9, 1e-9, 70),
    "adjacent doubles": 1 + np.arange(40) * 2.0**-52,
    "adjacent floats": 1 + np.arange(40) * 2.0**-23,
    "denormal": np.arange(-5, 6) * 5e-324,
    "denormal floats": np.arange(-5, 6) * 1.5e-45,
    "widest": [-HUGE, -1, 0, HUGE],
    "widest floats": [-3.4e38, 0, 3.4e38],
    "past floats": [1e38, 1e39, 1e40],
}


@pytest.mark.parametrize("name", EDGES)
def test_edges_and_their_neighbours(fill, name):
    for dtype in (np.float64, np.float32):
        for clamp in (False, True):
            x = around(EDGES[name], dtype)
            assert_filled(fill(hk.Hist(EDGES[name], overflow=clamp), x), [x])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edges=st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.floats(-9, 9),
        min_size=2,
        max_size=30,
        unique=True,
    ),
    clamp=st.booleans(),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_any_edges(fill, edges, clamp, dtype):
    x = around(sorted(edges), dtype)
    assert_filled(fill(hk.Hist(sorted(edges), overflow=clamp), x), [x])


@pytest.mark.parametrize("span", [(20, 1, 3), (600, -3, 3)])
def test_lower_edges_fill_their_own_bins(fill, span):
    axis = hk.Regular(*span)
    assert list(fill(hk.Hist(axis), axis.edges[:-1]).values(flow=True)) == [0, *[1] * span[0], 0]
    below = np.nextafter(axis.edges[:-1], -np.inf)
    assert list(fill(hk.Hist(axis), below).values(flow=True)) == [*[1] * span[0], 0, 0]


def test_a_float32_is_not_its_decimal(fill):
    assert list(fill(hk.Hist([0, 0.7, 1]), np.array([0.7], np.float32)).bincounts) == [1, 0]


def test_values_outside(fill):
    x = np.array([-7, -1e300, -np.inf, np.inf, np.nan, 1.0])
    h = fill(hk.Hist(hk.Regular(8, 0, 1)), x)
    assert list(h.values(flow=True)) == [3, *[0] * 8, 3]
    assert (h.nentries, h.nfills) == (0, 6)
    h = fill(hk.Hist(hk.Regular(8, 0, 1), overflow=True), x)
    assert list(h.values(flow=True)) == [0, 3, *[0] * 6, 2, 0]
    assert (h.nentries, h.nfills) == (5, 6)


@pytest.mark.parametrize("kind", ["plain", "exact", "profile"])
@pytest.mark.parametrize("n", [1, 20_000])
def test_nan_is_in_no_bin_of_a_clamped_histogram(fill, kind, n):
    axes = hk.Regular(2, 0, 2), hk.Variable([0, 1, 5])
    more = {"value": 3} if kind == "profile" else {}
    h = (
        hk.Profile(*axes, overflow=True)
        if more
        else hk.Hist(*axes, overflow=True, exact=kind == "exact")
    )
    x, y = np.tile([[np.nan, 9, 9, -np.nan], [0, np.nan, 9, np.nan]], n)
    fill(h, x, y, weight=np.full(4 * n, 2.0), **more)
    fill(h, np.nan, y, **more)
    counts = (h.weights() if more else h).values(flow=True)
    assert counts[2, 2] == counts.sum() == 2 * n
    assert (h.nentries, h.nfills) == (n, 8 * n)


@pytest.mark.parametrize("ndim", range(1, 9))
def test_any_number_of_axes(fill, ndim):
    rng = np.random.default_rng(ndim)
    axes = [[-1, 0.3, 2] if i % 2 else hk.Regular(1 + i % 3, -2, 2) for i in range(ndim)]
    coords = [rng.normal(size=5000).astype("fdi"[i % 3]) for i in range(ndim)]
    for weight in (None, rng.normal(size=5000)):
        assert_filled(fill(hk.Hist(*axes), *coords, weight=weight), coords, weight)


@pytest.mark.parametrize("n", [0, 1, 7, 16, 31, 33, 255, 256, 257, 8191, 8193, 70_001])
def test_any_number_of_entries(fill, n):
    x, w = np.random.default_rng(n).normal(size=(2, n))
    for weight in (None, w, 0.3):
        assert_filled(fill(hk.Hist(hk.Regular(10, -1, 1)), x, weight=weight), [x], weight)


@given(
    lo=st.integers(-(10**6), 10**6),
    width=st.integers(1, 10**9),
    exponent=st.integers(-25, 20),
    nbins=st.integers(1, 50),
)
def test_regular_edges_are_the_nearest_doubles(lo, width, exponent, nbins):
    exact = [(lo + Fraction(i * width, nbins)) * Fraction(10) ** exponent for i in range(nbins + 1)]
    axis = hk.Regular(nbins, float(exact[0]), float(exact[-1]))
    assert list(axis.edges) == [float(edge) for edge in exact]


@pytest.mark.parametrize(
    ("file", "name"),
    [("dimuon", "mass"), ("dimuon", "pt"), ("dimuon", "eta_phi"), ("ttbar", "met")],
)
def test_roots_results(fill, data, file, name):
    h5py = pytest.importorskip("h5py")
    with h5py.File(data / f"cms_{file}.h5") as f:
        root = f["expected"][name]
        coords = [f["events"][column][:] for column in root.attrs["columns"].split()]
        weight = f["events"][root.attrs["weight"]][:] if "weight" in root.attrs else None
        h = hk.Hist(*[root[f"axis_{i}"][:] for i in range(len(coords))])
        fill(h, *coords, weight=weight)
        np.testing.assert_allclose(h.values(flow=True), root["values"], rtol=1e-12)
        np.testing.assert_allclose(h.variances(flow=True), root["variances"], rtol=1e-12)
        assert h.nfills == root.attrs["fills"]
