"""Profiles: filling, pooling and storing."""

import json
import pickle

import h5py
import numpy as np
import pytest
from file_helpers import assert_holds, assert_identical, both_layouts, in_empty_folder  # noqa: F401

import histkit as hk


def assert_profile(p, cells, value, weight):
    """That p holds these entries, given their places in its flat array with flow."""
    size, w = p.values(True).size, np.broadcast_to(weight, len(cells)).astype(np.longdouble)

    def sums(terms):
        total = np.zeros(size, np.longdouble)
        np.add.at(total, cells, terms)
        return total

    sumw, sumw2 = sums(w), sums(w * w)
    over = np.where(sumw == 0, np.inf, sumw)
    mean = sums(w * value) / over
    variance = abs(sums(w * (value - mean[cells]) ** 2) / over)
    for found, expected in [
        (p.weights().values(True), sumw),
        (p.weights().variances(True), sumw2),
        (p.values(True), mean),
        (p.spread(True) ** 2, variance),
        (p.variances(True), variance * sumw2 / over**2),
    ]:
        np.testing.assert_allclose(found.ravel(), expected.astype(float), rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize(("nbins", "n"), [(5, 900), (40, 600_000), (30_000, 100_000)])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("weighted", [False, True])
def test_fills(fill, nbins, n, dtype, weighted):
    rng = np.random.default_rng(0)
    x, y, w = rng.normal(size=n), rng.normal(50, 9, n), rng.uniform(0.5, 2, n)
    x, y, w = x.astype(dtype), y.astype(dtype), w.astype(dtype)
    p = fill(hk.Profile(hk.Regular(nbins, -2, 2)), x, value=y, weight=w if weighted else None)
    assert_profile(p, np.searchsorted(p.axes[0].edges, x, "right"), y, w if weighted else 1)
    assert (p.nentries, p.nfills) == (np.sum((x >= -2) & (x < 2)), n)


@pytest.mark.parametrize("value", ["jagged", "per event", "constant"])
def test_masks_jagged_columns_categories_and_several_weights(fill, value):
    rng = np.random.default_rng(1)
    counts = rng.poisson(3, 30_000)
    offsets, n = np.append(0, np.cumsum(counts)), counts.sum()
    x, y, labels = rng.uniform(0, 4, n), rng.normal(size=n), rng.integers(3, size=n)
    w, keep = rng.uniform(1, 2, (len(counts), 2)), rng.uniform(size=len(counts)) < 0.6
    given, y = {
        "jagged": (hk.Jagged(y, offsets), y),
        "constant": (7.5, np.full(n, 7.5)),
        "per event": (y[: len(counts)], np.repeat(y[: len(counts)], counts)),
    }[value]
    p = hk.Profile(hk.Category(dtype=int), hk.Regular(4, 0, 4, flow=False), hk.Category())
    coords = hk.Jagged(labels, offsets), hk.Jagged(x, offsets), ["up", "down"]
    fill(p, *coords, value=given, weight=w, mask=keep)
    kept = np.repeat(keep, counts)
    cells = ((labels * 4 + x.astype(int))[kept, None] * 2 + [0, 1]).ravel()
    assert_profile(p, cells, np.repeat(y[kept], 2), np.repeat(w, counts, 0)[kept].ravel())


def test_roots_numbers(fill, data):
    expected = json.loads((data / "root" / "expected.json").read_text())["profile"]
    with h5py.File(data / "cms_dimuon.h5") as file:
        events = {name: column[...] for name, column in file["events"].items()}
    p = fill(
        hk.Profile(hk.Regular(12, -2.4, 2.4)),
        events["eta1"],
        value=events["pt1"],
        weight=events["M"] / 90,
    )
    np.testing.assert_allclose(p.values(True), expected["means"], rtol=1e-12)
    np.testing.assert_allclose(p.variances(True) ** 0.5, expected["errors"], rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(p.weights().values(True), expected["sum_of_weights"], rtol=1e-12)
    np.testing.assert_allclose(p.counts(True), expected["effective_entries"], rtol=1e-12)


@pytest.mark.parametrize("n", [1000, 600_000])
def test_values_far_from_zero_keep_their_spread(fill, n):
    y = 1e9 + np.random.default_rng(2).normal(size=n)
    parts = [
        fill(hk.Profile([0, 1, 2]), np.full(n // 2, 0.5), value=half) for half in np.split(y, 2)
    ]
    p = hk.merge(parts).rebin(2)
    assert p.spread()[0] == pytest.approx((y - 1e9).std(), rel=1e-6)
    assert p.values()[0] == pytest.approx(1e9 + (y - 1e9).mean(), abs=1e-6)


@both_layouts
def test_weights_that_cancel_for_a_while_lose_nothing(fill, layout):
    p = fill(
        hk.Profile([0, 1]), np.full(2, 0.5), value=np.array([3.0, 5]), weight=np.array([1.0, -1])
    )
    assert (p.values()[0], p.variances()[0]) == (0, 0)
    p.save("f.h5", "p", format=layout)
    p = fill(pickle.loads(pickle.dumps(hk.load("f.h5", "p"))), 0.5, value=4, weight=2)
    assert p.values()[0] == pytest.approx(3)  # (3 - 5 + 8) / 2
    assert p.spread()[0] == pytest.approx(1)  # (9 - 25 + 32) / 2 - 9 is -1


def test_values_that_a_mean_storage_lost_leave_no_plausible_mean():
    bh = pytest.importorskip("boost_histogram")
    x, y, w = [0.5, 0.5, 1.5, 1.5], [3.0, 1, 7, 7], [1.0, -1, 1, -1]
    ours = hk.Profile([0, 1, 2, 3]).fill(x, value=y, weight=w)
    more = hk.Profile([0, 1, 2, 3]).fill([0.5, 1.5, 2.5], value=1)
    assert (ours + more).values().tolist() == [3, 1, 1]
    for converted in (ours._to_uhi_(), bh.Histogram(ours)):
        np.testing.assert_array_equal((hk.Profile(converted) + more).values(), [np.nan, 1, 1])
    theirs = bh.Histogram(bh.axis.Variable([0, 1, 2, 3]), storage=bh.storage.WeightedMean())
    theirs.fill(x[:2], sample=y[:2], weight=w[:2])
    np.testing.assert_array_equal((hk.Profile(theirs) + more).values(), [np.nan, 1, 1])


def test_a_value_that_is_not_finite_spoils_only_its_bin(fill):
    x, y = np.tile([0.5, 1.5, 2.5], 20_000), np.tile([1.0, 2, 3], 20_000)
    y[[0, 31]] = np.nan, np.inf
    means = fill(hk.Profile([0, 1, 2, 3]), x, value=y).values()
    assert (np.isfinite(means).tolist(), means[2]) == ([False, False, True], 3)


def example(seed=0, labels=range(3)):
    rng = np.random.default_rng(seed)
    columns = rng.uniform(-1, 5, 500), rng.integers(3, size=500)
    y, w = rng.normal(9, 2, 500), rng.uniform(1, 2, 500)
    p = hk.Profile(hk.Regular(4, 0, 4, name="x"), hk.Category(labels, name="c"), title="t")
    return p.fill(*columns, value=y, weight=w), (*columns, y, w)


def test_operations_pool_the_entries():
    (a, first), (b, second) = example(1), example(2)
    x, c, y, w = map(np.append, first, second)
    index = np.clip(np.floor(x).astype(int) + 1, 0, 5)
    p = a + b
    assert_profile(p, index * 3 + c, y, w)
    assert_profile(p.project("x"), index, y, w)
    assert_profile(p.project("c", flow=True), c, y, w)
    assert_profile(p[:: hk.rebin(2), sum], np.array([0, 1, 1, 2, 2, 3])[index], y, w)
    assert_profile(p[:, 1], index[c == 1], y[c == 1], w[c == 1])
    assert p[sum, sum] == pytest.approx(np.average(y, weights=w))
    assert p.lookup(0.5, 2) == p[0, 2]
    assert (p == p.copy(), p == a, isinstance(p.transpose(), hk.Profile)) == (True, False, True)


def test_what_has_no_meaning_is_refused():
    p = example()[0]
    h = p.weights()
    for ask in (
        lambda: p * 2,
        lambda: p / 2,
        lambda: p / p,
        lambda: p - p,
        lambda: h / p,
        p.normalize,
        p.cumulative,
        p.integral,
        p.mean,
        p.median,
        p.sample,
        p.profile,
        p.effective_entries,
        lambda: hk.significance(p, h),
        lambda: hk.Hist(p),
        lambda: p.__setitem__((0, 0), 1),
    ):
        with pytest.raises((TypeError, ValueError), match="profile"):
            ask()
    with pytest.raises(ValueError, match="a profile does not add to a plain histogram"):
        h + p
    with pytest.raises(TypeError, match="value"):
        p.fill([0.5], 0)
    with pytest.raises(ValueError, match="lengths differ"):
        p.fill([0.5], 0, value=[1, 2])
    assert_identical(p, example()[0])


@both_layouts
def test_files(layout):
    vast = hk.Profile(hk.Category(range(50_000)), hk.Category(range(50_000)), [0, 1])
    hists = {
        "p": example()[0],
        "empty": hk.Profile([0, 1]),
        "vast": vast.fill(7, 9, [0.5, 2], value=[1, 5]),
        "large": hk.Profile(hk.Regular(9000, 0, 9000)).fill(range(9000), value=range(9000)),
    }
    hk.save("f.h5", hists, format=layout)
    assert_holds("f.h5", hists)
    assert isinstance(hk.load("f.h5", "p"), hk.Profile)
    hk.merge_files("sum.h5", ["f.h5"] * 2, allow_repeats=True, jobs=2, format=layout)
    assert_holds("sum.h5", {name: p + p for name, p in hists.items()})
    with h5py.File("f.h5") as file:
        assert "weights" not in file["p"]  # or FHist would take the means for counts


@pytest.mark.parametrize("weights", [[1, 1], [5, 1], [1, 5]])
@pytest.mark.parametrize("repeats", [1, 200])
def test_an_infinite_value_gives_one_result_in_any_order(fill, weights, repeats):
    for values, mean in (
        ([np.inf, 1], np.inf),
        ([-np.inf, 1], -np.inf),
        ([np.inf, -np.inf], np.nan),
    ):
        for order in (values, values[::-1]):
            y, w = np.repeat(np.array([order, weights], float), repeats, axis=1)
            p = hk.Profile([0, 1])
            fill(p, np.zeros(len(y)), value=y, weight=w)
            parts = [hk.Profile([0, 1]).fill([0], value=[one]) for one in order]
            for result in (p, hk.merge(parts)):
                np.testing.assert_equal([result.values(), result.variances()], [[mean], [np.nan]])
