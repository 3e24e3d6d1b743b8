"""Choosing categories by a pattern."""

import pytest
from histograms import scattered

import histkit as hk


def test_patterns():
    h = scattered(hk.Category(["pdf2", "Z*", "pdf1", "Zee", "PDF3"], name="v"), [0, 1])
    for pattern, labels in (
        ("pdf*", ["pdf2", "pdf1"]),
        ("Z??", ["Zee"]),
        ("*[13]", ["pdf1", "PDF3"]),
        (["pdf1", "Z*", "pdf?"], ["pdf1", "Z*", "pdf2"]),
    ):
        assert list(h[{"v": pattern}].axes[0]) == labels
        assert h[pattern, :] == h[labels, :]
    assert h["Z*", :] == h[1, :]
    with pytest.raises(KeyError, match=r"'top\*' matches none"):
        h["top*", :]
    with pytest.raises(TypeError, match="has edges"):
        h[:, "*"]
    h["W*", :] = h["Zee", :]
    assert h.axes[0][-1] == "W*"


def test_scale_takes_patterns():
    h = hk.Hist(hk.Category(["data", "ttbar", "tW"])).fill(["data", "ttbar", "tW"])
    assert h.scale({"t*": 2, "data": 3}).values().tolist() == [3, 2, 2]
    with pytest.raises(ValueError, match="'tW' would count twice"):
        h.scale({"t*": 2, "tW": 3})
