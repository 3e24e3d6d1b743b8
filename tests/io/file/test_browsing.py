"""Numbers in files, hk.open, and the commands' directories and patterns, in every format."""

import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder, refused  # noqa: F401

import histkit as hk

NAMES = ["cr/jet_pt", "met", "sr/deep/mu_pt", "sr/eta[0]/h", "sr/jet_pt", "sr/met"]
CONTENTS = {name: hk.Hist([0, 1, 2]).fill([0.5] * (i + 1)) for i, name in enumerate(NAMES)}
CONTENTS |= {"sr/sumw": 12.5, "events": 2**62 + 1}
SELECTIONS = {
    "met": ["met"],
    "/cr/": ["cr/jet_pt"],
    "sr/*_pt": ["sr/jet_pt"],
    "*/jet_pt": ["cr/jet_pt", "sr/jet_pt"],
    "[a-d]?": ["cr/jet_pt"],
    "**/met": ["met", "sr/met"],
    "sr/**/*_pt": ["sr/deep/mu_pt", "sr/jet_pt"],
    "sr/eta[0]": ["sr/eta[0]/h"],
    "sr/s*": ["sr/sumw"],
    "**": sorted(CONTENTS),
}


@pytest.fixture(params=["fhist", "uhi", "root"])
def save(request):
    def save(path, contents, **keywords):
        hk.save(path, contents, format=request.param, **keywords)

    save("f", CONTENTS)
    save.format = request.param
    return save


def test_numbers_keep_their_type_and_bits(save):
    numbers = {"a": -(2**63), "b": np.int32(3), "c": 3.0, "d": np.float32(0.1), "e": -np.inf}
    save("n", numbers)
    assert hk.load("n") == numbers
    assert [type(n) for n in hk.load("n").values()] == [int, int, float, float, float]
    assert hk.load("n", "d") == float(np.float32(0.1))
    with pytest.raises(FileExistsError):
        save("n", {"a": 1})
    save("n", {"a": CONTENTS["met"], "b": 4.5}, overwrite=True)
    save("f", {"met": 1}, overwrite=True)
    assert hk.load("n") == numbers | {"a": CONTENTS["met"], "b": 4.5}
    assert hk.load("f") == CONTENTS | {"met": 1}


@pytest.mark.parametrize("bad", [True, np.True_, "1", 1j, None, [1.0], 2**63])
def test_what_is_no_number(bad):
    with pytest.raises(ValueError if type(bad) is int else TypeError, match="'n'"):
        hk.save("n", {"n": bad})
    assert os.listdir() == []


def test_a_number_is_a_marked_dataset_and_survives_compacting():
    large = hk.Hist(hk.Regular(50_000, 0, 1)).fill(np.linspace(0, 1, 50_000))
    hk.save("n.h5", {"h": large, "g/sumw": 12.5})
    hk.save("n.h5", {"h": CONTENTS["met"]}, overwrite=True)
    assert os.path.getsize("n.h5") < 50_000
    with h5py.File("n.h5", "a") as file:
        assert file["g/sumw"][()] == 12.5
        file["g/sumw"][()] = 13
        file["lumi"] = 138.0
    assert hk.load("n.h5") == {"h": CONTENTS["met"], "g/sumw": 13}
    with pytest.raises(KeyError, match="not a histogram, but a dataset"):
        hk.load("n.h5", "lumi")


@pytest.mark.parametrize("jobs", [1, 2])
def test_merges_add_numbers(save, jobs):
    save("g", {"sr/sumw": 0.25, "events": 2, "new": 1})
    hk.merge_files("out", ["f", "g"], jobs=jobs, format=save.format)
    assert hk.load("out") == CONTENTS | {"sr/sumw": 12.75, "events": 2**62 + 3, "new": 1}
    assert "events: merging f" in refused("merge", "--allow-repeats", "x", "f", "f")
    save("real", {"new": 0.5})
    hk.merge_files("mixed", ["g", "real"], jobs=jobs, format=save.format)
    assert hk.load("mixed", "new") == 1.5


