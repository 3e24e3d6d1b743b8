"""Integer and Boolean axes, missing flow bins and infinite edges."""

import itertools
import pickle

import numpy as np
import pytest
from file_helpers import assert_holds, assert_identical, both_layouts, in_empty_folder  # noqa: F401
from filling import around, assert_filled

import histkit as hk

ENDS = [(False, False), (True, False), (False, True)]
INF = np.inf


def cut(array, *ends):
    return array[tuple(slice(0 if under else 1, None if over else -1) for under, over in ends)]


@pytest.fixture(
    scope="module",
    params=itertools.product([(6, 700), (6, 600_000), (300, 40_000)], [False, True]),
    ids=str,
)
def with_all_flow_bins(request):
    """The arguments of some fills, and a histogram with every flow bin that has had them."""
    (nbins, n), clamp = request.param
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, n))
    x[:3] = np.nan, INF, -INF
    fills = [
        ((x, 0, y), {}),
        ((x, np.arange(n) % 3, y.astype("f4")), {"weight": np.round(9 * y), "mask": y > -1.5}),
        ((x, [5, 1], y), {"weight": np.round(rng.normal(size=(n, 2)) * 9)}),
        *(((x, 0, constant), {"weight": 2}) for constant in (-5, 0.5, 5)),
        ((-5, 0, 5), {}),
    ]
    edges = hk.Regular(nbins, -1, 1).edges
    full = hk.Hist(edges, hk.Category(dtype=int), edges, overflow=clamp)
    for coords, options in fills:
        full.fill(*coords, **options)
    return fills, full


@pytest.mark.parametrize("ends", ENDS, ids=str)
def test_entries_for_a_missing_flow_bin_count_only_in_nfills(fill, ends, with_all_flow_bins):
    fills, full = with_all_flow_bins
    other = ends[::-1]
    axes = [hk.Regular(full.shape[0], -1, 1, underflow=u, overflow=o) for u, o in (ends, other)]
    h = hk.Hist(axes[0], hk.Category(dtype=int), axes[1], overflow=full.overflow)
    for coords, options in fills:
        fill(h, *coords, **options)
    for read in (hk.Hist.values, hk.Hist.variances):
        assert np.array_equal(read(h, True), cut(read(full, True), ends, (True, True), other))
    assert (h.nentries, h.nfills) == (full.nentries, full.nfills)


