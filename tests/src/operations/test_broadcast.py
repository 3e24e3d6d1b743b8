"""Arithmetic with a histogram that lacks some of the axes."""

import itertools
import operator

import numpy as np
import pytest
from histograms import by_sample
from hypothesis import given
from hypothesis import strategies as st
from named_axes import orders, patchy, seeds, spread_over

import histkit as hk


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
