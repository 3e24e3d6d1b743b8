"""ROOT itself reads what we write, and we read what it would. Needs `root` on the PATH."""

import os
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder  # noqa: F401
from histograms import scattered, texts
from root_helpers import (
    FILES,
    JOBS,
    assert_agree,
    assert_file_agrees,
    describe,
    grown_past_2_gb,
    needs_root,
    quietly,
    seen_by_root,
    values_in,
)

import histkit as hk

pytestmark = needs_root

KINDS = FILES / "kinds.root"
AXES = [hk.Regular(48, -2.4, 2.4, label="η"), hk.Variable([0, 1, 2 + 1e-9, 3]), hk.Regular(2, 0, 1)]


def made_here():
    rng = np.random.default_rng(1)
    hists = {"cuts": scattered(hk.Category(["all", "Z→μμ"]), hk.Category(["a", "b", "c"]))}
    hists["cuts"]._set_entries(0, 5)
    for ndim in (1, 2, 3):
        columns, w = rng.normal(1, 1.5, (ndim, 2000)), rng.uniform(-0.2, 2, 2000)
        hists[f"h{ndim}"] = hk.Hist(*AXES[:ndim], title="Counts").fill(*columns, weight=w)
        p = hk.Profile(*AXES[:ndim], title="Means")
        hists[f"p{ndim}"] = p.fill(*columns, value=rng.normal(5, 2, 2000), weight=w)
    return hists | {"sumw": 12.5, "events": 7}


def assert_same(ours, theirs, rel=1e-12):
    assert ours.keys() == theirs.keys()
    for key, value in theirs.items():
        close = key in ("values", "errors", "statistics")
        assert ours[key] == (pytest.approx(value, rel=rel, abs=1e-12) if close else value), key


def test_root_reads_ours_wherever_they_are():
    shutil.copy(KINDS, "added.root")
    grown_past_2_gb(KINDS, "large.root")
    paths = ["new.root", "added.root", "large.root"]
    for path in paths:
        hk.save(path, {"ours": made_here(), "split": hk.Hist(hk.Category(["a/b", ""]), AXES[2])})
        hk.save(path, {"ours": made_here()}, overwrite=True)
    # ROOT adds in turn, into the gaps that we list.
    update = (
        'TFile f("{}", "UPDATE"); for (int i = 0; i < 50; i++) TNamed(Form("n%d", i), "").Write();'
    )
    quietly("root", "-l", "-b", "-q", "-e", "".join(f"{{{update.format(p)}}}" for p in paths))
    for path, seen in zip(paths, describe(*paths), strict=True):
        for name, h in made_here().items():
            assert_agree(h, seen[f"ours/{name}"])
        assert [axis["fixed"] for axis in seen["ours/h3"]["axes"]] == [True, False, True]
        assert {"split/a%2Fb", "split/%", "n49"} < seen.keys()
        assert_file_agrees(path, seen)
        if path != "new.root":
            assert {name: seen[name] for name in seen_by_root("kinds.root")} == seen_by_root(
                "kinds.root"
            )


def test_what_is_saved_unchanged_is_the_same_and_hadd_takes_it():
    loaded = hk.load(KINDS, skip_unsupported=True)
    # Lists and efficiencies become directories, and Python has one kind of integer.
    others = ("odd/list", "odd/efficiency", "odd/events")
    hk.save("copy.root", {name: h for name, h in loaded.items() if not name.startswith(others)})
    Path("only").write_text("counted\nweighted\n")
    quietly("hadd", "-L", "only", "-Ltype", "OnlyListed", "sum.root", KINDS, "copy.root")
    copy, total = describe("copy.root", "sum.root")
    before = seen_by_root("kinds.root")
    assert len(values_in(copy)) > 45
    for name, seen in values_in(copy).items():
        assert_same(seen, before[name])
    assert total["weighted/d3"]["values"] == [2 * x for x in before["weighted/d3"]["values"]]


def test_fits_stay_until_the_bins_change():
    fitted = hk.load(JOBS[0], "fitted")
    hk.save("f.root", {"same": pickle.loads(pickle.dumps(fitted)), "twice": fitted * 2})
    before, after = describe(JOBS[0], "f.root")
    assert len(before["fitted"]["functions"]) == 2
    assert_same(after["same"], before["fitted"] | {"name": "same"})
    assert after["twice"]["functions"] == []


def test_statistics_of_new_bins_are_those_of_filling():
    names = [f"counted/{name}" for name in ("d", "f2", "d3", "p", "p2", "p3")]
    hk.save("plain.h5", {name: hk.load(KINDS, name) for name in names})
    hk.save("f.root", hk.load("plain.h5"))
    (seen,), before = describe("f.root"), seen_by_root("kinds.root")
    for name in names:
        np.testing.assert_allclose(seen[name]["statistics"], before[name]["statistics"], rtol=1e-12)


