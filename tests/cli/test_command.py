"""The histkit command, apart from merge."""

import json
import os
import subprocess

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    assert_holds,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)
from paths import CHECKOUT

import histkit as hk

any_device = pytest.mark.parametrize("device", [[], pytest.param(["--gpu"], marks=pytest.mark.gpu)])


def write_events(**columns):
    with h5py.File("events.h5", "w") as file:
        for name, values in columns.items():
            file[name] = values


def fill(*options):
    histkit("fill", "-f", "events.h5", "out.h5", "h", *options)
    return hk.load("out.h5", "h")


def test_help_and_version():
    assert histkit("--version").stdout == f"histkit {hk._lib.version().decode()}\n"
    manual = (CHECKOUT / "docs" / "command.md").read_text()
    for command in ("merge", "hadd", "fill", "ls", "show", "diff", "convert"):
        assert command in histkit("--help").stdout
        text = histkit(command, "--help").stdout
        assert text.startswith(f"usage: histkit {command} ")
        assert all(word in manual for word in text.split() if word.startswith("--"))
    assert "usage" in histkit(status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("frob", 'no command "frob"'),
        ("merge out", "too few"),
        ("merge -fz out in", "no option -z"),
        ("merge --frob out in", "no option --frob"),
        ("merge --over out in", "no option --over: write --overwrite"),
        ("merge out in --tol 0", "no option --tol: write --tolerance"),
        ("merge out --tol=0 in", "no option --tol=0"),
        ("merge out in -j", "-j needs a value"),
        ("merge -j out in", 'whole number, not "out"'),
        ("merge -j0 out in", "at least 1"),
        ("merge -j -1 out in", "whole number"),
        ("merge --tolerance 0,1 out in", 'not "0,1"'),
        ("merge --tolerance 1 out in", "below 0.5, not 1"),
        ("merge --format hdf out in", 'not "hdf"'),
        ("merge --memory 2 out in", "with its unit"),
        ("merge --memory 1,5G out in", 'not "1,5G"'),
        ("merge --memory -1G out in", "with its unit"),
        ("convert in", "too few"),
        ("show", "too few"),
        ("fill in out h", "--axis"),
        ("fill in out h --axis x", "COLUMN:NBINS:LO:HI"),
        ("fill in out h --axis x:2.5:0:1", "number of bins"),
        ("fill in out h --axis x:2:1:0", "lo below hi"),
        ("fill in out h --axis x:0,,1", "an edge"),
        ("fill in out h --axis x:0,2,1", "must rise"),
        ("fill in out h --axis x:0,1 --part 2/2", "no part 2 of 2"),
        ("fill in out h --axis x:0,1 --part 1", "K/N"),
        ("fill in out h --axis x:0,1 --part 0/0", "at least 1"),
        ("fill in out h --axis x:0,1 --weight a --weight b", "only one"),
        ("fill in out h" + " --axis x:0,1" * 9, "at most 8"),
    ],
)
def test_misuse(arguments, cause):
    assert cause in refused(*arguments.split(), status=2)
    assert os.listdir() == []


@any_device
def test_fill_in_pieces(device):
    rng = np.random.default_rng(2)
    n = 2**20 + 77
    x, y = rng.normal(size=n).astype(">f4"), rng.integers(-3, 9, n, "i2")
    w = rng.integers(-2, 5, n).astype("f8")
    write_events(**{"e/x": x, "e/y": y, "w": w})
    h = fill("--axis=e/x:48:-2.4:2.4", "--axis=e/y:-1,0,2.5,8", "--weight=w", "--title=T", *device)
    assert h == hk.Hist(hk.Regular(48, -2.4, 2.4), [-1, 0, 2.5, 8]).fill(x, y, weight=w)
    assert (h.nfills, h.title, [axis.name for axis in h.axes]) == (n, "T", ["x", "y"])


@any_device
def test_fill_reproduces_root(data, device):
    with h5py.File(data / "cms_ttbar.h5") as file:
        expected = {key: value[:] for key, value in file["expected/met"].items()}
    axis = "events/MET_pt:" + ",".join(map(str, expected["axis_0"]))
    options = "--axis", axis, "--weight", "events/genWeight", *device
    histkit("fill", data / "cms_ttbar.h5", "out.h5", "met", *options)
    h = hk.load("out.h5", "met")
    np.testing.assert_allclose(h.values(flow=True), expected["values"], rtol=1e-12)
    np.testing.assert_allclose(h.variances(flow=True), expected["variances"], rtol=1e-12)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "u8", "f2", "f4", ">f8", "g"])
