"""Release 1.0, built from its commit, reads each new file correctly or refuses it."""

import subprocess

import pytest
from commands import CHECKOUT, python_with, run

COMMIT = "c31ed00"
READ = """
import sys, histkit as hk
h = hk.load(sys.argv[1], "old/traits")
assert h.values(flow=True).tolist() == [[0, 1], [2, 0], [0, 0], [0, 3], [4, 0]]
assert (h.axes[0].edges.tolist(), list(h.axes[1])) == ([-1, 0, 1, 2], [0, 1])
h = hk.load(sys.argv[1], "old/sparse")
assert (h.integral(), h.values()[7, 250, 0]) == (2.5, 2.5)
"""
# As from any other writer of UHI's layout.
READ_UHI = """
h = hk.load(sys.argv[1], "no flow")
assert h.values(flow=True).tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 2], [0, 0, 0]]
assert hk.load(sys.argv[1], "exact").values(flow=True).tolist() == [0, 1e150, 1e999, -1e999]
"""
REFUSED = {
    "fhist": dict.fromkeys(
        ["no flow", "infinite", "profile", "exact", "blocks", "exact blocks"], "format 11"
    ),
    "uhi": {"infinite": "finite", "profile": "mean", "blocks": "limit", "exact blocks": "limit"},
}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    if subprocess.run(["git", "-C", CHECKOUT, "cat-file", "-e", COMMIT]).returncode:
        pytest.skip("this checkout lacks the history")
    return python_with(tmp_path_factory.mktemp("old"), f"git+{CHECKOUT.as_uri()}@{COMMIT}")


def golden(layout):
    return CHECKOUT / f"tests/golden/format11_{layout}.h5"


@pytest.mark.parametrize(("layout", "code"), [("fhist", READ), ("uhi", READ + READ_UHI)])
def test_it_reads_what_it_can_hold(old, layout, code):
    assert run(old, "-c", code, golden(layout)) == ""


@pytest.mark.parametrize("layout", REFUSED)
def test_it_refuses_the_rest(old, layout):
    code = "import sys, histkit; histkit.load(*sys.argv[1:])"
    for name, cause in REFUSED[layout].items():
        assert cause in run(old, "-c", code, golden(layout), name, status=1)
    run(old.with_name("histkit"), "merge", "sum.h5", golden(layout), status=1)


def test_it_refuses_new_pickles(old):
    code = "import sys, pickle; pickle.load(open(sys.argv[1], 'rb'))"
    assert "version 11" in run(old, "-c", code, CHECKOUT / "tests/golden/format11.pickle", status=1)
