"""What histkit 2.0 stored, which every later version must read. Never write it again."""

import hashlib
import json
import pickle

import h5py
import pytest
from file_helpers import assert_identical, histkit, in_empty_folder  # noqa: F401
from paths import CHECKOUT

import histkit as hk

GOLDEN = CHECKOUT / "tests" / "golden"
SHA256 = {
    "format12.pickle": "38976f83e6fd97d15930daa67073395e29477b710a617603bf1d47624f17a6fe",
    "format12_fhist.h5": "e27c53eea8ffdf47e14192772e91a71c0a35bca9aa40d0ed56a811d38b9a6fff",
    "format12_uhi.h5": "e8b106db3a5e8da0035f4c50a209db8276dc8903e40b514dd8abfbea9dacee38",
}


@pytest.fixture(params=["pickle", "fhist", "uhi", "fhist merged", "uhi merged"])
def hists(request):
    source, *merged = request.param.split()
    if source == "pickle":
        return pickle.loads((GOLDEN / "format12.pickle").read_bytes())["hists"]
    path = GOLDEN / f"format12_{source}.h5"
    if merged:
        hk.merge_files("f.h5", [path], format=source)
    return hk.load("f.h5" if merged else path)


def test_the_files_are_the_originals():
    found = {name: hashlib.sha256((GOLDEN / name).read_bytes()).hexdigest() for name in SHA256}
    assert found == SHA256


def test_unknown_entry_counts(hists):
    h = hists["unknown"]
    assert (h.values(flow=True).tolist(), h.nentries, h.nfills) == ([0, 2, 0, 3], None, None)
    h = hists["fills only"]
    assert (h.values().tolist(), h.nentries, h.nfills) == ([5, 4], None, 3)
    assert_identical(hk.Hist(h._to_uhi_()), h)


def test_labels(hists):
    h, p = hists["labelled"], hists["labelled profile"]
    axis = pickle.loads((GOLDEN / "format12.pickle").read_bytes())["axis"]
    assert h.axes[0].bin_labels == p.axes[0].bin_labels == axis.bin_labels == ("all", "", "é")
    assert (h.values(flow=True).tolist(), h.nentries, p[2]) == ([0, 2, 0, 1, 1], 3, 5)
    assert (list(hists["uneven"].axes[0])[39], hists["uneven"]["x" * 2000]) == ("39", 1)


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
