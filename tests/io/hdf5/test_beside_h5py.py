"""histkit and h5py on one libhdf5, as conda and Debian install them.

h5py then converts types for histkit too, under the GIL, and its threads take libhdf5's lock.
h5py's wheels have a libhdf5 of their own, so .ci/shared-hdf5 runs this with Debian's h5py.
"""

import faulthandler
import multiprocessing
import os
import threading

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_holds,
    both_layouts,
    in_empty_folder,  # noqa: F401
    random_hist,
    write_by_hand,
)

import histkit as hk
from histkit._io.beside_h5py import shares_libhdf5

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(autouse=True)
def one_libhdf5():
    if not shares_libhdf5():
        if os.environ.get("HISTKIT_REQUIRE_SHARED_HDF5") == "1":
            pytest.fail("HISTKIT_REQUIRE_SHARED_HDF5=1, but h5py has a libhdf5 of its own")
        pytest.skip("h5py has a libhdf5 of its own")


def ends_beside(step, work):
    """Runs `work` while another thread repeats `step`, in a process that is ended if it hangs."""

    def both():
        faulthandler.dump_traceback_later(60, exit=True, file=2)

        def repeat():
            while True:
                step()

        threading.Thread(target=repeat, daemon=True).start()
        work()

    process = multiprocessing.get_context("fork").Process(target=both)
    process.start()
    process.join()
    assert process.exitcode == 0


def use_h5py():
    with h5py.File("other.h5", "w") as file:
        file.create_dataset("x", data=np.arange(50_000), compression="gzip")
        file.attrs["flag"], file.attrs["text"] = True, "of variable length"
        assert file.attrs["flag"]


def save_every_type(path, layout):
    """Booleans, other enumerations, both kinds of text, and in UHI's layout references."""
    labelled = random_hist(hk.Category(["a", "b"], growth=True), hk.Integer(0, 2), overflow=True)
    labelled.attrs.update(blind=True, tag="text")
    hk.save(path, {"labelled": labelled, "big": random_hist(hk.Regular(9000, 0, 1))}, format=layout)
    with h5py.File(path, "a") as file:
        counts = np.array([0, 300], h5py.enum_dtype({"none": 0, "many": 300}, ">i2"))
        edges = np.array([0, 1, 2], h5py.enum_dtype({"a": 0, "b": 1, "c": 2}, "u1"))
        attributes = {"overflow": True, "_h5hist_version": "1.0.0"}
        write_by_hand(file.create_group("by hand"), counts, edges, attributes=attributes)
    hists = hk.load(path)
    assert hists["by hand"].values().tolist() == [0, 300]
    return hists


@both_layouts
@pytest.mark.parametrize("step", [lambda: None, use_h5py], ids=["python", "h5py"])
def test_loading_saving_and_merging_beside_a_thread(layout, step):
    hists = save_every_type("a.h5", layout)
    save_every_type("b.h5", layout)

    def work():
        for _ in range(5):
            hk.merge_files("sum.h5", ["a.h5", "b.h5"], jobs=2, overwrite=True)
            assert hk.load("sum.h5") == {name: h + h for name, h in hists.items()}
            for big in (random_hist(), hists["big"]):  # the first leaves room to give back
                big.save("a.h5", "big", format=layout, overwrite=True)
            assert_holds("a.h5", hists)

    ends_beside(step, work)
