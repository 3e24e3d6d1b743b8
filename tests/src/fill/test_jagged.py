"""Filling from lists of objects for each event."""

import numpy as np
import pytest
from filling import X, assert_filled, events

import histkit as hk


@pytest.mark.parametrize("n", [0, 1, 300, 400_000])
def test_jagged_columns(fill, n):
    offsets, x, w, event = events(n)
    assert_filled(fill(hk.Hist(X), x, offsets=offsets), [x])
    h = fill(hk.Hist(X), x, offsets=(offsets + 5).astype("u4"), weight=w, mask=w < 1, threads=2)
    assert_filled(h, [x[w[event] < 1]], w[event][w[event] < 1])


def test_jagged_and_flat_columns_mix_freely(fill):
    offsets, x, w, event = events(1000)
    jagged, keep = hk.Jagged(x, offsets), hk.Jagged(x > 0, offsets.copy())
    h = fill(hk.Hist(X, hk.Regular(3000, -2, 2)), jagged, w, weight=jagged, mask=keep)
    assert_filled(h, [x[x > 0], w[event][x > 0]], x[x > 0])


def test_one_huge_event_among_many_empty_ones(fill):
    x = np.random.default_rng(0).normal(size=1_500_000)
    offsets = np.repeat([0, len(x)], 700_000)
    h = fill(hk.Hist(X), x, offsets=offsets, weight=np.arange(len(offsets) - 1.0))
    assert_filled(h, [x], 699_999.0)


def test_awkward_arrays(fill):
    ak = pytest.importorskip("awkward")
    offsets, x, w, _ = events(200)
    jets = ak.unflatten(x, np.diff(offsets))
    for pick in (slice(None), slice(50, 120), w > 0, np.arange(200)[::-1], slice(0, 0)):
        lists, weight = jets[pick], ak.Array(w)[pick]
        spread = ak.to_numpy(ak.flatten(ak.broadcast_arrays(weight, lists)[0]))
        flat = ak.to_numpy(ak.flatten(lists))
        assert_filled(fill(hk.Hist(X), lists, weight=weight), [flat], spread)
        assert_filled(fill(hk.Hist(X), lists, mask=lists > 0), [flat[flat > 0]])
    assert_filled(fill(hk.Hist(X), ak.firsts(jets)), [x[offsets[:-1][np.diff(offsets) > 0]]])
    assert_filled(fill(hk.Hist(X), ak.pad_none(jets, 3)), [x])
    for bad, cause in [
        (ak.zip({"pt": jets}), "records"),
        (ak.unflatten(jets, [150, 50]), "lists within lists"),
        (ak.pad_none(jets, 2, clip=True), "ak.from_regular"),
        (ak.Array([1, [2]]), "mixes numbers and lists"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            fill(hk.Hist(X), bad)
    with pytest.raises(ValueError, match="differ in the number of objects"):
        fill(hk.Hist(X, X.edges), jets, jets[::-1])
    with pytest.raises(TypeError, match="jagged already"):
        fill(hk.Hist(X), jets, offsets=[0, len(x)])


def test_roots_jets_and_scale_variations(fill, data):
    h5py = pytest.importorskip("h5py")
    with h5py.File(data / "cms_ttbar.h5") as f:
        column = {name: array[:] for name, array in f["events"].items()}
        root = {name: {k: v[:] for k, v in group.items()} for name, group in f["expected"].items()}
    jets = hk.Hist(root["jet_pt"]["axis_0"])
    fill(jets, column["Jet_pt"], offsets=column["Jet_offsets"], weight=column["genWeight"])
    names = [f"met_scale_{i}" for i in range(9)]
    met = hk.Hist(root["met"]["axis_0"], hk.Category(name="scale"))
    fill(met, column["MET_pt"], scale=names, weight=column["LHEScaleWeight"])
    assert (jets.nfills, met.nfills) == (537, 9 * 200)
    for name, h in [("jet_pt", jets), *[(name, met[{"scale": name}]) for name in names]]:
        np.testing.assert_allclose(h.values(flow=True), root[name]["values"], rtol=1e-12)
        np.testing.assert_allclose(h.variances(flow=True), root[name]["variances"], rtol=1e-12)
