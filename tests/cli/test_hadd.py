"""histkit hadd's arguments, and merges of files in mixed formats."""

import os
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder, refused  # noqa: F401

import histkit as hk

uproot = pytest.importorskip("uproot")

H = hk.Hist(hk.Regular(200, 0, 1)).fill([0.1, 0.5, 2], weight=[1, 2, 4])
JOB = {"h": H, "sumw": 2.5, "d/h": H, "d/g": H, "e/g": H}


def times(n, names=JOB):
    return {name: sum([JOB[name]] * (n - 1), JOB[name]) for name in names}


@pytest.fixture(autouse=True)
def two_jobs(in_empty_folder):  # noqa: F811
    for name in "ab":
        hk.save(f"{name}.root", JOB)


def add_tree(path):
    with uproot.update(path) as file:
        file.mktree("events", {"x": "f8"}).extend({"x": np.arange(5.0)})


def compression(path):
    """The setting in the header, and the algorithm of a record."""
    with uproot.open(path) as file:
        at = file.key("h").data_cursor.index
    contents = Path(path).read_bytes()
    return struct.unpack_from(">i", contents, 33)[0], contents[at : at + 2]


@pytest.mark.parametrize(
    "arguments",
    [
        "out a.root b.root",
        "-f -k -T -O -dbg -n 50 -d /none -cachesize 1G out a.root b.root",
        "-j out a.root b.root",
        "-j 2 -v 0 out a.root b.root",
        "-j2 -v -cachesize=0 -experimental-io-features kGenerateOffsetMap out a.root b.root",
        "-j=2 -v=99 -- out a.root b.root",
        "out a.root @list -f -j",
        "-a --memory 1k --only-histograms out a.root b.root",
    ],
)
def test_arguments(arguments):
    Path("list").write_text("b.root\n")
    done = histkit("hadd", *arguments.split())
    assert done.stdout + done.stderr == ""
    assert Path("out").read_bytes().startswith(b"root")
    assert hk.load("out") == times(2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("out", "too few"),
        ("a.root b.root", "already exists"),
        ("-f a.root a.root b.root", "also the output"),
        ("-a a.root a.root", "also the output"),
        ("out a.root a.root", "given twice"),
        ("out a.root none.root", "none.root: cannot open it"),
        ("-k out none.root", "every input is bad"),
        ("-z out a.root", "no option -z"),
        ("-f909 out a.root", "-f909 is not a compression setting"),
        ("-f150 out a.root", "not a compression setting"),
        ("-ff505 out a.root", "not a compression setting"),
        ("-L list out a.root", "together"),
        ("-L list -Ltype only out a.root", "OnlyListed or SkipListed"),
        ("-L none -Ltype SkipListed out a.root", "the list none"),
    ],
)
def test_every_failure_exits_with_1(arguments, cause):
    assert cause in refused("hadd", *arguments.split())
    assert sorted(os.listdir()) == ["a.root", "b.root"]
    assert hk.load("a.root") == JOB


@pytest.mark.parametrize("more", [[], ["b.root"]], ids=["copied", "added"])
def test_compression(more):
    histkit("hadd", "-f404", "first.root", "a.root")
    for flag, setting, algorithm in [
        ("-f", 101, b"ZL"),
        ("-f6", 106, b"ZL"),
        ("-f207", 207, b"XZ"),
        ("-fk505", 505, b"ZS"),
        ("-ff", 404, b"L4"),
        ("-fk", 404, b"L4"),
        ("-f0", 0, b"\x40\0"),
    ]:
        histkit("hadd", flag, "out.root", "first.root", *more)
        assert compression("out.root") == (setting, algorithm)
        assert hk.load("out.root") == times(1 + len(more))


def test_trees_are_an_error_unless_they_are_left_out():
    add_tree("b.root")
    assert "b.root: events: this TTree cannot" in refused("hadd", "-k", "out", "a.root", "b.root")
    assert "left out events" in histkit("hadd", "-T", "out", "a.root", "b.root").stderr
    assert histkit("hadd", "-f", "-T", "-v", 0, "out", "a.root", "b.root").stderr == ""
    assert "events" not in uproot.open("out")
    assert "would be lost" in refused("hadd", "-f", "-T", "--allow-repeats", "b.root", "b.root")
    assert "would be lost" in refused("convert", "-f", "b.root", "b.root")


@pytest.mark.parametrize("source", ["b.root", "b.h5"])
@pytest.mark.parametrize("has_tree", [False, True])
def test_appending(source, has_tree):
    hk.save("b.h5", JOB)
    hk.save("a.root", {"own/h": H})
    if has_tree:
        add_tree("a.root")
    for n in (2, 3):
        histkit("hadd", "-a", "-j", n, "a.root", source)
        assert hk.load("a.root") == times(n) | {"own/h": H}
    with uproot.open("a.root") as file:
        assert not has_tree or file["events/x"].array(library="np").tolist() == [0, 1, 2, 3, 4]


