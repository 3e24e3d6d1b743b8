"""ROOT files, through uproot. test_real_root.py asks ROOT itself."""

import json
import os
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from file_helpers import in_empty_folder, refused  # noqa: F401
from histograms import assert_same_bins, by_sample, scattered, texts

import histkit as hk

uproot = pytest.importorskip("uproot")

ETA = hk.Regular(48, -2.4, 2.4, label="η")
PT = hk.Variable([0, 1, 2 + 1e-9, 3], label="p_{T}; GeV")
UNIT = hk.Regular(4, 0, 4)


def save(hists, **options):
    hk.save("f.root", hists, format="root", **options)


def cycles():
    with uproot.open("f.root") as file:
        return sorted(file.keys())


# ---- What ROOT wrote ----


@pytest.fixture(params=["load", "object"])
def read(request, data):
    path = data / "root" / "objects.root"
    if request.param == "load":
        yield lambda name: hk.load(path, name)
        return
    with uproot.open(path) as file:
        yield lambda name: (hk.Profile if name == "profile" else hk.Hist)(file[name])


@pytest.fixture
def expected(data):
    return json.loads((data / "root" / "expected.json").read_text())


def by_label(h):
    return dict(zip(h.axes[0], h.values(), strict=True))


def test_labels_go_to_their_bins(read):
    assert by_label(read("labels_out_of_order")) == {"all": 1000, "loose": 100, "tight": 10}
    assert by_label(read("spare_bins_a") + read("spare_bins_b")) == {"ee": 3, "mm": 3}


def test_an_axis_alone_has_its_labels_in_order(data):
    with uproot.open(data / "root" / "objects.root") as file:
        assert list(hk.Hist(file["labels_out_of_order"].axis()).axes[0]) == [
            "all",
            "loose",
            "tight",
        ]
        assert hk.Hist(file["pt1"].axis()).axes == hk.Hist(file["pt1"]).axes


def test_repeated_labels_leave_a_numeric_axis(read, expected):
    with pytest.warns(UserWarning, match="labels of axis 0 are left out.*repeated"):
        h = read("labels_repeated")
    assert h.values(flow=True).tolist() == expected["labels_repeated"]["values"]


def test_buffered_entries(read, expected):
    h = read("buffered")
    assert (h.values(flow=True).tolist(), h.nfills) == (expected["buffered"]["values"], 3)


def test_profile(read, expected):
    p, right = read("profile"), expected["profile"]
    assert (type(p), p.nfills, p.title) == (
        hk.Profile,
        2304,
        "pt1 against eta1, weighted by M / 90",
    )
    assert p.values(True).tolist() == right["means"]
    assert p.weights().values(True).tolist() == right["sum_of_weights"]
    np.testing.assert_allclose(p.variances(True) ** 0.5, right["errors"], rtol=1e-14)
    effective = p.weights().values(True) ** 2 / p.weights().variances(True)
    np.testing.assert_allclose(effective, right["effective_entries"], rtol=1e-14)


def test_a_whole_file(data, expected):
    with pytest.warns(UserWarning, match=r"objects\.root: labels_repeated: the labels"):
        found = hk.load(data / "root" / "objects.root")
    assert len(found) == 11
    for part in ("passed", "total"):
        assert found[f"efficiency/{part}"].values().tolist() == expected["efficiency"][part]
    limits = hk.efficiency(found["efficiency/passed"], found["efficiency/total"])[1:]
    np.testing.assert_allclose(limits, expected["efficiency"]["clopper_pearson"], atol=1e-9)
    right = expected["chi2_of_pt1_and_pt2"]
    assert hk.chi2_test(found["pt1"], found["pt2"]) == pytest.approx(tuple(right.values()))
    np.testing.assert_allclose(found["few"].poisson_interval(), list(expected["few"].values()))


def test_what_is_not_one_histogram_is_named(data):
    path = data / "root" / "objects.root"
    with pytest.raises(KeyError, match="TEfficiency: load efficiency/passed and efficiency/total"):
        hk.load(path, "efficiency")
    with uproot.open(path) as file:
        for make, name, message in [
            (hk.Hist, "efficiency", "TEfficiency: it holds two"),
            (hk.Hist, "profile", "holds means: convert it with histkit.Profile"),
            (hk.Profile, "pt1", "holds counts: convert it with histkit.Hist"),
        ]:
            with pytest.raises(ValueError, match=message):
                make(file[name])


