"""Filling category axes, and admitting new categories."""

import numpy as np
import pytest
from filling import X, bins_of, bins_of_a_fill

import histkit as hk


def test_a_string_for_each_call(fill):
    h = hk.Hist(X, hk.Category(name="sample"))
    x = np.random.default_rng(0).normal(size=(3, 1000))
    for sample, values in zip(["ttbar", "Z→μμ", "ttbar"], x, strict=True):
        fill(h, x=values, sample=sample)
    fill(h, x=np.array([]), sample="empty")
    assert list(h.axes[1]) == ["ttbar", "Z→μμ", "empty"]
    assert bins_of(h, sample="ttbar") == bins_of_a_fill(x[::2].ravel())
    assert bins_of(h, sample="Z→μμ") == bins_of_a_fill(x[1])
    assert h.nfills == 3000


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", ">i8"])
def test_a_column_of_integers(fill, dtype):
    rng = np.random.default_rng(0)
    x, ids = rng.normal(size=9000), rng.choice([13, -11, 0, 22, 99], 9000).astype(dtype)
    h = fill(hk.Hist(hk.Category([22, 5], name="id"), X), ids, x, mask=ids != 99)
    assert list(h.axes[0]) == [22, 5, -11, 0, 13]
    for category in h.axes[0]:
        assert bins_of(h, id=category) == bins_of_a_fill(x[ids == category])
    assert h.nentries == np.sum((ids != 99) & (abs(x) < 2))


def test_integer_categories_keep_all_64_bits(fill):
    ids = np.array([2**63 - 1, 2**63 - 2, -(2**63), 2**63 - 1])
    h = fill(hk.Hist(hk.Category(dtype=int)), ids)
    assert dict(zip(h.axes[0], h.bincounts, strict=True)) == {ids[2]: 1, ids[1]: 1, ids[0]: 2}
    with pytest.raises(ValueError, match="9223372036854775808 does not fit"):
        fill(h, np.array([2**63], np.uint64))
    with pytest.raises(ValueError, match="past the limit of 100000 categories"):
        fill(h, np.arange(1_000_000))
    assert (h.nfills, h.nbins) == (4, 3)


def test_everything_masked_on_an_empty_axis(fill):
    h = fill(hk.Hist(hk.Category(dtype=int)), np.arange(5), mask=np.zeros(5, bool))
    assert (h.nfills, h.nbins) == (0, 0)
