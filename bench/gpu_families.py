"""Sweeps the families of fills that analyses make, and gives the worst point of each.

A point is a function of the number of entries, and of how its coordinates are arranged, that gives
the arguments of fill_many. It is timed from Python, so its share includes the call.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np
from common import options, race, regular, row, table, variable, verdict
from gpu_data import ROUNDS, N, column, cp, order_by_cell, read_only, weight_matrix

import histkit as hk

CHECKED = 2**23  # entries, enough to take the same paths as all N


def weights(n, dtype="float32"):
    return column("log-normal", dtype, 9)[:n]


def keeping(share, n, seed=0):
    return column("uniform", "float32", 20 + seed)[:n] < 0.5 + share


def coordinates(axes, n, order, dtype="float32"):
    kind = "one bin" if order == "one bin" else "normal"
    coords = [column(kind, dtype, seed)[:n] for seed in range(len(axes))]
    if order != "sorted":
        return coords
    by_cell = order_by_cell(axes, coords)
    return [x[by_cell] for x in coords]


def plain(axes, n, order, weight="log-normal", keep=None, dtype="float32", **kind):
    named = {"weight": weights(n, dtype) if weight == "log-normal" else weight}
    if keep:
        named["mask"] = keeping(keep, n)
    return [(hk.Hist(*axes, **kind), *coordinates(axes, n, order, dtype), named)]


def typed(dtypes, weight_type, n, order, axis=None):
    axes = [axis or hk.Regular(50 if len(dtypes) == 1 else 5, 0, 100) for _ in dtypes]
    coords = coordinates(regular(*map(len, axes)), n, order)
    coords = [(x * 15 + 50).clip(0, 127).astype(t) for x, t in zip(coords, dtypes, strict=True)]
    return [(hk.Hist(*axes), *coords, {"weight": weight_type and weights(n, weight_type)})]


def categories(count, dtype, apart, n, order):
    labels = ((column("uniform", "float32", 20)[:n] - 0.5) * (count - 0.001)).astype(dtype) * apart
    labels = labels if order == "random" else cp.sort(labels) if order == "sorted" else labels * 0
    h = hk.Hist(*regular(50), hk.Category(list(range(0, count * apart, apart))))
    return [(h, *coordinates(regular(50), n, order), labels, {"weight": weights(n)})]


def jagged(mean, dtype, n, order):
    sizes = np.random.default_rng(0).poisson(mean, 2**14)
    offsets = cp.zeros(int(0.97 * n / mean) + 1, dtype)
    offsets[1:] = cp.cumsum(cp.asarray(sizes)[cp.arange(len(offsets) - 1) % len(sizes)])
    x = coordinates(regular(50), int(offsets[-1]), order)
    return [(hk.Hist(*regular(50)), *x, {"weight": weights(len(offsets) - 1), "offsets": offsets})]


def variations(k, layout, n, order):
    n //= k
    names = [f"v{i}" for i in range(k)]
    matrix = weight_matrix("log-normal", "float32", n, k, layout)
    h = hk.Hist(*regular(50), hk.Category(names))
    return [(h, *coordinates(regular(50), n, order), names, {"weight": matrix})]


def regions(n_columns, n_masks, n, order):
    n //= 4
    xs = [coordinates(regular(50), n, order)[0].copy() for _ in range(n_columns)]
    masks, w = [keeping(0.5, n, seed) for seed in range(n_masks)], weights(n)
    return [(hk.Hist(*regular(50)), x, {"weight": w, "mask": m}) for m in masks for x in xs]


def profile(axes, n, order):
    named = {"value": column("normal", "float32", 5)[:n], "weight": weights(n)}
    return [(hk.Profile(*axes), *coordinates(axes, n, order), named)]


def new_axis(make, n, order):
    return typed(["int32"], "float32", n, order, make())


def by_bins(point, shapes, **more):
    return {"x".join(map(str, s)): partial(point, regular(*s), **more) for s in shapes}


def both_kinds(sizes):
    points = by_bins(plain, [[n] for n in sizes])
    return points | {f"{n} variable": partial(plain, variable(n)) for n in sizes}


def masks(**more):
    shares = 0.01, 0.3, 0.9, 1
    return {f"{s:.0%} kept": partial(plain, regular(50), keep=s, **more) for s in shares}


def of_types(*cases):
    return {f"{'+'.join(x)}, {w or 'no'} weight": partial(typed, x, w) for x, w in cases}


def exact(dtype, sizes):
    return by_bins(plain, [[n] for n in sizes], dtype=dtype, exact=True)


LARGE = [120, 120], [210, 210], [520, 520], [1100, 1100]

# Each has a target, which is a share of the ceiling or G entries/s, and its points. The first is
# also run with crowded coordinates.
FAMILIES = {
    "10 to 200 bins": (0.8, both_kinds([50, 10, 200])),
    "Up to 1,000 bins": (0.7, both_kinds([1000, 500])),
    "One constant weight": (0.8, by_bins(plain, [[50], [1000]], weight=0.3)),
    "A mask": (0.7, masks()),
    "A mask, unweighted": (0.8, masks(weight=None)),
    "Integers, mixed types, four axes": (
        0.7,
        of_types(
            (["int32"], "float32"),
            (["int64"], "float32"),
            (["float32", "float64"], "float32"),
            (["float32", "int32"], "float64"),
            (["float32"] * 4, "float32"),
        ),
    ),
    "8 and 16 bits, unweighted": (
        700,
        of_types(*[([t], None) for t in ("float16", "int16", "uint8")]),
    ),
    "A column of categories": (
        0.6,
        {
            f"{count} {dtype}, {apart} apart": partial(categories, count, dtype, apart)
            for count, dtype, apart in [
                (10, "int32", 1),
                (10, "int64", 1),
                (3, "int8", 2),
                (100, "int32", 11),
            ]
        },
    ),
    "Jagged, 4 to 100 objects": (200, {f"{m}": partial(jagged, m, "i8") for m in (4, 15, 100)}),
    "Jagged, about one": (150, {f"1.2, {t}": partial(jagged, 1.2, t) for t in ("int64", "int32")}),
    "2 to 200 weights": (
        0.45,
        {
            f"{k} in {layout}": partial(variations, k, layout)
            for layout in ("rows", "columns")
            for k in (101, 2, 3, 9, 33, 200)
        },
    ),
    "fill_many under masks, kept entries": (
        300,
        {f"{c} columns, {m} masks": partial(regions, c, m) for c, m in [(5, 4), (3, 3), (3, 6)]},
    ),
    "Past shared memory": (115, by_bins(plain, LARGE[::-1])),
    "Past shared memory, unweighted": (
        220,
        by_bins(plain, [*LARGE[:1:-1], [260, 260]], weight=None),
    ),
    "16 million bins": (
        45,
        by_bins(plain, [[4000, 4000]])
        | {"unweighted": partial(plain, regular(4000, 4000), weight=None)},
    ),
    "Profiles": (0.3, by_bins(profile, [[500], [20], [100]])),
    "Large profiles": (None, by_bins(profile, [[100, 100]])),
    "New axes, int32": (
        None,
        {
            "Regular": partial(new_axis, lambda: hk.Regular(100, 0, 100)),
            "Integer": partial(new_axis, lambda: hk.Integer(0, 100)),
            "no flow": partial(new_axis, lambda: hk.Regular(100, 0, 100, flow=False)),
            "infinite edges": partial(
                new_axis, lambda: hk.Variable([-np.inf, *range(1, 100), np.inf])
            ),
        },
    ),
    "Exact, float64, to 200 bins": (0.85, exact("float64", [200, 20])),
    "Exact, float64, to 5,000 bins": (0.75, exact("float64", [5000, 1000])),
    "Exact, float32, to 200 bins": (0.7, exact("float32", [200, 20])),
    "Exact, float32, to 5,000 bins": (0.6, exact("float32", [5000, 1000])),
    "Exact, a million bins": (
        10,
        {
            t: partial(plain, regular(1000, 1000), dtype=t, exact=True)
            for t in ("float64", "float32")
        },
    ),
}


def run(fills):
    if len(fills) > 1:
        return hk.fill_many(fills)
    h, *coords, named = fills[0]
    return h.fill(*coords, **named)


def to_host(value):
    return value.get() if isinstance(value, cp.ndarray) else value


def check(point):
    """Stops unless the GPU and the CPU agree on the point's first entries."""
    fills = point(CHECKED, "random")
    twins = [h.copy() for h, *_ in fills]
    run(fills)
    for twin, (h, *coords, named) in zip(twins, fills, strict=True):
        twin.fill(*map(to_host, coords), **{name: to_host(x) for name, x in named.items()})
        right = (h.nentries, h.nfills) == (twin.nentries, twin.nfills)
        slack = 0 if h.exact else 1e-8
        for read in (type(h).values, type(h).variances):
            right &= np.allclose(read(h, flow=True), read(twin, flow=True), slack, slack)
        if not right:
            raise SystemExit(f"wrong result for {h!r}")


