"""Seeded random sets of jobs merge as ROOT's hadd merges them. Needs ROOT on the PATH.

HISTKIT_HADD_SETS tries more of them.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from file_helpers import histkit, in_empty_folder  # noqa: F401
from root_helpers import MACROS

pytestmark = pytest.mark.skipif(not shutil.which("hadd"), reason="ROOT is not on the PATH")

FLAGS = [[], ["-j", "2"], ["-ff", "--memory=100k"], ["-f505", "-j3", "--memory=200k"]]


def root(macro, arguments):
    command = ["root", "-l", "-b", "-q", f"{MACROS}/{macro}({arguments})"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True)
    assert done.stderr == ""
    return done.stdout


def contents(paths):
    lines = root("contents.C", json.dumps(" ".join(paths))).strip().splitlines()
    files = [json.loads(line)[:-1] for line in lines if line.startswith("[")]
    return [{path: (texts, numbers) for path, texts, numbers in file} for file in files]


def is_float(texts):
    return texts.startswith(("TH1F", "TH2F", "TH3F"))


def differences(ours, theirs):
    yield from (f"{path} is in only one" for path in ours.keys() ^ theirs.keys())
    # A TNamed is there once for each title, and hadd repeats those.
    if [path for path in ours if " " not in path] != [path for path in theirs if " " not in path]:
        yield "the order differs"
    for path in ours.keys() & theirs.keys():
        (our_texts, a), (their_texts, b) = ours[path], theirs[path]
        # hadd rounds float bins after each input, and we only once.
        tolerance = (
            1e-5 if is_float(theirs.get(path.split()[0], [""])[0]) else 1e-10 if " " in path else 0
        )
        if our_texts != their_texts:
            yield f"{path}: {our_texts} against {their_texts}"
        elif len(a) != len(b) or not np.allclose(a, b, tolerance, tolerance):
            yield f"{path}: {our_texts}: {a} against {b}"


def test_random_jobs():
    seeds = range(int(os.environ.get("HISTKIT_HADD_SETS", len(FLAGS))))
    root("jobs.C", f"0, {len(seeds)}")
    for seed in seeds:
        jobs = sorted(Path().glob(f"{seed}_*.root"))
        subprocess.run(["hadd", "-v", "0", f"theirs{seed}.root", *jobs], check=True)
        histkit("hadd", *FLAGS[seed % len(FLAGS)], f"ours{seed}.root", *jobs)
    ours, theirs = (contents(f"{side}{seed}.root" for seed in seeds) for side in ("ours", "theirs"))
    assert len(ours) == len(theirs) == len(seeds)
    assert all(len(file) > 150 for file in theirs)
    found = [f"set {s}: {text}" for s in seeds for text in differences(ours[s], theirs[s])]
    assert not found, "\n".join(sorted(found))
