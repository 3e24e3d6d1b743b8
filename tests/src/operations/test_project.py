"""Projecting and transposing."""

import numpy as np
import pytest
from histograms import scattered

import histkit as hk


@pytest.mark.parametrize("exact", [False, True])
def test_a_projection_equals_a_direct_fill(exact):
    x, y = [0.5, 0.5, 0.5, 9], [-1, 0.5, np.nan, 3]
    h = hk.Hist([0, 1], [0, 1], exact=exact).fill(x, y)
    assert h.project(0) == h[:, ::sum] == hk.Hist([0, 1], exact=exact).fill(x)
    assert h.project(0, flow=False).values().tolist() == [1]


def test_project_and_transpose_eight_axes():
    h = scattered(*[range(2 + i % 2) for i in range(8)])
    order = [3, 0, 7, 1, 2, 6, 5, 4]
    np.testing.assert_array_equal(h.transpose(order).values(True), h.values(True).transpose(order))
    visible = h.values(flow=True)[1:-1, :, 1:-1, 1:-1, 1:-1, 1:-1, 1:-1, :]
    projected = h.project(7, 1, flow=False).values(True)
    np.testing.assert_array_equal(projected, visible.sum((0, 2, 3, 4, 5, 6)).T)
