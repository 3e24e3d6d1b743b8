"""Each path beside the plain fills against the reference, with a check that it was chosen."""

import numpy as np
import pytest
from gpu_checks import check, comparer, launches, rows, shared_memory  # noqa: F401

import histkit as hk

# ruff: noqa: F811
pytestmark = pytest.mark.gpu
IN_PARTS = 2**22  # entries, or a sixteenth of it for exact sums and profiles


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("weight", [0.3, -2, 0, np.nan, np.inf, 1e200])
def test_a_constant_weight_is_counted(check, weight):
    assert check([hk.Regular(9, 0, 9)], [normal(999)], weight)[0] == "dense counters"


@pytest.mark.parametrize("dtype", ["f2", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?"])
def test_each_type_in_whole_tiles(check, dtype):
    x = np.clip(normal(20_000) * 40, 0 if dtype[0] == "u" else -128, 127).astype(dtype)
    check([hk.Regular(50, -60, 90)], [x], x)
    check([hk.Regular(50, -60, 90)], [x], x, exact=True)


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("ndim", [1, 2, 3, 4, 5])
def test_each_mixed_kernel_and_one_axis_more(check, rows, ndim, w_type):
    axes = [
        hk.Regular(7, -2, 2),
        hk.Category(dtype=int),
        [-9, 0, 1],
        hk.Category(dtype=int),
        [0, 1],
    ]
    for n in (1, 1000, rows // 2 if ndim > 2 else rows):
        *coords, w = normal(ndim + 1, n).clip(-1.9, 1.9)
        coords = [x.astype(t) for x, t in zip(coords, ["f2", "i8", "i2", "i1", "f4"], strict=False)]
        ran = check(axes[:ndim], coords, w_type and w.astype(w_type), mask=w < 1)
        sink = "limbs" if w_type else "counters"
        fills = [launch for launch in ran if launch != "general set"]
        assert fills == [f"{'mixed' if ndim < 5 else 'general'} {sink}", f"general {sink}"]


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("types", ["d", "l", "L", "dd", "fd", "ld", "de", "Lb", "dfl"])
def test_each_mixed_kernel_for_eight_bytes_and_one_axis_more(check, rows, types, w_type):
    axes = [hk.Regular(7, 1, 8), hk.Variable([0.1, 2, 5, 7.5]), [0, 5]][: len(types)]
    for n in (1, 1000, rows // 2):
        *coords, w = abs(normal(len(types) + 1, n)) * 4
        coords = [x.astype(t) for x, t in zip(coords, types, strict=True)]
        first = check(axes, coords, w_type and w.astype(w_type), mask=w < 5)[0]
        loop, x_size = ("mixed", 8) if len(types) < 3 else ("general", 0)
        assert (first, first.x_size) == (f"{loop} {'limbs' if w_type else 'counters'}", x_size)


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "i8", "?"])
def test_categories_beside_doubles(check, dtype):
    x, y = normal(2, 500_000)
    labels = (abs(y) * 3 if dtype == "u2" else y * 3).astype("i8").astype(dtype)
    ran = check([hk.Category(dtype=int), hk.Regular(9, -2, 2)], [labels, x], y)
    assert (ran[1], ran[1].x_size) == ("mixed limbs", 8)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "?"])
