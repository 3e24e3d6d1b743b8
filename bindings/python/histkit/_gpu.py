"""The GPUs, and counts that stay on one."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _lib
from . import _structs as c
from ._columns import dlpack
from ._columns.device import stream_handle
from ._columns.reader import Reader
from ._histogram.fill import cuda_device, fill_options
from ._histogram.hist import Hist

_count = _lib.declare("hist_gpu_count", c_int, POINTER(c_int))
_name = _lib.action("hist_gpu_name", c_int, c_char_p, c_size_t)
_alloc = _lib.maker("hist_gpu_alloc", c_size_t, POINTER(c_int))
_free = _lib.declare("hist_gpu_free", None, c_void_p)
_bincounts = _lib.action("hist_gpu_bincounts", c_void_p, c_void_p, c_void_p, c_size_t, c_void_p)


def gpu_count() -> int:
    """The number of GPUs that histkit can use. This starts CUDA, so call it after any fork."""
    count = c_int()
    _count(count)
    return count.value


def cuda_available() -> bool:
    """Whether there is a GPU to fill on."""
    return gpu_count() > 0


def gpu_name(device: int = 0) -> str:
    """The name of the GPU with this CUDA device number. If there is none, the error says why."""
    name = ctypes.create_string_buffer(256)
    _name(cuda_device(device), name, len(name))
    return name.value.decode()


class DeviceCounts:
    """Float64 counts in GPU memory, for `cupy.asarray`, `torch.from_dlpack` and their like."""

    _address = 0

    def __init__(self, shape: tuple[int, ...], where: int):
        chosen = c_int(where)
        self._address = _alloc(8 * math.prod(shape), chosen)
        self._device = chosen.value - 1
        self._shape = shape

    def __del__(self, free: Callable[..., Any] = _free) -> None:
        free(self._address)

    def __reduce__(self) -> str:
        raise TypeError("DeviceCounts cannot be copied or pickled: convert it to an array first")

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of bins on each axis."""
        return self._shape

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        data = (self._address, False)
        return {"version": 3, "shape": self._shape, "typestr": "<f8", "data": data}

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CUDA, self._device

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("DeviceCounts can be shared on its own GPU, but not copied")
        # NumPy builds the capsule without touching the memory. Its deleter is C, which is safe on
        # any thread and at exit. The counts are complete, so no stream has to wait.
        holder = SimpleNamespace(__array_interface__=self.__cuda_array_interface__, owner=self)
        capsule = np.asarray(holder).__dlpack__()
        dlpack.mark_as_cuda(capsule, self._device)
        return capsule


def gpu_bincounts(
    data: Any,
    *,
    binedges: Any,
    weights: Any = None,
    overflow: bool = False,
    device: int | None = None,
    stream: Any = None,
) -> DeviceCounts:
    """The counts of the visible bins, left on the GPU.

    For several axes, `data` and `binedges` are tuples with an item for each.
    """
    several = isinstance(binedges, tuple | list) and any(hasattr(e, "__len__") for e in binedges)
    like = Hist(*(binedges if several else [binedges]), overflow=overflow)
    reader = Reader(stream_handle(stream))
    entries = reader.input(data if several else [data], weights, None, None)
    if device is None and reader.device >= 0:
        device = reader.device
    options = fill_options(reader, device, gpu=True)
    where = c.HIST_GPU if device is None else cuda_device(device)
    counts = DeviceCounts(tuple(len(axis) for axis in like.axes), where)
    _bincounts(like, entries, counts._address, math.prod(counts.shape), options)
    return counts
