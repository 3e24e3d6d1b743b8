"""The profile of one axis of a histogram."""

import numpy as np
import pytest
from histograms import scattered

import histkit as hk


def test_profiles_of_parts_pool():
    h = hk.Hist([0, 1, 2], [0, 40, 60, 100]).fill([0.5, 0.5, 1.5], [20, 80, 50])
    p = h.profile()
    assert isinstance(p, hk.Profile)
    assert (p + p).values().tolist() == [50, 50]
    assert p.rebin(2).values().tolist() == [50]
    assert type(p.means()) is hk.Hist
    assert ((p.means() * 2).values().tolist(), p.means().sumw2.tolist()) == ([100, 100], [450, 0])


@pytest.mark.parametrize("shift", [0, 100, 1e9])
def test_profile_error(shift):
    h = hk.Hist([0, 1, 2], shift + np.arange(5))
    h.fill([0.5] * 4, shift + np.array([0.5, 1.5, 1.5, 3.5]), weight=[3, 2, 0.5, 0.1])
    profile = h.fill([-1], [shift]).profile(0)
    assert profile.values(flow=True).tolist() == pytest.approx(
        [shift + 0.5, shift + 1, 0, 0], rel=1e-12
    )
    assert profile.sumw2.tolist() == pytest.approx([2 / 5.6 * 13.26 / 5.6**2, 0], rel=1e-9)


def test_profile_for_each_category():
    h = scattered(range(4), hk.Category(["a", "b"]), range(3))
    assert h.profile(1, 2)["b", :] == h[:, "b", :].profile(1)
    assert h.profile() == h.profile(0, 1)
