"""Poisson intervals, efficiencies and the chi-square test."""

import json

import numpy as np
import pytest
from histograms import scattered, with_counts
from scipy import special, stats

import histkit as hk

LEVELS = [0.01, 0.682689492137, 0.95, 1 - 5.7e-7, 1 - 2**-45]
SIZES = np.concatenate([np.arange(1, 20), np.geomspace(0.01, 1e15, 120), [99_999, 100_000]])
close = np.testing.assert_allclose


def of_weight_1(counts):
    """Whole or not."""
    return with_counts(counts, sumw2=counts)


@pytest.fixture
def root(data):
    uproot = pytest.importorskip("uproot")
    with uproot.open(data / "root" / "objects.root") as file:
        hists = {name: hk.Hist(file[name]) for name in ("few", "pt1", "pt2")}
    return hists, json.loads((data / "root" / "expected.json").read_text())


def test_roots_numbers(root):
    hists, expected = root
    few = expected["few"]
    close(hists["few"].poisson_interval(), [few["poisson_low"], few["poisson_high"]], rtol=1e-8)
    chi2 = expected["chi2_of_pt1_and_pt2"]
    close(hk.chi2_test(hists["pt1"], hists["pt2"]), [chi2["chi2"], chi2["ndf"], chi2["p"]], 1e-12)
    e = expected["efficiency"]
    for method in ("clopper-pearson", "wilson"):
        _, *ends = hk.efficiency(with_counts(e["passed"]), with_counts(e["total"]), method=method)
        close(ends, e[method.replace("-", "_")], rtol=1e-12)


@pytest.mark.parametrize("level", LEVELS)
def test_poisson_against_scipy(level):
    tail = (1 - level) / 2
    low, high = of_weight_1(SIZES).poisson_interval(level)
    # SciPy's far lower tail is itself inexact for large shapes: see the next test.
    trusted = (SIZES < 1e5) | (tail > 1e-3)
    close(low[trusted], special.gammaincinv(SIZES, tail)[trusted], rtol=1e-11, atol=1e-300)
    close(high, special.gammainccinv(SIZES + 1, tail), rtol=1e-11)


@pytest.mark.parametrize("level", LEVELS)
def test_the_width_of_a_huge_bin_keeps_its_digits(level):
    n, z = np.geomspace(1e8, 1e15, 15), stats.norm.isf((1 - level) / 2)
    low, high = of_weight_1(n).poisson_interval(level)
    for end, shape, sigmas in ((low, n, -z), (high, n + 1, z)):
        series = sigmas * shape**0.5 + (z * z - 1) / 3 + sigmas * (z * z - 7) / 36 / shape**0.5
        close(end - shape, series, rtol=1e-6)


def test_poisson_with_weights():
    h = with_counts([6, 0, 0, 5, np.nan, np.inf], sumw2=[14, 0, 9, 0, 1, 1])
    low, high = h.poisson_interval(0.9)
    n, weight, empty = 36 / 14, 14 / 6, -np.log(0.05)
    usual = empty * 14 / 11
    close(low, [weight * stats.gamma.ppf(0.05, n), 0, 0, 5, np.nan, np.nan], rtol=1e-12)
    close(high, [weight * stats.gamma.isf(0.05, n + 1), usual, 3 * empty, 5, np.nan, np.nan], 1e-12)


@pytest.mark.parametrize("level", LEVELS)
def test_clopper_pearson_against_scipy(level):
    sizes = SIZES[SIZES < 1e9][::3]
    k, rest = (grid.ravel() for grid in np.meshgrid(sizes, sizes))
    n, tail = k + rest, (1 - level) / 2
    value, low, high = hk.efficiency(of_weight_1(k), of_weight_1(n), level)
    close(value, k / n)
    # SciPy's inverse fails for some of these shapes, so its distribution brackets each end.
    less, more = 1 - 1e-10, 1 + 1e-10
    assert (special.betainc(k, n - k + 1, low * less) <= tail).all()
    assert (special.betainc(k, n - k + 1, np.clip(low * more, 1e-300, 1)) >= tail).all()
    assert (special.betaincc(k + 1, n - k, high * less) >= tail).all()
    assert (special.betaincc(k + 1, n - k, np.minimum(high * more, 1)) <= tail).all()


@pytest.mark.parametrize("level", LEVELS)
def test_efficiencies_of_huge_samples_reach_their_limits(level):
    few = of_weight_1([0, 0.5, 1, 7, 1000])
    _, *ends = hk.efficiency(few, with_counts([1e15] * 5), level)
    close(np.multiply(ends, 1e15), few.poisson_interval(level), rtol=1e-11)
    half_width = stats.norm.isf((1 - level) / 2) * (0.21 / 1e15) ** 0.5
    for method in ("clopper-pearson", "wilson"):
        _, low, high = hk.efficiency(with_counts([3e14]), with_counts([1e15]), level, method)
        close([0.3 - low, high - 0.3], half_width, rtol=1e-5)


