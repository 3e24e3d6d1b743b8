"""hk.open: names, directories and patterns, in every format."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from file_helpers import (
    in_empty_folder,  # noqa: F401
    refused,
)
from sample_file import (
    CONTENTS,
    NAMES,
    SELECTIONS,
    in_every_format,  # noqa: F401
)

import histkit as hk


def test_open(save):
    with hk.open("f") as file:
        assert file["sr/met"] == file["sr"]["met"] == file["/sr/"]["met"] == CONTENTS["sr/met"]
        assert (file["sr"]["sumw"], dict(file["sr"]["deep"])) == (
            12.5,
            {"mu_pt": CONTENTS[NAMES[2]]},
        )
        assert list(file["sr"]["eta[0]"].glob("*")) == ["h"]
        assert all(name in file for name in ("sr", "sr/met", "events"))
        assert not any(name in file for name in ("s", "", "a//b", "met/x", 1, "sr/*"))
        assert file.get("none") is file.get("") is None
        assert (list(file), len(file), dict(file)) == (sorted(CONTENTS), len(CONTENTS), CONTENTS)
        with pytest.raises(KeyError, match="sr/none"):
            file["sr"]["none"]
        with pytest.raises(TypeError):
            file["new"] = 1
        with pytest.raises(TypeError):
            pickle.dumps(file)
        directory = file["sr"]
        save("copy", {"signal": directory})
    assert hk.load("copy", "signal/met") == CONTENTS["sr/met"]
    for closed in (file, directory):
        with pytest.raises(OSError, match="closed"):
            closed["met"]


def test_glob(save):
    file = hk.open("f")
    for pattern, names in SELECTIONS.items():
        assert dict(file.glob(pattern)) == {name: CONTENTS[name] for name in names}
    assert list(file["sr"].glob("*_pt")) == ["jet_pt"]
    assert list(file.glob("sr").glob("*/jet_pt")) == ["sr/jet_pt"]
    assert "met" not in file.glob("sr/*")
    for pattern in ("*_pt", "none/*", "met/*", "none"):
        with pytest.raises(KeyError):
            file.glob(pattern)


def test_an_open_file_keeps_its_contents_and_serves_threads(save):
    with hk.open("f") as file, ThreadPoolExecutor(4) as pool:
        save("f", {"met": 1}, overwrite=True)
        found = pool.map(lambda name: dict(file.glob(name)), [*CONTENTS] * 20)
        assert list(found) == [{name: item} for name, item in CONTENTS.items()] * 20


def bytes_read():
    with open("/proc/self/io") as counts:
        return int(counts.readline().split()[1])


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="reads are not counted here")
def test_opening_one_histogram_reads_only_what_leads_to_it(save):
    save("many", {f"{i % 100}/{i}": CONTENTS["met"] for i in range(10_000)})
    before = bytes_read()
    with hk.open("many") as file:
        assert file["77/4277"] == CONTENTS["met"]
    assert bytes_read() - before < os.path.getsize("many") / 20


def test_paths_as_root_users_type_them(save):
    with pytest.raises(FileNotFoundError, match="the path f and the name sr/met separately"):
        hk.load("f:sr/met")
    assert "xrdcp" in refused("ls", "root://localhost//store/f.root")
