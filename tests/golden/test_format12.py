"""What histkit 2.0 stored, which every later version must read. Never write it again."""

import ctypes
import json

import h5py
import pytest
from file_helpers import assert_identical, histkit, in_empty_folder  # noqa: F401
from golden_files import GOLDEN, ROUTES, stored_hists, unpickled
from histograms import assert_same_bins
from paths import BUILD
from root_helpers import FILES, members

import histkit as hk


@pytest.fixture(params=ROUTES)
def hists(request):
    return stored_hists("format12", request.param)


@pytest.fixture(params=ROUTES)
def kinds(request):
    """The other kinds of cell, with unknown entry counts and labelled bins."""
    return stored_hists("format12_kinds", request.param)


def test_unknown_entry_counts(hists):
    h = hists["unknown"]
    assert (h.values(flow=True).tolist(), h.nentries, h.nfills) == ([0, 2, 0, 3], None, None)
    h = hists["fills only"]
    assert (h.values().tolist(), h.nentries, h.nfills) == ([5, 4], None, 3)
    assert_identical(hk.Hist(h._to_uhi_()), h)


def test_labels(hists):
    h, p = hists["labelled"], hists["labelled profile"]
    axis = unpickled("format12")["axis"]
    assert h.axes[0].bin_labels == p.axes[0].bin_labels == axis.bin_labels == ("all", "", "é")
    assert (h.values(flow=True).tolist(), h.nentries, p[2]) == ([0, 2, 0, 1, 1], 3, 5)
    assert (list(hists["uneven"].axes[0])[39], hists["uneven"]["x" * 2000]) == ("39", 1)


def test_exact_sums(kinds):
    h = kinds["exact"]
    assert (h.exact, h.nentries, h.nfills, dict(h.attrs)) == (True, None, None, {"lumi": 59.8})
    assert (list(h.axes[0]), h.axes[1].bin_labels) == (["tt", "data"], ("all", "", "é"))
    assert h.values(flow=True).tolist() == [[1e30, 0, 0, 2], [0, 0, 3, 0]]
    assert h.fill("tt", [0], weight=-1e30)["tt", 0] == 1


def test_a_profile(kinds):
    p = kinds["profile"]
    assert (type(p), type(p.axes[0]), p.nentries, p.nfills) == (hk.Profile, hk.Integer, None, None)
    assert (p.values().tolist(), p.spread().tolist()) == ([0, 1e9 + 2], [0, 1])


def test_blocks(kinds):
    h = kinds["blocks"]
    assert (h.shape, h.nfills, h.axes[3].bin_labels) == ((400, 400, 400, 3), None, ("all", "", "é"))
    assert h[399, 0, 7, :].values(flow=True).tolist() == [0, 0, 2, 0, 0]
    assert h[2, 3, 4, :].variances(flow=True).tolist() == [0, 0, 0, 0, 9]
    assert h.sum(flow=True).value == 5


def test_a_pickle_in_pieces():
    whole, pieced = (unpickled(f"format12_{stem}")["hists"] for stem in ("kinds", "pieces"))
    assert_identical(pieced["blocks"], whole["blocks"])


def test_packed_bytes_in_c():
    c, packed = ctypes.CDLL(BUILD / "libhistkit.so"), (GOLDEN / "format12.packed").read_bytes()
    c.hist_unpack.restype = ctypes.c_void_p
    h = ctypes.c_void_p(c.hist_unpack(packed, ctypes.c_size_t(len(packed))))
    assert c.hist_save(h, b"f.h5", b"h") == 0
    c.hist_free(h)
    assert_identical(hk.load("f.h5", "h"), unpickled("format12_kinds")["hists"]["exact"])


def typed(numbers):
    return {name: (type(x), x) for name, x in numbers.items()}


@pytest.mark.parametrize("copies", [1, 2])
def test_numbers(copies):
    path = GOLDEN / "format12_numbers.h5"
    if copies > 1:
        hk.merge_files("sum.h5", [path] * copies, allow_repeats=True)
    found = hk.load("sum.h5" if copies > 1 else path)
    assert (found.pop("h").values(flow=True) / copies).tolist() == [0, 2, 3, 4]
    stored = {"sumw": 12.5, "meta/events": 2**53 + 1, "meta/whole": 3.0, "meta/é": -7}
    assert typed(found) == typed({name: x * copies for name, x in stored.items()})


def test_a_pickle_from_root_is_saved_as_the_object_that_it_was():
    uproot = pytest.importorskip("uproot")
    hists = unpickled("format12_from_root")["hists"]
    assert list(hists) == ["styled", "spread", "beside_edges", "labels_and_flow"]
    hk.save("f.root", hists)
    with uproot.open(FILES / "kinds.root") as before, uproot.open("f.root") as after:
        for name in hists:
            assert members(after[name]) == members(before[f"odd/{name}"]), name
        assert after["styled"].classname == "TH1F"


@pytest.mark.parametrize("merged", [False, True])
def test_a_root_file(merged):
    path = GOLDEN / "release_2_0.root"
    if merged:
        hk.merge_files("sum.root", [path])
    found = hk.load("sum.root" if merged else path)
    numbers = {name: found.pop(name) for name in ("sumw", "events")}
    assert typed(numbers) == typed({"sumw": 12.5, "events": 2**53 + 1})
    two = hk.Regular(2, 0, 2)
    right = {
        "sr/met/tt": hk.Hist(two).fill([0.5, 9], weight=[2, 3]),
        "sr/met/Z%2Fjets": hk.Hist(two).fill([1.5], weight=4),
        "sr/met/data": hk.Hist(two),
        "sr/plane": hk.Hist(two, [0, 1, 10]).fill([0.5, 1.5, -1], [5, 0.5, 0.5]),
        "cuts": hk.Hist(hk.Category(["all", "", "é"])).fill(["all", "all", "é"]),
        "labelled": hk.Hist(hk.Regular(3, 0, 3)).fill([0, 1, 7]),
        "mean": hk.Profile(two).fill([0, 0, 1, 7], value=[3, 7, 7, 9], weight=[1, 3, 2, 1]),
    }
    assert sorted(found) == sorted(right)
    for name, h in right.items():
        assert_same_bins(found[name], h)
    assert (found["sr/met/tt"].title, found["mean"].axes[0].label) == ("Z → μμ", "m [GeV]")
    assert found["labelled"].axes[0].bin_labels == ("all", "", "é")
    assert (found["sr/plane"].nentries, found["sr/plane"].nfills) == (2, 3)


def test_earlier_releases_are_told_to_refuse_only_what_they_would_misread(hists):
    hk.save("new.h5", hists)
    with h5py.File("new.h5") as file:
        for name, h in hists.items():
            formats = file[name].attrs["histkit_format"], h.__getstate__()["packed"][7]
            assert formats == ((1, 11) if name == "uneven" else (12, 12))
        assert file["unknown"].attrs["nentries"] == 0  # FHist.jl's count for given bins


def test_the_command_shows_no_count_that_it_does_not_know():
    path = GOLDEN / "format12_fhist.h5"
    listed = {h["name"]: h for h in json.loads(histkit("ls", "--json", path).stdout)}
    assert (listed["fills only"]["nentries"], listed["fills only"]["nfills"]) == (None, 3)
    assert "sum 9" in histkit("ls", path).stdout
