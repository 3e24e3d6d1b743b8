"""GPU fills on the caller's streams, and fills that do not wait."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from filling import assert_filled
from gpu_checks import InterfaceOnly

import histkit as hk

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)


def slowly(cp, value, n=100_000):
    """An array that the current stream takes a good while to fill."""
    kernel = cp.ElementwiseKernel(
        "float64 v",
        "float64 out",
        "for (long long start = clock64(); clock64() - start < 200000000;) {} out = v",
    )
    return kernel(value, cp.full(n, -99.0))


@gpu
@pytest.mark.parametrize("wrap", [lambda x: x, InterfaceOnly], ids=["dlpack", "interface"])
def test_a_temporary_still_being_made_on_another_stream(cp, wrap):
    h = hk.Hist(AXIS).fill(cp.empty(0))
    with cp.cuda.Stream(non_blocking=True):
        h.fill(wrap(slowly(cp, 0.25) * 2))
    assert_filled(h, [np.full(100_000, 0.5)])


@gpu
def test_a_torch_side_stream():
    torch = pytest.importorskip("torch")
    h, stream = hk.Hist(AXIS), torch.cuda.Stream()
    for options in ({}, {"stream": stream, "wait": False}):
        with torch.cuda.stream(stream):
            x = torch.full((1000,), -99.0, device="cuda")
            torch.cuda._sleep(200_000_000)
            h.fill_gpu(x.fill_(0.25) * 2, **options)
    assert_filled(h, [np.full(2000, 0.5)])


@gpu
def test_asynchronous_fills_on_two_streams(cp):
    h = hk.Hist(AXIS).fill(cp.empty(0))
    first, second = cp.cuda.Stream(non_blocking=True), cp.cuda.Stream(non_blocking=True)
    with first:
        h.fill_gpu(slowly(cp, 0.5), stream=first, wait=False)
    assert not first.done
    with second:
        hk.fill_many([(h, cp.full(7, 1.5))], stream=second.ptr, wait=False)
    assert_filled(h, [[0.5] * 100_000 + [1.5] * 7])


@gpu
def test_many_asynchronous_fills_of_temporaries(cp):
    h, stream = hk.Hist(range(201)), cp.cuda.Stream(non_blocking=True)
    with stream:
        slowly(cp, 0.0)
    for i in range(200):
        h.fill_gpu(cp.full(1000, i), stream=stream, wait=False)
    assert list(h.bincounts) == [1000] * 200


@gpu
def test_host_columns_that_the_stream_is_still_writing(cp):
    labels = np.frombuffer(cp.cuda.alloc_pinned_memory(32), "i8", 4)
    labels[:] = 0
    h, source, big = hk.Hist(hk.Category(dtype=int)), cp.arange(1, 5), cp.ones(2**26)
    h.fill_gpu(labels[:0])
    with cp.cuda.Stream() as stream:
        for _ in range(200):
            big += 1
        source.data.copy_to_host_async(labels.ctypes.data, labels.nbytes, stream)
        h.fill_gpu(labels, stream=stream)
    assert (list(h.axes[0]), list(h.bincounts)) == ([1, 2, 3, 4], [1, 1, 1, 1])


@gpu
def test_an_empty_region_beside_a_streamed_fill():
    empty, full = hk.Hist(hk.Category(dtype=int)), hk.Hist([0, 1])
    masked = {"offsets": np.arange(101), "mask": np.zeros(100, bool)}
    hk.fill_many([(empty, np.arange(100), masked), (full, np.zeros(2_000_000))], device=0)
    assert (len(empty.axes[0]), empty.nfills, full.nentries) == (0, 0, 2_000_000)


@gpu
def test_arrays_of_queued_fills_live_until_they_are_read(cp):
    h, references = hk.Hist(AXIS).fill(cp.empty(0)), []

    def queue(_):
        with cp.cuda.Stream(non_blocking=True) as stream:
            arrays = [InterfaceOnly(slowly(cp, 0.5), stream=None)]
            arrays += [InterfaceOnly(arrays[0].array, stream=None) for _ in range(19)]
            for array in arrays:
                h.fill_gpu(array, stream=stream, wait=False)
            references.extend(map(weakref.ref, arrays))
            return stream

    with ThreadPoolExecutor(2) as pool:
        streams = list(pool.map(queue, range(2)))
    alive = sum(reference() is not None for reference in references)
    assert alive == 40 or any(stream.done for stream in streams)
    assert h.nentries == 40 * 100_000
    gc.collect()
    assert not any(reference() for reference in references)