def test_fill_from_any_number_type(dtype):
    x = np.array([0, 0.7, 1, 1, 200]).astype(dtype)
    write_events(x=x)
    expected = hk.Hist([0, 0.7, 1, 2], overflow=True).fill(x.astype(float), weight=x.astype(float))
    assert fill("--axis=x:0,0.7,1,2", "--weight=x", "--clamp", "--format=uhi") == expected


@pytest.mark.parametrize("n_parts", [3, 9])
def test_parts_cover_every_row_once(n_parts):
    write_events(x=np.arange(7))
    total = hk.merge(fill("--axis=x:7:0:7", f"--part={k}/{n_parts}") for k in range(n_parts))
    assert total.values().tolist() == [1] * 7


def test_fill_errors():
    write_events(x=[1.0, 2.0], short=[1.0], matrix=np.ones((2, 2)), text=["a", "b"])
    with h5py.File("events.h5", "a") as file:
        file.create_dataset("huge", shape=2**40, dtype="f8", chunks=True)
    causes = {
        "--axis=none:0,1": "events.h5: cannot read none",
        "--axis=matrix:0,1": "matrix has 2 dimensions",
        "--axis=text:0,1": "text does not hold plain numbers",
        "--axis=huge:0,1": "huge was never written",
        "--axis=x:0,1 --weight=short": "short has 1 rows, but x has 2",
    }
    if not hk.cuda_available():
        causes["--axis=x:0,1 --gpu"] = ""
    for options, cause in causes.items():
        assert cause in refused("fill", "events.h5", "out.h5", "h", *options.split())
    assert os.listdir() == ["events.h5"]
    histkit("fill", "events.h5", "events.h5", "h", "--axis=x:0,3", "--axis=x:0,3")
    assert "already exists" in refused("fill", "events.h5", "events.h5", "h", "--axis=x:0,3")
    assert hk.load("events.h5", "h").nentries == 2


def test_ls():
    axes = hk.Variable([0, 0.1, 1 / 3], name="x", label='"é"\\\n'), hk.Category(["a"])
    h = hk.Hist(*axes, hk.Category([-5]), title="T").fill([0, 9], "a", -5, weight=2.5)
    hk.save("f.h5", {"g/h": h, "nan": hk.Hist([0, 1], overflow=True).fill([0], weight=np.nan)})
    assert histkit("ls", "f.h5").stdout.splitlines() == [
        "g/h            1 entries  x: 2 bins in [0, 0.333333); 1 category; 1 category",
        "nan            1 entries  1 bin in [0, 1)",
    ]
    first, second = json.loads(histkit("ls", "--json", "f.h5").stdout)
    assert first == {
        "name": "g/h",
        "title": "T",
        "nentries": 1,
        "nfills": 2,
        "clamp": False,
        "integral": 2.5,
        "axes": [
            {"name": "x", "label": '"é"\\\n', "nbins": 2, "edges": [0, 0.1, 1 / 3]},
            {"name": "", "label": "", "nbins": 1, "categories": ["a"]},
            {"name": "", "label": "", "nbins": 1, "categories": [-5]},
        ],
    }
    assert (second["integral"], second["clamp"]) == (None, True)


