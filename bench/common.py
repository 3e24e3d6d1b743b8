"""Timing, checking and tables for the benchmarks."""

import argparse
import importlib.util
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import histkit as hk

BUILD = Path(os.environ.get("HISTKIT_BUILD", Path(__file__).resolve().parents[1] / "build"))
NOISE = 0.97  # two copies of one build differ by up to this ratio


def new_parser(description, parts="rows"):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--only", type=re.compile, default="", help=f"those that match, of the {parts}"
    )
    return parser


def options(description):
    parser = new_parser(description)
    parser.add_argument("--quick", action="store_true", help="skip the checks and the slow peers")
    add_other(parser)
    return parser.parse_args()


def add_other(parser):
    parser.add_argument(
        "--other",
        type=lambda text: Path(text).resolve(),
        metavar="BUILD",
        help="the build folder of another histkit, to measure beside this one",
    )


def load_build(folder):
    """Another histkit, with its own library, under another name."""
    name = "other_histkit"
    spec = importlib.util.spec_from_file_location(name, folder / "python/histkit/__init__.py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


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


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mb: float


def resident_mb(pid):
    """Of a process and its descendants, without the libraries that they all map."""
    with suppress(OSError):  # it has just ended
        _, resident, mapped, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        own = (resident - mapped) * os.sysconf("SC_PAGESIZE") / 1e6
        return own + sum(map(resident_mb, children))
    return 0


def measure(*command, sample=True):
    """A command's times, and the most that its processes held at once. That is sampled every
    few milliseconds, and is never less than the true peak of the largest, which GNU time tells."""
    with tempfile.TemporaryFile("w+") as said:
        start, mb = time.perf_counter(), 0
        process = subprocess.Popen(["time", "-f", "%U %S %M", *command], stdout=said, stderr=said)
        while sample and process.poll() is None:
            mb = max(mb, resident_mb(process.pid))
            time.sleep(0.005)
        process.wait()
        seconds = time.perf_counter() - start
        said.seek(0)
        if process.returncode:
            raise SystemExit(f"{command[0]} failed: {said.read()}")
        user, system, largest_kb = map(float, said.read().split()[-3:])
        return Cost(seconds, user + system, max(mb, largest_kb * 1024e-6))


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


def sparse_hist(labels, nbins, seed=0):
    """About 3% of the combinations of labels are filled, each all over its bins. Any seed fills the
    same ones. Returns the histogram, and the MB of the bins of those combinations."""
    h = hk.Hist(*(hk.Category(range(n)) for n in labels), *regular(*nbins))
    n, cells = int(0.03 * np.prod(labels)), int(np.prod(np.add(nbins, 2)))
    chosen = np.random.default_rng(0).choice(np.prod(labels), n, replace=False)
    rng = np.random.default_rng(seed)
    for part in np.array_split(chosen, min(n, 200)):  # so that the columns take little memory
        keys = np.unravel_index(np.repeat(part, max(cells // 8, 2)), labels)
        size = len(keys[0])
        h.fill(*keys, *rng.uniform(-3.1, 3.1, (len(nbins), size)), weight=rng.uniform(size=size))
    return h, n * cells * 16 / 1e6


def dense_hist(*nbins):
    """Every bin holds something."""
    h = hk.Hist(*regular(*nbins))
    *first, last = (axis.centers for axis in h.axes)
    weight = np.random.default_rng(0).uniform(0.5, 1.5, len(last))
    for index in np.ndindex(*nbins[:-1]):
        rest = (np.full(len(last), centers[i]) for centers, i in zip(first, index, strict=True))
        h.fill(*rest, last, weight=weight, threads=1)
    return h


def describe(labels, nbins):
    return f"{' x '.join(f'{n:,}' for n in labels)} labels of {' x '.join(f'{n:,}' for n in nbins)}"
