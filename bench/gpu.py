"""Times GPU fills beside the read ceiling and the peers, and checks them against the reference."""

from functools import cache, partial

import numpy as np
from common import (
    check,
    checker,
    options,
    peer,
    race,
    regular,
    repeated,
    row,
    table,
    variable,
    verdict,
)
from gpu_analysis import sweep_analyses
from gpu_beside import sweep_beside
from gpu_data import (
    PEERS,
    ROUNDS,
    SCRATCH,
    N,
    column,
    cp,
    order_by_cell,
    read_only,
    variables_by_weights,
    weight_matrix,
)
from gpu_families import sweep_families
from gpu_results import sweep_results

import histkit as hk
from histkit import _c, _lib
from histkit._columns.reader import Reader

ARGS = options(__doc__)
torch, cuda_histogram = (None if ARGS.quick else peer(name) for name in ("torch", "cuda_histogram"))


# The axes, whether weighted, and the target as a fraction of the ceiling.
CASES = {
    "100": (regular(100), False, 0.9),
    "1,000": (regular(1000), False, 0.8),
    "10,000": (regular(10_000), False, 0.8),
    "100 variable": (variable(100), False, 0.8),
    "100 logarithmic": ([hk.Log(100, 1e-4, 3)], False, 0.8),
    "100x100": (regular(100, 100), False, 0.8),
    "100, weighted": (regular(100), True, 0.7),
    "1,000, weighted": (regular(1000), True, 0.7),
    "100 variable, weighted": (variable(100), True, 0.7),
    "1,000 variable, weighted": (variable(1000), True, 0.7),
    "100x100, weighted": (regular(100, 100), True, 0.6),
    "20x20x20, weighted": (regular(20, 20, 20), True, 0.6),
    "1000x1000, weighted": (regular(1000, 1000), True, None),
}


@cache
def host_column(*key):
    return column(*key).get()


def waited(call):
    def run():
        call()
        cp.cuda.Device().synchronize()

    return run


def c_call(h, coords, weight):
    """hist_fill_columns with its arguments made beforehand, as a C program would call it."""
    reader = Reader(1)
    entries = reader.input(coords, weight, None, None, None, h)
    how = reader.options(0)

    def run(_owner=reader):
        if _c.hist_fill_columns(h._handle, entries, how):
            _lib.fail()

    return run


def measure(axes, coords, weight, make_checker, others=None):
    """Seconds for histkit, the ceiling and other quick calls."""
    h = hk.Hist(*axes)
    size = sum(getattr(array, "nbytes", 0) for array in [*coords, weight])
    calls = {
        "histkit": c_call(h, coords, weight),
        "ceiling": lambda: read_only(size),
    }
    if not ARGS.quick:
        calls["histkit"]()
        make_checker()(h)
    return race(calls | (others or {}), ROUNDS)


def columns(source, axes, dtype, x_kind, w_kind):
    coords = [source(x_kind, dtype, seed) for seed in range(len(axes))]
    return coords, source(w_kind, dtype, 9) if w_kind else None


@cache
def checker_for(case, *kinds):
    axes = CASES[case][0]
    return checker(axes, *columns(host_column, axes, *kinds))


def measure_kinds(case, *kinds, others=None):
    axes = CASES[case][0]
    return measure(axes, *columns(column, axes, *kinds), partial(checker_for, case, *kinds), others)


def measure_sorted(case, dtype, w_kind):
    axes = CASES[case][0]
    coords, weight = columns(column, axes, dtype, "normal", w_kind)
    order = order_by_cell(axes, coords)
    coords, weight = [x[order] for x in coords], weight[order] if w_kind else None
    return measure(axes, coords, weight, partial(checker_for, case, dtype, "normal", w_kind))


def cub_call(axis, x):
    counts, edges = cp.zeros(len(axis), "u4"), cp.asarray(axis.edges, x.dtype)
    levels = None if isinstance(axis, hk.Regular) else edges.data.ptr

    def run():
        memory = counts.data.ptr, SCRATCH.data.ptr, SCRATCH.nbytes
        if PEERS.cub_histogram(x.data.ptr, N, x.itemsize, levels, -3, 3, len(edges) - 1, *memory):
            raise SystemExit("CUB failed")

    return run


def their_hist(axes):
    kinds = cuda_histogram.axis
    return cuda_histogram.Hist(
        *[
            kinds.Regular(len(a), -3, 3) if isinstance(a, hk.Regular) else kinds.Variable(a.edges)
            for a in axes
        ]
    )


