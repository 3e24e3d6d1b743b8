"""Entries that are binned once, and summed with many weights."""

import contextlib
import copy
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import histkit as hk


class Side:
    """Moves arrays to the CPU or a GPU, and back."""

    def __init__(self, name):
        self.gpu = name == "gpu"
        self.xp = pytest.importorskip("cupy") if self.gpu else np

    def put(self, array):
        return self.xp.asarray(array)

    def get(self, array):
        return self.xp.asarray(array).get() if self.gpu else array


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def side(request):
    return Side(request.param)


def weights(n, dtype="f8", seed=1):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-3, 9, n).astype(dtype)


def assert_as_filled(side, binned, filled, weight=None, **options):
    for flow in (False, True):
        values, variances = binned.sum(weight, flow=flow, **options)
        assert isinstance(values, hk.DeviceCounts if side.gpu else np.ndarray)
        np.testing.assert_array_equal(side.get(values), filled.values(flow), strict=True)
        np.testing.assert_array_equal(side.get(variances), filled.variances(flow), strict=True)


AXES = {
    "regular": [hk.Regular(40, -2, 2)],
    "uneven": [hk.Variable([-np.inf, -1, 0, 0.001, 2]), hk.Log(5, 0.01, 2)],
    "flowless": [hk.Regular(7, -2, 2, underflow=False), hk.Integer(-1, 2, overflow=False)],
    "one bin": [hk.Regular(1, -9, 9), hk.Regular(1, -9, 9)],
    "large": [hk.Regular(300, -3, 3), hk.Regular(200, -3, 3)],
}


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("n", [0, 1, 777, 600_001])
@pytest.mark.parametrize("overflow", [False, True])
def test_sums_equal_a_fill(side, axes, n, overflow):
    rng, h = np.random.default_rng(n), hk.Hist(*AXES[axes], overflow=overflow)
    coords, mask, w = rng.normal(size=(h.ndim, n)), rng.random(n) < 0.9, weights(n)
    coords[0, 5::97], coords[-1, 7::101], w[~mask] = np.nan, np.inf, np.nan
    binned = h.prebin(*map(side.put, coords), mask=side.put(mask))
    assert (h.nfills, binned.device) == (0, 0 if side.gpu else None)
    filled = h.copy().fill(*coords, weight=w, mask=mask)
    assert_as_filled(side, binned, filled, side.put(w))
    assert_as_filled(side, binned, filled, side.put(w)[binned.order], ordered=True)
    assert_as_filled(side, binned, h.copy().fill(*coords, mask=mask))
    assert_as_filled(side, binned, h.copy().fill(*coords, weight=0.5, mask=mask), 0.5)


