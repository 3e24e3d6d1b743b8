"""Overwriting does not make a file grow without end, and giving the space back changes nothing."""

import os

import h5py
import numpy as np
import pytest
from file_helpers import assert_holds, both_layouts, in_empty_folder, random_hist  # noqa: F401

import histkit as hk


@both_layouts
@pytest.mark.parametrize(("nbins", "n_names"), [(12_000, 2), (900, 6)])
def test_histograms_of_changing_size_in_turn(layout, nbins, n_names):
    rng, hists, largest = np.random.default_rng(0), {}, 0
    for i in range(36):
        name = f"g/h{i % n_names}"
        hists[name] = random_hist(hk.Regular(int(rng.integers(nbins * 0.6, nbins)), 0, 1))
        hists[name].save("f.h5", name, format=layout, overwrite=True)
        largest = max(largest, os.path.getsize("f.h5"))
    assert_holds("f.h5", hists)
    hk.save("new.h5", hists, format=layout)
    assert largest < 1.8 * os.path.getsize("new.h5")
    assert sorted(os.listdir()) == ["f.h5", "new.h5"]


def start(layout):
    """A file that is mostly one histogram, with others after it."""
    labels = hk.Category(["a", "é"], name="s")
    hists = {
        "big": random_hist(hk.Regular(100_000, 0, 1)),
        "é/h": random_hist(labels, hk.Integer(0, 2), title="t"),
        "é/chunked": random_hist(labels, hk.Regular(5000, 0, 1)),
        "exact": hk.Hist([0, 1], exact=True).fill([0, 0], weight=[1e30, 0.1]),
        "profile": hk.Profile([0, 1]).fill([0, 0], value=[1, 4]),
    }
    hists["exact"].attrs.update({f"a{i}": f"text {i}" for i in range(100)})
    hk.save("f.h5", hists, format=layout)
    return hists


def shrinks(hists):
    before, hists["big"] = os.path.getsize("f.h5"), random_hist()
    hists["big"].save("f.h5", "big", overwrite=True)
    assert_holds("f.h5", hists)
    assert os.listdir() == ["f.h5"]
    return os.path.getsize("f.h5") < before / 2


@both_layouts
def test_what_users_put_in_a_histograms_group_stays(layout):
    hists = start(layout)
    with h5py.File("f.h5", "a") as file:
        file["é/h"].attrs["by"], file["é/h/runs"] = "me", ["B", "C"]
    assert shrinks(hists)
    with h5py.File("f.h5", "a") as file:
        assert (file["é/h"].attrs["by"], list(file["é/h/runs"])) == ("me", [b"B", b"C"])
        file["é/h"].attrs["more"] = "text"
        del file["é/h"].attrs["more"]
    assert_holds("f.h5", hists)


def test_numbers_stay_with_what_users_put_on_them():
    start("fhist")
    hk.save("f.h5", {"é/sumw": 12.5, "n": 2**62 + 1})
    with h5py.File("f.h5", "a") as file:
        file["é/sumw"].attrs["unit"] = "pb"
    before = os.path.getsize("f.h5")
    random_hist().save("f.h5", "big", overwrite=True)
    assert os.path.getsize("f.h5") < before / 2
    assert (hk.load("f.h5", "é/sumw"), hk.load("f.h5", "n")) == (12.5, 2**62 + 1)
    with h5py.File("f.h5") as file:
        assert file["é/sumw"].attrs["unit"] == "pb"


@pytest.mark.parametrize(
    "extra", ["dataset", "neighbour", "attribute", "alias", "reference", "references"]
)
def test_a_file_that_a_copy_might_change_keeps_its_space(extra):
    hists = start("uhi")
    with h5py.File("f.h5", "a") as file:
        group = file["é/h"]
        holder, name, value = {
            "dataset": (file, "x", [1.0]),
            "neighbour": (file, "exact@x", [1.0]),
            "attribute": (file["é"].attrs, "lumi", 59.8),
            "alias": (group, "same", file["exact/axes"]),
            "reference": (group.attrs, "see", file["exact"].ref),
            "references": (group, "see", np.array([group.ref], h5py.ref_dtype)),
        }[extra]
        holder[name] = value
    assert not shrinks(hists)


RAGGED = np.array([np.arange(3), np.arange(2)], h5py.vlen_dtype(int))
RECORD = np.array([(1, "a")], [("i", int), ("s", h5py.string_dtype())])


@pytest.mark.parametrize("value", ["text", ["a", "bc"], RAGGED, RECORD, 1.5], ids=str)
@pytest.mark.parametrize(("owner", "n"), [("exact", 1), ("é/h/weights", 9)])
def test_more_attributes_than_a_header_holds(owner, n, value):
    hists = start("fhist")
    with h5py.File("f.h5", "a") as file:
        file[owner].attrs.update({f"note {i}": value for i in range(n)})
        before = repr(dict(file[owner].attrs))
    assert shrinks(hists) == isinstance(value, float)
    with h5py.File("f.h5") as file:
        assert repr(dict(file[owner].attrs)) == before
