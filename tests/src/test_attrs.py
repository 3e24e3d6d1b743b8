"""A histogram's attributes."""

import pickle

import numpy as np
import pytest
from file_helpers import both_layouts, in_empty_folder, random_hist  # noqa: F401

import histkit as hk
from histkit._histogram import attrs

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
    for result in (
        h.copy(),
        h + h,
        h * 2,
        h / hk.Hist(*h.axes),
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


def test_a_sum_keeps_those_that_all_parts_have_and_agree_on():
    parts = [hk.Hist([0, 1]) for _ in range(3)]
    for i, part in enumerate(parts):
        part.attrs.update(era="B", gap=np.nan, sumw=[10, 32, 10][i], job=str(i), mc=[True, 1, 1][i])
        part.save(f"{i}.h5", "h")
    parts[0].attrs["only"] = 1
    hk.merge_files("sum.h5", ["0.h5", "1.h5", "2.h5"], jobs=2)
    for total in (sum(parts), sum(parts[::-1]), parts[0] - parts[1], hk.load("sum.h5", "h")):
        assert list(total.attrs) == ["era", "gap"]
    assert len(parts[0].attrs) == 6
    assert not (parts[0] + hk.Hist([0, 1])).attrs


def test_looking_one_up_does_not_read_them_all(monkeypatch):
    h, read = hk.Hist([0, 1]), []
    expected = {f"{i}é": i for i in range(1000)}
    h.attrs.update(expected)
    name_of = attrs._name_of
    monkeypatch.setattr(attrs, "_name_of", lambda attr: read.append(1) or name_of(attr))
    assert dict(h.attrs) == expected
    assert len(read) < 15 * len(expected)
    assert not any(name in h.attrs for name in ("", "5", "z", 5))