@pytest.mark.parametrize("nbins", [3, 100_000])
def test_more_weights_than_a_cache_holds(side, nbins):
    n, h = 9_000_000 if side.gpu else 3_500_000, hk.Hist(hk.Regular(nbins, -3, 3))
    x, w = np.random.default_rng(0).standard_normal(n, "f4"), weights(n, "f4")
    x[: n // 2].sort()  # so that some bins get nothing from some stretches
    binned, filled = h.prebin(side.put(x)), h.fill(x, weight=w)
    assert_as_filled(side, binned, filled, side.put(w))
    assert_as_filled(side, binned, filled, side.put(w[binned.order]), ordered=True)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8", "i1", "u2", "?"])
def test_any_type_and_stride(side, dtype):
    x, w = abs(weights(6000, seed=2)).astype(dtype), abs(weights(9000)).astype(dtype)
    h = hk.Hist(hk.Regular(6, 0, 6))
    binned = h.prebin(side.put(x)[::-2])
    assert_as_filled(side, binned, h.fill(x[::-2], weight=w[::-3]), side.put(w)[::-3])


def test_the_order_is_by_bin_and_stable(side):
    h = hk.Hist(hk.Regular(2, 0, 2, overflow=False), hk.Category([7, 3]))
    x, label = [1.5, 0.5, 9, 0.5, -1, 0.5, 0.5], [7, 3, 7, 7, 3, 3, 7]
    binned = h.prebin(side.put(x), side.put(label), mask=[True] * 6 + [False])
    assert binned.order.tolist() == [4, 3, 1, 5, 0]


def test_labels_and_single_values(side):
    rng = np.random.default_rng(3)
    h = hk.Hist(
        hk.Category(["b", "c", "a"], name="s"),
        hk.Regular(5, -2, 2, name="x"),
        hk.Category([2**40, -5, 3], name="i"),
        hk.Boolean(name="b"),
        hk.Regular(3, 0, 1, name="y", overflow=False),
    )
    columns = {"x": rng.normal(size=999), "i": rng.choice([3, 2**40], 999)}
    columns["b"], w = rng.random(999) < 0.3, weights(999)
    for s, y in [(rng.choice(["a", "b"], 999), 0.5), ("c", -1), ("a", 2)]:
        binned = h.prebin(s=s, y=y, **{name: side.put(x) for name, x in columns.items()})
        assert_as_filled(side, binned, h.copy().fill(s=s, y=y, weight=w, **columns), side.put(w))


def test_no_category_is_added(side):
    h = hk.Hist(hk.Category([1], growth=True), hk.Category(["a"], growth=True))
    for labels, message in [(([1, 2], "a"), "no category 2"), (([1], "b"), "no category .b.")]:
        with pytest.raises(KeyError, match=message):
            h.prebin(side.put(labels[0]), labels[1])
    assert h.shape == (1, 1)
    binned = h.prebin(side.put([1, 2]), "a", mask=[True, False])
    h.fill(5, "z")
    assert side.get(binned.sum()[0]).tolist() == [[1]]
    nothing = hk.Hist(hk.Category([], dtype=int)).prebin(side.put([4]), mask=[False])
    assert nothing.sum(side.put([1.0]))[0].shape == (0,)


def test_jagged(side):
    rng, h = np.random.default_rng(4), hk.Hist(hk.Regular(9, -2, 2), hk.Regular(2, -1, 1))
    offsets = np.cumsum([5, *rng.poisson(1.5, 2000)])
    n = offsets[-1] - 5
    x, y, mask = rng.normal(size=n), rng.normal(size=2000), rng.random(2000) < 0.8

    def lists(contents):
        return hk.Jagged(side.put(contents), side.put(offsets))

    binned = h.prebin(lists(x), side.put(y), mask=side.put(mask))
    for w, given in [(weights(2000),) * 2, (hk.Jagged(weights(n), offsets), None)]:
        filled = h.copy().fill(hk.Jagged(x, offsets), y, weight=w, mask=mask)
        assert_as_filled(side, binned, filled, lists(w.contents) if given is None else side.put(w))
    assert_as_filled(side, binned, filled, side.put(weights(n)[binned.order]), ordered=True)
    with pytest.raises(ValueError, match="there are 2000 events"):
        binned.sum(side.put(weights(n)))
    with pytest.raises(ValueError, match="lists that the entries lack"):
        binned.sum(hk.Jagged(side.put(weights(n)), [0, n]))


def test_a_weight_with_as_many_objects_in_other_lists_is_refused(side):
    x, ours, other = side.put([0.5, 1.5, 1.5]), np.array([0, 1, 3]), np.array([0, 2, 3])
    for ours_to, theirs_to in itertools.product((np.asarray, side.put), repeat=2):
        binned = hk.Hist([0, 1, 2]).prebin(hk.Jagged(x, ours_to(ours)))
        values, _ = binned.sum(hk.Jagged(x, theirs_to(ours)))
        assert side.get(values).tolist() == [0.5, 3]
        with pytest.raises(ValueError, match="differ in the number of objects"):
            binned.sum(hk.Jagged(x, theirs_to(other)))


def test_missing_coordinates_count_nowhere_and_a_bad_weight_spoils_one_bin(side):
    x = np.ma.array([0.5, 0.5, 1.5, 2.5], mask=[False, True, False, False])
    binned = hk.Hist([0, 1, 2, 3]).prebin(x, device=0 if side.gpu else None)
    values, _ = binned.sum(side.put([1, np.inf, np.nan, 4]))
    np.testing.assert_array_equal(side.get(values), [1, np.nan, 4])


def test_missing_weights_and_events_count_nowhere():
    ak, h = pytest.importorskip("awkward"), hk.Hist([0, 1, 2])
    x = ak.Array([[0.5, 1.5], None, [None, 0.5], [1.5]])
    for w in ([2, None, 3, None], ak.Array([[1, None], None, [5, 7], [2]])):
        assert_as_filled(Side("cpu"), h.prebin(x), h.copy().fill(x, weight=w), w)


def test_every_cpu_path_gives_the_same_bits(monkeypatch):
    x, w = np.random.default_rng(7).normal(size=(2, 5000))
    binned, found = hk.Hist(hk.Regular(9, -9, 9)).prebin(x), set()
    for path in ("", "portable", "reference"):
        monkeypatch.setenv("HISTKIT_CPU", path)
        sums = [binned.sum(w.astype(t), ordered=o) for t in ("f4", "f8") for o in (False, True)]
        found.add(np.array(sums).tobytes())
    assert len(found) == 1


def test_the_sums_never_vary(side):
    rng, h = np.random.default_rng(5), hk.Hist(hk.Regular(30, -3, 3))
    x, w = rng.normal(size=(2, 1_500_000))
    binned = h.prebin(side.put(x))
    for ordered, weight in [(False, side.put(w)), (True, side.put(w[binned.order]))]:

        def summed(threads, ordered=ordered, weight=weight):
            return [side.get(a) for a in binned.sum(weight, ordered=ordered, threads=threads)]

        with ThreadPoolExecutor(3) as pool:
            first, *rest = pool.map(summed, [1, 2, 3, None])
        assert all(np.array_equal(first, other) for other in rest)
        exact = hk.Hist(*h.axes, exact=True).fill(x, weight=w)
        np.testing.assert_allclose(first, [exact.values(), exact.variances()], 1e-13, 1e-10)


def test_out_is_overwritten_and_nothing_else_is_kept(side):
    h, x = hk.Hist([0, 1, 2], [0, 1]), side.put([0.5, 0.5])
    binned, out = h.prebin(x, 0.5), (side.xp.ones((2, 1)), side.xp.ones((2, 1)))
    x[:] = 1.5
    del h, x
    values, variances = binned.sum(side.put([2, 3]), out=out)
    assert (values is out[0], variances is out[1]) == (True, True)
    assert [side.get(a).tolist() for a in out] == [[[5], [0]], [[13], [0]]]
    again = binned.sum(side.put([1, 2]), out=binned.sum(), wait=False)
    assert [side.get(a).tolist() for a in again] == [[[3], [0]], [[5], [0]]]


def test_mistakes_change_nothing(side):
    xp, binned = side.xp, hk.Hist([0, 1, 2]).prebin(side.put([0.5, 1.5, 1.5]), mask=[True] * 3)
    w, (v, s) = xp.ones(3), (xp.full(2, 7.0), xp.full(2, 7.0))
    for weight, options, error, message in [
        (xp.ones(4), {}, ValueError, "4 values, but there are 3 entries"),
        (xp.ones(2), {"ordered": True}, ValueError, "3 entries in the order"),
        (xp.ones((3, 2)), {}, ValueError, "one dimension"),
        (xp.ones(3, complex), {}, TypeError, "real numbers"),
        (["a", "b", "c"], {}, TypeError, "must hold numbers"),
        (hk.Jagged(w, [0, 3]), {}, ValueError, "lists that the entries lack"),
        (w, {"flow": True}, ValueError, r"shape \(4,\), not \(2,\)"),
        (w, {"out": v}, TypeError, "a pair"),
        (w, {"out": (v, [0.0, 0.0])}, TypeError, "not list"),
        (w, {"out": (v, xp.ones(2, "f4"))}, TypeError, "float64, not float32"),
        (w, {"out": (v, xp.ones(4)[::2])}, ValueError, "contiguous"),
        (w, {"out": (v, v)}, ValueError, "overlap"),
        (w, {"out": (v, w[1:])}, ValueError, "overlap"),
        (w, {"threads": 0}, ValueError, "threads"),
    ]:
        with pytest.raises(error, match=message):
            binned.sum(weight, **{"out": (v, s)} | options)
    assert side.get(v).tolist() == side.get(s).tolist() == [7, 7]


def test_refusals():
    with pytest.raises(TypeError, match="a profile"):
        hk.Profile([0, 1]).prebin([0.5], value=[1])
    with pytest.raises(TypeError, match="an exact histogram"):
        hk.Hist([0, 1], exact=True).prebin([0.5])
    with pytest.raises(TypeError, match="takes no weight"):
        hk.Hist([0, 1]).prebin([0.5], weight=[1])
    with pytest.raises(ValueError, match="takes no regions"):
        hk.Hist([0, 1], hk.Category()).prebin([0.5], hk.Masks({"a": [True]}))
    with pytest.raises(ValueError, match="takes no weights"):
        hk.Hist([0, 1], hk.Category()).prebin([0.5], hk.Weights({"a": [1]}))
    with pytest.raises(ValueError, match="limit of 2\\^32 - 1"):
        hk.Hist([0, 1]).prebin(np.broadcast_to(0.5, 2**32))
    binned = hk.Hist([0, 1]).prebin([0.5])
    with pytest.raises(ValueError, match="writable"):
        binned.sum(out=(np.zeros(1), np.broadcast_to(0.0, 1)))
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(binned)


@pytest.mark.gpu
def test_arrays_on_the_wrong_side():
    cp, h = pytest.importorskip("cupy"), hk.Hist([0, 1])
    on_cpu, on_gpu, out = h.prebin([0.5]), h.prebin([0.5], device=0), (cp.ones(1), cp.ones(1))
    with pytest.raises(ValueError, match="give prebin a device"):
        on_cpu.sum(cp.ones(1))
    with pytest.raises(TypeError, match="NumPy arrays"):
        on_cpu.sum([1.0], out=out)
    with pytest.raises(ValueError, match=r"the weight .* device memory"):
        on_gpu.sum(np.zeros(1), out=out)
    with pytest.raises(ValueError, match="device memory"):
        on_gpu.sum(cp.zeros(1), out=(out[0], np.ones(1)))
    assert out[0].tolist() == [1]


@pytest.mark.gpu
@pytest.mark.parametrize("ordered", [False, True])
def test_a_graph_captures_the_sum(ordered):
    torch, h = pytest.importorskip("torch"), hk.Hist(hk.Regular(20, -3, 3))
    x = torch.randn(5_000_000, device="cuda", generator=torch.Generator("cuda").manual_seed(0))
    binned, graph = h.prebin(x), torch.cuda.CUDAGraph()
    x = x[binned.order] if ordered else x
    w, out = torch.zeros_like(x), tuple(torch.empty(2, 20, dtype=torch.float64, device="cuda"))
    binned.sum(w, ordered=ordered, out=out, wait=False)
    with torch.cuda.graph(graph):
        for _ in range(12):
            binned.sum(
                2 * w, ordered=ordered, out=out, stream=torch.cuda.current_stream(), wait=False
            )
    for seed in range(2):
        w.copy_(torch.from_numpy(weights(len(w), seed=seed)))
        graph.replay()
        filled = h.copy().fill(x, weight=2 * w)
        assert [a.tolist() for a in out] == [filled.values().tolist(), filled.variances().tolist()]


@pytest.mark.gpu
def test_queued_sums_on_several_streams():
    cp, h = pytest.importorskip("cupy"), hk.Hist(hk.Regular(5, -3, 3))
    x = cp.asarray(np.random.default_rng(6).normal(size=4_000_000))
    binned, streams = h.prebin(x), [cp.cuda.Stream(non_blocking=True) for _ in range(3)]
    sums = [binned.sum(cp.full(len(x), k), stream=streams[k % 3], wait=False) for k in range(20)]
    counts = h.fill(x).values()
    for k, (values, _) in enumerate(sums):
        assert cp.asarray(values).tolist() == (k * counts).tolist()


@pytest.mark.gpu
def test_a_full_card():
    cp, h = pytest.importorskip("cupy"), hk.Hist(hk.Regular(20_000_000, 0, 1))
    x = cp.linspace(0, 0.9, 1000)
    binned = h.prebin(x)
    out = binned.sum(x)
    ballast = []
    for power in range(35, 21, -1):  # through histkit, so that its pool is emptied too
        with contextlib.suppress(MemoryError):
            ballast.append(hk.DeviceCounts((1 << power,), 1))
    for call in (lambda: h.prebin(x), binned.sum, lambda: h.lookup(x)):
        with pytest.raises(MemoryError, match="device memory"):
            call()
    binned.sum(out=out)
    del ballast
    assert cp.asarray(out[0]).sum() == 1000
