"""The Hist and axis classes: construction, accessors, operators and pickles."""

import copy
import gc
import pickle

import numpy as np
import pytest
from histograms import by_sample, scattered, texts, with_counts

import histkit as hk


def test_axes():
    regular = hk.Regular(48, -2.4, 2.4, name="eta", label="η")
    assert regular.edges[2] == -2.2
    assert (len(regular), regular[-1], regular.name, regular.label) == (48, (2.3, 2.4), "eta", "η")
    assert [regular.index(x) for x in (-3, -2.2, 2.4, np.nan)] == [-1, 2, 48, 48]
    assert regular == hk.Variable(regular.edges) != hk.Regular(48, -2.4, 2.5)
    log = hk.Log(3, 1, 1000)
    assert list(log) == [(1, 10), (10, 100), (100, 1000)]
    assert (log.centers.tolist(), log.widths.tolist()) == ([5.5, 55, 550], [9, 90, 900])


def test_categories():
    assert hk.Category().dtype is str
    assert hk.Category(dtype=int).dtype is int
    assert list(hk.Category(np.array(["a", "é"]))) == ["a", "é"]
    runs = hk.Category(np.array([7, -(2**63)]), growth=False)
    assert (list(runs), runs.index(7), runs.traits.growth) == ([7, -(2**63)], 0, False)
    assert hk.Category([0, 1]) != hk.Variable([0, 1, 2])


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: hk.Hist(), ValueError, "1 to 8 axes, not 0"),
        (lambda: hk.Hist(*[[0, 1]] * 9), ValueError, "not 9"),
        (lambda: hk.Hist([0, 2, 1]), ValueError, "must rise"),
        (lambda: hk.Hist([0, np.nan]), ValueError, "finite"),
        (lambda: hk.Hist([]), ValueError, "at least 2 edges"),
        (lambda: hk.Hist(10, 0, 1), TypeError, "Regular"),
        (lambda: hk.Hist(["0", "1"]), TypeError, "numeric"),
        (lambda: hk.Hist([0, None]), TypeError, "numeric"),
        (lambda: hk.Hist([[0, 1], [2, 3]]), ValueError, "flat"),
        (lambda: hk.Hist(np.ma.array([0, 1, 2], mask=[0, 1, 0])), ValueError, "masked"),
        (lambda: hk.Hist(*[hk.Regular(1, 0, 1, name="x")] * 2), ValueError, "both named"),
        (lambda: hk.Hist([0, 1], title="a\0b"), ValueError, "NUL"),
        (lambda: hk.Regular(-1, 0, 1), ValueError, "at least 1, not -1"),
        (lambda: hk.Regular(2**64 + 5, 0, 1), ValueError, "below"),
        (lambda: hk.Regular(10**10, 0, 1), ValueError, "limit"),
        (lambda: hk.Regular(2.5, 0, 1), TypeError, "integer"),
        (lambda: hk.Log(2, 0, 1), ValueError, "above 0"),
        (lambda: hk.Category("ttbar"), TypeError, "list"),
        (lambda: hk.Category(["a", "a"]), ValueError, "twice"),
        (lambda: hk.Category(["a", 1]), TypeError, "string"),
        (lambda: hk.Category([1.5]), TypeError, "integer"),
        (lambda: hk.Category([2**63]), ValueError, "below"),
    ],
)
def test_bad_construction(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_accessors_are_bare_in_1d_and_tuples_above():
    h = with_counts([1, 2], [0, 1, 3], sumw2=[4, 9], nentries=3)
    assert (h.nbins, h.nentries, h.nfills, h.overflow, h.ndim) == (2, 3, 3, False, 1)
    assert [a.tolist() for a in (h.binedges, h.bincenters, h.binerrors, h.values(flow=True))] == [
        [0, 1, 3],
        [0.5, 2],
        [2, 3],
        [0, 1, 2, 0],
    ]
    g = by_sample()
    assert (g.nbins, g.values(flow=True).shape) == ((3, 6), (3, 8))
    assert g.binedges[0].tolist() == [0, 1, 2, 3]
    assert [type(axis) for axis in g.axes] == [hk.Category, hk.Regular]


def test_arrays_and_axes_outlive_the_histogram():
    h = with_counts([1, 2])
    counts, axis = h.bincounts, h.axes[0]
    h += h
    del h
    gc.collect()
    assert (counts.tolist(), axis.edges.tolist()) == ([1, 2], [0, 1, 2])


def test_renaming_reaches_the_histogram_and_its_fill():
    h = by_sample().reset()
    h.axes["met"].name = "pt"
    h.axes[1].label = "pT"
    assert texts(h.copy()) == ("Events", [("sample", ""), ("pt", "pT")])
    assert h.fill(pt=[1.0], sample="new")[{"sample": "new"}].integral() == 1
    with pytest.raises(ValueError, match="both named"):
        h.axes[0].name = "pt"
    assert h.axes[0].name == "sample"


def test_operators():
    a, b = with_counts([4, -1], sumw2=[2, 3], nentries=5), with_counts([2, 1], nentries=3)
    for result, counts, sumw2, nentries in [
        (a + b, [6, 0], [4, 4], 8),
        (sum([a, b]), [6, 0], [4, 4], 8),
        (hk.merge(iter([a, b])), [6, 0], [4, 4], 8),
        (a - b, [2, -2], [4, 4], 8),
        (np.float32(2) * a, [8, -2], [8, 12], 5),
        (a / 2, [2, -0.5], [0.5, 0.75], 5),
        (a / b, [2, -1], [2.5, 4], 5),
    ]:
        assert result == with_counts(counts, sumw2=sumw2, nentries=nentries)
    assert a.bincounts.tolist() == [4, -1]
    assert sum([a]) is not a
    assert a != "a"


@pytest.mark.parametrize(
    "operate", [lambda h: h + None, lambda h: h * "2", lambda h: np.ones(2) / h]
)
def test_operators_that_mean_nothing(operate):
    with pytest.raises(TypeError):
        operate(with_counts([1, 2]))


def test_merge_names_the_part_that_does_not_fit():
    with pytest.raises(ValueError, match=r"part 1.*edge 1 is 1 against 2"):
        hk.merge([hk.Hist([0, 1]), hk.Hist([0, 2])])
    with pytest.raises(ValueError, match="no histograms"):
        hk.merge([])


def everything():
    h = scattered(
        hk.Variable([0.1, 0.3], name="x", label="χ"),
        hk.Category(["a"], name="s"),
        hk.Category([-7], growth=False),
        title="T",
        overflow=True,
    )
    h[...] = [[[[1, 2]]], [[[3, 4]]], [[[5, 6]]]]
    h._set_entries(2**53 + 1, 2**53 + 3)
    return h


def assert_is_everything(h):
    assert h == everything()
    assert (h.nfills, texts(h)) == (2**53 + 3, texts(everything()))
    assert [axis.traits.growth for axis in h.axes] == [False, True, False]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, hk.Hist, lambda h: pickle.loads(pickle.dumps(h))]
)
def test_copies_keep_everything(clone):
    h = everything()
    twin = clone(h)
    h.reset()
    assert_is_everything(twin)
    assert clone(hk.Hist(hk.Category(dtype=int), [0, 1])).axes[0].dtype is int


