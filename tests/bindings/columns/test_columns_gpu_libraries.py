"""Columns that CuPy, PyTorch, JAX, Numba and Awkward keep on a GPU."""

import numpy as np
import pytest
from filling import assert_filled
from gpu_checks import InterfaceOnly

import histkit as hk

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)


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
