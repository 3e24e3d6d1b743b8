"""Arithmetic across axes and with numbers, normalizing rows, patterns, and splitting."""

import itertools
import operator

import numpy as np
import pytest
from histograms import by_sample, scattered
from hypothesis import given
from hypothesis import strategies as st

import histkit as hk

NAMES = ["x", "n", "s", "k"]
seeds, orders = st.integers(0, 2**32), st.permutations(NAMES)


def patchy(rng, names, exact, labels=("a", "b", "c")):
    """Some bins are empty, and so are some combinations of labels."""
    axes = {
        "x": hk.Regular(2, 0, 1, name="x"),
        "n": hk.Integer(0, 3, name="n", underflow=False),
        "s": hk.Category(labels, name="s"),
        "k": hk.Category([5, 7], name="k"),
    }
    h = hk.Hist(*map(axes.get, names), exact=exact)
    shape = h.values(flow=True).shape
    blocks = [n if name in "sk" else 1 for n, name in zip(shape, names, strict=True)]
    filled = (rng.random(shape) < 0.9) & (rng.random(blocks) < 0.7)
    h[...] = np.where(filled[..., None], rng.integers([-3, 1], 20, (*shape, 2)) / 4, 0)
    return h


def spread_over(h, like):
    """Its counts and sumw2 with the axes and labels of `like`, for NumPy to broadcast."""
    if "s" in h.axes.name:
        h = h[{"s": list(like.axes["s"])}]
    h = h.transpose([name for name in like.axes.name if name in h.axes.name])
    index = tuple(slice(None) if name in h.axes.name else None for name in like.axes.name)
    return h.values(flow=True)[index], h.variances(flow=True)[index]


def visible(h):
    return (h.copy().reset() + 1).values(flow=True) == 1


@given(seeds, orders, st.integers(1, 3), st.integers(1, 3), st.booleans(), st.booleans())
def test_broadcasting_against_numpy(seed, names, n_shared, n_more, exact, small_first):
    rng = np.random.default_rng(seed)
    large = patchy(rng, rng.permutation(names[: n_shared + n_more]), exact)
    small = patchy(rng, names[:n_shared], exact, labels=("c", "a", "b"))
    pair = (small, large) if small_first else (large, small)
    (a, sa), (b, sb) = (spread_over(h, large) for h in pair)
    with np.errstate(all="ignore"):
        kept = visible(large) | (a != 0) | (b != 0)
        ratio = np.where(kept, [a / b, sa / b**2 + sb / b**2 * (a / b) ** 2], 0)
    for operate, expected in (
        (operator.sub, [a - b, sa + sb]),
        (operator.mul, [a * b, sa * b**2 + sb * a**2]),
        (operator.truediv, ratio),
    ):
        result = operate(*pair)
        assert (result.axes.name, result.exact) == (large.axes.name, exact)
        np.testing.assert_allclose(spread_over(result, large), expected, rtol=1e-14, strict=True)


def test_a_broadcast_factor_needs_every_label_and_adds_none():
    h, factors = by_sample(), hk.Hist(hk.Category(name="sample"), overflow=True)
    factors.fill(["spare", "data", "wjets"], weight=2)
    for operate in (lambda: h * factors, lambda: factors * h, lambda: h / factors):
        with pytest.raises(ValueError, match='has no category "ttbar"'):
            operate()
    product = h * factors.fill("ttbar", weight=[2])
    assert (product.axes, product.values().tolist()) == (h.axes, (h * 2).values().tolist())


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (hk.Hist(hk.Regular(6, 0, 3)), "axis 0 of the smaller .* has no name"),
        (hk.Hist(hk.Regular(6, 0, 3, name="pt")), r"axis 0 \(pt\) .* none of that name"),
        (hk.Hist(hk.Regular(3, 0, 3, name="met")), r"\(met\) differs: edge 1"),
        (hk.Hist(hk.Regular(6, 0, 3, name="met"), overflow=True), "overflow mode"),
        (hk.Hist(hk.Category(name="met")), "edges against string categories"),
    ],
)
def test_axes_that_cannot_be_broadcast(other, message):
    for operate in (operator.sub, operator.mul, operator.truediv):
        for pair in itertools.permutations([by_sample(), other]):
            with pytest.raises(ValueError, match=message):
                operate(*pair)


def test_a_merge_never_broadcasts_and_nothing_gains_axes_in_place():
    h = by_sample()
    line = h.project("met")
    for operate in (lambda: h + line, lambda: sum([line, h]), lambda: line.__imul__(h)):
        with pytest.raises(ValueError, match="number of axes differs"):
            operate()