def test_axes_pickle():
    assert b"histkit._" not in pickle.dumps(hk.Hist([0, 1], hk.Category()).axes)
    for axis in (hk.Log(3, 1, 5, name="x"), *everything().axes):
        assert repr(pickle.loads(pickle.dumps(axis))) == repr(axis)


# Written by histkit 1.0. Never change it.
PICKLE_1_0 = bytes.fromhex(
    "80049544010000000000008c07686973746b6974948c04486973749493942981947d94288c0776657273696f6e94"
    "4b018c0461786573945d94287d942868054b018c046e616d65948c0178948c056c6162656c948c02cf87948c0565"
    "646765739443109a9999999999b93f333333333333d33f94757d942868054b0168098c017394680b8c00948c0773"
    "7472696e6773945d948c016194618c0667726f7774689488757d942868054b0168096811680b68118c08696e7465"
    "67657273945d944af9ffffff6168158975658c05636c616d7094888c057469746c65948c0154948c06636f756e74"
    "73944318000000000000f03f00000000000008400000000000001440948c0573756d773294431800000000000000"
    "4000000000000010400000000000001840948c086e656e7472696573948a07010000000000208c066e66696c6c73"
    "948a070300000000002075622e"
)


def test_a_pickle_of_the_first_release_loads():
    assert_is_everything(pickle.loads(PICKLE_1_0))


