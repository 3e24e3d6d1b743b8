"""Each kernel variant against the reference, on both sides of the size that selects it."""

import numpy as np
import pytest

import histkit as hk

pytestmark = pytest.mark.gpu

FEWEST_ROWS = 32768  # in a block, for weights to be summed in fixed point


@pytest.fixture(scope="module")
def cp():
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def rows(cp):
    """Enough entries to give every block FEWEST_ROWS."""
    return cp.cuda.Device().attributes["MultiProcessorCount"] * FEWEST_ROWS + 77


@pytest.fixture(scope="module")
def shared_memory(cp):
    return cp.cuda.Device().attributes["MaxSharedMemoryPerBlockOptin"] - 64


@pytest.fixture
def check(cp, monkeypatch):
    """Fills from contiguous coordinates, which may get a special kernel, and from strided ones."""
    monkeypatch.setenv("HISTKIT_CPU", "reference")

    def on_gpu(value, step=1):
        if not isinstance(value, np.ndarray):
            return value
        return cp.asarray(value) if step == 1 else cp.repeat(cp.asarray(value), step)[::step]

    def run(axes, coords, weight=None, **more):
        def reference(w):
            return hk.Hist(*axes).fill(*coords, weight=w, **more)

        truth = reference(weight)
        values, sumw2 = truth.values(flow=True), truth.variances(flow=True)
        bound = sizes = 0
        if weight is not None:
            sizes = reference(abs(weight)).values(flow=True)
            bound = np.maximum(1e-12, reference(np.ones_like(weight)).values(flow=True) * 2.0**-53)
        named = {name: on_gpu(value) for name, value in {"weight": weight, **more}.items()}
        for step in (1, 2):
            h = hk.Hist(*axes).fill(*[on_gpu(x, step) for x in coords], **named)
            assert (h.nentries, h.nfills) == (truth.nentries, truth.nfills)
            assert_within(h.values(flow=True), values, bound * sizes)
            assert_within(h.variances(flow=True), sumw2, bound * sumw2)

    return run


def assert_within(got, right, allowed):
    finite = np.isfinite(right)
    np.testing.assert_array_equal(got[~finite], right[~finite])
    assert np.all(abs(got[finite] - right[finite]) <= np.broadcast_to(allowed, got.shape)[finite])


@pytest.mark.parametrize("w_type", [None, "f4", "f8"])
@pytest.mark.parametrize("x_type", ["f4", "f8"])
@pytest.mark.parametrize("ndim", [1, 2, 3, 4])
def test_each_dense_kernel_and_one_axis_more(check, rows, ndim, x_type, w_type):
    rng = np.random.default_rng(0)
    axes = [hk.Regular(7, -2, 2), hk.Variable([-1, 0, 0.1, 3]), hk.Log(5, 0.01, 2), [0, 1]][:ndim]
    for n in (1, 1000, rows):
        w = rng.normal(size=n).astype(w_type) if w_type else None
        check(axes, rng.normal(size=(ndim, n)).astype(x_type), w)


@pytest.mark.parametrize("types", ["ff", "fd", "df", "dd"])
@pytest.mark.parametrize("order", "CF")
def test_both_sides_of_private_cells(check, order, types):
    rng = np.random.default_rng(0)
    for nbins, k, n in [(25, 7, 999), (25, 8, 1), (25, 12, 99_999), (9, 16, 999), (9, 17, 999)] + [
        (nbins, 12, 30_000) for nbins in range(26, 29)
    ]:
        x, w = rng.normal(size=n), rng.normal(size=(n, k))
        axes, names = [hk.Regular(nbins, -1, 3), hk.Category()], [str(i) for i in range(k)]
        check(axes, [x.astype(types[0]), names], np.asarray(w, types[1], order=order))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("cell_size", [4, 20], ids=["counts", "weights"])
def test_both_sides_of_each_number_of_copies(check, rows, shared_memory, cell_size, dtype):
    x, w = np.random.default_rng(0).normal(size=(2, rows)).astype(dtype)
    most = shared_memory // cell_size - 2
    # Between these the copies halve and the tables leave shared memory; past `most`, the bins do.
    for nbins in [1, *[most * 2 // (3 << bits) for bits in range(6)], most, most + 1]:
        check([hk.Regular(nbins, -3, 3)], [x], w if cell_size == 20 else None)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("nbins", [100, 1000, 2500, 20_000])
def test_tables_in_and_out_of_shared_memory(check, nbins, dtype):
    rng = np.random.default_rng(0)
    for edges in (np.sort(rng.normal(size=nbins + 1)), np.geomspace(1e-4, 4, nbins + 1)):
        x = np.concatenate([rng.normal(size=100_000), edges]).astype(dtype)
        check([edges], [x])
        check([edges], [x], x)


@pytest.mark.parametrize("side", [-1, 1])
def test_both_sides_of_fixed_point(check, rows, side):
    x, w = np.random.default_rng(0).normal(size=(2, rows + side * rows // 100))
    check([hk.Regular(5000, -3, 3)], [x], w)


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
    for nbins in (20, 9000):  # with spare doubles, and without
        check([hk.Regular(nbins, -2, 2)], [x], WEIGHTS[kind](rng, x))


def test_carries_out_of_the_top_limbs(cp, rows):
    """Weights at both ends of the window, with the large ones all in one copy of one bin."""
    row = cp.arange(64 * rows)
    large = row % 64 == 5
    w = cp.where(large, cp.float32(2**20 - 1), cp.float32(1))
    w[row % 1024 == 9] = 0
    x = cp.where(large, 0, 1 + row % 8000).astype("f4")
    h = hk.Hist(range(9000)).fill(x, weight=w)
    assert h.bincounts[0] == rows * (2**20 - 1)
    assert h.sumw2[0] == pytest.approx(rows * (2**20 - 1) ** 2, rel=1e-12)
    assert h.bincounts[1:].sum() == int((w == 1).sum())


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
