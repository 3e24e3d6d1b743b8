"""The patterns that ls, show, diff and convert take, in every format."""

import json
import os

from file_helpers import (
    histkit,
    in_empty_folder,  # noqa: F401
    refused,
)
from paths import CHECKOUT
from sample_file import (
    CONTENTS,
    SELECTIONS,
    in_every_format,  # noqa: F401
)

import histkit as hk


def test_ls_and_convert_take_patterns(save):
    for pattern, names in SELECTIONS.items():
        assert [
            item["name"] for item in json.loads(histkit("ls", "--json", "f", pattern).stdout)
        ] == names
        histkit("convert", "-f", "--format", save.format, "f", "part", pattern)
        assert hk.load("part") == {name: CONTENTS[name] for name in names}
    lines = histkit("ls", "f", "sr/sumw", "e*", "events").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [["events", str(2**62 + 1)], ["sr/sumw", "12.5"]]
    assert json.loads(histkit("ls", "--json", "f", "events").stdout)[0]["number"] == 2**62 + 1
    assert "would be lost" in refused("convert", "-f", "--format", save.format, "f", "f", "sr")


def test_show_takes_patterns(save):
    shown = histkit("show", "f", "sr/sumw", "c*").stdout
    assert shown == f"sr/sumw\n12.5\n\ncr/jet_pt\n{hk.load('f', 'cr/jet_pt')}\n"


def test_diff_takes_patterns_and_compares_numbers(save):
    changes = {"sr/sumw": 12.5001, "events": 2**62, "met": 1, "extra/h": CONTENTS["met"]}
    save("g", CONTENTS | changes)
    assert histkit("diff", "f", "g", status=1).stdout.splitlines() == [
        f"events: {2**62 + 1} against {2**62}",
        "extra/h: only in g",
        "met: a number in g, but a histogram in the other",
        "sr/sumw: 12.5 against 12.5001",
    ]
    histkit("diff", "f", "g", "cr", "**/*_pt")
    histkit("diff", "--rtol=1e-4", "f", "g", "sr", "events")
    assert histkit("diff", "f", "g", "ex*", status=1).stdout == "extra/h: only in g\n"


def test_a_pattern_with_no_match_is_an_error(save):
    for command in (["ls", "f"], ["show", "f"], ["convert", "f", "out"], ["diff", "f", "f"]):
        error = refused(*command, "met", "x*", status=2 if "diff" in command else 1)
        assert "f: x*: nothing matches it" in error
    assert os.listdir() == ["f"]


def test_convert_selects_a_root_histogram_with_a_slash_in_its_name():
    source = CHECKOUT / "tests" / "io" / "root" / "files" / "kinds.root"
    expected = hk.load(source, "odd/dE/dx")
    for output in ("out.root", "out.h5"):
        histkit("convert", source, output, "odd/dE/dx")
        assert hk.load(output) == {"odd/dE/dx": expected}
        histkit("convert", "-f", source, output, "odd")
        assert hk.load(output, "odd/dE/dx") == expected
