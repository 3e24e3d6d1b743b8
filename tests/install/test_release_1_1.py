"""Release 1.1, built from its commit, reads each new file correctly or refuses it."""

import subprocess

import pytest
from commands import CHECKOUT, python_with, run

COMMIT = "f01e87d"
GOLDEN = CHECKOUT / "tests/golden"
READ_LONG_LABELS = """
h = hk.load(path, "uneven")
assert list(h.axes[0]) == [*map(str, range(40)), "x" * 2000]
assert (h.values().tolist(), h.nentries) == ([0] * 40 + [1], 1)
"""
READ_BESIDE_NUMBERS = """
(name, h), = hk.load(path).items()
assert (name, h.values(flow=True).tolist(), h.nentries) == ("h", [0, 2, 3, 4], 2)
"""
READ_ROOT = """
import warnings
with warnings.catch_warnings(record=True) as warned:
    found = hk.load(path)
assert ["labelled: the labels" in str(each.message) for each in warned] == [True]
assert {name: h.values(flow=True).tolist() for name, h in found.items()} == {
    "sr/met/tt": [0, 2, 0, 3],
    "sr/met/Z%2Fjets": [0, 0, 4, 0],
    "sr/met/data": [0, 0, 0, 0],
    "sr/plane": [[0, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]],
    "cuts": [2, 0, 1],
    "labelled": [0, 1, 1, 0, 1],
    "mean": [0, 6, 7, 9],
}
assert found["sr/met/tt"].variances(flow=True).tolist() == [0, 4, 0, 9]
assert found["mean"].variances().tolist() == [1.875, 0]
assert list(found["cuts"].axes[0]) == ["all", "", "é"]
"""
READ = {
    "format12_fhist.h5": READ_LONG_LABELS,
    "format12_uhi.h5": READ_LONG_LABELS,
    "format12_numbers.h5": READ_BESIDE_NUMBERS,
    "release_2_0.root": READ_ROOT,
}
REFUSED = {
    f"{stem}_{layout}.h5": names
    for stem, names in {
        "format12": ["unknown", "fills only", "labelled", "labelled profile"],
        "format12_kinds": ["exact", "profile", "blocks"],
    }.items()
    for layout in ("fhist", "uhi")
}
TOO_NEW = "format 12 needs a later histkit"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    if subprocess.run(["git", "-C", CHECKOUT, "cat-file", "-e", COMMIT]).returncode:
        pytest.skip("this checkout lacks the history")
    release = f"git+{CHECKOUT.as_uri()}@{COMMIT}"
    return python_with(tmp_path_factory.mktemp("old"), release, "uproot")  # it reads ROOT by uproot


def with_path(old, code, path, status=0):
    """All that the release prints for this code, which can use `hk` and `path`."""
    return run(old, "-c", f"import histkit as hk\npath = {str(path)!r}\n{code}", status=status)


def merge(old, *arguments, status=0):
    return run(old.with_name("histkit"), "merge", *arguments, status=status)


@pytest.mark.parametrize("file", READ)
def test_it_reads_what_it_can_hold(old, file):
    assert with_path(old, READ[file], GOLDEN / file) == ""


@pytest.mark.parametrize("file", REFUSED)
def test_it_refuses_the_rest(old, file):
    for name in REFUSED[file]:
        refusal = with_path(old, f"hk.load(path, {name!r})", GOLDEN / file, status=1)
        assert f"{name}: {TOO_NEW}" in refusal
    assert TOO_NEW in with_path(old, "hk.load(path)", GOLDEN / file, status=1)


@pytest.mark.parametrize("file", ["format12_numbers.h5", "release_2_0.root"])
def test_it_takes_no_number_for_a_histogram(old, file):
    assert "not a histogram" in with_path(old, "hk.load(path, 'sumw')", GOLDEN / file, status=1)


@pytest.mark.parametrize("stem", ["", "_kinds", "_pieces", "_from_root"])
def test_it_refuses_new_pickles(old, stem):
    code = "import pickle; pickle.load(open(path, 'rb'))"
    refusal = with_path(old, code, GOLDEN / f"format12{stem}.pickle", status=1)
    assert "not a histogram packed by histkit 1.1.0 or an earlier release" in refusal


@pytest.mark.parametrize("file", [*REFUSED, "release_2_0.root"])
def test_no_part_of_a_file_that_it_refuses_gets_into_a_sum(old, file, tmp_path):
    output, inputs = tmp_path / "sum.h5", [GOLDEN / "format12_numbers.h5", GOLDEN / file]
    cause = TOO_NEW if file in REFUSED else "it is a ROOT file, not HDF5"
    assert cause in merge(old, output, *inputs, status=1)
    assert not output.exists()
    assert cause in merge(old, "-k", output, *inputs)
    assert with_path(old, READ_BESIDE_NUMBERS, output) == ""


def test_a_merge_names_the_numbers_that_it_cannot_add_and_copies_none(old, tmp_path):
    first, again = tmp_path / "first.h5", tmp_path / "again.h5"
    messages = merge(old, first, GOLDEN / "format12_numbers.h5")
    assert "left out sumw" in messages
    assert "left out meta" in messages
    assert with_path(old, READ_BESIDE_NUMBERS, first) == ""
    assert "left out" not in merge(old, again, first)
