"""A file with directories and numbers, and what some patterns select in it."""

import pytest

import histkit as hk

NAMES = ["cr/jet_pt", "met", "sr/deep/mu_pt", "sr/eta[0]/h", "sr/jet_pt", "sr/met"]
CONTENTS = {name: hk.Hist([0, 1, 2]).fill([0.5] * (i + 1)) for i, name in enumerate(NAMES)}
CONTENTS |= {"sr/sumw": 12.5, "events": 2**62 + 1}
SELECTIONS = {
    "met": ["met"],
    "/cr/": ["cr/jet_pt"],
    "sr/*_pt": ["sr/jet_pt"],
    "*/jet_pt": ["cr/jet_pt", "sr/jet_pt"],
    "[a-d]?": ["cr/jet_pt"],
    "**/met": ["met", "sr/met"],
    "sr/**/*_pt": ["sr/deep/mu_pt", "sr/jet_pt"],
    "sr/eta[0]": ["sr/eta[0]/h"],
    "sr/s*": ["sr/sumw"],
    "**": sorted(CONTENTS),
}


@pytest.fixture(name="save", params=["fhist", "uhi", "root"])
def in_every_format(request):
    """Saves CONTENTS as the file "f", and gives a `save` for the same format."""

    def save(path, contents, **keywords):
        hk.save(path, contents, format=request.param, **keywords)

    save("f", CONTENTS)
    save.format = request.param
    return save