def slow_peers(axes, coords, weight):
    """Seconds for the Python peers. CuPy needs a second call for sumw2."""
    if ARGS.quick:
        return {}
    edges = [cp.asarray(axis.edges) for axis in axes]
    weights = [None] if weight is None else [weight, weight * weight]
    sample = coords[0] if len(axes) == 1 else cp.stack(coords, axis=1)
    function, bins = (cp.histogram, edges[0]) if len(axes) == 1 else (cp.histogramdd, edges)
    calls = {"CuPy": lambda: [function(sample, bins, weights=w) for w in weights]}
    if cuda_histogram:
        theirs = their_hist(axes)
        calls["cuda-histogram"] = lambda: theirs.fill(*coords, weight=weight)
    if torch and weight is None and len(axes) == 1 and isinstance(axes[0], hk.Regular):
        tensor = torch.from_dlpack(sample)
        calls["torch.histc"] = lambda: torch.histc(tensor, len(axes[0]), -3, 3)
    return race({name: waited(call) for name, call in calls.items()}, 2)


def run_case(name, dtype):
    """The cells of this case's row in each of two tables."""
    axes, weighted, target = CASES[name]
    w_kind = "uniform" if weighted else None
    coords, weight = columns(column, axes, dtype, "normal", w_kind)
    cub = {"CUB": cub_call(axes[0], coords[0])} if len(axes) == 1 and not weighted else {}
    times = measure_kinds(name, dtype, "normal", w_kind, others=cub)
    runs = [times, measure_kinds(name, dtype, "normal", "log-normal")] if weighted else [times]
    times = times | slow_peers(axes, coords, weight)
    ours, slowest = times["histkit"], max(run["histkit"] for run in runs)
    shares = [run["ceiling"] / run["histkit"] for run in runs]
    if target is None:
        theirs = times.get("cuda-histogram")
        goal = verdict("6x cuda-histogram", theirs >= 6 * slowest) if theirs else ""
    elif name == "100":
        goal = verdict("90%, and CUB", shares[0] >= target and ours <= times["CUB"])
    else:
        goal = verdict(f"{target:.0%}", min(shares) >= target)
    peers = ("CUB", "torch.histc", "CuPy", "cuda-histogram")
    rates = [f"{N / ours / 1e9:.0f}", " / ".join(f"{share:.0%}" for share in shares)]
    rates += [f"{times[p] / ours:.3g}x" if p in times else "" for p in peers]

    crowded = [measure_kinds(name, dtype, "one bin", w_kind), measure_sorted(name, dtype, w_kind)]
    kinds = ("24 decades", "small", "large") if weighted else ()
    spread = [measure_kinds(name, dtype, "normal", kind) for kind in kinds]
    crowded, spread = ([run["histkit"] / ours for run in group] for group in (crowded, spread))
    hard = [f"{ratio:.2f}" for ratio in crowded + spread] + [""] * (3 - len(spread))
    return [*rates, goal], [*hard, verdict("2; 3", max(crowded) <= 2 and max([0, *spread]) <= 3)]


def device_tables():
    hard_rows = []
    headings = "G entries/s", "Of ceiling", "CUB", "torch.histc", "CuPy", "cuda-histogram"
    table("Bins", "Type", *headings, "Target")
    for dtype in ("float32", "float64"):
        for name in CASES:
            if ARGS.only.search(f"{name} {dtype}"):
                rates, hard = run_case(name, dtype)
                row(name, dtype, *rates)
                hard_rows.append((name, dtype, *hard))
        column.cache_clear()
        host_column.cache_clear()
    table("Bins", "Type", "One bin", "Sorted", "24 decades", "Times 1e-9", "Times 1e9", "At most")
    for cells in hard_rows:
        row(*cells)


def host_data():
    x = host_column("normal", "float32", 0)
    pinned = np.frombuffer(cp.cuda.alloc_pinned_memory(x.nbytes), x.dtype, N)
    pinned[:] = x
    there, hists = cp.empty_like(x), [hk.Hist(*regular(100)) for _ in range(2)]
    calls = {"Pageable": lambda: hists[0].fill_gpu(x), "Pinned": lambda: hists[1].fill_gpu(pinned)}
    for h, call in zip(hists, calls.values(), strict=True):
        call()
        check(h, [x])
    times = race(calls | {"copy": waited(lambda: there.set(pinned))}, 7)
    for name, target in (("Pageable", 0.75), ("Pinned", 0.9)):
        share, rate = times["copy"] / times[name], x.nbytes / times[name] / 1e9
        result = f"{rate:.1f} GB/s, {share:.0%} of the pinned copy rate"
        row(f"{name} host data", result, verdict(f"{target:.0%}", share >= target))


