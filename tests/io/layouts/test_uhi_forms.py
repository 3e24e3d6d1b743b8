"""A UHI histogram gives one result as a file and as a dictionary, in and out."""

import copy
import json

import h5py
import numpy as np
import pytest
from file_helpers import assert_identical, in_empty_folder, random_hist  # noqa: F401
from histograms import assert_same_bins, texts

import histkit as hk

hist = pytest.importorskip("hist", minversion="2.9")
ops = pytest.importorskip("uhi.io.ops")
uhi_io = pytest.importorskip("uhi.io")
uhi_hdf5 = pytest.importorskip("uhi.io.hdf5")
uhi_json = pytest.importorskip("uhi.io.json")

UNIT = hk.Regular(2, 0, 2)


def from_file(described):
    with h5py.File("theirs.h5", "w") as file:
        uhi_hdf5.write(file.create_group("h"), described)
    return hk.load("theirs.h5", "h")


def from_both(described):
    h = from_file(described)
    assert_identical(type(h)(described), h)
    return h


def to_both(h):
    h.save("ours.h5", "h", format="uhi", overwrite=True)
    with h5py.File("ours.h5") as file:
        described = uhi_hdf5.read(file["h"])
    np.testing.assert_equal(described, without_empty_metadata(h._to_uhi_()))
    return described


def without_empty_metadata(described):
    for part in (described, *described["axes"]):
        if not part["metadata"]:
            del part["metadata"]
    return described


def theirs(*axes, **options):

    return hist.Hist(*axes, **options)._to_uhi_()


def with_storage(**storage):
    return {**theirs(hist.axis.Regular(2, 0, 2)), "storage": storage}


def profile():
    rng = np.random.default_rng(1)
    p = hk.Profile(hk.Category(["empty"], name="s"), hk.Integer(-1, 3, name="n"), title="T")
    p.fill("a", rng.integers(-2, 2, 99), value=rng.normal(1e9, 1, 99), weight=rng.random(99))
    return p.fill("a", [2], value=[7], weight=0.3)


def assert_same_profile(p, q):
    assert_same_bins(p.weights(), q.weights())
    np.testing.assert_allclose(p.values(True), q.values(True), rtol=1e-14)
    np.testing.assert_allclose(p.spread(True), q.spread(True), rtol=1e-12)


# ---- Ours, out and back ----


@pytest.mark.parametrize(
    ("axis", "kind"),
    [
        (hk.Regular(10, 0, 1, name="x", label="Axis 0"), "Variable"),
        (hk.Regular(48, -2.4, 2.4), "Variable"),
        (hk.Regular(4, 0, 1, underflow=False), "Variable"),
        (hk.Variable([0, 1, np.inf], overflow=False), "Variable"),
        (hk.Integer(-3, 4, name="n"), "Integer"),
        (hk.Integer(0, 2, flow=False), "Integer"),
        (hk.Boolean(name="b"), "Boolean"),
        (hk.Category(["a", ""]), "StrCategory"),
        (hk.Category([5, -2], growth=False), "IntCategory"),
    ],
    ids=repr,
)
def test_each_axis_survives(axis, kind):
    h = random_hist(axis, title="T", overflow=axis.traits.overflow)
    h.attrs.update(lumi=59.8, year=-3, mc=True, note="", title="t", _own=1)
    described = to_both(h)
    assert_identical(from_both(described), h)
    text = json.dumps(described, default=uhi_json.default)
    assert_identical(hk.Hist(json.loads(text, object_hook=uhi_json.object_hook)), h)
    other = hist.Hist(described)
    assert (type(other.axes[0]).__name__, other.label, other.lumi) == (kind, "T", 59.8)
    assert (other.axes[0].name, other.axes[0].traits.growth) == (axis.name, axis.traits.growth)
    np.testing.assert_array_equal(other.axes[0].edges, axis.edges)
    np.testing.assert_array_equal(other.values(flow=True), h.values(flow=True))
    back = from_both(other._to_uhi_())
    assert (list(back.axes[0]), back.axes[0].traits[2:]) == (list(axis), axis.traits[2:])
    assert dict(back.attrs) == {"lumi": 59.8, "year": -3, "mc": True, "note": ""}


