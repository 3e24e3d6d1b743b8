"""Counts are exact and weights accurate, at any size."""

import tracemalloc

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk


def test_twenty_million_equal_floats(fill):
    h = fill(hk.Hist([0, 1, 2]), np.full(20_000_000, 0.5, np.float32))
    assert list(h.bincounts) == [20_000_000, 0]


@pytest.mark.parametrize("method", ["fill", pytest.param("fill_gpu", marks=pytest.mark.gpu)])
def test_more_entries_than_32_bits_count(method):
    n = 2**32 + 5
    h = getattr(hk.Hist([0, 1, 2]), method)(np.broadcast_to(np.float32(1.5), n))
    assert (list(h.bincounts), list(h.sumw2), h.nentries, h.nfills) == ([0, n], [0, n], n, n)


def test_huge_and_tiny_weights_in_different_bins(fill):
    h = fill(hk.Hist([0, 1, 2]), np.array([0.5, 1.5]), weight=np.array([1e20, 1e-20]))
    np.testing.assert_allclose([*h.bincounts, *h.sumw2], [1e20, 1e-20, 1e40, 1e-40], rtol=1e-12)


def test_negative_weights_then_scale(fill):
    h = fill(hk.Hist([0, 1]), np.array([0.5, 0.5]), weight=np.array([1.0, -3])) * 2
    assert (h.bincounts[0], h.sumw2[0]) == (-4, 40)


def test_a_bad_weight_spoils_its_own_bin_only(fill):
    x, w = np.arange(4000) % 4, np.ones(4000)
    w[[1, 2]] = np.nan, -np.inf
    h = fill(hk.Hist(range(5)), x, weight=w)
    np.testing.assert_array_equal(h.bincounts, [1000, np.nan, -np.inf, 1000])
    np.testing.assert_array_equal(h.sumw2, [1000, np.nan, np.inf, 1000])


@pytest.mark.parametrize("step", [1, -3])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_long_runs_in_one_bin(fill, dtype, step):
    x = np.repeat([1.5, 7.5, 1.5, 2.5, 1.5, -1], [2000, 1500, 80, 1, 400, 1777]).astype(dtype)
    w = np.random.default_rng(0).normal(size=len(x) * abs(step)).astype(dtype)[::step]
    axis = hk.Regular(600, 0, 600)
    assert_filled(fill(hk.Hist(axis), x, weight=w), [x], w)
    assert_filled(fill(hk.Hist(axis), x, weight=w, mask=w < 1), [x[w < 1]], w[w < 1])
    assert_filled(fill(hk.Hist(axis), np.tile(x, 4)), [np.tile(x, 4)])


def test_neither_layout_nor_instruction_set_changes_a_bit(monkeypatch):
    x, w = np.random.default_rng(0).normal(size=(2, 50_001))
    x[9000:20_000] = 0.5
    for axis in (hk.Regular(10, -3, 3), hk.Regular(1000, -3, 3)):
        monkeypatch.delenv("HISTKIT_CPU", raising=False)
        fastest = hk.Hist(axis).fill(x, weight=w)
        assert hk.Hist(axis).fill(x.astype(">f8"), weight=np.repeat(w, 2)[::2]) == fastest
        monkeypatch.setenv("HISTKIT_CPU", "portable")
        assert hk.Hist(axis).fill(x, weight=w) == fastest


def test_columns_are_not_copied():
    matrix = np.zeros((1_000_000, 2), ">i2")
    h = hk.Hist([0, 1])
    tracemalloc.start()
    h.fill(matrix[::-1, 0], weight=matrix[:, 1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert h.nfills == len(matrix)
    assert peak < len(matrix) / 10


def test_an_array_outlives_its_histogram(fill):
    h = fill(hk.Hist([0, 1, 2]), [0.5])
    counts = h.bincounts
    h += h
    del h
    assert list(counts) == [1, 0]