def test_root_reads_our_sums_as_hadds_in_each_compression():
    paths = [f"sum{setting}.root" for setting in (0, 101, 207, 404, 505)]
    for path in paths:
        histkit("hadd", f"-f{path[3:-5]}", path, *JOBS)
    # Appended beyond 4 GiB, where records that are copied have no room for their offsets.
    hk.save("empty.root", {})
    grown_past_2_gb("empty.root", "large.root")
    histkit("hadd", "-a", "large.root", *JOBS)
    quietly("hadd", "-ff", "again.root", paths[1], paths[1])
    for seen in describe(*paths, "large.root"):
        theirs = seen_by_root("hadd.root")
        assert seen.keys() == theirs.keys()
        for name, about in theirs.items():
            assert_same(seen[name], about, rel=2e-7 if name.startswith("plain/f") else 1e-12)


def test_hadd_matches_our_labels():
    for name, labels in (("a.root", ["ee", "mm"]), ("b.root", ["mm", "tt", "ee"])):
        h = hk.Hist(hk.Category(labels))
        h[...] = np.arange(len(labels)) + 1
        h.save(name, "h")
    quietly("hadd", "s.root", "a.root", "b.root")
    h = hk.load("s.root", "h")
    assert dict(zip(h.axes[0], h.values(), strict=True)) == {"ee": 4, "mm": 3, "tt": 2}


def test_the_public_files(data):
    """Each loads as ROOT reads it, and is the same to ROOT once saved, or added to."""
    paths = [data / "root" / "objects.root", *sorted((data / "root" / "public").glob("*/*.root"))]
    copies, added = ([f"{kind}{i}.root" for i in range(len(paths))] for kind in ("copy", "added"))
    for path, copy, more in zip(paths, copies, added, strict=True):
        hk.save(copy, hk.load(path))
        Path(more).write_bytes(path.read_bytes())
        hk.save(more, {"ours": made_here()["p2"]})

    def loosely(*command):  # ROOT warns of some of the originals
        return subprocess.run(command, capture_output=True, errors="replace", check=True).stdout

    both = describe(*paths, *added, run=loosely)
    merged = [f"merged{i}.root" for i in range(len(paths))]
    for path, output in zip(paths, merged, strict=True):
        hk.merge_files(output, [path], only_histograms=True)
    for seen, ours in zip(both, describe(*merged), strict=False):
        assert values_in(ours) == values_in(seen)
    for path, seen, more, copy in zip(
        paths, both, both[len(paths) :], describe(*copies), strict=False
    ):
        assert_file_agrees(path, seen)
        assert_agree(made_here()["p2"], more.pop("ours"))
        assert more == seen
        for name, about in values_in(seen).items():
            if "values" in about:
                assert_same(copy[name], about)


PYROOT = """
import pickle, sys
import ROOT, histkit as hk
file, found = ROOT.TFile(sys.argv[1]), {}
for name in sys.argv[2:]:
    theirs = file.Get(name)
    try:
        found[name] = (hk.Profile if "Profile" in theirs.ClassName() else hk.Hist)(theirs)
    except ValueError as error:
        found[name] = str(error)
found["axis"] = hk.Hist(file.Get("odd/beside_edges").axes[1])
with open("found.pickle", "wb") as out:
    pickle.dump(found, out)
"""


def test_pyroots_objects_convert_by_the_same_rules():
    python = Path(shutil.which("root")).with_name("python3")
    if not python.exists():
        pytest.skip("there is no Python beside ROOT")
    ours = {
        name: h
        for name, h in hk.load(KINDS, skip_unsupported=True).items()
        if isinstance(h, hk.Hist | hk.Profile)
    }
    names = [name for name in ours if name.count("/") == 1]
    refused = {"odd/efficiency": "TEfficiency", "odd/polygons": "TH2Poly", "odd/sparse": "THn"}
    environment = {**os.environ, "PYTHONPATH": str(Path(hk.__file__).parents[1])}
    command = [python, "-c", PYROOT, KINDS, *names, *refused]
    subprocess.run(command, env=environment, check=True, timeout=300)
    found = pickle.loads(Path("found.pickle").read_bytes())
    for name in names:
        assert (found[name], found[name].nfills) == (ours[name], ours[name].nfills), name
        assert texts(found[name]) == texts(ours[name])
    for name, kind in refused.items():
        assert found[name].startswith(f"cannot convert a {kind}")
    assert found["axis"].axes[0] == ours["odd/beside_edges"].axes[1]
