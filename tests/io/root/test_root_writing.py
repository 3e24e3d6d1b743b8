"""Writing ROOT files, as we and uproot read them. test_real_root.py asks ROOT itself."""

import os
import pickle
import resource
import shutil
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from file_helpers import in_empty_folder  # noqa: F401
from histograms import assert_same_bins, by_sample, scattered, texts
from root_helpers import FILES, grown_past_2_gb, members

import histkit as hk

uproot = pytest.importorskip("uproot")
pytestmark = pytest.mark.filterwarnings("error")

KINDS = FILES / "kinds.root"
ETA = hk.Regular(48, -2.4, 2.4, label="η")
PT = hk.Variable([0, 1, 2 + 1e-9, 3], label="p_{T}; GeV")
UNIT = hk.Regular(4, 0, 4)


def save(hists, **options):
    hk.save("f.root", hists, **options)


def cycles():
    with uproot.open("f.root") as file:
        return sorted(file.keys())


def theirs(name, path="f.root"):
    with uproot.open(path) as file:
        return file[name]


# ---- There and back ----


@pytest.mark.parametrize(
    "axes",
    [
        [ETA],
        [UNIT, PT],
        [PT, UNIT, hk.Log(3, 1, 10)],
        [[-np.inf, 0, np.inf]],
        [hk.Category(["all", "", "Z→μμ"], label="cut")],
        [hk.Category(["a", "b"]), hk.Category(["c", "d", "e"])],
    ],
)
def test_nothing_moves(axes, monkeypatch):
    h = scattered(*axes, title="T;x;y")
    h._set_entries(10, 17)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "uproot", None)
        h.save("f.root", "dir/h")
        back = hk.load("f.root", "dir/h")
    assert_same_bins(back, h)
    assert (back, back.nentries, back.nfills, texts(back)) == (h, 10, 17, texts(h))
    assert theirs("dir/h").values().tolist() == h.values().tolist()
    assert theirs("dir/h").variances().tolist() == h.variances().tolist()


def test_regular_axes_are_fixed_bins():
    save({"h": hk.Hist(ETA, PT, [0, 1, 2])})
    assert [len(axis.member("fXbins")) for axis in theirs("h").axes] == [0, 4, 0]


def test_numbers():
    numbers = {"sumw": 12.5, "sr/events": -(2**63)}
    save(numbers)
    assert hk.load("f.root") == numbers
    assert {name: theirs(name).member("fVal") for name in numbers} == numbers


def test_visible_entries_are_not_trusted_once_root_has_added_more():
    save({"h": hk.Hist(UNIT).fill([0, 1, 9], weight=[10, 20, 30])})
    h = theirs("h")
    assert (h.member("fEntries"), hk.Hist(h).nentries) == (3, 2)
    h.bases[0].members["fEntries"] = 30.0
    assert (hk.Hist(h).nentries, hk.Hist(h).nfills) == (None, 30)


@pytest.mark.parametrize("ndim", [1, 2, 3])
def test_profiles_come_back(ndim):
    rng = np.random.default_rng(ndim)
    p = hk.Profile(*[UNIT, PT, ETA][:ndim])
    p.fill(*rng.normal(1, 2, (ndim, 999)), value=rng.normal(5, 1, 999), weight=rng.random(999))
    save({"p": p})
    back = hk.load("f.root", "p")
    assert_same_bins(back.weights(), p.weights())
    np.testing.assert_allclose(back.values(True), p.values(True), rtol=1e-14)
    np.testing.assert_allclose(back.variances(True), p.variances(True), atol=1e-12)
    np.testing.assert_allclose(
        theirs("p").member("fBinEntries"), p.weights().values(True).ravel("F")
    )


def test_weights_that_cancel_lose_nothing():
    save({"p": hk.Profile(UNIT).fill([0, 0], value=[3, 5], weight=[1, -1])})
    assert hk.load("f.root", "p").fill([0], value=[10]).values()[0] == 8


def test_a_spread_that_root_cannot_hold_is_refused():
    with pytest.raises(ValueError, match=r"p: ROOT's sums of squares lose the spread.*offset"):
        save({"p": hk.Profile(UNIT).fill([0, 0], value=[1e9, 1e9 + 1])})
    save({"p": hk.Profile(UNIT).fill([0, 0, 1, 1], value=[1e9, 1e9, 0.3, 0.1 + 0.2])})


def test_newer_kinds():
    h = hk.Hist(hk.Integer(0, 2, flow=False), hk.Regular(1, 0, 1, overflow=False), exact=True)
    save({"h": h.fill([1, 1, 7], [-1, 0.5, 0.5]), "b": hk.Hist(hk.Boolean()).fill([True])})
    assert np.argwhere(hk.load("f.root", "h").values(flow=True)).tolist() == [[2, 0], [2, 1]]
    assert theirs("h").member("fTsumwx") == 1
    assert theirs("b").axis().labels() == ["False", "True"]


