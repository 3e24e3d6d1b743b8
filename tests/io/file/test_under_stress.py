"""Odd files and file systems, short memory, signals, forks and threads."""

import fcntl
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    COMMAND,
    assert_holds,
    both_layouts,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    signal_once_waiting,
    with_faults,
)

import histkit as hk

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@both_layouts
@pytest.mark.parametrize(
    "options",
    [
        {"fs_strategy": "page", "fs_persist": True},
        {"fs_strategy": "page", "fs_page_size": 65536},
        {"fs_strategy": "fsm", "fs_persist": True},
        {"fs_strategy": "none"},
        {"userblock_size": 1024},
        {"libver": "earliest", "track_order": True},
    ],
    ids=str,
)
def test_adding_to_files_of_every_kind(options, layout):
    with h5py.File("f.h5", "w", **options) as file:
        file["kept"], file["gone"] = np.arange(9000), np.arange(5000)
        del file["gone"]
    hists = {"small": random_hist(), "large": random_hist(hk.Regular(20_000, 0, 1))}
    for name, h in [*hists.items()] * 2:
        h.save("f.h5", name, format=layout, overwrite=True)
    assert_holds("f.h5", hists)
    with h5py.File("f.h5", "a") as file:
        assert np.array_equal(file["kept"], np.arange(9000))
        file["more"] = np.arange(9000)
    assert_holds("f.h5", hists)


def test_a_new_file_that_does_not_open_replaces_nothing():
    random_hist().save("in.h5", "h")
    Path("out.h5").write_text("old")
    error = refused("merge", "-f", "out.h5", "in.h5", env=with_faults(FAULT_SPOIL="1"))
    assert "out.h5: it is left as it was, because the new file does not open" in error
    assert Path("out.h5").read_text() == "old"
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]


@both_layouts
@pytest.mark.parametrize("names", ["ab", "aa"])
def test_overwriting_does_not_grow_a_file(layout, names):
    hists = [random_hist(hk.Regular(n, 0, 1), hk.Regular(150, 0, 1)) for n in (150, 140)]
    sizes = []
    for _ in range(50):
        for name, h in zip(names, hists, strict=True):
            h.save("f.h5", name, format=layout, overwrite=True)
            sizes.append(os.path.getsize("f.h5"))
    assert max(sizes) < 1.6 * max(sizes[:2])


@pytest.mark.parametrize("size", [100, 5000, 70_000, 1_500_000, 3_000_000])
def test_a_disk_that_fills_at_any_point(size):
    hists = {f"h{i}": random_hist(seed=i) for i in range(100)}
    hk.save("in.h5", {**hists, "large": random_hist(hk.Regular(200_000, 0, 1))})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    error = refused("merge", "out.h5", "in.h5", preexec_fn=limit)
    assert "out.h5: " in error
    assert "cannot write it: File too large" in error
    assert os.listdir() == ["in.h5"]


@pytest.mark.parametrize("number", ["37", "95", "524"])
def test_file_systems_without_locks(number):
    code = """
import histkit as hk
hk.Hist([0, 1]).fill([0.5]).save("a.h5", "h")
hk.load("a.h5", "h").save("a.h5", "g")
hk.merge_files("b.h5", ["a.h5"])"""
    faults = with_faults(FAULT_FLOCK=number)
    subprocess.run([sys.executable, "-c", code], env=faults, check=True)
    histkit("merge", "c.h5", "a.h5", "b.h5", env=faults)
    histkit("fill", "--axis=g/weights:0,9", "c.h5", "c.h5", "f", env=faults)
    assert {name: h.nentries for name, h in hk.load("c.h5").items()} == {"f": 1, "g": 2, "h": 2}
    assert sorted(os.listdir()) == ["a.h5", "b.h5", "c.h5"]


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
def test_an_input_whose_labels_pass_the_limit_is_an_error(jobs):
    for path, start in {"a.h5": 0, "over.h5": 50_000, "b.h5": 10}.items():
        labels = hk.Hist(hk.Category(range(start, start + 60_000))).fill([start])
        hk.save(path, {"first": random_hist(), "labels": labels})
    with pytest.raises(ValueError, match=r"over\.h5: labels: .*past the limit of 100000"):
        hk.merge_files("out.h5", ["a.h5", "over.h5", "b.h5"], skip_bad=True, jobs=jobs)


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