@pytest.mark.parametrize(("method", "theirs"), [("clopper-pearson", "exact"), ("wilson", "wilson")])
def test_small_samples_with_and_without_weights(method, theirs):
    k, n = np.array([(k, n) for n in (1, 2, 9, 164) for k in {0, 1, n // 2, n}]).T
    expected = [stats.binomtest(*p).proportion_ci(0.9, theirs) for p in zip(k, n, strict=True)]
    for weight in (1, 1e-7, 30):
        _, *ends = hk.efficiency(with_counts(k) * weight, with_counts(n) * weight, 0.9, method)
        close(np.transpose(ends), expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("method", ["clopper-pearson", "wilson"])
def test_efficiencies_at_the_edges(method):
    total = with_counts([0, 0, 0.3, 4, 4, 1e-200], sumw2=[0, 2, 0.05, 0, 4, 1])
    passed = with_counts([0, 0, 0.1 + 0.2, 1, np.nan, 1e-200])
    value, low, high = hk.efficiency(passed, total, method=method)
    np.testing.assert_array_equal(value, [np.nan, np.nan, 1, 0.25, np.nan, 1])
    close(high, [1, 1, 1, 0.25, np.nan, 1])
    close(low[[0, 1, 3, 4, 5]], [0, 0, 0.25, np.nan, 0])


def test_an_empty_bin_takes_its_weight_from_the_bins_with_its_labels():
    h = hk.Hist(hk.Category(["unused"]), [0, 1, 2], [0, 1])
    h.fill("mc", [0.5] * 7, 0.5).fill("data", [0.5], 0.5).fill("heavy", [9, 9], 0.5, weight=[1, 3])
    high = h.scale({"mc": 0.001}).poisson_interval()[1][:, 1, 0]
    close(high, 1.8410216450 * np.array([1, 0.001, 1, 10 / 4]))
    assert with_counts([0.9, 0]).poisson_interval()[1].tolist() == [0.9, 0]


def test_negative_weights_spoil_only_their_bin():
    x, w = np.array([0, 0, 1, 1, 2, 2, 3, 3]), np.array([1, 1, 3, -1, -1, 3, 1, -2])
    total = hk.Hist(range(5)).fill(x, weight=w)
    passed = hk.Hist(range(5)).fill(x[::2], weight=w[::2])
    for array in hk.efficiency(passed, total):
        assert np.isnan(array).tolist() == [False, True, True, True]
    for array in total.poisson_interval():
        assert np.isnan(array).tolist() == [False, False, False, True]
    only_here = hk.Hist(hk.Category()).fill("a", weight=[2])
    with pytest.raises(ValueError, match='"a", which total lacks'):
        hk.efficiency(only_here, hk.Hist(hk.Category(["b"])))


@pytest.mark.parametrize(
    ("passes", "fails"), [((100, 10), (9000, 1)), ((9000, 1), (100, 10)), ((400, 0.1), (50, 3))]
)
@pytest.mark.parametrize("method", ["clopper-pearson", "wilson"])
def test_weighted_intervals_cover(passes, fails, method):
    """Each side has so many entries, of one weight. Each bin is a toy."""
    (n_pass, w_pass), (n_fail, w_fail) = passes, fails
    k, rest = np.random.default_rng(1).poisson([n_pass, n_fail], (4000, 2)).T
    k[0], rest[0] = n_pass, n_fail
    passed = with_counts(k) * w_pass
    e, low, high = hk.efficiency(passed, passed + with_counts(rest) * w_fail, method=method)
    assert 0.66 < np.mean((low <= e[0]) & (e[0] <= high)) < 0.74
    variance = n_pass * (w_pass * (1 - e[0])) ** 2 + n_fail * (w_fail * e[0]) ** 2
    error = variance**0.5 / (n_pass * w_pass + n_fail * w_fail)
    assert (high[0] - low[0]) / 2 == pytest.approx(error, rel=0.08)


@pytest.mark.parametrize("exact", [False, True])
def test_labels_match_by_name_on_any_axes(exact):
    def book():
        axes = hk.Integer(0, 2, underflow=False), hk.Category(), [0, 1, np.inf], hk.Boolean()
        return hk.Hist(*axes, exact=exact)

    total, passed = book(), book()
    for h, counts in ((total, {"a": 4, "b": 2, "c": 1}), (passed, {"b": 2, "spare": 0, "a": 1})):
        for label, n in counts.items():
            h.fill([1] * n, label, [5] * n, np.ones(n, bool))
    value, low, _ = hk.efficiency(passed, total, flow=True)
    assert value.shape == total.values(flow=True).shape
    assert value[1, :, 2, 1].tolist() == [0.25, 1, 0]
    assert (np.isfinite(value).sum(), np.count_nonzero(low)) == (3, 2)
    flat = with_counts([1, 2, 0]), with_counts([4, 2, 1])
    assert hk.chi2_test(passed, total) == pytest.approx(hk.chi2_test(*flat))
    close(total.poisson_interval()[1][1, :, 1, 1], flat[1].poisson_interval()[1])
    with pytest.raises(ValueError, match=r'exceeds total in bin 1 \(1\), "spare", .*: 1 of 0'):
        hk.efficiency(passed.fill([1], "spare", [5], [True]), total)


@pytest.mark.parametrize("nbins", [2, 3, 10, 101, 300_001])
@pytest.mark.parametrize("noise", [1e-6, 0.999, 1, 1.03, 4])
def test_chi2_against_scipy(nbins, noise):
    x, y = 100 + noise * np.random.default_rng(nbins).normal(size=(2, nbins))
    ones = np.ones(nbins)
    chi2, ndf, p = hk.chi2_test(with_counts(x, sumw2=ones), with_counts(y, sumw2=ones) * 3)
    expected = np.sum((x * y.sum() - y * x.sum()) ** 2) / (x.sum() ** 2 + y.sum() ** 2)
    assert (chi2, ndf) == (pytest.approx(expected, rel=1e-6), nbins - 1)
    close(p, stats.chi2.sf(chi2, ndf), rtol=1e-9, atol=1e-300)


def test_chi2_leaves_out_flow_and_bins_that_both_leave_empty():
    a, b = with_counts([4, 0, 0, 7, 2]), with_counts([1, 0, 3, 9, 0])
    a[hk.overflow] = 50
    assert hk.chi2_test(a, b) == hk.chi2_test(with_counts([4, 0, 7, 2]), with_counts([1, 3, 9, 0]))
    assert hk.chi2_test(with_counts([0, 3]), with_counts([0, 5])) == (0, 0, 1)


def test_a_billion_bins_stay_sparse():
    labels = hk.Category(range(1000))
    a, b = (hk.Hist(labels, labels, hk.Regular(1000, 0, 1)) for _ in range(2))
    a.fill([1, 1, 900], [2, 2, 5], [0.5] * 3)
    b.fill([1, 7], [2, 7], [0.5] * 2)
    flat = hk.chi2_test(with_counts([2, 1, 0]), with_counts([1, 0, 1]))
    assert hk.chi2_test(a, b) == pytest.approx(flat)
    for ask in (a.poisson_interval, lambda: hk.efficiency(a, a)):
        with pytest.raises(ValueError, match="select some categories first"):
            ask()


ONE, PROFILE = with_counts([1, 1]), hk.Profile([0, 1, 2])


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda: ONE.poisson_interval(0), ValueError, "between 0 and 1, not 0"),
        (lambda: ONE.poisson_interval(95), ValueError, "between 0 and 1, not 95"),
        (PROFILE.poisson_interval, TypeError, "Poisson interval.*profile"),
        (lambda: hk.efficiency(with_counts([1, 2]), ONE), ValueError, r"bin 1 \[1, 2\): 2 of 1"),
        (
            lambda: hk.efficiency(with_counts([1e15 + 1]), with_counts([1e15])),
            ValueError,
            "exceeds",
        ),
        (lambda: hk.efficiency(ONE, with_counts([1])), ValueError, "axis 0 differs"),
        (lambda: hk.efficiency(ONE, ONE, method="normal"), ValueError, "'wilson', not 'normal'"),
        (lambda: hk.efficiency(ONE, ONE, np.nan), ValueError, "not nan"),
        (lambda: hk.efficiency(ONE, PROFILE), TypeError, "efficiency.*profile"),
        (lambda: hk.efficiency([1], [2]), TypeError, "two histograms, not list"),
        (lambda: hk.chi2_test(ONE, ONE * 0), ValueError, "second histogram.*zero"),
        (lambda: hk.chi2_test(with_counts([1, np.nan]), ONE), ValueError, "first histogram.*nan"),
        (lambda: hk.chi2_test(*[with_counts([1, 2], sumw2=[1, 0])] * 2), ValueError, "bin 1"),
        (lambda: hk.chi2_test(ONE, scattered([0, 1], [0, 1])), ValueError, "number of axes"),
        (lambda: hk.chi2_test(PROFILE, ONE), TypeError, "chi-square.*profile"),
    ],
)
def test_impossible_requests(ask, error, message):
    with pytest.raises(error, match=message):
        ask()