def test_each_combination_of_labels_is_a_histogram():
    labels = {"a/b": "a%2Fb", "a%2Fb": "a%252Fb", "": "%", "..": "%2E%2E", "é;1:": "é%3B1%3A"}
    h = hk.Hist(hk.Category(["unused"]), UNIT, hk.Category([7, -1]))
    for i, label in enumerate(labels):
        h.fill(label, [-1] + [i] * i, -1)
    save({"sr": {"h": h}})
    found = hk.load("f.root")
    parts = [*labels.values(), "unused"]
    assert sorted(found) == sorted(f"sr/h/{part}/{last}" for part in parts for last in (7, -1))
    for i, (label, part) in enumerate(labels.items()):
        assert_same_bins(found[f"sr/h/{part}/-1"], h[label, :, hk.loc(-1)])
        assert (found[f"sr/h/{part}/-1"].nfills, found[f"sr/h/{part}/7"].nfills) == (i + 1, 0)
    assert found["sr/h/unused/7"] == hk.Hist(UNIT)


# ---- What came from ROOT ----


def test_an_unchanged_object_is_the_same():
    loaded = hk.load(KINDS, skip_unsupported=True)
    save(pickle.loads(pickle.dumps(loaded)))
    assert hk.load("f.root") == loaded
    with uproot.open(KINDS) as before, uproot.open("f.root") as after:
        names = [name for name in before.keys(cycle=False) if name in loaded]
        names = [name for name in names if not name.startswith(("buffered", "odd/dE", "odd/ev"))]
        assert len(names) > 35
        for name in names:
            assert members(after[name]) == members(before[name]), name
        assert (
            after["odd/styled"].member("fXaxis").member("fModLabs")[0].member("fLabText") == "first"
        )
        assert "dE/dx" in after["odd"].keys(recursive=False, cycle=False)


def test_fits_bring_the_streamer_records_of_their_classes():
    fitted = hk.load(FILES / "job0.root", "fitted")
    save({"twice": fitted * 2})
    with uproot.open("f.root") as file:
        assert (len(file["twice"].member("fFunctions")), "TF1" in file.file.streamers) == (0, False)
    save({"same": pickle.loads(pickle.dumps(fitted))})
    with uproot.open("f.root") as file:
        assert [f.classname for f in file["same"].member("fFunctions")] == ["TF1", "TPaveStats"]
        assert {"TF1", "TFormula", "TPaveStats", "TPave"} <= file.file.streamers.keys()
        assert "TEfficiency" not in file.file.streamers


def test_a_changed_object_keeps_what_still_holds():
    styled, beside = (hk.load(KINDS, f"odd/{name}") for name in ("styled", "beside_edges"))
    renamed = styled.copy()
    renamed.title = "Mass"
    save({"renamed": renamed, "third": styled / 3, "coarse": styled.rebin(2)})
    save({"beside": beside.fill("tt", [0.0]), "projected": beside.project(1)})
    for name, (kind, mean, first) in {
        "renamed": ("TH1F", 3, 2),
        "third": ("TH1D", 3.5, 2),
        "coarse": ("TH1D", 3, 0),
    }.items():
        h = theirs(name)
        assert (h.classname, h.member("fTsumwx") / h.member("fTsumw")) == (
            kind,
            pytest.approx(mean),
        )
        assert (h.name, h.member("fXaxis").member("fFirst")) == (name, first)
        assert h.member("fYaxis").member("fTitle") == "Events"
    assert theirs("beside").axis(0).labels() == ["mm", "ee", "tt"]
    assert (hk.load("f.root", "beside"), theirs("projected").classname) == (beside, "TH1D")


# ---- Adding to a file ----


def test_adding_keeps_all_else():
    shutil.copy(KINDS, "f.root")
    save({"odd/new": scattered(PT), "odd/cycles": hk.Hist(UNIT), "odd/dE/dx": 2}, overwrite=True)
    with uproot.open(KINDS) as before, uproot.open("f.root") as after:
        assert set(before.keys()) ^ set(after.keys()) == {"odd/cycles;2", "odd/new;1"}
        assert after["odd/tree"]["lo"].array(library="np").tolist() == [0]
        for name, versions in before.file.streamers.items():
            for version, streamer in versions.items():
                kept = after.file.streamers[name][version]
                assert kept.class_code() == streamer.class_code()
    assert hk.load("f.root", "odd/dE/dx") == 2


def test_uproot_adds_to_ours_and_we_to_uproots():
    save({"a/h": scattered(PT)})
    save({"a/h": scattered(ETA), "n": 1}, overwrite=True)
    with uproot.update("f.root") as file:
        file["a/note"] = "text"
        file["b"] = np.histogram([1])
    save({"a/g": scattered(PT)})
    assert cycles() == ["a/g;1", "a/h;1", "a/note;1", "a;1", "b;1", "n;1"]
    assert (theirs("a/note"), hk.load("f.root", "a/h")) == ("text", scattered(ETA))


