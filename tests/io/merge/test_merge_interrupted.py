"""Merges that are cancelled or killed, or that lose a worker."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from file_helpers import (
    COMMAND,
    in_empty_folder,  # noqa: F401
    random_hist,
    signal_once_waiting,
    with_faults,
)

import histkit as hk


@pytest.fixture
def long_merge():
    """The command, with its two workers, at the start of a merge that would take minutes."""
    hk.save("in.h5", {str(i): random_hist() for i in range(100)})
    Path("list").write_text("in.h5\n" * 100_000)
    arguments = [COMMAND, "merge", "-k", "-j2", "--allow-repeats", "out.h5", "@list"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
            if not children.exists():
                pytest.skip("this kernel does not list a process's children")
            while len(workers := children.read_text().split()) < 2:
                assert process.poll() is None
                time.sleep(0.01)
            yield process, [int(pid) for pid in workers]
        finally:
            process.kill()


def test_a_worker_that_dies_fails_the_merge_even_with_k(long_merge):
    process, workers = long_merge
    os.kill(workers[1], signal.SIGKILL)
    assert "in.h5: the process that was reading it died" in process.communicate(timeout=30)[1]
    assert process.returncode == 1
    assert sorted(os.listdir()) == ["in.h5", "list"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_merge(long_merge, how):
    process, _ = long_merge
    process.send_signal(how)
    process.communicate(timeout=30)  # returns once the workers have let go of stderr too
    assert process.returncode == -how
    assert set(os.listdir()) - {"in.h5", "list"} == (
        {".out.h5.lock"} if how == signal.SIGKILL else set()
    )


def test_ctrl_c_cancels_a_merge_in_python():
    hk.save("in.h5", {str(i): random_hist() for i in range(1000)})
    with signal_once_waiting(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        hk.merge_files("out.h5", ["in.h5"] * 10_000, allow_repeats=True)
    assert os.listdir() == ["in.h5"]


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
