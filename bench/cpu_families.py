"""The families of fills that cpu.py sweeps. Unless a point says otherwise, it has float64 columns
and signed log-normal weights."""

from functools import partial

import numpy as np
from common import peer, table
from cpu_sweep import OTHER, Own, Point, filling, one_thread, sweep

ak, bh, hist, ihist = map(peer, ("awkward", "boost_histogram", "hist", "ihist"))
N = 2**22
RNG = np.random.default_rng(1)
X, Y = RNG.normal(size=(2, N))
W = RNG.lognormal(0, 2, N) * RNG.choice([-1, 1], N)
SINGLE_X, SINGLE_W = X.astype("f4"), W.astype("f4")


def plain(*shape, **options):
    return lambda hk: hk.Hist(*(hk.Regular(n, -3, 3) for n in shape), **options)


def labelled(hk, nbins=50):
    return hk.Hist(hk.Category(dtype=int), hk.Regular(nbins, -3, 3))


def jagged_point(name, mean, x=X, w=W, index="i8", masked=False, nbins=50):
    counts = RNG.poisson(mean, int(0.5 * N / max(mean, 1)))
    offsets = np.append(0, counts.cumsum()).astype(index)
    x, w, keep = x[: offsets[-1]], w[: len(counts)], Y[: len(counts)] > 0
    kept = keep if masked else slice(None)
    rivals = {}
    if hist and ak:
        h, lists = hist.Hist.new.Reg(nbins, -3, 3).Weight(), ak.unflatten(x, counts)
        rivals["hist"] = lambda: h.fill_flattened(lists[kept], weight=w[kept])

        def by_hand():
            chosen = np.repeat(keep, counts) if masked else kept
            h.fill(x[chosen], weight=np.repeat(w[kept], counts[kept]))

        rivals["hist after np.repeat"] = by_hand
    setup = one_thread(plain(nbins), (x, offsets), weight=w, mask=keep if masked else None)
    return Point(f"{mean} objects in an event{name}", setup, rivals)


def jagged():
    for mean in (0.3, 1.2, 5, 60):
        yield jagged_point("", mean)
    yield jagged_point(", float32, int32 offsets", 5, SINGLE_X, SINGLE_W, "i4")
    yield jagged_point(", half the events masked", 5, masked=True)
    yield jagged_point(", 2,000 bins", 5, nbins=2000)


