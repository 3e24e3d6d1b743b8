"""Small histograms are written without libhdf5, which must take them for its own."""

import os
from pathlib import Path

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


def samples():
    x, weight = np.random.default_rng(0).lognormal(0, 9, (2, 100))
    noted = random_hist()
    noted.attrs.update({"lumi": 59.8, "year": 2018, "blind": True, "tag": "é", "none": ""})
    labels = [hk.Category([f"µ{i}", "b"], name=f"n{i}", label="l") for i in range(8)]
    return {
        "plain": random_hist(),
        "größe/in/groups": random_hist(hk.Regular(3, 0, 1, name="x"), title="τ", overflow=True),
        "labels": random_hist(hk.Category([3, -1]), [0, 1, 5], labels[0]),
        "no labels": hk.Hist(hk.Category(), [0, 1]),
        "attributes": noted,
        "exact": hk.Hist([0, 1, 2], exact=True).fill(x, weight=weight),
        "profile": hk.Profile([0, 1, 2]).fill(x, value=weight),
        "new axes": random_hist(hk.Integer(0, 3), hk.Boolean(), hk.Regular(2, 0, 1, flow=False)),
        "eight axes": random_hist(*labels),
        "n" * 300: random_hist(title="t" * 65_000),
        # Around the most that a header holds: of bins, of edges, of flow bins and of labels.
        **{f"{n} bins": random_hist(hk.Regular(n, 0, 1)) for n in range(8122, 8127)},
        **{f"{n} flow": random_hist(hk.Regular(n, 0, 1), [0, 1]) for n in (2028, 2029)},
        "long labels": random_hist(hk.Category([c * 40_000 for c in "ab"])),
    }


def contents(path):
    """All that libhdf5 sees in a file, but for addresses."""
    found = {}

    def note(name, item):
        found[name] = h5py.h5o.get_info(item.id).rc
        for key, value in item.attrs.items():
            attribute = item.attrs.get_id(key)
            found[name, key] = attribute.get_type().copy(), attribute.shape, repr(value)
        if isinstance(item, h5py.Dataset):
            data = item[...]
            data = [file[r].name for r in data] if data.dtype == object else data.tobytes()
            found[name, None] = item.id.get_type().copy(), item.maxshape, item.chunks, data

    with h5py.File(path) as file:
        file.visititems(note)
    return found


@both_layouts
def test_they_equal_what_libhdf5_writes(layout):
    hk.save("direct.h5", samples(), format=layout)
    h5py.File("libhdf5.h5", "w", libver="earliest").close()  # only libhdf5 adds to such a file
    hk.save("libhdf5.h5", samples(), format=layout)
    assert contents("direct.h5") == contents("libhdf5.h5")
    hk.merge_files("merged.h5", ["direct.h5"])
    for path in ("direct.h5", "merged.h5"):
        assert_holds(path, hk.load("libhdf5.h5"))


def test_they_take_less_room_than_libhdf5_gives_them():
    hists = {f"h{i}": random_hist() for i in range(100)}
    hk.save("direct.h5", hists)
    h5py.File("libhdf5.h5", "w", libver="earliest").close()
    hk.save("libhdf5.h5", hists)
    assert os.path.getsize("direct.h5") < 0.7 * os.path.getsize("libhdf5.h5")


@both_layouts
def test_libhdf5_changes_copies_and_deletes_them(layout):
    hists = {f"h{i}": random_hist(seed=i) for i in range(400)}  # more than one heap of text serves
    hk.save("f.h5", hists, format=layout)
    with h5py.File("f.h5", "a") as file:
        for i in range(100):  # past what a header holds
            file["h0"].attrs[f"note {i}"] = "variable length"
            file["h0"][f"extra {i}"] = np.arange(i)
        file["h1/weights" if layout == "fhist" else "h1/storage/values"].attrs["unit"] = np.ones(99)
        file.copy("h2", "copy", expand_refs=False)
        del file["copy"]
        file.move("h3", "moved/h3")
        if layout == "uhi":
            file["h4/storage"].attrs.modify("type", "other")
        for i in range(4, 300, 2):
            del file[f"h{i}"], hists[f"h{i}"]
        file["fills the holes"] = np.arange(20_000)
        hists["moved/h3"] = hists.pop("h3")
        if layout == "uhi":
            assert all(file[name]["storage"].attrs["type"] == "weighted" for name in hists)
    assert_holds("f.h5", hists)


@both_layouts
def test_adding_and_overwriting_in_any_order(layout):
    rng = np.random.default_rng(0)
    saved = {}
    for _ in range(12):
        batch = {
            f"{rng.choice(['', 'a/', 'a/b/', 'ab/'])}h{rng.integers(12)}": random_hist(
                hk.Regular(int(rng.choice([1, 50, 3000, 9000])), 0, 1), seed=len(saved) + i
            )
            for i in range(10)
        }
        hk.save("f.h5", batch, format=layout, overwrite=True)
        saved |= batch
        assert_holds("f.h5", saved)


@both_layouts
def test_overwriting_them_does_not_grow_a_file(layout):
    sizes = []
    for i in range(30):
        hk.save("f.h5", dict.fromkeys("abc", random_hist(seed=i)), format=layout, overwrite=True)
        sizes.append(os.path.getsize("f.h5"))
    assert max(sizes) < 1.3 * sizes[1]


def test_a_file_with_bytes_after_its_end():
    hists = {"a": random_hist(), "b": random_hist(seed=1)}
    hists["a"].save("f.h5", "a")
    Path("f.h5").write_bytes(Path("f.h5").read_bytes() + b"?" * 100)
    hists["b"].save("f.h5", "b")
    assert_holds("f.h5", hists)


def test_scattered_histograms_do_not_multiply_the_bytes_read():
    if not Path("/proc/self/io").exists():
        pytest.skip("this kernel does not count a process's reads")

    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    hists = dict.fromkeys(
        (f"d{i % 10}/h{i}" for i in range(2000)), random_hist(hk.Regular(100, 0, 1))
    )
    hk.save("f.h5", hists)
    assert os.path.getsize("f.h5") > 4 << 20  # a smaller file is read in one piece from the start
    before = bytes_read()
    loaded = hk.load("f.h5")
    assert bytes_read() - before < 3 * os.path.getsize("f.h5")
    assert loaded == hists
