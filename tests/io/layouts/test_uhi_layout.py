"""UHI's layout, against the uhi package and boost-histogram."""

import h5py
import numpy as np
import pytest
from file_helpers import assert_identical, in_empty_folder, random_hist  # noqa: F401

import histkit as hk

bh = pytest.importorskip("boost_histogram", minversion="1.6")
uhi_io = pytest.importorskip("uhi.io")
uhi_hdf5 = pytest.importorskip("uhi.io.hdf5")


def through_file(theirs, name="h", **options):
    with h5py.File("f.h5", "w") as file:
        uhi_hdf5.write(file.require_group(name), theirs, **options)
    (h,) = hk.load("f.h5").values()
    return h


def ours():
    return random_hist(
        hk.Regular(48, -2.4, 2.4, name="eta", label="η"),
        hk.Category(["tt", "", "Z→μμ"], name="sample"),
        hk.Category([5, -2], growth=False),
        title="A title",
        overflow=True,
    )


def test_they_read_ours():
    h = ours()
    h.save("f.h5", "h", format="uhi")
    with h5py.File("f.h5") as file:
        read = uhi_hdf5.read(file["h"])
    theirs = bh.Histogram(read)
    assert np.array_equal(theirs.axes[0].edges, h.axes[0].edges)
    assert [list(axis) for axis in theirs.axes[1:]] == [["tt", "", "Z→μμ"], [5, -2]]
    assert np.array_equal(theirs.values(flow=True), h.values(flow=True))
    assert np.array_equal(theirs.variances(flow=True), h.variances(flow=True))
    assert read["metadata"] == {"title": "A title", "label": "A title"}
    assert read["axes"][0]["metadata"] == {"name": "eta", "label": "η"}
    assert_identical(through_file(read), h)


def test_files_agree_with_the_python_conversion():
    h = ours()
    assert_identical(through_file(h), h)


@pytest.mark.parametrize("storage", ["Int64", "Double", "Weight"])
@pytest.mark.parametrize("underflow", [False, True])
@pytest.mark.parametrize("overflow", [False, True])
@pytest.mark.parametrize("form", ["dense", "compressed", "sparse"])
def test_we_read_theirs(storage, underflow, overflow, form):
    theirs = bh.Histogram(
        bh.axis.Regular(48, -2.4, 2.4, underflow=underflow, overflow=overflow),
        bh.axis.StrCategory(["a", "b"]),
        bh.axis.Variable([0, 0.1, 1], underflow=overflow, overflow=underflow),
        storage=getattr(bh.storage, storage)(),
    )
    rng = np.random.default_rng(1)
    columns = rng.normal(0, 2, 500), rng.choice(["a", "b"], 500), rng.normal(size=500)
    weight = rng.integers(1, 4, 500) if storage == "Weight" else None
    theirs.fill(*columns, weight=weight)
    h = through_file(
        uhi_io.to_sparse(theirs._to_uhi_()) if form == "sparse" else theirs,
        min_compress_elements=0 if form == "compressed" else 1000,
    )
    assert h.axes[0] == hk.Regular(48, -2.4, 2.4, underflow=underflow, overflow=overflow)
    assert np.array_equal(h.values(True), theirs.values(True)[:, :2])
    assert np.array_equal(h.variances(True), theirs.variances(True)[:, :2])
    assert (h.nentries, h.nfills) == (None, None)


def test_other_axes_and_storage():
    theirs = bh.Histogram(bh.axis.Boolean(), bh.axis.IntCategory([4, 2], growth=True))
    h = through_file(theirs.fill([True], [2], weight=-3))
    assert [list(axis) for axis in h.axes] == [[0, 1], [4, 2]]
    np.testing.assert_equal((h.values()[1, 1], h.variances()[1, 1]), (-3, np.nan))
    assert h.fill(0, 9).nbins == (2, 3)
    assert through_file(bh.Histogram(bh.axis.StrCategory([], growth=True))).nbins == 0
    no_data = {**theirs._to_uhi_(), "storage": {"type": "weighted"}}
    assert through_file(no_data).values().tolist() == [[0, 0], [0, 0]]


def test_a_histogram_that_is_the_whole_file():
    h = through_file(bh.Histogram(bh.axis.Integer(0, 2)).fill([1]), name="/")
    assert h.values().tolist() == [0, 1]
    assert hk.load("f.h5", "histogram") == h
    hk.merge_files("out.h5", ["f.h5"])
    assert hk.load("out.h5") == {"histogram": h}
    with pytest.raises(FileExistsError, match="is a histogram"):
        h.save("f.h5", "another")


def test_what_we_cannot_represent_is_named():
    plain = bh.axis.Regular(2, 0, 1)
    bad_index = {"type": "double", "index": [[4]], "values": [1.0]}
    cases = {
        "axis 0: histkit has no circular": bh.Histogram(bh.axis.Regular(2, 0, 1, circular=True)),
        '"other" storage': {**bh.Histogram(plain)._to_uhi_(), "storage": {"type": "other"}},
        "flow bin": bh.Histogram(bh.axis.IntCategory([1]), plain).fill([2], [0]),
        "limit of 8": bh.Histogram(*[bh.axis.Boolean()] * 9),
        "1 to 8 axes": bh.Histogram(),
        "index has 4": {**bh.Histogram(plain)._to_uhi_(), "storage": bad_index},
    }
    for message, theirs in cases.items():
        with pytest.raises(OSError, match=rf"f\.h5: h: .*{message}"):
            through_file(theirs)


@pytest.mark.parametrize(("bins", "message"), [(2**40, "past the limit"), (2**27, "shape")])
def test_a_small_file_cannot_claim_a_huge_axis(bins, message):
    claim = bh.Histogram(bh.axis.Regular(2, 0, 1))._to_uhi_()
    claim["axes"][0]["bins"] = bins
    with pytest.raises(OSError, match=message):
        through_file(claim)


@pytest.mark.parametrize("labels", [[], ["a"]])
def test_a_profile_whose_weights_leave_no_trace_still_loads(labels):
    p = hk.Profile(*[hk.Category()] * len(labels), [0, 1])
    p.fill(*labels, [0, 0], value=[3, 5], weight=[1e-200, -1e-200]).save("f.h5", "p", format="uhi")
    assert hk.load("f.h5", "p") == p
