"""Looking up scale factors."""

import math

import numpy as np
import pytest
from histograms import by_sample, scattered, with_counts

import histkit as hk


def table(**options):
    return scattered(
        hk.Variable([20, 30, 50, 200], name="pt"),
        hk.Category([5, 0, 4], name="flavour"),
        hk.Regular(4, -2, 2, name="eta", underflow=False),
        **options,
    )


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"overflow": True}])
@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize(
    ("real", "integer"),
    [("f8", "i8"), ("f4", "i4"), ("f2", "u1"), (">f8", ">i2"), ("i4", "f4"), ("g", "g")],
)
def test_against_numpy(options, clamp, real, integer):
    h, rng = table(**options), np.random.default_rng(1)
    pt, eta = rng.integers(0, 25, 700) * 10.0, rng.integers(-6, 7, 1400) / 2
    pt, eta = pt.astype(real), eta.astype(real)[::-2]
    flavour = rng.choice([0, 4, 5, 1], 700).astype(integer)
    i, k = (np.searchsorted(h.axes[a].edges, x, "right") - 1 for a, x in ((0, pt), (2, eta)))
    expected = h.values()[
        i.clip(0, 2), np.take([1, 0, 0, 0, 2, 0], flavour.astype(int)), k.clip(0, 3)
    ]
    expected[flavour == 1] = np.nan
    if not clamp:
        expected[(i < 0) | (i > 2) | (k < 0) | (k > 3)] = np.nan
    np.testing.assert_array_equal(h.lookup(pt, eta=eta, flavour=flavour, clamp=clamp), expected)


def test_many_labels():
    labels = np.random.default_rng(2).permutation(500) * 2**40 + 1
    h = scattered(hk.Category(labels), hk.Boolean())
    found = h.lookup(np.tile(labels, 2)[:, None], [False, True])
    np.testing.assert_array_equal(found, np.tile(h.values(), (2, 1)))
    assert h.lookup(labels[3], True) == h[3, 1]
    assert np.isnan(scattered(hk.Category([-1])).lookup(np.array([2**64 - 1], "u8"))).all()


def test_single_points_and_infinite_edges():
    h = scattered(hk.Variable([-np.inf, 0, np.inf], name="x"), hk.Category(["a"], name="s"))
    assert [h.lookup(x=x, s="a") for x in (-np.inf, 1e300, np.inf)] == [h[0, 0], h[1, 0], None]
    assert h.lookup(x=0, s="b", clamp=True) is None
    assert h.lookup({"s": "a", "x": 1}) == h[1, 0]
    assert h.lookup([], "a").shape == (0,)


def with_a_gap(kind, value):
    """A column of the value, and then of one that is missing."""
    if kind == "NaN":
        return np.array([value, np.nan])
    if kind == "None":
        return [value, None]
    if kind == "masked":
        return np.ma.array([value, value], mask=[False, True])
    library = pytest.importorskip(kind)
    if kind == "pandas":
        return library.Series([value, None], dtype="Int64")
    return (library.array if kind == "pyarrow" else library.Series)([value, None])


@pytest.mark.parametrize("kind", ["NaN", "None", "masked", "pandas", "pyarrow", "polars"])
@pytest.mark.parametrize("overflow", [False, True])
@pytest.mark.parametrize("clamp", [False, True])
def test_nan_and_missing_values_give_nan(kind, overflow, clamp):
    h, point = table(overflow=overflow), {"pt": 25, "flavour": 0, "eta": 0}
    for name, value in point.items():
        found = h.lookup(point | {name: with_a_gap(kind, value)}, clamp=clamp)
        np.testing.assert_array_equal(found, [h[0, 1, 2], np.nan])
    found = h.lookup(hk.Jagged([25, 25, 25], [0, 1, 3]), 0, with_a_gap(kind, 0), clamp=clamp)
    np.testing.assert_array_equal(found.contents, [h[0, 1, 2], np.nan, np.nan])


@pytest.mark.parametrize("missing", [np.nan, None, np.ma.masked])
def test_one_missing_value(missing):
    assert np.isnan(table().lookup(missing, 0, 0, clamp=True))
    assert table().lookup(missing, 0, 0) is None
    assert table().lookup(25, missing, 0, clamp=True) is None