def test_equal_bins_go_out_as_their_edges():
    for axis in (hk.Regular(4, 0, 1), hk.Regular(48, -2.4, 2.4)):
        (described,) = to_both(hk.Hist(axis))["axes"]
        assert (described["type"], list(described["edges"])) == ("variable", list(axis.edges))


def test_an_exact_histogram_goes_out_rounded():
    h = hk.Hist(UNIT, exact=True).fill([0, 0], weight=[1, 1e-30])
    h.save("ours.h5", "h", format="uhi")
    with h5py.File("ours.h5") as file:
        for described in (uhi_hdf5.read(file["h"]), h._to_uhi_()):
            assert_identical(from_both(described), hk.Hist(h, exact=False))


def test_profiles_go_out():
    p = profile()
    described = to_both(p)
    assert_same_profile(from_both(described), p)
    assert_same_profile(from_both(uhi_io.to_sparse(described)), p)
    assert_same_profile(hk.Profile(hist.Hist(p)), p)
    assert (from_file(described).nfills, hk.Profile(p)) == (100, p)


@pytest.mark.parametrize("make", [hk.Hist, hk.Profile])
def test_too_large_to_be_dense(make):
    h = make(hk.Category(range(20_000)), UNIT, hk.Category(range(20_000)))
    value = {"value": [1, 2, 4]} if make is hk.Profile else {}
    h.fill([19_999, 3, 3], [1, -1, -1], [0, 7, 7], weight=[1, 2, 2], **value)
    described = to_both(h)
    assert described["storage"]["index"].tolist() == [[3, 19_999], [0, 2], [7, 0]]
    back = from_both(described)
    assert_same_bins(back.project(1), h.project(1))
    assert (back.nfills, back[3, hk.underflow, 7]) == (3, h[3, hk.underflow, 7])


# ---- Theirs ----


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("form", [dict, uhi_io.to_sparse])
def test_mean_storages(weighted, form):
    rng = np.random.default_rng(1)
    x, y = np.append(rng.integers(-1, 2, 50), 2), rng.normal(5, 2, 51)
    w = rng.random(51) if weighted else None
    other = hist.Hist(
        hist.axis.StrCategory(["a", "b"]),
        hist.axis.Integer(0, 4, overflow=False),
        storage="WeightedMean" if weighted else "Mean",
    ).fill(["a"] * 51, x, sample=y, weight=w)
    p = hk.Profile(hk.Category(["a", "b"]), hk.Integer(0, 4, overflow=False))
    p.fill("a", x, value=y, weight=w)
    assert_same_profile(from_both(form(other._to_uhi_())), p)
    ours = hist.Hist(p).view()[0, :2]
    np.testing.assert_allclose(ours.variance, other.view()[0, :2].variance, rtol=1e-12)


def test_texts_and_metadata():
    axes = hist.axis.Regular(2, 0, 1), hist.axis.Boolean(name="b", label="B")
    h = from_both(theirs(*axes, name="met", label="Events"))
    assert (texts(h), dict(h.attrs)) == (("Events", [("", ""), ("b", "B")]), {"name": "met"})
    assert (hist.Hist(h).name, hist.Hist(h).label) == ("met", "Events")
    h = from_both({**theirs(*axes), "metadata": {"title": "T", "label": "L", "list": [1, 2]}})
    assert (h.title, dict(h.attrs)) == ("T", {"label": "L"})
    assert to_both(h)["metadata"] == {"title": "T", "label": "L"}


def test_their_integers_are_integers():
    h = from_both(hist.Hist(hist.axis.Integer(0, 4, flow=False)).fill([2])._to_uhi_())
    assert (h.mean(), repr(h.axes[0])) == (2, "Integer(0, 4, flow=False)")