def test_the_earlier_cycles_of_an_output_are_not_lost():
    with uproot.update("a.root") as file:
        for n in (1, 2):
            file["own"] = np.histogram([0.5] * n, [0, 1])
    for output_format in ("root", "fhist"):
        error = refused("convert", "-f", "--format", output_format, "a.root", "a.root")
        assert "a.root: its earlier cycles would be lost" in error
    histkit("hadd", "-a", "a.root", "b.root")
    assert [hk.load("a.root", f"own;{n}").integral() for n in (1, 2)] == [1, 2]
    assert hk.load("a.root", "d/h") == H + H


def test_appending_to_a_name_keeps_its_earlier_cycles():
    with uproot.recreate("out.root") as file:
        for n in (1, 2):
            file["h"] = np.histogram([0.5] * n, [0, 1])
    for source in ("c.root", "c.h5"):
        hk.Hist([0, 1]).fill([0.5] * 4).save(source, "h")
    for total in (6, 10):
        histkit("hadd", "-a", "out.root", "c.root")
        with uproot.open("out.root") as file:
            assert {key: file[key].values().sum() for key in file} == {"h;1": 1, "h;2": total}
    assert "would be lost" in refused("hadd", "-a", "out.root", "c.h5")


def test_appending_to_hdf5_keeps_its_events():
    hk.save("out.h5", JOB)
    with h5py.File("out.h5", "a") as file:
        file["events"] = [1, 2]
    histkit("hadd", "-a", "out.h5", "a.root")
    assert hk.load("out.h5") == times(2)
    with h5py.File("out.h5") as file:
        assert file["events"][:].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("kind", "names", "kept"),
    [
        ("OnlyListed", "h", ["h", "d/h"]),
        ("OnlyListed", "# h\r\nsumw\r\nd\r\n", ["sumw", "d/h", "d/g"]),
        ("SkipListed", "events\nd\nh\n", ["sumw", "e/g"]),
    ],
)
def test_lists_of_objects(kind, names, kept):
    add_tree("a.root")
    Path("names").write_bytes(names.encode())
    histkit("hadd", "-L", "names", "-Ltype", kind, "out.root", "a.root", "b.root")
    assert hk.load("out.root") == times(2, kept)
    assert set(uproot.open("out.root").keys(recursive=False, cycle=False)) == {
        k.split("/")[0] for k in kept
    }


@pytest.mark.parametrize("flags", [[], ["-j2", "--memory=1k"]])
@pytest.mark.parametrize("name", ["e/g", "only"])
def test_damage_inside_an_object_costs_its_whole_file(flags, name):
    hk.save("bad.root", JOB | {"only": H})
    with uproot.open("bad.root") as file, open("bad.root", "r+b") as raw:
        raw.seek(
            file[os.path.dirname(name) or "/"].key(os.path.basename(name)).data_cursor.index + 30
        )
        raw.write(bytes(20))
    inputs = ["a.root", "bad.root", "b.root"]
    assert f"bad.root: {name}: " in refused("hadd", *flags, "out.root", *inputs)
    assert "skipped bad.root" in histkit("hadd", "-k", *flags, "out.root", *inputs).stderr
    assert hk.load("out.root") == times(2)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("output", "signature"), [("o.ROOT", b"root"), ("o.h5", b"\x89HDF")])
def test_inputs_of_mixed_formats(jobs, output, signature):
    hk.save("hdf5.root", JOB, format="uhi")
    hk.save("root.h5", JOB, format="root")
    hk.merge_files(output, ["a.root", "hdf5.root", "root.h5"], jobs=jobs)
    assert Path(output).read_bytes().startswith(signature)
    assert hk.load(output) == times(3)


def test_a_note_needs_all_files_to_be_roots():
    with uproot.update("a.root") as file:
        file["version"] = "v1"
    Path("bad.h5").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(100))
    hk.merge_files("out.root", ["a.root", "bad.h5", "b.root"], skip_bad=True)
    assert uproot.open("out.root")["version"] == "v1"
    assert "version: this TObjString" in refused("merge", "out.h5", "a.root")
    assert hk.merge_files("out.h5", ["a.root"], only_histograms=True).left_out == ["version"]


def test_outputs_go_by_their_suffix_and_additions_by_the_contents():
    with h5py.File("events.h5", "w") as file:
        file["x"] = [0.5]
    histkit("fill", "--axis=x:2:0:1", "events.h5", "a.root", "x")
    assert uproot.open("a.root")["x"].values().tolist() == [0, 1]
    os.rename("a.root", "renamed")
    hk.save("renamed", {"n": 1})
    assert "n" in uproot.open("renamed")
    hk.save("old.root", JOB, format="fhist")
    for path, format in {"b.root": "fhist", "old.root": None, "events.h5": "root"}.items():
        with pytest.raises(OSError, match="its format is"):
            hk.save(path, {"n": 1}, format=format)
    assert hk.load("b.root") == hk.load("old.root") == JOB
