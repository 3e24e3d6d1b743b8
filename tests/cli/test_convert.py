"""histkit convert."""

import h5py
from file_helpers import (
    assert_holds,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)

import histkit as hk


def test_convert_there_and_back():
    hists = {"g/h": random_hist(hk.Regular(48, -2.4, 2.4, name="eta"), hk.Category(["a"]))}
    hk.save("f.h5", hists)
    histkit("convert", "--format=uhi", "f.h5", "g.h5")
    with h5py.File("g.h5") as file:
        assert "uhi_schema" in file["g/h"].attrs
    assert "already exists" in refused("convert", "--format=fhist", "g.h5", "f.h5")
    histkit("convert", "-f", "--format=fhist", "g.h5", "g.h5")
    assert_holds("g.h5", hists)
    with open("f.h5", "rb") as before, open("g.h5", "rb") as after:
        assert before.read() == after.read()


def test_what_is_left_out_is_named():
    random_hist().save("f.h5", "h")
    with h5py.File("f.h5", "a") as file:
        file["x"] = [1.0]
    said = histkit("convert", "f.h5", "f.root").stderr
    assert said == "histkit: left out x, which cannot be converted\n"
    assert list(hk.load("f.root")) == ["h"]
