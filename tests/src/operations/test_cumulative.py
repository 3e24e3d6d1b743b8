"""Running totals."""

import numpy as np
from histograms import scattered

import histkit as hk


def test_cumulative_runs_along_edges_and_empties_the_flow_bins():
    h = scattered(range(4), hk.Category(["a", "b"]), range(5))
    total = h.cumulative()
    np.testing.assert_array_equal(total.values(), h.values().cumsum(0).cumsum(2))
    assert total.integral(flow=True) == total.integral()
    backward = h.cumulative(forward=False, axis=2)
    np.testing.assert_array_equal(backward.sumw2, h.sumw2[..., ::-1].cumsum(2)[..., ::-1])
