"""Measures what labels cost, operations beside hist, and the memory of saving and loading.

Each measurement of memory or of another build runs in a process of its own.
"""

import ast
import ctypes
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from common import (
    add_other,
    dense_hist,
    describe,
    new_parser,
    peer,
    regular,
    row,
    sparse_hist,
    table,
    verdict,
)

import histkit as hk

LAYOUTS = ("fhist", "uhi")
SPARSE = [  # labels and bins, about 10^9 in all
    ((1000, 1000), (1000,)),
    ((100, 100), (316, 316)),
    ((3000, 3000), (100,)),
    ((50_000,), (140, 140)),
]


def apart(function, *arguments, build=None):
    """The function's result in a new process, which may use another build."""
    code = f"import storage; print(repr(storage.{function.__name__}(*{arguments!r})))"
    path = [Path(__file__).parent, build / "python" if build else Path(hk.__file__).parents[1]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    return ast.literal_eval(
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    )


def status_mb(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024e-6


def cost(call):
    """The call's result, its seconds, and the most MB that it added to this process."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, start = status_mb("VmRSS"), time.perf_counter()
    result = call()
    return result, time.perf_counter() - start, status_mb("VmHWM") - before


def file_mb(path):
    return os.path.getsize(path) / 1e6


# ---- Sparse histograms ----


def sparse_costs(labels, nbins):
    """The seconds and the MB of each step, and the MB of the filled bins."""
    costs = {}

    def step(name, call):
        result, *costs[name] = cost(call)
        return result

    h, filled = step("fill", lambda: sparse_hist(labels, nbins))
    total = h.integral()
    assert np.isclose(step("+", lambda: h + h).integral(), 2 * total)
    assert step("select", lambda: h[list(range(labels[0])), ...]) == h
    packed = step("pickle", lambda: pickle.dumps(h, pickle.HIGHEST_PROTOCOL))
    assert step("unpickle", partial(pickle.loads, packed)) == h
    costs["the pickle's size"] = None, len(packed) / 1e6
    del packed
    with open("f.pickle", "w+b") as file:
        step("pickle to a file", partial(pickle.dump, h, file))
        file.seek(0)
        assert step("unpickle from a file", partial(pickle.load, file)) == h
    os.remove("f.pickle")
    for layout in LAYOUTS:
        step(f"save, {layout}", partial(h.save, "f.h5", "h", format=layout))
        costs[f"file, {layout}"] = None, file_mb("f.h5")
        assert step(f"load, {layout}", lambda: hk.load("f.h5", "h")) == h
        os.remove("f.h5")
    return costs, filled


def sparse(_):
    results = {describe(*shape): apart(sparse_costs, *shape) for shape in SPARSE}
    table("10^9 bins, 3% filled: memory over the filled bins", *results, "Target")
    row("the filled bins", *(f"{filled:.0f} MB" for _, filled in results.values()), "")
    for step in next(iter(results.values()))[0]:
        found = [(costs[step][0], costs[step][1] / filled) for costs, filled in results.values()]
        cells = [f"{ratio:.2f}" + (f" in {s:.1f} s" if s else "") for s, ratio in found]
        row(step, *cells, verdict("1.3", all(ratio <= 1.3 for _, ratio in found)))


# ---- Ten times the labels ----


def grown(n, n_axes, nbins):
    """A fill for each of n labels. A second axis has ten, of which each fill takes one."""
    h = hk.Hist(*(hk.Category() for _ in range(n_axes)), *regular(*nbins))
    x = np.random.default_rng(0).normal(size=(len(nbins), 100))
    for i in range(n):
        h.fill(*[f"label {i}", f"other {i % 10}"][:n_axes], *x)
    return h


def label_seconds(n, n_axes, nbins):
    grown(2, n_axes, nbins)["label 0", ...]  # the first call of each is slow
    start = time.process_time()
    h = grown(n, n_axes, nbins)
    filled = time.process_time()
    total = sum(h[label, ...].integral() for label in h.axes[0])
    assert total == h.integral() > 0
    return filled - start, time.process_time() - filled


def best_label_seconds(n, *shape, rounds, build=None):
    """For n labels and ten times as many. Each round has a new process, or only the smaller would
    find its memory waiting in the allocator."""
    runs = [
        [apart(label_seconds, m, *shape, build=build) for m in (n, 10 * n)] for _ in range(rounds)
    ]
    return np.min(runs, axis=0)


def labels(options):
    table(
        "Ten times the labels", "CPU ms", "Ratio", *(["Other"] if options.other else []), "Target"
    )
    for n, n_axes, nbins in [(50, 1, (100, 100)), (1000, 1, (25,)), (500, 2, (25,))]:
        few, many = best_label_seconds(n, n_axes, nbins, rounds=3)
        if options.other:
            others = best_label_seconds(n, n_axes, nbins, rounds=1, build=options.other)
        for i, how in enumerate(("a fill for each", "selecting each")):
            ratio = many[i] / few[i]
            row(
                f"{how}, up to {describe((10 * n, 10)[:n_axes], nbins)}",
                f"{few[i] * 1e3:.1f}, {many[i] * 1e3:.1f}",
                f"{ratio:.1f}",
                *([f"{others[1][i] / others[0][i]:.1f}"] if options.other else []),
                verdict("15", ratio <= 15),
            )


# ---- Operations ----

OPERATIONS = {
    "+": lambda h: h + h,
    "scale": lambda h: h * 2.0,
    "copy": lambda h: h.copy(),
    "select": lambda h: h["label 1", ...] if h.ndim > 2 else h[2:40, ...],
    "project": lambda h: h.project(h.ndim - 1),
    "pickle": lambda h: pickle.loads(pickle.dumps(h)),
}


def twins(hist, labels, nbins):
    """The same weighted contents in both libraries, with no flow, so that they project alike."""
    names = [[f"label {i}" for i in range(n)] for n in labels]
    ours = hk.Hist(*map(hk.Category, names), *regular(*nbins))
    theirs = hist.Hist(
        *(hist.axis.StrCategory(each, growth=True) for each in names),
        *(hist.axis.Regular(n, -3, 3) for n in nbins),
        storage=hist.storage.Weight(),
    )
    rng = np.random.default_rng(0)
    for index in np.ndindex(*labels):
        x = rng.uniform(-3, 3, (len(nbins), np.prod(nbins)))
        for h in (ours, theirs):
            h.fill(*(f"label {i}" for i in index), *x, weight=abs(x[0]))
    return ours, theirs


def best_seconds(calls):
    """Of each call, in turns."""
    number = max(1, int(0.01 / min(timeit.repeat(calls[0], number=1, repeat=2))))
    times = [[timeit.timeit(call, number=number) / number for call in calls] for _ in range(7)]
    return np.min(times, axis=0)


def operations(_):
    hist = peer("hist")
    if not hist:
        return
    table("Times faster than hist (our µs)", *OPERATIONS, "Target")
    for labels, nbins in [
        ((), (50,)),
        ((), (1650, 1650)),
        ((3, 3), (5,)),
        ((30,), (300, 300)),
        ((200, 100), (100,)),
    ]:
        pair, times = twins(hist, labels, nbins), []
        for operation in OPERATIONS.values():
            np.testing.assert_allclose(*(operation(h).values() for h in pair), rtol=1e-9)
            times.append(best_seconds([partial(operation, h) for h in pair]))
        row(
            describe(labels, nbins) if labels else " x ".join(f"{n:,}" for n in nbins),
            *(f"{theirs / ours:.2f} ({ours * 1e6:,.0f})" for ours, theirs in times),
            verdict("1", all(ours <= theirs for ours, theirs in times)),
        )


# ---- One large histogram ----


def large_costs(nbins, layout):
    h = dense_hist(*nbins)
    _, *saving = cost(partial(h.save, "f.h5", "h", format=layout))
    loaded, *loading = cost(partial(hk.load, "f.h5", "h"))
    assert loaded == h
    os.remove("f.h5")
    return saving, loading


def large(options):
    other = ["Other: saving", "Other: loading"] if options.other else []
    table("One histogram of 1.2 GB", "Saving adds", "Loading takes", *other, "Target")
    for nbins, layout in [
        ((8660, 8660), "fhist"),
        ((8660, 8660), "uhi"),
        ((20, 20, 155_000), "fhist"),
    ]:
        costs = list(apart(large_costs, nbins, layout))
        met = costs[0][1] <= 200 and costs[1][1] <= 1400
        if options.other:
            costs += apart(large_costs, nbins, layout, build=options.other)
        row(
            f"{' x '.join(f'{n:,}' for n in nbins)}, {layout}",
            *(f"{mb:,.0f} MB in {seconds:.1f} s" for seconds, mb in costs),
            verdict("200 and 1,400 MB", met),
        )


def main():
    parser = new_parser(__doc__, "tables: sparse, labels, operations, large")
    add_other(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in (sparse, labels, operations, large):
            if options.only.search(part.__name__):
                part(options)


if __name__ == "__main__":
    main()
