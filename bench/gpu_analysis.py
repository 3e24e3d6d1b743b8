"""Times whole analyses on a GPU, from Python: variables in regions under weight variations.

An add is one weight that goes into one bin.
"""

from functools import partial

import numpy as np
from common import options, race, regular, row, table, verdict
from gpu_data import N, column, cp, read_only, weight_matrix

import histkit as hk


def analysis(events, variables=30, regions=8, k=41, layout="rows", dtype="float32", objects=0):
    """The fills, with regions that keep from 90% of the events down to 5%."""
    offsets = cp.asarray(np.append(0, np.random.default_rng(0).poisson(objects, events).cumsum()))
    n = int(offsets[-1]) if objects else events
    xs = column("normal", "float32", 0)[: variables * n].reshape(variables, n)
    cuts = column("uniform", "float32", 20)[: regions * events].reshape(regions, events) - 0.5
    shares = np.geomspace(0.9, 0.05, regions)
    masks = hk.Masks({f"r{i}": cuts[i] < share for i, share in enumerate(shares)})
    weights = hk.Weights(weight_matrix("uniform", dtype, events, k, layout), map(str, range(k)))
    named = {"weight": column("log-normal", "float32", 8)[:events]}
    axes = *regular(40), hk.Category(), hk.Category()
    columns = [hk.Jagged(x, offsets) if objects else x for x in xs]
    return [(hk.Hist(*axes), x, masks, weights, named) for x in columns], cuts, shares


def check(h, x, mask, weight, labels):
    """Stops unless one region and weight of h is what a plain fill gives."""
    plain = hk.Hist(h.axes[0]).fill(x, mask=mask, weight=weight)
    if not np.allclose(h[(slice(None), *labels)].values(True), plain.values(True), 1e-9, 1e-6):
        raise SystemExit(f"wrong result for {h!r}")


def time_analysis(name, target, **shape):
    fills, cuts, shares = analysis(**shape)
    hk.fill_many(fills)
    adds = sum(h.nfills for h, *_ in fills)
    h, x, _, _, named = fills[-1]
    k, kinds = len(h.axes[2]), (shape.get("dtype", "float32"), shape.get("layout", "rows"))
    last = weight_matrix("uniform", kinds[0], shape["events"], k, kinds[1])[:, -1].astype(float)
    check(h, x, cuts[-1] < shares[-1], last * named["weight"], (-1, -1))
    seconds = race({"": partial(hk.fill_many, fills)}, 9)[""]
    rate = adds / seconds / 1e9
    goal = verdict(str(target), rate >= target) if target else ""
    row(name, f"{seconds * 1e3:.2f}", f"{rate:.0f}", goal)


def analyses():
    table("30 variables, 8 regions, 41 weights, unless stated", "ms", "G adds/s", "Target")
    for events in (10_000, 200_000, 10**6, 4 * 10**6):
        for layout in ("rows", "columns"):
            target = 500 if events >= 200_000 else None
            time_analysis(f"{events:,} events, in {layout}", target, events=events, layout=layout)
    others = [{"dtype": "float64"}, {"objects": 4}, {"variables": 5}, {"variables": 100}]
    others += [{"regions": r} for r in (1, 2, 64)] + [{"k": k} for k in (1, 9, 400)]
    for other in others:
        name = ", ".join(f"{key} = {value}" for key, value in other.items())
        time_analysis(f"200,000 events, {name}", None, events=200_000, **other)


def share_of_ceiling(k, nbins, dtype, layout):
    n = N // k
    x, w = column("normal", "float32", 0)[:n], weight_matrix("log-normal", dtype, n, k, layout)
    h, weights = hk.Hist(*regular(nbins), hk.Category(dtype=int)), hk.Weights(w, range(k))
    check(h.fill(x, weights), x, None, w[:, -1], [-1])
    calls = {
        "histkit": partial(h.fill, x, weights),
        "ceiling": lambda: read_only(x.nbytes + w.nbytes),
    }
    times = race(calls, 7)
    return times["ceiling"] / times["histkit"]


def one_histogram():
    counts = 32, 41, 101, 276, 378, 1000
    table("Of the ceiling: weights", "Bins", *map(str, counts), "Target")
    for dtype, layout in ("float32", "rows"), ("float64", "rows"), ("float32", "columns"):
        for nbins, target in (40, 0.7), (200, 0.7), (1000, 0.45):
            shares = [share_of_ceiling(k, nbins, dtype, layout) for k in counts]
            goal = verdict(f"{target:.0%}", min(shares) >= target)
            row(f"{dtype} in {layout}", f"{nbins:,}", *(f"{s:.0%}" for s in shares), goal)


def sweep_analyses(args):
    for part in (analyses, one_histogram):
        if args.only.search(part.__name__):
            part()
    column.cache_clear()


if __name__ == "__main__":
    sweep_analyses(options(__doc__))
