"""histkit ls and histkit show."""

import json

import h5py
import numpy as np
import pytest
from file_helpers import (
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)

import histkit as hk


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


def test_show_goes_on_past_a_bad_histogram():
    h = random_hist()
    hk.save("f.h5", {"a": h, "b": h})
    with h5py.File("f.h5", "a") as file:
        del file["a/sumw2"]
    for patterns in ([], ["a", "b"]):
        done = histkit("show", "f.h5", *patterns, status=1)
        assert done.stderr.startswith("histkit: f.h5: a: ")
        assert done.stdout == f"b\n{h}\n"


def test_show_names_a_file_with_nothing_to_draw():
    hk.save("f.h5", {})
    assert refused("show", "f.h5") == "histkit: f.h5: it holds no histograms\n"