def test_ls_tells_of_new_kinds():
    axes = hk.Integer(2, 5, underflow=False), hk.Boolean(), hk.Variable([0, np.inf], flow=False)
    exact = hk.Hist(*axes, exact=True).fill([2], [True], [1])
    exact.attrs.update({'"era"': "B\n", "blind": False, "lumi": 0.1, "nan": np.nan, "run": 2**62})
    profile = hk.Profile([0, 1]).fill([0, 0], value=[40, 60])
    hk.save("f.h5", {"e": exact, "p": profile, "s": hk.Hist([0, 1, 2]).fill([0, 1, 1])[1:]})
    assert [" ".join(line.split()) for line in histkit("ls", "f.h5").stdout.splitlines()] == [
        "e 1 entries integers 2 to 4, no underflow; Boolean; 1 bin in [0, inf), no flow (exact) "
        '(attrs: "era", blind, lumi, nan, run)',
        "p 2 entries 1 bin in [0, 1) (profile)",
        "s sum 2 1 bin in [1, 2)",
    ]
    e, p, _ = json.loads(histkit("ls", "--json", "f.h5").stdout, parse_constant=pytest.fail)
    assert (e["exact"], e["attrs"]) == (True, {**exact.attrs, "nan": None})
    assert (p["profile"], p["integral"], "exact" in p) == (True, None, False)
    unnamed = {"name": "", "label": ""}
    assert e["axes"] == [
        {**unnamed, "nbins": 3, "edges": [2, 3, 4, 5], "integer": True, "underflow": False},
        {**unnamed, "nbins": 2, "categories": [0, 1], "boolean": True},
        {**unnamed, "nbins": 1, "edges": [0, None], "underflow": False, "overflow": False},
    ]
    assert histkit("show", "f.h5", "e", "p").stdout == f"e\n{exact}\n\np\n{profile}\n"


def test_ls_goes_on_past_a_bad_histogram():
    hk.save("f.h5", {"a": random_hist(), "b": random_hist()})
    with h5py.File("f.h5", "a") as file:
        del file["a/sumw2"]
        file.move("b", b"latin\xe9")
    done = histkit("ls", "--json", "f.h5", status=1)
    assert "f.h5: a: " in done.stderr
    assert [entry["name"] for entry in json.loads(done.stdout)] == ["latin\ufffd"]


def test_text_in_files_cannot_steer_the_terminal():
    nasty = "a\x1b[2J\n\x9bb"
    random_hist(hk.Regular(2, 0, 1, name=nasty), title=nasty).save("f.h5", nasty)
    outputs = histkit("ls", "f.h5").stdout, histkit("show", "f.h5").stdout
    for text in (*outputs, refused("show", "f.h5", nasty + "!")):
        assert r"a\x1b[2J\x0a\x9bb" in text
        assert not set(text) & {"\x1b", "\x9b"}
    text = histkit("ls", "--json", "f.h5").stdout
    assert not set(text) & {"\x1b", "\x9b"}
    assert json.loads(text)[0]["title"] == nasty


def test_show():
    a, b = hk.Hist([0, 1, 2]).fill([0, 1, 1]), random_hist([0, 1], [0, 1, 2])
    hk.save("f.h5", {"a": a, "b": b})
    assert histkit("show", "f.h5", "a").stdout == f"a\n{a}\n"
    assert histkit("show", "f.h5").stdout == f"a\n{a}\n\nb\n{b}\n"
    assert "f.h5: c: there is no such histogram" in refused("show", "f.h5", "c")


def test_nan_is_shown_with_no_sign():
    hk.Hist([0, 1]).fill([0], weight=-np.nan).save("f.h5", "h")
    assert "[0, 1)  nan" in histkit("show", "f.h5").stdout


def test_convert_there_and_back():
    hists = {"g/h": random_hist(hk.Regular(48, -2.4, 2.4, name="eta"), hk.Category(["a"]))}
    hk.save("f.h5", hists)
    histkit("convert", "--format=uhi", "f.h5", "g.h5")
    with h5py.File("g.h5") as file:
        assert "uhi_schema" in file["g/h"].attrs
    assert "already exists" in refused("convert", "--format=fhist", "g.h5", "f.h5")
    histkit("convert", "-f", "--format=fhist", "g.h5", "g.h5")
    assert_holds("g.h5", hists)
    with open("f.h5", "rb") as before, open("g.h5", "rb") as after:
        assert before.read() == after.read()


def test_the_batch_array_example():
    mass = np.random.default_rng(3).normal(91, 10, 1003)
    write_events(M=mass)

    def run(*arguments):
        environment = {**os.environ, "PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
        script = CHECKOUT / "examples" / "batch_array.sh"
        return subprocess.run(["sh", script, *arguments], env=environment, capture_output=True)

    assert run("all", "events.h5", "M").returncode == 0
    assert hk.load("mass.h5", "mass") == hk.Hist(hk.Regular(30, 60, 120)).fill(mass)
    os.remove("parts/5.h5")
    done = run("merge")
    assert done.returncode == 1
    assert b"parts/5.h5" in done.stderr