def test_open(save):
    with hk.open("f") as file:
        assert file["sr/met"] == file["sr"]["met"] == file["/sr/"]["met"] == CONTENTS["sr/met"]
        assert (file["sr"]["sumw"], dict(file["sr"]["deep"])) == (
            12.5,
            {"mu_pt": CONTENTS[NAMES[2]]},
        )
        assert list(file["sr"]["eta[0]"].glob("*")) == ["h"]
        assert all(name in file for name in ("sr", "sr/met", "events"))
        assert not any(name in file for name in ("s", "", "a//b", "met/x", 1, "sr/*"))
        assert file.get("none") is file.get("") is None
        assert (list(file), len(file), dict(file)) == (sorted(CONTENTS), len(CONTENTS), CONTENTS)
        with pytest.raises(KeyError, match="sr/none"):
            file["sr"]["none"]
        with pytest.raises(TypeError):
            file["new"] = 1
        with pytest.raises(TypeError):
            pickle.dumps(file)
        directory = file["sr"]
        save("copy", {"signal": directory})
    assert hk.load("copy", "signal/met") == CONTENTS["sr/met"]
    for closed in (file, directory):
        with pytest.raises(OSError, match="closed"):
            closed["met"]


def test_glob(save):
    file = hk.open("f")
    for pattern, names in SELECTIONS.items():
        assert dict(file.glob(pattern)) == {name: CONTENTS[name] for name in names}
    assert list(file["sr"].glob("*_pt")) == ["jet_pt"]
    assert list(file.glob("sr").glob("*/jet_pt")) == ["sr/jet_pt"]
    assert "met" not in file.glob("sr/*")
    for pattern in ("*_pt", "none/*", "met/*", "none"):
        with pytest.raises(KeyError):
            file.glob(pattern)


def test_an_open_file_keeps_its_contents_and_serves_threads(save):
    with hk.open("f") as file, ThreadPoolExecutor(4) as pool:
        save("f", {"met": 1}, overwrite=True)
        found = pool.map(lambda name: dict(file.glob(name)), [*CONTENTS] * 20)
        assert list(found) == [{name: item} for name, item in CONTENTS.items()] * 20


def bytes_read():
    with open("/proc/self/io") as counts:
        return int(counts.readline().split()[1])


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="reads are not counted here")
def test_opening_one_histogram_reads_only_what_leads_to_it(save):
    save("many", {f"{i % 100}/{i}": CONTENTS["met"] for i in range(10_000)})
    before = bytes_read()
    with hk.open("many") as file:
        assert file["77/4277"] == CONTENTS["met"]
    assert bytes_read() - before < os.path.getsize("many") / 20


def test_ls_and_convert_take_patterns(save):
    for pattern, names in SELECTIONS.items():
        assert [
            item["name"] for item in json.loads(histkit("ls", "--json", "f", pattern).stdout)
        ] == names
        histkit("convert", "-f", "--format", save.format, "f", "part", pattern)
        assert hk.load("part") == {name: CONTENTS[name] for name in names}
    lines = histkit("ls", "f", "sr/sumw", "e*", "events").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [["events", str(2**62 + 1)], ["sr/sumw", "12.5"]]
    assert json.loads(histkit("ls", "--json", "f", "events").stdout)[0]["number"] == 2**62 + 1
    assert "would be lost" in refused("convert", "-f", "--format", save.format, "f", "f", "sr")


def test_show_takes_patterns(save):
    shown = histkit("show", "f", "sr/sumw", "c*").stdout
    assert shown == f"sr/sumw\n12.5\n\ncr/jet_pt\n{hk.load('f', 'cr/jet_pt')}\n"


def test_diff_takes_patterns_and_compares_numbers(save):
    changes = {"sr/sumw": 12.5001, "events": 2**62, "met": 1, "extra/h": CONTENTS["met"]}
    save("g", CONTENTS | changes)
    assert histkit("diff", "f", "g", status=1).stdout.splitlines() == [
        f"events: {2**62 + 1} against {2**62}",
        "extra/h: only in g",
        "met: a number in g, but a histogram in the other",
        "sr/sumw: 12.5 against 12.5001",
    ]
    histkit("diff", "f", "g", "cr", "**/*_pt")
    histkit("diff", "--rtol=1e-4", "f", "g", "sr", "events")
    assert histkit("diff", "f", "g", "ex*", status=1).stdout == "extra/h: only in g\n"


def test_a_pattern_with_no_match_is_an_error(save):
    for command in (["ls", "f"], ["show", "f"], ["convert", "f", "out"], ["diff", "f", "f"]):
        error = refused(*command, "met", "x*", status=2 if "diff" in command else 1)
        assert "f: x*: nothing matches it" in error
    assert os.listdir() == ["f"]


def test_paths_as_root_users_type_them(save):
    with pytest.raises(FileNotFoundError, match="the path f and the name sr/met separately"):
        hk.load("f:sr/met")
    assert "xrdcp" in refused("ls", "root://localhost//store/f.root")