def test_directories_cycles_and_other_objects():
    with uproot.recreate("f.root") as file:
        file["a/b:c"] = np.histogram([1], 2, (0, 2))
        file["a/b:c"] = np.histogram([0, 0], 2, (0, 2))
        file["note"] = "text"
        file.mktree("events", {"x": "f8"})
    path = Path("f.root").rename("a:b.root.1")
    assert {name: h.values().tolist() for name, h in hk.load(path).items()} == {"a/b:c": [2, 0]}
    assert hk.load(path, "/a/b:c;1").values().tolist() == [0, 1]
    for name, message in {
        "events": "it is a TTree",
        "a": "it is a TDirectory",
        "events/x": "no such histogram",
        "a/b:c;3": "no such histogram",
    }.items():
        with pytest.raises(KeyError, match=message):
            hk.load(path, name)


def test_a_directory_is_not_read_again_for_each_histogram(monkeypatch):
    save({f"a/b/h{i}": hk.Hist(UNIT) for i in range(20)})
    read, get = [], uproot.reading.ReadOnlyKey.get
    monkeypatch.setattr(
        uproot.reading.ReadOnlyKey, "get", lambda key: read.append(key.fName) or get(key)
    )
    assert len(hk.load("f.root")) == 20
    assert read.count("b") <= 2


def test_another_librarys_histogram_is_not_saved_unconverted():
    with pytest.raises(TypeError, match=r"another library's histogram: convert it with histkit\."):
        save({"h": hk.Hist(UNIT)._to_uhi_()})


def test_a_damaged_file_is_an_error():
    save({"h": scattered(ETA, PT)})
    intact = Path("f.root").read_bytes()
    with uproot.open("f.root") as file:
        start = file.key("h").data_cursor.index + 20
    for damaged in (intact[:50], intact[:start], intact[:start] + bytes(99) + intact[start + 99 :]):
        Path("f.root").write_bytes(damaged)
        with pytest.raises(OSError, match=r"f\.root: .*cannot read"):
            hk.load("f.root")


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
def test_nothing_moves(axes):
    h = scattered(*axes, title="T;x;y")
    h._set_entries(10, 17)
    h.save("f.root", "dir/h", format="root")
    back = hk.load("f.root", "dir/h")
    assert_same_bins(back, h)
    assert (back, back.nfills, texts(back)) == (h, 17, texts(h))


def test_visible_entries_are_not_trusted_once_root_has_added_more():
    save({"h": hk.Hist(UNIT).fill([0, 1, 9], weight=[10, 20, 30])})
    with uproot.open("f.root") as file:
        theirs = file["h"]
    assert hk.Hist(theirs).nentries == 2
    theirs.bases[0].members["fEntries"] = 30.0
    assert (hk.Hist(theirs).nentries, hk.Hist(theirs).nfills) == (0, 30)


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


def test_weights_that_cancel_lose_nothing():
    p = hk.Profile(UNIT).fill([0, 0], value=[3, 5], weight=[1, -1])
    save({"p": p})
    assert hk.load("f.root", "p").fill([0], value=[10]).values()[0] == 8


def test_a_spread_that_root_cannot_hold_gives_a_warning():
    with pytest.warns(UserWarning, match="p: ROOT's sums of squares lose the spread"):
        save({"p": hk.Profile(UNIT).fill([0, 0], value=[1e9, 1e9 + 1])})


def test_entries_and_titles():
    save({"h": hk.Hist(UNIT).fill([0, 1, 9], weight=[10, 20, 30])})
    with uproot.open("f.root") as file:
        assert (file["h"].member("fEntries"), file["h"].axis().member("fTitle")) == (3, "")


def test_newer_kinds():
    h = hk.Hist(hk.Integer(0, 2, flow=False), hk.Regular(1, 0, 1, overflow=False), exact=True)
    save({"h": h.fill([1, 1, 7], [-1, 0.5, 0.5]), "b": hk.Hist(hk.Boolean()).fill([True])})
    assert np.argwhere(hk.load("f.root", "h").values(flow=True)).tolist() == [[2, 0], [2, 1]]
    assert by_label(hk.load("f.root", "b")) == {"False": 0, "True": 1}


def test_each_filled_combination_of_labels_is_a_histogram():
    labels = {"a/b": "a%2Fb", "a%2Fb": "a%252Fb", "": "%", "..": "%2E%2E", "é;1:": "é%3B1%3A"}
    h = hk.Hist(hk.Category(["unused"]), UNIT, hk.Category([7, -1]))
    for i, label in enumerate(labels):
        h.fill(label, [-1] + [i] * i, -1)
    h += hk.Hist(hk.Category(name="merged"), UNIT, hk.Category(dtype=int))
    h.attrs.update(text="t", number=1.5)
    save({"sr": {"h": h}})
    found = hk.load("f.root")
    assert sorted(found) == sorted(f"sr/h/{part}/-1" for part in labels.values())
    for i, (label, part) in enumerate(labels.items()):
        assert_same_bins(found[f"sr/h/{part}/-1"], h[label, :, hk.loc(-1)])
        assert found[f"sr/h/{part}/-1"].nfills == i + 1
    with pytest.warns(UserWarning, match="empty: none of its labels is filled"):
        save({"empty": h.reset()})


