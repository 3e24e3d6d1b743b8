"""Round trips, names and adding to files, in both layouts."""

import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_holds,
    assert_identical,
    both_layouts,
    in_empty_folder,  # noqa: F401
    random_hist,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import histkit as hk

text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)
edges = st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=4, unique=True).map(sorted)
axis = st.one_of(
    st.builds(hk.Variable, edges, label=text),
    st.builds(hk.Category, st.lists(text, max_size=3, unique=True), growth=st.booleans()),
    st.builds(hk.Category, st.lists(st.integers(-(2**63), 2**63 - 1), max_size=3, unique=True)),
)


def assert_survives(h, layout):
    """A merge reads by another route than a load does."""
    h.save("f.h5", "a/h", overwrite=True, format=layout)
    assert_holds("f.h5", {"a/h": h})
    hk.merge_files("copy.h5", ["f.h5"], overwrite=True)
    assert_holds("copy.h5", {"a/h": h})


@both_layouts
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(axis, min_size=1, max_size=4), st.booleans(), text)
def test_any_histogram_comes_back(layout, axes, clamp, title):
    assert_survives(random_hist(*axes, overflow=clamp, title=title), layout)


@both_layouts
@pytest.mark.parametrize(
    "nbins", [[8124], [8125], [8126], [300_001], [1, 2028], [1, 2029], [300, 3, 200], [1] * 8]
)
def test_sizes_on_both_sides_of_each_way_of_storing(layout, nbins):
    axes = [hk.Regular(n, 0, 1, name=f"x{i}", label=f"y{i}") for i, n in enumerate(nbins)]
    assert_survives(random_hist(*axes), layout)


@both_layouts
def test_extreme_values(layout):
    h = hk.Hist(hk.Regular(4, 0, 1, label="l" * 65000), title="t" * 65000)
    h._write([np.nan, np.inf, -0.0, 5e-324, 2.0**53, -1], [0, 1, 2, np.nan, np.inf, 3], flow=True)
    h._set_entries(2**63 - 2, 2**63 - 1)
    assert_survives(h, layout)
    assert_survives(random_hist(hk.Category([f"sample {i}" for i in range(9000)])), layout)


def test_what_a_file_cannot_hold():
    with pytest.raises(ValueError, match="title of 65001 bytes"):
        hk.Hist([0, 1], title="t" * 65001).save("f.h5", "h")
    h = hk.Hist([0, 1])
    h._set_entries(0, 2**63)
    with pytest.raises(ValueError, match="past the limit"):
        h.save("f.h5", "h")
    assert os.listdir() == []


def test_adding_keeps_everything_else():
    with h5py.File("f.h5", "w", userblock_size=512) as file:
        file["events/x"] = np.arange(1000)
        file["link"] = h5py.SoftLink("/events/x")
        file.attrs["note"] = "mine"
    with open("f.h5", "r+b") as file:
        file.write(b"user block")
    a, b = random_hist(seed=1), random_hist(seed=2)
    a.save("f.h5", "events/a")
    b.save(Path("f.h5"), "/é b/c", format="uhi")
    assert_holds("f.h5", {"events/a": a, "é b/c": b})
    assert_identical(hk.load("f.h5", "/events/a"), a)
    assert Path("f.h5").read_bytes().startswith(b"user block")
    with h5py.File("f.h5", "a") as file:
        assert file["link"][:].tolist() == list(range(1000))
        assert file.attrs["note"] == "mine"
        file["later"] = 1
    assert len(hk.load("f.h5")) == 2