def test_a_forgotten_output_is_pointed_out():
    for path in ("job0.h5", "job1.h5"):
        random_hist().save(path, "h")
    assert "the first argument is the output" in refused("merge", "job0.h5", "job1.h5")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "arguments",
    [
        ["merge", "out.h5", "loop.h5"],
        ["fill", "--axis=h/weights:0,1", "loop.h5", "out.h5", "h"],
        ["fill", "--axis=h/weights:0,1", "in.h5", "loop.h5", "new"],  # has both hidden files
    ],
    ids=["merge", "fill", "save"],
)
def test_a_signal_ends_a_command_that_loops(arguments, how):
    for path in ("in.h5", "loop.h5"):
        random_hist().save(path, "h")
    before = Path("loop.h5").read_bytes()
    with subprocess.Popen(
        [COMMAND, *arguments],
        env=with_faults(),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(how, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == b"looping\n"
        process.send_signal(how)
        process.communicate(timeout=30)
    assert process.returncode == -how
    assert sorted(os.listdir()) == ["in.h5", "loop.h5"]
    assert Path("loop.h5").read_bytes() == before


def test_ctrl_c_ends_an_isolated_merge_that_loops():
    random_hist().save("loop.h5", "h")
    code = """
import histkit as hk, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
hk.merge_files("out.h5", ["loop.h5"], isolate=True)"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=with_faults(), **pipes) as process:
        assert process.stdout.readline() == b"looping\n"
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=30)[1]
    assert os.listdir() == ["loop.h5"]


WRITES = {
    "save": lambda: random_hist().save("out.h5", "h"),
    "merge": lambda: hk.merge_files("out.h5", ["in.h5"]),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_waiting_for_a_lock_ends_at_ctrl_c_and_at_no_other_signal(write):
    random_hist().save("in.h5", "h")
    with open(".out.h5.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with signal_once_waiting(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
            write()
        assert sorted(os.listdir()) == [".out.h5.lock", "in.h5"]
        with signal_once_waiting(lambda *_: fcntl.flock(lock, fcntl.LOCK_UN)):
            write()
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]


@contextmanager
def meanwhile(step):
    """Repeats step(i) in another thread."""
    stop = threading.Event()

    def repeat():
        for i in range(10**9):
            if stop.is_set():
                return
            step(i)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
    running.result()


def test_a_fork_beside_a_thread_that_fills():
    h, x = hk.Hist(hk.Regular(10, 0, 1)), np.full(2_000_000, 0.5)

    def use():
        sys.exit(0 if h.fill([0.5]).integral() % len(x) == 1 else 1)

    with meanwhile(lambda _: h.fill(x)):
        for _ in range(10):
            child = multiprocessing.get_context("fork").Process(target=use, daemon=True)
            child.start()
            child.join(120)
            assert child.exitcode == 0


def test_reads_are_of_one_moment_while_labels_are_added():
    h = hk.Hist(hk.Category(dtype=int), hk.Regular(4, 0, 1)).fill(-1, 0.5)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with meanwhile(lambda i: h.fill(i, 0.5) if i < 3000 else time.sleep(0.001)):
            for _ in range(300):
                part = h[:, :: hk.rebin(2)]
                assert part.nentries == part.integral() == len(part.axes[0])
                counts, labels, _ = h.to_numpy()
                assert counts.sum() == len(counts) == len(labels) - 1
    finally:
        sys.setswitchinterval(interval)


def test_titles_do_not_pile_up():
    code = """
import histkit as hk
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
h, before = hk.Hist([0, 1]), resident()
for i in range(30_000):
    h.title = f"{i:1000}"
    assert int(h.title) == i
print(resident() - before)"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 3_000_000
