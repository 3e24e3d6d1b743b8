"""Yields, labels, products, assignment and editing, for every kind of axis and bin."""

import contextlib
import math
import operator
import pickle

import numpy as np
import pytest
from histograms import assert_same_bins, by_sample, scattered, texts, with_counts

import histkit as hk

INF = math.inf
AXES = {
    "regular": lambda: hk.Regular(3, 0, 3, name="x"),
    "one bin": lambda: hk.Regular(1, 0, 3, name="x"),
    "integer": lambda: hk.Integer(0, 3, name="x"),
    "no flow": lambda: hk.Regular(3, 0, 3, name="x", flow=False),
    "no underflow": lambda: hk.Regular(3, 0, 3, name="x", underflow=False),
    "no overflow": lambda: hk.Regular(3, 0, 3, name="x", overflow=False),
    "infinite": lambda: hk.Variable([-INF, 1, 2, INF], name="x"),
}
KINDS = ["plain", "exact", "profile"]


def filled(kind, axis, labels=(2, 0, 1), relabel=None, move=None):
    """The same entries each time, with their labels or coordinates changed before the fill."""
    rng = np.random.default_rng(0)
    x, n, value = rng.uniform(-1, 4, 400), rng.integers(0, 3, 400), rng.normal(size=400)
    weight = rng.lognormal(0, 12 if kind == "exact" else 1, 400)
    axes = axis, hk.Category(labels, name="n"), hk.Boolean(name="ok")
    columns = move(x) if move else x, np.take(relabel or [0, 1, 2], n), value > 0
    if kind == "profile":
        return hk.Profile(*axes).fill(*columns, value=value, weight=weight)
    return hk.Hist(*axes, exact=kind == "exact").fill(*columns, weight=weight)


