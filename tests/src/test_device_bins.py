"""Results that stay on the GPU."""

import gc

import numpy as np
import pytest

import histkit as hk

gpu = pytest.mark.gpu
AXES = {
    "one": [hk.Regular(7, -1, 1)],
    "three": [hk.Regular(7, -1, 1), hk.Variable([-1, 0, 3]), hk.Integer(-1, 1)],
    "no flow": [hk.Regular(7, -1, 1, underflow=False), hk.Regular(3, -1, 1, overflow=False)],
    "labels": [hk.Regular(3, -1, 1), hk.Category([9, 1], name="id"), hk.Regular(2, 0, 1)],
    "labels alone": [hk.Category(dtype=int, name="id")],
    "large": [hk.Regular(700, -3, 3), hk.Regular(600, -3, 3)],
}
KINDS = {
    "sums": hk.Hist,
    "clamped": lambda *axes: hk.Hist(*axes, overflow=True),
    "exact": lambda *axes: hk.Hist(*axes, exact=True),
    "profile": hk.Profile,
}


def fill_both(cp, h, twin, seed):
    rng = np.random.default_rng(seed)
    coords = [
        rng.integers(seed, 300, 999) if axis.name == "id" else rng.normal(size=999)
        for axis in h.axes
    ]
    coords[-1] = coords[-1] if h.axes[-1].name else np.append(coords[-1][1:], np.nan)
    named = {"weight": rng.integers(1, 9, 999) / 4}
    named |= {"value": np.full(999, 3.0)} if isinstance(h, hk.Profile) else {}
    twin.fill(*coords, **named)
    h.fill(*map(cp.asarray, coords), **{name: cp.asarray(x) for name, x in named.items()})


def assert_on_device(cp, h, twin):
    for flow in (False, True):
        np.testing.assert_array_equal(cp.asarray(h.gpu_values(flow)).get(), twin.values(flow))
        np.testing.assert_array_equal(cp.asarray(h.gpu_variances(flow)).get(), twin.variances(flow))
    assert (h.nentries, h.nfills) == (twin.nentries, twin.nfills)


@gpu
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("axes", AXES)
def test_device_reads_give_all_that_a_histogram_holds(cp, axes, kind):
    h, twin = (KINDS[kind](*AXES[axes]) for _ in range(2))
    assert_on_device(cp, h, twin)
    for seed, step in enumerate(["fill", "fill", "reset", "fill", "read", "fill", "reset", "fill"]):
        if step == "fill":
            fill_both(cp, h, twin, seed)
        elif step == "reset":
            h.reset(), twin.reset()
        else:
            assert h == twin
        assert_on_device(cp, h, twin)
    assert h == twin


@gpu
@pytest.mark.parametrize("change", ["fill", "assign", "add", "scale"])
def test_changes_on_the_host_are_in_the_device_reads(cp, change):
    h = hk.Hist([0, 1, 2]).fill(cp.array([0.5]))
    if change == "fill":
        h.fill([1.5, 1.5])
    elif change == "assign":
        h[1] = 2
    elif change == "add":
        h += hk.Hist([0, 1, 2]).fill([1.5, 1.5])
    else:
        h *= 2
    h.fill(cp.array([0.5]))
    assert cp.asarray(h.gpu_values()).tolist() == ([3, 0] if change == "scale" else [2, 2])


@gpu
def test_a_loop_takes_no_more_memory_after_its_first_step(cp):
    h, x = hk.Hist(hk.Regular(50_000, 0, 1)), cp.linspace(0, 1, 1000)
    free = []
    for step in range(1, 60):
        values = h.reset().fill(x, weight=step).gpu_values()
        assert float(cp.asarray(values).sum()) == 999 * step
        free.append(cp.cuda.Device().mem_info[0])
    assert free[-1] >= free[1]


def keep_busy(cp):
    cp.ElementwiseKernel(
        "", "float64 out", "for (long long t = clock64(); clock64() - t < 100000000;) {} out = 0"
    )(cp.empty(1))


@gpu
def test_reads_resets_and_fills_on_different_streams_keep_their_order(cp):
    h, x = hk.Hist([0, 1]).fill(cp.empty(0)), cp.zeros(5)
    slow, quick = (cp.cuda.Stream(non_blocking=True) for _ in range(2))
    cp.cuda.Device().synchronize()
    with slow:
        keep_busy(cp)
        h.fill_gpu(x, stream=slow, wait=False)
    first = h.gpu_values(stream=quick)
    with slow:
        keep_busy(cp)
    second = h.gpu_values(stream=slow)
    with quick:
        h.reset().fill_gpu(x[:2], stream=quick, wait=False)
    results = first, second, h.gpu_values()
    assert [cp.asarray(result).tolist() for result in results] == [[5], [5], [2]]


