"""The pickles that release 1.0 wrote still load."""

import hashlib
import pickle

from file_helpers import assert_identical
from paths import CHECKOUT

import histkit as hk

PICKLE = CHECKOUT / "tests" / "golden" / "format1.pickle"
SHA256 = "bd8b273fe29eddedb0781e886faf8557dab9d582b477c029c085d9d72ad1e323"


def test_the_file_is_the_original():
    assert hashlib.sha256(PICKLE.read_bytes()).hexdigest() == SHA256


def test_its_pickles_load():
    stored = pickle.loads(PICKLE.read_bytes())
    files = hk.load(CHECKOUT / "tests" / "golden" / "format1_fhist.h5")
    assert len(stored["hists"]) == 5
    for name, h in stored["hists"].items():
        assert_identical(h, files[name])
    assert [repr(axis) for axis in stored["axes"]] == [
        "Regular(4, -1.0, 1.0, name='x', label='χ')",
        "Log(2, 1.0, 100.0)",
        "Variable([0.0, 1.0, 5.0])",
        "Category(['a', 'é'], name='s')",
        "Category([3, -1], growth=False)",
    ]
    assert stored["report"] == hk.MergeReport(["a"], {"b": "why"}, ["c"])
    assert (stored["jagged"].contents, stored["jagged"].offsets) == ([1.5], [0, 1])
    assert stored["tags"] == [hk.loc(2.5) + 1, hk.rebin(2), hk.overflow]