def test_a_billion_bins_stay_sparse():
    samples, variations = (hk.Category(range(1000), name=name) for name in "sv")
    x = hk.Regular(1000, 0, 1000, name="x")
    h = hk.Hist(samples, variations, x).fill([1, 1, 900], [2, 3, 5], [0, 0, 7])
    twos = hk.Hist(x) + 2
    one_sample = hk.Hist(samples, x).fill([1], [0])
    assert [g.integral() for g in (h * twos, twos * h, h / twos, -h, h + 0)] == [6, 6, 1.5, -3, 3]
    assert [g.integral() for g in (h - one_sample, h.normalize(axis="v"))] == [-997, 2]
    for fills_all in (lambda: h / hk.Hist(x), lambda: h + 1, lambda: h - twos, lambda: h / h):
        with pytest.raises(ValueError, match="select some categories first"):
            fills_all()


@given(seeds, orders, st.integers(1, 4), st.booleans())
def test_numbers_act_on_the_visible_bins_and_have_no_error(seed, names, ndim, exact):
    h = patchy(np.random.default_rng(seed), names[:ndim], exact)
    values = h.values(flow=True)
    ones = np.pad(np.ones(h.shape), np.array([axis.traits[:2] for axis in h.axes], int))
    for result, expected in (
        (h + 0.5, values + ones / 2),
        (np.float32(2) + h, values + 2 * ones),
        (h - 3, values - 3 * ones),
        (1 - h, ones - values),
        (-h, -values),
    ):
        np.testing.assert_array_equal(result.values(flow=True), expected)
        np.testing.assert_array_equal(result.variances(flow=True), h.variances(flow=True))
    with pytest.raises(ValueError, match="must be finite"):
        h + np.inf


def test_negation_keeps_exact_sums():
    h = hk.Hist(hk.Category(name="s"), exact=True).fill(["a", "a"], weight=[1e30, 1])
    assert (-h).fill("a", weight=[1e30])["a"] == -1
    wider = hk.Hist(h.axes[0], hk.Regular(3, 0, 3), exact=True).fill("a", [1], weight=1e30)
    assert (wider - h)["a", 1] == -1


@given(seeds, orders, st.integers(1, 3), st.booleans(), st.booleans())
def test_normalizing_rows_against_numpy(seed, names, n_along, width, exact):
    rng = np.random.default_rng(seed)
    h, along = patchy(rng, rng.permutation(names), exact), names[:n_along]
    numbers = tuple(h.axes.name.index(name) for name in along)
    values, variances = h.values(flow=True), h.variances(flow=True)
    inside, _ = spread_over(h.project(along).reset() + 1, h)
    totals = (values * inside).sum(numbers, keepdims=True)
    if width and "x" in along:
        totals = totals * (1 - spread_over(h.project("x").reset() + 0.5, h)[0])
    with np.errstate(all="ignore"):
        expected = np.where(variances > 0, [values / totals, variances / totals**2], 0)
    result = h.normalize(axis=along if n_along > 1 else along[0], width=width)
    np.testing.assert_allclose(spread_over(result, h), expected, rtol=1e-14)


def test_patterns():
    h = scattered(hk.Category(["pdf2", "Z*", "pdf1", "Zee", "PDF3"], name="v"), [0, 1])
    for pattern, labels in (
        ("pdf*", ["pdf2", "pdf1"]),
        ("Z??", ["Zee"]),
        ("*[13]", ["pdf1", "PDF3"]),
        (["pdf1", "Z*", "pdf?"], ["pdf1", "Z*", "pdf2"]),
    ):
        assert list(h[{"v": pattern}].axes[0]) == labels
        assert h[pattern, :] == h[labels, :]
    assert h["Z*", :] == h[1, :]
    with pytest.raises(KeyError, match=r"'top\*' matches none"):
        h["top*", :]
    with pytest.raises(TypeError, match="has edges"):
        h[:, "*"]
    h["W*", :] = h["Zee", :]
    assert h.axes[0][-1] == "W*"


def test_splitting_on_several_axes():
    h = patchy(np.random.default_rng(2), ["k", "x", "s"], exact=False)
    parts = h.split("s", "k")
    assert list(parts) == list(itertools.product("abc", [5, 7]))
    for (s, k), part in parts.items():
        assert part == h[hk.loc(k), :, s] == h.split(0, 2)[k, s]
    assert list(h.split(axis="s")) == list(h.split("s")) == ["a", "b", "c"]
    many = hk.Category(range(1001))
    for split, message in (
        (lambda: h.split("s", 2), "given twice"),
        (lambda: h.project("s", "k").split(0, 1), "each part would have none"),
        (lambda: hk.Hist(many, many, [0, 1]).split(0, 1), "past the limit"),
    ):
        with pytest.raises(ValueError, match=message):
            split()
