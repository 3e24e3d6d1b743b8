"""Each kernel variant against the reference, on both sides of the size that selects it."""

import numpy as np
import pytest
from gpu_checks import check, comparer, launches, rows, shared_memory  # noqa: F401

import histkit as hk

# ruff: noqa: F811
pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("x_type", ["f4", "f8"])
@pytest.mark.parametrize("ndim", [1, 2, 3, 4])
def test_each_dense_kernel_and_one_axis_more(check, rows, ndim, x_type, w_type):
    rng = np.random.default_rng(0)
    axes = [hk.Regular(7, -2, 2), hk.Variable([-1, 0, 0.1, 3]), hk.Log(5, 0.01, 2), [0, 1]][:ndim]
    for n in (1, 1000, 5000, rows):
        w = rng.normal(size=n).astype(w_type) if w_type else None
        ran = check(axes, rng.normal(size=(ndim, n)).astype(x_type), w)
        sink = "limbs" if w_type else "counters"
        loop = "dense" if ndim < 4 else "mixed" if x_type == "f4" else "general"
        assert ran == [f"{loop} {sink}", f"general {sink}"]
        assert ran[0].w_size == int((w_type or "f0")[1])
        assert ran[0].x_size == (0 if loop == "general" else int(x_type[1]))


@pytest.mark.parametrize("x_type", ["f4", "f8"])
@pytest.mark.parametrize("shape", [[90_000], [300, 290], [40, 50, 30], [9, 20, 11, 30]], ids=len)
def test_each_dense_kernel_for_large_histograms_and_one_axis_more(check, rows, shape, x_type):
    rng = np.random.default_rng(0)
    axes = [hk.Regular(nbins, -2, 2) for nbins in shape]
    for n in (1, 5000, rows):
        coords, w = rng.normal(size=(len(shape), n)).astype(x_type), rng.normal(size=n)
        ran = check(axes, coords, w)
        loop = "dense" if len(shape) < 4 else "mixed" if x_type == "f4" else "general"
        assert ran == [f"{loop} global", "general global"]


@pytest.mark.parametrize("fixed", [0, 1, 2])
def test_a_fixed_coordinate_of_a_large_histogram(check, fixed):
    *coords, w = np.random.default_rng(0).normal(size=(4, 50_000))
    coords[fixed] = 0.5
    ran = check([hk.Regular(nbins, -2, 2) for nbins in (120, 130, 140)], coords, w)
    assert ran[0] == ("general global" if fixed else "dense global")


