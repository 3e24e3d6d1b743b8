"""Each kind of axis and of cell, with each operation and each way to store or merge.

A pair must give what NumPy gives, or be refused by name. The axis under test is the first of three.
"""

import copy
import pickle
import re
from functools import partial

import numpy as np
import pytest
from file_helpers import assert_identical, histkit, in_empty_folder  # noqa: F401

import histkit as hk

# The axis, and a coordinate in each of its bins.
AXES = {
    "regular": (partial(hk.Regular, 4, 0, 4), [0.5, 1.5, 2.5, 3.5]),
    "log": (partial(hk.Log, 4, 1, 1e4), [2.0, 20, 200, 2000]),
    "variable": (partial(hk.Variable, [0, 1, 3, 4, 9]), [0.5, 2, 3, 8]),
    "infinite": (partial(hk.Variable, [-np.inf, 1, 3, 4, np.inf]), [-7.0, 2, 3, 80]),
    "integer": (partial(hk.Integer, -1, 3), [-1, 0, 1, 2]),
    "no flow": (partial(hk.Regular, 4, 0, 4, flow=False), [0.5, 1.5, 2.5, 3.5]),
    "no underflow": (partial(hk.Variable, [0, 1, 3, 4, 9], underflow=False), [0.5, 2, 3, 8]),
    "strings": (partial(hk.Category, ["a", "b", "c", "d"]), ["a", "b", "c", "d"]),
    "integers": (partial(hk.Category, [-5, 7, 11, 2**40]), [-5, 7, 11, 2**40]),
    "boolean": (hk.Boolean, [False, True]),
}
CATEGORIES = {"strings", "integers", "boolean"}
EDGES = set(AXES) - CATEGORIES
CELLS = {"plain": hk.Hist, "exact": partial(hk.Hist, exact=True), "profile": hk.Profile}
N = 600


class Case:
    """Entries in visible bins, with weights and values whose sums are never rounded."""

    def __init__(self, axis, cell):
        self.axis, self.cell = axis, cell
        self.coordinates = AXES[axis][1]
        rng = np.random.default_rng(3)
        self.shape = (len(self.coordinates), 3, 2)
        self.bins = tuple(rng.integers(0, n, N) for n in self.shape)
        self.w, self.y = rng.integers(1, 9, N) / 4, rng.integers(-40, 40, N) / 2
        self.sumw, self.sumw2, self.sumwy = map(self.add, (self.w, self.w**2, self.w * self.y))

    def add(self, terms):
        sums = np.zeros(self.shape)
        np.add.at(sums, self.bins, terms)
        return sums

    def empty(self):
        others = hk.Regular(3, 0, 3, name="x"), hk.Category([0, 1], name="s")
        h = CELLS[self.cell](AXES[self.axis][0](name="tested"), *others, title="T")
        h.attrs["lumi"] = 59.8
        return h

    def columns(self, rows=slice(None)):
        a, x, s = (bins[rows] for bins in self.bins)
        columns = {"tested": np.array(self.coordinates)[a], "x": x + 0.5, "s": s}
        value = {"value": self.y[rows]} if self.cell == "profile" else {}
        return columns | value | {"weight": self.w[rows]}

    def filled(self, rows=slice(None)):
        return self.empty().fill(**self.columns(rows))

    def parts(self):
        return [self.filled(slice(i, None, 3)) for i in range(3)]

    def check(self, h, pool=lambda bins: bins):
        """h holds the entries, once `pool` has moved or added up their bins."""
        assert (h.title, dict(h.attrs)) == ("T", {"lumi": 59.8})
        assert (h.exact, isinstance(h, hk.Profile)) == (
            self.cell == "exact",
            self.cell == "profile",
        )
        if self.cell == "profile":
            np.testing.assert_allclose(h.values(), pool(self.sumwy) / pool(self.sumw), atol=1e-12)
            h = h.weights()
        np.testing.assert_array_equal(h.values(), pool(self.sumw), strict=True)
        np.testing.assert_array_equal(h.variances(), pool(self.sumw2), strict=True)

    def run(self, operation, refusing):
        """The result, or None after a refusal that names the axis or the profile."""
        h = self.filled()
        names = {self.axis: "tested", self.cell: self.cell}
        causes = [name for kind, name in names.items() if kind in refusing]
        if not causes:
            return operation(h)
        with pytest.raises((TypeError, ValueError), match=re.compile("|".join(causes), re.I)):
            operation(h)
        assert_identical(h, self.filled())
        return None


@pytest.fixture(params=[(a, c) for a in AXES for c in CELLS], ids="-".join)
def case(request):
    return Case(*request.param)


def in_pairs(bins):
    return bins[::2] + bins[1::2]


def assigned(h):
    other = h.copy().reset()
    other[:, :, 0], other[:, :, 1] = h[:, :, 1], h[:, :, 0]
    return other


