"""Reading and forking while another thread fills."""

import multiprocessing
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import histkit as hk

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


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
