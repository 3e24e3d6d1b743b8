"""Regions and many weights on a GPU, at sizes that take several blocks, against plain CPU fills."""

import numpy as np
import pytest
from filling import to_device
from gpu_checks import launches  # noqa: F401

import histkit as hk

# ruff: noqa: F811
pytestmark = pytest.mark.gpu
SETS = hk.Category(dtype=int), hk.Category(dtype=int)


def quarters(rng, *shape):
    """Numbers whose products and sums are exact in any order."""
    return rng.integers(0, 40, shape) / 4


def plainly(axis, x, keep, w, factor=1, **more):
    h = hk.Hist(axis, *SETS)
    for r in range(keep.shape[1]):
        for k in range(w.shape[1]):
            h.fill(x, r, k, weight=w[:, k].astype(float) * factor, mask=keep[:, r], **more)
    return h


def sets(keep, w):
    return hk.Masks(keep, range(keep.shape[1])), hk.Weights(w, range(w.shape[1]))


def assert_same(h, expected):
    assert (h.nentries, h.nfills) == (expected.nentries, expected.nfills)
    assert h == expected


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_regions", [1, 2, 9])
@pytest.mark.parametrize("k", [1, 2, 3, 7, 32, 33, 41, 101, 129, 257])
def test_any_number_of_weights_and_regions(cp, launches, k, n_regions, order):
    rng, n = np.random.default_rng(k), 2**21 // (k + 8) + 5
    x, factor = rng.normal(size=n), quarters(rng, n) - 3
    keep = rng.random((n, n_regions)) < 0.6
    w = np.asarray(quarters(rng, n, k), ["f4", "f8", "u1"][k % 3], order=order)
    axis = hk.Regular(23, -2, 2)
    h = hk.Hist(axis, *SETS)
    h.fill(cp.asarray(x), *sets(cp.asarray(keep), cp.asarray(w)), weight=cp.asarray(factor))
    ran = set(launches())
    assert_same(h, plainly(axis, x, keep, w, factor))
    expected = {1: {"registers"}, 2: {"regions"}, 9: {"regions", "registers"}}[n_regions]
    loops = {f"by-bin {sink}" for sink in expected}
    loops |= {"transpose rows"} if order == "F" and k > 1 else set()
    assert ran == (loops if k * n_regions > 1 else {"general limbs"})


@pytest.mark.parametrize("order", ["random", "sorted", "one bin"])
@pytest.mark.parametrize("nbins", [1, 700, 6000, 20_000])
def test_few_bins_and_many(cp, launches, nbins, order):
    rng, n = np.random.default_rng(0), 300_000
    x, w = rng.normal(size=n).astype("f4"), quarters(rng, n, 40).astype("f4")
    x = {"sorted": np.sort(x), "one bin": 0 * x}.get(order, x)
    axis, keep = hk.Regular(nbins, -3, 3), np.ones((n, 1), bool)
    h = hk.Hist(axis, *SETS).fill(cp.asarray(x), 0, hk.Weights(cp.asarray(w), range(40)))
    if nbins != 6000:  # which depends on the card
        assert set(launches()) == {"by-bin registers" if nbins < 6000 else "general global"}
    assert_same(h, plainly(axis, x, keep, w))


def test_columns_are_transposed_only_if_that_repays(cp, launches):
    x, w = cp.zeros(999, "f4"), hk.Weights({k: cp.ones(999, "f4") for k in range(5)})
    hk.Hist([0, 1], SETS[0]).fill(x, w)
    assert launches() == ["general limbs"]
    hk.fill_many([(hk.Hist([0, 1], SETS[0]), x, w) for _ in range(30)])
    assert launches() == ["transpose rows", *3 * ["by-bin registers"]]


@pytest.mark.parametrize("place", ["device", "host"])
@pytest.mark.parametrize("mean", [0.01, 4])
def test_flat_and_jagged_fills_share_the_weights_of_events(mean, place):
    rng, n = np.random.default_rng(0), 400_000
    offsets = np.append(0, rng.poisson(mean, n).cumsum())
    x, pt, factor = rng.normal(size=n), rng.normal(size=offsets[-1]), quarters(rng, n)
    keep, w = rng.random((n, 3)) < 0.5, np.asfortranarray(quarters(rng, n, 11))
    move = to_device if place == "device" else lambda value: value
    both, named = sets(move(keep), move(w)), {"weight": move(factor)}
    axis = hk.Regular(30, -2, 2)
    columns = [move(x), move(hk.Jagged(pt, offsets)), move(-x)]
    hists = [hk.Hist(axis, *SETS) for _ in columns]
    hk.fill_many([(h, c, *both, named) for h, c in zip(hists, columns, strict=True)], device=0)
    assert_same(hists[0], plainly(axis, x, keep, w, factor))
    assert_same(hists[1], plainly(axis, pt, keep, w, factor, offsets=offsets))
    assert_same(hists[2], plainly(axis, -x, keep, w, factor))


@pytest.mark.parametrize("jagged", [False, True])
def test_more_rows_than_the_scratch_holds(cp, launches, jagged):
    n, k = 2**21, 100
    rows = cp.arange(n)
    weights = hk.Weights({i: (rows % 5 + i).astype("f4") for i in range(k)})
    x = (cp.arange(2 * n) // 2 if jagged else rows) * 4 // n
    column = hk.Jagged(x, 2 * cp.arange(n + 1)) if jagged else x
    h = hk.Hist(hk.Integer(0, 4), SETS[0]).fill(column, weights, weight=2)
    assert launches().count("transpose rows") > 1
    sums = (np.arange(n) % 5).reshape(4, -1).sum(1)[:, None] + np.arange(k) * (n // 4)
    np.testing.assert_array_equal(h.values(), 2 * (1 + jagged) * sums)
    assert h.nfills == len(x) * k


@pytest.mark.parametrize("kind", ["sums", "exact", "profile"])
def test_a_factor_on_a_large_histogram(cp, launches, kind):
    rng, n = np.random.default_rng(0), 2**22 + 9
    x, w, factor = rng.normal(size=n), quarters(rng, n, 2), quarters(rng, n) * 2.0**70
    axes = hk.Regular(300_000, -3, 3), SETS[0]
    results = []
    for move in (cp.asarray, np.asarray):
        h = hk.Profile(*axes) if kind == "profile" else hk.Hist(*axes, exact=kind == "exact")
        more = {"value": move(x)} if kind == "profile" else {}
        h.fill(move(x), hk.Weights(move(w), range(2)), weight=move(factor), **more)
        results.append(h.weights() if more else h)
    assert launches().count("general parts") == 2
    assert_same(*results)