def test_jagged():
    h, pt = table(), hk.Jagged(np.array([25.0, 40, 900]), np.array([4, 6, 6, 7]))
    found = h.lookup(pt=pt, flavour=[5, 4, 0], eta=0.5, clamp=True)
    assert found.offsets is pt.offsets
    assert found.contents.tolist() == [h[0, 0, 2], h[1, 0, 2], h[2, 1, 2]]
    for eta, message in [
        (hk.Jagged([0, 0, 0], [0, 1, 2, 3]), "lengths of their lists"),
        (hk.Jagged([0, 0], [0, 2, 2, 3]), "cover 3 entries"),
        ([0, 0], "3 events"),
    ]:
        with pytest.raises(ValueError, match=message):
            h.lookup(pt, 5, eta)


def test_awkward():
    ak, h = pytest.importorskip("awkward"), table()
    jets = ak.zip({"pt": [[25.0, 40], [], [900]], "flavour": [[5, 0], [], [4]]})
    right = ak.Array([[h[0, 0, 2], h[1, 1, 2]], [], [h[2, 2, 2]]])
    for view in (
        lambda x: x,
        lambda x: x[1:],
        lambda x: x[::-1, :1],
        lambda x: x[:0],
        lambda x: x[:, :, None],
        lambda x: ak.mask(x, [False, True, True]),
        ak.firsts,
    ):
        some = view(jets)
        for eta in (0.5, np.full(len(some), 0.5), np.full(len(some), 0.5, object)):
            found = h.lookup(pt=some.pt, flavour=some.flavour, eta=eta, clamp=True)
            assert found.tolist() == view(right).tolist()
    assert h.lookup(jets.pt, 5, 0.5)[0].tolist() == [h[0, 0, 2], h[1, 0, 2]]
    assert h.lookup(ak.Array([[], []]), 5, 0.5).tolist() == [[], []]
    assert isinstance(h.lookup(ak.Array([25]), 5, 0.5), np.ndarray)
    with pytest.raises(TypeError, match="or all as Jagged"):
        h.lookup(hk.Jagged([25, 40, 900], [0, 2, 2, 3]), jets.flavour, 0.5)
    for wrong in (jets, ak.Array([["25"]])):
        with pytest.raises(TypeError, match="must hold numbers"):
            h.lookup(wrong, 5, 0.5)


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda h: h.lookup(pt=1, eta=1), TypeError, r"axes \['flavour'\]"),
        (lambda h: h.lookup(1, 5, phi=1), TypeError, "is named 'phi'"),
        (lambda h: h.lookup(1, 5, pt=1), TypeError, "twice"),
        (lambda h: h.lookup([1, 2], 5, [1, 2, 3]), ValueError, "shapes"),
        (lambda h: h.lookup([[1], [2, 3]], 5, 1), ValueError, r"\(pt\) holds lists"),
        (lambda h: h.lookup(1, [[5], [0, 4]], 1), ValueError, r"\(flavour\) holds lists"),
        (lambda h: h.lookup(np.array([[1], []], object), 5, 1), ValueError, "holds lists"),
        (lambda h: h.lookup("1", 5, 1), TypeError, "numeric"),
    ],
)
def test_mistakes(ask, error, message):
    with pytest.raises(error, match=message):
        ask(table())


def test_a_point_outside_the_bins_has_no_value():
    h = with_counts([5, np.nan], overflow=True)
    assert [h.lookup(x) for x in (0, -0.1, 2, np.nan)] == [5, None, None, None]
    assert math.isnan(h.lookup(1))
    g = scattered(range(3), range(4))
    np.testing.assert_array_equal(
        g.lookup([[1.5], [7]], [0, 2]), [g.values()[1, ::2], [np.nan] * 2]
    )


def test_lookup_by_category():
    h = by_sample()
    assert (h.lookup("wjets", 0.5), h.lookup("zjets", 0.5)) == (h[1, 1], None)
    runs = scattered(hk.Category([2**60, 2**60 + 1]))
    assert (runs.lookup(2**60 + 1), runs.lookup(0)) == (runs[1], None)
    np.testing.assert_array_equal(runs.lookup([2**60 + 1, 0]), [runs[1], np.nan])
    with pytest.raises(TypeError, match="one category at a time"):
        h.lookup(["wjets"], 0.5)
