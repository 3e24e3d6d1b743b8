"""Masks and Weights give what one plain fill for each region and weight gives."""

import pickle

import numpy as np
import pytest
from filling import CPU_PATHS, exact_sums, filler, to_device

import histkit as hk

AXES = {
    "regular": [hk.Regular(12, -2, 2, name="x")],
    "few bins": [hk.Regular(2, -2, 2, name="x")],
    "variable, no flow": [hk.Variable([-2, -1.9, 0, 0.3, 1], name="x", flow=False)],
    "two": [hk.Regular(5, -2, 2, name="x"), hk.Regular(4, -1, 1, name="y", overflow=False)],
    "large": [hk.Regular(1500, -2, 2, name="x")],
    "labels": [hk.Category([2, 0], name="id"), hk.Regular(6, -2, 2, name="x")],
    "labels alone": [hk.Category(dtype=int, name="id")],
    "none": [],
}
KINDS = {
    "sums": hk.Hist,
    "exact": lambda *axes: hk.Hist(*axes, exact=True),
    "profile": hk.Profile,
    "clamped": lambda *axes: hk.Hist(*axes, overflow=True),
}


class Analysis:
    """Random events. Each column comes as it is given to a fill, and spread over the entries."""

    def __init__(self, seed, n=None):
        self.rng = rng = np.random.default_rng(seed)
        self.n = self.pick(0, 1, 70, 700, 2100, 4500) if n is None else n
        mean = self.pick(None, None, 0.2, 3)
        self.counts = np.ones(self.n, int) if mean is None else rng.poisson(mean, self.n)
        self.offsets = None if mean is None else np.append(0, self.counts.cumsum())
        self.regions, self.in_region = self.make_set(hk.Masks, self.pick(0, 1, 3, 5), self.truths)
        k = self.pick(0, 1, 2, 5, 9, 17, 35) or (0 if self.regions else 3)
        self.weights, self.weight_of = self.make_set(hk.Weights, k, self.numbers)
        self.factor = self.pick((None, 1), (0.5, 0.5), self.column(self.numbers))

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def truths(self, shape):
        return self.rng.random(shape) < self.pick(0, 0.05, 0.5, 0.9, 1)

    def numbers(self, shape):
        """Their sums are exact in any order."""
        kind = self.pick("f8", "f8", "f4", "f4", "u1", "i4", "f2", ">f8")
        return (self.rng.integers(-8 * (kind != "u1"), 24, shape) / 4).astype(kind)

    def column(self, make, *width, of_objects=None):
        of_objects = self.rng.random() < 0.3 if of_objects is None else of_objects
        if of_objects and self.offsets is not None:
            values = make((self.offsets[-1], *width))
            return hk.Jagged(values, self.pick(self.offsets, self.offsets.copy())), values
        values = self.pick(np.ascontiguousarray, np.asfortranarray)(make((self.n, *width)))
        return values, values.repeat(self.counts, axis=0)

    def make_set(self, kind, k, make):
        labels = [f"{kind.__name__}{i}" for i in self.rng.permutation(k)]
        if not k:
            return None, {"only": True}
        if self.rng.random() < 0.5:
            given, spread = self.column(make, k)
            return kind(given, labels), dict(zip(labels, spread.T, strict=True))
        of_objects = self.pick(False, None)
        columns = {label: self.column(make, of_objects=of_objects) for label in labels}
        if self.rng.random() < 0.3:
            columns[labels[0]] = (True, True) if kind is hk.Masks else (2, 2)
        given, spread = ({label: c[i] for label, c in columns.items()} for i in (0, 1))
        return kind(given), spread

    def plot(self, kind, axes):
        """An empty histogram, the arguments of its fill, and what that must give."""
        sets = [hk.Category(name="region"), hk.Category(name="variation")]
        h = KINDS[kind](*self.pick([*AXES[axes], *sets], [*sets[::-1], *AXES[axes]]))
        columns = {axis.name: self.coordinate(axis.name) for axis in AXES[axes]}
        if kind == "profile":
            columns["value"] = self.coordinate("value")
        # One column must be per object, if only a mask that keeps them all.
        everything = self.column(lambda shape: np.ones(shape, bool), of_objects=True)
        mask = self.pick(everything, self.column(self.truths, of_objects=True))
        if any(isinstance(given, hk.Jagged) for given, _ in columns.values()):
            mask = self.pick((None, everything[1]), self.column(self.truths))
        given, spread = ({name: c[i] for name, c in columns.items()} for i in (0, 1))
        if self.rng.random() < 0.5:  # so that its blocks are not in the fill's order
            last = {"region": [*self.in_region][-1], "variation": [*self.weight_of][-1]}
            h.fill(**dict.fromkeys(columns, 0), **last)
        expected = h.copy()
        for region, inside in self.in_region.items():
            for variation, w in self.weight_of.items():
                weight = np.asarray(w, float) * np.asarray(self.factor[1], float)
                named = {"region": region, "variation": variation, "mask": mask[1] & inside}
                expected.fill(**spread, **named, weight=weight)
        given |= {"region": self.regions or "only", "variation": self.weights or "only"}
        return h, given | {"weight": self.factor[0], "mask": mask[0]}, expected

    def coordinate(self, name):
        if name == "id":
            return self.column(lambda shape: self.rng.integers(4, size=shape))
        if name == "y" and self.rng.random() < 0.5:
            return (self.pick(-5, 0.1, 5),) * 2
        odd = [0] * 30 + [np.nan, np.inf] * (name != "value")
        return self.column(
            lambda shape: self.rng.normal(size=shape) + self.rng.choice(odd, shape),
            of_objects=self.rng.random() < 0.8,
        )


