"""Timing, checking and tables for the fill benchmarks."""

import argparse
import importlib
import os
import re
import statistics
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

import histkit as hk

BUILD = Path(os.environ.get("HISTKIT_BUILD", Path(__file__).resolve().parents[1] / "build"))


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", type=re.compile, default="", help="rows that match this pattern")
    parser.add_argument("--quick", action="store_true", help="skip the checks and the slow peers")
    return parser.parse_args()


def peer(name):
    """The module, or None after saying that it is missing."""
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is missing")
        return None


def regular(*nbins):
    return [hk.Regular(n, -3, 3) for n in nbins]


def variable(nbins):
    """Widths that vary at random by a factor of ten."""
    edges = np.cumsum([0, *np.random.default_rng(0).uniform(0.1, 1, nbins)])
    return [hk.Variable(edges / edges[-1] * 6 - 3)]


def race(calls, rounds):
    """The median seconds of each call. They run in turns, so a busy machine slows them alike."""
    times = {name: [] for name in calls}
    for _ in range(rounds + 1):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def repeated(call, times):
    def run():
        for _ in range(times):
            call()

    return run


@contextmanager
def reference():
    """Fills inside run the plain reference loop."""
    with mock.patch.dict(os.environ, HISTKIT_CPU="reference"):
        yield


def checker(axes, coords, weight=None):
    """A function that stops unless a histogram holds these host columns, exactly or within the
    accuracy rule."""
    with reference():
        truth = hk.Hist(*axes).fill(*coords, weight=weight)
    sizes, bound = truth, 0
    if weight is not None:
        if weight.min() < 0:
            sizes = hk.Hist(*axes).fill(*coords, weight=np.abs(weight))
        ones = np.broadcast_to(1.0, weight.shape) if weight.ndim > 1 else None
        n = hk.Hist(*axes).fill(*coords, weight=ones).values(flow=True)
        bound = np.maximum(1e-12, n * 2.0**-53)
    counts, sumw2 = truth.values(flow=True), truth.variances(flow=True)

    def run(h):
        right = (h.nentries, h.nfills) == (truth.nentries, truth.nfills)
        right &= np.all(abs(h.values(flow=True) - counts) <= bound * sizes.values(flow=True))
        right &= np.all(abs(h.variances(flow=True) - sumw2) <= bound * sumw2)
        if not right:
            raise SystemExit(f"wrong result for {h!r}")

    return run


def check(h, coords, weight=None):
    checker(h.axes, coords, weight)(h)


def table(*headings):
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def verdict(target, met):
    return target if met else f"{target}: **missed**"
