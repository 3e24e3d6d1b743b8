"""examples/batch_array.sh."""

import os
import subprocess

import h5py
import numpy as np
from file_helpers import (
    COMMAND,
    in_empty_folder,  # noqa: F401
)
from paths import CHECKOUT

import histkit as hk


def test_the_batch_array_example():
    mass = np.random.default_rng(3).normal(91, 10, 1003)
    with h5py.File("events.h5", "w") as file:
        file["M"] = mass

    def run(*arguments):
        environment = {**os.environ, "PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
        script = CHECKOUT / "examples" / "batch_array.sh"
        return subprocess.run(["sh", script, *arguments], env=environment, capture_output=True)

    assert run("all", "events.h5", "M").returncode == 0
    assert hk.load("mass.h5", "mass") == hk.Hist(hk.Regular(30, 60, 120)).fill(mass)
    os.remove("parts/5.h5")
    done = run("merge")
    assert done.returncode == 1
    assert b"parts/5.h5" in done.stderr
