"""Times results that stay on the GPU, and many small histograms, from Python."""

import statistics
import time

import numpy as np
from common import check, options, peer, race, regular, repeated, row, table, verdict
from gpu_data import column, cp, variables_by_weights

import histkit as hk


def microseconds(calls, times=100):
    """Each call is over only when the device is idle."""
    wait = cp.cuda.Device().synchronize
    waited = {name: repeated(lambda c=call: (c(), wait()), times) for name, call in calls.items()}
    return {name: seconds / times * 1e6 for name, seconds in race(waited, 9).items()}


def refill(n, shape):
    coords = [column("normal", "float32", seed)[:n] for seed in range(len(shape))]
    w = column("uniform", "float32", 9)[:n]
    h, alone = hk.Hist(*regular(*shape)), hk.Hist(*regular(*shape))

    def step():
        h.reset()
        h.fill(*coords, weight=w)
        return h.gpu_values(), h.gpu_variances()

    times = microseconds({"step": step, "fill": lambda: alone.fill(*coords, weight=w)})
    values, variances = (cp.asarray(result).get() for result in step())
    check(h, [x.get() for x in coords], w.get())
    if not (np.array_equal(values, h.values()) and np.array_equal(variances, h.variances())):
        raise SystemExit("the device reads differ from the histogram")
    more = times["step"] - times["fill"]
    name = f"Reset, fill and both device reads, {n:,} entries, {' x '.join(map(str, shape))} bins"
    row(name, f"{times['step']:.0f} us, {more:.0f} more than the fill", verdict("30", more <= 30))


def bincounts(n, torch):
    x, edges = column("normal", "float32", 0)[:n], hk.Regular(100, -3, 3).edges
    calls = {"histkit": lambda: hk.gpu_bincounts(x, binedges=edges)}
    if not np.array_equal(cp.asarray(calls["histkit"]()).get(), hk.Hist(edges).fill(x).values()):
        raise SystemExit("gpu_bincounts is wrong")
    if torch:
        tensor = torch.from_dlpack(x)
        calls["histc"] = lambda: torch.histc(tensor, 100, -3, 3)
    times = microseconds(calls, 30)
    ours, theirs = times["histkit"], times.get("histc")
    goal = verdict("40 us", ours <= 40) if n <= 10**5 else ""
    if theirs and n >= 10**7:
        goal = verdict("ahead", ours < theirs)
    beside = f"; torch.histc {theirs:.0f}" if theirs else ""
    row(f"gpu_bincounts of {n:,} floats into 100 bins", f"{ours:.0f} us{beside}", goal)


def new_histograms(nbins):
    columns, times = variables_by_weights(), []
    for _ in range(7):
        fills = [(hk.Hist(*regular(nbins)), x, {"weight": w}) for x, w in columns]
        start = time.perf_counter()
        hk.fill_many(fills)
        filled = time.perf_counter()
        for h, *_ in fills:
            h.values()
        times.append((filled - start, time.perf_counter() - filled))
    check(fills[-1][0], [columns[-1][0].get()], columns[-1][1].get())
    for name, seconds in zip(("first fill", "reading"), zip(*times, strict=True), strict=True):
        ms = statistics.median(seconds) * 1e3
        row(f"200 new histograms of {nbins} bins: {name}", f"{ms:.1f} ms", verdict("2", ms <= 2))


def sweep_results(args):
    if not args.only.search("results"):
        return
    table("Case", "Result", "Target")
    for n, shape in (10**5, [100]), (10**5, [20, 10]), (10**6, [50, 40]), (10**6, [220, 220]):
        refill(n, shape)
    torch = None if args.quick else peer("torch")
    for n in (10**5, 10**6, 10**7, 10**8):
        bincounts(n, torch)
    for nbins in (25, 100):
        new_histograms(nbins)


if __name__ == "__main__":
    sweep_results(options(__doc__))