def test_a_histogram_too_large_to_be_dense():
    many = [hk.Category(range(20_000)) for _ in range(2)]
    save({"h": hk.Hist(*many, UNIT).fill(19_999, 5, [2])})
    assert hk.load("f.root")["h/19999/5"].values().tolist() == [0, 0, 1, 0]


# ---- Files change all at once ----


def test_adding_and_overwriting():
    with uproot.recreate("real.root") as file:
        file["note"] = "text"
        file["h"] = file["h"] = np.histogram([1])
    os.chmod("real.root", 0o640)
    os.symlink("real.root", "f.root")
    save({"split": by_sample()})
    save({"h": scattered(PT), "split": by_sample()[["data"], :]}, overwrite=True)
    assert cycles() == ["h;1", "note;1", "split/data;1", "split;1"]
    assert hk.load("real.root", "h").axes[0] == PT
    assert os.stat("real.root").st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["f.root", "real.root"]


@pytest.mark.parametrize(
    ("name", "axes", "overwrite", "error", "message"),
    [
        ("dir/h", [UNIT], False, FileExistsError, "already exists"),
        ("new", [UNIT], False, FileExistsError, "already exists"),
        ("dir", [UNIT], True, FileExistsError, "not by a histogram"),
        ("note", [UNIT], True, FileExistsError, "not by a histogram"),
        ("dir/h/x", [UNIT], True, FileExistsError, "nothing can go inside"),
        ("a;1", [UNIT], True, ValueError, "cannot find a name"),
        ("a//b", [UNIT], True, ValueError, "empty"),
        ("x" * 3000, [UNIT], True, ValueError, "limit of 2047"),
        ("four", [UNIT] * 4, True, ValueError, "at most 3 axes"),
        ("none", [hk.Category()], True, ValueError, "no labels"),
        ("huge", [hk.Category(range(20_000))] * 2, True, ValueError, "1 GiB"),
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


def test_a_writer_that_takes_no_turn_is_noticed(monkeypatch):
    def update(stream, real=uproot.update):
        with uproot.recreate("theirs.root") as file:
            file["theirs"] = "text"
        os.replace("theirs.root", "f.root")
        return real(stream)

    save({"a": hk.Hist(UNIT)})
    monkeypatch.setattr(uproot, "update", update)
    with pytest.raises(OSError, match="changed it meanwhile"):
        save({"b": hk.Hist(UNIT)})
    assert (os.listdir(), cycles()) == (["f.root"], ["theirs;1"])


def test_writers_take_turns():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: save({f"h{i}": hk.Hist(UNIT)}), range(8)))
    assert len(hk.load("f.root")) == 8


def test_a_root_name_with_no_format_warns():
    for i, h in enumerate([hk.Hist(UNIT), hk.Profile(UNIT)]):
        with pytest.warns(UserWarning, match='written as HDF5.*format="root"') as caught:
            h.save("f.root", f"h{i}")
        assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="written as HDF5"):
        hk.merge_files("sum.root", ["f.root"])
    with pytest.raises(OSError, match="not a ROOT file"):
        save({"h": h})
    assert sorted(hk.load("f.root")) == ["h0", "h1"]


def test_without_uproot_the_extra_is_named(monkeypatch):
    save({"h": hk.Hist(UNIT)})
    monkeypatch.setitem(sys.modules, "uproot", None)
    for call in (lambda: hk.load("f.root"), lambda: save({"g": hk.Hist(UNIT)})):
        with pytest.raises(ImportError, match=r"histkit\[root\]"):
            call()


def test_what_takes_only_hdf5_says_how_to_convert():
    save({"h": hk.Hist(UNIT)})
    before, remedy = Path("f.root").read_bytes(), "is a ROOT file, not HDF5: convert it"
    for command in (["merge", "sum.h5"], ["ls"], ["show"]):
        assert remedy in refused(*command, "f.root", *["h"] * (command == ["show"]))
    with pytest.raises(OSError, match=remedy):
        hk.merge_files("sum.h5", ["f.root"])
    with pytest.raises(OSError, match=remedy):
        hk.Hist(UNIT).save("f.root", "other", format="fhist")
    assert Path("f.root").read_bytes() == before