def grouped(h):
    return h.group({"all": list(h.axes[0])}, axis="tested")


# The operation, the same on an array, and the kinds that refuse it.
POOLING = {
    "copy": (copy.deepcopy, lambda b: b, ()),
    "add": (lambda h: h + h.copy().reset(), lambda b: b, ()),
    "pick": (lambda h: h[1, ...], lambda b: b[1], ()),
    "cut": (lambda h: h[1:, ...], lambda b: b[1:], ()),
    "sum": (lambda h: h[::sum, ...], lambda b: b.sum(0), ()),
    "project on it": (lambda h: h.project("tested"), lambda b: b.sum((1, 2)), ()),
    "project it out": (lambda h: h.project("s", "x"), lambda b: b.sum(0).T, ()),
    "transpose": (lambda h: h.transpose(), lambda b: b.T, ()),
    "rebin": (lambda h: h.rebin(2, axis="tested"), in_pairs, CATEGORIES),
    "rebin in groups": (lambda h: h[:: hk.rebin(groups=[2, 2]), ...], in_pairs, CATEGORIES),
    "restrict another": (lambda h: h.restrict(1, 3, axis="x"), lambda b: b[:, 1:], ()),
    "group": (grouped, lambda b: b.sum(0, keepdims=True), EDGES),
    "sort": (lambda h: h.sort(axis="tested"), lambda b: b, EDGES),
    "split": (lambda h: list(h.split("tested").values())[1], lambda b: b[1], EDGES),
    "split on two": (lambda h: [*h.split("s", "tested").values()][1], lambda b: b[1, :, 0], EDGES),
    "assign": (assigned, lambda b: b[..., ::-1], ()),
}


@pytest.mark.parametrize("name", POOLING)
def test_operations_that_pool_entries(case, name):
    operation, on_array, refusing = POOLING[name]
    if (result := case.run(operation, refusing)) is not None:
        case.check(result, on_array)


def test_what_is_cut_off_folds_back_from_the_flow_bins_that_exist(case):
    if (h := case.run(lambda h: h[1:3, ...].fold_flow("tested"), CATEGORIES)) is not None:
        under, over = h.axes[0].traits.underflow, h.axes[0].traits.overflow
        case.check(h, lambda b: np.stack([b[1] + under * b[0], b[2] + over * b[3]]))


def test_a_pattern_needs_strings(case):
    if case.axis == "strings":
        case.check(case.filled()[{"tested": "[bc]*"}], lambda b: b[1:3])
    else:
        with pytest.raises((TypeError, KeyError), match=r"has edges|matches none"):
            case.filled()[{"tested": "[bc]*"}]


def band_along_it(h):
    nominal, other, *_ = h.axes[0]
    return h.band("tested", nominal, over="s", hessian=[other], statistical=False)[0]


def edited(h):
    with h.edit() as bins:
        bins.values[0] = 0
    return h


def volumes(case):
    return np.diff(case.empty().axes[0].edges)[:, None, None]


def chi2_with_itself(h):
    return np.array(hk.chi2_test(h, h * 2)[:2])


def weighted_mean(case):
    axis = case.empty().axes[0]
    points = np.array(list(axis)) if case.axis == "integer" else axis.centers
    return np.average(points, weights=case.sumw.sum((1, 2)))