@gpu
def test_a_result_is_not_overwritten_while_another_stream_reads_it(cp):
    h, stream = hk.Hist(hk.Regular(400_000, 0, 1)), cp.cuda.Stream(non_blocking=True)
    values = cp.asarray(h.fill(cp.zeros(3)).gpu_values())
    with stream:
        keep_busy(cp)
        copy = values.copy()
    del values
    gc.collect()
    h.fill(cp.zeros(3)).gpu_values()
    stream.synchronize()
    assert copy[0] == 3


@gpu
@pytest.mark.parametrize("library", ["torch", "jax"])
def test_other_libraries_wait_for_a_result(cp, library):
    take = pytest.importorskip({"jax": "jax.dlpack"}.get(library, library)).from_dlpack
    h, stream = hk.Hist([0, 1]).fill(cp.zeros(4)), cp.cuda.Stream(non_blocking=True)
    with stream:
        keep_busy(cp)
    assert float(take(h.gpu_values(stream=stream))[0]) == 4


@gpu
def test_many_new_histograms_in_one_call(cp):
    x = np.random.default_rng(0).normal(size=5000).astype("f4")
    there = cp.asarray(x)
    edges = [np.geomspace(0.01, 3, 2 + i * i // 20) for i in range(400)]
    hists = [hk.Hist(e) for e in edges]
    for _ in range(2):
        hk.fill_many([(h, there) for h in hists])
        assert hists == [hk.Hist(e).fill(x) for e in edges]
        for h in hists:
            h.reset()


@gpu
def test_bincounts_again_and_again(cp):
    x = cp.array([0.5, 1.5, 1.5, 7, np.nan])
    for edges in 3 * [[0, 1, 2], np.array([0, 1, 2.0]), hk.Regular(2, 0, 2), range(3)]:
        assert cp.asarray(hk.gpu_bincounts(x, binedges=edges)).tolist() == [1, 2]
        assert cp.asarray(hk.gpu_bincounts(x, binedges=edges, overflow=True)).tolist() == [1, 3]
    edges = np.array([0, 1, 2.0])
    edges[1] = 1.75
    assert cp.asarray(hk.gpu_bincounts(x, binedges=edges)).tolist() == [3, 0]
    labels = hk.Category([4, 2])
    assert cp.asarray(hk.gpu_bincounts(cp.array([2, 2]), binedges=labels)).tolist() == [0, 2]
    with pytest.raises(KeyError, match="no category 3"):
        hk.gpu_bincounts(cp.array([3]), binedges=labels)


@gpu
def test_mistakes_change_nothing(cp):
    h = hk.Hist([0, 1]).fill(cp.zeros(3))
    with pytest.raises(ValueError, match="there is no GPU"):
        h.gpu_values(device=hk.gpu_count())
    with pytest.raises(TypeError, match="on a GPU"):
        np.asarray(h.gpu_values())
    assert cp.asarray(h.gpu_values())[0] == h.nentries == 3


def test_without_a_gpu_they_say_why():
    if hk.cuda_available():
        pytest.skip("there is a GPU")
    for read in (hk.Hist([0, 1]).gpu_values, hk.Profile([0, 1]).gpu_variances):
        with pytest.raises(RuntimeError, match="no usable GPU"):
            read()


@gpu
def test_counts_stay_on_the_device(cp):
    torch = pytest.importorskip("torch")
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    edges = hk.Regular(30, -3, 3).edges, [-1, 0, 2]
    counts = hk.gpu_bincounts((cp.asarray(x), y), binedges=edges, weights=cp.asarray(x))
    views = cp.asarray(counts), cp.from_dlpack(counts), torch.from_dlpack(counts)
    assert views[0].data.ptr == views[1].data.ptr == views[2].data_ptr()
    kept = views[2]
    del counts, views
    gc.collect()
    np.testing.assert_allclose(kept.cpu(), hk.Hist(*edges).fill(x, y, weight=x).bincounts)
    clamped = hk.gpu_bincounts(x, binedges=[0, 1, 2], overflow=True)
    assert cp.asarray(clamped).tolist() == [np.sum(x < 1), np.sum(x >= 1)]
