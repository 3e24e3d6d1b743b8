"""The command's help, and mistakes in its arguments."""

import os

import pytest
from file_helpers import (
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
)
from paths import CHECKOUT

import histkit as hk


def test_help_and_version():
    assert histkit("--version").stdout == f"histkit {hk._lib.version().decode()}\n"
    manual = (CHECKOUT / "docs" / "command.md").read_text()
    for command in ("merge", "hadd", "fill", "ls", "show", "diff", "convert"):
        assert command in histkit("--help").stdout
        text = histkit(command, "--help").stdout
        assert text.startswith(f"usage: histkit {command} ")
        assert all(word in manual for word in text.split() if word.startswith("--"))
    assert "usage" in histkit(status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("frob", 'no command "frob"'),
        ("merge out", "too few"),
        ("merge -fz out in", "no option -z"),
        ("merge --frob out in", "no option --frob"),
        ("merge --over out in", "no option --over: write --overwrite"),
        ("merge out in --tol 0", "no option --tol: write --tolerance"),
        ("merge out --tol=0 in", "no option --tol=0"),
        ("merge out in -j", "-j needs a value"),
        ("merge -j out in", 'whole number, not "out"'),
        ("merge -j0 out in", "at least 1"),
        ("merge -j -1 out in", "whole number"),
        ("merge --tolerance 0,1 out in", 'not "0,1"'),
        ("merge --tolerance 1 out in", "below 0.5, not 1"),
        ("merge --format hdf out in", 'not "hdf"'),
        ("merge --memory 2 out in", "with its unit"),
        ("merge --memory 1,5G out in", 'not "1,5G"'),
        ("merge --memory -1G out in", "with its unit"),
        ("merge -j 1025 out in", "at most 1024, not 1025"),
        ("convert in", "too few"),
        ("convert -k in out", "no option -k"),
        ("show", "too few"),
        ("fill in out h", "--axis"),
        ("fill in out h --axis x", "COLUMN:NBINS:LO:HI"),
        ("fill in out h --axis x:2.5:0:1", "number of bins"),
        ("fill in out h --axis x:2:1:0", "lo below hi"),
        ("fill in out h --axis x:0,,1", "an edge"),
        ("fill in out h --axis x:0,2,1", "must rise"),
        ("fill in out h --axis x:0,1 --part 2/2", "no part 2 of 2"),
        ("fill in out h --axis x:0,1 --part 1", "K/N"),
        ("fill in out h --axis x:0,1 --part 0/0", "at least 1"),
        ("fill in out h --axis x:0,1 --weight a --weight b", "only one"),
        ("fill in out h" + " --axis x:0,1" * 9, "at most 8"),
    ],
)
def test_misuse(arguments, cause):
    assert cause in refused(*arguments.split(), status=2)
    assert os.listdir() == []


def test_a_forgotten_output_is_pointed_out():
    for path in ("job0.h5", "job1.h5"):
        random_hist().save(path, "h")
    assert "the first argument is the output" in refused("merge", "job0.h5", "job1.h5")
