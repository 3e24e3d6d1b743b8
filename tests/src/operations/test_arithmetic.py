"""Arithmetic with numbers, with arrays, and between histograms on the same axes."""

import operator

import numpy as np
import pytest
from histograms import NUMERIC_AXES, scattered, with_counts, with_entries
from hypothesis import given
from hypothesis import strategies as st
from named_axes import orders, patchy, seeds

import histkit as hk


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


def test_dividing_by_the_number_zero():
    with pytest.raises(ValueError, match="the number 0"):
        with_counts([1, 2]) / 0


def test_dividing_by_a_number_rounds_once():
    for n in range(1, 200):
        h = hk.Hist([0, 1]).fill([0.5], weight=n) / n
        assert (h.values()[0], h.variances()[0]) == (1, 1)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("axis", NUMERIC_AXES.values(), ids=NUMERIC_AXES)
def test_arrays_of_factors(axis, exact):
    h = scattered(axis(), hk.Category(["a", "b"]), exact=exact)
    values, variances = h.values(flow=True), h.variances(flow=True)
    nbins, under = len(axis()), int(axis().traits.underflow)
    for length in {1, nbins, len(values)}:
        array = np.arange(2.0, 2 + length)[:, None] * [1, -3]
        factors = np.ones_like(values)
        factors[slice(under, under + nbins) if length == nbins > 1 else ...] = array
        for result in (h * array, array * h, h * array.tolist(), h.copy().__imul__(array)):
            np.testing.assert_array_equal(result.values(flow=True), values * factors)
            np.testing.assert_array_equal(result.variances(flow=True), variances * factors**2)
            assert result.exact == exact
        np.testing.assert_array_equal((h / array).values(flow=True), values / factors)
        np.testing.assert_allclose((h / array).variances(flow=True), variances / factors**2)
    assert h * [2, 1] == h.scale({"a": 2})


@pytest.mark.parametrize("exact", [False, True])
def test_a_product_matches_labels(exact):
    a, b = (hk.Hist(hk.Category(), [0, 1], exact=exact) for _ in range(2))
    a.fill("a", [0.5]).fill("both", [0.5, 0.5], weight=[1, 2])
    b.fill("both", [0.5], weight=4).fill("b", [0.5]).fill("bad", [0.5], weight=np.inf)
    for operate, role in ((operator.imul, "factor"), (operator.itruediv, "divisor")):
        with pytest.raises(ValueError, match=f'the {role} has no category "a" on axis 0'):
            operate(a, b)
    assert a.values().tolist() == [[1], [3]]
    b.fill("a", [0.5], weight=0)
    with pytest.raises(ValueError, match='the first factor has no category "b" on axis 0'):
        a * b
    assert (a / b)["b", 0] == 0  # an empty numerator
    a.fill(["b", "bad"], 0.5, weight=0)
    np.testing.assert_array_equal((a * b).values()[:, 0], [0, 12, 0, np.nan])
    np.testing.assert_array_equal((a * b).variances()[:3, 0], [0, 5 * 16 + 16 * 9, 0])
    a *= a
    assert (a.values()[1, 0], a.variances()[1, 0], a.nentries) == (9, 90, 5)


def test_a_table_of_scale_factors_adds_no_error():
    sf = hk.Hist([0, 1])
    sf[...] = [0.9]
    total = (hk.Hist([0, 1]).fill(np.zeros(10_000)) * sf).sum()
    assert (total.value, total.error) == pytest.approx((9000, 90))


def test_profiles_refuse_arithmetic():
    p = with_entries("profile", NUMERIC_AXES["regular"]())
    for ask in (
        lambda: p * p,
        lambda: p.weights() * p,
        lambda: p * [1, 2],
        lambda: p / [1, 2],
        lambda: p.scale({0: 2}, "n"),
        lambda: p.edit().__enter__(),
        lambda: p.__setitem__(..., p.weights()),
    ):
        with pytest.raises((TypeError, ValueError), match="profile"):
            ask()


def test_another_librarys_histogram_is_named_as_such():
    h = with_counts([1, 2])
    theirs = pytest.importorskip("hist").Hist(h)
    for mistake in (h.__add__, h.__imul__, lambda g: hk.merge([g]), lambda g: hk.chi2_test(h, g)):
        with pytest.raises(TypeError, match=r"hist\.Hist"):
            mistake(theirs)
