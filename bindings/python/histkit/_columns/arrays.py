"""Finds the memory behind an array of any library, without copying it or importing the library."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from ctypes import addressof, c_char, c_void_p
from typing import Any

import numpy as np

from .. import _lib
from .. import _structs as c
from . import dlpack

_wait = _lib.action("hist_gpu_wait", c_void_p)

_TYPES = {
    ("f", 8): c.HIST_F64,
    ("f", 4): c.HIST_F32,
    ("f", 2): c.HIST_F16,
    ("bfloat", 2): c.HIST_BF16,
    ("b", 1): c.HIST_BOOL,
    **{("i", 1 << power): c.HIST_I8 + power for power in range(4)},
    **{("u", 1 << power): c.HIST_U8 + power for power in range(4)},
}
_NUMPY_TYPES: dict[Any, int] = {
    dtype.newbyteorder(order): _TYPES.get((dtype.kind, dtype.itemsize), c.HIST_LONG_DOUBLE)
    + (c.HIST_BYTE_SWAPPED if order == "S" and dtype.itemsize > 1 else 0)
    for dtype in map(np.dtype, "?" + np.typecodes["AllInteger"] + np.typecodes["Float"])
    for order in ("=", "S")
}
LEGACY_STREAM = 1  # DLPack's and CUDA's name for the default stream
ON_HOST, ON_SOME_GPU = -2, -1


class View:
    """Typed, strided memory, and the object that keeps it alive."""

    __slots__ = ("address", "device", "hidden", "owner", "shape", "strides", "type")

    def __init__(
        self,
        address: int,
        shape: tuple[int, ...],
        strides: Sequence[int],
        type: int,
        owner: object,
        device: int = ON_HOST,
    ):
        self.address = address
        self.shape = shape
        self.strides = strides
        self.type = type
        self.owner = owner
        self.device = device
        self.hidden: Any = None  # the mask of a masked array

    def column(self, per: int, k: int = 0) -> bytes:
        """The hist_column of a scalar or a vector, or of column k of a matrix."""
        if not self.shape:
            return c.COLUMN.pack(self.address, 1, 0, self.type, c.HIST_PER_CALL)
        address = self.address + k * self.strides[-1]
        stride = self.strides[0] or c.HIST_REPEAT
        return c.COLUMN.pack(address, self.shape[0], stride, self.type, per)


def _address(array: np.ndarray[Any, Any]) -> int:
    buffer: Any = array
    try:
        return addressof(c_char.from_buffer(buffer))  # a quarter of the cost, where it works
    except (TypeError, ValueError, BufferError):
        return int(array.ctypes.data)


def _as_numbers(array: np.ndarray[Any, Any], what: str) -> np.ndarray[Any, Any]:
    if array.dtype.name == "bfloat16":
        return array.astype(np.float32)
    kinds = set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}
    if any(issubclass(kind, bytes) for kind in kinds):
        raise TypeError(f"{what} holds bytes: give numbers, or decode categories to strings")
    if array.dtype != object:
        raise TypeError(f"{what} must hold real numbers, not {array.dtype}")
    if any(issubclass(kind, str) for kind in kinds):
        raise TypeError(f"{what} must hold real numbers, not text")
    if any(kind.__name__ == "NAType" for kind in kinds):
        raise ValueError(f"{what} has missing values: replace them, as with pandas' fillna")
    if any(issubclass(kind, Iterable) for kind in kinds) and not array.ndim:
        raise TypeError(f"{what} must be a list or an array, not a {kinds.pop().__name__}")
    try:
        natural = np.array(array.tolist())  # so that integers and Booleans stay what they are
        return natural if natural.dtype in _NUMPY_TYPES else array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{what} must hold real numbers: {error}") from None


def _host_view(value: Any, what: str) -> View:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{what} is not a regular array: {error}") from None
    if value is None:
        raise TypeError(f"{what} is None")
    if array.dtype not in _NUMPY_TYPES:
        array = _as_numbers(array, what)
    view = View(_address(array), array.shape, array.strides, _NUMPY_TYPES[array.dtype], array)
    if isinstance(value, np.ma.MaskedArray) and value.mask is not np.ma.nomask:
        view.hidden = value.mask
    return view


def _device_view(layout: dlpack.Layout, owner: object, what: str) -> View:
    address, shape, strides, kind, size, device = layout
    if (kind, size) not in _TYPES:
        raise TypeError(f"{what} must hold real numbers, not the {size}-byte kind {kind!r}")
    if strides is None:
        strides = [size * math.prod(shape[i + 1 :]) for i in range(len(shape))]
    return View(address, tuple(shape), strides, _TYPES[kind, size], owner, device)


def _interface_view(value: Any, interface: dict[str, Any], stream: int, what: str) -> View:
    dtype = np.dtype(interface["typestr"])
    if interface.get("mask") is not None or not dtype.isnative:
        raise TypeError(f"{what} is a masked or byte-swapped device array, which is not supported")
    if interface.get("stream") not in (None, stream):
        _wait(interface["stream"])
    address, shape, strides = interface["data"][0], interface["shape"], interface.get("strides")
    layout = address, shape, strides, dtype.kind, dtype.itemsize, ON_SOME_GPU
    return _device_view(layout, value, what)


def _exports_cuda(value: Any) -> bool:
    try:
        return value.__dlpack_device__()[0] in (dlpack.CUDA, dlpack.CUDA_MANAGED)
    except (AttributeError, TypeError):  # Arrow raises TypeError for what it cannot export
        return False


def _exported_view(value: Any, what: str, stream: int) -> View:
    capsule = value.__dlpack__(stream=stream)
    return _device_view(dlpack.read(capsule), capsule, what)


def view_of(value: Any, what: str, stream: int = LEGACY_STREAM) -> View:
    """Device data comes ordered: work on `stream` runs after the work that produces it."""
    if _exports_cuda(value):
        view = _exported_view(value, what, stream)
    elif (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        view = _interface_view(value, interface, stream, what)
    else:
        return _host_view(value, what)
    return view if view.shape else _host_view(value.item(), what)


def plain_column(value: Any, on_device: list[View]) -> bytes | None:
    """The hist_column of a plain NumPy or CUDA vector, else None. The latter joins `on_device`."""
    if type(value) is np.ndarray:
        code = _NUMPY_TYPES.get(value.dtype)
        if code is None or value.ndim != 1:
            return None
        stride = value.strides[0] or c.HIST_REPEAT
        return c.COLUMN.pack(_address(value), len(value), stride, code, c.HIST_PER_ENTRY)
    if getattr(value, "ndim", 0) != 1 or not _exports_cuda(value):
        return None
    on_device.append(_exported_view(value, "a column", LEGACY_STREAM))
    return on_device[-1].column(c.HIST_PER_ENTRY)