def assert_agree(h, expected):
    assert (type(h), h.exact, h.axes) == (type(expected), expected.exact, expected.axes)
    for read in ("values", "variances"):
        found, right = (getattr(one, read)(flow=True) for one in (h, expected))
        np.testing.assert_allclose(found, right, rtol=0 if h.exact else 1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axis", AXES.values(), ids=AXES)
def test_adding_bins_is_like_filling_them_together(kind, axis):
    h, (under, over) = filled(kind, axis()), axis().traits[:2]
    assert_agree(h.group({7: [1, 2]}, "n"), filled(kind, axis(), [7, 0], relabel=[0, 7, 7]))
    assert_agree(h.sort("n"), filled(kind, axis(), [0, 1, 2]))
    assert isinstance(h.sort("ok").axes["ok"], hk.Boolean)
    inward = lambda x: np.clip(x, 0 if under else -9, 2.9 if over else 9)  # noqa: E731
    assert_agree(h.fold_flow(), filled(kind, axis(), move=inward))
    for name, labels in (("n", [2, 0, 1]), ("ok", [False, True])):
        parts, rebuilt = h.split(name), h.copy().reset()
        assert list(parts) == labels
        for label, part in parts.items():
            assert_agree(part, h[{name: hk.loc(label)}])
            rebuilt[{name: hk.loc(label)}] = part
        assert_agree(rebuilt, h)
    if kind == "exact":  # the remainders are still there
        assert not (rebuilt - h).values(flow=True).any()
    assert h.sum(flow=True).value == h[sum, sum, sum]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("axis", AXES.values(), ids=AXES)
def test_arrays_of_factors(axis, exact):
    h = scattered(axis(), hk.Category(["a", "b"]), exact=exact)
    values, variances = h.values(flow=True), h.variances(flow=True)
    nbins, under = len(axis()), int(axis().traits.underflow)
    for length in {1, nbins, len(values)}:
        array = np.arange(2.0, 2 + length)[:, None] * [1, -3]
        factors = np.ones_like(values)
        factors[slice(under, under + nbins) if length == nbins > 1 else ...] = array
        for result in (h * array, array * h, h * array.tolist(), h.copy().__imul__(array)):
            np.testing.assert_array_equal(result.values(flow=True), values * factors)
            np.testing.assert_array_equal(result.variances(flow=True), variances * factors**2)
            assert result.exact == exact
        np.testing.assert_array_equal((h / array).values(flow=True), values / factors)
        np.testing.assert_allclose((h / array).variances(flow=True), variances / factors**2)
    assert h * [2, 1] == h.scale({"a": 2})


def test_a_sum_has_an_error():
    h = hk.Hist([0, 1]).fill([0.5, 0.5, 9], weight=[3, 4, 12])
    assert (h.sum().value, h.sum().variance, h.sum().error) == (7, 25, 5)
    assert h.sum(flow=True).error == 13
    assert np.sum([h, h]) == h + h


def test_groups_come_first_and_keep_the_texts():
    h = by_sample()
    h.attrs["lumi"] = 2
    g = h.group({"none": [], "wjets": ["wjets", "data"]})
    assert list(g.axes[0]) == ["none", "wjets", "ttbar"]
    assert (texts(g), g.attrs, g["none", sum]) == (texts(h), {"lumi": 2}, 0)
    assert h.group({}) == h
    assert list(h.group({"top": "ttbar"}).axes[0]) == ["top", "wjets", "data"]
    both = scattered(hk.Boolean()).group({"all": [False, True]})
    assert (list(both.axes[0]), both.axes[0].traits.growth) == (["all"], False)
    labels = ["é", "b", "Z", "", "ab"]
    assert list(hk.Hist(hk.Category(labels)).sort().axes[0]) == sorted(labels)
    assert hk.Hist(hk.Category(), [0, 1]).sort().scale({}).split() == {}


@pytest.mark.parametrize("exact", [False, True])
def test_a_product_matches_labels(exact):
    a, b = (hk.Hist(hk.Category(), [0, 1], exact=exact) for _ in range(2))
    a.fill("a", [0.5]).fill("both", [0.5, 0.5], weight=[1, 2])
    b.fill("both", [0.5], weight=4).fill("b", [0.5]).fill("bad", [0.5], weight=INF)
    for operate, role in ((operator.imul, "factor"), (operator.itruediv, "divisor")):
        with pytest.raises(ValueError, match=f'the {role} has no category "a" on axis 0'):
            operate(a, b)
    assert a.values().tolist() == [[1], [3]]
    b.fill("a", [0.5], weight=0)
    with pytest.raises(ValueError, match='the first factor has no category "b" on axis 0'):
        a * b
    assert (a / b)["b", 0] == 0  # an empty numerator
    a.fill(["b", "bad"], 0.5, weight=0)
    np.testing.assert_array_equal((a * b).values()[:, 0], [0, 12, 0, np.nan])
    np.testing.assert_array_equal((a * b).variances()[:3, 0], [0, 5 * 16 + 16 * 9, 0])
    a *= a
    assert (a.values()[1, 0], a.variances()[1, 0], a.nentries) == (9, 90, 5)


def test_a_slice_is_scaled_in_place():
    h = by_sample()
    h["ttbar", :] *= 2
    assert h == by_sample().scale({"ttbar": 2})
    for key, factors in [
        (np.s_[:, 2:4], [1, 1, 1, 3, 3, 1, 1, 1]),
        (np.s_[:, :2], [3, 3, 3, 1, 1, 1, 1, 1]),
        (np.s_[:, 0:], [1, 3, 3, 3, 3, 3, 3, 3]),
        (np.s_[:, hk.overflow], [1, 1, 1, 1, 1, 1, 1, 3]),
        (np.s_[1:, :], [[1], [3], [3]]),
    ]:
        h = by_sample()
        h[key] *= 3
        assert h == by_sample() * factors
    h[...] = h
    assert h == by_sample() * factors


def test_assignment_adds_labels_and_empties_those_that_are_missing():
    h = by_sample()
    h["zjets", :] = h["data", :]
    assert_same_bins(h["zjets", :], h["data", :])
    h[...] = by_sample().group({"mc": ["ttbar", "wjets"]})
    assert list(h.axes[0]) == ["ttbar", "wjets", "data", "zjets", "mc"]
    assert (h.values().sum(1) > 0).tolist() == [False, False, True, False, True]
    runs = hk.Hist(hk.Category(dtype=int), h.axes[1])
    runs[hk.loc(2**60 + 1), :] = h["mc", :]
    assert (list(runs.axes[0]), runs.sum()) == ([2**60 + 1], h["mc", :].sum())


def assign(key, part):
    return lambda h: h.__setitem__(key, part)


MET = by_sample()[0, :]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda h: h.scale({"ttbar": 2, "tt": 2}), KeyError, "no category 'tt'"),
        (lambda h: h.scale({"ttbar": INF}), ValueError, "'ttbar' must be finite"),
        (lambda h: h.scale({"ttbar": "2"}), TypeError, "numeric"),
        (lambda h: h.scale(2), TypeError, "dictionary"),
        (lambda h: h.scale({}, "met"), TypeError, r"\(met\) has edges"),
        (lambda h: h.group({"a": ["tt"]}), KeyError, "no category 'tt'"),
        (lambda h: h.group({"a": ["data"], "b": ["data"]}), ValueError, "count twice"),
        (lambda h: h.group({"data": ["ttbar"]}), ValueError, "label that is in no group"),
        (lambda h: h.group({1: ["ttbar"]}), TypeError, "mix strings and integers"),
        (lambda h: h[0, :].sort(), TypeError, "every axis has edges"),
        (lambda h: h[:, 0].split(), ValueError, "only axis"),
        (lambda h: filled("plain", AXES["integer"]()).split(), TypeError, "needs axis="),
        (lambda h: h.fold_flow("sample"), TypeError, "holds categories"),
        (lambda h: h.__imul__(np.ones(7)), ValueError, r"6 bins \(8 with flow\), not 7"),
        (lambda h: h.__imul__(np.ones((1, 1, 1))), ValueError, "2 axes"),
        (lambda h: h.__imul__([[1], [2], [INF]]), ValueError, "element 2 of the array is inf"),
        (lambda h: h.__itruediv__([[1], [0], [2]]), ValueError, "cannot be 0"),
        (lambda h: h.__imul__(h.rebin(2)), ValueError, "differs"),
        (assign(np.s_["new", :], MET.rebin(2)), ValueError, "6 bins, not 3"),
        (assign(np.s_["new", :], by_sample()), ValueError, "1 axes are sliced"),
        (assign(np.s_["new", :], hk.Hist(MET, exact=True)), ValueError, "an exact histogram"),
        (assign(np.s_[0, :], hk.Hist(hk.Regular(6, 0, 3, flow=False))), ValueError, "flow bins"),
        (assign(np.s_[:, "a"], by_sample()[:, 0]), TypeError, "cannot hold the category"),
        (assign(np.s_[:2, :], by_sample()), KeyError, 'slice .* no category "data"'),
        (assign(..., by_sample().transpose()), ValueError, "order of the axes"),
        (lambda h: h[:, :: hk.rebin(groups=[1, 3])], ValueError, "hold 4 bins.* has 6"),
        (lambda h: h[:, :: hk.rebin(groups=[0, 6])], ValueError, "at least 1"),
        (lambda h: h[:, :: hk.rebin(edges=[0, 0.7])], ValueError, "0.7 is not an edge"),
        (lambda h: h[:: hk.rebin(groups=[1, 2]), :], TypeError, "holds categories"),
        (lambda h: hk.rebin(2, groups=[1]), TypeError, "exactly one"),
    ],
)
def test_mistakes_are_named_and_change_nothing(change, error, message):
    h = by_sample()
    with pytest.raises(error, match=message):
        change(h)
    assert_same_bins(h, by_sample())


