"""FHist's layout: as FHist.jl writes it, as h5py users do, and as it must not be."""

import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_identical,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    write_by_hand,
)

import histkit as hk


def load_both_ways(path="f.h5", name="h"):
    h = hk.load(path, name)
    hk.merge_files("copy.h5", [path], overwrite=True)
    assert_identical(hk.load("copy.h5", name), h)
    return h


def test_every_reference_histogram(data):
    paths = sorted((data / "fhist").glob("*.h5"))
    assert len(paths) == 4
    for path in paths:
        hists = hk.load(path)
        assert hists
        with h5py.File(path) as file:
            for name, h in hists.items():
                group = file[name]
                assert np.array_equal(h.values(), group["weights"][:].T, equal_nan=True)
                assert np.array_equal(h.variances(), group["sumw2"][:].T, equal_nan=True)
                for i, axis in enumerate(h.axes, 1):
                    assert np.array_equal(axis.edges, group[f"edges_{i}"])
                assert h.nentries == h.nfills == group.attrs["nentries"]
                assert h.overflow == group.attrs["overflow"]
                assert np.count_nonzero(h.values(flow=True)) == np.count_nonzero(h.values())


def test_reference_axis_order(data):
    h3 = load_both_ways(data / "fhist" / "shapes_and_types.h5", "a/b/h3")
    for i, j, k in itertools.product(range(2), range(3), range(4)):
        assert h3.values()[i, j, k] == 100 * (i + 1) + 10 * (j + 1) + k + 1


def test_we_write_the_types_and_shapes_that_fhist_does(data):
    path = data / "fhist" / "shapes_and_types.h5"
    hk.save("f.h5", hk.load(path))
    with h5py.File(path) as theirs, h5py.File("f.h5") as ours:
        for name in ("h1", "a/h2", "a/b/h3"):
            a, b = theirs[name], ours[name]
            assert list(a) == list(b)
            for key in a:
                assert a[key].id.get_type() == b[key].id.get_type()
                assert np.array_equal(a[key], b[key])
            for key in ("overflow", "nentries", "_h5hist_version"):
                assert a.attrs.get_id(key).get_type() == b.attrs.get_id(key).get_type()
                assert b.attrs.get_id(key).shape == ()
                assert a.attrs[key] == b.attrs[key]


@pytest.mark.parametrize("shape", [(2, 3), (3, 3, 3)])
def test_h5py_sees_the_axes_reversed(shape):
    h = hk.Hist(*(range(n + 1) for n in shape))
    weights = np.arange(1.0, np.prod(shape) + 1).reshape(shape)
    h.fill(*np.indices(shape).reshape(len(shape), -1), weight=weights.ravel()).save("f.h5", "h")
    with h5py.File("f.h5") as file:
        assert np.array_equal(file["h/weights"], weights.T)
        assert np.array_equal(file["h/sumw2"], weights.T**2)


def test_fhist_sees_categories_as_unit_bins():
    h = random_hist(hk.Category(["b", "a"]), hk.Category([7, -1, 3]))
    h.save("f.h5", "h")
    with h5py.File("f.h5") as file:
        edges = {key: value[:].tolist() for key, value in file["h"].items() if "edges_" in key}
        assert edges == {"edges_1": [0, 1, 2], "edges_2": [0, 1, 2, 3]}
        assert np.array_equal(file["h/weights"], h.values().T)


@pytest.mark.parametrize("dtype", ["<f8", ">f8", "f4", ">f4", "f2", "i1", ">i2", "u4", ">u8"])
@pytest.mark.parametrize(
    "options", [{}, {"compression": "gzip", "shuffle": True, "fletcher32": True}]
)
def test_number_types_and_compression(dtype, options):
    weights, sumw2 = np.array([[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]], dtype)
    with h5py.File("f.h5", "w") as file:
        edges = np.array([0, 1, 3], dtype), np.array([2, 4, 6, 8], dtype)
        write_by_hand(file.create_group("h"), weights, *edges, sumw2=sumw2, **options)
    h = load_both_ways()
    assert h.values().tolist() == [[1, 3, 5], [2, 4, 6]]
    assert h.variances().tolist() == [[7, 9, 11], [8, 10, 12]]
    assert [e.tolist() for e in h.binedges] == [[0, 1, 3], [2, 4, 6, 8]]
    assert (h.nentries, h.nfills, h.overflow) == (None, None, False)


@pytest.mark.parametrize("libver", ["earliest", "v110"])
@pytest.mark.parametrize(
    ("overflow", "nentries", "version"),
    [
        (True, 5, "1.0.0"),
        (1, np.array(5, ">u2"), np.bytes_("1.0.0")),
        (np.uint8(1), 5.0, b"1.0.0"),
        ([True], [5], ["1.0"]),
        ("true", np.uint64(5), "1.0.0"),
    ],
)
def test_attribute_types(overflow, nentries, version, libver):
    attributes = {"overflow": overflow, "nentries": nentries, "_h5hist_version": version}
    with h5py.File("f.h5", "w", libver=libver) as file:
        write_by_hand(file.create_group("h"), [5], [0, 1], attributes=attributes)
    h = load_both_ways()
    assert (h.overflow, h.nentries, h.nfills, h.values()[0]) == (True, 5, 5, 5)