def test_rare_categories_of_each_type(check, rows, dtype):
    labels = np.zeros(rows, dtype)
    labels[[5, rows // 2, -1]] = np.array([-3, 1, 77]).astype(dtype)
    check([hk.Category(dtype=int)], [labels])


@pytest.mark.parametrize("top", [2**24 - 1, 2**24, 2**24 + 2])
def test_integers_on_both_sides_of_what_floats_hold(check, top):
    x = np.concatenate([np.arange(-4, 5) + 2**24, np.arange(-4, 5) - 2**24, [2**31 - 1]])
    for dtype in ("i4", "i8"):
        for edges in ([-top, 0, top], [-np.inf, -top, top, np.inf]):
            ran = check([edges], [np.tile(x, 100).astype(dtype)])
            assert (ran[0] == "mixed counters") == (dtype == "i8" or top < 2**24)


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("n", [IN_PARTS - 1, IN_PARTS])
def test_both_sides_of_sorting_into_parts(check, n, w_type):
    x, y, w = normal(3, n)
    axes = [hk.Regular(700, -3, 3), hk.Regular(900, -2, 2)]
    ran = check(axes, [x, y.astype("f4")], w_type and w.astype(w_type), mask=w < 1)
    sorted_first = ["general parts", f"by-part {'limbs' if w_type else 'counters'}"]
    direct = [f"{'mixed' if w_type == 'f8' else 'general'} global", "general global"]
    assert ran == (2 * sorted_first if n == IN_PARTS else direct)


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("shape", [[300_000], [700, 450], [60, 70, 80]], ids=len)
def test_each_dense_kernel_that_sorts_and_one_axis_more(check, shape, w_type):
    axes = [hk.Regular(nbins, -2, 2) for nbins in shape]
    loop = "dense" if len(shape) < 3 and w_type != "f8" else "general"
    for n in (IN_PARTS, IN_PARTS + 8193, IN_PARTS + 33_333):
        *coords, w = normal(len(shape) + 1, n).astype("f4")
        ran = check(axes, coords, w_type and w.astype(w_type))
        assert ran[::2] == [f"{loop} parts", "general parts"]


@pytest.mark.parametrize("kind", ["counts", "weights", "constant", "exact"])
@pytest.mark.parametrize("order", ["sorted", "one bin", "half in a flow bin"])
def test_crowded_floats_in_parts(check, order, kind):
    x, w = normal(2, IN_PARTS + 77).astype("f4")
    x = {"sorted": np.sort(x), "one bin": 0 * x}.get(order, np.where(x > 0, 9, x))
    weight = {"counts": None, "constant": 0.3}.get(kind, w)
    ran = check([hk.Regular(90_000, -3, 3)], [x], weight, exact=kind == "exact")
    assert ran[0] == "dense parts"


@pytest.mark.parametrize("fixed", [0, 1, 2])
def test_floats_in_parts_with_a_fixed_coordinate(check, fixed):
    *coords, w = normal(4, IN_PARTS).astype("f4")
    coords[fixed] = 0.5
    ran = check([hk.Regular(nbins, -2, 2) for nbins in (120, 130, 140)], coords, w)
    assert ran[0] == ("general parts" if fixed else "dense parts")


@pytest.mark.parametrize("more", [0, 1])
def test_both_sides_of_sorting_doubles(cp, check, more):
    x, y, w = normal(3, IN_PARTS)
    last = "by-part limbs" if more else "general global"
    assert check([hk.Regular(2**17 - 3 + more, -3, 3)], [x], w)[-1] == last
    in_half_of_l2 = cp.cuda.Device().attributes["L2CacheSize"] // 32
    axes = [hk.Regular(in_half_of_l2 // 64 - 2 + more, -3, 3), hk.Regular(62, -3, 3)]
    assert check(axes, [x, y], w)[-1] == last


@pytest.mark.parametrize("n", [IN_PARTS // 16 - 1, IN_PARTS // 16])
def test_both_sides_of_parts_for_exact_sums_and_profiles(check, n):
    x, y, w = normal(3, n)
    axes, loop = [hk.Regular(99_000, -3, 3)], "by-part" if n == IN_PARTS // 16 else "general"
    assert check(axes, [x], w, exact=True)[-1] == f"{loop} exact"
    assert check(axes, [x], 0.1, exact=True)[-1] == f"{loop} exact"
    assert check(axes, [x], exact=True)[-1] in ("by-part counters", "general exact")
    assert check(axes, [x], abs(w), value=y)[-1] == f"{loop} profile"


@pytest.mark.parametrize(("size", "more"), [(20, "f4"), (28, "f8"), (40, "profile")])
def test_the_last_exact_sums_and_profiles_that_fit(check, shared_memory, size, more):
    x, w = normal(2, 50_000)
    most = (shared_memory // size - 1024) // 2 * 2 - 2
    for nbins in (most, most + 1):
        axes = [hk.Regular(nbins, -3, 3)]
        if more == "profile":
            ran = check(axes, [x], abs(w), value=w)
        else:
            ran = check(axes, [x], w.astype(more), exact=True)
        assert [launch.slots for launch in ran] == 2 * [most + 2 if nbins == most else 0]


def test_more_parts_than_a_block_has_threads(cp, launches):
    x = (cp.arange(2**25) * 2_654_435_761 % 2**24).astype("f4")
    h = hk.Hist(hk.Regular(2**24, 0, 2**24)).fill(x, weight=x % 3)
    assert launches()[0].parts > 1024
    np.testing.assert_array_equal(h.values(), np.arange(2**24) % 3 * 2)


def test_more_entries_than_the_scratch_holds(cp, launches):
    x = (cp.arange(2**27 + 3) % 2**20).astype("f8")
    h = hk.Hist(hk.Regular(2**20, 0, 2**20)).fill(x, weight=x)
    assert launches().count("by-part limbs") > 1
    assert list(h.values()[:4]) == [0, 129, 258, 384]
    np.testing.assert_array_equal(h.values()[3:], np.arange(3, 2**20) * 128)


def test_two_streams_share_the_scratch(cp):
    x = (cp.arange(2**24) % 2**20).astype("f4")
    columns, streams = [x, x[::-1] // 2], [cp.cuda.Stream(non_blocking=True) for _ in range(2)]
    hists = [hk.Hist(hk.Regular(2**20, 0, 2**20)) for _ in streams]
    for _ in range(5):
        for h, column, stream in zip(hists, columns, streams, strict=True):
            h.fill_gpu(column, stream=stream, wait=False)
    assert (set(hists[0].values()), set(hists[1].values())) == ({80}, {160, 0})


def test_parts_with_categories_a_fixed_coordinate_and_several_weights(check):
    x, y, w = normal(3, IN_PARTS)
    axes = [hk.Regular(3, 0, 1), hk.Category(dtype=int), hk.Regular(30_000, -3, 3), hk.Category()]
    labels = (y > 0).astype("i4") * 7
    ran = check(axes, [0.5, labels, x, ["a", "b"]], np.stack([w, y], axis=1))
    assert ran.count("by-part limbs") == 4


@pytest.mark.parametrize("dtype", ["i8", "i4", "u4"])
@pytest.mark.parametrize("empty", [0, 100, 8000, 8192, 100_000])
def test_runs_of_empty_events(check, empty, dtype):
    rng = np.random.default_rng(0)
    sizes = np.concatenate([[0] * empty, rng.poisson(1, 999), [0] * empty, [700], [0] * empty] * 3)
    offsets = np.cumsum([5, *sizes]).astype(dtype)
    x, w = normal(offsets[-1] - 5), normal(len(sizes))
    check([hk.Regular(9, -3, 3)], [x], w, offsets=offsets, mask=w < 1)


@pytest.mark.parametrize("apart", [1, 3, 10**12])
@pytest.mark.parametrize("count", [1, 10, 5000])
def test_a_column_of_categories(check, count, apart):
    x, w = normal(2, 300_000)
    labels = (np.random.default_rng(1).integers(count, size=len(x)) - 1) * apart
    labels[w >= 1] = 2**62  # only masked entries have it
    ran = check([hk.Regular(5, -3, 3), hk.Category(dtype=int)], [x, labels], w, mask=w < 1)
    assert ran[0] == "general set"


@pytest.mark.parametrize("nbins", [5, 5000])
def test_two_columns_of_categories(check, nbins):
    x, y = normal(2, 100_000)
    first = (y * 3).astype("i4")
    axes = [hk.Category(dtype=int), hk.Regular(nbins, -3, 3), hk.Category(dtype=int)]
    ran = check(axes, [first, x, first * 2 + (x > 0)], y)
    assert ran.count("general set") == (4 if nbins == 5 else 6)


@pytest.mark.parametrize("weighted", [False, True])
def test_fills_that_differ_in_their_masks_share_a_launch(cp, launches, weighted):
    n = 2**21
    x, w, *cuts = normal(6, n).astype("f4")
    w, there = w if weighted else None, cp.asarray(x)
    w_there = cp.asarray(w) if weighted else None
    masks = [cut > limit for cut, limit in zip(cuts, (0, 1, -1, 9), strict=True)] + [None, x > 0]
    axes = [hk.Regular(20, -2, 2)] * 5 + [hk.Regular(20, -2, 3)]
    hists = [hk.Hist(axis) for axis in axes]
    hk.fill_many(
        (h, there, {"weight": w_there, "mask": mask if mask is None else cp.asarray(mask)})
        for h, mask in zip(hists, masks, strict=True)
    )
    (launch,) = launches()
    assert launch.tasks == 6
    for h, axis, mask in zip(hists, axes, masks, strict=True):
        comparer(lambda axis=axis: hk.Hist(axis), [x], w, {"mask": mask})(h)


@pytest.mark.parametrize("nbins", [1, 20, 500, 3000])
def test_profiles_at_size(check, nbins):
    x, y, w = normal(3, 2_000_000)
    ran = check([hk.Regular(nbins, -3, 3)], [x], np.exp(w), value=y + 1000, mask=w < 2)
    assert set(ran) == {"general profile"}


def test_a_large_exact_histogram_widens_on_the_device(cp):
    x, w = normal(2, 9999)
    on_gpu, on_cpu = (hk.Hist(hk.Regular(50_000, -3, 3), exact=True) for _ in range(2))
    for scale in (0, 1, 1e-40, 1e60, -1e60):
        on_gpu.fill(cp.asarray(x), weight=cp.asarray(w * scale))
        on_cpu.fill(x, weight=w * scale)
    assert on_gpu == on_cpu


def test_an_exact_histogram_grows_large(cp):
    x, w = normal(2, 9999)
    on_gpu, on_cpu = (hk.Hist(hk.Regular(9000, -3, 3), hk.Category(), exact=True) for _ in range(2))
    for i, label in enumerate("abcdeab"):
        on_gpu.fill(cp.asarray(x), label, weight=cp.asarray(w * 9.0**i))
        on_cpu.fill(x, label, weight=w * 9.0**i)
    assert on_gpu == on_cpu
