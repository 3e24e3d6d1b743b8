"""A list of labels beside a matrix of weights."""

import numpy as np
import pytest
from filling import X, bins_of, bins_of_a_fill

import histkit as hk


@pytest.mark.parametrize("layout", ["C", "F", "list", "float32", "part of a matrix"])
@pytest.mark.parametrize(
    ("k", "nbins"), [(1, 25), (3, 25), (12, 25), (40, 25), (5, 5000), (3, 20_000)]
)
def test_many_weights(fill, layout, k, nbins):
    rng = np.random.default_rng(k)
    x, matrix = rng.normal(size=3001), rng.normal(size=(3001, k + 1)).astype("f4").astype("f8")
    weight = {
        "C": matrix[:, :k].copy(),
        "F": np.asfortranarray(matrix[:, :k]),
        "list": list(matrix.T[:k]),
        "float32": matrix[:, :k].astype("f4"),
        "part of a matrix": matrix[:, :k],
    }[layout]
    axis, names, keep = hk.Regular(nbins, -2, 2), [f"v{i}" for i in range(k)], x > -1
    h = hk.Hist(hk.Category(["other", names[-1]], name="variation"), axis)
    fill(h, names, x, weight=weight, mask=keep)
    for i, name in enumerate(names):
        one = h[{"variation": name}]
        truth = hk.Hist(axis).fill(x[keep], weight=matrix[keep, i])
        np.testing.assert_allclose(one.values(flow=True), truth.values(flow=True), atol=1e-10)
        np.testing.assert_allclose(one.variances(flow=True), truth.variances(flow=True), rtol=1e-12)
    assert (h.nentries, h.nfills) == (k * np.sum(keep & (x < 2)), k * keep.sum())


def test_integers_can_name_weight_columns(fill):
    x = np.array([0.1, 0.2, 1.5])
    h = fill(hk.Hist(X, hk.Category(dtype=int, name="pdf")), x, [7, 3], weight=[x, 2.0])
    assert bins_of(h, pdf=7) == bins_of_a_fill(x, x)
    assert bins_of(h, pdf=3) == bins_of_a_fill(x, 2.0)
