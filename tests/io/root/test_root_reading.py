"""Reading the files that ROOT and others wrote, and converting uproot's objects."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from file_helpers import in_empty_folder  # noqa: F401
from histograms import assert_same_bins, texts
from paths import CHECKOUT
from root_helpers import FILES, assert_file_agrees, seen_by_root

import histkit as hk

uproot = pytest.importorskip("uproot")

KINDS = FILES / "kinds.root"


def by_label(h):
    return dict(zip(h.axes[0], h.values(), strict=True))


@pytest.mark.parametrize("name", ["kinds.root", "hadd.root"])
def test_everything_is_as_root_reads_it(name):
    assert_file_agrees(FILES / name, seen_by_root(name))


@pytest.mark.parametrize("name", ["plain", "lzma", "lz4", "zstd"])
def test_each_compression(name):
    assert np.flatnonzero(hk.load(FILES / f"{name}.root", "h").values()).tolist() == [1, 50]


def test_labels_become_categories_only_where_nothing_is_lost():
    found = hk.load(KINDS, skip_unsupported=True)
    h = found["odd/beside_edges"]
    assert (list(h.axes[0]), h.axes[1]) == (["mm", "ee"], hk.Regular(6, -2.4, 2.4))
    assert (h["mm", hk.overflow], h["ee", 0.05j]) == (2, 3)
    assert found["odd/labels_and_flow"].values(flow=True).tolist() == [0, 1, 0, 2]
    for name, labels in {
        "labels_and_flow": ("a", "b"),
        "partly_labelled": ("a", ""),
        "repeated": ("a", "b", "a"),
        "last_labelled": ("", "", "2 or more"),
    }.items():
        assert found[f"odd/{name}"].axes[0].bin_labels == labels
    total = found["odd/list/array/cuts"] + found["odd/labels_and_flow"]
    assert total.values(flow=True).tolist() == [0, 3, 1, 2]


def test_entries_are_known_only_if_whole():
    counts = {name: hk.load(KINDS, f"odd/{name}") for name in ("styled", "no_range")}
    assert [(h.nentries, h.nfills) for h in counts.values()] == [(None, 1), (0, 0)]


def test_names():
    for name, values in {
        "odd/dE/dx": [0, 1],
        "/odd/cycles": [1, 1],
        "odd/cycles;1": [1, 0],
        "odd/list/h": [0, 1],
        "odd/efficiency/total": [[1], [1]],
    }.items():
        assert hk.load(KINDS, name).values().tolist() == values
    numbers = [hk.load(KINDS, f"odd/{name}") for name in ("sumw", "events", "list/array/n")]
    assert [(type(n), n) for n in numbers] == [(float, 12.5), (int, 7), (int, 5)]
    with hk.open(KINDS) as file:
        assert sorted(file["odd/list"]) == ["array/cuts", "array/n", "h"]


@pytest.mark.parametrize(
    ("file", "name", "error", "message"),
    [
        ("kinds", "odd/tree", KeyError, "it is a TTree"),
        ("kinds", "odd", KeyError, "it is a TDirectory"),
        ("kinds", "odd/tree/lo", KeyError, "no such histogram"),
        ("kinds", "odd/cycles;3", KeyError, "no such histogram"),
        ("kinds", "odd/efficiency", KeyError, "load odd/efficiency/passed and odd/efficiency/tot"),
        ("kinds", "odd/polygons", OSError, "cannot convert a TH2Poly"),
        ("kinds", "odd/sparse", OSError, "THnSparse.*project it"),
        ("kinds", None, OSError, "odd/polygons: cannot convert a TH2Poly.*skip_unsupported=True"),
        ("automatic", None, OSError, r"h: its entries are still buffered.*BufferEmpty\(1\)"),
        ("uhi", None, OSError, r"h: .*uhi's RNTuple form.*uhi\.io\.root\.read"),
        ("unclosed", None, OSError, "never closed"),
    ],
)
def test_what_cannot_be_loaded_is_named(file, name, error, message):
    with pytest.raises(error, match=message):
        hk.load(FILES / f"{file}.root", name)


def test_an_unsupported_histogram_is_listed_and_skipped_only_on_request():
    rest = hk.load(KINDS, skip_unsupported=True)
    with hk.open(KINDS) as file:
        assert {"odd/polygons", "odd/sparse"} <= set(file) - set(rest)
        assert ("odd/sparse" in file, "odd/tree" in file) == (True, False)
    report = hk.merge_files("rest.h5", [KINDS], only_histograms=True)
    assert "odd/sparse" in report.left_out
    assert list(hk.load("rest.h5")) == list(rest)


def test_a_class_that_derives_from_a_histogram():
    assert hk.load(FILES / "derived.root")["h"].values().tolist() == [0, 1]
    with uproot.open(FILES / "derived.root") as file:
        assert hk.Hist(file["h"]).values().tolist() == [0, 1]


def test_uproots_objects_convert_by_the_same_rules():
    found = hk.load(KINDS, skip_unsupported=True)
    with uproot.open(KINDS) as file:
        names = [name for name in file.keys(cycle=False) if name in found and "/d" not in name[4:]]
        names = [name for name in names if isinstance(found[name], hk.Hist | hk.Profile)]
        assert len(names) > 40
        for name in names:
            h = type(found[name])(file[name])
            assert (h, h.nfills, texts(h)) == (found[name], found[name].nfills, texts(found[name]))
        for name in ("odd/beside_edges", "odd/repeated", "counted/d"):
            assert hk.Hist(file[name].axis(0)).axes[0] == found[name].axes[0]
        for make, name, message in [
            (hk.Hist, "odd/efficiency", "TEfficiency: it holds two"),
            (hk.Hist, "odd/sparse", "THnSparse.*project it"),
            (hk.Hist, "odd/graph", "TGraph: it is not a histogram"),
            (hk.Hist, "counted/p", "holds means: convert it with histkit.Profile"),
            (hk.Profile, "counted/d", "holds counts: convert it with histkit.Hist"),
        ]:
            with pytest.raises(ValueError, match=message):
                make(file[name])


def test_a_file_of_uproots_with_a_colon_in_its_names():
    with uproot.recreate("f.root") as file:
        file["a/b:c"] = np.histogram([0, 0], 2, (0, 2))
        file["note"] = "text"
        file.mkdir("empty")
    path = Path("f.root").rename("a:b.root.1")
    assert {name: h.values().tolist() for name, h in hk.load(path).items()} == {"a/b:c": [2, 0]}


# ---- Damage. test_root_damage.c does it at random. ----


def changed(source, at, new):
    data = bytearray(Path(source).read_bytes())
    data[at : at + len(new)] = new
    Path("f.root").write_bytes(data)
    return "f.root"


def test_the_negative_version_that_uproot_used_to_leave():
    path = changed(FILES / "lz4.root", 4, struct.pack(">i", -937600))
    hk.save(path, {"n": 1})
    assert sorted(hk.load(path)) == ["h", "n"]
    assert Path(path).read_bytes()[4:8] == struct.pack(">i", 62400)


def test_the_old_compression_is_named():
    source = FILES / "zstd.root"
    with pytest.raises(OSError, match=r'old "CS" compression.*hadd -f101'):
        hk.load(changed(source, source.read_bytes().index(b"ZS\x01"), b"CS"))


@pytest.mark.parametrize("name", ["zstd.root", "job0.root", "../../../golden/release_1_1.root"])
def test_zeros_or_a_cut_never_lose_a_histogram_quietly(name):
    intact, size = hk.load(FILES / name), (FILES / name).stat().st_size
    refused = 0
    for at in range(5, size, 37):
        try:
            found = hk.load(changed(FILES / name, at, bytes(min(512, size - at))))
        except OSError:
            refused += 1
        else:
            assert found == intact, at
    assert refused > 10
    for length in (50, size // 2, size - 1):
        Path("f.root").write_bytes((FILES / name).read_bytes()[:length])
        with pytest.raises(OSError, match=r"f\.root: the file is damaged"):
            hk.load("f.root")


def test_a_file_of_release_1_1_opens_whole():
    found = hk.load(CHECKOUT / "tests" / "golden" / "release_1_1.root")
    two = hk.Regular(2, 0, 2)
    mass = hk.Hist(hk.Regular(4, 0, 4, label="m [GeV]"), title="Mass")
    cuts = hk.Hist(hk.Category(["all", "", "Z→μμ"], label="cut"))
    eta_pt = hk.Hist(hk.Regular(6, -2.4, 2.4), hk.Variable([0, 1, 10]))
    right = {
        "mass": mass.fill([-1, 0.5, 1.5, 1.5, 9], weight=[1, 2, 3, 4, 5]),
        "sr/eta_pt": eta_pt.fill([-2, 0.1, 3], [0.5, 5, 5]),
        "sr/cube": hk.Hist(two, two, two).fill([0, 1, 5], [1, 1, 1], [0, 1, 1]),
        "cuts": cuts.fill(["all", "all", "Z→μμ"]),
        "mean": hk.Profile(two).fill([0, 0, 1, 7], value=[3, 5, 7, 9], weight=[1, 3, 2, 1]),
        "met/ttbar": hk.Hist(two).fill([0, 1]),
        "met/Z%2Fjets": hk.Hist(two).fill([1]),
        "added": hk.Hist([0, 1, 3]).fill([2, 2, 4]),
    }
    assert sorted(found) == sorted(right)
    for name, h in right.items():
        assert_same_bins(found[name], h)
        assert (texts(found[name]), found[name].nfills) == (texts(h), h.nfills)
        assert found[name].nentries == (None if name.startswith("met/") else h.nentries)


# ---- The reference data ----


def test_the_reference_objects(data):
    found = hk.load(data / "root" / "objects.root")
    right = json.loads((data / "root" / "expected.json").read_text())
    assert len(found) == 11
    assert by_label(found["labels_out_of_order"]) == {"all": 1000, "loose": 100, "tight": 10}
    assert by_label(found["spare_bins_a"] + found["spare_bins_b"]) == {"ee": 3, "mm": 3}
    for name in ("labels_repeated", "buffered"):
        assert found[name].values(flow=True).tolist() == right[name]["values"]

    p, weights = found["profile"], found["profile"].weights()
    assert p.values(True).tolist() == right["profile"]["means"]
    assert weights.values(True).tolist() == right["profile"]["sum_of_weights"]
    np.testing.assert_allclose(p.variances(True) ** 0.5, right["profile"]["errors"], rtol=1e-14)
    effective = weights.values(True) ** 2 / weights.variances(True)
    np.testing.assert_allclose(effective, right["profile"]["effective_entries"], rtol=1e-14)

    for part in ("passed", "total"):
        assert found[f"efficiency/{part}"].values().tolist() == right["efficiency"][part]
    limits = hk.efficiency(found["efficiency/passed"], found["efficiency/total"])[1:]
    np.testing.assert_allclose(limits, right["efficiency"]["clopper_pearson"], atol=1e-9)
    chi2 = tuple(right["chi2_of_pt1_and_pt2"].values())
    assert hk.chi2_test(found["pt1"], found["pt2"]) == pytest.approx(chi2)
    np.testing.assert_allclose(found["few"].poisson_interval(), list(right["few"].values()))


def test_the_public_files_agree_with_uproot(data):
    count = 0
    for path in (data / "root" / "public").glob("*/*.root"):
        with uproot.open(path) as file:
            for name, h in list(hk.load(path).items())[:5]:
                if isinstance(h, hk.Hist) and not name.endswith(("/passed", "/total")):
                    assert hk.Hist(file[name]) == h, (path, name)
                    count += 1
    assert count > 100


def test_a_job_that_died(data):
    with pytest.raises(OSError, match="never closed"):
        hk.load(data / "damaged" / "unclosed.root")
