"""Moments, quantiles, effective entries, significance, samples and Bayesian blocks."""

import itertools
import math
from decimal import Decimal, localcontext

import numpy as np
import pytest
from histograms import by_sample, scattered, with_counts

import histkit as hk


def test_quantiles():
    assert with_counts([100, 1, 1, 1]).median() == pytest.approx(0.515)
    assert with_counts([10, 10, 10, 10]).median() == 2
    gaps = with_counts([0, 1, 0, 1, 0])
    assert gaps.quantile([0, 0.25, 0.5, 0.75, 1]).tolist() == [1, 1.5, 2, 3.5, 4]
    assert with_counts([0.1] * 7).quantile(1) == 7


def test_a_quantile_may_lie_on_the_finite_edge_of_an_infinite_bin():
    edges = [-np.inf, 0, 1, np.inf]
    h = with_counts([1, 2, 1], edges)
    assert h.quantile([0.25, 0.5, 0.75]).tolist() == [0, 0.5, 1]
    assert with_counts([0, 0, 1], edges).quantile(0) == 1
    for p in (0, 0.1, 0.9, 1):
        with pytest.raises(ValueError, match="infinite edge"):
            h.quantile(p)


@pytest.mark.parametrize("method", ["mean", "std", "bayes_rebin_edges"])
def test_the_axis_with_the_infinite_edge_is_named(method):
    with pytest.raises(ValueError, match="axis 1 has an infinite edge"):
        getattr(scattered([0, 1], [0, 1, np.inf]), method)(1)


def test_spread_far_from_zero():
    h = with_counts([1, 1], 1e12 + np.arange(3))
    assert (h.mean(), h.std()) == (1e12 + 1, 0.5)


def test_results_are_for_the_axes_with_edges():
    h = by_sample()
    assert h.mean() == h.mean("met") == h.project("met").mean()
    g = scattered(range(3), range(5))
    assert g.median() == tuple(g.project(i, flow=False).median() for i in range(2))


def test_effective_entries():
    h = with_counts([4, 0, 2], sumw2=[8, 0, 1])
    assert (h.effective_entries(), h.counts().tolist()) == (4, [2, 0, 4])
    assert h.reset().effective_entries() == 0


@pytest.mark.parametrize("signal", [1e-9, 1e-3, 9.9, 10.1, 500, -5, -60])
def test_significance_against_exact_arithmetic(signal):
    with localcontext() as context:
        context.prec = 60
        s, b = Decimal(signal), Decimal(100)
        log = (1 + s / b).ln()
        z = (2 * ((s + b) * log - s)).sqrt()
        error = (log**2 * 3 + (log - s / b) ** 2 * 7).sqrt() / z
    found = hk.significance(with_counts([signal], sumw2=[3]), with_counts([100], sumw2=[7]))
    assert found == pytest.approx((float(z), float(error)), rel=1e-13, abs=0)


def test_significance_of_no_signal():
    assert hk.significance(with_counts([0], sumw2=[4]), with_counts([100])) == (0, 0.2)


def test_samples_are_uniform_inside_a_bin():
    flat = with_counts([1] * 8, hk.Regular(8, 0, 100))
    assert flat.sample(10_000, seed=1).mean() == pytest.approx(50, abs=1)
    n = hk.Hist(hk.Integer(0, 4)).fill([2, 3]).sample(50, seed=1)
    assert (n.dtype, set(n)) == (np.int64, {2, 3})


def test_samples_follow_the_bins():
    h = hk.Hist2D(binedges=([0, 1, 3], [0, 1, 2, 4]), bincounts=[[0, 1, 2], [3, 4, 0]])
    x, y = h.sample(100_000, seed=1, uniform=False)
    assert (set(x), set(y)) == ({0, 1}, {0, 1, 2})
    for points in ((x, y), h.sample(100_000, seed=1)):
        refilled = h.copy().reset().fill(*points)
        assert (abs(refilled.values() - 10_000 * h.values()) <= 4 * refilled.binerrors).all()


def test_samples_are_seeded_and_stay_inside_their_bin():
    h = with_counts([1], [2, 4])
    draws = h.sample(10_000, seed=5, uniform=True)
    assert (draws.mean(), draws.var()) == pytest.approx((3, 1 / 3), rel=0.03)
    assert draws[0] == h.sample(seed=5, uniform=True)[0] != h.sample(seed=6, uniform=True)[0]
    assert h.sample(uniform=True)[0] != h.sample(uniform=True)[0]
    assert set(with_counts([1], [1, np.nextafter(1, 2)]).sample(100, uniform=True)) == {1}


def test_bayesian_blocks_find_steps_at_any_scale():
    counts = np.random.default_rng(2).poisson(np.repeat([50, 400, 0, 100], [30, 10, 20, 40]))
    h = with_counts(counts, hk.Regular(100, 0, 1))
    assert h.bayes_rebin_edges().tolist() == [0, 0.3, 0.4, 0.6, 1]
    assert h.rebin((h * 1e-6).bayes_rebin_edges()).nbins == 4


@pytest.mark.parametrize("seed", range(5))
def test_bayesian_blocks_are_the_best_of_all_partitions(seed):
    random = np.random.default_rng(seed)
    counts, edges = random.integers(1, 30, 8), np.cumsum(random.uniform(0.5, 2, 9))
    price = 4 - math.log(73.53 * 0.05 * 8**-0.478)

    def score(cuts):
        n = np.add.reduceat(counts, cuts[:-1])
        return np.sum(n * np.log(n / np.diff(edges[cuts])) - price)

    inner = (cuts for n in range(8) for cuts in itertools.combinations(range(1, 8), n))
    best = max(([0, *cuts, 8] for cuts in inner), key=score)
    np.testing.assert_array_equal(with_counts(counts, edges).bayes_rebin_edges(), edges[best])


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda: with_counts([0, 0]).median(), ValueError, "empty"),
        (lambda: with_counts([3, -1]).median(), ValueError, "negative.*bin 1 holds -1"),
        (lambda: with_counts([3, np.nan]).median(), ValueError, "bin 1 holds nan"),
        (lambda: with_counts([1]).quantile(50), ValueError, "between 0 and 1, not 50"),
        (lambda: with_counts([1, -1]).mean(), ValueError, "integral is zero"),
        (lambda: with_counts([-1, 5, -1]).std(), ValueError, "variance negative"),
        (lambda: with_counts([0]).sample(), ValueError, "empty"),
        (lambda: with_counts([1]).sample(-1), ValueError, "not -1"),
        (lambda: with_counts([1, -1]).bayes_rebin_edges(), ValueError, "negative"),
        (lambda: with_counts([1]).bayes_rebin_edges(p0=0), ValueError, "p0"),
        (lambda: with_counts([1] * 20_001).bayes_rebin_edges(), ValueError, "limit of 20000"),
        (lambda: hk.significance(with_counts([1]), with_counts([0])), ValueError, "background 0"),
        (lambda: hk.significance(1, 2), TypeError, "histograms"),
        (lambda: by_sample().mean("sample"), TypeError, "holds categories"),
        (lambda: by_sample().sample(), TypeError, "holds categories"),
        (lambda: by_sample().lookup(1), TypeError, "2 coordinates"),
    ],
)
def test_impossible_requests(ask, error, message):
    with pytest.raises(error, match=message):
        ask()
