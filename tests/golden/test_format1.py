"""What histkit 1.0 stored, which every later version must read. Never write it again."""

import shutil

import h5py
import numpy as np
import pytest
from file_helpers import assert_identical, both_layouts, in_empty_folder  # noqa: F401
from golden_files import GOLDEN, unpickled
from paths import CHECKOUT

import histkit as hk


def golden(layout):
    return GOLDEN / f"format1_{layout}.h5"


@pytest.fixture(params=["load", "merge", "add"])
def hists(request, layout):
    """The golden histograms, by each route that reads a file."""
    if request.param == "merge":
        hk.merge_files("f.h5", [golden(layout)])
    else:
        shutil.copyfile(golden(layout), "f.h5")
    if request.param == "add":
        hk.load("f.h5", "plain").save("f.h5", "plain", overwrite=True)
    return hk.load("f.h5")


@both_layouts
def test_literal_values(hists):
    assert list(hists) == [
        "a/b/categories",
        "a/clamped",
        "a/plane",
        "eight",
        "large",
        "no bins",
        "plain",
    ]

    h = hists["plain"]
    assert h.binedges.tolist() == [-0.3, -0.1, 0.1, 0.3]
    assert h.values(flow=True).tolist() == [1, -2, 0, 0.5, np.inf]
    assert h.variances(flow=True).tolist() == [1, 10, 0, 0.25, np.inf]
    assert (h.nentries, h.nfills, h.overflow) == (2**53 + 1, 2**62 + 1, False)
    assert (h.title, h.axes[0].name, h.axes[0].label) == ("Z → μμ", "eta", "η of the muon")

    h = hists["a/clamped"]
    assert h.values(flow=True).tolist() == [0, 1, 2, 0]
    assert (h.nentries, h.nfills, h.overflow, h.title, h.axes[0].name) == (3, 3, True, "", "")

    h = hists["a/plane"]
    assert [edges.tolist() for edges in h.binedges] == [[0, 1, 10], [-1, 0, 2, 5]]
    assert h.values().tolist() == [[6, 7, 8], [11, 12, 13]]
    assert h.values(flow=True).ravel().tolist() == list(range(20))
    assert h.variances(flow=True).ravel().tolist() == list(range(100, 120))

    h = hists["a/b/categories"]
    assert [axis.name for axis in h.axes] == ["sample", "x", "run"]
    assert (list(h.axes[0]), list(h.axes[2])) == (["tt", "", "données"], [2**40, -1])
    assert [axis.traits.growth for axis in h.axes] == [True, False, False]
    assert h.values(flow=True).shape == (3, 3, 2)
    assert h.values(flow=True).ravel().tolist() == list(range(18))

    h = hists["no bins"]
    assert (h.nbins, h.axes[0].dtype, h.axes[1].dtype) == ((0, 0), str, int)

    # So many flow bins that they are a dataset, and so many bins that those are chunked.
    for name, shape in {"eight": (3,) * 8, "large": (93, 93)}.items():
        cells = np.arange(np.prod(shape)).reshape(shape)
        assert np.array_equal(hists[name].values(flow=True), cells)
        assert np.array_equal(hists[name].variances(flow=True), cells + 100)


def test_the_manual_is_enough_to_write_a_reader():
    manual = (CHECKOUT / "docs" / "format.md").read_text()
    namespace = {}
    exec(manual.split("```python\n")[1].split("```")[0], namespace)
    with h5py.File(golden("fhist")) as file:
        for name, h in hk.load(golden("fhist")).items():
            counts, sumw2 = namespace["read_with_flow"](file[name])
            assert np.array_equal(counts, h.values(flow=True))
            assert np.array_equal(sumw2, h.variances(flow=True))


def test_its_pickles_load():
    stored = unpickled("format1")
    files = hk.load(golden("fhist"))
    assert len(stored["hists"]) == 5
    for name, h in stored["hists"].items():
        assert_identical(h, files[name])
    assert [repr(axis) for axis in stored["axes"]] == [
        "Regular(4, -1.0, 1.0, name='x', label='χ')",
        "Log(2, 1.0, 100.0)",
        "Variable([0.0, 1.0, 5.0])",
        "Category(['a', 'é'], name='s')",
        "Category([3, -1], growth=False)",
    ]
    assert stored["report"] == hk.MergeReport(["a"], {"b": "why"}, ["c"])
    assert (stored["jagged"].contents, stored["jagged"].offsets) == ([1.5], [0, 1])
    assert stored["tags"] == [hk.loc(2.5) + 1, hk.rebin(2), hk.overflow]
