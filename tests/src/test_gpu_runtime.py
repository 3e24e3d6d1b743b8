"""Array libraries, streams, devices and memory."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def cp():
    return pytest.importorskip("cupy")


def run_python(code, **environment):
    command = [sys.executable, "-c", f"import histkit as hk, sys\n{code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_no_gpu_is_an_error_that_says_why():
    code = """
h = hk.Hist(hk.Category())
try:
    h.fill_gpu("a")
except RuntimeError as error:
    print(hk.cuda_available(), hk.gpu_count(), h.nbins, error)"""
    assert run_python(code, CUDA_VISIBLE_DEVICES="").stdout.startswith("False 0 0 no usable GPU: ")


def test_importing_starts_neither_cuda_nor_an_array_library():
    code = """
hk.Hist([0, 1]).fill([0.5])
print({"cupy", "torch", "jax", "numba", "awkward"} & set(sys.modules))
print("libcuda.so" in open("/proc/self/maps").read())"""
    assert run_python(code).stdout == "set()\nFalse\n"


class InterfaceOnly:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


def converter(library):
    module = pytest.importorskip({"numba": "numba.cuda", "jax": "jax.numpy"}.get(library, library))
    if library == "torch":
        return lambda array: module.from_numpy(array).cuda()
    return module.to_device if library == "numba" else module.asarray


@gpu
@pytest.mark.parametrize("library", ["cupy", "torch", "jax", "numba"])
def test_array_libraries(library):
    matrix = np.random.default_rng(0).normal(size=(10_000, 3)).astype("f4")
    convert = converter(library)
    there, keep = convert(matrix), matrix[1::2, 0] > 0
    h = hk.Hist(AXIS).fill(there[1::2, 1], weight=there[:5000, 2], mask=convert(keep))
    assert_filled(h, [matrix[1::2, 1][keep]], matrix[:5000, 2][keep])


@gpu
def test_odd_device_arrays(cp):
    x = cp.linspace(-4, 4, 1001)
    host = x.get()
    assert_filled(hk.Hist(AXIS).fill(x[::-1], weight=x), [host[::-1]], host)
    assert_filled(hk.Hist(AXIS).fill(InterfaceOnly(x[::-2])), [host[::-2]])
    assert_filled(hk.Hist(AXIS).fill(x, weight=host), [host], host)
    assert_filled(hk.Hist(AXIS).fill(x, weight=x[3]), [host], host[3])
    assert_filled(hk.Hist(AXIS).fill(cp.broadcast_to(x[500], 9)), [[host[500]] * 9])
    assert hk.Hist(AXIS).fill(x[:0]).nfills == 0
    with pytest.raises(TypeError, match="real numbers"):
        hk.Hist(AXIS).fill(x * 1j)
    with pytest.raises(ValueError, match="not aligned"):
        hk.Hist(AXIS).fill(InterfaceOnly(x[1:], data=(x.data.ptr + 1, False)))


@gpu
def test_torch_types_and_pinned_memory():
    torch = pytest.importorskip("torch")
    x = torch.randn(3_000_000)
    for tensor in (x.cuda().bfloat16(), x.cuda().half(), x.pin_memory(), x.pin_memory()[::2]):
        assert_filled(hk.Hist(AXIS).fill_gpu(tensor), [tensor.double().cpu().numpy()])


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
def test_the_cpu_and_every_device_in_turn(cp):
    x = np.random.default_rng(0).normal(size=1000)
    h, before = hk.Hist(AXIS), cp.cuda.Device().id
    for device in range(hk.gpu_count()):
        assert hk.gpu_name(device) == cp.cuda.runtime.getDeviceProperties(device)["name"].decode()
        h.fill_gpu(x, device=device).fill(x)
        h += hk.Hist(AXIS).fill_gpu(x, device=device)
        assert cp.cuda.Device().id == before
    assert_filled(h, [np.tile(x, 3 * hk.gpu_count())])
    h.fill_gpu(x).reset()
    assert h.nfills == 0
    with pytest.raises(ValueError, match=f"there is no GPU {hk.gpu_count()}"):
        h.fill_gpu(x, device=hk.gpu_count())


@gpu
def test_several_threads(cp):
    x = np.random.default_rng(0).normal(size=1_200_000)
    h, there = hk.Hist(AXIS), cp.asarray(x)
    calls = [lambda: h.fill(there), lambda: h.fill_gpu(x), lambda: h.fill(x), h.copy] * 3
    calls += [lambda: h.__iadd__(hk.Hist(AXIS).fill_gpu(x))] * 3
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda call: call(), calls))
    assert h == hk.merge([hk.Hist(AXIS).fill(x)] * 12)


@gpu
def test_out_of_device_memory_loses_nothing(cp):
    """In a new process, whose pool has nothing to spare."""
    code = """
