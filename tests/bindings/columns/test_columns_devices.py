"""Tensors, sharded arrays and streams."""

import contextlib
import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from filling import assert_filled

import histkit as hk
from histkit._columns import device
from histkit._columns.reader import Reader

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)
PER_THREAD = 2


def test_the_address_of_any_numpy_array():
    matrix = np.arange(12.0).reshape(3, 4)
    for array in (matrix[::-1, 1], np.broadcast_to(matrix[1, 2], 5), matrix[1, 1, ...]):
        assert Reader(1).vector(array, "x").address == array.ctypes.data


def test_a_stream_of_numbas_own_cuda_target():
    class Stream:
        def __init__(self, value):
            self.handle = ctypes.c_void_p(value)

        def __int__(self):
            return self.handle.value or 0

    assert [device.stream_handle(Stream(value)) for value in (0, 2, 0x7F00)] == [1, 2, 0x7F00]
    for bad in (1.5, "1", -1, 2**64):
        with pytest.raises(TypeError, match="must be a CUDA stream"):
            hk.Hist(AXIS).fill_gpu([0], stream=bad)


@pytest.mark.parametrize(
    ("producer", "stream", "exports"),
    [(0, 1, []), (77, 77, []), (77, 1, [1]), (0, PER_THREAD, [1])],
)
def test_cupy_is_asked_to_order_only_what_is_on_another_stream(
    monkeypatch, producer, stream, exports
):
    values, asked = np.arange(6.0)[::-2], []

    def export(_, stream):
        asked.append(stream)
        capsule = values.__dlpack__()
        device.dlpack.mark_as_cuda(capsule, 1)
        return capsule

    methods = {"__dlpack__": export, "__dlpack_device__": lambda _: (device.dlpack.CUDA, 1)}
    array = type("ndarray", (), {"__module__": "cupy", **methods})()
    array.dtype, array.shape, array.strides = values.dtype, values.shape, values.strides
    array.data = SimpleNamespace(ptr=values.ctypes.data, device_id=1)
    current, runtime = SimpleNamespace(ptr=producer), SimpleNamespace(is_hip=False)
    cuda = SimpleNamespace(get_current_stream=lambda: current, runtime=runtime)
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(cuda=cuda))
    reader = Reader(stream)
    assert reader.read(array) == reader.read(values)
    assert (reader.device, asked) == (1, exports)


@pytest.mark.parametrize("producer", [0, 77], ids=["same stream", "another"])
def test_a_tensor_on_another_gpu_than_the_current_one(monkeypatch, producer):
    """A stand-in for PyTorch, since few machines have two GPUs."""
    values, current = np.arange(3.0), [0]

    @contextlib.contextmanager
    def on_device(number):
        current.append(number)
        yield
        current.pop()

    def export(_, stream):
        assert (current[-1], stream) == (1, 1)
        capsule = values.__dlpack__()
        device.dlpack.mark_as_cuda(capsule, 1)
        return capsule

    tensor = type("Tensor", (), {"__dlpack__": export})()
    vars(tensor).update(requires_grad=False, is_neg=lambda: False, get_device=lambda: 1)
    vars(tensor).update(is_cuda=True, dtype="f8", ndim=1, shape=(3,), stride=lambda: (1,))
    vars(tensor).update(data_ptr=lambda: values.ctypes.data, element_size=lambda: 8)
    streams = {1: SimpleNamespace(cuda_stream=producer)}
    cuda = SimpleNamespace(device=on_device, current_stream=streams.get)
    torch = SimpleNamespace(cuda=cuda, version=SimpleNamespace(hip=None))
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setattr(device, "_torch_types", lambda: {"f8": 0})
    reader = Reader(1)
    assert device.read_torch(tensor, reader) == reader.read(values)
    assert (reader.device, current) == (1, [0])


@pytest.mark.parametrize("place", ["cpu", pytest.param("cuda", marks=gpu)])
def test_tensors_that_require_a_gradient(place):
    torch = pytest.importorskip("torch")
    x = torch.nn.Parameter(torch.linspace(-4, 4, 1000, device=place))
    values = x.detach().cpu().numpy()
    assert_filled(hk.Hist(AXIS).fill(x, weight=x * 2), [values], values * 2)
    assert_filled(hk.Hist(AXIS).fill(x[::3], weight=x.max()), [values[::3]], 4.0)
    assert_filled(hk.Hist(AXIS).fill(x.bfloat16()), [x.bfloat16().double().detach().cpu().numpy()])
    assert_filled(hk.Hist(AXIS).fill((x.detach() * 1j).conj().imag), [-values])
    h = hk.Hist(hk.Category()).fill(["a", "b"], weight=torch.stack([x * 0 + 1, x * 0 + 2]).T)
    assert h.values().tolist() == [1000, 2000]


@gpu
@pytest.mark.parametrize("side", [False, True])
def test_a_tensor_with_the_per_thread_stream(side):
    torch = pytest.importorskip("torch")
    h = hk.Hist(AXIS).fill_gpu([], stream=PER_THREAD)
    with torch.cuda.stream(torch.cuda.Stream() if side else None):
        x = torch.full((1000,), -99.0, device="cuda")
        torch.cuda._sleep(200_000_000)
        h.fill_gpu(x.fill_(0.25) * 2, stream=PER_THREAD)
    assert_filled(h, [np.full(1000, 0.5)])


@gpu
def test_a_numba_stream():
    cuda = pytest.importorskip("numba.cuda")
    stream, x = cuda.stream(), np.linspace(-4, 4, 1000)
    assert_filled(hk.Hist(AXIS).fill_gpu(cuda.to_device(x, stream), stream=stream), [x])


@gpu
def test_device_lists_of_weights_beside_host_labels():
    cp = pytest.importorskip("cupy")
    weight = hk.Jagged(cp.arange(6.0), cp.array([0, 2, 4, 6]))
    h = hk.Hist(AXIS, hk.Category(), hk.Category())
    h.fill(cp.zeros(3), np.array(["mu", "e", "mu"]), ["up", "down"], weight=weight)
    assert h.values().sum(0).tolist() == [[2, 3], [4, 6]]


def test_a_sharded_jax_array():
    pytest.importorskip("jax")
    code = """
import jax, numpy as np, histkit as hk
mesh = jax.sharding.Mesh(np.array(jax.devices()), ["events"])
x = jax.device_put(np.arange(8) % 3, jax.NamedSharding(mesh, jax.sharding.PartitionSpec("events")))
print(len(x.devices()), hk.Hist([0, 1, 2, 3]).fill(x, weight=x + 1).values().tolist())"""
    flags = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | flags, capture_output=True, text=True
    )
    assert done.stdout == "2 [3.0, 6.0, 6.0]\n", done.stderr
