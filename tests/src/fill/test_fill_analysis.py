"""Categories, many weights, masks, jagged columns and many histograms in one call."""

import numpy as np
import pytest
from filling import assert_filled, to_device

import histkit as hk

X = hk.Regular(25, -2, 2, name="x")


def plain(h, **categories):
    """The bins of one category, as a flat list of counts and sumw2."""
    part = h[{name: hk.loc(category) for name, category in categories.items()}]
    return [*part.values(flow=True), *part.variances(flow=True)]


def expected(x, weight=None, axis=X):
    h = hk.Hist(axis).fill(x, weight=weight)
    return pytest.approx([*h.values(flow=True), *h.variances(flow=True)], rel=1e-11, abs=1e-9)


def events(n, seed=0):
    """Offsets, object values, event weights, and each object's event."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(2, n) * (rng.random(n) < 0.7)
    offsets = np.concatenate([[0], counts.cumsum()])
    return offsets, rng.normal(size=offsets[-1]), rng.normal(size=n), np.arange(n).repeat(counts)


def test_a_string_for_each_call(fill):
    h = hk.Hist(X, hk.Category(name="sample"))
    x = np.random.default_rng(0).normal(size=(3, 1000))
    for sample, values in zip(["ttbar", "Z→μμ", "ttbar"], x, strict=True):
        fill(h, x=values, sample=sample)
    fill(h, x=np.array([]), sample="empty")
    assert list(h.axes[1]) == ["ttbar", "Z→μμ", "empty"]
    assert plain(h, sample="ttbar") == expected(x[::2].ravel())
    assert plain(h, sample="Z→μμ") == expected(x[1])
    assert h.nfills == 3000


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", ">i8"])
def test_a_column_of_integers(fill, dtype):
    rng = np.random.default_rng(0)
    x, ids = rng.normal(size=9000), rng.choice([13, -11, 0, 22, 99], 9000).astype(dtype)
    h = fill(hk.Hist(hk.Category([22, 5], name="id"), X), ids, x, mask=ids != 99)
    assert list(h.axes[0]) == [22, 5, -11, 0, 13]
    for category in h.axes[0]:
        assert plain(h, id=category) == expected(x[ids == category])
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


@pytest.mark.parametrize("layout", ["C", "F", "list", "float32", "part of a matrix"])
@pytest.mark.parametrize(
    ("k", "nbins"), [(1, 25), (3, 25), (12, 25), (40, 25), (5, 5000), (3, 20_000)]
)
def test_many_weights(fill, layout, k, nbins):
    rng = np.random.default_rng(k)
    x, matrix = rng.normal(size=3001), rng.normal(size=(3001, k + 1)).astype("f4").astype("f8")
    weight = {
        "C": matrix[:, :k].copy(),
        "F": np.asfortranarray(matrix[:, :k]),
        "list": list(matrix.T[:k]),
        "float32": matrix[:, :k].astype("f4"),
        "part of a matrix": matrix[:, :k],
    }[layout]
    axis, names, keep = hk.Regular(nbins, -2, 2), [f"v{i}" for i in range(k)], x > -1
    h = hk.Hist(hk.Category(["other", names[-1]], name="variation"), axis)
    fill(h, names, x, weight=weight, mask=keep)
    for i, name in enumerate(names):
        one = h[{"variation": name}]
        truth = hk.Hist(axis).fill(x[keep], weight=matrix[keep, i])
        np.testing.assert_allclose(one.values(flow=True), truth.values(flow=True), atol=1e-10)
        np.testing.assert_allclose(one.variances(flow=True), truth.variances(flow=True), rtol=1e-12)
    assert (h.nentries, h.nfills) == (k * np.sum(keep & (x < 2)), k * keep.sum())


def test_integers_can_name_weight_columns(fill):
    x = np.array([0.1, 0.2, 1.5])
    h = fill(hk.Hist(X, hk.Category(dtype=int, name="pdf")), x, [7, 3], weight=[x, 2.0])
    assert plain(h, pdf=7) == expected(x, x)
    assert plain(h, pdf=3) == expected(x, 2.0)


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


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"id": np.array([1, 7, 2])}, KeyError, r"axis 2 \(id\) has no category 7"),
        ({"id": 7}, KeyError, "has no category 7"),
        ({"id": np.ones(3)}, TypeError, "is given floats"),
        ({"id": "one"}, TypeError, "is given strings"),
        ({"sample": np.arange(3)}, TypeError, "has string categories"),
        ({"sample": ["a", "b"]}, ValueError, r"has 3 values, but axis 1 \(sample\) has 2"),
        (
            {"sample": ["a", "b"], "weight": np.ones((2, 3))},
            ValueError,
            r"shape \(2, 3\), but 2 labels",
        ),
        ({"sample": ["a", "b"], "weight": np.ones((4, 2))}, ValueError, 'the weight "a" has 4'),
        ({"sample": "a\0b"}, ValueError, "NUL"),
        ({"weight": np.ones((3, 2))}, ValueError, "2 weight columns need a list"),
        ({"weight": np.ones((3, 2, 2))}, ValueError, r"shape \(3, 2, 2\)"),
        ({"offsets": np.array([0, 2, 1, 3])}, ValueError, "offset 2 is 1 after 2"),
        ({"offsets": np.array([0, 9, 3])}, ValueError, "offset 2 is 3 after 9"),
        ({"offsets": np.array([0, 1, 4])}, ValueError, "from 0 to 4, but must span the 3"),
        ({"offsets": np.array([1, 2, 3])}, ValueError, "from 1 to 3"),
        ({"offsets": np.array([-1, 2])}, ValueError, "from -1 to 2"),
        ({"offsets": np.array([0.0, 3])}, TypeError, "must be integers"),
        ({"offsets": np.array([], int)}, ValueError, "offsets are empty"),
        ({"offsets": np.array([0, 1, 3]), "weight": np.ones(3)}, ValueError, "describe 2 events"),
    ],
)
def test_mistakes_change_nothing(fill, change, error, cause):
    h = hk.Hist(X, hk.Category(name="sample"), hk.Category([1, 2], name="id", growth=False))
    before = fill(h, x=np.zeros(3), sample="old", id=1).copy()
    with pytest.raises(error, match=cause):
        fill(h, **{"x": np.zeros(3), "sample": "new", "id": 2, **change})
    assert h == before
    assert (list(h.axes[1]), h.nfills) == (["old"], 3)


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
        assert plain(regions, r=str(cut)) == expected(x[w > cut])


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