def test_a_fixed_axis_gains_no_label():
    h = hk.Hist(hk.Category(["a"], growth=False), MET.axes[0])
    with pytest.raises(KeyError, match="does not grow"):
        h["b", :] = MET


def test_profiles_refuse_arithmetic():
    p = filled("profile", AXES["regular"]())
    for ask in (
        lambda: p * p,
        lambda: p.weights() * p,
        lambda: p * [1, 2],
        lambda: p / [1, 2],
        lambda: p.scale({0: 2}, "n"),
        lambda: p.edit().__enter__(),
        lambda: p.__setitem__(..., p.weights()),
    ):
        with pytest.raises((TypeError, ValueError), match="profile"):
            ask()


def test_uneven_rebinning_in_slices():
    h = with_counts([1, 2, 3, 4])
    assert h[:: hk.rebin(groups=[1, 3])] == h[hk.rebin(edges=[0, 1, 4])] == h.rebin([0, 1, 4])
    assert h[1 :: hk.rebin(groups=np.array([2, 1]))].values(flow=True).tolist() == [1, 5, 4, 0]
    assert by_sample()["data", :: hk.rebin(groups=[2, 4])].axes[0].edges.tolist() == [0, 1, 3]
    released = b"chistkit._tags\nrebin\n)\x81}Vfactor\nK\x02sb."
    assert pickle.loads(released) == hk.rebin(2) == hk.rebin(factor=2)
    assert h[:: pickle.loads(released)].values().tolist() == [3, 7]
    assert repr(pickle.loads(pickle.dumps(hk.rebin(groups=[1, 3])))) == "rebin(groups=(1, 3))"


