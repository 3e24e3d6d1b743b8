"""A histogram's cells on a GPU: under several threads, a full card and a fault."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from processes import run_python

import histkit as hk

gpu = pytest.mark.gpu
AXIS = hk.Regular(30, -3, 3)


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
