"""Labels on the bins of a numeric axis, and long lists of labels."""

import os
import pickle

import h5py
import numpy as np
import pytest
from file_helpers import assert_identical, both_layouts, in_empty_folder  # noqa: F401

import histkit as hk

CUTS = ("all", "loose", "tight")


def labelled(labels=CUTS):
    axis = hk.Regular(len(labels), 0, len(labels))
    axis._set_bin_labels(labels)
    return axis


def test_they_stay_until_bins_are_joined():
    h = hk.Hist(labelled(("a", "", "c", "c")), [0, 1])
    for whole in (h.copy(), h * 2, h.project(0), h[:, 0], h.fold_flow(), h.profile(0)):
        assert whole.axes[0].bin_labels == ("a", "", "c", "c")
    for cut in (h[1:3, :], h.restrict(1, 3, axis=0), h.rebin([1, 2, 3], axis=0)):
        assert cut.axes[0].bin_labels == ("", "c")
    for without in (h.rebin(2, axis=0), h.rebin([0, 1, 3], axis=0), h[1:2, :], h.project(1)):
        assert without.axes[0].bin_labels is None
    assert pickle.loads(pickle.dumps(h.axes[0])).bin_labels == h.axes[0].bin_labels


@both_layouts
def test_they_are_stored(layout):
    h = hk.Hist([0, 1], labelled(("é", "", "é"))).fill([0.5], [7])
    h.save("a.h5", "h", format=layout)
    for found in (hk.load("a.h5", "h"), pickle.loads(pickle.dumps(h))):
        assert_identical(found, h)
        assert found.axes[1].bin_labels == ("é", "", "é")


def test_they_must_agree_in_a_sum():
    h = hk.Hist(labelled()).fill([0])
    assert (h + h).values().tolist() == [2, 0, 0]
    swapped, bare = hk.Hist(labelled(("all", "tight", "loose"))).fill([0]), hk.Hist(range(4))
    assert h != swapped
    for operate in (h.__add__, h.__truediv__, lambda part: h.__setitem__(..., part)):
        with pytest.raises(ValueError, match='bin 1 is labelled "loose" against "tight"'):
            operate(swapped)
    with pytest.raises(ValueError, match='bin 0 is labelled "" against "all"'):
        bare + h
    assert (h * bare).axes[0].bin_labels == CUTS


@pytest.mark.parametrize("exact", [False, True])
def test_categories_add_to_them_by_name(exact):
    a = hk.Hist([0, 1, 2], hk.Category(["tight", "all"]), exact=exact)
    a.fill([0, 1, 1], ["all", "tight", "tight"], weight=1e-30)
    b = hk.Hist([0, 1, 2], labelled(), exact=exact).fill([0, 0], [1, 9])
    expected = np.zeros((4, 5))
    expected[1], expected[2, 3] = [0, 1e-30, 1, 0, 1], 2e-30
    assert a[0, "all"] == 1e-30
    in_place = a
    for total in (a + b, b + a, in_place.__iadd__(b)):
        assert total.values(flow=True).tolist() == expected.tolist()
        assert (total.axes[1].bin_labels, total.nentries, total.nfills) == (CUTS, 4, 5)
    assert a.fill([0], [1])[0, 1j] == 2


@pytest.mark.parametrize(("labels", "bins"), [(CUTS[1:], "no bin"), (["all"] * 2, "several bins")])
def test_a_category_must_label_one_bin(labels, bins):
    a = hk.Hist(hk.Category()).fill("all")
    with pytest.raises(ValueError, match=f'"all" of one is the label of {bins}'):
        a += hk.Hist(labelled(labels))
    assert list(a.axes[0]) == ["all"]


@both_layouts
def test_one_long_label_does_not_pad_the_others(layout):
    labels = [f"label {i}" for i in range(10_000)] + ["é" * 3000, ""]
    h = hk.Hist(hk.Category(labels)).fill(labels[-2])
    h.save("a.h5", "h", format=layout)
    assert os.path.getsize("a.h5") < 1e6
    hk.merge_files("b.h5", ["a.h5"], format=layout)
    assert_identical(hk.load("b.h5", "h"), h)
    with h5py.File("a.h5") as file:
        stored = file["h/categories_1" if layout == "fhist" else "h/ref_axes/axis_0/categories"]
        assert stored.asstr()[:].tolist() == labels
    with open("a.h5", "r+b") as file:
        file.seek(file.read().index(b"label 5000"))
        file.write(b"L")
    with pytest.raises(OSError, match="damaged"):
        hk.load("a.h5", "h")


def test_parts_share_their_labels_until_one_gains_another():
    labels = hk.Category([str(i) for i in range(10_000)])
    h = hk.Hist(labels, labels).fill("7", "8")
    parts = h.split(0)  # with a copy of the labels for each, this would take gigabytes
    parts["7"].fill("new")
    assert (parts["7"]["8"], parts["7"]["new"]) == (1, 1)
    assert (parts["7"].nbins, parts["8"].nbins, len(labels)) == (10_001, 10_000, 10_000)
    assert h.fill("7", "other").axes[1][-1] == "other"


def test_a_factor_or_divisor_must_have_every_label():
    bins = hk.Hist(labelled()).fill([0, 0, 1, 2])
    some = hk.Hist(hk.Category(CUTS[:2])).fill(["all", "loose"])
    for role, operate in [
        ("divisor", lambda: bins / some),
        ("factor", lambda: bins * some),
        ("first factor", lambda: some * bins),
    ]:
        with pytest.raises(ValueError, match=f'the {role} has no category "tight"'):
            operate()
    assert (some / bins).values().tolist() == [0.5, 1, 0]
    assert (bins / some.fill("tight")).values().tolist() == [2, 1, 1]


def test_a_sum_by_label_remembers_the_name_of_a_part():
    cuts, steps = hk.Hist(labelled()), hk.Hist(hk.Category(CUTS, name="step"))
    cuts.axes[0].name = "cut"
    total = hk.Hist(hk.Category(CUTS))
    total += cuts
    with pytest.raises(ValueError, match='named "cut" against "step"'):
        total += steps
