"""A merge names what another program has put into a histogram's group, since it would be lost."""

import h5py
import pytest
from file_helpers import assert_holds, in_empty_folder, random_hist  # noqa: F401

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
