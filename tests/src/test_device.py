"""Finding, naming and entering the GPUs."""

import numpy as np
import pytest
from filling import assert_filled
from processes import run_python

import histkit as hk

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)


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
