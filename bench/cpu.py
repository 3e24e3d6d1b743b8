"""Times CPU fills beside the read ceiling and the peers, and checks them against the reference."""

import ctypes
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_double, c_size_t, c_void_p
from pathlib import Path
from timeit import timeit

import numpy as np
from common import (
    BUILD,
    check,
    peer,
    race,
    regular,
    row,
    table,
    variable,
    verdict,
)
from cpu_analysis import sweep_analyses
from cpu_families import sweep_families
from cpu_sweep import ARGS, compare, compare_calls, filling, print_gains

import histkit as hk

bh, fast, pygram = map(peer, ("boost_histogram", "fast_histogram", "pygram11"))
NATIVE = ctypes.CDLL(str(BUILD / "bench" / "libcpu_peers.so"))
NATIVE.read_only.argtypes = c_void_p, c_size_t
NATIVE.push_each.argtypes = c_void_p, c_void_p, c_void_p, c_size_t
NATIVE.push_through.argtypes = c_void_p, c_void_p, c_void_p, c_void_p, c_size_t
NATIVE.gsl_each.argtypes = c_void_p, c_size_t, c_void_p, c_void_p, c_size_t
NATIVE.gsl_each.restype = c_double
N = 10**7
ROUNDS = 5
RNG = np.random.default_rng(0)
PEERS = "boost-histogram", "fast-histogram", "pygram11", "NumPy", "GSL"

# Name, axes, whether weighted, and how many times faster than which peers.
CASES = [
    ("100", regular(100), False, {"boost-histogram": 4, "fast-histogram": 2.5}),
    ("100, weighted", regular(100), True, {"boost-histogram": 3}),
    ("100 variable, weighted", variable(100), True, {"boost-histogram": 15}),
    ("100x100, weighted", regular(100, 100), True, {"boost-histogram": 3}),
]
OTHER_CASES = [
    ("100 logarithmic, weighted", [hk.Log(100, 1e-4, 3)], True),
    ("10^6", regular(10**6), False),
    ("10^6, weighted", regular(10**6), True),
    ("1000x1000, weighted", regular(1000, 1000), True),
]