def category_point(name, labels, dtype="i8", x=X, w=W, mask=None):
    column = RNG.choice(labels, N // 2).astype(dtype)
    x, w, mask = (None if a is None else a[: N // 2] for a in (x, w, mask))
    kept, rivals = slice(None) if mask is None else mask, {}
    if hist:
        axes = hist.Hist.new.IntCat(labels, growth=True).Reg(50, -3, 3)
        h = axes.Double() if w is None else axes.Weight()
        rivals["hist"] = lambda: h.fill(column[kept], x[kept], weight=w if w is None else w[kept])
    setup = one_thread(labelled, column, x, weight=w, mask=mask)
    return Point(f"{len(labels)} labels{name}", setup, rivals)


def categories():
    for n in (2, 10, 100):
        yield category_point("", range(n))
    yield category_point(", particle codes", [-211, -13, -11, 11, 13, 22, 130, 211, 2112], "i4")
    yield category_point(", far apart", RNG.choice(10**9, 10, replace=False))
    yield category_point(", int8 and float32", range(10), "i1", SINGLE_X, SINGLE_W)
    yield category_point(", unweighted", range(10), w=None)
    yield category_point(", half masked", range(10), mask=Y > 0)


def pixels(dtype, bits, shape="normal"):
    unit = RNG.random(2 * N) if shape == "uniform" else np.tile(X / 12 + 0.5, 2)
    return (unit.clip(0, 0.99999) * 2**bits).astype(dtype)


def levels(bits):
    return lambda hk: hk.Hist(hk.Regular(2**bits, 0, 2**bits))


def narrow_point(name, x, bits, mask=None):
    rivals = {}
    if ihist:
        given = {"bits": bits, "mask": mask if mask is None else mask.view("u1"), "parallel": False}
        rivals["ihist"] = partial(ihist.histogram, x, **given)
    setup = one_thread(levels(bits), x, mask=mask)
    return Point(f"{x.dtype}, {2**bits:,} bins, {name}", setup, rivals)


def narrow():
    for dtype, bits in ("u1", 8), ("u2", 8), ("u2", 10), ("u2", 12), ("u2", 14), ("u2", 16):
        for shape in ("uniform", "normal"):
            yield narrow_point(shape, pixels(dtype, bits, shape), bits)
    for dtype, bits in ("u1", 8), ("u2", 16):
        yield narrow_point("half masked", pixels(dtype, bits), bits, np.tile(Y > 0, 2))
        yield narrow_point("every other", pixels(dtype, bits)[::2], bits)


def small_call_point(name, make, coords, named, storage, axes=(), theirs=None):
    rivals = {}
    if bh:
        h = bh.Histogram(*axes, bh.axis.Regular(100, -3, 3), storage=storage())
        rivals["boost-histogram"] = partial(
            theirs or (lambda h: h.fill(*coords, weight=named.get("weight"))), h
        )
    return Point(name, filling(make, *coords, **named), rivals, calls=300)


def small_calls():
    if not bh:
        return
    x, y, w, keep, labels = X[:1000], Y[:1000], W[:1000], Y[:1000] > 0, np.arange(1000) % 5
    weights, strings = bh.storage.Weight, [bh.axis.StrCategory([], growth=True)]

    def named(hk):
        return hk.Hist(hk.Category(name="sample"), hk.Regular(100, -3, 3, name="x"))

    def by_name(h):
        h.fill("ttbar", x[keep], weight=w[keep])

    point = small_call_point
    yield point("unweighted", plain(100), [x], {}, bh.storage.Double)
    yield point("weight", plain(100), [x], {"weight": w}, weights)
    yield point("one weight", plain(100), [x], {"weight": 0.5}, weights)
    yield point("weight, threads", plain(100), [x], {"weight": w, "threads": 1}, weights)
    yield point("float32", plain(100), [SINGLE_X[:1000]], {"weight": SINGLE_W[:1000]}, weights)
    yield point("a label, weight", named, ["ttbar", x], {"weight": w}, weights, strings)
    given = {"sample": "ttbar", "x": x, "weight": w, "mask": keep}
    yield point("names, a label, weight, mask", named, [], given, weights, strings, by_name)
    integers = [bh.axis.IntCategory([], growth=True)]
    make = partial(labelled, nbins=100)
    yield point("a column of labels", make, [labels, x], {"weight": w}, weights, integers)
    given, means = {"value": y, "weight": w}, bh.storage.WeightedMean
    yield point(
        "a profile", profile(100), [x], given, means, (), lambda h: h.fill(x, sample=y, weight=w)
    )


def axis_point(name, axis, x, nbins, w):
    """Beside a regular axis of as many bins, filled from doubles."""
    usual = Own(one_thread(plain(nbins), X, weight=w))
    setup = one_thread(lambda hk: hk.Hist(axis(hk)), x, weight=w)
    return Point(name + (", unweighted" if w is None else ""), setup, {"a regular axis": usual})


def axes():
    whole, edges = np.floor(X * 100 / 6), [-np.inf, *np.linspace(-3, 3, 99), np.inf]
    for w in (W, None):
        for dtype in ("i4", "i8", "f8"):
            x = whole.astype(dtype)
            yield axis_point(f"Integer from {x.dtype}", lambda hk: hk.Integer(-50, 50), x, 100, w)
        yield axis_point("Boolean", lambda hk: hk.Boolean(), X > 0, 2, w)
        yield axis_point("infinite edges", lambda hk: hk.Variable(edges), X, 100, w)
        for n in (100, 2000):
            name = f"no flow bins, {n:,} bins"
            yield axis_point(name, lambda hk, n=n: hk.Regular(n, -3, 3, flow=False), X, n, w)


def profile(nbins):
    return lambda hk: hk.Profile(hk.Regular(nbins, -3, 3))


def profiles():
    for dtype in ("f8", "f4"):
        x, y, w = X.astype(dtype), (Y + 50).astype(dtype), abs(W).astype(dtype)
        for nbins in (20, 100, 500):
            rivals = {}
            if bh:
                h = bh.Histogram(bh.axis.Regular(nbins, -3, 3), storage=bh.storage.WeightedMean())
                rivals["boost-histogram"] = partial(h.fill, x, sample=y, weight=w)
            setup = one_thread(profile(nbins), x, value=y, weight=w)
            yield Point(f"{nbins} bins, {x.dtype}", setup, rivals)


def exact_point(name, x, w, nbins=100, mask=None):
    rivals = {"plain sums": Own(one_thread(plain(nbins), x, weight=w, mask=mask))}
    if bh:
        h = bh.Histogram(bh.axis.Regular(nbins, -3, 3), storage=bh.storage.Weight())
        kept = slice(None) if mask is None else mask
        rivals["boost-histogram"] = lambda: h.fill(x[kept], weight=w if w is None else w[kept])
    return Point(name, one_thread(plain(nbins, exact=True), x, weight=w, mask=mask), rivals)


def exact_sums():
    yield exact_point("sigma 2", X, W)
    yield exact_point("sigma 0.5", X, np.sign(W) * abs(W) ** 0.25)
    yield exact_point("float32", SINGLE_X, SINGLE_W)
    yield exact_point("half masked", X, W, mask=Y > 0)
    yield exact_point("unweighted", X, None)


def other_exact_sums():
    yield exact_point("weights over 100 decades", X, W * 10 ** (100 * RNG.random(N)))
    for nbins in (5000, 100_000, 1_000_000):
        yield exact_point(f"{nbins:,} bins", X, W, nbins)


def awkward_points(name, make, column, *others, **named):
    """With the first column all one value, and with it sorted."""
    usual = {"the usual input": Own(one_thread(make, column, *others, **named))}
    for kind, x in ("one bin", np.full_like(column, column[0])), ("sorted", np.sort(column)):
        yield Point(f"{name}, {kind}", one_thread(make, x, *others, **named), usual)


def flowless(nbins):
    return lambda hk: hk.Hist(hk.Regular(nbins, -3, 3, flow=False))


def hot_bins():
    yield from awkward_points("uint8", levels(8), pixels("u1", 8))
    yield from awkward_points("uint16", levels(16), pixels("u2", 16))
    yield from awkward_points("labels", labelled, RNG.integers(20, size=N), X, weight=W)
    for nbins in (100, 1000):
        yield from awkward_points(f"{nbins} exact", plain(nbins, exact=True), X, weight=1 + abs(Y))
        yield from awkward_points(f"profile of {nbins}", profile(nbins), X, value=Y, weight=abs(W))
        yield from awkward_points(f"{nbins} with no flow", flowless(nbins), X, weight=W)


def several_axes():
    for dtype in ("f8", "f4"):
        coords, w = RNG.normal(size=(4, N)).astype(dtype), W.astype(dtype)
        for shape in (100, 100), (300, 300), (20, 20, 20), (50, 50, 50), (5, 5, 5, 5):
            for kind, weight in {"unweighted": None, "one weight": 0.3, "weighted": w}.items():
                setup = one_thread(plain(*shape), *coords[: len(shape)], weight=weight)
                yield Point(f"{'x'.join(map(str, shape))}, {w.dtype}, {kind}", setup, {})


def varied(hk):
    return hk.Hist(hk.Regular(50, -3, 3), hk.Category())


def several_weights():
    for x, w in (X, W), (SINGLE_X, SINGLE_W):
        for k in (2, 3, 9, 12, 101):
            n, names = 2 * N // k, [f"v{i}" for i in range(k)]
            for order, layout in ("C", "rows"), ("F", "columns"):
                matrix = np.asarray(np.resize(w, (n, k)), order=order)
                setup = one_thread(varied, x[:n], names, weight=matrix)
                yield Point(f"{k} in {layout}, {w.dtype}", setup, {})


def sweep_families():
    table("Family", "Beside", "Speed: least / median / most", "Worst point", "Target")
    sweep("Jagged", jagged, {"hist": 5})
    sweep("A column of categories", categories, {"hist": 8})
    sweep("8 and 16 bits", narrow, {"ihist": 1})
    sweep("A call of 1,000 entries", small_calls, {"boost-histogram": 1.5})
    sweep("Other axes", axes, {"a regular axis": 0.8})
    sweep("Weighted profiles", profiles, {"boost-histogram": 3})
    sweep("Exact sums, 100 bins", exact_sums, {"plain sums": 0.5, "boost-histogram": 1})
    sweep("Other exact sums", other_exact_sums, {})
    sweep("One bin, or sorted", hot_bins, {"the usual input": 0.5})
    if OTHER:  # these have no other rival
        sweep("Several axes", several_axes, {})
        sweep("Several weights", several_weights, {})
