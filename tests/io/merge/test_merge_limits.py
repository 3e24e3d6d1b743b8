"""Merges that are short of memory or descriptors, or that pass a limit."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
)

import histkit as hk


def test_passes_give_the_same_bytes():
    rng = np.random.default_rng(4)
    for i in range(4):
        # The labels make some sums grow after the first input, and so end a pass sooner.
        axes = [[hk.Regular(50 * k + 1, 0, 1), hk.Category([i if k % 3 else 0])] for k in range(30)]
        part = {f"{k % 4}/{k}": random_hist(*axes[k], seed=k + i) for k in range(30)}
        hk.save(f"{i}.h5", {name: h for name, h in part.items() if rng.random() < 0.8})
    outputs = set()
    for flags in (["-j1"], ["--memory=1B"], ["--memory=200k", "-j3"], ["--memory", "0.25 MiB"]):
        histkit("merge", "-f", *flags, "out", *(f"{i}.h5" for i in range(4)))
        outputs.add(Path("out").read_bytes())
    hk.merge_files("out", [f"{i}.h5" for i in range(4)], overwrite=True, memory=1e5)
    assert outputs == {Path("out").read_bytes()}


def test_a_sum_that_is_larger_than_memory():
    h = hk.Hist(hk.Regular(500, 0, 1), hk.Regular(500, 0, 1)).fill([0.5], [0.5])
    hk.save("in.h5", {str(i): h for i in range(40)})  # 160 MB in memory

    def merge(megabytes, *flags):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 10**6,) * 2)

        arguments = [COMMAND, "merge", "--allow-repeats", *flags, "out.h5", "in.h5", "in.h5"]
        return subprocess.run(arguments, capture_output=True, text=True, preexec_fn=limit)

    assert "memory" in merge(100).stderr
    assert merge(100, "--memory=50M").returncode == 0
    assert hk.load("out.h5", "39") == h + h


def merge_within(megabytes, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (int(megabytes * 2**20),) * 2)

    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, preexec_fn=limit)


def test_short_memory_never_passes_for_a_bad_input():
    small = hk.Hist([0, 1]).fill([0.5])
    small.save("small.h5", "n")
    with h5py.File("packed.h5", "w") as file:  # libhdf5 needs much memory to unpack these
        for name, n in {"weights": 10**6, "sumw2": 10**6, "edges_1": 10**6 + 1}.items():
            file.create_dataset(f"h/{name}", data=np.arange(n), chunks=n, compression="gzip")
    small.save("packed.h5", "n")
    least = next(n for n in range(10, 4000, 10) if not merge_within(n, "--version").returncode)
    outcomes = set()
    for megabytes in np.arange(least, least + 120, 3):
        done = merge_within(megabytes, "merge", "-fk", "out.h5", "small.h5", "packed.h5")
        outcomes.add(done.returncode)
        if done.returncode:
            assert "memory" in done.stderr
        else:
            assert (done.stderr, hk.load("out.h5", "n").nentries) == ("", 2)
        assert not list(Path().glob(".*"))
    assert outcomes == {0, 1}


def test_a_merge_whose_thread_cannot_start():
    """With room for the thread's stack and no more, it starts and dies before its first line."""
    random_hist().save("in.h5", "h")
    code = """
import histkit as hk, resource, threading
threading.stack_size(1 << 20)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for room in [*range(900 << 10, 1200 << 10, 4 << 10), 1 << 30]:
    resource.setrlimit(resource.RLIMIT_AS, (used + room, resource.RLIM_INFINITY))
    try:
        print(hk.merge_files("out.h5", ["in.h5"]).merged)
    except MemoryError as error:
        print(error)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.stdout.startswith("cannot start a thread")
    assert done.stdout.endswith("['in.h5']\n")


def test_short_descriptors_never_pass_for_a_bad_input():
    random_hist().save("in.h5", "h")
    code = """
import histkit as hk, resource
for n in range(3, 9):
    resource.setrlimit(resource.RLIMIT_NOFILE, (n, 64))
    try:
        print(hk.merge_files("out.h5", ["in.h5"], overwrite=True, skip_bad=True).merged)
    except OSError as error:
        print(error)"""
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "in.h5: cannot open it: Too many open files" in said
    assert "every input is bad" not in said
    assert said.endswith("['in.h5']\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_2000_files_with_64_descriptors(jobs):
    hk.Hist([0, 1]).fill([0.5]).save("0", "h")
    for i in range(1, 2000):
        shutil.copyfile("0", str(i))

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    histkit("merge", "-j", jobs, "out.h5", *range(2000), preexec_fn=limit)
    assert hk.load("out.h5", "h").values()[0] == 2000


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_input_whose_labels_pass_the_limit_is_an_error(jobs):
    for path, start in {"a.h5": 0, "over.h5": 50_000, "b.h5": 10}.items():
        labels = hk.Hist(hk.Category(range(start, start + 60_000))).fill([start])
        hk.save(path, {"first": random_hist(), "labels": labels})
    with pytest.raises(ValueError, match=r"over\.h5: labels: .*past the limit of 100000"):
        hk.merge_files("out.h5", ["a.h5", "over.h5", "b.h5"], skip_bad=True, jobs=jobs)