def test_edits_by_h5py_are_seen():
    random_hist().save("f.h5", "h")
    with h5py.File("f.h5", "a") as file:
        file["h/weights"][0] = 42
        del file["h/sumw2"]
        file["h/sumw2"] = np.arange(5, dtype=">f4")
        file["h"].attrs["title"] = "new"
    h = load_both_ways()
    assert (h.values()[0], h.variances()[4], h.title) == (42, 4, "new")


def replace(name, **how):
    def spoil(group):
        del group[name]
        group.create_dataset(name, **how)

    return spoil


def link_outside(group):
    del group["sumw2"]
    group["sumw2"] = h5py.ExternalLink("other.h5", "h/sumw2")


def make_virtual(group):
    layout = h5py.VirtualLayout((3, 2), "f8")
    layout[:] = h5py.VirtualSource("other.h5", "h/sumw2", (3, 2))
    del group["sumw2"]
    group.create_virtual_dataset("sumw2", layout)


def attribute(name, value):
    return lambda group: group.attrs.create(name, value)


FAULTS = {
    "links to other files": link_outside,
    "virtual dataset": make_virtual,
    "external storage": replace("sumw2", shape=(3, 2), dtype="f8", external="other.h5"),
    "plug-in 32000": replace("sumw2", data=np.ones((3, 2)), compression="lzf"),
    "past the limit": replace("weights", shape=(2**20, 2**20), dtype="f8", chunks=(1, 1)),
    "edges_1 has 1099511627776 elements": replace("edges_1", shape=2**40, dtype="f8", chunks=9),
    "edges_1 was never written": replace("edges_1", shape=3, dtype="f8"),
    "edges_2: edges must rise": replace("edges_2", data=[0, 2, 1, 3]),
    "edges must be finite": replace("edges_1", data=[0, np.inf, 1]),
    "in reverse": replace("edges_1", data=[0, 1, 2, 3]),
    "sumw2 has the shape (2, 3)": replace("sumw2", data=np.ones((2, 3))),
    "there is edges_2": replace("weights", data=np.ones(2)),
    "0 dimensions": replace("weights", data=1.0),
    "plain numbers": replace("weights", data=np.ones((3, 2), "S1")),
    "cannot read sumw2": lambda group: group.pop("sumw2"),
    "nentries is -1": attribute("nentries", -1),
    "nentries is 2.5": attribute("nentries", 2.5),
    "from 0 to 2^63 - 1": attribute("nentries", np.uint64(2**63)),
    "cannot exceed nfills": attribute("nentries", 1000),
    "overflow is 2": attribute("overflow", 2),
    'the text "maybe"': attribute("overflow", "maybe"),
    "has 2 values": attribute("overflow", [0, 1]),
    "format 2 needs a later histkit": attribute("histkit_format", 2),
    "flow has the shape": attribute("flow", np.ones((2, 2))),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(message):
    for path in ("f.h5", "other.h5"):
        random_hist([0, 1, 2], [0, 1, 2, 3]).save(path, "h")
    with h5py.File("f.h5", "a") as file:
        FAULTS[message](file["h"])
    with pytest.raises(OSError, match=r"^f\.h5: h: ") as raised:
        hk.load("f.h5", "h")
    assert message in str(raised.value)
    assert refused("merge", "out.h5", "f.h5") == f"histkit: {raised.value}\n"


def test_a_later_fhist_format_is_refused():
    with h5py.File("f.h5", "w") as file:
        write_by_hand(file.create_group("h"), [1], [0, 1], attributes={"_h5hist_version": "2.0.0"})
    with pytest.raises(OSError, match=r"format 2\.0\.0"):
        hk.load("f.h5")


def test_links_and_loops():
    h = random_hist()
    h.save("other.h5", "g/h")
    h.save("f.h5", "g/h")
    with h5py.File("f.h5", "a") as file:
        file["g/loop"] = file["g"]
        file["soft"] = h5py.SoftLink("/g/h")
        file["outside"] = h5py.ExternalLink("other.h5", "/g")
    assert list(hk.load("f.h5")) == ["g/h"]
    assert hk.load("f.h5", "soft") == h
    assert hk.merge_files("out.h5", ["f.h5"], only_histograms=True).left_out == [
        "g/loop",
        "outside",
        "soft",
    ]
    before = Path("other.h5").read_bytes()
    for call in (lambda: hk.load("f.h5", "outside/h"), lambda: h.save("f.h5", "outside/new")):
        with pytest.raises(OSError, match="links to other files"):
            call()
    assert Path("other.h5").read_bytes() == before


def test_groups_nested_too_deep():
    with h5py.File("f.h5", "w") as file:
        file.create_group("g/" * 500)
    with pytest.raises(OSError, match="nested past the limit of 64"):
        hk.load("f.h5")
