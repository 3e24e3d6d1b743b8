"""A histogram's attributes."""

import pickle

import numpy as np
import pytest
from file_helpers import both_layouts, in_empty_folder, random_hist  # noqa: F401

import histkit as hk

ATTRS = {
    "lumi": 59.8,
    "year": -(2**63),
    "data": False,
    "era": "é/B",
    "empty": "",
    "title": "x",
    "_own": True,
    "one": 1,
    "whole": 2.0,
    "long" * 60: "x" * 65_000,
}


def typed(attrs):
    return {name: (type(value), value) for name, value in attrs.items()}


@pytest.fixture
def h():
    h = random_hist(hk.Regular(4, 0, 1), hk.Category(["a"]), title="title")
    h.attrs.update(ATTRS)
    return h


def test_they_stay_through_operations(h):
    other = random_hist(hk.Regular(4, 0, 1), hk.Category(["b"]))
    other.attrs.update(lumi=1.0, more=2)
    for result in (
        h.copy(),
        h + other,
        h * 2,
        h[:, "a"],
        h.rebin(2),
        h.cumulative(),
        h.project(1),
        hk.Hist(h, exact=True),
        pickle.loads(pickle.dumps(h)),
        h.copy().reset(),
    ):
        assert typed(result.attrs) == typed(ATTRS)
        del result.attrs["lumi"]
    assert h.attrs["lumi"] == 59.8


@both_layouts
@pytest.mark.parametrize("more", [0, 100])
def test_they_stay_through_files(h, layout, more):
    h.attrs.update({f"n{i}": i for i in range(more)})
    hk.save("a.h5", {"sr": {"met": h}}, format=layout)
    hk.merge_files("sum.h5", ["a.h5"], jobs=2, format=layout)
    found = hk.load("sum.h5", "sr/met")
    assert (typed(found.attrs), found.title) == (typed(h.attrs), "title")


def test_bad_ones_are_refused(h):
    for name, value, error in [
        ("x", [1], TypeError),
        ("x", None, TypeError),
        (1, 1, TypeError),
        ("", 1, ValueError),
        ("x" * 256, 1, ValueError),
        ("x", 2**63, ValueError),
        ("x", "\0", ValueError),
    ]:
        with pytest.raises(error, match="attribute"):
            h.attrs[name] = value
    with pytest.raises(KeyError, match="no attribute"):
        del h.attrs["x"]
    assert h.attrs == ATTRS
    h.attrs.update(a=np.float32(0.5), b=np.int8(3), c=np.True_)
    assert [type(h.attrs[name]) for name in "abc"] == [float, int, bool]
