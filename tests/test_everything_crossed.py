"""Each kind of axis and of cell, with each operation and each way to store or merge.

A pair must give what NumPy gives, or be refused by name. The axis under test is the first of three.
"""

import copy
import ctypes
import itertools
import operator
import os
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from crossing import AXES, CATEGORIES, CELLS, EDGES, Case, N
from file_helpers import assert_identical, histkit, in_empty_folder  # noqa: F401
from filling import to_device
from paths import BUILD

import histkit as hk


@pytest.fixture(params=[(a, c) for a in AXES for c in CELLS], ids="-".join)
def case(request):
    return Case(*request.param)


# ---- Operations ----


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
    "normalize beside it": (
        lambda h: h.normalize(axis=("s", "x")),
        lambda c: c.sumw / c.sumw.sum((1, 2), keepdims=True),
        (),
    ),
    "band along it": (band_along_it, lambda c: abs((c.sumw[1] - c.sumw[0]).sum(1)), EDGES),
    "band beside it": (
        lambda h: h.band("s", 0, envelope=[1])[1],
        lambda c: np.hypot(c.sumw2[..., 0] ** 0.5, np.diff(c.sumw)[..., 0].clip(0)),
        (),
    ),
    "spread beside it": (
        lambda h: h.band("s", 0, rms=[(0, 1)], statistical=False)[0],
        lambda c: c.sumw.std(2, ddof=1),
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


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def put(request):
    """Moves a column to where the work is to be done."""
    return to_device if request.param == "gpu" else lambda column: column


def on_host(array):
    if isinstance(array, hk.DeviceCounts):
        return pytest.importorskip("cupy").asarray(array).get()
    return array


def test_lookup(case, put):
    h, x, s = case.filled(), np.array([2.5, 0.5, -7]), np.array([0, 1, 1])
    point = case.coordinates[1]
    assert h.lookup(tested=point, x=2.5, s=0) == h.values()[1, 2, 0]
    tested = point if case.axis == "strings" else put(np.full(3, point))
    for clamp, outside in ((False, np.nan), (True, case.values()[1, 0, 1])):
        found = on_host(h.lookup(tested=tested, x=put(x), s=put(s), clamp=clamp))
        np.testing.assert_allclose(found, [*case.values()[1, [2, 0], [0, 1]], outside], atol=1e-12)


@pytest.mark.gpu
def test_results_that_stay_on_the_gpu(case):
    h = case.filled(slice(100)).fill_gpu(**case.columns(slice(100, None)))
    values, variances = on_host(h.gpu_values()), on_host(h.gpu_variances())
    np.testing.assert_allclose(values, case.values(), atol=1e-12)
    np.testing.assert_allclose(variances, case.variances(), rtol=1e-10)
    case.check(h)


def test_prebin(case, put):
    columns = {name: put(case.columns()[name]) for name in ("tested", "x", "s")}
    if (binned := case.run(lambda h: h.prebin(**columns), {"exact", "profile"})) is not None:
        ordered = binned.sum(put(case.w[binned.order]), ordered=True)
        for values, variances in (binned.sum(put(case.w)), ordered):
            np.testing.assert_array_equal(on_host(values), case.sumw, strict=True)
            np.testing.assert_array_equal(on_host(variances), case.sumw2, strict=True)


# ---- Pictures ----


def svg_texts(h):
    return list(ElementTree.fromstring(h._repr_svg_()).itertext())


def test_text_and_svg(case):
    h = case.filled()
    assert "tested" in str(h)
    for part in (h, h.project("tested"), h.project("x", "tested")):
        assert "tested" in " ".join(svg_texts(part))
    if case.axis in {*CATEGORIES, "labelled"}:  # with the labels of s, it is drawn as a table
        numbers = {f"{value:g}" for value in case.values(lambda bins: bins.sum(1)).ravel()}
        assert numbers <= set(svg_texts(h.project("tested", "s")))


@pytest.fixture
def figure():
    pytest.importorskip("mplhep")
    return pytest.importorskip("matplotlib.figure").Figure()


def points_in(ax):
    ((points, _, _),) = ax.containers
    return points.get_ydata().astype(float)


def along_it(bins):
    return bins.sum((1, 2))


def test_a_plot(case, figure):
    ax = figure.subplots()
    case.filled().project("tested").plot(ax, histtype="errorbar")
    np.testing.assert_allclose(points_in(ax), case.values(along_it), atol=1e-12)
    assert ax.get_xlabel() == "tested"


def test_a_comparison(case, figure):
    def compare(h):
        data, mc = h[:, 0, :].project("tested"), h.project("s", "tested")
        return hk.plot_comparison(data, mc, axes=figure.subplots(2))[1]

    if (panels := case.run(compare, {"profile"})) is not None:
        data = case.sumw[:, 0].sum(1)
        np.testing.assert_array_equal(points_in(panels[0]), data)
        np.testing.assert_allclose(points_in(panels[1]), data / along_it(case.sumw))


# ---- Fills ----


def test_each_engine(case, fill):
    columns = case.columns()
    h = case.empty()
    fill(h, **columns, mask=np.arange(N) < 100)
    fill(h, **case.columns(slice(100, None)))
    case.check(h)


def test_regions_and_variations_beside_it(case, fill):
    regions = {"most": np.arange(N) % 5 > 0, "late": np.arange(N) > 100}
    varied = {"nominal": np.ones(N), "up": np.arange(N) % 3 + 0.5}
    h = case.empty(hk.Category(name="region"), hk.Category(name="variation"))
    fill(h, **case.columns(), region=hk.Masks(regions), variation=hk.Weights(varied))
    assert h.nentries == 2 * sum(map(np.sum, regions.values()))
    for r, v in itertools.product(regions, varied):
        Case(case.axis, case.cell, regions[r] * varied[v]).check(h[..., r, v])


@pytest.mark.parametrize("kind", [hk.Masks, hk.Weights], ids=["masks", "weights"])
def test_regions_or_variations_along_it(case, fill, kind):
    """Each member is 1 for the entries of one bin, and 0 for the others."""
    labels = case.coordinates if case.axis in CATEGORIES else range(4)
    members = kind({label: case.bins[0] == i for i, label in enumerate(labels)})
    h, columns = case.empty(), case.columns() | {"tested": members}
    if case.axis in CATEGORIES:
        case.check(fill(h, **columns))
    else:
        with pytest.raises(TypeError, match=f"{kind.__name__} is for a category axis, not axis 0"):
            fill(h, **columns)
        assert_identical(h, case.empty())


@pytest.fixture(scope="module")
def c():
    """The C library, since Python has no pushes."""
    library = ctypes.CDLL(BUILD / "libhistkit.so")
    library.hist_load.restype = ctypes.c_void_p
    library.hist_last_error.restype = ctypes.c_char_p
    return library


@pytest.mark.parametrize("push", ["hist_push", "hist_push_atomic"])
def test_pushes_with_labels(case, c, push):
    # Without the last label of s, which the event loop adds.
    case.empty()[:, :, :1].reset().save("empty.h5", "h")
    h, found = ctypes.c_void_p(c.hist_load(b"empty.h5", b"h")), ctypes.c_size_t()
    assert c.hist_add_integer(h, ctypes.c_size_t(2), ctypes.c_int64(1), None) == 0
    status = c.hist_add_string(h, ctypes.c_size_t(0), b"c", ctypes.byref(found))
    if case.axis == "strings":
        assert (status, found.value) == (0, 2)
    else:
        assert status != 0
        assert b"tested" in c.hist_last_error()

    columns = case.columns()
    tested = case.bins[0] if case.axis == "strings" else columns["tested"]
    for w, *point in zip(case.w, tested, columns["x"], columns["s"], case.y, strict=True):
        assert getattr(c, push)(h, (ctypes.c_double * 4)(*point), ctypes.c_double(w)) == 0
    assert c.hist_save(h, b"pushed.h5", b"h") == 0
    c.hist_free(h)
    pushed = hk.load("pushed.h5", "h")
    case.check(pushed)
    assert (pushed.axes, pushed.nentries) == (case.empty().axes, N)


# ---- Merges and files ----


def by_files(parts, layout, merge):
    for i, part in enumerate(parts):
        hk.save(f"{i}.h5", {"h": part, "meta": {"jobs": 1, "sumw": i + 0.25}}, format=layout)
    merge("sum.h5", [f"{i}.h5" for i in range(len(parts))])
    with hk.open("sum.h5") as file:
        assert dict(file["meta"]) == {"jobs": 3, "sumw": 3.75}
        return file["h"]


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
    "memory": hk.merge,
    "pickles": lambda parts: sum(pickle.loads(pickle.dumps(parts))),
    "fhist files": lambda parts: by_files(parts, "fhist", hk.merge_files),
    "uhi files": lambda parts: by_files(parts, "uhi", hk.merge_files),
    "the command": lambda parts: by_files(parts, "fhist", by_command),
}


