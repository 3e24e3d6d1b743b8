"""ROOT itself reads what we write, and we read what it would. Needs `root` on the PATH."""

import json
import os
import pickle
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
from histograms import scattered, texts

import histkit as hk

uproot = pytest.importorskip("uproot")
pytestmark = pytest.mark.skipif(not shutil.which("root"), reason="ROOT is not on the PATH")

MACROS = Path(__file__).resolve().parents[1] / "root"
AXES = [hk.Regular(48, -2.4, 2.4, label="η"), hk.Variable([0, 1, 2 + 1e-9, 3]), hk.Regular(2, 0, 1)]


def run(macro, path):
    command = ["root", "-l", "-b", "-q", f'{MACROS / macro}("{path}")']
    done = subprocess.run(command, capture_output=True, errors="replace", timeout=300, check=True)
    assert "Error in <" not in done.stderr
    return done.stdout


def described(path):
    lines = run("describe.C", path).splitlines()
    return {seen["path"]: seen for seen in (json.loads(x) for x in lines if x.startswith("{"))}


def load_noting_warnings(path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return hk.load(path), [str(warning.message) for warning in caught]


def assert_agree(h, seen):
    assert (h.title, h.nfills) == (seen["title"], seen["entries"])
    assert isinstance(h, hk.Profile) == seen["class"].startswith("TProfile")
    for axis, theirs in zip(h.axes, seen["axes"], strict=True):
        assert (axis.label, axis.edges.tolist()) == (theirs["title"], theirs["edges"])
        assert theirs["labels"] == (list(axis) if isinstance(axis, hk.Category) else [])
    flow = [(0, 0) if axis.traits.overflow else (1, 1) for axis in h.axes]
    values, variances = (np.pad(a, flow).ravel("F") for a in (h.values(True), h.variances(True)))
    contents, errors = np.transpose(seen["bins"])
    np.testing.assert_allclose(values, contents, rtol=1e-13 if h.kind == "MEAN" else 0)
    np.testing.assert_allclose(variances, errors**2, rtol=1e-12, atol=1e-11)


def made_here():
    rng = np.random.default_rng(1)
    hists = {"cuts": scattered(hk.Category(["all", "Z→μμ"]), hk.Category(["a", "b", "c"]))}
    hists["cuts"]._set_entries(0, 5)
    for ndim in (1, 2, 3):
        columns, w = rng.normal(1, 1.5, (ndim, 2000)), rng.uniform(-0.2, 2, 2000)
        hists[f"h{ndim}"] = hk.Hist(*AXES[:ndim], title="Counts").fill(*columns, weight=w)
        p = hk.Profile(*AXES[:ndim], title="Means")
        hists[f"p{ndim}"] = p.fill(*columns, value=rng.normal(5, 2, 2000), weight=w)
    return hists


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """ROOT's own file, to which we add ours, and a copy of each of its histograms."""
    path = tmp_path_factory.mktemp("root") / "f.root"
    run("make.C", path)
    copies = load_noting_warnings(path)[0]
    split = hk.Hist(hk.Category(), AXES[2]).fill("a/b;1:c", [0, 0, 5]).fill("", [0.7])
    hk.save(path, {"ours": made_here(), "copy": copies, "split": split}, format="root")
    hk.save(
        path, {"weighted/d": copies["weighted/d"], "split": split}, format="root", overwrite=True
    )
    return path


@pytest.fixture(scope="module")
def seen(path):
    return described(path)


def test_root_reads_ours(seen):
    for name, h in made_here().items():
        assert_agree(h, seen[f"ours/{name}"])
    assert [axis["fixed"] for axis in seen["ours/h3"]["axes"]] == [False, False, True]
    assert {name: seen[name]["entries"] for name in seen if name.startswith("split")} == {
        "split/a%2Fb%3B1%3Ac": 3,
        "split/%": 1,
    }


def test_we_read_what_root_does(path, seen):
    found = load_noting_warnings(path)[0]
    plain = [name for name in seen if name.startswith(("counted", "weighted", "buffered"))]
    assert len(plain) == 36
    for name in [*plain, "odd/no_sumw2"]:
        assert_agree(found[name], seen[name])
        assert_agree(found[name], seen[f"copy/{name}"])


@pytest.mark.parametrize("name", ["d", "f2", "d3", "p", "p2", "p3"])
def test_statistics_are_those_of_filling(seen, name):
    for folder in ("counted", "buffered"):
        filled, written = (seen[f"{at}/{name}"]["statistics"] for at in (folder, f"copy/{folder}"))
        np.testing.assert_allclose(written, filled, rtol=1e-6 if name == "f2" else 1e-12)


def test_odd_ones(path):
    found, said = load_noting_warnings(path)
    expected = [
        "odd/automatic is left out: its entries are still buffered",
        "odd/labels_and_flow: the labels of axis 0 are left out, and it stays numeric: a flow bin",
        "odd/last_labelled: the labels of axis 0 are left out, and it stays numeric: only some",
        "odd/partly_labelled: the labels of axis 0 are left out, and it stays numeric: a bin with",
        "odd/polygons is left out: cannot convert a TH2Poly",
        "odd/sparse is left out: cannot convert a THnSparse",
        "odd/spread: its errors become those of the mean. With the option 's'",
    ]
    for text, start in zip(said, expected, strict=True):
        assert text.startswith(f"{path}: {start}")
    assert found["odd/labels_and_flow"].values(flow=True).tolist() == [0, 0, 5]
    assert found["odd/last_labelled"].title == "µm"
    assert found["odd/efficiency/total"].values().tolist() == [[1], [1]]
    h = found["odd/beside_edges"]
    assert (list(h.axes[0]), h.axes[1]) == (["mm", "ee"], AXES[0])
    assert (h["mm", hk.overflow], h["ee", 0.05j]) == (2, 3)
    with pytest.raises(OSError, match="odd/polygons: cannot convert a TH2Poly"):
        hk.load(path, "odd/polygons")
    with uproot.open(path) as file:
        for name, message in {"sparse": "THnSparse.*project it", "graph": "TGraph"}.items():
            with pytest.raises(ValueError, match=message):
                hk.Hist(file[f"odd/{name}"])


def test_the_option_s_is_our_spread(path, seen):
    with pytest.warns(UserWarning, match=r"spread\(\) gives"):
        p = hk.load(path, "odd/spread")
    np.testing.assert_allclose(p.spread(flow=True), np.array(seen["odd/spread"]["bins"])[:, 1])


def test_hadd_matches_our_labels(tmp_path):
    for name, labels in (("a.root", ["ee", "mm"]), ("b.root", ["mm", "tt", "ee"])):
        h = hk.Hist(hk.Category(labels))
        h[...] = np.arange(len(labels)) + 1
        h.save(tmp_path / name, "h", format="root")
    subprocess.run(["hadd", "s.root", "a.root", "b.root"], cwd=tmp_path, check=True, timeout=300)
    h = hk.load(tmp_path / "s.root", "h")
    assert dict(zip(h.axes[0], h.values(), strict=True)) == {"ee": 4, "mm": 3, "tt": 2}


PYROOT = """
import pickle, sys, warnings
import ROOT, histkit as hk
warnings.simplefilter("ignore")
file, found = ROOT.TFile(sys.argv[1]), {}
for name in sys.argv[2:]:
    theirs = file.Get(name)
    try:
        found[name] = (hk.Profile if "Profile" in theirs.ClassName() else hk.Hist)(theirs)
    except ValueError as error:
        found[name] = str(error)
with open("found.pickle", "wb") as out:
    pickle.dump(found, out)
"""


def test_pyroot_gives_what_uproot_does(path, tmp_path):
    python = Path(shutil.which("root")).with_name("python3")
    if not python.exists():
        pytest.skip("there is no Python beside ROOT")
    ours = load_noting_warnings(path)[0]
    names = [n for n in ours if n.startswith(("weighted", "buffered", "ours", "odd"))]
    names = [n for n in names if "efficiency" not in n and n != "odd/last_labelled"]
    refused = {"odd/efficiency": "TEfficiency", "odd/polygons": "TH2Poly", "odd/sparse": "THn"}
    environment = {**os.environ, "PYTHONPATH": str(Path(hk.__file__).parents[1])}
    command = [python, "-c", PYROOT, path, *names, *refused]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)
    found = pickle.loads((tmp_path / "found.pickle").read_bytes())
    for name in names:
        assert (found[name], found[name].nfills) == (ours[name], ours[name].nfills), name
        assert texts(found[name]) == texts(ours[name])
    for name, kind in refused.items():
        assert found[name].startswith(f"cannot convert a {kind}")
