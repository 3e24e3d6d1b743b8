"""Numbers in files, in every format."""

import os

import h5py
import numpy as np
import pytest
from file_helpers import (
    in_empty_folder,  # noqa: F401
    refused,
)
from sample_file import (
    CONTENTS,
    in_every_format,  # noqa: F401
)

import histkit as hk


def test_numbers_keep_their_type_and_bits(save):
    numbers = {"a": -(2**63), "b": np.int32(3), "c": 3.0, "d": np.float32(0.1), "e": -np.inf}
    save("n", numbers)
    assert hk.load("n") == numbers
    assert [type(n) for n in hk.load("n").values()] == [int, int, float, float, float]
    assert hk.load("n", "d") == float(np.float32(0.1))
    with pytest.raises(FileExistsError):
        save("n", {"a": 1})
    save("n", {"a": CONTENTS["met"], "b": 4.5}, overwrite=True)
    save("f", {"met": 1}, overwrite=True)
    assert hk.load("n") == numbers | {"a": CONTENTS["met"], "b": 4.5}
    assert hk.load("f") == CONTENTS | {"met": 1}


@pytest.mark.parametrize("bad", [True, np.True_, "1", 1j, None, [1.0], 2**63])
def test_what_is_no_number(bad):
    with pytest.raises(ValueError if type(bad) is int else TypeError, match="'n'"):
        hk.save("n", {"n": bad})
    assert os.listdir() == []


def test_a_number_is_a_marked_dataset_and_survives_compacting():
    large = hk.Hist(hk.Regular(50_000, 0, 1)).fill(np.linspace(0, 1, 50_000))
    hk.save("n.h5", {"h": large, "g/sumw": 12.5})
    hk.save("n.h5", {"h": CONTENTS["met"]}, overwrite=True)
    assert os.path.getsize("n.h5") < 50_000
    with h5py.File("n.h5", "a") as file:
        assert file["g/sumw"][()] == 12.5
        file["g/sumw"][()] = 13
        file["lumi"] = 138.0
    assert hk.load("n.h5") == {"h": CONTENTS["met"], "g/sumw": 13}
    with pytest.raises(KeyError, match="not a histogram, but a dataset"):
        hk.load("n.h5", "lumi")


@pytest.mark.parametrize("jobs", [1, 2])
def test_merges_add_numbers(save, jobs):
    save("g", {"sr/sumw": 0.25, "events": 2, "new": 1})
    hk.merge_files("out", ["f", "g"], jobs=jobs, format=save.format)
    assert hk.load("out") == CONTENTS | {"sr/sumw": 12.75, "events": 2**62 + 3, "new": 1}
    assert "events: merging f" in refused("merge", "--allow-repeats", "x", "f", "f")
    save("real", {"new": 0.5})
    hk.merge_files("mixed", ["g", "real"], jobs=jobs, format=save.format)
    assert hk.load("mixed", "new") == 1.5