def against_cuda_histogram(name, ours, theirs, times_each, target, most):
    calls = {"histkit": ours} | ({"theirs": theirs} if cuda_histogram else {})
    times = race({key: waited(repeated(call, times_each)) for key, call in calls.items()}, 7)
    each = times["histkit"] / times_each * 1e6
    result, goal = f"{each:.0f} us", verdict(f"{most} us", each <= most)
    if cuda_histogram:
        ratio = times["theirs"] / times["histkit"]
        result += f", {ratio:.0f}x cuda-histogram"
        goal += f"; {verdict(f'{target}x', ratio >= target)}"
    row(name, result, goal)


def small_call():
    x, w = column("normal", "float32", 0)[: 10**5], column("uniform", "float32", 9)[: 10**5]
    h, theirs = hk.Hist(*regular(100)), cuda_histogram and their_hist(regular(100))
    check(h.fill(x, weight=w), [x.get()], w.get())
    name = "One weighted call of 10^5 entries from Python"
    against_cuda_histogram(
        name, lambda: h.fill(x, weight=w), lambda: theirs.fill(x, weight=w), 100, 12, 20
    )


def labelled_call():
    x, w = column("normal", "float32", 0)[: 10**5], column("uniform", "float32", 9)[: 10**5]
    h, keep = hk.Hist(hk.Regular(100, -3, 3, name="x"), hk.Category(name="sample")), x > 0
    call = repeated(lambda: h.fill(x=x, sample="ttbar", weight=w, mask=keep), 100)
    each = race({"": call}, 7)[""] / 100 * 1e6
    row("The same with a label, names and a mask", f"{each:.0f} us", verdict("25 us", each <= 25))


def many_histograms():
    fills = [(hk.Hist(*regular(25)), x, w) for x, w in variables_by_weights()]
    theirs = [(their_hist(regular(25)), x, w) for _, x, w in fills if cuda_histogram]

    def ours():
        hk.fill_many([(h, x, {"weight": w}) for h, x, w in fills])

    ours()
    for h, x, w in fills:
        check(h, [x.get()], w.get())
    name = "200 histograms from 200,000 events"
    against_cuda_histogram(
        name, ours, lambda: [h.fill(x, weight=w) for h, x, w in theirs], 1, 50, 500
    )


def many_weights():
    n, names = 2**24, [f"v{k}" for k in range(12)]
    for dtype in ("float32", "float64"):
        x = column("normal", dtype, 0)[:n]
        for layout in ("rows", "columns"):
            w = weight_matrix("uniform", dtype, n, len(names), layout)
            axes = [*regular(25), hk.Category(names)]
            times = measure(axes, [x, names], w, partial(checker, axes, [x.get(), names], w.get()))
            share = times["ceiling"] / times["histkit"]
            name = f"25 bins, 12 weights, 2^24 entries, {dtype}, in {layout}"
            row(name, f"{share:.0%} of the ceiling", verdict("50%", share >= 0.5))


def memory():
    x = column("normal", "float32", 0)[:1000]
    before = cp.cuda.Device().mem_info[0]
    hists = [hk.Hist(*regular(100)).fill(x, weight=x) for _ in range(10_000)]
    used = (before - cp.cuda.Device().mem_info[0]) / 1e6
    check(hists[-1], [x.get()], x.get())
    row("10,000 histograms alive", f"{used:.0f} MB of device memory", verdict("1 GB", used < 1000))


def main():
    ceiling = race({"": lambda: read_only(4 * N)}, ROUNDS)[""]
    print(f"{hk.gpu_name()}: read ceiling {4 * N / ceiling / 1e9:.0f} GB/s over 1 GiB")
    device_tables()
    sweep_families(ARGS)
    sweep_analyses(ARGS)
    sweep_results(ARGS)
    if ARGS.other:
        sweep_beside(ARGS, CASES)
    table("Case", "Result", "Target")
    for part in (host_data, small_call, labelled_call, many_histograms, many_weights, memory):
        if ARGS.only.search(part.__name__):
            part()


if __name__ == "__main__":
    main()
