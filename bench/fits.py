"""Times what a fit repeats, from Python: sums of prebinned entries, and lookups on a GPU."""

import ctypes
import time
from functools import partial

import numpy as np
from common import BUILD, new_parser, peer, race, regular, repeated, row, table, variable, verdict

import histkit as hk

ENTRIES = 10**5, 10**6, 10**7, 10**8
PARSER = new_parser(__doc__, "parts 'cpu', 'lookups' and 'sums ENTRIES BINS'")
PARSER.add_argument("--quick", action="store_true", help="skip the sums of 10^8 entries")
ARGS, _ = PARSER.parse_known_args()
BINS = (100,), (50, 40), (250, 200), (1000, 1000)


def check(sums, expected):
    for ours, theirs in zip(sums, expected, strict=True):
        if not np.allclose(ours, theirs, rtol=1e-9, atol=0):
            raise SystemExit("wrong sums")


def on_one_core():
    table("One core, 1,000 bins", "Fill, ns", "Sum, ns", "Ordered, ns", "Of the fill", "Target")
    for n in ENTRIES[:3]:
        for dtype in ("float32", "float64"):
            rng, h = np.random.default_rng(0), hk.Hist(*regular(1000))
            x, w = rng.standard_normal(n, dtype), rng.random(n, dtype) + 0.5
            binned = h.prebin(x)
            calls = {
                "fill": partial(h.fill, x, weight=w, threads=1),
                "sum": partial(binned.sum, w, threads=1),
                "ordered": partial(binned.sum, w[binned.order], ordered=True, threads=1),
            }
            calls["fill"]()
            for name in ("sum", "ordered"):
                check(calls[name](), (h.values(), h.variances()))
            times = race(calls, 21)
            ratio = times["fill"] / times["ordered"]
            each = (f"{seconds / n * 1e9:.2f}" for seconds in times.values())
            row(f"{n:,} {dtype}", *each, f"{ratio:.1f}x", verdict("2x", ratio >= 2))