@pytest.mark.parametrize("exact", [False, True])
def test_edit(exact):
    h = hk.Hist([0, 1, 2], exact=exact).fill([0.5, 1.5, 7], weight=[-2, 3, 4])
    with h.edit() as bins:
        bins.values[bins.values < 0] = 0
        h.title = "clipped"
    with h.edit(flow=True) as bins:
        bins.variances = bins.variances + 1
    assert h.values(flow=True).tolist() == [0, 0, 3, 4]
    assert h.variances(flow=True).tolist() == [1, 5, 10, 17]
    before = h.copy()
    with contextlib.suppress(KeyError), h.edit() as bins:
        bins.values[:] = 7
        raise KeyError
    with pytest.raises(ValueError, match="shape"), h.edit() as bins:
        bins.values = np.ones(3)
    assert h == before
    with pytest.raises(RuntimeError, match="changed"), h.edit():
        h.fill([0.5])
    assert h == before.fill([0.5])


@pytest.mark.parametrize("exact", [False, True])
def test_bare_numbers_never_replace_the_errors_of_weighted_bins(exact):
    h = hk.Hist([0, 1, 2], exact=exact).fill([0.5, 1.5], weight=[1, 0.1])
    with pytest.raises(ValueError, match=r"h\.edit"):
        h[...] = [6, 7]
    with pytest.raises(ValueError, match=r"h\.edit"):
        h[1] *= 2
    assert (h.values().tolist(), h.variances().tolist()) == ([1, 0.1], [1, 0.1 * 0.1])
    h[0] = 0.5
    h[0] = 5
    h[1] = 2, 4
    assert h.variances().tolist() == [5, 4]


@pytest.mark.parametrize(
    ("numbers", "variances"),
    [([3, 0], [3, 0]), ([0.9, 1], [0, 0]), ([2, -1], [0, 0]), ([2, INF], [0, 0])],
)
def test_bare_numbers_are_counts_only_if_all_could_be(numbers, variances):
    h = hk.Hist([0, 1, 2]).fill([0.5, 1.5])
    h[...] = numbers
    assert h.variances().tolist() == with_counts(numbers).variances().tolist() == variances


def test_a_table_of_scale_factors_adds_no_error():
    sf = hk.Hist([0, 1])
    sf[...] = [0.9]
    total = (hk.Hist([0, 1]).fill(np.zeros(10_000)) * sf).sum()
    assert (total.value, total.error) == pytest.approx((9000, 90))


def test_arrays_of_bins_are_read_only():
    h, p = hk.Hist([0, 1]), hk.Profile([0, 1])
    of_both = [read() for g in (h, p) for read in (g.values, g.variances, g.counts)]
    for array in (*of_both, h.values(flow=True), h.bincounts, h.sumw2, h.binerrors, p.spread()):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_empty_combinations_cost_nothing():
    """Dense, these bins would take 1.6 TB."""
    h = hk.Hist(*(hk.Category(range(n)) for n in (1000, 1000, 100)), hk.Regular(998, 0, 1))
    h.fill([1, 900], [2, 800], [3, 70], [0.5, 9], weight=[2, 3])
    h[hk.loc(1), ...] *= 2
    results = [
        h.scale({900: 2}, 0),
        h.group({-1: [1, 900]}, 0).sort(0),
        h.fold_flow(),
        h * h,
        h / np.full((1000, 1, 1), 2),
        h.split(2)[70],
    ]
    assert [one.sum(flow=True).value for one in results] == [10, 7, 7, 25, 3.5, 3]
    assert h.lookup([1, 5], 2, 3, 0.5).tolist() == [4, 0]


def test_a_sum_is_not_taken_for_two_numbers():
    h = with_counts([1, 2])
    total = h.sum()
    for mistake in (
        lambda: h / total,
        lambda: h * total,
        lambda: h.values() / total,
        lambda: total + total,
        lambda: 2 * total,
    ):
        with pytest.raises(TypeError, match="use its value"):
            mistake()
    assert pickle.loads(pickle.dumps(total)) == total


def test_an_axis_is_not_taken_for_the_flow_switch():
    for method in (by_sample().sum, by_sample().edit):
        with pytest.raises(TypeError, match="positional"):
            method("sample")


def test_another_librarys_histogram_is_named_as_such():
    h = with_counts([1, 2])
    theirs = pytest.importorskip("hist").Hist(h)
    for mistake in (h.__add__, h.__imul__, lambda g: hk.merge([g]), lambda g: hk.chi2_test(h, g)):
        with pytest.raises(TypeError, match=r"hist\.Hist"):
            mistake(theirs)


def test_grouping_while_labels_are_added():
    h = hk.Hist(hk.Category()).fill(["a", "b"])

    def members():
        yield from "ab"
        h.fill("c")

    assert h.group({"both": members()}).values().tolist() == [2, 1]
