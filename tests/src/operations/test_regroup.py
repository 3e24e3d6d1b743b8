"""Grouping, sorting and splitting categories, and folding the flow bins."""

import itertools

import numpy as np
import pytest
from histograms import NUMERIC_AXES, by_sample, scattered, texts, with_entries
from named_axes import patchy

import histkit as hk

KINDS = ["plain", "exact", "profile"]


def assert_agree(h, expected):
    assert (type(h), h.exact, h.axes) == (type(expected), expected.exact, expected.axes)
    for read in ("values", "variances"):
        found, right = (getattr(one, read)(flow=True) for one in (h, expected))
        np.testing.assert_allclose(found, right, rtol=0 if h.exact else 1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axis", NUMERIC_AXES.values(), ids=NUMERIC_AXES)
def test_adding_bins_is_like_filling_them_together(kind, axis):
    h, (under, over) = with_entries(kind, axis()), axis().traits[:2]
    assert_agree(h.group({7: [1, 2]}, "n"), with_entries(kind, axis(), [7, 0], relabel=[0, 7, 7]))
    assert_agree(h.sort("n"), with_entries(kind, axis(), [0, 1, 2]))
    assert isinstance(h.sort("ok").axes["ok"], hk.Boolean)
    inward = lambda x: np.clip(x, 0 if under else -9, 2.9 if over else 9)  # noqa: E731
    assert_agree(h.fold_flow(), with_entries(kind, axis(), move=inward))
    for name, labels in (("n", [2, 0, 1]), ("ok", [False, True])):
        parts, rebuilt = h.split(name), h.copy().reset()
        assert list(parts) == labels
        for label, part in parts.items():
            assert_agree(part, h[{name: hk.loc(label)}])
            rebuilt[{name: hk.loc(label)}] = part
        assert_agree(rebuilt, h)
    if kind == "exact":  # the remainders are still there
        assert not (rebuilt - h).values(flow=True).any()
    assert h.sum(flow=True).value == h[sum, sum, sum]


def test_groups_come_first_and_keep_the_texts():
    h = by_sample()
    h.attrs["lumi"] = 2
    g = h.group({"none": [], "wjets": ["wjets", "data"]})
    assert list(g.axes[0]) == ["none", "wjets", "ttbar"]
    assert (texts(g), g.attrs, g["none", sum]) == (texts(h), {"lumi": 2}, 0)
    assert h.group({}) == h
    assert list(h.group({"top": "ttbar"}).axes[0]) == ["top", "wjets", "data"]
    both = scattered(hk.Boolean()).group({"all": [False, True]})
    assert (list(both.axes[0]), both.axes[0].traits.growth) == (["all"], False)
    labels = ["é", "b", "Z", "", "ab"]
    assert list(hk.Hist(hk.Category(labels)).sort().axes[0]) == sorted(labels)
    assert hk.Hist(hk.Category(), [0, 1]).sort().scale({}).split() == {}


def test_grouping_while_labels_are_added():
    h = hk.Hist(hk.Category()).fill(["a", "b"])

    def members():
        yield from "ab"
        h.fill("c")

    assert h.group({"both": members()}).values().tolist() == [2, 1]


def test_splitting_on_several_axes():
    h = patchy(np.random.default_rng(2), ["k", "x", "s"], exact=False)
    parts = h.split("s", "k")
    assert list(parts) == list(itertools.product("abc", [5, 7]))
    for (s, k), part in parts.items():
        assert part == h[hk.loc(k), :, s] == h.split(0, 2)[k, s]
    assert list(h.split(axis="s")) == list(h.split("s")) == ["a", "b", "c"]
    many = hk.Category(range(1001))
    for split, message in (
        (lambda: h.split("s", 2), "given twice"),
        (lambda: h.project("s", "k").split(0, 1), "each part would have none"),
        (lambda: hk.Hist(many, many, [0, 1]).split(0, 1), "past the limit"),
    ):
        with pytest.raises(ValueError, match=message):
            split()


def test_none_by_position_splits_the_only_category_axis():
    h = hk.Hist([0, 1], hk.Category(["a", "b"])).fill(0.5, "b")
    assert {label: part[0] for label, part in h.split(None).items()} == {"a": 0, "b": 1}