import cupy, pytest
h = hk.Hist(hk.Regular(8_000_000, 0, 1), hk.Category()).fill_gpu([0.5], "a")
hog = cupy.cuda.Memory(cupy.cuda.Device().mem_info[0] - (30 << 20))
for call in (lambda: h.fill_gpu([0.5], "b"), h.gpu_values):
    with pytest.raises(MemoryError, match="out of device memory"):
        call()
del hog
print(list(h.axes[1]), h.nentries, cupy.asarray(h.gpu_values()).sum(), h.integral())
print(h.fill_gpu([0.5], "b").nentries)"""
    assert run_python(code).stdout == "['a'] 1 1.0 1.0\n2\n"


@gpu
def test_a_device_fault_is_never_forgotten(cp, tmp_path):
    code = f"""
import cupy, types
x = cupy.zeros(9)
h, bystander = hk.Hist([0, 1]), hk.Hist([0, 1]).fill(x)
wild = x.__cuda_array_interface__ | dict(strides=(1 << 44,))
for call in (
    lambda: h.fill(types.SimpleNamespace(__cuda_array_interface__=wild)),
    lambda: h.bincounts,
    lambda: hk.Hist([0, 1]) + h,
    lambda: h.save({str(tmp_path / "h.h5")!r}, "h"),
    lambda: bystander.nentries,
    lambda: bystander.nentries,
):
    try:
        call()
    except RuntimeError:
        print("refused")
h.reset()
print(h.fill([0.5]).nentries)"""
    assert run_python(code).stdout.split() == ["refused"] * 6 + ["1"]


@gpu
def test_counts_stay_on_the_device(cp):
    torch = pytest.importorskip("torch")
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    edges = AXIS.edges, [-1, 0, 2]
    counts = hk.gpu_bincounts((cp.asarray(x), y), binedges=edges, weights=cp.asarray(x))
    views = cp.asarray(counts), cp.from_dlpack(counts), torch.from_dlpack(counts)
    assert views[0].data.ptr == views[1].data.ptr == views[2].data_ptr()
    kept = views[2]
    del counts, views
    gc.collect()
    np.testing.assert_allclose(kept.cpu(), hk.Hist(*edges).fill(x, y, weight=x).bincounts)
    clamped = hk.gpu_bincounts(x, binedges=[0, 1, 2], overflow=True)
    assert cp.asarray(clamped).tolist() == [np.sum(x < 1), np.sum(x >= 1)]


@gpu
def test_automatic_bins_for_device_data(cp):
    x = np.append(np.random.default_rng(0).normal(size=5000) - 9, [np.nan, np.inf, -np.inf])
    assert hk.Hist1D(cp.asarray(x)) == hk.Hist1D(x)


@gpu
def test_awkward_arrays_on_the_device(cp):
    ak = pytest.importorskip("awkward")
    jets = ak.to_backend(ak.Array([[0.5, 1.5], [], [2.5]]), "cuda")
    h = hk.Hist(AXIS).fill(jets, weight=cp.array([2.0, 3, 4]))
    assert_filled(h, [[0.5, 1.5, 2.5]], np.array([2, 2, 4]))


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
def test_a_card_without_a_kernel_image_is_not_available():
    code = """
print(hk.cuda_available(), hk.gpu_count())
for call in (hk.gpu_name, lambda: hk.Hist([0, 1]).fill_gpu([0.5])):
    try:
        call()
    except RuntimeError as error:
        print(error)"""
    lines = run_python(code, CUDA_FORCE_PTX_JIT="1", CUDA_DISABLE_PTX_JIT="1").stdout.splitlines()
    assert lines[0] == "False 0"
    assert [line.startswith("no usable GPU: this histkit has no kernel") for line in lines[1:]] == [
        True,
        True,
    ]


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