@pytest.mark.parametrize("types", ["f", "d", "fi", "dl", "ehf", "fbie", "dfl", "ffiff"])
def test_each_mixed_kernel_for_large_histograms_and_one_axis_more(check, rows, types):
    rng = np.random.default_rng(0)
    axes = [hk.Regular(round(40_000 ** (1 / len(types))), -20, 20) for _ in types]
    loop = "general" if types in ("dfl", "ffiff") else "mixed"
    for n in (1, 5000, rows // 2):
        coords, w = [(9 * rng.normal(size=n)).astype(t) for t in types], rng.normal(size=n)
        assert check(axes, coords, w, mask=w < 1) == [f"{loop} global", "general global"]


@pytest.mark.parametrize("known", [[], [7, 0, 3, 5]], ids=["new", "some of the known"])
def test_categories_of_a_large_histogram(check, known):
    x, y, w = np.random.default_rng(0).normal(size=(3, 200_000))
    axes = [hk.Category(known, dtype=int, growth=True), hk.Regular(20_000, -2, 2)]
    ran = check(axes, [np.where(y > 0, 3, 7), x], w, mask=w < 1)
    assert [name for name in ran if name != "general set"] == ["mixed global", "general global"]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("cell_size", [4, 20], ids=["counts", "weights"])
def test_both_sides_of_each_number_of_copies(check, rows, shared_memory, cell_size, dtype):
    x, w = np.random.default_rng(0).normal(size=(2, rows)).astype(dtype)
    most = (shared_memory - 128 * (cell_size == 4)) // cell_size // 2 * 2 - 2
    copies = []
    # Between these the copies halve and the tables leave shared memory; past `most`, the bins do.
    for nbins in [1, *[most * 2 // (3 << bits) for bits in range(6)], most, most + 1]:
        ran = check([hk.Regular(nbins, -3, 3)], [x], w if cell_size == 20 else None)
        sink = "limbs" if cell_size == 20 else "counters"
        beyond = "general global" if (sink, dtype) == ("limbs", "f8") else f"by-part {sink}"
        assert ran[-1] == (f"general {sink}" if nbins <= most else beyond)
        copies.append(ran[-1].copies)
    assert (copies[0], copies[1], copies[-2]) == (32, 1, 1)
    assert len(set(copies)) >= 4


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("nbins", [100, 1000, 2500, 20_000])
def test_tables_in_and_out_of_shared_memory(check, nbins, dtype):
    rng = np.random.default_rng(0)
    for edges in (np.sort(rng.normal(size=nbins + 1)), np.geomspace(1e-4, 4, nbins + 1)):
        x = np.concatenate([rng.normal(size=100_000), edges]).astype(dtype)
        check([edges], [x])
        check([edges], [x], x)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("side", [-1, 0, 1])
@pytest.mark.parametrize("block_rows", [2048, 8192], ids=["whole tiles", "fixed point"])
def test_both_sides_of_a_blocks_rows(cp, check, block_rows, side, dtype):
    blocks = cp.cuda.Device().attributes["MultiProcessorCount"]
    x, w = np.random.default_rng(0).normal(size=(2, blocks * (block_rows + 256 * side) - 1))
    for nbins in (50, 5000):
        launch = check([hk.Regular(nbins, -3, 3)], [x], w.astype(dtype))[0]
        assert launch.blocks == -(-len(x) // max(block_rows + 256 * side, 2048))


def rare(rng, n, usual, *odd):
    w = usual * rng.uniform(0.5, 1.5, n)
    w[rng.integers(n, size=2000)] = rng.choice(odd, 2000)
    return w


WEIGHTS = {
    "ones": lambda rng, x: np.ones_like(x),
    "just under a power of two": lambda rng, x: np.full_like(x, -np.nextafter(2, 0)),
    "log-normal": lambda rng, x: rng.lognormal(0, 2, len(x)) * rng.choice([-1, 1], len(x)),
    "24 decades": lambda rng, x: 10 ** rng.uniform(-12, 12, len(x)),
    "tiny": lambda rng, x: 1e-9 * rng.uniform(0.5, 1.5, len(x)),
    "squares overflow": lambda rng, x: 1e200 * rng.uniform(0.5, 1.5, len(x)),
    "squares underflow": lambda rng, x: 1e-200 * rng.uniform(0.5, 1.5, len(x)),
    "scale follows the bin": lambda rng, x: 2 ** (3 * x) * rng.uniform(1, 2, len(x)),
    "mostly zero": lambda rng, x: rare(rng, len(x), 0, 1e-30, 1, 1e30),
    "outliers": lambda rng, x: rare(rng, len(x), 1, 0, 1e-20, -1e20, 5e-324),
    "not finite": lambda rng, x: rare(rng, len(x), 1, np.nan, np.inf, -np.inf),
    "top of the window": lambda rng, x: (
        np.where(x > 2.2, -(2.0**17), 1) * rng.uniform(1, 2, len(x))
    ),
}


@pytest.mark.parametrize("kind", WEIGHTS)
def test_any_weights(check, rows, kind):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    w = WEIGHTS[kind](rng, x)
    for nbins in (20, 9000, 30_000, 140_000):  # with spare doubles, without, in L2, and in parts
        check([hk.Regular(nbins, -2, 2)], [x], w)
    with np.errstate(over="ignore"):
        check([hk.Regular(20, -2, 2)], [x], w.astype("f4"))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("kind", WEIGHTS)
def test_exact_sums_of_any_weights(check, rows, kind, dtype):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows // 4)
    with np.errstate(over="ignore"):
        w = WEIGHTS[kind](rng, x).astype(dtype)
    ran = check([hk.Regular(20, -2, 2)], [x.astype(dtype)], w, exact=True)
    assert ran == ["dense exact", "general exact"]
    assert ran[0].w_size == w.itemsize
    assert check([hk.Regular(40_000, -2, 2)], [x], w, exact=True)[-1] == "by-part exact"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("exact", [False, True])
def test_carries_out_of_the_top_limbs(cp, rows, exact, dtype, sign):
    """Weights at both ends of the window, with the large ones all in one copy of one bin."""
    row = cp.arange(64 * rows)
    large, top = row % 16 == 5, 2 ** (24 if dtype == "f4" else 21) - 1
    w = cp.where(large, cp.float32(sign * top), cp.float32(2**11))
    w[row % 128 == 9] = 1
    w[row % 1024 == 10] = 0
    x = cp.where(large, 0, 1 + row % (6000 if exact else 8000)).astype("f4")
    h = hk.Hist(range(7000 if exact else 9000), exact=exact).fill(x, weight=w.astype(dtype))
    assert h.bincounts[0] == 4 * rows * sign * top
    assert h.sumw2[0] == pytest.approx(float(4 * rows * top**2), rel=0 if exact else 1e-12)
    assert h.bincounts[1:].sum() == float(w[~large].sum(dtype="f8"))


@pytest.mark.parametrize("nbins", [100, 9000, 300_000])
@pytest.mark.parametrize("order", ["one bin", "sorted", "half in one bin", "ten bins"])
def test_crowded_bins(check, rows, nbins, order):
    x, w = np.random.default_rng(0).normal(size=(2, rows))
    x = {
        "one bin": np.full(rows, 0.1),
        "sorted": np.sort(x),
        "half in one bin": np.where(x > 0, 9, x),
        "ten bins": np.round(x * 2) / 2,
    }[order]
    check([hk.Regular(nbins, -3, 3)], [x])
    check([hk.Regular(nbins, -3, 3)], [x], w, mask=w < 1)
    for step in (8, 40):  # the second is too few to sort into parts
        axes, few = [hk.Regular(nbins // 2, -3, 3)], w[::step]
        check(axes, [x[::step]], few, exact=True)
        check(axes, [x[::step]], abs(few), value=few + 100)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("nbins", [25, 2000, 20_000])
def test_many_weights_at_size(check, rows, nbins, order):
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=rows), np.asarray(rng.random((rows, 7), "f4"), order=order)
    check([hk.Regular(nbins, -1, 3), hk.Category()], [x, list("abcdefg")], w)


@pytest.mark.parametrize("nbins", [25, 70_000])
def test_jagged_at_size(check, rows, nbins):
    rng = np.random.default_rng(0)
    offsets = np.concatenate([[0], np.sort(rng.integers(rows, size=rows // 3)), [rows]])
    x, w = rng.normal(size=rows), rng.normal(size=len(offsets) - 1)
    check([hk.Regular(nbins, -3, 3)], [x], offsets=offsets, mask=w > 0)
    check([hk.Regular(nbins, -3, 3)], [x], w, offsets=offsets)


def test_more_than_32_bits_of_device_entries(cp):
    n = 2**32 + 5
    x = cp.zeros(n, "u1")
    x[-2:] = 1
    for weight in (None, 0.5):
        h = hk.Hist([0, 1, 2]).fill(x, weight=weight)
        assert list(h.bincounts / (weight or 1)) == [n - 2, 2]
        assert (h.nentries, h.nfills) == (n, n)
