"""Results in GPU memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from ctypes import c_int
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _c as c
from . import _lib
from ._columns import dlpack
from ._columns.device import stream_handle


class DeviceCounts:
    """Float64 numbers in GPU memory, for `cupy.asarray`, `torch.from_dlpack` and their like."""

    _address = 0

    def __init__(self, shape: tuple[int, ...], where: int, stream: Any = None):
        """`stream` is where the numbers are still being written, if so. An export waits for it."""
        chosen = c_int(where)
        self._address = c.hist_gpu_alloc(8 * math.prod(shape), chosen) or _lib.fail()
        self._device = chosen.value - 1
        self._shape = shape
        self._stream = stream

    def __del__(self, free: Callable[..., Any] = c.hist_gpu_free) -> None:
        free(self._address)

    def __reduce__(self) -> str:
        raise TypeError("DeviceCounts cannot be copied or pickled: convert it to an array first")

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError("DeviceCounts are on a GPU: convert them with cupy.asarray first")

    def __repr__(self) -> str:
        return f"<histkit.DeviceCounts of shape {self._shape} on GPU {self._device}>"

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of bins on each axis."""
        return self._shape

    def _complete(self) -> None:
        if self._stream is not None:
            c.hist_gpu_wait_on(self._device + 1, stream_handle(self._stream))
            self._stream = None

    def _interface(self) -> dict[str, Any]:
        data = (self._address, False)
        return {"version": 3, "shape": self._shape, "typestr": "<f8", "data": data}

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self._complete()  # since not every library heeds a stream that is named here
        return self._interface()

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
        if stream != stream_handle(self._stream):
            self._complete()
        # NumPy builds the capsule without touching the memory. Its deleter is C, which is safe on
        # any thread and at exit.
        holder = SimpleNamespace(__array_interface__=self._interface(), owner=self)
        capsule = np.asarray(holder).__dlpack__()
        dlpack.mark_as_cuda(capsule, self._device)
        return capsule
