"""A missing value counts nowhere, in any argument and from any library."""

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk

EDGES = [0, 1, 2, 3, 4]
library = pytest.importorskip


def arrow(items):
    return library("pyarrow").array([items[0], *items])[1:]


def on_gpu(array):
    library("cupy")
    return library("awkward").to_backend(array, "cuda")


def byte_masked(items):
    usual = next(item for item in items if item is not None)
    values = np.array([usual if item is None else item for item in items])
    return library("awkward").mask(values, [item is not None for item in items])


MAKERS = {
    "list": list,
    "list of a masked array": lambda items: [np.ma.masked if x is None else x for x in items],
    "objects": lambda items: np.array(items, object),
    "arrow": arrow,
    "arrow chunks": lambda items: library("pyarrow").chunked_array(
        [arrow(items)[:1], arrow(items)[1:]]
    ),
    "arrow dictionary": lambda items: arrow(items).dictionary_encode(),
    "polars": lambda items: library("polars").Series(items),
    "pandas nullable": lambda items: library("pandas").Series(library("pandas").array(items)),
    "pandas objects": lambda items: library("pandas").array(items).astype(object),
    "pandas categorical": lambda items: library("pandas").Series(items, dtype="category"),
    "pandas over Arrow": lambda items: library("pandas").arrays.ArrowExtensionArray(arrow(items)),
    "awkward": lambda items: library("awkward").Array(items),
    "ak.mask": byte_masked,
    "ak.firsts": lambda items: library("awkward").firsts([[x] * (x is not None) for x in items]),
}
ON_GPU = {f"{name} on a GPU": MAKERS[name] for name in ("awkward", "ak.mask", "ak.firsts")}


@pytest.fixture(params=[*MAKERS, *(pytest.param(name, marks=pytest.mark.gpu) for name in ON_GPU)])
def make(request):
    if request.param in ON_GPU:
        return lambda items: on_gpu(ON_GPU[request.param](items))
    return MAKERS[request.param]


def test_a_null_in_any_argument(make):
    x = np.array([0.5, 1.5, 2.5])
    assert_filled(hk.Hist(EDGES).fill(make([0.5, None, 2.5])), [x[::2]])
    assert_filled(hk.Hist(EDGES).fill(x, weight=make([None, 2.0, 3.0])), [x[1:]], np.array([2, 3]))
    assert_filled(hk.Hist(EDGES).fill(x, mask=make([True, None, False])), [x[:1]])
    p = hk.Profile([0, 4]).fill(x, value=make([2.0, 4.0, None]))
    assert (p.values().tolist(), p.nfills) == ([3], 2)
    h = hk.Hist(hk.Category(dtype=int)).fill(make([2**62 + 1, None, 7]))
    assert (list(h.axes[0]), h.nfills) == ([7, 2**62 + 1], 2)


def test_a_null_of_an_event_leaves_out_its_objects(make):
    jets = hk.Jagged(np.array([0.5, 1.5, 2.5]), np.array([0, 2, 3]))
    assert_filled(hk.Hist(EDGES).fill(jets, weight=make([None, 2.0])), [[2.5]], 2.0)


@pytest.mark.parametrize("name", ["list", "arrow", "polars", "awkward", "pandas nullable"])
def test_nan_is_no_null_and_nulls_alone_fit_any_axis(name):
    make = MAKERS[name]
    if name != "pandas nullable":  # which reads NaN as a null itself
        assert_filled(hk.Hist(EDGES).fill(make([np.nan, None])), [[np.nan]])
    for axis in EDGES, hk.Category(), hk.Category(dtype=int):
        assert hk.Hist(axis).fill(make([None, None])).nfills == 0


@pytest.mark.parametrize("name", ["pyarrow", "polars", "pandas", "pandas over Arrow"])
def test_a_table_of_weights_with_nulls(name):
    module, columns = library(name.split()[0]), {"up": [1, None, 4], "down": [8, None, 32]}
    table = getattr(module, "table" if name == "pyarrow" else "DataFrame")(columns)
    if name.startswith("pandas"):
        table = table.astype("Float64" if name == "pandas" else "double[pyarrow]")
    h = hk.Hist(hk.Category()).fill(list(columns), weight=table)
    assert (h.values().tolist(), h.nfills) == ([5, 40], 4)


@pytest.mark.parametrize("move", [lambda x: x, pytest.param(on_gpu, marks=pytest.mark.gpu)])
def test_awkward_options_at_every_level(move):
    ak = library("awkward")
    jets, w = move(ak.Array([[0.5, 1.5], [], [2.5], [3.5, 3.5]])), move(ak.Array([1.0, 2, 4, 8]))
    assert hk.Hist(EDGES).fill(ak.firsts(jets), weight=w).values().tolist() == [1, 0, 4, 8]
    assert hk.Hist(EDGES).fill(ak.max(jets, axis=1), weight=w).values().tolist() == [0, 1, 4, 8]
    assert hk.Hist(EDGES).fill(ak.mask(jets, w > 1), weight=jets).values().tolist() == [
        0,
        0,
        2.5,
        7,
    ]
    assert hk.Hist(EDGES).fill(ak.mask(jets, jets < 2), weight=w).values().tolist() == [1, 1, 0, 0]
    holes = move(ak.Array([[0.5, None], None, [2.5], []]))
    assert hk.Hist(EDGES).fill(holes, weight=w).values().tolist() == [1, 0, 4, 0]
    varied = hk.Weights(move(ak.Array([[1.0, 2], None, None, [4, 8]])), ["up", "down"])
    assert hk.Hist(EDGES, hk.Category()).fill(jets, varied).values().sum(0).tolist() == [10, 20]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("row", [[1, np.ma.masked], np.ma.array([1, 9], mask=[False, True])])
def test_masked_values_inside_lists(row):
    rows = [row, np.ma.array([2, 3])]
    h = hk.Hist(hk.Category()).fill(hk.Weights([[0, 0], *rows], ["up", "down"]))
    assert h.values().tolist() == [3, 3]
    lists = np.empty(3, object)
    lists[0], lists[1], lists[2] = row, np.ma.masked, [2]
    assert_filled(hk.Hist(EDGES).fill(lists), [[1, 2]])
    table = hk.Hist1D(binedges=[0, 2, 10], bincounts=[5, 7])
    np.testing.assert_array_equal(table.lookup(rows), [[5, np.nan], [7, 7]])
    with pytest.raises(ValueError, match="counts cannot hold masked values"):
        hk.Hist2D(binedges=([0, 1, 2], [0, 1, 2]), bincounts=rows)


@pytest.mark.parametrize("labels", [["a"], [5]])
def test_the_label_of_a_whole_call_cannot_be_missing(labels):
    h = hk.Hist(hk.Category(labels, name="sample"))
    with pytest.raises(TypeError, match=r"axis 0 \(sample\) is a missing value"):
        h.fill(np.ma.array(7, mask=True))
    assert list(h.axes[0]) == labels
