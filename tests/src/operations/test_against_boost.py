"""Properties that histkit shares with boost-histogram, flow bins and variances included."""

import numpy as np
import pytest
from histograms import assert_same_bins
from hypothesis import given
from hypothesis import strategies as st

import histkit as hk

bh = pytest.importorskip("boost_histogram")

edge_lists = st.lists(st.integers(-20, 20), min_size=2, max_size=9, unique=True).map(sorted)
binnings = st.lists(edge_lists, min_size=1, max_size=4)
seeds = st.integers(0, 2**32)


def twins(binning, seed):
    """The same entries in both libraries. The weights add up exactly in any order."""
    random = np.random.default_rng(seed)
    columns = [random.uniform(edges[0] - 3, edges[-1] + 3, 300) for edges in binning]
    weights = random.integers(-8, 40, 300) / 8
    theirs = bh.Histogram(*map(bh.axis.Variable, binning), storage=bh.storage.Weight())
    return hk.Hist(*binning).fill(*columns, weight=weights), theirs.fill(*columns, weight=weights)


@given(binnings, seeds, st.integers(-16, 16))
def test_merge_and_scale(binning, seed, quarters):
    (a, their_a), (b, their_b) = twins(binning, seed), twins(binning, seed + 1)
    assert_same_bins(a + b, their_a + their_b)
    assert_same_bins(a * (quarters / 4), their_a * (quarters / 4))


@given(binnings, seeds, st.data())
def test_project(binning, seed, data):
    ours, theirs = twins(binning, seed)
    kept = data.draw(st.lists(st.integers(0, ours.ndim - 1), min_size=1, unique=True))
    assert_same_bins(ours.project(*kept), theirs.project(*kept))
    visible = {i: slice(0, len, sum) for i in range(ours.ndim) if i not in kept}
    assert_same_bins(ours.project(*sorted(kept), flow=False), theirs[visible])


@given(binnings, seeds, st.data())
def test_rebin(binning, seed, data):
    ours, theirs = twins(binning, seed)
    divisors = [[k for k in range(1, len(e)) if (len(e) - 1) % k == 0] for e in binning]
    factors = [data.draw(st.sampled_from(choices)) for choices in divisors]
    assert_same_bins(ours.rebin(*factors), theirs[tuple(np.s_[:: bh.rebin(k)] for k in factors)])


@st.composite
def indices(draw, edges):
    start = draw(st.integers(0, len(edges) - 2))
    stop = draw(st.integers(start + 1, len(edges) - 1))
    if draw(st.integers(0, 4)) == 0:
        return draw(
            st.sampled_from([start, -stop, bh.underflow, bh.overflow, bh.loc(edges[start])])
        )
    return slice(
        draw(st.sampled_from([start, None, bh.loc(edges[start] + 0.5), bh.loc(-99)])),
        draw(st.sampled_from([stop, None, bh.loc(edges[stop]), bh.loc(99), len])),
        draw(st.sampled_from([None, sum, bh.rebin(draw(st.integers(1, stop - start)))])),
    )


@given(binnings, seeds, st.data())
def test_slice(binning, seed, data):
    ours, theirs = twins(binning, seed)
    for _ in range(5):
        key = tuple(data.draw(indices(edges)) for edges in binning)
        if isinstance(ours[key], float):
            assert ours[key] == theirs[key].value
        else:
            assert_same_bins(ours[key], theirs[key])