def test_adding_to_each_public_file(data):
    for path in (data / "root" / "public").glob("*/*.root"):
        Path("f.root").write_bytes(path.read_bytes())
        save({"ours/h": scattered(PT)})
        assert hk.load("f.root") == hk.load(path) | {"ours/h": scattered(PT)}
        assert theirs("ours/h").values().tolist() == scattered(PT).values().tolist()


def test_a_file_grows_past_2_gb():
    grown_past_2_gb(KINDS, "f.root")
    added = {"odd/new": scattered(PT), "far/cuts": scattered(hk.Category(["a", "b"]))}
    save(added)
    save({"far/n": 1})
    with uproot.open("f.root") as file:
        assert file.key("far/cuts").fSeekKey > 2**32
        assert file["far/cuts"].axis().labels() == ["a", "b"]
    assert hk.load("f.root", skip_unsupported=True) == hk.load(
        KINDS, skip_unsupported=True
    ) | added | {"far/n": 1}


def test_overwriting_any_shape_with_any_other():
    two = scattered(hk.Category(["a", "b"]), hk.Category([1]), UNIT)
    for h, names in [
        (by_sample(), ["h/data", "h/ttbar", "h/wjets"]),
        (two, ["h/a/1", "h/b/1"]),
        (scattered(PT), ["h"]),
        (two, ["h/a/1", "h/b/1"]),
        (1.5, ["h"]),
    ]:
        save({"h": h}, overwrite=True)
        assert list(hk.load("f.root")) == names
    assert cycles() == ["h;1"]


def test_overwriting_reuses_the_space():
    sizes = []
    for seed in range(12):
        save({f"d/h{i}": scattered(ETA, seed=seed + i) for i in range(200)}, overwrite=True)
        sizes.append(os.path.getsize("f.root"))
    assert max(sizes) < 2.3 * sizes[0]
    assert hk.load("f.root", "d/h3") == scattered(ETA, seed=14)


def test_a_gap_that_is_not_marked_as_one_is_not_written_over():
    save({"a": scattered(ETA, ETA), "b": scattered(ETA)})
    save({"b": scattered(PT)}, overwrite=True)
    with uproot.open("f.root") as file:
        key, end = file.key("a"), file.file.fEND
        first_gap = end - 10 * file.file.nfree
    with open("f.root", "r+b") as file:
        file.seek(first_gap + 2)
        file.write(struct.pack(">ii", key.fSeekKey, key.fSeekKey + key.fNbytes - 1))
    save({"c": scattered(ETA)})
    assert hk.load("f.root", "a") == scattered(ETA, ETA)


@pytest.mark.parametrize(
    ("name", "axes", "overwrite", "error", "message"),
    [
        ("dir/h", [UNIT], False, FileExistsError, "already exists"),
        ("new", [UNIT], False, FileExistsError, "already exists"),
        ("dir", [UNIT], True, FileExistsError, "not by a histogram"),
        ("note", [UNIT], True, FileExistsError, "not by a histogram"),
        ("dir/h/x", [UNIT], True, FileExistsError, "nothing can go inside"),
        ("a;1", [UNIT], True, ValueError, "cannot find a name"),
        ("a/../b", [UNIT], True, ValueError, "empty"),
        ("long", [hk.Category(["x" * 3000]), UNIT], True, ValueError, "limit of 2047"),
        pytest.param("x" * 3000, [UNIT], True, ValueError, "limit of 2047", id="a long name"),
        ("four", [UNIT] * 4, True, ValueError, "at most 3 axes"),
        ("none", [hk.Category()], True, ValueError, "no labels"),
        ("huge", [hk.Category(range(20_000))] * 2, True, ValueError, "1 GiB"),
        ("many", [*[hk.Category(range(1001))] * 2, UNIT], True, ValueError, "a million"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_changes_nothing(name, axes, overwrite, error, message):
    with uproot.recreate("f.root") as file:
        file["note"], file["dir/h"] = "text", np.histogram([1])
    before = Path("f.root").read_bytes()
    with pytest.raises(error, match=rf"f\.root: .*{message}"):
        save({"/new": hk.Hist(UNIT), name: hk.Hist(*axes)}, overwrite=overwrite)
    assert (os.listdir(), Path("f.root").read_bytes()) == (["f.root"], before)


def test_a_failed_write_changes_nothing():
    save({"a": hk.Hist(UNIT)})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("f.root") + 100, limits[1]))
    try:
        with pytest.raises(OSError, match=r"f\.root: cannot write it: .*File too large"):
            save({"b": scattered(ETA, ETA, ETA)})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (os.listdir(), cycles()) == (["f.root"], ["a;1"])


def test_writers_take_turns():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: save({f"h{i}": hk.Hist(UNIT)}), range(8)))
    assert len(hk.load("f.root")) == 8
