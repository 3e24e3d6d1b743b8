"""Normalizing a whole histogram, or each of its rows."""

import numpy as np
import pytest
from histograms import scattered
from hypothesis import given
from hypothesis import strategies as st
from named_axes import orders, patchy, seeds, spread_over


def test_normalize():
    h = scattered([0, 1, 3], [0, 0.5, 4])
    assert h.normalize().integral() == pytest.approx(1)
    volumes = h.integral() * np.outer([1, 1, 2, 1], [1, 0.5, 3.5, 1])
    density = h.normalize(width=True)
    np.testing.assert_allclose(density.values(flow=True), h.values(flow=True) / volumes)
    np.testing.assert_allclose(density.variances(flow=True), h.variances(flow=True) / volumes**2)
    assert h.project(0).normalize().integral(width=True) == pytest.approx(1)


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
