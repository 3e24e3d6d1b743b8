"""Times the GPU benchmark's fills from Python, in turns with those of another build."""

import statistics
from functools import partial

import gpu_families as families
from common import NOISE, load_build, race, regular, row, table, verdict
from gpu_data import N, column, cp, variables_by_weights, weight_matrix

import histkit as hk

PAIRS = 21


def plain(axes, weighted, dtype, n, order):
    weight = column("uniform", dtype, 9)[:n] if weighted else None
    return [(hk.Hist(*axes), *families.coordinates(axes, n, order, dtype), {"weight": weight})]


def few_weights(k, layout, dtype, _n, order):
    n, names = 2**24, [f"v{i}" for i in range(k)]
    matrix = weight_matrix("uniform", dtype, n, k, layout)
    h = hk.Hist(*regular(25), hk.Category(names))
    return [(h, *families.coordinates(regular(25), n, order, dtype), names, {"weight": matrix})]


def short(n, _n, order):
    return plain(regular(100), True, "float32", n, order)


def many_histograms(_n, _order):
    return [(hk.Hist(*regular(25)), x, {"weight": w}) for x, w in variables_by_weights()]


def groups(cases):
    """The points of each family, as gpu_families has them."""
    found = {name: points for name, (_, points) in families.FAMILIES.items()}
    for dtype in ("float32", "float64"):
        found[f"Plain fills, {dtype}"] = {
            name: partial(plain, axes, weighted, dtype)
            for name, (axes, weighted, _) in cases.items()
        }
        found[f"A few weights, {dtype}"] = {
            f"{k} in {layout}": partial(few_weights, k, layout, dtype)
            for layout in ("rows", "columns")
            for k in (3, 8, 12)
        }
    large = partial(families.by_bins, families.plain, families.LARGE, dtype="float64")
    found["Past shared memory, float64"] = large()
    found["Past shared memory, float64, a mask"] = large(keep=0.7)
    found["Small calls"] = {f"10^{k}": partial(short, 10**k) for k in (3, 5, 6, 7)}
    found["Small calls"]["200 histograms"] = many_histograms
    return found


def twin_axis(other, axis):
    kind = getattr(other, type(axis).__name__)
    if isinstance(axis, hk.Category):
        return kind(list(axis))
    if isinstance(axis, hk.Variable):
        return kind(axis.edges)
    if isinstance(axis, hk.Integer):
        return kind(int(axis.edges[0]), int(axis.edges[-1]))
    return kind(len(axis), axis.edges[0], axis.edges[-1])


def twin_call(other, fills):
    """The same fills in another build, or None if that lacks the kind of histogram."""
    if any(type(h) is not hk.Hist or h.exact for h, *_ in fills):
        return None
    try:
        twins = [(other.Hist(*(twin_axis(other, a) for a in h.axes)), *rest) for h, *rest in fills]
    except (AttributeError, ValueError):
        return None
    h, *coords, named = twins[0]
    return partial(other.fill_many, twins) if twins[1:] else partial(h.fill, *coords, **named)


def gain(other, point):
    """This build's speed over the other's."""
    fills = point(N, "random")
    calls = {"ours": twin_call(hk, fills), "theirs": twin_call(other, fills)}
    if not calls["theirs"]:
        return None
    times = race(calls, PAIRS)
    return times["theirs"] / times["ours"]


def sweep_beside(args, cases):
    other = load_build(args.other)
    table("Family", "Speed over the other build: least / median / most", "Worst point", "Target")
    for name, points in groups(cases).items():
        if not args.only.search(f"beside: {name}"):
            continue
        gains = {label: g for label, point in points.items() if (g := gain(other, point))}
        if gains:
            least, middle, most = (f(gains.values()) for f in (min, statistics.median, max))
            speeds = f"{least:.2f} / {middle:.2f} / {most:.2f}"
            row(name, speeds, min(gains, key=gains.get), verdict("not slower", least >= NOISE))
        cp.get_default_memory_pool().free_all_blocks()
    column.cache_clear()
