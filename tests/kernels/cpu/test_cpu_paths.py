"""Each shortcut of the CPU fill gives what the reference loop gives, on both sides of the size at
which it is taken, and the same bits with any instruction set."""

import ctypes
import math
import mmap

import numpy as np
import pytest

import histkit as hk


@pytest.fixture
def agree(monkeypatch):
    """Fills a new histogram on every path, compares them, and returns one."""

    def fill_on(path, make, coords, named):
        monkeypatch.setenv("HISTKIT_CPU", path)
        return make().fill(*coords, **named)

    def can_run(path):
        try:
            fill_on(path, lambda: hk.Hist([0, 1]), [[]], {})
        except ValueError:
            return False
        return True

    paths = list(filter(can_run, ["portable", "avx2", "avx512"]))

    def run(make, *coords, **named):
        truth = fill_on("reference", make, coords, named)
        first, *others = (fill_on(path, make, coords, named) for path in paths)
        assert (first.nentries, first.nfills) == (truth.nentries, truth.nfills)
        rounded = isinstance(truth, hk.Profile) or ("weight" in named and not truth.exact)
        for read in (type(truth).values, type(truth).variances):
            np.testing.assert_allclose(read(first, True), read(truth, True), rtol=1e-10 * rounded)
            for other in others:
                np.testing.assert_array_equal(read(other, True), read(first, True))
        return first

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def maker(*axes, **options):
    return lambda: hk.Hist(*axes, **options)


