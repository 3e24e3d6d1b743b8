"""Many histograms in one call."""

import numpy as np
import pytest
from filling import X, assert_filled, bins_of, bins_of_a_fill, events, to_device

import histkit as hk

PLACES = ["cpu", *[pytest.param(p, marks=pytest.mark.gpu) for p in ("host", "device", "mixed")]]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("n", [1000, 600_000])
def test_many_histograms_in_one_call(place, n):
    offsets, jets, w, event = events(n)
    x = np.random.default_rng(1).normal(size=n).astype("f4")
    moved = {"cpu": "", "host": "", "device": "xwjo", "mixed": "xo"}[place]
    cx, cw, cj, co = (
        to_device(array) if letter in moved else array
        for letter, array in zip("xwjo", (x, w, jets, offsets), strict=True)
    )
    flat = [hk.Hist(hk.Regular(nbins, -2, 2)) for nbins in [*range(1, 16), 70_000]]
    counts, jagged, regions = hk.Hist(X, X.edges), hk.Hist(X), hk.Hist(X, hk.Category(name="r"))
    fills = [(h, cx, {"weight": cw}) for h in flat]
    fills += [(counts, cx, cw), (jagged, cj, {"offsets": co, "weight": cw})]
    fills += [(regions, {"x": cx, "r": str(cut), "mask": w > cut}) for cut in (0, 1)]
    hk.fill_many(fills, device=None if place == "cpu" else 0)
    for h in flat[::5]:
        assert_filled(h, [x], w)
    assert_filled(counts, [x, w])
    assert_filled(jagged, [jets], w[event])
    for cut in (0, 1):
        assert bins_of(regions, r=str(cut)) == bins_of_a_fill(x[w > cut])


@pytest.mark.parametrize("move", [np.asarray, pytest.param(to_device, marks=pytest.mark.gpu)])
def test_fills_that_share_offsets(move):
    x, offsets, w = map(move, (np.array([0.5, 1.5, 1.5]), np.array([7, 9, 10]), np.array([2, 3.0])))
    a, b, given = hk.Hist([0, 1, 2]), hk.Hist([0, 1, 2]), {"offsets": offsets, "weight": w}
    hk.fill_many([(a, x, given), (b, x, given)])
    with pytest.raises(ValueError, match=r"fill 1: .* span the 2 entries"):
        hk.fill_many([(a, x, given), (b, x[:2], given)])
    assert a.bincounts.tolist() == b.bincounts.tolist() == [2, 5]


@pytest.mark.parametrize("device", [None, pytest.param(0, marks=pytest.mark.gpu)])
def test_many_fills_are_all_or_none(device):
    grows, fixed = hk.Hist(hk.Category(["a"])), hk.Hist(hk.Category(["a"], growth=False))
    hk.fill_many([(grows, "a")], device=device)
    with pytest.raises(KeyError, match='fill 2: axis 0 has no category "b"'):
        hk.fill_many([(grows, "b"), (grows, "c"), (fixed, "b")], device=device)
    with pytest.raises(TypeError, match="fill 1: it must be a tuple"):
        hk.fill_many([(grows, "b"), grows], device=device)
    assert (list(grows.axes[0]), list(grows.bincounts), fixed.nfills) == (["a"], [1], 0)
