"""Damaged files are refused or read intact, and never harm the program that reads them."""

import ctypes
import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    assert_holds,
    both_layouts,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    with_faults,
    write_by_hand,
)

import histkit as hk

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def whole_numbers(*axes):
    """Unweighted counts, whose doubles are mostly zero bits."""
    h = hk.Hist(*axes)
    h._write(np.random.default_rng(0).poisson(3, h.values(flow=True).shape), None, flow=True)
    return h


SAMPLES = {
    "small": lambda: {
        "a/b": random_hist(title="title"),
        "labels": random_hist(hk.Category(["x", "y"], name="s"), hk.Category([4, 2]), [0, 1]),
    },
    "large": lambda: {"h": whole_numbers(hk.Regular(420, 0, 1), hk.Regular(420, 0, 1))},
    "long": lambda: {
        "edges": random_hist(hk.Regular(20_000, -1, 0)),
        "labels": random_hist(hk.Category([f"label {i}" for i in range(9000)])),
    },
}


def damaged_copies(whole, n):
    """Flips, cuts, and zeroed stretches from one byte to the whole file."""
    rng = np.random.default_rng(11)
    for at in rng.integers(len(whole), size=n):
        yield whole[:at] + bytes([whole[at] ^ 1 << rng.integers(8)]) + whole[at + 1 :]
    for at in rng.integers(1, len(whole), size=n // 4):
        yield whole[:at]
        yield whole[:at] + bytes(len(whole) - at)
    for length in np.geomspace(1, len(whole), 2 * n).astype(int):
        at = rng.integers(len(whole) - length + 1)
        yield whole[:at] + bytes(length) + whole[at + length :]


def count_refusals(hists, n):
    refusals = 0
    for damaged in damaged_copies(Path("f.h5").read_bytes(), n):
        Path("bad.h5").write_bytes(damaged)
        for merged in (False, True):
            try:
                if merged:
                    hk.merge_files("out.h5", ["bad.h5"], overwrite=True)
                assert_holds("out.h5" if merged else "bad.h5", hists)
            except OSError as error:
                assert str(error).startswith("bad.h5: ")  # noqa: PT017
                refusals += 1
    return refusals


@both_layouts
@pytest.mark.parametrize(("size", "n"), [("small", 100), ("large", 24), ("long", 24)])
def test_flips_cuts_and_zeros(layout, size, n):
    hists = SAMPLES[size]()
    hk.save("f.h5", hists, format=layout)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:  # in case it crashes
        assert pool.submit(count_refusals, hists, n).result() > 3 * n


def chunks_of(path):
    chunks = []

    def collect(_, item):
        if isinstance(item, h5py.Dataset) and item.chunks:
            chunks.extend(item.id.get_chunk_info(i) for i in range(item.id.get_num_chunks()))

    with h5py.File(path) as file:
        file.visititems(collect)
    return [slice(chunk.byte_offset, chunk.byte_offset + chunk.size) for chunk in chunks]


@both_layouts
@pytest.mark.parametrize("size", ["large", "long"])
def test_each_chunk_zeroed(layout, size):
    hk.save("f.h5", SAMPLES[size](), format=layout)
    chunks = chunks_of("f.h5")
    assert len(chunks) >= 4
    for chunk in chunks:
        damaged = bytearray(Path("f.h5").read_bytes())
        damaged[chunk] = bytes(chunk.stop - chunk.start)
        Path("bad.h5").write_bytes(damaged)
        try:
            assert_holds("bad.h5", SAMPLES[size]())  # FHist's edges of categories are not read
            assert size == "long"
        except OSError as error:
            assert "does not match its checksum" in str(error)  # noqa: PT017
            assert "checksum" in refused("merge", "out.h5", "bad.h5")


def test_a_chunk_in_the_place_of_another():
    hk.save("f.h5", SAMPLES["large"]())
    first, second = chunks_of("f.h5")[:2]
    damaged = bytearray(Path("f.h5").read_bytes())
    damaged[first], damaged[second] = damaged[second], damaged[first]
    Path("f.h5").write_bytes(damaged)
    assert "does not match its checksum" in refused("merge", "out.h5", "f.h5")


def test_bins_changed_on_purpose_load_without_their_checksum():
    h = SAMPLES["large"]()["h"]
    h.save("f.h5", "h")
    with h5py.File("f.h5", "a") as file:
        file["h/weights"][...] *= 2
    with pytest.raises(OSError, match="delete its attribute histkit_checksum"):
        hk.load("f.h5")
    with h5py.File("f.h5", "a") as file:
        del file["h/weights"].attrs["histkit_checksum"]
    assert np.array_equal(hk.load("f.h5", "h").values(), 2 * h.values())


@pytest.mark.parametrize("name", ["loops.h5", "crashes.h5"])
def test_damaged_heaps_that_libhdf5_does_not_survive(data, name):
    bad, good = data / "damaged" / name, data / "damaged" / "intact.h5"
    error = refused("merge", "out.h5", good, bad)
    assert f"{name}: " in error
    assert "heap" in error
    assert os.listdir() == []
    assert f"skipped {bad}" in histkit("merge", "-k", "out.h5", good, bad).stderr
    assert_holds("out.h5", hk.load(good))
    with pytest.raises(OSError, match="heap"):
        hk.load(bad)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_input_that_crashes_its_reader(jobs):
    h = random_hist()
    h.save("a.h5", "h")
    inputs = ["a.h5", "crash.h5", "b.h5", "c.h5", "crash2.h5"]
    for path in inputs[1:]:
        shutil.copyfile("a.h5", path)
    error = refused("merge", "-j", jobs, "out.h5", *inputs, env=with_faults())
    assert "crash.h5: the reader crashed on it" in error
    assert sorted(os.listdir()) == sorted(inputs)
    done = histkit("merge", "-k", "-j", jobs, "out.h5", *inputs, env=with_faults())
    assert "merged 3 of 5 files" in done.stderr
    assert_holds("out.h5", {"h": h + h + h})


def test_the_other_commands_name_a_file_that_crashes_them():
    random_hist().save("crash.h5", "h")
    for command in (["ls"], ["show"], ["fill", "--axis=h/weights:0,1"]):
        rest = ["out.h5", "h"] if command[0] == "fill" else []
        assert "crash.h5: crashed" in refused(*command, "crash.h5", *rest, env=with_faults())
        assert os.listdir() == ["crash.h5"]


def without_filling(group, name, shape, chunks):
    """As writers do for speed: libhdf5 then reads nothing at all for a chunk that is missing."""
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk(chunks)
    creation.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    space = h5py.h5s.create_simple(shape)
    h5py.h5d.create(group.id, name.encode(), h5py.h5t.NATIVE_DOUBLE, space, creation)
    return group[name]


def test_missing_chunks_do_not_repeat_the_bins_before_them():
    with h5py.File("f.h5", "w") as file:
        file["h/edges_1"] = np.arange(400_001)
        for name in ("weights", "sumw2"):
            without_filling(file["h"], name, (400_000,), (1000,))[:1000] = 1
    assert hk.load("f.h5", "h").values().sum() == 1000


def test_missing_chunks_do_not_repeat_the_rows_before_them():
    with h5py.File("events.h5", "w") as file:
        without_filling(file, "x", (3 << 20,), (1000,))[:1000] = 1.5
    histkit("fill", "--axis=x:0,1,2", "events.h5", "out.h5", "h")
    assert hk.load("out.h5", "h").values()[1] == 1000


def test_a_file_that_is_cut_while_it_is_open():
    with h5py.File("f.h5", "w") as file:  # nothing in it has a checksum
        write_by_hand(file.create_group("h"), np.ones((800, 800)), *[np.arange(801)] * 2)
        del file["h/sumw2"]
        file["h/sumw2"] = np.ones((800, 800), np.longdouble)  # so that it comes last
    library = ctypes.CDLL(COMMAND.parent / "libhistkit.so")
    library.hist_file_open.restype = library.hist_file_read.restype = ctypes.c_void_p
    library.hist_last_error.restype = ctypes.c_char_p
    handle = ctypes.c_void_p(library.hist_file_open(b"f.h5", 0))
    os.truncate("f.h5", os.path.getsize("f.h5") - 1_000_000)
    assert not library.hist_file_read(handle, b"h")
    assert b"it shrank while it was read" in library.hist_last_error()
    library.hist_file_free(handle)