def measure(point, order, rounds=ROUNDS):
    """Each array counts once, and so does each entry that is kept under several masks."""
    fills = point(N, order)
    values = [value for _, *coords, named in fills for value in [*coords, *named.values()]]
    size = sum({x.data.ptr: x.nbytes for x in values if isinstance(x, cp.ndarray)}.values())
    entries = len(fills[0][1]) if len(fills) == 1 else sum(int(f[-1]["mask"].sum()) for f in fills)
    times = race({"histkit": partial(run, fills), "ceiling": partial(read_only, size)}, rounds)
    return SimpleNamespace(
        rate=entries / times["histkit"] / 1e9, share=times["ceiling"] / times["histkit"]
    )


def sweep(name, target, points, quick):
    if not quick:
        for point in points.values():
            check(point)
    results = {label: measure(point, "random") for label, point in points.items()}
    by_share = target is None or target < 1
    scores = {label: r.share if by_share else r.rate for label, r in results.items()}
    show = "{:.0%}".format if by_share else "{:.0f} G/s".format
    worst, first = min(scores, key=scores.get), next(iter(points))
    crowded = [
        results[first].rate / measure(points[first], o, 3).rate for o in ("one bin", "sorted")
    ]
    row(
        name,
        f"{show(scores[worst])} ({worst})",
        verdict(show(target), scores[worst] >= target) if target else "",
        verdict(", ".join(f"{ratio:.1f}" for ratio in crowded), max(crowded) <= 2),
        "; ".join(f"{label}: {show(score)}" for label, score in scores.items()),
    )


def sweep_families(args):
    table("Family", "Worst point", "Target", "Time with one bin, sorted", "All points")
    for name, (target, points) in FAMILIES.items():
        if args.only.search(f"families: {name}"):
            sweep(name, target, points, args.quick)
            cp.get_default_memory_pool().free_all_blocks()
    column.cache_clear()


if __name__ == "__main__":
    sweep_families(options(__doc__))
