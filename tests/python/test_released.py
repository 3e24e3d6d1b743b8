"""The promises to release 1.0: its programs still run, and its pickles still load."""

import hashlib
import pickle
import re
import subprocess

from file_helpers import ROOT, assert_identical, in_empty_folder  # noqa: F401

import histkit as hk

RELEASE = ROOT / "tests" / "released" / "1.0"
PICKLE = ROOT / "tests" / "golden" / "format1.pickle"
SHA256 = {
    RELEASE / "histkit/hist.h": "d48779d5e641e48f3ad938fb4abe63e1735e353fed072b8b468c8d4b3021aad6",
    PICKLE: "bd8b273fe29eddedb0781e886faf8557dab9d582b477c029c085d9d72ad1e323",
}


def test_the_files_are_the_originals():
    assert {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in SHA256} == SHA256


def test_a_program_compiled_for_it_runs(build):
    library = [f"-L{build.resolve()}", f"-Wl,-rpath,{build.resolve()}", "-lhistkit"]
    subprocess.run(["cc", f"-I{RELEASE}", RELEASE / "program.c", *library], check=True)
    assert subprocess.check_output("./a.out") == b"the program of 1.0 works\n"


def test_its_symbols_are_still_exported():
    now = (ROOT / "tests" / "symbols.txt").read_text().split()
    assert set((RELEASE / "symbols.txt").read_text().split()) <= set(now)


def declarations(folder):
    """A header's prototypes, enumerators and struct members, without comments or spacing."""
    text = subprocess.check_output(["cc", "-E", "-P", folder / "histkit/hist.h"], text=True)
    text = " ".join(text[text.index("typedef struct hist hist_t") :].split())
    structs = dict(re.findall(r"struct (hist_\w+) \{(.*?) \}", text))
    return set(re.findall(r"\b[\w *]*hist_\w+\([^;]*;|HIST_\w+ = [\d <]*\d", text)), structs


def test_its_declarations_stand_and_its_structs_only_grow():
    (old, old_structs), (new, new_structs) = map(declarations, (RELEASE, ROOT / "include"))
    assert len(old) > 130
    assert old <= new
    for name, members in old_structs.items():
        sized = members.startswith(" size_t size;")
        assert new_structs[name][: len(members) if sized else None] == members


def test_its_pickles_load():
    stored = pickle.loads(PICKLE.read_bytes())
    files = hk.load(ROOT / "tests" / "golden" / "format1_fhist.h5")
    assert len(stored["hists"]) == 5
    for name, h in stored["hists"].items():
        assert_identical(h, files[name])
    assert [repr(axis) for axis in stored["axes"]] == [
        "Regular(4, -1.0, 1.0, name='x', label='χ')",
        "Log(2, 1.0, 100.0)",
        "Variable([0.0, 1.0, 5.0])",
        "Category(['a', 'é'], name='s')",
        "Category([3, -1], growth=False)",
    ]
    assert stored["report"] == hk.MergeReport(["a"], {"b": "why"}, ["c"])
    assert (stored["jagged"].contents, stored["jagged"].offsets) == ([1.5], [0, 1])
    assert stored["tags"] == [hk.loc(2.5) + 1, hk.rebin(2), hk.overflow]