@pytest.mark.parametrize("ends", ENDS, ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_one_plain_axis_without_flow(fill, ends, weighted):
    x = np.random.default_rng(0).normal(size=600_000).astype("f4")
    weight = np.round(x * 9) if weighted else None
    h = fill(hk.Hist(hk.Regular(50, -1, 1, underflow=ends[0], overflow=ends[1])), x, weight=weight)
    full = hk.Hist(hk.Regular(50, -1, 1)).fill(x, weight=weight)
    assert np.array_equal(h.values(flow=True), cut(full.values(flow=True), ends))
    assert (h.nentries, h.nfills) == (full.nentries, len(x))


@pytest.mark.parametrize(
    "edges",
    [
        [0, 0.15, INF],
        [-INF, 0, 1],
        [-INF, INF],
        [-INF, -2, -1, 0, 3, INF],
        [*range(200), INF],
        [-INF, -1e308, 1e308, INF],
    ],
    ids=lambda edges: str(edges[:5]),
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("clamp", [False, True])
def test_infinite_edges_keep_the_rule(fill, edges, dtype, clamp):
    x = np.tile(around(np.array(edges), dtype), 8)
    assert_filled(fill(hk.Hist(edges, overflow=clamp), x), [x])


def test_only_the_outer_edges_may_be_infinite():
    for edges in ([INF, 0], [0, -INF], [0, INF, INF], [-INF, -INF, 0]):
        with pytest.raises(ValueError, match="only the first may be -inf"):
            hk.Variable(edges)


def test_what_needs_an_infinite_width_is_refused():
    h = hk.Hist(hk.Variable([0, 1, 2, INF], name="pt")).fill([0.5, 1.5, 1.5, 9])
    for ask in (
        h.mean,
        h.std,
        h.normalize,
        h.bayes_rebin_edges,
        lambda: h.integral(width=True),
        lambda: h.sample(uniform=True),
        lambda: h.restrict(0, 1),
    ):
        with pytest.raises(ValueError, match=r"\(pt\) has an infinite edge"):
            ask()
    with pytest.raises(ValueError, match="infinite edge"):
        h.quantile(0.9)
    assert (h.median(), h[:-1].mean(), h.normalize(width=False)[2]) == (1.5, 7 / 6, 0.25)
    assert h.rebin([0, 2, INF]).values().tolist() == [3, 1]
    with pytest.raises(ValueError, match="50 is not an edge"):
        h.rebin([0, 50])


def test_cutting_an_axis_without_flow_drops_the_rest():
    h = hk.Hist(hk.Regular(4, 0, 4, underflow=False)).fill([-1, 0.5, 1.5, 2.5, 3.5, 9])
    assert h[1:3].values(flow=True).tolist() == [1, 1, 2]
    assert h.rebin(2).values(flow=True).tolist() == [2, 2, 1]
    assert h.cumulative().values(flow=True).tolist() == [1, 2, 3, 4, 0]
    assert (h[sum], h[hk.overflow], h.lookup(0.5), h.mean()) == (5, 1, 1, 2)
    assert h.to_numpy(flow=True)[1].tolist() == [0, 1, 2, 3, 4, INF]
    with pytest.raises(IndexError, match="no bin underflow"):
        h[hk.underflow]
    with pytest.raises(ValueError, match="only overflow against both flow bins"):
        h + hk.Hist(hk.Regular(4, 0, 4))


def test_an_integer_axis(fill):
    njets = np.array([0, 1, 1, 2, 2, 2, 9, 10, -1], np.int32)
    h = fill(hk.Hist(hk.Integer(0, 10, name="njets")), njets)
    regular = hk.Hist(hk.Regular(10, 0, 10)).fill(njets)
    assert h == regular
    assert list(h.axes[0]) == list(range(10))
    assert h.mean() == pytest.approx(njets[:7].mean())
    assert h.std() == pytest.approx(njets[:7].std())
    assert h.quantile([0, 0.3, 0.5, 1]).tolist() == [0, 1, 2, 9]
    assert repr((h + regular)[2:5].axes[0]) == "Integer(2, 5, name='njets')"
    assert isinstance(h.rebin(2).axes[0], hk.Regular)


def test_a_boolean_axis(fill):
    h = fill(hk.Hist(hk.Boolean(name="passed")), np.array([True, False, True]))
    assert (h[False], h[True], list(h.axes[0])) == (1, 2, [False, True])
    assert (h + hk.Hist(hk.Category([1, 0])).fill(0)).values().tolist() == [2, 2]
    with pytest.raises(KeyError, match="no category 2"):
        fill(h, np.array([1, 2]))
    with pytest.raises(ValueError, match="Boolean against other integers"):
        h + hk.Hist(hk.Category([2]))


AXES = [
    hk.Integer(-2, 3, name="n"),
    hk.Integer(0, 2, overflow=False),
    hk.Boolean(label="passed"),
    hk.Log(3, 0.1, 10, flow=False),
    hk.Variable([-INF, 0, INF], underflow=False),
]


@both_layouts
def test_the_new_axes_survive_files_and_pickles(layout):
    x = np.arange(-4, 40) % 7 - 3
    hists = {f"h{i}": hk.Hist(axis).fill(x > 0 if i == 2 else x) for i, axis in enumerate(AXES)}
    hists["all"] = hk.Hist(*AXES).fill(x, x, x > 0, x, x)
    hk.save("f.h5", hists, format=layout)
    assert_holds("f.h5", hists)
    hk.merge_files("sum.h5", ["f.h5"] * 2, allow_repeats=True, jobs=2, format=layout)
    assert_holds("sum.h5", {name: h + h for name, h in hists.items()})
    assert_identical(pickle.loads(pickle.dumps(hists["all"])), hists["all"])
    for axis in AXES:
        again = pickle.loads(pickle.dumps(axis))
        assert (again, repr(again), again.traits) == (axis, repr(axis), axis.traits)


def test_the_axes_together():
    h = hk.Hist(hk.Regular(2, 0, 4, name="x"), hk.Variable([0, 1, 3, 6], name="y"))
    assert (h.shape, h.axes.name) == ((2, 3), ("x", "y"))
    assert np.multiply(*h.axes.widths).tolist() == [[2, 4, 6]] * 2
    assert [edges.shape for edges in h.axes.edges] == [(3, 1), (1, 4)]
    assert h.axes.centers[0].tolist() == [[1], [3]]
