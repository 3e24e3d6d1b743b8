"""The DLPack structs, read and amended inside their capsules."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_int64
from typing import Any

CUDA, CUDA_MANAGED = 2, 13

_KINDS = {0: "i", 1: "u", 2: "f", 4: "bfloat", 5: "c", 6: "b"}

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


# Address, shape, strides in bytes (None for C order), kind, item size and device.
Layout = tuple[int, Sequence[int], Sequence[int] | None, str, int, int]


def _tensor(capsule: Any) -> _Tensor:
    # Without max_version, producers must give this unversioned kind.
    return _Tensor.from_address(_capsule_pointer(capsule, b"dltensor"))


def read(capsule: Any) -> Layout:
    """Describes the tensor. The capsule stays unconsumed, so it owns the data for its lifetime."""
    t = _tensor(capsule)
    ndim, size, steps = t.ndim, t.bits // 8, t.strides
    # The products wrap, because CuPy divides a negative stride as if it were unsigned.
    strides = [c_int64(step * size).value for step in steps[:ndim]] if steps else None
    kind = _KINDS.get(t.code, "unknown") if t.lanes == 1 else "vector"
    return t.data + t.byte_offset, t.shape[:ndim], strides, kind, size, t.device


def mark_as_cuda(capsule: Any, device: int) -> None:
    """Says that the tensor's memory is on this GPU."""
    tensor = _tensor(capsule)
    tensor.device_type, tensor.device = CUDA, device
