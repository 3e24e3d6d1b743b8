"""The GPUs, and counts that stay on one."""

from __future__ import annotations

import ctypes
import functools
import math
from collections.abc import Sequence
from ctypes import c_int
from typing import Any

import numpy as np

from . import _c as c
from ._axes import Log, Regular, Variable
from ._columns.device import cuda_device, stream_handle
from ._columns.reader import Reader
from ._device_counts import DeviceCounts
from ._histogram.hist import Hist

_CACHED_BINNINGS = 16
_MOST_EDGES = 1 << 17  # on one axis of a cached binning


def gpu_count() -> int:
    """The number of GPUs that histkit can use. This starts CUDA, so call it after any fork."""
    count = c_int()
    c.hist_gpu_count(count)
    return count.value


def cuda_available() -> bool:
    """Whether there is a GPU to fill on."""
    return gpu_count() > 0


def gpu_name(device: int = 0) -> str:
    """The name of the GPU with this CUDA device number. If there is none, the error says why."""
    name = ctypes.create_string_buffer(256)
    c.hist_gpu_name(cuda_device(device), name, len(name))
    return name.value.decode()


@functools.lru_cache(_CACHED_BINNINGS)
def _cached_binning(edges: tuple[bytes, ...], overflow: bool) -> tuple[Hist, tuple[int, ...]]:
    like = Hist(*map(np.frombuffer, edges), overflow=overflow)
    return like, like.shape


def _binning(axes: Sequence[Any], overflow: bool) -> tuple[Hist, tuple[int, ...]]:
    """An empty histogram and its shape. A cached one has its lookup tables on the GPU already."""
    edges = [a.edges if type(a) in (Regular, Variable, Log) else a for a in axes]
    if all(isinstance(e, np.ndarray | list | tuple | range) for e in edges):
        arrays = [np.asarray(e) for e in edges]
        if all(a.ndim == 1 and a.dtype.kind in "fiu" and a.size <= _MOST_EDGES for a in arrays):
            return _cached_binning(tuple([a.astype(float).tobytes() for a in arrays]), overflow)
    like = Hist(*axes, overflow=overflow)
    return like, like.shape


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
    several = isinstance(binedges, tuple | list) and any(
        hasattr(e, "__len__") for e in binedges[:1]
    )
    like, shape = _binning(binedges if several else [binedges], bool(overflow))
    reader = Reader(stream_handle(stream))
    entries = reader.input(data if several else [data], weights, None, None)
    if device is None and reader.device >= 0:
        device = reader.device
    options = reader.options(device, gpu=True)
    where = c.HIST_GPU if device is None else cuda_device(device)
    counts = DeviceCounts(shape, where)
    c.hist_gpu_bincounts(like, entries, counts._address, math.prod(shape), options)
    return counts