@pytest.mark.parametrize("form", [dict, uhi_io.to_sparse])
def test_sums_that_are_no_counts_have_unknown_variances(form):
    axis = hist.axis.Regular(2, 0, 2)
    h = from_both(form(hist.Hist(axis).fill([0, 0, 1], weight=[0.1, 0.1, 1])._to_uhi_()))
    assert h.values().tolist() == [0.2, 1]
    assert np.isnan(h.variances()).all()
    means = hist.Hist(axis, storage="Mean").fill([0, 0], sample=[1, 3], weight=0.75)
    p = from_both(form(means._to_uhi_()))
    np.testing.assert_allclose(
        [p.values(), p.spread(), p.variances()], [[2, 0], [1, 0], [np.nan, 0]]
    )


def test_a_repeated_sparse_index_adds():
    h = from_both(with_storage(type="double", index=[[1, 2, 1]], values=[7.0, 1.0, -5.0]))
    assert (h.values().tolist(), h.variances().tolist()) == ([2, 1], [2, 1])
    h = from_both(with_storage(type="weighted", index=[[1, 1]], values=[1, 2], variances=[3, 4]))
    assert (h.values().tolist(), h.variances().tolist()) == ([3, 0], [7, 0])
    assert from_both(with_storage(type="int", index=np.empty((1, 0), int), values=[])).nbins == 2


@pytest.mark.parametrize(
    ("storage", "message"),
    [
        ({"type": "double", "index": [[-1]], "values": [1.0]}, "index has -1"),
        ({"type": "double", "index": [[4]], "values": [1.0]}, "index has 4"),
        ({"type": "double", "index": [[0.5]], "values": [1.0]}, "index has 0.5"),
        ({"type": "double", "index": [[0], [0]], "values": [1.0]}, "index"),
        ({"type": "double", "index": [[0]]}, "values"),
        ({"type": "double", "values": [1.0]}, "shape"),
        ({"type": "weighted", "values": [1.0] * 4}, "variances"),
        ({"type": "weighted", "variances": [1.0] * 4}, "values"),
        ({"type": "mean", "counts": [1] * 4, "values": [1] * 4, "variances": [1]}, "shape"),
        (
            {"type": "mean", "index": [[1, 1]]}
            | {key: [2, 2] for key in ("counts", "values", "variances")},
            "twice",
        ),
    ],
)
def test_both_refuse_bad_storage(storage, message):
    with pytest.raises(OSError, match=message):
        from_file(with_storage(**storage))
    with pytest.raises(ValueError, match=message):
        (hk.Profile if storage["type"] == "mean" else hk.Hist)(with_storage(**storage))


def test_a_malformed_dictionary_is_named():
    intact = random_hist(hk.Integer(0, 2), hk.Variable([0, 1, 3]), hk.Category(["a"]))._to_uhi_()
    axes = [(0, "type"), (0, "bins"), (0, "lower"), (0, "upper"), (1, "edges"), (2, "categories")]
    paths = [("axes",), ("storage",), ("storage", "type"), *(("axes", *path) for path in axes)]
    for *steps, key in paths:
        part = broken = copy.deepcopy(intact)
        for step in steps:
            part = part[step]
        part[key] = None
        with pytest.raises((ValueError, TypeError), match=f"{key}|lo|hi"):
            hk.Hist(broken)
        del part[key]
        with pytest.raises(ValueError, match=f"has no '{key}'"):
            hk.Hist(broken)
    intact["axes"][0]["bins"] = 2**27
    with pytest.raises(ValueError, match="shape"):
        hk.Hist(intact)


# ---- Entry counts ----


@pytest.mark.parametrize("h", [hk.Hist(hk.Regular(4096, 0, 4096)).fill(np.arange(4096)), profile()])
def test_counts_are_not_trusted_after_uhi_add(h):
    described = to_both(h)
    assert from_both(ops.add(described)).nfills == h.nfills
    total = from_both(ops.add(described, described))
    assert (total.nentries, total.nfills) == (None, None)
    np.testing.assert_allclose(total.values(), (h + h).values())


def test_nor_are_those_of_release_1_0():
    described = to_both(hk.Hist(UNIT).fill([0, 1, 1]))
    del described["writer_info"]["histkit"]["fingerprint"]
    assert from_both(described).nfills == 3
    assert from_both(ops.add(described, described)).nfills is None