NO_CENTRES = CATEGORIES | {"infinite"}
# The operation, its counts or numbers, and the kinds that refuse it beside a profile.
ARITHMETIC = {
    "subtract": (lambda h: h - h - h, lambda c: -c.sumw, ()),
    "multiply": (lambda h: h * h, lambda c: c.sumw**2, ()),
    "divide": (lambda h: h / (h + h), lambda c: c.sumw * 0 + 0.5, ()),
    "minus its projection": (
        lambda h: h - h.project("tested"),
        lambda c: c.sumw - c.sumw.sum((1, 2), keepdims=True),
        (),
    ),
    "broadcast along it": (lambda h: h * h.project("s", "x"), lambda c: c.sumw * c.sumw.sum(0), ()),
    "a projection over it": (
        lambda h: h.project("s", "tested") / h,
        lambda c: c.sumw.sum(1, keepdims=True) / c.sumw,
        (),
    ),
    "numbers": (lambda h: 1 - (h + 0.5), lambda c: 0.5 - c.sumw, ()),
    "negate": (lambda h: -h, lambda c: -c.sumw, ()),
    "normalize along it": (lambda h: h.normalize(axis=0), lambda c: c.sumw / c.sumw.sum(0), ()),
    "band along it": (band_along_it, lambda c: abs((c.sumw[1] - c.sumw[0]).sum(1)), EDGES),
    "band beside it": (
        lambda h: h.band("s", 0, envelope=[1])[1],
        lambda c: np.hypot(c.sumw2[..., 0] ** 0.5, np.diff(c.sumw)[..., 0].clip(0)),
        (),
    ),
    "profile of it": (
        lambda h: h.profile("x", "s").project("x").sum().value,
        weighted_mean,
        NO_CENTRES,
    ),
    "times a number": (lambda h: h * 3, lambda c: c.sumw * 3, ()),
    "over an array": (lambda h: h / [2, 4], lambda c: c.sumw / [2, 4], ()),
    "scale a label": (lambda h: h.scale({1: 5}, axis="s"), lambda c: c.sumw * [1, 5], ()),
    "edit": (edited, lambda c: np.concatenate([c.sumw[:1] * 0, c.sumw[1:]]), ()),
    "normalize": (lambda h: h.normalize(), lambda c: c.sumw / c.sumw.sum(), ()),
    "density": (
        lambda h: h.normalize(width=True),
        lambda c: c.sumw / c.sumw.sum() / volumes(c),
        {"infinite"},
    ),
    "cumulative": (lambda h: h.cumulative(axis=0), lambda c: c.sumw.cumsum(0), CATEGORIES),
    "integral": (lambda h: h.integral(), lambda c: c.sumw.sum(), ()),
    "mean": (lambda h: h.mean("tested"), weighted_mean, NO_CENTRES),
    "efficiency": (lambda h: hk.efficiency(h, h + h)[0], lambda c: c.sumw * 0 + 0.5, ()),
    "poisson": (lambda h: h.poisson_interval()[0] < h.values(), lambda c: c.sumw > 0, ()),
    "chi2": (chi2_with_itself, lambda c: [0, c.sumw.size - 1], ()),
    "significance": (
        lambda h: hk.significance(h, h)[0],
        lambda c: np.sqrt(2 * c.sumw.sum() * (2 * np.log(2) - 1)),
        (),
    ),
}


@pytest.mark.parametrize("name", ARITHMETIC)
def test_operations_on_counts(case, name):
    operation, expected, refusing = ARITHMETIC[name]
    result = case.run(operation, {"profile", *refusing})
    if isinstance(result, hk.Hist):
        assert result.exact == (case.cell == "exact")
        result = result.values()
    if result is not None:
        np.testing.assert_allclose(result, expected(case), rtol=1e-14, atol=1e-12)


def test_lookup_and_pictures(case):
    h = case.filled()
    assert h.lookup(tested=case.coordinates[1], x=2.5, s=0) == h.values()[1, 2, 0]
    assert "tested" in str(h)
    assert h.project("tested")._repr_svg_().startswith("<svg")


def test_each_engine(case, fill):
    columns = case.columns()
    h = case.empty()
    fill(h, **columns, mask=np.arange(N) < 100)
    fill(h, **case.columns(slice(100, None)))
    case.check(h)


def by_files(parts, layout, merge):
    for i, part in enumerate(parts):
        part.save(f"{i}.h5", "h", format=layout)
    merge("sum.h5", [f"{i}.h5" for i in range(len(parts))])
    return hk.load("sum.h5", "h")


def by_command(output, inputs):
    histkit("merge", "-j", 2, "--format", "uhi", output, *inputs)


def by_dask(case):
    dask = pytest.importorskip("histkit.dask")
    array = pytest.importorskip("dask.array")
    columns = {name: array.from_array(column, 250) for name, column in case.columns().items()}
    return dask.fill(case.empty(), **columns).compute(scheduler="synchronous")


def by_fill_many(case):
    h = case.empty()
    hk.fill_many([(h, case.columns(slice(i, None, 2))) for i in range(2)])
    return h


MERGES = {
    "memory": lambda case: hk.merge(case.parts()),
    "pickles": lambda case: sum(pickle.loads(pickle.dumps(case.parts()))),
    "fhist files": lambda case: by_files(case.parts(), "fhist", hk.merge_files),
    "uhi files": lambda case: by_files(case.parts(), "uhi", hk.merge_files),
    "the command": lambda case: by_files(case.parts(), "fhist", by_command),
    "dask": by_dask,
    "fill_many": by_fill_many,
}


@pytest.mark.parametrize("name", MERGES)
def test_merging(case, name):
    total = MERGES[name](case)
    case.check(total)
    assert (total.axes, total.nentries) == (case.empty().axes, N)


def test_storing(case):
    h = case.filled()
    assert_identical(pickle.loads(pickle.dumps(h)), h)
    for layout in ("fhist", "uhi"):
        h.save(f"{layout}.h5", "h", format=layout)
        assert_identical(hk.load(f"{layout}.h5", "h"), h)
    assert histkit("diff", "fhist.h5", "uhi.h5").stdout == ""


@pytest.mark.parametrize("other", CELLS)
def test_only_one_kind_of_cell_merges(case, other):
    h, part = case.filled(), Case(case.axis, other).filled()
    if other != case.cell:
        with pytest.raises((TypeError, ValueError), match=r"exact|profile"):
            h += part
    else:
        h += part.reset()
    case.check(h)