def test_a_pickle_of_a_later_release_is_refused():
    with pytest.raises(ValueError, match="newer histkit"):
        pickle.loads(PICKLE_1_0.replace(b"version\x94K\x01", b"version\x94K\x02"))


def test_fhist_constructors():
    x, y, w = [0.5, 1.5, 9], [0.5, 0.5, 0.5], [1, 2, 3]
    assert hk.Hist1D(x, binedges=range(3), weights=w) == hk.Hist([0, 1, 2]).fill(x, weight=w)
    assert hk.Hist1D((x,), binedges=([0, 1, 2],), overflow=True).bincounts.tolist() == [1, 2]
    assert hk.Hist2D((x, y), binedges=([0, 1, 2], [0, 1])).bincounts.tolist() == [[1], [1]]
    assert hk.Hist3D(binedges=([0, 1], hk.Regular(2, 0, 1), range(4))).nbins == (1, 2, 3)


def test_automatic_bins_hold_every_finite_value():
    x = np.random.default_rng(1).normal(size=1000)
    assert hk.Hist1D(np.append(x, [np.nan, np.inf])).nentries == 1000
    h = hk.Hist2D((x, 100 * x), nbins=(5, 50))
    assert h.nentries == 1000
    assert h.nbins[0] < 10 < 25 < h.nbins[1]


@pytest.mark.gpu
def test_automatic_bins_of_device_data():
    x = np.random.default_rng(1).integers(0, 100, 5000)
    on_device = hk.gpu_bincounts(x, binedges=np.arange(101))
    assert hk.Hist1D(on_device) == hk.Hist1D(np.bincount(x, minlength=100))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hk.Hist1D(), "data, binedges or both"),
        (lambda: hk.Hist1D(binedges=[0, 1], weights=[1]), "need data"),
        (lambda: hk.Hist1D([1], binedges=[0, 1], nbins=3), "not both"),
        (lambda: hk.Hist1D([1], bincounts=[1]), "not both"),
        (lambda: hk.Hist2D(np.ones((2, 2))), "tuple of 2"),
        (lambda: hk.Hist2D(binedges=([0, 1], [0, 1, 2]), bincounts=[[1], [2]]), "shape"),
    ],
)
def test_bad_fhist_keywords(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_swapped_axes_are_never_added(tmp_path):
    x, y, other = (hk.Regular(2, 0, 2, name=name) for name in ("x", "y", "other"))
    h = hk.Hist(x, y).fill(0, 1)
    with pytest.raises(ValueError, match='"x" is axis 0 against axis 1'):
        h += h.transpose()
    h.save(tmp_path / "a.h5", "h")
    h.transpose().save(tmp_path / "b.h5", "h")
    with pytest.raises(ValueError, match=r"b\.h5.*order of the axes"):
        hk.merge_files(tmp_path / "sum.h5", [tmp_path / "a.h5", tmp_path / "b.h5"])
    with pytest.raises(ValueError, match="named"):
        h + hk.Hist(other, y)


def test_what_is_no_axis_is_named():
    with pytest.raises(TypeError, match="only a base class"):
        hk.Axis()
    with pytest.raises(ValueError, match="edges must be a regular array"):
        hk.Hist(by_sample().axes)


def test_objects_say_what_they_are(tmp_path):
    assert repr(hk.Jagged([1], [0, 1])) == "Jagged([1], [0, 1])"
    binned = hk.Hist([0, 1, 2]).prebin([0, 1, 1])
    assert repr(binned) == "<histkit.Binned 3 entries in shape (2,) on the CPU>"
    hk.save(tmp_path / "a.h5", {"n": 1})
    with hk.open(tmp_path / "a.h5") as file, pytest.raises(TypeError, match="send its path"):
        pickle.dumps(file)
