"""The DLPack structs, read and amended inside their capsules."""

from __future__ import annotations

import ctypes
import struct
from typing import Any, NamedTuple

CUDA, CUDA_MANAGED = 2, 13

_TENSOR = struct.Struct("PiiiBBHPPQ")
_DEVICE = struct.Struct("ii")
_DEVICE_OFFSET = struct.calcsize("P")
_VERSIONED_HEADER = struct.calcsize("IIPPQ")
_KINDS = {0: "i", 1: "u", 2: "f", 4: "bfloat", 5: "c", 6: "b"}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes; None for C order
    kind: str
    itemsize: int
    device: int


def _tensor_address(capsule: Any) -> int:
    name = _capsule_name(capsule)
    address: int = _capsule_pointer(capsule, name)
    return address + (_VERSIONED_HEADER if name == b"dltensor_versioned" else 0)


def _integers(address: int, n: int) -> tuple[int, ...]:
    return struct.unpack(f"{n}q", ctypes.string_at(address, 8 * n)) if n else ()


def read(capsule: Any) -> Tensor:
    """Describes the tensor. The capsule stays unconsumed, so it owns the data for its lifetime."""
    fields = _TENSOR.unpack(ctypes.string_at(_tensor_address(capsule), _TENSOR.size))
    data, _, device, ndim, code, bits, lanes, shape, strides, offset = fields
    size = bits // 8
    return Tensor(
        data + offset,
        _integers(shape, ndim),
        tuple([step * size for step in _integers(strides, ndim)]) if strides else None,
        _KINDS.get(code, "unknown") if lanes == 1 else "vector",
        size,
        device,
    )


def mark_as_cuda(capsule: Any, device: int) -> None:
    """Says that the tensor's memory is on this GPU."""
    fields = _DEVICE.pack(CUDA, device)
    ctypes.memmove(_tensor_address(capsule) + _DEVICE_OFFSET, fields, len(fields))
