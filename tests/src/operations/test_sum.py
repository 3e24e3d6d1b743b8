"""The total of the bins, with its error."""

import pickle

import numpy as np
import pytest
from histograms import with_counts

import histkit as hk


def test_a_sum_has_an_error():
    h = hk.Hist([0, 1]).fill([0.5, 0.5, 9], weight=[3, 4, 12])
    assert (h.sum().value, h.sum().variance, h.sum().error) == (7, 25, 5)
    assert h.sum(flow=True).error == 13
    assert np.sum([h, h]) == h + h


def test_a_sum_is_not_taken_for_two_numbers():
    h = with_counts([1, 2])
    total = h.sum()
    for mistake in (
        lambda: h / total,
        lambda: h * total,
        lambda: h.values() / total,
        lambda: total + total,
        lambda: 2 * total,
    ):
        with pytest.raises(TypeError, match="use its value"):
            mistake()
    assert pickle.loads(pickle.dumps(total)) == total