def assert_same(h, expected):
    assert (h.nentries, h.nfills) == (expected.nentries, expected.nfills)
    assert [list(axis) for axis in h.axes] == [list(axis) for axis in expected.axes]
    if not isinstance(h, hk.Profile):
        assert h == expected
        return
    np.testing.assert_array_equal(h.counts(flow=True), expected.counts(flow=True))
    np.testing.assert_allclose(h.values(flow=True), expected.values(flow=True), atol=1e-9)
    np.testing.assert_allclose(h.variances(True), expected.variances(True), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axes", AXES)
def test_one_plain_fill_for_each_region_and_weight(fill, kind, axes):
    for seed in range(6 if kind == "sums" else 3):
        analysis = Analysis([seed, list(KINDS).index(kind), list(AXES).index(axes)])
        h, given, expected = analysis.plot(kind, axes)
        assert_same(fill(h, **given), expected)


PLACES = [*CPU_PATHS, *(pytest.param(p, marks=pytest.mark.gpu) for p in ("host", "device"))]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("seed", range(8))
def test_many_fills_that_share_them(monkeypatch, place, seed):
    filler(place if place in CPU_PATHS else "portable", monkeypatch)
    first, second = Analysis(seed, 3000), Analysis(seed + 100, 3000)
    plots = [
        a.plot(a.pick(*KINDS), a.pick(*AXES)) for _ in range(3) for a in (first, second, first)
    ]
    moved = {}
    for _, given, _ in plots:
        moved |= {id(x): to_device(x) if place == "device" else x for x in given.values()}
    fills = [(h, {name: moved[id(x)] for name, x in given.items()}) for h, given, _ in plots]
    hk.fill_many(fills, device=None if place in CPU_PATHS else 0, threads=1 + seed % 3)
    for h, _, expected in plots:
        assert_same(h, expected)


def varied(*axes, make=hk.Hist):
    return make(*axes, hk.Category(name="region"), hk.Category(name="variation"))


@pytest.mark.parametrize("kind", ["sums", "exact", "profile"])
@pytest.mark.parametrize(("nbins", "r", "k"), [(30, 70, 3), (3000, 5, 37), (60_000, 2, 5)])
def test_threads_and_paths_give_the_same_bits(monkeypatch, kind, nbins, r, k):
    """Sizes that take several tasks, with one histogram filled twice."""
    rng, n = np.random.default_rng(0), 30_000
    x, w = rng.uniform(size=n), rng.lognormal(0, 2, (n, k))
    k = k if kind == "sums" else min(k, 5)
    sets = (
        hk.Masks(rng.random((n, r)) < 0.2, map(str, range(r))),
        hk.Weights(w[:, :k], [*map(str, range(k))]),
    )
    named = {"weight": x + 1} | ({"value": w[:, 0]} if kind == "profile" else {})
    results = []
    for path in CPU_PATHS:
        filler(path, monkeypatch)
        h = varied(hk.Regular(nbins, 0, 1), make=KINDS[kind])
        hk.fill_many([(h, x, *sets, named), (h, 1 - x, *sets, named)], threads=3)
        results.append(h)
        if path == "reference":
            continue
        assert (h.nfills, h) == (results[0].nfills, results[kind != "exact"])
    np.testing.assert_allclose(results[1].values(), results[0].values(), rtol=1e-11)


def test_the_accuracy_rule(fill):
    """Each bin is judged by its own weights, beside bins and variations that are far heavier."""
    rng, n = np.random.default_rng(0), 20_000
    cells = rng.integers(8, size=n)
    w = (rng.normal(size=(n, 9)) * 10.0 ** rng.integers(-9, 9, 9)).astype("f4")
    factor, inside = rng.normal(size=n) * 1e-3**cells, rng.random(n) < 0.7
    h = varied(hk.Integer(0, 8))
    fill(h, cells, hk.Masks({"r": inside}), hk.Weights(w, [*"abcdefghi"]), weight=factor)
    for k in range(9):
        terms, at = (factor * w[:, k])[inside], cells[inside]
        for got, added in (h.values(), terms), (h.variances(), terms * terms):
            error = abs(got[:, 0, k] - exact_sums(at, added, 8))
            assert np.all(error <= 1e-12 * np.bincount(at, abs(added)))


def test_exact_sums_of_a_long_fill_and_of_extreme_products(fill):
    n, w = 2**21 + 2**19, np.nextafter(2.0**17, 0)
    h = varied([0, 1], make=KINDS["exact"])
    fill(h, np.broadcast_to(0.0, n), "all", hk.Weights({"a": -w, "b": 3}), threads=1)
    assert h.values().ravel().tolist() == [-w * n, 3 * n]
    extreme = np.tile([1e-200, 1e200, -1e200, 1e-150], 25)
    sets = hk.Masks({"all": True}), hk.Weights({"a": 1e-150, "b": 1e100, "c": 1e200})
    fill(h.reset(), np.zeros(100), *sets, weight=extreme)
    np.testing.assert_allclose(h[0, "all", :].values()[[0, 1, 2]][:1], [25e-300], rtol=1e-14)
    assert np.isnan(h[0, "all", "c"])


def test_a_bad_weight_spoils_only_its_own_bin(fill):
    x, w = np.arange(600) % 3, np.ones((600, 9))
    w[0, 4], w[1, 5] = np.nan, np.inf
    regions = hk.Masks({"in": np.ones(600, bool), "out": np.arange(600) > 1})
    values = fill(varied(hk.Integer(0, 3)), x, regions, hk.Weights(w, [*"abcdefghi"])).values()
    assert np.argwhere(~np.isfinite(values)).tolist() == [[0, 0, 4], [1, 0, 5]]


@pytest.mark.parametrize("n", [0, 3])
def test_labels_are_admitted_in_order_even_if_nothing_passes(fill, n):
    h = hk.Hist([0, 1], hk.Category(), hk.Category(dtype=int))
    none = np.zeros(n, bool)
    fill(h, np.zeros(n), hk.Masks({"z": none, "a": none}), hk.Weights(np.ones((n, 2)), [7, -1]))
    assert (list(h.axes[1]), list(h.axes[2]), h.nfills) == (["z", "a"], [7, -1], 0)


def test_up_to_1024_masks(fill):
    matrix = np.arange(1025)[None, :] > np.arange(50)[:, None]
    h = fill(hk.Hist(hk.Category(dtype=int)), hk.Masks(matrix[:, :1024], range(1024)))
    assert h.values().tolist() == matrix[:, :1024].sum(0).tolist()
    with pytest.raises(ValueError, match="limit of 1024"):
        fill(h, hk.Masks(matrix, range(1025)))


def test_a_member_that_lacks_a_value_leaves_the_others_alone():
    ak = pytest.importorskip("awkward")
    regions = hk.Masks({"all": True, "some": [True, None, True]})
    weights = hk.Weights({"a": [1, 2, 4], "b": ak.Array([8, 16, None])})
    h = varied([0, 1]).fill(np.zeros(3), regions, weights)
    assert h.values()[0].tolist() == [[7, 24], [5, 8]]
    jets = ak.Array([[0, 0], [0], [0, 0]])
    regions = hk.Masks({"all": jets == 0, "some": ak.Array([None, [True], [None, True]])})
    weights = hk.Weights({"a": ak.Array([[1, 2], [4], None]), "b": ak.Array([[8, 8], None, None])})
    h = varied([0, 1]).fill(jets, regions, weights)
    assert (h.values()[0].tolist(), h.nfills) == ([[7, 16], [4, 0]], 8)
    h = varied([0, 1]).fill(0, "r", hk.Weights([[1, None], [2, 4], [None, None]], ["a", "b"]))
    assert (h.values().ravel().tolist(), h.nfills) == ([3, 4], 4)


def test_awkward_lists_are_a_matrix_for_events_or_for_objects():
    ak = pytest.importorskip("awkward")
    jets, scales = ak.Array([[0, 0], [], [0]]), ak.Array([[1, 2], [9, 9], [4, 8]])
    assert varied([0, 1]).fill(jets, "r", hk.Weights(scales, [*"ab"])).values().tolist() == [
        [[6, 12]]
    ]
    of_jets = hk.Weights(ak.unflatten(ak.to_regular(scales), [2, 0, 1]), [*"ab"])
    assert varied([0, 1]).fill(jets, "r", of_jets).values().tolist() == [[[14, 19]]]
    assert varied([0, 1]).fill(jets[:0], "r", hk.Weights(scales[:0], [*"ab"])).nbins == (1, 1, 2)


def test_with_offsets_flat_members_are_for_events(fill):
    sets = hk.Masks({"r": np.array([True, False, True])}), hk.Weights({"v": np.array([1, 2, 4])})
    assert fill(varied([0, 1]), np.zeros(3), *sets, offsets=np.array([0, 2, 3, 3])).integral() == 2


ONES, TRUE = np.ones(3), np.ones(3, bool)
LISTS = hk.Jagged(ONES, np.array([0, 1, 1, 3]))


@pytest.mark.parametrize(
    ("name", "make", "error", "cause"),
    [
        ("variation", lambda: hk.Weights({"a": ONES, "up": ONES[:2]}), ValueError, "'up' has 2"),
        ("region", lambda: hk.Masks({"a": TRUE, "cr": TRUE[:1]}), ValueError, "'cr' has 1"),
        (
            "region",
            lambda: hk.Masks({"sr": TRUE[:2], "cr": TRUE[:2]}),
            ValueError,
            'the region "sr" has 2',
        ),
        ("region", lambda: hk.Masks({"a": TRUE, "cr": ONES}), TypeError, "'cr' must be Boolean"),
        ("region", lambda: hk.Masks({"cr": None}), TypeError, "the region 'cr' is None"),
        ("region", lambda: hk.Masks({}), ValueError, "at least one region"),
        ("region", lambda: hk.Masks({1: TRUE}), TypeError, "has string categories"),
        ("region", lambda: hk.Masks({"a": TRUE, 1: TRUE}), TypeError, "mix strings and integers"),
        ("region", lambda: hk.Weights({"a": ONES}), ValueError, "at most one hk.Weights"),
        ("variation", lambda: hk.Weights({"up": ["x"] * 3}), TypeError, "'up' must hold numbers"),
        (
            "variation",
            lambda: hk.Weights({"up": np.ones((3, 2))}),
            ValueError,
            "'up' must have one",
        ),
        ("variation", lambda: hk.Weights(np.ones((3, 2)), "aa"), TypeError, "a list of labels"),
        ("variation", lambda: hk.Weights(np.ones((3, 2)), [*"aa"]), ValueError, "the label 'a'"),
        ("variation", lambda: hk.Weights(np.ones((2, 3)), [*"ab"]), ValueError, r"\(2, 3\), but 2"),
        ("variation", lambda: hk.Weights(ONES, [*"abc"]), ValueError, r"shape \(3,\), but 3"),
        ("variation", lambda: hk.Weights(LISTS, [*"ab"]), ValueError, "lists of 0 to 2 values"),
        ("variation", lambda: hk.Weights([ONES] * 3, [*"abc"]), TypeError, "rows or columns"),
        ("variation", lambda: hk.Weights(np.ones((3, 2))), TypeError, "its columns' labels"),
        ("variation", lambda: hk.Weights({"unknown": ONES}), KeyError, "no category .unknown"),
        (
            "variation",
            lambda: hk.Weights({"a": LISTS, "b": hk.Jagged(ONES, np.array([0, 1, 2, 3]))}),
            ValueError,
            "'a' and the weight 'b' differ in the number of objects",
        ),
        ("weight", lambda: np.ones((3, 2)), ValueError, "`weight` multiplies them all"),
        (
            "weight",
            lambda: hk.Weights({"a": ONES}),
            TypeError,
            "for a category axis, not the weight",
        ),
        ("mask", lambda: hk.Masks({"a": TRUE}), TypeError, "for a category axis, not the mask"),
        ("x", lambda: hk.Masks({"a": TRUE}), TypeError, "for a category axis, not axis 0"),
    ],
)
def test_mistakes_name_the_member_and_change_nothing(fill, name, make, error, cause):
    labels = hk.Category(["a", "b"], name="variation", growth=False)
    h = hk.Hist(hk.Regular(1, 0, 2, name="x"), hk.Category(name="region"), labels)
    given = {"x": ONES, "region": hk.Masks({"new": TRUE}), "variation": hk.Weights({"a": ONES})}
    with pytest.raises(error, match=cause):
        fill(h, **given | {name: make()})
    assert (list(h.axes[1]), h.nfills) == ([], 0)


def test_they_hold_the_callers_arrays_and_can_be_pickled():
    w = np.ones(2)
    weights, h = hk.Weights({np.str_("a"): w}), hk.Hist(hk.Category())
    h.fill(weights)
    w *= 2
    assert h.fill(weights).fill(pickle.loads(pickle.dumps(weights)))["a"] == 10
    assert (weights.labels, repr(weights)) == (("a",), "<histkit.Weights ['a']>")