@pytest.mark.parametrize("name", MERGES)
def test_merging(case, name):
    total = MERGES[name](case.parts())
    case.check(total)
    assert (total.axes, total.nentries) == (case.empty().axes, N)


@pytest.mark.parametrize("name", MERGES)
def test_one_part_with_unknown_entry_counts_leaves_those_of_the_sum_unknown(case, name):
    parts = case.parts()
    parts[1] = parts[1][:, :, :1] + parts[1][:, :, 1:]  # each half leaves out a label
    assert [part.nfills for part in parts] == [N // 3, None, N // 3]
    total = MERGES[name](parts)
    case.check(total)
    assert (total.nentries, total.nfills) == (None, None)


@pytest.mark.parametrize("fill_in_parts", [by_dask, by_fill_many])
def test_filling_in_parts(case, fill_in_parts):
    total = fill_in_parts(case)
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


# ---- ROOT files, which keep neither exact sums, missing flow bins nor integer labels ----


def paths_in_root(case):
    """The path of each ROOT object that `h` becomes, and the index of its bins."""
    if case.axis in EDGES:
        return {f"h/{s}": np.s_[:, :, s] for s in range(2)}
    labels = enumerate(case.coordinates)
    return {f"h/{label}/{s}": np.s_[a, :, s] for a, label in labels for s in range(2)}


def check_from_root(case, h, pool):
    assert (h.title, isinstance(h, hk.Profile)) == ("T", case.cell == "profile")
    np.testing.assert_allclose(h.values(), case.values(pool), atol=1e-12)
    np.testing.assert_allclose(h.variances(), case.variances(pool), rtol=1e-10)


def test_merging_root_files(case):
    for i, part in enumerate(case.parts()):
        hk.save(f"{i}.root", {"h": part, "sumw": i + 0.25})
    hk.merge_files("sum.root", ["0.root", "1.root", "2.root"])
    paths = paths_in_root(case)
    with hk.open("sum.root") as file:
        assert (sorted(file), file["sumw"]) == ([*sorted(paths), "sumw"], 3.75)
        for path, index in paths.items():
            check_from_root(case, file[path], operator.itemgetter(index))


def test_uproot_reads_it(case):
    case.filled().project("tested").save("f.root", "h")
    with pytest.importorskip("uproot").open("f.root") as file:
        theirs, axis = file["h"], case.empty().axes[0]
        np.testing.assert_allclose(theirs.values(), case.values(along_it), atol=1e-12)
        np.testing.assert_allclose(theirs.variances(), case.variances(along_it), rtol=1e-10)
        np.testing.assert_array_equal(theirs.axis().edges(), axis.edges)


# The kinds that differ from what comes back from a ROOT file, and how a merge says so.
CHANGED_BY_ROOT = {
    "exact": "exact histogram",
    "no flow": "no flow bins",
    "no underflow": "only overflow",
    "integers": "integer categories",
    "boolean": "integer categories",
}


@pytest.mark.parametrize("output", ["sum.root", "sum.h5"])
def test_mixed_merges(case, output):
    formats = {"0.h5": "fhist", "1.root": "root", "2.h5": "uhi"}
    for (path, layout), part in zip(formats.items(), case.parts(), strict=True):
        hk.save(path, {"h": part.project("tested"), "jobs": 1}, format=layout)
    if cause := CHANGED_BY_ROOT.get(case.cell) or CHANGED_BY_ROOT.get(case.axis):
        with pytest.raises(ValueError, match=rf"1\.root: h: .*{cause}"):
            hk.merge_files(output, formats)
        assert not os.path.exists(output)
        return
    hk.merge_files(output, formats)
    total = hk.load(output)
    check_from_root(case, total["h"], along_it)
    assert (total["h"].nentries, total["jobs"]) == (N, 3)
    assert total["h"].axes[0].bin_labels == case.empty().axes[0].bin_labels


def test_labels_that_became_directories_do_not_merge_with_an_axis(case):
    for path in ("0.root", "1.h5"):
        case.filled().save(path, "h")
    with pytest.raises(ValueError, match=r"1\.h5: h: it is a histogram here, but a directory"):
        hk.merge_files("sum.h5", ["0.root", "1.h5"])