@pytest.mark.parametrize("index", ["i4", "i8", ">u4"])
@pytest.mark.parametrize("mean", [0.05, 0.5, 1, 3, 5, 20, 40, 700])
def test_events_of_any_length(agree, rng, mean, index):
    counts = rng.poisson(mean, int(3000 / mean))
    counts = np.insert(counts, [0, len(counts) // 2, len(counts)], 0).repeat(2)
    counts = np.insert(counts, len(counts) // 2, np.zeros(1000, int))
    offsets = np.append(0, counts.cumsum()).astype(index)
    x, w = hk.Jagged(rng.normal(size=counts.sum()), offsets), rng.uniform(1, 2, len(counts))
    axis, labels = hk.Regular(9, -2, 2), rng.integers(3, size=len(counts))
    agree(maker(axis), x, weight=w)
    agree(maker(axis, axis), x, w.astype("f4"), mask=w < 1.7)
    agree(maker(hk.Category(dtype=int), axis), labels, x, weight=np.repeat(w, 2)[::-2])


@pytest.mark.parametrize("events", [63, 64, 65, 511, 512, 513])
def test_a_chunk_that_ends_with_any_event(agree, rng, events):
    """The first 512 entries span so many events, of which the last goes on or does not."""
    counts = np.tile(np.bincount([0, events - 1, *rng.integers(events, size=510)]), 40)
    counts[3 * events - 1] += 1
    x = hk.Jagged(rng.normal(size=counts.sum()), np.append(0, counts.cumsum()))
    axis, w = hk.Regular(9, -2, 2), rng.uniform(1, 2, len(counts))
    labels = rng.choice([-1, 0x7FF0_0000_0000_0001, 2**63 - 1], len(counts))
    agree(maker(hk.Category(dtype=int), axis), labels, x, weight=w, mask=w < 1.7)


@pytest.mark.parametrize("at", [0, 511, 512, 513, 1499])
@pytest.mark.parametrize("index", ["i4", "i8"])
def test_a_falling_offset_is_found_anywhere(fill, at, index):
    offsets = np.arange(1, 1502, dtype=index)
    offsets[at + 1] -= 2
    with pytest.raises(ValueError, match=f"offset {at + 1} is {at} after {at + 1}"):
        fill(hk.Hist([0, 1]), hk.Jagged(np.zeros(1501), offsets))


LABELS = {
    "64 in a row": np.arange(-30, 34),
    "65 in a row": np.arange(-30, 35),
    "close": np.array([-211, -13, 11, 22, 2112]),
    "at the ends": np.array([-(2**63), 1 - 2**63, 0, 2**63 - 1]),
    "128 far apart": np.arange(128) ** 7,
    "129 far apart": np.arange(129) ** 7,
    "many": np.arange(5000) ** 3,
}


@pytest.mark.parametrize("n", [4095, 9000])
@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_labels_of_any_spacing(agree, rng, labels, n):
    column, x, w = rng.choice(labels[1:-1], n), rng.normal(size=n), rng.uniform(1, 2, n)
    column[[n - 700, n - 1]] = labels[[0, -1]]
    make = maker(hk.Category(dtype=int), hk.Regular(3, -1, 1))
    assert list(agree(make, column, x, weight=w).axes[0]) == sorted(set(column))
    keep = (w < 1.5) & (column != labels[1])
    assert list(agree(make, column, x, mask=keep).axes[0]) == sorted(set(column[keep]))


FEW_LABELS = {
    "one": ("i1", [-5]),
    "16 in a row": ("u1", range(240, 256)),
    "17 in a row": ("i4", range(17)),
    "particle codes": ("i4", [-211, -13, -11, 11, 13, 22, 130, 211, 2112]),
    "unsigned": ("u4", [0, 1, 2**31, 2**32 - 1]),
    "16 far apart": ("i8", np.arange(-8, 8) ** 21),
    "equal low halves": ("i8", [3, 4, 3 + 2**32]),
    "differing in the sign bit alone": (">i8", [0, 9, -(2**63)]),
}


@pytest.mark.parametrize("n", [16_383, 16_384, 17_001])
@pytest.mark.parametrize(("dtype", "labels"), FEW_LABELS.values(), ids=FEW_LABELS)
def test_a_few_labels_of_which_one_comes_late(agree, rng, dtype, labels, n):
    column = rng.choice(list(labels)[:-1] or labels, n).astype(dtype)
    column[15_000] = labels[-1]
    x, w = rng.normal(size=n), rng.uniform(1, 2, n)
    for nbins in (3, 3000):  # with private bins and without

        def make(nbins=nbins):
            return hk.Hist(hk.Category(dtype=int), hk.Regular(nbins, -1, 1)).fill(labels[-1], 0)

        h = agree(make, column, x, weight=w)
        assert list(h.axes[0]) == [labels[-1], *sorted(labels[:-1])]
        agree(make, column, x, mask=column != labels[0])


def test_a_few_labels_from_codes_that_repeat_them(agree, rng):
    arrow = pytest.importorskip("pyarrow")
    codes = rng.choice([1, 2, 4, 7, 9], 17_000).astype("i4")
    column = arrow.DictionaryArray.from_arrays(codes, list("zbazbzzczb"))
    h = agree(maker(hk.Category(), hk.Regular(3, -1, 1)), column, rng.uniform(-1, 1, len(codes)))
    expected = [np.isin(codes, some).sum() for some in ([2], [1, 4, 9], [7])]
    assert (list(h.axes[0]), list(h.values().sum(axis=1))) == (["a", "b", "c"], expected)


@pytest.mark.parametrize("n", [600, 20_000])
@pytest.mark.parametrize("exact", [False, True])
def test_blocks_that_lie_apart(agree, rng, exact, n):
    def make():
        axes = hk.Category(dtype=int), hk.Regular(20, -1, 1, flow=False), hk.Category()
        return hk.Hist(*axes, exact=exact).fill(3, 0, "up").fill(1, 0, "down").fill(0, 0, "up")

    labels, x, w = rng.integers(5, size=n), rng.normal(size=n), rng.uniform(1, 2, (n, 2))
    for mask in (None, w[:, 0] < 1.5):
        agree(make, labels, x, "up", weight=w[:, 0].copy(), mask=mask)
        agree(make, labels, x, ["up", "down"], weight=w, mask=mask)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [1003, 20_001])
@pytest.mark.parametrize("labels", ["ab", "abc", "abcd", "abcde", "abcdefghijk"])
def test_weights_in_any_layout_give_the_same_bits(agree, rng, labels, n, dtype):
    x, w = rng.normal(size=n), rng.uniform(1, 2, (n, len(labels))).astype(dtype)
    make = maker(hk.Regular(20, -2, 2), hk.Category())
    rows = agree(make, x, list(labels), weight=w)
    one_by_one = w.astype(">f8")
    mixed = [*w.T[:-1], one_by_one[:, -1]]
    backwards, spaced = w[:, ::-1].copy()[:, ::-1], np.repeat(w, 2, axis=1)[:, ::2]
    with_a_gap = list(np.insert(w, 2, -1, axis=1).T)
    del with_a_gap[2]
    rows_upwards = w[::-1].copy()[::-1]
    columns = np.asfortranarray(w)
    unlike = [[*columns.T[:-1], w[:, -1].astype(last)] for last in ("f8", ">f8")]
    layouts = columns, one_by_one, mixed, backwards, spaced, with_a_gap, rows_upwards, *unlike
    for weight in layouts:
        assert agree(make, x, list(labels), weight=weight) == rows


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [4096, 4097])
@pytest.mark.parametrize("k", [2, 3, 9, 41])
def test_a_matrix_that_ends_where_memory_does(agree, rng, k, n, dtype):
    size = n * k * np.dtype(dtype).itemsize
    end = size + -size % mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, end + mmap.PAGESIZE), "u1")
    beyond = ctypes.c_void_p(memory.ctypes.data + end)
    assert ctypes.CDLL(None).mprotect(beyond, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    x, w = rng.normal(size=n), memory[end - size : end].view(dtype).reshape(n, k)
    w[:] = rng.uniform(1, 2, w.shape)
    labels = [str(i) for i in range(k)]
    for nbins in 20, 1000:
        axes = hk.Regular(nbins, -2, 2), hk.Category()
        agree(maker(*axes), x, labels, weight=w)
        agree(maker(*axes), x, labels, weight=w, mask=x > 0)
        agree(maker(*axes, exact=True), x, labels, weight=w)


@pytest.mark.parametrize("n", [16, 1003, 20_000])
@pytest.mark.parametrize("nbins", [(20,), (30, 30), (300, 300), (500, 500)])
def test_a_constant_weight_adds_as_a_column_of_it_does(agree, rng, nbins, n):
    coords = rng.normal(size=(len(nbins), n))
    coords[:, n // 4 : n // 2] = 0.1  # these chunks are summed first, and then others follow
    make = maker(*(hk.Regular(each, -2, 2) for each in nbins))
    assert agree(make, *coords, weight=0.3) == agree(make, *coords, weight=np.full(n, 0.3))


@pytest.mark.parametrize("flow", [True, False])
def test_long_stretches_in_one_bin(agree, rng, flow):
    """Among them, stretches that repeat every few entries, as the private copies do."""
    stretches = [[0.5], [9], [0.5, 1.5], [0.5, 0.5, 0.5, 1.5], [9, 0.5, 0.5, 0.5], [1.5]]
    x = np.concatenate([np.resize(values, 2051) for values in stretches])
    x[-700] = 0.5
    w, make = rng.uniform(1, 2, (len(x), 2)), maker(hk.Regular(2, 0, 2, flow=flow), hk.Category())
    agree(make, x, "a", weight=w[:, 0].copy())
    agree(make, x, ["a", "b"], weight=w)
    agree(make, x, "a", weight=3, mask=w[:, 0] < 1.9)


def test_a_boolean_that_comes_late(agree):
    x = np.append(np.zeros(5000, "u1"), np.uint8([2, 255, 1])).view(bool)
    assert list(agree(maker(hk.Boolean()), x).values()) == [5000, 3]
    assert list(agree(maker(hk.Boolean()), x, weight=2).values()) == [10_000, 6]


@pytest.mark.parametrize("n", [2175, 2176, 5001])
@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_bytes(agree, rng, dtype, n):
    x = rng.integers(256, size=2 * n).astype(dtype)
    x[500:1600] = 7
    for axis in hk.Regular(256, 0, 256), hk.Regular(7, -9, 99, flow=False), hk.Category(dtype=int):
        for column in x[:n], x[::-2]:
            agree(maker(axis), column)
            agree(maker(axis, exact=True), column, mask=x[n:] % 3 > 0)


@pytest.mark.parametrize(
    ("dtype", "nbins", "n"),
    [
        ("u2", 4096, 524_415),
        ("u2", 4096, 524_416),
        ("u2", 65_536, 530_001),
        (">i2", 4097, 530_001),
        ("f2", 16_385, 1_100_000),
    ],
)
def test_sixteen_bits(agree, rng, dtype, nbins, n):
    patterns = rng.integers(2**16, size=n).astype("u2")
    patterns[:9000], patterns[9000:20_000:2], patterns[20_000:30_000] = 5, 77, np.arange(10_000) % 9
    x, make = patterns.view(dtype), maker(hk.Regular(nbins, 0, nbins))
    agree(make, x, threads=2)
    agree(make, x[::-1], **({"mask": patterns % 5 > 0} if nbins == 4097 else {}))


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize("n", [30, 40_000])
@pytest.mark.parametrize(
    "edges",
    [
        [-2, -1, 0, 1, 2],
        [-4, -1, 0, 7, 9],
        [2**51 - 5, 2**51 - 3, 2**51 - 1],
        [2**53 - 3, 2**53 - 2, 2**53 - 1],
        [-np.inf, -1, 0, 1, np.inf],
        [-np.inf, -0.3, 0.1, 7],
        [1e-3, 1, 1e3, 1e9, np.inf],
        [-np.inf, 0, np.inf],
    ],
    ids=str,
)
def test_whole_and_infinite_edges(agree, edges, n, clamp):
    near = [np.nextafter(np.array(edges, float), end) for end in (-np.inf, np.inf)]
    x = np.resize(np.concatenate([edges, *near, [np.nan, np.inf, -np.inf, -0.0, 1e300]]), n)
    agree(maker(hk.Variable(edges), overflow=clamp), x)
    agree(maker(hk.Variable(edges, flow=False), overflow=clamp), x, weight=np.ones(n))


@pytest.mark.parametrize("n", [700, 9000, 70_000, 600_000])
def test_dropped_entries(agree, rng, n):
    (x, y), w = rng.normal(size=(2, n)), rng.uniform(1, 2, n)
    axes = hk.Regular(30, -1, 1, underflow=False), hk.Regular(30, -1, 1, overflow=False)
    agree(maker(*axes), x, y, weight=w, threads=2)
    agree(maker(*axes), 0.9, y, mask=w < 1.5, threads=2)
    agree(maker(*axes, exact=True), x, 0.9, weight=w, threads=2)
    agree(lambda: hk.Profile(*axes), 0.9, y, value=w, threads=2)
    assert agree(maker(*axes), -5, y, threads=2).nfills == n


@pytest.mark.parametrize("n", [700, 70_000])
def test_rare_nans_on_either_clamped_axis(agree, rng, n):
    (x, y), w = np.where(rng.random((2, n)) < 0.01, np.nan, rng.normal(size=(2, n))), np.ones(n)
    make = maker(hk.Regular(30, -1, 1), hk.Regular(7, -1, 1), overflow=True)
    assert agree(make, x, y).values().sum() == np.isfinite(x + y).sum()
    agree(make, x.astype("f4"), y.astype("f4"), weight=w)


@pytest.mark.parametrize("nbins", [3, 200, 3000])
def test_profiles_with_heavy_and_empty_entries(agree, rng, nbins):
    n = 20_003
    x, y, w = rng.uniform(size=n), rng.normal(50, 9, n), rng.uniform(1, 2, n)
    x[5000:8000], w[::997], w[::13], y[::26] = 0.5, 300, 0, np.nan
    p = agree(lambda: hk.Profile(hk.Regular(nbins, 0, 1)), x, value=y, weight=w)
    assert np.isfinite(p.values()).all()


def test_a_light_outlier_does_not_cost_a_profile_its_spread(agree, rng):
    y, w = rng.normal(size=9000), np.ones(9000)
    y[:8], w[:8] = 1e9, 1e-30
    p = agree(lambda: hk.Profile([0, 1]), np.zeros(9000), value=y, weight=w)
    assert p.spread()[0] == pytest.approx(y[8:].std(), rel=1e-9)


@pytest.mark.parametrize("n", [100, 30_001])
@pytest.mark.parametrize("binades", [(-17, 18), (-490, -470), (470, 490), (-1074, 1000)], ids=str)
def test_exact_weights_at_the_ends_of_their_classes(agree, rng, binades, n):
    mantissas = rng.choice([0, 1, -1, 2 - 2**-52, 2**-52 - 2, 1 + 2**-52, np.pi / 2], n)
    x, w = rng.integers(3, size=n), np.ldexp(mantissas, rng.integers(*binades, n))
    h = agree(maker(hk.Integer(0, 3), exact=True), x, weight=w)
    assert list(h.values()) == [math.fsum(w[x == i]) for i in range(3)]
    # What is left after cancelling shows the bits that rounding hides.
    assert not h.fill(x[::-1], weight=-w[::-1].astype(">f8")).values().any()


def test_accumulators_are_emptied_before_they_overflow():
    n, w = 2**22 + 2**20, math.nextafter(2**17, 0)
    h = hk.Hist(hk.Regular(1000, 0, 1), exact=True)
    h.fill(np.broadcast_to(0.0, n), weight=np.broadcast_to(-w, n), threads=1)
    assert (h.values()[0], h.variances()[0]) == (-w * n, w * w * n)


@pytest.mark.parametrize("kind", ["exact", "profile", "flowless"])
def test_threads_that_share_the_cells(agree, rng, kind):
    x, w = rng.normal(size=530_000), rng.uniform(1, 2, 530_000)
    axis = hk.Regular(150_000, -2, 2, flow=kind != "flowless")
    if kind == "profile":
        agree(lambda: hk.Profile(axis), x, value=w, threads=2)
    else:
        agree(maker(axis, exact=kind == "exact"), x, weight=w, threads=2)
