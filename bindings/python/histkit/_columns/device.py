"""Arrays that may be on a GPU. Work on the fill's stream runs after the work that produces them."""

from __future__ import annotations

import functools
import math
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _c as c
from .._arguments import int64
from . import dlpack
from .column import NUMPY_TYPES, TYPES, Read, Unreadable, describe
from .host import read_array_like

if TYPE_CHECKING:
    from .reader import Reader


LEGACY_STREAM, PER_THREAD_STREAM = 1, 2  # as DLPack and CUDA number the default streams
ON_HOST, ON_SOME_GPU = -2, -1


def cuda_device(number: int) -> int:
    """HIST_CUDA(number)."""
    if not 0 <= int64(number, "device") < 2**30:
        raise ValueError(f"device must be a CUDA device number, not {number}")
    return number + 1


def stream_handle(stream: Any) -> int:
    """The cudaStream_t of None, an integer, or a stream of CuPy, PyTorch or Numba."""
    if stream is None:
        return LEGACY_STREAM
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    elif hasattr(stream, "handle") and hasattr(stream, "__int__"):  # Numba's own CUDA target
        stream = int(stream)
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool) or not isinstance(handle, int) or not 0 <= handle < 2**64:
        raise TypeError(f"stream must be a CUDA stream or its integer handle, not {stream!r}")
    return handle or LEGACY_STREAM


def read_by_protocol(value: Any, reader: Reader) -> Read:
    """An array of any library: by DLPack, by the CUDA array interface, or on the host."""
    if _exports_cuda(value):
        return _exported(value, reader)
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is None:
        return read_array_like(value, reader)
    dtype = np.dtype(interface["typestr"])
    if interface.get("mask") is not None or not dtype.isnative:
        raise Unreadable(
            TypeError, "is a masked or byte-swapped device array, which is not supported"
        )
    if interface.get("stream") not in (None, reader.stream):
        c.hist_gpu_wait(interface["stream"])
    address, shape, strides = interface["data"][0], interface["shape"], interface.get("strides")
    layout = address, shape, strides, dtype.kind, dtype.itemsize, ON_SOME_GPU
    return _described(value, layout, reader)


def _exports_cuda(value: Any) -> bool:
    try:
        return value.__dlpack_device__()[0] in (dlpack.CUDA, dlpack.CUDA_MANAGED)
    except (AttributeError, TypeError):
        return False


def _exported(value: Any, reader: Reader) -> Read:
    # Not every library exports to the per-thread stream, which waits for the legacy one by itself.
    stream = LEGACY_STREAM if reader.stream == PER_THREAD_STREAM else reader.stream
    capsule = value.__dlpack__(stream=stream)
    reader.kept.append(capsule)
    return _described(value, dlpack.read(capsule), reader)


def _described(value: Any, layout: dlpack.Layout, reader: Reader) -> Read:
    address, shape, strides, kind, size, device = layout
    if (kind, size) not in TYPES:
        raise Unreadable(TypeError, f"must hold real numbers, not the {size}-byte kind {kind!r}")
    if not shape:
        return reader.read(value.item())
    if strides is None:
        strides = [size * math.prod(shape[i + 1 :]) for i in range(len(shape))]
    reader.device = max(reader.device, device)
    return describe(address, shape, strides, TYPES[kind, size])


def read_cupy(array: Any, reader: Reader) -> Read:
    """On the fill's own stream an array needs no ordering, so it skips the slow DLPack export."""
    code, shape = NUMPY_TYPES.get(array.dtype), array.shape
    producer = sys.modules["cupy"].cuda.get_current_stream().ptr or LEGACY_STREAM
    if code is None or not shape or producer != reader.stream:
        return read_by_protocol(array, reader)
    memory = array.data
    if reader.device < 0:
        reader.device = memory.device_id
    return describe(memory.ptr, shape, array.strides, code)


@functools.cache
def _torch_types() -> dict[Any, int]:
    torch = sys.modules["torch"]
    named = {dtype.name: code for dtype, code in NUMPY_TYPES.items() if dtype.isnative}
    named["bfloat16"] = TYPES["bfloat", 2]
    return {getattr(torch, name): code for name, code in named.items() if hasattr(torch, name)}


def read_torch(tensor: Any, reader: Reader) -> Read:
    """Reads a tensor's values and ignores its gradient."""
    torch = sys.modules["torch"]
    if tensor.requires_grad or tensor.is_neg():
        return reader.read(tensor.detach().resolve_neg())
    if not tensor.is_cuda or torch.version.hip:
        wide = tensor.float() if tensor.dtype == torch.bfloat16 else tensor  # which NumPy lacks
        return read_array_like(wide, reader)
    code, device = _torch_types().get(tensor.dtype), tensor.get_device()
    producer = torch.cuda.current_stream(device).cuda_stream or LEGACY_STREAM
    if code is None or not tensor.ndim or producer != reader.stream:
        with torch.cuda.device(device):  # PyTorch exports only from the current GPU
            return _exported(tensor, reader)
    reader.device, size = max(reader.device, device), tensor.element_size()
    return describe(tensor.data_ptr(), tensor.shape, [n * size for n in tensor.stride()], code)


def read_jax(array: Any, reader: Reader) -> Read:
    """A sharded array is gathered on the first of its devices."""
    devices = array.devices() if hasattr(array, "addressable_shards") else ()
    if len(devices) > 1:
        first = min(devices, key=lambda device: device.id)
        return reader.read(sys.modules["jax"].device_put(array, first))
    return read_by_protocol(array, reader)
