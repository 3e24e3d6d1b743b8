"""Adding to HDF5 files that exist, whatever wrote them."""

import os

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_holds,
    both_layouts,
    in_empty_folder,  # noqa: F401
    random_hist,
)

import histkit as hk


@both_layouts
@pytest.mark.parametrize(
    "options",
    [
        {"fs_strategy": "page", "fs_persist": True},
        {"fs_strategy": "page", "fs_page_size": 65536},
        {"fs_strategy": "fsm", "fs_persist": True},
        {"fs_strategy": "none"},
        {"userblock_size": 1024},
        {"libver": "earliest", "track_order": True},
    ],
    ids=str,
)
def test_adding_to_files_of_every_kind(options, layout):
    with h5py.File("f.h5", "w", **options) as file:
        file["kept"], file["gone"] = np.arange(9000), np.arange(5000)
        del file["gone"]
    hists = {"small": random_hist(), "large": random_hist(hk.Regular(20_000, 0, 1))}
    for name, h in [*hists.items()] * 2:
        h.save("f.h5", name, format=layout, overwrite=True)
    assert_holds("f.h5", hists)
    with h5py.File("f.h5", "a") as file:
        assert np.array_equal(file["kept"], np.arange(9000))
        file["more"] = np.arange(9000)
    assert_holds("f.h5", hists)


@both_layouts
@pytest.mark.parametrize("names", ["ab", "aa"])
def test_overwriting_does_not_grow_a_file(layout, names):
    hists = [random_hist(hk.Regular(n, 0, 1), hk.Regular(150, 0, 1)) for n in (150, 140)]
    sizes = []
    for _ in range(50):
        for name, h in zip(names, hists, strict=True):
            h.save("f.h5", name, format=layout, overwrite=True)
            sizes.append(os.path.getsize("f.h5"))
    assert max(sizes) < 1.6 * max(sizes[:2])