@pytest.mark.parametrize(
    ("name", "overwrite", "error", "message"),
    [
        ("a/h", False, FileExistsError, "f.h5: a/h: the histogram already exists"),
        ("a", True, FileExistsError, "taken, and not by a histogram"),
        ("x", True, FileExistsError, "taken, and not by a histogram"),
        ("a/h/weights", True, FileExistsError, "is a histogram, so nothing can go inside"),
        ("x/h", True, FileExistsError, "is a dataset, so nothing can go inside"),
        ("", False, ValueError, "empty"),
        ("/", False, ValueError, "empty"),
        ("b//c", False, ValueError, "empty"),
        ("b/", False, ValueError, "empty"),
        ("a/./h", True, ValueError, "empty or"),
        ("b\0c", False, ValueError, "NUL"),
        ("n" * 4097, False, ValueError, "limit of 4096"),
        ("n/" * 64 + "n", False, ValueError, "more than 64 parts"),
        (3, False, TypeError, "must be a string"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_name_saves_nothing(name, overwrite, error, message):
    h = random_hist()
    h.save("f.h5", "a/h")
    with h5py.File("f.h5", "a") as file:
        file["x"] = [1]
    before = Path("f.h5").read_bytes()
    with pytest.raises(error, match=message):
        hk.save("f.h5", {"good": h, name: h}, overwrite=overwrite)
    assert Path("f.h5").read_bytes() == before
    assert os.listdir() == ["f.h5"]


def test_the_longest_and_deepest_names():
    hists = {"n" * 4096: random_hist(), "g/" * 63 + "h": random_hist()}
    hk.save("f.h5", hists)
    assert_holds("f.h5", hists)


def test_overwriting_reuses_the_space():
    sizes = []
    for seed in range(4):
        h = random_hist(hk.Regular(100_000, 0, 1), seed=seed)
        h.save("f.h5", "h", overwrite=True)
        sizes.append(os.path.getsize("f.h5"))
    assert_holds("f.h5", {"h": h})
    assert sizes[-1] < 1.5 * sizes[0]


def test_missing_things_are_named():
    with pytest.raises(FileNotFoundError, match=r"none\.h5"):
        hk.load("none.h5")
    with pytest.raises(FileNotFoundError, match=r"none/f\.h5: cannot write in its folder"):
        random_hist().save("none/f.h5", "h")
    random_hist().save("f.h5", "a/h")
    for name in ("b", "a/b/c", "a/h/weights"):
        with pytest.raises(KeyError, match=f"f.h5: {name}: there is no such histogram"):
            hk.load("f.h5", name)
    with pytest.raises(KeyError, match="a: it is not a histogram"):
        hk.load("f.h5", "a")


def test_bad_arguments():
    h = random_hist()
    with pytest.raises(ValueError, match="'yoda'"):
        h.save("f.h5", "h", format="yoda")
    with pytest.raises(TypeError, match="dict"):
        hk.save("f.h5", h)
    with pytest.raises(TypeError, match="'h' must be a Hist"):
        hk.save("f.h5", {"h": [1, 2]})
    with pytest.raises(ValueError, match="NUL"):
        h.save("f.h5\0x", "h")
    with pytest.raises(ValueError, match="path is empty"):
        h.save("", "h")
    assert os.listdir() == []


@pytest.mark.parametrize("imports", ["histkit as hk, h5py", "h5py, histkit as hk"])
def test_beside_h5py_in_either_order(imports):
    code = f"""import {imports}
hk.Hist([0, 1]).fill([0.5]).save("f.h5", "h")
with h5py.File("f.h5") as file:
    print(file["h/weights"][0], hk.load("f.h5", "h").nentries)"""
    path = str(Path(hk.__file__).parents[1])
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, env={**os.environ, "PYTHONPATH": path}
    )
    assert (done.stdout, done.stderr, done.returncode) == (b"1.0 1\n", b"", 0)


@both_layouts
@pytest.mark.parametrize("group", ["", "g/"])
def test_histograms_named_like_the_datasets_of_one(layout, group):
    with h5py.File("f.h5", "w") as file:
        file["events/weights"] = [1.0]
    names = [group + name for name in ("first", "weights", "edges_1", "sumw2")]
    hists = {name: random_hist(seed=i) for i, name in enumerate([*names, "events/edges_1"])}
    hk.save("f.h5", hists, format=layout)
    assert_holds("f.h5", hists)
    hk.merge_files("sum.h5", ["f.h5"], only_histograms=True)
    assert_holds("sum.h5", hists)