def microseconds(calls, n):
    """Each call waits for its result. They are repeated, as in a fit, so the cache stays warm."""
    times = max(2, min(20, 10**8 // n))
    seconds = race({name: repeated(call, times) for name, call in calls.items()}, 7)
    return {name: value / times * 1e6 for name, value in seconds.items()}


def index_add(torch, h, coords, w):
    """PyTorch's call, which is given each entry's bin, and its arrays of visible sums."""
    cells = 0
    for axis, x in zip(h.axes, coords, strict=True):
        edges = torch.tensor(axis.edges, device="cuda")
        index = torch.bucketize(torch.as_tensor(x).double(), edges, right=True, out_int32=True)
        cells = cells * (len(axis) + 2) + index
    w, shape = torch.as_tensor(w), [n + 2 for n in h.shape]
    sums = torch.empty(2, np.prod(shape), dtype=torch.float64, device="cuda")
    sumw, sumw2 = sums

    def call():
        wide = w.double()
        sums.zero_()
        sumw.index_add_(0, cells, wide)
        sumw2.index_add_(0, cells, wide * wide)
        torch.cuda.synchronize()

    return call, [array.view(shape)[(slice(1, -1),) * h.ndim] for array in sums]


def sum_row(cp, torch, read_only, h, coords, binned, order, dtype):
    n = len(coords[0])
    w = cp.random.default_rng(9).random(n, dtype) + 0.5
    in_order, out = w[order], (cp.empty(h.shape), cp.empty(h.shape))
    theirs, their_sums = index_add(torch, h, coords, w)
    calls = {
        "torch": theirs,
        "sum": partial(binned.sum, w, out=out),
        "ordered": partial(binned.sum, in_order, ordered=True, out=out),
        "new": partial(binned.sum, in_order, ordered=True),
        "ceiling": partial(read_only, ctypes.c_void_p(w.data.ptr), ctypes.c_size_t(w.nbytes)),
    }
    theirs()
    for name in ("sum", "ordered"):
        check([array.get() for array in calls[name]()], [array.cpu() for array in their_sums])
    us = microseconds(calls, n)
    ratio, share = us["torch"] / us["sum"], us["ceiling"] / us["ordered"]
    target = verdict("30 µs", us["ordered"] <= 30) if n <= 10**6 else ""
    return (
        *(f"{us['torch']:,.0f}", f"{us['sum']:,.0f}", verdict(f"{ratio:.1f}x", ratio >= 2)),
        *(f"{us['ordered']:,.0f} ({us['new']:,.0f})", f"{share:.0%}"),
        verdict("75%", share >= 0.75) if n == 10**8 else target,
    )


def sums_on_gpu(cp):
    if not (torch := peer("torch")):
        return
    read_only = ctypes.CDLL(str(BUILD / "bench" / "libgpu_peers.so")).read_only
    table(
        *("Entries, bins, weights", "prebin, ms", "index_add_, µs", "sum, µs", "Ahead; target 2x"),
        *("Ordered (without out=), µs", "Of the read ceiling", "Target"),
    )
    for n in ENTRIES[:3] if ARGS.quick else ENTRIES:
        for nbins in BINS:
            if not ARGS.only.search(f"sums {n} {np.prod(nbins)}"):
                continue
            h, rng = hk.Hist(*regular(*nbins)), cp.random.default_rng(1)
            coords = [rng.standard_normal(n, "float32") for _ in nbins]
            start = time.perf_counter()
            binned = h.prebin(*coords)
            setup = f"{(time.perf_counter() - start) * 1e3:,.0f}"
            order = cp.asarray(binned.order)
            for dtype in ("float32", "float64"):
                cells = sum_row(cp, torch, read_only, h, coords, binned, order, dtype)
                row(f"{n:,}, {np.prod(nbins):,}, {dtype}", setup, *cells)


def lookup_row(cp, h, n, dtype):
    rng = cp.random.default_rng(2)
    coords = [rng.standard_normal(n, dtype) for _ in h.axes]
    for i, axis in enumerate(h.axes):
        if isinstance(axis, hk.Category):
            coords[i] = rng.integers(0, 3, n, "int32") * 2
    # A copy moves each byte twice.
    source = rng.random((sum(x.nbytes for x in coords) + 8 * n) // 16)
    target = cp.empty_like(source)

    def copy():
        target.data.copy_from_device_async(source.data, source.nbytes)
        cp.cuda.Device().synchronize()

    look_up = partial(h.lookup, *coords, clamp=True)
    expected = h.lookup(*(x[-1000:].get() for x in coords), clamp=True)
    check([cp.asarray(look_up())[-1000:].get()], [expected])
    us = microseconds({"lookup": look_up, "copy": copy}, n)
    share = us["copy"] / us["lookup"]
    return f"{us['lookup']:,.0f}", f"{share:.0%}", verdict("70%", share >= 0.7)


def lookups_on_gpu(cp):
    table("Lookup: table, points", "µs", "Of the copy rate", "Target")
    for name, axes in {
        "20 bins": regular(20),
        "1,000 bins": regular(1000),
        "1,000 variable bins": variable(1000),
        "30 x 30 variable bins": variable(30) * 2,
        "3 labels x 15 x 20 bins": [hk.Category([0, 2, 4]), *variable(15), *regular(20)],
    }.items():
        h = hk.Hist(*axes)
        h[...] = np.random.default_rng(0).uniform(0.9, 1.1, h.shape)
        for n, dtype in [(10**7, "float32"), (10**8, "float32"), (10**8, "float64")]:
            row(f"{name}, {n:,} {dtype}", *lookup_row(cp, h, n, dtype))


if __name__ == "__main__":
    if ARGS.only.search("cpu"):
        on_one_core()
    if hk.cuda_available() and (cupy := peer("cupy")):
        if ARGS.only.search("lookups"):
            lookups_on_gpu(cupy)
        sums_on_gpu(cupy)