def read_only(*arrays):
    for array in arrays:
        NATIVE.read_only(array.ctypes.data, array.nbytes // 8)


def boost_axis(axis):
    if isinstance(axis, hk.Regular):
        return bh.axis.Regular(len(axis), -3, 3)
    return bh.axis.Variable(axis.edges)


def boost_hist(axes, weighted, *more):
    storage = bh.storage.Weight() if weighted else bh.storage.Double()
    return bh.Histogram(*map(boost_axis, axes), *more, storage=storage)


def gsl_call(axis, x, w):
    edges = axis.edges
    return lambda: NATIVE.gsl_each(edges.ctypes.data, len(edges), x.ctypes.data, w.ctypes.data, N)


def peer_calls(axes, coords, w):
    """Only boost-histogram and pygram11 also sum the squares; the others are timed without."""
    flat, even = len(axes) == 1, all(isinstance(axis, hk.Regular) for axis in axes)
    bins = [len(axis) if even else axis.edges for axis in axes]
    ranges = [(-3, 3)] * len(axes)
    given = {"bins": bins[0] if flat else bins, "weights": w}
    given["range"] = None if not even else ranges[0] if flat else ranges

    def call(function):
        return lambda: function(*coords, **given)

    calls = {} if ARGS.quick else {"NumPy": call(np.histogram if flat else np.histogram2d)}
    if bh:
        theirs = boost_hist(axes, w is not None)
        calls["boost-histogram"] = lambda: theirs.fill(*coords, weight=w)
    if fast and even:
        calls["fast-histogram"] = call(fast.histogram1d if flat else fast.histogram2d)
    if pygram:
        calls["pygram11"] = call(pygram.histogram if flat else pygram.histogram2d)
    if flat and w is not None and w.dtype == np.float64:
        calls["GSL"] = gsl_call(axes[0], coords[0], w)
    return calls


def remade(axes):
    """Makes a histogram of these edges in any build."""
    return lambda module: module.Hist(*(module.Variable(axis.edges) for axis in axes))


def run_case(name, axes, weighted, targets=None, dtype="f8", one_bin=False):
    if not ARGS.only.search(name):
        return
    coords = [np.full(N, 0.123) if one_bin else RNG.normal(size=N).astype(dtype) for _ in axes]
    w = RNG.uniform(0.5, 1.5, N).astype(dtype) if weighted else None
    h = hk.Hist(*axes)
    check(h.fill(*coords, weight=w, threads=1), coords, w)
    calls = {
        "histkit": lambda: h.fill(*coords, weight=w, threads=1),
        "ceiling": lambda: read_only(*coords, *[w] * weighted),
    }
    compare("Plain fills", name, filling(remade(axes), *coords, weight=w, threads=1))
    calls |= peer_calls(axes, coords, w)
    # NumPy takes longer than all the others together, so it runs once.
    slow = {"NumPy": timeit(calls.pop("NumPy"), number=1)} if "NumPy" in calls else {}
    times = race(calls, ROUNDS) | slow
    ratios = {key: seconds / times["histkit"] for key, seconds in times.items()}
    if targets:
        goal = ", ".join(f"{factor}x {key}" for key, factor in targets.items())
        goal = verdict(goal, all(ratios.get(key, 0) >= factor for key, factor in targets.items()))
    else:
        goal = verdict("ahead", all(ratios[key] > 1 for key in PEERS if key in ratios))
    cells = [f"{ratios[key]:.1f}x" if key in ratios else "" for key in PEERS]
    row(name, f"{N / times['histkit'] / 1e6:.0f}", f"{ratios['ceiling']:.0%}", *cells, goal)


def one_thread():
    table("Bins", "M entries/s", "Of ceiling", *PEERS, "Target")
    for case in CASES:
        run_case(*case)
    for name, axes, weighted, _ in CASES:
        run_case(f"{name}, float32", axes, weighted, dtype="f4")
    for name, axes, weighted, _ in CASES:
        run_case(f"{name}, one bin", axes, weighted, one_bin=True)
    for case in OTHER_CASES:
        run_case(*case)


def with_threads(name, x, w, count):
    h, arrays = hk.Hist(*regular(100)), [x] if w is None else [x, w]
    check(h.fill(x, weight=w, threads=count), [x], w)
    compare("Threads", name, filling(remade(h.axes), x, weight=w, threads=count))
    parts = [np.array_split(array, count) for array in arrays]
    with ThreadPoolExecutor(count) as pool:
        calls = {
            "one": lambda: h.fill(x, weight=w, threads=1),
            "all": lambda: h.fill(x, weight=w, threads=count),
            "ceiling": lambda: list(pool.map(read_only, *parts)),
        }
        times = race(calls, ROUNDS)
    efficiency, share = times["one"] / times["all"] / count, times["ceiling"] / times["all"]
    result = f"{len(x) / times['all'] / 1e9:.1f} G entries/s, {efficiency:.0%} efficiency"
    goal = verdict("80% of either", max(efficiency, share) >= 0.8)
    row(f"{count} threads, 10^8 {name}", f"{result}, {share:.0%} of the ceiling", goal)


def threads():
    x, w = RNG.normal(size=10 * N), RNG.uniform(0.5, 1.5, 10 * N)
    cores = len(os.sched_getaffinity(0))
    for count in sorted({min(4, cores), cores}):
        with_threads("entries", x, None, count)
        with_threads("weighted entries", x, w, count)


def against(name, ours, peer_name, theirs, entries, target, ceiling=None):
    """A row that compares with the fastest of the peer's ways."""
    calls = {"histkit": ours} | ({"ceiling": ceiling} if ceiling else {})
    times = race(calls | dict(enumerate(theirs)), ROUNDS)
    seconds = times["histkit"]
    ratio = min((times[i] for i in range(len(theirs))), default=float("nan")) / seconds
    result = f"{entries / seconds / 1e6:.0f} M entries/s, {ratio:.1f}x {peer_name}"
    if ceiling:
        result += f", {times['ceiling'] / seconds:.0%} of the ceiling"
    row(name, result, verdict(f"{target}x", ratio >= target))


def push():
    x, w = RNG.normal(size=N), RNG.uniform(0.5, 1.5, N)
    h = hk.Hist(*regular(100))
    theirs = gsl_call(h.axes[0], x, w)

    def ours():
        NATIVE.push_each(h._handle, x.ctypes.data, w.ctypes.data, N)

    ours()
    check(h, [x], w)
    np.testing.assert_allclose(theirs(), h.integral(), rtol=1e-9)
    against("hist_push from C", ours, "gsl_histogram_accumulate", [theirs], N, 1)

    def pushing(module):
        h, push = module.Hist(module.Regular(100, -3, 3)), module._lib._library["hist_push"]
        return lambda: NATIVE.push_through(push, h._handle, x.ctypes.data, w.ctypes.data, N)

    compare_calls("One entry at a time", "hist_push", pushing)


def boost_ways(x, w):
    """A histogram for each weight, a category for each, and its multi-weight storage."""
    columns = [np.ascontiguousarray(column) for column in w.T]
    separate = [boost_hist(regular(25), True) for _ in columns]
    joint = boost_hist(regular(25), True, bh.axis.IntCategory(range(len(columns))))
    cells = bh.Histogram(boost_axis(*regular(25)), storage=bh.storage.MultiCell(2 * len(columns)))
    # It has no sumw2, so the squares go in as more weights, made outside the timing.
    with_squares = np.ascontiguousarray(np.hstack([w, w * w]))
    return [
        lambda: [h.fill(x, weight=column) for h, column in zip(separate, columns, strict=True)],
        lambda: [joint.fill(x, k, weight=column) for k, column in enumerate(columns)],
        lambda: cells.fill(x, weight=with_squares),
    ]


def with_weights(order):
    n, names = 2**22, [f"v{k}" for k in range(12)]
    x, w = RNG.normal(size=n), np.asarray(RNG.uniform(0.5, 1.5, (n, 12)), order=order[0])

    def make(module):
        return module.Hist(module.Regular(25, -3, 3), module.Category(names))

    h = make(hk)
    check(h.fill(x, names, weight=w, threads=1), [x, names], w)
    name = f"25 bins, 12 weights, 2^22 entries, {order} order"
    compare("Many weights", name, filling(make, x, names, weight=w, threads=1))
    ours, ceiling = lambda: h.fill(x, names, weight=w, threads=1), lambda: read_only(x, w)
    against(name, ours, "boost-histogram", boost_ways(x, w) if bh else [], n, 4, ceiling)


def many_weights():
    with_weights("C")
    with_weights("Fortran")


def main():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [f"{m.__name__} {m.__version__}" for m in (bh, fast, pygram, np) if m]
    print(model[1] if model else os.uname().machine, *versions, sep=", ")
    if pygram:
        pygram.disable_omp()
    one_thread()
    table("Case", "Result", "Target")
    for part in (threads, push, many_weights):
        if ARGS.only.search(part.__name__):
            part()
    sweep_analyses()
    sweep_families()
    if ARGS.other:
        print_gains()


# pygram11 keeps a weighted histogram on the stack, and crashes if that is too small.
threading.stack_size(256 << 20)
ThreadPoolExecutor(1).submit(main).result()
