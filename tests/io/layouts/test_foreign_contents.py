"""A merge names what another program has added to a histogram or a number, which it would lose."""

from pathlib import Path

import h5py
import pytest
from file_helpers import assert_holds, histkit, in_empty_folder, random_hist, refused  # noqa: F401
from golden_files import GOLDEN

import histkit as hk


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize(
    ("layout", "links", "attributes"),
    [
        ("fhist", ["block_size", "edges_old", "metadata", "profile_x"], ["label_font", "name_x"]),
        ("uhi", ["flow", "sumw2"], ["nentries", "title"]),
    ],
)
def test_names_like_those_of_a_layout(layout, links, attributes, libver):
    h = random_hist(title="t")
    h.save("f.h5", "h", format=layout)
    with h5py.File("f.h5", "a", libver=libver) as file:
        file["h"].update(dict.fromkeys(links, 1.0))
        file["h"].attrs.update(dict.fromkeys(attributes, 1.0))
    with pytest.raises(TypeError, match="cannot be merged"):
        hk.merge_files("out.h5", ["f.h5"])
    left_out = hk.merge_files("out.h5", ["f.h5"], only_histograms=True).left_out
    assert sorted(left_out) == [f"h/{name}" for name in links] + [f"h@{a}" for a in attributes]
    assert_holds("out.h5", {"h": h})


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize(
    ("layout", "added"),
    [
        ("fhist", "h@unit"),
        ("fhist", "h/weights@unit"),
        ("fhist", "h/edges_1@label"),
        ("fhist", "sumw@unit"),
        ("uhi", "h/storage/values@type"),
        ("uhi", "h/ref_axes/axis_0/edges@unit"),
        ("uhi", "h/ref_axes/notes"),
        ("uhi", "h/metadata@runs"),
        ("uhi", "h/ref_axes/axis_0/metadata@metadata"),
    ],
)
def test_no_addition_is_lost_silently(layout, added, libver):
    h = hk.Hist(hk.Variable([0, 1, 3], name="x"), title="t").fill([2])
    for path in ("f.h5", "g.h5"):
        hk.save(path, {"h": h, "sumw": 2.5}, format=layout)
    with h5py.File("f.h5", "a", libver=libver) as file:
        holder, _, attribute = added.partition("@")
        (file[holder].attrs if attribute else file)[attribute or holder] = [1, 2]
    before = Path("f.h5").read_bytes()
    assert f"f.h5: {added}: this" in refused("convert", "-f", "f.h5", "f.h5")
    assert "would be lost" in refused("merge", "-f", "--allow-repeats", "f.h5", "g.h5", "f.h5")
    assert "would be lost" in refused("hadd", "-a", "f.h5", "g.h5")
    assert Path("f.h5").read_bytes() == before

    assert f"f.h5: {added}: this" in refused("merge", "out.h5", "g.h5", "f.h5")
    assert hk.merge_files("out.h5", ["g.h5", "f.h5"], only_histograms=True).left_out == [added]
    assert hk.load("out.h5") == {"h": h + h, "sumw": 5}


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_plain_metadata_added_in_the_uhi_layout_is_kept(libver):
    random_hist(title="t").save("f.h5", "h", format="uhi")
    with h5py.File("f.h5", "a", libver=libver) as file:
        file["h/metadata"].attrs.update(run=7, era="B")
    assert hk.merge_files("out.h5", ["f.h5"]).left_out == []
    assert dict(hk.load("out.h5", "h").attrs) == {"era": "B", "run": 7}


def test_metadata_past_the_limit_is_named():
    random_hist(title="t").save("f.h5", "h", format="uhi")
    added = {f"a{i}": i for i in range(1002)}
    with h5py.File("f.h5", "a", libver="latest") as file:
        file["h/metadata"].attrs.update(added)
    left_out = hk.merge_files("out.h5", ["f.h5"], only_histograms=True).left_out
    kept = hk.load("out.h5", "h").attrs
    assert len(kept) == 1000
    assert set(left_out) == {f"h/metadata@{name}" for name in added if name not in kept}


def test_appending_keeps_additions_to_other_histograms():
    h = random_hist()
    hk.save("f.h5", {"h": h, "own": h})
    hk.save("g.h5", {"h": h})
    with h5py.File("f.h5", "a") as file:
        file["own/weights"].attrs["unit"] = "pb"
    histkit("hadd", "-a", "f.h5", "g.h5")
    assert hk.load("f.h5", "h") == h + h
    with h5py.File("f.h5") as file:
        assert file["own/weights"].attrs["unit"] == "pb"


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h5")), ids=lambda path: path.name)
def test_nothing_that_histkit_wrote_counts_as_an_addition(path):
    Path("f.h5").write_bytes(path.read_bytes())
    histkit("convert", "-f", "f.h5", "f.h5")
    assert hk.load("f.h5").keys() == hk.load(path).keys()
